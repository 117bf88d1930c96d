"""The likelihood of a power law on a range of a panel's sizes, as sums that can be resampled."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from .._arrays import Floats, Ints
from .._grain import grain_of
from ..panel import Panel
from ._support import Support
from .resampling import Sums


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
    cells = np.flatnonzero((panel.sizes >= eased(low)) & (panel.sizes < eased(high)))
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
            first = max(first_reaching(low, unit), first_reaching(floor, grain))
            last = first_reaching(high, unit) - 1
        else:
            first, last = max(low / unit, floor), high / unit * (1 + 1e-12)
        support = Support.between(first, last, bool(grain))
        supports.append(replace(support, logs=support.logs + np.log(first * unit / low)))
    return supports, which


def first_reaching(size: float, unit: float) -> float:
    """The least count that is `size` or more once scaled."""
    return float(np.ceil(eased(size) / unit))


def eased[Size: (float, Floats)](bound: Size) -> Size:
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
