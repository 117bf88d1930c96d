"""JSON and JSON Lines files as tables, with a row per post and a column per path."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import duckdb

from .._parallel import progress
from ..errors import InputError
from .columns import NAMES, plain
from .coverage import listed
from .files import BLOCK, Workspace, literal, paths_sql, suffix
from .formats import ANY, PAGES, ROLES, Format, recognise
from .tables import Layout, Table

SAMPLE_POSTS = 100
LONGEST_RECORD = 1 << 24  # bytes in a line, or in an item of a file that is one list
LARGEST_OBJECT = 100_000_000  # bytes in a file that is one object, and so is parsed whole
LINES, LIST, OBJECTS = "newline_delimited", "array", "unstructured"

# The keys that lead to a value. A key that ends in [*] stands for each item of its list.
Keys = tuple[str, ...]


@dataclass(frozen=True)
class Documents(Table):
    """Files of one format, whose `layout.kind` is LINES, LIST or OBJECTS."""

    format: Format = ANY
    paths: tuple[Keys, ...] = ()
    page: tuple[str, ...] = ()  # one of PAGES, if a record holds several posts

    @property
    def described(self) -> str:
        return described(self.workspace, self.files[0])

    def cell(self, position: int) -> str:
        first, *rest = self.paths[position]
        key = first.removesuffix("[*]")
        steps = first[len(key) :] + "".join(
            "." + (step if step.endswith("[*]") else json.dumps(step, ensure_ascii=False))
            for step in rest
        )
        column = _quoted(f".{key}")  # the dot keeps a key apart from our own columns
        return f"({column} ->> {literal('$' + steps)})" if steps else f"{column}::VARCHAR"

    @cached_property
    def rows(self) -> str:
        types = {
            first.removesuffix("[*]"): "JSON" if rest or first.endswith("[*]") else "VARCHAR"
            for first, *rest in self.paths  # sorted, so that a key's deeper paths come last
        }
        reader = _reader(self.workspace, self.files, self.layout.kind)
        columns = ", ".join(f"post.{_quoted(key)} AS {_quoted('.' + key)}" for key in types)
        if self.page:
            # A record that holds no posts stands for itself, so that it is accounted for.
            paths = [f"$.{path}".replace("$.[", "$[") for path in self.page]
            lists = (
                f"json -> '{path}'" if "*" in path else f"[json -> '{path}']" for path in paths
            )
            posts = f"unnest(coalesce(nullif(list_concat({', '.join(lists)}), []), [json]))"
            records = f"""(SELECT file_index, json_transform({posts}, {literal(json.dumps(types))})
                AS post FROM read_json_objects({reader}))"""
        else:
            shape = ", ".join(f"{_quoted(key)}: '{kind}'" for key, kind in types.items())
            records = f"read_json({reader}, records = true, columns = {{{shape}}}) AS post"
        return f"(SELECT file_index::INT AS file, {columns} FROM {records})"


def open_documents(workspace: Workspace, files: Sequence[Path]) -> list[Documents]:
    """The files that hold posts, grouped by format. A note names any other."""
    named = {
        plain(name) for role in ROLES if (name := getattr(workspace.options, f"{role}_column"))
    }
    usual = named.union(*(NAMES[role] for role in ROLES))
    groups = defaultdict(list)
    for file in progress(files, "Opening files"):
        kind = _kind(workspace, file)
        page, sample = _sample(workspace, file, kind)
        _check_collection(workspace, file, sample)
        values = _values(sample)
        known = recognise({".".join(keys) for post in sample for keys, _ in _fields(post)})
        if known is ANY and not {*named, *NAMES["text"]}.intersection(map(plain, values)):
            workspace.note(f"{workspace.name(file)} has no text of posts, and is left out.")
            continue
        wanted = usual if known is ANY else named
        paths = {field.lower(): tuple(field.split(".")) for field in known.fields}
        paths |= {
            n.lower(): v for n, v in values.items() if plain(n) in wanted or n.lower() in paths
        }
        groups[kind, known, tuple(sorted(paths.values())), page].append(file)
    return [
        Documents(workspace, Layout(kind, tuple(map(".".join, at))), members, None, known, at, page)
        for (kind, known, at, page), members in groups.items()
    ]


def described(workspace: Workspace, file: Path) -> str:
    fields = _values(_sample(workspace, file, _kind(workspace, file))[1])
    shown = f"the fields {listed([*map(repr, fields)], 12)}" if fields else "no fields"
    return f"{workspace.name(file)} has {shown}"


@contextmanager
def plain_errors(workspace: Workspace, files: Sequence[Path]) -> Iterator[None]:
    """Turn DuckDB's complaint about a JSON file into a message for the user."""
    try:
        yield
    except duckdb.InvalidInputException as error:
        blamed = [file for file in files if f'{workspace.utf8(file).absolute()}"' in str(error)]
        if "maximum_object_size" in str(error) and blamed:
            raise InputError(
                f"{workspace.name(blamed[0])} is over the limit of {LONGEST_RECORD // 10**6} MB "
                f"for a line or {LARGEST_OBJECT // 10**6} MB for a file that is one object. "
                "Save it as JSON Lines, a post to a line."
            ) from None
        if "JSON" in str(error) and blamed:
            raise InputError(
                f"{workspace.name(blamed[0])} is not whole JSON: it is cut off or damaged. "
                "Mend it, or move it away from the other files."
            ) from None
        raise


def _kind(workspace: Workspace, file: Path) -> str:
    with workspace.utf8(file).open("rb") as stream:
        head = stream.read(BLOCK).removeprefix(b"\xef\xbb\xbf").strip()
    if head.startswith(b"[") and not re.search(rb"\]\s*\n\[", head):
        return LIST
    indented = re.match(rb"[\[{]\s*\n", head)
    return (
        OBJECTS
        if indented or (suffix(file) == ".json" and not re.search(rb"\n[\[{]", head))
        else LINES
    )


def _reader(workspace: Workspace, files: Sequence[Path], kind: str) -> str:
    """The arguments with which DuckDB reads `files`. A bad line becomes a row of NULLs."""
    texts = [workspace.utf8(file) for file in files]
    largest = max(text.stat().st_size for text in texts)
    most = min(largest + BLOCK, LARGEST_OBJECT if kind == OBJECTS else LONGEST_RECORD)
    return (
        f"{paths_sql(texts)}, format = '{kind}', ignore_errors = {kind == LINES}, "
        f"maximum_object_size = {most}, compression = 'none', hive_partitioning = false"
    )


def _sample(workspace: Workspace, file: Path, kind: str) -> tuple[tuple[str, ...], list[Any]]:
    """The kind of page in the file, if any, and its first posts."""
    with plain_errors(workspace, [file]):
        records = workspace.all(
            f"SELECT json(json) FROM read_json_objects({_reader(workspace, [file], kind)}) "
            f"WHERE json IS NOT NULL LIMIT {SAMPLE_POSTS}"
        )
    page: tuple[str, ...] = ()
    posts: list[Any] = []
    for (text,) in records:
        record = None
        with suppress(RecursionError):  # nested deeper than any post is
            record = json.loads(text)
        held = ((at, [post for path in at for post in _at(record, path)]) for at in PAGES)
        at, inside = next((pair for pair in held if pair[1]), ((), list(_at(record, ""))))
        page, posts = page or at, posts + inside
        if len(posts) >= SAMPLE_POSTS:
            break
    return page, posts[:SAMPLE_POSTS]


def _check_collection(workspace: Workspace, file: Path, sample: Sequence[Any]) -> None:
    """Heed what `hashtag-study collect` says of its own output."""
    about = next(_at(sample[:1], "[*].collection"), {})
    if isinstance(about.get("format"), int) and about["format"] > 1:
        raise InputError(
            f"{workspace.name(file)} is from a newer hashtag-study. Upgrade to read it."
        )
    if refused := about.get("refused"):
        workspace.note(f"{workspace.name(file)} lacks {refused} users who could not be collected.")


def _at(value: Any, path: str) -> Iterator[dict[str, Any]]:
    """The objects at `path`."""
    key, _, rest = path.partition(".")
    if name := key.removesuffix("[*]"):
        value = value.get(name) if isinstance(value, dict) else None
    for item in value if key != name and isinstance(value, list) else [value] * (key == name):
        if rest:
            yield from _at(item, rest)
        elif isinstance(item, dict):
            yield item


def _values(posts: Sequence[Any]) -> dict[str, Keys]:
    return {".".join(keys): keys for post in posts for keys, leaf in _fields(post) if leaf}


def _fields(record: dict[str, Any], above: Keys = ()) -> Iterator[tuple[Keys, bool]]:
    """Each path of up to three keys, and whether a plain value lies there."""
    for key, value in record.items():
        yield (*above, key), not isinstance(value, dict | list)
        if isinstance(value, dict) and len(above) < 2:
            yield from _fields(value, (*above, key))


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
