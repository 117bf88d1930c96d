"""Reading each input once, and handing it to the notebooks as a stored panel."""

import io
from collections.abc import Mapping
from dataclasses import asdict, replace
from hashlib import sha256
from pathlib import Path
from typing import Any

import pyarrow as pa

import hashtag_lib as hl

from ..errors import InputError
from ..panel import Panel, Source
from ..sources import public, synthetic
from ..sources._files.finding import checksum, find
from ..sources.stored import write_panel
from .parameters import READING, Parameters

NAMED = (synthetic.NAME, *public.NAMES)  # which no folder of the same name stands for
STORED_AS = {"data": "panel.parquet", "other": "other.parquet"}


def locate(data: str, notebooks: Path) -> str:
    """A path in a parameters cell starts beside the notebook, or else above a folder notebooks."""
    if data in NAMED:
        return data
    above = [notebooks / ".."] if notebooks.resolve().name == "notebooks" else []
    places = (str(folder / Path(data).expanduser()) for folder in [notebooks, *above])
    return next((place for place in places if find(place)), data)


def with_checksum(source: Source, data: str) -> Source:
    return replace(source, checksum=source.checksum or checksum(find(data)))


def identity(source: Source) -> str:
    """A short mark that differs between inputs, and between groups of one input."""
    return sha256(repr((source.checksum, source.reading.where)).encode()).hexdigest()[:12]


class Inputs:
    """The inputs of one run or sweep."""

    def __init__(self) -> None:
        self._read: dict[str, tuple[Panel, bytes] | InputError] = {}
        self.private: set[str] = set()  # the paths that may hold a user's name

    def read(self, parameters: Parameters) -> tuple[Panel, bytes]:
        """The whole input, before any window, drop or normalising, and its stored form."""
        key = repr((parameters.data, parameters.reading))
        if key not in self._read:
            try:
                panel, stored = hl.load(parameters.data, **parameters.reading), io.BytesIO()
                panel = replace(panel, source=with_checksum(panel.source, parameters.data))
                write_panel(panel, stored)
                pa.default_memory_pool().release_unused()  # the kernels need it more
                if panel.source.reading.private:
                    self.private.add(parameters.data)
                self._read[key] = panel, stored.getvalue()
            except InputError as error:
                self._read[key] = error
        if isinstance(found := self._read[key], InputError):
            raise found
        return found

    def window(self, parameters: Parameters) -> Panel:
        return parameters.window(self.read(parameters)[0])

    def sides(self, parameters: Parameters) -> dict[str, Parameters]:
        """What to read as "data" and, if there is a second input or group, as "other"."""
        if not (parameters.other or parameters.other_where):
            return {"data": parameters}
        return {"data": parameters, "other": parameters.second_side(self.window(parameters))}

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
        if "other" in takes and (second := self.sides(parameters).get("other")):
            values["other"] = f"../{STORED_AS['other']}"
            values |= {"other_start": second.start, "other_end": second.end}
            files[STORED_AS["other"]] = self.read(second)[1]
        return {name: value for name, value in values.items() if name in takes}, files
