"""Sizes written with a decimal point or comma, and with or without thousands marks."""

import numpy as np
import pandas as pd

from ..._arrays import Floats
from .._files.workspace import Misread


def read_sizes(texts: pd.Index, decimal: str | None, separator: str) -> Floats:
    """The number that each text spells, or NaN. `separator` is that of the file's cells."""
    usual = r"[0-9]+" if decimal == "," else r"[0-9]+(\.([0-9][0-9]?|[0-9]{4,}))?"
    if texts.str.fullmatch(usual).all():
        return _floats(texts)
    tidy = texts if texts.str.isascii().all() else texts.str.normalize("NFKC")
    tidy = tidy.str.replace(r"[ '’]([0-9][0-9][0-9])", r"\1", regex=True)
    point, comma = _with_mark(tidy, ".", ","), _with_mark(tidy, ",", ".")
    if decimal:
        return point if decimal == "." else comma
    only_point, only_comma = np.isnan(comma) & ~np.isnan(point), np.isnan(point) & ~np.isnan(comma)
    if only_point.any() or only_comma.any():  # such as 0.5 or 1.234,5
        return comma if only_comma.sum() > only_point.sum() else point
    either = texts[(point < comma) | (point > comma)]
    if len(either) and _customary_mark(either, point[point == comma], separator) == ",":
        return comma
    return point


def _customary_mark(marked: pd.Index, unmarked: Floats, separator: str) -> str:
    """The decimal mark for sizes like 1,234: a comma beside semicolons, and otherwise a point.

    The other sizes must agree. Thousands marks come with whole numbers that stay under 1,000.
    """
    decimal, thousands = (",", ".") if separator == ";" else (".", ",")
    grouped = 0 < unmarked.max(initial=0) < 1000
    as_thousands = marked.str.contains(thousands, regex=False)
    if as_thousands.all() and (grouped or separator == ","):
        return decimal
    if not as_thousands.any() and not grouped and separator != ";":
        return decimal
    raise Misread(
        marked[0], 'could have a decimal mark or a thousands mark. Set decimal="." or decimal=",".'
    )


def _floats(texts: pd.Index) -> Floats:
    return texts.astype("float64[pyarrow]").to_numpy(float, na_value=np.nan)


def _with_mark(texts: pd.Index, decimal: str, thousands: str) -> Floats:
    grouped = rf"[1-9][0-9]{{0,2}}(\{thousands}[0-9]{{2,3}})*\{thousands}[0-9]{{3}}"
    valid = texts.str.fullmatch(
        rf"[+-]?(({grouped}|[0-9]+)(\{decimal}[0-9]*)?|\{decimal}[0-9]+)([eE][+-]?[0-9]+)?"
    )
    return _floats(texts.where(valid).str.replace(thousands, "").str.replace(decimal, "."))
