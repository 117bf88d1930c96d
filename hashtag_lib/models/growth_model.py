"""The paper's model: growth rates drawn independently, given the size's interval."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .._arrays import Floats
from ..errors import InputError
from ..intervals import Intervals
from ..panel import Panel, Steps
from ._sampler import MAX_KEPT_SIZES
from .distribution import Distribution
from .exact_law import has_stationary_law, stationary_law
from .forecast import Forecast, run_forward
from .moments import local_exponents
from .process import Process, Rounding, require_moves, unit_of
from .rebirth import Rebirth, search_rebirth

PAPER_SERIES = 5805
PAPER_STEPS = 200_000
PAPER_LARGEST_START = 100_000


@dataclass(frozen=True, eq=False, repr=False)
class GrowthModel:
    """Eq. 5 with the data's own growth rates, as in Algorithm 1."""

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
        """Pool the panel's growth rates by interval and, unless `lam` is given, solve Eq. 15.

        `edges` are by default the paper's where the data span them; see `Intervals.fit`.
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
        process = Process.of(
            intervals.edges, pools, panel.floor if lam is None else lam, rounding, unit
        )
        rebirth = search_rebirth(process, panel) if lam is None else Rebirth(lam, "given")
        return cls(intervals, steps, replace(process, lam=rebirth.lam / unit), rebirth)

    @property
    def lam(self) -> float:
        """The mean of the Poisson law of rebirth, in the data's units."""
        return self.rebirth.lam

    @property
    def lam_status(self) -> str:
        return self.rebirth.status

    def exponents(self, seed: int = 0) -> pd.DataFrame:
        """Eq. 14 in each interval. `alpha` is NaN where there is no positive root."""
        return local_exponents(self.steps, self.intervals, seed)

    def stationary(self) -> Distribution:
        """The law that the process settles to, solved rather than simulated.

        Where there is none, this is the law at the last step of one run, and `status` says so.
        """
        return self._law

    @cached_property
    def _law(self) -> Distribution:
        if has_stationary_law(self.process):
            return stationary_law(self.process, self.steps.before.max() / self.process.unit)
        why = f"no stationary law; simulated to step {PAPER_STEPS:,}"
        return Distribution.of(self.simulate(), self.process.unit, why)

    def simulate(
        self,
        n_series: int = PAPER_SERIES,
        n_steps: int = PAPER_STEPS,
        seed: int = 0,
        *,
        start: ArrayLike | None = None,
        keep_last: int | None = None,
    ) -> Floats:
        """Run Algorithm 1 and return the final sizes, or with `keep_last` a path for each series.

        `start` is one size for all series, or a size for each, which then sets their number. By
        default starts are uniform from the floor to 100,000 times the floor.
        """

        def uniform(rng: np.random.Generator, n: int) -> Floats:
            return rng.integers(1, PAPER_LARGEST_START + 1, n) * np.float64(self.intervals.edges[0])

        return simulated(self.process, uniform, n_series, n_steps, seed, start, keep_last)

    def forecast(self, panel: Panel, horizon: int = 7, draws: int = 200, seed: int = 0) -> Forecast:
        """Paths of each series from its last size in `panel`, or from the floor if it is silent."""
        return run_forward(self.process, panel, horizon, draws, seed)

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}: {len(self.steps.before):,} growth rates in "
            f"{len(self.intervals)} interval{'s' * (len(self.intervals) > 1)}, "
            f"λ = {self.lam:.3g} ({self.lam_status})"
        )


def simulated(
    process: Process,
    draw_starts: Callable[[np.random.Generator, int], Floats],
    n_series: int,
    n_steps: int,
    seed: int,
    start: ArrayLike | None,
    keep_last: int | None,
) -> Floats:
    """What any model's `simulate` returns. `draw_starts` serves where no `start` is given."""
    if not 1 <= n_series <= MAX_KEPT_SIZES:
        raise InputError(f"n_series must be from 1 to {MAX_KEPT_SIZES:,}, not {n_series:,}.")
    n_series, n_steps = int(n_series), int(n_steps)  # people write 2e5
    if start is None:
        start = draw_starts(np.random.default_rng([seed, 1]), n_series)
    elif np.ndim(start) == 0:
        start = np.full(n_series, start)
    kept = 1 if keep_last is None else int(keep_last)
    paths = process.simulate(start, n_steps, seed, kept)
    return paths[:, 0] if keep_last is None else paths
