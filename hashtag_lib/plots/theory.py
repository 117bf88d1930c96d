"""Exponents from growth rates (Fig. 7)."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..intervals import Intervals
from . import style

# The lowest interval can have an exponent so negative that it would flatten the rest.
LOWEST_SHOWN = -2


@style.styled
def moments(
    curves: pd.DataFrame, table: pd.DataFrame, intervals: Intervals, ax: Axes | None = None
) -> Axes:
    """Fig. 7a: M(α), a column per interval, with a dot at each positive root in `table`."""
    ax = ax or style.canvas()
    for label, colour in zip(curves, style.interval_colours(intervals), strict=True):
        ax.plot(curves[label], color=colour, label=label)
        if table.loc[label, "alpha"] > 0:
            ax.plot(table.loc[label, "alpha"], 1, "o", color=colour, zorder=3)
    ax.axhline(1, color=style.DATA, linewidth=0.6, label="M = 1")
    dip = max(1 - curves.to_numpy().min(), 0.005)
    ax.set(xlabel="α", ylabel="M(α), the mean of bᵅ", title="(a) Moments")
    ax.set(xlim=(0, curves.index[-1]), ylim=(1 - 1.3 * dip, 1 + 2.5 * dip))
    compact = {"ncols": 4, "handlelength": 1, "columnspacing": 1, "fontsize": "small"}
    ax.figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", **compact)
    return ax


@style.styled
def roots(
    table: pd.DataFrame,
    intervals: Intervals,
    ax: Axes | None = None,
    shuffled: pd.Series | None = None,
) -> Axes:
    """Fig. 7b: the exponents of `predicted_and_measured`, and a placebo's `shuffled` roots."""
    ax = ax or style.canvas()
    at, paper = np.arange(len(table)), style.MODELS["paper"]
    positive = table["alpha"] > 0
    ax.vlines(at, table["density_low"], table["density_high"], colors=style.DATA)
    ax.plot(at, table["density"], "s", color=style.DATA, ms=4, label="Measured")
    ax.vlines(at - 0.2, table["root_low"].where(positive), table["root_high"], colors=paper)
    ax.plot(at - 0.2, table["alpha"].where(positive), "o", color=paper, label="Eq. 14")
    if not positive.all():
        zeros = table["alpha"].mask(positive)
        ax.plot(at - 0.2, zeros, "o", color=paper, mfc="white", label="No positive root")
    shown = table[["alpha", "density"]]
    if shuffled is not None:
        ax.plot(at + 0.2, shuffled, "x", color="#777777", mew=1.2, label="Eq. 14, shuffled")
        shown = shown.assign(shuffled=shuffled)
    ax.set_ylim(max(shown.min().min() - 0.6, LOWEST_SHOWN), shown.max().max() + 0.6)
    style.slanted_ticks(ax, pd.Index(intervals.labels))
    ax.set(title="(b) Exponents", xlim=(-0.6, len(table) - 0.4))
    ax.legend(loc="lower right", ncols=2, handletextpad=0.2, columnspacing=0.5, fontsize="small")
    return style.label(ax, x="{Size} x", y="Exponent α")
