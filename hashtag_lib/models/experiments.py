"""The paper's numerical experiments: repeated runs (Fig. 6) and divisions (Table 2, Fig. 8)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import get_args

import numpy as np
import pandas as pd

from .._arrays import Floats
from .._parallel import progress
from ..intervals import PAPER_EDGES, Intervals, spans_paper_scale
from ..panel import Panel
from .distribution import Distribution
from .solver import has_stationary_law
from .growth_model import GrowthModel
from .process import Rounding

AS_GOOD = 0.005

Partitions = Mapping[str, Sequence[float]]


@dataclass(frozen=True, eq=False)
class Variants:
    """Variants of the model, each fitted to one panel, and a row of scores for each."""

    models: dict[str, GrowthModel]
    table: pd.DataFrame

    @classmethod
    def scored(cls, models: dict[str, GrowthModel], panel: Panel, name: str) -> "Variants":
        rows = [
            {
                "edges": " ".join(f"{edge:g}" for edge in model.intervals.edges),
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

    @property
    def ranking(self) -> str:
        """A sentence on how the fit improves down the table."""
        ks, gap = self.table["KS"].round(6), self.table["tail gap"].round(6)
        lawless = [k for k, model in self.models.items() if not has_stationary_law(model.process)]
        if len(lawless) == len(ks):
            return f"No {self.table.index.name} gives the model a stationary law."
        if ks.max() - ks.min() <= AS_GOOD:
            return f"No {self.table.index.name} fits better than another (KS {ks.min():.3f})."
        why = ", with no stationary law" * (ks.idxmax() in lawless)
        return (
            f"The KS distance is worst for {ks.idxmax()} ({ks.max():.3f}{why}), and "
            f"{(ks <= ks.min() + AS_GOOD).idxmax()} is the first to come within {AS_GOOD} of the "
            f"best ({ks.min():.3f}). The tail gap is least for {gap.idxmin()} ({gap.min():.2f})."
        )


def verdict(model: GrowthModel, panel: Panel) -> str:
    """Two sentences on how well the paper's model fits the sizes that it was fitted to."""
    law = model.stationary()
    if not has_stationary_law(model.process):
        return (
            "The paper's model has no stationary law here, because the largest series do not "
            "shrink on average. Simulated sizes depend on where they start and how long they run."
        )
    gap = law.tail_gap(panel.sizes)
    tail = f"is off by up to a factor of {10**gap:,.1f}" if gap < 6 else "is missed altogether"
    doubt = "" if law.status == "ok" else f" ({law.status})"
    return (
        f"The paper's model is within KS distance {law.ks(panel.sizes):.3f} of the data, and the "
        f"tail {tail}{doubt}. λ = {model.lam:.3g} ({model.lam_status})."
    )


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


@dataclass(frozen=True, eq=False)
class Runs:
    """The final sizes of independent runs of Algorithm 1, a row for each seed."""

    model: GrowthModel
    seeds: range
    sizes: Floats

    @classmethod
    def of(cls, model: GrowthModel, runs: int, n_series: int, n_steps: int, seed: int) -> "Runs":
        # Each seed owns a range, so that a sweep over seeds repeats no run.
        seeds = range(seed * runs, (seed + 1) * runs)
        sizes = [model.simulate(n_series, n_steps, each) for each in progress(seeds, "Runs")]
        return cls(model, seeds, np.array(sizes))

    def quartiles(self, x: Floats) -> pd.DataFrame:
        """The quartiles, over runs, of P(X ≥ x)."""
        curves = [law.ccdf(x) for law in self._laws()]
        levels = np.quantile(curves, [0.25, 0.5, 0.75], axis=0)
        return pd.DataFrame(levels.T, x, ["lower", "median", "upper"])

    def scores(self, panel: Panel) -> pd.DataFrame:
        """Each run's distance from the data and from the model's own law."""
        columns = {
            "KS to data": [law.ks(panel.sizes) for law in self._laws()],
            "KS to the model's law": [self.model.stationary().ks(run) for run in self.sizes],
        }
        return pd.DataFrame(columns, pd.Index(self.seeds, name="seed"))

    def _laws(self) -> list[Distribution]:
        return [Distribution.of(run, self.model.process.unit) for run in self.sizes]
