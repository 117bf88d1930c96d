"""The table on which everything rests: the size x_i(t) of each series i in each period t.

Most series are absent from most periods, so a panel stores only the cells that are present, as
three arrays of equal length: which series, which period, and what size. Read `Panel.persistent`,
which is the paper's filter, and `Panel.steps`, which gives the growth rates of its Eq. 1.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from . import _calendar
from ._arrays import Flags, Floats, Ints
from ._calendar import Label
from ._grain import grain_of
from ._recorded import Recorded
from ._seeds import Seed, whole_seed
from .errors import InputError
from .provenance import Source

PAPER_PERIODS = 29
HOURS_IN_A_WINDOW = 14 * 24  # two weeks, which show the daily cycle and each weekday twice
MAX_DENSE_CELLS = 500_000_000


class Steps(NamedTuple):
    """Each move of a series between two adjacent periods in which it is present.

    Attributes
    ----------
    series, period
        The positions of the series, and of the first of the two periods.
    before, after
        The sizes x(t) and x(t + 1).

    Examples
    --------
    >>> Panel.from_matrix([[4, 8, 2], [5, 0, 5]]).steps.rates.tolist()
    [2.0, 0.25]
    """

    series: Ints
    period: Ints
    before: Floats
    after: Floats

    @property
    def rates(self) -> Floats:
        """The growth rates of Eq. 1: b(t) = x(t + 1) / x(t)."""
        return self.after / self.before

    def where(self, chosen: Flags | Ints) -> Steps:
        """Only the steps that are flagged, or listed by position."""
        return Steps._make(column[chosen] for column in self)


@dataclass(frozen=True, eq=False, repr=False)
class Panel:
    """Sizes of many series over evenly spaced periods. Get one from `load` or `from_matrix`.

    A series that is absent from a period was below the floor then. Of a missing period nothing
    is known. Methods return new panels.

    Attributes
    ----------
    names
        The name of each series.
    periods
        The start or number of each period, missing ones included.
    series, period, sizes
        For each cell that is present, its positions in `names` and `periods`, and its size. Cells
        are sorted by series, and then by period.
    missing
        For each period, whether it is missing. The others are called usable.
    floor
        The smallest size that every period would have recorded: 1 for complete counts.
    step
        The length of a period, such as "day" or "30 days".
    source
        Where the data came from, and what was left out.
    scale, unscaled_floor
        If the panel was normalised, each period's factor and the floor before that.
    recorded
        What was set aside too, from which `window` starts afresh. A subset has none.

    Examples
    --------
    >>> panel = Panel.from_matrix([[4, 8, 2], [5, 0, 5]], names=["rain", "snow"])
    >>> panel
    data: 2 series over 3 periods (0 to 2, by period), floor 2
    >>> panel.series.tolist(), panel.period.tolist(), panel.sizes.tolist()
    ([0, 0, 0, 1, 1], [0, 1, 2, 0, 2], [4.0, 8.0, 2.0, 5.0, 5.0])
    """

    names: pd.Index
    periods: pd.Index
    series: Ints
    period: Ints
    sizes: Floats
    missing: Flags
    floor: float
    step: str = "period"
    source: Source = field(default_factory=Source)
    scale: Floats | None = None
    unscaled_floor: float = 0
    recorded: Recorded | None = None

    # The paper's two operations

    def persistent(self) -> Panel:
        """The series that are present in every usable period, as the paper's hashtags were.

        Examples
        --------
        >>> Panel.from_matrix([[4, 8, 2], [5, 0, 5]], ["rain", "snow"]).persistent().counts
              0  1  2
        rain  4  8  2
        """
        periods_present = np.bincount(self.series, minlength=self.n_series)
        return self.select(periods_present == self.n_periods)

    @cached_property
    def steps(self) -> Steps:
        """Every move between adjacent periods. None crosses an absence or a missing period."""
        same_series = np.diff(self.series) == 0
        next_period = np.diff(self.period) == 1
        at = np.flatnonzero(same_series & next_period)
        return Steps(self.series[at], self.period[at], self.sizes[at], self.sizes[at + 1])

    # Looking at a panel

    @property
    def n_series(self) -> int:
        """The number of series."""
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

    def cells_by_period(self) -> list[Ints]:
        """The positions of each period's cells. A missing period has none."""
        ends = np.cumsum(np.bincount(self.period, minlength=len(self.periods)))
        # NumPy sorts small integer types in linear time.
        period = self.period.astype(np.min_scalar_type(len(self.periods)))
        return np.split(np.argsort(period, kind="stable"), ends[:-1])

    @property
    def labels(self) -> list[str]:
        """Every period, as people write it."""
        return _calendar.labels(self.periods, self.step)

    def label(self, position: int) -> str:
        """The period at `position`, as people write it."""
        return _calendar.labels(self.periods[[position]], self.step)[0]

    def positions(self, start: Label | None, end: Label | None) -> slice:
        """The periods that start from `start` to `end`. "2020-03" stands for the whole month."""
        return _calendar.positions(self.periods, self.step, start, end)

    @property
    def span(self) -> str:
        """The first and last period, in words."""
        return f"{self.label(0)} to {self.label(-1)}"

    @property
    def left_out(self) -> dict[str, str]:
        """Why each period was left out, by its label. Those just beyond a window's ends count."""
        return self.source.left_out

    def __repr__(self) -> str:
        periods = "period" if self.n_periods == 1 else "periods"
        gaps = f", {self.missing.sum():,} missing" if self.missing.any() else ""
        return (
            f"{self.source.label}: {self.n_series:,} series over {self.n_periods:,} {periods}"
            f"{gaps} ({self.span}, by {self.step}), floor {self.floor:g}"
        )

    # Taking a part

    def window(
        self, start: Label | None = None, end: Label | None = None, length: int | None = None
    ) -> Panel:
        """A run of periods, just as if the input had held no others.

        The floor and the broken periods are found afresh. Take the window before you choose
        series: a subset keeps the floor and the periods of the panel that it came from.

        Parameters
        ----------
        start, end
            The first and the last period, such as "2024-03-01", "2024-03" or 1996.
        length
            The usable periods to take if an end is left open: the latest, unless `start` is given.

        Returns
        -------
        Panel
            It starts and ends with a usable period.

        Examples
        --------
        >>> Panel.from_matrix([[1, 2, 0, 4, 5, 6]]).window(length=4)
        data: 1 series over 4 periods, 1 missing (1 to 5, by period), floor 2
        """
        recorded = Recorded.behind(self).for_window(start, end, length)
        panel = self if recorded is self.recorded else recorded.judged(self.source)
        usable = np.flatnonzero(~panel.missing)
        return replace(panel.between(usable[0], usable[-1] + 1), recorded=panel.recorded)

    @property
    def window_length(self) -> int:
        """The usable periods in a default window: the paper's 29, or for hours two weeks."""
        if "hour" not in self.step:
            return PAPER_PERIODS
        return max(PAPER_PERIODS, round(HOURS_IN_A_WINDOW / _calendar.hours_in(self.step)))

    def default_window(self, start: Label | None = None, end: Label | None = None) -> Panel:
        """The window that a study takes: `window_length` periods, unless given both ends."""
        return self.window(start, end, self.window_length)

    def select(self, chosen: Flags | pd.Series) -> Panel:
        """Some of the series.

        Parameters
        ----------
        chosen
            True or False for each series: in their order, or by name in a pandas Series.

        Examples
        --------
        >>> panel = Panel.from_matrix([[4, 8], [5, 5]], ["rain", "snow"])
        >>> list(panel.select(panel.names.str.startswith("r")).names)
        ['rain']
        """
        flags = np.asarray(chosen)
        if flags.dtype != bool or flags.shape != (self.n_series,):
            raise InputError("Give True or False for each series, as in panel.names.isin([...]).")
        if isinstance(chosen, pd.Series) and chosen.index.isin(self.names).all():
            flags = self.names.isin(chosen.index[flags])
        return self.where(flags[self.series])

    def between(self, first: int, stop: int) -> Panel:
        """The periods at positions `first` up to, but not including, `stop`, at the same floor."""
        shifted = replace(
            self,
            periods=self.periods[first:stop],
            period=self.period - np.int32(first),
            missing=self.missing[first:stop],
            scale=None if self.scale is None else self.scale[first:stop],
        )
        return shifted.where((self.period >= first) & (self.period < stop))

    def above(self, floor: float) -> Panel:
        """The panel as it would be with another floor."""
        return replace(self, floor=float(floor)).where(self.sizes >= floor)

    def where(self, cells: Flags | Ints) -> Panel:
        """Only the cells flagged, or listed in order, and the series that they belong to."""
        if cells.dtype == bool and cells.all():
            return replace(self, recorded=None)
        series = self.series[cells]
        used = np.bincount(series, minlength=self.n_series) > 0
        new_position = np.cumsum(used, dtype=np.int32) - 1
        return replace(
            self,
            names=self.names[used],
            series=new_position[series],
            period=self.period[cells],
            sizes=self.sizes[cells],
            recorded=None,
        )

    def shuffled(self, seed: Seed = 0) -> Panel:
        """The same data without dynamics: the usable periods in one random order for all series.

        Each series keeps its sizes and each period its distribution. Only their order is lost.
        """
        usable, moved = np.flatnonzero(~self.missing), np.arange(len(self.periods))
        moved[usable] = np.random.default_rng(whole_seed(seed)).permutation(usable)
        period = moved[self.period].astype(np.int32)
        scale = None if self.scale is None else self.scale[np.argsort(moved)]
        return replace(self, period=period, scale=scale).where(_in_order(self.series, period))

    # Building a panel

    @classmethod
    def from_matrix(
        cls,
        sizes: ArrayLike,
        names: ArrayLike | None = None,
        periods: ArrayLike | None = None,
        **about: Any,
    ) -> Panel:
        """Build a panel from a full table. Only a period with no sizes at all is missing.

        Parameters
        ----------
        sizes
            A row per series and a column per period, with 0 for absent.
        names, periods
            Distinct names, and numbers or dates in even steps. By default a DataFrame's labels,
            or else 0, 1, 2, ...
        **about
            `step`, `source`, `missing` or `floor`. Unless given, the floor is found as by `load`.

        Examples
        --------
        >>> Panel.from_matrix([[3, 5, 4]], ["rain"], [2022, 2023, 2024], step="year", floor=1)
        data: 1 series over 3 periods (2022 to 2024, by year), floor 1
        """
        matrix = np.asarray(sizes, float)
        if matrix.ndim != 2:
            raise InputError("Give a row per series and a column per period, as in [[3, 5, 4]].")
        if isinstance(sizes, pd.DataFrame):
            names = sizes.index.astype(str) if names is None else names
            periods = sizes.columns if periods is None else periods
        names = np.arange(len(matrix)).astype(str) if names is None else names
        periods = np.arange(matrix.shape[1]) if periods is None else periods
        if (*np.shape(names), *np.shape(periods)) != matrix.shape:
            rows, columns = matrix.shape
            raise InputError(f"These sizes need {rows:,} names and {columns:,} periods.")
        _calendar.require_regular(pd.Index(periods))
        repeated = pd.Index(names)[pd.Index(names).duplicated()]
        if len(repeated):
            raise InputError(f"Two series are named {repeated[0]!r}. Rename one.")

        series, period = np.nonzero(matrix)
        panel = cls.from_cells(names, periods, series, period, matrix[series, period], **about)
        if about.get("floor") is None:
            return Recorded.of(panel, floor=None).judged(panel.source)
        return panel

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
    ) -> Panel:
        """Build a panel from its attributes, with distinct cells in any order.

        By default an empty period is missing, and the floor is the smallest size.
        """
        sizes, index = np.asarray(sizes, float), pd.Index(periods)
        if not np.all(np.isfinite(sizes) & (sizes >= 0)):
            raise InputError("Sizes must be finite and not negative.")
        if missing is None:
            missing = np.bincount(period[sizes > 0], minlength=len(index)) == 0
        series, period = series.astype(np.int32, copy=False), period.astype(np.int32, copy=False)
        present = (sizes > 0) & (sizes >= (floor or 0)) & ~missing[period]
        if floor is None:
            floor = np.min(sizes, where=present, initial=np.inf) if present.any() else 1
        panel = cls(pd.Index(names), index, series, period, sizes, missing, float(floor), **about)
        cells = _in_order(series, period)
        return panel.where(cells[present[cells]])


def require_panel(panel: object) -> None:
    """Refuse anything but a panel that holds some series."""
    if not isinstance(panel, Panel):
        raise InputError(f"This takes a panel, as hl.load gives, not a {type(panel).__name__}.")
    if not panel.n_series:
        raise InputError("The panel holds no series.")


def _in_order(series: Ints, period: Ints) -> Ints:
    """The order that sorts cells by series and then period. One key sorts faster than two."""
    return np.argsort(series.astype(np.int64) * (int(period.max(initial=0)) + 1) + period)
