"""The model's sizes beside the data's (Figs 6 and 8), and the choice of λ."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from .._arrays import Floats
from ..errors import InputError
from ..intervals import Intervals
from ..models.rebirth import Rebirth
from ..stats.curves import Curve
from ..stats.distribution import Distribution
from ..status import Status
from . import style
from .distribution import curve

MODEL = style.MODELS["paper"]
SLOPE = "#d55e00"
VARIANTS = "#999933", "#e69f00", "#d55e00", "#cc79a7", "#009e73", "#56b4e9", MODEL
SAME_LINE = 0.02  # curves within this gap in log10 everywhere cannot be told apart


def grid(data: Curve) -> Floats:
    """Sizes at which to draw a model beside these data."""
    return np.geomspace(data.x[0], 3 * data.x[-1], 400)


@style.styled
def rebirth(found: Rebirth, ax: Axes | None = None) -> Axes:
    """The distance of Eq. 15 against λ, from a model's `rebirth`."""
    if found.distances.empty:
        raise InputError(f"There was no search for λ to draw, since λ is {found.status}.")
    ax = ax or style.canvas(size=(5.6, 3))
    ax.plot(found.distances, color=MODEL, label="Each λ")
    ax.axvline(found.lam, color=MODEL, ls=":", label="Taken")
    ax.axvspan(
        found.low, found.high, color=style.FAINT, alpha=0.4, lw=0, label="As good as the best"
    )
    style.label(ax, x="λ, the mean {size} at rebirth", y="KS distance to the data")
    ax.set_ylim(0, 1.1 * found.distances.max() or 1)
    ax.legend(loc="lower left")
    return style.log_axes(ax, "x")


@style.styled
def simulations(
    data: Curve,
    band: pd.DataFrame,
    alphas: Sequence[float],
    intervals: Intervals,
    ax: Axes | None = None,
) -> Axes:
    """Fig. 6: the data, the quartiles of simulated runs, and Eq. 14's slope in each interval.

    `band` has the columns lower, median and upper, and the sizes as its index. A slope is drawn
    flat where its root in `alphas` is not positive.
    """
    ax = curve(data, ax, label="Data")
    band = band[band["upper"] > 0]
    ax.plot(band["median"].where(band["median"] > 0), color=MODEL, label="Median of runs")
    ends = band.index, band["lower"], band["upper"]
    ax.fill_between(*ends, color=MODEL, alpha=0.25, lw=0, label="Middle half of runs")
    label: str | None = "Slope α of Eq. 14"
    for (low, high), alpha in zip(intervals.bounds, np.fmax(alphas, 0), strict=True):
        x = np.array([low, min(high, 4 * low)])
        middle = np.sqrt(low) * np.sqrt(x[1])
        simulated = np.interp(middle, band.index, band["median"], right=0)
        height = 1.8 * max(data.at(middle), data.share[-1], simulated)
        ax.plot(x, height * (x / middle) ** -alpha, "--", color=SLOPE, label=label)
        text = f"{alpha:.2f}" if alpha else "0"
        place = {"xy": (middle, height), "xytext": (0, 3), "textcoords": "offset points"}
        ax.annotate(text, color=SLOPE, fontsize="small", **place)  # type: ignore[arg-type]
        label = None
    return _frame(ax, data, intervals)


@style.styled
def variants(
    data: Curve, laws: Mapping[str, Distribution], intervals: Intervals, ax: Axes | None = None
) -> Axes:
    """Fig. 8: the data and each variant's law. Variants that coincide share a line and a label."""
    ax, x = curve(data, ax, label="Data", linewidth=2, zorder=1.9), grid(data)
    groups = _coinciding(laws, x, data.share[-1] / 2)
    colours = sns.blend_palette(VARIANTS, max(len(groups), 2))[-len(groups) :]
    for names, colour in zip(groups, colours, strict=True):
        law = laws[names[0]]
        # "Division 1 = division 2" says the same as "Division 1 = 2".
        shared = names[0].rpartition(" ")[0] + " "
        label = " = ".join([names[0].capitalize(), *(n.removeprefix(shared) for n in names[1:])])
        if not law.status.reliable:
            label += ", unsettled" if law.status == Status.NO_STATIONARY_LAW else ", unreliable"
        ax.plot(x, law.ccdf(x), "-" if law.status.reliable else ":", color=colour, label=label)
    return _frame(ax, data, intervals)


def _coinciding(laws: Mapping[str, Distribution], x: Floats, lowest: float) -> list[list[str]]:
    """The names in groups whose curves look the same at `x`, down to the share `lowest`."""
    logs = {name: np.log10(np.maximum(law.ccdf(x), lowest)) for name, law in laws.items()}
    groups: list[list[str]] = []
    for name, law in laws.items():
        for group in groups:
            gap = np.abs(logs[name] - logs[group[0]]).max()
            if gap < SAME_LINE and law.status == laws[group[0]].status:
                group.append(name)
                break
        else:
            groups.append([name])
    return groups


def _frame(ax: Axes, data: Curve, intervals: Intervals) -> Axes:
    ax.set(xlim=(data.x[0] / 1.2, 3 * data.x[-1]), ylim=(data.share[-1] / 2, 4))
    style.mark_edges(ax, intervals)
    ax.legend(loc="lower left", fontsize="small", frameon=True, edgecolor="none")
    return style.log_axes(ax)
