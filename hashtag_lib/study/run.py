"""One study: read the input, run the notebooks, and publish everything together."""

import platform
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..panel import Panel
from ..reading import group_name
from . import summary
from .catalogue import Notebook, settle
from .execution import Task
from .inputs import STORED_AS, Inputs, identity
from .outputs import Folder
from .parameters import SECOND_SIDE, SHARED, Parameters
from .report import report
from .results import Results, Section
from .workers import execute_all

PACKAGES = ("hashtag-study", "numpy", "scipy", "pandas", "numba", "duckdb", "pyarrow", "matplotlib")
LONGEST_NAME = 60


@dataclass(frozen=True)
class Result:
    """What the command line prints."""

    lines: list[str]
    path: Path
    failed: bool


def run(
    notebooks: Sequence[Notebook],
    given: Mapping[str, Any],
    out: Path | None = None,
    overwrite: bool = False,
    announce: Callable[[str], None] = print,
) -> Result:
    """Run `notebooks` with the checked parameters `given`, and publish the results.

    Other notebooks' results for the same data stay in the report. Results that could not stay are
    replaced only with `overwrite`. A failed run goes to `out`/failed, and replaces nothing.
    """
    given = settle(notebooks, given)
    parameters, inputs = Parameters.among(given), Inputs()
    paths = list(filter(None, (parameters.data, parameters.other)))
    Folder(out or "results", "run", paths).check([])
    sides = inputs.sides(parameters)
    windows = {name: inputs.window(side) for name, side in sides.items()}
    for window in windows.values():
        announce(
            "\n".join([repr(window), *window.source.reading.lines(), *window.source.notes, ""])
        )

    settings = {**asdict(parameters), **given}
    del settings["out"]
    for name in filter(settings.get, sides):
        # Results get passed on, so they name neither the folders above an input nor a user.
        settings[name] = "posts" if settings[name] in inputs.private else Path(settings[name]).name
    about = summary.describe(windows["data"]) | {"parameters": settings, "versions": versions()}
    about["other"] = summary.describe(windows["other"]) if "other" in windows else None
    stored = {STORED_AS[name]: inputs.read(side)[1] for name, side in sides.items()}
    names = [notebook.name for notebook in notebooks]
    expected = ["report.html", summary.SUMMARY, *stored, *(f"notebooks/{n}.ipynb" for n in names)]

    def destination() -> Folder:
        for path in [out] if out else _numbered(settings["data"], parameters):
            lost = "" if overwrite else summary.would_lose(path, about, names)
            if not lost:
                folder = Folder(path, "run", paths, identity(windows["data"].source), overwrite)
                folder.check({*expected, *folder.written()})
                return folder
        raise InputError(
            f"Nothing was written, because {out} holds {lost}. "
            "Choose another folder with --out, or add --replace."
        )

    folder = destination()  # so that a refusal comes before the work
    sections = _run_all(notebooks, given, inputs, settings)
    if any(section.outcome.status == "failed" for section in sections):
        failed = Folder(folder.path / "failed", "run", paths)
        with failed.locked():
            return _publish(failed, windows["data"], about, sections, stored)
    while True:
        with folder.locked():
            # Another run may have finished here in the meantime.
            if (free := destination()).path == folder.path:
                sections += [] if overwrite else summary.kept_sections(folder.path, names)
                return _publish(folder, windows["data"], about, sections, stored)
        folder = free


@cache
def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in PACKAGES}


def _numbered(data: str, parameters: Parameters) -> Iterator[Path]:
    """results/NAME, results/NAME-2 and so on, named for the input and its groups."""
    groups = [group_name(where) for where in (parameters.where, parameters.other_where) if where]
    words = [re.sub(r"[^\w-]+", "", Path(data).stem), *re.findall(r"\w+", " vs ".join(groups))]
    name = "-".join(words)[:LONGEST_NAME] or "data"
    yield Path("results", name)
    yield from (Path("results", f"{name}-{number}") for number in count(2))


def _run_all(
    notebooks: Sequence[Notebook],
    given: Mapping[str, Any],
    inputs: Inputs,
    settings: Mapping[str, Any],
) -> list[Section]:
    """A section for each notebook, with the parameters that it took, those of the data apart."""
    # The later notebooks are the slower ones, so they start first.
    tasks = [Task.of(notebook, given, inputs) for notebook in reversed(notebooks)]
    sections = []
    for at, outcome in execute_all(tasks):
        notebook = tasks[at].notebook
        values = {**settings, **{k: v for k, v in notebook.edits.items() if k not in given}}
        own = notebook.takes - ({*SHARED} - {*SECOND_SIDE})
        took = {name: value for name, value in values.items() if name in own}
        sections.append(Section(notebook.name, notebook.title, outcome, took))
    return sections


def _publish(
    folder: Folder,
    window: Panel,
    about: summary.Summary,
    sections: Sequence[Section],
    stored: Mapping[str, bytes],
) -> Result:
    sections = sorted(sections, key=lambda section: section.name)
    settings, own = _agreed(about["parameters"], sections)
    files = dict(stored)
    for section in sections:
        files |= section.outcome.files
    files[summary.SUMMARY] = summary.written(about, settings, sections)
    pages, lines = report(Results(window, settings, about["versions"], own))
    folder.write(files | pages, replace_all=True)
    failed = any(section.outcome.status == "failed" for section in sections)
    return Result(lines, folder.path / "report.html", failed)


def _agreed(
    settings: Mapping[str, Any], sections: Sequence[Section]
) -> tuple[dict[str, Any], list[Section]]:
    """The study's parameters, and the sections with only those in which they differ from them."""
    agreed = dict(settings)
    for name in dict.fromkeys(name for section in sections for name in section.parameters):
        first, *rest = (part.parameters[name] for part in sections if name in part.parameters)
        if all(value == first for value in rest) and name not in SECOND_SIDE:
            agreed[name] = first

    def differences(section: Section) -> Section:
        own = {k: v for k, v in section.parameters.items() if v != agreed.get(k)}
        return replace(section, parameters=own)

    return agreed, [differences(section) for section in sections]
