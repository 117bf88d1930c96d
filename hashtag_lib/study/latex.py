"""A table as a LaTeX float that needs no package, and in which any name stays text."""

import re
import unicodedata

import pandas as pd

from .tables import Grid

# About this many characters fit on a line of a two-column page, in \footnotesize.
COLUMN, PAGE = 48, 115
_SYMBOLS = {
    **{sign: f"\\{sign}" for sign in "#$%&_{}"},
    # A row that began with [ or * would be taken as an option of the line break before it.
    **{sign: f"{{{sign}}}" for sign in "[*-'"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "−": "$-$",
    "∞": r"$\infty$",
    "≥": r"$\geq$",
    "≤": r"$\leq$",
    "⟨": r"$\langle$",
    "⟩": r"$\rangle$",
    "Δ": r"$\Delta$",
    **{letter: f"$\\{unicodedata.name(letter).split()[-1].lower()}$" for letter in "αβγμσφτρ"},
    "λ": r"$\lambda$",
    **{digit: f"$_{at}$" for at, digit in enumerate("₀₁₂₃₄₅₆₇₈₉")},
}
# What pdfLaTeX can set as it stands.
_PLAIN = re.compile(r"[ -~À-ÏÑ-Ýß-ïñ-ýÿ–—‘’“”…±²³]")


def latex_bytes(table: pd.DataFrame, digits: int, name: str, caption: str) -> bytes:
    """The table within one column where it fits, and otherwise across the page."""
    grid = Grid.of(table, digits)
    lengths = [
        max(map(_width, column)) + 2 for column in zip(grid.headings, *grid.rows, strict=True)
    ]
    environment = "table" if sum(lengths) <= COLUMN else "table*"
    if sum(lengths) <= PAGE:
        layout = "".join("r" if kind == "number" else "l" for kind in grid.kinds())
        start = ""
    else:
        layout, start = _wrapping_columns(grid), r"\raggedright "

    def line(cells: list[str]) -> str:
        return " & ".join(start + _cell(cell) for cell in cells) + r" \tabularnewline"

    lines = [
        rf"\begin{{{environment}}}",
        r"\centering\footnotesize\setlength{\tabcolsep}{4pt}",
        rf"\caption{{{escaped(caption)}}}",
        rf"\label{{tab:{re.sub('[^A-Za-z0-9]+', '-', name)}}}",
        rf"\smallskip\begin{{tabular}}{{{layout}}}",
        r"\hline",
        line(grid.headings),
        r"\hline",
        *map(line, grid.rows),
        r"\hline",
        r"\end{tabular}",
        rf"\end{{{environment}}}",
    ]
    return "\n".join([*lines, ""]).encode()


def escaped(text: str) -> str:
    r"""LaTeX that prints `text`. Other scripts need XeLaTeX or LuaLaTeX, or show as code points.

    >>> print(escaped("50%_off"))
    50\%\_off
    """

    def character(sign: str) -> str:
        if sign in _SYMBOLS or _PLAIN.match(sign):
            return _SYMBOLS.get(sign, sign)
        if not sign.isprintable():
            return " "
        return rf"\ifdefined\Umathcode {sign}\else{{[U+{ord(sign):04X}]}}\fi\allowbreak{{}}"

    return "".join(map(character, text))


def _width(text: str) -> int:
    """In characters, of which a code point takes ten."""
    return sum(1 if sign in _SYMBOLS or _PLAIN.match(sign) else 10 for sign in text)


def _cell(text: str) -> str:
    return escaped(re.sub(r"(?<![^ (])-(?=[\d∞])", "−", text))


def _wrapping_columns(grid: Grid) -> str:
    """Paragraph columns that share the line. Each gets its longest word, and a part of the rest."""
    needs = []
    for heading, *cells in zip(grid.headings, *grid.rows, strict=True):
        longest_word = max(map(_width, " ".join([heading, *cells]).split()), default=0)
        needs.append(2 + max(min(longest_word, 20), 0.6 * min(max(map(len, cells), default=0), 60)))
    return "".join(
        rf"p{{\dimexpr{need / sum(needs) - 0.001:.3f}\linewidth-2\tabcolsep\relax}}"
        for need in needs
    )
