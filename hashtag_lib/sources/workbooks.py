"""A workbook's sheet as rows of text cells."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import python_calamine

from ..errors import InputError
from .files import Workspace, suffix

Cell = tuple[int, int]


def read_sheet(workspace: Workspace, path: Path, counted: int | None = None) -> Iterator[list[str]]:
    """The rows of the chosen sheet. `counted` is the column of sizes or posts, if known."""
    wanted, merges = workspace.options.sheet, suffix(path) != ".ods"
    try:
        with python_calamine.load_workbook(path) as book:
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=merges)
                for name in book.sheet_names
            }
    except python_calamine.CalamineError as error:
        raise InputError(f"{workspace.name(path)} is not a whole workbook: {error}.") from None
    chosen = [name for name in sheets if (name == wanted if wanted else sheets[name].height)]
    chosen = [name for name in chosen if min(sheets[name].height, sheets[name].width) > 1] or chosen
    if len(chosen) > 1 or (wanted and not chosen):
        raise InputError(
            f"{workspace.name(path)} has the sheets {', '.join(map(repr, sheets))}. "
            f"Choose one, as in sheet={next(iter(sheets))!r}."
        )
    if not chosen:
        return
    sheet = sheets[chosen[0]]
    rows: list[list] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    _unmerge(rows, sheet.merged_cell_ranges if merges else [], counted)
    for row in rows:
        yield [_typed(cell) if type(cell) is float else str(cell) for cell in row]


def _unmerge(rows: list[list], merged: Iterable[tuple[Cell, Cell]], counted: int | None) -> None:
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
