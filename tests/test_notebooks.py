"""The committed notebooks as files. `make test` also runs each under nbval."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import jupytext
import nbformat
import pytest
from click.testing import CliRunner
from papermill.cli import papermill

from hashtag_lib.study._cells import assigned
from hashtag_lib.study.catalogue import HOME, NOT_OF_ONE_STUDY, Notebook
from hashtag_lib.study.execution import Task, execute
from hashtag_lib.study.parameters import COMMON, SHARED, TYPES
from tests.panels import from_the_model

SCRIPTS = sorted(HOME.glob("notebooks/*.py"))
each_notebook = pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.stem)


def is_parameters(cell):
    return "parameters" in cell.metadata.get("tags", [])


@each_notebook
def test_each_pair_is_in_sync(script):
    def inputs(path):
        return [(c.cell_type, c.source, is_parameters(c)) for c in jupytext.read(path).cells]

    assert inputs(script) == inputs(script.with_suffix(".ipynb")), "run make notebooks"


@each_notebook
def test_each_notebook_is_stored_with_clean_outputs(script):
    """nbval passes any cell that was never run."""
    cells = nbformat.read(script.with_suffix(".ipynb"), 4).cells
    code = [cell for cell in cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    outputs = [output for cell in code for output in cell.outputs]
    assert not [o for o in outputs if o.output_type == "error" or o.get("name") == "stderr"]
    shown = "\n".join(o.get("text") or o.data["text/plain"] for o in outputs)
    assert re.search(r"\d\.\d\d", shown)
    assert not re.search(rf" at 0x|{re.escape(str(Path.home()))}/|/tmp/", shown)


def parameters_read(code):
    """The attributes taken from `study.parameters`, or from any variable that stands for it."""
    nodes = list(ast.walk(ast.parse(code)))
    holders = {"study.parameters"}
    for node in (node for node in nodes if isinstance(node, ast.Assign)):
        sides = (getattr(side, "elts", [side]) for side in (node.targets[0], node.value))
        for name, value in zip(*sides, strict=False):
            if ast.unparse(value) in holders:
                holders.add(ast.unparse(name))
    attributes = (node for node in nodes if isinstance(node, ast.Attribute))
    return {node.attr for node in attributes if ast.unparse(node.value) in holders}


def test_a_parameter_is_seen_however_it_is_read():
    code = "f(study.parameters.lam)\nasked, fit = study.parameters, 1\ng(asked.runs, fit.xmin)"
    assert parameters_read(code) == {"lam", "runs"}


@each_notebook
def test_each_notebook_declares_its_own_parameters_at_their_defaults(script):
    code = [cell.source for cell in jupytext.read(script).cells if cell.cell_type == "code"]
    notebook, rest = Notebook.read(script), "\n".join(code[1:])
    assert assigned(code[0]) == list(notebook.declared)
    assert set(notebook.declared) <= set(TYPES)
    if script.stem not in NOT_OF_ONE_STUDY:
        assert notebook.edits == {}

    read = parameters_read(rest) & set(TYPES)
    assert read <= {*SHARED, *COMMON, *notebook.declared}
    assert set(notebook.declared) <= {*SHARED, *COMMON, *read}, "declared, but never read"
    # Running the Study cell again would take such a variable for a parameter.
    assert set(assigned(rest)) & set(TYPES) <= {"seed"}


@each_notebook
def test_each_notebook_imports_no_machinery(script):
    assert not re.search(
        r"^from hashtag_lib\S*\._|^from .* import _", script.read_text("utf-8"), re.M
    )


def test_a_changed_number_fails_nbval(tmp_path):
    notebook = nbformat.read(HOME / "notebooks/03_distribution.ipynb", 4)
    at, output = next(
        (at, output)
        for at, cell in enumerate(notebook.cells)
        for output in cell.get("outputs", [])
        if re.search(r"\.\d", output.get("data", {}).get("text/plain", ""))
    )
    del notebook.cells[at + 1 :]
    text = output.data["text/plain"]
    output.data["text/plain"] = re.sub(r"\.(\d)", lambda m: f".{9 - int(m[1])}", text, count=1)
    nbformat.write(notebook, tmp_path / "changed.ipynb")
    command = [sys.executable, "-m", "pytest", "-q", "--nbval", "--nbval-current-env"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert re.search(r"1 failed, \d+ passed", result.stdout)
    assert "mismatch 'text/plain'" in result.stdout


def test_plain_papermill_runs_a_notebook(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    from_the_model(0, 200, 8).counts.rename_axis("tag").to_csv("counts.csv")
    parameters = "-p data counts.csv -p edges [1,8] -p out out"
    arguments = [str(HOME / "notebooks/04_growth.ipynb"), "o.ipynb", *parameters.split()]
    assert CliRunner().invoke(papermill, arguments).exit_code == 0
    assert "[8, ∞)" in Path("o.ipynb").read_text("utf-8")
    assert list(tmp_path.glob("out/figures/fig4_*.pdf"))


def test_a_notebook_refuses_a_misspelt_parameter_of_which_papermill_only_warns():
    outcome = execute(Task(Notebook.read(HOME / "notebooks/04_growth.py"), {"edgs": [1, 8]}, {}))
    assert outcome.status == "stopped"
    assert "Did you mean 'edges'?" in outcome.message
