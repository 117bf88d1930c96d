"""The three classes of series (Fig. 1)."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from ..panel import Panel
from ..stats.classes import CLASSES, Classes
from . import style

COLOURS = dict(zip(CLASSES, ("#555555", "#0072b2", "#d55e00"), strict=True))


@style.styled
def examples(panel: Panel, classes: Classes, axes: Any = None) -> Any:
    """Fig. 1: one series of each class, on three `axes`. A missing period leaves a gap."""
    axes = style.canvas(1, 3) if axes is None else axes
    chosen = classes.examples
    for ax, letter, name in zip(axes, "abc", CLASSES, strict=True):
        ax.set_title(f"({letter}) {name.capitalize()}")
        if name not in chosen:
            untested = name == "periodic" and not classes.cycle
            why = "No cycle was tested" if untested else "No series in this class"
            ax.text(0.5, 0.5, why, ha="center", transform=ax.transAxes)
            ax.set_axis_off()
            continue
        one = panel.select(np.arange(panel.n_series) == chosen[name])
        ax.plot(panel.periods, one.matrix()[0], ".-", color=COLOURS[name])
        label = style.legible(ax, str(one.names[0]))
        # A long name would push the panels apart.
        label = textwrap.fill(label, 26 if label.isascii() else 16)
        ax.set_title(f"{ax.get_title('left')}\n{label}")
        ax.set_ylim(0, None)
        style.label(ax, x="{Period}", y="{Size} x(t)")
        style.period_axis(ax, panel.periods, ticks=5)
    return axes


@style.styled
def shares_by_size(shares: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Each class's share of the series in each interval of mean size, from `Classes.by_size`."""
    ax = ax or style.canvas()
    shares[list(CLASSES)].plot.barh(stacked=True, color=COLOURS, width=0.8, ax=ax)
    ax.set_yticks(range(len(shares)), [f"{label}, n = {n:,}" for label, n in shares.series.items()])
    ax.set_xlim(0, 1)
    style.label(ax, x="Share of {series}", y="Mean {size}")
    sns.move_legend(ax, "lower right", bbox_to_anchor=(1, 1), ncols=3, handlelength=1, title=None)
    return ax
