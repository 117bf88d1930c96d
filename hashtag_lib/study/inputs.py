"""Reading each input once, and handing it to the notebooks as a stored panel."""

import io
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

import hashtag_lib as hl

from ..errors import InputError
from ..panel import Panel
from ..sources.files import checksum, find
from ..sources.stored import write_panel
from ..stats.population import without
from .catalogue import Notebook
from .execution import Task
from .parameters import READING, Parameters

# Every Study obeys these, whether or not its notebook lists them.
COMMON = ("data", "start", "end", "population", "normalise", "drop", "edges", "seed", "out")
STORED_AS = {"data": "panel.parquet", "other": "other.parquet"}


class Inputs:
    def __init__(self) -> None:
        self._read: dict[tuple[Any, ...], tuple[Panel, bytes] | InputError] = {}

    def read(self, data: str, parameters: Parameters) -> tuple[Panel, bytes]:
        """The whole input, before any window, drop or normalising, and its stored form."""
        key = (data, *parameters.reading.values())
        if key not in self._read:
            try:
                panel, stored = hl.load(data, **parameters.reading), io.BytesIO()
                digest = panel.source.checksum or checksum(find(data))
                panel = replace(panel, source=replace(panel.source, checksum=digest))
                write_panel(panel, stored)
                self._read[key] = panel, stored.getvalue()
            except InputError as error:
                self._read[key] = error
        if isinstance(found := self._read[key], InputError):
            raise found
        return found

    def window(self, parameters: Parameters) -> Panel:
        whole = without(self.read(parameters.data, parameters)[0], parameters.drop)
        return parameters.window(whole)

    def task(self, notebook: Notebook, given: Mapping[str, Any]) -> Task:
        """With paths relative to the notebook, so that it runs again wherever its folder goes."""
        parameters = Parameters.among(given)
        taken = {*COMMON, *notebook.declared} - {*READING}
        values = {k: v for k, v in {**asdict(parameters), **given}.items() if k in taken}
        files = {}
        for name, file in STORED_AS.items():
            if values.get(name):
                files[file] = self.read(values[name], parameters)[1]
                values[name] = f"../{file}"
        return Task(notebook, values | {"out": ".."}, files)
