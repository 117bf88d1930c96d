"""Table 1: the exponents that Eq. 14 predicts, beside the data's."""

import pandas as pd

from .._seeds import Seed, whole_seed
from ..intervals import Intervals
from ..panel import Panel, require_panel
from ..stats.exponents import interval_exponents
from ..status import Status
from .moments import local_exponents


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
