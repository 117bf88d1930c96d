import numpy as np
import pytest

import hashtag_lib as hl
from hashtag_lib.models.shocks import draw_shocks, measure_shocks

NONE_MISSING = np.zeros(29, bool)


def future(levels):
    """Draws of the shared log size over the next week, from its last value."""
    shocks = np.diff(levels, prepend=np.nan)
    return draw_shocks(shocks, NONE_MISSING, 7, 4000, seed=0).cumsum(axis=1)


def test_planted_shocks_are_measured_and_one_burst_is_not():
    rng = np.random.default_rng(0)
    levels = rng.normal(0, 0.3, 29)
    sizes = rng.poisson(rng.lognormal(6, 1, (1000, 1)) * np.exp(levels))
    sizes[0, 10] *= 10_000
    found = measure_shocks(hl.Panel.from_matrix(sizes))
    assert found[1:] == pytest.approx(np.diff(levels), abs=0.015)


def test_too_few_series_show_no_shock():
    shocks = measure_shocks(hl.Panel.from_matrix(np.arange(1, 291).reshape(10, 29)))
    assert np.isnan(shocks).all()
    assert draw_shocks(shocks, NONE_MISSING, 7, 10, seed=0).size == 0


def test_a_clear_trend_and_a_clear_week_go_on():
    days, noise = np.arange(36), np.random.default_rng(0).normal(0, 0.02, 29)
    for truth in -0.03 * days, -0.4 * (days % 7 >= 5):
        drawn = future(truth[:29] + noise) + truth[28] + noise[28]
        assert drawn.mean(axis=0) == pytest.approx(truth[29:], abs=0.06)


def test_a_passing_shock_is_undone():
    levels = np.random.default_rng(0).normal(0, 0.1, 29)
    levels[-1] = 0.35
    assert future(levels)[:, -1].mean() == pytest.approx(-0.35, abs=0.12)
