"""The options that apply to any panel: a longer period, exclusions, a floor and a window."""

from dataclasses import replace

import numpy as np
import pandas as pd

from .._arrays import Flags
from ..errors import InputError
from ..panel import Label, Panel, labels
from .coverage import listed, settled
from .options import ReadOptions
from .periods import Step, spacing

COVERED = 0.9  # of the best-covered period, below which a summed period is missing


def reshaped(panel: Panel, options: ReadOptions) -> Panel:
    before = panel
    if options.period is not None:
        panel = _coarser(panel, options.period)
    if options.exclude:
        panel = _excluding(panel, options.exclude)
    if options.floor is not None:
        panel = _floored(panel, options.floor)
    if options.start is not None or options.end is not None:
        panel = panel.window(options.start, options.end)
    return panel if panel is before else settled(panel)


def _coarser(panel: Panel, period: str) -> Panel:
    """Sum each series over longer periods."""
    old, step = Step.parse(panel.step), Step.parse(period)
    if step == old:
        return panel
    dated = isinstance(panel.periods, pd.DatetimeIndex)
    nested = dated and old.origin == 0 and "hDM".find(old.unit) < "hDM".find(step.unit)
    if not nested and (step.unit != old.unit or step.size % old.size):
        raise InputError(
            f"The input is counted by {panel.step}, which does not add up to period={period!r}. "
            f'Choose a multiple, such as "{Step(2 * old.size, old.unit)}".'
        )
    grid_step = step
    if not dated:  # years, or days, known by number
        apart = spacing(np.asarray(panel.periods))
        old, grid_step = Step(apart, ""), Step(apart * step.size // old.size, "")
    starts = grid_step.starts(panel.periods)
    periods = grid_step.range(starts)
    into = periods.get_indexer(starts)
    ends = grid_step.times(grid_step.ticks(periods) + grid_step.size)
    parts = (old.ticks(ends) - old.ticks(periods)) / old.size
    cover = np.bincount(into, ~panel.missing) / parts
    missing = cover < COVERED * cover.max()

    keys = panel.series.astype(np.int64) * len(periods) + into[panel.period]
    firsts = np.flatnonzero(np.diff(keys, prepend=-1))
    named = np.array(labels(periods, str(step)))
    counted = np.bincount(into, [panel.source.counted.get(label, 0) for label in panel.labels])
    notes = [f"Sizes by {panel.step} were summed by {step}."]
    if panel.floor > 1:
        notes[0] += f" The sums lack whatever fell below the floor of {panel.floor:g}."
    partial = (cover < 1) & ~missing
    for flags, told in [(missing, "Missing"), (partial, "Doubtful but kept")]:
        if flags.any():
            notes.append(f"{told}, with only part of the {step}: {listed(list(named[flags]))}.")
    source = replace(
        panel.source,
        notes=(*panel.source.notes, *notes),
        counted={str(k): int(n) for k, n in zip(named, counted, strict=True) if n},
        doubtful=tuple(map(str, named[partial])),
    )
    cells = panel.series[firsts], into[panel.period[firsts]], np.add.reduceat(panel.sizes, firsts)
    about = {"missing": missing, "floor": panel.floor, "step": str(step), "source": source}
    return Panel.from_cells(panel.names, periods, *cells, **about)


def _excluding(panel: Panel, exclude: tuple[Label, ...]) -> Panel:
    chosen: Flags = np.zeros(len(panel.periods), bool)
    for label in exclude:
        if not chosen[span := panel.positions(label, label)].size:
            raise InputError(
                f"exclude names {label!r}, but no period starts then: the data run from "
                f"{panel.span}, by {panel.step}."
            )
        chosen[span] = True
    chosen &= ~panel.missing
    if not chosen.any():
        return panel
    note = f"Missing, because excluded: {listed(list(np.array(panel.labels)[chosen]))}."
    source = replace(panel.source, notes=(*panel.source.notes, note))
    panel = replace(panel, missing=panel.missing | chosen, source=source)
    return panel.where(~chosen[panel.period])


def _floored(panel: Panel, floor: float) -> Panel:
    """With sizes below `floor` absent. A floor below the smallest size says that none was cut."""
    kept = panel.sizes >= floor
    if floor <= 0 or not kept.any():
        raise InputError(
            f"floor must be above zero and at most {panel.sizes.max():g}, the largest size."
        )
    notes = () if kept.all() else (f"Sizes below {floor:g} count as absent.",)
    source = replace(panel.source, notes=panel.source.notes + notes)
    return replace(panel, source=source).above(floor)
