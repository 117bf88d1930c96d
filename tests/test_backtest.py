"""The scores, the held-out comparison, and what it finds on the public data."""

from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hashtag_lib as hl
from hashtag_lib.models.backtest import backtest, coverage, crps
from hashtag_lib.models.comparison import compare_activity, compare_laws, halves, nearest_law
from hashtag_lib.models.survey import Survey

from .test_memory import reverting


@given(st.lists(st.integers(0, 9), min_size=2, max_size=12), st.integers(-2, 11))
def test_crps_matches_its_definition(draws, outcome):
    plain = np.mean([abs(x - outcome) - abs(x - y) / 2 for x, y in permutations(draws, 2)])
    assert crps(np.sort(draws).astype(float), np.array(outcome)) == pytest.approx(plain, abs=1e-9)


def test_scores_of_a_true_forecast_have_no_bias_from_few_draws_or_ties():
    rng = np.random.default_rng(0)
    normal, counts = rng.normal(size=(50_000, 20)), rng.poisson(2, (50_000, 20))
    score = crps(np.sort(normal[:, 1:]), normal[:, 0]).mean()
    assert score == pytest.approx(1 / np.sqrt(np.pi), rel=0.01)
    assert coverage(counts[:, 1:], counts[:, 0]).mean() == pytest.approx(0.8, abs=0.005)
    assert coverage(normal[:, 1:] / 2, normal[:, 0]).mean() < 0.6


def test_later_periods_reach_neither_the_fits_nor_earlier_forecasts():
    sizes = reverting(150, median=20)
    changed = sizes.copy()
    changed[:, 15:21] *= 3
    changed[:40, 22:] = 0
    first, second = (backtest(hl.Panel.from_matrix(each, floor=1)) for each in (sizes, changed))
    assert first.origins.tolist() == list(range(14, 22))
    assert second.training.names.equals(first.training.names)
    for name, losses in first.losses.items():
        assert np.array_equal(losses[0], second.losses[name][0])
        assert not np.array_equal(losses[1], second.losses[name][1])


def test_halves_share_no_series():
    panel = hl.Panel.from_matrix(reverting(21))
    for training, held_out in halves(panel, 3, seed=0):
        assert sorted([*training.names, *held_out.names]) == sorted(panel.names)


def test_the_true_model_wins_and_is_named():
    rng = np.random.default_rng(0)
    walks = np.rint(1e4 * np.exp(rng.normal(0, 0.2, (600, 29)).cumsum(axis=1)))
    test = backtest(hl.Panel.from_matrix(walks))
    truth = test.scores.loc["Gibrat"]
    assert truth["CRPS"] == pytest.approx(0.2 * np.sqrt(7 / np.pi) / np.log(10), rel=0.05)
    assert truth["CRPS"] < 1.01 * test.scores["CRPS"].min()
    assert truth[["coverage", "relative spread"]].tolist() == pytest.approx([0.8, 1], abs=0.04)

    test = backtest(hl.Panel.from_matrix(rng.poisson(50, (300, 29))))
    assert test.conclusion().startswith("On held-out periods, the training data's own curve")


@pytest.mark.parametrize(
    ("usable", "horizon", "origins"),
    [("1111", 1, [1, 2]), ("1" * 10, 4, [4, 5]), ("1110111011", 3, [5, 6])],
)
def test_a_short_or_gapped_panel_gets_the_horizon_that_it_allows(usable, horizon, origins):
    sizes = reverting(50, len(usable)) * [int(flag) for flag in usable]
    test = backtest(hl.Panel.from_matrix(sizes))
    assert (test.horizon, test.origins.tolist()) == (horizon, origins)
    assert test.by_horizon.notna().all(axis=None)


@pytest.mark.parametrize(
    ("sizes", "message"),
    [([[1, 2, 3]], "at least 4"), (np.eye(6), "every training"), ([[1, 0] * 6], "are missing")],
)
def test_a_panel_that_cannot_test_a_forecast_is_refused(sizes, message):
    with pytest.raises(hl.InputError, match=message):
        backtest(hl.Panel.from_matrix(sizes))


def test_constant_series_name_no_winner():
    assert "do not vary" in backtest(hl.Panel.from_matrix(np.full((20, 8), 7))).conclusion()


def test_drift_misleads_the_papers_model_and_not_the_balanced_one():
    falling = hl.Panel.from_matrix(np.rint(reverting(median=1000) * 0.95 ** np.arange(29)))
    survey = Survey.of(falling)
    assert survey.gaps["balanced"] < 0.1 and survey.gaps["paper"] > 0.5
    assert "The paper's model misses" in survey.failures()[0]
    assert "the balanced model comes nearest" in nearest_law(compare_laws(falling, splits=2))


def test_the_balanced_fit_is_by_construction():
    shuffled = np.random.default_rng(0).permuted(reverting(), axis=1)
    panel = hl.Panel.from_matrix(shuffled)
    assert hl.BalancedModel.fit(panel).stationary().ks(panel.sizes) < 0.01


@pytest.mark.parametrize("name", ["twitter-covid", "twitter-covid-autumn"])
def test_the_balanced_law_on_twitter(real, name):
    kept = real(name).persistent()
    assert hl.BalancedModel.fit(kept).stationary().tail_gap(kept.sizes) <= 0.1
    ks = compare_laws(kept, splits=5)["KS"]
    assert abs(ks["balanced"] - ks["own curve"]) <= 0.005


@pytest.mark.parametrize(
    ("name", "most"),
    [("twitter-covid", 0.75), ("twitter-covid-autumn", 0.82), ("stackexchange-math", 0.75)],
)
def test_seven_period_forecasts_of_public_data(real, name, most):
    test = backtest(real(name).window(length=29), models=["paper", "memory", "moving average"])
    memory = test.scores.loc["memory"]
    assert (test.horizon, len(test.origins)) == (7, 8)
    assert memory["relative CRPS"] <= most
    assert test.ratio("memory", "moving average").value <= 1.02
    assert 0.75 <= memory["coverage"] <= 0.85
    assert memory["relative spread"] == pytest.approx(1, abs=0.25)


def test_silence_of_held_out_stack_exchange_tags(real):
    shares = compare_activity(real("stackexchange-math").window(length=29), splits=5)
    active, always = shares["active"].mean(), shares["always active"].iloc[-1]
    assert active["memory"] == pytest.approx(active["data"], rel=0.05)
    assert always["memory"] == pytest.approx(always["data"], rel=0.2)
