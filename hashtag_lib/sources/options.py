"""The choices that decide how an input becomes a panel."""

from collections.abc import Collection
from dataclasses import dataclass, fields
from typing import Literal

from ..errors import InputError

PANEL_OPTIONS = {"start", "end", "exclude", "period", "floor"}
_FILE_OPTIONS = {"timezone", "time_column", "dayfirst", "decimal", "encoding", "sheet"}
COUNT_OPTIONS = _FILE_OPTIONS | {"tag_column", "count_column", "duplicates"}
POST_OPTIONS = _FILE_OPTIONS | {"platform", "reposts", "fold_case", "count"}
POST_OPTIONS |= {"text_column", "id_column", "user_column"}


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The keyword arguments of `load`. None means: take it from the input."""

    start: str | int | None = None
    end: str | int | None = None
    exclude: tuple[str | int, ...] = ()
    period: str | None = None
    timezone: str | None = None
    floor: float | None = None
    where: dict[str, tuple[str, ...]] | None = None
    # Posts
    platform: Literal["weibo", "twitter", "instagram"] | None = None
    reposts: bool = False
    fold_case: bool | None = None
    count: Literal["posts", "users"] = "posts"
    # Tables
    tag_column: tuple[str, ...] = ()
    time_column: str | None = None
    count_column: str | None = None
    text_column: str | None = None
    id_column: str | None = None
    user_column: str | None = None
    duplicates: Literal["refuse", "sum", "first", "last", "max"] = "refuse"
    dayfirst: bool | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    sheet: str | None = None
    records: str | None = None
    totals: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        if isinstance(self.tag_column, str):
            object.__setattr__(self, "tag_column", (self.tag_column,))

    def allow(self, names: Collection[str], kind: str) -> None:
        """Refuse any option outside `names` that is set, since it would have no effect."""
        for field in fields(ReadOptions):
            if field.name not in names and getattr(self, field.name) != field.default:
                raise InputError(f"The option {field.name} does not apply to {kind}. Leave it out.")
