"""The options that apply to any panel: a longer period, periods to drop or keep, floor, window."""

from dataclasses import replace

import numpy as np
import pandas as pd

from .._arrays import Flags
from .._calendar import Label, labels
from .._floor import cuts_of
from .._recorded import Recorded
from ..errors import InputError
from ..panel import Panel
from ..provenance import Source
from ._assembly import not_empty, volumes
from ._periods.step import Step, spacing
from ._time_covered import covered_by_counts
from .options import ReadOptions


def reshaped(panel: Panel, options: ReadOptions) -> Panel:
    """The panel under `options`. They act on all that was recorded, which is then judged again."""
    recorded = before = Recorded.behind(panel)
    source = panel.source
    if options.period is not None and Step.parse(options.period) != Step.parse(panel.step):
        recorded, source = _summed(recorded, source, options.period)
    if options.keep:
        keep = recorded.periods["keep"] | _named(recorded.cells, options.keep, "keep")
        recorded = replace(recorded, periods=recorded.periods.assign(keep=keep))
    if options.exclude:
        recorded = _excluding(recorded, _named(recorded.cells, options.exclude, "exclude"))
    if options.floor is not None:
        recorded, source = _floored(recorded, source, options.floor)
    if recorded is not before:
        panel = not_empty(recorded.judged(source))
    if options.start is not None or options.end is not None:
        panel = not_empty(panel.window(options.start, options.end))
    return panel


def _summed(recorded: Recorded, source: Source, period: str) -> tuple[Recorded, Source]:
    """Each series summed over longer periods."""
    panel, step = recorded.cells, str(Step.parse(period))
    short, long = _nested_steps(panel, period)
    starts = long.starts(panel.periods)
    periods = long.range(starts)
    into = periods.get_indexer(starts)

    # Cells are sorted by series and period, so those of one sum are next to each other.
    keys = panel.series.astype(np.int64) * len(periods) + into[panel.period]
    firsts = np.flatnonzero(np.diff(keys, prepend=-1))
    cells = panel.series[firsts], into[panel.period[firsts]], np.add.reduceat(panel.sizes, firsts)
    sums = Panel.from_cells(panel.names, periods, *cells, step=step)

    usable = recorded.faults() == ""
    cut = np.bincount(into, _cuts_above_one(panel, usable.to_numpy()))
    known: dict[str, object] = {
        "cover": covered_by_counts(usable, periods, long, short),
        "cut": cut,
    }
    if recorded.periods["rows"].notna().any():
        known |= {"rows": np.bincount(sums.period, minlength=len(periods)), "volume": volumes(sums)}
    summed = Recorded.of(sums, None if cut.any() else recorded.floor, **known)

    counted = np.bincount(into, [source.counted.get(label, 0) for label in panel.labels])
    source = replace(
        source,
        notes=(*source.notes, f"Sizes by {panel.step} were summed by {step}."),
        reading=replace(source.reading, period=step),
        counted={k: int(n) for k, n in zip(labels(periods, step), counted, strict=True) if n},
    )
    return replace(summed, whole=False, notes=recorded.notes), source


def _nested_steps(panel: Panel, period: str) -> tuple[Step, Step]:
    """The panel's step and a longer one that it adds up to, in the units of its periods."""
    short, long = Step.parse(panel.step), Step.parse(period)
    dated = isinstance(panel.periods, pd.DatetimeIndex)
    nested = dated and short.origin == 0 and "hDM".find(short.unit) < "hDM".find(long.unit)
    if not nested and (long.unit != short.unit or long.size % short.size):
        raise InputError(
            f"The input is counted by {panel.step}, which does not add up to period={period!r}. "
            f'Choose a multiple, such as "{Step(2 * short.size, short.unit)}".'
        )
    if dated:
        return short, long
    apart = spacing(np.asarray(panel.periods))  # years, or days, known by number
    return Step(apart, ""), Step(apart * long.size // short.size, "")


def _cuts_above_one(panel: Panel, usable: Flags) -> np.ndarray:
    """Each usable period's cut. Counts that reach down to one unit lack nothing, and have none."""
    panel = replace(panel, missing=~usable).where(usable[panel.period])
    cuts = cuts_of(panel)
    if cuts.any():
        # Where no cut shows, take the usual one, unless the period lists smaller sizes.
        unseen = np.where(usable, np.median(cuts[cuts > 0]), 0)
        np.minimum.at(unseen, panel.period, panel.sizes)
        cuts = np.where(cuts > 0, cuts, unseen)
    return np.where(cuts > 1.5 * panel.grain, cuts, 0)


def _named(panel: Panel, names: tuple[Label, ...], option: str) -> Flags:
    """Flag the periods that an option names."""
    chosen = np.zeros(len(panel.periods), bool)
    for name in names:
        span = slice(None) if name == "all" else panel.positions(name, name)
        if not chosen[span].size:
            raise InputError(
                f"{option} names {name!r}, but no period starts then: the data run from "
                f"{panel.span}, by {panel.step}."
            )
        chosen[span] = True
    return chosen


def _excluding(recorded: Recorded, chosen: Flags) -> Recorded:
    panel = recorded.cells
    fault = recorded.periods["fault"].mask(chosen & ~panel.missing, "excluded")
    panel = replace(panel, missing=panel.missing | chosen).where(~chosen[panel.period])
    return replace(recorded, cells=panel, periods=recorded.periods.assign(fault=fault), whole=False)


def _floored(recorded: Recorded, source: Source, floor: float) -> tuple[Recorded, Source]:
    """With sizes below `floor` absent. A floor below the smallest size says that none was cut."""
    sizes = recorded.cells.sizes
    if not 0 < floor <= sizes.max(initial=0):
        raise InputError(
            f"floor must be above zero and at most {sizes.max(initial=0):g}, the largest size."
        )
    if sizes.min() < floor:
        source = replace(source, notes=(*source.notes, f"Sizes below {floor:g} count as absent."))
    cells = recorded.cells.above(floor)
    return replace(recorded, cells=cells, floor=float(floor), whole=False), source
