"""Volume over time, and the effect of the every-period filter."""

from typing import Any

from matplotlib.ticker import StrMethodFormatter

from ..panel import Panel
from ..stats import census
from . import style

KEPT = style.MODELS["paper"]
TROUBLE = "#d55e00"


@style.styled
def volume(whole: Panel, window: Panel, axes: Any = None) -> Any:
    """The total size and the number of series that an input records in each period.

    The window is shaded, and periods that were left out are marked. `axes` is a pair.
    """
    axes = style.canvas(2, 1, size=(8.4, 4.6)) if axes is None else axes
    periods, inside = census.by_period(whole), census.by_period(window)
    periods.loc[inside.index, "usable"] = inside["usable"]  # a window judges its own periods
    left_out = periods[~periods["usable"]].fillna(0)
    dots = 5 if len(periods) < 100 else 2
    for ax, column, label in zip(axes, periods, ["Total {size}", "{Series} listed"], strict=False):
        ax.plot(periods[column], ".-", color=style.DATA, lw=0.9, ms=dots, label="As recorded")
        ax.axvspan(*window.periods[[0, -1]], color=KEPT, alpha=0.1, lw=0, label="Window")
        if len(left_out):
            ax.plot(left_out[column], "x", color=TROUBLE, clip_on=False, label="Left out")
        ax.set_ylim(0, 1.1 * periods[column].max())
        ax.yaxis.set_major_formatter(StrMethodFormatter("{x:,.12g}"))
        style.label(ax, y=label)
        style.period_axis(ax, periods.index, ticks=8)
    axes[0].legend(ncols=3, loc="lower left", bbox_to_anchor=(0, 1), borderaxespad=0)
    axes[0].tick_params(labelbottom=False)
    axes[0].xaxis.offsetText.set_visible(False)
    style.label(axes[1], x="{Period}")
    return axes


@style.styled
def every_period_filter(window: Panel, axes: Any = None) -> Any:
    """The series left as periods are added, and the share kept at each size. `axes` is a pair."""
    left, right = axes = style.canvas(1, 2) if axes is None else axes
    survivors, by_size = census.survivors(window), census.kept_by_size(window)
    left.plot(survivors, ".-", color=KEPT)
    left.set(title="(a) By length of window", ylim=(0, 1.05 * max(survivors.max(), 1)))
    left.locator_params(integer=True)
    left.yaxis.set_major_formatter(StrMethodFormatter("{x:,.12g}"))
    style.label(left, x="{Periods} from the start", y="{Series} never absent")
    bars = right.barh(by_size.index, by_size["percent"], color=KEPT)
    counts = [f"{row.kept:,} of {row.series:,}" for row in by_size.itertuples()]
    right.bar_label(bars, counts, padding=3, size="small")
    right.set(title="(b) By size", xlim=(0, 150), xticks=range(0, 101, 25))
    style.label(right, x="Never absent (%)", y="Mean {size} when present")
    return axes
