"""The length of a period, and the period in which a time falls."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..._arrays import Ints
from ...errors import InputError

MOST_PERIODS = 1_000_000
# Each unit as a multiple of one of NumPy's. A "period" is one step of whole numbers.
_UNITS = {
    "hour": (1, "h"),
    "day": (1, "D"),
    "week": (7, "D"),
    "month": (1, "M"),
    "quarter": (3, "M"),
    "year": (12, "M"),
    "period": (1, ""),
}
_MONDAY = 4  # days after 1970-01-01


@dataclass(frozen=True)
class Step:
    """`size` hours ("h"), days ("D"), months ("M") or whole numbers ("")."""

    size: int
    unit: str

    @classmethod
    def parse(cls, text: str) -> Step:
        match = re.fullmatch(rf"([1-9]\d{{0,5}})? ?({'|'.join(_UNITS)})s?", str(text).lower())
        if not match:
            raise InputError(
                f"period={text!r} is not a length of time. Use hour, day, week, month, quarter, "
                'year, or a multiple such as "30 days".'
            )
        size, unit = _UNITS[match[2]]
        return cls(size * int(match[1] or 1), unit)

    def __str__(self) -> str:
        name, size = next(
            (name, size)
            for name, (size, unit) in reversed(_UNITS.items())
            if unit == self.unit and self.size % size == 0
        )
        return name if size == self.size else f"{self.size // size} {name}s"

    def ticks(self, times: Any) -> Ints:
        """Each time as a whole number of units."""
        if not self.unit:
            return np.asarray(times, np.int64)
        return (
            np.asarray(times, "datetime64[us]").astype(f"datetime64[{self.unit}]").astype(np.int64)
        )

    def times(self, ticks: Ints) -> pd.Index:
        if not self.unit:
            return pd.Index(ticks)
        return pd.DatetimeIndex(ticks.astype(f"datetime64[{self.unit}]").astype("datetime64[us]"))

    @property
    def origin(self) -> int | None:
        """A tick at which a period starts, where the calendar fixes one."""
        if (self.size, self.unit) == (7, "D"):
            return _MONDAY
        return 0 if {"h": 24, "M": 12}.get(self.unit, 1) % self.size == 0 else None

    def starts(self, times: pd.Index, first: Any = None) -> pd.Index:
        """The start of each time's period: on the calendar, or else counted from the first time."""
        ticks = self.ticks(times)
        origin = self.origin
        if origin is None:
            origin = int(ticks.min() if first is None else self.ticks([first])[0])
        return self.times(ticks - (ticks - origin) % self.size)

    def range(self, times: pd.Index) -> pd.Index:
        """Every period from the first of `times` to the last."""
        ticks = self.ticks(times)
        if np.ptp(ticks) // self.size >= MOST_PERIODS:
            raise InputError(
                f"From {times.min()} to {times.max()} there are more than {MOST_PERIODS:,} "
                "periods. Choose a longer period, or number the periods 1, 2, 3."
            )
        return self.times(np.arange(ticks.min(), ticks.max() + 1, self.size))


def infer_step(times: pd.Index, column: str, asked: str | None) -> Step:
    """The length of a count table's periods, from their sorted labels and the column's name."""
    if not isinstance(times, pd.DatetimeIndex):
        years = times.min() >= 1000 and times.max() <= 2200
        unit = Step.parse(column if column in _UNITS else "year" if years else "period")
        return Step(unit.size * spacing(np.asarray(times)), unit.unit)
    days = times.floor("D").unique()
    hourly = len(days) < len(times) and (times == times.floor("h")).all()
    if hourly or (asked and Step.parse(asked).unit == "h" and (times != times.floor("D")).any()):
        unit = Step(1, "h")
    else:
        # A month's first or last working day is within a few days of its end.
        at_an_end = days.day.max() <= 5 or days.day.min() >= 25
        alone = pd.Index(Step(1, "M").ticks(days)).is_unique
        monthly = len(days) > 1 and alone and (days.day.nunique() == 1 or at_an_end)
        unit = Step(1, "M" if monthly else "D")
    return Step(spacing(unit.ticks(times)), unit.unit)


def spacing(ticks: Ints) -> int:
    """The longest step that reaches every tick."""
    return int(np.gcd.reduce(np.diff(ticks))) or 1
