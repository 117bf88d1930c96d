"""A panel's exponents: of its tail (Fig. 2), in each interval (Fig. 3), and how they change.

Each is the α of a density x^−(α+1), as in Eq. 7, except the slopes of the cumulative curve.
`exponent_sums(panel, low, high)` is the maximum-likelihood fit on [low, high) behind them all.
"""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from .._arrays import Floats
from .._seeds import Seed
from ..errors import InputError
from ..intervals import Intervals
from ..panel import Panel, require_panel
from ..status import Status
from ._likelihood import eased, exponent_sums, first_reaching
from .curves import Curve, median_curve, median_sizes
from .resampling import Estimate, Sums, difference

PAPER_XMIN = 100
# A rank picks out the same part of the curve whatever the volume, the unit or the period.
TAIL_RANK = 100
# A bend needs a longer stretch than that: this share of the series, where that is more.
BEND_SHARE = 0.1
# Curves are followed up to the largest size that this many series reach. The rest is noise.
LAST_SERIES = 10
SLOPE_POINTS = 12
# The window of the smooth exponent reaches this factor to each side of its centre.
REACH = 3


def tail_start(panel: Panel, xmin: float | None = None, rank: int = TAIL_RANK) -> float:
    """`xmin` if given, or else the size of a typical period's 100th largest series.

    With under 200 series it is the size of the middle one.

    >>> tail_start(Panel.from_matrix([[80, 90], [40, 40], [20, 10], [5, 5]]))
    40.0
    """
    require_panel(panel)
    if xmin is None:
        typical = median_sizes(panel)
        rank = min(rank, (len(typical) + 1) // 2)
        return float(typical[rank - 1])
    if not xmin >= panel.floor:
        raise InputError(
            f"xmin={xmin:g} is below the floor of {panel.floor:g}, under which nothing is "
            "recorded, so the exponent would be too small. Raise xmin or leave it unset."
        )
    return float(xmin)


def tail_series(kept: Panel, window: Panel, xmin: float | None = None) -> Panel:
    """The series behind a study's headline: those `kept`, or all where they are under 200.

    In a small sample of posts few series are always present. The filter then cuts into the tail,
    and its exponent would hang on the volume after all. With an `xmin` they are always those kept.

    >>> window = Panel.from_matrix([[4, 8, 2], [5, 0, 5]])
    >>> tail_series(window.persistent(), window).n_series
    2
    """
    return kept if xmin or kept.n_series >= 2 * TAIL_RANK else window


def tail_exponent(panel: Panel, xmin: float | None = None, seed: Seed = 0) -> Estimate:
    """The maximum-likelihood α of P(X ≥ x) ∝ x^−α, over the sizes of all periods.

    Parameters
    ----------
    xmin
        Where the tail starts; by default `tail_start(panel)`. The paper takes 100.

    Returns
    -------
    α with a 95% interval, which speaks for other series like these in other periods like these.

    Examples
    --------
    >>> zipf = 1000.5 / np.arange(1, 1001)
    >>> round(tail_exponent(Panel.from_matrix(zipf[:, None])).value, 1)
    1.0
    """
    return _not_negative(exponent_sums(panel, tail_start(panel, xmin)).estimate(seed))


def exponent_by_start(panel: Panel, points: int = 12, seed: Seed = 0) -> pd.DataFrame:
    """`tail_exponent` from each of `points` starts. One power law gives a level line.

    >>> zipf = Panel.from_matrix(10_000.5 / np.arange(1, 10_001)[:, None])
    >>> exponent_by_start(zipf).alpha.head(3).round(1).tolist()
    [1.0, 1.0, 1.0]
    """
    found = {start: tail_exponent(panel, start, seed) for start in _log_grid(panel, points)}
    return _by_size(found)


def interval_exponents(panel: Panel, intervals: Intervals, seed: Seed = 0) -> pd.DataFrame:
    """Per interval, the α of the `density` (Eq. 7) and the `slope` of the cumulative curve.

    Both pool the periods, and have a `_low` and a `_high` end. `median_slope` is the paper's
    regression on the median curve (Fig. 3). `n` counts sizes, and `series` distinct series.

    >>> zipf = Panel.from_matrix(10_000.5 / np.arange(1, 10_001)[:, None])
    >>> interval_exponents(zipf, Intervals((zipf.floor, 4, 16))).density.round(1).tolist()
    [1.0, 1.0, 1.0]
    """
    rows = []
    for (low, high), line in zip(intervals.bounds, median_lines(panel, intervals), strict=True):
        density = exponent_sums(panel, low, high).estimate(seed)
        if high == np.inf:
            density = _not_negative(density)
        slope = curve_slope(panel, low, high, seed)
        status = density.status
        if status == Status.OK and (np.isnan(slope.value) or len(line.x) < 2):
            status = Status.NO_SLOPE
        rows.append(
            {
                "density": density.value,
                "density_low": density.low,
                "density_high": density.high,
                "slope": slope.value,
                "slope_low": slope.low,
                "slope_high": slope.high,
                "median_slope": float(_slope(line.x, line.share)),
                "n": density.n,
                "series": density.series,
                "status": status,
            }
        )
    return pd.DataFrame(rows, pd.Index(intervals.labels, name="interval"))


def curve_slope(panel: Panel, low: float, high: float, seed: Seed = 0) -> Estimate:
    """The least-squares exponent of the pooled P(X ≥ x) from `low` to `high`."""
    points = _slope_points(low, min(high, _last_size(panel)), panel.grain)
    cells = panel.sizes >= points[0]
    reached = (panel.sizes[cells, None] >= points).astype(float)
    sums = Sums(partial(_slope, points), reached, panel.series[cells], panel.period[cells])
    return _not_negative(sums.estimate(seed))


def median_lines(panel: Panel, intervals: Intervals) -> list[Curve]:
    """The least-squares line through the median curve in each interval, on logarithmic axes."""
    median, lines = median_curve(panel), []
    for low, high in intervals.bounds:
        x = _slope_points(low, min(high, median.x[-1]), panel.grain)
        if len(x) > 1 and np.sum(median.x >= low) > 1:
            lines.append(median.guide(x, float(_slope(x, median.at(x))), x))
        else:
            lines.append(Curve(x[:0], x[:0]))
    return lines


def smooth_exponent(panel: Panel, points: int = 25, seed: Seed = 0) -> pd.DataFrame:
    """The density's α around each of `points` sizes, by a likelihood weighted towards that size.

    The band from `low` to `high` holds point by point.

    >>> zipf = Panel.from_matrix(10_000.5 / np.arange(1, 10_001)[:, None])
    >>> smooth_exponent(zipf, points=5).alpha.iloc[1:4].round(1).tolist()
    [1.0, 1.0, 1.0]
    """

    def around(centre: float) -> Estimate:
        def weight(logs: Floats) -> Floats:
            distance = (logs - np.log(centre)) / np.log(REACH)
            return (1 - distance**2).clip(1e-12)

        return exponent_sums(panel, centre / REACH, centre * REACH, weight).estimate(seed)

    return _by_size({centre: around(centre) for centre in _log_grid(panel, points)})


def bend(
    panel: Panel,
    xmin: float | None = None,
    knee: float | None = None,
    seed: Seed = 0,
    end: float = np.inf,
) -> Estimate:
    """α from the knee to `end`, less α from `xmin` to the knee: zero for a single power law.

    It is positive where the tail steepens. Its `p` tests whether the exponent depends on size.
    By default `xmin` is `bend_start(panel)`, and the knee is `knee_of(panel, xmin)`.

    >>> zipf = 10_000.5 / np.arange(1, 10_001)[:, None]
    >>> steeper = np.minimum(zipf, np.sqrt(50 * zipf))  # α rises from 1 to 2 at 50
    >>> round(bend(Panel.from_matrix(steeper), knee=50).value, 1)
    1.0
    """
    xmin = bend_start(panel, xmin)
    knee = knee or knee_of(panel, xmin)
    below, above = exponent_sums(panel, xmin, min(knee, end)), exponent_sums(panel, knee, end)
    return difference(below, above, seed)


def bend_start(panel: Panel, xmin: float | None = None) -> float:
    """`xmin` if given, or else the size that a tenth of the series reach, or the tail's start.

    Lower down, the floor, counting noise and the every-period filter bend any curve.
    """
    require_panel(panel)
    present = len(panel.sizes) / panel.n_periods
    return tail_start(panel, xmin, max(round(BEND_SHARE * present), TAIL_RANK))


def knee_of(panel: Panel, xmin: float) -> float:
    """Where `bend` divides the sizes from `xmin` up: the size that a fifth of them reach."""
    tail = panel.sizes[panel.sizes >= xmin]
    knee = float(np.quantile(tail, 0.8, method="higher")) if len(tail) else xmin
    if not panel.grain:
        return knee
    # Below the knee, an exponent needs two possible sizes.
    return max(knee, (first_reaching(xmin, panel.grain) + 2) * panel.grain)


def _not_negative(found: Estimate) -> Estimate:
    """An endless tail has a positive exponent, whatever a symmetric interval allows."""
    return replace(found, low=0.0) if found.low < 0 else found


def _by_size(found: dict[float, Estimate]) -> pd.DataFrame:
    rows = [(e.value, e.low, e.high, e.series, e.status) for e in found.values()]
    columns = ["alpha", "low", "high", "series", "status"]
    return pd.DataFrame(rows, pd.Index(list(found), name="size"), columns)


def _log_grid(panel: Panel, points: int) -> Floats:
    require_panel(panel)
    return np.unique(np.geomspace(panel.sizes.min(), _last_size(panel), points))


def _last_size(panel: Panel) -> float:
    first_cells = np.flatnonzero(np.diff(panel.series, prepend=-1))
    peaks = np.sort(np.maximum.reduceat(panel.sizes, first_cells))
    return float(peaks[-min(LAST_SERIES, 1 + len(peaks) // 4)])


def _slope_points(low: float, high: float, grain: float) -> Floats:
    """The possible sizes, evenly spaced in the logarithm, at which a curve is regressed."""
    points = np.geomspace(low, high, SLOPE_POINTS) if high > low else np.array([low])
    if not grain:
        return np.unique(points)
    points = np.unique(np.ceil((points / grain).round(6))) * grain
    return points if grain == 1 else eased(points)


def _slope(points: Floats, shares: Floats) -> Floats:
    """Minus the least-squares slope of log `shares` on log `points`."""
    if len(points) < 2:
        return np.full(shares.shape[:-1], np.nan)
    centred = np.log(points) - np.log(points).mean()
    return -np.log(shares) @ centred / (centred @ centred)
