import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from html.parser import HTMLParser
from pathlib import Path

import nbformat
import psutil
import pytest
from jupyter_core.utils import ensure_event_loop

import hashtag_lib as hl
from hashtag_lib.study import kernels
from hashtag_lib.study.catalogue import HOME, find
from hashtag_lib.study.run import run
from tests.stand_ins import AWKWARD_TAGS, TOTAL, call, contents, counts, notebook, start, wait_for

RUN = ("run", "counts.csv", "--notebooks", "edited", "--out", "out")
SHOW = """\
from hashtag_lib.plots import style
names = list(study.kept.names)
ax = style.canvas()
ax.set_title(" ".join(style.legible(ax, name) for name in names))
study.figure("fig1_names", ax, " ".join(names))
study.table("table1_sizes", study.kept.counts, "Sizes.")
study.finding("Tags: " + " ".join(names), kept=study.kept.n_series, nothing=float("nan"))
"""


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    counts()


def summary(folder="out"):
    return json.loads(Path(folder, "summary.json").read_bytes())


def numbers(name, folder="out"):
    return {k: v["value"] for k, v in summary(folder)["notebooks"][name]["numbers"].items()}


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(Path(path).read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_a_run_writes_every_output_and_names_stay_text(tmp_path):
    notebook("01_names", SHOW)
    result = call(*RUN)
    assert result.exit_code == 0
    assert "Tags: " in result.stdout
    assert result.stdout.endswith(f"{Path('out/report.html')}\n")
    written = contents("out")
    assert set(written) == {
        ".written.tsv",
        "figures/fig1_names.pdf",
        "figures/fig1_names.png",
        "methods.md",
        "notebooks/01_names.ipynb",
        "panel.parquet",
        "report.html",
        "summary.json",
        "tables/table1_sizes.csv",
        "tables/table1_sizes.tex",
    }
    assert not any(bytes(tmp_path) in content for content in written.values())
    assert "'=1+1,21,22,23,24" in written["tables/table1_sizes.csv"].decode()
    digest = hashlib.sha256((tmp_path / "counts.csv").read_bytes()).hexdigest()
    assert summary()["input"]["checksum"] == digest
    assert numbers("01_names") == {"kept": 6, "nothing": None}

    page = Page("out/report.html")
    assert "script" not in page.tags
    assert all(link.startswith(("data:image/png", "#")) for link in page.links)
    assert all(page.text.count(tag) >= 3 for tag in AWKWARD_TAGS)
    assert page.text.index("Tags: ") < page.text.index("Sizes.")

    assert call(*RUN).exit_code == 0
    assert contents("out") == written


def test_the_input_is_read_once_and_each_choice_applied_once(monkeypatch):
    Path("counts.csv").write_text(Path("counts.csv").read_text().replace("tag,", "thing,"))
    report = """\
study.finding("", whole=study.whole.n_periods, periods=study.panel.n_periods,
    series=study.panel.n_series, total=study.panel.sizes.sum(), edge=study.parameters.edges[1],
    other=study.read(study.parameters.other).n_series, mine=mine)"""
    for name in ("01_first", "02_second"):
        notebook(name, report, "other = None\nmine = 0")
    loads, load = [], hl.load
    monkeypatch.setattr(hl, "load", lambda *a, **k: loads.append(a) or load(*a, **k))
    options = {"tag_column": "thing", "drop": "007", "start": "2024-03-03", "edges": "[1,8]"}
    options |= {"other": "counts.csv", "mine": "2.5"}
    assert call(*RUN, *(part for pair in options.items() for part in ("-p", *pair))).exit_code == 0
    assert len(loads) == 1
    expected = {"whole": 4, "periods": 2, "series": 5, "total": 335, "edge": 8, "other": 5}
    assert numbers("01_first") == numbers("02_second") == expected | {"mine": 2.5}
    assert hl.load("out/panel.parquet").sizes.sum() == 900


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-p", "sede", "1"], "There is no parameter 'sede'. Did you mean 'seed'?\n"),
        (["-p", "seed", "one"], "seed must be a whole number, not 'one'.\n"),
        (["-p", "drop", "a", "-p", "drop", "b"], "drop is given twice"),
        (["-p", "start", "2030-01-01"], "No usable period"),
        (["--only", "7"], "There is no notebook '7'"),
        (["--notebooks", "elsewhere"], "elsewhere holds no notebook"),
    ],
)
def test_bad_input_gets_its_message_alone_before_anything_runs(arguments, message):
    notebook("01_total")
    result = call(*RUN, *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.startswith(message)
    assert not Path("out").exists()


def test_a_cell_that_the_data_cannot_support_is_left_out_with_the_cells_that_need_it():
    cells = [
        "good = 1",
        'half = 1\nraise hl.InputError("No tail.")',
        "double = 2 * half",
        'study.finding("Never.", double=double)',
        'study.finding(hl.Finding("Asked?", "Yes.", "yes", "Tested.", "Mind.", {"good": good}))',
    ]
    notebook("01_cells", "\n\n# %%\n".join(cells))
    result = call(*RUN)
    assert result.exit_code == 0
    assert "Yes. Tested. Mind." in result.stdout
    entry = summary()["notebooks"]["01_cells"]
    assert (entry["status"], entry["skipped"]) == ("done", ["No tail."])
    assert entry["findings"] == ["Yes. Tested. Mind."]
    assert entry["records"][0].items() >= {"verdict": "yes", "caution": "Mind."}.items()
    assert numbers("01_cells") == {"good": 1}
    assert contents("out")["notebooks/01_cells.ipynb"].count(b'"text": "Skipped: this needs') == 2


def test_an_edited_parameters_cell_is_obeyed_unless_the_command_overrides_it():
    Path("counts.csv").write_text(Path("counts.csv").read_text().replace("tag,", "thing,"))
    edits = 'data = "counts.csv"\ntag_column = "thing"\nstart = "2024-03-03"\nseed = 5'
    notebook("01_edited", declared=edits)
    notebook("02_plain")
    assert call("run", *RUN[2:]).exit_code == 0
    assert (numbers("01_edited"), numbers("02_plain")) == ({"total": 467}, {"total": 462})
    assert summary()["parameters"]["start"] == "2024-03-03"
    assert [part["parameters"]["seed"] for part in summary()["notebooks"].values()] == [5, 0]
    assert call("run", *RUN[2:], "-p", "seed", 1, "-p", "start", "2024-03-01").exit_code == 0
    assert numbers("01_edited") == numbers("02_plain") == {"total": 901}
    notebook("02_plain", declared='start = "2024-03-02"')
    assert "01_edited and 02_plain set start differently" in call("run", *RUN[2:]).stderr


def test_a_notebook_that_the_data_cannot_support_stops_alone():
    notebook("01_total")
    notebook("02_stops", 'raise hl.InputError("Too <few> periods.")')
    notebook("03_skips", 'with study.attempt():\n    raise hl.InputError("No tail.")')
    result = call(*RUN)
    assert result.exit_code == 0
    assert numbers("01_total") == {"total": 900}
    text = Page("out/report.html").text
    assert "Left out: Too <few> periods." in text
    assert "Left out: No tail." in text
    assert b"Traceback" not in contents("out")["notebooks/02_stops.ipynb"]


@pytest.mark.parametrize("fault", ["1 / 0", "import os; os._exit(1)"])
def test_a_failed_run_leaves_earlier_results_whole(fault):
    notebook("01_total")
    call(*RUN)
    before = contents("out")
    notebook("02_breaks", fault)
    assert call(*RUN, "-p", "seed", 1).exit_code == 1
    assert {k: v for k, v in contents("out").items() if not k.startswith("failed/")} == before
    states = [part["status"] for part in summary("out/failed")["notebooks"].values()]
    assert states == ["done", "failed"]


def test_a_run_keeps_the_users_files_and_input():
    notebook("01_total")
    call(*RUN)
    refused = call("run", "out/panel.parquet", *RUN[2:])
    assert (refused.exit_code, "panel.parquet" in refused.stderr) == (2, True)
    assert "lies within the input" in call("run", ".", *RUN[2:]).stderr
    Path("out/report.html").write_text("my notes")
    before = contents("out")
    refused = call(*RUN, "-p", "seed", 1)
    assert (refused.exit_code, "report.html" in refused.stderr) == (2, True)
    assert contents("out") == before


def test_another_input_gets_another_folder_and_replaces_a_study_only_when_asked():
    notebook("01_total")
    for year, extra in (("2023", 0), ("2024", 1)):
        Path(year).mkdir()
        counts(f"{year}/counts.csv", extra)
    for year in ("2023", "2024", "2024", "2023"):
        assert call("run", f"{year}/counts.csv", *RUN[2:4]).exit_code == 0
    totals = {folder.name: numbers("01_total", folder) for folder in Path("results").iterdir()}
    assert totals == {"counts": {"total": 900}, "counts-2": {"total": 924}}

    before = contents("results")
    again = ("run", "2024/counts.csv", *RUN[2:4], "--out", "results/counts")
    assert "holds a study of another input" in call(*again).stderr
    assert contents("results") == before
    assert call(*again, "--replace").exit_code == 0
    assert numbers("01_total", "results/counts") == {"total": 924}


def test_a_notebook_run_by_hand_replaces_no_result_of_another_input():
    counts("more.csv", extra=1)
    first, second = (hl.Study({"data": data, "out": "out"}) for data in ("counts.csv", "more.csv"))
    first.table("sizes", first.kept.counts, "")
    first.table("sizes", first.kept.counts.head(), "")
    with pytest.raises(hl.InputError, match="another input"):
        second.table("sizes", second.kept.counts, "")


def test_only_keeps_the_other_notebooks_results_and_never_mixes_windows():
    notebook("01_names", SHOW)
    notebook(
        "02_total", f'{TOTAL}\nstudy.table(f"t{{study.parameters.seed}}", study.kept.counts, "")'
    )
    call(*RUN)
    whole = contents("out")
    assert call(*RUN, "--only", 2).exit_code == 0
    differing = {name for name, content in contents("out").items() if content != whole[name]}
    assert differing <= {"report.html", ".written.tsv"}  # the page opens with what ran last

    assert call(*RUN, "--only", 2, "-p", "seed", 1).exit_code == 0
    assert set(contents("out")) ^ set(whole) == {
        f"tables/t{n}.{x}" for n in "01" for x in ("csv", "tex")
    }
    assert [part["parameters"]["seed"] for part in summary()["notebooks"].values()] == [0, 1]
    assert "Tags: " in Path("out/report.html").read_text("utf-8")

    refused = call(*RUN, "--only", 2, "-p", "start", "2024-03-02")
    assert "holds results of 01_names for another window" in refused.stderr


def test_two_runs_at_once_do_not_mix_a_folder(tmp_path):
    both = f"len(list(Path({str(tmp_path)!r}).glob('began-*'))) == 2"
    meet = (
        f"Path({str(tmp_path)!r}, f'began-{{os.getpid()}}').touch()\nwhile not {both}: sleep(0.05)"
    )
    notebook(
        "01_total", f"import os\nfrom pathlib import Path\nfrom time import sleep\n{meet}\n{TOTAL}"
    )
    Path("2024").mkdir()
    counts("2024/counts.csv", extra=1)
    with ThreadPoolExecutor() as pool:
        notebooks = find(Path("edited"))
        inputs = ("counts.csv", "2024/counts.csv")
        results = list(pool.map(lambda data: run(notebooks, {"data": data}), inputs))
    folders = [result.path.parent for result in results]
    assert [numbers("01_total", folder)["total"] for folder in folders] == [900, 924]
    assert [hl.load(folder / "panel.parquet").sizes.sum() for folder in folders] == [900, 924]


def test_a_notebook_sees_nothing_of_the_one_before_it():
    seen = (
        'study.finding("", leaked="mine" in globals(), dpi=plt.rcParams["figure.dpi"], at=len(In))'
    )
    leave = 'mine = 1\nplt.rcParams["figure.dpi"] = 7'
    notebook("01_state", f"import matplotlib.pyplot as plt\n{seen}\n{leave}")
    call(*RUN)
    first = numbers("01_state")
    call(*RUN)
    assert numbers("01_state") == first == {"leaked": False, "dpi": 100, "at": 5}


def test_a_kernel_that_dies_between_notebooks_is_not_waited_for():
    with pytest.raises(RuntimeError, match="died"), kernels.borrowed(Path.cwd()) as kernel:
        kernel.kill()  # as an interrupt does


def test_no_thread_leaves_its_event_loop_to_the_garbage_collector():
    with kernels.threads(1) as pool:
        loop = pool.submit(ensure_event_loop).result()
        assert not loop.is_closed()
    assert loop.is_closed()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupt_leaves_earlier_results_whole_and_no_kernel(tmp_path, stop):
    notebook("01_total")
    call(*RUN)
    before, marker = contents("out"), tmp_path / "running"
    notebook("02_waits", f"import time\nopen({str(marker)!r}, 'w').close()\ntime.sleep(200)")
    with start(*RUN, "-p", "seed", "1") as process:
        wait_for(marker.exists)
        family = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(stop)
        assert "Traceback" not in process.communicate(timeout=60)[1]

    def ended(member):
        try:
            return member.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_for(lambda: all(map(ended, family)))
    assert family
    assert contents("out") == before


def test_the_wheel_runs_its_own_notebooks_in_this_python_on_local_sockets(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=HOME, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall("site")
    packed = {path.name for path in Path("site/hashtag_lib/notebooks").iterdir()}
    assert packed == {path.name for path in HOME.glob("notebooks/[0-9j]*")}

    notebook(
        "10_where",
        """\
import psutil, sys
hosts = {c.laddr.ip for c in psutil.Process().net_connections()} - {"127.0.0.1"}
study.finding("", python=sys.prefix, library=hl.__file__, exposed=len(hosts))""",
    )
    shutil.copy("edited/10_where.py", "site/hashtag_lib/notebooks")
    decoy = Path("jupyter/kernels/python3/kernel.json")
    decoy.parent.mkdir(parents=True)
    decoy.write_text('{"argv": ["false"], "display_name": "Decoy", "language": "python"}')
    env = {"PYTHONPATH": str(tmp_path / "site"), "JUPYTER_PATH": str(tmp_path / "jupyter")}
    with start("run", "counts.csv", "--only", "10", "--out", "out", env=os.environ | env) as done:
        assert done.communicate()[1] == ""
    library = str(tmp_path / "site/hashtag_lib/__init__.py")
    assert numbers("10_where") == {"python": sys.prefix, "library": library, "exposed": 0}


def test_init_gives_copies_that_run_with_their_edits_and_are_never_overwritten():
    assert call("init", "mine").exit_code == 0
    assert len(list(Path("mine/notebooks").glob("*.ipynb"))) >= 9
    path = Path("mine/notebooks/04_growth.ipynb")
    copy = nbformat.read(path, 4)
    stop = next(at for at, cell in enumerate(copy.cells) if "hl.Study" in cell.source)
    copy.cells[stop + 1 :] = [nbformat.v4.new_code_cell('study.finding("Edited.")')]
    nbformat.write(copy, path)
    result = call("run", "counts.csv", "--notebooks", "mine/notebooks", "--only", "4")
    assert "Edited." in result.stdout
    assert Path("results/counts/report.html").exists()
    assert call("init", "mine").exit_code == 2
    assert nbformat.read(path, 4) == copy


def test_help_loads_no_scientific_library():
    code = "import sys, hashtag_lib.study.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pandas", "papermill", "httpx"} & set(loaded)


def test_make_hands_any_path_on_as_text(tmp_path):
    shutil.copy(HOME / "Makefile", tmp_path)
    Path(".venv/bin").mkdir(parents=True)
    for name in ("pyproject.toml", "requirements.txt", ".venv/bin/python", ".venv/.has-core"):
        Path(name).touch()
    echo = Path(".venv/bin/hashtag-study")
    echo.write_text('#!/bin/sh\nprintf "%s|" "$@"\n')
    echo.chmod(0o755)
    path = '-my "data" it\'s $HOME $(shell touch x) `id` #1 *;东京.csv'
    env = {"PATH": os.environ["PATH"]}
    printed = subprocess.check_output(["make", "-s", f"DATA={path}"], text=True, env=env)
    assert printed == f"run|--|{path}|"
    assert not Path("x").exists()
