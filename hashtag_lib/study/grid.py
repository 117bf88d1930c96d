"""A sweep file, as a checked list of points."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

import yaml

from .._checking import refuse_unknown
from ..errors import InputError
from .catalogue import Notebook, find, settle
from .parameters import READING, checked

MAX_POINTS = 10_000
Axis = list[dict[str, Any]]  # what each of its values sets
_SHAPE = {"notebooks": list, "parameters": dict, "grid": dict}


class _AsWritten(yaml.SafeLoader):
    """YAML would read 007 as 7 and `no` as false. Here each parameter's type decides."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [pair for pair in pairs if pair[0].endswith(":null")]
        for first, pairs in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }


@dataclass(frozen=True)
class Grid:
    notebooks: list[Notebook]
    fixed: dict[str, Any]
    points: list[dict[str, Any]]  # the parameters that vary

    @classmethod
    def read(cls, path: Path, folder: Path | None, given: Mapping[str, Any]) -> Grid:
        """`given` takes the place of the file's fixed parameters."""
        try:
            with path.open("rb") as file:
                plan: Any = yaml.load(file, _AsWritten)
        except yaml.YAMLError as error:
            raise InputError(f"{path} is not valid YAML: {error}") from None
        plan = plan if isinstance(plan, dict) else {}
        refuse_unknown(plan, _SHAPE, "section")
        plan = {name: plan.get(name) or kind() for name, kind in _SHAPE.items()}
        if not (all(isinstance(plan[k], kind) for k, kind in _SHAPE.items()) and plan["grid"]):
            raise InputError(
                f"{path} should look like this, where `parameters` is optional:\n"
                "notebooks: [03, 04]\nparameters: {data: weibo-like}\ngrid: {seed: [0, 1, 2]}"
            )
        axes = [_axis(name, values) for name, values in plan["grid"].items()]
        _require_few_enough(axes)

        notebooks = find(folder, [str(name) for name in plan["notebooks"]])
        declared = {name for notebook in notebooks for name in notebook.declared}
        fixed = checked(plan["parameters"] | dict(given), declared)
        axes = [[checked(choice, declared) for choice in axis] for axis in axes]
        varied = [name for axis in axes for name in {k: 0 for choice in axis for k in choice}]
        taken = {*READING}.union(*(notebook.takes for notebook in notebooks))
        for name in varied:
            if name == "out" or name not in taken:
                raise InputError(f"Varying {name} would change nothing in the chosen notebooks.")
            if name in fixed or varied.count(name) > 1:
                raise InputError(f"{name} is set twice. Give it one place in the sweep.")
        points = _points(axes)
        settled = settle(notebooks, fixed | dict.fromkeys(varied))
        return cls(notebooks, {k: v for k, v in settled.items() if k not in varied}, points)


def _axis(name: str, values: Any) -> Axis:
    """A value that is a mapping sets several parameters together, unless it is a filter."""
    is_filter = name in ("where", "other_where")
    if is_filter and isinstance(values, dict):  # a point for each group, as in {sex: [F, M]}
        columns = [_axis(column, cells) for column, cells in values.items()]
        _require_few_enough(columns)
        values = _points(columns)
    if not (isinstance(values, list) and values):
        raise InputError(f"Under grid, {name} needs a list of values, such as [1, 2, 3].")
    return [v if isinstance(v, dict) and not is_filter else {name: v} for v in values]


def _require_few_enough(axes: list[Axis]) -> None:
    if (size := prod(map(len, axes))) > MAX_POINTS:
        raise InputError(f"The grid has {size:,} points, over the limit of {MAX_POINTS:,}.")


def _points(axes: list[Axis]) -> list[dict[str, Any]]:
    """Every combination of one value from each axis."""
    return [{k: v for part in parts for k, v in part.items()} for parts in product(*axes)]
