"""A notebook run by hand, in an IPython shell as JupyterLab has it."""

from pathlib import Path

import pytest
from IPython.core.interactiveshell import InteractiveShell

from hashtag_lib.study import _cells
from tests.stand_ins import counts

OPEN = "import hashtag_lib as hl\nstudy = hl.Study(globals())"


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    counts()
    counts("more.csv", extra=1)
    shell = InteractiveShell.instance()
    yield shell
    _cells.unwatch()
    shell.reset()
    shell.restore_sys_module_state()
    InteractiveShell.clear_instance()


def run(shell, *cells):
    """Whether each cell lets Run All go on."""
    return [shell.run_cell(cell, store_history=True).success for cell in cells]


@pytest.mark.parametrize(
    ("second", "fault", "goes_on"),
    [
        ("more.csv", "raise hl.InputError('No.')", [True, True, True, True]),
        ("more.csv", "1 / 0", [True, True, False, True]),
        ("absent.csv", "pass", [True, False, True, True]),
    ],
)
def test_after_a_failed_cell_no_cell_shows_the_earlier_data(shell, capsys, second, fault, goes_on):
    work = f"if data != 'counts.csv': {fault}\ntotal = study.window.sizes.sum()"
    assert all(run(shell, "data = 'counts.csv'\nmine = 1", OPEN, work, "print(total)"))
    assert "900" in capsys.readouterr().out
    assert run(shell, f"data = '{second}'\nmine = 1", OPEN, work, "print(total)") == goes_on
    shown = capsys.readouterr().out
    assert "900" not in shown
    assert "Skipped: this needs" in shown
    assert shell.user_ns["mine"] == 1


def test_a_slip_of_the_hand_is_an_error_and_loses_nothing(shell):
    cells = ["data = 'counts.csv'", OPEN, "table = 1", "table = table.foo", "tabel"]
    assert run(shell, *cells) == [True, True, True, False, False]
    assert shell.user_ns["table"] == 1


@pytest.mark.parametrize(("line", "floor"), [("", None), ("floor = 20", 20)])
def test_an_import_is_no_parameter_and_hides_none(shell, line, floor):
    imports = "from math import floor\nfrom itertools import count, cycle"
    assert all(run(shell, f"data = 'counts.csv'\n{line}", f"{imports}\n{OPEN}"))
    assert shell.user_ns["study"].parameters.floor == floor


def test_a_notebook_finds_a_file_above_its_folder(shell, monkeypatch):
    Path("notebooks").mkdir()
    monkeypatch.chdir("notebooks")
    assert all(run(shell, "data = 'counts.csv'", OPEN))
    assert shell.user_ns["study"].whole.sizes.sum() == 900


def test_a_function_that_a_left_out_cell_never_reached_skips_the_cells_that_call_it(shell, capsys):
    failing = (
        "def early(): return 7\nraise hl.InputError('No.')\ndef late(size=study.kept): return 1"
    )
    assert all(run(shell, "data = 'counts.csv'", OPEN, failing, "print(early() * 6)", "late()"))
    printed = capsys.readouterr().out
    assert "42" in printed and "Skipped: this needs late" in printed
