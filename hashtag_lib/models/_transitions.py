"""The process as a matrix: its chances of moving between cells of sizes.

Each whole number up to 128 is a cell. Larger sizes share narrow cells, and the last cell is open.
A cell is known by its lower edge, in whole units.
"""

import numpy as np

from .._arrays import Floats
from .process import Process

SINGLE_INTEGERS = 128
CELLS_PER_DECADE = 60
CELLS_PER_SIGMA = 6  # wider cells would add a scatter of their own to each step
MOST_CELLS = 1500
LEAST_SIGMA = 0.002  # of log10 b, below which no affordable cells are narrow enough
FEWEST_POINTS, MOST_POINTS = 4, 16  # the sizes that stand for a cell
# Past the largest size, cells go on for this many decades, or this many σ if that is less.
DECADES_BEYOND, SIGMAS_BEYOND = 3, 60


def too_slow_for_cells(process: Process) -> bool:
    """Whether the sizes in some interval move, but by too little for the cells to follow."""
    return bool(np.any((process.sigmas > 1e-6) & (process.sigmas < LEAST_SIGMA)))


def cells_for(process: Process, largest: float) -> Floats:
    """Cells from the floor to well past `largest`, with the intervals' edges among their own."""
    sigmas = np.maximum(process.sigmas, 1e-9)
    beyond = min(DECADES_BEYOND, SIGMAS_BEYOND * sigmas[-1])
    top = max(largest, process.edges[-1], process.lam) * 10**beyond + 1
    log_ends = np.log10(np.append(process.edges, top))

    per_interval = np.diff(log_ends) * np.maximum(CELLS_PER_DECADE, CELLS_PER_SIGMA / sigmas)
    up_to_end = np.append(0, np.cumsum(np.minimum(per_interval, MOST_CELLS)))
    places = np.linspace(0, up_to_end[-1], int(min(up_to_end[-1] + 2, MOST_CELLS)))
    wide = np.rint(10 ** np.interp(places, up_to_end, log_ends))

    single = np.arange(min(process.floor, SINGLE_INTEGERS), SINGLE_INTEGERS)
    parts = single, wide, process.edges, rebirth_cells(process.floor, process.lam)
    return np.unique(np.concatenate(parts))


def rebirth_cells(floor: float, lam: float) -> Floats:
    """Fine cells at the floor and around λ, where wide ones would smear the spike of rebirths."""
    around = np.rint(lam + np.sqrt(lam) * np.linspace(-4, 4, 33))
    return np.append(floor + 1, around[around > floor])


def transition_matrix(process: Process, cells: Floats, alpha: float) -> Floats:
    """Q: the chance of moving from each cell (a row) to each cell (a column), rebirths apart.

    `alpha` is the exponent of the power law inside the open cell.
    """
    # The smaller the steps, the more a slight bias in one of them shifts the law. All intervals
    # share one number of points, as numbers that differ match the simulator less well.
    n_points = int(np.clip(0.15 / max(process.sigmas.min(), 1e-9), FEWEST_POINTS, MOST_POINTS))
    places = (np.arange(n_points) + 0.5) / n_points
    interval_of = np.searchsorted(process.edges, cells[:-1], side="right") - 1

    below = np.empty((len(cells), len(cells)))
    for interval, pool in enumerate(process.pools):
        rows = np.flatnonzero(interval_of == interval)
        low, high = cells[rows, None], cells[rows + 1, None]
        points = np.floor(low * (high / low) ** places)
        sizes, at = np.unique(points, return_inverse=True)
        chances = _chance_below(pool, process.rounding, sizes, cells)
        below[rows] = chances[at.reshape(points.shape)].mean(axis=1)
    below[-1] = _chance_below_from_open_cell(process.pools[-1], alpha, cells)
    return np.diff(below, append=1)


def _chance_below(pool: Floats, rounding: str, sizes: Floats, cells: Floats) -> Floats:
    """P(round(b·x) < cell), with a row for each size x."""
    rates, counts = np.unique(pool, return_counts=True)
    share = np.append(0, np.cumsum(counts)) / len(pool)
    x = sizes[:, None]
    if rounding == "down":
        return share[np.searchsorted(rates, cells / x)]
    if rounding == "nearest":
        return share[np.searchsorted(rates, (cells - 0.5) / x)]
    # A product within one unit under the cell's edge stays under it with chance edge − b·x.
    sure, possible = np.searchsorted(rates, (cells - 1) / x), np.searchsorted(rates, cells / x)
    total = np.append(0, np.cumsum(counts * rates)) / len(pool)
    between = share[possible] - share[sure]
    return share[sure] + np.clip(cells * between - x * (total[possible] - total[sure]), 0, between)


def _chance_below_from_open_cell(pool: Floats, alpha: float, cells: Floats) -> Floats:
    """Far above the last edge the law is x^−α (Eq. 4), so the chain is closed, not cut off.

    With a cell's edge at t times the open cell's, a rate b < t lands below it with chance
    1 − (b/t)^α.
    """
    t = cells / cells[-1]
    n_smaller = np.searchsorted(pool, t)
    moments = np.append(0, np.cumsum(np.minimum(pool, 1) ** alpha))[n_smaller]
    return (n_smaller - moments / np.maximum(t**alpha, 1e-300)) / len(pool)
