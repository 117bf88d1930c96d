"""Eq. 14 beside what it predicts: the data's exponents (Table 1) and the exact law's."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..errors import InputError
from ..intervals import Intervals
from ..panel import Panel
from ..stats._support import Support
from ..stats.exponents import interval_exponents
from .law import Law
from .moments import local_exponents, moment_root
from .process import Process
from .solver import has_stationary_law, stationary_law

QUANTILES = 20_000


def predicted_and_measured(panel: Panel, intervals: Intervals, seed: int = 0) -> pd.DataFrame:
    """Table 1. `alpha` is the root of Eq. 14, or the paper's 0 where none is positive.

    Beside it are the `root` of either sign, the measured exponent of the `density`, which is what
    Eq. 14 predicts, and the `slope` of the cumulative curve, each with its interval.
    """
    predicted = local_exponents(panel.steps, intervals, seed)
    measured = interval_exponents(panel, intervals, seed)
    table = predicted.rename(columns={name: f"root_{name}" for name in ("low", "high", "series")})
    table = table.fillna({"alpha": 0}).join(measured.filter(regex="^(density|slope)"))
    table["measured_series"] = measured["series"]
    status = table.pop("status")
    table["status"] = status.where(status != "ok", measured["status"])
    return table


def agreement(table: pd.DataFrame) -> str:
    """A sentence on how near Table 1's positive roots are to the measured exponents."""
    rows = table[(table["alpha"] > 0) & table["density"].notna()]
    if rows.empty:
        return "Eq. 14 has no positive root in any interval where an exponent can be measured."
    gaps = (rows["alpha"] - rows["density"]).abs()
    thin = table.loc[gaps.idxmax(), "status"].startswith("unreliable")
    return (
        f"Eq. 14 has a positive root in {(table['alpha'] > 0).sum()} of {len(table)} intervals. "
        f"It differs from the measured exponent by {gaps.mean():.2f} on average, and most in "
        f"{gaps.idxmax()}, by {gaps.max():.2f}{', where there are too few series to tell' * thin}."
    )


def approximation_error(process: Process) -> pd.DataFrame:
    """Per interval, the root of Eq. 14 and the exponent that the process really settles to.

    Both come from the same growth rates, so the difference is what the derivation leaves out:
    traffic between intervals (Eq. 11) and, at small sizes, rounding and rebirth.
    """
    if not has_stationary_law(process):
        raise InputError(
            "The largest series do not shrink on average, so the model has no stationary law to "
            "compare Eq. 14 with."
        )
    law, intervals = stationary_law(process), Intervals(tuple(process.edges))
    table = pd.DataFrame(
        {
            "Eq. 14": [moment_root(pool) for pool in process.pools],
            "exact law": [_exponent(replace(law, unit=1), *ends) for ends in intervals.bounds],
        }
    )
    table["error"] = table["Eq. 14"] - table["exact law"]
    return table


def size_of_error(errors: pd.DataFrame) -> str:
    """A sentence on the table that `approximation_error` gives."""
    gaps = errors["error"][errors["Eq. 14"] > 0].abs().dropna()
    if gaps.empty:
        return "No interval has both a positive root and an exponent to compare it with."
    return (
        f"Where its root is positive, Eq. 14 misses the model's own exponent by {gaps.mean():.2f} "
        f"on average, and most in {gaps.idxmax()}, by {gaps.max():.2f}."
    )


def _exponent(law: Law, low: float, high: float) -> float:
    """The α that maximum likelihood would find on [low, high) in an endless sample of the law."""
    top, bottom = law.ccdf([low, high])
    if high - low < 2 or not top > bottom:
        return np.nan
    sizes = law.size_at(bottom + (top - bottom) * (np.arange(QUANTILES) + 0.5) / QUANTILES)
    mean_log = np.log(sizes.clip(low, high - 1) / low).mean()
    return float(Support.between(low, high - 1, True).exponent(mean_log))
