"""The growth rates b of Eq. 1: their spread, its change with size, and their memory.

Logarithms are in base 10. Intervals come from resampling whole series, and allow for shared shocks.
"""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtri

from .._arrays import Flags, Floats, Ints
from ..errors import InputError
from ..intervals import Intervals
from ..panel import Steps
from ._shared_error import CANCELLING, LASTING, Prior
from .resampling import (
    MIN_PERIODS,
    MIN_SERIES,
    THESE_PERIODS,
    TOO_FEW_SERIES,
    Estimate,
    Statistic,
    effective_series,
    estimate,
)

TAIL_SHARE = 0.2
MIN_RATES = 10
TOO_FEW_RATES = "too few growth rates"
SIDES = {"shrinking": -1, "growing": 1}
TAIL_NAMES = {"shrinking": "β", "growing": "γ₁"}


def log_growth(steps: Steps) -> Floats:
    return np.log10(steps.rates)


def require_spread(steps: Steps) -> None:
    """Refuse growth rates that have no distribution to speak of."""
    if len(steps.before) < MIN_RATES:
        raise InputError(
            f"There are {len(steps.before)} growth rates, and a fit needs {MIN_RATES}. Each takes "
            "a series present in two adjacent periods, so choose a longer window or period."
        )
    if np.ptp(log_growth(steps)) < 1e-9:
        raise InputError(
            f"Every growth rate is {steps.rates[0]:g}, so they have no distribution to fit. "
            "Check that the sizes are each period's own."
        )


def moment_terms(steps: Steps) -> Floats:
    """Columns of 1, log b and its square."""
    return np.vander(log_growth(steps), 3, increasing=True)


def mean_of(totals: Floats) -> Floats:
    """The second total over the first."""
    return totals[..., 1] / totals[..., 0]


def sigma_of(totals: Floats) -> Floats:
    """The standard deviation, from the totals of `moment_terms`."""
    return np.sqrt(np.maximum(totals[..., 2] / totals[..., 0] - mean_of(totals) ** 2, 0))


def pair_terms(x: Floats, y: Floats) -> Floats:
    """Columns whose totals give `slope_of` and `correlation_of`."""
    return np.array([np.ones_like(x), x, y, x * x, y * y, x * y]).T


def slope_of(totals: Floats) -> Floats:
    """The least-squares slope of y on x."""
    xx, _, xy = _covariances(totals)
    return xy / xx


def correlation_of(totals: Floats) -> Floats:
    xx, yy, xy = _covariances(totals)
    return xy / np.sqrt(xx * yy)


def measure(
    statistic: Statistic,
    terms: Floats,
    steps: Steps,
    seed: int = 0,
    shocks: Prior = LASTING,
    exposure: Floats | None = None,
) -> Estimate:
    """`estimate` with a row of `terms` per step, or the reason why there is none."""
    if len(terms) < MIN_RATES:
        return Estimate.none(TOO_FEW_RATES, len(terms), len(np.unique(steps.series)))
    return estimate(
        statistic, terms, steps.series, steps.period, seed=seed, shocks=shocks, exposure=exposure
    )


def mean(steps: Steps, seed: int = 0) -> Estimate:
    """μ of Eq. 2, the mean of log10 b."""
    return measure(mean_of, moment_terms(steps), steps, seed, CANCELLING)


def sigma(steps: Steps, seed: int = 0, side: str | None = None) -> Estimate:
    """σ of Eq. 2, the standard deviation of log10 b, over all the steps or those of one `side`."""
    moves = steps if side is None else one_side(steps, side)
    # A shock sends series to one side, but it met them all.
    exposure = np.bincount(steps.period)[moves.period] / np.bincount(moves.period)[moves.period]
    found = measure(sigma_of, moment_terms(moves), moves, seed, exposure=exposure)
    reach = found.high - found.value
    if found.status == "ok":
        reach = np.hypot(reach, found.value * np.expm1(_unseen_stretch(steps)))
    return replace(found, low=np.maximum(found.low, 0), high=found.value + reach)


def one_side(steps: Steps, side: str) -> Steps:
    """The "shrinking" steps, with b < 1, or the "growing" ones, with b > 1."""
    return steps.where(SIDES[side] * (steps.after - steps.before) > 0)


def tail_exponent(steps: Steps, side: str, floor: float, seed: int = 0) -> Estimate:
    """β in P(≤ b) ∝ b^β when shrinking, or γ₁ in P(≥ b) ∝ b^−γ₁ when growing.

    This is Hill's estimate from the outermost TAIL_SHARE of that side's rates.
    """
    moves = one_side(steps, side)
    leaps = np.abs(np.log(moves.rates))
    start = np.quantile(leaps, 1 - TAIL_SHARE) if len(leaps) else 0
    beyond = leaps > start + 1e-12
    if len(leaps) >= MIN_RATES and not beyond.any():
        return Estimate.none("no tail: the outermost rates are all equal")
    tail = moves.where(beyond)
    n, series = len(tail.series), len(np.unique(tail.series))
    if n < MIN_RATES:
        return Estimate.none(TOO_FEW_RATES, n, series)
    # The logarithm of an exponent has a nearly symmetric error, and its interval stays positive.
    period = moves.period if len(np.unique(tail.period)) >= MIN_PERIODS else None
    exposure = np.where(beyond, 1, 0.01)  # the others count only through `start`
    log = estimate(
        *_log_hill(leaps, start, beyond), moves.series, period, seed=seed, exposure=exposure
    )
    status = THESE_PERIODS if period is None else log.status
    status = TOO_FEW_SERIES if effective_series(tail.series) < MIN_SERIES else status
    reach = log.value - log.low
    if status == "ok":
        reach = np.hypot(reach, _unseen_stretch(steps))
    value, low, high = np.exp([log.value, log.value - reach, log.high])
    found = Estimate(value, low, high, n, series, status)
    if side == "shrinking" and found.status == "ok":
        # No series can shrink by more than size / floor, which thins the tail and inflates β.
        room = np.log(tail.before / floor) - start
        if np.exp(-found.value * room).mean() > 0.1:
            return replace(found, status="unreliable: cut off by the floor")
    return found


def by_size(steps: Steps, intervals: Intervals, seed: int = 0) -> pd.DataFrame:
    """Fig. 5d to g, and the mean of log10 b: a row per measure and interval."""
    parts = dict(zip(intervals.labels, intervals.split(steps), strict=True))
    found = {("mean", label): mean(part, seed) for label, part in parts.items()}
    for side, name in TAIL_NAMES.items():
        for label, part in parts.items():
            found[f"σ {side}", label] = sigma(part, seed, side)
        for label, part in parts.items():
            found[name, label] = tail_exponent(part, side, intervals.edges[0], seed)
    table = _frame(found).rename_axis(["measure", "interval"])
    sizes = {label: pd.Series(part.before).median() for label, part in parts.items()}
    table["median size"] = table.index.get_level_values("interval").map(sizes)
    return table


def widening(steps: Steps, side: str, seed: int = 0) -> Estimate:
    """How much one side's σ rises with each tenfold rise in size: the slope of Fig. 5d or f.

    It needs no intervals. The squared scatter of log10 b about its line against log10 size is
    itself regressed on log10 size, and a slope in σ² is 2σ times that in σ.
    """
    steps = one_side(steps, side)
    sizes, logs = np.log10(steps.before), log_growth(steps)
    line = np.vander(sizes, 2)
    scatter = logs - line @ np.linalg.lstsq(line, logs)[0]

    def statistic(totals: Floats) -> Floats:
        return slope_of(totals) / (2 * np.sqrt(totals[..., 2] / totals[..., 0]))

    return measure(statistic, pair_terms(sizes, scatter.round(12) ** 2), steps, seed)


def asymmetry(shrinking: Estimate, growing: Estimate) -> str:
    """In a sentence, whether the two sides' `widening` is the paper's asymmetry."""
    falls, rises = (
        "widen" if side.low > 0 else "narrow" if side.high < 0 else "show no clear change"
        for side in (shrinking, growing)
    )
    if shrinking.status != "ok" or growing.status != "ok":
        return "There are too few series, sizes or periods to judge the asymmetry."
    like = "is" if (falls, rises) == ("widen", "narrow") else "is not"
    return f"With size, falls {falls} and rises {rises}, which {like} the paper's asymmetry."


def lagged(steps: Steps, lag: int) -> tuple[Ints, Ints]:
    """The positions of each pair of one series' steps that start `lag` periods apart."""
    keys = (steps.series.astype(np.int64) << 32) + steps.period
    later = np.minimum(np.searchsorted(keys, keys + lag), len(keys) - 1)
    earlier = np.flatnonzero(keys[later] == keys + lag)
    return earlier, later[earlier]


def lag_correlation(steps: Steps, lag: int, seed: int = 0) -> Estimate:
    """The correlation of log b(t) with log b(t + lag), pooled over series."""
    earlier, later = lagged(steps, lag)
    logs = log_growth(steps)
    return measure(correlation_of, pair_terms(logs[earlier], logs[later]), steps.where(later), seed)


def autocorrelation(steps: Steps, lags: int = 7, seed: int = 0) -> pd.DataFrame:
    """`lag_correlation` at each lag from 1 to `lags`."""
    found = {lag: lag_correlation(steps, lag, seed) for lag in range(1, lags + 1)}
    return _frame(found).rename_axis("lag")


def density(steps: Steps, width: float) -> pd.Series:
    """The density of log10 b, indexed by b.

    A bin of `width` is centred on b = 1. Bins widen outwards, so that lone leaps make no plateau.
    """
    numbers = np.rint(10 * np.arcsinh(log_growth(steps) / (10 * width)))
    bins, counts = np.unique(numbers, return_counts=True)
    low, middle, high = (10 * width * np.sinh((bins + half) / 10) for half in (-0.5, 0, 0.5))
    return pd.Series(counts / (len(numbers) * (high - low)), index=10**middle)


def cumulative(steps: Steps, side: str) -> pd.Series:
    """P(≤ b) for b < 1, or P(≥ b) for b > 1, indexed by b. It peaks at that side's share."""
    rates, counts = np.unique(one_side(steps, side).rates, return_counts=True)
    inward = slice(None, None, -SIDES[side])
    return pd.Series(counts[inward].cumsum() / len(steps.before), index=rates[inward])


def shapes_by_size(steps: Steps, intervals: Intervals) -> dict[str, list[pd.Series]]:
    """Fig. 5a to c: under "density", "shrinking" and "growing", a curve per interval."""
    require_spread(steps)
    parts, width = intervals.split(steps), log_growth(steps).std() / 2
    sides = {side: [cumulative(part, side) for part in parts] for side in SIDES}
    return {"density": [density(part, width) for part in parts], **sides}


def _log_hill(leaps: Floats, start: float, beyond: Flags) -> tuple[Statistic, Floats]:
    """The log of Hill's estimate, and its terms, given that `start` moves with the sample.

    A share that moves beyond `start` pushes it out. In an exponential tail that changes nothing.
    """
    excess, share = (leaps - start) * beyond, beyond.mean()
    inner, outer = np.quantile(leaps, 1 - TAIL_SHARE * np.array([1.25, 0.75]))
    push = (outer - inner) / (TAIL_SHARE / 2)
    # Among many equal rates, `start` stays put.
    gain = excess.mean() / share**2 - push if inner < start < outer else 0

    def statistic(totals: Floats) -> Floats:
        count, over, total = np.moveaxis(totals, -1, 0)
        return -np.log(total / over + gain * (over / count - share))

    return statistic, np.column_stack([np.ones_like(excess), beyond, excess])


def _unseen_stretch(steps: Steps) -> float:
    """The natural log of how far shared shocks, larger than those seen, may stretch log b (97.5%).

    Resampling misses this, since a calm window has both a small variance and a small error.
    """
    logs, counts = log_growth(steps), np.bincount(steps.period)
    shocks = np.bincount(steps.period, logs - logs.mean()) / np.maximum(counts, 1)
    periods = int(np.count_nonzero(counts))
    shared = (counts @ shocks**2 - (periods - 1) * logs.var()) / len(logs)
    lag = shocks[1:] @ shocks[:-1] / (shocks @ shocks or 1)
    rho = float(np.clip(lag + 2 / periods, -0.8, 0.8))
    freedom = max((periods - 1) * (1 - rho**2) / (1 + rho**2), 2)
    in_the_mean = min((1 + rho) / (1 - rho) / periods, 0.5)
    unseen = max(shared, 0) * (freedom / chdtri(freedom, 0.975) / (1 - in_the_mean) - 1)
    return float(np.log1p(unseen / (logs.var() or 1)) / 2)


def _covariances(totals: Floats) -> tuple[Floats, Floats, Floats]:
    _, x, y, xx, yy, xy = np.moveaxis(totals / totals[..., :1], -1, 0)
    # A variance that is only rounding error would give an arbitrary ratio.
    xx, yy = (np.where(s - m * m > 1e-12 * s, s - m * m, np.nan) for m, s in ((x, xx), (y, yy)))
    return xx, yy, xy - x * y


def _frame(found: Mapping[Any, Estimate]) -> pd.DataFrame:
    table = pd.DataFrame(map(asdict, found.values()), index=pd.Index(list(found)))
    return table.drop(columns=["error", "p"])
