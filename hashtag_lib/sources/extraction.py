"""Any table of posts as SQL rows of one shape: key, author, time, kind, opening and spans."""

import re
from dataclasses import replace

from ..errors import InputError
from .clocks import FIRST, LAST, quick_time_sql
from .columns import ERRORS, NOTHING
from .documents import Documents
from .files import Workspace, literal
from .formats import ANY, FIELD, PLAIN_RETWEET, ROLES, Format, recognise
from .hashtags import TWITTER, WEIBO
from .tables import MOST_SQL_COLUMNS, Table
from .times import timestamp_sql

SAMPLE_ROWS = 1000
BEIJING = "Asia/Shanghai"
OWN, REPOST, OTHER, RUN_ON = range(4)  # the kinds of row
_CLOSED = re.compile(r"[\w\])）》」”?!？！]$")  # how a tag may end, just before its second #
_DATE_ALONE = r"\d+(\D\d+){2}\D?"
# A digest of a text's first 24 characters but spaces, which a copy shares unless it is cut sooner.
# It is slow, and not needed beside a long id that is not rounded and a time of day.
_OPENING = r"""CASE
    WHEN strlen(the_id) > 14 AND strlen(the_time) > 10 AND NOT suffix(the_id, '000') THEN NULL
    WHEN strlen(the_text) < 120 AND (the_text LIKE '%.%.%.%' OR contains(the_text, '…'))
        AND regexp_full_match(replace(the_text, ' ', ''), '(?s).{0,23}(\.{3}|…)(展开)?(全文)?')
        THEN NULL
    WHEN the_id NOTNULL THEN hash(left(replace(the_text, ' ', ''), 24)) & 65535 END"""
_PARTS = {
    **dict.fromkeys((*ROLES, "original", "topics"), "VARCHAR"),
    **dict.fromkeys(("tags", "original_tags"), "VARCHAR[]"),
    **dict.fromkeys(("repost", "is_post"), "BOOLEAN"),
}

# A span's first character says how to read it: Weibo's start with #, and the others are marked.
READERS = {"#": WEIBO.read, "t": lambda span: TWITTER.read(span[1:]), "=": lambda span: span[1:]}


def format_of(table: Table) -> Format:
    """The table's format, with the columns and the platform that the user named."""
    options = table.workspace.options
    known = table.format if isinstance(table, Documents) else recognise(table.columns)
    named = {role: f"{{@{role}}}" for role in ROLES if getattr(options, f"{role}_column")}
    if "text" in named or options.platform not in (None, known.platform):
        named |= {"tags": "NULL", "original_tags": "NULL"}
    if known is ANY:
        for role in ("text", "time", "user")[: 3 if options.count == "users" else 2]:
            if table.find(role) is None:
                raise InputError(
                    f"{table.described}, and none has a usual name for a post's {role}. "
                    f'Name the column, as in {role}_column="...".'
                )
    platform = options.platform or known.platform or _platform(table)
    if known is ANY and platform == "twitter":
        named["repost"] = PLAIN_RETWEET
    return replace(known, platform=platform, **named)  # type: ignore[arg-type]


def posts_sql(table: Table, form: Format) -> str:
    options = table.workspace.options
    parts = {part: getattr(form, part) for part in _PARTS}
    if options.count != "users":
        parts["user"] = "NULL"
    if form.name == ANY.name and table.listed:
        # A separator in an unquoted text has pushed the cells out of their columns.
        parts["time"] = f"if({table.cell(len(table.columns))} <> '', NULL, {form.time})"
    columns = (
        f"({_filled(table, form, sql or 'NULL')})::{_PARTS[part]} AS the_{part}"
        for part, sql in parts.items()
    )
    rows = _timed(table.workspace, form, f"(SELECT file, {', '.join(columns)} FROM {table.rows})")
    opening = _OPENING if form.name == ANY.name else "NULL"
    distinct = "list_filter(found, lambda span, i: list_position(found, span) = i AND span NOTNULL)"
    return f"""SELECT file, {_key("the_id")}, {_key("the_user")},
        time, if(time IS NULL, the_time, NULL),
        CASE WHEN {_runs_on(table, "the_text")} THEN {RUN_ON}
            WHEN the_is_post IS NOT true THEN {OTHER} WHEN the_repost THEN {REPOST} ELSE {OWN} END,
        {opening}, {distinct} AS spans
        FROM (SELECT *, {_spans(form, options.reposts)} AS found FROM {rows})"""


def refuse_open_quotes(table: Table, form: Format) -> None:
    """A quote that opens a post by mistake swallows the rows that follow."""
    if table.layout.separator and table.workspace.all(f"FROM posts WHERE kind = {RUN_ON} LIMIT 1"):
        raise InputError(
            f"{table.places(_runs_on(table, _filled(table, form, form.text)))[0]}: a quote opens "
            'a post that runs over other rows. Remove it, or write it as "" inside a quoted cell.'
        )


def _runs_on(table: Table, text: str) -> str:
    """SQL for whether `text` holds two lines that are rows, each with a time in its column."""
    at, mark = table.find("time"), table.layout.separator
    if not mark or at is None or len(table.columns) > MOST_SQL_COLUMNS:
        return "false"
    time = re.sub(r"[a-zA-Z]+", r"\\pL+", re.escape(table.sample[0][at]))
    time, cell = re.sub(r"\d+", r"\\d+", time), rf"[^\n{mark}]*"
    row = rf'\n({cell}[{mark}]){{{at}}}"?{time}"?([{mark}]{cell}){{{len(table.columns) - at - 1}}}'
    two = literal(f"(?s){row}.*{row}")
    return (
        f"if(contains({text}, chr(10)), regexp_matches({text}, {two}), false)" if time else "false"
    )


def _timed(workspace: Workspace, form: Format, rows: str) -> str:
    """`rows` with their `time` on the clock that decides the periods."""
    weibo = form.platform == "weibo"
    zone = workspace.options.timezone or (BEIJING if weibo else "UTC")
    [(example,)] = workspace.all(f"SELECT median(the_time) FROM (FROM {rows} LIMIT 100)")
    if "hour" in (workspace.options.period or "") and re.fullmatch(_DATE_ALONE, example or ""):
        raise InputError(
            f"The posts are dated like {example!r}, with no time of day. Choose a period of a day "
            'or more, or name a column of date and time together with time_column="...".'
        )
    # Crawlers write Beijing's clock. A date with no clock cannot be moved to another zone.
    written_in = BEIJING if weibo and form.name != ANY.name and ":" in (example or "") else zone
    any_time = timestamp_sql(workspace, "the_time", rows, zone, written_in)
    quick = quick_time_sql(workspace, "the_time", example or "", zone, written_in)
    return f"""(SELECT *, if(quick BETWEEN '{FIRST}' AND '{LAST}', quick, {any_time}) AS time
        FROM (SELECT *, {quick} AS quick FROM {rows}))"""


def _filled(table: Table, form: Format, template: str) -> str:
    """`template` with SQL in place of each {field}."""

    def field(found: re.Match[str]) -> str:
        cells = [sql for name in found[1].split("|") if (sql := _cell(table, form, name))]
        absent = "NULL::VARCHAR[]" if "*" in found[1] else "NULL::VARCHAR"
        return f"coalesce({', '.join(cells) or absent})"

    return FIELD.sub(field, template)


def _cell(table: Table, form: Format, name: str) -> str | None:
    if name == "@file":
        stems = ", ".join(literal(path.name.split(".")[0]) for path in table.files)
        return f"list_extract([{stems}]::VARCHAR[], file + 1)"
    at = table.find(name[1:]) if name[0] == "@" else table.position(name)
    if isinstance(table, Documents):
        return None if at is None else table.cell(at)
    if "*" in name:
        return None
    if at is None:  # it may lie inside a column of records
        outer, _, path = name.partition(".")
        if not path or outer not in table.columns:
            return None
        return f"(try_cast(c{table.columns.index(outer)} AS JSON) ->> '$.{path}')"
    cell = table.cell(at)
    if at == 0 and table.layout.separator:  # each appended run begins with a byte-order mark
        cell = f"replace({cell}, chr(65279), '')"
    if form.shifts and table.listed:
        third_is_id = rf"regexp_full_match({table.cell(2)}, '\d{{15,16}}\s?')"
        shifted = f"{table.width} > {len(table.columns)} AND {third_is_id}"
        cell = f"if({shifted}, {table.cell(at + 2)}, {cell})"
    if table.layout.kind == "workbook":  # an error such as #NAME? is no hashtag
        return f"if(list_contains({['', *ERRORS]}, {cell}), NULL, {cell})"
    return f"nullif(nullif({cell}, ''), '#NAME?')"  # as Excel saves a post that starts with @ or =


def _key(text: str) -> str:
    """A 64-bit digest, or NULL for an id that is empty or that a spreadsheet has rounded."""
    rounded = rf"regexp_full_match({text}, '\s*[\d.,]+[eE]\+\d+\s*')"
    # DuckDB's hash alone often collides on strings that differ only in every eighth byte.
    return f"""CASE WHEN strlen({text}) < 5 AND list_contains({NOTHING}, {text}) THEN NULL
        WHEN contains({text}, '+') AND {rounded} THEN NULL
        WHEN {text} NOTNULL THEN hash({text}, '.' || {text}) END"""


def _spans(form: Format, reposts: bool) -> str:
    if form.platform == "weibo":
        spans = WEIBO.spans_sql("the_text")
        if reposts:
            spans = f"list_concat({spans}, {WEIBO.spans_sql('the_original')})"
        if not form.topics:
            return spans
        # Commas part the topics and also occur inside them, so compare piece by piece.
        topic, piece = (f"translate({name}, ' ' || chr(160), '')" for name in ("topic", "piece"))
        spaced = f"[topic FOR topic IN split(the_topics, ',') IF {topic} = {piece}][1]"
        pieces = f"[coalesce({spaced}, piece) FOR piece IN split(span[2:-2], ',')]"
        return f"['#' || array_to_string({pieces}, ',') || '#' FOR span IN {spans}]"

    def tags_or_spans(tags: str, text: str) -> str:
        found = f"['t' || span FOR span IN {TWITTER.spans_sql(text)}]"
        return f"coalesce(['=' || tag FOR tag IN {tags}], {found})"

    own = tags_or_spans("the_tags", "the_text")
    passed_on = f"coalesce({tags_or_spans('the_original_tags', 'the_original')}, {own})"
    return f"if(the_repost, {passed_on if reposts else '[]'}, {own})"


def _platform(table: Table) -> str:
    """Weibo if most tagged posts close their tags with a second #, and Twitter if few do."""
    texts = table.workspace.all(
        f"SELECT text FROM (SELECT {_filled(table, ANY, ANY.text)} AS text FROM {table.rows}) "
        f"WHERE contains(text, '#') OR contains(text, '＃') LIMIT {SAMPLE_ROWS}"
    )
    closed = opened = 0
    for (text,) in texts:
        # In "#one, #two" the second # opens a tag, though it also completes a pair.
        if any(f"{tag}#" in text and _CLOSED.search(tag) for tag in WEIBO.extract(text)):
            closed += 1
        elif TWITTER.extract(text):
            opened += 1
    if min(closed, opened) > (closed + opened) / 3:
        raise InputError(
            f"In {table.name()}, {closed:,} of the first posts write #tag# and {opened:,} write "
            '#tag. Choose one with platform="weibo" or platform="twitter".'
        )
    platform, shape = ("weibo", "#tag#") if closed >= opened else ("twitter", "#tag")
    table.workspace.note(f'Tags in {table.name()} look like {shape}: platform="{platform}".')
    return platform
