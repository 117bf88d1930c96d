from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from hashtag_lib.stats._shared_error import CANCELLING
from hashtag_lib.stats.resampling import Sums, difference, effective_series, estimate
from tests.correlated import PERIODS, scores


def mean_of(matrix, first_period=0):
    series, period = np.indices(matrix.shape).reshape(2, -1)
    terms = np.column_stack([np.ones(matrix.size), matrix.ravel()])
    return Sums(lambda t: t[..., 1] / t[..., 0], terms, series, period + first_period)


@pytest.mark.parametrize("n", [25, 2000])
def test_a_mean_of_independent_values_gets_students_interval(n):
    x = stats.norm.ppf((np.arange(n) + 0.5) / n) + 2 / n**0.5
    found, student = mean_of(x[:, None]).estimate(), stats.ttest_1samp(x, 0)
    assert found.error == pytest.approx(stats.sem(x), rel=0.01)
    assert found.high - found.low == pytest.approx(np.ptp(student.confidence_interval()), rel=0.06)
    assert found.p == pytest.approx(student.pvalue, abs=0.015)
    assert found.status == "for these periods only"


def test_skewed_series_keep_their_variance():
    x = np.random.default_rng(0).exponential(size=(1000, 1))
    found = mean_of(x).estimate()
    assert found.high - found.value == pytest.approx(1.96 * stats.sem(x[:, 0]), rel=0.06)


@pytest.mark.parametrize("shocks", [(0, 0), (0.05, 0), (0.05, 0.5)])
@pytest.mark.parametrize("memory", [0, 0.9])
def test_intervals_cover(memory, shocks):
    rng = np.random.default_rng(0)
    found = [mean_of(scores(rng, 100, shocks, memory)).estimate() for _ in range(300)]
    assert 0.91 <= np.mean([one.low < 0 < one.high for one in found]) <= 0.99


def test_a_difference_cancels_what_both_sides_share():
    rng = np.random.default_rng(0)
    levels, shocks = 5 * rng.normal(size=(200, 1)), rng.normal(size=PERIODS)
    before, after = (levels + shocks + rng.normal(size=(200, PERIODS)) for _ in range(2))
    same_days = difference(mean_of(before), mean_of(after + 1))
    assert same_days.value == pytest.approx(1, abs=0.06)
    assert same_days.error == pytest.approx((2 / before.size) ** 0.5, rel=0.4)
    other_days = difference(mean_of(before), mean_of(after, PERIODS))
    assert other_days.error > 5 * same_days.error


def test_few_effective_series_are_marked():
    x = np.random.default_rng(0).normal(size=(100, PERIODS))
    sums = mean_of(x)
    lopsided = sums.where((sums.series < 10) | (sums.period == 0) & (sums.series < 60))
    assert effective_series(lopsided.series) == pytest.approx(340**2 / (10 * 29**2 + 50))
    assert (lopsided.estimate().series, lopsided.estimate().status) == (
        60,
        "unreliable: too few series",
    )
    assert sums.estimate().status == "ok"
    assert "unreliable" in difference(sums, lopsided).status


def test_degenerate_input_gets_a_status():
    sums = mean_of(np.ones((30, 5)))
    assert sums.estimate().text() == "1.00 (1.00 to 1.00)"
    assert sums.where(sums.series == 0).estimate().text() == "1.00 (unreliable: too few series)"
    assert sums.where(sums.series < 0).estimate().text() == "no observations"


def of_steps(rng, shocks, missing=()):
    """The mean step of 200 series whose level meets `shocks`, and nothing that lasts."""
    sums = mean_of(np.diff(shocks) + 0.01 * rng.normal(size=(200, len(shocks) - 1)))
    seen = sums.where(~np.isin(sums.period, missing))
    return estimate(seen.statistic, seen.terms, seen.series, seen.period, shocks=CANCELLING)


def test_shocks_to_a_level_cancel_in_its_steps_except_across_a_gap():
    rng = np.random.default_rng(0)

    def reach(missing):
        found = [of_steps(rng, rng.normal(size=PERIODS + 1), missing) for _ in range(100)]
        return np.median([one.high - one.value for one in found])

    # The steps add up to the last level less the first, and each gap adds two more such ends.
    assert reach([]) == pytest.approx(1.96 * 2**0.5 / PERIODS, rel=0.3)
    assert 1 < reach([7, 8, 19, 20]) / (1.96 * 6**0.5 / (PERIODS - 4)) < 1.6


@pytest.mark.parametrize("periods", [5, 41, 400])
def test_short_and_long_windows_cover(periods):
    rng = np.random.default_rng(0)
    found = [mean_of(scores(rng, 50, (0.1, 0.3), 0, periods)).estimate() for _ in range(200)]
    assert 0.9 <= np.mean([one.low < 0 < one.high for one in found]) <= 0.995


def test_an_interval_depends_on_neither_the_unit_nor_the_numbering_of_periods():
    x = scores(np.random.default_rng(0), 100, (0.002, 0))
    sums, plain = mean_of(1e-9 * x), mean_of(x).estimate()
    other = replace(sums, period=1900 - 5 * sums.period).estimate()
    assert (other.low, other.high) == pytest.approx((1e-9 * plain.low, 1e-9 * plain.high), 1e-6, 0)


def share_covered(run, runs=200):
    rng = np.random.default_rng(0)
    return np.mean([one.low < 0 < one.high for one in (run(rng) for _ in range(runs))])


def test_a_walk_beneath_cancelling_shocks_is_allowed_for():
    def run(rng):
        return of_steps(rng, rng.normal(size=30) + 0.7 * rng.normal(size=30).cumsum())

    assert share_covered(run, 400) > 0.88


def test_gaps_count_in_a_long_window_too():
    missing = [10, 40, 41, 77, 100]
    assert share_covered(lambda rng: of_steps(rng, rng.normal(size=120), missing)) > 0.92


def test_a_few_crowded_periods_count_as_few_shocks():
    def run(rng):
        sums = mean_of(scores(rng, 600, (0.2, 0), 0))
        return sums.where((sums.series < 30) | (sums.period // 3 == 4)).estimate()

    assert share_covered(run) > 0.92
