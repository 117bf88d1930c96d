"""How far the shocks that all series share may have moved an estimate.

A window holds few such shocks, and what they add up to depends on their kind. Lasting ones pile
up. A shock to the sizes raises one growth rate and lowers the next, so in a sum of rates it all but
cancels. Each kind and strength is therefore weighed by how well it explains the periods.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.linalg import helmert

from ..arrays import Floats, Ints, renumber

# A longer window is pooled into at most this many runs of periods.
MOST_PERIODS = 40
# The variance of the shocks, as a share of all that is seen between periods.
STRENGTHS = np.r_[0, np.geomspace(1e-3, 1e2, 36)]
# The prior weight of no shocks. It and those of the kinds were set on synthetic panels, to bring
# coverage as near to 95% as one rule can for every kind.
NO_SHOCKS = 1.5


class Kinds(NamedTuple):
    """Each field has an entry for each kind of shock. Variances are those at a strength of 1."""

    prior: Floats
    contrasts: Floats  # of the periods, in columns, which such shocks leave uncorrelated
    in_contrasts: Floats  # the variance of each
    in_total: Floats  # and that of the sum over periods


def shared_variances(windows: Iterable[tuple[Floats, Ints, Ints]], replicates: int) -> Floats:
    """Variances that shared shocks may have added to a total, spread as their posterior is.

    A window is each observation's influence, series and period. Windows meet shocks of one kind,
    each at its own strength.
    """
    weights, variances = _kinds((0, 1)).prior[:, None], np.zeros((1, 1))
    for influence, series, period in windows:
        run, times = _runs(period)
        weight, variance = _weigh(_table(influence, series, run), _kinds(times))
        weights = (weights[:, :, None] * weight[:, None]).reshape(len(weight), -1)
        variances = (variances[:, :, None] + variance[:, None]).reshape(len(weight), -1)
    chances = (np.arange(replicates) + 0.5) / replicates * weights.sum()
    return variances.ravel()[np.searchsorted(weights.cumsum(), chances)]


def _runs(period: Ints) -> tuple[Ints, tuple[int, ...]]:
    """Each observation's period or run of periods, numbered 0, 1, 2, ..., and the time of each."""
    run = renumber(period)
    length = int(run.max()) + 1
    if length > MOST_PERIODS:
        runs = length // -(-length // MOST_PERIODS)
        return run * runs // length, tuple(range(runs))
    # Shocks do not cancel across a gap, however short, so its length hardly matters.
    steps = np.diff(np.flatnonzero(np.bincount(period - period.min())))
    return run, (0, *np.cumsum((steps // steps.min()).clip(max=3)).tolist())


def _table(influence: Floats, series: Ints, run: Ints) -> Floats:
    """Influence by series and run, less each series' own total spread over the runs."""
    runs = run.max() + 1
    table = np.bincount(series * runs + run, influence, (series.max() + 1) * runs).reshape(-1, runs)
    return table - np.outer(table.sum(1), np.bincount(run) / len(run))


def _weigh(table: Floats, kinds: Kinds) -> tuple[Floats, Floats]:
    """By kind and strength: how well such shocks explain the table, and the total's variance."""
    seen = (table.sum(0) @ kinds.contrasts) ** 2
    scale = float(seen.mean())
    # Independent series would give a contrast the sum of their own squares.
    noise = np.sum(table.T @ table @ kinds.contrasts * kinds.contrasts, 1)
    seen, noise = (part[:, None] / (scale or 1) for part in (seen, noise))
    shared = STRENGTHS[:, None] * kinds.in_contrasts[:, None]
    expected = noise.clip(1e-12) + shared
    fit = -0.5 * np.sum(np.log(expected) + seen / expected, 2)
    # Jeffreys's prior, which is flat in the log of a strength that is large enough to measure.
    prior = np.sqrt(np.mean((shared / expected) ** 2, 2)) * np.log(STRENGTHS[2] / STRENGTHS[1])
    prior[:, 0] = NO_SHOCKS
    return prior * np.exp(fit - fit.max()), scale * np.outer(kinds.in_total, STRENGTHS)


@lru_cache(maxsize=64)
def _kinds(times: tuple[int, ...]) -> Kinds:
    lag = np.abs(np.subtract.outer(times, times))

    def cancelling(rho: float) -> Floats:
        """The correlations of the steps of a level that has a correlation of ρ."""
        return np.where(lag > 0, (rho - 1) / 2 * rho ** np.abs(lag - 1), 1)

    kinds = [
        (0.3, 0.3**lag),
        (0.25, 0.85**lag),
        (0.25, cancelling(0)),
        (0.1, cancelling(0.3)),
        (0.1, 0.95 * cancelling(0) + 0.05 * 0.3**lag),
    ]
    prior, correlations = map(np.array, zip(*kinds, strict=True))
    contrasts = helmert(len(times))
    variances, rotation = np.linalg.eigh(contrasts @ correlations @ contrasts.T)
    return Kinds(prior, contrasts.T @ rotation, variances, correlations.sum((1, 2)))
