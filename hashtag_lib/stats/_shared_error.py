"""The error that comes from the shocks that all series share: a random effect of the period.

Let Yₜ be the summed influence of period t's observations, and nₜ their relative number. We take
Y to be normal, with covariance

    V + τ C,    Cₛₜ = (1 − c) nₛ nₜ ρ^|s − t| + c Dₛₜ.

V is what independent series would give, and is measured from the series. τ is the strength of the
shocks and C their kind. A lasting shock is an AR(1) process with correlation ρ. A shock to the
sizes raises one growth rate and lowers the next, and so all but cancels in their sum: D is the
covariance of the steps of such a level. The shocks give the estimate an error of

    e(shocks) ~ Normal(0, τ Σₛₜ Cₛₜ).

Some 29 periods cannot fix τ and C, so each replicate draws them from their posterior on a grid. The
likelihood is the restricted one (REML), which allows for the estimate having made Σ Yₜ = 0:
Harville, Biometrika 61, 383 (1974).

Redrawing blocks of periods would be simpler, but would leave about six blocks in 29, and would
take one busy day for two lasting shocks to growth.
"""

from collections.abc import Iterable
from functools import cache
from math import ceil
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from .._arrays import Flags, Floats, Ints, renumber

# More periods than this are pooled with their neighbours.
MOST_BLOCKS = 40
# The grid of τ, as a share of all the variance that is seen between periods.
STRENGTHS = np.r_[0, np.geomspace(1e-3, 1e2, 36)]
# The far end of the posterior comes from kinds that a window can never quite rule out, and would
# make intervals cover too often. This and the priors were set on synthetic panels.
PLAUSIBLE = 0.93


class Kind(NamedTuple):
    prior: float
    correlation: float  # ρ
    cancelling: float = 0  # c
    level_correlation: float = 0  # between adjacent periods, of the level whose steps make D


class Prior(NamedTuple):
    kinds: tuple[Kind, ...]
    no_shocks: float  # the weight of τ = 0, where each other strength has at most 1


# With ρ = 0 any contrasts would do, and rounding error would choose among them.
LASTING = Prior((Kind(0.25, 0.05), Kind(0.3, 0.2), Kind(0.35, 0.75), Kind(0.1, 0.95)), no_shocks=3)
# For sums of growth rates. A faint shock that cancels is as good as none.
CANCELLING = Prior(
    (
        Kind(0.12, 0.5),
        Kind(0.09, 0.85),
        Kind(0.08, 0.85, cancelling=0.9),
        Kind(0.09, 0.85, cancelling=0.98),
        Kind(0.04, 0, cancelling=1, level_correlation=0.4),
        Kind(0.58, 0, cancelling=1, level_correlation=-0.2),
    ),
    no_shocks=0,
)


class Observations(NamedTuple):
    """All of them show how strong the shocks are. The error is that of the `counted` ones."""

    influence: Floats
    series: Ints
    period: Ints
    exposure: Floats  # how much of its period's shock each stands for
    counted: Flags

    def where(self, rows: Flags | slice) -> Observations:
        return Observations._make(column[rows] for column in self)


class Blocks(NamedTuple):
    """The periods, each by itself or pooled with its neighbours."""

    of_observation: Ints
    times: Ints
    gaps: Ints  # how many lie inside each


def split_by_side(whole: Observations, periods: list[Ints], min_periods: int) -> list[Observations]:
    """The parts of a difference that meet shocks of their own, given each side's periods.

    They are each side's own periods, and those on both sides, where a shock counts only as far as
    the sides answer it differently.
    """
    if len(periods) == 1:
        return [whole]
    in_first, in_second = (np.bincount(p, minlength=whole.period.max() + 1) > 0 for p in periods)
    if np.array_equal(in_first, in_second):
        return [whole]
    in_both = in_first & in_second
    shared = in_both[whole.period] & (in_both.sum() >= min_periods)
    apart, split = whole._replace(counted=~shared), len(periods[0])
    parts = [apart.where(slice(split)), apart.where(slice(split, None)), whole.where(shared)]
    return [part for part in parts if part.counted.any()]


def shared_errors(
    parts: Iterable[Observations], prior: Prior, replicates: int
) -> tuple[float, Floats]:
    """The standard error from shared shocks, and e(shocks) for each replicate.

    The parts meet shocks of one kind, each at its own strength.
    """
    # A row for each kind, and a column for each combination of the parts' strengths.
    posterior = np.array([[kind.prior] for kind in prior.kinds])
    variances = np.zeros_like(posterior)
    for part in parts:
        weight, variance = _weigh_shocks(part, prior)
        posterior = (posterior[:, :, None] * weight[:, None]).reshape(len(weight), -1)
        variances = (variances[:, :, None] + variance[:, None]).reshape(len(weight), -1)

    # The replicates take evenly spaced quantiles of the variance's posterior.
    order = np.argsort(variances, axis=None)
    cumulative = posterior.ravel()[order].cumsum()
    levels = (np.arange(replicates) + 0.5) / replicates * PLAUSIBLE * posterior.sum()
    standard_errors = np.sqrt(variances.ravel()[order[cumulative.searchsorted(levels)]])
    return float(standard_errors.mean()), standard_errors * _even_normals(replicates)


def _weigh_shocks(part: Observations, prior: Prior) -> tuple[Floats, Floats]:
    """By kind and strength: prior × likelihood, and the variance that they give the estimate."""
    blocks = _blocks(part.period)
    block, n_blocks = blocks.of_observation, len(blocks.times)
    n = np.bincount(block, part.exposure) * n_blocks / part.exposure.sum()
    covariances = np.array([_covariance(kind, blocks, n) for kind in prior.kinds])
    n_cells = (part.series.max() + 1) * n_blocks
    by_cell = np.bincount(part.series * n_blocks + block, part.influence, n_cells)
    by_series = by_cell.reshape(-1, n_blocks)

    # REML looks only at combinations of the Yₜ that a change in the estimate would not move. We
    # take those that C leaves uncorrelated, its eigenvectors, less the first, which is empty.
    centring = (np.eye(n_blocks) - n / n_blocks) / np.sqrt(n)
    eigenvalues, eigenvectors = np.linalg.eigh(centring.T @ covariances @ centring)
    contrasts = centring @ eigenvectors[..., 1:]

    # Each contrast's square, and what V and τ C lead one to expect: by kind, strength and contrast.
    seen = (by_series.sum(axis=0) @ contrasts)[:, None] ** 2
    from_series = np.sum(by_series.T @ by_series @ contrasts * contrasts, axis=1)[:, None]
    unit = float(seen.mean())
    seen, from_series = seen / (unit or 1), from_series / (unit or 1)
    from_shocks = STRENGTHS[:, None] * eigenvalues[:, None, 1:]
    expected = from_series.clip(1e-12) + from_shocks
    log_likelihood = -0.5 * np.sum(np.log(expected) + seen / expected, axis=2)

    # Jeffreys's prior, which is flat in the log of a strength that is large enough to measure.
    weight = np.sqrt(np.mean((from_shocks / expected) ** 2, axis=2))
    weight[:, 0] = prior.no_shocks
    weight *= np.exp(log_likelihood - log_likelihood.max())

    counted = np.ones(n_blocks)
    if not part.counted.all():
        counted = np.bincount(block, part.counted) / np.bincount(block)
    return weight, unit * np.outer(covariances @ counted @ counted, STRENGTHS)


def _covariance(kind: Kind, blocks: Blocks, n: Floats) -> Floats:
    """C. A level's steps add up to its change however many observations show them, so D lacks n."""
    lag = np.abs(np.subtract.outer(blocks.times, blocks.times))
    lasting = kind.correlation**lag * np.outer(n, n)
    if not kind.cancelling:
        return lasting
    rho = kind.level_correlation
    steps = np.where(lag > 0, (rho - 1) / 2 * rho ** np.abs(lag - 1), 1)
    steps += np.diag(blocks.gaps) / (1 - rho)  # each gap leaves two more ends that do not cancel
    return (1 - kind.cancelling) * lasting + kind.cancelling * steps


def _blocks(period: Ints) -> Blocks:
    number = renumber(period)
    n_periods = int(number.max()) + 1
    spacing = np.diff(np.flatnonzero(np.bincount(period.astype(np.intp) - period.min())))
    spacing //= spacing.min()
    if n_periods <= MOST_BLOCKS:
        return Blocks(number, np.r_[0, spacing.cumsum()], np.zeros(n_periods, int))
    n_blocks = n_periods // ceil(n_periods / MOST_BLOCKS)
    block = np.arange(n_periods) * n_blocks // n_periods
    gaps = np.bincount(block[1:][spacing > 1], minlength=n_blocks)
    return Blocks(block[number], np.arange(n_blocks), gaps)


@cache
def _even_normals(count: int) -> Floats:
    """Steps of the golden ratio fill the normal law evenly along every stretch of replicates."""
    return ndtri(np.arange(1, count + 1) * (5**0.5 - 1) / 2 % 1)
