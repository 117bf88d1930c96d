"""`load`: the one way in, for every kind of input."""

import difflib
import os
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd

from .._checking import typed
from ..errors import InputError
from ..panel import Panel
from . import counts, files, stored
from .numbers import Misread
from .options import COUNT_OPTIONS, PANEL_OPTIONS, POST_OPTIONS, ReadOptions
from .reshaping import reshaped
from .tables import Table, open_tables

Location = str | os.PathLike[str]


def load(
    data: Location | Sequence[Location] | pd.DataFrame | pd.Series | Panel, **options: Any
) -> Panel:
    """A panel from a named set, file, folder, glob, list of files, DataFrame or Panel.

    Files and DataFrames hold counts or posts. The panel covers the whole input unless `start` or
    `end` is given. The options are the fields of `ReadOptions`.
    """
    from . import public, synthetic

    chosen = ReadOptions(**typed(ReadOptions, options, "option"))
    if isinstance(data, Panel):
        chosen.allow(PANEL_OPTIONS, "a panel, which is already counted")
        panel = data
    elif isinstance(data, pd.DataFrame | pd.Series):
        panel = read_files(pd.DataFrame(data), chosen)
    elif isinstance(data, str) and data == synthetic.NAME:
        chosen.allow(PANEL_OPTIONS | POST_OPTIONS, synthetic.NAME)
        panel = synthetic.read(chosen)
    elif isinstance(data, str) and data in public.NAMES:
        chosen.allow(PANEL_OPTIONS | {"duplicates"}, data)
        panel = public.read(data, chosen)
    else:
        panel = read_files(_paths(data, [synthetic.NAME, *public.NAMES]), chosen)
    return reshaped(panel, chosen)


def read_files(source: Sequence[Path] | pd.DataFrame, options: ReadOptions) -> Panel:
    """The panel in some files or a DataFrame, before the options that apply to any panel."""
    paths = [] if isinstance(source, pd.DataFrame) else source
    if kept := [p for p in paths if files.suffix(p) in files.PARQUET and stored.is_stored(p)]:
        if len(paths) > 1:
            raise InputError(f"{kept[0].name} is a stored panel. Load it alone, or move it away.")
        options.allow(PANEL_OPTIONS, "a stored panel, which is already counted")
        return stored.read_panel(kept[0])
    try:
        return _read(source, paths, options)
    except OSError as error:
        raise InputError(f"{_title(paths)} cannot be read. {error}") from None


def _read(
    source: Sequence[Path] | pd.DataFrame,
    paths: Sequence[Path],
    options: ReadOptions,
    tolerant: bool = False,
) -> Panel:
    from . import posts

    documents = [path for path in paths if files.suffix(path) in files.DOCUMENTS]
    tabular = [path for path in paths if path not in documents] if paths else source
    with files.Workspace(options, paths, tolerant) as workspace:
        tables = open_tables(workspace, tabular)
        try:
            tables = _with_rows(tables)
            if not tables and not documents:
                raise InputError(f"{_title(paths)} holds no rows of data.")
            tables, counted = _of_one_kind(
                tables, [posts.holds_posts(t) for t in tables], documents
            )
            if counted:
                options.allow(PANEL_OPTIONS | COUNT_OPTIONS, "a count table")
                panel = counts.read(tables)
            else:
                options.allow(PANEL_OPTIONS | POST_OPTIONS, "posts")
                panel = posts.read(workspace, tables, documents)
        except Misread as error:
            places = (place for table in tables for place in table.holding(error.text))
            raise InputError(f"{next(places, _title(paths))}: {error}") from None
        except (
            duckdb.InvalidInputException,
            duckdb.DataError,
            duckdb.IOException,
            OSError,
        ) as error:
            if any(table.layout.kind == "csv" for table in tables):
                return _read(source, paths, options, tolerant=True)
            reason = str(error).splitlines()[0].split("Error: ")[-1]
            raise InputError(f"{_title(paths)} cannot be read. {reason}") from None
    notes = (*workspace.shareable_notes(), *panel.source.notes)
    one_user = workspace.names_are_private and len({path.stem for path in paths}) == 1
    title = "posts" if one_user else _title(paths)
    return replace(panel, source=replace(panel.source, notes=notes, title=title))


def _with_rows(tables: list[Table]) -> list[Table]:
    for table in tables:
        if not table.sample:
            table.workspace.note(f"{table.name()} has no rows of data.")
    return [table for table in tables if table.sample]


def _of_one_kind(
    tables: list[Table], of_posts: list[bool], documents: Sequence[Path]
) -> tuple[list[Table], bool]:
    """The tables to read, and whether they hold counts. Crawlers save a table of users too."""
    if not documents and not any(of_posts):
        return tables, True
    for table in compress(tables, [not held for held in of_posts]):
        if table.find("count") is not None and table.find("tag") is not None:
            raise InputError(
                f"The input mixes posts or JSON files with counts: {table.described}. "
                'Choose one kind of file with a glob, such as "folder/*.csv".'
            )
        table.workspace.note(f"Left out {table.name()}, which holds no posts.")
    return list(compress(tables, of_posts)), False


def _paths(data: Location | Sequence[Location], names: Collection[str]) -> list[Path]:
    patterns: Sequence[Any] = data if isinstance(data, list | tuple) else [data]
    if not patterns or not all(isinstance(p, str | os.PathLike) and p for p in patterns):
        raise InputError("Give a name, file, folder, glob, list of files, DataFrame or Panel.")
    found: dict[Path, Path] = {}
    for pattern in patterns:
        if not (matches := files.find(pattern)):
            near = difflib.get_close_matches(str(pattern), names, 1)
            hint = f"Did you mean {near[0]}?" if near else f"The named sets are {', '.join(names)}."
            raise InputError(f"No data file was found at {pattern}. {hint}")
        found |= {match.resolve(): match for match in matches}
    return list(found.values())


def _title(paths: Sequence[Path]) -> str:
    if len(paths) < 2:
        return paths[0].name if paths else "DataFrame"
    return Path(os.path.commonpath([path.resolve() for path in paths])).name or "data"
