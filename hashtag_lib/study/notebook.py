"""A notebook's link to its study: the data that its parameters select, and its outputs."""

import html
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import display

import hashtag_lib as hl

from .._checking import refuse_unknown
from ..errors import InputError
from ..findings import Finding
from ..intervals import Intervals
from ..panel import Panel
from ..stats.population import choose, normalised, without
from ..stats.resampling import Estimate
from .outputs import Folder
from .parameters import TYPES, Parameters, assigned
from .tables import NO_MATH, csv_bytes, table_views


class Study:
    """Built from a notebook's `globals()` just after its parameters cell.

    What it shows carries a record in its metadata, from which a run assembles the report.
    """

    def __init__(self, namespace: Mapping[str, Any]) -> None:
        _refuse_misspelt(namespace.get("In", []))
        self.parameters = Parameters.among(namespace)

    def read(self, data: str) -> Panel:
        """An input, over all its periods, less the series that `drop` matches."""
        return without(hl.load(data, **self.parameters.reading), self.parameters.drop)

    @cached_property
    def whole(self) -> Panel:
        """The whole input."""
        return self.read(self.parameters.data)

    @cached_property
    def window(self) -> Panel:
        """Every series in the study's periods, as counted."""
        return self.parameters.window(self.whole)

    @cached_property
    def panel(self) -> Panel:
        """The window, normalised if asked."""
        return normalised(self.window) if self.parameters.normalise else self.window

    @cached_property
    def kept(self) -> Panel:
        """The population that the study measures."""
        return choose(self.panel, self.parameters.population, self.whole)

    @cached_property
    def intervals(self) -> Intervals:
        return Intervals.fit(self.kept, self.parameters.edges)

    def say(self, *sentences: str) -> None:
        """Show sentences computed from the data."""
        _show_text(" ".join(filter(None, sentences)), kind="remark")

    def finding(self, text: Finding | str, **numbers: Estimate | float | str | None) -> None:
        """Show a conclusion, which also goes to the report; `numbers` go to summary.json."""
        if isinstance(text, Finding):
            numbers = {**text.numbers, **numbers}
            text = text.text
        _show_text(text, kind="finding", numbers={k: _record(v) for k, v in numbers.items()})

    def figure(self, name: str, drawn: Any, caption: str, stamp: bool = True) -> None:
        """Show the figure that holds the axes `drawn`, and save it as PNG and PDF.

        Without `stamp` it is no figure of the data: it bears no title and stays out of the report.
        """
        from ..plots import style

        figure = style.finish(drawn, self.whole.source if stamp else None)
        images = style.render(figure, ("png", "pdf") if self.parameters.out else ("png",))
        self._save({f"figures/{name}.{suffix}": image for suffix, image in images.items()})
        width = round(figure.get_figwidth() * 96)
        shown = {"image/png": images["png"], "text/plain": name}
        display(shown, raw=True, metadata={"image/png": {"width": width}})
        kind = "figure" if stamp else "illustration"
        _show_text(caption, style.key(figure), kind=kind, name=name, width=width)

    def table(self, name: str, table: pd.DataFrame, caption: str, digits: int = 3) -> None:
        """Show a table rounded to `digits`, and save it in full as CSV."""
        self._save({f"tables/{name}.csv": csv_bytes(table)})
        display(table_views(table, digits), raw=True)
        _show_text(caption, kind="table", name=name)

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Where the data cannot support a step, say why and let the notebook go on."""
        try:
            yield
        except InputError as error:
            _show_text(str(error), kind="skipped")

    def _save(self, files: Mapping[str, bytes]) -> None:
        if self.parameters.out:
            Folder(self.parameters.out, "notebook", [self.parameters.data]).write(files)


def _refuse_misspelt(cells: list[str]) -> None:
    """Papermill only warns of an unknown name. Its cell follows the notebook's own parameters."""
    for at, cell in enumerate(cells):
        if cell.startswith("# Parameters\n") and at > 1:
            refuse_unknown(assigned(cell), [*TYPES, *assigned(cells[at - 1])], "parameter")


def _show_text(text: str, key: str = "", **record: Any) -> None:
    # The key depends on the installed fonts, so it stays out of the text that nbval compares.
    full = f"{text} {key}".strip()
    shown = {"text/html": f'<p class="{NO_MATH}">{html.escape(full)}</p>', "text/plain": text}
    display(shown, raw=True, metadata={"study": record | {"text": full}})


def _record(number: Any) -> dict[str, Any]:
    if isinstance(number, Estimate):
        parts = {k: getattr(number, k) for k in ("value", "low", "high", "n", "series", "status")}
    else:
        parts = {"value": number}
    plain = {name: np.asarray(part).tolist() for name, part in parts.items()}
    return {
        name: None if isinstance(part, float) and not math.isfinite(part) else part
        for name, part in plain.items()
    }
