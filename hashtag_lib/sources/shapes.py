"""Whether a count table is long, wide either way round, or one period's list."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pyarrow.parquet as pq

from ..errors import InputError
from .columns import ERRORS, NAMES, QUARTERS, TOTAL, WEEKS, YEARS, is_id, plain
from .files import literal
from .labels import periods_in_names, read_periods
from .tables import Table, trimmed

_NUMBER = re.compile(r"[-+\d\s.,'eE]*|NA|NaN|nan|" + "|".join(map(re.escape, ERRORS)))
_DATE = re.compile(r"(\d{4}[-/年]\d|\d\d?[-/. ]\w+[-/., ]+\d{4}).*")
_NOT_DATA = re.compile(r"|rank|index|排名|序号|unnamed\d+")
_ROW_NUMBERS = ("index", "level_0", "X", "...1", "序号")  # as pandas, R and people head them
_BOOKKEEPING = re.compile(r"(sample|subject|patient|participant)(id)?|week(day)?|dayofweek")
_HASHTAG, _ONE_TAG = r"(^|[^0-9A-Za-z])[#＃]\pL", r"[#＃]([^#＃\s]+|[^#]+#)"
_LINEAGE = ("taxonomy", "consensuslineage")
_PARTS = {  # of a period, beside its year: their columns' names and their spelling
    "month": (("month", "月份", "月", "monat", "mois"), r"\d\d?|[^\W\d]+"),
    "day": (("day", "日", "jour"), r"\d\d?"),
    "week": (WEEKS, r"W?\d\d?"),
    "quarter": (QUARTERS, r"Q?[1-4]"),
}
_MARKS = {"week": "-W", "quarter": "-Q"}


@dataclass(frozen=True)
class Shape:
    """Where a table has its tags, times and sizes. A wide table has `labels` and no `count`."""

    table: Table
    tag: int | None  # None: in the header
    time: int | None  # None: in the header of a wide table, or else in the file's name
    count: int | None = None
    labels: tuple[str, ...] = ()  # per column, its tag or period, or "" to skip it

    @cached_property
    def calendar(self) -> dict[int, str]:
        return _calendar(self.table, self.time)

    @property
    def keys(self) -> tuple[str | None, str | None]:
        """SQL for a row's tag and time, where it has them."""
        cell = self.table.cell
        tag, time = (None if at is None else cell(at) for at in (self.tag, self.time))
        parts = [
            rf"'{mark}' || nullif(regexp_replace({cell(at)}, '^[QW]|\.0$', ''), '')"
            for at, mark in self.calendar.items()
        ]
        return tag, f"concat({', '.join(parts)})" if parts else time

    @property
    def dated_by_name(self) -> bool:
        return self.time is None and not self.labels

    @property
    def has_margin(self) -> bool:
        """Whether the header holds periods, and a total among them."""
        by_period = self.time is None and bool(self.labels)
        return by_period and any(re.fullmatch(TOTAL, name) for name in self.table.columns)

    @property
    def time_name(self) -> str:
        return "" if self.time is None else plain(self.table.columns[self.time])

    @property
    def zone(self) -> str | None:
        """The time zone that a typed column of times carries."""
        table = self.table
        if self.time is None or table.layout.kind not in ("frame", "parquet"):
            return None
        typed = pq.read_schema(table.files[0]).types if table.frame is None else table.frame.dtypes
        zone = getattr(list(typed)[self.time], "tz", None)
        return zone and str(zone)

    @property
    def query(self) -> str:
        """SQL for the file, tag, time and size of each cell, as text."""
        table = self.table
        tag, time = (key or "''" for key in self.keys)
        if self.count is not None:
            return f"SELECT file, {tag}, {time}, {table.cell(self.count)} FROM {table.rows}"
        label = f"[{', '.join(map(literal, self.labels))}][position]"
        key, both = (time, f"{label}, key") if self.tag is None else (tag, f"key, {label}")
        return f"""SELECT file, {both}, size FROM (
                SELECT file, {key} AS key, unnest({table.cells}) AS size,
                    unnest(range(1, {len(self.labels) + 1})) AS position FROM {table.rows}
            ) WHERE size NOT IN ('0', '', '0.0') AND {label} != ''"""

    def places(self, file: int, tag: str, time: str, size: str | None = None) -> list[str]:
        """Where a file has cells with these texts."""
        count = None if self.count is None else self.table.cell(self.count)
        condition = " AND ".join(
            f"coalesce({trimmed(cell)}, '') = {literal(text)}"
            for cell, text in zip([*self.keys, count], [tag, time, size], strict=True)
            if cell and text is not None
        )
        column = f", column {(tag if self.tag is None else time)!r}" if self.labels else ""
        return [place + column for place in self.table.only(file).places(condition, 2)]


def shape_of(table: Table) -> Shape:
    options = table.workspace.options
    tag, time, count = by_name = [*map(table.find, ("tag", "time", "count"))]
    named = set(periods_in_names([path.name for path in table.files]))
    if time is None and len(named) == 1:  # or else the files' names hold the periods
        ends = [*range(len(table.columns))[:20], len(table.columns) - 1]
        time = next((at for at in ends if _mostly(table, at, _DATE)), None)
        tag = None if tag == time else tag  # "Tag" is German for day
        if time is None and table.columns[0] in ("", "index") and _holds_years(table, 0):
            time = 0
    if not options.count_column:
        shape = _row_per_period(table, tag, time, count) or _row_per_series(table, tag)
        if shape:
            return shape
    # A column with an unusual name is taken only where no other could be meant.
    spare = [
        at
        for at, name in enumerate(table.columns)
        if at not in (tag, time, count, *_calendar(table, time))
        and not _NOT_DATA.fullmatch(plain(name))
    ]
    numbers = [at for at in spare if _mostly(table, at, _NUMBER)]
    words = [at for at in spare if at not in numbers] or (spare if count is not None else [])
    tag = words[0] if tag is None and len(words) == 1 else tag
    if count is None and len(numbers) == 1 and not is_id(table.columns[numbers[0]]):
        count = numbers[0]
    if tag is not None and tag != by_name[0]:
        _refuse_posts_as_tags(table, tag)
    if tag is None or count is None or table.columns[count].isdigit():
        numbered = sum(bool(re.search(r"\d", name)) for name in table.columns) > 1
        raise InputError(
            f"No column of {'tags' if tag is None else 'counts'} was recognised: "
            f"{table.described}. A table needs a header. Name its columns with tag_column, "
            "time_column and count_column, or for posts with text_column and time_column."
            + " If the columns are periods, head each with its period alone, like 2024 or "
            "2024-01-31." * numbered
        )
    for role, at, known in zip(("tag", "time", "count"), (tag, time, count), by_name, strict=True):
        if at is not None and at != known:
            table.workspace.note(
                f"{table.columns[at]!r} was taken as the {role}. If not so, set {role}_column."
            )
    return Shape(table, tag, time, count)


def _refuse_posts_as_tags(table: Table, tag: int) -> None:
    if table.workspace.all(
        f"FROM (SELECT {table.cell(tag)} AS cell FROM {table.rows} LIMIT 100000) "
        f"WHERE regexp_matches(cell, '{_HASHTAG}') "
        f"AND NOT regexp_full_match({trimmed('cell')}, '{_ONE_TAG}') LIMIT 1"
    ):
        name = table.columns[tag]
        raise InputError(
            f"In {table.name()}, the column {name!r} has hashtags among other text. If it holds "
            f"posts, set text_column={name!r}. If it names the series, set tag_column={name!r}."
        )


def _row_per_period(
    table: Table, tag: int | None, time: int | None, count: int | None
) -> Shape | None:
    """A wide table whose header holds the tags, some of which may be words like "count"."""
    options, columns = table.workspace.options, table.columns
    if not options.time_column:
        dated = [at for at in (0, len(columns) - 1) if _mostly(table, at, _DATE)]
        if time is None or not _mostly(table, time, _DATE) or 0 in dated:
            time = 0 if plain(columns[0]) in NAMES["time"] else dated[0] if dated else time
    if time is None or options.tag_column:
        return None
    aside = {time, *_calendar(table, time)}
    aside |= {at for at in range(len(columns)) if _describes_rows(table, at, time)}
    others = [at for at, name in enumerate(columns) if name and at not in aside]
    ends = {*others[:100], *others[-100:]}  # where any column of remarks would be
    words = [at for at in ends if not _mostly(table, at, _NUMBER)]
    times = [row[time] for row in table.sample]
    long = (
        tag in words
        or (len(others) < 20 and len(set(times)) < 0.6 * len(times))
        or len(others) <= 3 * len(words) + 2 * (table.find("id") is not None)
    )
    if long:
        return None
    if count is not None and len(others) <= (2 if tag is None else 4):
        for at in set(others) - {count} if tag is None else [tag]:
            _refuse_sizes_as_tags(table, time, at)
        return None
    # A column with any number in it is a series, so that its other cells are refused.
    remarks = {at for at in words if not any(row[at].isdigit() for row in table.sample)}
    remarks |= {at for at in ends if _keeps_books(table, at, time)}
    return _wide(table, None, time, set(others) - remarks, "does not hold sizes")


def _refuse_sizes_as_tags(table: Table, time: int, tag: int) -> None:
    """In a long table, rows that share no period run through one series at a time."""
    times, tags = ([row[at] for row in table.sample] for at in (time, tag))
    changes = sum(first != second for first, second in pairwise(tags))
    if len(set(times)) == len(times) and 2 * changes >= len(tags) and not _calendar(table, time):
        raise InputError(
            f"The column {table.columns[tag]!r} could hold tags or sizes: {table.described}. If "
            f"tags, set tag_column={table.columns[tag]!r}. If each column is a series, rename the "
            "one that is called a count."
        )


def _row_per_series(table: Table, tag: int | None) -> Shape | None:
    """A wide table whose header holds the periods."""
    columns = table.columns
    if table.workspace.options.time_column or not re.search(r"\d", "".join(columns)):
        return None
    periods = set(np.flatnonzero(read_periods(table.workspace, columns).notna()).tolist()) - {tag}
    if len(periods) < (1 if len(columns) == 2 and tag is not None else 2):
        return None
    if tag is None:
        tag = _naming_column(table, periods)
        unclear = _mostly(table, tag, _NUMBER) and not is_id(columns[tag])
        if unclear and all(columns[at].isdigit() for at in periods):
            raise InputError(
                f"Either the rows or the columns could be periods: {table.described}. "
                f"Set time_column={columns[tag]!r} or tag_column={columns[tag]!r}."
            )
    # A footnote's star or a fraction does not make 2020 any less a period.
    forms = [re.sub(r"\d+", "0", re.sub(r"(\*+|\.\d+)$", "", name)) for name in columns]
    usual = {forms[at] for at in periods}
    for at, name in enumerate(columns):
        if at != tag and at not in periods and forms[at] in usual:
            raise InputError(
                f"{table.name()}, header: {name!r} looks like the periods beside it, but cannot be "
                "read as one. Write periods like 2024, 2024-01-31, 2024-W05 or 12, or delete it."
            )
    return _wide(table, tag, None, periods - {tag}, "is not a period")


def _naming_column(table: Table, periods: set[int]) -> int:
    """Of the columns beside the periods, the likeliest to name the series."""
    columns = table.columns
    others = [at for at in range(len(columns)) if at not in periods] or [0]
    others = [at for at in others if plain(columns[at]) not in _LINEAGE] or others
    words = [at for at in others if not _mostly(table, at, _NUMBER)]
    distinct = [
        at for at in words[:1] if len({row[at] for row in table.sample}) == len(table.sample)
    ]
    ids = [at for at in others if is_id(columns[at])]
    leading = [
        at
        for at in others
        if at < min(periods)
        and not _counts_rows(table, at)
        and not (columns[at] and _NOT_DATA.fullmatch(plain(columns[at])))
    ]
    return (distinct or ids or words or leading or others)[0]


def _wide(table: Table, tag: int | None, time: int | None, sized: set[int], why: str) -> Shape:
    used = (tag, time, *_calendar(table, time))
    for at, name in enumerate(table.columns):
        if name and at not in sized and at not in used:
            table.workspace.note(f"Left out the column {name!r}, which {why}.")
    labels = (name if at in sized else "" for at, name in enumerate(table.columns))
    return Shape(table, tag, time, labels=tuple(labels))


def _calendar(table: Table, time: int | None) -> dict[int, str]:
    """The columns of a period that is written in parts, each with the mark that goes before it."""
    year = table.position("year", "年份", "年", "jahr", "année")
    if year is None or table.workspace.options.time_column or not _holds_years(table, year):
        return {}
    found = {
        part: at
        for part, (names, spelling) in _PARTS.items()
        if (at := table.position(*names)) is not None
        and re.fullmatch(spelling, table.sample[0][at].removesuffix(".0"))
    }
    for parts in (("month", "day"), ("week",), ("month",), ("quarter",)):
        if found.keys() >= set(parts) and time in (year, *found.values()):
            return {year: ""} | {found[part]: _MARKS.get(part, "-") for part in parts}
    return {}


def _holds_years(table: Table, column: int) -> bool:
    cells = [row[column].removesuffix(".0") for row in table.sample]
    return 2 * sum(cell.isdecimal() and int(cell) in YEARS for cell in cells) > len(cells)


def _describes_rows(table: Table, column: int, time: int) -> bool:
    """Whether a column of numbers is no series: it numbers the rows, or is part of their date."""
    name = table.columns[column]
    if name in _ROW_NUMBERS:
        return _counts_rows(table, column) or _holds_years(table, column)
    if name.lower() in ("year", "month", "day"):
        return all(row[column] in row[time] for row in table.sample)
    return name.startswith("Unnamed: ")


def _counts_rows(table: Table, column: int) -> bool:
    cells = [row[column] for row in table.sample]
    return cells in ([str(first + i) for i in range(len(cells))] for first in (0, 1))


def _keeps_books(table: Table, column: int, time: int) -> bool:
    """Whether a column is named like an id or a week, and its place or values bear that out."""
    name, width = table.columns[column], len(table.columns)
    found = _BOOKKEEPING.fullmatch(plain(name))
    if not (found or is_id(name)):
        return False
    if (found and found[2]) or column < time < width / 2:  # a sample_id, or ahead of the period
        return True
    cells = [row[column].removesuffix(".0") for row in table.sample]
    if 5 <= column < width - 2 or len(cells) < 2 or not all(map(str.isdecimal, cells)):
        return False
    # Constant or counting, up or down, but for the turn of a week or a year.
    values = np.array(cells, float)
    steady = max(np.isin(np.diff(values), (0, step)).mean() for step in (1, -1))
    return bool(steady >= 0.75 and np.median(values) > 0)


def _mostly(table: Table, column: int, pattern: re.Pattern[str]) -> bool:
    """Whether at least half of a column's first filled cells match. No cells pass for numbers."""
    cells = [row[column] for row in table.sample if row[column]] or ["0"]
    return 2 * sum(bool(pattern.fullmatch(cell)) for cell in cells) >= len(cells)
