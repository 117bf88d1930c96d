"""Cumulative curves, P(X ≥ x), of each period and of their median (Fig. 2)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._arrays import Floats
from ..panel import Panel


class Curve(NamedTuple):
    """The share of a sample at or above each of its distinct values `x`."""

    x: Floats
    share: Floats

    def at(self, x: ArrayLike) -> Floats:
        """P(X ≥ x) at any sizes."""
        return np.r_[self.share, 0][np.searchsorted(self.x, np.asarray(x))]

    def guide(self, x: ArrayLike, alpha: float, through: ArrayLike) -> Curve:
        """The line x^−α at `x`, at the height that best meets this curve at the sizes `through`."""
        x, through = np.asarray(x, float), np.asarray(through, float)
        height = np.mean(np.log(self.at(through)) + alpha * np.log(through))
        return Curve(x, np.exp(height - alpha * np.log(x)))


def cumulative(sizes: ArrayLike) -> Curve:
    """P(X ≥ x) at each distinct size.

    >>> cumulative([1, 1, 2, 4])
    Curve(x=array([1., 2., 4.]), share=array([1.  , 0.5 , 0.25]))
    """
    x, counts = np.unique(np.asarray(sizes, float), return_counts=True)
    return Curve(x, np.cumsum(counts[::-1])[::-1] / counts.sum())


def period_curves(panel: Panel) -> list[Curve]:
    """A curve for each period that holds a size, in order of time.

    >>> [curve.x.tolist() for curve in period_curves(Panel.from_matrix([[1, 2], [4, 8]]))]
    [[1.0, 4.0], [2.0, 8.0]]
    """
    return [cumulative(panel.sizes[cells]) for cells in panel.cells_by_period() if len(cells)]


def median_sizes(panel: Panel) -> Floats:
    """The median over periods of the largest size, of the second largest, and so on.

    Of two middle values it takes the larger, so that counts stay whole.
    """
    periods = [panel.sizes[cells] for cells in panel.cells_by_period() if len(cells)]
    ranked = np.zeros((max(map(len, periods)), len(periods)))
    for column, sizes in zip(ranked.T, periods, strict=True):
        column[: len(sizes)] = np.sort(sizes)[::-1]
    median = np.quantile(ranked, 0.5, axis=1, method="higher")
    return median[median > 0]


def median_curve(panel: Panel) -> Curve:
    """The curve of a typical period: the black line of Fig. 2.

    >>> median_curve(Panel.from_matrix([[1, 2, 3], [4, 80, 6]]))
    Curve(x=array([2., 6.]), share=array([1. , 0.5]))
    """
    return cumulative(median_sizes(panel))
