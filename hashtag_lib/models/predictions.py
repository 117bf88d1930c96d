"""Eq. 14 beside what it predicts: the data's exponents (Table 1) and the exact law's."""

from dataclasses import replace

import numpy as np
import pandas as pd

from .._seeds import Seed, whole_seed
from ..errors import InputError
from ..intervals import Intervals
from ..panel import Panel, require_panel
from ..stats._support import Support
from ..stats.exponents import interval_exponents
from ..status import Status
from .distribution import Distribution
from .exact_law import stationary_law
from .moments import local_exponents, moment_root
from .process import Process

QUANTILES = 20_000


def predicted_and_measured(panel: Panel, intervals: Intervals, seed: Seed = 0) -> pd.DataFrame:
    """Table 1: in each size interval, the exponent that Eq. 14 predicts and the one measured.

    Parameters
    ----------
    panel
        The series to measure.
    intervals
        Of size.
    seed
        For the 95% intervals, whose ends are the columns ending in `_low` and `_high`.

    Returns
    -------
    DataFrame
        `alpha` is the root of Eq. 14, or the paper's 0 where none is positive, and `root` has
        either sign. `density` is the measured exponent of Eq. 7, which is what Eq. 14 predicts,
        and `slope` is that of the cumulative curve.

    Examples
    --------
    >>> panel = Panel.from_matrix([[8, 4, 2, 4]] * 30)
    >>> predicted_and_measured(panel, Intervals((2,)))["alpha"].round(2).tolist()
    [1.0]
    """
    require_panel(panel)
    seed = whole_seed(seed)
    predicted = local_exponents(panel.steps, intervals, seed)
    measured = interval_exponents(panel, intervals, seed)
    table = predicted.rename(columns={name: f"root_{name}" for name in ("low", "high", "series")})
    table = table.fillna({"alpha": 0}).join(measured.filter(regex="^(density|slope)"))
    table["measured_series"] = measured["series"]
    status = table.pop("status")
    table["status"] = status.where(status != Status.OK, measured["status"])
    return table


def approximation_error(process: Process) -> pd.DataFrame:
    """The root of Eq. 14 beside the exponent that the process really settles to.

    Both come from the same growth rates, so the difference is what the derivation leaves out:
    traffic between intervals (Eq. 11) and, at small sizes, rounding and rebirth.

    Parameters
    ----------
    process
        A fitted model's `process`. It must have a stationary law.

    Returns
    -------
    DataFrame
        A row for each interval, in order, with the columns "Eq. 14", "exact law" and "error".

    Examples
    --------
    >>> rates = np.random.default_rng(0).lognormal(-0.15, 0.5, 100_000)
    >>> process = Process.of([1, 1000], [rates, rates], lam=1)
    >>> approximation_error(process).iloc[-1, :2].round(1).tolist()
    [1.2, 1.2]
    """
    if not process.has_stationary_law:
        raise InputError(
            "The largest series do not shrink on average, so the model has no stationary law to "
            "compare Eq. 14 with."
        )
    law = replace(stationary_law(process), unit=1)
    bounds = Intervals(tuple(process.edges)).bounds
    table = pd.DataFrame({"Eq. 14": [moment_root(pool) for pool in process.pools]})
    table["exact law"] = [_exponent(law, low, high) for low, high in bounds]
    table["error"] = table["Eq. 14"] - table["exact law"]
    return table


def _exponent(law: Distribution, low: float, high: float) -> float:
    """The α that maximum likelihood would find on [low, high) in an endless sample of the law."""
    top, bottom = law.ccdf([low, high])
    if high - low < 2 or not top > bottom:
        return np.nan
    sizes = law.size_at(bottom + (top - bottom) * (np.arange(QUANTILES) + 0.5) / QUANTILES)
    mean_log = np.log(sizes.clip(low, high - 1) / low).mean()
    return float(Support.between(low, high - 1, True).exponent(mean_log))
