"""Holding what a user writes to the names and types of a dataclass's fields."""

import csv
import math
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import fields
from datetime import date
from difflib import get_close_matches
from numbers import Real
from os import PathLike
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

import yaml

from .errors import InputError

_TRUTH = {"true": True, "yes": True, "false": False, "no": False}
_WORDS = {str: "text", int: "a whole number", float: "a number", bool: "true or false"}


def typed(record: Any, given: Mapping[str, Any], noun: str) -> dict[str, Any]:
    """`given` in the types of the dataclass `record`, read from text where need be."""
    types = {field.name: field.type for field in fields(record)}
    refuse_unknown(given, types, noun)
    values = {}
    for name, value in given.items():
        try:
            values[name] = _convert(value, types[name])
        except ValueError, OverflowError:
            wanted = _describe(types[name])
            quote = "text" in wanted and isinstance(value, Real)
            hint = " Put it in quotes, or give it to papermill with -r." if quote else ""
            raise InputError(f"{name} must be {wanted}, not {value!r}.{hint}") from None
    return values


def refuse_unknown(names: Collection[str], known: Collection[str], noun: str) -> None:
    for name in names:
        if name not in known:
            nearest = get_close_matches(str(name).lower(), known, 1, cutoff=0)[0]
            raise InputError(f"There is no {noun} {name!r}. Did you mean {nearest!r}?")


def _convert(value: Any, kind: Any) -> Any:
    """`value` as the type `kind`, or a ValueError."""
    options, text = get_args(kind), value.strip().lower() if isinstance(value, str) else None
    if get_origin(kind) in (Union, UnionType):
        blank = value is None or (text in ("none", "null") and str not in options)
        if blank and NoneType in options:
            return None
        if get_origin(options[0]) is dict:
            return _filter(value) or None
        return _convert(value, int if int in options and isinstance(value, Real) else options[0])
    if get_origin(kind) is tuple:
        return tuple(_convert(item, options[0]) for item in _items(value, options[0]))
    if get_origin(kind) is Literal and text in options:
        return text
    if kind is str and isinstance(value, str | date | PathLike) and text != "":
        return str(value)
    if kind is bool and str(value).lower() in _TRUTH:
        return _TRUTH[str(value).lower()]
    if kind in (int, float) and isinstance(value, str | Real) and not isinstance(value, bool):
        number = float(value)
        if math.isfinite(number) and (kind is float or number.is_integer()):
            return kind(number)
    raise ValueError


def _filter(value: Any) -> dict[str, tuple[str, ...]]:
    """Each column's values as text, from a mapping, from "{sex: [F, M]}" or from "sex=F"."""
    if isinstance(value, str) and value.lstrip().startswith("{"):
        with suppress(yaml.YAMLError):
            value = yaml.load(value, yaml.BaseLoader)  # which leaves 007 and NO as they are
    elif isinstance(value, str) and "=" in value:
        column, _, cell = value.partition("=")
        value = {column.strip(): cell.strip()}
    if not isinstance(value, Mapping):
        raise ValueError
    wanted = {str(column): _items(cells, str) for column, cells in value.items()}
    for column, cells in wanted.items():
        if not (column and cells) or any(isinstance(cell, list | dict | None) for cell in cells):
            raise ValueError
    return {column: tuple(map(str, cells)) for column, cells in wanted.items()}


def _items(value: Any, kind: Any) -> list[Any]:
    if value is None:
        return []
    if not isinstance(value, str):
        return list(value) if isinstance(value, Collection) else [value]
    if value.startswith("[") and value.endswith("]"):
        value = value[1:-1]
    elif kind is str:
        return [value]  # a name may hold a comma
    quote = "'" if value.lstrip().startswith("'") else '"'
    rows = csv.reader(value.splitlines(), quotechar=quote, skipinitialspace=True)
    return [item.strip() for row in rows for item in row]


def _describe(kind: Any) -> str:
    options = get_args(kind)
    if get_origin(kind) is tuple:
        return f"a list in which each item is {_describe(options[0])}"
    if get_origin(kind) is dict:
        return 'columns with the values to keep, as in {"sex": "F", "year": [2020, 2021]} or sex=F'
    if get_origin(kind) is Literal:
        return " or ".join(map(repr, options))
    return " or ".join(_describe(o) for o in options if o is not NoneType) or _WORDS[kind]
