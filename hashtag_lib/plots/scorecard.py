"""Which model gets which fact."""

from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from . import style
lazy from ..models.scorecard import Scorecard

GETS, MISSES = "#0072b2", "#d55e00"


@style.styled
def facts(card: Scorecard, ax: Axes | None = None) -> Axes:
    """A mark for each fact and each model or control: whether it gets the fact, or how it misses.

    Parameters
    ----------
    card
        What `hl.scorecard` returned.
    ax
        Where to draw; by default in a new figure.

    Returns
    -------
    Axes
    """
    misses = card.misses
    n_facts, n_columns = misses.shape
    ax = ax or style.canvas(size=(2.6 + 0.8 * n_columns, 1.2 + 0.19 * n_facts))
    for label, flags, marker, colour in [
        ("gets it", card.passed, "o", GETS),
        ("too high", misses > 1, "^", MISSES),
        ("too low", misses < -1, "v", MISSES),
        ("no value", misses.isna(), "x", MISSES),
    ]:
        rows, columns = np.nonzero(flags.to_numpy())
        if len(rows):
            fill = colour if marker == "o" else "none"
            ax.plot(columns, rows, marker, color=colour, markerfacecolor=fill, label=label)
    groups = card.groups.to_numpy()
    between = np.flatnonzero(groups[1:] != groups[:-1]) + 0.5
    ax.hlines(between, -0.5, n_columns - 0.5, color=style.FAINT, linewidth=0.5)
    ax.axvline(1.5, color=style.FAINT, linewidth=0.5)  # the controls stand apart from the models

    names = [style.legible(ax, name).replace(" ", "\n") for name in misses.columns]
    headings = [f"{name}\n{share:.0%}" for name, share in zip(names, card.shares, strict=True)]
    ax.set_xticks(range(n_columns), headings)
    ax.set_yticks(range(n_facts), [style.legible(ax, f) for f in misses.index])
    ax.set(xlim=(-0.5, n_columns - 0.5), ylim=(n_facts - 0.5, -0.5))
    ax.tick_params(length=0, labeltop=True, labelbottom=False)
    ax.spines[:].set_visible(False)
    ax.legend(loc="upper right", bbox_to_anchor=(1, 0), ncols=4, columnspacing=0.8, handlelength=1)
    return ax


@style.styled
def shares(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """The share of facts that each model and control gets, on each of several data sets.

    Parameters
    ----------
    table
        A row per data set, which is its card's `shares`.
    ax
        Where to draw; by default in a new figure.

    Returns
    -------
    Axes
    """
    ax = ax or style.canvas(size=(5.6, 1.1 + 0.36 * len(table)))
    rows = np.arange(len(table))
    ax.barh(rows, table["other half"], 0.7, color="#e3e3e3", label="the data's other half")
    others = table.drop(columns="other half")
    # Each marker has a height of its own, so that equal shares do not hide one another.
    offsets = np.linspace(-0.2, 0.2, others.shape[1])
    for name, offset, marker in zip(others, offsets, cycle(style.MARKERS), strict=False):
        colour = style.DATA if name == "shuffled" else style.MODELS.get(name)
        ax.plot(others[name], rows + offset, marker, color=colour, label=style.legible(ax, name))
    ax.set_yticks(rows, [style.legible(ax, name) for name in table.index])
    ax.set(xlim=(0, 1.02), ylim=(len(table) - 0.5, -0.5), xlabel="Share of facts")
    ax.xaxis.set_major_formatter("{x:.0%}")
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=5, columnspacing=1, handlelength=1)
    return ax
