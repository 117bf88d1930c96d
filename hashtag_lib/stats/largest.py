"""The few series at the top, and what the tail looks like without them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .._seeds import Seed, whole_seed
from ..findings import change as words
from ..findings.change import direction
from ..intervals import Intervals
from ..panel import Panel
from ..status import Status
from .exponents import bend, bend_start, knee_of
from .resampling import Estimate

FEW = 10


def largest(panel: Panel, xmin: float) -> pd.Index:
    """The FEW series that weigh most in the tail's likelihood, by their sum of ln(x / xmin)."""
    weight = np.bincount(panel.series, np.log(panel.sizes / xmin).clip(0), panel.n_series)
    order = np.argsort(-weight, kind="stable")[:FEW]
    return panel.names[order[weight[order] > 0]]


def leave_out(panel: Panel, names: pd.Index, knee: float) -> tuple[Panel, float]:
    """The panel without `names`, and the size up to which its tail is still complete.

    Any power law bends down once its largest series are gone. A fit that ends where their sizes
    begin does not mistake that for a bend.
    """
    gone = panel.names.isin(names)
    rest, theirs = panel.select(~gone), panel.sizes[gone[panel.series] & (panel.sizes >= knee)]
    if not len(theirs) or not rest.n_series:
        return rest, np.inf
    # Past the usual size of the largest series left there may be a gap, where the others were.
    usual = pd.Series(rest.sizes).groupby(rest.series).quantile(0.25).max()
    return rest, float(min(np.quantile(theirs, 0.1), usual))


def bend_until(panel: Panel, xmin: float, knee: float, end: float, seed: int) -> Estimate:
    """The bend of a tail that is complete up to `end`, if enough of it lies past the knee."""
    if not panel.n_series or end < 1.5 * knee:
        return Estimate.none(Status.NO_SLOPE)
    return bend(panel, xmin, knee, seed, end)


@dataclass(frozen=True, eq=False)
class Trace:
    """The bend with every series, and `without` the largest, which are `names`."""

    bend: Estimate
    without: Estimate
    names: list[str]

    @property
    def traced(self) -> bool:
        """Whether the other series show under half of the bend, and are enough to tell."""
        whole, rest = self.bend.value, self.without
        if direction(rest) in (np.sign(whole), None):
            return False
        if whole > 0:
            # A tail that steepens gradually shows less of it in the second, shorter fit.
            return bool(rest.high < whole / 2)
        # A flattening that is itself clear of zero needs less from the second fit.
        ruled_out = 1.5 * whole if direction(self.bend) else whole
        return bool(rest.low > ruled_out and rest.value > whole / 2)

    @property
    def verdict(self) -> str:
        return words.largest_series(self).text

    def __repr__(self) -> str:
        return self.verdict


def trace_bend(panel: Panel, xmin: float | None = None, seed: Seed = 0) -> Trace:
    """Does the bend in the tail come from its ten largest series?

    Parameters
    ----------
    panel
        The series that the study counts.
    xmin
        Where the bend is measured from; by default as in `exponents.bend`.

    Returns
    -------
    Trace

    Examples
    --------
    >>> zipf = 20 / ((np.arange(2000) + 0.5) / 2000)
    >>> zipf[:10] *= 100
    >>> trace_bend(Panel.from_matrix(zipf[:, None], floor=20), xmin=100).traced
    True
    """
    xmin, seed = bend_start(panel, xmin), whole_seed(seed)
    knee, names = knee_of(panel, xmin), largest(panel, xmin)
    rest, end = leave_out(panel, names, knee)
    without = bend_until(rest, xmin, knee, end, seed)
    return Trace(bend(panel, xmin, knee, seed), without, list(map(str, names)))


def dominant(panel: Panel, intervals: Intervals) -> pd.DataFrame:
    """For the upper half of the intervals, the ten series with the most sizes in each.

    Parameters
    ----------
    panel, intervals
        The series that the study counts, and its size intervals.

    Returns
    -------
    DataFrame
        How many `series` reach each interval, the `names` of the ten, and their `share` of its
        sizes.

    Examples
    --------
    >>> panel = Panel.from_matrix([[90, 80], [9, 70], [1, 2]], ["cats", "dogs", "eels"])
    >>> dominant(panel, Intervals((1, 64)))["names"].tolist()
    ['cats, dogs']
    """
    which, rows = intervals.index(panel.sizes), {}
    for i in range(len(intervals) // 2, len(intervals)):
        sizes = pd.Series(panel.sizes[which == i]).groupby(panel.series[which == i])
        ranked = sizes.agg(["size", "sum"]).sort_values(["size", "sum"], ascending=False)
        share = ranked["size"].iloc[:FEW].sum() / max(ranked["size"].sum(), 1)
        names = ", ".join(map(str, panel.names[ranked.index[:FEW]]))
        rows[intervals.labels[i]] = {"series": len(ranked), "share": share, "names": names}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("interval")
