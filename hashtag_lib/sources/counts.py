"""Count tables to a Panel."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from .._arrays import Flags
from ..errors import InputError
from ..panel import Panel, Source
from .columns import ERRORS, TOTAL
from .coverage import assemble, strays
from .cuts import cut_files
from .labels import periods_in_names, read_periods
from .numbers import read_sizes
from .periods import Step, infer_step
from .shapes import Shape, shape_of
from .tables import BLANK, Table
from .times import CLEAR_ZONE, NAMED_ZONE, ZONE_ADVICE

MOST_UNTAGGED = 0.4  # of the dated cells
ROUNDING = 0.02  # by which a total may differ from the sum
MANY_SERIES = 10  # of which none is likely to outweigh all the others


def read(tables: Sequence[Table]) -> Panel:
    """The panel of some count tables, which may differ in shape."""
    cells = _Cells([shape_of(table) for table in tables])
    cut = cells.drop_broken_lines()
    cells.refuse_open_quotes()
    cells.read_sizes()
    cells.read_periods()
    cells.check_file_names()
    step = cells.align_periods()
    cells.drop_totals()
    incomplete = [period for file in cut for period in cells.last_period(file)]
    cells.merge_repeats()
    cells.frame = cells.frame[["tag", "period", "size"]]
    return assemble(cells.frame, None, step, Source(rows=cells.fates), incomplete)


def _fetch(shapes: Sequence[Shape]) -> pd.DataFrame:
    """Each cell's file, and its tag, time and text as categories, so that each is read once."""
    chunks: dict[str, list[pa.Array]] = {"file": [], "tag": [], "time": [], "text": []}
    first_file = 0
    for shape in shapes:
        shape.table.refuse_long_rows()
        for batch in shape.table.workspace.db.sql(shape.query).to_arrow_reader(200_000):
            tag, time, text = (column.fill_null("") for column in batch.columns[1:])
            file = pa.array(batch[0].to_numpy().astype(np.int32) + first_file)
            columns = file, tag, time.dictionary_encode(), text.dictionary_encode()
            for name, column in zip(chunks, columns, strict=True):
                chunks[name].append(column)
        first_file += len(shape.table.files)
    if not chunks["file"]:
        raise InputError(f"{shapes[0].table.name()} holds no size above zero.")
    frame = {"file": pa.chunked_array(chunks.pop("file")).to_numpy()}
    frame |= {name: _categories(chunks.pop(name)) for name in list(chunks)}
    pa.default_memory_pool().release_unused()
    return pd.DataFrame(frame, copy=False)


def _categories(chunks: list[pa.Array]) -> pd.Categorical:
    encoded = pa.chunked_array(chunks).dictionary_encode().combine_chunks()
    texts, codes = pd.Index(encoded.dictionary.to_pandas()), encoded.indices.to_numpy()
    if not texts.equals(bare := texts.str.strip(BLANK)):
        merged, texts = bare.factorize()
        codes = merged[codes]
    return pd.Categorical.from_codes(codes, texts, validate=False)


def _complaint(label: str) -> str:
    """What is wrong with a label that gave no period."""
    if not label:
        return "the period is empty. Write it in every row, or delete the row."
    if re.search(NAMED_ZONE, label) and not re.search(CLEAR_ZONE, label):
        return f"{label!r} {ZONE_ADVICE}"
    return (
        f"{label!r} is not a period like the others. Write dates like 2024-01-31, or choose "
        "another time_column."
    )


def _about_one(ratios: pd.Series) -> bool:
    return bool(ratios.between(1 - ROUNDING, 1 + ROUNDING).all())


class _Cells:
    """Every cell of the input, in the order written, as it passes from text to numbers."""

    def __init__(self, shapes: Sequence[Shape]) -> None:
        self.shapes = shapes
        self.workspace = shapes[0].table.workspace
        self.files = [(shape, file) for shape in shapes for file in range(len(shape.table.files))]
        self.named = periods_in_names([self._long_name(shape, file) for shape, file in self.files])
        self.fates = dict.fromkeys(["duplicate", "unreadable", "without a tag"], 0)
        self.frame = _fetch(shapes)
        if any(shape.labels for shape in shapes):
            self.workspace.note("Each filled cell of a wide table counts as a row.")

    def drop_broken_lines(self) -> list[int]:
        """Drop the line in which a file is cut off. Returns the files cut within a period."""
        cut = []
        for shape, file, (*whole, broken) in cut_files(self.shapes):
            number = self.files.index((shape, file))
            chosen = self.frame["file"] == number
            broken = broken + [""] * len(shape.table.columns)
            for column, at in [("tag", shape.tag), ("time", shape.time), ("text", shape.count)]:
                if at is not None and at not in shape.calendar:
                    chosen &= self.frame[column] == broken[at].strip(BLANK)
            self._drop(chosen, "unreadable")
            self.workspace.note(f"{shape.table.name(file)} is cut off.")
            times = {"".join(row[shape.time :][:1]) for row in whole}
            if not shape.labels and (shape.time is None or len(times) == 1):
                cut.append(number)
        return cut

    def refuse_open_quotes(self) -> None:
        """A quote that opens a cell by mistake swallows the rows that follow."""
        for layout in {shape.table.layout for shape in self.shapes if shape.table.layout.separator}:
            whole_row = rf"[^\n]*[{layout.separator}][^\n]*\d\r?\n.*[{layout.separator}]"
            for _, column in self.frame[["tag", "time"]].items():
                texts = column.cat.categories
                if (open_ := column.isin(texts[texts.str.match(whole_row)])).any():
                    raise InputError(
                        f"{self._place(open_)}: a quote opens a cell that runs over other rows. "
                        'Remove it, or write it as "" inside a quoted cell.'
                    )

    def read_sizes(self) -> None:
        texts = self.frame["text"].cat
        layouts = [shape.table.layout for shape in self.shapes]
        separator = max(layout.separator for layout in layouts)
        typed = all(layout.kind in ("frame", "parquet") for layout in layouts)
        decimal = self.workspace.options.decimal or ("." if typed else None)
        sizes, inferred = read_sizes(texts.categories, decimal, separator)
        if inferred:
            at = np.argmax(texts.categories.str.contains("[.,]"))
            self.workspace.note(
                f"{texts.categories[at]!r} was read as {sizes[at]:g}. If not so, set decimal."
            )
        self.frame["size"] = sizes[texts.codes]
        # R, Excel and pandas write these for an empty cell. In a long table they are not expected.
        lenient = not separator or all(shape.labels for shape in self.shapes)
        blank = self.frame["text"].isin(["", "NA", "#N/A", "NaN", "nan"] if lenient else [""])
        if blank.any():
            self.workspace.note(
                f"Empty sizes count as absent, such as that in {self._place(blank)}."
            )
        self._drop(blank, "without a size")
        if (bad := ~self.frame["size"].between(0, np.finfo(float).max)).any():
            raise InputError(
                f"{self._place(bad)}: the count {self.frame['text'][bad].iloc[0]!r} is "
                f"{'negative' if self.frame['size'][bad].iloc[0] < 0 else 'not a number'}. Correct "
                "or delete it, or choose another column with count_column."
            )
        self._drop(self.frame["size"] == 0, "with a size of zero")

    def read_periods(self) -> None:
        times = self.frame["time"].cat
        in_name = np.array([shape.dated_by_name for shape, _ in self.files])
        for (shape, _), name, needed in zip(self.files, self.named, in_name, strict=True):
            if needed and not name:
                raise InputError(
                    f"No period was found, in a column or the file's name: {shape.table.described}"
                    f". Set time_column, or put a date like 2024-01-31 in each file's name."
                )
        texts = [*times.categories, *np.where(in_name, self.named, "")]
        file = self.frame["file"].to_numpy()
        codes = np.where(in_name[file], len(times.categories) + file, times.codes)
        first = self.shapes[0]
        periods = read_periods(self.workspace, texts, first.time_name, first.zone)
        self.frame["period"] = periods.array.take(codes)
        undated = self.frame["period"].isna()
        self._drop_untagged(~undated)
        if undated.any():
            labels = self.frame.loc[self.frame["period"].isna(), ["tag", "time"]].astype(str)
            tag, time = labels["tag"], labels["time"]
            totals = time.str.fullmatch(TOTAL) | time.eq("") & tag.str.fullmatch(f"{TOTAL}|")
            self._drop(self.frame.index.isin(labels.index[totals]), "total")
        if (bad := self.frame["period"].isna()).any():
            cell = self.frame[bad].iloc[0]
            label = self.named[cell["file"]] if in_name[cell["file"]] else cell["time"]
            raise InputError(f"{self._place(bad)}: {_complaint(label)}")
        if periods.dtype.kind == "i":
            self.frame["period"] = self.frame["period"].astype(np.int64)

    def check_file_names(self) -> None:
        """Where files are named for their one period, drop the rows that claim another."""
        period, file = self.frame["period"], self.frame["file"].to_numpy()
        if not any(self.named) or all(s.time is None or s.labels for s in self.shapes):
            return
        try:
            named = read_periods(self.workspace, self.named)
        except InputError:  # a name like 01-02-2024 is no evidence
            return
        if named.dtype.kind != period.dtype.kind:
            return
        day = period.dt.floor("D") if period.dtype.kind == "M" else period
        named = named.dt.floor("D") if period.dtype.kind == "M" else named
        judged = named.notna().to_numpy()[file]
        wrong = judged & (day != named.array.take(file)).to_numpy(bool, na_value=False)
        if 0 < wrong.sum() <= judged.sum() / 4:
            self.workspace.note(
                f"Left out the rows whose date disagrees with their file's name, "
                f"the first in {self._place(wrong)}."
            )
            self._drop(wrong, "at odds with the file's name")

    def align_periods(self) -> Step:
        """Find the length of the table's periods, and move each time to its period's start."""
        rows = self.frame["period"].value_counts().sort_index()
        if not len(rows):
            raise InputError(f"{self.shapes[0].table.name()} holds no size above zero.")
        asked = self.workspace.options.period
        step = infer_step(rows.index[~strays(rows)], self.shapes[0].time_name, asked)
        if isinstance(rows.index, pd.DatetimeIndex):
            starts = replace(step, size=1).starts(rows.index)
            if not starts.equals(rows.index):
                self.frame["period"] = starts[rows.index.get_indexer(self.frame["period"])]
        return step

    def drop_totals(self) -> None:
        """Drop a series with a name like Total, if it is about the others' sum or mean."""
        tag, size, period = (self.frame[column] for column in ("tag", "size", "period"))
        names = tag.cat.categories[tag.cat.categories.str.fullmatch(TOTAL)]
        if names.empty:
            return
        ordinary = ~tag.isin(names)
        whole, rest = (sizes.groupby(period).sum() for sizes in (size, size.where(ordinary, 0)))
        # The margins of a pivot table run both ways, and in pandas they are means by default.
        pivot = "total" in self.fates or any(shape.has_margin for shape in self.shapes)
        mean = size.where(ordinary).groupby(period).mean()
        n_series = tag[ordinary].nunique()
        for name in names if n_series > 1 else []:
            own = size[tag == name].groupby(period).sum()
            # Another such name may be a second total, or a real series.
            ratios = [own / others[own.index] for others in (rest, whole - own)]
            equal = any(map(_about_one, ratios))
            # The total of a top list also covers what the list leaves out.
            above = n_series >= MANY_SERIES and ratios[0].ge(1 - ROUNDING).sum() == len(rest)
            averaged = pivot and _about_one(own / mean)
            if len(own) and (equal or above or averaged):
                self.workspace.note(f"Left out {name!r}, which is a total of the other series.")
                self._drop(self.frame["tag"] == name, "total")

    def last_period(self, file: int) -> pd.Series:
        return self.frame["period"][self.frame["file"] == file].tail(1)

    def merge_repeats(self) -> None:
        frame, rule = self.frame, self.workspace.options.duplicates
        period, periods = pd.factorize(frame["period"])
        keys = frame["tag"].cat.codes.to_numpy(np.int64) * len(periods) + period
        ordered = np.sort(keys)
        twice = ordered[1:][ordered[1:] == ordered[:-1]]
        if not len(twice):
            return
        repeated = pd.Series(keys, frame.index).isin(twice).to_numpy()
        if rule == "refuse":
            first, second = frame[keys == keys[repeated][0]].head(2).to_dict("records")
            places = dict.fromkeys([*self._places(first), *self._places(second)])
            when, remedy = "one period", "Set"
            shape = self.files[first["file"]][0]
            if shape.time is not None and len(shape.table.columns) > 3 and not shape.labels:
                when += f" of {shape.table.columns[shape.time]!r}"
                remedy = "If another column holds finer periods, set time_column. If not, set"
            if by_name := [
                c["file"] for c in (first, second) if self.files[c["file"]][0].dated_by_name
            ]:
                when = f"the period {self.named[by_name[0]]!r}, as read from the file's name"
                remedy = (
                    "If that is the wrong period, put a date like 2024-01-31 in each file's name, "
                    "or set time_column. If it is right, set"
                )
            raise InputError(
                f"{' and '.join(list(places)[:2])}: {first['tag']!r} appears twice in {when} "
                f'(repeats in all: {len(twice):,}). {remedy} duplicates to "sum", "first", "last" '
                'or "max".'
            )
        merged = frame["size"][repeated].groupby(keys[repeated]).transform(rule)
        frame.loc[repeated, "size"] = merged
        repeated = repeated.copy()
        repeated[repeated] = pd.Index(keys[repeated]).duplicated()
        self.workspace.note(f"Repeats of a tag and period were merged ({rule}).")
        self._drop(repeated, "duplicate")

    def _drop_untagged(self, dated: pd.Series) -> None:
        untagged = dated & self.frame["tag"].isin(["", *ERRORS])
        if untagged.sum() > MOST_UNTAGGED * dated.sum():
            raise InputError(
                f"{self._place(untagged)} has no tag, like {untagged.sum() / dated.sum():.0%} of "
                "the sizes. If a blank means the tag above, as in a pivot table, write the tag in "
                "every row. If not, delete those rows."
            )
        if untagged.any():
            self.workspace.note(f"Left out the rows that have no tag: {untagged.sum():,}.")
        self._drop(untagged, "without a tag")

    def _long_name(self, shape: Shape, file: int) -> str:
        """The file's name, with any folders above it that are a year or a month."""
        folders = (
            shape.table.files[file].absolute().parts[: -len(Path(shape.table.name(file)).parts)]
        )
        dated = takewhile(lambda name: re.fullmatch(r"(\w+=)?\d[\d-]*", name), reversed(folders))
        return "/".join([*reversed(list(dated)), shape.table.name(file)])

    def _drop(self, chosen: Flags | pd.Series, fate: str) -> None:
        if dropped := int(chosen.sum()):
            self.fates[fate] = self.fates.get(fate, 0) + dropped
            self.frame = self.frame[~np.asarray(chosen)]

    def _place(self, chosen: Flags | pd.Series) -> str:
        return self._places(self.frame.iloc[int(np.argmax(chosen))].to_dict())[0]

    def _places(self, cell: dict) -> list[str]:
        shape, file = self.files[cell["file"]]
        places = shape.places(file, cell["tag"], cell["time"], cell["text"])
        return places or [shape.table.name(file)]
