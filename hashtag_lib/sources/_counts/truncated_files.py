"""Count files that stop short."""

import io
import re
from collections.abc import Iterator, Sequence
from statistics import median

from ...errors import InputError
from .._files.table import Row
from .._files.text_tables import split
from .._files.workspace import File
from .table_layout import CountLayout

TAIL = 1 << 20


def trim_cut_files(layouts: Sequence[CountLayout]) -> Iterator[tuple[File, bool]]:
    """Point each cut-off file at a copy without its broken line. Say if the cut is in a period."""
    files = {file: each for each in layouts if each.table.separator for file in each.table.files}
    open_ended = [file for file in files if file.open_ended]
    sizes = {file: file.path.stat().st_size for file in files}
    usual = median(sizes.values()) if len(open_ended) < len(files) / 2 else 0
    for file in open_ended:
        layout, tail = files[file], file.tail(TAIL)
        *whole, broken = (tail + b".").splitlines()[-3:]
        text = b"\n".join([*whole, broken[:-1] or b" "]).decode(errors="replace")
        *rows, last = split(io.StringIO(text), layout.table.separator)
        if rows and (file.broken or _stops_short(layout, rows[-1], last)):
            whole_lines = file.path.read_bytes()[: sizes[file] - len(broken) + 1]
            layout.table.workspace.rewrite(file, whole_lines)
            at = [layout.table.columns.index(name) for name in layout.time]
            periods = {tuple(row[i] for i in at if i < len(row)) for row in rows}
            yield file, not layout.labels and len(periods) == 1
        elif rows and sizes[file] + 500 < 0.8 * usual:
            raise InputError(
                f"{file.name} is short and alone lacks its last line end, so it may be cut off. If "
                "it is whole, add one. If not, move it away, and its period will be missing."
            )


def _stops_short(layout: CountLayout, before: Row, last: Row) -> bool:
    columns = layout.table.columns
    if len(last) != len(before):
        return len(last) < min(len(before), len(columns)) and any(last)
    final = columns[min(len(last), len(columns)) - 1]
    if final in layout.time:  # 2021-03-1 is a date, but not after 2021-03-12
        dated = re.search(r"\d\D+\d|\d{4}", before[-1])
        return bool(dated) and before[-1] != last[-1] and before[-1].startswith(last[-1])
    return final == layout.count and not last[-1] and bool(before[-1])
