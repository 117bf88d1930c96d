import numpy as np
import pandas as pd
import pytest
from scipy import stats

import hashtag_lib as hl
from hashtag_lib.findings import simulation as words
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


def divisions(panel, edges, count=7):
    return {f"division {k}": hl.GrowthModel.fit(panel, edges[:k]) for k in range(1, count + 1)}


def test_divisions_fit_once_they_hold_the_true_edge(bent):
    models = divisions(bent, hl.PAPER_EDGES)
    table = words.variants_table(models, bent, "partition")
    assert table["edges"].iloc[[0, 3]].tolist() == ["1", "1 4 16 64"]
    assert len(table) == 7
    assert table["tail gap"].iloc[:3].min() > 3 * table["tail gap"].iloc[3:].max()
    assert len(models["division 7"].rebirth.distances) >= 50


def test_edges_below_the_floor_make_divisions_coincide():
    sizes = process_with([10], [1]).simulate(np.full(2000, 20), 500, keep_last=10)
    panel = hl.Panel.from_matrix(sizes)
    table = words.variants_table(divisions(panel, [1, 4, 16], 3), panel, "partition")
    assert table["edges"].tolist() == ["10", "10", "10 16"]


def test_the_band_is_the_binomial_spread_of_independent_runs(bent):
    model = hl.GrowthModel.fit(bent, [1, 64])
    runs = np.array([model.simulate(500, 1500, seed) for seed in range(120)])
    exact = stats.binom.ppf([0.25, 0.5, 0.75], 500, model.stationary().ccdf(100)) / 500
    quartiles = np.quantile((runs >= 100).mean(axis=1), [0.25, 0.5, 0.75])
    assert quartiles == pytest.approx(exact, abs=0.006)


@pytest.mark.parametrize(
    ("to_law", "has_law", "settled"),
    [(0.01, True, True), (0.05, True, False), (0.01, False, False)],
)
def test_runs_that_have_not_settled_say_so(to_law, has_law, settled):
    scores = pd.DataFrame({"KS to data": [0.1, 0.2], "KS to the model's law": to_law})
    assert ("not settled" in words.seeds(scores, 5805, 500, has_law).caution) != settled


def test_lines_that_coincide_share_a_label(bent):
    models = divisions(bent, [1, 64], 3)
    laws = {name: model.stationary() for name, model in models.items()}
    ax = variants(cumulative(bent.sizes), laws, models["division 2"].intervals)
    labels = ax.get_legend_handles_labels()[1]
    assert "Division 2 = 3" in labels
    assert len(labels) == len(ax.lines)
