"""Synthetic panels that have no dynamics, and ones that have the paper's, in plain NumPy."""

import numpy as np

import hashtag_lib as hl

from .correlated import remembering

PAPER_SERIES, PAPER_PERIODS = 5805, 29
# For each of the paper's intervals: the root of Eq. 14, and the mean |ln b| of falls and of rises.
ROOTS = np.array([-0.8, -0.2, 0.5, 1.0, 1.2, 1.4, 1.5])
FALLS = np.linspace(0.40, 0.70, 7)
RISES = np.linspace(0.55, 0.35, 7)


def without_dynamics(
    seed, n_series=20_000, n_periods=PAPER_PERIODS, *, floor=1, noise=0.4, shocks=0.0, lasting=0.0
):
    """Poisson counts about fixed Zipf levels (α = 1.1), with fresh noise in each period.

    `noise` and `shocks` are standard deviations of the natural log: each series' own, and that
    which all share. Shocks have the correlation `lasting` between periods. About a quarter of the
    series never fall below the floor, and `.persistent()` keeps those.
    """
    rng = np.random.default_rng(seed)
    levels = (1.7 if floor == 1 else 0.9 * floor) * rng.random((n_series, 1)) ** (-1 / 1.1)
    own = noise * rng.normal(size=(n_series, n_periods))
    shared = shocks * remembering(rng, n_periods, lasting)
    return hl.Panel.from_matrix(rng.poisson(levels * np.exp(own + shared)), floor=floor)


def from_the_model(
    seed, n_series=PAPER_SERIES, n_periods=PAPER_PERIODS, *, like=None, burn_in=200, one_law=False
):
    """Algorithm 1, after `burn_in` steps. Every series is present in every period.

    By default falls widen and rises narrow with size, and Eq. 14's roots are ROOTS. Given a panel
    as `like`, its own growth rates and floor are used, and series start from its sizes. With
    `one_law` every size takes the growth rates of the middle interval.
    """
    rng = np.random.default_rng(seed)
    if like is None:
        edges, pools = hl.PAPER_EDGES, _planted_pools()
        x = np.ceil(rng.lognormal(2.5, 1.5, n_series))
    else:
        intervals = hl.Intervals.fit(like)
        edges, pools = intervals.edges, intervals.pools(like.steps)
        x = rng.choice(like.sizes, n_series)
    if one_law:
        pools = [pools[len(pools) // 2]] * len(pools)
    rates, lengths = np.concatenate(pools), np.array([len(pool) for pool in pools])
    starts, floor, path = lengths.cumsum() - lengths, edges[0], []
    for _ in range(burn_in + n_periods):
        interval = np.searchsorted(edges, x, side="right") - 1
        b = rates[starts[interval] + rng.integers(lengths[interval])]
        x = np.floor(b * x + 1e-9)
        fallen = x < floor
        x[fallen] = np.maximum(floor, rng.poisson(floor + 2, fallen.sum()))
        path.append(x)
    return hl.Panel.from_matrix(np.column_stack(path[burn_in:]), floor=floor)


def _planted_pools(length=20_000):
    """Evenly spaced quantiles of a two-sided exponential law of ln b, for each interval."""
    pools = []
    for alpha, fall, rise in zip(ROOTS, FALLS, RISES, strict=True):
        # The share of falls that makes the mean of b^α equal to 1.
        of_falls, of_rises = 1 / (1 + alpha * fall), 1 / (1 - alpha * rise)
        share = (of_rises - 1) / (of_rises - of_falls)
        u = (np.arange(length) + 0.5) / length
        pools.append(np.where(u < share, (u / share) ** fall, ((1 - u) / (1 - share)) ** -rise))
    return pools
