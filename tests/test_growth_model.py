import numpy as np
import pytest

import hashtag_lib as hl
from hashtag_lib.models.process import Process
from hashtag_lib.models.rebirth import RebirthStatus
from hashtag_lib.plots.simulation import variants
from hashtag_lib.stats.curves import median_curve
from hashtag_lib.stats.distribution import Distribution
from tests.correlated import pareto, scores
from tests.panels import without_dynamics


def lives(lam=6, n_series=3000, seed=0):
    rates = np.exp(np.random.default_rng(1).normal(-0.15, 0.5, 5000))
    process = Process.of([1], [rates], lam)
    return process.simulate(np.full(n_series, 20), 500, seed, keep_last=29)


def test_a_sample_law_by_hand():
    law = Distribution.of([1, 2, 2, 5])
    assert law.ccdf([0, 1, 1.5, 2, 3, 5, 6, 99]).tolist() == [1, 1, 0.75, 0.75, 0.25, 0.25, 0, 0]
    assert law.ks([1, 1, 1, 5]) == pytest.approx(0.5)
    assert law.ks([1, 2, 2, 5]) == 0
    assert set(law.sample(200)) == {1, 2, 5}


def test_the_tail_gap_ignores_the_last_hundred_observations():
    law = Distribution.of([1] * 90 + [10] * 10)
    assert law.tail_gap([1] * 800 + [10] * 101 + [500] * 99) == pytest.approx(np.log10(2))


def test_the_tail_gap_can_end_sooner():
    law, sizes = Distribution.of([1] * 99 + [10]), [1] * 98_000 + [10] * 1500 + [500] * 500
    assert law.tail_gap(sizes) == np.inf
    assert law.tail_gap(sizes, least_share=0.01) == pytest.approx(np.log10(2))


def test_lambda_is_recovered_from_sizes_given_the_true_rates():
    sizes = hl.Panel.from_matrix(lives())
    rates = np.exp(np.random.default_rng(1).normal(-0.15, 0.5, 5000))
    steps = hl.Panel.from_matrix(np.column_stack([np.full(5000, 1e6), 1e6 * rates])).steps
    model = hl.GrowthModel.from_steps(sizes, steps, hl.Intervals((1.0,)), None, "down")
    assert model.lam == pytest.approx(6, rel=0.05)
    assert model.lam_status == "determined"
    assert model.stationary().ks(sizes.sizes) < 0.01


def test_lambda_is_not_determined_where_nothing_is_reborn():
    sizes = np.random.default_rng(0).choice([10, 20], (500, 29))
    model = hl.GrowthModel.fit(hl.Panel.from_matrix(sizes), edges=[10, 20])
    assert model.lam_status.startswith("not determined")
    assert model.stationary().ccdf(20) == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize("floor", [1, 10])
@pytest.mark.parametrize("noise", [0.05, 0.2, 0.4])
def test_a_reborn_series_is_small_and_the_search_says_where_it_ends(floor, noise):
    panel = without_dynamics(3, 5000, floor=floor, noise=noise).persistent()
    model = hl.GrowthModel.fit(panel)
    end = model.rebirth.distances.index.max()
    assert np.mean(panel.sizes >= end) >= 0.25
    assert (model.lam_status == RebirthStatus.AT_END) == (model.rebirth.distances.idxmin() == end)
    at_floor = hl.GrowthModel.fit(panel, lam=floor).stationary().tail_gap(panel.sizes)
    assert model.stationary().tail_gap(panel.sizes) < at_floor + 0.1


@pytest.mark.parametrize("seed", range(4))
def test_an_undetermined_lambda_does_not_hang_on_one_period(seed):
    panel = without_dynamics(seed, 1500, floor=5).persistent()
    fits = [hl.GrowthModel.fit(panel.between(0, end)) for end in (29, 28)]
    assert all(fit.lam_status.startswith("not determined") for fit in fits)
    assert fits[0].lam == pytest.approx(fits[1].lam, rel=0.3)


def test_a_true_lambda_beyond_the_body_is_not_called_determined():
    rates = np.exp(np.random.default_rng(1).normal(-0.8, 0.2, 5000))
    steps = hl.Panel.from_matrix(np.column_stack([np.full(5000, 1e6), 1e6 * rates])).steps
    paths = Process.of([1], [rates], 500).simulate(np.full(2000, 20), 500, keep_last=29)
    panel = hl.Panel.from_matrix(paths, floor=1)
    model = hl.GrowthModel.from_steps(panel, steps, hl.Intervals((1.0,)), None, "down")
    assert model.lam <= np.quantile(paths, 0.75) < 500
    assert model.lam_status.startswith("not determined")


@pytest.mark.parametrize("unit", [1, 1e-3, 1e4])
def test_the_law_from_the_search_is_that_of_its_lambda(unit):
    sizes = lives(n_series=300) * np.random.default_rng(0).uniform(1, 1.1, (300, 29))
    panel = hl.Panel.from_matrix(np.floor(sizes) if unit == 1 else sizes * unit)
    model = hl.GrowthModel.fit(panel)
    given = hl.GrowthModel.fit(panel, lam=model.lam).stationary()
    assert model.stationary().ccdf(panel.sizes) == pytest.approx(given.ccdf(panel.sizes), abs=1e-3)


def test_what_would_exhaust_the_machine_is_refused_at_once():
    model = hl.GrowthModel.fit(hl.Panel.from_matrix(lives(n_series=100)))
    for call in (
        lambda: model.stationary().sample(10**11),
        lambda: model.stationary().sample(-1),
        lambda: model.simulate(4 * 10**8),
        lambda: model.simulate(10**10, 1),
        lambda: model.simulate(10**4, 10**6, keep_last=10**6),
        lambda: model.simulate(0),
        lambda: model.simulate(10, np.nan),
    ):
        with pytest.raises(hl.InputError):
            call()


def test_any_kind_of_seed_serves():
    model = hl.GrowthModel.fit(hl.Panel.from_matrix(lives(n_series=100)))
    twice = [model.simulate(50, 20, np.random.default_rng(1)) for _ in range(2)]
    assert np.array_equal(*twice)
    assert not np.array_equal(model.simulate(50, 20, None), model.simulate(50, 20, None))


def test_the_balanced_model_says_that_it_fits_by_construction():
    assert "by construction" in repr(hl.BalancedModel.fit(hl.Panel.from_matrix(lives(3, 100))))


def test_growth_without_end_has_no_stationary_law():
    growth = np.random.default_rng(0).normal(0.05, 0.1, (200, 20))
    model = hl.GrowthModel.fit(hl.Panel.from_matrix(np.rint(50 * np.exp(growth.cumsum(axis=1)))))
    law = model.stationary()
    assert law.status == "no stationary law"
    assert "no stationary law" in model.lam_status
    assert law.ks(model.steps.before) == 1


@pytest.mark.parametrize("unit", [1e-20, 1e20])
@pytest.mark.filterwarnings("error")
def test_runaway_sizes_are_scored_in_any_unit(unit):
    sizes = np.random.default_rng(0).uniform(1, 9, (40, 1)) * [1, 30, 900] * unit
    model = hl.GrowthModel.fit(hl.Panel.from_matrix(sizes))
    assert model.stationary().ks(sizes) == 1
    assert model.stationary().sample(5).min() > sizes.max()
    assert model.simulate(100, 200).min() > 1e200


def test_sizes_that_are_not_counts_give_the_same_model_on_any_scale():
    sizes = lives(n_series=500) * np.random.default_rng(0).uniform(1, 1.1, (500, 29))
    laws = [
        hl.GrowthModel.fit(hl.Panel.from_matrix(sizes * scale), np.array([1, 8, 64]) * scale)
        .stationary()
        .ccdf(np.array([2, 10, 100]) * scale)
        for scale in (1, 1e-6)
    ]
    assert laws[0] == pytest.approx(laws[1], abs=1e-3)


def test_simulate_returns_final_sizes_or_paths():
    model = hl.GrowthModel.fit(hl.Panel.from_matrix(lives(n_series=300)), lam=3)
    paths = model.simulate(50, 40, keep_last=5)
    assert paths.shape == (50, 5)
    assert np.array_equal(paths[:, -1], model.simulate(50, 40))
    assert model.simulate(n_steps=3, start=[5, 6, 7]).shape == (3,)


def test_a_single_period_has_no_growth_rates():
    with pytest.raises(hl.InputError, match="no growth rates"):
        hl.GrowthModel.fit(hl.Panel.from_matrix([[1], [2]]))


def test_exact_law_matches_the_kernel_on_twitter_covid(real):
    model = hl.GrowthModel.fit(real("twitter-covid").persistent())
    assert model.stationary().ks(model.simulate(40_000, 2500, keep_last=1000)[:, ::10]) < 0.002


def test_a_law_is_scored_on_a_table_without_its_absent_cells():
    panel, law = hl.Panel.from_matrix([[1, 0, 2], [5, 2, 0]]), Distribution.of([1, 2, 2, 5])
    assert law.ks(panel.counts) == law.tail_gap(panel.counts) == 0
    for sizes in ([], [1, np.nan]):
        with pytest.raises(hl.InputError):
            law.ks(sizes)


def test_a_small_sample_has_a_tail_gap():
    assert Distribution.of([1] * 9 + [10]).tail_gap([1] * 5 + [10] * 5) == pytest.approx(
        np.log10(5)
    )


@pytest.mark.parametrize("model", [hl.GrowthModel, hl.BalancedModel])
def test_models_take_huge_sizes_and_refuse_a_bare_table(model):
    sizes = lives(n_series=100) * np.random.default_rng(0).uniform(1, 1.5, (100, 29))
    fitted = model.fit(hl.Panel.from_matrix(np.rint(sizes * 1e9)))
    assert fitted.stationary().ks(fitted.simulate(4e3, 2e4)) < 0.03
    assert model.fit(hl.Panel.from_matrix(sizes * 1e30)).stationary().ccdf(1e30) == 1
    with pytest.raises(hl.InputError, match="takes a panel"):
        model.fit(sizes)


def slowly_moving(memory):
    return hl.Panel.from_matrix(
        np.floor(pareto(scores(np.random.default_rng(2), 2000, memory=memory, periods=20), 2000))
    )


def test_the_law_of_slowly_moving_sizes_is_the_simulator_s():
    model = hl.GrowthModel.fit(slowly_moving(0.9999))
    law = model.stationary()
    assert law.status == "ok"
    assert law.ks(model.simulate(n_steps=4e4, start=law.sample(1e4))) < 0.02


def test_the_balanced_law_of_slowly_moving_sizes_is_the_simulator_s():
    rng = np.random.default_rng(1)
    sizes = [np.floor(20 * (1 + rng.pareto(1, 3000)))]
    for _ in range(12):
        sizes.append(np.rint(sizes[-1] * np.exp(rng.normal(-0.00195, 0.03, 3000))))
    model = hl.BalancedModel.fit(hl.Panel.from_matrix(np.transpose(sizes)))
    law = model.stationary()
    assert law.ks(model.simulate(n_steps=15_000, start=law.sample(20_000))) < 0.012


def test_sizes_that_barely_move_mark_the_law():
    panel = slowly_moving(0.99999)
    model = hl.GrowthModel.fit(panel)
    law = model.stationary()
    ax = variants(median_curve(panel), {"model": law}, model.intervals)
    assert "Model, unreliable" in ax.get_legend_handles_labels()[1]
    assert "too slowly" in law.status
    assert model.lam_status.startswith("not determined")


def test_a_table_in_place_of_a_panel_is_refused():
    panel = hl.Panel.from_matrix([[4, 8, 2], [5, 3, 5]])
    model = hl.GrowthModel.fit(panel)
    for verb in (hl.GrowthModel.fit, hl.BalancedModel.fit, model.forecast):
        with pytest.raises(hl.InputError, match="takes a panel"):
            verb(panel.counts)
    with pytest.raises(hl.InputError, match="array of numbers"):
        model.stationary().ks(panel)
