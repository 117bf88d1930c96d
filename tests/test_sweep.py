import re
import shutil
from pathlib import Path

import distributed
import pandas as pd
import pytest

import hashtag_lib as hl
from hashtag_lib.study import sweep, workers
from hashtag_lib.study.catalogue import HOME
from hashtag_lib.study.grid import Grid
from tests.stand_ins import TOTAL, call, contents, counts, notebook

SWEEP = ("sweep", "sweep.yml", "--notebooks", "edited")


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    counts()
    notebook("01_total")


def plan(grid, notebooks="[01]"):
    text = f"notebooks: {notebooks}\nparameters: {{data: counts.csv}}\ngrid: {grid}"
    Path("sweep.yml").write_text(text)


def table(folder="results/sweep-sweep"):
    return pd.read_csv(Path(folder, "sweep.csv"))


def test_a_sweep_reads_once_runs_what_is_asked_and_gathers_one_table(monkeypatch):
    notebook("02_unasked", "1 / 0")
    plan("{drop: [[], 007], window: [{end: 2024-03-02, seed: 1}, {start: 2024-03-03}]}")
    loads, load = [], hl.load
    monkeypatch.setattr(hl, "load", lambda *a, **k: loads.append(a) or load(*a, **k))
    assert call(*SWEEP).exit_code == 0
    assert len(loads) == 1
    assert table()[["drop", "seed", "quantity", "value"]].to_numpy().tolist() == [
        ["[]", "1", "total", 439],
        ["[]", "default", "total", 462],
        ["[007]", "1", "total", 316],
        ["[007]", "default", "total", 335],
    ]
    assert Path("results/sweep-sweep/figures/01_total.png").read_bytes().startswith(b"\x89PNG")


def test_a_rerun_does_only_what_is_missing_or_changed(monkeypatch):
    def tally():
        return call(*SWEEP).stdout.splitlines()[0].partition("run: ")[2]

    monkeypatch.setattr(sweep, "_figures", lambda *_: {})
    plan("{seed: [0]}")
    assert tally() == "1; reused: 0."
    plan("{seed: [0, 1]}")
    assert tally() == "1; reused: 1."
    assert tally() == "0; reused: 2."
    counts(extra=1)
    assert tally() == "2; reused: 0."
    assert table().value.tolist() == [924, 925]
    notebook("01_total", f"{TOTAL}\nchanged = True")
    assert tally() == "2; reused: 0."
    monkeypatch.setattr(sweep, "code_digest", lambda: "another library")
    assert tally() == "2; reused: 0."


def test_a_failed_point_is_reported_and_tried_again_and_the_rest_go_on():
    notebook("01_total", f"1 / study.parameters.seed\n{TOTAL}")
    plan("{case: [{seed: 0}, {seed: 1}, {start: 2030-01-01}]}")
    result = call(*SWEEP)
    assert result.exit_code == 1
    assert "Point 0 (seed 0, start default), 01_total failed: ZeroDivisionError" in result.stdout
    assert table().status.tolist() == ["failed", "ok", "stopped"]
    assert "run: 1; reused: 1" in call(*SWEEP).stdout


def test_a_cluster_runs_the_points_and_refuses_other_code(monkeypatch):
    plan("{seed: [0, 1]}")
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **local) as cluster:
        result = call(*SWEEP, "--out", "cluster", "--scheduler", cluster.scheduler_address)
        assert cluster.scheduler.task_prefixes["remote"].state_counts["memory"] == 2
        assert (result.exit_code, table("cluster").value.tolist()) == (0, [900, 901])
        monkeypatch.setattr(workers, "code_digest", lambda: "another library")
        result = call(*SWEEP, "--out", "other", "--scheduler", cluster.scheduler_address)
        assert result.stdout.count("A worker has other") == 2


def test_the_table_tells_inputs_apart_without_the_machines_paths(tmp_path):
    for year in ("2023", "2024"):
        Path(year).mkdir()
        counts(f"{year}/counts.csv")
    paths = [str(tmp_path / year / "counts.csv") for year in ("2023", "2024", "2025")]
    Path("sweep.yml").write_text(f"grid: {{data: {paths}}}")
    call(*SWEEP)
    assert table().data.tolist() == ["2023/counts.csv", "2024/counts.csv", "2025/counts.csv"]
    assert not any(bytes(tmp_path) in content for content in contents("results").values())


def test_the_table_of_one_input_is_not_replaced_by_anothers():
    plan("{seed: [0]}")
    call(*SWEEP)
    counts("more.csv", extra=1)
    assert "another input's results" in call(*SWEEP, "-p", "data", "more.csv").stderr
    assert table().value.tolist() == [900]


def test_a_crawled_users_id_reaches_no_result_and_names_no_folder():
    for user in ("1669879400", "1223178222"):
        shutil.copy(Path(__file__).parent / "cases/posts/weibo-crawler-current.csv", f"{user}.csv")
    Path("sweep.yml").write_text("grid: {data: [1669879400.csv, 1223178222.csv]}")
    call(*SWEEP)
    call("run", "1669879400.csv", "-p", "other", "1223178222.csv", "--notebooks", "edited")
    assert table().data.tolist() == ["posts 1", "posts 2"]
    written = contents("results")
    assert "posts/summary.json" in written
    for name, content in written.items():
        assert not re.search(b"1669879400|1223178222", name.encode() + content), name


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("grid: {sead: [1]}", "Did you mean 'seed'"),
        ("grid: {seed: [1, x]}", "whole number"),
        ("grid: {seed: 1}", "needs a list"),
        ("grid: {lam: [1, 2]}", "would change nothing"),
        ("grid: {seed: [1]}\nparameters: {seed: 2}", "set twice"),
        ("grid: {seed: [1]}\nnotebook: [01]", "Did you mean 'notebooks'"),
        ("grid: {seed: [1]}\nnotebooks: [01_totl]", "Did you mean '01_total'"),
        ("grid: {seed: [1", "not valid YAML"),
        ("", "should look like"),
        ("grid: {" + ", ".join(f"{a}: {list(range(30))}" for a in "abc") + "}", "27,000 points"),
    ],
)
def test_a_bad_sweep_file_is_refused_before_anything_runs(text, message):
    Path("sweep.yml").write_text(text)
    result = call(*SWEEP)
    assert (result.exit_code, message in result.stderr) == (2, True)
    assert not Path("results").exists()


@pytest.mark.parametrize(
    ("name", "points"), [("partitions", 6), ("seeds", 10), ("groups", 2), ("windows", 4)]
)
def test_the_example_sweeps_are_valid(name, points):
    assert len(Grid.read(HOME / "sweeps" / f"{name}.yml", None, {}).points) == points


def test_too_many_groups_are_refused_before_they_are_listed():
    groups = {f"column{number}": list(range(10)) for number in range(12)}
    Path("sweep.yml").write_text(f"grid: {{where: {groups}}}")
    with pytest.raises(hl.InputError, match="1,000,000,000,000 points"):
        Grid.read(Path("sweep.yml"), Path("edited"), {})
