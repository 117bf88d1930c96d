"""Figures of change: two sides compared, the exponent over time, and other choices."""

from collections.abc import Sequence
from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..findings.change import SIGNS, side_names
from ..models.robustness import Robustness
from ..stats.change import Change
from ..stats.curves import cumulative
from ..stats.trend import History
from ..status import Status
from . import distribution, style

SECOND = "#d55e00"
TITLES = {
    "tail exponent": "Tail α",
    "bend": "Bend",
    "σ": "σ",
    "top root": "Eq. 14 root",
    "change": "Change in α",
}


@style.styled
def comparison(change: Change, axes: Sequence[Axes] | None = None) -> Sequence[Axes]:
    """On two axes: both sides' cumulative curves as compared, and the change in each exponent."""
    left, right = axes = style.canvas(1, 2, (8.4, 3.6)) if axes is None else axes
    looks = zip(
        change.pair, side_names(*change.pair), [style.DATA, SECOND], ["-", "--"], strict=True
    )
    for side, name, colour, dashes in looks:
        curve = cumulative(side.sizes)
        # Counting series, and not their share, shows the curves as they are compared: by rank.
        ranks = curve._replace(share=curve.share * len(side.sizes) / side.n_periods)
        label = fill(style.legible(left, name), 30, subsequent_indent=" ")
        distribution.curve(ranks, left, color=colour, linestyle=dashes, label=f" {label}")
    left.axvline(
        change.xmin, color=style.FAINT, linestyle=":", zorder=0, label=" First tail's start"
    )
    left.legend(loc="lower left", fontsize="small", frameon=True, edgecolor="none")
    scale = ", on the first side's scale" if change.pair.scaled else ""
    style.label(left, x="{Size}" + scale, y="{Series} this large, per {period}")
    left.set_title("(a) The two sides")

    rows = change.table.drop("σ").rename(columns={"difference": "value"})
    _forest(right, rows, [style.DATA] * 2 + style.interval_colours(change.intervals))
    right.axvline(0, color=style.FAINT, linewidth=0.8, zorder=0)
    right.set(title="(b) The change", xlabel="Second less first")
    right.locator_params(axis="x", nbins=5)
    return axes


@style.styled
def over_time(trend: pd.DataFrame, history: History | None = None, ax: Axes | None = None) -> Axes:
    """The exponent of each window of `trend` at its middle, and the change that `history` found."""
    ax = ax or style.canvas(size=(5.6, 3.2))
    start, end = (trend.index.get_level_values(level) for level in (0, 1))
    middle = start + (end - start) / 2
    sound = np.array([Status(status).reliable for status in trend["alpha_status"]])
    low, high = trend["alpha_low"].where(sound), trend["alpha_high"].where(sound)
    ax.fill_between(middle, low, high, color=style.FAINT, alpha=0.6, lw=0, label="95% band")
    ax.plot(middle, trend["alpha"].where(sound), "o-", ms=3, color=style.DATA, label="Window")
    if not sound.all():
        doubtful = trend["alpha"].mask(sound)
        ax.plot(middle, doubtful, "o", ms=3, color=style.DATA, mfc="white", label="Unreliable")
    if history and history.changed:
        clearest = history.comparisons[0]
        for at, label in [(clearest.earlier, "Clearest change"), (clearest.later, None)]:
            periods = history.stretches[at].periods
            ax.axvspan(periods[0], periods[-1], color=SECOND, alpha=0.12, lw=0, label=label)
    style.label(ax, x="Middle {period} of the window", y="Tail exponent α")
    style.period_axis(ax, end)
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=4, borderaxespad=0)
    return ax


@style.styled
def robustness(result: Robustness, axes: Sequence[Axes] | None = None) -> Sequence[Axes]:
    """An axes per measure and a row per choice, with the study's own choice first and coloured."""
    measures = list(next(iter(result.found.values())))
    axes = style.canvas(1, len(measures), (8.4, 3.2)) if axes is None else axes
    for ax, measure in zip(axes, measures, strict=True):
        found = {fill(choice, 12): vars(row[measure]) for choice, row in result.found.items()}
        rows = pd.DataFrame.from_dict(found, orient="index")
        _forest(ax, rows, [SECOND] + [style.DATA] * (len(rows) - 1))
        if measure in SIGNS:
            ax.axvline(0, color=style.FAINT, linewidth=0.8, zorder=0)
        ax.tick_params(labelleft=ax is axes[0])
        ax.set_title(TITLES[measure])
        ax.locator_params(axis="x", nbins=2)
    return axes


def _forest(ax: Axes, rows: pd.DataFrame, colours: Sequence[object]) -> None:
    """A point and its interval per row. An unreliable one is hollow and has no bar."""
    for at, (row, colour) in enumerate(zip(rows.itertuples(), colours, strict=True)):
        sound = Status(row.status).reliable
        if sound:
            ax.plot([row.low, row.high], [at, at], color=colour)
        ax.plot(row.value, at, "o", color=colour, mfc=colour if sound else "white", ms=4)
    ax.set_yticks(range(len(rows)), rows.index)
    ax.set_ylim(len(rows) - 0.5, -0.5)
