"""Parquet files and DataFrames as tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ...errors import InputError
from .column_names import YEARS
from .table import BATCH_ROWS, SAMPLE_ROWS, Table, as_text, part
from .workspace import File, Workspace


@dataclass(frozen=True)
class TypedTable(Table):
    """Numbers and times are given as text, like any other table's. Lists and records stay."""

    typed = True
    types: tuple[str, ...] = ()  # so that only files of one schema are read together
    frame: pd.DataFrame | None = None

    def read(self, file: File, positions: Sequence[int]) -> Iterator[pa.Table]:
        line = 1
        for arrays in self._arrays(file, positions):
            columns = dict(zip(positions, map(_written, arrays), strict=True))
            yield part(np.arange(line, line + len(arrays[0])), columns)
            line += len(arrays[0])

    def _arrays(self, file: File, positions: Sequence[int]) -> Iterator[list[pa.Array]]:
        if self.frame is not None:
            starts = [0, *range(SAMPLE_ROWS, len(self.frame), BATCH_ROWS)]
            for start, stop in zip(starts, [*starts[1:], None], strict=True):
                rows = self.frame.iloc[start:stop, list(positions)]
                yield [_from_pandas(column) for _, column in rows.items()]
            return
        names = [self.columns[at] for at in positions]
        with pq.ParquetFile(file.path) as parquet:
            for batch in parquet.iter_batches(columns=names):
                yield [batch[name] for name in names]


def open_parquet(workspace: Workspace, file: File) -> TypedTable:
    try:
        schema = pq.read_schema(file.path)
    except pa.ArrowException:
        raise InputError(f"{file.name} is not a whole Parquet file.") from None
    return TypedTable(workspace, (file,), tuple(schema.names), types=tuple(map(str, schema.types)))


def open_frame(workspace: Workspace, frame: pd.DataFrame) -> TypedTable:
    """An index is a column too, unless it only numbers the rows."""
    index = frame.index
    if any(index.names) or index.dtype.kind not in "iu" or index.isin(YEARS).all():
        frame = frame.reset_index(allow_duplicates=True)
    names = ((str(n[-1]) or n[0]) if isinstance(n, tuple) else n for n in frame.columns)
    file = File("the DataFrame", Path())
    return TypedTable(workspace, (file,), tuple(map(str, names)), frame=frame)


def _from_pandas(column: pd.Series) -> pa.Array:
    """With dicts and lists as JSON, and text in place of Periods, categories and mixed objects."""
    if column.dtype == object:
        column = column.map(_json_if_nested)
    return pa.array(column.astype("string") if column.dtype.kind == "O" else column)


def _json_if_nested(cell: object) -> object:
    if isinstance(cell, np.ndarray | tuple | set):
        cell = list(cell)
    return as_text(cell) if isinstance(cell, dict | list) else cell


def _written(array: pa.Array) -> pa.Array:
    if pa.types.is_timestamp(array.type):
        array = array.cast(pa.timestamp("s", array.type.tz), safe=False)
    if pa.types.is_nested(array.type) or pa.types.is_binary(array.type):
        return array
    return array.cast(pa.string())
