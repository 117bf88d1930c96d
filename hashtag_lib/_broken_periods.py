"""Which periods were not wholly recorded. One rule serves posts and counts.

A period is left out if it falls short of what its neighbours lead one to expect: in the time that
it covers, or suddenly and beyond the data's usual scatter, in its rows or its volume.
"""

import numpy as np
import pandas as pd

from ._arrays import Flags, Floats
from ._calendar import hours_in, natural_cycle

# The shares of what is expected, below which a period falls short. Rows get more room, because a
# source that moves its cut from 8 to 12 loses a third of them and little else.
TIME, TIME_AT_AN_END, VOLUME, ROWS = 0.9, 0.98, 0.75, 0.6
SCATTERS, SCATTERS_AT_AN_END = 4.5, 3  # standard deviations; collections start and stop midway
NEIGHBOURS = 14  # on each side, so an outage of over 7 periods counts as a change of level
FEWEST_ROWS = 10  # with fewer, a dip is as likely the series' own doing


def capped_volume(sizes: Floats) -> float:
    """A period's total with its largest size and 1% more capped, so that no giant decides it."""
    if not len(sizes):
        return 0.0
    # Interpolated, or the total would jump whenever one more series moved the cap by a rank.
    cap = np.quantile(sizes, max(0.99 - 1 / len(sizes), 0.5))
    return float(np.minimum(sizes, cap).sum())


def shortfalls(periods: pd.DataFrame, step: str) -> pd.Series:
    """What each period lacks, in words, or "" if it is sound.

    `periods` has the columns "cover" (a share of the period's time), "rows" and "volume", and
    NaN where a period is not to be judged.
    """
    cover = periods["cover"] / periods["cover"].max()
    part = cover < np.where(_at_an_end(cover), TIME_AT_AN_END, TIME)
    found = pd.Series("", periods.index).mask(part, f"only part of the {step} was recorded")

    rows, volume = (periods[column].mask(part) for column in ("rows", "volume"))
    usual_rows = _running_median(rows.dropna())
    # The least scatter to allow for: that of counting rows, and more if few periods show the rest.
    counting = usual_rows.where(usual_rows >= FEWEST_ROWS).reindex(rows.index) ** -0.5
    unseen = max(3 / np.sqrt(max(rows.count(), 1)), 0.5)
    if counting.any():
        found[_dips(volume, step, VOLUME, counting * unseen)] = "far less volume than usual"
        found[_dips(rows, step, ROWS, counting * max(unseen, 1))] = "far fewer rows than usual"
    return found


def _dips(amounts: pd.Series, step: str, share: float, least_scatter: pd.Series) -> Flags:
    """Flag sudden falls below `share` of the level on both sides that no cycle explains."""
    cycle = natural_cycle(step) or 7  # numbered periods are often days
    logs = _without_trend_or_cycle(np.log(amounts.where(amounts > 0)), cycle)
    seen = logs.dropna()
    # The lower side sets the level, so that a lasting rise or fall is no dip.
    sides = pd.DataFrame({"before": _level_before(seen), "after": _level_before(seen[::-1])[::-1]})
    shortfall = (sides.min(axis=1).fillna(seen.median()) - seen).reindex(logs.index)
    scatter = _scatter(seen)
    scatters = np.where(_at_an_end(logs), SCATTERS_AT_AN_END, SCATTERS)
    short = shortfall > np.maximum(-np.log(share), scatters * np.maximum(scatter, least_scatter))
    if not short.any():
        return short.to_numpy()

    # A fall that comes back every day, week or year is no fault.
    fall = (sides.max(axis=1) - seen).reindex(logs.index)
    week = round(168 / hours_in(step))
    for lag in {cycle, week} - {0, 1}:
        short &= ~(_in_other_cycles(fall, lag).median(axis=1) > shortfall / 2)
    if week > 1 and isinstance(logs.index, pd.DatetimeIndex):
        only_weekend = (logs.index.day_of_week >= 5) & _in_other_cycles(logs, week).isna().all(
            axis=1
        )
        short &= ~(only_weekend & (shortfall < np.log(10)))
    sudden = _sudden(short[seen.index], seen, shortfall[seen.index])
    return sudden.reindex(logs.index, fill_value=False).to_numpy()


def _without_trend_or_cycle(logs: pd.Series, cycle: int) -> pd.Series:
    """Less a steady rate of growth, and less each phase's usual offset if four cycles show it."""
    lag = cycle if logs.diff(cycle).count() >= cycle else 1
    growth = logs.diff(lag).median() / lag if logs.diff(lag).any() else 0
    logs = logs - growth * np.arange(len(logs))
    about_level = logs - _running_median(logs, max(NEIGHBOURS, cycle))
    offsets = _in_other_cycles(about_level, cycle).assign(own=about_level)
    return logs - offsets.median(axis=1).where(offsets.count(axis=1) >= 4, 0)


def _scatter(logs: pd.Series) -> float:
    """Their standard deviation, were they normal, about the level or else about a smooth curve.

    An event or a curved trend inflates the first, and a few dips the second, so the less counts.
    """
    about_level = (logs - _running_median(logs)).abs().median()
    about_curve = logs.diff().diff().abs().median() / np.sqrt(6)
    return float(1.4826 * np.fmin(about_level, about_curve))


def _level_before(logs: pd.Series) -> pd.Series:
    """The higher median of the last few periods and the last many: an outage may fill the few."""
    few, many = (logs.shift().rolling(n, min_periods=4).median() for n in (5, NEIGHBOURS))
    return np.fmax(few, many)


def _running_median(values: pd.Series, each_side: int = NEIGHBOURS) -> pd.Series:
    return values.rolling(2 * each_side + 1, center=True, min_periods=1).median()


def _at_an_end(values: pd.Series) -> Flags:
    return values.index.isin([values.first_valid_index(), values.last_valid_index()])


def _in_other_cycles(values: pd.Series, cycle: int) -> pd.DataFrame:
    """For each period, the values at the same phase of the nearest other cycles."""
    return pd.DataFrame({k: values.shift(k * cycle) for k in range(-4, 5) if k})


def _sudden(short: pd.Series, logs: pd.Series, shortfall: pd.Series) -> pd.Series:
    """The runs of short periods that lose or regain most of their shortfall in one step."""
    step_up = np.fmax(logs.mask(short).shift(1), logs.mask(short).shift(-1)) - logs
    run = (short != short.shift()).cumsum()
    return short & (step_up > 0.6 * shortfall).groupby(run).transform("any")
