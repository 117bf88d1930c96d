"""Weakly stationary, periodic or other: each series against its own shuffles (Fig. 1)."""

from dataclasses import dataclass

import numba
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._arrays import Floats, Ints
from .._parallel import thread_map
from ..errors import InputError
from ..intervals import Intervals
from ..panel import Panel

CLASSES = ("weakly stationary", "periodic", "other")
LEVEL = 0.05
LAGS = 3
MIN_PERIODS = 8
MIN_SHUFFLES = 39  # the fewest that can give p ≤ LEVEL / 2
_BLOCK = 256
_TIE = 1e-5  # closer than this, two statistics differ only by rounding
_HOURS = {"hour": 1, "day": 24, "week": 168, "month": 730.5, "quarter": 2191.5, "year": 8766}


@dataclass(frozen=True, eq=False, repr=False)
class Classes:
    """`table` has each series' class, mean size, coefficient of variation and two tests."""

    table: pd.DataFrame
    cycle: int | None  # None where no cycle was tested
    status: str

    @property
    def summary(self) -> pd.DataFrame:
        """Each class's number of series and its share of them."""
        counts = self.table["class"].value_counts(sort=False)
        return pd.DataFrame({"series": counts, "share": counts / len(self.table)})

    def by_size(self, intervals: Intervals) -> pd.DataFrame:
        """Each class's share of the series, by the interval that holds their mean size."""
        which = pd.Categorical.from_codes(
            intervals.index(self.table["mean size"]), intervals.labels
        )
        classes = pd.get_dummies(self.table["class"]).groupby(which, observed=True)
        return classes.mean().assign(series=classes.size())

    @property
    def examples(self) -> dict[str, int]:
        """The position of the clearest case among each class's 50 largest series."""
        table = self.table.reset_index(drop=True)
        clarity = dict(zip(CLASSES, (-table.variation, table.peak, table.memory), strict=True))
        return {
            name: int(clarity[name][sizes.nlargest(50).index].idxmax())
            for name, sizes in table.groupby("class", observed=True)["mean size"]
        }

    def __repr__(self) -> str:
        counts = ", ".join(f"{count:,} {name}" for name, count in self.summary.series.items())
        return counts + ("" if self.status == "ok" else f" ({self.status})")


def classify(panel: Panel, cycle: int | None = None, shuffles: int = 999, seed: int = 0) -> Classes:
    """Class each series by two permutation tests on the autocorrelations r(k) of its log size.

    The peak is r(cycle) + r(2 cycle) + ...; the memory is the sum over k ≤ 3 of d(k)² / k, with
    d(k) the distance of r(k) from its mean over shuffles. A high peak makes a series periodic, and
    otherwise a high memory makes it other. The tests share LEVEL equally. `cycle` is in periods,
    and follows `panel.step` unless given. An absent cell counts as half the floor.
    """
    if panel.n_periods < MIN_PERIODS or not panel.n_series:
        raise InputError(
            f"Classes need at least one series and {MIN_PERIODS} usable periods, and there are "
            f"{panel.n_series:,} and {panel.n_periods}. Choose a longer window or a shorter period."
        )
    if shuffles < MIN_SHUFFLES:
        raise InputError(
            f"No test can reject with {shuffles} shuffles. Use {MIN_SHUFFLES} or more."
        )
    cycle, status = _testable_cycle(panel, cycle)
    times = np.flatnonzero(~panel.missing)
    slot = np.cumsum(~panel.missing) - 1
    later = np.where(
        np.isin(ahead := times + np.arange(1, LAGS + 1)[:, None], times),
        np.searchsorted(times, ahead),
        -1,
    )
    orders = np.tile(np.arange(len(times)), (shuffles + 1, 1))
    # All series meet the same shuffles, so a class depends on no other series, nor on the threads.
    orders[1:] = np.random.default_rng(seed).permuted(orders[1:], axis=1)
    firsts = range(0, panel.n_series, _BLOCK)
    starts = np.searchsorted(panel.series, [*firsts, panel.n_series])

    def test_block(first: int) -> Floats:
        cells = slice(*starts[first // _BLOCK :][:2])
        logs = np.zeros((len(times), min(_BLOCK, panel.n_series - first)))
        at = slot[panel.period[cells]], panel.series[cells] - first
        logs[at] = np.log(2 * panel.sizes[cells] / panel.floor)
        return _against_shuffles(_standardised(logs), orders, later, times % (cycle or 1))

    peak, memory, p_peak, p_memory = np.hstack(thread_map(test_block, firsts, "Shuffling"))
    if cycle is None:
        peak = p_peak = np.full(panel.n_series, np.nan)
    level = LEVEL / 2 if cycle else LEVEL
    codes = np.select([p_peak <= level, p_memory <= level], [1, 2])
    mean, square = (np.bincount(panel.series, panel.sizes**k) / panel.n_periods for k in (1, 2))
    columns = {
        "class": pd.Categorical.from_codes(codes, CLASSES),
        "mean size": mean,
        "variation": np.sqrt(np.maximum(square / mean**2 - 1, 0)),
        "peak": peak,
        "p peak": p_peak,
        "memory": memory,
        "p memory": p_memory,
    }
    return Classes(pd.DataFrame(columns, index=panel.names), cycle, status)


def natural_cycle(step: str) -> int | None:
    """The periods in a day, a week or a year, whichever is the first to hold several."""
    count, _, unit = step.rpartition(" ")
    hours = float(count or 1) * _HOURS.get(unit.removesuffix("s"), np.inf)
    for span in ("day", "week", "year"):
        periods = _HOURS[span] / hours
        if round(periods) >= 2 and abs(periods / round(periods) - 1) < 0.02:
            return round(periods)
    return None


def _testable_cycle(panel: Panel, cycle: int | None) -> tuple[int | None, str]:
    if cycle is not None and cycle < 2:
        raise InputError(f"A cycle lasts at least 2 periods, not {cycle}.")
    cycle = cycle or natural_cycle(panel.step)
    if cycle is None:
        return None, "no cycle was tested, as none is usual for these periods and none was given"
    if panel.n_periods < 2 * cycle:
        return None, f"no cycle was tested, as one of {cycle} periods needs {2 * cycle} usable ones"
    return cycle, "ok"


def _standardised(logs: Floats) -> NDArray[np.float32]:
    """Columns of mean 0 and length 1, so that a sum of products is an autocorrelation."""
    centred = logs - logs.mean(0)
    length = np.linalg.norm(centred, axis=0)
    return (centred / np.where(np.ptp(logs, axis=0) > 0, length, np.inf)).astype(np.float32)


@numba.njit(cache=True, nogil=True)
def _against_shuffles(z: NDArray[np.float32], orders: Ints, later: Ints, phase: Ints) -> Floats:
    """Rows of peak, memory and their p-values, for a column of `z` per series.

    `orders[0]` leaves the periods in place. `later[k - 1, t]` is the row k periods after row t,
    or -1. Inner loops run across series, which the compiler vectorises.
    """
    n, width = z.shape
    found = np.zeros((4, width))
    totals = np.empty((phase.max() + 1, width), np.float32)
    peak, memory, r = np.empty((3, width), np.float32)
    chance = (later >= 0).sum(1) / (-n * (n - 1))
    for shuffle, order in enumerate(orders):
        totals[:] = 0
        for t in range(n):
            total, row = totals[phase[t]], z[order[t]]
            for i in range(width):
                total[i] += row[i]
        # Squaring a phase's total gives every product at a multiple of the cycle, twice.
        peak[:] = 0
        for total in totals:
            for i in range(width):
                peak[i] += total[i] * total[i]
        memory[:] = 0
        for k in range(len(later)):
            r[:] = -chance[k]
            for t in range(n):
                if later[k, t] >= 0:
                    row, other = z[order[t]], z[order[later[k, t]]]
                    for i in range(width):
                        r[i] += row[i] * other[i]
            for i in range(width):
                memory[i] += r[i] * r[i] * np.float32(1 / (k + 1))
        for i in range(width):
            if shuffle == 0:
                found[0, i], found[1, i] = peak[i], memory[i]
            found[2, i] += peak[i] >= found[0, i] - _TIE
            found[3, i] += memory[i] >= found[1, i] - _TIE
    for i in range(width):
        found[0, i] = (found[0, i] - (z[:, i] ** 2).sum()) / 2
        found[2, i] /= len(orders)
        found[3, i] /= len(orders)
    return found
