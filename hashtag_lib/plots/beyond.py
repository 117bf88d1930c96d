"""Beyond the paper: the parts of growth, and the forecast of one series."""

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ..stats.growth_parts import GrowthParts
from . import style

PARTS = {
    "counting": ("Counting noise", style.FAINT),
    "passing": ("Passes", "#f0b96b"),
    "lasting": ("Lasts", "#5b9bd0"),
}
PAST_SHOWN = 60


@style.styled
def parts(found: GrowthParts, ax: Axes | None = None) -> Axes:
    """The variance of growth against the lag, over its three fitted parts, from `growth_parts`."""
    ax, table = ax or style.canvas(), found.by_lag
    shown = [name for name in PARTS if table[name].any()]
    labels, colours = zip(*(PARTS[name] for name in shown), strict=True)
    ax.stackplot(table.index, table[shown].T, labels=labels, colors=colours)
    ax.plot(table["measured"], "o", color=style.DATA, label="Measured")
    ax.set_ylim(0, 1.1 * ax.get_ylim()[1])
    if_lasting = table["measured"].iloc[0] * table.index
    ax.plot(table.index, if_lasting, "--", color=style.DATA, label="If all of it lasted")
    ax.xaxis.set_major_locator(MaxNLocator(7, integer=True))
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)
    return style.label(ax, x="Lag k, in {periods}", y="Variance of log₁₀ growth")


@style.styled
def fan(
    past: pd.Series,
    quantiles: pd.DataFrame,
    floor: float,
    model: str = "memory",
    ax: Axes | None = None,
) -> Axes:
    """A series and its forecast against the date, with silence drawn at the floor.

    Parameters
    ----------
    past, quantiles
        From `Forecast.past` and `Forecast.quantiles`.
    floor
        The panel's floor.
    model
        The model's name, which sets the colour.
    ax
        The axes to draw on; by default a new figure's.
    """
    ax, colour = ax or style.canvas(), style.MODELS.get(model, style.MODELS["memory"])
    shown = past.clip(lower=floor).iloc[-PAST_SHOWN:]
    ax.plot(shown, color=style.DATA, marker=".", label="Observed")
    bands = quantiles.clip(lower=floor).set_axis(_following(past.index, len(quantiles)))
    levels = list(bands.columns)
    tints = sns.light_palette(colour, len(levels) // 2 + 3)[1:]
    for low, high, tint in zip(levels[: len(levels) // 2], levels[::-1], tints, strict=False):
        label = f"{high - low:.0%} interval"
        ax.fill_between(bands.index, bands[low], bands[high], color=tint, label=label)
    ax.plot(bands[0.5], color=colour, marker=".", label="Median")
    ax.set_title(style.legible(ax, str(past.name)))
    style.period_axis(ax, past.index, ticks=8)
    style.label(ax, x=None if isinstance(past.index, pd.DatetimeIndex) else "{Period}", y="{Size}")
    ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.16), ncols=3)
    return style.log_axes(ax, "y")


def _following(periods: pd.Index, count: int) -> pd.Index:
    """The dates or numbers of the next `count` periods."""
    alone = pd.Timedelta(days=1) if isinstance(periods, pd.DatetimeIndex) else 1
    step = periods[-1] - periods[-2] if len(periods) > 1 else alone
    if isinstance(step, pd.Timedelta) and step.days >= 28 and periods[-1].day == periods[-2].day:
        step = pd.DateOffset(months=round(step.days / 30.44))  # months differ in length
    return pd.Index([periods[-1] + step * ahead for ahead in range(1, count + 1)])
