"""The pass over posts: SQL that gives any table's rows a key, a time, a kind and their tags."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, tzinfo

import pyarrow as pa

from .._files.column_names import ERRORS, NOTHING
from .._files.workspace import list_sql, literal
from .._periods.time_columns import label_sql
from ..hashtags import GRAMMARS, WEIBO
from .formats import FIELD
from .post_layout import PostLayout

VOTERS = 300  # posts of a file that show its grammar
OWN, REPOST, OTHER, COMMENT, NOT_CHOSEN, RUN_ON = range(6)  # the kinds of row
_TYPES = {
    **dict.fromkeys(("id", "user", "time", "text", "original", "topics"), "VARCHAR"),
    **dict.fromkeys(("tags", "original_tags"), "VARCHAR[]"),
    **dict.fromkeys(("repost", "truncated", "is_post"), "BOOLEAN"),
}
_OFFSET = r":\d\d(?:\.\d+)? ?(Z|[+-][01]\d(?::?[0-5]\d)?)(?: \d{4})?$"
_CLOCKS = [
    *(f"%Y-%m-%d{at}%H:%M{seconds}%z" for at in " T" for seconds in (":%S", ":%S.%f", "")),
    *("%a %b %d %H:%M:%S %z %Y", "%Y-%m-%d"),
]
# A digest of a text's first 24 characters but spaces, which a copy shares unless it is cut sooner.
# It is slow, and not needed beside a long id that is not rounded and a time of day.
_OPENING = r"""CASE
    WHEN strlen(the_id) > 14 AND strlen(the_time) > 10 AND NOT suffix(the_id, '000') THEN NULL
    WHEN strlen(the_text) < 120 AND (the_text LIKE '%.%.%.%' OR contains(the_text, '…'))
        AND regexp_full_match(replace(the_text, ' ', ''), '(?s).{0,23}(\.{3}|…)(展开)?(全文)?')
        THEN NULL
    WHEN the_id NOTNULL THEN hash(left(replace(the_text, ' ', ''), 24)) % 65535 + 1 END"""
# Text that R or Python has escaped: how it shows, and SQL that restores the text @.
_ESCAPES = {
    r"<U\+[0-9A-F]{4,8}>": r"""array_to_string([
        if(piece LIKE '<U+%>', try(chr(('0x' || piece[4:-2])::INT)), piece)
        FOR piece IN regexp_extract_all(@, '(?s)<U\+[0-9A-F]+>|[^<]+|<')], '')""",
    r"""^b('.*'|".*")$""": r"try(url_decode(replace(replace(@[3:-2], '%', '%25'), '\x', '%')))",
}


def scan(layout: PostLayout, quick_time: str) -> Iterator[pa.RecordBatch]:
    """For each row: file, line, surplus, key, author, time, label, kind, truncated, opening, spans.

    `label` is the time as written, where the SQL `quick_time` does not read it.
    """
    form, options = layout.form, layout.table.workspace.options
    parts = {part: getattr(form, part) for part in _TYPES}
    if options.count != "users":
        parts["user"] = "NULL"
    if not options.reposts:
        parts["original"] = parts["original_tags"] = "NULL"
    # A post with several rows, one for each tag, is no copy of itself.
    key = "the_id || the_tags::VARCHAR" if layout.sightings else "the_id"
    # A separator in an unquoted text has pushed the cells out of their columns.
    label = "the_time" if form.name else "if(surplus > 0, NULL, the_time)"
    opening = "NULL" if form.name or form.text == "NULL" else _OPENING
    cut_repost = f"the_repost AND {options.reposts} AND the_original IS NULL AND the_text LIKE '%…'"
    return layout.table.stream(f"""
        SELECT file, {"line, surplus, " if layout.table.separator else ""}
            coalesce(if({_is_id("the_id")}, {_digest(key)}, NULL), 0) AS key,
            coalesce(if({_is_id("the_user")}, {_digest("the_user")}, NULL), 0) AS author,
            if(quick BETWEEN '1990-01-01' AND '2100-01-01' AND label NOTNULL, quick, NULL) AS time,
            if(time IS NULL, label, NULL) AS label,
            CASE WHEN {_runs_on(layout)} THEN {RUN_ON} WHEN NOT chosen THEN {NOT_CHOSEN}
                WHEN {layout.comments} THEN {COMMENT} WHEN the_is_post IS NOT true THEN {OTHER}
                WHEN the_repost THEN {REPOST} ELSE {OWN} END::TINYINT AS kind,
            (the_truncated OR {cut_repost}) IS true AS truncated,
            coalesce({opening}, 0)::USMALLINT AS opening,
            {_spans(layout)} AS spans
        FROM (SELECT *, {label} AS label, {quick_time} AS quick FROM {_rows(layout, parts)})""")


def texts_with_tags(layout: PostLayout) -> list[str]:
    rows = _rows(layout, {"text": layout.form.text})
    query = f"SELECT the_text FROM {rows} WHERE the_text LIKE '%#%' OR the_text LIKE '%＃%'"
    batches = layout.table.stream(f"{query} LIMIT {VOTERS}")
    return [text for batch in batches for text in batch[0].to_pylist()]


def quick_time(example: str) -> tuple[str, tzinfo | None]:
    """SQL that reads only times spelt like `example`, and their offset if they have one.

    Nearly all of a file's posts share one spelling, and trying every other would double the work.
    """
    if re.fullmatch(r"1\d{9}(\d{3})?", example):
        microseconds = f"try_cast(the_time AS BIGINT) * {10 ** (16 - len(example))}"
        return f"try(make_timestamp({microseconds}))", UTC
    offset = found[1] if (found := re.search(_OFFSET, example)) else ""
    for pattern in (clock.replace("%z", offset) for clock in _CLOCKS):
        with suppress(ValueError):
            datetime.strptime(example, pattern)
            zone = datetime.strptime(offset.ljust(5, "0") if offset[1:] else "Z", "%z").tzinfo
            return f"try_strptime(the_time, '{pattern}')", zone if offset else None
    return "NULL::TIMESTAMP", None


def _rows(layout: PostLayout, parts: dict[str, str]) -> str:
    """SQL for rows with a column the_text and so on for each part, and `chosen`."""
    table = layout.table
    series = [table.named(name, "tag_column") for name in table.workspace.options.tag_column]
    fields = [name for template in parts.values() for name in layout.fields(template)]
    fields = [name for name in fields if name[0] != "@" and name not in table.ignored]
    several = series if len(series) > 1 else []
    rows, cells = table.select([*fields, *several, *table.where, *(layout.time_parts or ())])
    stems = list_sql(file.name.rpartition("/")[2].split(".")[0] for file in table.files)
    # Each cell is worked out once, under a name, however often the parts use it.
    restored = {name: _restored(layout, name, cell) for name, cell in cells.items()}
    if table.files[0].path.is_file():
        restored["@file"] = f"{stems}[file + 1]"
    aliases = {name: f"cell_{number}" for number, name in enumerate(restored)}
    named = "".join(f", {sql} AS {aliases[name]}" for name, sql in restored.items())
    rows = f"(SELECT *{named} FROM {rows})"

    def filled(found: re.Match[str]) -> str:
        present = [aliases[name] for name in layout.fields(found[0]) if name in aliases]
        absent = "NULL::VARCHAR[]" if "*" in found[1] else "NULL::VARCHAR"
        return f"coalesce({', '.join(present) or absent})"

    parts = {part: FIELD.sub(filled, template) for part, template in parts.items()}
    if several:
        parts["tags"] = f"[{table.name_sql([cells[name] for name in several])}]"
    if layout.time_parts:
        parts["time"] = label_sql(layout.time_parts, cells)
    columns = ", ".join(f"({sql})::{_TYPES[part]} AS the_{part}" for part, sql in parts.items())
    place = "line, surplus" if table.separator else "0 AS surplus"
    return f"(SELECT file, {place}, {columns}, {table.chosen_sql(cells)} AS chosen FROM {rows})"


def _restored(layout: PostLayout, field: str, cell: str) -> str:
    """SQL for a cell as it was before a spreadsheet, R or Python wrote it."""
    table = layout.table
    if "*" in field:
        return cell
    for shows, sql in _ESCAPES.items():
        if any(re.search(shows, text) for text in table.fields.get(field, ())):
            cell = f"if(regexp_matches({cell}, {literal(shows)}), {sql.replace('@', cell)}, {cell})"
    if table.separator and field == table.columns[0]:  # each appended run starts with a BOM
        cell = f"if(prefix({cell}, chr(65279)), {cell}[2:], {cell})"
    if table.typed or field in (layout.roles.get("id"), layout.roles.get("time")):
        return cell
    # A space may follow each separator. Excel saves a post that starts with @ or = as #NAME?.
    return f"""CASE WHEN prefix({cell}, ' ') THEN nullif(ltrim({cell}, ' '), '')
        WHEN strlen({cell}) < 8 AND {cell} IN {tuple(ERRORS)} THEN NULL ELSE {cell} END"""


def _is_id(text: str) -> str:
    """SQL for whether an id is neither empty nor rounded by a spreadsheet."""
    rounded = rf"regexp_full_match({text}, '\s*[\d.,]{{1,15}}[eE]\+\d+\s*')"
    return f"""CASE WHEN strlen({text}) < 5 THEN {text} NOT IN {NOTHING}
        WHEN contains({text}, '+') THEN NOT {rounded} ELSE {text} NOTNULL END"""


def _digest(text: str) -> str:
    # DuckDB's hash alone often collides on strings that differ only in every eighth byte.
    return f"hash({text}, '.' || {text})"


def _runs_on(layout: PostLayout) -> str:
    """SQL for whether a text holds two lines that are rows, each with a time in its column."""
    table, time = layout.table, layout.roles.get("time")
    if not table.separator or time not in table.columns or not table.fields[time]:
        return "false"
    spelt = re.sub(
        r"\d+", r"\\d+", re.sub(r"[a-zA-Z]+", r"\\pL+", re.escape(table.fields[time][0]))
    )
    at, mark = table.columns.index(time), f"[{table.separator}]"
    cell, after = rf"[^\n{table.separator}]*", len(table.columns) - at - 1
    row = rf'\n({cell}{mark}){{{min(at, 99)}}}"?{spelt}"?({mark}{cell}){{{min(after, 99)}}}'
    two = literal(f"(?s){row}.*{row}")
    return f"if(contains(the_text, chr(10)), regexp_matches(the_text, {two}), false)"


def _spans(layout: PostLayout) -> str:
    """SQL for a row's listed tags, or else the spans of its text that may be tags."""
    form, reposts = layout.form, layout.table.workspace.options.reposts
    if form.text == "NULL":
        counts = reposts or form.platform == "weibo"
        return "the_tags" if counts else "if(the_repost, [], the_tags)"
    spans_in = GRAMMARS[str(form.platform)].spans_sql
    if form.platform == "weibo":  # where a repost has words of its own
        spans = WEIBO.spans_sql("the_text")
        spans = f"list_concat({spans}, {spans_in('the_original')})" if reposts else spans
        return spans if form.topics == "NULL" else _respelt(spans)
    own = f"coalesce(the_tags, {spans_in('the_text')})"
    if not reposts:
        return f"if(the_repost, [], {own})"
    uncut = spans_in(r"regexp_replace(the_text, '\S*…$', '')")
    copied = f"if(the_text LIKE '%…', {uncut}, {own})"
    return (
        f"if(the_repost, coalesce(the_original_tags, {spans_in('the_original')}, {copied}), {own})"
    )


def _respelt(spans: str) -> str:
    """Commas part the topics and also occur inside them, so they are compared piece by piece."""
    topic, piece = (f"translate({name}, ' ' || chr(160), '')" for name in ("topic", "piece"))
    spaced = f"[topic FOR topic IN split(the_topics, ',') IF {topic} = {piece}][1]"
    pieces = f"[coalesce({spaced}, piece) FOR piece IN split(span[2:-2], ',')]"
    return f"['#' || array_to_string({pieces}, ',') || '#' FOR span IN {spans}]"
