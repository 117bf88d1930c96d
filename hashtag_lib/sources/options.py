"""The choices that decide how an input becomes a panel. `load` describes each."""

from collections.abc import Collection
from dataclasses import dataclass, fields
from typing import Literal

from ..errors import InputError

PANEL_OPTIONS = {"start", "end", "exclude", "keep", "period", "floor"}
_TABLE_OPTIONS = {"where", "tag_column", "time_column", "ignore", "timezone", "dayfirst"}
_FILE_OPTIONS = _TABLE_OPTIONS | {"decimal", "encoding", "sheet", "records"}
COUNT_OPTIONS = _FILE_OPTIONS | {"count_column", "wide", "duplicates", "totals"}
POST_OPTIONS = _FILE_OPTIONS | {"platform", "split", "reposts", "fold_case", "count"}
POST_OPTIONS |= {"text_column", "id_column", "user_column"}


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The keyword arguments of `load`. None means: take it from the input."""

    # Any panel
    start: str | int | None = None
    end: str | int | None = None
    exclude: tuple[str | int, ...] = ()
    keep: tuple[str | int, ...] = ()
    period: str | None = None
    floor: float | None = None
    # Rows and columns
    where: dict[str, tuple[str, ...]] | None = None
    tag_column: tuple[str, ...] = ()
    time_column: str | None = None
    ignore: tuple[str, ...] = ()
    # Counts
    count_column: str | None = None
    wide: bool = False
    duplicates: Literal["refuse", "sum", "first", "last", "max"] = "refuse"
    totals: tuple[str, ...] | None = None
    # Posts
    text_column: str | None = None
    id_column: str | None = None
    user_column: str | None = None
    platform: Literal["weibo", "twitter", "instagram"] | None = None
    split: Literal["comma", "semicolon", "bar", "space", "never"] | None = None
    reposts: bool = False
    fold_case: bool | None = None
    count: Literal["posts", "users"] = "posts"
    # Files
    timezone: str | None = None
    dayfirst: bool | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    sheet: str | None = None
    records: str | None = None

    def __post_init__(self) -> None:
        if isinstance(self.tag_column, str):
            object.__setattr__(self, "tag_column", (self.tag_column,))

    def named(self, role: str) -> tuple[str, ...]:
        """The columns that the user gave for "tag", "time", "count", "text", "id" or "user"."""
        given = getattr(self, f"{role}_column")
        return (given,) if isinstance(given, str) else given or ()

    def allow(self, names: Collection[str], kind: str) -> None:
        """Refuse any option outside `names` that is set, since it would have no effect."""
        for field in fields(ReadOptions):
            if field.name not in names and getattr(self, field.name) != field.default:
                raise InputError(f"The option {field.name} does not apply to {kind}. Leave it out.")
