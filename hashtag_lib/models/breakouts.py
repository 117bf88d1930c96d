"""Which series may soon rise far above their usual level, and how far such chances came true."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from .._arrays import Flags, Floats
from .._seeds import Seed, whole_seed
from ..panel import Panel, require_panel
from ..stats.breakouts import breakout_sizes
from ..stats.holdout import split
from .memory import MemoryModel

# A few draws of every series pick out those worth many draws.
FEW_DRAWS, MANY_DRAWS, CLOSELY_WATCHED = 3, 200, 1000
MOST_ORIGINS, SERIES_IN_ALL_ORIGINS = 3, 40_000


def likely_breakouts(
    model: MemoryModel, panel: Panel, horizon: int = 7, seed: Seed = 0, skip: Sequence[int] = ()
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
    skip
        Positions among the periods ahead in which a breakout would go unseen.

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
    require_panel(panel)
    rng, table = np.random.default_rng(whole_seed(seed)), breakout_sizes(panel)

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


def breakout_reliability(panel: Panel, horizon: int = 7, seed: Seed = 0) -> pd.DataFrame:
    """Give chances of a breakout at earlier dates, and count how many came true.

    The origins are the latest whose horizons do not overlap: up to three, and fewer on a large
    panel. At each, the memory model is fitted to the periods so far.

    Parameters
    ----------
    panel, horizon, seed
        As for `backtest`.

    Returns
    -------
    DataFrame
        As from `likely_breakouts`, with "broke out", and a row per origin and series.

    Examples
    --------
    >>> cases = breakout_reliability(Panel.from_matrix([[50] * 7 + [500], [1] * 8]), horizon=1)
    >>> cases[["chance", "broke out"]].sum().tolist()
    [0.0, 1.0]
    """
    _, horizon, origins = split(panel, horizon)
    count = int(np.clip(SERIES_IN_ALL_ORIGINS // panel.n_series, 1, MOST_ORIGINS))
    rng, cases = np.random.default_rng(whole_seed(seed)), {}
    for origin in sorted(origins[::-horizon][:count]):
        past, future = panel.between(0, origin + 1), panel.between(origin + 1, origin + 1 + horizon)
        unseen = np.flatnonzero(future.missing).tolist()
        found = likely_breakouts(MemoryModel.fit(past), past, horizon, rng, unseen)
        peaks = pd.Series(np.nanmax(future.matrix(), axis=1), future.names)
        found["broke out"] = peaks.reindex(found.index) >= found["breakout size"]
        cases[panel.label(origin)] = found
    return pd.concat(cases, names=["origin", "series"])
