"""The paper's numerical experiments: repeated runs (Fig. 6) and divisions (Table 2, Fig. 8)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import get_args

import numpy as np
import pandas as pd

from .._arrays import Floats
from .._parallel import progress
from .._seeds import Seed, whole_seed
from ..intervals import PAPER_EDGES, Intervals, spans_paper_scale
from ..panel import Panel
from .distribution import Distribution
from .growth_model import PAPER_SERIES, PAPER_STEPS, UNSETTLED_STEPS, GrowthModel
from .process import Rounding, require_affordable

FEWEST_STEPS = 125
MARGIN = 4  # runs are this many times as long as one that seems to have forgotten its start
KS_BOUND = 1.63  # over √n: a sample of n is further from its own distribution one time in 100

Partitions = Mapping[str, Sequence[float]]


@dataclass(frozen=True, eq=False)
class Simulations:
    """The final sizes of independent runs of Algorithm 1, a row for each seed."""

    model: GrowthModel
    seeds: range
    n_steps: int
    sizes: Floats

    @classmethod
    def of(
        cls,
        model: GrowthModel,
        runs: int = 12,
        n_series: int = PAPER_SERIES,
        n_steps: int | None = None,
        seed: Seed = 0,
    ) -> "Simulations":
        """Run from the paper's starts, by default for `steps_to_settle`.

        The limits of `GrowthModel.simulate` hold for all the runs together.
        """
        require_affordable(runs * n_series, PAPER_STEPS if n_steps is None else n_steps)
        seed = whole_seed(seed)
        n_steps = steps_to_settle(model, seed) if n_steps is None else int(n_steps)
        # Each seed owns a range, so that a sweep over seeds repeats no run.
        seeds = range(seed * runs, (seed + 1) * runs)
        sizes = [model.simulate(n_series, n_steps, each) for each in progress(seeds, "Runs")]
        return cls(model, seeds, n_steps, np.array(sizes))

    def quartiles(self, x: Floats) -> pd.DataFrame:
        """The quartiles, over runs, of P(X ≥ x)."""
        curves = [run.ccdf(x) for run in self._distributions()]
        levels = np.quantile(curves, [0.25, 0.5, 0.75], axis=0)
        return pd.DataFrame(levels.T, x, ["lower", "median", "upper"])

    def scores(self, panel: Panel) -> pd.DataFrame:
        """Each run's KS distance from the data and from the model's own law."""
        columns = {
            "KS to data": [run.ks(panel.sizes) for run in self._distributions()],
            "KS to the model's law": [self.model.stationary().ks(run) for run in self.sizes],
        }
        return pd.DataFrame(columns, pd.Index(self.seeds, name="seed"))

    @property
    def settled(self) -> bool:
        """Whether there is a stationary law, and the median run is within noise of it."""
        distances = [self.model.stationary().ks(run) for run in self.sizes]
        near = np.median(distances) < KS_BOUND / np.sqrt(self.sizes.shape[1])
        return bool(near) and self.model.process.has_stationary_law

    def _distributions(self) -> list[Distribution]:
        return [Distribution.of(run, self.model.process.unit) for run in self.sizes]


def steps_to_settle(model: GrowthModel, seed: Seed = 0) -> int:
    """Steps enough for a run to forget its start, and at most the paper's 200,000.

    A trial run doubles in length until it is within noise of the stationary law. The answer is
    four times that length, or 1,000 where there is no law to settle to.
    """
    if not model.process.has_stationary_law:
        return UNSETTLED_STEPS
    n_steps = FEWEST_STEPS
    while MARGIN * n_steps < PAPER_STEPS:
        trial = model.simulate(PAPER_SERIES, n_steps, seed)
        if model.stationary().ks(trial) < KS_BOUND / np.sqrt(PAPER_SERIES):
            return MARGIN * n_steps
        n_steps *= 2
    return PAPER_STEPS


@dataclass(frozen=True, eq=False)
class Variants:
    """Variants of the model, each fitted to one panel, and a row of scores for each."""

    models: dict[str, GrowthModel]
    table: pd.DataFrame

    @classmethod
    def scored(cls, models: dict[str, GrowthModel], panel: Panel, name: str) -> "Variants":
        rows = [
            {
                "edges": _edges_text(model.intervals.edges),
                "λ": model.lam,
                "KS": model.stationary().ks(panel.sizes),
                "tail gap": model.stationary().tail_gap(panel.sizes),
                "status of λ": model.lam_status,
            }
            for model in models.values()
        ]
        return cls(models, pd.DataFrame(rows, pd.Index(list(models), name=name)))

    @property
    def laws(self) -> dict[str, Distribution]:
        return {name: model.stationary() for name, model in self.models.items()}


def divisions(panel: Panel, edges: Sequence[float] | None = None) -> Partitions:
    """Division k has the first k edges, and leaves its last interval open."""
    if edges is None:
        edges = PAPER_EDGES if spans_paper_scale(panel) else Intervals.fit(panel).edges
    return {f"division {k}": edges[:k] for k in range(1, len(edges) + 1)}


def other_partitions(panel: Panel) -> Partitions:
    """Edges that are finer, coarser, shifted, or placed to hold equal numbers of growth rates."""
    decades = np.log10(panel.sizes.max() / panel.floor)

    def powers(factor: float, first: float = 1) -> list[float]:
        return list(panel.floor * first * factor ** np.arange(decades / np.log10(factor) + 1))

    return {
        "factors of 2": powers(2),
        "factors of 4, shifted": powers(4, first=2),
        "factors of 10": powers(10),
        "factors of 32": powers(32),
        "7 equal shares": list(np.unique(np.quantile(panel.sizes, np.arange(7) / 7))),
    }


def by_partition(
    panel: Panel, partitions: Partitions, lam: float | None = None, rounding: Rounding = "down"
) -> Variants:
    """The model under each partition, with its own λ by Eq. 15 unless `lam` is given."""
    # Edges below the floor and thin intervals make some partitions the same.
    placed = {name: Intervals.fit(panel, edges).edges for name, edges in partitions.items()}
    fits = {edges: GrowthModel.fit(panel, edges, lam, rounding) for edges in set(placed.values())}
    return Variants.scored(
        {name: fits[edges] for name, edges in placed.items()}, panel, "partition"
    )


def by_rounding(panel: Panel, edges: Sequence[float], lam: float | None = None) -> Variants:
    """The model under each rule for making b·x whole."""
    models = {str(rule): GrowthModel.fit(panel, edges, lam, rule) for rule in get_args(Rounding)}
    return Variants.scored(models, panel, "rounding")


def _edges_text(edges: Sequence[float]) -> str:
    """The edges or, where there are more than the paper's, the first three and the last."""
    words = [f"{edge:g}" for edge in edges]
    return " ".join(words if len(words) <= len(PAPER_EDGES) else [*words[:3], "…", words[-1]])
