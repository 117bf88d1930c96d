"""The share of each period's time that an input covers, from its rows in shorter periods."""

import numpy as np
import pandas as pd

from .._arrays import Flags, Floats, Ints
from ._periods.step import Step

BUSY = 20  # the usual posts of an hour or a day, from which an empty one is an outage
NO_CHANCE = 10  # posts expected, of which none came
PHASES = {"h": 24, "D": 7}  # hours in a day, and days in a week


def covered_by_posts(hours: pd.Series, periods: pd.Index, step: Step) -> Floats:
    """From the number of posts by hour. An empty stretch counts only if it is beyond chance."""
    if step == Step(1, "h"):
        return np.ones(len(periods))
    part = Step(1, "h" if step.unit == "h" or step == Step(1, "D") else "D")
    parts, into = parts_of(periods, step, part)
    posts = hours.groupby(part.starts(hours.index)).sum().reindex(parts, fill_value=0)
    expected, before, after = _expected(posts, part)
    # Set against the same hour of nearby days, or day of nearby weeks, an outage can be long.
    alike = posts.mask(before | after).groupby(_phase(parts, part))
    usual = alike.transform(lambda same: same.rolling(7, center=True, min_periods=1).median())
    lacking = ((posts == 0) & (usual >= BUSY)).to_numpy() & ~before & ~after
    for outside in (before, after):
        if expected[outside].sum() >= NO_CHANCE:
            lacking |= outside
    return _share(expected, lacking, into)


def covered_by_counts(usable: pd.Series, periods: pd.Index, step: Step, part: Step) -> Floats:
    """From whether each of the shorter periods, of length `part`, is usable."""
    parts, into = parts_of(periods, step, part)
    usable = usable.reindex(parts, fill_value=False)
    expected, before, after = _expected(usable, part)
    # Until each hour or weekday has come round twice, an empty one is a gap and not a closure.
    seen_twice = np.sum(~before & ~after) >= 2 * PHASES.get(part.unit, 1)
    weights = np.sign(expected) if seen_twice else np.ones(len(parts))
    return _share(weights, ~usable.to_numpy(), into)


def parts_of(periods: pd.Index, step: Step, part: Step) -> tuple[pd.Index, Ints]:
    """Every shorter period within `periods`, and the position of the period that holds it."""
    first, end = part.ticks(step.times(step.ticks(periods[[0, -1]]) + np.array([0, step.size])))
    parts = part.times(np.arange(first, end, part.size))
    return parts, periods.searchsorted(parts, side="right") - 1


def _expected(rows: pd.Series, part: Step) -> tuple[Floats, Flags, Flags]:
    """The usual rows at each part's hour of the day or day of the week, so that closed nights and
    weekends are not missed; and which parts come before the first row and after the last."""
    before, after = rows.cumsum().eq(0).to_numpy(), rows[::-1].cumsum().eq(0).to_numpy()[::-1]
    alike = rows.astype(float).mask(before | after).groupby(_phase(rows.index, part))
    return alike.transform("mean").fillna(0).to_numpy(), before, after


def _phase(parts: pd.Index, part: Step) -> Ints:
    """Each part's hour of the day, or day of the week."""
    return part.ticks(parts) % PHASES.get(part.unit, 1)


def _share(weights: Floats, lacking: Flags, into: Ints) -> Floats:
    return np.bincount(into, weights * ~lacking) / np.maximum(np.bincount(into, weights), 1e-300)
