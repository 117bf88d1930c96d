"""A cell of tags: a list as any program writes one, text with separators, or one value."""

import ast
import json
import re
from contextlib import suppress
from typing import NamedTuple

from ...errors import InputError
from .._files.column_names import BLANK, HASHTAG_LISTS, NOTHING, TAG_LISTS, plain
from .._files.table import Table
from .._files.workspace import literal

SEPARATORS = {"bar": "|", "semicolon": ";；", "comma": ",，、", "space": " \u3000"}
_NO_TAGS = (*NOTHING, "[None]", "[none]")  # the last two as YouTube's tables have it
_CELL = f"if(strlen({{@tag}}) < 7 AND {{@tag}} IN {_NO_TAGS}, NULL, {{@tag}})"
_LIST = r"(?s)(c\(|[\[{]).*[\])}]|\(.*,.*\)|character\(0\)"  # in Python, JSON, R or SQL
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_KEYS = ("tag", "text", "name", "hashtag", "hashtag_name")  # of a tag, in a list of records


class TagCells(NamedTuple):
    field: str
    sql: str  # for the list of a cell's tags, in which {@tag} stands for `field`
    several: bool  # whether a cell was seen to hold a list


def look_at_tags(table: Table, field: str) -> TagCells:
    """How the cells of `field` are written, from the first ones."""
    cells = [cell for cell in table.fields.get(field, []) if cell not in _NO_TAGS]
    chosen = table.workspace.options.split
    if "[*]" in field:
        return TagCells(field, "{@tag}", True)
    lists = [cell for cell in cells if re.fullmatch(_LIST, cell)]
    # R writes a list of one as the bare value.
    if not chosen and (2 * len(lists) > len(cells) or any(cell[0] == "c" for cell in lists)):
        return _list(field, lists)
    if not chosen and cells and all(cell[0] in "#<" for cell in cells):  # #a #b, or <a><b>
        several = any(re.search(r"\w\W*[#<]\w", cell) for cell in cells)
        return TagCells(field, f"regexp_split_to_array({_CELL}, '[#<>]')", several)
    separator = chosen or _separator(table, field, cells)
    if separator == "never":
        return TagCells(field, f"[{_CELL}]", False)
    seen = [mark for mark in SEPARATORS[separator] if any(mark in cell for cell in cells)]
    return TagCells(field, f"split({_CELL}, '{(seen or SEPARATORS[separator])[0]}')", bool(seen))


def read_tag(item: str) -> str:
    """The tag in one item of a cell."""
    item = item.strip(BLANK + ",;")
    if item.endswith(("'", '"')):
        with suppress(ValueError, SyntaxError):
            item = str(ast.literal_eval(item))
    return item.lstrip("#＃")


def _list(field: str, lists: list[str]) -> TagCells:
    key = next((key for key in _KEYS if re.search(rf"""['"]{key}['"]:""", "".join(lists))), None)
    with suppress(ValueError):
        json.loads(f"[{','.join(lists)}]")
        return TagCells(f"{field}[*].{key}" if key else f"{field}[*]", "{@tag}", True)
    if key:
        items = f"""regexp_extract_all({_CELL}, {literal(f"'{key}': u?({_QUOTED})")}, 1)"""
        return TagCells(field, items, True)
    inner = rf"regexp_replace({_CELL}, '^(character\(0|c\(|[\[(\x7b])|[\])\x7d]$', '', 'g')"
    items = literal(rf"{_QUOTED}|[^,\s][^,]*")
    return TagCells(field, f"regexp_extract_all({inner}, {items})", True)


def _separator(table: Table, field: str, cells: list[str]) -> str:
    """A column named for several tags is split. With two kinds of mark, or another name, ask."""
    name, whole = plain(field), set(cells)
    seen: dict[str, str] = {}  # each separator that may be meant, with a cell that has it
    for separator, marks in SEPARATORS.items():
        split = [cell for cell in cells if any(mark in cell for mark in marks)]
        pieces = (piece.strip() for cell in split for piece in re.split(f"[{marks}]", cell))
        # Names have these two as well: bank vole, and Ash, Inc.
        if separator == "space" and (seen or name not in (*TAG_LISTS, "hashtag")):
            continue
        if split and (separator != "comma" or name in TAG_LISTS or not whole.isdisjoint(pieces)):
            seen[separator] = split[0]
    if not seen:
        return "comma" if name in TAG_LISTS else "never"
    if len(seen) == 1 and name in (HASHTAG_LISTS if "space" in seen else TAG_LISTS):
        return next(iter(seen))
    choices = " or ".join(f'split="{separator}"' for separator in ("never", *seen))
    raise InputError(
        f"In {table.files[0].name}, a cell of {field!r} such as {min(seen.values())[:40]!r} may be "
        f"one name or several. Set {choices}."
    )
