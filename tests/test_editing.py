"""Editing the notebooks: in JupyterLab, in a checkout and in a folder made by `init`."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx
import jupytext
import nbformat
import pytest

from hashtag_lib.study.catalogue import HOME, Notebook
from hashtag_lib.study.execution import Task, execute
from scripts.execute_notebooks import rebuild
from tests.stand_ins import TOTAL, call, counts, notebook, wait_for

PAGE = "notebooks/04_growth.ipynb"


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@contextmanager
def jupyter_lab(command):
    """A client of the contents of the server that `command` starts, on the loopback address."""
    program, *arguments = shlex.split(command)
    assert Path(program).name == "jupyter"
    home = Path("jupyter-home").resolve()
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR")
    private = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"]
    with subprocess.Popen(
        [Path(sys.executable).with_name("jupyter"), *arguments, *private],
        env=os.environ | dict.fromkeys(folders, str(home)),
        stderr=subprocess.DEVNULL,
    ) as server:
        try:
            wait_for(lambda: list(home.glob("jpserver-*-open.html")))
            about = json.loads(next(home.glob("jpserver-*.json")).read_text())
            with httpx.Client(
                base_url=f"http://127.0.0.1:{about['port']}/api/contents/",
                headers={"Authorization": f"token {about['token']}"},
                timeout=60,
                trust_env=False,
            ) as client:
                yield client
        finally:
            server.kill()


def edit(client, change):
    content = nbformat.from_dict(client.get(PAGE).raise_for_status().json()["content"])
    change(content.cells)
    client.put(PAGE, json={"type": "notebook", "content": content}).raise_for_status()


def test_saving_under_make_lab_changes_the_script_and_nothing_else_in_it():
    for name in ("Makefile", "pyproject.toml", "requirements.txt"):
        shutil.copy(HOME / name, name)
    shutil.copytree(HOME / "notebooks", "notebooks")
    script = Path(PAGE).with_suffix(".py")
    script.touch()
    before = script.read_text("utf-8")
    command = subprocess.check_output(["make", "-ns", "lab"], text=True).splitlines()[-1]
    with jupyter_lab(command) as client:
        edit(client, lambda cells: cells.append(nbformat.v4.new_code_cell("mine = 1")))
    assert script.read_text("utf-8") == f"{before}\n# %%\nmine = 1\n"


def test_in_a_folder_made_by_init_a_saved_edit_reaches_the_script_and_the_run():
    def change(cells):
        parameters = next(cell for cell in cells if "parameters" in cell.metadata.get("tags", []))
        parameters.source += '\ndata = "counts.csv"\nseed = 7'
        opening = next(at for at, cell in enumerate(cells) if "hl.Study" in cell.source)
        cells[opening + 1 :] = [nbformat.v4.new_code_cell(TOTAL)]

    advice = call("init", "mine").stdout
    counts("mine/counts.csv")
    with jupyter_lab(advice.partition(":")[2].partition("(")[0]) as client:
        edit(client, change)
    assert "seed = 7" in Path("mine", PAGE).with_suffix(".py").read_text("utf-8")
    assert call("run", "--notebooks", "mine/notebooks", "--only", 4).exit_code == 0
    summary = json.loads(Path("results/counts/summary.json").read_bytes())
    assert summary["notebooks"]["04_growth"]["numbers"] == {"total": {"value": 907}}
    assert (summary["parameters"]["data"], summary["parameters"]["seed"]) == ("counts.csv", 7)


def test_make_notebooks_never_overwrites_a_newer_edit():
    notebook("01_sum", "print(1 + 1)")
    script, paired = Path("edited/01_sum.py"), Path("edited/01_sum.ipynb")
    script.write_text(script.read_text().replace('data = "weibo-like"', "seed = 0"))
    assert rebuild([script]) == []
    edited = jupytext.read(paired)
    assert edited.cells[-1].outputs[0].text == "2\n"

    edited.cells[-1].source = "print(2 + 2)"
    nbformat.write(edited, paired)
    os.utime(script, (0, 0))
    assert "holds a newer edit" in rebuild([script])[0]
    assert nbformat.read(paired, 4) == edited


def test_progress_in_a_notebook_run_by_hand_shows_and_then_leaves_nothing():
    code = """\
import os, time
from unittest.mock import patch
from hashtag_lib._parallel import thread_map
with patch.dict(os.environ, JPY_SESSION_NAME="by hand", NUMBA_NUM_THREADS="1"):
    done = thread_map(time.sleep, [2.1, 0.2])"""
    counts()
    notebook("01_slow", code)
    task = Task(
        Notebook.read(Path("edited/01_slow.py")), {"data": str(Path.cwd() / "counts.csv")}, {}
    )
    executed = nbformat.reads(execute(task).files["notebooks/01_slow.ipynb"].decode(), 4)
    assert [output.get("data") for output in executed.cells[-1].outputs] == [{}]
