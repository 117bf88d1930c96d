"""The paper's model: growth rates drawn independently, given the size's interval."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .._arrays import Floats
from .._seeds import Seed, whole_seed
from ..intervals import Intervals
from ..panel import Panel, Steps
from ..stats.distribution import Distribution
from ..status import Status
from .exact_law import stationary_law
from .forecast import Forecast, run_forward
from .moments import local_exponents
from .process import Process, Rounding, require_affordable, require_moves, unit_of
from .rebirth import Rebirth, RebirthStatus, search_rebirth

PAPER_SERIES = 5805
PAPER_STEPS = 200_000
PAPER_LARGEST_START = 100_000
# With no stationary law, no number of steps is the long run, and more would only cost time.
UNSETTLED_STEPS = 1000


@dataclass(frozen=True, eq=False, repr=False)
class GrowthModel:
    """Eq. 5 with the data's own growth rates. Build one with `GrowthModel.fit`.

    Examples
    --------
    >>> import hashtag_lib as hl
    >>> panel = hl.Panel.from_matrix([[1, 2, 4, 1, 2, 4, 1]] * 30)
    >>> model = GrowthModel.fit(panel, edges=[1, 4], lam=0)
    >>> model.stationary().ccdf([2, 4]).round(3)
    array([0.667, 0.333])
    >>> model.simulate(n_series=1, n_steps=4, start=1, keep_last=4)
    array([[2., 4., 1., 2.]])
    """

    intervals: Intervals
    steps: Steps
    process: Process
    rebirth: Rebirth

    @classmethod
    def fit(
        cls,
        panel: Panel,
        edges: Sequence[float] | None = None,
        lam: float | None = None,
        rounding: Rounding = "down",
    ) -> Self:
        """Pool the panel's growth rates by size interval, and choose λ.

        Parameters
        ----------
        panel
            The data; in the paper, the series present in every period.
        edges
            The intervals' lower ends. By default the paper's, where the data span them.
        lam
            λ, the mean size at rebirth. By default the best by Eq. 15 in the body of the data.
        rounding
            How b·x is made whole: "down", to the "nearest", or at "random" without bias.
        """
        intervals = Intervals.fit(panel, edges)
        return cls.from_steps(panel, panel.steps, intervals, lam, rounding)

    @classmethod
    def from_steps(
        cls, panel: Panel, steps: Steps, intervals: Intervals, lam: float | None, rounding: Rounding
    ) -> Self:
        """Pool `steps` over `intervals`, and fit λ to the sizes in `panel`."""
        require_moves(steps)
        unit, pools = unit_of(panel), intervals.pools(steps)
        if lam is not None:
            process = Process.of(intervals.edges, pools, lam, rounding, unit)
            return cls(intervals, steps, process, Rebirth(lam, RebirthStatus.GIVEN))
        process = Process.of(intervals.edges, pools, panel.floor, rounding, unit)
        rebirth = search_rebirth(process, panel)
        return cls(intervals, steps, replace(process, lam=rebirth.lam / unit), rebirth)

    @property
    def lam(self) -> float:
        """λ, the mean of the Poisson distribution of rebirth, in the data's units."""
        return self.rebirth.lam

    @property
    def lam_status(self) -> RebirthStatus:
        """Whether λ is "determined" or "given", or else why it is not determined."""
        return self.rebirth.status

    def exponents(self, seed: Seed = 0) -> pd.DataFrame:
        """Eq. 14, a row per interval. `alpha` is NaN where there is no positive root."""
        return local_exponents(self.steps, self.intervals, whole_seed(seed))

    def stationary(self) -> Distribution:
        """The law that the process settles to, solved rather than simulated.

        Where there is none, this is where one run stands after 1,000 steps, and `status` says so.
        """
        return self.rebirth.law or self._law

    @cached_property
    def _law(self) -> Distribution:
        unit = self.process.unit
        if self.process.has_stationary_law:
            return stationary_law(self.process, self.steps.before.max() / unit)
        sizes = self.simulate(n_steps=UNSETTLED_STEPS)
        return Distribution.of(sizes, unit, Status.NO_STATIONARY_LAW)

    def simulate(
        self,
        n_series: int = PAPER_SERIES,
        n_steps: int = PAPER_STEPS,
        seed: Seed = 0,
        *,
        start: ArrayLike | None = None,
        keep_last: int | None = None,
    ) -> Floats:
        """Run Algorithm 1.

        Parameters
        ----------
        n_series, n_steps
            The paper's by default. Their product is at most 10¹³.
        seed
            It gives the same sizes on any number of threads.
        start
            One size for all series, or a size for each, which then sets their number. By default
            uniform from 1 to 100,000, as in the paper, times the floor.
        keep_last
            How many steps to keep: at most 500 million sizes in all.

        Returns
        -------
        The final sizes or, with `keep_last`, a row per series and a column per step kept.
        """
        seed, n_kept = whole_seed(seed), 1 if keep_last is None else keep_last
        if start is None or np.ndim(start) == 0:
            require_affordable(n_series, n_steps, n_kept)
        if start is None:
            rng = np.random.default_rng([seed, 1])
            multiples = rng.integers(1, PAPER_LARGEST_START + 1, int(n_series))
            start = multiples * float(self.intervals.edges[0])
        elif np.ndim(start) == 0:
            start = np.full(int(n_series), start)
        paths = self.process.simulate(start, n_steps, seed, n_kept)
        return paths[:, 0] if keep_last is None else paths

    def forecast(
        self, panel: Panel, horizon: int = 7, draws: int = 200, seed: Seed = 0
    ) -> Forecast:
        """`draws` paths of `horizon` periods for each series, from its last size in `panel`.

        A series that is silent there starts from the floor.
        """
        return run_forward(self.process, panel, horizon, draws, whole_seed(seed))

    def __repr__(self) -> str:
        intervals = "interval" if len(self.intervals) == 1 else "intervals"
        return (
            f"{type(self).__name__}: {len(self.steps.before):,} growth rates in "
            f"{len(self.intervals)} {intervals}, λ = {self.lam:.3g} ({self.lam_status})"
        )
