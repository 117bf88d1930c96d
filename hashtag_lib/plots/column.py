"""A finished figure, laid out again for a journal's column."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import LogLocator

from ..panel import Source

TYPE_SIZE, SMALL_TYPE_SIZE = 7.5, 6.5  # points
# In inches: the least width of a panel, and the greatest height of a figure.
NARROWEST, TALLEST = 2.6, 8.4


def fit(figure: Figure, millimetres: float, source: Source | None = None) -> Figure:
    """The figure at this width, with its panels stacked as need be, and type of 6.5 to 7.5 points.

    It bears no stamp but "synthetic", where `source` is.

    >>> from hashtag_lib.plots import style
    >>> round(float(fit(style.canvas().figure, 89).get_figwidth()), 1)
    3.5
    """
    width = millimetres / 25.4
    panels = [ax for ax in figure.axes if ax.get_subplotspec() is not None]
    across = max(ax.get_gridspec().ncols for ax in panels)  # type: ignore[union-attr]
    if len(panels) == 1 or width / across >= NARROWEST:
        # A tall figure is tall for its rows of text, which do not shrink with it.
        height = max(
            figure.get_figheight() * width / figure.get_figwidth(), 0.7 * figure.get_figheight()
        )
    else:
        across = max(int(width // NARROWEST), 1 if len(panels) <= 4 else 2)
        down = -(-len(panels) // across)
        grid = figure.add_gridspec(down, across)
        if panels[0].get_title("left").startswith("(a)"):  # in order of letter, and the key last
            panels.sort(key=lambda ax: ax.get_title("left") or "key")
        for at, ax in enumerate(panels):
            ax.set_subplotspec(grid[at])
            if across > 1 and ax.get_xscale() == "log" and np.ptp(np.log10(ax.get_xlim())) > 2:
                ax.xaxis.set_major_locator(LogLocator(numticks=3))
            if at % across == 0:
                ax.tick_params(labelleft=True)
        height = down * 2.2
    figure.set_size_inches(width, min(height, TALLEST))

    for text in figure.findobj(Text):
        text.set_fontsize(TYPE_SIZE)
    for ax in figure.axes:
        ax.tick_params(labelsize=SMALL_TYPE_SIZE, pad=2)
        ax.xaxis.label.set_wrap(True)
    for legend in filter(None, [*figure.legends, *(ax.get_legend() for ax in figure.axes)]):
        for text in legend.findobj(Text):
            text.set_fontsize(SMALL_TYPE_SIZE)
    if source and source.synthetic:
        figure.suptitle("synthetic", x=0.995, ha="right", size=SMALL_TYPE_SIZE, color="#777777")
    return figure
