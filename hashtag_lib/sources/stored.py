"""panel.parquet: a row per present cell, and all else about the panel in the file's metadata."""

import json
import os
from dataclasses import asdict
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import InputError
from ..panel import Panel, Source

FORMAT_VERSION = 1
KEY = b"hashtag_lib.panel"

File = str | os.PathLike[str]


def write_panel(panel: Panel, path: File | BinaryIO) -> None:
    """Write the columns tag, period and size, which any Parquet reader can open."""
    dated = isinstance(panel.periods, pd.DatetimeIndex)
    about = {
        "version": FORMAT_VERSION,
        "periods": list(panel.periods.astype(str)) if dated else panel.periods.tolist(),
        "missing": np.flatnonzero(panel.missing).tolist(),
        "floor": panel.floor,
        "step": panel.step,
        "scale": None,
        "source": asdict(panel.source),
    }
    if panel.scale is not None:
        about |= {"scale": panel.scale.tolist(), "unscaled_floor": panel.unscaled_floor}
    columns = {
        "tag": pa.array(panel.names.astype(str), pa.large_string()).take(panel.series),
        "period": pa.array(panel.periods).take(panel.period),
        "size": panel.sizes,
    }
    table = pa.table(columns, metadata={KEY: json.dumps(about, default=int)})
    pq.write_table(table, path, compression="zstd")


def is_stored(path: File) -> bool:
    try:
        return KEY in (pq.read_schema(path).metadata or {})
    except pa.ArrowException:
        return False


def read_panel(path: File) -> Panel:
    """The panel that `write_panel` wrote."""
    name = os.path.basename(path)  # noqa: PTH119
    if not is_stored(path):
        raise InputError(f"{name} is not a stored panel. Read it with hl.load.")
    with pq.ParquetFile(path, read_dictionary=["tag"]) as file:
        about: dict[str, Any] = json.loads(file.schema_arrow.metadata[KEY])
        if about["version"] > FORMAT_VERSION:
            raise InputError(
                f"{name} has format version {about['version']}, and this hashtag-study reads up "
                f"to version {FORMAT_VERSION}. Upgrade it, or load the original input again."
            )
        cells = file.read().to_pandas()
    periods = pd.Index(about["periods"]).astype(cells["period"].dtype)
    series, names = pd.factorize(cells["tag"])
    source: dict[str, Any] = {
        k: tuple(v) if isinstance(v, list) else v for k, v in about["source"].items()
    }
    return Panel.from_cells(
        names.astype(str),
        periods,
        series,
        periods.get_indexer(cells["period"]),
        cells["size"],
        missing=np.isin(np.arange(len(periods)), about["missing"]),
        floor=about["floor"],
        step=about["step"],
        source=Source(**source),
        scale=about["scale"] and np.array(about["scale"]),
        unscaled_floor=about["unscaled_floor"] if about["scale"] else 0,
    )
