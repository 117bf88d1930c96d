from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import hashtag_lib as hl
from hashtag_lib.findings import simulation as words
from hashtag_lib.models import experiments
from hashtag_lib.models.process import Process
from hashtag_lib.plots.simulation import variants
from hashtag_lib.stats.curves import cumulative


def process_with(edges, alphas, s=0.4):
    noise = stats.norm.ppf((np.arange(4000) + 0.5) / 4000)
    pools = [np.exp(s * noise - alpha * s**2 / 2) for alpha in alphas]
    return Process.of(edges, pools, lam=6, rounding="nearest")


@pytest.fixture(scope="module")
def bent():
    """Synthetic series whose growth changes at 64, and nowhere else."""
    process = process_with([1, 64], [-0.5, 1.5])
    return hl.Panel.from_matrix(process.simulate(np.full(6000, 20), 3000, keep_last=29))


def test_divisions_fit_once_they_hold_the_true_edge(bent):
    found = experiments.by_partition(bent, experiments.divisions(bent))
    assert found.table["edges"].iloc[[0, 3]].tolist() == ["1", "1 4 16 64"]
    assert len(found.table) == 7
    assert found.table["tail gap"].iloc[:3].min() > 3 * found.table["tail gap"].iloc[3:].max()
    assert len(found.models["division 7"].rebirth.distances) >= 50


def test_edges_below_the_floor_make_divisions_coincide():
    sizes = process_with([10], [1]).simulate(np.full(2000, 20), 500, keep_last=10)
    panel = hl.Panel.from_matrix(sizes)
    table = experiments.by_partition(panel, experiments.divisions(panel, [1, 4, 16])).table
    assert table["edges"].tolist() == ["10", "10", "10 16"]


def test_the_band_is_the_binomial_spread_of_independent_runs(bent):
    model = hl.GrowthModel.fit(bent, [1, 64])
    runs = experiments.Simulations.of(model, runs=120, n_series=500, n_steps=1500, seed=0)
    exact = stats.binom.ppf([0.25, 0.5, 0.75], 500, model.stationary().ccdf(100)) / 500
    assert runs.quartiles(np.array([100.0])).iloc[0].tolist() == pytest.approx(exact, abs=0.006)
    assert not set(runs.seeds) & set(experiments.Simulations.of(model, 120, 1, 1, seed=1).seeds)


@pytest.mark.parametrize(("alpha", "s"), [(1.5, 0.4), (1, 0.15)])
def test_by_default_runs_last_until_their_start_is_forgotten(bent, alpha, s):
    model = replace(hl.GrowthModel.fit(bent, lam=6), process=process_with([1], [alpha], s))
    runs = experiments.Simulations.of(model, runs=4)
    assert runs.settled and runs.n_steps < 200_000
    assert model.stationary().ks(runs.sizes) < 0.012
    assert model.stationary().tail_gap(runs.sizes) < 0.12
    assert not experiments.Simulations.of(model, runs=4, n_steps=runs.n_steps // 32).settled


def test_a_model_with_no_stationary_law_is_not_run_for_long_and_never_settles():
    panel = hl.Panel.from_matrix(np.tile(2.0 ** np.arange(4), (40, 1)))
    runs = experiments.Simulations.of(hl.GrowthModel.fit(panel), runs=2, n_series=50)
    assert (runs.n_steps, runs.settled) == (1000, False)
    assert "not settled" in words.seeds(runs, panel).caution


@pytest.mark.parametrize("job", [(10**4, 10**7, 1), (10**4, 5805, 10**8), (0, 10, 10)])
def test_runs_are_limited_all_together(bent, job):
    with pytest.raises(hl.InputError):
        experiments.Simulations.of(hl.GrowthModel.fit(bent, lam=1), *job)


def test_lines_that_coincide_share_a_label(bent):
    found = experiments.by_partition(bent, {f"division {k}": [1, 64][:k] for k in (1, 2, 3)})
    ax = variants(cumulative(bent.sizes), found.laws, found.models["division 2"].intervals)
    labels = ax.get_legend_handles_labels()[1]
    assert "Division 2 = 3" in labels
    assert len(labels) == len(ax.lines)
