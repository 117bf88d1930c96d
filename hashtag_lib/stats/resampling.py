"""The 95% interval behind every error bar of a panel.

Observations are far from independent: a series resembles itself from one period to the next, and
all series share a busy day. Each estimate is therefore written as a smooth function g of sums,

    θ = g(Σᵢ tᵢ),    with a row of terms tᵢ for each observation i.

Its error is then, to first order, the sum of the influences uᵢ = ∇g · tᵢ (the delta method). We
draw that error REPLICATES times, as the sum of two parts:

    e = e(series) + e(shocks).

The first is a cluster bootstrap-t over whole series (`_bootstrap`). The second comes from a
random-effects model of the periods (`_shared_error`). The interval is θ ± the 95th percentile of
|e|, and p is the share of draws with |e| ≥ |θ|.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .._arrays import Flags, Floats, Ints, renumber
from .._seeds import Seed, whole_seed
from ..status import Status
from ._bootstrap import REPLICATES, influences, series_errors
from ._shared_error import LASTING, Observations, Prior, shared_errors, split_by_side

MIN_SERIES = 20
MIN_PERIODS = 4

Statistic = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval.

    Attributes
    ----------
    value, low, high
        The estimate and the ends of its interval, each NaN where there is none.
    n, series
        The observations, and the distinct series, behind it.
    status
        How far it can be trusted, or why there is no value.
    error
        The standard error.
    p
        Two-sided, against a true value of zero. It is never under 0.00025.

    Examples
    --------
    >>> Estimate(1.12, 1.01, 1.25, n=9000, series=400).text()
    '1.12 (1.01 to 1.25)'
    """

    value: float
    low: float
    high: float
    n: int
    series: int
    status: Status = Status.OK
    error: float = np.nan
    p: float = np.nan

    @property
    def reliable(self) -> bool:
        """Whether there is a value on which a conclusion may rest."""
        return self.status.reliable

    def text(self, digits: int = 2) -> str:
        """The value, with its interval and any caution in brackets."""
        if np.isnan(self.value):
            return str(self.status)
        notes = []
        if not np.isnan(self.low):
            notes.append(f"{self.low:z.{digits}f} to {self.high:z.{digits}f}")
        if self.status != Status.OK:
            notes.append(self.status)
        return f"{self.value:z.{digits}f} ({', '.join(notes)})"

    def __repr__(self) -> str:
        return self.text(3)

    @classmethod
    def none(cls, why: Status, n: int = 0, series: int = 0) -> Estimate:
        """No value, for the reason given."""
        return cls(np.nan, np.nan, np.nan, n, series, why)


@dataclass(frozen=True, eq=False)
class Sums:
    """A statistic of the column totals of `terms`, not yet given an interval. See `estimate`."""

    statistic: Statistic
    terms: Floats
    series: Ints
    period: Ints | None = None

    @property
    def value(self) -> float:
        with np.errstate(all="ignore"):
            return float(self.statistic(np.ones(len(self.terms)) @ self.terms))

    def where(self, chosen: Flags | Ints) -> Sums:
        period = None if self.period is None else self.period[chosen]
        return Sums(self.statistic, self.terms[chosen], self.series[chosen], period)

    def minus(self, other: Sums) -> Sums:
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

    def estimate(self, seed: Seed = 0) -> Estimate:
        return _with_interval(self, [self], seed)


def estimate(
    statistic: Statistic,
    terms: Floats,
    series: Ints,
    period: Ints | None = None,
    *,
    seed: Seed = 0,
    shocks: Prior = LASTING,
    exposure: Floats | None = None,
) -> Estimate:
    """A function of sums over a panel's observations, with its 95% interval.

    Parameters
    ----------
    statistic
        Takes the column totals of `terms` along its last axis, and gives NaN for no answer.
    terms
        A row for each observation.
    series, period
        Each observation's, as whole numbers. Without `period`, shared shocks are ignored.
    seed
        An integer, None or a NumPy Generator.
    shocks
        The kinds of shared shock to allow for.
    exposure
        How much of its period's shock each observation stands for: by default 1.

    Returns
    -------
    Estimate
        Its interval speaks for other series like these and, given `period`, other periods.

    Examples
    --------
    The mean of 0 to 99, each value a series of its own:

    >>> terms = np.column_stack([np.ones(100), np.arange(100)])
    >>> estimate(lambda t: t[..., 1] / t[..., 0], terms, series=np.arange(100)).text(0)
    '50 (44 to 55)'
    """
    sums = Sums(statistic, terms, series, period)
    return _with_interval(sums, [sums], seed, shocks, exposure)


def difference(before: Sums, after: Sums, seed: Seed = 0) -> Estimate:
    """`after` less `before`, redrawing a series that is on both sides as one."""
    return _with_interval(after.minus(before), [after, before], seed)


def effective_series(series: Ints) -> float:
    """How many equally long series would carry as much as these (Kish's effective number)."""
    lengths = np.bincount(series).astype(float)
    return float(lengths.sum() ** 2 / (lengths @ lengths)) if len(series) else 0


def _with_interval(
    sums: Sums,
    sides: list[Sums],
    seed: Seed,
    shocks: Prior = LASTING,
    exposure: Floats | None = None,
) -> Estimate:
    """`sides` are the two parts of a difference, or else `sums` alone."""
    series, n = renumber(sums.series), len(sums.terms)
    n_series = len(np.bincount(series))
    if not all(len(side.terms) for side in sides):
        return Estimate.none(Status.NO_OBSERVATIONS, n, n_series)
    value = sums.value
    if not np.isfinite(value):
        return Estimate.none(Status.NO_ESTIMATE, n, n_series)
    influence = influences(sums.statistic, sums.terms, series)
    if n_series < 2 or not np.isfinite(influence.of_series).all():
        return Estimate(value, np.nan, np.nan, n, n_series, Status.TOO_FEW_SERIES)

    errors = series_errors(influence, whole_seed(seed))
    variance = influence.of_series @ influence.of_series
    status = Status.OK

    periods = [side.period for side in sides if side.period is not None]
    if any(renumber(period).max() + 1 < MIN_PERIODS for period in periods):
        status = Status.THESE_PERIODS
    elif periods:
        exposure = np.ones(n) if exposure is None else exposure
        everything = Observations(
            influence.of_observation, series, np.concatenate(periods), exposure, np.ones(n, bool)
        )
        parts = split_by_side(everything, periods, MIN_PERIODS)
        shared_error, shared = shared_errors(parts, shocks, REPLICATES)
        variance, errors = variance + shared_error**2, errors + shared

    if any(effective_series(renumber(side.series)) < MIN_SERIES for side in sides):
        status = Status.TOO_FEW_SERIES

    errors = np.sort(np.abs(errors))
    half_width = float(errors[round(0.95 * (REPLICATES + 1)) - 1])
    p = (1 + int(np.sum(errors >= abs(value)))) / (REPLICATES + 1)
    low, high = value - half_width, value + half_width
    return Estimate(value, low, high, n, n_series, status, float(np.sqrt(variance)), p)
