"""Eq. 15: the λ whose stationary law is nearest to the data."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from .._arrays import Floats
from ..panel import Panel
from .distribution import Distribution
from .exact_law import TOO_SLOW, Chain, has_stationary_law, moves_too_slowly
from .process import Process

PER_DECADE = 20
# The standard deviation of a KS distance, times √n. Smaller differences are noise.
KS_NOISE = 0.26


@dataclass(frozen=True, eq=False)
class Rebirth:
    """λ, whether the data determine it, and the range of λ that fit as well to within noise."""

    lam: float
    status: str
    low: float = np.nan
    high: float = np.nan
    distances: pd.Series = field(default_factory=lambda: pd.Series(dtype=float), repr=False)


def search_rebirth(process: Process, panel: Panel) -> Rebirth:
    """Try λ from a tenth of the floor to past the largest size, then finely near the best."""
    if not has_stationary_law(process):
        return Rebirth(panel.floor, "not determined: no stationary law")
    unit = process.unit
    chain = Chain.of(process, panel.sizes.max() / unit)
    observed = Distribution.of(panel.sizes, unit).ccdf(chain.cells * unit)

    def distance(lams: Floats) -> Floats:
        return np.abs(chain.curves(lams / unit) - observed).max(axis=1)

    decades = max(np.log10(panel.sizes.max() / panel.floor), 2) + 1
    lams = panel.floor * 10 ** (np.arange(decades * PER_DECADE + 1) / PER_DECADE - 1)
    coarse = distance(lams)
    near = lams[_first_best(coarse)] * 10 ** (np.linspace(-1, 1, 21) / PER_DECADE)
    near = near.clip(lams[0], lams[-1])
    lams, first = np.unique(np.append(lams, near), return_index=True)
    distances = np.append(coarse, distance(near))[first]

    best = float(lams[_first_best(distances)])
    as_good = lams[distances <= distances.min() + KS_NOISE / np.sqrt(panel.n_series)]
    low, high = float(as_good[0]), float(as_good[-1])
    if low == lams[0] or high == lams[-1] or high > 10 * low:
        status = "not determined: the distance is flat from λ = {:,g} to {:,g}".format(
            *(float(f"{end:.2g}") for end in (low, high))
        )
    else:
        status = f"not determined: {TOO_SLOW}" if moves_too_slowly(process) else "determined"
    curve = pd.Series(distances, pd.Index(lams, name="λ"), name="KS distance")
    return Rebirth(best, status, low, high, curve)


def _first_best(distances: Floats) -> int:
    # On a flat stretch, rounding error must not choose λ: it differs between machines.
    return int(np.argmax(distances <= distances.min() + 1e-7))
