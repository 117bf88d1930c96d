"""The stationary law of the process, solved as a Markov chain on cells of sizes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lu_factor, lu_solve

from .._arrays import Floats
from .distribution import Distribution
from .moments import moment_root
from .process import Process

SINGLE_INTEGERS = 128
CELLS_PER_DECADE = 60
MOST_CELLS = 1500
FEWEST_POINTS, MOST_POINTS = 4, 16  # the sizes that stand for a cell
DECADES_BEYOND = 3
STEPS_BEYOND = 60
LEAST_SPREAD = 0.002  # of log10 b, below which no affordable cells are narrow enough
TOO_SLOW = "sizes move too slowly to solve exactly"
STEEPEST = 50.0
# A trace of forced rebirth keeps the equations solvable where no series ever falls.
LEAK = 1e-12


def has_stationary_law(process: Process) -> bool:
    """Whether the largest series shrink on average, ⟨log b⟩ < 0."""
    # Rates are stored rounded up, so logs that cancel exactly never pass as shrinking.
    return bool(np.log(process.pools[-1]).mean() < 0)


def moves_too_slowly(process: Process) -> bool:
    spreads = _spreads(process)
    return bool(np.any((spreads > 1e-6) & (spreads < LEAST_SPREAD)))


def stationary_law(process: Process, largest: float = 0) -> Distribution:
    """The law of a process that has one, in detail up to well past `largest` units."""
    chain = Chain.of(process, largest)
    status = f"unreliable: {TOO_SLOW}" if moves_too_slowly(process) else "ok"
    return Distribution(chain.cells, chain.curves(process.lam), process.unit, chain.alpha, status)


@dataclass(frozen=True, eq=False)
class Chain:
    """The process without its rebirths, factorised once to serve every λ.

    With Q the transitions between cells and r(λ) the rebirth law, the time that one life spends
    in each cell is r(λ)(I − Q)⁻¹. Scaled to sum to 1, that is the stationary law.
    """

    process: Process
    cells: Floats  # lower edges; the last cell is open
    alpha: float  # of the power law inside the open cell
    factors: tuple[Floats, np.ndarray]

    @classmethod
    def of(cls, process: Process, largest: float = 0) -> "Chain":
        """Factorise, with cells that reach well past the last edge and `largest` units."""
        cells = _cells(process, max(largest, process.edges[-1], process.lam))
        alpha = float(np.fmin(moment_root(process.pools[-1]), STEEPEST))
        below = np.empty((len(cells), len(cells)))
        which = np.searchsorted(process.edges, cells[:-1], side="right") - 1
        # The smaller the steps, the more a slight bias in one of them shifts the law. All intervals
        # share one count, as counts that differ match the simulator less well.
        count = int(np.clip(0.15 / _spreads(process).min(), FEWEST_POINTS, MOST_POINTS))
        for interval, pool in enumerate(process.pools):
            rows = np.flatnonzero(which == interval)
            low, high = cells[rows, None], cells[rows + 1, None]
            points = np.floor(low * (high / low) ** ((np.arange(count) + 0.5) / count))
            sizes, at = np.unique(points, return_inverse=True)
            chances = _chance_below(process, pool, sizes, cells)
            below[rows] = chances[at.reshape(points.shape)].mean(axis=1)
        below[-1] = _chance_below_from_open_cell(process.pools[-1], alpha, cells)
        staying = np.diff(below, append=1) * (1 - LEAK)
        return cls(process, cells, alpha, lu_factor(np.eye(len(cells)) - staying.T))

    def curves(self, lams: ArrayLike) -> Floats:
        """The stationary P(X ≥ cell), with a row for each λ in units."""
        rebirth = -np.diff(self.process.rebirth_ccdf(self.cells, lams), append=0)
        visits = np.maximum(lu_solve(self.factors, rebirth.T).T, 0)
        above = np.cumsum(visits[..., ::-1], axis=-1)[..., ::-1]
        return above / above[..., :1]


def _cells(process: Process, largest: float) -> Floats:
    floor, spreads = process.floor, _spreads(process)
    beyond = min(DECADES_BEYOND, STEPS_BEYOND * spreads[-1])
    ends = np.log10(np.append(process.edges, largest * 10**beyond + 1))
    # Cells must be narrow beside one step's spread, or they would add a spread of their own.
    each = np.diff(ends) * np.maximum(CELLS_PER_DECADE, 6 / spreads)
    wanted = np.append(0, np.cumsum(np.minimum(each, MOST_CELLS)))
    places = np.linspace(0, wanted[-1], int(min(wanted[-1] + 2, MOST_CELLS)))
    wide = np.rint(10 ** np.interp(places, wanted, ends))
    # Rebirths make a spike at the floor or around λ, which wide cells would smear.
    spike = np.rint(process.lam + np.sqrt(process.lam) * np.linspace(-4, 4, 33)).clip(floor + 1)
    single = np.arange(min(floor, SINGLE_INTEGERS), SINGLE_INTEGERS)
    return np.unique(np.concatenate([single, wide, spike, [floor + 1], process.edges]))


def _spreads(process: Process) -> Floats:
    return np.maximum([np.log10(pool).std() for pool in process.pools], 1e-9)


def _chance_below(process: Process, pool: Floats, sizes: Floats, cells: Floats) -> Floats:
    """P(round(b·x) < cell), with a row for each size x."""
    rates, counts = np.unique(pool, return_counts=True)
    share = np.append(0, np.cumsum(counts)) / len(pool)
    x = sizes[:, None]
    if process.rounding != "random":
        return share[np.searchsorted(rates, (cells - 0.5 * (process.rounding == "nearest")) / x)]
    # A product within one unit under the cell's edge stays under it with chance edge − b·x.
    sure, possible = np.searchsorted(rates, (cells - 1) / x), np.searchsorted(rates, cells / x)
    total = np.append(0, np.cumsum(counts * rates)) / len(pool)
    between = share[possible] - share[sure]
    return share[sure] + np.clip(cells * between - x * (total[possible] - total[sure]), 0, between)


def _chance_below_from_open_cell(pool: Floats, alpha: float, cells: Floats) -> Floats:
    """Far above the last edge the law is x^−α (Eq. 4), so the chain is closed, not cut off."""
    limits = cells / cells[-1]
    reach = np.searchsorted(pool, limits)
    moments = np.append(0, np.cumsum(np.minimum(pool, 1) ** alpha))[reach]
    return (reach - moments / np.maximum(limits**alpha, 1e-300)) / len(pool)
