"""Every parameter that a notebook takes, with its type, default and range."""

import ast
from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields, replace
from itertools import pairwise
from typing import Any, Literal

from .._checking import refuse_unknown, typed
from ..errors import InputError
from ..panel import Panel
from ..sources.options import ReadOptions
from ..stats.population import without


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
    size_label: str | None = None
    series_label: str | None = None
    figure_width: float | None = None
    # 02_classification
    cycle: int | None = None
    shuffles: int = 999
    # 06_simulation
    lam: float | None = None
    rounding: Literal["down", "nearest", "random"] = "down"
    n_series: int = 5805
    n_steps: int | None = None
    runs: int = 12
    # 07_beyond
    horizon: int = 7
    tag: str | None = None
    # 08_change
    other: str | None = None
    other_where: dict[str, tuple[str, ...]] | None = None
    other_start: str | int | None = None
    other_end: str | int | None = None

    @classmethod
    def among(cls, values: Mapping[str, Any]) -> Parameters:
        """From the entries of `values` that are parameters."""
        return cls(**checked({name: values[name] for name in TYPES if name in values}))

    @property
    def reading(self) -> dict[str, Any]:
        """The options that turn an input into a panel, before any window is taken."""
        return {name: getattr(self, name) for name in READING}

    def window(self, whole: Panel) -> Panel:
        """The study's periods of an input as it was read, less the series that `drop` matches."""
        return without(whole.default_window(self.start, self.end), self.drop)

    def second_side(self, first: Panel) -> Parameters:
        """The parameters that select what the window `first` is compared with."""
        start, end = self.other_start, self.other_end
        if (self.other, start, end) == (None, None, None):  # another group in the same periods
            start, end = first.label(0), first.label(-1)
        where = self.other_where or self.where
        return replace(self, data=self.other or self.data, where=where, start=start, end=end)


TYPES: dict[str, Any] = {field.name: field.type for field in fields(Parameters)}
READING = tuple(field.name for field in fields(ReadOptions) if field.name not in ("start", "end"))
SECOND_SIDE = ("other", "other_where", "other_start", "other_end")
_WINDOW = ("data", "start", "end", "drop")
_FIGURES = ("size_label", "series_label", "figure_width")
# These say what the data are, so that one study has one value of each.
SHARED = (*_WINDOW, *READING, *SECOND_SIDE)
# Every Study obeys these, whether or not its notebook names them.
COMMON = (*_WINDOW, *_FIGURES, "population", "normalise", "edges", "seed", "out")
RANGES = {
    "figure_width": (70, 300),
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


def changed(values: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the checked `values` that are not at their defaults."""
    return {k: v for k, v in values.items() if k not in TYPES or v != getattr(Parameters, k)}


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
    except ValueError, SyntaxError:
        return value
