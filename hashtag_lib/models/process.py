"""The multiplicative process of Eq. 5, and its simulation.

Notebook 06 has Algorithm 1 as a plain loop. `simulate` runs the same steps, compiled.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from .._arrays import Floats
from .._grain import whole_units
from .._seeds import Seed, whole_seed
from ..errors import InputError
from ..panel import Panel, Steps
from . import _sampler

Rounding = Literal["down", "nearest", "random"]

# Sizes that are not counts get this many units at the floor, so that rounding is negligible.
UNITS_AT_FLOOR = 1000
MAX_KEPT_SIZES = 500_000_000
MAX_STEPS = 10**13  # over all series: a few hours on two cores


@dataclass(frozen=True, eq=False)
class Process:
    """x ← round(b·x), with b drawn from the pool of x's interval; below the floor, a rebirth.

    A reborn series takes the size max(floor, Poisson(lam)), and the floor is the first edge. The
    fields are in whole units, each worth `unit` of the data's. Build one with `Process.of`.
    """

    edges: Floats
    pools: tuple[Floats, ...]  # growth rates, sorted
    lam: float
    rounding: Rounding = "down"
    unit: float = 1.0

    @classmethod
    def of(
        cls,
        edges: ArrayLike,
        pools: Sequence[ArrayLike],
        lam: float,
        rounding: Rounding = "down",
        unit: float = 1.0,
    ) -> Process:
        """Build a process from rules in the data's units.

        Parameters
        ----------
        edges, pools
            The lower end of each size interval, and the growth rates to draw from in each.
        lam
            λ, the mean of the Poisson distribution of rebirth.
        rounding
            How b·x is made whole: "down", to the "nearest", or at "random" without bias.
        unit
            The step between possible sizes.

        Examples
        --------
        >>> Process.of([1, 4], [[2], [0.1]], lam=0).simulate([1], n_steps=5, keep_last=5)
        array([[2., 4., 1., 2., 4.]])
        """
        if rounding not in get_args(Rounding):
            raise InputError(f"rounding is one of {get_args(Rounding)}, not {rounding!r}.")
        if not 0 <= lam < np.inf:
            raise InputError(f"lam is the mean of a Poisson distribution, so it cannot be {lam}.")
        edges = whole_units(edges, unit)
        rates = tuple(np.sort(_rounded_up(np.asarray(pool, float))) for pool in pools)
        if not len(rates) or edges.shape != (len(rates),):
            raise InputError("Give one pool of growth rates for each edge.")
        if not (edges[0] > 0 and np.all(np.diff(edges) >= 0) and edges[-1] < np.inf):
            raise InputError("Edges must be positive and increasing.")
        if not all(len(pool) and pool[0] > 0 and pool[-1] < np.inf for pool in rates):
            raise InputError("Each pool needs growth rates, all of them positive and finite.")
        return cls(edges, rates, lam / unit, rounding, unit)

    @property
    def floor(self) -> float:
        """The smallest size, in units."""
        return float(self.edges[0])

    @cached_property
    def has_stationary_law(self) -> bool:
        """Whether the largest series shrink on average, ⟨log b⟩ < 0."""
        # Rates are stored rounded up, so logs that cancel exactly never pass as shrinking.
        return bool(np.log(self.pools[-1]).mean() < 0)

    @cached_property
    def sigmas(self) -> Floats:
        """The standard deviation of log10 b in each interval."""
        return np.array([np.log10(pool).std() for pool in self.pools])

    def simulate(
        self,
        start: ArrayLike,
        n_steps: int,
        seed: Seed = 0,
        keep_last: int = 1,
        *,
        rebirth: bool = True,
    ) -> Floats:
        """Run Algorithm 1 for `n_steps` from each size in `start`.

        Returns a row per series with its last `keep_last` sizes, in the data's units. A size beyond
        the range of a float is infinite. Without `rebirth`, a series that falls stays at 0.
        """
        starts = whole_units(start, self.unit)
        if starts.ndim != 1 or not np.all(np.isfinite(starts) & (starts >= 0)):
            raise InputError("A simulation needs one finite, non-negative start for each series.")
        require_affordable(len(starts), n_steps, keep_last)
        rules = self.edges, self.pools, self.lam if rebirth else None, self.rounding
        rng = np.random.default_rng(whole_seed(seed))
        paths = _sampler.run(starts, int(n_steps), int(keep_last), *rules, rng)
        with np.errstate(over="ignore"):
            paths *= self.unit
        return paths


def require_affordable(n_series: float, n_steps: float, keep_last: float = 1) -> None:
    """Refuse a simulation that is empty, or that would exhaust the machine."""
    if not (n_series >= 1 and 1 <= keep_last <= n_steps):
        raise InputError(
            f"Cannot keep the last {keep_last} of {n_steps} steps of {n_series} series. "
            "Each number must be at least 1, and keep_last at most n_steps."
        )
    if n_series * n_steps > MAX_STEPS or n_series * keep_last > MAX_KEPT_SIZES:
        raise InputError(
            f"{n_series:,.0f} series in all, over {n_steps:,.0f} steps, are too many. The limits "
            f"are {MAX_STEPS:,} steps summed over the series, and {MAX_KEPT_SIZES:,} sizes kept."
        )


def unit_of(panel: Panel) -> float:
    """The size of the whole unit in which a model of this panel works."""
    # Past a billion, any float looks whole, and rounding to single units is beside the point.
    return panel.grain if panel.floor < 1e9 * panel.grain else panel.floor / UNITS_AT_FLOOR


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
