"""The future of the movement that all series share."""

import numpy as np
from numpy.random import Generator
from scipy.linalg import solve_triangular
from scipy.optimize import minimize

from .._arrays import Floats, Ints
from ..panel import Panel
from ..stats.classes import natural_cycle

FURTHEST = 100  # periods that are learnt from, and that are drawn
TREND_LIFE = 20  # periods, over which a slope fades by a factor of e
RECENCY = 0.8  # in setting the size of future shocks, a period counts this much of the next
# A normal prior for the log variances of the walk, the passing shocks, the slope and the cycle.
PRIOR_MEAN, PRIOR_SD = np.array([-1.5, 0.0, -3.0, 0.5]), 1.5


def draw_factor(growth: Floats, panel: Panel, n_steps: int, draws: int, rng: Generator) -> Floats:
    """Draws × steps of the log common factor, counted from its value in the last usable period.

    The factor follows a structural time series model: a random walk, plus passing shocks, plus a
    fading trend, plus a pattern over the panel's natural cycle. The four variances are fitted
    to `growth`, so a trend or a cycle goes on only as far as the past bears it out. After
    `FURTHEST` steps the factor stays where it is.
    """
    usable, cycle = np.flatnonzero(~panel.missing), natural_cycle(panel.step)
    known = np.flatnonzero(~np.isnan(growth[usable[1:]]))[-FURTHEST:]
    past, n = growth[usable[known + 1]], len(known)
    future = np.zeros((draws, n_steps))
    if not np.any(np.abs(past) > 1e-9):
        return future
    ahead = usable[-1] + np.arange(min(n_steps, FURTHEST))
    starts, ends = np.r_[usable[known], ahead], np.r_[usable[known + 1], ahead + 1]
    # The covariance of two growth rates follows from those of the sizes at their four ends.
    pairs = (ends, ends), (ends, starts), (starts, ends), (starts, starts)
    parts = np.tensordot([1, -1, -1, 1], [_covariances(*pair, cycle) for pair in pairs], 1)

    def whitened(log_variances: Floats, stop: int | None) -> tuple[np.ndarray, Floats]:
        """The Cholesky root of the covariance of growth, and the past's independent surprises."""
        root = np.linalg.cholesky(parts[:stop, :stop] @ np.exp(log_variances))
        return root, solve_triangular(root[:n, :n], past, lower=True, check_finite=False)

    def minus_log_posterior(log_variances: Floats) -> float:
        root, surprises = whitened(log_variances, n)
        misfit = n / 2 * np.log(surprises @ surprises) + np.log(root.diagonal()).sum()
        return float(misfit + np.sum((log_variances - PRIOR_MEAN) ** 2) / (2 * PRIOR_SD**2))

    bounds = [(mean - 8, mean + 8) for mean in PRIOR_MEAN]
    best = minimize(minus_log_posterior, PRIOR_MEAN, bounds=bounds, tol=1e-3).x
    root, surprises = whitened(best, None)
    # Sized by squares over the whole past, the shocks would stay wide long after one leap.
    typical = np.average(np.abs(surprises), weights=RECENCY ** np.arange(n)[::-1])
    fresh = rng.normal(0, np.sqrt(np.pi / 2) * typical, (draws, len(ahead)))
    future[:, : len(ahead)] = root[n:, :n] @ surprises + fresh @ root[n:, n:].T
    return future.cumsum(axis=1)


def _covariances(first: Ints, second: Ints, cycle: int | None) -> Floats:
    """Each part's covariance between two sets of periods, up to terms that growth cancels."""
    lag = np.abs(first[:, None] - second)
    walk = -lag / 2
    passing = lag == 0
    trend = -TREND_LIFE * (lag + TREND_LIFE * np.expm1(-lag / TREND_LIFE))
    repeating = lag % cycle == 0 if cycle else np.zeros(lag.shape)
    return np.stack([walk, passing, trend, repeating], axis=-1)
