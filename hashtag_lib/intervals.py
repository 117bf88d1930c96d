"""The size intervals within which growth rates are pooled."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Floats, Ints
from .errors import InputError
from .panel import Panel, Steps, require_panel

PAPER_EDGES = (1, 4, 16, 64, 256, 1024, 4096)
MIN_RATES = 30


@dataclass(frozen=True)
class Intervals:
    """Half-open intervals [edge, next edge); the last has no upper end."""

    edges: tuple[float, ...]
    notes: tuple[str, ...] = ()

    @classmethod
    def fit(
        cls, panel: Panel, edges: Sequence[float] | None = None, min_rates: int = MIN_RATES
    ) -> "Intervals":
        """Start `edges` at the panel's floor, and merge intervals with under `min_rates` rates.

        By default the edges are the paper's where the data span them, and otherwise divide the
        data's own range.
        """
        require_panel(panel)
        sizes = panel.steps.before if len(panel.steps.before) else panel.sizes
        notes = []
        if edges is None:
            edges = PAPER_EDGES
            if not spans_paper_scale(panel):
                edges = _edges_from_range(sizes)
                notes.append("The data do not span the paper's edges, so these divide their range.")
        if not len(edges) or any(not low < high for low, high in pairwise([0, *edges, np.inf])):
            raise InputError(f"Edges must be positive and increasing, not {list(edges)}.")
        # Counts are whole, so an edge at 2.5 is an edge at 3.
        placed = np.unique(np.ceil(edges) if panel.discrete else np.asarray(edges, float))
        kept = [panel.floor, *placed[placed > panel.floor].tolist()]
        while len(kept) > 1:
            current = cls(tuple(kept))
            counts = np.bincount(current.index(sizes), minlength=len(kept))
            thin = int(counts.argmin())
            if counts[thin] >= min_rates:
                break
            notes.append(
                f"{current.labels[thin]} has {counts[thin]} of the {min_rates} growth rates "
                f"needed, and joins the interval {'below' if thin else 'above'}."
            )
            del kept[max(thin, 1)]
        return cls(tuple(kept), tuple(notes))

    def __len__(self) -> int:
        return len(self.edges)

    @property
    def bounds(self) -> list[tuple[float, float]]:
        return list(pairwise((*self.edges, np.inf)))

    @property
    def labels(self) -> list[str]:
        return [f"[{_edge_text(low)}, {_edge_text(high)})" for low, high in self.bounds]

    def index(self, sizes: ArrayLike) -> Ints:
        """The interval of each size. Anything below the first edge counts as in the first."""
        return np.searchsorted(self.edges[1:], np.asarray(sizes), side="right")

    def split(self, steps: Steps) -> list[Steps]:
        """The steps that start in each interval."""
        which = self.index(steps.before)
        return [steps.where(which == i) for i in range(len(self))]

    def pools(self, steps: Steps) -> list[Floats]:
        """The growth rates alone of the steps that start in each interval."""
        which, rates = self.index(steps.before), steps.rates
        return [rates[which == i] for i in range(len(self))]


def spans_paper_scale(panel: Panel) -> bool:
    """Whether the paper's edges and its tail start of 100 suit these sizes."""
    return bool(np.quantile(panel.sizes, 0.05) < 64 and np.quantile(panel.sizes, 0.998) >= 256)


def _edges_from_range(sizes: Floats) -> list[float]:
    low, high = np.quantile(sizes, [0.01, 0.99])
    # Narrower than a factor of 2, nearly every step would leave its interval.
    count = int(np.clip(np.log2(high / low), 1, len(PAPER_EDGES) - 1))
    return sorted({float(f"{edge:.2g}") for edge in np.geomspace(low, high, count + 1)[1:]})


def _edge_text(edge: float) -> str:
    if np.isinf(edge):
        return "∞"
    return f"{edge:.0f}" if 100 <= edge < 1e7 else f"{edge:.3g}"
