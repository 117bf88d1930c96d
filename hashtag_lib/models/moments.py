"""Exponents from growth rates: the root of M(α) = ⟨b^α⟩ = 1 (Eqs 4 and 14)."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import brentq

from .._arrays import checked_numbers
from .._seeds import Seed, whole_seed
from ..errors import InputError
from ..intervals import Intervals
from ..panel import Steps
from ..stats import _estimators
from ..stats.resampling import Estimate
from ..status import Status

# A log b, or a mean of them, this close to 0 is rounding error.
NO_DRIFT = 1e-12
NEAR_ZERO = 1e-6


def moment_root(rates: ArrayLike) -> float:
    """Solve ⟨b^α⟩ = 1 (Eqs 4 and 14) for the α other than 0.

    Parameters
    ----------
    rates
        Growth rates b, all positive.

    Returns
    -------
    float
        Positive where ⟨log b⟩ is negative, negative where it is positive, and 0 where it is 0.
        NaN if the rates never rise or never fall.

    Examples
    --------
    >>> round(moment_root([0.5, 0.5, 2]), 6)
    1.0
    """
    # Counts repeat a few ratios many times, so each distinct rate is taken once, with its share.
    distinct, counts = np.unique(checked_numbers(rates, "rates"), return_counts=True)
    if 0 in distinct:
        raise InputError("A growth rate of 0 has no logarithm. Leave out the moves to zero.")
    logs, shares = np.log(distinct), counts / counts.sum()
    if not len(logs) or logs[0] > -NO_DRIFT or logs[-1] < NO_DRIFT:
        return np.nan
    drift = shares @ logs
    if abs(drift) < NO_DRIFT:
        return 0.0

    def chord(alpha: float) -> float:
        """(M(α) − 1) / α, which has the same root as M(α) − 1 but none at 0."""
        return float(shares @ np.expm1(alpha * logs) / alpha if alpha else drift)

    # At this α the most extreme rate alone takes M past 1, so the root lies nearer to 0.
    extreme = -1 if drift < 0 else 0
    far = np.log(2 / shares[extreme]) / logs[extreme]
    return float(brentq(chord, 0, far))


def root_estimate(steps: Steps, seed: Seed = 0) -> Estimate:
    """The root of Eq. 14 for these steps, of either sign, with its 95% interval."""
    return _estimators.moment_root(moment_root(steps.rates), steps, seed)


def local_exponents(steps: Steps, intervals: Intervals, seed: Seed = 0) -> pd.DataFrame:
    """Eq. 14 in each interval: `alpha` where the root is positive, and `root` of either sign."""
    seed, rows = whole_seed(seed), []
    for part in intervals.split(steps):
        root = root_estimate(part, seed)
        alpha, status = root.value, root.status
        if not alpha > NEAR_ZERO:
            alpha = np.nan
            if status != Status.TOO_FEW_SERIES:
                status = Status.NO_POSITIVE_ROOT
        rows.append((alpha, root.value, root.low, root.high, root.n, root.series, status))
    columns = ["alpha", "root", "low", "high", "rates", "series", "status"]
    return pd.DataFrame(rows, pd.Index(intervals.labels, name="interval"), columns)
