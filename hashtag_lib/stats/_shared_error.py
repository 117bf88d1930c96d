"""How far the shocks that all series share may have moved an estimate.

A window holds few such shocks, and what they add up to depends on their kind. Lasting ones pile
up. A shock to the sizes raises one growth rate and lowers the next, so in a sum of rates it all but
cancels. Each kind and strength is therefore weighed by how well it explains the periods.
"""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from .._arrays import Flags, Floats, Ints, renumber

# A longer window is pooled into at most this many runs of periods.
MOST_PERIODS = 40
# The variance of the shocks, as a share of all that is seen between periods.
STRENGTHS = np.r_[0, np.geomspace(1e-3, 1e2, 36)]
# The far end of the posterior comes from kinds that a window can never quite rule out, and would
# make intervals cover too often. This and the priors were set on synthetic panels.
PLAUSIBLE = 0.93


class Kind(NamedTuple):
    weight: float
    memory: float  # the correlation between adjacent periods of the part that lasts
    cancelling: float = 0  # the share of the variance that is instead the steps of a level
    level_memory: float = 0  # that level's correlation


class Prior(NamedTuple):
    kinds: tuple[Kind, ...]
    no_shocks: float  # its weight, where each of STRENGTHS has at most 1


# With no memory at all, any contrasts would do, and rounding error would choose among them.
LASTING = Prior((Kind(0.25, 0.05), Kind(0.3, 0.2), Kind(0.35, 0.75), Kind(0.1, 0.95)), no_shocks=3)
# For sums of growth rates. A faint shock that cancels is as good as none.
CANCELLING = Prior(
    (
        Kind(0.12, 0.5),
        Kind(0.09, 0.85),
        Kind(0.08, 0.85, cancelling=0.9),
        Kind(0.09, 0.85, cancelling=0.98),
        Kind(0.04, 0, cancelling=1, level_memory=0.4),
        Kind(0.58, 0, cancelling=1, level_memory=-0.2),
    ),
    no_shocks=0,
)


class Window(NamedTuple):
    """Each observation's influence on an estimate, series, period and exposure to shocks.

    All of them show how strong the shocks are. The total is that of the `counted` ones.
    """

    influence: Floats
    series: Ints
    period: Ints
    exposure: Floats
    counted: Flags

    def where(self, rows: Flags | slice) -> "Window":
        return Window._make(column[rows] for column in self)


class Runs(NamedTuple):
    """The periods of a window, each by itself or pooled with its neighbours."""

    of: Ints  # each observation's
    times: Ints
    gaps: Ints  # how many lie inside each


def shared_errors(windows: Iterable[Window], prior: Prior, replicates: int) -> tuple[float, Floats]:
    """The standard error that shared shocks give a total, and errors spread as its posterior is.

    Windows meet shocks of one kind, each at its own strength.
    """
    weights, variances = np.array([[kind.weight] for kind in prior.kinds]), np.zeros((1, 1))
    for window in windows:
        weight, variance = _weigh(window, prior)
        weights = (weights[:, :, None] * weight[:, None]).reshape(len(weight), -1)
        variances = (variances[:, :, None] + variance[:, None]).reshape(len(weight), -1)
    order = np.argsort(variances, axis=None)
    chances = (np.arange(replicates) + 0.5) / replicates * PLAUSIBLE * weights.sum()
    spreads = variances.ravel()[order[weights.ravel()[order].cumsum().searchsorted(chances)]] ** 0.5
    return float(spreads.mean()), spreads * _normals(replicates)


@cache
def _normals(count: int) -> Floats:
    """Steps of the golden ratio fill the normal law evenly along every stretch of replicates."""
    return ndtri(np.arange(1, count + 1) * (5**0.5 - 1) / 2 % 1)


def _runs(period: Ints) -> Runs:
    number = renumber(period)
    length = int(number.max()) + 1
    steps = np.diff(np.flatnonzero(np.bincount(period.astype(np.intp) - period.min())))
    steps //= steps.min()
    if length <= MOST_PERIODS:
        return Runs(number, np.r_[0, steps.cumsum()], np.zeros(length, int))
    count = length // -(-length // MOST_PERIODS)
    run = np.arange(length) * count // length
    return Runs(run[number], np.arange(count), np.bincount(run[1:][steps > 1], minlength=count))


def _covariances(kind: Kind, runs: Runs, sizes: Floats) -> Floats:
    """The covariances of the runs' sums of influence, at a strength of 1.

    A lasting shock acts on each observation. A level's steps add up to its change, however many
    observations show them, and each gap leaves two more ends that do not cancel.
    """
    lag, rho = np.abs(np.subtract.outer(runs.times, runs.times)), kind.level_memory
    lasting = kind.memory**lag * np.outer(sizes, sizes)
    if not kind.cancelling:
        return lasting
    steps = np.where(lag > 0, (rho - 1) / 2 * rho ** np.abs(lag - 1), 1)
    steps += np.diag(runs.gaps) / (1 - rho)
    return (1 - kind.cancelling) * lasting + kind.cancelling * steps


def _weigh(window: Window, prior: Prior) -> tuple[Floats, Floats]:
    """By kind and strength: how well such shocks explain a window, and its total's variance."""
    (influence, series, _, exposure, counted), runs = window, _runs(window.period)
    count = len(runs.times)
    sizes = np.bincount(runs.of, exposure) * count / exposure.sum()
    table = np.bincount(series * count + runs.of, influence, (series.max() + 1) * count)
    table = table.reshape(-1, count)
    covariances = np.array([_covariances(kind, runs, sizes) for kind in prior.kinds])

    # Contrasts of the runs that are blind to the estimate, and that a kind leaves uncorrelated.
    centring = (np.eye(count) - sizes / count) / np.sqrt(sizes)
    response, rotation = np.linalg.eigh(centring.T @ covariances @ centring)
    response, contrasts = response[:, None, 1:], centring @ rotation[..., 1:]
    seen = (table.sum(0) @ contrasts) ** 2
    # Independent series would give a contrast the sum of their own squares.
    noise = np.sum(table.T @ table @ contrasts * contrasts, 1)

    scale = float(seen.mean())
    seen, noise = (part[:, None] / (scale or 1) for part in (seen, noise))
    shared = STRENGTHS[:, None] * response
    expected = noise.clip(1e-12) + shared
    fit = -0.5 * np.sum(np.log(expected) + seen / expected, 2)
    # Jeffreys's prior, which is flat in the log of a strength that is large enough to measure.
    weight = np.sqrt(np.mean((shared / expected) ** 2, 2))
    weight[:, 0] = prior.no_shocks
    part = np.ones(count) if counted.all() else np.bincount(runs.of, counted) / np.bincount(runs.of)
    return weight * np.exp(fit - fit.max()), scale * np.outer(covariances @ part @ part, STRENGTHS)
