"""summary.json: writing it, and telling from it what a new run may keep or replace."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import nbformat

from ..panel import Panel
from .catalogue import title_of
from .outputs import FORMAT_VERSION, json_bytes
from .parameters import SECOND_SIDE, SHARED, checked
from .results import Outcome, Section, records_in

SUMMARY = "summary.json"
# With another value of any of these, the same file is another input.
SELECTING = ("where", "sheet", "records", "tag_column", "count_column")

Summary = dict[str, Any]


def describe(window: Panel) -> Summary:
    """Where a window came from, and how it was read."""
    source = window.source
    return {
        "input": {k: getattr(source, k) for k in ("title", "checksum", "synthetic", "credit")},
        "reading": asdict(source.reading),
        "notes": source.notes,
        "window": {
            "start": window.label(0),
            "end": window.label(-1),
            "periods": window.n_periods,
            "floor": window.floor,
        },
    }


def written(about: Summary, parameters: Mapping[str, Any], sections: Sequence[Section]) -> bytes:
    """The file's content."""
    columns = parameters["tag_column"]
    if len(columns) < 2:  # the format has text or null here, and a list only for several
        parameters = {**parameters, "tag_column": columns[0] if columns else None}
    entries = {section.name: _entry(section) for section in sections}
    return json_bytes(about | {"parameters": parameters, "notebooks": entries})


def _entry(section: Section) -> Summary:
    own = {"parameters": section.parameters, "files": list(section.outcome.files)}
    return section.outcome.summary() | own


def stored(folder: Path) -> Summary | None:
    """The summary of the study in `folder`, if it holds one."""
    try:
        summary = json.loads((folder / SUMMARY).read_bytes())
    except OSError, ValueError:
        return None
    ours = isinstance(summary, dict) and {"format_version", "input", "notebooks"} <= set(summary)
    return summary if ours else None


def would_lose(folder: Path, new: Summary, rerun: Collection[str]) -> str:
    """What a run of the notebooks `rerun` could neither keep nor rightly replace, or ""."""
    old = stored(folder)
    if not old:
        return ""
    if old["format_version"] > FORMAT_VERSION:
        return "a study from a later version"
    new = json.loads(written(new, new["parameters"], []))
    if not _inputs(old) <= _inputs(new):
        return "a study of another input"
    others = {name: part for name, part in old["notebooks"].items() if name not in rerun}
    if others and _basis(old) != _basis(new):
        return f"results of {', '.join(others)} for another window, reading or version"
    if not all((folder / name).is_file() for part in others.values() for name in part["files"]):
        return f"incomplete results of {', '.join(others)}"
    return ""


def kept_sections(folder: Path, rerun: Collection[str]) -> list[Section]:
    """The other notebooks' results in `folder`, with all the parameters that each took."""
    old = stored(folder) or {"notebooks": {}}
    sections = []
    for name, part in old["notebooks"].items():
        if name not in rerun:
            files = {file: (folder / file).read_bytes() for file in part["files"]}
            notebook = nbformat.reads(files[f"notebooks/{name}.ipynb"].decode(), 4)
            outcome = Outcome(part["status"], part["message"], records_in(notebook), files)
            took = checked(part["parameters"], extra=part["parameters"])
            sections.append(Section(name, title_of(notebook, name), outcome, took, kept=True))
    return sections


def _inputs(summary: Summary) -> set[str]:
    parameters = summary["parameters"]
    found = {repr([summary["input"]["checksum"], *map(parameters.get, SELECTING)])}
    if parameters.get("other") or parameters.get("other_where"):
        other: Mapping[str, Any] = summary.get("other") or {"input": {}}
        found.add(repr([other["input"].get("checksum"), parameters.get("other_where")]))
    return found


def _basis(summary: Summary) -> list[Any]:
    """What all the notebooks of one report have in common."""
    choices = [name for name in SHARED if name not in ("data", "start", "end", *SECOND_SIDE)]
    return [summary["window"], summary["versions"], *map(summary["parameters"].get, choices)]
