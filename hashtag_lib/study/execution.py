"""One notebook, given its parameters by papermill and run on a warm kernel.

A task and its outcome hold files by content, so a worker needs no shared disk, and nothing
reaches the user's folder until its notebook has finished.
"""

import io
import logging
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
import papermill
import pyarrow.parquet as pq
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError

from ..errors import InputError
from . import kernels
from .catalogue import Notebook, plain
from .inputs import Inputs
from .results import Ending, Outcome, records_in

# Parameters are checked before papermill sees them, and failures are reported in outcomes.
_SILENT = logging.getLogger("papermill")
_SILENT.setLevel(logging.CRITICAL)


@dataclass(frozen=True)
class Task:
    notebook: Notebook
    parameters: Mapping[str, Any]
    inputs: Mapping[str, bytes]  # files to lay beside the notebooks' folder

    @classmethod
    def of(cls, notebook: Notebook, settings: Mapping[str, Any], inputs: Inputs) -> Task:
        """`settings` take the place of what the notebook's parameters cell says."""
        return cls(notebook, *inputs.hand_over({**notebook.edits, **settings}, notebook.takes))

    @property
    def cells(self) -> int:
        """The size of its inputs, which are stored panels."""
        return sum(pq.read_metadata(io.BytesIO(file)).num_rows for file in self.inputs.values())


def execute(task: Task) -> Outcome:
    with TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        path = folder / "notebooks" / f"{task.notebook.name}.ipynb"
        path.parent.mkdir()
        path.write_text(task.notebook.text, "utf-8")
        for name, content in task.inputs.items():
            (folder / name).write_bytes(content)
        values = {name: _with_lists(value) for name, value in task.parameters.items()}
        notebook = papermill.execute_notebook(path, None, values, prepare_only=True)
        status, message = _run(notebook, path.parent)
        nbformat.write(plain(notebook.cells), path)
        made = (path for path in folder.glob("*/**/*") if path.is_file())
        files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in sorted(made)}
    return Outcome(status, message, records_in(notebook), files)


def _run(notebook: Any, folder: Path) -> tuple[Ending, str]:
    try:
        with kernels.borrowed(folder) as kernel:
            runner = NotebookClient(notebook, kernel.manager, log=_SILENT)
            runner.kc = kernel.client
            try:
                runner.execute()
            except CellExecutionError as error:  # the kernel is sound, and serves the next notebook
                if error.ename == InputError.__name__:
                    return "stopped", error.evalue
                return "failed", f"{error.ename}: {error.evalue}"
    except DeadKernelError:
        return "failed", "The kernel died. It may have run out of memory."
    except (RuntimeError, TimeoutError) as error:
        return "failed", str(error)
    return "done", ""


def _with_lists(value: Any) -> Any:
    """Papermill would write a tuple as text."""
    if isinstance(value, dict):
        return {name: _with_lists(part) for name, part in value.items()}
    return list(value) if isinstance(value, tuple) else value
