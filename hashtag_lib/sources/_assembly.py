"""From tallies to a Panel, with every row accounted for."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .._broken_periods import capped_volume
from .._calendar import labels
from .._recorded import NO_ROWS, Recorded
from ..errors import InputError
from ..panel import Panel
from ..provenance import Source
from ..reading import listed
from ._periods.step import Step, spacing
from ._stray_dates import strays
from ._time_covered import covered_by_posts


def assemble(
    cells: pd.DataFrame,
    rows: pd.DataFrame | None,
    step: Step | str,
    source: Source,
    cut: Collection[object] = (),
    floor: float | None = None,
    hours: pd.Series | None = None,
    unfinished: Collection[object] = (),
) -> Panel:
    """A panel from distinct `cells` (tag, period, size).

    `rows` has a row per period and a column of counts per fate, "counted" among them; None means
    one row per cell. `source.rows` holds the fates of rows that have no period. The periods in
    `cut` are those in which a file of counts stops short, and `unfinished` those in which a file of
    posts does, which the option `keep` overrules. `hours` is the number of posts in each hour.
    """
    step = Step.parse(step) if isinstance(step, str) else step
    if rows is None:
        rows = cells["period"].value_counts().to_frame("counted")
    rows = rows[rows.sum(axis=1) > 0].sort_index()
    fates = {fate: int(n) for fate, n in source.rows.items() if fate != "read"}
    fates = {"read": sum(fates.values()) + int(rows.to_numpy().sum())} | fates
    if not len(cells):
        told = ", ".join(f"{n:,} {fate}" for fate, n in (fates | dict(rows.sum())).items() if n)
        raise InputError(f"The input holds nothing to count (rows: {told or 'none'}).")

    stray = strays(rows.sum(axis=1)) & ~rows.index.isin(cut)
    notes = source.notes
    if stray.any():
        dates = listed(labels(rows.index[stray], str(step)))
        notes += (f"Left out as stray dates, far from the rest: {dates}.",)
    fates["stray date"] = int(rows[stray].to_numpy().sum())
    kept = rows.index[~stray].append(pd.Index(list(cut), dtype=rows.index.dtype))
    dated = isinstance(kept, pd.DatetimeIndex)
    periods = (step if dated else Step(spacing(np.asarray(kept)), "")).range(kept)
    rows = rows.reindex(periods, fill_value=0)
    fates |= {str(fate): int(n) for fate, n in rows.sum().items()}
    counted = zip(labels(periods, str(step)), rows["counted"], strict=True)
    source = replace(source, rows=fates, notes=notes, counted={k: int(n) for k, n in counted if n})

    seen = rows.sum(axis=1).to_numpy()
    fault = np.select([periods.isin(cut), seen == 0], ["the file is cut off", NO_ROWS], "")
    panel = _panel(cells, periods, missing=fault != "", floor=floor, step=str(step), source=source)
    cover = 1.0 if hours is None else covered_by_posts(hours, periods, step)
    cover = np.where(periods.isin(unfinished), 0.0, cover)
    recorded = Recorded.of(panel, floor, fault=fault, cover=cover, rows=seen, volume=volumes(panel))
    return not_empty(recorded.judged(source))


def volumes(panel: Panel) -> list[float]:
    return [capped_volume(panel.sizes[cells]) for cells in panel.cells_by_period()]


def not_empty(panel: Panel) -> Panel:
    if not panel.n_series:
        raise InputError(f"No series is left from {panel.span}. {' '.join(panel.source.notes)}")
    return panel


def _panel(cells: pd.DataFrame, periods: pd.Index, **about: Any) -> Panel:
    """With the series in order of name, and without the cells of stray dates."""
    tags = cells["tag"].astype("category").cat
    names, ranks = tags.categories.sort_values(return_indexer=True)
    series = np.argsort(ranks).astype(np.int32)[tags.codes]
    period = periods.get_indexer(cells["period"]).astype(np.int32)
    sizes = cells["size"].to_numpy(float)
    if period.min() < 0:
        sizes = np.where(period < 0, 0, sizes)
    return Panel.from_cells(names.astype(str), periods, series, period, sizes, **about)
