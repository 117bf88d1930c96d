"""The look at a whole input: which of its tables hold data, of what kind, and whose they are."""

import re
from dataclasses import replace

from ..errors import InputError
from ..reading import listed
from ._counts import table_layout
from ._counts.table_layout import CountLayout
from ._files.column_names import NAMES, TAG_LISTS
from ._files.json_records import JsonTable
from ._files.table import Table
from ._files.workspace import File, Misread
from ._posts import looking
from ._posts.post_layout import PostLayout

Layout = CountLayout | PostLayout
_USER = r"(?i)(user|author|account|owner|screen)[._]?(id|id_str|name|screen_name|handle|acct)?$"


def look(tables: list[Table], files: list[File], title: str) -> list[Layout]:
    """The layout of each table that holds data. Any other is passed over."""
    found: list[Layout] = []
    refused: list[tuple[Table, InputError]] = []
    for table in tables:
        if not any(table.sample[:1]):
            _pass_over(table, "no rows of data")
            continue
        try:
            found.append(looking.look(table) or table_layout.look(table))
        except Misread as error:
            refused.append((table, InputError(f"{table.files[0].name}, header: {error}")))
        except InputError as error:
            refused.append((table, error))
    posts = "posts" in map(_kind, found)
    for table, refusal in refused:
        if _may_hold_posts(table) or (not posts and _may_hold_counts(table)):
            raise _with_lists(table, refusal)
        _pass_over(table, "no dated posts" if posts else "no table of sizes")
    if refused and not found:
        raise _with_lists(*refused[0])
    if not found:
        fates = listed(f"{file.name} ({file.passed_over})" for file in files)
        raise InputError(f"{title} holds no rows of data. Passed over: {fates}.")
    return _of_one_kind(found, posts)


def _of_one_kind(found: list[Layout], has_posts: bool) -> list[Layout]:
    """Beside posts, crawlers save users and comments. Counts cannot be added to either."""
    layouts = []
    for layout in found:
        if has_posts and _kind(layout) != "posts" and layout.table.find("user") is not None:
            _pass_over(layout.table, "a list of users")
        else:
            layouts.append(layout)
    kinds = {_kind(layout): layout for layout in sorted(layouts, key=_kind, reverse=True)}
    if len(kinds) > 1:
        told = " ".join(each.reading.lines()[0] for each in kinds.values())
        raise InputError(
            f"The input mixes {' and '.join(kinds)}. {told} Choose one kind of file with a "
            'glob, such as "folder/*.csv".'
        )
    posts = [layout for layout in layouts if isinstance(layout, PostLayout)]
    if all(layout.form.comments for layout in posts):
        return layouts
    return [replace(layout, comments=layout.form.comments) for layout in posts]


def _kind(layout: Layout) -> str:
    if isinstance(layout, CountLayout):
        return "counts"
    return "sightings" if layout.sightings else "posts"


def _may_hold_posts(table: Table) -> bool:
    """Whether it has tags beside a time or text, and is no list of users with their profiles."""
    if any(re.search("follower|粉丝", name) for name in table.columns) and not table.usual("text"):
        return False
    named = table.usual(*NAMES["time"], *NAMES["text"])
    dated = any(map(table.holds_dates, range(len(table.columns))))
    tagged = table.usual(*TAG_LISTS) or any(map(table.holds_hashtags, table.columns))
    return bool((named or dated) and tagged)


def _may_hold_counts(table: Table) -> bool:
    filled = {name for name in table.columns if table.fields[name]}
    return len(table.sample[0]) > 1 and bool(filled - table.words)


def _with_lists(table: Table, refusal: InputError) -> InputError:
    """With the paths at which a JSON file's records may lie."""
    if not isinstance(table, JsonTable) or not table.lists():
        return refusal
    paths = listed(f"records={path!r}" for path in table.lists())
    return InputError(f"{table.described}. If it holds pages of records, say where: {paths}.")


def _pass_over(table: Table, reason: str) -> None:
    for file in table.files:
        file.passed_over = reason


def hide_users(layouts: list[Layout], files: list[File]) -> bool:
    """Number the files, if their format or their first rows show that they are named for users."""
    private = False
    for layout in layouts:
        if isinstance(layout, PostLayout) and not layout.sightings:
            table, file = layout.table, layout.table.files[0]
            about_users = (name for name in table.fields if re.search(_USER, name))
            users = {cell.lower() for name in about_users for cell in table.fields[name][:20]}
            words = re.split(r"[/.]", f"{file.folder.name}/{file.name}".lower())
            words += [piece for word in words for piece in re.split("[-_ ]", word) if piece[2:]]
            private |= layout.form.by_user or not users.isdisjoint(words)
    if private:
        for number, file in enumerate(sorted(files, key=lambda file: file.name), 1):
            file.alias = f"file {number}"
    return private
