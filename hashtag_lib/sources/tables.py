"""Text files, workbooks, Parquet files and DataFrames as SQL rows of text cells."""

import csv
import io
import re
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from statistics import median_high
from typing import NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from .._parallel import progress
from ..errors import InputError
from .columns import KNOWN, NAMES, YEARS, plain
from .files import PARQUET, WORKBOOKS, Workspace, literal, paths_sql, suffix
from .workbooks import read_sheet

SEPARATORS = ",\t;|"
HEAD_ROWS = 60
MOST_SQL_COLUMNS = 1000  # DuckDB plans slowly, and takes 32 kB, for each column
BLANK = " \t\r\n\ufeff\u00a0\u3000\0"

_FOOTNOTE = re.compile(r"(?i)(sources?|notes?|quelle|注|(资料|数据)?来源) ?[:：]")

Row = list[str]


class Layout(NamedTuple):
    """How a file is read. Files with the same layout are read together."""

    kind: str  # "csv" by DuckDB, "text" row by row, "workbook", "parquet" or "frame"
    columns: tuple[str, ...]
    separator: str = ""
    skip: int = 0  # rows up to and including the header


@dataclass(frozen=True, eq=False)
class Table:
    """Files that share a header. SQL reads `FROM {rows}`, where `file` is a position in `files`."""

    workspace: Workspace
    layout: Layout
    files: Sequence[Path]
    frame: pd.DataFrame | None = None

    @property
    def columns(self) -> tuple[str, ...]:
        return self.layout.columns

    @property
    def listed(self) -> bool:
        """Whether each row is also a list, `cells`, of any length."""
        return self.layout.kind in ("text", "workbook") or len(self.columns) > MOST_SQL_COLUMNS

    @property
    def width(self) -> str:
        """SQL for the number of cells in a row."""
        return "len(cells)" if self.listed else str(len(self.columns))

    def cell(self, position: int) -> str:
        """SQL for a cell's text, which is NULL or '' where it is empty."""
        if position < min(len(self.columns), MOST_SQL_COLUMNS):
            return f"c{position}::VARCHAR"
        return f"cells[{position + 1}]" if self.listed else "NULL::VARCHAR"

    @property
    def cells(self) -> str:
        """SQL for the list of a row's cells, one for each column."""
        if self.listed:
            return f"list_resize(cells, {len(self.columns)})"
        return f"[{', '.join(map(self.cell, range(len(self.columns))))}]"

    @cached_property
    def sample(self) -> list[Row]:
        """The first rows."""
        rows = self.workspace.all(f"SELECT {self.cells} FROM {self.rows} LIMIT {HEAD_ROWS}")
        return [[(cell or "").strip(BLANK) for cell in row] for (row,) in rows]

    def only(self, file: int) -> "Table":
        return replace(self, files=[self.files[file]]) if len(self.files) > 1 else self

    def position(self, *names: str) -> int | None:
        """The column with the first of `names` that the header has."""
        for wanted in names:
            if wanted in self.columns:
                return self.columns.index(wanted)
            if plain(wanted) in self._plain_columns:
                return self._plain_columns.index(plain(wanted))
        return None

    def find(self, role: str) -> int | None:
        """The column that the user named for `role`, or else the one with a usual name."""
        named = getattr(self.workspace.options, f"{role}_column")
        named = named[0] if named and role == "tag" else named
        if not named:
            return self.position(*NAMES[role])
        if (position := self.position(named)) is None:
            raise InputError(f"{role}_column is {named!r}, but {self.described}.")
        return position

    def name(self, file: int = 0) -> str:
        return self.workspace.name(self.files[file]) if self.frame is None else "the DataFrame"

    @property
    def described(self) -> str:
        more = f" and {len(self.columns) - 12:,} more" if len(self.columns) > 12 else ""
        return f"{self.name()} has the columns {', '.join(map(repr, self.columns[:12]))}{more}"

    def places(self, condition: str, most: int = 1) -> list[str]:
        """The file and line of each of the first rows that meet an SQL condition."""
        found = self.workspace.all(
            f"SELECT file, line FROM {self.rows} WHERE {condition} ORDER BY ALL LIMIT {most}"
        )
        if found and found[0][1] is None:  # DuckDB's reader does not count lines
            files = [self.files[file] for file in sorted({file for file, _ in found})]
            slow = Table(self.workspace, self.layout._replace(kind="text"), files)
            return slow.places(condition, most)
        unit = "line" if self.layout.separator else "row"
        return [f"{self.name(file)}, {unit} {line}" for file, line in found]

    def holding(self, text: str) -> list[str]:
        """The first place at which a cell, or the header, is `text`."""
        if text in self.columns:
            return [f"{self.name()}, header"]
        matching = f"list_filter({self.cells}, lambda cell: {trimmed('cell')} = {literal(text)})"
        return self.places(f"len({matching}) > 0")

    def refuse_long_rows(self) -> None:
        surplus = f"array_to_string(cells[{len(self.columns) + 1}:], '')"
        for place in self.places(f"{trimmed(surplus)} != ''") if self.listed else []:
            raise InputError(
                f"{place} has more cells than the header. Put a cell in double quotes if it holds "
                f"{self.layout.separator!r}, and give every column a name."
            )

    @cached_property
    def rows(self) -> str:
        """SQL for the rows of data: no title, header or empty row."""
        names = [f"c{i}" for i in range(len(self.columns))]
        if self.listed:
            cells = (f"cells[{i + 1}] AS {name}" for i, name in enumerate(names[:MOST_SQL_COLUMNS]))
            return f"(SELECT *, {', '.join(cells)} FROM {self._parse()})"
        if self.frame is not None:
            numbered = self.frame.set_axis(names, axis=1).assign(line=range(1, len(self.frame) + 1))
            self.workspace.db.register("frame", pa.table(_plain_types(numbered)))
            return "(SELECT *, 0 AS file FROM frame)"
        if self.layout.kind == "parquet":
            return f"""(FROM (SELECT *, file_index::INT, file_row_number + 1 FROM read_parquet(
                {paths_sql(self.files)}, hive_partitioning = false, union_by_name = true))
                AS renamed({", ".join(names)}, file, line))"""
        last = max(i for i, column in enumerate(self.columns) if column)
        # Trimming is slow, so CASE keeps it for the rows that may repeat the header.
        header = " AND ".join(
            f"{trimmed(f'c{i}')} = {literal(column)}"
            for i, column in enumerate(self.columns)
            if column and (i < 2 or i == last)
        )
        return f"""(SELECT *, file_index::INT AS file, NULL::BIGINT AS line FROM read_csv(
            {paths_sql([self.workspace.utf8(path) for path in self.files])},
            columns = {dict.fromkeys(names, "VARCHAR")}, delim = {literal(self.layout.separator)},
            auto_detect = false, header = true, quote = '"', escape = '"', compression = 'none',
            hive_partitioning = false, strict_mode = true)
            WHERE CASE WHEN c{last} IS NULL THEN coalesce({", ".join(names)}) IS NOT NULL
                WHEN contains(c{last}, {literal(self.columns[last])}) THEN ({header}) IS NOT TRUE
                ELSE true END)"""

    def _parse(self) -> str:
        """Read row by row, whatever each row's length, into an SQL table."""
        name = f"rows_{uuid.uuid4().hex}"
        self.workspace.db.execute(f"CREATE TABLE {name} (file INT, line BIGINT, cells VARCHAR[])")
        records = (
            (file, line, row)
            for file, path in enumerate(progress(self.files, "Reading files"))
            for line, row in _records(self.workspace, path, self.layout, self.frame)
        )
        while batch := list(islice(records, 1 + 500_000 // len(self.columns))):
            arrays = pa.table(list(zip(*batch, strict=True)), names=["file", "line", "cells"])
            self.workspace.db.from_arrow(arrays).insert_into(name)
        return name

    @cached_property
    def _plain_columns(self) -> list[str]:
        return [plain(column) for column in self.columns]


def open_tables(workspace: Workspace, source: Sequence[Path] | pd.DataFrame) -> list[Table]:
    """The tables in some files, less any file that is empty, or the one in a DataFrame."""
    if isinstance(source, pd.DataFrame):
        index = source.index
        labelled = any(index.names) or index.dtype.kind not in "iu" or index.isin(YEARS).all()
        frame = source.reset_index(allow_duplicates=True) if labelled else source
        names = ((str(n[-1]) or n[0]) if isinstance(n, tuple) else n for n in frame.columns)
        return [Table(workspace, Layout("frame", tuple(map(str, names))), [Path()], frame)]
    groups = defaultdict(list)
    for path in progress(source, "Opening files"):
        if layout := _layout(workspace, path):
            groups[layout].append(path)
        else:
            workspace.note(f"{workspace.name(path)} is empty.")
    return [Table(workspace, layout, paths) for layout, paths in groups.items()]


def _layout(workspace: Workspace, path: Path) -> Layout | None:
    if suffix(path) in PARQUET:
        try:
            return Layout("parquet", tuple(pq.read_schema(path).names))
        except pa.ArrowException:
            raise InputError(f"{workspace.name(path)} is not a whole Parquet file.") from None
    if suffix(path) in WORKBOOKS:
        heads = {"": list(islice(read_sheet(workspace, path), HEAD_ROWS))}
    else:
        with workspace.utf8(path).open(encoding="utf-8-sig", errors="replace", newline="") as text:
            head = "".join(islice(text, HEAD_ROWS))
        if head.count("\0") > len(head) / 4:
            raise workspace.undecodable(path)
        heads = {mark: list(split(io.StringIO(head, newline=""), mark)) for mark in SEPARATORS}
    if not any(
        cell.strip(BLANK + SEPARATORS) for row in next(iter(heads.values())) for cell in row
    ):
        return None
    named = [getattr(workspace.options, f"{role}_column") for role in NAMES if role != "tag"]
    named += workspace.options.tag_column
    known = KNOWN | {plain(name) for name in named if name}
    headers = {mark: _header(rows, known) for mark, rows in heads.items()}
    separator = max(headers, key=lambda mark: headers[mark][0])
    rows, at = heads[separator], headers[separator][1]
    if _lacks_corner(rows, known):
        return Layout("text", ("", *rows[0]), separator, 1)
    columns = tuple(cell.strip(BLANK) for cell in rows[at])
    if not separator:
        return Layout("workbook", columns, "", at + 1)
    # DuckDB takes a quote after a space for text, and counts the rows of a title in its own way.
    tidy = at == 0 and f'{separator} "' not in head
    return Layout("csv" if tidy and not workspace.tolerant else "text", columns, separator, at + 1)


def _header(rows: list[Row], known: set[str]) -> tuple[tuple[bool, float, int], int]:
    """How much `rows` look like a table, and which of them is its header."""
    filled = {at: sum(map(bool, row)) for at, row in enumerate(rows) if any(row)}
    if not filled:
        return (False, 0, 0), 0
    usual = median_high(filled.values())
    # The corner of a wide table may be blank.
    full = next(at for at, n in filled.items() if n + (not rows[at][0]) >= usual)
    names = [len(known.intersection(map(plain, row[:100]))) for row in rows[: full + 10]]
    at = names.index(max(names)) if max(names) > 1 else full
    width = len(rows[at])
    regular = sum(len(row) == width for row in rows[at:]) / len(rows) if width > 1 else 0
    return (names[at] > 1, regular, width), at


def _lacks_corner(rows: list[Row], known: set[str]) -> bool:
    """Whether the header has no cell for a column of row names, as R's write.table leaves it."""
    header, *body = rows
    names = {row[0] for row in body if len(row) == len(header) + 1 and row[0] and row[-1]}
    return len(header) > 2 and len(names) == len(body) > 1 and plain(body[0][0]) not in known


def split(lines: Iterable[str], separator: str) -> "csv._reader":  # type: ignore[name-defined]
    csv.field_size_limit(2**31 - 1)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def trimmed(text: str) -> str:
    """SQL for text without the blanks around it."""
    return f"trim({text}, {literal(BLANK[:-1])})"


def _plain_types(frame: pd.DataFrame) -> pd.DataFrame:
    """With text in place of Periods, categories and mixed objects, which DuckDB reads badly."""
    odd = frame.columns[[dtype.kind == "O" for dtype in frame.dtypes]]
    return frame.astype(dict.fromkeys(odd, "string")).reset_index(drop=True)


def _records(
    workspace: Workspace, path: Path, layout: Layout, frame: pd.DataFrame | None
) -> Iterator[tuple[int, Row]]:
    """Each row of data, with the line on which it starts."""
    if layout.separator:
        rows = _lines(workspace, path, layout.separator)
    elif layout.kind == "workbook":
        roles = ("text",) if workspace.options.text_column else ("count", "text")
        found = map(Table(workspace, layout, [path]).find, roles)
        counted = next((at for at in found if at is not None), None)
        rows = enumerate(read_sheet(workspace, path, counted), 1)
    else:
        values = pq.read_table(path).to_pandas(ignore_metadata=True) if frame is None else frame
        rows = enumerate((list(map(str, row)) for row in values.to_numpy(object, na_value="")), 1)
    header = list(layout.columns)
    for line, row in islice(rows, layout.skip, None):
        first = row[0].strip(BLANK) if row else ""
        if first == header[0] and [cell.strip(BLANK) for cell in row] == header:
            continue
        if len(row) < len(header) and _FOOTNOTE.match(first):
            workspace.note(f"Left out a footnote in {workspace.name(path)}.")
        elif first or "".join(row).strip(BLANK):
            yield line, row


def _lines(workspace: Workspace, path: Path, separator: str) -> Iterator[tuple[int, Row]]:
    with workspace.utf8(path).open(encoding="utf-8-sig", newline="") as text:
        reader, line = split(text, separator), 1
        try:
            for row in reader:
                yield line, row
                line = reader.line_num + 1
        except UnicodeDecodeError as error:
            if error.reason != "unexpected end of data":  # which a cut-off file has
                raise workspace.undecodable(path) from None
