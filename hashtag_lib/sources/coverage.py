"""From tallies to a Panel: which dates are strays, and which periods are missing or doubtful."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from .._arrays import Flags, Floats
from ..errors import InputError
from ..panel import Panel, Source, labels
from .periods import Step, spacing

NEIGHBOURS = 15
SLIVER = 0.1  # of the neighbours' rows
DOUBTFUL = 0.5
QUIET = 0.25  # of the neighbours' volume
ENOUGH_ROWS = 20  # below this, a thin period may be chance
FAR = pd.Timedelta(days=5 * 365)


def assemble(
    cells: pd.DataFrame,
    rows: pd.DataFrame | None,
    step: Step | str,
    source: Source,
    cut: Collection[object] = (),
    floor: float | None = None,
) -> Panel:
    """A panel from distinct `cells` (tag, period, size), with every row accounted for.

    `rows` has a row per period and a column of counts per fate, "counted" among them; None means
    one row per cell. `source.rows` holds the fates of rows that have no period. The periods in
    `cut` are known to be incomplete.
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

    is_cut = rows.index.isin(cut)
    stray = strays(rows.sum(axis=1)) & ~is_cut
    notes = list(source.notes)
    if stray.any():
        dates = listed(labels(rows.index[stray], str(step)))
        notes.append(f"Left out as stray dates, far from the rest: {dates}.")
    fates["stray date"] = int(rows[stray].to_numpy().sum())
    kept = rows.index[~stray].append(pd.Index(list(cut), dtype=rows.index.dtype))
    dated = isinstance(kept, pd.DatetimeIndex)
    periods = (step if dated else Step(spacing(np.asarray(kept)), "")).range(kept)
    rows = rows.reindex(periods, fill_value=0)
    named = np.array(labels(periods, str(step)))

    seen = rows.sum(axis=1).to_numpy()
    is_cut = periods.isin(cut)
    usual = _usual(np.where(is_cut, 0, seen), step)
    judged = (seen > 0) & ~is_cut & (usual >= ENOUGH_ROWS)
    sliver = judged & (seen < SLIVER * usual)
    doubtful = judged & ~sliver & (seen < np.minimum(DOUBTFUL * usual, usual - 4 * np.sqrt(usual)))
    period = periods.get_indexer(cells["period"]).astype(np.int32)
    sizes = cells["size"].to_numpy(float)
    sizes = np.where(period < 0, 0, sizes) if period.min() < 0 else sizes
    volume = np.bincount(period.clip(0), sizes, len(periods)) * ~is_cut
    quiet = judged & ~sliver & ~doubtful & (volume < QUIET * _usual(volume, step))
    for flags, told in [
        (is_cut, "Missing, because the file is cut off"),
        (sliver, f"Missing, with under {SLIVER:.0%} of the neighbours' rows"),
        ((seen == 0) & ~is_cut, "Missing, with no rows at all"),
        (doubtful, f"Doubtful, with under {DOUBTFUL:.0%} of the neighbours' rows, but kept"),
        (quiet, f"Doubtful, with under {QUIET:.0%} of the neighbours' volume, but kept"),
    ]:
        if flags.any():
            notes.append(f"{told}: {listed(list(named[flags]))}.")
    missing = is_cut | sliver | (seen == 0)
    fates |= {str(fate): int(n) for fate, n in rows.sum().items()}

    tags = cells["tag"].astype("category").cat
    names, ranks = tags.categories.sort_values(return_indexer=True)
    series = np.argsort(ranks).astype(np.int32)[tags.codes]
    source = replace(
        source,
        rows=fates,
        notes=tuple(notes),
        counted={str(k): int(n) for k, n in zip(named, rows["counted"], strict=True) if n},
        doubtful=(*source.doubtful, *map(str, named[doubtful | quiet])),
    )
    about = {"missing": missing, "floor": floor, "step": str(step), "source": source}
    return settled(Panel.from_cells(names.astype(str), periods, series, period, sizes, **about))


def settled(panel: Panel) -> Panel:
    """With the source's account of its rows brought up to date."""
    if not panel.n_series:
        raise InputError(f"No series is left from {panel.span}. {' '.join(panel.source.notes)}")
    usable = set(np.array(panel.labels)[~panel.missing])
    source = replace(
        panel.source,
        rows=panel.accounts,
        counted={label: n for label, n in panel.source.counted.items() if label in usable},
        doubtful=tuple(label for label in panel.source.doubtful if label in usable),
    )
    return replace(panel, source=source)


def strays(rows: pd.Series) -> Flags:
    """Flag the few rows, at either end of a sorted count per time, that lie apart from the rest."""
    flags = np.zeros(len(rows), bool)
    if len(rows) < 2:
        return flags
    counts, gaps = rows.to_numpy(), np.diff(rows.index.to_numpy())
    usual = np.sort(gaps)[(len(gaps) - 1) // 2]
    far = gaps > 100 * gaps.min()
    if isinstance(rows.index, pd.DatetimeIndex):
        far = (gaps > FAR) & (far | (len(gaps) == 1) & (rows.index[0].year == 1970))
    regular = np.mean(gaps == usual) >= 0.7
    ordered = np.sort(counts)
    typical = ordered[np.searchsorted(ordered.cumsum(), counts.sum() / 2)]
    for way in (slice(None), slice(None, None, -1)):
        outer = counts[way][:-1]
        share, few = outer.cumsum() / counts.sum(), np.arange(len(outer)) < 2
        thin = (np.maximum.accumulate(outer) < SLIVER * typical) & (typical >= ENOUGH_ROWS)
        apart = (
            (far[way] & few & (share <= 1 / 3))
            | ((gaps[way] > 30 * usual) & regular & few & (share <= 0.05))
            | ((gaps[way] > 1.5 * usual) & thin & (share <= 0.02))
        )
        if apart.any():
            flags[way][: np.flatnonzero(apart)[-1] + 1] = True
    return flags


def listed(items: Sequence[str], most: int = 6) -> str:
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more


def _usual(seen: np.ndarray, step: Step) -> Floats:
    """The median of the nearest periods that have rows, at the same time of day if hourly."""
    usual = np.zeros(len(seen))
    cycle = 24 // step.size if step.unit == "h" and step.origin == 0 else 1
    for phase in range(cycle):
        at = phase + cycle * np.flatnonzero(seen[phase::cycle])
        if width := min(NEIGHBOURS, len(at)):
            medians = np.median(sliding_window_view(seen[at], width), axis=1)
            usual[at] = medians[np.clip(np.arange(len(at)) - width // 2, 0, len(medians) - 1)]
    return usual
