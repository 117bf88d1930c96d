"""The growth that all series share: measured in past periods, and drawn for future ones."""

from itertools import pairwise, product

import numpy as np

from .._arrays import Flags, Floats
from ..panel import Panel

MIN_SERIES = 30
REGULAR = 0.9  # a series counts if it is present this share as often as any
TRIM = 0.1
FURTHEST = 100  # periods of shocks that are learnt from, and that are drawn
# The shared log size is a random walk, plus noise that halves each period, a trend and a cycle.
# These are the candidates for their relative variances. A week has 7 days and a year 12 months.
WALKS = 0.001, 0.03, 0.3, 1
TRENDS = 0, 0.01, 1
CYCLES = (1, 0), (7, 1), (7, 10), (12, 1), (12, 10)


def measure_shocks(panel: Panel) -> Floats:
    """Each period's shared growth since the last usable one, in natural logs; NaN if unknown.

    It is a trimmed mean over the larger half of the regular series, so no single burst moves it.
    """
    present = np.bincount(panel.series)
    regular = panel.select(present >= REGULAR * present.max()).matrix()
    shocks, usable = np.full(len(panel.periods), np.nan), np.flatnonzero(~panel.missing)
    for last, period in pairwise(usable):
        pairs = regular[:, [last, period]]
        before, after = np.log(pairs[pairs.all(axis=1)]).T
        if len(before) >= MIN_SERIES:
            # Choosing by size at one end alone would bias growth, by regression to the mean.
            size = before + after
            growth = np.sort((after - before)[size >= np.median(size) - 1e-9])
            cut = int(TRIM * len(growth))
            shocks[period] = growth[cut : len(growth) - cut].mean()
    return shocks


def draw_shocks(shocks: Floats, missing: Flags, n_steps: int, draws: int, seed: int) -> Floats:
    """Draws × steps of the shocks after the last usable period, given those of the past.

    Each candidate is a Gaussian process, weighted by its likelihood. So a trend or a cycle goes on
    only as far as the past bears it out, and a passing shock is undone.
    """
    usable = np.flatnonzero(~missing)
    known = np.flatnonzero(~np.isnan(shocks[usable[1:]]))[-FURTHEST:]
    past, n = shocks[usable[known + 1]], len(known)
    if not np.any(np.abs(past) > 1e-9):
        return np.zeros((1, 0))
    ahead = usable[-1] + np.arange(min(n_steps, FURTHEST))
    starts, ends = np.r_[usable[known], ahead], np.r_[usable[known + 1], ahead + 1]
    lags = np.abs([a[:, None] - b for a, b in product((starts, ends), repeat=2)])

    def of_growth(of_sizes: np.ndarray) -> Floats:
        return np.tensordot([1.0, -1.0, -1.0, 1.0], of_sizes, 1)

    walk, noise, trend = map(of_growth, (-lags / 2, 0.5**lags, -(lags**2) / 2))
    cycles = [weight * of_growth(lags % length == 0) for length, weight in CYCLES]
    roots = np.linalg.cholesky(
        [w * walk + (1 - w) * noise + t * trend + c for w, t, c in product(WALKS, TRENDS, cycles)]
    )
    surprises = np.linalg.solve(roots[:, :n, :n], past[:, None])
    scales = np.sqrt(np.mean(surprises**2, axis=(1, 2)))
    fits = -np.log(np.diagonal(roots, axis1=1, axis2=2)[:, :n] * scales[:, None]).sum(axis=1)
    weights = np.exp(fits - np.logaddexp.reduce(fits))
    mean = weights @ (roots[:, n:, :n] @ surprises)[..., 0]
    errors = roots[:, n:, n:] * scales[:, None, None]
    covariance = np.tensordot(weights, errors @ errors.transpose(0, 2, 1), 1)
    rng = np.random.default_rng([seed, 2])
    return rng.multivariate_normal(mean, covariance, draws, method="cholesky")
