"""Intervals from resampling whole series, with an allowance for the shocks that they share.

Every estimate here is a smooth function of sums over observations, so each observation has an
influence on it, and a replicate costs one weighted sum of influences.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from .._arrays import Flags, Floats, Ints, renumber
from .._seeds import whole_seed
from ..status import Status
from ._shared_error import LASTING, Prior, Window, shared_errors

MIN_SERIES = 20
TOO_FEW_SERIES = Status.TOO_FEW_SERIES
MIN_PERIODS = 4
THESE_PERIODS = Status.THESE_PERIODS
REPLICATES = 3999
# Only the most influential series are redrawn one by one: the sum of the others is normal.
LEADING = 128

Statistic = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval, and the observations and distinct series behind it.

    `error` is the standard error, and `p` is two-sided, against a true value of zero.
    """

    value: float
    low: float
    high: float
    n: int
    series: int
    status: str = Status.OK
    error: float = np.nan
    p: float = np.nan

    @property
    def reliable(self) -> bool:
        """Whether there is a value on which a conclusion may rest."""
        return self.status in (Status.OK, Status.THESE_PERIODS)

    def text(self, digits: int = 2) -> str:
        if np.isnan(self.value):
            return self.status
        ends = f"{self.low:z.{digits}f} to {self.high:z.{digits}f}"
        notes = [] if np.isnan(self.low) else [ends]
        notes += [] if self.status == "ok" else [self.status]
        return f"{self.value:z.{digits}f} ({', '.join(notes)})"

    def __repr__(self) -> str:
        return self.text(3)

    @classmethod
    def none(cls, why: str, n: int = 0, series: int = 0) -> "Estimate":
        return cls(np.nan, np.nan, np.nan, n, series, why)


@dataclass(frozen=True, eq=False)
class Sums:
    """A statistic of the column totals of `terms`, which has a row per observation.

    `statistic` works along the last axis, and gives NaN where it has no answer.
    """

    statistic: Statistic
    terms: Floats
    series: Ints
    period: Ints | None = None

    @property
    def value(self) -> float:
        with np.errstate(all="ignore"):
            return float(self.statistic(np.ones(len(self.terms)) @ self.terms))

    def where(self, chosen: Flags | Ints) -> "Sums":
        period = None if self.period is None else self.period[chosen]
        return Sums(self.statistic, self.terms[chosen], self.series[chosen], period)

    def minus(self, other: "Sums") -> "Sums":
        """This statistic less another. Equal codes mean the same series, or the same period."""
        rows, split = self.terms.shape
        terms = np.zeros(np.add(self.terms.shape, other.terms.shape))
        terms[:rows, :split], terms[rows:, split:] = self.terms, other.terms
        first, second = self.statistic, other.statistic
        return Sums(
            lambda totals: first(totals[..., :split]) - second(totals[..., split:]),
            terms,
            np.r_[self.series, other.series],
            None if self.period is None else np.r_[self.period, other.period],
        )

    def estimate(self, seed: int = 0) -> Estimate:
        return _resample(self, [self], seed)


def estimate(
    statistic: Statistic,
    terms: Floats,
    series: Ints,
    period: Ints | None = None,
    *,
    seed: int = 0,
    shocks: Prior = LASTING,
    exposure: Floats | None = None,
) -> Estimate:
    """`statistic` of the column totals of `terms`, with a studentised bootstrap interval.

    It generalises to other series like these and, given `period`, to other periods like these.
    A period's shock counts by the sum of its rows' `exposure`, by default 1 each.
    """
    sums = Sums(statistic, terms, series, period)
    return _resample(sums, [sums], seed, shocks, exposure)


def difference(before: Sums, after: Sums, seed: int = 0) -> Estimate:
    """`after` less `before`, redrawing a series that is on both sides as one."""
    return _resample(after.minus(before), [after, before], seed)


def effective_series(series: Ints) -> float:
    """How many equally long series would carry as much as these (Kish's effective number)."""
    lengths = np.bincount(series).astype(float)
    return float(lengths.sum() ** 2 / (lengths @ lengths)) if len(series) else 0


def _resample(
    sums: Sums,
    sides: list[Sums],
    seed: int,
    shocks: Prior = LASTING,
    exposure: Floats | None = None,
) -> Estimate:
    group, n = renumber(sums.series), len(sums.terms)
    lengths = np.bincount(group)
    if not all(len(side.terms) for side in sides):
        return Estimate.none(Status.NO_OBSERVATIONS, n, len(lengths))
    value = sums.value
    if not np.isfinite(value):
        return Estimate.none(Status.NO_ESTIMATE, n, len(lengths))
    influence, by_series, leading = _influences(sums, group)
    if len(lengths) < 2 or not np.isfinite(by_series).all():
        return Estimate(value, np.nan, np.nan, n, len(lengths), TOO_FEW_SERIES)

    weights, normal = _draws(whole_seed(seed))
    errors = _series_errors(by_series, lengths / n, leading, weights, normal)
    status, variance = Status.OK, by_series @ by_series
    if periods := [side.period for side in sides if side.period is not None]:
        if min(renumber(period).max() + 1 for period in periods) < MIN_PERIODS:
            status = THESE_PERIODS
        else:
            exposure = np.ones(n) if exposure is None else exposure
            whole = Window(influence, group, np.concatenate(periods), exposure, np.ones(n, bool))
            spread, shared = shared_errors(_windows(whole, periods), shocks, REPLICATES)
            variance, errors = variance + spread**2, errors + shared
    if min(effective_series(renumber(side.series)) for side in sides) < MIN_SERIES:
        status = TOO_FEW_SERIES

    errors = np.sort(np.abs(errors))
    reach = float(errors[round(0.95 * (REPLICATES + 1)) - 1])
    p = (1 + int(np.sum(errors >= abs(value)))) / (REPLICATES + 1)
    error = float(np.sqrt(variance))
    return Estimate(value, value - reach, value + reach, n, len(lengths), status, error, p)


@np.errstate(all="ignore")
def _influences(sums: Sums, group: Ints) -> tuple[Floats, Floats, Ints]:
    """The influence of each observation and of each series, and which series lead."""
    terms, statistic = sums.terms, sums.statistic
    total = np.ones(len(terms)) @ terms
    step = 1e-4 * np.sqrt(np.einsum("ij,ij->j", terms, terms))
    up, down = np.split(statistic(total + np.r_[np.diag(step), -np.diag(step)]), 2)
    influence = terms @ np.where(step > 0, (up - down) / (2 * step), 0)
    influence -= influence.mean()
    by_series = np.bincount(group, influence).astype(float)
    leading = np.argsort(-np.abs(by_series), kind="stable")[:LEADING]

    # A large series pulls the estimate towards itself and hides its influence. Leaving it out
    # shows the whole.
    place = np.full(len(by_series), -1)
    place[leading] = np.arange(len(leading))
    rows = np.flatnonzero(place[group] >= 0)
    own = np.column_stack([np.bincount(place[group[rows]], column) for column in terms[rows].T])
    moved = statistic(total) - statistic(total - own)
    moved *= np.sqrt(1 - 1 / len(by_series))
    by_series[leading] = np.where(np.isfinite(moved), moved, by_series[leading])
    return influence, by_series, leading


def _series_errors(
    by_series: Floats, share: Floats, leading: Ints, weights: Floats, normal: Floats
) -> Floats:
    """Each replicate's error, rescaled from its own standard error to the sample's."""
    own, part, whole = by_series[leading], share[leading], by_series @ by_series
    rest = max(float(whole - own @ own), 0)
    columns = np.column_stack([own, part, own**2, own * part, part**2])
    moved, size, square, cross, part_square = (weights[:, : len(own)] @ columns).T
    moved = moved - own.sum() + np.sqrt(rest) * normal
    shift = moved / (size + 1 - part.sum()).clip(1e-9)
    variance = square - 2 * shift * cross + shift**2 * part_square + rest
    return moved / np.sqrt((variance / float(whole or 1)).clip(1e-4))


def _windows(whole: Window, periods: list[Ints]) -> list[Window]:
    """The parts that meet shocks of their own: the periods on both sides, and each side's others.

    On both sides, a shock counts only as far as they answer it differently.
    """
    if len(periods) == 1:
        return [whole]
    first, second = (np.bincount(p, minlength=whole.period.max() + 1) > 0 for p in periods)
    if np.array_equal(first, second):
        return [whole]
    shared = (first & second)[whole.period] & (np.sum(first & second) >= MIN_PERIODS)
    sides = slice(len(periods[0])), slice(len(periods[0]), None)
    parts = [*map(whole._replace(counted=~shared).where, sides), whole.where(shared)]
    return [part for part in parts if part.counted.any()]


@lru_cache(maxsize=4)
def _draws(seed: int) -> tuple[Floats, Floats]:
    """How often each replicate takes each leading series, and a normal number for it."""
    rng = np.random.default_rng(seed)
    return rng.poisson(1, (REPLICATES, LEADING)).astype(float), rng.normal(size=REPLICATES)
