"""How periods are written, looked up and repeated."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd

from .errors import InputError

Label = str | int

_HOURS = {"hour": 1, "day": 24, "week": 168, "month": 730.5, "quarter": 2191.5, "year": 8766}


def labels(periods: pd.Index, step: str) -> list[str]:
    """Periods as people write them."""
    if isinstance(periods, pd.DatetimeIndex):
        return list(periods.strftime("%Y-%m-%d %H:%M" if "hour" in step else "%Y-%m-%d"))
    return list(map(str, periods))


def positions(periods: pd.Index, step: str, start: Label | None, end: Label | None) -> slice:
    """The periods that start from `start` to `end`. "2020-03" stands for the whole month."""
    dated = isinstance(periods, pd.DatetimeIndex)
    bounds = [None if label is None else str(label) for label in (start, end)]
    # Only year-first dates are taken, because 01/02/2024 has two readings.
    spelling = r"\d{4}([-/]\d.*|\d{4})?" if dated else r"-?\d+"
    with suppress(ValueError, TypeError, KeyError):
        if all(bound is None or re.fullmatch(spelling, bound) for bound in bounds):
            return periods.slice_indexer(*(b if dated or not b else int(b) for b in bounds))
    given = " or ".join(dict.fromkeys(repr(bound) for bound in bounds if bound is not None))
    example = labels(periods[:1], step)[0]
    raise InputError(f"{given} is not a period here. Write it like {example}.")


def hours_in(step: str) -> float:
    """The mean length of a period such as "30 days". Infinite if periods are only numbered."""
    count, _, unit = step.rpartition(" ")
    return float(count or 1) * _HOURS.get(unit.removesuffix("s"), np.inf)


def natural_cycle(step: str) -> int | None:
    """The periods in a day, a week or a year, whichever is the first to hold several.

    >>> [natural_cycle(step) for step in ("hour", "day", "month", "year")]
    [24, 7, 12, None]
    """
    for span in ("day", "week", "year"):
        periods = _HOURS[span] / hours_in(step)
        if round(periods) >= 2 and abs(periods / round(periods) - 1) < 0.02:
            return round(periods)
    return None


def require_regular(periods: pd.Index) -> None:
    if periods.dtype.kind not in "iuM":
        raise InputError("Periods must be whole numbers or dates. hl.load reads them from text.")
    gaps = np.diff(periods.astype(np.int64))
    slack = 1.2 if periods.dtype.kind == "M" else 1  # months differ in length
    if len(gaps) and (gaps.min() <= 0 or gaps.max() > slack * gaps.min()):
        raise InputError(
            "Periods must rise in even steps. hl.load sorts them, and marks gaps as missing."
        )
