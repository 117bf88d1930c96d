"""Reading each input once, and handing it to the notebooks as a stored panel."""

import io
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import hashtag_lib as hl

from ..errors import InputError
from ..panel import Panel
from ..sources import public, synthetic
from ..sources.files import checksum, find
from ..sources.stored import write_panel
from ..stats.population import without
from .parameters import READING, Parameters

STORED_AS = {"data": "panel.parquet", "other": "other.parquet"}


def is_named(data: str) -> bool:
    return data in (synthetic.NAME, *public.NAMES)


def locate(data: str, notebooks: Path) -> str:
    """A path in a parameters cell starts beside the notebook, or else above a folder notebooks."""
    if is_named(data):
        return data
    folders = [notebooks, notebooks / ".."] if notebooks.resolve().name == "notebooks" else []
    places = (str(folder / Path(data).expanduser()) for folder in folders or [notebooks])
    return next((place for place in places if find(place)), data)


class Inputs:
    """The inputs of one run or sweep."""

    def __init__(self) -> None:
        self._read: dict[str, tuple[Panel, bytes] | InputError] = {}

    def read(self, parameters: Parameters) -> tuple[Panel, bytes]:
        """The whole input, before any window, drop or normalising, and its stored form."""
        key = repr((parameters.data, parameters.reading))
        if key not in self._read:
            try:
                panel, stored = hl.load(parameters.data, **parameters.reading), io.BytesIO()
                digest = panel.source.checksum or checksum(find(parameters.data))
                panel = replace(panel, source=replace(panel.source, checksum=digest))
                write_panel(panel, stored)
                self._read[key] = panel, stored.getvalue()
            except InputError as error:
                self._read[key] = error
        if isinstance(found := self._read[key], InputError):
            raise found
        return found

    def window(self, parameters: Parameters) -> Panel:
        return parameters.window(without(self.read(parameters)[0], parameters.drop))

    def hand_over(
        self, settings: Mapping[str, Any], takes: set[str]
    ) -> tuple[dict[str, Any], dict[str, bytes]]:
        """The values for a notebook that `takes` these parameters, and the files that they name.

        Paths are relative to the notebook, so that it runs again wherever its folder goes.
        """
        parameters = Parameters.among(settings)
        values = {**asdict(parameters), **settings, "out": ".."}
        # The reading options have done their work, and a stored panel would refuse them.
        values |= {name: getattr(Parameters, name) for name in (*READING, "other_where")}
        values["data"] = f"../{STORED_AS['data']}"
        files = {STORED_AS["data"]: self.read(parameters)[1]}
        if "other" in takes and (parameters.other or parameters.other_where):
            second = parameters.second_side(self.window(parameters))
            values["other"] = f"../{STORED_AS['other']}"
            values |= {"other_start": second.start, "other_end": second.end}
            files[STORED_AS["other"]] = self.read(second)[1]
        return {name: value for name, value in values.items() if name in takes}, files
