"""Every parameter that a notebook takes, with its type, default and range."""

import ast
from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields
from itertools import pairwise
from typing import Any, Literal

from .._checking import refuse_unknown, typed
from ..errors import InputError
from ..panel import PAPER_PERIODS, Panel
from ..sources.options import ReadOptions


@dataclass(frozen=True, kw_only=True)
class Parameters(ReadOptions):
    data: str = "weibo-like"
    out: str | None = None
    seed: int = 0
    population: Literal["persistent", "all", "cohort"] = "persistent"
    normalise: bool = False
    drop: tuple[str, ...] = ()
    edges: tuple[float, ...] | None = None
    xmin: float | None = None
    # 02_classification
    cycle: int | None = None
    shuffles: int = 999
    # 06_simulation
    lam: float | None = None
    rounding: Literal["down", "nearest", "random"] = "down"
    n_series: int = 5805
    n_steps: int = 200_000
    runs: int = 12
    # 07_beyond
    horizon: int = 7
    tag: str | None = None
    # 08_change
    other: str | None = None
    other_start: str | int | None = None
    other_end: str | int | None = None

    @classmethod
    def among(cls, values: Mapping[str, Any]) -> "Parameters":
        """From the entries of `values` that are parameters."""
        return cls(**checked({name: values[name] for name in TYPES if name in values}))

    @property
    def reading(self) -> dict[str, Any]:
        """The options that turn an input into a panel, before any window is taken."""
        return {name: getattr(self, name) for name in READING}

    def window(self, whole: Panel) -> Panel:
        """From `start` to `end`, and as long as the paper's where either is left open."""
        return whole.window(self.start, self.end, PAPER_PERIODS)


TYPES: dict[str, Any] = {field.name: field.type for field in fields(Parameters)}
READING = tuple(field.name for field in fields(ReadOptions) if field.name not in ("start", "end"))
RANGES = {
    "seed": (0, 2**32 - 1),
    "cycle": (2, 10_000),
    "shuffles": (39, 100_000),
    "lam": (0, 10**9),
    "n_series": (1, 10**7),
    "n_steps": (1, 10**8),
    "runs": (1, 10_000),
    "horizon": (1, 1000),
}
POSITIVE = ("floor", "xmin", "edges")


def checked(given: Mapping[str, Any], extra: Collection[str] = ()) -> dict[str, Any]:
    """The values in their proper types, read from text where need be.

    `extra` names parameters that a user's own notebook declares. They are Python literals or text.
    """
    refuse_unknown(given, [*TYPES, *extra], "parameter")
    known = typed(Parameters, {k: v for k, v in given.items() if k in TYPES}, "parameter")
    for name, value in known.items():
        if value is not None:
            _check_range(name, value, given[name])
    return {name: known[name] if name in TYPES else _literal(given[name]) for name in given}


def assigned(source: str) -> list[str]:
    """The names that a parameters cell assigns."""
    nodes = ast.walk(ast.parse(source))
    return [n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]


def _check_range(name: str, value: Any, given: Any) -> None:
    if name in RANGES and not RANGES[name][0] <= value <= RANGES[name][1]:
        low, high = RANGES[name]
        raise InputError(f"{name} must be between {low:,} and {high:,}, not {given}.")
    if name in POSITIVE:
        values = value if isinstance(value, tuple) else (value,)
        if not values or any(low >= high for low, high in pairwise((0, *values))):
            order = " and increasing" if isinstance(value, tuple) else ""
            raise InputError(f"{name} must be positive{order}, not {given}.")


def _literal(value: Any) -> Any:
    if isinstance(value, list):
        return [_literal(item) for item in value]
    try:
        return ast.literal_eval(value)
    except (ValueError, SyntaxError):
        return value
