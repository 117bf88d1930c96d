"""A table for the eye, and for a spreadsheet."""

import re
from numbers import Integral, Real
from typing import Any, NamedTuple

import jinja2
import numpy as np
import pandas as pd

# Without these classes, Jupyter reads the text between two $ as mathematics.
NO_MATH = "tex2jax_ignore mathjax_ignore"
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[-–+<]?(\s?[\d.,∞]+%?( \(.*\))?)?$")
_P_VALUE = re.compile(r"p\b|.*\bp$")
# Each cell carries its heading, so that a narrow page can show a row as a list.
_HTML = jinja2.Template(
    """<table class="{{ no_math }}"><thead><tr>
{% for heading in grid.headings %}
<th class="{{ kinds[loop.index0] }}">{{ heading }}</th>
{% endfor %}
</tr></thead><tbody>
{% for row in grid.rows %}
<tr>{% for cell in row %}{% if loop.index0 < grid.labels -%}
<th data-heading="{{ grid.headings[loop.index0] }}">{{ cell }}</th>{% else -%}
<td class="{{ kinds[loop.index0] }}"
 data-heading="{{ grid.headings[loop.index0] }}">
{{- cell | replace(" to ", "\xa0to\xa0") if kinds[loop.index0] == "number" else cell }}</td>
{%- endif %}{% endfor %}</tr>
{% endfor %}
</tbody></table>""",
    autoescape=True,
    trim_blocks=True,
)


class Grid(NamedTuple):
    """A table as text. The first `labels` columns name the rows."""

    headings: list[str]
    rows: list[list[str]]
    labels: int

    @classmethod
    def of(cls, table: pd.DataFrame, digits: int) -> Grid:
        """Rounded, with the columns x, x_low and x_high shown as one."""
        columns = []
        if _has_labels(table):
            for at, name in enumerate(table.index.names):
                columns.append((name or "", list(table.index.get_level_values(at).astype(str))))
        labels = len(columns)
        paired = [name for name in table if f"{name}_low" in table and f"{name}_high" in table]
        ends = {f"{name}_{end}" for name in paired for end in ("low", "high")}
        for name, values in table.items():
            whole = values.dtype.kind == "f" and name not in paired and not (values % 1).any()
            cells = [_cell(value, 0 if whole else digits, name) for value in values]
            if name in paired:
                ranges = zip(cells, table[f"{name}_low"], table[f"{name}_high"], strict=True)
                cells = [cell + _range(low, high, digits) for cell, low, high in ranges]
            if name not in ends:
                columns.append((name, cells))
        headings = [_heading(name) for name, _ in columns]
        rows = [list(row) for row in zip(*(cells for _, cells in columns), strict=True)]
        return cls(headings, rows, labels)

    def kinds(self) -> list[str]:
        """Whether each column holds a "number" or "text"."""
        return [
            "number"
            if at >= self.labels and all(_NUMBER.match(row[at]) for row in self.rows)
            else "text"
            for at in range(len(self.headings))
        ]


def table_views(table: pd.DataFrame, digits: int) -> dict[str, str]:
    """HTML and plain text, as a notebook and the report show them."""
    grid = Grid.of(table, digits)
    text = pd.DataFrame(grid.rows, columns=grid.headings).to_string(index=False)
    page = _HTML.render(grid=grid, kinds=grid.kinds(), no_math=NO_MATH)
    return {"text/html": page, "text/plain": text}


def csv_bytes(table: pd.DataFrame) -> bytes:
    """A table as a spreadsheet should see it: marked as UTF-8, and with no cell a formula."""

    def as_text(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell

    cells = np.frompyfunc(as_text, 1, 1)(table.to_numpy(object))
    safe = pd.DataFrame(cells, table.index, table.columns).rename(index=as_text, columns=as_text)
    return safe.to_csv(index=_has_labels(table), lineterminator="\r\n").encode("utf-8-sig")


def _has_labels(table: pd.DataFrame) -> bool:
    """Whether the index says more than the rows' positions."""
    return any(table.index.names) or not table.index.equals(pd.RangeIndex(len(table)))


def _heading(name: Any) -> str:
    """With a capital if it opens with a word, since p and σ are not P and Σ."""
    text = ", ".join(map(str, np.ravel(name)))
    return re.sub(r"^[a-z](?=[a-z]+\b)", lambda first: first[0].upper(), text)


def _cell(value: Any, digits: int, heading: Any = "") -> str:
    if np.ndim(value) == 0 and pd.isna(value):
        return "–"
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if not isinstance(value, Real):
        return str(value)
    number = float(value)
    if isinstance(value, Integral):
        return f"{value:,}"
    if _P_VALUE.match(str(heading)):
        return "< 0.001" if number < 0.001 else f"{number:.3f}"
    if number == 0:
        return "0"
    if np.isinf(number):
        return "∞" if number > 0 else "-∞"
    if abs(number) >= 1e15:
        return f"{number:.2e}"
    # Decimals beyond the fourth significant digit say nothing.
    whole_digits = len(f"{abs(number):.0f}")
    return f"{number:z,.{max(min(digits, 4 - whole_digits), 0)}f}"


def _range(low: float, high: float, digits: int) -> str:
    return "" if pd.isna(low) else f" ({_cell(low, digits)} to {_cell(high, digits)})"
