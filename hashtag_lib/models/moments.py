"""Exponents from growth rates: M(α) = ⟨b^α⟩ and its root (Eqs 4 and 14)."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .._arrays import Floats
from ..intervals import Intervals
from ..panel import Steps
from ..stats._shared_error import CANCELLING
from ..stats.resampling import Estimate, estimate

# A log b, or a mean of them, this close to 0 is rounding error.
NO_DRIFT = 1e-12
NEAR_ZERO = 1e-6


def moment(rates: ArrayLike, alphas: ArrayLike) -> Floats:
    """M(α) = ⟨b^α⟩ at each α."""
    values, counts = np.unique(np.asarray(rates, float), return_counts=True)
    return np.exp(np.multiply.outer(alphas, np.log(values))) @ (counts / counts.sum())


def moment_curves(steps: Steps, intervals: Intervals) -> pd.DataFrame:
    """M(α) for each interval (Fig. 7a), from 0 to a little past the roots."""
    pools = dict(zip(intervals.labels, intervals.pools(steps), strict=True))
    reach = np.nanmax([1.5, *map(moment_root, pools.values())])
    alphas = np.linspace(0, 1.15 * reach, 120)
    return pd.DataFrame({label: moment(pool, alphas) for label, pool in pools.items()}, alphas)


def moment_root(rates: ArrayLike) -> float:
    """The α other than 0 at which ⟨b^α⟩ = 1, or NaN if the rates never rise or never fall.

    Its sign is opposite to that of ⟨log b⟩, and it is 0 where ⟨log b⟩ is.
    """
    values, counts = np.unique(np.asarray(rates, float), return_counts=True)
    if not len(values) or min(1 - values[0], values[-1] - 1) < NO_DRIFT:
        return np.nan
    logs, shares = np.log(values), counts / counts.sum()
    drift = shares @ logs
    if abs(drift) < NO_DRIFT:
        return 0.0
    # Here the most extreme rate alone makes M = 1, so the root lies nearer to 0. From that side
    # Newton's method cannot overshoot, because log M is convex.
    extreme = -1 if drift < 0 else 0
    alpha = -np.log(shares[extreme]) / logs[extreme]
    for _ in range(200):
        excess = np.expm1(alpha * logs) * shares
        change = np.log1p(excess.sum()) * (1 + excess.sum()) / (excess @ logs + drift)
        alpha -= change
        if abs(change) < 1e-12 * max(abs(alpha), 1):
            break
    return float(alpha)


def root_estimate(steps: Steps, seed: int = 0) -> Estimate:
    """The root of Eq. 14 for these steps, of either sign, with its interval."""
    root, logs = moment_root(steps.rates), np.log(steps.rates)
    if np.isnan(root):
        why = "no root: the rates do not both rise and fall"
        return Estimate.none(why, len(logs), len(np.unique(steps.series)))
    # (b^α − 1)/α rises with α and lacks the trivial root at 0. A replicate takes one Newton step
    # on its sum, where solving afresh would need every rate again.
    alpha = root if abs(root) > NEAR_ZERO else NEAR_ZERO
    excess = np.expm1(alpha * logs) / alpha
    slope = (logs * np.exp(alpha * logs) - excess) / alpha
    terms = np.column_stack([excess, slope])
    return estimate(
        lambda totals: alpha - totals[..., 0] / totals[..., 1],
        terms,
        steps.series,
        steps.period,
        seed=seed,
        shocks=CANCELLING,
    )


def local_exponents(steps: Steps, intervals: Intervals, seed: int = 0) -> pd.DataFrame:
    """Eq. 14 in each interval: `alpha` where the root is positive, and `root` of either sign."""
    rows = []
    for part in intervals.split(steps):
        root = root_estimate(part, seed)
        positive, status = root.value > NEAR_ZERO, root.status
        if not positive:
            status = "no positive root" + f" ({status})" * status.startswith("unreliable")
        rows.append(
            {
                "alpha": root.value if positive else np.nan,
                "root": root.value,
                "low": root.low,
                "high": root.high,
                "rates": root.n,
                "series": root.series,
                "status": status,
            }
        )
    return pd.DataFrame(rows, index=pd.Index(intervals.labels, name="interval"))
