"""The size intervals within which growth rates are pooled.

The paper asks whether small and large series grow alike. So it sorts each growth rate by the size
that the series had before the move, into the intervals [1, 4), [4, 16), ... [4096, ∞).
"""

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
    """Half-open intervals [edge, next edge). The last has no upper end.

    Attributes
    ----------
    edges
        The lower end of each interval.
    notes
        How and why `fit` departed from the edges that it was given.

    Examples
    --------
    >>> intervals = Intervals((1, 4, 16))
    >>> intervals.labels
    ['[1, 4)', '[4, 16)', '[16, ∞)']
    >>> intervals.index([3, 4, 500]).tolist()
    [0, 1, 2]
    """

    edges: tuple[float, ...]
    notes: tuple[str, ...] = ()

    @classmethod
    def fit(
        cls, panel: Panel, edges: Sequence[float] | None = None, min_rates: int = MIN_RATES
    ) -> Intervals:
        """Intervals that suit a panel: the first starts at its floor, and none is nearly empty.

        Parameters
        ----------
        panel
            The data.
        edges
            Positive and increasing. By default they are the paper's where the data span them, and
            otherwise divide the data's own range.
        min_rates
            An interval with fewer growth rates is merged with its neighbour.

        Returns
        -------
        Intervals

        Examples
        --------
        >>> panel = Panel.from_matrix([[10, 12, 15, 20], [30, 40, 70, 90]])
        >>> intervals = Intervals.fit(panel, PAPER_EDGES, min_rates=2)
        >>> intervals.labels
        ['[10, 16)', '[16, ∞)']
        >>> intervals.notes[-1]
        '[64, ∞) has 1 of the 2 growth rates needed, and joins the interval below.'
        """
        require_panel(panel)
        sizes = panel.steps.before if len(panel.steps.before) else panel.sizes
        notes: tuple[str, ...] = ()
        if edges is None and spans_paper_scale(panel):
            edges = PAPER_EDGES
        elif edges is None:
            edges = _edges_from_range(sizes)
            notes = ("The data do not span the paper's edges, so these divide their range.",)
        if not len(edges) or any(not low < high for low, high in pairwise([0, *edges, np.inf])):
            raise InputError(f"Edges must be positive and increasing, not {list(edges)}.")

        # Counts are whole, so an edge at 2.5 is an edge at 3.
        placed = np.unique(np.ceil(edges) if panel.discrete else np.asarray(edges, float))
        intervals = cls((panel.floor, *placed[placed > panel.floor].tolist()), notes)
        return intervals._without_thin_ones(sizes, min_rates)

    def _without_thin_ones(self, sizes: Floats, min_rates: int) -> Intervals:
        """Merge the thinnest interval with a neighbour, until each holds enough of `sizes`."""
        edges, notes = list(self.edges), list(self.notes)
        counts = np.bincount(self.index(sizes), minlength=len(self)).tolist()
        while len(edges) > 1 and min(counts) < min_rates:
            thin = counts.index(min(counts))
            notes.append(
                f"{Intervals(tuple(edges)).labels[thin]} has {counts[thin]} of the {min_rates} "
                f"growth rates needed, and joins the interval {'below' if thin else 'above'}."
            )
            upper = max(thin, 1)  # of the two that become one
            counts[upper - 1] += counts[upper]
            del edges[upper], counts[upper]
        return Intervals(tuple(edges), tuple(notes))

    def __len__(self) -> int:
        return len(self.edges)

    @property
    def bounds(self) -> list[tuple[float, float]]:
        """The lower and upper end of each interval."""
        return list(pairwise((*self.edges, np.inf)))

    @property
    def labels(self) -> list[str]:
        """Each interval, as it is written in tables and legends."""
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
    """Round edges, evenly spaced in log size, across all but the outermost 1% at each end."""
    low, high = np.quantile(sizes, [0.01, 0.99])
    # Narrower than a factor of 2, nearly every step would leave its interval.
    count = int(np.clip(np.log2(high / low), 1, len(PAPER_EDGES) - 1))
    return sorted({float(f"{edge:.2g}") for edge in np.geomspace(low, high, count + 1)[1:]})


def _edge_text(edge: float) -> str:
    if np.isinf(edge):
        return "∞"
    return f"{edge:.0f}" if 100 <= edge < 1e7 else f"{edge:.3g}"
