"""The column that holds a row's period, or the columns that hold its parts."""

import re

from .._files.column_names import QUARTERS, WEEKS, YEARS, plain
from .._files.table import Table

# The parts of a period beside its year: their columns' names, their spelling, and what joins them.
_PARTS = {
    "month": (("month", "月份", "月", "monat", "mois"), r"\d\d?|[^\W\d]+", "-"),
    "day": (("day", "日", "jour"), r"\d\d?", "-"),
    "week": (WEEKS, r"W?\d\d?", "-W"),
    "quarter": (QUARTERS, r"Q?[1-4]", "-Q"),
}

TimeColumns = dict[str, str]  # each column, with the mark that goes before its cell


def with_parts(table: Table, time: str | None) -> TimeColumns:
    """The column `time`, or the year and the others if that is one part of the period."""
    if time is None:
        return {}
    year = table.usual("year", "年份", "年", "jahr", "année")
    if year is None or table.workspace.options.time_column or not holds_years(table, year):
        return {time: ""}
    found = {}
    for part, (names, spelling, _) in _PARTS.items():
        column = table.usual(*names) or ""
        if re.fullmatch(
            rf"({spelling})(\.0)?", "".join(table.fields[column][:1] if column else "")
        ):
            found[part] = column
    for parts in (("month", "day"), ("week",), ("month",), ("quarter",)):
        if found.keys() >= set(parts) and time in (year, *found.values()):
            return {year: ""} | {found[part]: _PARTS[part][2] for part in parts}
    return {time: ""}


def label_sql(columns: TimeColumns, cells: dict[str, str]) -> str:
    """SQL for a row's period as one text."""
    if len(columns) < 2:
        return next((cells[column] for column in columns), "''")
    parts = (
        rf"'{mark}' || nullif(regexp_replace({cells[column]}, '^[QW]|\.0$', ''), '')"
        for column, mark in columns.items()
    )
    return f"concat({', '.join(parts)})"


def holds_years(table: Table, column: str) -> bool:
    cells = [cell.removesuffix(".0") for cell in table.fields[column]]
    return 2 * sum(cell.isdecimal() and int(cell) in YEARS for cell in cells) > len(cells)


def time_name(columns: TimeColumns | None) -> str:
    """The plain name of the first column, which may say what its labels are."""
    return plain(next(iter(columns or ()), ""))
