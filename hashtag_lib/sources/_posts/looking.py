"""The look at a table whose rows are posts or sightings: its format, columns and grammar."""

from collections import Counter
from dataclasses import replace

import regex

from ...errors import InputError
from .._files.column_names import HASHTAG_LISTS, NAMES, is_id, plain
from .._files.table import Table
from .._periods.time_columns import with_parts
from ..hashtags import INSTAGRAM, TWITTER, WEIBO
from .formats import ANY, PLAIN_RETWEET, recognise
from .post_layout import PostLayout
from .scanning import texts_with_tags
from .tag_cells import TagCells, look_at_tags

MOST_FILES = 30  # whose grammars are compared
GLUED = 0.05  # the share of tagged posts that may lose a tag to Twitter's grammar
_CLOSED = regex.compile(r"[\w\])）》」”?!？！]$")  # how a tag may end, just before its second #
_RUN_TOGETHER = regex.compile(r"^(?!.*\p{Han}).*(?<!#)#\w+#\p{L}", regex.DOTALL)


def is_post(fields: dict) -> bool:
    """Whether a JSON item with these fields is itself a post, and not a page of them."""
    texts = (name for name, value in fields.items() if isinstance(value, str) and "." not in name)
    return recognise(fields) is not ANY or any(plain(name) in NAMES["text"][:4] for name in texts)


def look(table: Table) -> PostLayout | None:
    """The layout, or None if the rows are not posts or sightings."""
    options = table.workspace.options
    if options.count_column or options.wide:
        return None
    form = recognise(table.fields)
    roles = {role: table.find(role) for role in ("id", "user", "time", "text")}
    named = {role: f"{{@{role}}}" for role in roles if options.named(role)}
    if "text" in named or options.platform not in (None, form.platform):
        named |= {"tags": "NULL", "original_tags": "NULL"}
    form = replace(form, platform=options.platform or form.platform, **named)  # type: ignore[arg-type]
    found = {role: name for role, name in roles.items() if name is not None}
    layout = PostLayout(replace(table, mend=form.mend) if form.mend else table, form, found)
    has_text = form.text != "NULL" if form.name else _has_text(table)
    if options.tag_column or not has_text:
        return _by_column(layout, has_text)
    _require(layout, "time")
    if form.platform is None or not form.name:
        layout = _with_grammar(layout)
    return _with_listed_tags(layout)


def _has_text(table: Table) -> bool:
    """In a table of counts, "text" may name a series, or the column of their names."""
    text = table.find("text")
    if text is None or table.workspace.options.text_column:
        return text is not None
    if table.find("count") is not None and table.find("id") is table.find("user") is None:
        return False
    written = "".join(table.fields[text])
    return "#" in written or any(map(str.isalpha, written))


def _require(layout: PostLayout, *roles: str) -> None:
    counted = ("user",) if layout.table.workspace.options.count == "users" else ()
    for role in (*roles, *counted):
        if getattr(layout.form, role) == f"{{@{role}}}" and role not in layout.roles:
            raise InputError(
                f"{layout.table.described}, and none has a usual name for a post's {role}. "
                f'Name the column, as in {role}_column="...".'
            )


def _by_column(layout: PostLayout, has_text: bool) -> PostLayout | None:
    """Rows that count once for each tag in a cell."""
    table, form, options = layout.table, layout.form, layout.table.workspace.options
    given, time = options.tag_column, layout.roles.get("time")
    field = table.find("tag") if given or not form.name else table.usual("subreddit")
    surely_posts = has_text or bool(form.name)
    if field is None or not (time or surely_posts):
        return None
    if (size := table.find("count")) is not None and not surely_posts:
        if any(cell.startswith(("['", '["', "[{")) for cell in table.fields.get(field, [])):
            raise InputError(
                f"In {table.files[0].name}, {field!r} holds lists. If each row counts once for "
                f"each item, set ignore={[size]!r}. If each list names one series, set "
                f"count_column={size!r}."
            )
        return None
    tags = look_at_tags(table, field) if len(given) < 2 else TagCells(field, "", False)
    if not (given or surely_posts or tags.several) and _has_other_reading(table, field):
        return None
    _require(layout, "time")
    form = replace(form, tags=tags.sql, text="NULL", original="NULL", original_tags="NULL")
    if has_text and not form.name:
        form = replace(form, repost=PLAIN_RETWEET)
    has_clock = regex.match(
        r"\d{10}|\d{5}\.\d*[1-9]|.*:", "".join(layout.first_cells(form.time)[:1])
    )
    parts = None if form.name or has_clock else with_parts(table, time)
    layout = PostLayout(table, form, layout.roles | {"tag": tags.field}, tags, parts)
    # In a table of sightings, a bare id may be that of an animal or a plot.
    bare_id = plain(layout.roles.get("id", "")) == "id" and not options.id_column
    if layout.sightings and bare_id and not (surely_posts or layout.hashtags):
        return replace(layout, form=replace(form, id="NULL"))
    return layout


def _has_other_reading(table: Table, tags: str) -> bool:
    """Whether `tags` could be sizes, or another column sizes, posts or the series."""
    taken = {tags, *with_parts(table, table.find("time")), *table.where, *table.ignored, ""}
    spare = [name for name in table.columns if name not in taken and not is_id(name)]
    return not _has_words(table, tags) or any(
        (name not in table.words and table.fields[name])
        or table.holds_hashtags(name)
        or plain(name) in NAMES["tag"]
        for name in spare
    )


def _with_grammar(layout: PostLayout) -> PostLayout:
    """For a table of no known format, the grammar that the first posts of its files show."""
    table, platform = layout.table, layout.form.platform
    if platform is None:
        files = range(0, len(table.files), -(-len(table.files) // MOST_FILES))
        platform = _platform(table, {at: _votes(layout, at) for at in files})
    repost = PLAIN_RETWEET if platform == "twitter" else layout.form.repost
    return replace(layout, form=replace(layout.form, platform=platform, repost=repost))


def _with_listed_tags(layout: PostLayout) -> PostLayout:
    """A column such as "hashtags" is the platform's own list, and beats any grammar of ours."""
    column = _listed_tags(layout.table)
    if column is None or layout.form.platform == "weibo" or layout.form.tags != "NULL":
        return layout
    tags = look_at_tags(layout.table, column)
    form = replace(layout.form, tags=f"nullif({tags.sql}, [])")
    return PostLayout(layout.table, form, layout.roles | {"tag": tags.field}, tags)


def _listed_tags(table: Table) -> str | None:
    options, column = table.workspace.options, table.usual(*HASHTAG_LISTS)
    usable = column and _has_words(table, column)
    return column if usable and not (options.text_column or options.platform) else None


def _has_words(table: Table, field: str) -> bool:
    return any(map(str.isalpha, "".join(table.fields[field])))


def _votes(layout: PostLayout, file: int) -> Counter[str]:
    """How many of a file's first posts write #tag#, #tag, and #tag#tag."""
    votes: Counter[str] = Counter()
    table = layout.table
    if len(table.files) > 1:  # a copy takes its sample afresh
        table = replace(table, files=(table.files[file],))
    for text in texts_with_tags(replace(layout, table=table)) if table.sample[0] else []:
        open_tags = TWITTER.extract(text)
        # In "#one, #two" the second # opens a tag, though it also completes a pair.
        closed = any(f"{tag}#" in text and _CLOSED.search(tag) for tag in WEIBO.extract(text))
        if closed and not _RUN_TOGETHER.search(text):
            votes["closed"] += 1
        elif sum(not tag.isdigit() for tag in INSTAGRAM.extract(text)) > len(open_tags):
            votes["glued"] += 1
        elif open_tags:
            votes["open"] += 1
    return votes


def _platform(table: Table, votes: dict[int, Counter[str]]) -> str:
    total = sum(votes.values(), Counter())
    closed = {2 * each["closed"] > each.total(): at for at, each in votes.items() if each}
    if len(closed) > 1:
        raise InputError(
            f"{table.files[closed[True]].name} writes #tag#, and {table.files[closed[False]].name} "
            'writes #tag. Load them apart, or set platform="weibo" or platform="twitter".'
        )
    if _listed_tags(table) and 2 * total["closed"] <= total.total():
        return "twitter"
    if total["closed"] >= 2 / 3 * total.total() > 0:
        return "weibo"
    other = table.usual("tags") if total else table.usual(*NAMES["tag"])
    if other and _has_words(table, other) and not table.workspace.options.text_column:
        raise InputError(
            f"In {table.files[0].name}, the tags could be those in the column {other!r} or those "
            f"in the text. Set tag_column={other!r} or text_column={table.find('text')!r}."
        )
    if total["closed"] <= total.total() / 3 and total["glued"] <= GLUED * total.total():
        return "twitter"
    raise InputError(
        f"In {table.files[0].name}, {total['closed']:,} of the first posts write #tag#, "
        f"{total['open']:,} write #tag, and {total['glued']:,} run tags together. Choose "
        'platform="weibo" for #tag#, platform="twitter" for #tag standing apart, or '
        'platform="instagram" for #tag anywhere, as on TikTok too.'
    )
