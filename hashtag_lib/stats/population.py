"""Which series a study counts, and on what scale."""

from collections.abc import Sequence
from dataclasses import replace
from fnmatch import translate

import numpy as np

from .._arrays import Flags, Floats
from ..errors import InputError
from ..panel import Panel

POPULATIONS = ("persistent", "all", "cohort")
MIN_RANKS = 100


def without(panel: Panel, patterns: Sequence[str]) -> Panel:
    """Drop the series whose whole names match any shell-style pattern, in any letter case.

    Parameters
    ----------
    panel
        The series to choose among.
    patterns
        Names or patterns, such as ``["covid*"]``.

    Returns
    -------
    Panel
        The other series. Its `source.notes` say how many each pattern matched.

    Examples
    --------
    >>> list(without(Panel.from_matrix([[5], [3]], ["COVID19", "cats"]), ["covid*"]).names)
    ['cats']
    """
    if not patterns:
        return panel
    each = [patterns] if isinstance(patterns, str) else patterns
    matched = _matches(panel, each)
    if matched.any(axis=0).all():
        raise InputError(f"drop={patterns!r} leaves no series. Use narrower patterns.")
    notes = [
        f"The pattern {pattern!r} drops {count:,} series."
        for pattern, count in zip(each, matched.sum(axis=1), strict=True)
    ]
    source = replace(panel.source, notes=(*panel.source.notes, *notes))
    if recorded := panel.recorded:  # so that a window of the rest still finds its own floor
        cells = recorded.cells.select(~_matches(recorded.cells, each).any(axis=0))
        recorded = replace(recorded, cells=cells, whole=False)
    return replace(panel.select(~matched.any(axis=0)), source=source, recorded=recorded)


def _matches(panel: Panel, patterns: Sequence[str]) -> Flags:
    """A row per pattern and a column per series."""
    names = panel.names.astype(str).astype(object)
    # A name that holds [ or ] does not match itself as a pattern.
    return np.array([names.str.match(translate(p), case=False) | (names == p) for p in patterns])


def choose(window: Panel, population: str, *others: Panel) -> Panel:
    """The window's "persistent" series, "all" of them, or a "cohort".

    A cohort is present in every period of the window and of `others`. One picked in the first
    window alone would shrink in any later one, by regression to the mean, with nothing changed.
    """
    if population not in POPULATIONS:
        raise InputError(f"population must be persistent, all or cohort, not {population!r}.")
    if population == "all":
        return window
    kept, spans = window.persistent(), [window.span]
    for other in others if population == "cohort" else ():
        kept = kept.select(other.persistent().names.get_indexer(kept.names) >= 0)
        spans.append(other.span)
    if not kept.n_series:
        raise InputError(
            f"No series is present in every period from {' and from '.join(dict.fromkeys(spans))}."
            " Choose fewer or longer periods, or set population to all."
        )
    return kept


def volumes(*panels: Panel) -> list[Floats]:
    """Each period's common level: the factor by which all of its sizes are high or low.

    A total of heavy-tailed sizes follows its largest series, and loses whatever falls below the
    floor. Volume here is the geometric mean of the largest sizes, a fifth as many as a typical
    period holds, each taken against the usual size at its rank. Names play no part.

    Parameters
    ----------
    *panels
        One panel, or several to measure on one scale.

    Returns
    -------
    list of arrays
        For each panel, its periods' volumes as multiples of the geometric mean of them all. An
        empty period has NaN.

    Examples
    --------
    >>> volumes(Panel.from_matrix([[90, 180, 360], [9, 18, 36]]))[0].round(2)
    array([0.5, 1. , 2. ])
    """
    if not all(panel.n_series for panel in panels):
        raise InputError("The panel holds no series, so it has no volume to divide out.")
    typical = min(typical_series(panel) for panel in panels)
    ranks = min(typical, max(typical // 5, MIN_RANKS))
    logs = np.log(np.vstack([ranked_sizes(panel, ranks) for panel in panels]))
    filled, complete = np.isfinite(logs[:, 0]), np.isfinite(logs[:, -1])
    level = np.full(len(logs), np.nan)
    level[filled] = np.nanmean(logs[filled] - logs[complete].mean(axis=0), axis=1)
    ends = np.cumsum([len(panel.periods) for panel in panels])
    return np.split(np.exp(level - np.nanmean(level)), ends[:-1])


def ratio_of_volumes(first: Panel, second: Panel) -> float:
    """The volume of the second panel's typical period, over that of the first's."""
    before, after = (np.nanmean(np.log(volume)) for volume in volumes(first, second))
    return float(np.exp(after - before))


def typical_series(panel: Panel) -> int:
    """How many series are present in the median period."""
    present = np.bincount(panel.period)
    return int(np.median(present[present > 0]))


def ranked_sizes(panel: Panel, ranks: int) -> Floats:
    """A row per period, with its `ranks` largest sizes in falling order; NaN where they run out."""
    ranked = np.full((len(panel.periods), ranks), np.nan)
    for row, cells in zip(ranked, panel.cells_by_period(), strict=True):
        largest = np.sort(panel.sizes[cells])[::-1][:ranks]
        row[: len(largest)] = largest
    return ranked


def normalised(panel: Panel, volume: Floats | None = None) -> Panel:
    """Divide each period by its volume, and cut all periods at the highest scaled floor.

    Dividing moves the floor too. Without the cut, busy periods would keep small series that quiet
    ones cannot show. One very quiet period therefore raises the floor for all: `exclude` it.
    """
    scale = np.nan_to_num(1 / (volumes(panel)[0] if volume is None else volume), nan=1)
    counts, earlier, unscaled = panel.sizes, np.ones(len(scale)), panel.floor
    if panel.scale is not None:
        counts, earlier = counts / panel.scale[panel.period], panel.scale
        unscaled = panel.unscaled_floor
        counts = np.where(np.isclose(counts, np.rint(counts), 1e-12, 0), np.rint(counts), counts)
    sizes = counts * (earlier * scale)[panel.period]
    present = np.bincount(panel.period, minlength=len(scale))
    truncated = scale[(present > 0) & (present < panel.n_series)]
    # A count stands for half a unit either side of it.
    floor = max(panel.floor - panel.grain / 2, panel.floor / 2)
    floor = floor * truncated.max() if len(truncated) else sizes.min()
    scaled = replace(panel, sizes=sizes, scale=earlier * scale, unscaled_floor=unscaled)
    # Sizes that sat on the floor stay, whatever scaling did to their last digit.
    return scaled.above(floor * (1 - 1e-12))
