"""Weakly stationary, periodic or other: each series against its own shuffles (Fig. 1)."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd

from .._arrays import Floats, Ints
from .._calendar import natural_cycle
from .._parallel import thread_map
from .._seeds import Seed, whole_seed
from ..errors import InputError
from ..intervals import Intervals
from ..panel import Panel, require_panel

CLASSES = ("weakly stationary", "periodic", "other")
LEVEL = 0.05
LAGS = (1, 2, 3)
MIN_PERIODS = 8
MIN_SHUFFLES = 39  # the fewest that can give p ≤ LEVEL / 2
MAX_SHUFFLES = 100_000
MAX_WORK = 2e11  # series × periods × shuffles: several minutes
_BLOCK = 100_000  # cells tested at a time, which fit in a processor's cache
_TIE = 1e-5  # closer than this, two statistics differ only by rounding


class CycleStatus(StrEnum):
    """Whether a cycle was tested."""

    OK = "ok"
    NONE_USUAL = "no cycle was tested, as none is usual for these periods and none was given"
    TOO_LONG = "no cycle was tested, as the window does not hold two whole ones"


@dataclass(frozen=True, eq=False, repr=False)
class Classes:
    """What `classify` found.

    Attributes
    ----------
    table
        A row per series: its class, mean size, coefficient of variation, and the statistic and
        p-value of each test.
    cycle, status
        The cycle that was tested, in periods, or None and the reason.
    """

    table: pd.DataFrame
    cycle: int | None
    status: CycleStatus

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
        return counts if self.cycle else f"{counts} ({self.status})"


def classify(
    panel: Panel, cycle: int | None = None, shuffles: int = 999, seed: Seed = 0
) -> Classes:
    """Class each series by two permutation tests on the autocorrelations r(k) of its log size.

    The peak is r(cycle) + r(2 cycle) + ...; the memory is the sum over k ≤ 3 of d(k)² / k, with
    d(k) the distance of r(k) from its mean over shuffles. A high peak makes a series periodic, and
    otherwise a high memory makes it other. The tests share a level of 5% equally.

    Parameters
    ----------
    panel
        At least 8 usable periods. A missing period keeps its place and drops out of every product.
        An absent cell counts as half the floor.
    cycle
        In periods. By default 24 hours, 7 days, 52 weeks, 12 months or 4 quarters.
    shuffles
        From 39 to 100,000. All series meet the same ones, so no class depends on another series.
    seed
        An integer, None or a NumPy Generator.

    Returns
    -------
    Classes

    Examples
    --------
    >>> weekdays, trend = [20, 20, 20, 20, 20, 5, 5] * 4, range(10, 38)
    >>> classify(Panel.from_matrix([weekdays, trend], step="day"))
    0 weakly stationary, 1 periodic, 1 other
    """
    _check(panel, cycle, shuffles)
    cycle, status = cycle or natural_cycle(panel.step), CycleStatus.OK
    if cycle is None:
        status = CycleStatus.NONE_USUAL
    elif panel.n_periods < 2 * cycle:
        cycle, status = None, CycleStatus.TOO_LONG

    times = np.flatnonzero(~panel.missing)
    orders = np.tile(np.arange(len(times), dtype=np.int32), (shuffles + 1, 1))
    orders[1:] = np.random.default_rng(whole_seed(seed)).permuted(orders[1:], axis=1)
    per_block = max(1, _BLOCK // len(panel.periods))

    def test_block(first: int) -> Floats:
        z = _standardised_logs(panel, first, min(first + per_block, panel.n_series))
        return _against_shuffles(z, times, orders, cycle or 1)

    blocks = thread_map(test_block, range(0, panel.n_series, per_block), "Shuffling")
    peak, memory, p_peak, p_memory = np.hstack(blocks)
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


def _against_shuffles(z: np.ndarray, times: Ints, orders: Ints, cycle: int) -> Floats:
    """Rows of peak, memory and their p-values. `orders[0]` leaves the periods in place."""
    n, n_series = z.shape
    # Whole cycles, with zeros for missing periods, so that those drop out of every sum.
    calendar = np.zeros((cycle * (times[-1] // cycle + 1), n_series), z.dtype)
    mean_over_shuffles = {k: -int(np.isin(times + k, times).sum()) / (n * (n - 1)) for k in LAGS}
    squares = np.sum(z * z, axis=0)

    def statistics(order: Ints) -> np.ndarray:
        calendar[times] = z[order]
        # The square of a phase's total holds each product at a multiple of the cycle, twice.
        totals = calendar.reshape(-1, cycle, n_series).sum(axis=0)
        peak = (np.sum(totals * totals, axis=0) - squares) / 2
        r = {k: np.einsum("ts,ts->s", calendar[k:], calendar[:-k]) for k in LAGS}
        memory = sum((r[k] - mean_over_shuffles[k]) ** 2 / k for k in LAGS)
        return np.array([peak, memory])

    real = statistics(orders[0])
    as_high = np.zeros(real.shape, np.int32)
    for order in orders:
        as_high += statistics(order) >= real - _TIE
    return np.vstack([real, as_high / len(orders)])


def _standardised_logs(panel: Panel, first: int, stop: int) -> np.ndarray:
    """A column per series, of mean 0 and length 1, so that a sum of products is an r(k)."""
    cells = slice(*np.searchsorted(panel.series, [first, stop]))
    logs = np.zeros((len(panel.periods), stop - first))
    sizes = panel.sizes[cells] / (panel.floor / 2)
    logs[panel.period[cells], panel.series[cells] - first] = np.log(sizes)
    logs = logs[~panel.missing]
    centred = logs - logs.mean(axis=0)
    length = np.where(np.ptp(logs, axis=0) > 0, np.linalg.norm(centred, axis=0), np.inf)
    return (centred / length).astype(np.float32)


def _check(panel: Panel, cycle: int | None, shuffles: int) -> None:
    require_panel(panel)
    if panel.n_periods < MIN_PERIODS:
        raise InputError(
            f"Classes need {MIN_PERIODS} usable periods, and there are {panel.n_periods}. Choose a "
            "longer window or a shorter period."
        )
    if cycle is not None and cycle < 2:
        raise InputError(f"A cycle lasts at least 2 periods, not {cycle}.")
    if not MIN_SHUFFLES <= shuffles <= MAX_SHUFFLES:
        raise InputError(
            f"Use from {MIN_SHUFFLES} shuffles, the fewest with which a test can reject, to "
            f"{MAX_SHUFFLES:,}, not {shuffles:,}."
        )
    if max(panel.n_series, 2000) * len(panel.periods) * shuffles > MAX_WORK:
        raise InputError(
            f"{shuffles:,} shuffles of {panel.n_series:,} series over {len(panel.periods):,} "
            "periods would take too long. Use fewer shuffles or series, or a shorter window."
        )
