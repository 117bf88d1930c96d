"""Which series may soon rise far above their usual level, and how far such chances came true."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from .._arrays import Flags, Floats
from .._seeds import Seed, whole_seed
from ..panel import Panel, require_panel
from .backtest import split
from .memory import MemoryModel

RISE = 3  # a breakout is to this many times the usual level,
LEAST = 10  # and to at least this many times the floor, so that a stray count is none
USUAL_PERIODS, RECENT_PERIODS = 14, 7
# A few draws of every series pick out those worth many draws.
FEW_DRAWS, MANY_DRAWS, CLOSELY_WATCHED = 3, 200, 1000
MOST_ORIGINS, SERIES_IN_ALL_ORIGINS = 4, 40_000
BANDS = [0, 0.02, 0.05, 0.1, 0.2, 0.4, 1]
SHORTLIST = 100


def likely_breakouts(
    model: MemoryModel, panel: Panel, horizon: int = 7, seed: Seed = 0
) -> pd.DataFrame:
    """Each series' chance of a breakout within `horizon` periods, the likeliest first.

    A breakout is reaching 3 times the series' usual level, which is its median over the last 14
    usable periods, and also twice its last size and 10 times the floor. Beyond the 1,000 series
    that come nearest to a breakout in a first few draws, the others share their mean chance.

    Parameters
    ----------
    model
        A fitted model.
    panel
        The past of all series, silent ones included.
    horizon, seed
        The periods ahead, and the source of randomness.

    Returns
    -------
    DataFrame
        A row per series, with "chance", "usual size", "last size", "recent mean" (of 7 periods)
        and "breakout size".

    Examples
    --------
    >>> panel = Panel.from_matrix([[50] * 8, [1] * 8], ["steady", "small"])
    >>> likely_breakouts(MemoryModel.fit(panel), panel)["breakout size"].to_dict()
    {'steady': 150.0, 'small': 10.0}
    """
    return _chances(model, panel, np.ones(max(int(horizon), 0), bool), seed)


@dataclass(frozen=True, eq=False, repr=False)
class Reliability:
    """What `breakout_reliability` returns."""

    cases: pd.DataFrame  # as from `likely_breakouts`, with "broke out"; by origin and series
    horizon: int

    @property
    def expected(self) -> float:
        """The sum of the chances."""
        return float(self.cases["chance"].sum())

    @property
    def observed(self) -> int:
        """The number of breakouts."""
        return int(self.cases["broke out"].sum())

    @property
    def table(self) -> pd.DataFrame:
        """The breakouts expected and observed, by the chance that was given."""
        names = [f"{low:.0%} to {high:.0%}" for low, high in pairwise(BANDS)]
        band = pd.cut(self.cases["chance"], BANDS, labels=names, include_lowest=True)
        groups = self.cases.groupby(band.rename("chance given"), observed=True)
        return groups.agg(
            forecasts=("chance", "size"), expected=("chance", "sum"), observed=("broke out", "sum")
        )

    @property
    def shortlists(self) -> pd.DataFrame:
        """The breakouts among the first 100 at each origin, or the first tenth if that is fewer.

        The plain rankings are by the recent mean, as it stands and as a share of the breakout size.
        """
        cases = self.cases.sample(frac=1, random_state=0)  # so that ties favour no ranking
        rankings = {
            "memory model": cases["chance"],
            "recent mean": cases["recent mean"],
            "recent mean / breakout size": cases["recent mean"] / cases["breakout size"],
        }
        length = (cases["chance"].groupby("origin").transform("size") // 10).clip(1, SHORTLIST)
        rows = {}
        for name, score in rankings.items():
            listed = score.groupby("origin").rank(method="first", ascending=False) <= length
            rows[name] = {"listed": listed.sum(), "broke out": cases["broke out"][listed].sum()}
        return pd.DataFrame(rows).T.rename_axis("ranked by")

    def __repr__(self) -> str:
        return f"Breakouts: {self.expected:,.1f} expected, {self.observed:,} observed"


def breakout_reliability(panel: Panel, horizon: int = 7, seed: Seed = 0) -> Reliability:
    """Give chances of a breakout at earlier dates, and count how many came true.

    The origins are the latest whose horizons do not overlap: up to four, and fewer on a large
    panel. The memory model is fitted to the periods up to the first of them.

    Parameters
    ----------
    panel, horizon, seed
        As for `backtest`.

    Returns
    -------
    Reliability
        With `expected`, `observed`, `table` and `shortlists`.

    Examples
    --------
    >>> breakout_reliability(Panel.from_matrix([[50] * 7 + [500], [1] * 8]), horizon=1)
    Breakouts: 0.0 expected, 1 observed
    """
    _, horizon, origins = split(panel, horizon)
    count = int(np.clip(SERIES_IN_ALL_ORIGINS // panel.n_series, 1, MOST_ORIGINS))
    origins, rng = origins[::-horizon][:count][::-1], np.random.default_rng(whole_seed(seed))
    model, cases = MemoryModel.fit(panel.between(0, origins[0] + 1)), {}
    for origin in origins:
        future = panel.between(origin + 1, origin + 1 + horizon)
        found = _chances(model, panel.between(0, origin + 1), ~future.missing, rng)
        peaks = pd.Series(np.nanmax(future.matrix(), axis=1), future.names)
        found["broke out"] = peaks.reindex(found.index) >= found["breakout size"]
        cases[panel.label(origin)] = found
    return Reliability(pd.concat(cases, names=["origin", "series"]), horizon)


def _chances(model: MemoryModel, panel: Panel, counted: Flags, seed: Seed) -> pd.DataFrame:
    """The table of `likely_breakouts`, over the periods ahead that are flagged in `counted`."""
    require_panel(panel)
    rng = np.random.default_rng(whole_seed(seed))
    recent = panel.between(np.flatnonzero(~panel.missing)[-USUAL_PERIODS:][0], len(panel.periods))
    sizes = recent.counts.reindex(panel.names, fill_value=0).to_numpy(float)
    usual = np.median(sizes, axis=1)
    target = np.maximum(RISE * usual, 2 * sizes[:, -1]).clip(min=LEAST * panel.floor)

    def nearness(part: Panel, targets: Floats, draws: int) -> Floats:
        """Series × draws: the peak of each path, as a share of the breakout size."""
        paths = model.forecast(part, len(counted), draws, rng).draws
        return paths[:, counted].max(axis=1) / targets[:, None]

    watched, chance = np.ones(panel.n_series, bool), np.zeros(panel.n_series)
    if panel.n_series > CLOSELY_WATCHED:
        # Chances are counted on other draws than those that chose, or they would be biased.
        choosing, counting = np.hsplit(nearness(panel, target, 2 * FEW_DRAWS), 2)
        watched[np.argsort(np.minimum(choosing, 1).mean(axis=1))[:-CLOSELY_WATCHED]] = False
        chance[:] = np.mean(counting[~watched] >= 1)
    near = nearness(panel.select(watched), target[watched], MANY_DRAWS)
    chance[watched] = np.mean(near >= 1, axis=1)
    table = {
        "chance": chance,
        "usual size": usual,
        "last size": sizes[:, -1],
        "recent mean": sizes[:, -RECENT_PERIODS:].mean(axis=1),
        "breakout size": target,
    }
    found = pd.DataFrame(table, panel.names.rename("series"))
    return found.sort_values("chance", ascending=False, kind="stable")
