"""Sizes of many series over evenly spaced periods."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ._arrays import Flags, Floats, Ints
from ._grain import grain_of
from ._seeds import Seed, whole_seed
from .errors import InputError

PAPER_PERIODS = 29
MAX_DENSE_CELLS = 500_000_000

Label = str | int


def labels(periods: pd.Index, step: str) -> list[str]:
    """Periods as people write them."""
    if isinstance(periods, pd.DatetimeIndex):
        return list(periods.strftime("%Y-%m-%d %H:%M" if "hour" in step else "%Y-%m-%d"))
    return list(map(str, periods))


@dataclass(frozen=True)
class Source:
    """Where a panel came from, and what happened on the way in."""

    title: str = "data"
    credit: str = ""
    synthetic: bool = False
    checksum: str = ""
    rows: dict[str, int] = field(default_factory=dict)  # "read", then a count for each fate
    notes: tuple[str, ...] = ()
    counted: dict[str, int] = field(default_factory=dict)  # rows, by the period's label
    doubtful: tuple[str, ...] = ()  # labels of periods that are kept, but may be incomplete
    series_word: str = "series"  # in the plural
    size_word: str = "size"


class Steps(NamedTuple):
    """Each move of a series between two adjacent periods in which it is present."""

    series: Ints
    period: Ints  # of `before`
    before: Floats
    after: Floats

    @property
    def rates(self) -> Floats:
        """The growth rates b of Eq. 1."""
        return self.after / self.before

    def where(self, chosen: Flags | Ints) -> "Steps":
        return Steps._make(column[chosen] for column in self)


@dataclass(frozen=True, eq=False, repr=False)
class Panel:
    """The cells that are present, sorted by series and then period.

    An absent cell is below `floor`, unless its period is `missing`, when nothing is known of it.
    """

    names: pd.Index
    periods: pd.Index  # every period's start or number, missing ones included
    series: Ints  # per cell, a position in `names`
    period: Ints  # per cell, a position in `periods`
    sizes: Floats
    missing: Flags  # per period
    floor: float
    step: str = "period"  # the period's length: "day", "year", "30 days", ...
    source: Source = field(default_factory=Source)
    scale: Floats | None = None  # per period, the factor by which normalising multiplied it
    unscaled_floor: float = 0  # the floor before that

    @classmethod
    def from_cells(
        cls,
        names: ArrayLike,
        periods: ArrayLike,
        series: Ints,
        period: Ints,
        sizes: ArrayLike,
        *,
        missing: Flags | None = None,
        floor: float | None = None,
        **about: Any,
    ) -> "Panel":
        """Build from distinct cells in any order. By default an empty period is missing."""
        sizes, index = np.asarray(sizes, float), pd.Index(periods)
        if not np.all(np.isfinite(sizes) & (sizes >= 0)):
            raise InputError("Sizes must be finite and not negative.")
        if missing is None:
            missing = np.bincount(period[sizes > 0], minlength=len(index)) == 0
        series, period = series.astype(np.int32, copy=False), period.astype(np.int32, copy=False)
        present = (sizes > 0) & (sizes >= (floor or 0)) & ~missing[period]
        cells = np.argsort(series.astype(np.int64) * len(index) + period)
        cells = cells[present[cells]]
        if floor is None:
            floor = np.min(sizes, where=present, initial=np.inf) if len(cells) else 1
        panel = cls(pd.Index(names), index, series, period, sizes, missing, float(floor), **about)
        return panel.where(cells)

    @classmethod
    def from_matrix(
        cls,
        sizes: ArrayLike,
        names: ArrayLike | None = None,
        periods: ArrayLike | None = None,
        **about: Any,
    ) -> "Panel":
        """Build from a row per series and a column per period, with 0 for absent.

        A DataFrame's labels serve as the names and periods.
        """
        matrix = np.asarray(sizes, float)
        if matrix.ndim != 2:
            raise InputError("Give a row per series and a column per period, as in [[3, 5, 4]].")
        if isinstance(sizes, pd.DataFrame):
            names = sizes.index.astype(str) if names is None else names
            periods = sizes.columns if periods is None else periods
        for given, length, what in zip(
            (names, periods), matrix.shape, ("names", "periods"), strict=True
        ):
            if given is not None and np.shape(given) != (length,):
                raise InputError(f"Sizes of shape {matrix.shape} need {length:,} {what}.")
        if periods is not None:
            _require_regular(pd.Index(periods))
        if names is not None and (index := pd.Index(names)).has_duplicates:
            raise InputError(f"Two series are named {index[index.duplicated()][0]!r}. Rename one.")
        series, period = np.nonzero(matrix)
        names = np.arange(len(matrix)).astype(str) if names is None else names
        periods = np.arange(matrix.shape[1]) if periods is None else periods
        return cls.from_cells(names, periods, series, period, matrix[series, period], **about)

    @property
    def n_series(self) -> int:
        return len(self.names)

    @property
    def n_periods(self) -> int:
        """The number of usable periods."""
        return int(np.sum(~self.missing))

    @cached_property
    def discrete(self) -> bool:
        """Whether every size is a whole number."""
        return bool(np.all(self.sizes == np.rint(self.sizes)))

    @cached_property
    def grain(self) -> float:
        """The step between possible sizes: 1, or 0.001 for counts in thousands; 0 for none."""
        return grain_of(self.sizes)

    @property
    def volume(self) -> Floats:
        """The total size in each period, 0 where it is missing."""
        return np.bincount(self.period, self.sizes, len(self.periods)).astype(float)

    @property
    def counts(self) -> pd.DataFrame:
        """A row per series and a column per usable period, with 0 for absent."""
        table = self.matrix()[:, ~self.missing]
        table = table.astype(np.int64) if self.discrete else table
        return pd.DataFrame(table, index=self.names, columns=self.periods[~self.missing])

    def matrix(self) -> Floats:
        """A row per series and a column per period: 0 for absent, NaN for missing."""
        if self.n_series * len(self.periods) > MAX_DENSE_CELLS:
            raise InputError(
                f"{self.n_series:,} series by {len(self.periods):,} periods is over the limit of "
                f"{MAX_DENSE_CELLS:,} cells for a full table. Take a window or fewer series first."
            )
        matrix = np.zeros((self.n_series, len(self.periods)))
        matrix[self.series, self.period] = self.sizes
        matrix[:, self.missing] = np.nan
        return matrix

    @cached_property
    def steps(self) -> Steps:
        at = np.flatnonzero((np.diff(self.series) == 0) & (np.diff(self.period) == 1))
        return Steps(self.series[at], self.period[at], self.sizes[at], self.sizes[at + 1])

    def cells_by_period(self) -> list[Ints]:
        """The positions of each period's cells. A missing period has none."""
        ends = np.cumsum(np.bincount(self.period, minlength=len(self.periods)))
        return np.split(np.argsort(self.period, kind="stable"), ends[:-1])

    def above(self, floor: float) -> "Panel":
        """The panel as it would be with another floor."""
        return replace(self, floor=float(floor)).where(self.sizes >= floor)

    def shuffled(self, seed: Seed = 0) -> "Panel":
        """The same data without dynamics: the usable periods in one random order for all series.

        Each series keeps its sizes and each period its distribution. Only their order is lost.
        """
        usable, moved = np.flatnonzero(~self.missing), np.arange(len(self.periods))
        moved[usable] = np.random.default_rng(whole_seed(seed)).permutation(usable)
        period = moved[self.period].astype(np.int32)
        cells = np.argsort(self.series.astype(np.int64) * len(moved) + period)
        scale = None if self.scale is None else self.scale[np.argsort(moved)]
        return replace(self, period=period[cells], sizes=self.sizes[cells], scale=scale)

    def persistent(self) -> "Panel":
        """The series present in every usable period."""
        return self.select(np.bincount(self.series, minlength=self.n_series) == self.n_periods)

    def select(self, chosen: Flags | pd.Series) -> "Panel":
        """The series flagged in `chosen`: in order, or by name in a Series."""
        flags = np.asarray(chosen)
        if flags.dtype != bool or flags.shape != (self.n_series,):
            raise InputError("Give True or False for each series, as in panel.names.isin([...]).")
        if isinstance(chosen, pd.Series) and chosen.index.isin(self.names).all():
            flags = self.names.isin(chosen.index[flags])
        return self.where(flags[self.series])

    def between(self, first: int, stop: int) -> "Panel":
        """The periods at positions `first` up to, but not including, `stop`."""
        shifted = replace(
            self,
            periods=self.periods[first:stop],
            period=self.period - np.int32(first),
            missing=self.missing[first:stop],
            scale=None if self.scale is None else self.scale[first:stop],
        )
        return shifted.where((self.period >= first) & (self.period < stop))

    def window(
        self, start: Label | None = None, end: Label | None = None, length: int | None = None
    ) -> "Panel":
        """From `start` to `end` inclusive; a side left open holds `length` usable periods."""
        span = self.positions(start, end)
        usable = np.arange(len(self.periods))[span][~self.missing[span]]
        if not len(usable):
            raise InputError(
                f"No usable period lies between start={start} and end={end}: "
                f"the data run from {self.span}."
            )
        if length and start is None:
            usable = usable[-length:]
        elif length and end is None:
            usable = usable[:length]
        return self.between(usable[0], usable[-1] + 1)

    @property
    def window_length(self) -> int:
        """The usable periods in a default window: the paper's 29, or for hours two weeks."""
        count, _, unit = self.step.rpartition(" ")
        if unit.startswith("hour"):
            return max(PAPER_PERIODS, 14 * 24 // int(count or 1))
        return PAPER_PERIODS

    def default_window(self, start: Label | None = None, end: Label | None = None) -> "Panel":
        """The window that a study takes: `window_length` periods unless given both ends."""
        return self.window(start, end, self.window_length)

    def positions(self, start: Label | None, end: Label | None) -> slice:
        """The periods that start from `start` to `end`. "2020-03" stands for the whole month."""
        dated = isinstance(self.periods, pd.DatetimeIndex)
        bounds = [None if label is None else str(label) for label in (start, end)]
        # Only year-first dates are taken, because 01/02/2024 has two readings.
        spelling = r"\d{4}([-/]\d.*|\d{4})?" if dated else r"-?\d+"
        with suppress(ValueError, TypeError, KeyError):
            if all(bound is None or re.fullmatch(spelling, bound) for bound in bounds):
                return self.periods.slice_indexer(
                    *(b if dated or not b else int(b) for b in bounds)
                )
        given = " or ".join(dict.fromkeys(repr(bound) for bound in bounds if bound is not None))
        raise InputError(f"{given} is not a period here. Write it like {self.label(0)}.")

    def label(self, position: int) -> str:
        """The period at `position`, as people write it."""
        return labels(self.periods[[position]], self.step)[0]

    @property
    def labels(self) -> list[str]:
        return labels(self.periods, self.step)

    @property
    def accounts(self) -> dict[str, int]:
        """The rows read, and what became of them as far as these periods are concerned."""
        rows = dict(self.source.rows)
        if self.source.counted:
            inside = np.array([self.source.counted.get(label, 0) for label in self.labels])
            for fate, moved in [
                ("outside the window", rows["counted"] - inside.sum()),
                ("in a missing period", inside[self.missing].sum()),
            ]:
                rows[fate] = rows.get(fate, 0) + int(moved)
            del rows["counted"]
            rows["counted"] = int(inside[~self.missing].sum())
        return rows

    @property
    def span(self) -> str:
        return f"{self.label(0)} to {self.label(-1)}"

    def __repr__(self) -> str:
        title = self.source.title + (" (synthetic)" if self.source.synthetic else "")
        periods = "period" if self.n_periods == 1 else "periods"
        gaps = f", {self.missing.sum():,} missing" if self.missing.any() else ""
        return (
            f"{title}: {self.n_series:,} series over {self.n_periods:,} {periods}{gaps} "
            f"({self.span}, by {self.step}), floor {self.floor:g}"
        )

    def where(self, cells: Flags | Ints) -> "Panel":
        """Only the cells flagged, or listed in order, and the series that they belong to."""
        series = self.series[cells]
        used = np.bincount(series, minlength=self.n_series) > 0
        return replace(
            self,
            names=self.names[used],
            series=(np.cumsum(used, dtype=np.int32) - 1)[series],
            period=self.period[cells],
            sizes=self.sizes[cells],
        )


def require_panel(panel: object) -> None:
    if not isinstance(panel, Panel):
        raise InputError(f"This takes a panel, as hl.load gives, not a {type(panel).__name__}.")
    if not panel.n_series:
        raise InputError("The panel holds no series.")


def _require_regular(periods: pd.Index) -> None:
    if periods.dtype.kind not in "iuM":
        raise InputError("Periods must be whole numbers or dates. hl.load reads them from text.")
    gaps = np.diff(periods.astype(np.int64))
    slack = 1.2 if periods.dtype.kind == "M" else 1  # months differ in length
    if len(gaps) and (gaps.min() <= 0 or gaps.max() > slack * gaps.min()):
        raise InputError(
            "Periods must rise in even steps. hl.load sorts them, and marks gaps as missing."
        )
