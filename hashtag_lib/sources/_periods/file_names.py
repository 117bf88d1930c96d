"""The period in a file's name."""

import calendar
import re
from collections.abc import Sequence
from itertools import takewhile

from ...errors import InputError
from .._files.workspace import File
from .period_labels import MONTHS, YEAR

_MONTH, _DAY = "(1[0-2]|0?[1-9])", r"(3[01]|[12]\d|0?[1-9])"
_SPELT = "|".join([*calendar.month_name[1:], *MONTHS, *MONTHS.values()])
_NAMED_MONTH = rf"[-_ ]?(?<![a-z])((?i:{_SPELT}))(?![a-z])[-_ ]?"
_WEEK = r"(?<![a-z])(?i:week[-_ ]?|w)(\d\d?)"
_IN_NAMES = [
    (rf"{YEAR}-?([01]\d)-?([0-3]\d)[-_T ]?([01]\d|2[0-3])(?:[-:]?\d\d){{0,2}}", r"\1-\2-\3 \4:00"),
    (rf"{YEAR}(0[1-9]|1[0-2])([0-3]\d)", r"\1-\2-\3"),
    (rf"{YEAR}(?:[-_./ 年]|/month=){_MONTH}(?:[-_./ 月]|/day=){_DAY}", r"\1-\2-\3"),
    (rf"{_DAY}[-_.]{_DAY}[-_.]{YEAR}", r"\1/\2/\3"),
    (rf"{_DAY}{_NAMED_MONTH}{YEAR}", r"\1 \2 \3"),
    (rf"{_NAMED_MONTH}{_DAY}[-_, ]+{YEAR}", r"\2 \1 \3"),
    (rf"{YEAR}/?{_NAMED_MONTH}/?{_DAY}", r"\3 \2 \1"),
    (rf"{_NAMED_MONTH}{YEAR}", r"\1 \2"),
    (rf"{YEAR}/?{_NAMED_MONTH}", r"\2 \1"),
    (rf"{YEAR}[-_/ ]?{_WEEK}", r"\1-W\2"),
    (rf"{_WEEK}[-_ ]{YEAR}", r"\2-W\1"),
    (rf"{YEAR}[-_/ ]?[Qq]([1-4])", r"\1-Q\2"),
    (rf"(?<![a-z])[Qq]([1-4])[-_ ]{YEAR}(?!-{_MONTH}$)", r"\2-Q\1"),
    (rf"{YEAR}(?:[-_./年]|(?=\d\d)){_MONTH}", r"\1-\2"),
    (rf"(?<![A-Za-z])(?<!day_)(?<!part_)(0[1-9]|1[0-2])[-_.]{YEAR}", r"\2-\1"),
    (r"(1[89]\d\d|20\d\d)", r"\1"),
    (r"(?<![a-z])(?i:hour|day|week|month|period)[-_ ]?(\d+)", r"\1"),
    (r"(\d+)", r"\1"),
]


def dated_name(file: File) -> str:
    """The file's name, with any folders above it that are a year or a month."""
    folders = reversed(file.folder.parts)
    dated = list(takewhile(lambda name: re.fullmatch(r"(\w+=)?\d[\d-]*", name), folders))
    return "/".join([*reversed(dated), file.name])


def period_in_name(name: str) -> str:
    """The last date in a file's name or folders; else a year, or a number; else ""."""
    stem = re.sub(r"(\.[A-Za-z]+|\.bz2)+$", "", name)
    for pattern, spelling in _IN_NAMES if re.search(r"\d", stem) else []:
        if found := list(re.finditer(rf"(?<!\d){pattern}(?!\d)", stem)):
            return found[-1].expand(spelling)
    return ""


def periods_of_files(files: Sequence[File], period: str | None) -> list[str]:
    """With one file a year, the 2 of survey_w2_2020 may be a week or a wave: `period` must say."""
    periods = [period_in_name(dated_name(file)) for file in files]
    years = [found[0] for each in periods if (found := re.search(YEAR, each))]
    in_two_parts = any(len(re.split(r"\W", each)) == 2 for each in periods)
    if not (len(set(years)) == len(files) > 2 and in_two_parts):
        return periods
    if period is None:
        raise InputError(
            f"Each file has a year of its own, but {files[0].name} reads as {periods[0]}. If the "
            'years are the periods, set period="year". If not, set it to the files\' own length.'
        )
    return years if period == "year" else periods
