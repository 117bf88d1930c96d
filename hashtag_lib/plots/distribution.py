"""Cumulative curves and their exponents (Figs 2 and 3)."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ..intervals import Intervals
from ..stats.curves import Curve
from ..status import Status
from . import style

GUIDE = "#d55e00"
# Curves that differ by less than this share are drawn as one.
COINCIDE = 0.02


@style.styled
def curve(curve: Curve, ax: Axes | None = None, **line: Any) -> Axes:
    """One curve of P(X ≥ x) on logarithmic axes; `line` goes to Matplotlib's `plot`."""
    ax = ax or style.canvas()
    line = {"color": style.DATA, "drawstyle": "steps-pre"} | line
    ax.plot(*curve, **line)
    ax.set(xscale="log", yscale="log")
    style.label(ax, x="{Size} x", y="Share of {series} with x or more")
    return style.log_axes(ax)


@style.styled
def periods(
    curves: Sequence[Curve], median: Curve, guides: Mapping[str, Curve], ax: Axes | None = None
) -> Axes:
    """Fig. 2: each period's curve, their median, and dashed `guides` by their labels."""
    ax = ax or style.canvas()
    colours = sns.color_palette("crest", len(curves))
    names = {len(curves) - 1: "Last period", 0: "First period"}
    for at, (one, colour) in enumerate(zip(curves, colours, strict=True)):
        ax.step(*one, color=colour, linewidth=0.6, alpha=0.7, label=names.get(at))
    curve(median, ax, label="Median", linewidth=1.8)
    for label, guide in guides.items():
        ax.plot(*guide, color=GUIDE, linestyle="--", label=label, scaley=False)
    ax.legend(loc="lower left")
    return ax


@style.styled
def slopes(
    median: Curve,
    lines: Sequence[Curve],
    table: pd.DataFrame,
    intervals: Intervals,
    ax: Axes | None = None,
) -> Axes:
    """Fig. 3: the median curve, and the line fitted to it in each interval."""
    ax = curve(median, ax, linewidth=1, label="Median curve")
    colours = style.interval_colours(intervals)
    for line, colour, (name, slope) in zip(lines, colours, table.median_slope.items(), strict=True):
        if len(line.x):
            ax.plot(*line, "--", color=colour, linewidth=2.2, label=f"{name}: slope {slope:z.2f}")
    style.mark_edges(ax, intervals)
    ax.legend(loc="lower left", frameon=True, framealpha=0.9, edgecolor="none")
    return ax


@style.styled
def by_start(table: pd.DataFrame, start: float, papers: float, ax: Axes | None = None) -> Axes:
    """The tail exponent against its start, with the headline's `start` and the paper's marked."""
    ax = _exponent_in_band(table, "Tail exponent", ax)
    ax.axvline(start, color=GUIDE, linestyle="--", label="The headline's start")
    if table.index[0] <= papers <= table.index[-1] and papers != start:
        ax.axvline(papers, color=style.MODELS["paper"], linestyle="-.", label="The paper's, 100")
    style.label(ax, x="Start of the tail, in {size}", y="Tail exponent α")
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2)
    return style.log_axes(ax, "x")


@style.styled
def local_exponent(
    smooth: pd.DataFrame, table: pd.DataFrame, intervals: Intervals, ax: Axes | None = None
) -> Axes:
    """The smooth exponent in its band, and each interval's exponent with its error bar."""
    ax = _exponent_in_band(smooth, "Near each size", ax)
    colours = style.interval_colours(intervals)
    for row, (low, high), colour in zip(table.itertuples(), intervals.bounds, colours, strict=True):
        if Status(row.status).reliable:
            high = high if np.isfinite(high) else max(smooth.index[-1], 2 * low)
            ax.plot([low, high], [row.density] * 2, color=colour, linewidth=2)
            ax.plot([np.sqrt(low * high)] * 2, [row.density_low, row.density_high], color=colour)
    ax.plot([], [], "+", color=colours[-1], markersize=10, label="In an interval, ±95%")
    style.label(ax, x="{Size} x", y="Exponent α of the density")
    ax.legend()
    return style.log_axes(ax, "x")


@style.styled
def rivals(tail: Curve, laws: Mapping[str, Curve], ax: Axes | None = None) -> Axes:
    """The tail's own curve, and that of each law fitted to it."""
    ax = curve(tail, ax, label="Data", color=style.FAINT, linewidth=4)
    dashes = ["-", "--", ":", "-.", (0, (5, 1)), (0, (1, 3))]
    colours = [style.DATA, *sns.color_palette()]
    drawn: list[Line2D] = []
    for (name, law), dash, colour in zip(laws.items(), dashes, colours, strict=False):
        same = [line for line in drawn if np.allclose(line.get_ydata(), law.share, COINCIDE, 0)]
        if same:
            same[0].set_label(f"{same[0].get_label()}\n= {name}")
        else:
            drawn += ax.plot(*law, linestyle=dash, color=colour, label=name, scaley=False)
    style.label(ax, y="Share of the tail with x or more")
    ax.legend(loc="lower left")
    return ax


def _exponent_in_band(table: pd.DataFrame, label: str, ax: Axes | None) -> Axes:
    ax = ax or style.canvas()
    sure = [Status(status).reliable for status in table.status]
    ax.plot(table.alpha.where(sure), color=style.DATA, label=label)
    band: dict[str, Any] = {"color": style.FAINT, "alpha": 0.5, "linewidth": 0, "label": "95% band"}
    ax.fill_between(table.index, table.low, table.high, sure, **band)
    if not all(sure):
        ax.plot(table.alpha, ":", color=style.DATA, label="Too few series")
    return ax
