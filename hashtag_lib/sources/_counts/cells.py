"""The pass over count tables: every cell from text to a tag, a period and a size."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from ..._arrays import Flags
from ...errors import InputError
from ...panel import Panel
from ...provenance import Source
from ...reading import listed
from .._assembly import assemble
from .._files.column_names import BLANK, ERRORS, NO_SIZE
from .._files.table import trimmed
from .._files.workspace import File, Misread, list_sql
from .._periods.file_names import periods_of_files
from .._periods.period_labels import read_periods
from .._periods.step import Step, infer_step
from .._periods.time_columns import label_sql, time_name
from .._periods.times import ZONE_ADVICE, has_unclear_zone
from .._stray_dates import strays
from .sizes import read_sizes
from .table_layout import CountLayout
from .totals import TOTAL, find_totals
from .truncated_files import trim_cut_files

MOST_UNTAGGED = 0.4  # of the dated cells


def count(layouts: Sequence[CountLayout]) -> Panel:
    """The panel of some count tables, which may differ in layout."""
    cut = dict(trim_cut_files(layouts))
    cells = _Cells(layouts, list(cut))
    try:
        cells.refuse_open_quotes()
        floor = cells.read_sizes()
        cells.read_periods()
    except Misread as error:
        holding = (cells.frame["time"] == error.text) | (cells.frame["text"] == error.text)
        raise InputError(f"{cells.place(holding)}: {error}") from None
    step = cells.align_periods()
    incomplete = [period for file in cut if cut[file] for period in cells.last_period(file)]
    cells.merge_repeats()
    cells.frame = cells.frame[["tag", "period", "size"]]
    cells.drop_totals()
    return assemble(cells.frame, None, step, Source(rows=dict(cells.fates)), incomplete, floor)


def _batches(layout: CountLayout) -> Iterator[pa.RecordBatch]:
    """Each cell's file, line, surplus, tag, time and size as text, and whether it is chosen."""
    table = layout.table
    fields = [*layout.tags, *layout.time, *table.where, *filter(None, [layout.count])]
    rows, cells = table.select(fields, melt=list(layout.labels))
    label = f"{list_sql(layout.labels.values())}[position + 1]"
    tag = table.name_sql([cells[name] for name in layout.tags]) if layout.tags else label
    time = label if layout.labels and layout.tags else label_sql(layout.time, cells)
    size = "size" if layout.count is None else cells[layout.count]
    if re.search(r"(?i)\\time", "".join(table.columns)):  # Eurostat flags a size, as in "1250 e"
        size = f"regexp_replace({trimmed(size)}, ' +[a-z@CN]+$', '')"
    return table.stream(f"""SELECT file, line::INT AS line, surplus, {tag} AS tag, {time} AS time,
        {size} AS text, {table.chosen_sql(cells)} AS chosen FROM {rows}""")


def _categories(chunks: list[pa.Array]) -> pd.Categorical:
    encoded = pa.chunked_array(chunks).dictionary_encode().combine_chunks()
    texts, codes = pd.Index(encoded.dictionary.to_pandas()), encoded.indices.to_numpy()
    bare = texts.str.strip(BLANK)
    # macOS writes an accent as a character of its own.
    if bare.str.contains("[\u0300-\u036f\u3099\u309a\u1100-\u11ff]").any():
        bare = bare.str.normalize("NFC")
    if not texts.equals(bare):
        merged, texts = bare.factorize()
        codes = merged[codes]
    return pd.Categorical.from_codes(codes, texts, validate=False)


class _Cells:
    """Every cell of the input, in the order written. Texts are categories, each read once."""

    def __init__(self, layouts: Sequence[CountLayout], cut: list[File]) -> None:
        self.layouts, self.workspace = layouts, layouts[0].table.workspace
        self.files = [file for layout in layouts for file in layout.table.files]
        self.layout_of = [layout for layout in layouts for _ in layout.table.files]
        by_name = [file for each in layouts if each.dated_by_name for file in each.table.files]
        named = periods_of_files(by_name, self.workspace.options.period)
        self.named = dict(zip(map(self.files.index, by_name), named, strict=True))
        self.time_name = time_name(layouts[0].time)
        # A pivot table's margins run both ways, under one name.
        by_period = (each.table.columns for each in layouts if each.labels and each.tags)
        self.margins = {name for names in by_period for name in names if re.fullmatch(TOTAL, name)}
        self.fates = Counter({"duplicate": 0, "unreadable": len(cut), "without a tag": 0})
        for file in cut:
            self.workspace.note(f"{file} is cut off.")
        if any(layout.labels for layout in layouts):
            self.workspace.note("Each filled cell of a wide table counts as a row.")
        self.frame = self._fetch()

    def _fetch(self) -> pd.DataFrame:
        chunks: dict[str, list] = {name: [] for name in ("file", "line", "tag", "time", "text")}
        for layout in self.layouts:
            first = self.files.index(layout.table.files[0])
            for batch in _batches(layout):
                if (at := np.flatnonzero(batch["surplus"].to_numpy() > 0)).size:
                    place = layout.table.place(
                        batch["file"][at[0]].as_py(), batch["line"][at[0]].as_py()
                    )
                    raise InputError(
                        f"{place} has more cells than the header. Put a cell in double quotes if "
                        f"it holds {layout.table.separator!r}, and give every column a name."
                    )
                if layout.table.where:
                    self.fates["not chosen"] += batch["chosen"].false_count
                    batch = batch.filter(batch["chosen"])
                chunks["file"].append(batch["file"].to_numpy() + np.int32(first))
                chunks["line"].append(batch["line"].to_numpy())
                for name in ("tag", "time", "text"):
                    text = batch[name].fill_null("")
                    chunks[name].append(text if name == "tag" else text.dictionary_encode())
        if not sum(map(len, chunks["file"])):
            raise (
                self.layouts[0].table.nothing_chosen()
                if self.fates["not chosen"]
                else self._empty()
            )
        frame = {name: np.concatenate(chunks.pop(name)) for name in ("file", "line")}
        frame |= {name: _categories(chunks.pop(name)) for name in list(chunks)}
        pa.default_memory_pool().release_unused()
        return pd.DataFrame(frame, copy=False)

    def refuse_open_quotes(self) -> None:
        """A quote that opens a cell by mistake swallows the rows that follow."""
        for mark in {layout.table.separator for layout in self.layouts} - {""}:
            whole_row = rf"[^\n]*[{mark}][^\n]*\d\r?\n.*[{mark}]"
            for _, column in self.frame[["tag", "time"]].items():
                texts = column.cat.categories
                if (open_ := column.isin(texts[texts.str.match(whole_row)])).any():
                    raise InputError(
                        f"{self.place(open_)}: a quote opens a cell that runs over other rows. "
                        'Remove it, or write it as "" inside a quoted cell.'
                    )

    def read_sizes(self) -> float | None:
        """Returns the floor, if cells such as <1 show one."""
        texts = self.frame["text"].cat.categories
        separator = max(layout.table.separator for layout in self.layouts)
        typed = all(layout.table.typed for layout in self.layouts)
        decimal = self.workspace.options.decimal or ("." if typed else None)
        sizes = read_sizes(texts.str.lstrip("< "), decimal, separator)
        self.frame["size"] = sizes[self.frame["text"].cat.codes]
        if (blank := self.frame["text"].isin(NO_SIZE)).any():
            self.workspace.note(
                f"Empty sizes count as absent, such as that in {self.place(blank)}."
            )
        self._drop(blank, "without a size")
        if (bad := ~self.frame["size"].between(0, np.finfo(float).max)).any():
            raise InputError(
                f"{self.place(bad)}: the count {self.frame['text'][bad].iloc[0]!r} is "
                f"{'negative' if self.frame['size'][bad].iloc[0] < 0 else 'not a number'}. Correct "
                "or delete it, leave it out with where or ignore, or choose another count_column."
            )
        self._drop(self.frame["size"] == 0, "with a size of zero")
        below = self.frame["text"].isin(texts[texts.str.startswith("<")])
        floor = float(self.frame["size"].min()) if below.any() else None
        self._drop(below, "below the floor")
        return floor

    def read_periods(self) -> None:
        times, file = self.frame["time"].cat, self.frame["file"].to_numpy()
        in_name = np.array([self.named.get(at, "") for at in range(len(self.files))])
        texts = [*times.categories, *in_name]
        codes = np.where((in_name != "")[file], len(times.categories) + file, times.codes)
        periods = read_periods(self.workspace, texts, self.time_name)
        self.frame["period"] = periods.array.take(codes)
        self._drop_untagged(self.frame["period"].notna())
        labels = self.frame.loc[self.frame["period"].isna(), ["tag", "time"]].astype(str)
        tag, time = labels["tag"], labels["time"]
        totals = time.str.fullmatch(TOTAL) | time.eq("") & tag.str.fullmatch(f"{TOTAL}|")
        self._drop(self.frame.index.isin(labels.index[totals]), "total")
        self.margins.update(time[totals])
        if (bad := self.frame["period"].isna()).any():
            cell = self.frame[bad].iloc[0]
            label = self.named.get(cell["file"], cell["time"])
            raise InputError(f"{self.place(bad)}: {_complaint(label)}")
        if periods.dtype.kind == "i":
            self.frame["period"] = self.frame["period"].astype(np.int64)

    def align_periods(self) -> Step:
        """Find the length of the table's periods, and move each time to its period's start."""
        rows = self.frame["period"].value_counts().sort_index()
        if not len(rows):
            raise self._empty()
        step = infer_step(rows.index[~strays(rows)], self.time_name, self.workspace.options.period)
        if isinstance(rows.index, pd.DatetimeIndex):
            starts = replace(step, size=1).starts(rows.index)
            if not starts.equals(rows.index):
                self.frame["period"] = starts[rows.index.get_indexer(self.frame["period"])]
        return step

    def last_period(self, file: File) -> pd.Series:
        return self.frame["period"][self.frame["file"] == self.files.index(file)].tail(1)

    def merge_repeats(self) -> None:
        frame, rule = self.frame, self.workspace.options.duplicates
        period, periods = pd.factorize(frame["period"])
        keys = frame["tag"].cat.codes.to_numpy(np.int64) * len(periods) + period
        ordered = np.sort(keys)
        twice = ordered[1:][ordered[1:] == ordered[:-1]]
        if not len(twice):
            return
        repeated = pd.Series(keys).isin(twice).to_numpy(copy=True)
        if rule == "refuse":
            pair = np.flatnonzero(keys == keys[repeated][0])[:2]
            places = dict.fromkeys(self.place(np.arange(len(keys)) == at) for at in pair)
            raise InputError(
                f"{' and '.join(places)}: {frame['tag'].iloc[pair[0]]!r} appears twice in one "
                f"period (repeats in all: {len(twice):,}). {self._remedy(frame.iloc[pair])}"
            )
        frame.loc[repeated, "size"] = (
            frame["size"][repeated].groupby(keys[repeated]).transform(rule)
        )
        repeated[repeated] = pd.Index(keys[repeated]).duplicated()
        self.workspace.note(f"Repeats of a tag and period were merged ({rule}).")
        self._drop(repeated, "duplicate")

    def _remedy(self, pair: pd.DataFrame) -> str:
        """What to do about two rows of one series and period, by what tells them apart."""
        merge = 'set duplicates to "sum", "first", "last" or "max".'
        files, layout = pair["file"].tolist(), self.layout_of[pair["file"].iloc[0]]
        if layout.dated_by_name and files[0] != files[1]:
            return (
                f"The period {self.named[files[0]]!r} was read from the file's name. If it is "
                "wrong, put a date like 2024-01-31 in each name, or set time_column. "
                f"If not, {merge}"
            )
        one, other = (self._other_cells(*place) for place in pair[["file", "line"]].to_numpy())
        apart = [name for name in one if one[name] != other.get(name, one[name])]
        if not apart:
            return f"To merge them, {merge}"
        name = apart[0]
        if layout.table.holds_dates(layout.table.columns.index(name)):
            return f"If {name!r} holds the periods, set time_column={name!r}. If not, {merge}"
        both = f" To keep each as a series, set tag_column={[*layout.tags, name]!r}."
        return (
            f"The column {name!r} tells them apart. To study one group, set "
            f"where={ {name: one[name]}!r}.{both if layout.tags else ''} Only if the rows are "
            f"copies or parts of one size, {merge}"
        )

    def _other_cells(self, file: int, line: int) -> dict[str, str]:
        """A row's cells that have no role, words before numbers."""
        layout = self.layout_of[file]
        table = replace(layout.table, files=(self.files[file],))
        used = {*layout.tags, *layout.time, layout.count, *layout.labels.values(), ""}
        names = [name for name in table.columns if name not in used]
        names.sort(key=lambda name: name not in layout.table.words)
        rows, cells = table.select([*names[:50], table.columns[0]])
        query = f"SELECT [{', '.join(cells.values())}] FROM {rows} WHERE line = {line}"
        found = [row for batch in table.stream(query) for row in batch[0].to_pylist()]
        return {n: c or "" for row in found for n, c in zip(cells, row, strict=True) if n in names}

    def drop_totals(self) -> None:
        if sum(self.fates.values()):
            self.frame["tag"] = self.frame["tag"].cat.remove_unused_categories()
        if totals := find_totals(self.frame, self.workspace.options.totals, self.margins):
            self.workspace.note(f"Left out as totals: {listed(map(repr, totals), 100)}.")
            self._drop(self.frame["tag"].isin(totals), "total")

    def place(self, chosen: Flags | pd.Series) -> str:
        """Where the first of the chosen cells was written."""
        cell = self.frame.iloc[int(np.argmax(chosen))]
        layout, file = self.layout_of[cell["file"]], self.files[cell["file"]]
        place = layout.table.place(layout.table.files.index(file), cell["line"])
        column = cell["time" if layout.tags else "tag"]
        return f"{place}, column {column!r}" if layout.labels else place

    def _drop_untagged(self, dated: pd.Series) -> None:
        untagged = dated & self.frame["tag"].isin(["", *ERRORS])
        if untagged.sum() > MOST_UNTAGGED * dated.sum():
            raise InputError(
                f"{self.place(untagged)} has no tag, like {untagged.sum() / dated.sum():.0%} of "
                "the sizes. If a blank means the tag above, as in a pivot table, write the tag in "
                "every row. If not, delete those rows, or choose another tag_column."
            )
        if untagged.any():
            self.workspace.note(f"Left out the rows that have no tag: {untagged.sum():,}.")
        self._drop(untagged, "without a tag")

    def _drop(self, chosen: Flags | pd.Series, fate: str) -> None:
        if dropped := int(chosen.sum()):
            self.fates[fate] += dropped
            self.frame = self.frame[~np.asarray(chosen)]

    def _empty(self) -> InputError:
        return InputError(f"{self.files[0].name} holds no size above zero.")


def _complaint(label: str) -> str:
    """What is wrong with a label that gave no period."""
    if not label:
        return "the period is empty. Write it in every row, or delete the row."
    if has_unclear_zone(label):
        return f"{label!r} {ZONE_ADVICE}"
    return (
        f"{label!r} is not a period like the others. Write dates like 2024-01-31, choose "
        "another time_column, or put this one in ignore."
    )
