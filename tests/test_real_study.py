"""The real notebooks on one small synthetic input, run once for all these tests."""

import json
from pathlib import Path

import distributed
import numpy as np
import pandas as pd
import pytest

from hashtag_lib.study.catalogue import find
from tests.panels import from_the_model
from tests.stand_ins import QUICK, call, start, wait_for


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Two groups in one long file, and their study."""
    folder = tmp_path_factory.mktemp("real")
    groups = {site: from_the_model(seed, 800, 20).counts for seed, site in enumerate("AB")}
    cells = pd.concat(groups, names=["site", "tag"]).rename_axis(columns="period").stack()
    cells.rename("count").to_csv(folder / "counts.csv")
    sides = ("-p", "where", "site=A", "-p", "other_where", "site=B")
    result = call("run", folder / "counts.csv", "--out", folder / "out", *sides, *QUICK)
    assert result.exit_code == 0, result.output
    (folder / "printed.txt").write_text(" ".join(result.stdout.split()), "utf-8")
    return folder


@pytest.fixture(scope="module")
def summary(folder):
    return json.loads((folder / "out/summary.json").read_bytes())


def test_the_papers_figures_and_tables_are_written(folder):
    for number in range(1, 9):
        for suffix, magic in (("png", b"\x89PNG"), ("pdf", b"%PDF")):
            [path] = folder.glob(f"out/figures/fig{number}_*.{suffix}")
            assert path.read_bytes().startswith(magic)
    for number in (1, 2):
        [path] = folder.glob(f"out/tables/table{number}_*.csv")
        assert len(pd.read_csv(path))


def test_each_notebook_has_findings_whose_evidence_exists(folder, summary):
    made = {path.stem for path in folder.glob("out/*/*")}
    assert list(summary["notebooks"]) == [notebook.name for notebook in find()]
    for name, entry in summary["notebooks"].items():
        assert (entry["status"], bool(entry["findings"])) == ("done", True), name
        for record in entry["records"]:
            assert record["question"], record
            assert set(record["evidence"]) <= made, record


def test_the_reading_reaches_the_terminal_the_report_and_the_summary(folder, summary):
    assert summary["reading"]["where"] == {"site": ["A"]}
    assert summary["reading"]["tables"][0]["files"] == ["counts.csv"]
    for name in ("printed.txt", "out/report.html"):
        assert "Only rows with site = A count." in (folder / name).read_text("utf-8")


def test_a_comparison_names_both_groups(summary):
    findings = " ".join(summary["notebooks"]["08_change"]["findings"])
    assert "site = A" in findings
    assert "site = B" in findings


def test_a_sweep_over_groups_matches_the_run_when_resumed_and_on_a_cluster(
    folder, summary, monkeypatch
):
    monkeypatch.chdir(folder)
    Path("groups.yml").write_text("notebooks: [04]\ngrid: {where: {site: [A, B]}}")
    sweep = ("sweep", "groups.yml", "-p", "data", str(folder / "counts.csv"), "--out")
    monkeypatch.setenv("NUMBA_NUM_THREADS", "1")  # one point at a time, so that one is left
    with start(*sweep, "resumed") as process:
        wait_for(lambda: list(Path("resumed").glob("points/*/result.json")))
        process.kill()
    done = len(list(Path("resumed").glob("points/*/result.json")))
    assert done == 1
    assert "run: 1; reused: 1" in call(*sweep, "resumed").stdout

    # In this process, which has warm kernels. test_sweep.py has a worker in a process of its own.
    local = {"processes": False, "protocol": "tcp://", "host": "127.0.0.1"}
    local["dashboard_address"] = "127.0.0.1:0"
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **local) as cluster:
        assert call(*sweep, "cluster", "--scheduler", cluster.scheduler_address).exit_code == 0
    assert Path("cluster/sweep.csv").read_bytes() == Path("resumed/sweep.csv").read_bytes()

    sigma = pd.read_csv("resumed/sweep.csv").query("quantity == 'growth_sigma'")
    assert sigma["where"].tolist() == ["site = A", "site = B"]
    first, second = sigma["value"]
    assert np.isclose(first, summary["notebooks"]["04_growth"]["numbers"]["growth_sigma"]["value"])
    assert first != second
    assert Path("resumed/figures/04_growth.png").exists()
