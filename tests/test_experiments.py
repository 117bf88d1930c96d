import numpy as np
import pytest
from scipy import stats

import hashtag_lib as hl
from hashtag_lib.models import experiments, predictions
from hashtag_lib.models._sampler import sample
from hashtag_lib.models.process import Process


def process_with(edges, alphas, s=0.4):
    noise = stats.norm.ppf((np.arange(4000) + 0.5) / 4000)
    pools = [np.exp(s * noise - alpha * s**2 / 2) for alpha in alphas]
    return Process.of(edges, pools, lam=6, rounding="nearest")


@pytest.fixture(scope="module")
def bent():
    """Synthetic series whose growth changes at 64, and nowhere else."""
    process = process_with([1, 64], [-0.5, 1.5])
    return hl.Panel.from_matrix(sample(process, np.full(6000, 20), 3000, keep_last=29))


def test_divisions_fit_once_they_hold_the_true_edge(bent):
    found = experiments.by_partition(bent, experiments.divisions(bent))
    assert found.table["edges"].iloc[[0, 3]].tolist() == ["1", "1 4 16 64"]
    assert len(found.table) == 7
    assert found.table["tail gap"].iloc[:3].min() > 3 * found.table["tail gap"].iloc[3:].max()
    assert len(found.models["division 7"].rebirth.distances) >= 50


def test_edges_below_the_floor_make_divisions_coincide():
    sizes = sample(process_with([10], [1]), np.full(2000, 20), 500, keep_last=10)
    panel = hl.Panel.from_matrix(sizes)
    table = experiments.by_partition(panel, experiments.divisions(panel, [1, 4, 16])).table
    assert table["edges"].tolist() == ["10", "10", "10 16"]


def test_table_1_shows_zero_for_no_root_and_recovers_a_planted_exponent(bent):
    table = predictions.predicted_and_measured(bent, hl.Intervals.fit(bent, [1, 16, 64]))
    below, above = table.loc["[16, 64)"], table.loc["[64, ∞)"]
    assert (below["alpha"], below["status"]) == (0, "no positive root")
    assert below["root"] == pytest.approx(-0.5, abs=0.1)
    assert above["root_low"] < 1.5 < above["root_high"]
    assert "in 1 of 3 intervals" in predictions.agreement(table)


def test_eq_11_is_harmless_in_a_wide_interval_and_not_in_a_narrow_one():
    def error(width):
        process = process_with([1, 200, 200 * width], [0.2, 1.5, 0.2])
        return predictions.approximation_error(process)["error"].iloc[1]

    assert abs(error(1000)) < 0.1
    assert error(1.5) > 0.5


def test_the_band_is_the_binomial_spread_of_independent_runs(bent):
    model = hl.GrowthModel.fit(bent, [1, 64])
    runs = experiments.Runs.of(model, runs=120, n_series=500, n_steps=1500, seed=0)
    exact = stats.binom.ppf([0.25, 0.5, 0.75], 500, model.stationary().ccdf(100)) / 500
    assert runs.quartiles(np.array([100.0])).iloc[0].tolist() == pytest.approx(exact, abs=0.006)
    assert not set(runs.seeds) & set(experiments.Runs.of(model, 120, 1, 1, seed=1).seeds)


def test_partitions_with_no_stationary_law_are_not_ranked():
    panel = hl.Panel.from_matrix(np.tile(2.0 ** np.arange(4), (40, 1)))
    found = experiments.by_partition(panel, {"one": [1]})
    assert found.ranking == "No partition gives the model a stationary law."
