"""Times in any usual spelling."""

import re
import zoneinfo
from collections.abc import Iterable

import pandas as pd

from ...errors import InputError
from .._files.workspace import Misread, Workspace, literal

DAY_AND_MONTH = r"^\s*(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)(\D.*)?$"
# The end of a clock, its zone, and any year that follows.
ZONE = (
    r"(?i)(:\d\d(?:\.\d+)?(?: ?[ap]m)?) *"
    r"((?:gmt|utc)? ?[+-]\d\d?(?::?\d\d)?|[a-z]{3,4}|[a-z]t|z)(?: [a-z]{3,4}| \(.*\))?( \d{4})?\s*$"
)
ZONE_ADVICE = "names an unknown or ambiguous zone. Write an offset like +08:00 in its place."
_HOURS_AHEAD = {
    **{"Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2},
    **{"EEST": 3, "MSK": 3, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11},
    **{"NZST": 12, "NZDT": 13, "EDT": -4, "EST": -5, "CDT": -5, "MDT": -6, "MST": -7},
    **{"PDT": -7, "PST": -8, "AKDT": -8, "AKST": -9, "HST": -10},
}
_ISO_DAY = r"^\s*\d{4}[-/]\d\d?[-/]\d\d?"
_ISO = rf"{_ISO_DAY}([ T][\d:.]+)?\s*$"
_ISO_ZONED = rf"{_ISO_DAY}[ T]\d+:[\d:.]+ ?(Z|UTC|GMT|[+-]\d\d(:?\d\d)?)\s*$"
_WEEKDAY_OR_ORDINAL = r"^(Mon|Tue|Wed|Thu|Fri|Sat|Sun)\w*|(\d)(st|nd|rd|th|er)"
_HALF_DAYS = {"上午": "AM", "下午": "PM"}
_QUARTER = r"^\s*(\d{4}\W?[Qq][1-4]|[Qq][1-4]\W?\d{4})\s*$"
_QUARTER_PARTS = [r"(\d{4})", "[Qq]([1-4])"]
_WITH_OFFSET = ["%a %b %d %H:%M:%S %z %Y", "%Y%m%dT%H%M%S%z"]
_CLOCKS = ["", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p"]
_DAYS = ["%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"]
_YEAR_LAST = "%b %d %H:%M:%S %Y"
_PERIODS = ["%Y %m", "%b %Y", "%B %Y", "%Y %b", "%Y %B", "%m %Y", "%G W%V", "%GW%V", "%Y %m %d %H"]


def read_times(
    workspace: Workspace, texts: Iterable[str], zone: str = "UTC", written_in: str | None = None
) -> pd.Series:
    """The time on the clock of `zone` that each text spells, or NaT.

    A time with no offset of its own is in the zone `written_in`, by default `zone`.
    """
    workspace.db.register("labels", pd.DataFrame({"label": pd.array(texts, dtype=str)}))
    time = _time_sql("label", _day_order(workspace), known_zone(zone), written_in)
    return workspace.db.sql(f"SELECT {time} AS time FROM labels").df()["time"].dt.as_unit("us")


def known_zone(zone: str) -> str:
    try:
        return zoneinfo.ZoneInfo(zone).key
    except zoneinfo.ZoneInfoNotFoundError, ValueError, OSError:
        raise InputError(
            f'timezone={zone!r} is not known. Write it like "Asia/Shanghai" or "UTC".'
        ) from None


def has_unclear_zone(text: str) -> bool:
    """Whether a time ends in a name such as CST, which several zones have."""
    named = re.search(r":\d\d(?: ?[AaPp][Mm]|\.\d+)? *([A-Z]{3,4})\b", text)
    return named is not None and named[1] not in _HOURS_AHEAD


def _time_sql(text: str, order: str | None, zone: str, written_in: str | None) -> str:
    def absolute(instant: str) -> str:
        return (
            f"({instant})::TIMESTAMP" if zone == "UTC" else f"timezone({literal(zone)}, {instant})"
        )

    def local(clock: str) -> str:
        if written_in in (None, zone):
            return clock
        return absolute(f"timezone({literal(str(written_in))}, {clock})")

    def spelt(formats: list[str]) -> str:
        return f"try_strptime(words, {formats})"

    def matches(pattern: str) -> str:
        return f"regexp_matches({text}, '{pattern}')"

    bare = f"trim({text}, ' \t\ufeff')"
    words = rf"regexp_replace(regexp_replace({bare}, '{ZONE}', '\1\3'), '(\d)T(\d)', '\1 \2')"
    words = rf"regexp_replace({words}, '{_WEEKDAY_OR_ORDINAL}', '\2', 'g')"
    for half, letters in _HALF_DAYS.items():
        words = rf"regexp_replace({words}, '{half} ?([\d:]+)', ' \1 {letters}')"
    words = rf"trim(regexp_replace({words}, '[-/,年月日号\s]+|\.(\D|$)', ' \1', 'g'))"
    words = rf"regexp_replace({words}, '^(\d+)\.(\d+)\.', '\1 \2 ')"
    iso = rf"regexp_replace({bare}, '([ T]\d+:\d+)(?:(:[\d.]+) ?| ?)([Z+-])', '\1\2\3')"
    iso = rf"regexp_replace({iso}, '([ T]\d+:\d+)([Z+-])', '\1:00\2')"
    mail = f"try_strptime(replace({bare}, 'Z', '+0000'), {_WITH_OFFSET})"
    number = f"try_cast({text} AS DOUBLE)"
    serial = f"TIMESTAMP '1899-12-30' + to_seconds(round({number} * 86400))"
    digits = f"{number}::BIGINT::VARCHAR"
    compact = f"try_strptime({digits} || '00000101000000'[length({digits}) + 1:], '%Y%m%d%H%M%S')"
    unix = f"to_timestamp({number} / 1000 ** floor(log10({number} / 1e8) / 3))"  # s, ms, µs or ns
    year, quarter = (f"regexp_extract({text}, '{part}', 1)::INT" for part in _QUARTER_PARTS)
    dated = {
        years: spelt([f"{order} {years}{clock}" for clock in _CLOCKS])
        if order
        else "NULL::TIMESTAMP"
        for years in ("%Y", "%y")
    }
    in_words = [day + clock for day in _DAYS for clock in _CLOCKS] + [*_PERIODS, _YEAR_LAST]
    clocks = {
        matches(r"^\s*\d\d?[-/.]\d\d?[-/.]\d{4}"): dated["%Y"],
        matches(DAY_AND_MONTH): dated["%y"],
        matches(r"\d{4}"): spelt(in_words),
        "true": spelt([f"%d %b %y{clock}" for clock in _CLOCKS]),
    }
    suffix = f"upper(regexp_extract({text}, '{ZONE}', 2))"
    moved = absolute(f"(clock - {_offset_sql('suffix')})::TIMESTAMPTZ")
    placed = _let("suffix", suffix, f"if(suffix = '', {local('clock')}, {moved})")
    return _first(
        {
            matches(_ISO): local(f"try_cast({bare} AS TIMESTAMP)"),
            matches(_ISO_ZONED): absolute(f"try_cast({iso} AS TIMESTAMPTZ)"),
            matches(r"^\s*([A-Z]\w\w \w+ +[\d: ]+ [+-]\d{4} \d{4}|\d{8}T)"): absolute(mail),
            f"{number} BETWEEN 10000 AND 80000": local(serial),
            matches(r"^\s*(19|20)\d\d[01]\d(\d\d){0,4}(\.0)?\s*$"): local(compact),
            f"{number} BETWEEN 1e8 AND 4e18": absolute(unix),
            matches(_QUARTER): f"make_date({year}, 3 * {quarter} - 2, 1)::TIMESTAMP",
            matches(r"\d"): _let("clock", _let("words", words, _first(clocks)), placed),
        }
    )


def _first(branches: dict[str, str]) -> str:
    return f"CASE {' '.join(f'WHEN {fits} THEN {time}' for fits, time in branches.items())} END"


def _let(name: str, value: str, body: str) -> str:
    """SQL for `body`, in which `name` stands for `value`. It is planned and computed only once."""
    return f"list_transform([{value}], lambda {name}: {body})[1]"


def _offset_sql(suffix: str) -> str:
    """SQL for how far the zone that `suffix` names is ahead of UTC, or NULL if that is unclear."""
    hours, minutes = (
        rf"try_cast(regexp_extract({suffix}, '([+-]\d\d??):?(\d\d)?$', {part}) AS INT)"
        for part in (1, 2)
    )
    written = f"60 * {hours} + if(contains({suffix}, '-'), -1, 1) * coalesce({minutes}, 0)"
    named = f"{[*_HOURS_AHEAD.values()]}[list_position({[*_HOURS_AHEAD]}, {suffix})]"
    return f"to_minutes(coalesce({written}, 60 * {named}))"


def _day_order(workspace: Workspace) -> str | None:
    """The order of day and month in labels like 01/02/2024, if there are any."""
    if (dayfirst := workspace.options.dayfirst) is not None:
        return "%d %m" if dayfirst else "%m %d"
    first, second, third = (
        f"regexp_extract(label, '{DAY_AND_MONTH}', {i})::INT" for i in (1, 2, 3)
    )
    [(n, by_day, by_month, either, by_year)] = workspace.all(f"""
        SELECT count(*), min(label) FILTER ({first} > 12), min(label) FILTER ({second} > 12),
            min(label) FILTER ({first} != {second}),
            if(max({third}) < 32 AND count(DISTINCT {third}) > count(DISTINCT {first})
                AND max({second}) <= 12, min(label), NULL)
        FROM labels WHERE regexp_matches(label, '{DAY_AND_MONTH}')""")
    if not n:
        return None
    if by_year:
        raise Misread(
            by_year,
            "could have the year first. Write years in full, or if it is last, set dayfirst.",
        )
    if by_day and by_month:
        raise Misread(
            by_month,
            f"has the month first, but {by_day!r} has the day first. "
            "Write all dates one way, best like 2024-01-31.",
        )
    if either and not (by_day or by_month):
        raise Misread(
            either,
            "could have the day or the month first, and no "
            "other date settles it. Set dayfirst=True or dayfirst=False.",
        )
    return "%d %m" if by_day else "%m %d"
