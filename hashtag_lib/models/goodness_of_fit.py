"""How well the paper's model fits, set against the same data with their periods shuffled.

A model fitted to the moves between any two of a series' sizes returns much the distribution that
it came from. So a good fit is evidence for the dynamics only if the true order of the periods
gives a better one than other orders do. This is a permutation test, which ends early once it
cannot succeed.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .._seeds import Seed, whole_seed
from ..panel import Panel
from ..stats.shuffles import shuffle_p
from .growth_model import GrowthModel
from .process import Rounding

FEWEST_SHUFFLES, MOST_SHUFFLES = 5, 19  # beating all 19 happens by chance one time in 20
# The test leaves out the largest sizes, whose sampling noise would cost it most of its power.
NOISY_SHARE = 0.01
# Shocks that all series share can favour the true order slightly, so a near miss counts as a match.
MARGIN = 1.1
GAP_RANGE = 1e-3, 6  # a gap of 0 or infinity would have no ratio


class Scores(NamedTuple):
    """How far a model's law is from the sizes that it was fitted to."""

    ks: float
    tail_gap: float
    gap: float  # the trimmed gap: as `tail_gap`, but without the top 1% of sizes
    undivided_gap: float  # the same, for a model with one interval

    @property
    def gain(self) -> float:
        """How many times smaller size dependence makes the gap."""
        return self.undivided_gap / self.gap


@dataclass(frozen=True, eq=False)
class GoodnessOfFit:
    """A model, its scores on a panel, and those of the same model fitted to each shuffle."""

    model: GrowthModel
    panel: Panel
    scores: Scores
    shuffled: list[Scores]

    @property
    def fit_p(self) -> float:
        """The p-value of the claim that the true order fits better."""
        return shuffle_p(-self.scores.gap * MARGIN, [-each.gap for each in self.shuffled])

    @property
    def gain_p(self) -> float:
        """The p-value of the claim that size dependence helps more in the true order."""
        return shuffle_p(self.scores.gain / MARGIN, [each.gain for each in self.shuffled])


def against_shuffled(
    panel: Panel,
    edges: Sequence[float] | None = None,
    lam: float | None = None,
    rounding: Rounding = "down",
    seed: Seed = 0,
) -> GoodnessOfFit:
    """Fit the paper's model to `panel`, and in the same way to up to 19 shuffles of its periods.

    Parameters
    ----------
    panel, edges, lam, rounding
        As for `GrowthModel.fit`.
    seed
        It chooses the shuffles.

    Examples
    --------
    Series that never move look the same in any order.

    >>> still = Panel.from_matrix([[size] * 6 for size in range(1, 40)])
    >>> against_shuffled(still).fit_p
    1.0
    """
    model = GrowthModel.fit(panel, edges, lam, rounding)
    found = GoodnessOfFit(model, panel, _scores(model, panel, lam), [])
    rng = np.random.default_rng(whole_seed(seed))
    for _ in range(MOST_SHUFFLES):
        shuffled = panel.shuffled(rng)
        if len(shuffled.steps.before):  # a sparse panel may lose every pair of adjacent periods
            refitted = GrowthModel.fit(shuffled, edges, lam, rounding)
            found.shuffled.append(_scores(refitted, shuffled, lam))
        n = len(found.shuffled)
        if n >= FEWEST_SHUFFLES and min(found.fit_p, found.gain_p) > 1 / (n + 1):
            break  # each claim has met its match
    return found


def _scores(model: GrowthModel, panel: Panel, lam: float | None) -> Scores:
    undivided = GrowthModel.fit(panel, [panel.floor], lam, model.process.rounding)
    law, sizes = model.stationary(), panel.sizes
    gaps = [each.tail_gap(sizes, NOISY_SHARE) for each in (law, undivided.stationary())]
    gap, undivided_gap = np.clip(gaps, *GAP_RANGE).tolist()
    return Scores(law.ks(sizes), law.tail_gap(sizes), gap, undivided_gap)
