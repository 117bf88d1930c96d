"""The look that every figure shares, and the words on its axes.

Nothing here changes Matplotlib's settings for longer than one call.
"""

import io
import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, partial, wraps
from typing import Any
from weakref import WeakKeyDictionary

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from .._checking import refuse_unknown
from ..intervals import Intervals
from ..panel import Panel, Source
from . import _small_font

DATA = "#222222"
FAINT = "#b8b8b8"
MODELS = {
    "Gibrat": "#999933",
    "paper": "#0072b2",
    "balanced": "#009e73",
    "memory": "#d55e00",
    "own curve": "#777777",
    "moving average": "#cc79a7",
}
MARKERS = "osD^vPX"
FONT = "DejaVu Sans"
DPI = 160
LONGEST_NAME = 60
PLAIN_WORDS = {"size": "size", "series": "series", "period": "period", "periods": "periods"}
LOOK: dict[str, Any] = {
    **sns.axes_style("ticks"),
    **sns.plotting_context("paper"),
    "axes.prop_cycle": plt.cycler(color=sns.color_palette("colorblind")),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "figure.constrained_layout.use": True,
    "font.family": [FONT],
    "legend.frameon": False,
}


_TEMPLATES: WeakKeyDictionary[Text, str] = WeakKeyDictionary()
_NAMES: WeakKeyDictionary[Any, set[str]] = WeakKeyDictionary()  # that need care, by figure
_NUMBERED: WeakKeyDictionary[Any, list[str]] = WeakKeyDictionary()
_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def styled[**Arguments, Drawn](plot: Callable[Arguments, Drawn]) -> Callable[Arguments, Drawn]:
    """Decorate a plot function, so that it draws in our look and changes no setting for others."""

    @wraps(plot)
    def in_style(*arguments: Arguments.args, **options: Arguments.kwargs) -> Drawn:
        # A tag may hold $. Labels use Unicode for symbols, which also draws faster.
        with _settings(LOOK | {"text.parse_math": False}):
            drawn = plot(*arguments, **options)
        for figure in list(_NAMES):
            _set_names(figure)
        return drawn

    return in_style


def canvas(rows: int = 1, columns: int = 1, size: tuple[float, float] | None = None) -> Any:
    """The axes of a new figure, as `plt.subplots` gives them. `size` is in inches."""
    size = size or ((5.6, 3.8) if rows == columns == 1 else (8.4, 0.4 + 2.7 * rows))
    with _settings(LOOK):
        return plt.subplots(rows, columns, figsize=size)[1]


def label(ax: Axes, x: str | None = None, y: str | None = None) -> Axes:
    """Label axes with templates, which `reword` can put into the data's own words.

    The fields are {size}, {series}, {period} and {periods}, or {Size} and so on for a capital.

    >>> ax = label(canvas(), x="{Size} x(t)", y="Share of {series}")
    >>> ax.get_xlabel()
    'Size x(t)'
    >>> reword(ax, size="revenue", series="firms").get_ylabel()
    'Share of firms'
    """
    for axis, template in ((ax.xaxis, x), (ax.yaxis, y)):
        if template is not None:
            _TEMPLATES[axis.label] = template
            axis.set_label_text(_filled(template, PLAIN_WORDS))
    return ax


def reword[Drawn](drawn: Drawn, **words: str) -> Drawn:
    """Put the axis labels of the figure that holds the axes `drawn` into other words.

    Parameters
    ----------
    drawn
        What a plot function returned.
    **words
        Any of `size` ("posts"), `series` (a plural: "hashtags"), `period` ("day") and `periods`.
        `words_of` gives a panel's own.
    """
    refuse_unknown(words, PLAIN_WORDS, "word")
    figure = _figure_of(drawn)
    for ax in figure.axes:
        for text in (ax.xaxis.label, ax.yaxis.label):
            template = _TEMPLATES.get(text, "")
            if used := {name: word for name, word in words.items() if name in template.lower()}:
                drawable = {name: legible(ax, word) for name, word in used.items()}
                text.set(text=_filled(template, PLAIN_WORDS | drawable), parse_math=False)
    _set_names(figure)
    return drawn


def words_of(panel: Panel) -> dict[str, str]:
    """The words in which a panel's input speaks of it, for `reword`."""
    reading = panel.source.reading
    words = {"size": reading.size_word, "series": reading.series_word}
    if panel.step.isalpha():  # not a multiple such as "30 days"
        words |= {"period": panel.step, "periods": f"{panel.step}s"}
    return words


def log_axes(ax: Axes, which: str = "xy") -> Axes:
    """Make axes logarithmic, labelled all with plain values or all with powers. Draw first."""
    for name in which:
        axis = getattr(ax, f"{name}axis")
        if axis.get_data_interval()[1] <= 0 and getattr(ax, f"get_autoscale{name}_on")():
            ax.set(**{f"{name}lim": (1, 10)})  # nothing was drawn that such an axis could show
        ax.set(**{f"{name}scale": "log"})
        low, high = sorted(axis.get_view_interval())
        rounds = LogLocator(subs=(1, 2, 5) if high < 200 * low else (1,), numticks=9)
        axis.set_major_locator(rounds if high > 5 * low else MaxNLocator(4, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(FuncFormatter(partial(_tick_text, axis)))
        axis.set_minor_locator(NullLocator())
    return ax


def period_axis(ax: Axes, periods: pd.Index, ticks: int = 6) -> None:
    """Label the x axis with at most about `ticks` dates or whole numbers."""
    if isinstance(periods, pd.DatetimeIndex):
        dates = AutoDateLocator(minticks=2, maxticks=ticks)
        ax.xaxis.set(major_locator=dates, major_formatter=ConciseDateFormatter(dates))
    else:
        ax.xaxis.set_major_locator(MaxNLocator(ticks - 1, integer=True))


def slanted_ticks(ax: Axes, labels: pd.Index) -> None:
    """Label x = 0, 1, 2, ... with text too long to stand side by side."""
    ax.set_xticks(range(len(labels)), labels, rotation=30, ha="right", rotation_mode="anchor")


def interval_colours(intervals: Intervals) -> list[tuple[float, float, float]]:
    """One colour per interval, from cool for small sizes to warm for large ones."""
    return sns.blend_palette(
        ["#4b2991", "#2a7fc1", "#1aa68a", "#8fb024", "#e89b0c", "#d6402b", "#8c1145"],
        max(len(intervals), 2),
    )[: len(intervals)]


def mark_edges(ax: Axes, intervals: Intervals) -> Axes:
    """Draw the edges between the intervals, with one entry for a legend."""
    for at, edge in enumerate(intervals.edges[1:]):
        name = None if at else "Interval edges"
        ax.axvline(edge, color=FAINT, linewidth=0.6, linestyle="--", zorder=0, label=name)
    return ax


def legible(ax: Axes, name: str) -> str:
    """The text to draw on `ax` for a user's name.

    That is the name itself where installed fonts cover it, and otherwise a number such as "[1]",
    which `key` explains.
    """
    figure = _figure_of(ax)
    if None in map(_family_with, name) or len(name) > LONGEST_NAME:
        numbered = _NUMBERED.setdefault(figure, [])
        if name not in numbered:
            numbered.append(name)
        return f"[{numbered.index(name) + 1}]"
    if "$" in name or _families(name) != [FONT]:
        _NAMES.setdefault(figure, set()).add(name)
    return name


def key(figure: Figure) -> str:
    """A sentence for the caption, naming whatever `legible` had to number."""
    return " ".join(f"[{i}] is {name}." for i, name in enumerate(_NUMBERED.get(figure, []), 1))


def finish(drawn: Any, source: Source | None) -> Figure:
    """Stamp the data's name on the figure that holds the axes `drawn`, and release it."""
    figure = _figure_of(drawn)
    if source:
        title = legible(figure.axes[0], source.title)
        stamp = f"{title}{' (synthetic data)' if source.synthetic else ''}"
        figure.suptitle(stamp, x=0.995, ha="right", size=7, color="#777777")
    _set_names(figure)
    plt.close(figure)
    return figure


def render(figure: Figure, formats: Sequence[str]) -> dict[str, bytes]:
    """The figure in each format, laid out once, and the same bytes for the same figure."""
    # Type 42 fonts cannot hold the outlines of most CJK fonts.
    plain = _families("".join(_NAMES.get(figure, ""))) == [FONT]
    saving = {"figure.constrained_layout.use": False, "pdf.fonttype": 42 if plain else 3}
    images = {}
    with _settings(LOOK | saving):
        figure.set_dpi(DPI)  # the width of text depends on it
        # Left to itself, savefig would lay out and draw the figure a second time for each format.
        if engine := figure.get_layout_engine():
            engine.execute(figure)
        figure.set_layout_engine(None)
        for name in formats:
            image = io.BytesIO()
            if name == "pdf":
                with _small_font.in_use(figure, FONT):
                    figure.savefig(image, format=name, dpi=DPI, metadata={"CreationDate": None})
            else:
                figure.savefig(image, format=name, dpi=DPI)
            images[name] = image.getvalue()
    return images


@contextmanager
def _settings(settings: dict[Any, Any]) -> Iterator[None]:
    # Matplotlib's own rc_context would also undo what a notebook's backend sets as it loads.
    before = {name: plt.rcParams[name] for name in settings}
    plt.rcParams.update(settings)
    try:
        yield
    finally:
        plt.rcParams.update(before)


def _figure_of(drawn: Any) -> Any:
    return np.ravel(drawn)[0].get_figure(root=True)


def _filled(template: str, words: Mapping[str, str]) -> str:
    capitals = {name.capitalize(): word[:1].upper() + word[1:] for name, word in words.items()}
    return template.format(**words, **capitals)


def _set_names(figure: Figure) -> None:
    """Give each text that holds a user's name the fonts that it needs, and keep $ as it is."""
    if names := _NAMES.get(figure):
        for ax in figure.axes:  # tick labels get their text when asked for
            ax.get_xticklabels()
            ax.get_yticklabels()
        for text in figure.findobj(Text):
            if any(name.lower() in text.get_text().lower() for name in names):
                text.set(parse_math=False, fontfamily=_families(text.get_text()))


def _families(text: str) -> list[str]:
    return [FONT, *sorted(filter(None, {*map(_family_with, text)} - {FONT}))]


@cache
def _family_with(character: str) -> str | None:
    # A fallback font with no bold face is no news to the reader.
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)
    installed = {font.name for font in font_manager.fontManager.ttflist if font.weight == 400}
    # Matplotlib's Last Resort font has a placeholder box for every character.
    real = [name for name in installed if not name.startswith(("Last Resort", "cm"))]
    # Simplified Chinese forms come first, since most such names are Weibo's.
    ranked = sorted(real, key=lambda name: ("Sans" not in name, "SC" not in name, name))
    for family in [FONT, *ranked]:
        path = font_manager.findfont(font_manager.FontProperties(family=[family]))
        if font_manager.get_font(path).get_char_index(ord(character)):
            return family
    return None


def _tick_text(axis: Axis, value: float, _position: int | None) -> str:
    low, high = sorted(axis.get_view_interval())
    if low > 1e-4 and high < 1e5:
        return f"{value:,g}"
    mantissa, power = f"{value:.3e}".split("e")
    mantissa = f"{float(mantissa):g}"
    return f"{'' if mantissa == '1' else mantissa + '×'}10{str(int(power)).translate(_SUPERSCRIPT)}"
