"""The paper's model under other divisions of the sizes into intervals (Table 2)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from ..intervals import PAPER_EDGES, Intervals, spans_paper_scale
from ..panel import Panel
from .growth_model import GrowthModel
from .process import Rounding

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
                "edges": _edges_text(model.intervals.edges),
                "λ": model.lam,
                "KS": model.stationary().ks(panel.sizes),
                "tail gap": model.stationary().tail_gap(panel.sizes),
                "status of λ": model.lam_status,
            }
            for model in models.values()
        ]
        return cls(models, pd.DataFrame(rows, pd.Index(list(models), name=name)))


def divisions(panel: Panel, edges: Sequence[float] | None = None) -> Partitions:
    """Division k has the first k edges, and leaves its last interval open."""
    if edges is None:
        edges = PAPER_EDGES if spans_paper_scale(panel) else Intervals.fit(panel).edges
    return {f"division {k}": edges[:k] for k in range(1, len(edges) + 1)}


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


def _edges_text(edges: Sequence[float]) -> str:
    """The edges or, where there are more than the paper's, the first three and the last."""
    words = [f"{edge:g}" for edge in edges]
    return " ".join(words if len(words) <= len(PAPER_EDGES) else [*words[:3], "…", words[-1]])
