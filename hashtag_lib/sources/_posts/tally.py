"""From the rows of posts to a panel, with a fate for every row."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..._arrays import Flags, Ints
from ...errors import InputError
from ...panel import Panel
from ...provenance import Source
from ...reading import listed
from .._assembly import assemble
from .._files.column_names import is_id
from .._periods.step import Step, infer_step
from .._periods.time_columns import time_name
from .._stray_dates import strays
from .post_layout import PostLayout
from .post_rows import NO_TIME, PostRows, read_rows
from .scanning import COMMENT, NOT_CHOSEN, OTHER, REPOST

HOUR = 3_600_000_000  # microseconds
_NOT_POSTS = {OTHER: "not a post", COMMENT: "comment", NOT_CHOSEN: "not chosen"}


def count(layouts: Sequence[PostLayout]) -> Panel:
    """The number of posts, or of their authors, for each tag in each period."""
    workspace, rows = layouts[0].table.workspace, read_rows(layouts)
    if np.all(rows.kind == NOT_CHOSEN):
        raise layouts[0].table.nothing_chosen()
    dated = (rows.kind < OTHER) & (rows.time != NO_TIME)
    unreadable = (rows.kind < OTHER) & ~dated
    kept = dated & ~_copies(layouts, rows, dated)
    fates = {"duplicate": int(dated.sum() - kept.sum()), "unreadable": int(unreadable.sum())}
    fates |= {fate: n for kind, fate in _NOT_POSTS.items() if (n := np.sum(rows.kind == kind))}
    _note_losses(layouts, rows, unreadable, kept)

    step, periods, period, hours = _periods(layouts, rows, kept)
    post = np.repeat(np.arange(len(kept), dtype=np.int32), rows.n_tags)
    tags = rows.tags()
    uses = kept[post] & (tags.codes >= 0)
    post, tags = post[uses], tags[uses]
    voter, period_of = post, period
    if workspace.options.count == "users":  # who have one vote in each period
        authors = pd.factorize(rows.author[post])[0]
        voter, pairs = pd.factorize(authors * len(periods) + period[post])
        period_of = pairs % max(1, len(periods))
    counting = workspace.background.submit(_cells, voter, tags, period_of, periods)
    fate = (rows.kind != REPOST).astype(np.int8)
    fate[post] = 2
    by_fate = np.bincount(3 * period[kept] + fate[kept], minlength=3 * len(periods)).reshape(-1, 3)
    by_period = pd.DataFrame(by_fate, periods, ["repost", "without a tag", "counted"])
    unfinished = periods[
        [at for file in rows.cut for at in period[kept & (rows.file == file)][-1:]]
    ]
    cells, source = counting.result(), Source(rows=fates)
    _refuse_sizes_as_sightings(layouts[0], cells)
    return assemble(cells, by_period, step, source, floor=1, hours=hours, unfinished=unfinished)


def _copies(layouts: Sequence[PostLayout], rows: PostRows, dated: Flags) -> Flags:
    """Of the rows of one post, all but the first with the most tags."""
    keys = np.sort(rows.key[dated & (rows.key != 0)])
    recurring = pd.Series(rows.key, copy=False).isin(keys[1:][keys[1:] == keys[:-1]]).to_numpy()
    at = np.flatnonzero(recurring & dated)
    at = at[np.argsort(-rows.n_tags[at], kind="stable")]
    repeats = pd.DataFrame({"key": rows.key[at], "time": rows.time[at], "text": rows.opening[at]})
    copy = repeats.duplicated("key")
    unsure = [each for each in layouts if not each.form.name and "id" in each.roles]
    if unsure and not unsure[0].table.workspace.options.id_column:
        by_id = repeats.assign(text=repeats["text"].replace(0, np.nan)).groupby("key").nunique()
        if n := np.sum(by_id.max(axis=1) > 1):
            name = unsure[0].roles["id"]
            raise InputError(
                f"In the column {name!r}, {n:,} ids recur with different times or texts. If they "
                f"are copies of one post, set id_column={name!r}. If the column numbers rows or "
                f"authors, set ignore={[name]!r}."
            )
    copies = np.zeros(len(dated), bool)
    copies[at[copy]] = True
    return copies


def _note_losses(layouts: Sequence[PostLayout], rows: PostRows, lost: Flags, kept: Flags) -> None:
    note = layouts[0].table.workspace.note
    files = [file for layout in layouts for file in layout.table.files]
    losses = [f"{n:,} in {files[at]}" for at, n in enumerate(np.bincount(rows.file[lost])) if n]
    if losses:
        note(f"Unreadable rows: {listed(losses)}.")
    if truncated := np.sum(rows.truncated & kept):
        note(f"{truncated:,} of {kept.sum():,} posts were saved truncated, and may lack tags.")


def _periods(
    layouts: Sequence[PostLayout], rows: PostRows, kept: Flags
) -> tuple[Step, pd.Index, Ints, pd.Series | None]:
    """The periods' length and starts, each row's position among them, and the posts by hour."""
    asked, parts = layouts[0].table.workspace.options.period, layouts[0].time_parts
    which, ticks = pd.factorize(rows.time[kept] // (1 if rows.numbered else HOUR), sort=True)
    times = Step(1, "" if rows.numbered else "h").times(ticks)
    posts = pd.Series(np.bincount(which), times)
    if not len(times):
        return Step(1, "D"), times, np.zeros(len(kept), np.int32), None
    if parts and (rows.numbered or not asked):  # rows dated by period, as in a table of counts
        step = infer_step(times[~strays(posts)], time_name(parts), None)
        starts = times if rows.numbered else replace(step, size=1).starts(times)
    else:
        step = Step.parse(asked or "day")
        if not step.unit:
            raise InputError('Posts have times, so give period as a length of time, such as "day".')
        days = posts.groupby(replace(step, size=1).starts(times)).sum()
        starts = step.starts(times, first=days.index[~strays(days)][0])
    position, periods = starts.factorize()
    period = np.zeros(len(kept), np.int32)
    period[kept] = position.astype(np.int32)[which]
    return step, periods, period, None if parts else posts


def _cells(voter: Ints, tags: pd.Categorical, period_of: Ints, periods: pd.Index) -> pd.DataFrame:
    """The number of distinct voters for each tag and period. `period_of` is each voter's."""
    # Each pair is packed into one small number, which sorts quickly and in place.
    votes = np.left_shift(voter, 32, dtype=np.int64)
    votes |= tags.codes
    votes = votes[_sort_and_flag_firsts(votes)]
    n_periods = max(1, len(periods))
    small = np.min_scalar_type((len(tags.categories) + 1) * n_periods)
    cells = votes.astype(np.int32).astype(small)
    cells *= n_periods
    votes >>= 32
    cells += period_of.astype(small)[votes]
    firsts = np.flatnonzero(_sort_and_flag_firsts(cells))
    tag, period = np.divmod(cells[firsts], n_periods)
    tags = pd.Categorical.from_codes(tag, dtype=tags.dtype)
    sizes = np.diff(firsts, append=len(cells))
    return pd.DataFrame({"tag": tags, "period": periods[period], "size": sizes}, copy=False)


def _sort_and_flag_firsts(values: Ints) -> Flags:
    values.sort()
    firsts = np.ones(len(values), bool)
    firsts[1:] = values[1:] != values[:-1]
    return firsts


def _refuse_sizes_as_sightings(layout: PostLayout, cells: pd.DataFrame) -> None:
    """A table with as many rows for nearly every series and period has its sizes in a column."""
    table = layout.table
    if not (layout.sightings and cells["size"].eq(cells["size"].median()).mean() >= 0.9):
        return
    used = {*layout.roles.values(), *(layout.time_parts or ()), *table.ignored, ""}
    if sizes := [
        name for name in table.columns if name not in used | table.words and not is_id(name)
    ]:
        raise InputError(
            f"In {table.files[0].name}, nearly every series has as many rows in every period, so a "
            f"column may hold the sizes. Set {listed(f'count_column={name!r}' for name in sizes)}. "
            f"If each row does count once, set ignore={sizes!r}."
        )
