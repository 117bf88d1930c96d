"""The rows of posts as arrays, with their times read and their damage judged."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from datetime import timedelta, timezone, tzinfo
from statistics import median_low
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..._arrays import Flags, Ints
from ...errors import InputError
from .._files.unpacking import BLOCK
from .._files.workspace import File, Misread
from .._periods.period_labels import read_periods
from .._periods.time_columns import time_name
from .._periods.times import ZONE_ADVICE, has_unclear_zone, read_times
from ..hashtags import GRAMMARS
from .post_layout import BEIJING, PostLayout
from .scanning import OTHER, RUN_ON, quick_time, scan
from .tag_cells import read_tag

MANY_POSTS = 100
NO_TIME = np.iinfo(np.int64).min  # NaT
# Every grammar takes such a name as it is, and it needs no normalising, and so no Python loop.
_PLAIN_NAME = "[A-Za-z一-鿿][0-9A-Za-z_一-鿿]*"


@dataclass
class PostRows:
    """An entry for each row of every file, in the order written."""

    file: Ints  # a position among all the layouts' files
    key: Ints  # a digest of the id, or 0
    author: Ints  # likewise
    time: Ints  # microseconds on the periods' clock, or a period's number, or NO_TIME
    kind: Ints
    truncated: Flags
    opening: Ints
    n_tags: Ints
    naming: list[Future[pd.Categorical]]  # each table's tags, which a second thread works out
    numbered: bool  # whether `time` holds numbers of periods
    cut: list[int]  # the files that stop short

    def tags(self) -> pd.Categorical:
        """Each row's tags, one after another, with NaN for a span of text that is none."""
        first, *others = (table.result() for table in self.naming)
        return pd.api.types.union_categoricals([first, *others]) if others else first


def read_rows(layouts: Sequence[PostLayout]) -> PostRows:
    tables = [_TableRows(layout) for layout in layouts]
    firsts = np.cumsum([0, *(len(layout.table.files) for layout in layouts)], dtype=np.int32)
    for table, first in zip(tables, firsts, strict=False):
        table.arrays["file"] += first
    arrays = {
        name: _joined([t.arrays.pop(name) for t in tables]) for name in list(tables[0].arrays)
    }
    if len({table.numbered for table in tables}) > 1:
        raise InputError("Some files have dates, and others numbered periods. Load them apart.")
    cut = [
        int(first + at) for table, first in zip(tables, firsts, strict=False) for at in table.cut
    ]
    return PostRows(**arrays, naming=[t.tags for t in tables], numbered=tables[0].numbered, cut=cut)


def _joined(arrays: list[np.ndarray]) -> np.ndarray:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


class _TableRows:
    """The rows of one table."""

    def __init__(self, layout: PostLayout) -> None:
        self.layout, self.table, self.workspace = layout, layout.table, layout.table.workspace
        self.example = median_low(layout.first_cells(layout.form.time)[:100] or [""])
        self.numbered = False
        self.last_is_short: dict[int, bool] = {}  # by file
        quick, offset = ("NULL::TIMESTAMP", None) if layout.time_parts else quick_time(self.example)
        chunks, labels, spans = defaultdict(list), [], []
        for batch in scan(layout, quick):
            for name, array in self._arrays(batch).items():
                chunks[name].append(array)
            labels.append(batch["label"].dictionary_encode())
            spans.append(pc.list_flatten(batch["spans"]).fill_null("").dictionary_encode())
        self.tags = self.workspace.background.submit(_series, layout, spans)
        self.arrays = {name: np.concatenate(chunks.pop(name)) for name in list(chunks)}
        self.label, self.labels = _codes(labels)
        pa.default_memory_pool().release_unused()
        self._read_times(offset)
        self.cut = [at for at, file in enumerate(self.table.files) if self._is_cut(at, file)]
        self._check_losses()

    def _arrays(self, batch: pa.RecordBatch) -> dict[str, np.ndarray]:
        names = ("file", "key", "author", "time", "kind", "truncated", "opening")
        # Arrow may hand over a view, which would keep the whole batch in memory.
        arrays = {name: np.asarray(batch[name]).copy() for name in names}
        arrays["n_tags"] = np.array(pc.list_value_length(batch["spans"]).fill_null(0))
        if self.workspace.options.count != "users":
            arrays["author"] = np.ones(len(batch), bool)  # which takes the least room
        file = arrays["file"]
        for at in np.flatnonzero(arrays["kind"] == RUN_ON)[:1]:
            raise InputError(
                f"{self.table.place(file[at], batch['line'][at].as_py())}: a quote opens a post "
                'that runs over other rows. Remove it, or write it as "" inside a quoted cell.'
            )
        if self.table.separator:
            surplus = np.array(batch["surplus"])
            for at in np.flatnonzero(np.diff(file, append=-1)):
                self.last_is_short[file[at]] = surplus[at] < surplus[:at].min(initial=0)
        return arrays

    def _read_times(self, offset: tzinfo | None) -> None:
        """Move the times that were read quickly to the periods' clock, and read the others."""
        layout, zone = self.layout, self.layout.zone
        by_hour = "hour" in (self.workspace.options.period or "")
        if by_hour and re.fullmatch(r"\d+(\D\d+){2}\D?", self.example):
            raise InputError(
                f"The posts are dated like {self.example!r}, with no time of day. Choose a period "
                'of a day or more, or name a column of date and time with time_column="...".'
            )
        # Crawlers write Beijing's clock. A date with no clock cannot be moved to another zone.
        crawled = layout.form.platform == "weibo" and layout.form.name and ":" in self.example
        times = pd.DatetimeIndex(self.arrays["time"])
        if offset := offset or (timezone(timedelta(hours=8)) if crawled else None):
            times = times.tz_localize(offset).tz_convert(zone).tz_localize(None)
        time = self.arrays["time"] = np.array(times.asi8)
        if not len(self.labels):
            return
        try:
            if layout.time_parts:
                read = read_periods(self.workspace, self.labels, time_name(layout.time_parts))
            else:
                read = read_times(self.workspace, self.labels, zone, BEIJING if crawled else zone)
        except Misread as error:
            raise InputError(f"In {self.table.files[0].name}, {error}") from None
        self.numbered = read.dtype.kind == "i"
        values = read.fillna(NO_TIME).to_numpy(np.int64) if self.numbered else read.array.asi8
        time[self.label >= 0] = values[self.label[self.label >= 0]]

    def _is_cut(self, at: int, file: File) -> bool:
        """Whether a file of lines stops within its last row, which is then unreadable."""
        if not (self.table.by_lines and file.open_ended):
            return False
        time, last = self.arrays["time"], np.flatnonzero(self.arrays["file"] == at)[-1:]
        broken = (time[last] == NO_TIME) & (self.arrays["kind"][last] < OTHER)
        if self.table.separator:
            with file.path.open("rb") as stream:
                quotes = sum(block.count(b'"') for block in iter(lambda: stream.read(BLOCK), b""))
            broken |= file.broken or self.last_is_short.get(at, False) or quotes % 2 == 1
        time[last[broken]], self.label[last[broken]] = NO_TIME, -1
        if cut := file.broken or broken.any():
            self.workspace.note(f"{file} is cut off.")
        return bool(cut)

    def _check_losses(self) -> None:
        """Refuse a file whose times cannot be read, or whose authors are wanted and absent."""
        file, time, author = (self.arrays[name] for name in ("file", "time", "author"))
        posts = self.arrays["kind"] < OTHER
        lost = posts & ((time == NO_TIME) | (author == 0))
        for at in np.unique(file[lost]):
            here = np.arange(*np.searchsorted(file, [at, at + 1]))
            here = here[posts[here]]
            self._judge(self.table.files[at].name, time[here], self.label[here], lost[here])
        time[lost] = NO_TIME

    def _judge(self, name: str, time: Ints, label: Ints, lost: Flags) -> None:
        unread = self.labels[label[(time == NO_TIME) & (label >= 0)]]
        n_timed = np.sum(time != NO_TIME)
        zoned = list(filter(has_unclear_zone, unread))
        if len(zoned) > len(time) / 100:  # such as all of a summer's posts
            raise InputError(f"In {name}, the time {zoned[0][:40]!r} {ZONE_ADVICE}")
        if len(unread) > n_timed and (n_timed == 0 or len(unread) >= MANY_POSTS):
            raise InputError(
                f"In {name}, {len(unread):,} of {len(time):,} times cannot be read, such as "
                f"{unread.min()[:40]!r}. Dates without a year, and relative ones such as 昨天, "
                "cannot be placed: collect the posts again with full dates, or name another column "
                'with time_column="...".'
            )
        if n_timed and lost.all():
            raise InputError(
                f'count="users" needs authors, and {name} shows none. Name their column with '
                'user_column="...", or count posts.'
            )


def _series(layout: PostLayout, spans: list[pa.DictionaryArray]) -> pd.Categorical:
    which, distinct = _codes(spans)
    series, names = _names(layout, pd.Series(distinct)).factorize(sort=True)
    return pd.Categorical.from_codes(series.astype(np.int32)[which], names, validate=False)


def _names(layout: PostLayout, spans: pd.Series) -> pd.Series:
    """The series that each span of text, or item of a list, stands for, or NaN."""
    form, fold = layout.form, layout.table.workspace.options.fold_case
    fold = layout.hashtags if fold is None else fold
    read = read_tag if form.text == "NULL" else GRAMMARS[str(form.platform)].read
    normal_form: Any = "NFKC" if layout.hashtags else "NFC"

    def name_of(span: str) -> str:
        in_text = ("#" in span or "＃" in span) and span[0] not in "'\""
        name = unicodedata.normalize(normal_form, read(span) if in_text else read_tag(span)).strip()
        return name.casefold() if fold else name

    closed = form.platform == "weibo" and form.text != "NULL"
    other = ~spans.str.fullmatch(f"#{_PLAIN_NAME}#" if closed else f"#?{_PLAIN_NAME}")
    names = (spans.str.lower() if fold else spans).str.strip("#")
    names.loc[other] = [name_of(span) for span in spans[other].tolist()]
    return names.where(names != "")


def _codes(chunks: list[pa.DictionaryArray]) -> tuple[Ints, pd.Index]:
    """Each text's position among the distinct ones, or -1, and those texts. Empties `chunks`."""
    whole = pa.chunked_array(chunks).combine_chunks()
    chunks.clear()
    return np.array(whole.indices.fill_null(-1)), pd.Index(whole.dictionary.to_pandas(), dtype=str)
