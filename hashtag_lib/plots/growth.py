"""Growth rates: the tent (Fig. 4), and its change with size (Fig. 5)."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator

from ..intervals import Intervals
from ..stats.laplace import LaplaceFit
from ..status import Status
from . import style

RATE = "Growth rate b"
DENSITY = "Density of log₁₀ b"


@style.styled
def tent(fit: LaplaceFit, ax: Axes | None = None) -> Axes:
    """Fig. 4: the density of log growth from `fit_laplace`, with Eq. 2 and its rivals."""
    ax = ax or style.canvas()
    ax.plot(fit.observed, "s", color=style.DATA, mfc="none", ms=4, label="Data")
    ax.plot(fit.fitted["Laplace"], color=style.MODELS["paper"], label="Laplace")
    ax.plot(fit.fitted["asymmetric Laplace"], "--", color="#d55e00", label="Asymmetric")
    ax.plot(fit.fitted["normal"], ":", color="#777777", label="Normal")
    ax.set(xlabel=RATE, ylabel=DENSITY, ylim=(fit.observed.min() / 3, fit.observed.max() * 3))
    style.log_axes(ax).legend(loc="upper right", fontsize="small", handlelength=1.5)
    return ax


@style.styled
def size_dependence(
    shapes: dict[str, list[pd.Series]], table: pd.DataFrame, intervals: Intervals, axes: Any = None
) -> Any:
    """Fig. 5 from `shapes_by_size` and `by_size`, on eight axes, the last being the legend."""
    if axes is None:
        figure = style.canvas(size=(8.4, 7.6)).figure
        figure.clear()
        named = figure.subplot_mosaic("aak;bde;cfg", width_ratios=[1.3, 1, 1])
        axes = [named[letter] for letter in "abcdefgk"]
    density, shrinking, growing, *measures, key = axes
    looks: list[dict[str, Any]] = [
        {"color": colour, "marker": style.MARKERS[i % len(style.MARKERS)], "ms": 5.5}
        for i, colour in enumerate(style.interval_colours(intervals))
    ]

    for i, look in enumerate(looks):
        density.plot(shapes["density"][i], linewidth=0.7, **look | {"ms": 3.5})
        shrinking.plot(shapes["shrinking"][i], color=look["color"], drawstyle="steps-post")
        growing.plot(shapes["growing"][i], color=look["color"], drawstyle="steps-post")
    for ax, title, label in (
        (density, "(a) All moves", DENSITY),
        (shrinking, "(b) Falls", "P(≤ b)"),
        (growing, "(c) Rises", "P(≥ b)"),
    ):
        ax.set(title=title, xlabel=RATE, ylabel=label)
        _log_axes_or_note(ax, "xy")

    panels = {
        "σ shrinking": ("(d) Falls", "σ of log₁₀ b"),
        "β": ("(e) Falls", "Exponent β"),
        "σ growing": ("(f) Rises", "σ of log₁₀ b"),
        "γ₁": ("(g) Rises", "Exponent γ₁"),
    }
    for ax, (name, (title, label)) in zip(measures, panels.items(), strict=True):
        _against_size(table.loc[name], looks, ax).set(title=title, ylabel=label)

    handles = [Line2D([], [], **look) for look in looks]
    handles.append(Line2D([], [], color=style.DATA, marker="|", ms=9, mew=1.2, linestyle=""))
    handles.append(Line2D([], [], color=style.DATA, marker="o", mfc="white", linestyle=""))
    labels = [*intervals.labels, "95% interval", "Unreliable"]
    key.legend(handles, labels, title="x(t)", loc="center", labelspacing=0.25)
    key.set_axis_off()
    return axes


def _against_size(rows: pd.DataFrame, looks: list[dict[str, Any]], ax: Axes) -> Axes:
    sizes = rows["median size"]
    for size, row, look in zip(sizes, rows.itertuples(), looks, strict=True):
        if Status(row.status).reliable:
            ax.plot([size] * 3, [row.low, row.value, row.high], markevery=[1], **look)
        elif pd.notna(row.value):
            ax.plot(size, row.value, mfc="white", mew=0.7, **look)
    if ax.get_ylim()[1] > 3 * rows["value"].max() > 0:  # one wide interval would flatten the rest
        ax.set_ylim(0, 3 * rows["value"].max())
    ax.set(xscale="log", xlim=(sizes.min() / 2, sizes.max() * 2))
    _log_axes_or_note(ax, "x")
    return style.label(ax, x="{Size} x(t)")


def _log_axes_or_note(ax: Axes, which: str) -> None:
    if not any(np.size(line.get_xydata()) for line in ax.lines):
        ax.tick_params(which="both", length=0, labelleft=False, labelbottom=False)
        ax.text(0.5, 0.5, "Too few\ngrowth rates", ha="center", va="center", transform=ax.transAxes)
        return
    style.log_axes(ax, which)
    # These panels are too narrow for the usual ticks.
    low, high = ax.get_xlim()
    if high > 30 * low:
        ax.xaxis.set_major_locator(LogLocator(numticks=4))
