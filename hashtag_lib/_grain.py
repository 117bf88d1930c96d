"""The step between possible sizes. Counts stay counts when written as shares or in thousands."""

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Floats

# Fewer distinct sizes may share a factor by chance.
MIN_DISTINCT = 10
# From this many steps up, sizes are as good as continuous.
FINE = 1000
SAMPLE = 5000
# Decimals and products are off a whole number of steps by far less than this share.
SLACK = 1e-9


def grain_of(sizes: Floats) -> float:
    """A coarse step of which every size is a multiple; else 1 if all are whole; else 0."""
    some = np.unique(sizes[:: 1 + len(sizes) // SAMPLE])
    gaps = np.diff(some, prepend=0)
    gaps = gaps[gaps > SLACK * some]
    if len(gaps) >= MIN_DISTINCT and some[0] < FINE * gaps.min():
        step = float(f"{some[0] / np.rint(some[0] / gaps.min()):.13g}")
        if step != 1 and _multiples(some, step, SLACK) and _multiples(sizes, step, SLACK):
            return step
    return float(_multiples(sizes, 1, 1e-12))


def _multiples(sizes: Floats, step: float, slack: float) -> bool:
    steps = sizes / step
    return bool(np.all(np.abs(steps - np.rint(steps)) <= slack * steps))


def whole_units(sizes: ArrayLike, unit: float) -> Floats:
    """The least whole number of units that reaches each size."""
    return np.ceil(np.asarray(sizes, float) / unit - 1e-9)
