"""Text files of delimited cells: where the header is, and the rows below it."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from statistics import median_high

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from ...errors import InputError
from .column_names import BLANK, KNOWN, NAMES, plain
from .table import Row, Table, part
from .unpacking import undecodable
from .workspace import File, Workspace

SEPARATORS = ",\t;|"
HEAD_ROWS = 60
LONGEST_ROW = 1 << 22  # bytes
_EUROSTAT = re.compile(r"(?i)\w,\w+\\time")
_FOOTNOTE = re.compile(r"(?i)(sources?|notes?|quelle|注|(资料|数据)?来源) ?[:：]")


class TextTable(Table):
    def read(self, file: File, positions: Sequence[int]) -> Iterator[pa.Table]:
        for rows in self._parts(file, positions):
            yield without_clutter(self, rows, positions)

    def _parts(self, file: File, positions: Sequence[int]) -> Iterator[pa.Table]:
        """Arrow parses the rows that fit the header, and hands over the text of the others."""
        uneven: dict[int, str] = {}  # by line

        def set_aside(row: arrow_csv.InvalidRow) -> str:
            uneven[row.number] = row.text
            return "skip"

        last = 0
        for batch in self._parse(file, positions, set_aside):
            lines = np.arange(last + 1, last + 1 + len(batch) + len(uneven))
            lines = lines[~np.isin(lines, list(uneven))][: len(batch)]
            last = int(lines.max(initial=last))
            rows = part(lines, dict(zip(positions, batch.columns, strict=True)))
            if among := {line: uneven.pop(line) for line in list(uneven) if line < last}:
                rows = pa.concat_tables([rows, self._evened(among, positions)]).sort_by("line")
            yield rows
        if uneven:
            yield self._evened(uneven, positions)

    def _parse(self, file: File, positions: Sequence[int], set_aside: object) -> Iterator[pa.Table]:
        names = [f"c{at}" for at in range(len(self.columns))]
        wanted = [names[at] for at in positions]
        # A file may be cut off within a character.
        decoder = codecs.getincrementaldecoder("utf-8")("ignore")
        decoder.decode(file.tail(3))
        with pa.OSFile(str(file.path)) as source:
            try:
                yield from arrow_csv.open_csv(
                    source.get_stream(0, source.size() - len(decoder.getstate()[0])),
                    arrow_csv.ReadOptions(
                        use_threads=False,
                        block_size=max(LONGEST_ROW, 100 * len(names)),
                        column_names=names,
                    ),
                    arrow_csv.ParseOptions(
                        delimiter=self.separator,
                        newlines_in_values=True,
                        ignore_empty_lines=False,
                        invalid_row_handler=set_aside,
                    ),
                    arrow_csv.ConvertOptions(
                        column_types=dict.fromkeys(wanted, pa.string()), include_columns=wanted
                    ),
                )
            except pa.ArrowInvalid as error:
                if "straddl" not in str(error):
                    raise undecodable(self.workspace, file) from None
                raise InputError(
                    f"{file.name} has a row of over {LONGEST_ROW // 10**6} MB, as when a quote "
                    'opens a cell by mistake. Remove it, or write it as "" inside a quoted cell.'
                ) from None

    def _evened(self, texts: dict[int, str], positions: Sequence[int]) -> pa.Table:
        width, rows = len(self.columns), {}
        for line, text in texts.items():
            row = next(split([text], self.separator))
            if len(row) < width and _FOOTNOTE.match(row[0]):
                continue
            row = self.mend(self.columns, row) if self.mend else row
            rows[line] = row if "".join(row[width:]).strip(BLANK) else row[:width]
        return rows_as_part(rows, width, positions)


def rows_as_part(rows: dict[int, Row], width: int, positions: Sequence[int]) -> pa.Table:
    """Rows of any length, by line."""
    columns = {
        at: pa.array([row[at] if at < len(row) else "" for row in rows.values()], pa.string())
        for at in positions
    }
    return part(list(rows), columns, [len(row) - width for row in rows.values()])


def without_clutter(table: Table, rows: pa.Table, positions: Sequence[int]) -> pa.Table:
    """Less the title, the header, any repeat of it, and empty rows."""
    kept = rows["line"].to_numpy() > table.skip
    clutter = np.flatnonzero(kept)
    for at in positions:
        if len(clutter):
            cells = pc.utf8_trim(rows[f"c{at}"].take(clutter), BLANK)
            blank = pc.or_(pc.equal(cells, ""), pc.equal(cells, table.columns[at]))
            clutter = clutter[blank.to_numpy()]
    kept[clutter] = False
    return rows if kept.all() else rows.filter(kept)


def open_text(workspace: Workspace, file: File) -> TextTable | None:
    """The table in a file of UTF-8, or None if it is empty."""
    with file.path.open(encoding="utf-8-sig", errors="replace", newline="") as stream:
        head = "".join(islice(stream, HEAD_ROWS))
    if head.count("\0") > len(head) / 4:
        raise undecodable(workspace, file)
    if not head.strip(BLANK + SEPARATORS):
        return None
    heads = {mark: list(split(io.StringIO(head, newline=""), mark)) for mark in SEPARATORS}
    headers = {mark: find_header(workspace, rows) for mark, rows in heads.items()}
    separator = max(headers, key=lambda mark: headers[mark][0])
    if eurostat := re.search(rf"{_EUROSTAT.pattern}\w* *([\t;])", head):
        separator = eurostat[1]  # though its commas may outnumber these
    rows, at = heads[separator], headers[separator][1]
    if any(map(_EUROSTAT.search, rows[at])):
        # One cell holds several columns, such as the unit, the sex and the country.
        cell, text = rf'"[^"]*"|[^{separator}\n]+', file.path.read_text("utf-8-sig", "replace")
        text = re.sub(cell, lambda found: _apart(found[0], separator), text)
        workspace.rewrite(file, text.encode())
        return open_text(workspace, file)
    if re.search(rf'[{separator}] +"[^"]*" *([{separator}]|\r|\n)', head):
        # Arrow would take a quote after a space for text.
        spaced = rf'([{separator}]) +"(?!"[^{separator}\r\n])'.encode()
        workspace.rewrite(file, re.sub(spaced, rb'\1"', file.path.read_bytes()))
    if _lacks_corner(rows):
        return TextTable(workspace, (file,), ("", *rows[0]), separator, 1)
    return TextTable(workspace, (file,), tuple(c.strip(BLANK) for c in rows[at]), separator, at + 1)


def _apart(cell: str, separator: str) -> str:
    """Eurostat's codes as cells of their own. In a size, a comma may be a decimal mark."""
    bare = cell.strip('" ')
    return cell if re.fullmatch(r"[\d,.]+( .*)?", bare) else bare.replace(",", separator)


def find_header(workspace: Workspace, rows: list[Row]) -> tuple[tuple[bool, float, int], int]:
    """How much `rows` look like a table, and which of them is its header.

    That is the row with the most usual names, or else the first that is as full as most rows are.
    """
    known = KNOWN | {plain(name) for role in NAMES for name in workspace.options.named(role)}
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


def _lacks_corner(rows: list[Row]) -> bool:
    """Whether the header has no cell for a column of row names, as R's write.table leaves it."""
    header, *body = rows
    names = {row[0] for row in body if len(row) == len(header) + 1 and row[0] and row[-1]}
    if len(header) <= 2 or len(body) <= 1 or len(names) < len(body):
        return False
    # Row names are 1, 2, 3 or labels, and not the long ids under a heading such as "id".
    return plain(body[0][0]) not in KNOWN and not re.match(r"\d{15}", body[0][0])


def split(lines: Iterable[str], separator: str) -> Iterator[Row]:
    csv.field_size_limit(2**31 - 1)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)
