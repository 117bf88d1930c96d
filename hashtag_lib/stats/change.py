"""Did the exponents change between two windows, or differ between two groups?"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr

from .._arrays import Ints
from .._seeds import Seed, whole_seed
from ..errors import InputError
from ..findings import change as words
from ..intervals import Intervals
from ..panel import Panel
from ..status import Status
from ._estimators import moment_terms, sigma_of
from .common_scale import common_scale, rank_of, size_at_rank
from .exponents import bend_start, exponent_sums, knee_of, tail_start
from .growth import log_growth
from .population import choose, ratio_of_volumes
from .resampling import MIN_SERIES, Estimate, Sums, difference, effective_series

TAIL = "tail exponent"
# Rounding alone moves a tail exponent by up to this, which resampling cannot see.
RESOLUTION = 0.02


class Contrast(NamedTuple):
    before: float
    after: float
    change: Estimate


@dataclass(frozen=True)
class Pair:
    """Two panels with one floor, on a common scale if `scaled`.

    `volume_ratio` is the second's volume over the first's, before any scaling.
    """

    before: Panel
    after: Panel
    volume_ratio: float
    scaled: bool
    population: str = "all"

    def __iter__(self) -> Iterator[Panel]:
        return iter((self.before, self.after))

    @classmethod
    def on_common_scale(cls, before: Panel, after: Panel, seed: int) -> Pair:
        first, second, ratio = common_scale(before, after, seed)
        return cls(first, second, ratio, scaled=True)

    @classmethod
    def as_counted(cls, before: Panel, after: Panel) -> Pair:
        ratio = ratio_of_volumes(before, after)
        floor = max(before.floor, after.floor)
        return cls(before.above(floor), after.above(floor), ratio, scaled=False)

    def among(self, population: str) -> Pair:
        """Only the series that `population` counts."""
        if not self.before.n_series or not self.after.n_series:
            raise InputError(
                "One side lies wholly below the other's floor, so they have no sizes in common. "
                "Give both in the same units."
            )
        before = choose(self.before, population, self.after)
        after = choose(self.after, population, self.before)
        return replace(self, before=before, after=after, population=population)

    def start(self, rule: Callable[[Panel], float] = tail_start) -> float:
        """A start that leaves both sides a tail, from those that `rule` gives each of them."""
        if not self.scaled:
            return min(rule(side) for side in self)
        return size_at_rank(self.before, min(rank_of(side, rule(side)) for side in self))

    def tail_change(self, xmin: float, seed: int, end: float = np.inf) -> Contrast:
        """The change in α from `xmin` to `end`.

        On a common scale the second tail holds as many series a period as the first. An error in
        the ratio of volumes then moves neither.
        """
        second = size_at_rank(self.after, rank_of(self.before, xmin)) if self.scaled else xmin
        fits = exponent_sums(self.before, xmin, end), exponent_sums(self.after, second, end)
        found = self.contrast(*fits, seed)
        return found._replace(change=_no_narrower(found.change, RESOLUTION))

    def contrast(self, first: Sums, second: Sums, seed: int) -> Contrast:
        """Second less first, with the series and periods that they share redrawn as one."""
        series = _shared_codes(self.before.names, self.after.names)
        periods = _shared_codes(self.before.periods, self.after.periods)
        first = replace(first, series=series[0][first.series], period=periods[0][first.period])
        second = replace(second, series=series[1][second.series], period=periods[1][second.period])
        # Identical sides differ by rounding error, which no resampling would show.
        change = _no_narrower(difference(first, second, seed), 1e-9)
        return Contrast(first.value, second.value, change)


@dataclass(frozen=True, eq=False)
class Change:
    """The result of `compare`. Every change is the second side less the first.

    Attributes
    ----------
    tail
        The change in the α of P(X ≥ x) ∝ x^−α, from `xmin` on the first side.
    table
        Before, after and change for that, the bend at `knee`, the density's α in each of
        `intervals`, and σ of log10 b.
    pair
        The two panels as compared.
    at_equal_sizes
        The change with the sides left as counted, or None where they share no sizes.
    """

    tail: Estimate
    table: pd.DataFrame
    xmin: float
    knee: float
    intervals: Intervals
    pair: Pair
    at_equal_sizes: Estimate | None

    @property
    def difference(self) -> float:
        return self.tail.value

    @property
    def interval(self) -> tuple[float, float]:
        return self.tail.low, self.tail.high

    @property
    def volume_ratio(self) -> float:
        """The size of the second side's large series over the first's, rank for rank."""
        return self.pair.volume_ratio

    @property
    def rank(self) -> float:
        """How many series a period the first side's tail holds."""
        return rank_of(self.pair.before, self.xmin)

    @property
    def verdict(self) -> str:
        return words.comparison(self).text

    def __repr__(self) -> str:
        return f"{self.table.round(3).to_string(na_rep='–')}\n\n{self.verdict}"


def compare(
    before: Panel,
    after: Panel,
    population: str = "all",
    normalise: bool = True,
    xmin: float | None = None,
    seed: Seed = 0,
    *,
    edges: Sequence[float] | None = None,
) -> Change:
    """Compare the tails of two windows, or of two groups of series.

    Parameters
    ----------
    before, after
        The two sides, in any units. A name on both sides is one series.
    population
        "all" series, each side's "persistent" ones, or the "cohort" persistent on both.
    normalise
        Put the sides on a common scale. Otherwise equal sizes are compared as counted, and a
        change of volume alone can move the exponent.
    xmin
        Where the first side's tail starts; by default at its 100th largest series.
    seed
        For sampling and resampling.
    edges
        Of the size intervals, in the first side's sizes.

    Returns
    -------
    Change
        With 95% intervals, which speak for other series and periods like these.

    Examples
    --------
    >>> zipf = 1000.5 / np.arange(1, 1001)[:, None]
    >>> change = compare(Panel.from_matrix(zipf), Panel.from_matrix(zipf**0.5))
    >>> round(change.difference, 1)  # α goes from 1 to 2
    1.0
    """
    if not all(isinstance(side, Panel) and side.n_series for side in (before, after)):
        raise InputError("Each side must be a panel that holds series, as hl.load gives.")
    seed = whole_seed(seed)
    counted = Pair.as_counted(before, after)
    pair = (Pair.on_common_scale(before, after, seed) if normalise else counted).among(population)
    if xmin is None:
        xmin, first = pair.start(), pair.start(bend_start)
    else:
        xmin = first = max(tail_start(before, xmin), pair.before.floor)
    knee = min(knee_of(side, first) for side in pair)
    fewer, more = sorted(pair, key=lambda side: len(side.sizes))
    if edges is None:  # scaling moves the floor, and would leave a sliver of an interval above it
        edges = [fewer.floor, *(e for e in Intervals.fit(fewer).edges if e >= 2 * fewer.floor)]
    intervals = Intervals.fit(more, Intervals.fit(fewer, edges).edges)

    measures: dict[str, Callable[[Panel], Sums]] = {"bend": partial(_bend, xmin=first, knee=knee)}
    for label, (low, high) in zip(intervals.labels, intervals.bounds, strict=True):
        measures[f"α in {label}"] = partial(exponent_sums, low=low, high=high)
    measures["σ"] = _sigma
    rows = {TAIL: pair.tail_change(xmin, seed)}
    for name, measure in measures.items():
        rows[name] = pair.contrast(measure(pair.before), measure(pair.after), seed)

    if min(effective_series(side.series[side.sizes >= knee]) for side in pair) < MIN_SERIES:
        rows["bend"] = _doubted(rows["bend"], Status.TOO_FEW_SERIES)
    if len({side.step for side in pair} - {"period"}) > 1:
        rows["σ"] = _doubted(rows["σ"], Status.UNEQUAL_PERIODS)
    plain = _at_equal_sizes(counted, population, seed)
    return Change(rows[TAIL].change, _table(rows), xmin, knee, intervals, pair, plain)


def _at_equal_sizes(counted: Pair, population: str, seed: int) -> Estimate | None:
    try:
        pair = counted.among(population)
    except InputError:
        return None
    return pair.tail_change(pair.start(), seed).change


def _table(rows: dict[str, Contrast]) -> pd.DataFrame:
    return pd.DataFrame(
        [(a, b, e.value, e.low, e.high, e.p, e.series, e.status) for a, b, e in rows.values()],
        pd.Index(rows, name="measure"),
        ["before", "after", "difference", "low", "high", "p", "series", "status"],
    )


def _doubted(row: Contrast, why: Status) -> Contrast:
    return row._replace(change=replace(row.change, status=why)) if row.change.reliable else row


def _no_narrower(found: Estimate, half_width: float) -> Estimate:
    if not found.high - found.value < half_width:
        return found
    error = half_width / 1.96
    low, high = found.value - half_width, found.value + half_width
    return replace(found, low=low, high=high, error=error, p=2 * ndtr(-abs(found.value) / error))


def _bend(side: Panel, xmin: float, knee: float) -> Sums:
    return exponent_sums(side, knee).minus(exponent_sums(side, xmin, knee))


def _sigma(side: Panel) -> Sums:
    steps = side.steps
    return Sums(sigma_of, moment_terms(log_growth(steps)), steps.series, steps.period)


def _shared_codes(first: pd.Index, second: pd.Index) -> list[Ints]:
    """A code for each label of either index, equal where the labels are, and in order of time."""
    both = first.append(second)
    return np.split(pd.factorize(both, sort=both.dtype.kind in "iuM")[0], [len(first)])
