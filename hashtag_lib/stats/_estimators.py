"""Textbook estimators on a panel's steps, each written as sums so that it gets an interval.

`resampling.estimate` takes a row of terms for each step, and a function of their totals.
"""

from dataclasses import replace

import numpy as np
from scipy.special import chdtri

from .._arrays import Floats
from .._seeds import Seed
from ..panel import Steps
from ..status import Status
from ._shared_error import CANCELLING, LASTING, Prior
from .resampling import MIN_PERIODS, MIN_SERIES, Estimate, Statistic, effective_series, estimate

MIN_RATES = 10


def measure(
    statistic: Statistic,
    terms: Floats,
    steps: Steps,
    seed: Seed = 0,
    shocks: Prior = LASTING,
    exposure: Floats | None = None,
) -> Estimate:
    """`estimate` with a row of `terms` per step, or the reason why there is none."""
    if len(terms) < MIN_RATES:
        return _none(Status.TOO_FEW_RATES, steps)
    return estimate(
        statistic, terms, steps.series, steps.period, seed=seed, shocks=shocks, exposure=exposure
    )


def moment_terms(values: Floats) -> Floats:
    """Columns of 1, the values and their squares."""
    return np.array([np.ones_like(values), values, values**2]).T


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


def mean(logs: Floats, steps: Steps, seed: Seed) -> Estimate:
    """The mean of log growth rates, in which a shock to the sizes all but cancels."""
    return measure(mean_of, moment_terms(logs), steps, seed, CANCELLING)


def correlation(x: Floats, y: Floats, steps: Steps, seed: Seed) -> Estimate:
    return measure(correlation_of, pair_terms(x, y), steps, seed)


def standard_deviation(logs: Floats, steps: Steps, among: Steps, seed: Seed) -> Estimate:
    """The standard deviation of the `logs` of `steps`, which were picked from `among`."""
    # A shock sends series to one side, but it met them all.
    exposure = np.bincount(among.period)[steps.period] / np.bincount(steps.period)[steps.period]
    found = measure(sigma_of, moment_terms(logs), steps, seed, exposure=exposure)
    above = found.high - found.value
    if found.status == Status.OK:
        above = np.hypot(above, found.value * np.expm1(_unseen_stretch(among)))
    return replace(found, low=np.maximum(found.low, 0), high=found.value + above)


def slope_of_sigma(x: Floats, squares: Floats, steps: Steps, seed: Seed) -> Estimate:
    """dσ/dx, given squared residuals: their slope on x is that of σ², which is 2σ dσ/dx."""

    def statistic(totals: Floats) -> Floats:
        sigma = np.sqrt(totals[..., 2] / totals[..., 0])
        return slope_of(totals) / (2 * sigma)

    return measure(statistic, pair_terms(x, squares), steps, seed)


def hill(logs: Floats, share: float, steps: Steps, among: Steps, seed: Seed) -> Estimate:
    """Hill's exponent: 1 / the mean excess of the top `share` of natural `logs` over their start.

    `steps`, one for each of `logs`, were picked from `among`.
    """
    start = np.quantile(logs, 1 - share) if len(logs) else 0
    beyond = logs > start + 1e-12
    tail = steps.where(beyond)
    if len(logs) >= MIN_RATES and not beyond.any():
        return _none(Status.NO_TAIL, tail)
    if beyond.sum() < MIN_RATES:
        return _none(Status.TOO_FEW_RATES, tail)

    # Were more values beyond `start`, it would move out. In an exponential tail that changes
    # nothing; in any other, `gain` is how the mean excess answers. Among ties `start` stays put.
    excess, share_beyond = (logs - start) * beyond, beyond.mean()
    inner, outer = np.quantile(logs, [1 - 1.25 * share, 1 - 0.75 * share])
    gain = 0
    if inner < start < outer:
        gain = excess.mean() / share_beyond**2 - (outer - inner) / (share / 2)

    # The logarithm of an exponent has a nearly symmetric error, and its interval stays positive.
    def log_exponent(totals: Floats) -> Floats:
        n, n_beyond, total_excess = np.moveaxis(totals, -1, 0)
        return -np.log(total_excess / n_beyond + gain * (n_beyond / n - share_beyond))

    terms = np.column_stack([np.ones_like(excess), beyond, excess])
    period = steps.period if len(np.unique(tail.period)) >= MIN_PERIODS else None
    exposure = np.where(beyond, 1, 0.01)  # the others count only through `start`
    log = estimate(log_exponent, terms, steps.series, period, seed=seed, exposure=exposure)

    status, below = log.status, log.value - log.low
    if effective_series(tail.series) < MIN_SERIES:
        status = Status.TOO_FEW_SERIES
    elif period is None:
        status = Status.THESE_PERIODS
    elif status == Status.OK:
        below = np.hypot(below, _unseen_stretch(among))
    value, low, high = np.exp([log.value, log.value - below, log.high])
    return Estimate(value, low, high, len(tail.series), len(np.unique(tail.series)), status)


def moment_root(root: float, steps: Steps, seed: Seed) -> Estimate:
    """The `root` of Eq. 14 for these steps, given its interval.

    (b^α − 1)/α rises with α and lacks the trivial root at 0. A replicate takes one Newton step on
    its sum, where solving afresh would need every rate again.
    """
    if np.isnan(root):
        return _none(Status.NO_ROOT, steps)
    logs, alpha = np.log(steps.rates), root if abs(root) > 1e-6 else 1e-6
    height = np.expm1(alpha * logs) / alpha
    slope = (logs * np.exp(alpha * logs) - height) / alpha

    def newton_step(totals: Floats) -> Floats:
        return alpha - totals[..., 0] / totals[..., 1]

    terms = np.column_stack([height, slope])
    return estimate(newton_step, terms, steps.series, steps.period, seed=seed, shocks=CANCELLING)


def _unseen_stretch(steps: Steps) -> float:
    """The natural log of how far shared shocks, larger than those seen, may stretch log b.

    Resampling misses this, since a calm window has both a small variance and a small error. So the
    shocks' variance is raised to its upper 97.5% limit under the χ² law.
    """
    logs, counts = np.log10(steps.rates), np.bincount(steps.period)
    n_periods = int(np.count_nonzero(counts))
    shocks = np.bincount(steps.period, logs - logs.mean()) / np.maximum(counts, 1)
    seen = max(float(counts @ shocks**2 - (n_periods - 1) * logs.var()) / len(logs), 0)

    # Correlated shocks leave fewer degrees of freedom, and hide part of their variance in the mean.
    lag_1 = shocks[1:] @ shocks[:-1] / (shocks @ shocks or 1)
    rho = float(np.clip(lag_1 + 2 / n_periods, -0.8, 0.8))
    freedom = max((n_periods - 1) * (1 - rho**2) / (1 + rho**2), 2)
    hidden = min((1 + rho) / (1 - rho) / n_periods, 0.5)

    upper_limit = seen * freedom / chdtri(freedom, 0.975) / (1 - hidden)
    return float(np.log1p((upper_limit - seen) / (logs.var() or 1)) / 2)


def _covariances(totals: Floats) -> tuple[Floats, Floats, Floats]:
    _, x, y, xx, yy, xy = np.moveaxis(totals / totals[..., :1], -1, 0)
    # A variance that is only rounding error would give an arbitrary ratio.
    of_x = np.where(xx - x * x > 1e-12 * xx, xx - x * x, np.nan)
    of_y = np.where(yy - y * y > 1e-12 * yy, yy - y * y, np.nan)
    return of_x, of_y, xy - x * y


def _none(why: Status, steps: Steps) -> Estimate:
    return Estimate.none(why, len(steps.series), len(np.unique(steps.series)))
