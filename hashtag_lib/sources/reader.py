"""Files or a DataFrame to a panel, in two steps.

One look at the first rows decides what a row is and what each column means, or stops and asks.
One pass then counts. The panel keeps the outcome of the look as its `Reading`.
"""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import duckdb
import pandas as pd
import pyarrow as pa

from ..errors import InputError
from ..panel import Panel
from ..reading import Reading, TableReading, listed
from . import stored
from ._counts import cells
from ._counts.table_layout import CountLayout
from ._files.column_names import plain, plural
from ._files.finding import JSON, PARQUET, WORKBOOKS, suffix
from ._files.json_records import JsonTable, open_json
from ._files.table import Table
from ._files.text_tables import open_text
from ._files.typed_tables import open_frame, open_parquet
from ._files.unpacking import decode, unpacked
from ._files.workbooks import open_sheet
from ._files.workspace import File, Workspace
from ._look import Layout, hide_users, look
from ._posts import looking, tally
from ._posts.formats import recognise
from .options import COUNT_OPTIONS, PANEL_OPTIONS, POST_OPTIONS, ReadOptions


def read_files(source: Sequence[Path] | pd.DataFrame, options: ReadOptions) -> Panel:
    """The panel in some files or a DataFrame, before the options that apply to any panel."""
    paths = [] if isinstance(source, pd.DataFrame) else source
    if kept := [path for path in paths if path.suffix in PARQUET and stored.is_stored(path)]:
        if len(paths) > 1:
            raise InputError(f"{kept[0].name} is a stored panel. Load it alone, or move it away.")
        options.allow(PANEL_OPTIONS, "a stored panel, which is already counted")
        return stored.read_panel(kept[0])
    with Workspace(options) as workspace:
        try:
            if isinstance(source, pd.DataFrame):
                tables: list[Table] = [open_frame(workspace, source)]
                files = list(tables[0].files)
            else:
                files = unpacked(workspace, paths)
                tables = _tables(workspace, files)
            layouts = look(tables, files, _title(paths))
            _refuse_absent_values([layout.table for layout in layouts], options)
            private = hide_users(layouts, files)
            panel = _count(layouts, options)
        except (
            duckdb.InvalidInputException,
            duckdb.DataError,
            pa.ArrowException,
            OSError,
        ) as error:
            reason = str(error).splitlines()[0].split("Error: ")[-1]
            refusal = workspace.refusal or InputError(f"{_title(paths)} cannot be read. {reason}")
            raise refusal from None
    reading = _reading(layouts, files, panel.step, private)
    about = replace(
        panel.source,
        title="posts" if private else _title(paths),
        notes=(*workspace.notes, *panel.source.notes),
        reading=reading,
    )
    return replace(panel, source=about)


def _tables(workspace: Workspace, files: list[File]) -> list[Table]:
    """The files' tables, joined where they have one header."""
    groups: dict[object, list[Table]] = {}
    for file in files:
        table = None if file.passed_over else _open(workspace, file)
        if table is None or file.passed_over:
            file.passed_over = file.passed_over or "no rows of data"
        elif isinstance(table, JsonTable):
            key = table.layout, table.page, frozenset(table.columns), recognise(table.fields)
            groups.setdefault(key, []).append(table)
        else:
            groups.setdefault(replace(table, files=()), []).append(table)
    return [
        replace(group[0], files=tuple(table.files[0] for table in group))
        for group in groups.values()
    ]


def _open(workspace: Workspace, file: File) -> Table | None:
    kind = suffix(file.name)
    if kind in PARQUET:
        return open_parquet(workspace, file)
    if kind in WORKBOOKS:
        return open_sheet(workspace, file)
    decode(workspace, file)
    with file.path.open("rb") as stream:
        is_json = kind in JSON or stream.read(2) in (b'{"', b"[{")
    return open_json(workspace, file, looking.is_post) if is_json else open_text(workspace, file)


def _refuse_absent_values(tables: list[Table], options: ReadOptions) -> None:
    """A misspelt value in `where` would pass unnoticed beside a right one."""
    for name, values in (options.where or {}).items():
        absent = list(values) if len(values) > 1 else []
        for table in tables:
            field = table.named(name, "where")
            absent = [value for value in absent if value not in table.fields.get(field, ())]
            held = table.holding(field, absent) if absent else ()
            absent = [value for value in absent if value not in held]
        if absent:
            raise InputError(
                f"where names {listed(map(repr, absent))}, which no row has in {name!r}. Check "
                "the spelling and case, or remove it."
            )


def _count(layouts: list, options: ReadOptions) -> Panel:
    if isinstance(layouts[0], CountLayout):
        options.allow(PANEL_OPTIONS | COUNT_OPTIONS, "a count table")
        return cells.count(layouts)
    options.allow(PANEL_OPTIONS | POST_OPTIONS, "posts or sightings")
    return tally.count(layouts)


def _reading(layouts: list[Layout], files: list[File], period: str, private: bool) -> Reading:
    alike: dict[str, TableReading] = {}
    for table in (layout.reading for layout in layouts):
        key = repr(replace(table, files=(), columns=dict(sorted(table.columns.items()))))
        earlier = alike[key].files if key in alike else ()
        alike[key] = replace(table, files=(*earlier, *table.files))
    first = layouts[0]
    options = first.table.workspace.options
    if isinstance(first, CountLayout):
        series = plural(first.tags[0]) if first.tags else "series"
        size = first.count or options.count_column or "size"
        size = "count" if plain(size) in ("n", "cnt", "num") else size
    else:
        series = "hashtags" if first.hashtags else plural(first.roles["tag"])
        size = "sightings" if first.sightings and options.count == "posts" else options.count
    passed_over = {str(file): file.passed_over for file in files if file.passed_over}
    where = options.where or {}
    return Reading(tuple(alike.values()), passed_over, period, series, size, where, private)


def _title(paths: Sequence[Path]) -> str:
    if len(paths) < 2:
        return paths[0].name if paths else "DataFrame"
    return Path(os.path.commonpath([path.resolve() for path in paths])).name or "data"
