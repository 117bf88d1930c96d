"""Every assumption of the paper's model, checked on the data in hand."""

import pandas as pd

from .._seeds import Seed
from ..findings.model import with_readings
from ..intervals import Intervals
from ..panel import Panel
from ..stats.checks import Check, Outcome, check_data
from .growth_model import GrowthModel
from .rebirth import RebirthStatus


def check_assumptions(
    panel: Panel, kept: Panel, model: GrowthModel | None = None, seed: Seed = 0
) -> pd.DataFrame:
    """Check what the paper's model assumes. If it is true, a test fails at most 5% of the time.

    Parameters
    ----------
    panel, kept
        All the series of a window, and those that the model is fitted to.
    model
        The fitted model. Without it, λ is not checked.
    seed
        An integer, None or a NumPy Generator.

    Returns
    -------
    DataFrame
        A row per assumption: its measure, value, 95% interval, verdict and a sentence.

    Examples
    --------
    >>> panel = Panel.from_matrix([[10, 10, 10], [0, 30, 0]])
    >>> print(check_assumptions(panel, panel.persistent()).value["little discarded"])
    0.5
    """
    found = check_data(panel, kept, model.intervals if model else Intervals.fit(kept), seed)
    return with_readings(found | {"λ determined": _rebirth(model)})


def _rebirth(model: GrowthModel | None) -> Check:
    if model is None or model.lam_status == RebirthStatus.GIVEN:
        return Check()
    # Even a true model can leave λ loose, so only the lack of a stationary law counts against it.
    loose = Outcome.UNCLEAR if model.process.has_stationary_law else Outcome.FAILS
    verdict = Outcome.HOLDS if model.lam_status == RebirthStatus.DETERMINED else loose
    return Check(verdict, model.lam, model.rebirth.low, model.rebirth.high)
