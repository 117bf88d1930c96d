"""Which series a study counts, and on what scale."""

from collections.abc import Sequence
from dataclasses import replace
from fnmatch import translate

import numpy as np

from .._arrays import Floats
from ..errors import InputError
from ..panel import Panel
from .resampling import Sums

POPULATIONS = ("persistent", "all", "cohort")
MIN_RANKS = 100


def without(panel: Panel, patterns: Sequence[str]) -> Panel:
    """Drop the series whose names match any shell-style pattern, in any letter case."""
    if not patterns:
        return panel
    names = panel.names.astype(str).astype(object)
    dropped, notes = np.zeros(len(names), bool), []
    for pattern in [patterns] if isinstance(patterns, str) else patterns:
        # A name that holds [ or ] does not match itself as a pattern.
        matched = names.str.match(translate(pattern), case=False) | (names == pattern)
        dropped |= matched
        notes.append(f"The pattern {pattern!r} drops {matched.sum():,} series.")
    if dropped.all():
        raise InputError(f"drop={patterns!r} leaves no series. Use narrower patterns.")
    source = replace(panel.source, notes=(*panel.source.notes, *notes))
    return replace(panel.select(~dropped), source=source)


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
        kept = kept.select(kept.names.isin(other.persistent().names))
        spans.append(other.span)
    if not kept.n_series:
        raise InputError(
            f"No series is present in every period from {' and from '.join(dict.fromkeys(spans))}."
            " Choose fewer or longer periods, or set population to all."
        )
    return kept


def volumes(*panels: Panel) -> list[Floats]:
    """Each period's volume, as a multiple of their geometric mean; NaN where it is empty.

    A total of heavy-tailed sizes follows its largest series, and loses whatever falls below the
    floor. Volume here is the geometric mean of the largest sizes, a fifth as many as a typical
    period holds, each taken against the usual size at its rank.
    """
    periods = [panel.sizes[cells] for panel in panels for cells in panel.cells_by_period()]
    filled = np.flatnonzero([len(sizes) for sizes in periods])
    if not len(filled):
        raise InputError("The panel holds no series, so it has no volume to divide out.")
    ranks = volume_ranks(*panels)
    logs = np.full((len(filled), ranks), np.nan)
    for row, at in zip(logs, filled, strict=True):
        largest = np.sort(periods[at])[::-1][:ranks]
        row[: len(largest)] = np.log(largest)
    level = np.nanmean(logs - logs[np.isfinite(logs[:, -1])].mean(axis=0), axis=1)
    volume = np.full(len(periods), np.nan)
    volume[filled] = np.exp(level - level.mean())
    return np.split(volume, np.cumsum([len(panel.periods) for panel in panels])[:-1])


def volume_ranks(*panels: Panel) -> int:
    """How many of each period's largest sizes measure its volume."""
    present = np.concatenate([np.bincount(panel.period) for panel in panels])
    typical = int(np.median(present[present > 0]))
    return min(typical, max(typical // 5, MIN_RANKS))


def volume_shift(panel: Panel, ranks: int, factor: float) -> Sums:
    """`factor` times the change in a normalised panel's ln volume when it is resampled."""
    count = min(ranks * panel.n_periods, len(panel.sizes))
    # To first order, the mean of the largest logs follows their excess over the least of them.
    excess = np.log(panel.sizes / np.partition(panel.sizes, -count)[-count])
    top = excess > 0
    terms = factor * excess[top, None] / count
    total = terms.sum()
    return Sums(lambda t: t[..., 0] - total, terms, panel.series[top], panel.period[top])


def normalised(panel: Panel, volume: Floats | None = None) -> Panel:
    """Divide each period by its volume, and cut all periods at the highest scaled floor.

    Dividing moves the floor too. Without the cut, busy periods would keep small series that quiet
    ones cannot show.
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


def thinned(panel: Panel, share: float, seed: int = 0) -> Panel:
    """The counts that a random `share` of whatever was counted would have given."""
    counts = np.random.default_rng(seed).binomial(panel.sizes.astype(np.int64), share)
    return replace(panel, sizes=counts.astype(float)).above(panel.floor)
