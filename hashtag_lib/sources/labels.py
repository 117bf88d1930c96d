"""The periods of a count table, from its labels or its files' names."""

import calendar
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from .columns import QUARTERS, WEEKS
from .files import Workspace
from .numbers import Misread
from .times import ZONE, timestamp_sql

_NUMBERED = (
    r"(?i)^(?:hour|day|week|month|year|period|fy|[dtx]|第)?[ _]?(-?[0-9]{1,7})(?:\.0+|[年天周期])?$"
)
_MONTHS = {  # in German and French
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
_YEAR, _MONTH, _DAY = r"((?:19|20)\d\d)", "(1[0-2]|0?[1-9])", r"(3[01]|[12]\d|0?[1-9])"
_SPELT = "|".join([*calendar.month_name[1:], *_MONTHS, *_MONTHS.values()])
_NAMED_MONTH = rf"[-_ ]?(?<![a-z])((?i:{_SPELT}))(?![a-z])[-_ ]?"
_WEEK = r"(?<![a-z])(?i:week[-_ ]?|w)(\d\d?)"
_IN_NAMES = [
    (rf"{_YEAR}-?([01]\d)-?([0-3]\d)[-_T ]?([01]\d|2[0-3])(?:[-:]?\d\d){{0,2}}", r"\1-\2-\3 \4:00"),
    (rf"{_YEAR}(0[1-9]|1[0-2])([0-3]\d)", r"\1-\2-\3"),
    (rf"{_YEAR}(?:[-_./ 年]|/month=){_MONTH}(?:[-_./ 月]|/day=){_DAY}", r"\1-\2-\3"),
    (rf"{_DAY}[-_.]{_DAY}[-_.]{_YEAR}", r"\1/\2/\3"),
    (rf"{_DAY}{_NAMED_MONTH}{_YEAR}", r"\1 \2 \3"),
    (rf"{_NAMED_MONTH}{_DAY}[-_, ]+{_YEAR}", r"\2 \1 \3"),
    (rf"{_YEAR}/?{_NAMED_MONTH}/?{_DAY}", r"\3 \2 \1"),
    (rf"{_NAMED_MONTH}{_YEAR}", r"\1 \2"),
    (rf"{_YEAR}/?{_NAMED_MONTH}", r"\2 \1"),
    (rf"{_YEAR}[-_/ ]?{_WEEK}", r"\1-W\2"),
    (rf"{_WEEK}[-_ ]{_YEAR}", r"\2-W\1"),
    (rf"{_YEAR}[-_/ ]?[Qq]([1-4])", r"\1-Q\2"),
    (rf"(?<![a-z])[Qq]([1-4])[-_ ]{_YEAR}(?!-{_MONTH}$)", r"\2-Q\1"),
    (rf"{_YEAR}(?:[-_./年]|(?=\d\d)){_MONTH}", r"\1-\2"),
    (rf"(?<![A-Za-z])(?<!day_)(?<!part_)(0[1-9]|1[0-2])[-_.]{_YEAR}", r"\2-\1"),
    (r"(1[89]\d\d|20\d\d)", r"\1"),
    (r"(?<![a-z])(?i:hour|day|week|month|period)[-_ ]?(\d+)", r"\1"),
    (r"(\d+)", r"\1"),
]


def read_periods(
    workspace: Workspace, texts: Sequence[str], column: str = "", zone: str | None = None
) -> pd.Series:
    """A count table's labels as whole numbers or as times, whichever most are; NA for the rest.

    Times are taken as written, unless they are to be moved to a `zone` or the user's time zone.
    """
    spelt = pd.Series(texts, dtype=str).str.normalize("NFKC")
    zone = workspace.options.timezone or zone
    if not zone and spelt.str.fullmatch(r"(\d{4}-\d\d-\d\d)?").all() and spelt.any():
        # This spares the long query.
        return pd.to_datetime(spelt, format="%Y-%m-%d", errors="coerce").dt.as_unit("us")
    spelt = _other_weeks(_years_and_parts(spelt, column), texts)
    numbers = pd.to_numeric(spelt.str.extract(_NUMBERED)[0]).astype("Int64")
    found = numbers.dropna()
    months = found.between(190001, 210012) & (found % 100).between(1, 12)
    serials = found.between(20000, 80000) & (column not in ("period", "t", "hour", "step"))
    if len(found) > spelt.str.contains(r"\d").sum() / 2 and (months | serials).mean() <= 0.5:
        _refuse_short_dates(spelt[found.index])
        return numbers
    spelt = spelt.str.replace(r"^X(\d{4}\.\d)", r"\1", regex=True)  # as R renames a column
    # Stata writes 01mar2024, 2024m3 and 2024w9.
    spelt = spelt.str.replace(r"^(\d\d?)([A-Za-z]{3})(\d{4})", r"\1 \2 \3", regex=True)
    spelt = spelt.str.replace(r"^(\d{4})[Mm](\d\d?)$", r"\1-\2", regex=True)
    spelt = spelt.str.replace(r"^(\d{4})-?w", r"\1-W", regex=True)
    for month, names in _MONTHS.items():
        spelt = spelt.str.replace(rf"(?i)\b({names})\b", month, regex=True)
    if zone is None:
        spelt = spelt.str.replace(ZONE, r"\1\3", regex=True)
    workspace.db.register("labels", _months_in_full(spelt).to_frame("label"))
    time = timestamp_sql(workspace, "label", "labels", zone or "UTC")
    return workspace.db.sql(f"SELECT {time} AS time FROM labels").df()["time"].dt.as_unit("us")


def periods_in_names(names: Sequence[str]) -> list[str]:
    """The last date in each file's name or folders; else a year, or a number; else ""."""
    found = [_readings(name) for name in names]
    # What ends every name, as in 2019_global2000, is no period if an earlier number varies.
    if all(len(each) > 1 and each[-1].isdigit() for each in found):
        for at in range(-1, -min(map(len, found), default=0) - 1, -1):
            if len({each[at] for each in found}) > 1:
                return [each[at] for each in found]
    periods = [each[-1] for each in found]
    # With one file a year, a wave or a serial number beside the year is no week or month.
    years = [match[0] for period in periods if (match := re.search(_YEAR, period))]
    if len(set(years)) == len(names) > 2 and all(len(re.split(r"\W", p)) < 3 for p in periods):
        return years
    return periods


def _readings(name: str) -> list[str]:
    stem = re.sub(r"(\.[A-Za-z]+)+$", "", name)
    for pattern, spelling in _IN_NAMES if re.search(r"\d", stem) else []:
        if found := list(re.finditer(rf"(?<!\d){pattern}(?!\d)", stem)):
            return [match.expand(spelling) for match in found]
    return [""]


def _years_and_parts(spelt: pd.Series, column: str) -> pd.Series:
    """With labels like 2023-04 respelt, where they are weeks, quarters or fiscal years."""
    pattern = rf"^(?:FY ?|X)?{_YEAR}([-–_./ ]?)(\d\d?|\d{{4}})(?:\.0)?$"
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


def _other_weeks(spelt: pd.Series, written: Sequence[str]) -> pd.Series:
    """With one year's weeks as plain numbers, if a week 0 or 53 shows that they are not ISO's."""
    weeks = spelt[spelt.str.fullmatch(rf"{_YEAR}-?[Ww]\d\d?")]
    year, week = weeks.str[:4], weeks.str.replace(r".*[Ww]", "", regex=True).astype(int)
    odd = week.eq(0) | week.gt(pd.to_datetime(year + "-12-28").dt.isocalendar().week)
    if not odd.any():
        return spelt
    if year.nunique() > 1:
        raise Misread(
            written[weeks.index[odd][0]],
            "is no ISO week, so the weeks of different years cannot be joined. Write the date on "
            "which each week starts.",
        )
    return spelt.mask(spelt.index.isin(weeks.index), week.astype(str))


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
