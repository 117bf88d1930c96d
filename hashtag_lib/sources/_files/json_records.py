"""JSON and JSON Lines files as tables, with a row per record and a column per key."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import duckdb
import pyarrow as pa

from ...errors import InputError
from .finding import suffix
from .table import SAMPLE_ROWS, Table, as_text, inside, paths_in
from .unpacking import BLOCK
from .workspace import File, Workspace, literal, paths_sql

LONGEST_RECORD = 1 << 24  # bytes in a line, or in an item of a file that is one list
LARGEST_OBJECT = 100_000_000  # bytes in a file that is one object, and so is parsed whole
LINES, LIST, OBJECTS = "newline_delimited", "array", "unstructured"
# Where services put the records in a page of results. Of these, the first that is there counts.
PAGES = (
    *((f"{key}[*]",) for key in ("", "data", "statuses", "weibo", "feed", "posts", "tweets")),
    ("data.cards[*].mblog", "data.cards[*].card_group[*].mblog"),
    *((path,) for path in ("data.videos[*]", "data.children[*].data", "itemList[*]")),
    *((f"ig_{kind}_media[*]",) for kind in ("reels", "igtv", "archived_post")),
    *((key,) for key in ("data.legacy", "data", "tweet", "node")),
)


@dataclass(frozen=True)
class JsonTable(Table):
    """A field that starts with ^ is a path in the page round the record."""

    typed = True
    layout: str = LINES
    page: tuple[str, ...] = ()  # the paths to the records in each item of the file
    records: Sequence[dict[str, Any]] = field(default=(), compare=False)  # the first ones

    @property
    def by_lines(self) -> bool:
        return self.layout == LINES

    @cached_property
    def sample(self) -> list[list[str]]:
        return [[as_text(record.get(key)) for record in self.records] for key in self.columns]

    def select(self, fields: Iterable[str], melt: Sequence[int] = ()) -> tuple[str, dict[str, str]]:
        if melt:
            raise InputError(f"{self.files[0].name} is a wide table in JSON. Save it as CSV.")
        # A key that the first records lack may still come later.
        located = {}
        for name in fields:
            key = re.split(r"[.\[]", name)[0]
            at, path = self.locate(name) or (None, name[len(key) :])
            located[name] = key if at is None else self.columns[at], path
        around = [name for name in located if name[0] == "^"]
        types: dict[str, str] = {}
        for key, path in (located[name] for name in located if name not in around):
            kind = {"": "VARCHAR", "[*]": "VARCHAR[]"}.get(path, "JSON")
            types[key] = kind if types.get(key, kind) == kind else "JSON"
        cells, source = {}, _source(self.files, self.layout)
        for name, (key, path) in located.items():
            if key in types:
                cell = f"the_record.{_quoted(key)}"
                cells[name] = inside(cell, path) if types[key] == "JSON" else cell
        if self.page:
            # An item that holds no records stands for itself, so that it is accounted for.
            paths = [literal(f"$.{path}".replace("$.[", "$[")) for path in self.page]
            lists = (f"json -> {path}" if "*" in path else f"[json -> {path}]" for path in paths)
            records = f"unnest(coalesce(nullif(list_concat({', '.join(lists)}), []), [json]))"
            columns = [f"json_transform({records}, {literal(json.dumps(types))}) AS the_record"]
            columns += [f"{inside('json', '.' + name[1:])} AS {_quoted(name)}" for name in around]
            cells |= {name: _quoted(name) for name in around}
            rows = f"{', '.join(columns)} FROM read_json_objects({source})"
        else:
            shape = ", ".join(f"{_quoted(key)}: '{kind}'" for key, kind in types.items())
            reader = f"read_json({source}, records = true, columns = {{{shape}}})"
            rows = f"the_record FROM {reader} AS the_record"
        numbered = "file_index::INT AS file, row_number() OVER () AS line, 0 AS surplus"
        return f"(SELECT {numbered}, {rows})", cells

    def stream(self, query: str) -> Iterator[pa.RecordBatch]:
        try:
            yield from super().stream(query)
        except (duckdb.InvalidInputException, OSError) as error:
            blamed = [file for file in self.files if f'{file.path.absolute()}"' in str(error)]
            if not blamed:
                raise
            if "maximum_object_size" in str(error):
                raise InputError(
                    f"{blamed[0].name} is over the limit of {LONGEST_RECORD // 10**6} MB for a "
                    f"line or {LARGEST_OBJECT // 10**6} MB for a file that is one object. Save it "
                    "as JSON Lines, a record to a line."
                ) from None
            raise InputError(
                f"{blamed[0].name} is not whole JSON: it is cut off or damaged. Mend it, or move "
                "it away from the other files."
            ) from None

    def lists(self) -> list[str]:
        """The paths at which the records hold lists of other records."""
        found = (pair for record in self.records[:10] for pair in paths_in(record))
        return list(
            dict.fromkeys(
                path for path, value in found if "[" not in path and any(_at(value, "[*]"))
            )
        )


def open_json(
    workspace: Workspace, file: File, is_post: Callable[[dict], bool]
) -> JsonTable | None:
    """The table in a file of UTF-8, or None if it has no records.

    `is_post` tells from an item's fields that it is no page, whatever lists it holds.
    """
    if suffix(file.name) == ".js":  # X's archive has: window.YTD.tweets.part0 = [...]
        name, _, content = file.path.read_bytes().partition(b"=")
        if not name.startswith(b"window.YTD."):
            return None
        workspace.rewrite(file, content)
    table = JsonTable(workspace, (file,), (), layout=_layout(file))
    asked = workspace.options.records
    pages = [(asked.removesuffix("[*]") + end,) for end in ("[*]", "")] if asked else PAGES
    page: tuple[str, ...] = ()
    records: list[dict[str, Any]] = []
    for item in _items(table):
        if not page and (asked or not any(is_post(dict(paths_in(i))) for i in _at(item, ""))):
            page = next((at for at in pages if any(any(_at(item, path)) for path in at)), ())
        records += [record for path in page or [""] for record in _at(item, path)]
        if page == ("tweets[*]",) and "users" in item and not asked:
            file.passed_over = "the users and posts that other posts refer to"
        if len(records) >= SAMPLE_ROWS:
            break
    columns = tuple(dict.fromkeys(key for record in records[:SAMPLE_ROWS] for key in record))
    table = replace(table, columns=columns, page=page, records=records[:SAMPLE_ROWS])
    _heed_collector(workspace, file, next(_at(records[:1], "[*].collection"), {}))
    if asked and columns and not page:
        file.passed_over = f"nothing at records={asked!r}"
    return table if columns else None


def _heed_collector(workspace: Workspace, file: File, about: dict[str, Any]) -> None:
    """`hashtag-study collect` describes its own output in each record."""
    if isinstance(about.get("format"), int) and about["format"] > 1:
        raise InputError(f"{file.name} is from a newer hashtag-study. Upgrade to read it.")
    if refused := about.get("refused"):
        workspace.note(f"The collection lacks {refused} users who could not be collected.")


def _items(table: JsonTable) -> Iterator[Any]:
    query = f"""SELECT json(json) FROM read_json_objects({_source(table.files, table.layout)})
        WHERE json IS NOT NULL LIMIT {SAMPLE_ROWS}"""
    for batch in list(table.stream(query)):
        for text in batch[0]:
            with suppress(RecursionError):  # nested deeper than any post is
                yield json.loads(text.as_py())


def _layout(file: File) -> str:
    with file.path.open("rb") as stream:
        head = stream.read(BLOCK).removeprefix(b"\xef\xbb\xbf").strip()
    if head.startswith(b"[") and not re.search(rb"\]\s*\n\[", head):
        return LIST
    indented = re.match(rb"[\[{]\s*\n", head)
    one_object = suffix(file.name) == ".json" and not re.search(rb"\n[\[{]", head)
    return OBJECTS if indented or one_object else LINES


def _source(files: Sequence[File], layout: str) -> str:
    """The arguments with which DuckDB reads `files`. A bad line becomes a row of NULLs."""
    largest = max(file.path.stat().st_size for file in files)
    most = min(largest + BLOCK, LARGEST_OBJECT if layout == OBJECTS else LONGEST_RECORD)
    return (
        f"{paths_sql(files)}, format = '{layout}', ignore_errors = {layout == LINES}, "
        f"maximum_object_size = {most}, compression = 'none', hive_partitioning = false"
    )


def _at(value: Any, path: str) -> Iterator[dict[str, Any]]:
    """The records at `path`."""
    key, _, rest = path.partition(".")
    if name := key.removesuffix("[*]"):
        value = value.get(name) if isinstance(value, dict) else None
    items = [value]
    if key != name:
        items = value if isinstance(value, list) else []
    for item in items:
        if rest:
            yield from _at(item, rest)
        elif isinstance(item, dict):
            yield item


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
