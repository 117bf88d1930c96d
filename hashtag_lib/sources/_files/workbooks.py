"""A workbook's sheet as a table."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook

from ...errors import InputError
from .column_names import BLANK, NAMES, plain
from .finding import suffix
from .table import Row, Table
from .text_tables import HEAD_ROWS, find_header, rows_as_part, without_clutter
from .workspace import File, Workspace


class SheetTable(Table):
    def read(self, file: File, positions: Sequence[int]) -> Iterator[pa.Table]:
        options, names = self.workspace.options, [plain(name) for name in self.columns]
        wanted = options.named("text") + options.named("count") or NAMES["count"] + NAMES["text"]
        counted = next((names.index(plain(name)) for name in wanted if plain(name) in names), None)
        rows = dict(enumerate(_rows(self.workspace, file, counted), 1))
        yield without_clutter(self, rows_as_part(rows, len(self.columns), positions), positions)


def open_sheet(workspace: Workspace, file: File) -> SheetTable | None:
    """The table in a workbook, or None if it is empty."""
    rows = list(islice(_rows(workspace, file), HEAD_ROWS))
    if not any(map(any, rows)):
        return None
    _, at = find_header(workspace, rows)
    return SheetTable(workspace, (file,), tuple(c.strip(BLANK) for c in rows[at]), skip=at + 1)


def _rows(workspace: Workspace, file: File, counted: int | None = None) -> Iterator[Row]:
    """The rows of the chosen sheet. `counted` is the column of sizes or posts, if known."""
    merges = suffix(file.name) != ".ods"
    try:
        with file.path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=merges)
                for name in book.sheet_names
            }
    except CalamineError as error:
        raise InputError(f"{file.name} is not a whole workbook: {error}.") from None
    wanted = workspace.options.sheet
    chosen = [name for name in sheets if (name == wanted if wanted else sheets[name].height)]
    if len(chosen) > 1 or (wanted and not chosen):
        largest = max(sheets, key=lambda name: sheets[name].height * sheets[name].width)
        raise InputError(
            f"{file.name} has the sheets {', '.join(map(repr, sheets))}. "
            f"Choose one, as in sheet={largest!r}."
        )
    for name in chosen:
        rows: list[list] = sheets[name].to_python(skip_empty_area=False, preserve_errors=True)
        _unmerge(rows, (merges and sheets[name].merged_cell_ranges) or [], counted)
        for row in rows:
            yield [_typed(cell) if type(cell) is float else str(cell) for cell in row]


def _unmerge(rows: list[list], merged: list, counted: int | None) -> None:
    """Copy each merged cell down its rows, but for rows that only continue the one above.

    Those have no cell of their own, or share the size or post in the column `counted`.
    """
    above: dict[int, dict[int, object]] = defaultdict(dict)
    for (top, left), (bottom, right) in merged:
        for at in range(top + 1, min(bottom + 1, len(rows))):
            if left == right < len(rows[0]):
                above[at][left] = rows[top][left]
    for at, cells in above.items():
        if counted not in cells and any(cell != "" for cell in rows[at]):
            rows[at] = [cells.get(column, own) for column, own in enumerate(rows[at])]


def _typed(number: float) -> str:
    """A workbook's number as text that cannot be taken for 1.234 with a thousands mark."""
    text = str(number).removesuffix(".0")
    return text + "0" if text[-4:-3] == "." and "e" not in text else text
