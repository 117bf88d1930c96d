"""The scores, the held-out comparison, and what it finds on the public data."""

from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hashtag_lib as hl
from hashtag_lib.models.backtest import backtest
from hashtag_lib.stats.scores import coverage, crps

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


def test_the_true_model_wins_and_is_named():
    rng = np.random.default_rng(0)
    walks = np.rint(1e4 * np.exp(rng.normal(0, 0.2, (600, 29)).cumsum(axis=1)))
    test = backtest(hl.Panel.from_matrix(walks))
    truth = test.scores.loc["Gibrat"]
    assert truth["CRPS"] == pytest.approx(0.2 * np.sqrt(7 / np.pi) / np.log(10), rel=0.05)
    assert truth["CRPS"] < 1.01 * test.scores["CRPS"].min()
    assert truth[["coverage", "relative spread"]].tolist() == pytest.approx([0.8, 1], abs=0.04)

    test = backtest(hl.Panel.from_matrix(rng.poisson(50, (300, 29))))
    assert "a random draw from past sizes has the least error" in test.conclusion()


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


def test_the_balanced_fit_is_by_construction():
    shuffled = np.random.default_rng(0).permuted(reverting(), axis=1)
    panel = hl.Panel.from_matrix(shuffled)
    assert hl.BalancedModel.fit(panel).stationary().ks(panel.sizes) < 0.01


@pytest.mark.parametrize("name", ["twitter-covid", "twitter-covid-autumn"])
def test_the_balanced_law_on_twitter(real, name):
    kept = real(name).persistent()
    assert hl.BalancedModel.fit(kept).stationary().tail_gap(kept.sizes) <= 0.1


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


def frozen(past, n_periods, rng):
    return np.tile(past.matrix()[:, -1:], n_periods)


def test_a_function_is_scored_by_its_own_misses():
    sizes = reverting(40, 12)
    test = backtest(hl.Panel.from_matrix(sizes, floor=1), 3, models=[frozen])
    misses = np.abs(np.log10(sizes[:, 8:] / sizes[:, 5:9]))
    assert test.losses["frozen"] == pytest.approx(misses.T, abs=1e-5)
    assert "frozen" in test.conclusion()


@pytest.mark.parametrize(
    ("models", "names"),
    [
        (frozen, ["frozen"]),
        ({"mine": frozen, "ours": hl.MemoryModel}, ["mine", "ours"]),
        ([hl.GrowthModel, "own curve", frozen], ["paper", "own curve", "frozen"]),
    ],
)
def test_models_are_given_as_to_the_scorecard_or_by_name(models, names):
    test = backtest(hl.Panel.from_matrix(reverting(40, 8)), models=models)
    assert test.scores.index.tolist() == names


@pytest.mark.parametrize(
    ("models", "message"),
    [
        (["Memory"], "neither: 'Memory'"),
        (["paper", hl.GrowthModel], "distinct names"),
        ([], "one or more"),
        ([lambda past, n_periods, rng: 3], r"shape \(40, 3\)"),
    ],
)
def test_a_wrong_model_is_refused(models, message):
    with pytest.raises(hl.InputError, match=message):
        backtest(hl.Panel.from_matrix(reverting(40, 8)), models=models)


def test_the_periods_shown_to_a_model_grow_in_proportion_to_the_panel():
    def shown(n_periods):
        lengths = []

        def counting(past, n_ahead, rng):
            lengths.append(len(past.periods))
            return np.ones((past.n_series, n_ahead))

        backtest(hl.Panel.from_matrix(reverting(3, n_periods)), models=[counting])
        return sum(lengths)

    assert shown(1000) < 11 * shown(100)
