"""Eq. 15: the λ, or mean size at rebirth, whose stationary law is nearest to the data."""

from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np
import pandas as pd

from ..panel import Panel
from ..stats.distribution import Distribution
from .exact_law import Chain
from .process import Process

N_TRIED = 121
# A KS distance has a standard deviation of 0.26/√n, so 95% of the time two differ by under this/√n.
KS_NOISE = 0.72


class RebirthStatus(StrEnum):
    """Whether the data determine λ."""

    DETERMINED = "determined"
    GIVEN = "given"
    FLAT = "not determined: many values fit as well"
    AT_END = "not determined: best at the end of the search"
    TOO_SLOW = "not determined: sizes move too slowly"
    NO_STATIONARY_LAW = "not determined: no stationary law"


@dataclass(frozen=True, eq=False)
class Rebirth:
    """λ, in the data's units, and what its search found."""

    lam: float
    status: RebirthStatus
    low: float = np.nan  # the λ from `low` to `high` fit as well, to within noise
    high: float = np.nan
    distances: pd.Series = field(default_factory=lambda: pd.Series(dtype=float), repr=False)
    law: Distribution | None = field(default=None, repr=False)  # the stationary law at `lam`


def search_rebirth(process: Process, panel: Panel) -> Rebirth:
    """Try λ from a tenth of the floor up to the upper quartile of the panel's sizes.

    A series that has just died comes back small. A larger λ might lower the KS distance, but only
    by making up for some other fault, and at the cost of the tail. Where the data do not determine
    λ, noise would choose the best, so we take the middle one of those that fit as well.
    """
    if not process.has_stationary_law:
        return Rebirth(panel.floor, RebirthStatus.NO_STATIONARY_LAW)
    unit = process.unit
    chain = Chain.of(process, panel.sizes.max() / unit)
    observed = Distribution.of(panel.sizes, unit).ccdf(chain.cells * unit)
    lams = np.geomspace(panel.floor / 10, np.quantile(panel.sizes, 0.75), N_TRIED)
    distances = np.abs(chain.curves(lams / unit) - observed).max(axis=1)

    best = float(lams[distances.argmin()])
    as_good = lams[distances <= distances.min() + KS_NOISE / np.sqrt(panel.n_series)]
    low, high = float(as_good[0]), float(as_good[-1])

    status = RebirthStatus.DETERMINED
    if low == lams[0] or high == lams[-1] or high > 10 * low:
        status = RebirthStatus.AT_END if best == lams[-1] else RebirthStatus.FLAT
        # Any λ far below the floor acts as the floor does, so the range counts from there.
        distinct = as_good[as_good >= min(panel.floor, high)]
        best = float(distinct[len(distinct) // 2])
    law = chain.law(best / unit)
    if not law.status.reliable:
        status = RebirthStatus.TOO_SLOW
    curve = pd.Series(distances, pd.Index(lams, name="λ"), name="KS distance")
    return Rebirth(best, status, low, high, curve, law)
