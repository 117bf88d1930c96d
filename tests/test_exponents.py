from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.optimize import minimize_scalar
from scipy.special import ndtr

import hashtag_lib as hl
from hashtag_lib.findings import distribution as words
from hashtag_lib.plots import distribution as draw
from hashtag_lib.plots import style
from hashtag_lib.stats import curves, exponents
from hashtag_lib.stats.rivals import compare_rivals
from tests.correlated import ALPHA, pareto, scores, zeta_sampler
from tests.panels import without_dynamics
from tests.tails import bend_finding


@pytest.fixture(scope="module")
def counts():
    return hl.Panel.from_matrix(zeta_sampler(1)(ndtr(-scores(np.random.default_rng(0), 8000))))


def test_curves_by_hand():
    curve = curves.cumulative([1, 1, 2, 4])
    assert curve.at([0.5, 1, 1.5, 2, 4, 5]).tolist() == [1, 1, 0.5, 0.5, 0.25, 0]
    panel = hl.Panel.from_matrix([[9, 0, 1, 5], [2, 0, 7, 3], [1, 0, 0, 0]])
    assert [one.x.tolist() for one in curves.period_curves(panel)] == [[1, 2, 9], [1, 7], [3, 5]]
    assert curves.median_sizes(panel).tolist() == [7, 2]


@pytest.mark.parametrize(
    ("low", "high"), [(1, 4), (3.5, 16), (64, 1024), (1, np.inf), (100, np.inf)]
)
def test_sums_agree_with_the_fitter(counts, low, high):
    fit = hl.fit_power_law(counts.sizes, low, high - 1)
    assert exponents.exponent_sums(counts, low, high).value == pytest.approx(fit.alpha, abs=1e-4)
    reals = replace(counts, sizes=counts.sizes * np.linspace(1, 1.01, len(counts.sizes)))
    fit = hl.fit_power_law(reals.sizes, low, high)
    assert exponents.exponent_sums(reals, low, high).value == pytest.approx(fit.alpha, abs=1e-6)


@pytest.mark.parametrize(("low", "high"), [(1, 4), (4, 16), (2, np.inf)])
def test_normalised_counts_are_fitted_on_their_own_lattices(counts, low, high):
    scale = np.geomspace(0.4, 2.5, len(counts.periods))
    panel = replace(counts, sizes=counts.sizes * scale[counts.period], scale=scale, floor=0.4)
    found = exponents.exponent_sums(panel, low, high).estimate()
    assert found.low < ALPHA < found.high
    as_reals = exponents.exponent_sums(replace(panel, scale=None), low, high).value
    assert abs(as_reals - ALPHA) > abs(found.value - ALPHA)
    if high < np.inf:
        inside = (panel.sizes >= low) & (panel.sizes < high)
        ladders = np.outer(scale, np.arange(1, 50))
        ladders[(ladders < low) | (ladders >= high)] = np.inf

        def loss(alpha):
            totals = np.sum(ladders ** -(alpha + 1), 1)[panel.period[inside]]
            return np.mean((alpha + 1) * np.log(panel.sizes[inside]) + np.log(totals))

        assert found.value == pytest.approx(minimize_scalar(loss, (0.5, 1.5)).x, abs=1e-5)


def test_the_tail_starts_at_a_rank():
    ranked = hl.Panel.from_matrix(np.outer(np.arange(1, 1001), [1, 2, 3]))
    assert exponents.tail_start(ranked) == 2 * 901
    assert exponents.tail_start(ranked.select(np.arange(1000) < 11)) == 2 * 6
    with pytest.raises(hl.InputError, match="below the floor"):
        exponents.tail_exponent(ranked, 0.5)


LEVELS = {
    "power law": lambda rng: 30 * rng.pareto(1.1, 4000),
    "log-normal": lambda rng: rng.lognormal(3, 1.6, 4000),
    "stretched exponential": lambda rng: 60 * rng.weibull(0.45, 1500),
}


@pytest.mark.parametrize("shape", LEVELS)
@pytest.mark.parametrize("seed", range(2))
def test_the_headline_does_not_hang_on_volume_unit_or_period(shape, seed):
    rng = np.random.default_rng(seed)
    rates = LEVELS[shape](rng)[:, None] * rng.lognormal(0, 0.15, (1, 28))

    def headline(sizes):
        window = hl.Panel.from_matrix(sizes)
        return exponents.tail_exponent(exponents.tail_series(window.persistent(), window)).value

    counts = rng.poisson(rates)
    weeks = counts.reshape(-1, 4, 7).sum(axis=2)
    for other in (rng.poisson(rates / 5), rng.poisson(20 * rates), weeks):
        assert headline(other) == pytest.approx(headline(counts), rel=0.08)
    # Few series are now always present, and the tail's counts are small enough to be blurred.
    assert headline(rng.poisson(rates / 80)) == pytest.approx(headline(counts), rel=0.15)
    assert headline(counts / 1000) == pytest.approx(headline(counts))


def test_a_rejected_power_law_stands_beside_its_exponent():
    panel = hl.Panel.from_matrix(np.random.default_rng(0).uniform(50, 1000, (400, 8)))
    fit = hl.fit_power_law(panel)
    found = words.tail(fit, fit.estimate(), fit.p_value(), compare_rivals(fit).table, panel, panel)
    assert found.verdict == "no"
    assert f"α = {fit.alpha:.2f}" in found.text and "does not fit" in found.text
    assert found.numbers["power_law_p"] < 0.1
    assert "fits better" in found.test


@pytest.mark.parametrize("floor", [1, 10])
def test_the_filter_alone_makes_no_claim_of_a_bend(floor):
    windows = [without_dynamics(seed, n_series=6000, floor=floor) for seed in range(10)]
    kept = windows[0].persistent()
    assert exponents.bend(kept, kept.floor).p < 0.001
    assert sum(bend_finding(window).verdict == "yes" for window in windows) <= 1


def test_one_power_law_has_one_exponent_everywhere():
    panel = hl.Panel.from_matrix(pareto(scores(np.random.default_rng(0), 4000, memory=0)))
    table = exponents.interval_exponents(panel, hl.Intervals((panel.floor, 40, 160, 640)))
    assert table[["density", "slope"]].to_numpy() == pytest.approx(ALPHA, abs=0.12)
    assert table.median_slope[:3].to_numpy() == pytest.approx(ALPHA, abs=0.05)
    assert table.n.sum() == len(panel.sizes)
    assert "would often miss a change of less than 0." in bend_finding(panel).text
    by_start = exponents.exponent_by_start(panel).loc[:1000]
    assert by_start.alpha.to_numpy() == pytest.approx(ALPHA, abs=0.08)


def test_smooth_exponent_follows_a_log_normal():
    # Its density in ln x is normal, so the local exponent is (ln x − μ) / σ².
    panel = hl.Panel.from_matrix(np.random.default_rng(0).lognormal(5, 2, (20_000, 10)))
    smooth = exponents.smooth_exponent(panel).loc[5:5000]
    assert len(smooth) > 5
    assert smooth.alpha.to_numpy() == pytest.approx((np.log(smooth.index) - 5) / 4, abs=0.06)


@pytest.mark.parametrize("change", [-0.4, 0.6])
def test_a_planted_bend_is_measured(change):
    x = pareto(scores(np.random.default_rng(0), 5000))
    panel = hl.Panel.from_matrix(
        np.where(x > 400, 400 * (x / 400) ** (ALPHA / (ALPHA + change)), x)
    )
    found = exponents.bend(panel, 100, 400)
    assert found.low < change < found.high
    claim = bend_finding(panel)
    assert ("steepens" if change > 0 else "flattens") in claim.text
    assert "no evidence on how series grow" in claim.text


def test_twitter_slopes(real):
    kept = hl.load(real("twitter-covid"), floor=10).persistent()
    table = exponents.interval_exponents(kept, hl.Intervals.fit(kept))
    assert table.slope.tolist() == pytest.approx([0.05, 0.55, 1.10, 1.06, 0.92, 0.83], abs=0.02)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@given(
    arrays(
        float,
        array_shapes(min_dims=2, max_dims=2, max_side=8),
        elements=st.sampled_from([0, 1, 2, 3, 50, 1e6]),
    ),
    st.sampled_from([1, 0.37]),
)
def test_awkward_panels_give_a_number_or_a_reason(matrix, unit):
    matrix[0, 0] = 2
    panel = hl.Panel.from_matrix(matrix * unit)
    for found in exponents.tail_exponent(panel), exponents.bend(panel):
        assert "nan" not in found.text()
    table = exponents.interval_exponents(panel, hl.Intervals.fit(panel, min_rates=1))
    for frame in table, exponents.smooth_exponent(panel, 4):
        assert not frame[frame.status == "ok"].isna().any(axis=None)


def test_figure_3_draws_each_slope_that_it_names(counts):
    intervals = hl.Intervals((1, 4, 16))
    table = exponents.interval_exponents(counts, intervals)
    lines = exponents.median_lines(counts, intervals)
    ax = draw.slopes(curves.median_curve(counts), lines, table, intervals)
    style.finish(ax, None)
    for line, label in list(zip(*ax.get_legend_handles_labels(), strict=True))[1:-1]:
        slope = np.polyfit(*np.log(line.get_data()), 1)[0]
        assert label.endswith(f"{-slope:.2f}")
    assert len(ax.get_legend().get_texts()) == 5
