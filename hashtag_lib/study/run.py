"""One study: read the input, run the notebooks, and publish everything together."""

import platform
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ..errors import InputError
from .catalogue import Notebook, settle
from .execution import Task
from .inputs import STORED_AS, Inputs
from .outputs import Folder, json_bytes
from .parameters import Parameters
from .report import report
from .results import Results, Section
from .workers import execute_all

PACKAGES = ("hashtag-study", "numpy", "scipy", "pandas", "numba", "duckdb", "pyarrow", "matplotlib")


@dataclass(frozen=True)
class Result:
    """What the command line prints."""

    lines: list[str]
    path: Path
    failed: bool


def run(notebooks: Sequence[Notebook], given: Mapping[str, Any], out: Path | None = None) -> Result:
    """`given` holds checked parameters. A failed run goes to `out`/failed, and replaces nothing."""
    given = settle(notebooks, given)
    parameters, inputs = Parameters.among(given), Inputs()
    out = out or Path("results", re.sub(r"[^\w-]+", "", Path(parameters.data).stem) or "data")
    sources = list(filter(None, (parameters.data, parameters.other)))
    folder = Folder(out, "run", sources)
    names = [f"notebooks/{notebook.name}.ipynb" for notebook in notebooks]
    folder.check({"report.html", "summary.json", STORED_AS["data"], *names, *folder.written()})

    window = inputs.window(parameters)
    # The later notebooks are the slower ones, so they start first.
    tasks = [Task.of(notebook, given, inputs) for notebook in reversed(notebooks)]
    finished = {tasks[at].notebook.name: outcome for at, outcome in execute_all(tasks)}
    outcomes = {notebook.name: finished[notebook.name] for notebook in notebooks}
    if all(outcome.status == "stopped" and not outcome.records for outcome in outcomes.values()):
        raise InputError(outcomes[notebooks[0].name].message)

    files = {name: content for task in tasks for name, content in task.inputs.items()}
    for outcome in outcomes.values():
        files |= outcome.files
    source, settings = window.source, {**asdict(parameters), **given}
    del settings["out"]
    # Results get passed on, and the folders on the way to the input are nobody else's business.
    settings |= {name: Path(settings[name]).name for name in STORED_AS if settings[name]}
    about = {
        "input": {k: getattr(source, k) for k in ("title", "checksum", "synthetic", "credit")},
        "window": {"start": window.label(0), "end": window.label(-1), "periods": window.n_periods},
        "parameters": settings,
        "versions": versions(),
    }
    sections = [
        Section(
            n.name, n.title, outcomes[n.name], {k: v for k, v in n.edits.items() if k not in given}
        )
        for n in notebooks
    ]
    entries = {s.name: s.outcome.summary() | {"parameters": s.parameters} for s in sections}
    files["summary.json"] = json_bytes(about | {"notebooks": entries})
    pages, lines = report(Results(window, settings, versions(), sections))
    files |= pages

    failed = any(outcome.status == "failed" for outcome in outcomes.values())
    if failed:
        folder = Folder(out / "failed", "run", sources)
    folder.write(files, replace_all=True)
    return Result([repr(window), *lines], folder.path / "report.html", failed)


@cache
def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in PACKAGES}
