"""How much of a period's growth is counting noise, how much passes, and how much lasts.

A series' log size is taken to be a level that walks at random, plus a passing part of which a
share φ is left a period later, plus Poisson noise. Growth over k periods then has the variance

    V(k) = counting + passing · (1 − φ^k) / (1 − φ) + lasting · k,

where the three are the parts of V(1). The counting noise follows from the counts themselves. The
rest is fitted to the measured V(k), with what all series share taken out.
"""

from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
import pandas as pd
from scipy.special import ndtr, stdtrit

from .._arrays import Floats
from .._seeds import Seed, whole_seed
from ..errors import InputError
from ..panel import Panel, require_panel
from ..status import Status
from .resampling import Estimate

LEAST_COUNT = 10
CLEARANCE = 4  # above the floor: this factor, or this many standard deviations if that is less
MIN_SERIES, ENOUGH_SERIES = 5, 30
MIN_LAGS, MAX_LAG = 4, 50
REPLICATES, CARRIES_TRIED = 999, 300
MOST_MISFIT = 0.15  # of V(k), on average over the lags
LEAST_PASSING = 0.02  # the share that must surely pass for a half-life to mean anything
MUCH_PASSING = 0.25


class PartsStatus(StrEnum):
    """Whether the three parts can be told apart, and if not, why."""

    OK = "ok"
    NOT_COUNTS = "not counts: any noise of measurement is in the passing part"
    TOO_FEW_SERIES = "unreliable: too few large series"
    TOO_STEADY = "unreliable: the sizes are steadier than counting allows"
    POOR_FIT = "unreliable: the three parts do not fit the variance of growth"
    TOO_SLOW = "unreliable: what passes is too slow to tell from what lasts"

    @property
    def reliable(self) -> bool:
        """Whether a conclusion may rest on the shares."""
        return self in (PartsStatus.OK, PartsStatus.NOT_COUNTS)


@dataclass(frozen=True, eq=False, repr=False)
class GrowthParts:
    """What `growth_parts` returns. The first three are shares of the variance of growth."""

    counting: Estimate
    passing: Estimate
    lasting: Estimate
    half_life: Estimate  # of the passing part, in periods
    by_lag: pd.DataFrame  # the variance of log₁₀ growth: "measured", and each fitted part
    least_size: float  # the least geometric mean of the series that were measured
    status: PartsStatus

    def __repr__(self) -> str:
        return (
            f"counting {self.counting.text()}, passing {self.passing.text()}, "
            f"lasting {self.lasting.text()}; half-life {self.half_life.text(1)}"
        )


def growth_parts(panel: Panel, seed: Seed = 0) -> GrowthParts:
    """Divide the variance of one period's growth into counting noise, passing and lasting change.

    It is measured on the series whose geometric mean is clear of the floor and, for counts, at
    least 10. Lags go up to half the periods, and at most 50. The 95% intervals come from resampling
    whole series.

    Parameters
    ----------
    panel
        The series, over at least 8 usable periods.
    seed
        An integer, None or a NumPy Generator.

    Returns
    -------
    GrowthParts
        With an `Estimate` of each share and of the half-life, and a `status`.

    Examples
    --------
    >>> counts = np.random.default_rng(0).poisson(100, (2000, 20))
    >>> round(growth_parts(Panel.from_matrix(counts, floor=1)).counting.value, 1)
    1.0
    """
    require_panel(panel)
    counted = panel.discrete and panel.scale is None
    least = max(_clear_of_floor(panel), LEAST_COUNT * counted)
    heights = np.bincount(panel.series, np.log(2 * panel.sizes / panel.floor)) / panel.n_periods
    large = panel.select(heights >= np.log(2 * least / panel.floor))  # silence is half the floor
    if large.n_series < MIN_SERIES:
        raise InputError(
            f"Dividing growth into parts takes at least {MIN_SERIES} series of usual size "
            f"{least:g} or more, and there are {large.n_series}. Choose a longer period."
        )
    lags, sums = _sums_by_lag(large, counted)
    if len(lags) < MIN_LAGS or lags[0] != 1 or not sums[:, 0].any():
        raise InputError(
            f"Dividing growth into parts takes sizes that vary, over at least {2 * MIN_LAGS} "
            "usable periods of which some are adjacent. Choose a longer window."
        )

    rng, n = np.random.default_rng(whole_seed(seed)), len(sums)
    flat = sums.reshape(n, -1)
    totals = [flat.sum(axis=0)]
    totals += [np.bincount(rng.integers(n, size=n), minlength=n) @ flat for _ in range(REPLICATES)]
    squares, noises, pairs = np.reshape(totals, (-1, *sums.shape[1:])).transpose(1, 0, 2)
    measured, counting = squares / np.maximum(pairs, 1), noises / np.maximum(pairs, 1)
    slowest = 0.5 ** (2 / lags[-1])  # a half-life of half the longest lag
    passing, lasting, carry = _fit(measured - counting, lags, slowest)
    total = np.maximum(counting[:, 0] + passing + lasting, 1e-300)

    curves = {
        "counting": counting[0],
        "passing": passing[0] * (1 - carry[0] ** lags) / (1 - carry[0]),
        "lasting": lasting[0] * lags,
    }
    # The percentiles are widened as Student's t would be, by how few series make up the variance.
    worth = max(sums[:, 0, 0].sum() ** 2 / np.sum(sums[:, 0, 0] ** 2), 2)
    tail = ndtr(stdtrit(worth - 1, 0.025) * np.sqrt(worth / (worth - 1)))

    def summary(values: Floats) -> Estimate:
        low, high = np.quantile(values[1:], [tail, 1 - tail]).tolist()
        return Estimate(float(values[0]), low, high, int(pairs[0, 0]), n)

    shares = [summary(part / total) for part in (counting[:, 0], passing, lasting)]
    with np.errstate(divide="ignore"):
        half_life = summary(np.log(0.5) / np.log(carry))
    misfit = np.abs(measured[0] - sum(curves.values())) / np.maximum(measured[0], 1e-300)
    by_chance = 3 * measured[1:].std(axis=0) / np.maximum(measured[0], 1e-300)

    if n < ENOUGH_SERIES:
        status = PartsStatus.TOO_FEW_SERIES
    elif summary(measured[:, 0] - (1 - MOST_MISFIT) * counting[:, 0]).high < 0:
        status = PartsStatus.TOO_STEADY
    elif misfit.mean() > max(MOST_MISFIT, by_chance.mean()):
        status = PartsStatus.POOR_FIT
    elif summary(carry).high >= slowest and shares[1].value > MUCH_PASSING:
        status = PartsStatus.TOO_SLOW
    else:
        status = PartsStatus.OK if counted else PartsStatus.NOT_COUNTS
    standing = Status.OK if status.reliable else Status.PARTS_UNCLEAR
    noise, passes, lasts, half_life = (replace(e, status=standing) for e in (*shares, half_life))
    if not counted:
        noise = Estimate.none(Status.NOT_COUNTS)
    if passes.low < LEAST_PASSING:
        half_life = Estimate.none(Status.NOTHING_PASSES)
    by_lag = pd.DataFrame({"measured": measured[0]} | curves, pd.Index(lags, name="lag"))
    return GrowthParts(noise, passes, lasts, half_life, by_lag / np.log(10) ** 2, least, status)


def _clear_of_floor(panel: Panel) -> float:
    """The usual size from which the floor hides few falls, to two digits."""
    by_series = pd.Series(np.log(panel.sizes)).groupby(panel.series).agg(["size", "std"])
    regular = by_series["size"] > by_series["size"].max() / 2
    by_scatter = np.exp(CLEARANCE * by_series["std"][regular].fillna(0).median())
    return float(f"{panel.floor * min(CLEARANCE, by_scatter):.2g}")


def _sums_by_lag(panel: Panel, counted: bool) -> tuple[np.ndarray, Floats]:
    """The lags, and series × 3 × lags: the sums of squared growth and of noise, and their count."""
    sizes = panel.matrix()
    sizes[sizes == 0] = np.nan
    # To second order, log(x + ½) of a Poisson count has no bias, and 1/(x + ½) is its variance.
    logs, noise = np.log(sizes + 0.5 * counted), counted / (sizes + 0.5)
    lags, sums = np.arange(1, min(panel.n_periods // 2, MAX_LAG) + 1), []
    for lag in lags:
        growth = logs[:, lag:] - logs[:, :-lag]
        known = ~np.isnan(growth)
        known &= known.sum(axis=0) > 1
        growth, count = np.where(known, growth, 0), np.maximum(known.sum(axis=0), 2)
        squares = (growth - growth.sum(axis=0) / count) ** 2 * count / (count - 1)
        terms = squares.round(24), noise[:, lag:] + noise[:, :-lag], known
        sums.append([np.sum(term, axis=1, where=known, dtype=float) for term in terms])
    by_series = np.reshape(sums, (len(lags), 3, panel.n_series)).T
    seen = by_series[:, 2].any(axis=0)
    return lags[seen], by_series[..., seen]


def _fit(variances: Floats, lags: np.ndarray, slowest: float) -> tuple[Floats, Floats, Floats]:
    """For each row, the passing and lasting parts, neither negative, and φ that fit it best.

    Given φ the curve is linear in the two parts, so each φ on a grid is solved exactly. Errors grow
    with the lag, so each is divided by its lag; the lasting part is then a constant.
    """
    carries = np.linspace(0, slowest, CARRIES_TRIED)
    shapes = (1 - carries[:, None] ** lags) / (1 - carries[:, None]) / lags
    heights = variances / lags
    products, mean = heights @ shapes.T / len(lags), heights.mean(axis=1, keepdims=True)
    shape_mean, shape_square = shapes.mean(axis=1), np.mean(shapes**2, axis=1)

    passing = ((products - mean * shape_mean) / shapes.var(axis=1)).clip(min=0)
    lasting = mean - passing * shape_mean
    passing = np.where(lasting < 0, (products / shape_square).clip(min=0), passing)
    lasting = lasting.clip(min=0)
    explained = passing * products + lasting * mean
    rows, best = np.arange(len(variances)), explained.argmax(axis=1)
    return passing[rows, best], lasting[rows, best], carries[best]
