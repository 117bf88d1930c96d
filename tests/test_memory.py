"""The memory model, against definitions and against processes whose future is known."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hashtag_lib as hl
from hashtag_lib.models import _analogues


def reverting(n=2000, periods=29, carry=0.3, noise=0.3, median=300, seed=0):
    """Synthetic counts whose logs are AR(1) about a fixed level for each series."""
    rng = np.random.default_rng(seed)
    gaps = rng.normal(0, noise, (n, periods))
    for t in range(1, periods):
        gaps[:, t] += carry * gaps[:, t - 1]
    return rng.poisson(rng.lognormal(np.log(median), 1, (n, 1)) * np.exp(gaps)).astype(float)


@given(st.lists(st.sampled_from([0, 4, 5, 30, 1000]), min_size=2, max_size=20).filter(any))
def test_states_are_the_moving_averages_of_pandas(sizes):
    logs, present = pd.Series(np.log([size or 0.5 for size in sizes])), pd.Series(sizes) > 0
    past = _analogues.Past(logs.to_numpy(np.float32)[None], np.zeros(len(sizes)))
    found = _analogues.States.of(past)

    def average(values, alpha=0.2):
        return values.ewm(alpha=alpha).mean().iloc[-1]

    slow, fast, scatter = average(logs), average(logs, 0.6), average(logs.diff().abs()) + 0.05
    expected = slow, fast - slow, logs.iloc[-1] - fast, scatter, average(present), sizes[-1] > 0
    assert np.column_stack(found[:5])[0] == pytest.approx(np.array(expected), abs=1e-5)


@pytest.mark.parametrize("carry", [0, 0.6])
def test_one_step_forecasts_are_nearly_those_of_the_true_process(carry):
    sizes = reverting(carry=carry, periods=41, median=3000)
    past = hl.Panel.from_matrix(sizes[:, :40])
    logs = np.log(hl.MemoryModel.fit(past).forecast(past, 1).draws[:, 0])
    assert np.std(logs.mean(axis=1) - np.log(sizes[:, 40])) == pytest.approx(0.3, rel=0.08)
    assert np.sqrt(logs.var(axis=1).mean()) == pytest.approx(0.3, rel=0.1)


def test_paths_joined_end_to_end_keep_the_roughness_and_do_not_wander_off():
    sizes = reverting(1000, periods=15, carry=0, median=3000)
    panel = hl.Panel.from_matrix(sizes, floor=1)
    logs = np.log(hl.MemoryModel.fit(panel).forecast(panel, 21, 5).draws)
    steps = np.diff(logs, axis=1).std(axis=(0, 2))
    assert steps == pytest.approx(0.3 * np.sqrt(2), rel=0.12)  # at the joins too
    assert (logs[:, -1] - logs[:, 0]).std() < 0.55  # 0.42 in truth, and 1.9 if growth compounded


def test_known_chances_of_silence_and_return_are_recovered():
    rng, present = np.random.default_rng(0), np.ones((4000, 20), bool)
    for t in range(1, 20):
        present[:, t] = rng.random(4000) < np.where(present[:, t - 1], 0.9, 0.3)
    panel = hl.Panel.from_matrix(present * rng.integers(20, 40, present.shape))
    future, now = hl.MemoryModel.fit(panel).forecast(panel, 3), present[:, -1]
    assert future.chance_of_silence(1)[now].mean() == pytest.approx(0.1, abs=0.01)
    assert future.chance_of_silence(1)[~now].mean() == pytest.approx(0.7, abs=0.02)
    assert future.chance_of_silence()[now].mean() == pytest.approx(1 - 0.9**3, abs=0.02)


def test_a_series_not_yet_seen_is_no_analogue():
    # Every series appears once and never returns, though most are silent before they appear.
    sizes = np.zeros((3000, 15))
    sizes[np.arange(3000), np.arange(3000) % 15] = 50
    sizes[0] = 50
    panel = hl.Panel.from_matrix(sizes, floor=1)
    assert hl.MemoryModel.fit(panel).forecast(panel, 7, 10).draws[1:].astype(bool).mean() < 0.002


def test_thinning_long_silences_keeps_the_chance_of_return(monkeypatch):
    panel = hl.Panel.from_matrix(np.random.default_rng(0).random((5000, 29)) < 0.1)
    full = hl.MemoryModel.fit(panel)
    monkeypatch.setattr(_analogues, "MOST_ALIKE", 10_000)
    thin = hl.MemoryModel.fit(panel)
    assert len(thin._analogues.cells) < 0.5 * len(full._analogues.cells)
    shares = [(model.forecast(panel, 3, 20).draws > 0).mean() for model in (full, thin)]
    assert shares[1] == pytest.approx(shares[0], rel=0.1)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("others", [60, 600])
def test_a_steady_giant_among_wild_series_is_not_expected_to_double(seed, others):
    sizes = reverting(others, noise=0.5, median=20, seed=seed)
    sizes[0] = np.rint(5e6 * np.random.default_rng(seed).normal(1, 0.03, 29))
    panel = hl.Panel.from_matrix(sizes, floor=1)
    future = hl.MemoryModel.fit(panel).forecast(panel.select(panel.names == "0"), 7, 2000)
    assert future.chance_of_passing(2 * sizes[0, -1])["0"] < 0.02


def test_no_path_spans_a_long_break():
    sizes = np.repeat([[5, 0, 500]], [20, 30, 20], axis=1)
    panel = hl.Panel.from_matrix(sizes, floor=1)
    before = panel.between(0, 20)
    assert hl.MemoryModel.fit(panel).forecast(before, 7, 500).draws.max() == 5


def test_a_shared_week_is_forecast_and_does_not_widen_a_single_series():
    week = np.resize([1, 1, 1, 1, 1, 0.5, 0.5], 36)
    sizes = np.rint(reverting(500, 36, carry=0, noise=0.1, median=3000) * week)
    past = hl.Panel.from_matrix(sizes[:, :29], floor=1, step="day")
    model = hl.MemoryModel.fit(past)
    logs = np.log(model.forecast(past, 7, 50).draws)
    assert logs.mean(axis=(0, 2)) == pytest.approx(np.log(sizes[:, 29:]).mean(axis=0), abs=0.03)
    assert logs.std(axis=2).mean() < 0.12  # 0.33 with the week left in
    # One series alone cannot show what is shared, so the fit's own measure of it serves.
    alone = np.log(model.forecast(past.select(past.names == "0"), 7, 500).draws[0])
    assert alone.mean(axis=1) == pytest.approx(logs[0].mean(axis=1), abs=0.06)


def test_the_series_of_one_draw_share_their_common_factor():
    shared = np.exp(np.random.default_rng(0).normal(0, 0.5, 29))
    panel = hl.Panel.from_matrix(reverting(200, noise=0.05, median=3000) * shared)
    logs = np.log(hl.MemoryModel.fit(panel).forecast(panel, 1, 100).draws[:2, 0])
    assert np.corrcoef(logs)[0, 1] > 0.9


def test_sizes_that_are_not_counts_give_the_same_forecast_on_any_scale():
    sizes = reverting(300) + np.random.default_rng(0).random((300, 29))
    panels = [hl.Panel.from_matrix(sizes * scale) for scale in (1, 1e-6)]
    first, second = (hl.MemoryModel.fit(panel).forecast(panel, 2, 20).draws for panel in panels)
    assert second * 1e6 == pytest.approx(first, rel=1e-4)


def test_simulate_continues_the_fitted_series_or_the_sizes_given():
    panel = hl.Panel.from_matrix(reverting(500, median=3), floor=1)
    model = hl.MemoryModel.fit(panel)
    paths = model.simulate(3e3, 1e1, seed=1, keep_last=5)
    assert paths.shape == (3000, 5)
    assert np.mean(paths == 0) == pytest.approx(np.mean(panel.matrix() == 0), abs=0.04)
    assert np.array_equal(paths[:, -1], model.simulate(3000, 10, seed=1))
    silent, large = model.simulate(n_steps=1, start=np.repeat([0, 5000], 500)).reshape(2, -1)
    assert np.median(silent) <= 1 and 2500 < np.median(large) < 6000


@pytest.mark.parametrize(
    "options", [{"start": [-1]}, {"n_steps": 10**7}, {"n_series": 0}, {"keep_last": 2000}]
)
def test_an_impossible_simulation_is_refused(options):
    with pytest.raises(hl.InputError):
        hl.MemoryModel.fit(hl.Panel.from_matrix([[4, 4]])).simulate(**options)


def test_endless_growth_stays_finite():
    model = hl.MemoryModel.fit(hl.Panel.from_matrix([10.0 ** np.arange(12)]))
    assert 1e100 < model.simulate(5, 2000).min() < np.inf


def test_scatter_is_believed_only_as_far_as_series_differ_in_it():
    rng = np.random.default_rng(0)
    noise = rng.normal(0, 0.3, (2000, 29))
    alike, unlike = (
        hl.MemoryModel.fit(hl.Panel.from_matrix(1000 * np.exp(noise * scatter)))._analogues.powers
        for scatter in (1, rng.lognormal(0, 0.7, (2000, 1)))
    )
    assert alike[0] < 0.1 and unlike[0] > 0.7


def test_a_series_feels_the_factor_only_as_far_as_it_is_present():
    panel = hl.Panel.from_matrix([[5] + [0] * 11, [5] * 12], floor=1)
    past = _analogues.Past.of(panel, np.full(12, -0.2), 1)
    states = _analogues.States.of(past, 8)
    assert states.scatter == pytest.approx([0.05, 0.25], abs=1e-6)
    assert states.lead[0] == pytest.approx(0, abs=1e-6)


def test_stray_counts_in_thin_periods_are_not_taken_for_bursts():
    # The volume swings twentyfold, but a rare series' mean count is never above 0.2.
    rng = np.random.default_rng(0)
    means = np.r_[np.full(100, 1000), np.full(2000, 0.2)]
    sizes = rng.poisson(np.outer(means, rng.choice([0.05, 1], 29)))
    panel = hl.Panel.from_matrix(sizes, floor=1)
    chances = hl.MemoryModel.fit(panel).forecast(panel, 7, 50).chance_of_passing(10)
    assert chances.iloc[100:].mean() < 0.005


def test_a_series_silent_for_longer_than_is_recalled_can_be_forecast():
    panel = hl.Panel.from_matrix([[5] * 10 + [0] * 140, [5] * 150], floor=1)
    future = hl.MemoryModel.fit(panel).forecast(panel.select(panel.names == "0"), 3, 20)
    assert not future.draws.any()
