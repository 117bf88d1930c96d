"""The multiplicative process of Eq. 5 and Algorithm 1, as the sampler and the solver take it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammainc

from .._arrays import Floats, Ints
from ..errors import InputError
from ..panel import Panel, Steps

Rounding = Literal["down", "nearest", "random"]

# Sizes that are not counts get this many units at the floor, so that rounding is negligible.
UNITS_AT_FLOOR = 1000
# A series' state, with sizes as natural logs of units. All but WEIGHT choose its class, in order.
RUN, LEVEL, SCATTER, GAP, WEIGHT = range(5)


class Memory(NamedTuple):
    """Classes of states, as a tree that cuts one feature at each depth.

    Node n has the rising cuts from `cuts[first[n]]` up to an infinite one. A state goes to node
    k + 1, where k is the position of the first of them above it. The leaves are the classes.
    """

    cuts: Floats
    first: Ints
    carry: Floats  # per class, the share φ of the gap that lasts into the next period


@dataclass(frozen=True, eq=False)
class Process:
    """x ← round(b·x), with b drawn from the pool of x's interval; below the floor, a rebirth.

    Everything is in whole units, each worth `unit` of the data's. A reborn series takes the size
    max(floor, Poisson(lam)), and the floor is the first edge.

    With `memory`, a series with level m draws from the pool of its class, and b multiplies
    m·(x/m)^φ in place of x. A rate of 0 makes it silent, and nothing else does.
    """

    edges: Floats
    pools: tuple[Floats, ...]  # growth rates, sorted
    lam: float
    rounding: Rounding = "down"
    unit: float = 1.0
    memory: Memory | None = None

    @classmethod
    def of(
        cls,
        edges: ArrayLike,
        pools: Sequence[ArrayLike],
        lam: float,
        rounding: Rounding = "down",
        unit: float = 1.0,
    ) -> "Process":
        """Build from edges and λ in the data's units, and a pool of growth rates per edge."""
        if rounding not in get_args(Rounding):
            raise InputError(f"rounding is one of {get_args(Rounding)}, not {rounding!r}.")
        if not 0 <= lam < np.inf:
            raise InputError(f"lam is the mean of a Poisson law, so it cannot be {lam}.")
        rates = tuple(np.sort(_rounded_up(np.asarray(pool, float))) for pool in pools)
        return cls(whole_units(edges, unit), rates, lam / unit, rounding, unit)

    @property
    def floor(self) -> float:
        return float(self.edges[0])

    def rebirth_ccdf(self, sizes: Floats, lam: ArrayLike) -> Floats:
        """P(max(floor, Poisson(λ)) ≥ size), with a row for each λ."""
        return np.where(sizes <= self.floor, 1, gammainc(sizes, np.expand_dims(lam, -1)))


def unit_of(panel: Panel) -> float:
    # Past a billion, any float looks whole, and rounding to single units is beside the point.
    return panel.grain if panel.floor < 1e9 * panel.grain else panel.floor / UNITS_AT_FLOOR


def whole_units(sizes: ArrayLike, unit: float) -> Floats:
    """The least whole number of units that reaches each size."""
    return np.ceil(np.asarray(sizes, float) / unit - 1e-9)


def require_moves(steps: Steps) -> None:
    if not len(steps.before):
        raise InputError(
            "There are no growth rates: no series is present in two adjacent periods. "
            "Choose a longer window or a longer period."
        )


def _rounded_up(rates: Floats) -> Floats:
    # In floating point a·(c/a) can fall just short of c, which rounding down turns into c − 1.
    # Rounding each rate up prevents that, and single precision keeps the pools in cache.
    single = rates.astype(np.float32)
    return np.where(single < rates, np.nextafter(single, np.float32(np.inf)), single).astype(float)
