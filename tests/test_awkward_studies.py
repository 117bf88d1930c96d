"""The real notebooks, from the command line, on data that suit them badly."""

import json
import re

import nbformat
import numpy as np
import pandas as pd
import pytest

from tests.stand_ins import AWKWARD_TAGS, QUICK, call


def sizes(series, periods, scale):
    rng = np.random.default_rng(0)
    levels = np.sort(scale * (1 + rng.pareto(1.2, series)))[::-1, None]
    names = [*AWKWARD_TAGS, *(f"tag {i}" for i in range(series))][:series]
    days = pd.date_range("2024-03-01", periods=periods).strftime("%Y-%m-%d")
    return pd.DataFrame(levels * rng.lognormal(0, 0.4, (series, periods)), names, days)


def one_constant_series_in_two_periods():
    return sizes(1, 2, 1) * 0 + 5


def small_fractions_above_a_floor_with_a_missing_day():
    return (2.5 + sizes(60, 12, 1).clip(upper=50)).round(2).drop(columns="2024-03-05")


def no_series_in_every_period():
    table = np.ceil(sizes(120, 10, 10))
    return table.mask(np.arange(120)[:, None] % 10 == np.arange(10), 0)


def check_study(table, folder, *options):
    table.rename_axis("tag").to_csv(folder / "sizes.csv")
    result = call("run", folder / "sizes.csv", "--out", folder / "out", *QUICK, *options)
    assert result.exit_code == 0, result.output
    notebooks = json.loads((folder / "out/summary.json").read_bytes())["notebooks"]
    assert len(notebooks) == 8
    for name, summary in notebooks.items():
        assert summary["findings"] or summary["skipped"] or summary["message"], name
        cells = nbformat.read(folder / f"out/notebooks/{name}.ipynb", 4).cells
        for output in (output for cell in cells for output in cell.get("outputs", [])):
            assert output.get("name") != "stderr", (name, output.text)
            text = output.get("metadata", {}).get("study", {}).get("text", "")
            assert not re.search(r"\b(nan|inf)\b", text), (name, text)


@pytest.mark.parametrize(
    "table",
    [
        one_constant_series_in_two_periods,
        small_fractions_above_a_floor_with_a_missing_day,
        no_series_in_every_period,
    ],
)
def test_each_notebook_answers_or_says_why_not(table, tmp_path):
    check_study(table(), tmp_path)
