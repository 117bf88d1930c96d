"""Periods as a table labels them: 2024-01-31, 2024Q1, Jan-24, 1996 or day 12."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from .._files.column_names import NAMES, QUARTERS, WEEKS
from .._files.workspace import Misread, Workspace
from .times import ZONE, read_times

YEAR = r"((?:19|20)\d\d)"
_NUMBERED = (
    r"(?i)^(?:hour|day|week|wk|month|year|period|fy|yr|[dtxy]|第)?[ _]?(-?[0-9]{1,18})"
    r"(?:\.0+|[年天周期]| \[YR\d+\])?$"
)
MONTHS = {  # in German and French
    "Jan": "januar|jänner|janvier|janv",
    "Feb": "februar|février|févr",
    "Mar": "märz|mär|mrz|mars",
    "Apr": "avril|avr",
    "May": "mai",
    "Jun": "juni|juin",
    "Jul": "juli|juillet|juil",
    "Aug": "août",
    "Oct": "oktober|okt|octobre",
    "Sep": "septembre|sept",
    "Nov": "novembre",
    "Dec": "dezember|dez|décembre|déc",
}


def read_periods(workspace: Workspace, texts: Sequence[str], column: str = "") -> pd.Series:
    """Labels as whole numbers or as times, whichever most are, and NA for the rest.

    `column` is the plain name of their column. Times are taken as written, unless the user has
    given a time zone.
    """
    spelt = pd.Series(texts, dtype=str).str.normalize("NFKC")
    zone = workspace.options.timezone
    if not zone and spelt.str.fullmatch(r"(\d{4}-\d\d-\d\d)?").all() and spelt.any():
        # This spares the long query.
        return pd.to_datetime(spelt, format="%Y-%m-%d", errors="coerce").dt.as_unit("us")
    spelt = _years_and_parts(spelt, column)
    _refuse_other_weeks(spelt, texts)
    numbers = pd.to_numeric(spelt.str.extract(_NUMBERED)[0]).astype("Int64")
    found = numbers.dropna()
    if len(found) > spelt.str.contains(r"\d").sum() / 2 and not _are_dates(found, column):
        _refuse_short_dates(spelt[found.index])
        return numbers
    spelt = spelt.str.replace(r"^X(\d{4}\.\d)", r"\1", regex=True)  # as R renames a column
    spelt = spelt.str.replace(r"(-\d\dT\d\d)$", r"\1:00", regex=True)  # as Google Trends has hours
    # Stata writes 01mar2024, 2024m3 and 2024w9.
    spelt = spelt.str.replace(r"^(\d\d?)([A-Za-z]{3})(\d{4})", r"\1 \2 \3", regex=True)
    spelt = spelt.str.replace(r"^(\d{4})[Mm](\d\d?)$", r"\1-\2", regex=True)
    spelt = spelt.str.replace(r"^(\d{4})-?w", r"\1-W", regex=True)
    for month, names in MONTHS.items():
        spelt = spelt.str.replace(rf"(?i)\b({names})\b", month, regex=True)
    if zone is None:
        spelt = spelt.str.replace(ZONE, r"\1\3", regex=True)
    return read_times(workspace, _months_in_full(spelt), zone or "UTC")


def _are_dates(numbers: pd.Series, column: str) -> bool:
    """Whether whole numbers stand for dates. Their spelling or their column's name must say so."""
    day, month = numbers % 100, numbers // 100 % 100
    dates = numbers.between(19000101, 21001231) & day.between(1, 31) & month.between(1, 12)
    dated = re.search("date|datum|week|month|created|stamp|日期", column)
    if dated or column in ("", *NAMES["time"]):
        months = numbers.between(190001, 210012) & (numbers % 100).between(1, 12)
        dates |= months | (numbers >= 10**8)  # Unix times, or dates with a clock
    if dated:
        dates |= numbers.between(20_000, 80_000)  # as a spreadsheet counts days
    return bool(dates.mean() > 0.5)


def _years_and_parts(spelt: pd.Series, column: str) -> pd.Series:
    """With labels like 2023-04 respelt, where they are weeks, quarters or fiscal years."""
    pattern = rf"^(?:FY ?|X)?{YEAR}([-–_./ ]?)(\d\d?|\d{{4}})(?:\.0)?$"
    alike = spelt[spelt.str.match(pattern)]
    if 2 * len(alike) <= spelt.str.contains(r"\d").sum():
        return spelt
    year, mark, part = (each for _, each in alike.str.extract(pattern).items())
    number, following = part.astype(int), year.astype(int) + 1
    # 2024.1 may be week 10, and 2024-01 and 2024-04 the months in which quarters start.
    if column in WEEKS and number.le(53).all() and mark.ne(".").all():
        return spelt.mask(spelt.index.isin(alike.index), year + "-W" + part)
    if column in QUARTERS and number.le(4).all() and not set(part) <= {"01", "03", "04"}:
        return spelt.mask(spelt.index.isin(alike.index), year + "-Q" + part.str[-1])
    fiscal = (number.eq(following) | number.eq(following % 100)) & mark.ne("")
    if fiscal.all() and (year.nunique() > 1 or number.gt(12).all()):
        return spelt.mask(spelt.index.isin(alike.index), year)
    return spelt


def _refuse_other_weeks(spelt: pd.Series, written: Sequence[str]) -> None:
    """A week 0, or a week 53 that ISO lacks, shows another calendar."""
    weeks = spelt[spelt.str.fullmatch(rf"{YEAR}-?[Ww]\d\d?")]
    year, week = weeks.str[:4], weeks.str.replace(r".*[Ww]", "", regex=True).astype(int)
    odd = week.eq(0) | week.gt(pd.to_datetime(year + "-12-28").dt.isocalendar().week)
    if odd.any():
        raise Misread(
            written[weeks.index[odd][0]],
            "is no ISO week. Write the date on which each week starts, or number the weeks in a "
            "column of their own and name it as time_column.",
        )


def _months_in_full(spelt: pd.Series) -> pd.Series:
    """With Excel's Jan-24 as 2024-01, if the labels run by month or quarter and not by day."""
    alike = spelt[spelt.str.fullmatch(r"[A-Za-z]{3}[- ]\d\d")]
    if len(alike) < 2:
        return spelt
    months = pd.to_datetime(alike.str.replace(" ", "-"), format="%b-%y", errors="coerce").dropna()
    steps = np.diff(np.unique(12 * months.dt.year + months.dt.month))
    last = months.dt.year.mod(100)
    days = last.min() == 1 and last.max() in (1, 28, 29, 30, 31)
    if days or 2 * np.isin(steps, (1, 3)).sum() <= len(steps):
        return spelt
    return spelt.mask(spelt.index.isin(months.index), months.dt.strftime("%Y-%m"))


def _refuse_short_dates(numbers: pd.Series) -> None:
    """As whole numbers, 240131 and 240201 would lie 70 periods apart."""
    dated = numbers.str.fullmatch(r"(\d\d)?(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])")
    if dated.all() and numbers.str[:-2].nunique() > 1:
        raise Misread(
            numbers.iloc[0], "looks like a date with no full year. Write dates like 2024-01-31."
        )
