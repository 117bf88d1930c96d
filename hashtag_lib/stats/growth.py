"""The growth rates b of Eq. 1: their distribution at each size (Fig. 5), and their autocorrelation.

Logarithms are in base 10. Each function takes a panel's `steps`, and a `seed` for its intervals.
"""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd

from .._arrays import Floats, Ints
from .._seeds import Seed, whole_seed
from ..errors import InputError
from ..intervals import Intervals
from ..panel import Steps
from ..status import Status
from . import _estimators
from .resampling import Estimate

SIDES = {"shrinking": -1, "growing": 1}
# The outermost fifth of each side's moves are its leaps, and the paper names their exponents.
LEAP_SHARE = 0.2
LEAP_EXPONENTS = {"shrinking": "β", "growing": "γ₁"}


def log_growth(steps: Steps) -> Floats:
    """log10 b for each step."""
    return np.log10(steps.rates)


def one_side(steps: Steps, side: str) -> Steps:
    """The "shrinking" steps, with b < 1, or the "growing" ones, with b > 1."""
    if side not in SIDES:
        raise InputError(f"side is 'shrinking' or 'growing', not {side!r}.")
    return steps.where(np.flatnonzero(SIDES[side] * (steps.after - steps.before) > 0))


def require_varied_rates(steps: Steps) -> None:
    """Refuse growth rates that have no distribution to speak of."""
    if not isinstance(steps, Steps):
        raise InputError(f"This takes a panel's `steps`, not a {type(steps).__name__}.")
    if len(steps.before) < _estimators.MIN_RATES:
        raise InputError(
            f"There are {len(steps.before)} growth rates, and a fit needs {_estimators.MIN_RATES}. "
            "Each takes a series present in two adjacent periods, so choose a longer window or "
            "period."
        )
    if np.ptp(log_growth(steps)) < 1e-9:
        raise InputError(
            f"Every growth rate is {steps.rates[0]:g}, so they have no distribution to fit. "
            "Check that the sizes are each period's own."
        )


def mean(steps: Steps, seed: Seed = 0) -> Estimate:
    """μ of Eq. 2, the mean of log10 b."""
    return _estimators.mean(log_growth(steps), steps, seed)


def sigma(steps: Steps, seed: Seed = 0, side: str | None = None) -> Estimate:
    """σ of Eq. 2, the standard deviation of log10 b, over all the steps or those of one `side`."""
    moves = steps if side is None else one_side(steps, side)
    return _estimators.standard_deviation(log_growth(moves), moves, steps, seed)


def leap_exponent(steps: Steps, side: str, floor: float, seed: Seed = 0) -> Estimate:
    """β in P(≤ b) ∝ b^β when shrinking, or γ₁ in P(≥ b) ∝ b^−γ₁ when growing, by Hill's method."""
    moves = one_side(steps, side)
    lengths = np.abs(np.log(moves.rates))
    found = _estimators.hill(lengths, LEAP_SHARE, moves, steps, seed)
    if side == "shrinking" and found.reliable:
        # No series can shrink by more than size / floor, which thins the leaps and inflates β.
        start = np.quantile(lengths, 1 - LEAP_SHARE)
        room = np.log(moves.before[lengths > start + 1e-12] / floor) - start
        share_unseen = np.exp(-found.value * room).mean()
        if share_unseen > 0.1:
            return replace(found, status=Status.CUT_BY_FLOOR)
    return found


def by_size(steps: Steps, intervals: Intervals, seed: Seed = 0) -> pd.DataFrame:
    """The numbers of Fig. 5d to g, and the mean of log10 b, in each size interval.

    Parameters
    ----------
    steps
        A panel's `steps`.
    intervals
        Of the size at which a step starts. The first edge is taken as the floor.
    seed
        For the 95% intervals.

    Returns
    -------
    DataFrame
        Indexed by measure ("mean", "σ shrinking", "β", "σ growing", "γ₁") and interval, with the
        fields of an `Estimate` and the interval's median size.

    Examples
    --------
    >>> import hashtag_lib as hl
    >>> steps = hl.Panel.from_matrix([[1, 10, 1, 10]] * 30).steps
    >>> by_size(steps, Intervals((1, 4))).loc["mean", "value"].to_dict()
    {'[1, 4)': 1.0, '[4, ∞)': -1.0}
    """
    seed = whole_seed(seed)
    parts = dict(zip(intervals.labels, intervals.split(steps), strict=True))
    found = {("mean", label): mean(part, seed) for label, part in parts.items()}
    for side, name in LEAP_EXPONENTS.items():
        for label, part in parts.items():
            found[f"σ {side}", label] = sigma(part, seed, side)
        for label, part in parts.items():
            found[name, label] = leap_exponent(part, side, intervals.edges[0], seed)
    table = _table(found).rename_axis(["measure", "interval"])
    sizes = {label: pd.Series(part.before).median() for label, part in parts.items()}
    table["median size"] = table.index.get_level_values("interval").map(sizes)
    return table


def widening(steps: Steps, side: str, seed: Seed = 0) -> Estimate:
    """How much one side's σ rises with each tenfold rise in size: the slope of Fig. 5d or f.

    It needs no size intervals: the `squared_residuals` are regressed on log10 size.

    Parameters
    ----------
    steps
        A panel's `steps`.
    side
        "shrinking" or "growing".
    seed
        For the 95% interval.

    Returns
    -------
    Estimate
        Positive where larger series vary more. A floor alone does that to falls: see `asymmetry`.

    Examples
    --------
    >>> import hashtag_lib as hl
    >>> steps = hl.Panel.from_matrix([[100, 90], [100, 80], [1000, 900], [1000, 100]] * 30).steps
    >>> round(widening(steps, "shrinking").value, 2)
    0.34
    """
    moves = one_side(steps, side)
    log_sizes = np.log10(moves.before)
    squares = squared_residuals(log_sizes, log_growth(moves))
    return _estimators.slope_of_sigma(log_sizes, squares, moves, seed)


def squared_residuals(x: Floats, y: Floats) -> Floats:
    """The squared distance of each y from the least-squares line on x."""
    if not len(x):
        return y
    x, y = x - x.mean(), y - y.mean()
    slope = (x @ y) / (x @ x or 1)
    return (y - slope * x).round(12) ** 2  # rounding error is no scatter


def lagged(steps: Steps, lag: int) -> tuple[Ints, Ints]:
    """The positions of each pair of one series' steps that start `lag` periods apart."""
    # Steps are sorted by series and then period, so these keys rise, and no lag spans two series.
    keys = steps.series.astype(np.int64) * 2**32 + steps.period
    later = np.minimum(np.searchsorted(keys, keys + lag), len(keys) - 1)
    earlier = np.flatnonzero(keys[later] == keys + lag)
    return earlier, later[earlier]


def lag_correlation(steps: Steps, lag: int, seed: Seed = 0) -> Estimate:
    """The correlation of log b(t) with log b(t + lag), pooled over series."""
    earlier, later = lagged(steps, lag)
    logs = log_growth(steps)
    return _estimators.correlation(logs[earlier], logs[later], steps.where(later), seed)


def autocorrelation(steps: Steps, lags: int = 7, seed: Seed = 0) -> pd.DataFrame:
    """The correlation of log b with itself at each lag, pooled over series.

    Parameters
    ----------
    steps
        A panel's `steps`.
    lags
        The longest lag, in periods, up to 1,000.
    seed
        For the 95% intervals.

    Returns
    -------
    DataFrame
        A row for each lag from 1, with the fields of an `Estimate`.

    Examples
    --------
    >>> import hashtag_lib as hl
    >>> zigzag = hl.Panel.from_matrix([[1, 2] * 8] * 30)
    >>> autocorrelation(zigzag.steps, lags=2)["value"].round(2).tolist()
    [-1.0, 1.0]
    """
    if not 1 <= lags <= 1000:
        raise InputError(f"lags must be from 1 to 1,000, not {lags!r}.")
    seed = whole_seed(seed)
    found = {lag: lag_correlation(steps, lag, seed) for lag in range(1, lags + 1)}
    return _table(found).rename_axis("lag")


def density(steps: Steps, width: float) -> pd.Series:
    """The density of log10 b, indexed by b.

    A bin of `width` is centred on b = 1. Bins widen outwards, so that lone leaps make no plateau.
    """

    def log_rate_at(position: Floats) -> Floats:
        return 10 * width * np.sinh(position / 10)

    positions = np.rint(10 * np.arcsinh(log_growth(steps) / (10 * width)))
    bins, counts = np.unique(positions, return_counts=True)
    widths = log_rate_at(bins + 0.5) - log_rate_at(bins - 0.5)
    return pd.Series(counts / (len(positions) * widths), index=10 ** log_rate_at(bins))


def cumulative(steps: Steps, side: str) -> pd.Series:
    """P(≤ b) for b < 1, or P(≥ b) for b > 1, indexed by b. It peaks at that side's share."""
    rates, counts = np.unique(one_side(steps, side).rates, return_counts=True)
    if side == "growing":
        rates, counts = rates[::-1], counts[::-1]
    return pd.Series(counts.cumsum() / len(steps.before), index=rates)


def shapes_by_size(steps: Steps, intervals: Intervals) -> dict[str, list[pd.Series]]:
    """The curves of Fig. 5a to c.

    Parameters
    ----------
    steps
        A panel's `steps`.
    intervals
        Of the size at which a step starts.

    Returns
    -------
    dict
        Under "density", "shrinking" and "growing", a curve for each interval, indexed by b.

    Examples
    --------
    >>> import hashtag_lib as hl
    >>> steps = hl.Panel.from_matrix([[8, 4, 1, 2, 2]] * 3).steps
    >>> shapes_by_size(steps, Intervals((1,)))["shrinking"][0].to_dict()
    {0.25: 0.25, 0.5: 0.5}
    """
    require_varied_rates(steps)
    parts, width = intervals.split(steps), log_growth(steps).std() / 2
    sides = {side: [cumulative(part, side) for part in parts] for side in SIDES}
    return {"density": [density(part, width) for part in parts], **sides}


def _table(found: Mapping[Any, Estimate]) -> pd.DataFrame:
    table = pd.DataFrame(map(asdict, found.values()), index=pd.Index(list(found)))
    return table.drop(columns=["error", "p"])
