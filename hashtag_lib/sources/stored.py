"""panel.parquet: a row per recorded cell, and all else about the panel in the file's metadata."""

import hashlib
import json
import os
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from .._arrays import Flags
from .._calendar import labels
from .._recorded import SOUND, Recorded
from ..errors import InputError
from ..panel import Panel
from ..provenance import Source
from ..reading import Reading

FORMAT_VERSION = 2
KEY = b"hashtag_lib.panel"
MEASURES = dict.fromkeys(["cover", "rows", "volume", "cut"], float)

File = str | os.PathLike[str]


def write_panel(panel: Panel, path: File | BinaryIO) -> None:
    """Store a panel as Parquet, from which `load` gives it back.

    The columns are tag, period, size and used. A cell is not used if it lies below a floor that
    was found or in a broken period: another window may need it. A part of an input is stored with
    a checksum of its own.

    Parameters
    ----------
    panel
        Any panel.
    path
        The file to write, or an open binary file.

    Examples
    --------
    >>> import io
    >>> write_panel(Panel.from_matrix([[3, 5]], ["rain"]), file := io.BytesIO())
    >>> pd.read_parquet(file)
        tag  period  size  used
    0  rain       0   3.0  True
    1  rain       1   5.0  True
    """
    recorded = Recorded.behind(panel)
    cells, source = recorded.cells, panel.source
    if source.checksum and not recorded.whole:
        source = replace(source, checksum=_checksum(cells))
    usable = cells.periods.isin(panel.periods[~panel.missing])
    dated = isinstance(cells.periods, pd.DatetimeIndex)
    first = cells.periods.get_loc(panel.periods[0])
    known = recorded.periods.astype(MEASURES)
    about = {
        "version": FORMAT_VERSION,
        "periods": list(cells.periods.astype(str)) if dated else cells.periods.tolist(),
        "missing": np.flatnonzero(~usable).tolist(),
        "window": [first, first + len(panel.periods)],
        "floor": panel.floor,
        "step": panel.step,
        "scale": None,
        "source": asdict(source),
        "recorded": {
            "periods": known.astype(object).where(known.notna(), None).to_dict("list"),
            "floor": recorded.floor,
            "notes": recorded.notes,
        },
    }
    if cells.scale is not None:
        about |= {"scale": cells.scale.tolist(), "unscaled_floor": cells.unscaled_floor}
    columns = {
        "tag": pa.array(cells.names.astype(str), pa.large_string()).take(cells.series),
        "period": pa.array(cells.periods).take(cells.period),
        "size": cells.sizes,
        "used": usable[cells.period] & (cells.sizes >= panel.floor),
    }
    table = pa.table(columns, metadata={KEY: json.dumps(about, default=int)})
    pq.write_table(table, path, compression="zstd")


def is_stored(path: File) -> bool:
    try:
        return KEY in (pq.read_schema(path).metadata or {})
    except pa.ArrowException:
        return False


def read_panel(path: File) -> Panel:
    """The panel that `write_panel` wrote, in this format version or an earlier one."""
    name = Path(path).name
    if not is_stored(path):
        raise InputError(f"{name} is not a stored panel. Read it with hl.load.")
    with pq.ParquetFile(path, read_dictionary=["tag"]) as file:
        about: dict[str, Any] = json.loads(file.schema_arrow.metadata[KEY])
        if about["version"] > FORMAT_VERSION:
            raise InputError(
                f"{name} has format version {about['version']}, and this hashtag-study reads up "
                f"to version {FORMAT_VERSION}. Upgrade it, or load the original input again."
            )
        table = file.read(["tag", "period", "size"]).to_pandas()
    periods = pd.Index(about["periods"]).astype(table["period"].dtype)
    missing = np.isin(np.arange(len(periods)), about["missing"])
    if about["version"] == 1:
        about = _from_version_1(about, labels(periods, about["step"]), missing)

    known = pd.DataFrame(about["recorded"]["periods"], periods).astype(MEASURES)
    series, names = pd.factorize(table["tag"])
    cells = Panel.from_cells(
        names.astype(str),
        periods,
        series,
        periods.get_indexer(table["period"]),
        table["size"],
        missing=(known["fault"] != "").to_numpy(),
        step=about["step"],
        scale=about["scale"] and np.array(about["scale"]),
        unscaled_floor=about.get("unscaled_floor", 0),
    )
    floor, notes = about["recorded"]["floor"], tuple(about["recorded"]["notes"])
    panel = replace(cells, missing=missing).where(~missing[cells.period])
    panel = panel.above(about["floor"]).between(*about["window"])
    source = Source(**about["source"])
    source = replace(
        source, notes=tuple(source.notes), reading=Reading.from_dict(about["source"]["reading"])
    )
    return replace(panel, source=source, recorded=Recorded(cells, known, floor, notes=notes))


def _from_version_1(about: dict[str, Any], names: list[str], missing: Flags) -> dict[str, Any]:
    """Version 1 did not say whether its floor was given, so its floor and periods are final."""
    source = about["source"] | {"reading": asdict(Reading())}
    del source["doubtful"]  # its notes name them too
    # It kept one count for the rows of all its missing periods.
    if missing.any() and source["counted"]:
        source["counted"][names[missing.argmax()]] = source["rows"].get("in a missing period", 0)
    periods = SOUND | {"fault": np.where(missing, "missing from the stored panel", "")}
    recorded = {"periods": periods, "floor": about["floor"], "notes": ()}
    return about | {"source": source, "recorded": recorded, "window": [0, len(names)]}


def _checksum(panel: Panel) -> str:
    digest = hashlib.sha256(json.dumps([list(map(str, panel.names)), panel.labels]).encode())
    for column in (panel.series, panel.period, panel.sizes):
        digest.update(column.astype("<f8").tobytes())
    return digest.hexdigest()
