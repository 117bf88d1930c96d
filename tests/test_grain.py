"""Counts give the same results in any unit."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hashtag_lib as hl
from hashtag_lib._grain import grain_of
from hashtag_lib.sources.stored import write_panel
from hashtag_lib.stats import exponents
from hashtag_lib.stats.population import normalised
from tests.changing import power_law_sizes

COUNTS = np.floor(power_law_sizes(0, 800) / 8).clip(max=200)
EDGES = np.array([1, 3, 9, 27])


@given(st.floats(1e-9, 1e9), st.integers(1, 500))
def test_the_step_of_any_multiple_is_found(step, first):
    assert grain_of(step * np.arange(first, first + 40)) == pytest.approx(step, rel=1e-9)


@pytest.mark.parametrize(
    ("sizes", "grain"),
    [
        ([2, 4, 8], 1),
        ([*range(2, 60, 2), 61], 1),
        ([0.5, 1.5], 0),
        (np.arange(1, 30) ** 0.5, 0),
        (np.arange(5000, 5030) / 10, 0),
        (np.r_[np.arange(1, 20_000) / 10, 0.25], 0),
    ],
)
def test_no_step_is_seen_where_there_is_none_to_speak_of(sizes, grain):
    assert grain_of(np.array(sizes, float)) == grain


def measured(sizes, unit):
    panel = hl.Panel.from_matrix(sizes)
    local = exponents.interval_exponents(panel, hl.Intervals.fit(panel, (EDGES * unit).round(9)))
    start = exponents.tail_start(panel)
    return [
        *local[["density", "density_high", "slope"]].to_numpy().ravel(),
        start / unit,
        exponents.tail_exponent(panel).value,
        exponents.bend(panel, unit, 6 * unit).value,
        exponents.tail_exponent(normalised(panel), 2.5 * unit).value,
    ]


@pytest.mark.parametrize("unit", [1e6, 0.001, 0.7])
def test_exponents_do_not_depend_on_the_unit(unit):
    for sizes in (COUNTS * unit, (COUNTS * unit).round(9)):
        assert measured(sizes, unit) == pytest.approx(measured(COUNTS, 1), rel=1e-5)


@pytest.mark.parametrize("unit", [1000, 0.001])
def test_the_model_does_not_depend_on_the_unit(unit):
    def fitted(unit):
        panel = hl.Panel.from_matrix((COUNTS * unit).round(9))
        model = hl.GrowthModel.fit(panel, (EDGES * unit).round(9))
        return model.lam / unit, model.stationary().ks(panel.sizes)

    assert fitted(unit) == pytest.approx(fitted(1), rel=1e-3)


def test_a_normalised_selection_keeps_the_floor_of_the_whole(tmp_path):
    panel = hl.Panel.from_matrix(COUNTS)
    write_panel(normalised(panel, np.ones(29)), tmp_path / "panel.parquet")
    large = [side.where(side.sizes >= 5) for side in (panel, hl.load(tmp_path / "panel.parquet"))]
    plain, scaled = (exponents.tail_exponent(side, 1).value for side in large)
    assert scaled == pytest.approx(plain)
