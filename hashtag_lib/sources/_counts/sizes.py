"""Sizes written with a decimal point or comma, and with or without thousands marks."""

import numpy as np
import pandas as pd

from ..._arrays import Floats
from .._files.workspace import Misread


def read_sizes(texts: pd.Index, decimal: str | None, separator: str) -> tuple[Floats, bool]:
    """The number that each text spells, or NaN, and whether the decimal mark had to be inferred.

    `separator` is that of the file's cells, if it has one.
    """
    if texts.str.fullmatch(
        r"[0-9]+" if decimal == "," else r"[0-9]+(\.([0-9][0-9]?|[0-9]{4,}))?"
    ).all():
        return _floats(texts), False
    tidy = texts if texts.str.isascii().all() else texts.str.normalize("NFKC")
    tidy = tidy.str.replace(r"[ '’]([0-9][0-9][0-9])", r"\1", regex=True)
    point, comma = _with_mark(tidy, ".", ","), _with_mark(tidy, ",", ".")
    for_point, for_comma = (
        np.sum(np.isnan(comma) & ~np.isnan(point)),
        np.sum(np.isnan(point) & ~np.isnan(comma)),
    )
    either = (point < comma) | (point > comma)
    inferred = decimal is None and not for_point and not for_comma and bool(either.any())
    if inferred:
        decimal = _likely_mark(texts[either], point[point == comma], separator)
    return comma if decimal == "," or (not decimal and for_comma > for_point) else point, inferred


def _floats(texts: pd.Index) -> Floats:
    return texts.astype("float64[pyarrow]").to_numpy(float, na_value=np.nan)


def _with_mark(texts: pd.Index, decimal: str, thousands: str) -> Floats:
    grouped = rf"[1-9][0-9]{{0,2}}(\{thousands}[0-9]{{2,3}})*\{thousands}[0-9]{{3}}"
    valid = texts.str.fullmatch(
        rf"[+-]?(({grouped}|[0-9]+)(\{decimal}[0-9]*)?|\{decimal}[0-9]+)([eE][+-]?[0-9]+)?"
    )
    return _floats(texts.where(valid).str.replace(thousands, "").str.replace(decimal, "."))


def _likely_mark(marked: pd.Index, unmarked: Floats, separator: str) -> str:
    """The decimal mark, where every size with a mark is like 1,234 or 1.234."""
    # A column with thousands marks has whole numbers too, and none of them reaches 1000. A bare
    # zero is no sign of that, since programs write it among decimals too.
    grouped = 0 < unmarked.max(initial=0) < 1000
    commas = marked.str.contains(",")
    if commas.all() and (grouped or separator == ","):
        return "."
    # Semicolons part the cells where a point marks thousands, so there it takes more evidence.
    if not commas.any() and not grouped and (separator != ";" or unmarked.any()):
        return "."
    raise Misread(
        marked[0], 'could have a decimal mark or a thousands mark. Set decimal="." or decimal=",".'
    )
