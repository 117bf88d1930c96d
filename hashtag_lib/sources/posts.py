"""Posts to a Panel in DuckDB, with a fate for every row."""

import json
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow as pa

from ..errors import InputError
from ..panel import Panel, Source
from .coverage import assemble
from .damage import check_rows, cut_periods
from .documents import described, open_documents, plain_errors
from .extraction import OTHER, READERS, REPOST, format_of, posts_sql, refuse_open_quotes
from .files import Workspace
from .formats import ANY, recognise
from .periods import Step, bucket_sql
from .tables import Table


def holds_posts(table: Table) -> bool:
    """Whether the table's rows are posts, and not counts."""
    options = table.workspace.options
    if options.text_column or options.count_column:
        return bool(options.text_column)
    if recognise(table.columns) is not ANY:
        return True
    text = table.find("text")
    anonymous = table.find("id") is None and table.find("user") is None
    if text is None or (anonymous and table.find("count") is not None):
        return False
    # In a wide table of counts, "text" may be the name of a series.
    written = "".join(row[text] for row in table.sample if text < len(row))
    return "#" in written or any(map(str.isalpha, written))


def read(workspace: Workspace, tables: Sequence[Table], documents: Sequence[Path]) -> Panel:
    """The number of posts, or of their authors, for each tag in each period."""
    step = Step.parse(workspace.options.period or "day")
    tables = [*map(_with_json, tables), *open_documents(workspace, documents)]
    if not tables:
        raise InputError(
            f"{described(workspace, documents[0])}, and no text of posts. If it holds posts, name "
            'their text with text_column="...". If it holds counts, save it as CSV.'
        )
    files = [(table, file) for table in tables for file in range(len(table.files) or 1)]
    ids_are_sure = _gather(workspace, tables)
    period = bucket_sql(workspace, step, "time", "posts")
    cut = cut_periods(workspace, files, period)
    check_rows(workspace, files)
    _find_copies(workspace, ids_are_sure)
    cells = _tally(workspace, period)
    rows, others = _fates(workspace, period)
    return assemble(cells, rows, step, Source(rows=others), cut, floor=1)


def _with_json(table: Table) -> Table:
    """With a DataFrame's dicts as JSON, so that formats can look inside them."""
    if table.frame is None:
        return table

    def written(cell: object) -> object:
        return json.dumps(cell, default=str) if isinstance(cell, dict) else cell

    frame = table.frame.copy(deep=False)
    for at, dtype in enumerate(frame.dtypes):
        if pd.api.types.is_object_dtype(dtype):
            frame.isetitem(at, pd.array([*map(written, frame.iloc[:, at])], dtype=object))
    return replace(table, frame=frame)


def _gather(workspace: Workspace, tables: Sequence[Table]) -> bool:
    """Fill the table `posts`, in the files' order. Say whether every key is surely a post's id."""
    author = "UBIGINT" if workspace.options.count == "users" else "BOOLEAN"  # the least room
    workspace.db.execute(
        f"CREATE TABLE posts (file INT, key UBIGINT, author {author}, time TIMESTAMP, "
        "unread VARCHAR, kind TINYINT, opening USMALLINT, spans VARCHAR[], n_spans UTINYINT)"
    )
    first, names = 0, set()
    for table in tables:
        with plain_errors(workspace, table.files):
            form = format_of(table)
            rows = posts_sql(table, form)
            workspace.db.execute(
                f"INSERT INTO posts SELECT * REPLACE (file + {first} AS file), "
                f"least(coalesce(len(spans), 0), 255) FROM ({rows})"
            )
        refuse_open_quotes(table, form)
        first += len(table.files)
        names.add(form.name)
        workspace.names_are_private |= form.by_user
    if known := sorted(names - {ANY.name}):
        workspace.note(f"Recognised as: {', '.join(known)}.")
    return ANY.name not in names or bool(workspace.options.id_column)


def _find_copies(workspace: Workspace, ids_are_sure: bool) -> None:
    """Fill the table `copies`. Of a post's rows, the first with the most tags is no copy."""
    # Sorting the keys is quicker than grouping them, and needs no spilling.
    keys = workspace.db.sql("SELECT key FROM posts WHERE key IS NOT NULL").fetchnumpy()["key"]
    keys.sort()
    workspace.db.register("recurring", pd.DataFrame({"key": keys[1:][keys[1:] == keys[:-1]]}))
    workspace.db.execute(f"""
        CREATE TABLE repeated AS SELECT rowid AS post, key, time, opening, n_spans FROM posts
        WHERE key IN (FROM recurring) AND time IS NOT NULL AND kind <> {OTHER}""")
    identity = "key"
    if not ids_are_sure:
        [(times, texts, ids, rows)] = workspace.all("""
            SELECT count(DISTINCT hash(key, time)) - count(DISTINCT key),
                count(DISTINCT hash(key, opening)) FILTER (opening NOTNULL)
                    - count(DISTINCT key) FILTER (opening NOTNULL),
                count(DISTINCT key), (SELECT count(*) FROM posts) FROM repeated""")
        # A post's text may be edited between crawls, but most posts' are not.
        if times > max(1, rows / 100) or texts > max(1, ids / 2):
            identity = "key, time, opening"
            workspace.note(
                "The ids recur with different times or texts, as row numbers or authors would, so "
                "a duplicate must also match in time and opening words. Set id_column to go by the "
                "id alone."
            )
    workspace.db.execute(f"""
        CREATE TABLE copies AS SELECT post FROM repeated
        QUALIFY row_number() OVER (PARTITION BY {identity} ORDER BY n_spans DESC, post) > 1""")


def _tally(workspace: Workspace, period: str) -> pd.DataFrame:
    """The cells. Spans are counted as they are written, and only then read and merged."""
    by_users = workspace.options.count == "users"
    workspace.db.execute(f"""
        CREATE VIEW uses AS SELECT rowid AS post, author, {period} AS period, spans
            FROM posts WHERE time IS NOT NULL AND kind <> {OTHER} AND rowid NOT IN (FROM copies);
        CREATE TABLE written AS SELECT span, period, {"author, " * by_users}count(*) AS n
            FROM (SELECT *, unnest(spans) AS span FROM uses) GROUP BY ALL""")
    tags = _read_spans(workspace)
    # Only a post with an unusual spelling can give one tag twice, or turn out to have none.
    workspace.db.execute("""
        CREATE TABLE odd_uses AS SELECT post, period, tag,
            count(*) + max(list_contains(spans, usual)::INT) AS n,
            tag < 0 AND count(*) = max(len(spans)) AS untagged
        FROM (SELECT *, unnest(spans) AS span FROM uses)
        JOIN (FROM spellings WHERE span <> usual OR tag < 0) USING (span)
        GROUP BY post, period, tag HAVING n > 1 OR untagged""")
    size, merged = "count(DISTINCT author)", "written JOIN spellings USING (span)"
    if not by_users:
        twice = "SELECT tag, period, 1 - n FROM odd_uses WHERE n > 1"
        size, merged = "sum(n)::BIGINT", f"(SELECT tag, period, n FROM {merged} UNION ALL {twice})"
    query = f"SELECT tag, period, {size} AS size FROM {merged} WHERE tag >= 0 GROUP BY ALL"
    cells = workspace.db.sql(query).df()
    return cells.assign(tag=pd.Categorical.from_codes(cells["tag"], tags))


def _read_spans(workspace: Workspace) -> pd.Index:
    """Fill the table `spellings` with each span's position among the tags returned, or -1.

    `usual` is the commonest span of the same tag.
    """
    spellings = workspace.db.sql("SELECT span FROM written GROUP BY span ORDER BY sum(n) DESC").df()
    fold = str if workspace.options.fold_case is False else str.casefold
    spans = spellings["span"].astype(str)
    names = spans.str[1:-1] if fold is str else spans.str[1:-1].str.lower()
    # Most of Weibo's spans hold nothing that reading or normalising would change.
    rest = ~spans.str.fullmatch("#[0-9A-Za-z一-鿿]+#")
    names[rest] = [
        fold(unicodedata.normalize("NFKC", READERS[span[0]](span))).strip() or None
        for span in spans[rest].tolist()
    ]
    spellings["tag"], tags = pd.factorize(names, sort=True)
    spellings["usual"] = spans.groupby(spellings["tag"]).transform("first")
    workspace.db.from_arrow(pa.table(spellings)).create("spellings")
    return tags


def _fates(workspace: Workspace, period: str) -> tuple[pd.DataFrame, dict[str, int]]:
    """The number of rows with each fate: by period, and in all for the rows that have none."""
    untagged = "SELECT post FROM odd_uses WHERE untagged"
    fates = workspace.db.sql(f"""
        SELECT {period} AS period, count(*) AS n, CASE
            WHEN kind = {OTHER} THEN 'not a post'
            WHEN time IS NULL THEN 'unreadable'
            WHEN rowid IN (FROM copies) THEN 'duplicate'
            WHEN n_spans > 0 AND rowid NOT IN ({untagged}) THEN 'counted'
            WHEN kind = {REPOST} THEN 'repost'
            ELSE 'without a tag' END AS fate
        FROM posts GROUP BY ALL""").df()
    dated = ["repost", "without a tag", "counted"]
    placed = fates["fate"].isin(dated)
    rows = fates[placed].pivot(index="period", columns="fate", values="n").reindex(columns=dated)
    others = fates[~placed].groupby("fate")["n"].sum().to_dict()
    return rows.fillna(0).astype(int), {"duplicate": 0, "unreadable": 0} | others
