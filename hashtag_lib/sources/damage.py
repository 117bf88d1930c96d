"""Post files that are cut off or have unreadable rows, judged from the table `posts`."""

from collections.abc import Sequence

import pandas as pd

from ..errors import InputError
from .coverage import listed
from .documents import LINES, Documents
from .extraction import OTHER
from .files import BLOCK, Workspace
from .tables import Table
from .times import CLEAR_ZONE, NAMED_ZONE, ZONE_ADVICE

MANY_POSTS = 100

# A table, and a position among its files. The column `posts.file` is a position among these.
File = tuple[Table, int]


def cut_periods(workspace: Workspace, files: Sequence[File], period: str) -> list[pd.Timestamp]:
    """Each period that was being written when its file stopped, if it lies mostly in that file."""
    cut = []
    for position, (table, file) in enumerate(files):
        lined = table.layout.separator or table.layout.kind == LINES
        if not (lined and workspace.open_ended(table.files[file])):
            continue
        here = f"file = {position}"
        [(last, unreadable)] = workspace.all(
            f"SELECT max(rowid), arg_max(time IS NULL AND kind <> {OTHER}, rowid) FROM posts "
            f"WHERE {here}"
        )
        broken = table.files[file] in workspace.broken
        if last is None or not (unreadable or broken or _last_row_is_short(table, file)):
            continue
        if not broken:
            workspace.note(f"{table.name(file)} is cut off in its last line.")
        if unreadable or not isinstance(table, Documents):
            workspace.db.execute(
                f"UPDATE posts SET time = NULL, unread = NULL WHERE rowid = {last}"
            )
        # In a file that is not in order of time, every period loses a little and none is to blame.
        cut += workspace.all(f"""
            SELECT period FROM (
                SELECT {period} AS period, count(*) AS everywhere, count_if({here}) AS n,
                    min(rowid) FILTER ({here}) AS first, max(rowid) FILTER ({here}) AS last
                FROM posts WHERE time IS NOT NULL GROUP BY ALL)
            QUALIFY last = max(last) OVER () AND count(*) OVER () > 1
                AND n > 0.9 * (last - first) AND n > 0.1 * everywhere
                AND ({len(files) > 1} OR sum(n) OVER () >= {MANY_POSTS})""")
    return [pd.Timestamp(start) for (start,) in cut]


def _last_row_is_short(table: Table, file: int) -> bool:
    """Whether a text table's last row has fewer cells than any other, or stops inside quotes."""
    if not table.listed:  # DuckDB's strict reader accepts neither
        return False
    [(last, others)] = table.workspace.all(
        f"SELECT min({table.width}) FILTER (final), min({table.width}) FILTER (NOT final) FROM ("
        f"SELECT *, line = max(line) OVER () AS final FROM {table.rows} WHERE file = {file})"
    )
    with table.workspace.utf8(table.files[file]).open("rb") as stream:
        quotes = sum(block.count(b'"') for block in iter(lambda: stream.read(BLOCK), b""))
    return last < (others or 0) or quotes % 2 == 1


def check_rows(workspace: Workspace, files: Sequence[File]) -> None:
    """Refuse a file whose times cannot be read, and name those that lose a few rows."""
    lacking = "time IS NULL" + (" OR author IS NULL" * (workspace.options.count == "users"))
    losses = []
    named, clear = (f"regexp_matches(unread, '{zone}')" for zone in (NAMED_ZONE, CLEAR_ZONE))
    unclear = f"FILTER ({named} AND NOT {clear})"
    for position, n, lost, timed, unread, example, zoned, zoned_example in workspace.all(
        f"SELECT file, count(*), count_if({lacking}) AS lost, count(time), count(unread), "
        f"min(unread), count(unread) {unclear}, min(unread) {unclear} FROM posts "
        f"WHERE kind <> {OTHER} GROUP BY file HAVING lost > 0 ORDER BY file"
    ):
        name = files[position][0].name(files[position][1])
        if zoned > n / 100:  # such as all of a summer's posts
            raise InputError(f"In {name}, the time {zoned_example[:40]!r} {ZONE_ADVICE}")
        if unread > timed and (timed == 0 or unread >= MANY_POSTS):
            raise InputError(
                f"In {name}, {unread:,} of {n:,} times cannot be read, such as {example[:40]!r}. "
                "Dates without a year, and relative ones such as 昨天, cannot be placed: collect "
                'the posts again with full dates, or name another column with time_column="...".'
            )
        if timed and lost == n:
            raise InputError(
                f'count="users" needs authors, and {name} shows none. Name their column with '
                'user_column="...", or count posts.'
            )
        losses.append(f"{lost:,} in {name}" + f" ({zoned:,} with an unclear zone)" * (zoned > 0))
    if losses:
        workspace.note(f"Unreadable rows: {listed(losses)}.")
        workspace.db.execute(f"UPDATE posts SET time = NULL WHERE time IS NOT NULL AND ({lacking})")
