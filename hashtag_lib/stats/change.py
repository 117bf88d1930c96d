"""Did the exponents change between two windows, or differ between two groups?"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr

from .._arrays import Ints
from ..errors import InputError
from ..intervals import Intervals
from ..panel import Panel
from .exponents import bend_sums, exponent_sums, knee_of, tail_start
from .growth import moment_terms, sigma_of
from .largest import direction
from .population import choose, normalised, thinned, volume_ranks, volume_shift, volumes
from .resampling import MIN_SERIES, Estimate, Sums, difference, effective_series

TAIL, THINNED = "tail exponent", "σ, counts thinned"
# An exponent is doubted where counting adds this much more relative variance on one side.
COUNTING_NOISE = 0.02


class Contrast(NamedTuple):
    before: float
    after: float
    change: Estimate


@dataclass(frozen=True)
class Pair:
    """Two panels with one floor, one scale and one rule for who is counted.

    `units` is what one count is worth on each side, or 0 where sizes are not counts. Where they
    were scaled to one volume, `ranks` of each period of `scaled` measured it.
    """

    before: Panel
    after: Panel
    units: tuple[float, ...] = field(default=(0, 0), repr=False)
    scaled: "Pair | None" = field(default=None, repr=False)
    ranks: int = field(default=0, repr=False)

    def __iter__(self) -> Iterator[Panel]:
        return iter((self.before, self.after))

    @classmethod
    def align(cls, before: Panel, after: Panel, population: str, normalise: bool) -> "Pair":
        if not all(isinstance(side, Panel) and side.n_series for side in (before, after)):
            raise InputError("Each side must be a panel that holds series, as hl.load gives.")
        ranks, grains = 0, (before.grain, after.grain)
        if normalise:
            # Two groups in the same periods may differ in size: that is no change in volume.
            shared = before.names.isin(after.names).any()
            groups = before.periods.equals(after.periods) and not shared
            volume = volumes(before) + volumes(after) if groups else volumes(before, after)
            ranks = 0 if groups else volume_ranks(before, after)
            before, after = map(normalised, (before, after), volume)
        floor = max(before.floor, after.floor)
        before, after = before.above(floor), after.above(floor)
        if not before.n_series or not after.n_series:
            raise InputError(
                f"One side lies wholly below the other's floor of {floor:g}, so they have no sizes "
                "in common. Give both in the same units."
            )
        chosen = choose(before, population, after), choose(after, population, before)
        units = _scale(before) * grains[0], _scale(after) * grains[1]
        return cls(*chosen, units, cls(before, after) if ranks else None, ranks)

    def tail_start(self, xmin: float | None) -> float:
        """One start for both tails: the later of their own."""
        return max(tail_start(side, xmin) for side in self)

    def tail_change(self, xmin: float, seed: int, end: float = np.inf) -> Contrast:
        """The change in α from `xmin` to `end`, with the volumes resampled too."""
        fits = [exponent_sums(side, xmin, end) for side in self]
        plain = self.contrast(fits, seed, xmin)
        if self.scaled is None or direction(plain.change) is None:
            return plain
        # A side's volume sets where xmin meets its curve, which matters as far as the curve bends.
        starts = max(xmin / 1.5, self.before.floor), xmin * 1.5
        alphas = [[exponent_sums(side, start, end).value for start in starts] for side in self]
        slope = float(np.nan_to_num(np.diff(alphas).mean() / np.log(starts[1] / starts[0])))
        moving = []
        for fit, side, every in zip(fits, self, self.scaled, strict=True):
            recoded = replace(fit, series=every.names.get_indexer(side.names)[fit.series])
            moving.append(recoded.minus(volume_shift(every, self.ranks, -slope)))
        found = self._resolved(self.scaled.contrast(moving, seed).change, xmin)
        change = replace(plain.change, low=found.low, high=found.high, error=found.error, p=found.p)
        return plain._replace(change=change)

    def contrast(self, measured: Iterable[Sums], seed: int, start: float = np.inf) -> Contrast:
        """After less before, with the series and periods that they share redrawn as one.

        For an exponent, `start` is the least size that it covers.
        """
        before, after = (
            replace(sums, series=series[sums.series], period=period[sums.period])
            for sums, series, period in zip(
                measured,
                _shared_codes(self.before.names, self.after.names),
                _shared_codes(self.before.periods, self.after.periods),
                strict=True,
            )
        )
        change = self._resolved(difference(before, after, seed), start)
        return Contrast(before.value, after.value, change)

    def coarser(self, size: float) -> float:
        """How much coarser one side's counts are than the other's, as a share of `size`."""
        return float(np.ptp(self.units)) / size

    def _resolved(self, found: Estimate, start: float) -> Estimate:
        """Counts in different units give exponents that differ a little, with no change at all.

        Resampling cannot see that, so an interval is never narrower than it.
        """
        least = max(self.coarser(start), 1e-9)
        if not found.high - found.value < least:
            return found
        p, error = float(2 * ndtr(-1.96 * abs(found.value) / least)), least / 1.96
        return replace(found, low=found.value - least, high=found.value + least, error=error, p=p)


@dataclass(frozen=True, eq=False)
class Change:
    """After less before. `tail` is the change in the α of P(X ≥ x) ∝ x^−α from `xmin`.

    `table` adds the bend at `knee`, the density's α in each of `intervals`, and σ of log10 b.
    """

    tail: Estimate
    table: pd.DataFrame
    xmin: float
    knee: float
    intervals: Intervals
    pair: Pair

    @property
    def difference(self) -> float:
        return self.tail.value

    @property
    def interval(self) -> tuple[float, float]:
        return self.tail.low, self.tail.high

    @property
    def verdict(self) -> str:
        if np.isnan(self.difference):
            return f"The tails from {self.xmin:g} cannot be compared: {self.tail.status}."
        before, after = self.table.loc[TAIL, ["before", "after"]]
        reading = {
            1: "The second tail is steeper.",
            -1: "The second tail is heavier.",
            0: "Chance could give that.",
            None: "That is too little to judge by.",
        }[direction(self.tail)]
        return (
            f"The tail exponent from {self.xmin:g} goes from {before:.2f} to {after:.2f}, "
            f"a change of {self.tail.text()}. {reading}"
        )

    def __repr__(self) -> str:
        return f"{self.table.round(3).to_string(na_rep='–')}\n\n{self.verdict}"


def compare(
    before: Panel,
    after: Panel,
    population: str = "all",
    normalise: bool = False,
    xmin: float | None = None,
    seed: int = 0,
    *,
    edges: Sequence[float] | None = None,
) -> Change:
    """Compare two windows, or two groups of series.

    Both sides are cut at the higher floor, and share `xmin` and `edges`. `population` is "all",
    each side's "persistent" series, or the "cohort" persistent on both. `normalise` divides out
    each period's volume. Intervals are 95%, and generalise to other series and periods like these.
    """
    pair = Pair.align(before, after, population, normalise)
    fewer, more = sorted(pair, key=lambda side: len(side.sizes))
    xmin = pair.tail_start(xmin)
    knee = min(knee_of(side, xmin) for side in pair)
    intervals = Intervals.fit(more, Intervals.fit(fewer, edges).edges)
    local = {f"α in {a}": b for a, b in zip(intervals.labels, intervals.bounds, strict=True)}
    measures: dict[str, Callable[[Panel], Sums]] = {
        "bend": partial(bend_sums, xmin=xmin, knee=knee),
        **{name: partial(exponent_sums, low=a, high=b) for name, (a, b) in local.items()},
        "σ": _sigma_sums,
    }
    starts = {"bend": xmin} | {name: low for name, (low, _) in local.items()}
    rows = {TAIL: pair.tail_change(xmin, seed)}
    for name, measure in measures.items():
        rows[name] = pair.contrast(map(measure, pair), seed, starts.get(name, np.inf))

    # Dividing cannot undo counting noise, which is greater where volume is lower.
    sizes = starts | {TAIL: knee}
    noisy = [name for name, size in sizes.items() if pair.coarser(size) > COUNTING_NOISE]
    if normalise and _can_thin(before) and _can_thin(after):
        units = np.array(pair.units)
        with suppress(InputError):  # thinning may leave no series
            first, second = map(partial(thinned, seed=seed), (before, after), units / units.max())
            equal = Pair.align(first, second, population, normalise)
            rows[THINNED] = equal.contrast(map(_sigma_sums, equal), seed)
        plain, fair = rows["σ"].change, rows[THINNED].change.value if THINNED in rows else np.inf
        noisy += ["σ"] * (abs(fair - plain.value) > plain.error)
    doubts = dict.fromkeys(noisy, "counting noise differs")
    if min(effective_series(side.series[side.sizes >= knee]) for side in pair) < MIN_SERIES:
        doubts["bend"] = "too few series"
    if len({before.step, after.step} - {"period"}) > 1:
        doubts |= dict.fromkeys(["σ", THINNED], "the periods differ in length")

    found = {name: _doubted(row.change, doubts.get(name)) for name, row in rows.items()}
    table = pd.DataFrame(
        [
            (*rows[name][:2], e.value, e.low, e.high, e.p, e.series, e.status)
            for name, e in found.items()
        ],
        pd.Index(rows, name="measure"),
        ["before", "after", "difference", "low", "high", "p", "series", "status"],
    )
    return Change(found[TAIL], table, xmin, knee, intervals, pair)


def _doubted(found: Estimate, why: str | None) -> Estimate:
    sound = direction(found) is not None
    return replace(found, status=f"unreliable: {why}") if why and sound else found


def _sigma_sums(side: Panel) -> Sums:
    return Sums(sigma_of, moment_terms(side.steps), side.steps.series, side.steps.period)


def _can_thin(side: Panel) -> bool:
    """Whether sizes could be counts of single items. Multiples of 3, say, could not."""
    whole = side.discrete and side.sizes.max() < 2**53
    return bool(whole and np.gcd.reduce(side.sizes.astype(np.int64)) == 1)


def _scale(side: Panel) -> float:
    """The factor by which normalising multiplied a typical period."""
    return 1 if side.scale is None else float(np.exp(np.log(side.scale[~side.missing]).mean()))


def _shared_codes(first: pd.Index, second: pd.Index) -> list[Ints]:
    """A code for each label of either index, equal where the labels are, and in order of time."""
    both = first.append(second)
    return np.split(pd.factorize(both, sort=both.dtype.kind in "iuM")[0], [len(first)])
