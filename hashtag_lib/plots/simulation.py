"""The model's sizes beside the data's (Figs 6 and 8)."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from .._arrays import Floats
from ..intervals import Intervals
from ..models.distribution import Distribution
from ..models.rebirth import Rebirth
from ..stats.curves import Curve
from . import style
from .distribution import curve


def grid(data: Curve) -> Floats:
    """Sizes at which to draw a model beside these data."""
    return np.geomspace(data.x[0], 3 * data.x[-1], 400)


def rebirth(found: Rebirth, ax: Axes | None = None) -> Axes:
    """The distance of Eq. 15 against λ."""
    ax = ax or style.canvas(size=(5.6, 3))
    ax.axvspan(found.low, found.high, color=style.FAINT, alpha=0.4, lw=0, label="Within noise")
    ax.plot(found.distances, color=style.MODELS["paper"])
    ax.plot(found.lam, found.distances[found.lam], "o", color=style.MODELS["paper"], label="Best")
    ax.set(xlabel="Mean size at rebirth, λ", ylabel="KS distance to the data", ylim=(0, None))
    ax.legend()
    return style.log_axes(ax, "x")


def runs(
    data: Curve, band: pd.DataFrame, alphas: pd.Series, intervals: Intervals, ax: Axes | None = None
) -> Axes:
    """The data, the runs' median and quartiles, and the slopes that Eq. 14 predicts (Fig. 6)."""
    ax = curve(data, ax, label="Data")
    blue, band = style.MODELS["paper"], band[band["upper"] > 0]
    ax.plot(band["median"].where(band["median"] > 0), color=blue, label="Simulation, median")
    ax.fill_between(
        band.index, band["lower"], band["upper"], color=blue, alpha=0.25, lw=0, label="Quartiles"
    )
    colours = style.interval_colours(intervals)
    for (low, high), alpha, colour in zip(intervals.bounds, alphas, colours, strict=True):
        ends = np.array([low, min(high, 4 * low)])
        middle = np.sqrt(ends.prod())
        line = 1.8 * data.at(middle) * (ends / middle) ** -alpha
        ax.plot(ends, line, "--", color=colour, label=f"Eq. 14: α = {alpha:.2f}")
    return _frame(ax, data, intervals)


def variants(
    data: Curve, laws: Mapping[str, Distribution], intervals: Intervals, ax: Axes | None = None
) -> Axes:
    """The data and the law of each variant of the model (Fig. 8)."""
    ax, x = curve(data, ax, label="Data", linewidth=2, zorder=3), grid(data)
    # Variants that coincide share a line, since one would hide the others.
    alike: dict[bytes, list[str]] = {}
    for name, law in laws.items():
        alike.setdefault(law.ccdf(x).round(9).tobytes() + law.status.encode(), []).append(name)
    colours = sns.color_palette("blend:#e3b505,#d55e00,#a23b72,#0072b2", len(alike))
    for names, colour in zip(alike.values(), colours, strict=True):
        law = laws[names[0]]
        shown = " = ".join(names) if len(names) < 3 else f"{names[0]} and {len(names) - 1} like it"
        doubt = re.split("[:;]", law.status)[0]
        label = shown.capitalize() + f", {doubt}" * (doubt != "ok")
        ax.plot(x, law.ccdf(x), "-" if law.status == "ok" else ":", color=colour, label=label)
    return _frame(ax, data, intervals)


def _frame(ax: Axes, data: Curve, intervals: Intervals) -> Axes:
    ax.set(xlim=(data.x[0] / 1.2, 3 * data.x[-1]), ylim=(data.share[-1] / 2, 3))
    ax.legend(loc="lower left", fontsize="small", frameon=True, edgecolor="none")
    return style.log_axes(style.mark_edges(ax, intervals))
