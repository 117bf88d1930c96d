import numpy as np
import pytest

import hashtag_lib as hl
from hashtag_lib.findings.growth_parts import three_parts
from hashtag_lib.stats.growth_parts import PartsStatus, _fit, growth_parts

from .levels import counts, intensities, true_parts


def estimates(parts):
    return parts.counting, parts.passing, parts.lasting, parts.half_life


def test_an_exact_curve_gives_back_its_parts():
    lags = np.arange(1, 15)
    curve = 0.3 * (1 - 0.5**lags) / (1 - 0.5) + 0.02 * lags
    assert np.ravel(_fit(curve[None], lags, 0.9)) == pytest.approx([0.3, 0.02, 0.5], abs=0.002)


def test_the_intervals_cover_the_planted_parts():
    truths = true_parts(shared=0.3)
    found = [estimates(growth_parts(counts(seed, 200, shared=0.3))) for seed in range(40)]
    held = [[e.low <= t <= e.high for e, t in zip(row, truths, strict=True)] for row in found]
    assert np.mean(held, axis=0).min() >= 0.85
    assert np.mean([[e.value for e in row] for row in found], 0) == pytest.approx(truths, rel=0.1)


def test_missing_periods_do_not_shorten_the_lags():
    sizes = counts(n_series=3000, n_periods=42).matrix() * (np.arange(42) % 7 < 5)
    found = [part.value for part in estimates(growth_parts(hl.Panel.from_matrix(sizes, floor=1)))]
    assert found == pytest.approx(true_parts(42), rel=0.15)


def test_nothing_lasts_once_the_periods_are_shuffled():
    parts = growth_parts(counts(lasting=0.05).shuffled())
    assert parts.lasting.value < 0.02


def test_a_pure_walk_all_lasts_and_has_no_half_life():
    sizes = intensities(np.random.default_rng(0), 2000, 29, passing=0, lasting=0.1)
    parts = growth_parts(hl.Panel.from_matrix(sizes, floor=0.01))
    assert parts.status is PartsStatus.NOT_COUNTS and parts.lasting.value > 0.9
    assert np.isnan([parts.counting.value, parts.half_life.value]).all()
    assert "not counts" in three_parts(parts).caution


def trending():
    slopes = np.random.default_rng(0).normal(0, 0.05, (300, 1))
    return hl.Panel.from_matrix(np.rint(1e5 * np.exp(slopes * np.arange(29))), floor=1)


def steady():
    return hl.Panel.from_matrix(np.random.default_rng(0).integers(999, 1002, (99, 29)), floor=1)


@pytest.mark.parametrize(
    ("panel", "status"),
    [
        (lambda: counts(n_series=20), PartsStatus.TOO_FEW_SERIES),
        (steady, PartsStatus.TOO_STEADY),
        (trending, PartsStatus.POOR_FIT),
        (lambda: counts(carry=0.93, lasting=0), PartsStatus.TOO_SLOW),
    ],
)
def test_no_share_is_claimed_where_the_parts_cannot_be_told_apart(panel, status):
    parts = growth_parts(panel())
    assert parts.status is status and not any(part.reliable for part in estimates(parts))
    assert three_parts(parts).verdict == "unclear" and "%" not in three_parts(parts).text


@pytest.mark.parametrize(
    "sizes",
    [np.full((3, 29), 50), np.full((50, 29), 50), counts(n_periods=6).matrix(), [[50, 0] * 15] * 9],
)
def test_data_that_cannot_show_the_parts_are_refused(sizes):
    with pytest.raises(hl.InputError, match="Choose a longer"):
        growth_parts(hl.Panel.from_matrix(sizes, floor=1))


def test_a_floor_that_no_series_comes_near_excludes_none():
    panel = hl.Panel.from_matrix(np.random.default_rng(0).poisson(400, (100, 29)), floor=300)
    parts = growth_parts(panel)
    assert parts.counting.series == 100 and parts.counting.value > 0.9
