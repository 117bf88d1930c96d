"""All that an input recorded, from which each window judges its own periods and floor."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ._broken_periods import shortfalls
from ._calendar import Label, labels
from ._floor import floor_of
from .errors import InputError
from .reading import listed
lazy from .panel import Panel
lazy from .provenance import Source

NO_ROWS = "no rows at all"
SOUND = {"cover": 1.0, "rows": np.nan, "volume": np.nan, "cut": 0.0, "keep": False}
LEFT_OUT = "Periods left out"
OVERRULE = 'To use them, list them in keep, or set keep="all".'


@dataclass(frozen=True, eq=False)
class Recorded:
    """A panel from which nothing has been set aside, and what is known of each of its periods.

    Attributes
    ----------
    cells
        The panel. Its only missing periods are those with no cells.
    periods
        A row per period. "cover", "rows" and "volume" are as `shortfalls` takes them. "cut" is a
        size known to be the least that it records in full, "fault" is why it is missing, and
        "keep" says that the user vouches for it.
    floor
        The floor, if it is known and need not be found.
    whole
        Whether this is all of the input, and so may bear its checksum.
    notes
        What the last judgement added to the source's notes.
    """

    cells: Panel
    periods: pd.DataFrame
    floor: float | None = None
    whole: bool = True
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, panel: Panel, floor: float | None, **columns: object) -> Recorded:
        """The record of a panel. Its periods count as sound unless `columns` say otherwise."""
        fault = np.where(panel.missing, NO_ROWS, "")
        return cls(panel, pd.DataFrame(SOUND | {"fault": fault} | columns, panel.periods), floor)

    @classmethod
    def behind(cls, panel: Panel) -> Recorded:
        """A panel's own record. For a subset, one in which its floor and periods are final."""
        if panel.recorded is not None:
            return panel.recorded
        fault = np.full(len(panel.periods), "", object)
        gaps = labels(panel.periods[panel.missing], panel.step)
        fault[panel.missing] = [panel.left_out.get(label, NO_ROWS) for label in gaps]
        notes = tuple(note for note in panel.source.notes if note.startswith(LEFT_OUT))
        return replace(cls.of(panel, panel.floor, fault=fault), whole=False, notes=notes)

    def between(self, first: int, stop: int) -> Recorded:
        if stop - first == len(self.periods):
            return self
        cells = self.cells.between(first, stop)
        return replace(self, cells=cells, periods=self.periods.iloc[first:stop], whole=False)

    def faults(self) -> pd.Series:
        """Why each period is left out, or "" if it is usable."""
        measures = self.periods[["cover", "rows", "volume"]].mask(self.periods["fault"] != "")
        found = shortfalls(measures, self.cells.step).mask(self.periods["keep"], "")
        return found.where(self.periods["fault"] == "", self.periods["fault"])

    def judged(self, source: Source) -> Panel:
        """The panel without its broken periods and the sizes below its floor, each with a note."""
        faults = self.faults().set_axis(self.cells.labels)
        missing = (faults != "").to_numpy()
        panel = replace(self.cells, missing=missing).where(~missing[self.cells.period])
        notes = [
            f"{LEFT_OUT} ({fault}): {listed(alike.index)}."
            for fault, alike in faults[missing].groupby(faults[missing], sort=False)
        ]
        if np.any(missing & ~self.cells.missing):
            notes.append(f"{LEFT_OUT} as part or broken may be sound. {OVERRULE}")
        floor, floor_notes = self._floor(panel)
        notes += floor_notes

        earlier = tuple(note for note in source.notes if note not in self.notes)
        source = replace(
            source,
            notes=(*earlier, *notes),
            left_out=faults[missing].to_dict(),
            rows=source.accounts(faults.index, missing),
        )
        recorded = replace(self, notes=tuple(notes))
        return replace(panel.above(floor), source=source, recorded=recorded)

    def for_window(self, start: Label | None, end: Label | None, length: int | None) -> Recorded:
        """The part that `Panel.window` takes. An open side moves out until `length` are usable."""
        first, stop, _ = self.cells.positions(start, end).indices(len(self.periods))
        present = first + np.flatnonzero(~self.cells.missing[first:stop])
        if not len(present):
            raise InputError(
                f"No usable period lies between start={start} and end={end}: "
                f"the data run from {self.cells.span}."
            )
        if not length or (start is not None and end is not None):
            return self.between(first, stop)
        taken = length
        while taken < len(present):
            ends = (present[-taken], stop) if start is None else (first, present[taken - 1] + 1)
            faults = replace(self, periods=self.periods.iloc[slice(*ends)]).faults()
            usable = int(np.sum(faults == ""))
            if usable >= length:
                return self.between(*ends)
            taken += length - usable
        return self.between(first, stop)

    def _floor(self, panel: Panel) -> tuple[float, list[str]]:
        if self.floor is not None:
            return self.floor, []
        lowest, floor = floor_of(panel)
        of_sums = float(self.periods["cut"][~panel.missing].to_numpy().max(initial=0))
        if of_sums > floor:
            return of_sums, [
                f"The counts were cut before they were summed, so a sum below {of_sums:g} may "
                "lack most of itself, and counts as absent. Larger sums lack what was cut."
            ]
        if floor > lowest:
            return floor, [
                f"The source lists only sizes above a cut, which moves from {lowest:g} to "
                f"{floor:g}. So that all periods are alike, sizes below {floor:g} count as absent."
            ]
        if strays := np.count_nonzero(panel.sizes < floor):
            return floor, [
                f"Sizes that lie alone below {floor:g}, where all others stop, count as absent "
                f"({strays} in all)."
            ]
        return floor, []
