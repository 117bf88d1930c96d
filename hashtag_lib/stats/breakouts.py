"""What counts as a breakout, its chance in any model's draws, and how far such chances held."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from .._arrays import Flags, Floats
from .._seeds import Seed, whole_seed
from ..panel import Panel, require_panel
from .holdout import split

RISE = 3  # a breakout is to this many times the usual level,
LEAST = 10  # and to at least this many times the floor, so that a stray count is none
USUAL_PERIODS, RECENT_PERIODS = 14, 7
# A few draws of every series pick out those worth many draws.
FEW_DRAWS, MANY_DRAWS, CLOSELY_WATCHED = 3, 200, 1000
MOST_ORIGINS, SERIES_IN_ALL_ORIGINS = 3, 40_000
SHORTLIST = 100


def _breakout_sizes(panel: Panel) -> pd.DataFrame:
    """A row per series: its usual, last and recent sizes, and the size that makes a breakout."""
    recent = np.flatnonzero(~panel.missing)[-USUAL_PERIODS:][0], len(panel.periods)
    sizes = panel.between(*recent).counts.reindex(panel.names, fill_value=0).to_numpy(float)
    usual, last = np.median(sizes, axis=1), sizes[:, -1]
    table = {
        "usual size": usual,
        "last size": last,
        "recent mean": sizes[:, -RECENT_PERIODS:].mean(axis=1),
        "breakout size": np.maximum(RISE * usual, 2 * last).clip(min=LEAST * panel.floor),
    }
    return pd.DataFrame(table, panel.names.rename("series"))


def likely_breakouts(
    model: Any, panel: Panel, horizon: int = 7, seed: Seed = 0, skip: Sequence[int] = ()
) -> pd.DataFrame:
    """Each series' chance of a breakout within `horizon` periods, the likeliest first.

    A breakout is reaching 3 times the series' usual level, which is its median over the last 14
    usable periods, and also twice its last size and 10 times the floor. Beyond the 1,000 series
    that come nearest to a breakout in a first few draws, the others share their mean chance.

    Parameters
    ----------
    model
        A fitted model, such as `MemoryModel.fit(panel)`.
    panel
        The past of all series, silent ones included.
    horizon, seed
        The periods ahead, and the source of randomness.
    skip
        Positions among the periods ahead in which a breakout would go unseen.

    Returns
    -------
    DataFrame
        A row per series, with "chance", "usual size", "last size", "recent mean" (of 7 periods)
        and "breakout size".

    Examples
    --------
    >>> import hashtag_lib as hl
    >>> panel = Panel.from_matrix([[50] * 8, [1] * 8], ["steady", "small"])
    >>> likely_breakouts(hl.MemoryModel.fit(panel), panel)["breakout size"].to_dict()
    {'steady': 150.0, 'small': 10.0}
    """
    require_panel(panel)
    rng, table = np.random.default_rng(whole_seed(seed)), _breakout_sizes(panel)

    def nearness(chosen: Flags, draws: int) -> Floats:
        """Series × draws: the peak of each path, as a share of the breakout size."""
        paths = model.forecast(panel.select(chosen), horizon, draws, rng).draws
        paths[:, list(skip)] = 0
        return paths.max(axis=1) / table["breakout size"].to_numpy()[chosen, None]

    watched, chance = np.ones(panel.n_series, bool), np.zeros(panel.n_series)
    if panel.n_series > CLOSELY_WATCHED:
        # Chances are counted on other draws than those that chose, or they would be biased.
        choosing, counting = np.hsplit(nearness(watched, 2 * FEW_DRAWS), 2)
        watched[np.argsort(np.minimum(choosing, 1).mean(axis=1))[:-CLOSELY_WATCHED]] = False
        chance[:] = np.mean(counting[~watched] >= 1)
    chance[watched] = np.mean(nearness(watched, MANY_DRAWS) >= 1, axis=1)
    table.insert(0, "chance", chance)
    return table.sort_values("chance", ascending=False, kind="stable")


def breakout_reliability(
    model: Any, panel: Panel, horizon: int = 7, seed: Seed = 0
) -> pd.DataFrame:
    """Give chances of a breakout at earlier dates, and count how many came true.

    The origins are the latest whose horizons do not overlap: up to three, and fewer on a large
    panel. At each, the model is fitted to the periods so far.

    Parameters
    ----------
    model
        A class with `fit` and `forecast`, such as `MemoryModel`.
    panel, horizon, seed
        As for `backtest`.

    Returns
    -------
    DataFrame
        As from `likely_breakouts`, with "broke out", and a row per origin and series.

    Examples
    --------
    >>> import hashtag_lib as hl
    >>> panel = Panel.from_matrix([[50] * 7 + [500], [1] * 8])
    >>> cases = breakout_reliability(hl.MemoryModel, panel, horizon=1)
    >>> cases[["chance", "broke out"]].sum().tolist()
    [0.0, 1.0]
    """
    _, horizon, origins = split(panel, horizon)
    count = int(np.clip(SERIES_IN_ALL_ORIGINS // panel.n_series, 1, MOST_ORIGINS))
    rng, cases = np.random.default_rng(whole_seed(seed)), {}
    for origin in sorted(origins[::-horizon][:count]):
        past, future = panel.between(0, origin + 1), panel.between(origin + 1, origin + 1 + horizon)
        unseen = np.flatnonzero(future.missing).tolist()
        found = likely_breakouts(model.fit(past), past, horizon, rng, unseen)
        peaks = pd.Series(np.nanmax(future.matrix(), axis=1), future.names)
        found["broke out"] = peaks.reindex(found.index) >= found["breakout size"]
        cases[panel.label(origin)] = found
    return pd.concat(cases, names=["origin", "series"])


def shortlists(cases: pd.DataFrame) -> pd.DataFrame:
    """The breakouts among each origin's first 100 `cases`, or first tenth, by three rankings."""
    cases = cases.sample(frac=1, random_state=0)  # so that ties favour no ranking
    scores = cases[["chance", "recent mean"]].rename(columns={"chance": "the model's chance"})
    scores["recent mean / breakout size"] = cases["recent mean"] / cases["breakout size"]
    length = (cases["chance"].groupby("origin").transform("size") // 10).clip(1, SHORTLIST)
    listed = scores.groupby("origin").rank(method="first", ascending=False).le(length, axis=0)
    table = {"listed": listed.sum(), "broke out": listed[cases["broke out"]].sum()}
    return pd.DataFrame(table).rename_axis("ranked by")
