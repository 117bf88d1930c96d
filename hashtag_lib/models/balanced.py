"""The paper's model with its flows balanced, so that drift in the window cannot mislead it."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from ..intervals import Intervals
from ..panel import Panel, Steps, require_panel
from .growth_model import GrowthModel
from .process import Rounding

INTERVALS_PER_DOUBLING = 2


class BalancedModel(GrowthModel):
    """Eq. 5 fitted to every move and to the same move reversed in time.

    As much then flows out of each interval as into it, so the stationary law is close to the
    data's own curve by construction. That match is no evidence for the dynamics.
    """

    @classmethod
    def fit(
        cls,
        panel: Panel,
        edges: Sequence[float] | None = None,
        lam: float | None = None,
        rounding: Rounding = "random",
    ) -> Self:
        """By default the intervals are four times as fine as the paper's, and rounding is fair."""
        require_panel(panel)
        intervals = Intervals.fit(panel, _fine_edges(panel) if edges is None else edges)
        series, period, before, after = panel.steps
        both = np.tile(series, 2), np.tile(period, 2), np.r_[before, after], np.r_[after, before]
        return cls.from_steps(panel, Steps(*both), intervals, lam, rounding)


def _fine_edges(panel: Panel) -> list[float]:
    count = INTERVALS_PER_DOUBLING * np.log2(panel.sizes.max() / panel.floor)
    return (panel.floor * 2 ** (np.arange(count + 1) / INTERVALS_PER_DOUBLING)).tolist()
