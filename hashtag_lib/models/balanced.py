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

    Examples
    --------
    >>> import hashtag_lib as hl
    >>> rising = hl.Panel.from_matrix([[1, 2, 4]] * 30)
    >>> [model.fit(rising).process.has_stationary_law for model in (GrowthModel, BalancedModel)]
    [False, True]
    """

    @classmethod
    def fit(
        cls,
        panel: Panel,
        edges: Sequence[float] | None = None,
        lam: float | None = None,
        rounding: Rounding = "random",
    ) -> Self:
        """As `GrowthModel.fit`, but by default with edges a factor of √2 apart, and no bias."""
        require_panel(panel)
        if edges is None:
            count = INTERVALS_PER_DOUBLING * np.log2(panel.sizes.max() / panel.floor)
            edges = (panel.floor * 2 ** (np.arange(count + 1) / INTERVALS_PER_DOUBLING)).tolist()
        series, period, before, after = panel.steps
        both_ways = Steps(
            np.tile(series, 2), np.tile(period, 2), np.r_[before, after], np.r_[after, before]
        )
        return cls.from_steps(panel, both_ways, Intervals.fit(panel, edges), lam, rounding)

    def __repr__(self) -> str:
        return f"{super().__repr__()}; it fits the sizes by construction"
