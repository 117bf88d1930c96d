"""A notebook's link to its study: the data that its parameters select, and its outputs."""

import ast
import html
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd

import hashtag_lib as hl

from .._checking import refuse_unknown
from ..errors import InputError
from ..findings import Finding
from ..intervals import Intervals
from ..panel import Panel
from ..stats.population import choose, normalised, without
from ..stats.resampling import Estimate
from . import _cells
from .inputs import STORED_AS, identity, locate, with_checksum
from .latex import latex_bytes
from .outputs import Folder
from .parameters import SECOND_SIDE, TYPES, Parameters
from .tables import csv_bytes, table_views
lazy from ..plots import column, style


class Study:
    """The data that a notebook's parameters select, and the way into its report.

    Once there is a Study, a cell that raises `InputError` is left out with its reason, cells that
    need its variables are skipped, and the rest of the notebook goes on.

    Parameters
    ----------
    namespace
        The notebook's `globals()`. Any variable that is named like a parameter sets it.

    Examples
    --------
    >>> study = Study({"data": "weibo-like", "start": "2021-08-05"})
    >>> study.window.n_periods, study.parameters.population
    (14, 'persistent')
    """

    def __init__(self, namespace: Mapping[str, Any]) -> None:
        _cells.watch()
        self.parameters = Parameters.among(_chosen(namespace))
        self._has_data = "data" in namespace
        if self._has_data:
            _ = self.window  # an input that cannot be read stops the notebook here

    def read(self, data: str) -> Panel:
        """An input, over all its periods, less the series that `drop` matches."""
        return without(_load(replace(self.parameters, data=data)), self.parameters.drop)

    @cached_property
    def whole(self) -> Panel:
        """The whole input."""
        return without(self._loaded, self.parameters.drop)

    @cached_property
    def window(self) -> Panel:
        """Every series in the study's periods, as counted."""
        return self.parameters.window(self._loaded)

    @cached_property
    def other(self) -> Panel | None:
        """The window to compare with, as counted. None unless an `other…` parameter is set."""
        if all(getattr(self.parameters, name) is None for name in SECOND_SIDE):
            return None
        second = self.parameters.second_side(self.window)
        same = (second.data, second.where) == (self.parameters.data, self.parameters.where)
        return second.window(self._loaded if same else _load(second))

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
        """The size intervals."""
        return Intervals.fit(self.kept, self.parameters.edges)

    def say(self, *sentences: str) -> None:
        """Show sentences computed from the data. They stay out of the report."""
        _cells.show(" ".join(filter(None, sentences)), kind="remark")

    def finding(self, text: Finding | str, **numbers: Estimate | float | str | None) -> None:
        """Show a conclusion, which also goes to the terminal, the report and summary.json.

        Parameters
        ----------
        text
            A `Finding`, or a plain sentence.
        **numbers
            Further values for summary.json and sweeps, by name.
        """
        found = text if isinstance(text, Finding) else Finding("", text)
        parts = [html.escape(found.claim), html.escape(found.test)]
        if found.question:
            parts.insert(0, f"<strong>{html.escape(found.question)}</strong>")
        if found.caution:
            parts.append(f"<em>{html.escape(found.caution)}</em>")
        numbers = {**found.numbers, **numbers}
        record = vars(found) | {
            "evidence": list(found.evidence),
            "numbers": {name: _number(value) for name, value in numbers.items()},
        }
        _cells.show(found.text, " ".join(filter(None, parts)), kind="finding", **record)

    def figure(self, name: str, drawn: Any, caption: str, stamp: bool = True) -> None:
        """Show the figure that holds the axes `drawn`, and save it as PNG and PDF.

        Without `stamp` it is no figure of the data: it bears no title and stays out of the report.
        """
        if stamp:
            style.reword(drawn, **self._words)
        source, millimetres = self.whole.source if stamp else None, self.parameters.figure_width
        if millimetres:
            figure = column.fit(style.finish(drawn, None), millimetres, source)
        else:
            figure = style.finish(drawn, source)
        images = style.render(figure, ("png", "pdf") if self.parameters.out else ("png",))
        self._save({f"figures/{name}.{suffix}": image for suffix, image in images.items()})
        width = round(figure.get_figwidth() * 96)
        shown = {"image/png": images["png"], "text/plain": name}
        _cells.output(shown, {"image/png": {"width": width}})
        # The key depends on the installed fonts, so it stays out of the text that nbval compares.
        full = f"{caption} {style.key(figure)}".strip()
        kind = "figure" if stamp else "illustration"
        _cells.show(caption, html.escape(full), kind=kind, name=name, width=width, text=full)

    def table(self, name: str, table: pd.DataFrame, caption: str, digits: int = 3) -> None:
        """Show a table rounded to `digits`, and save it so as LaTeX, and in full as CSV."""
        synthetic = self._has_data and self.whole.source.synthetic
        latex = latex_bytes(
            table, digits, name, caption + (" Synthetic data." if synthetic else "")
        )
        self._save({f"tables/{name}.csv": csv_bytes(table), f"tables/{name}.tex": latex})
        _cells.output(table_views(table, digits))
        _cells.show(caption, kind="table", name=name, digits=digits)

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Leave out a part of a cell if the data cannot support it, and go on with the cell."""
        try:
            yield
        except InputError as error:
            _cells.show_left_out(error)

    @cached_property
    def _words(self) -> dict[str, str]:
        chosen = {"size": self.parameters.size_label, "series": self.parameters.series_label}
        return style.words_of(self.whole) | {k: word for k, word in chosen.items() if word}

    @cached_property
    def _loaded(self) -> Panel:
        return _load(self.parameters)

    @cached_property
    def _folder(self) -> Folder:
        data = locate(self.parameters.data, Path())
        source = with_checksum(self._loaded.source, data)
        out = Path(str(self.parameters.out))
        stored_here = Path(data).resolve() == (out / STORED_AS["data"]).resolve()
        return Folder(out, "notebook", [data], identity(source), overwrite=stored_here)

    def _save(self, files: Mapping[str, bytes]) -> None:
        if self.parameters.out:
            self._folder.write(files)


def _load(parameters: Parameters) -> Panel:
    return hl.load(locate(parameters.data, Path()), **parameters.reading)


def _chosen(namespace: Mapping[str, Any]) -> dict[str, Any]:
    """The parameters in a notebook's namespace. IPython keeps the cells that ran in `In`."""
    cells = namespace.get("In", [])
    _refuse_misspelt(cells)
    chosen = {}
    for name in TYPES.keys() & namespace.keys():
        value = namespace[name]
        if not (callable(value) or isinstance(value, ModuleType)):
            chosen[name] = value
        else:  # an import, as of math's floor, may have hidden what an earlier cell set
            for cell in cells:
                chosen |= {k: v for k, v in _constants(cell).items() if k == name}
    return chosen


def _constants(cell: str) -> dict[str, Any]:
    """What a cell assigns in lines such as `floor = 10`."""
    found = {}
    with suppress(SyntaxError):
        for line in ast.parse(cell).body:
            if isinstance(line, ast.Assign) and isinstance(line.targets[0], ast.Name):
                with suppress(ValueError):
                    found[line.targets[0].id] = ast.literal_eval(line.value)
    return found


def _refuse_misspelt(cells: list[str]) -> None:
    """Papermill only warns of an unknown name. Its cell follows the notebook's own parameters."""
    for at, cell in enumerate(cells):
        if cell.startswith("# Parameters\n") and at > 1:
            known = [*TYPES, *_cells.assigned(cells[at - 1])]
            refuse_unknown(_cells.assigned(cell), known, "parameter")


def _number(number: Any) -> dict[str, Any]:
    """As JSON holds it, with null for a value that is not finite."""
    if isinstance(number, Estimate):
        parts = {k: getattr(number, k) for k in ("value", "low", "high", "n", "series", "status")}
    else:
        parts = {"value": number}
    plain = {name: np.asarray(part).tolist() for name, part in parts.items()}
    return {
        name: None if isinstance(part, float) and not math.isfinite(part) else part
        for name, part in plain.items()
    }
