"""The same notebooks at many points, gathered in one table."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from hashlib import sha256
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import InputError
from ..panel import Source
from ..reading import group_name
from .execution import Task
from .grid import Grid
from .inputs import STORED_AS, Inputs
from .outputs import FORMAT_VERSION, Folder, json_bytes
from .parameters import Parameters
from .results import Outcome
from .run import Result, versions
from .tables import csv_bytes
from .workers import code_digest, execute_all
lazy from ..plots import style
lazy from ..plots.sweep import comparison

TABLE = "sweep.csv"
RESULT = "result.json"
_FOLDERS = re.compile(r"(?<![\w:/.])(?:/|[A-Z]:\\)(?:[^\s/\\]+[/\\])+")  # of an absolute path
NUMBER = ["quantity", "value", "low", "high", "status", "text"]


def sweep(grid: Grid, out: Path, scheduler: str | None = None) -> Result:
    """Run what `out` does not hold yet, and keep each notebook's result as soon as it finishes."""
    settings = [grid.fixed | point for point in grid.points]
    paths = [given[name] for given in settings for name in STORED_AS if given.get(name)]
    # The table of one input must not give way to that of another.
    subject = repr([grid.fixed.get(name) for name in ("data", "where")]).encode()
    folder, inputs = Folder(out, "sweep", paths, _digest(subject)[:12]), Inputs()
    folder.check({TABLE, *folder.written()})

    # Points that differ in nothing that a notebook takes share one place and one task.
    tasks: dict[str, Task] = {}
    places: dict[tuple[int, str], str] = {}
    sources: dict[int, Source] = {}
    spans: dict[int, str] = {}
    refused: dict[int, Outcome] = {}
    for at, given in enumerate(settings):
        try:
            window = inputs.window(Parameters.among(given))
            sources[at], spans[at] = window.source, window.span
            for notebook in grid.notebooks:
                task = Task.of(notebook, given, inputs)
                places[at, notebook.name] = place = f"points/{notebook.name}-{_fingerprint(task)}"
                tasks[place] = task
        except InputError as error:
            refused[at] = Outcome("stopped", str(error))
    if not tasks:
        raise InputError(refused[0].message)

    results = {place: kept for place in tasks if (kept := _done(folder.path / place))}
    waiting = [place for place in tasks if place not in results]
    for at, outcome in execute_all([tasks[place] for place in waiting], scheduler):
        place = waiting[at]
        results[place] = {"parameters": tasks[place].parameters, **outcome.summary()}
        # Last, because it marks the point as done.
        files = outcome.files | {RESULT: json_bytes(results[place])}
        with folder.locked():
            Folder(folder.path / place, "sweep").write(files, replace_all=True)

    names = _shown_names(paths, inputs.private)
    labels, rows, troubles = _labels(grid, names), [], []
    for at, notebook in product(labels.index, grid.notebooks):
        place = places.get((at, notebook.name), "")
        result = results[place] if place else refused[at].summary()
        result = result | {"message": _without_paths(result["message"], names)}
        about = {"point": at, "notebook": notebook.name, "folder": place}
        about |= {"source": sources[at].label if at in sources else "", "span": spans.get(at)}
        rows += [about | row for row in _rows(result)]
        if result["status"] != "done":
            label = ", ".join(f"{name} {value}" for name, value in labels.loc[at].items())
            troubles.append(
                f"Point {at} ({label}), {notebook.name} {result['status']}: {result['message']}"
            )
    columns = ["point", "notebook", *NUMBER, "source", "span", "folder"]
    numbers = pd.DataFrame(rows, columns=columns).set_index("point")
    table = pd.concat([labels.loc[numbers.index], numbers], axis=1)
    files = {TABLE: csv_bytes(table.assign(format_version=FORMAT_VERSION))}
    files |= _figures(labels, numbers, [*sources.values()])
    with folder.locked():
        folder.write(files, replace_all=True)
    reused = len(tasks) - len(waiting)
    tally = f"{len(labels)} points. Notebooks run: {len(waiting)}; reused: {reused}."
    return Result([tally, *troubles], folder.path / TABLE, bool(troubles))


def _fingerprint(task: Task) -> str:
    """Changes with the input, the parameters, the notebook, the library or its dependencies."""
    inputs = [_digest(content) for content in task.inputs.values()]
    parts = (inputs, task.parameters, task.notebook.text, code_digest(), versions())
    return sha256(repr(parts).encode()).hexdigest()[:12]


@cache
def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()


def _done(place: Path) -> dict[str, Any] | None:
    path = place / RESULT
    result = json.loads(path.read_bytes()) if path.exists() else {}
    return result if result.get("status") == "done" else None


def _rows(result: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for quantity, number in result["numbers"].items():
        if not isinstance(number["value"], int | float | None):
            number = {"text": number["value"]}
        yield {"quantity": quantity, "status": "ok", **number}
    yield from ({"status": "skipped", "text": text} for text in result["skipped"])
    if result["status"] != "done":
        yield {"status": result["status"], "text": result["message"]}


def _labels(grid: Grid, names: dict[str, str]) -> pd.DataFrame:
    """A row per point and a column per varied parameter."""

    def label(value: Any) -> Any:
        if isinstance(value, dict):
            return group_name(value)
        if isinstance(value, tuple | list):
            return f"[{', '.join(str(label(item)) for item in value)}]"
        return int(value) if isinstance(value, float) and value.is_integer() else value

    points = [
        {k: names.get(v) if k in STORED_AS else label(v) for k, v in point.items()}
        for point in grid.points
    ]
    return pd.DataFrame(points, dtype=object).fillna("default").rename_axis("point")


def _shown_names(paths: list[str], private: set[str]) -> dict[str, str]:
    """A distinct name for each input, with no user and no folder that all absolute paths share."""
    names = {path: path for path in paths}
    if absolute := [path for path in paths if Path(path).is_absolute()]:
        shared = os.path.commonpath([Path(path).parent for path in absolute])
        names |= {path: Path(path).relative_to(shared).as_posix() for path in absolute}
    hidden = [path for path in names if path in private]
    return names | {path: f"posts {number}" for number, path in enumerate(hidden, 1)}


def _without_paths(message: str, names: dict[str, str]) -> str:
    for path in sorted(names, key=len, reverse=True):
        message = message.replace(path, names[path])
    return _FOLDERS.sub("…/", message)


def _figures(labels: pd.DataFrame, numbers: pd.DataFrame, used: list[Source]) -> dict[str, bytes]:
    each = [source.title for source in used]
    if "where" in labels:  # the groups are named down the side
        each = [source.title.removesuffix(f" ({source.reading.group})") for source in used]
    titles = ", ".join(dict.fromkeys(each))
    stamp = replace(used[0], title=titles, synthetic=any(source.synthetic for source in used))
    files = {}
    for notebook, measured in numbers.dropna(subset="value").groupby("notebook"):
        figure = style.finish(comparison(labels, measured), stamp)
        for suffix, image in style.render(figure, ("png", "pdf")).items():
            files[f"figures/{notebook}.{suffix}"] = image
        if key := style.key(figure):
            files[f"figures/{notebook}.txt"] = key.encode()
    return files
