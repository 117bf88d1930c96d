"""The paper's asymmetry, that falls widen and rises narrow with size, against shuffled periods.

Fixed levels seen through noise show that pattern too: a series near the floor cannot fall far, and
one that is large by luck falls back. So the two slopes of Fig. 5d and f are not enough.
"""

from dataclasses import dataclass

import numpy as np

from .._arrays import Floats
from .._seeds import Seed, whole_seed
from ..panel import Panel, require_panel
from ..status import Status
from . import growth
from ._estimators import MIN_RATES
from .resampling import Estimate
from .shuffles import LEVEL, MIN_PERIODS, SHUFFLES, over_shuffles, shuffle_p


@dataclass(frozen=True, eq=False)
class Asymmetry:
    """Each side's `growth.widening`, and the `asymmetry_score` in order and in each shuffle.

    `seen` says that falls widen and rises narrow, for whatever reason. `p` is NaN unless `status`
    is ok.
    """

    shrinking: Estimate
    growing: Estimate
    seen: bool
    score: float
    shuffled: Floats
    p: float
    status: Status

    @property
    def found(self) -> bool:
        """Whether the pattern is there, and beats the same data without dynamics."""
        return self.p <= LEVEL


def asymmetry(panel: Panel, seed: Seed = 0, shuffles: int = SHUFFLES) -> Asymmetry:
    """Test whether falls widen and rises narrow with size by more than in shuffled periods.

    Parameters
    ----------
    panel
        The series to measure.
    seed
        For the shuffles and the intervals.
    shuffles
        From 20 to 9,999. The least possible p is 1 / (shuffles + 1).

    Returns
    -------
    Asymmetry
        Its `p` is one-sided, and is 1 where the pattern is not seen or the score is not positive.

    Examples
    --------
    Independent sizes show the pattern, and so do their shuffles:

    >>> sizes = np.random.default_rng(0).lognormal(size=(500, 29))
    >>> result = asymmetry(Panel.from_matrix(sizes))
    >>> result.seen, result.found
    (True, False)
    """
    require_panel(panel)
    growth.require_varied_rates(panel.steps)
    seed = whole_seed(seed)
    shrinking = growth.widening(panel.steps, "shrinking", seed)
    growing = growth.widening(panel.steps, "growing", seed)
    seen = bool(shrinking.low > 0 and growing.high < 0)
    score = asymmetry_score(panel)
    shuffled = np.array(over_shuffles(asymmetry_score, panel, shuffles, seed))

    status, p = Status.OK, np.nan
    if panel.n_periods < MIN_PERIODS:
        status = Status.TOO_FEW_PERIODS
    elif not shrinking.reliable:
        status = shrinking.status
    elif not growing.reliable:
        status = growing.status
    elif np.isnan(score):
        status = Status.TOO_FEW_RATES
    elif not seen:
        p = 1.0
    else:
        # Beating shuffles that lean the other way is no asymmetry, so the score must beat 0 too.
        p = shuffle_p(score, np.maximum(shuffled, 0))
    return Asymmetry(shrinking, growing, seen, score, shuffled, p, status)


def asymmetry_score(panel: Panel) -> float:
    """The slope of 1/σ against log10 size for rises, less that for falls.

    It is positive for the paper's asymmetry. Two things make it fair to compare with shuffles.

    - The floor hides long falls, so the rises of the same length are left out too.
    - Shuffling lengthens every step, and so steepens any slope of σ. But 1/σ is the rate at which a
      side's density decays, and regression to the mean adds about the same to that, however long
      the steps.
    """
    steps = panel.steps
    log_sizes, logs = np.log10(steps.before), growth.log_growth(steps)
    mirrored = np.abs(logs) <= log_sizes - np.log10(panel.floor) + 1e-9
    rises, falls = np.flatnonzero(mirrored & (logs > 0)), np.flatnonzero(mirrored & (logs < 0))
    return _narrowing(log_sizes[rises], logs[rises]) - _narrowing(log_sizes[falls], logs[falls])


def _narrowing(log_sizes: Floats, logs: Floats) -> float:
    """The slope of 1/σ, which is that of σ² times −1 / 2σ³."""
    squares = growth.squared_residuals(log_sizes, logs)
    if len(logs) < MIN_RATES or not np.ptp(log_sizes) or not squares.any():
        return np.nan
    centred = log_sizes - log_sizes.mean()
    slope_of_variance = (centred @ squares) / (centred @ centred)
    return float(-slope_of_variance / (2 * squares.mean() ** 1.5))
