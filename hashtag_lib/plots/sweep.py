"""A sweep's numbers, side by side."""

import math
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns

from . import style

COLUMNS = 3
MAX_LABELS = 60
MAX_KEYS = 10


@style.styled
def comparison(labels: pd.DataFrame, numbers: pd.DataFrame) -> Any:
    """A panel per quantity: the first parameter runs down the side, and the others set the colour.

    Both tables are indexed by point. `numbers` has quantity, value, low, high and status; a dot
    is hollow unless its status is "ok".
    """
    text = labels.astype(str)
    first = text.iloc[:, 0]
    # A parameter that moves with the first, as a window's end does, belongs in its label.
    side = [name for name in text if text[name].groupby(first).nunique().max() == 1]
    row, names = pd.factorize(text[side].agg(", ".join, axis=1))
    others = text.drop(columns=side)
    rest = [", ".join(f"{k} {v}" for k, v in p.items()) for _, p in others.iterrows()]
    group, keys = pd.factorize(pd.Series(rest))
    height = row + 0.6 * ((group + 0.5) / len(keys) - 0.5)
    palette = np.array(sns.color_palette("colorblind" if len(keys) <= 10 else "crest", len(keys)))

    quantities = numbers.groupby("quantity", sort=False)
    rows, columns = math.ceil(len(quantities) / COLUMNS), min(len(quantities), COLUMNS)
    ticks = range(0, len(names), math.ceil(len(names) / MAX_LABELS))
    size = (2.2 + 2.3 * columns, 0.7 + rows * (0.9 + 0.17 * max(len(ticks), 4)))
    axes = np.ravel(style.canvas(rows, columns, size))
    for ax in axes[len(quantities) :]:
        ax.remove()
    for at, (ax, (quantity, part)) in enumerate(zip(axes, quantities, strict=False)):
        y, colours = height[part.index], palette[group[part.index]]
        ax.hlines(y, part.low.astype(float), part.high.astype(float), colours, linewidth=1)
        faces = np.where((part.status == "ok").to_numpy()[:, None], colours, 1)
        ax.scatter(part.value.astype(float), y, 14, faces, edgecolors=colours, zorder=3)
        ax.set(title=style.legible(ax, str(quantity)), ylim=(len(names) - 0.5, -0.5))
        ax.locator_params(axis="x", nbins=4)
        ax.set_yticks(ticks, ["" if at % columns else style.legible(ax, names[i]) for i in ticks])
        ax.set_ylabel("" if at % columns else ", ".join(side))
    axes[0].plot([], [], "o-", color=style.DATA, ms=3.5, lw=1, label="Estimate and 95% interval")
    if (numbers.status != "ok").any():
        axes[0].plot([], [], "o", color=style.DATA, ms=3.5, mfc="white", label="With a caution")
    if 1 < len(keys) <= MAX_KEYS:
        for name, colour in zip(keys, palette, strict=True):
            axes[0].plot([], [], "o", color=colour, label=style.legible(axes[0], name))
    axes[0].figure.legend(loc="outside lower center", ncols=columns + 1)
    return axes[: len(quantities)]
