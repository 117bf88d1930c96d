"""The tail exponent and the bend through a whole input."""

from itertools import chain

import numpy as np
import pandas as pd

from .._arrays import Ints
from .._parallel import thread_map
from ..errors import InputError
from ..panel import PAPER_PERIODS, Panel
from .exponents import bend, exponent_sums, knee_of, tail_start
from .population import choose, normalised


def over_time(
    whole: Panel,
    population: str = "persistent",
    normalise: bool = False,
    *,
    xmin: float | None = None,
    length: int = PAPER_PERIODS,
    stride: int = 1,
    seed: int = 0,
) -> pd.DataFrame:
    """α of P(X ≥ x) and the bend in each window of `length` usable periods, `stride` apart.

    An input too short for two separate windows gives its two halves. The last window sets the
    tail's start and the knee for all. Each 95% band holds window by window.
    """
    if min(length, stride) < 1:
        raise InputError(f"length and stride must be 1 or more, not {length} and {stride}.")
    usable = _usable(whole)
    if len(usable) < 2 * length:
        length = len(usable) // 2
        stride = len(usable) - length
    whole = normalised(whole) if normalise else whole
    whole = whole if population == "persistent" else choose(whole, population)
    last = choose(_cut(whole, usable[-length:]), population)
    xmin = tail_start(last, xmin)
    knee = knee_of(last, xmin)

    def measure(firsts: range) -> list[dict[str, object]]:
        # Cutting each window from the whole input would take time quadratic in its length.
        near = _cut(whole, usable[firsts[0] : firsts[-1] + length])
        near = near.select(np.bincount(near.series, near.sizes >= xmin, near.n_series) > 0)
        rows = []
        for first in firsts:
            window = _cut(near, usable[first : first + length] - usable[firsts[0]])
            window = window.persistent() if population == "persistent" else window
            row = {"start": window.periods[0], "end": window.periods[-1]}
            found = exponent_sums(window, xmin).estimate(seed), bend(window, xmin, knee, seed)
            for name, e in zip(["alpha", "bend"], found, strict=True):
                row |= {name: e.value, f"{name}_low": e.low, f"{name}_high": e.high}
                row[f"{name}_status"] = e.status
            rows.append(row | {"series": found[0].series, "xmin": xmin, "knee": knee})
        return rows

    firsts, batch = range(0, len(usable) - length + 1, stride), max(length // stride, 1)
    batches = [firsts[at : at + batch] for at in range(0, len(firsts), batch)]
    rows = chain.from_iterable(thread_map(measure, batches, "Windows"))
    return pd.DataFrame(rows).set_index(["start", "end"])


def neighbours(whole: Panel, window: Panel) -> tuple[Panel, Panel]:
    """Two windows to compare, in order: `window` and as many periods just before or after it.

    Where `whole` has no room for that, they are the two halves of `window`.
    """
    usable, first, length = _usable(whole), _place(whole, window), window.n_periods
    for start in (first - length, first):
        if start >= 0 and len(both := usable[start : start + 2 * length]) == 2 * length:
            return _cut(whole, both[:length]), _cut(whole, both[length:])
    own = usable[first : first + length]
    return _cut(whole, own[: length // 2]), _cut(whole, own[-(length // 2) :])


def shifted(whole: Panel, window: Panel, share: float) -> Panel:
    """`window` moved by a share of its length. It shortens where it meets an end of `whole`."""
    first = _place(whole, window) + round(share * window.n_periods)
    return _cut(whole, np.flatnonzero(~whole.missing)[max(first, 0) : first + window.n_periods])


def _place(whole: Panel, window: Panel) -> int:
    """How many usable periods of `whole` come before `window`."""
    return int(np.sum(~whole.missing & (whole.periods < window.periods[0])))


def _usable(whole: Panel) -> Ints:
    if whole.n_periods < 2:
        raise InputError("One period cannot show a change. Give a longer input, or a second one.")
    return np.flatnonzero(~whole.missing)


def _cut(panel: Panel, positions: Ints) -> Panel:
    return panel.between(positions[0], positions[-1] + 1)
