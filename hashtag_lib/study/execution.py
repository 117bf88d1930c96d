"""One notebook through papermill.

A task and its outcome hold files by content, so a worker needs no shared disk, and nothing
reaches the user's folder until its notebook has finished.
"""

import contextlib
import logging
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import nbformat
import papermill

from ..errors import InputError
from .catalogue import METADATA, Notebook
from .inputs import Inputs
from .kernels import Kernel
from .results import Outcome

Status = Literal["done", "stopped", "failed"]

# Parameters are checked before papermill sees them, and failures are reported in outcomes.
logging.getLogger("papermill").setLevel(logging.CRITICAL)


@dataclass(frozen=True)
class Task:
    notebook: Notebook
    parameters: Mapping[str, Any]
    inputs: Mapping[str, bytes]  # files to lay beside the notebooks' folder

    @classmethod
    def of(cls, notebook: Notebook, settings: Mapping[str, Any], inputs: Inputs) -> "Task":
        """`settings` take the place of what the notebook's parameters cell says."""
        return cls(notebook, *inputs.hand_over({**notebook.edits, **settings}, notebook.takes))


def execute(task: Task) -> Outcome:
    with TemporaryDirectory(ignore_cleanup_errors=True) as name:
        scratch = Path(name)
        folder, source = scratch / "study", scratch / "source.ipynb"
        executed = folder / "notebooks" / f"{task.notebook.name}.ipynb"
        executed.parent.mkdir(parents=True)
        source.write_text(task.notebook.text, "utf-8")
        for name, content in task.inputs.items():
            (folder / name).write_bytes(content)
        status, message = _through_papermill(source, executed, task.parameters)
        notebook = _reproducible(nbformat.read(executed if executed.exists() else source, 4))
        nbformat.write(notebook, executed)
        made = (path for path in folder.glob("*/**/*") if path.is_file())
        files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in sorted(made)}
    return Outcome(status, message, _records(notebook), files)


def _through_papermill(
    source: Path, executed: Path, parameters: Mapping[str, Any]
) -> tuple[Status, str]:
    with contextlib.closing(Kernel(source.parent)) as kernel:
        try:
            papermill.execute_notebook(
                source,
                executed,
                {k: list(v) if isinstance(v, tuple) else v for k, v in parameters.items()},
                progress_bar=False,
                request_save_on_cell_execute=False,
                km=kernel,
            )
        except papermill.PapermillExecutionError as error:
            if error.ename == InputError.__name__:
                return "stopped", error.evalue
            return "failed", f"{error.ename}: {error.evalue}"
        except RuntimeError as error:
            return "failed", f"{error}. It may have run out of memory."
    return "done", ""


def _reproducible(notebook: Any) -> Any:
    """Take out times, paths, random ids and papermill's red banners."""
    notebook = papermill.execute.remove_error_markers(notebook)
    notebook.metadata = METADATA
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        cell.metadata = {k: v for k, v in cell.metadata.items() if k == "tags" and v}
    return notebook


def _records(notebook: Any) -> list[dict[str, Any]]:
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    records = []
    for at, output in enumerate(outputs):
        if record := output.get("metadata", {}).get("study"):
            # A caption follows its table.
            table = {"html": outputs[at - 1].data["text/html"]} if record.kind == "table" else {}
            records.append({**record, **table})
    return records
