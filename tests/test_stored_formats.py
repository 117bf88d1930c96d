"""Files written in each format version. They are never regenerated."""

import json
from pathlib import Path

import pandas as pd

import hashtag_lib as hl
from hashtag_lib.sources.stored import write_panel
from tests.stand_ins import TOTAL, call, counts, notebook

STORED = Path(__file__).parent / "cases" / "stored"


def test_a_version_1_panel_opens_whole():
    panel = hl.load(STORED / "panel-v1.parquet")
    assert panel.counts.T.to_dict("list") == {"007": [12, 30, 9], "雪": [0, 5, 0]}
    assert (panel.span, panel.step, panel.floor) == ("2024-03-01 to 2024-03-04", "day", 5)
    assert panel.missing.tolist() == [False, False, True, False]
    assert panel.source.rows["counted"] == 4
    assert "2024-03-03" in " ".join(panel.source.notes)


def test_a_version_1_collection_opens_whole():
    panel = hl.load(STORED / "collected-v1.jsonl")
    assert panel.counts.T.to_dict("list") == {"tag0": [1, 0], "tag1": [1, 1], "tag2": [0, 1]}
    assert panel.span == "2024-03-04 to 2024-03-05"


def test_results_that_say_version_1_keep_its_keys_and_columns(tmp_path, monkeypatch):
    def layout(path):
        flat = pd.json_normalize(json.loads(Path(path).read_bytes())).iloc[0]
        return {key: type(value) for key, value in flat.items()}

    monkeypatch.chdir(tmp_path)
    counts()
    sigma = 'study.finding("Measured.", sigma=sigma(study.kept.steps))'
    notebook("01_total", f"from hashtag_lib.stats.growth import sigma\n{TOTAL}\n{sigma}")
    plan = "notebooks: [01]\nparameters: {data: counts.csv}\ngrid: {seed: [0, 1]}"
    Path("sweep.yml").write_text(plan)
    call("run", "counts.csv", "--notebooks", "edited", "--out", "run", "-p", "n_steps", 200)
    call("sweep", "sweep.yml", "--notebooks", "edited", "--out", "sweep")
    assert layout(STORED / "summary-v1.json").items() <= layout("run/summary.json").items()
    then, now = (pd.read_csv(path) for path in (STORED / "sweep-v1.csv", "sweep/sweep.csv"))
    assert then.dtypes.equals(now.dtypes[then.columns])
    assert then[["quantity", "format_version"]].equals(now[["quantity", "format_version"]])


def test_a_version_1_panel_takes_a_window_and_is_stored_again(tmp_path):
    window = hl.load(STORED / "panel-v1.parquet", start="2024-03-02")
    assert (window.floor, window.source.rows["counted"], window.n_periods) == (5, 3, 2)
    write_panel(window, tmp_path / "panel.parquet")
    assert hl.load(tmp_path / "panel.parquet").counts.equals(window.counts)


def test_a_version_2_panel_opens_with_what_it_set_aside():
    panel = hl.load(STORED / "panel-v2.parquet")
    assert (panel.floor, list(panel.left_out)) == (12, ["2024-03-13"])
    assert panel.window(end="2024-03-08").floor == 8
    assert hl.load(panel, keep="all").n_periods == 10
