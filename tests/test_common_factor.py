import numpy as np
import pytest

import hashtag_lib as hl
from hashtag_lib.models.common_factor import draw_factor
from hashtag_lib.stats.shared_growth import shared_growth


def future(levels, step="day"):
    """Draws of the shared log size over the next week, from its last value."""
    shocks = np.diff(levels, prepend=np.nan)
    panel = hl.Panel.from_matrix([np.ones(len(levels))], step=step)
    return draw_factor(shocks, panel, 7, 1000, np.random.default_rng(0))


def test_planted_shocks_are_measured_and_one_burst_is_not():
    rng = np.random.default_rng(0)
    levels = rng.normal(0, 0.3, 29)
    sizes = rng.poisson(rng.lognormal(6, 1, (1000, 1)) * np.exp(levels))
    sizes[0, 10] *= 10_000
    found = shared_growth(hl.Panel.from_matrix(sizes))
    assert found[1:] == pytest.approx(np.diff(levels), abs=0.015)


def test_too_few_series_show_no_shock():
    shocks = shared_growth(hl.Panel.from_matrix(np.arange(1, 291).reshape(10, 29)))
    assert np.isnan(shocks).all()
    assert not future(shocks).any()


def test_a_clear_trend_and_a_clear_week_go_on():
    days, noise = np.arange(36), np.random.default_rng(0).normal(0, 0.02, 29)
    for truth in -0.03 * days, -0.4 * (days % 7 >= 5):
        drawn = future(truth[:29] + noise) + truth[28] + noise[28]
        assert drawn.mean(axis=0) == pytest.approx(truth[29:], abs=0.06)


def test_a_passing_shock_is_mostly_undone():
    levels = np.random.default_rng(0).normal(0, 0.1, 29)
    levels[-1] = 0.35
    assert -0.4 < future(levels)[:, -1].mean() < -0.35 / 2


def test_the_intervals_of_a_random_walk_hold_most_of_its_futures():
    walks, held = np.random.default_rng(0).normal(0, 0.1, (60, 36)).cumsum(axis=1), []
    for walk in walks:
        low, high = np.quantile(future(walk[:29], step="period")[:, -1], [0.1, 0.9])
        held.append(low <= walk[-1] - walk[28] <= high)
    assert 0.65 <= np.mean(held) <= 0.95


def test_an_old_leap_does_not_keep_the_future_wide():
    levels = np.random.default_rng(0).normal(0, 0.02, 29).cumsum() + (np.arange(29) > 3)
    assert future(levels, step="period")[:, 0].std() < 0.07  # 0.19 is the past's root mean square
