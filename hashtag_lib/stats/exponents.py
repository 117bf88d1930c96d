"""A panel's exponents: of its tail (Fig. 2), in each interval (Fig. 3), and how they change.

Each is the α of a density x^−(α+1), as in Eq. 7, except the slopes of the cumulative curve.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import numpy as np
import pandas as pd

from .._arrays import Floats, Ints
from .._grain import grain_of
from ..errors import InputError
from ..intervals import Intervals, spans_paper_scale
from ..panel import Panel, require_panel
from ._support import Support
from .curves import Curve, median_curve
from .resampling import Estimate, Sums, difference

PAPER_XMIN = 100
# Pooled slopes end at the largest size that this many series reach: the rest is mostly noise.
LAST_SERIES = 10
SLOPE_POINTS = 12
# The window of the smooth exponent reaches this factor to each side of its centre.
REACH = 3

Size = TypeVar("Size", float, Floats)


def fixed_start(panel: Panel, xmin: float | None = None) -> float | None:
    """`xmin` if given; else the paper's 100 where the sizes span it; else None."""
    if xmin is None:
        return float(PAPER_XMIN) if len(panel.sizes) and spans_paper_scale(panel) else None
    if not xmin >= panel.floor:
        raise InputError(
            f"xmin={xmin:g} is below the floor of {panel.floor:g}, under which nothing is "
            "recorded, so the exponent would be too small. Raise xmin or leave it unset."
        )
    return float(xmin)


def tail_start(panel: Panel, xmin: float | None = None) -> float:
    """The `fixed_start` if there is one, or else the KS scan's choice."""
    if start := fixed_start(panel, xmin):
        return start
    from .power_law import fit_power_law  # loads Numba, which most studies of counts can skip

    try:
        if panel.grain in (0, 1):
            return fit_power_law(panel.sizes).xmin
        counts = np.rint(panel.sizes / panel.grain)
        return float(panel.sizes[counts == fit_power_law(counts).xmin].min())
    except InputError:  # too few sizes to choose among
        return panel.floor


def tail_exponent(panel: Panel, xmin: float | None = None, seed: int = 0) -> Estimate:
    """The maximum-likelihood α of P(X ≥ x) ∝ x^−α, over the sizes of all periods from `xmin`."""
    return _not_negative(exponent_sums(panel, tail_start(panel, xmin)).estimate(seed))


def knee_of(panel: Panel, xmin: float) -> float:
    """Where `bend` divides the tail: the size, to two digits, that a fifth of it reaches."""
    tail = panel.sizes[panel.sizes >= xmin]
    knee = float(f"{np.quantile(tail, 0.8):.2g}") if len(tail) else xmin
    # Below the knee, an exponent needs two possible sizes.
    grain = panel.grain
    return max(knee, (_first_reaching(xmin, grain) + 2) * grain if grain else xmin)


def bend(
    panel: Panel,
    xmin: float | None = None,
    knee: float | None = None,
    seed: int = 0,
    end: float = np.inf,
) -> Estimate:
    """α from the knee to `end` less α from `xmin` to the knee: zero for a single power law.

    It is positive where the tail steepens. Its `p` tests whether the exponent depends on size.
    """
    xmin = tail_start(panel, xmin)
    knee = knee or knee_of(panel, xmin)
    below, above = exponent_sums(panel, xmin, min(knee, end)), exponent_sums(panel, knee, end)
    return difference(below, above, seed)


def read_bend(found: Estimate, xmin: float, knee: float) -> str:
    """What the result of `bend` says, as the end of a sentence."""
    if np.isnan(found.value):
        return f"there are too few different sizes from {xmin:g} up to test for a bend."
    change = f"α from {knee:g} up differs from α between {xmin:g} and {knee:g} by {found.text()}"
    if found.status.startswith("unreliable"):
        return f"{change}, which is no basis for a test."
    verdict = "no more than chance would give"
    if found.p < 0.05:
        verdict = f"the curve {'steepens' if found.value > 0 else 'flattens'} by more than chance"
    return f"{change}: {verdict} ({'p < 0.001' if found.p < 0.001 else f'p = {found.p:.3f}'})."


def bend_sums(panel: Panel, xmin: float, knee: float) -> Sums:
    return exponent_sums(panel, knee).minus(exponent_sums(panel, xmin, knee))


def interval_exponents(panel: Panel, intervals: Intervals, seed: int = 0) -> pd.DataFrame:
    """Per interval, the α of the `density` (Eq. 7) and the `slope` of the cumulative curve.

    Both pool the periods. `median_slope` is the paper's regression on the median curve (Fig. 3).
    """
    rows = []
    for (low, high), line in zip(intervals.bounds, median_lines(panel, intervals), strict=True):
        density = exponent_sums(panel, low, high).estimate(seed)
        density = density if high < np.inf else _not_negative(density)
        slope = curve_slope(panel, low, high, seed)
        row: dict[str, object] = {}
        for name, found in {"density": density, "slope": slope}.items():
            row |= {name: found.value, f"{name}_low": found.low, f"{name}_high": found.high}
        row["median_slope"] = float(_slope(*line))
        status = density.status
        if status == "ok" and (np.isnan(slope.value) or len(line.x) < 2):
            status = "too short a curve for a slope"
        rows.append(row | {"n": density.n, "series": density.series, "status": status})
    return pd.DataFrame(rows, pd.Index(intervals.labels, name="interval"))


def curve_slope(panel: Panel, low: float, high: float, seed: int = 0) -> Estimate:
    """The least-squares exponent of the pooled P(X ≥ x) from `low` to `high`."""
    points = _slope_points(low, min(high, _last_size(panel)), panel.grain)
    cells = panel.sizes >= points[0]
    reached = (panel.sizes[cells, None] >= points).astype(float)
    sums = Sums(lambda t: _slope(points, t), reached, panel.series[cells], panel.period[cells])
    return _not_negative(sums.estimate(seed))


def median_lines(panel: Panel, intervals: Intervals) -> list[Curve]:
    """The least-squares line through the median curve in each interval, on logarithmic axes."""
    median, lines = median_curve(panel), []
    for low, high in intervals.bounds:
        x = _slope_points(low, min(high, median.x[-1]), panel.grain)
        if len(x) > 1 and low <= median.x[-2:][0] < median.x[-1]:
            lines.append(median.guide(x, float(_slope(x, median.at(x))), x))
        else:
            lines.append(Curve(x[:0], x[:0]))
    return lines


def smooth_exponent(panel: Panel, points: int = 25, seed: int = 0) -> pd.DataFrame:
    """The density's α around each of `points` sizes, by a likelihood weighted towards that size.

    The band from `low` to `high` holds point by point.
    """
    require_panel(panel)
    centres = np.unique(np.geomspace(panel.sizes.min(), _last_size(panel), points))
    rows = []
    for centre in centres:

        def weight(logs: Floats, centre: float = centre) -> Floats:
            return (1 - ((logs - np.log(centre)) / np.log(REACH)) ** 2).clip(1e-12)

        found = exponent_sums(panel, centre / REACH, centre * REACH, weight).estimate(seed)
        rows.append((found.value, found.low, found.high, found.series, found.status))
    columns = ["alpha", "low", "high", "series", "status"]
    return pd.DataFrame(rows, pd.Index(centres, name="size"), columns)


def exponent_sums(
    panel: Panel,
    low: float,
    high: float = np.inf,
    weight: Callable[[Floats], Floats] = np.ones_like,
) -> Sums:
    """The maximum-likelihood α on [low, high), from the number of sizes and the sum of their logs.

    Normalised counts are fitted as the counts that they were: each period has its own ladder of
    possible sizes. `weight`, a function of ln x, makes the likelihood local.
    """
    low = max(low, panel.floor)
    cells = np.flatnonzero((panel.sizes >= _eased(low)) & (panel.sizes < _eased(high)))
    sizes, period = panel.sizes[cells], panel.period[cells]
    if not len(cells):
        return Sums(lambda t: t[..., 0] * np.nan, np.empty((0, 2)), panel.series[cells], period)
    supports, which = _supports(panel, period, low, high)
    supports = [replace(s, mass=s.mass + np.log(weight(np.log(low) + s.logs))) for s in supports]
    weights, logs = weight(np.log(sizes)), np.log(sizes / low)
    main = max(supports, key=lambda support: np.ptp(support.logs))
    if len(supports) > 1:
        logs = _as_if_on(main, supports, which, logs, weights)
    terms = np.column_stack([weights, weights * logs])
    return Sums(main.statistic, terms, panel.series[cells], period)


def _not_negative(found: Estimate) -> Estimate:
    return replace(found, low=0.0) if found.low < 0 else found


def _slope_points(low: float, high: float, grain: float) -> Floats:
    """The sizes, evenly spaced in the logarithm, at which an interval's curve is regressed."""
    points = np.geomspace(low, high, SLOPE_POINTS) if high > low else np.array([low])
    if not grain:
        return np.unique(points)
    points = np.unique(np.ceil((points / grain).round(6))) * grain
    return points if grain == 1 else _eased(points)


def _last_size(panel: Panel) -> float:
    peaks = np.maximum.reduceat(panel.sizes, np.flatnonzero(np.diff(panel.series, prepend=-1)))
    return float(np.sort(peaks)[-min(LAST_SERIES, 1 + len(peaks) // 4)])


def _slope(points: Floats, shares: Floats) -> Floats:
    if len(points) < 2:
        return np.full(shares.shape[:-1], np.nan)
    centred = np.log(points) - np.log(points).mean()
    return -np.log(shares) @ centred / (centred @ centred)


def _supports(panel: Panel, period: Ints, low: float, high: float) -> tuple[list[Support], Ints]:
    """The distinct sets of sizes possible in [low, high), and which one each cell has."""
    units, which = np.ones(1), np.zeros(len(period), int)
    floor, grain = panel.floor, panel.grain
    if (scale := panel.scale) is not None:
        units, which = np.unique(scale[period], return_inverse=True)
        floor, grain = panel.unscaled_floor, grain_of(panel.sizes / scale[panel.period])
    supports = []
    for unit in units * (grain or 1):
        if grain:
            first = max(_first_reaching(low, unit), _first_reaching(floor, grain))
            last = _first_reaching(high, unit) - 1
        else:
            first, last = max(low / unit, floor), high / unit * (1 + 1e-12)
        support = Support.between(first, last, bool(grain))
        supports.append(replace(support, logs=support.logs + np.log(first * unit / low)))
    return supports, which


def _first_reaching(size: float, unit: float) -> float:
    """The least count that is `size` or more once scaled."""
    return float(np.ceil(_eased(size) / unit))


def _eased(bound: Size) -> Size:
    """A hair lower, so that a size which rounding error left just under a bound reaches it."""
    return bound * (1 - 1e-11)


@np.errstate(all="ignore")
def _as_if_on(
    main: Support, supports: list[Support], which: Ints, logs: Floats, weights: Floats
) -> Floats:
    """Shift and stretch logs so that, on `main`, they have the likelihood's slope and curvature.

    Two sums then serve for all periods. Each pass is a Newton step towards the joint maximum.
    """
    shares = np.bincount(which, weights) / weights.sum()
    alpha, moved = 1.0, logs
    for _ in range(50):
        means, variances = np.array([support.moments(alpha) for support in supports]).T
        mean, variance = main.moments(alpha)
        moved = mean + (logs - means[which]) * variance / (shares @ variances)
        step = (mean - np.average(moved, weights=weights)) / variance
        if not abs(step) > 1e-9:
            break
        alpha = np.clip(alpha + step, alpha / 2 if main.logs.max() > 1e3 else alpha - 2, alpha + 2)
    return moved
