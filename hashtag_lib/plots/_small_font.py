"""A small copy of the font, for PDFs.

A PDF embeds the letters that it uses. Picking them from the 6,000 of DejaVu Sans takes longer than
drawing the figure, so it is done once, and each figure picks from the few that labels need.
"""

import atexit
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from string import printable
from tempfile import TemporaryDirectory

from fontTools import subset
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont
from matplotlib.text import Text

LETTERS = frozenset(printable + "αβγδλμσΔ⁰¹²³⁴⁵⁶⁷⁸⁹⁻₀₁₂×÷±·–−≥≤∞≈→’…")


@contextmanager
def in_use(figure: Figure, family: str) -> Iterator[None]:
    """Set in the small copy each text that is in the plain face of `family` and needs no more."""
    plain = findfont(family)
    fonts = [
        text.get_fontproperties()
        for text in figure.findobj(Text)
        if text.get_text()
        and LETTERS.issuperset(text.get_text())
        and findfont(text.get_fontproperties()) == plain
    ]
    for font in fonts:
        font.set_file(_copy_of(plain))
    try:
        yield
    finally:
        for font in fonts:
            font.set_file(None)


@cache
def _copy_of(font_file: str) -> Path:
    options = subset.Options(layout_features=["kern"], glyph_names=True, notdef_outline=True)
    options.drop_tables += ["FFTM", "GSUB", "MATH"]
    subsetter = subset.Subsetter(options)
    subsetter.populate(text="".join(LETTERS))
    folder = TemporaryDirectory(ignore_cleanup_errors=True)
    atexit.register(folder.cleanup)
    path = Path(folder.name, "small.ttf")
    with subset.load_font(font_file, options) as font:
        subsetter.subset(font)
        font.save(path)
    return path
