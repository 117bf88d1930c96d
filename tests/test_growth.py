import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

import hashtag_lib as hl
from hashtag_lib.plots import growth as draw
from hashtag_lib.plots import style
from hashtag_lib.stats import growth
from hashtag_lib.stats.laplace import asymmetric_laplace, fit_laplace

small_counts = arrays(float, (6, 9), elements=st.integers(0, 5)).filter(np.any)


def walks(logs):
    """Steps with these log10 growth rates, far above the floor."""
    return hl.Panel.from_matrix(1e9 * 10 ** np.pad(logs, [(0, 0), (1, 0)]).cumsum(1)).steps


def test_twitter_covid_has_its_known_growth_figures(public):
    public("twitter-covid")
    kept = hl.load("twitter-covid", floor=10).persistent()
    fit = fit_laplace(kept.steps)
    assert (fit.sigma.series, fit.sigma.n) == (3575, 100_100)
    assert (round(fit.mean.value, 6), round(fit.sigma.value, 6)) == (-0.007636, 0.178208)
    assert growth.lag_correlation(kept.steps, 1).value == pytest.approx(-0.245, abs=0.002)
    table = growth.by_size(kept.steps, hl.Intervals.fit(kept))
    assert table.loc["mean"].n.tolist() == [2557, 51_816, 35_533, 7829, 1718, 647]


def test_moments_and_curves_worked_by_hand():
    steps = hl.Panel.from_matrix([[10, 100, 10, 0, 1, 1, 100]] * 3 + [[0, 0, 0, 1, 0, 0, 0]]).steps
    assert growth.mean(steps).value == pytest.approx(0.5)  # of 1, -1, 0 and 2
    assert growth.sigma(steps).value == pytest.approx(np.sqrt(1.25))
    assert growth.cumulative(steps, "growing").to_dict() == {100: 0.25, 10: 0.5}
    assert growth.cumulative(steps, "shrinking").to_dict() == {0.1: 0.25}


def test_laplace_growth_gives_its_closed_forms():
    scale = 0.2
    steps = walks(np.random.default_rng(0).laplace(0, scale, (3000, 20)))
    fit = fit_laplace(steps)
    assert fit.sigma.low < scale * np.sqrt(2) < fit.sigma.high
    assert fit.rivals.better.tolist() == ["Laplace", "neither"]
    middle = fit.observed[0.2:5].drop(1.0)
    exact = stats.laplace.pdf(np.log10(middle.index), scale=scale)
    assert middle.to_numpy() == pytest.approx(exact, rel=0.15)
    for side in growth.SIDES:
        assert growth.sigma(steps, side=side).value == pytest.approx(scale, rel=0.03)
        exponent = growth.leap_exponent(steps, side, floor=1)
        assert exponent.low < 1 / (scale * np.log(10)) < exponent.high
        assert abs(growth.widening(steps, side).value) < 0.005


def test_each_rival_wins_on_its_own_data_with_scipy_s_likelihood():
    rng = np.random.default_rng(1)
    normal = rng.normal(0, 0.2, (500, 20))
    rivals = fit_laplace(walks(normal)).rivals
    own, other = (
        law.logpdf(normal, *law.fit(normal.ravel())).sum() for law in (stats.laplace, stats.norm)
    )
    assert rivals.loc["normal", ["log ratio", "ΔAIC"]].tolist() == pytest.approx(
        [own - other, 2 * (own - other)]
    )
    assert rivals.better["normal"] == "normal"
    skewed = rng.exponential(0.2, (500, 20)) - rng.exponential(0.1, (500, 20))
    assert asymmetric_laplace(skewed.ravel()) == pytest.approx((0, 0.1, 0.2), abs=0.01)
    assert fit_laplace(walks(skewed)).rivals.better["asymmetric Laplace"] == "asymmetric Laplace"


@given(arrays(float, 12, elements=st.integers(-9, 9)).filter(np.ptp))
def test_no_peak_suits_the_asymmetric_laplace_better(values):
    def width(peak):
        return sum(np.sqrt(np.maximum(s * (values - peak), 0).mean()) for s in (-1, 1)) ** 2

    _, left, right = asymmetric_laplace(values)
    assert left + right == pytest.approx(min(map(width, np.arange(-9, 9.1, 0.25))))


def test_the_asymmetric_laplace_is_scipy_s():
    values = stats.laplace_asymmetric.rvs(1.4, 0.1, 0.3, size=2000, random_state=0)
    kappa, peak, scale = stats.laplace_asymmetric.fit(values)
    assert asymmetric_laplace(values) == pytest.approx((peak, scale * kappa, scale / kappa), 0.01)


def test_a_planted_asymmetry_is_measured():
    rng = np.random.default_rng(2)
    decades = rng.uniform(3, 6, 40_000)
    falls, rises = rng.exponential([0.1 + 0.05 * (decades - 3), 0.3 - 0.05 * (decades - 3)])
    logs = np.where(rng.random(len(decades)) < 0.5, -falls, rises)
    steps = hl.Panel.from_matrix(10 ** np.column_stack([decades, decades + logs])).steps
    steps = steps._replace(period=rng.integers(20, size=len(decades)))
    fall, rise = (growth.widening(steps, side) for side in growth.SIDES)
    assert [fall.value, rise.value] == pytest.approx([0.05, -0.05], abs=0.008)
    table = growth.by_size(steps, hl.Intervals((1, 1e4, 1e5))).value
    assert table["σ shrinking"].tolist() == pytest.approx([0.125, 0.175, 0.225], rel=0.08)
    assert table["β"].is_monotonic_decreasing
    assert table["γ₁"].is_monotonic_increasing


def test_a_tail_cut_off_by_the_floor_is_marked():
    steps = hl.Panel.from_matrix(np.random.default_rng(3).integers(10, 16, (300, 20))).steps
    assert "floor" in growth.leap_exponent(steps, "shrinking", floor=10).status


def test_noise_about_a_level_has_a_lag_1_correlation_of_minus_a_half():
    sizes = np.random.default_rng(4).lognormal(size=(2000, 29))
    sizes[:, 10] = 0
    table = growth.autocorrelation(hl.Panel.from_matrix(sizes).steps, lags=4)
    assert table.value.tolist() == pytest.approx([-0.5, 0, 0, 0], abs=0.015)
    assert table.n.tolist() == [2000 * pairs for pairs in (24, 22, 21, 20)]


@given(small_counts, st.integers(1, 9))
def test_lagged_finds_exactly_the_pairs_that_far_apart(counts, lag):
    steps = hl.Panel.from_matrix(counts).steps
    cells = list(zip(steps.series, steps.period, strict=True))
    plain = [
        (i, cells.index((s, t + lag))) for i, (s, t) in enumerate(cells) if (s, t + lag) in cells
    ]
    assert list(zip(*growth.lagged(steps, lag), strict=True)) == plain


@pytest.mark.filterwarnings("error::RuntimeWarning")
@given(small_counts)
def test_every_missing_number_has_a_reason(counts):
    panel = hl.Panel.from_matrix(counts)
    intervals = hl.Intervals((1, 3))
    for table in growth.by_size(panel.steps, intervals), growth.autocorrelation(panel.steps):
        assert (table[["value", "low", "high"]].notna().all(axis=1) | (table.status != "ok")).all()


@pytest.mark.parametrize(
    ("counts", "message"),
    [([[5, 0, 7]], "0 growth rates"), ([[5] * 20], "is 1,"), ([2.0 ** np.arange(20)], "is 2,")],
)
def test_growth_without_a_distribution_is_refused(counts, message):
    with pytest.raises(hl.InputError, match=message):
        fit_laplace(hl.Panel.from_matrix(counts).steps)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_fig5_keeps_its_seven_panels_when_nothing_shrinks():
    panel = hl.Panel.from_matrix(np.random.default_rng(5).integers(1, 99, (60, 12)).cumsum(1))
    intervals = hl.Intervals.fit(panel)
    shapes, table = (f(panel.steps, intervals) for f in (growth.shapes_by_size, growth.by_size))
    axes = draw.size_dependence(shapes, table, intervals)
    style.finish(axes, panel.source).canvas.draw()
    assert "".join(ax.get_title("left")[1] for ax in axes[:7]) == "abcdefg"
    assert [bool(ax.texts) for ax in axes[:7]] == [False, True, False, True, True, False, False]


def test_a_tail_s_interval_is_as_wide_as_its_scatter_when_shocks_move_its_start():
    rng = np.random.default_rng(0)
    draws = (rng.normal(0.3, 0.05, (1000, 28)) + rng.normal(0, 0.015, 28) for _ in range(60))
    found = [growth.leap_exponent(walks(logs), "growing", 1) for logs in draws]
    scatter = np.std([np.log(one.value) for one in found])
    reach = np.median([np.log(one.high / one.value) for one in found])
    assert reach == pytest.approx(1.96 * scatter, rel=0.3)


def test_a_tail_s_interval_allows_for_larger_shocks_than_were_seen():
    rng = np.random.default_rng(0)
    own = rng.normal(0, 0.1, (500, 28))
    calm, shaken = (
        growth.leap_exponent(walks(own + rng.normal(0, shock, 28)), "growing", 1)
        for shock in (0, 0.05)
    )
    assert calm.value / calm.low == pytest.approx(calm.high / calm.value, rel=1e-3)
    assert shaken.value / shaken.low > 1.01 * shaken.high / shaken.value


def test_a_tail_from_few_series_or_periods_is_marked():
    logs = np.random.default_rng(0).normal(0, 0.1, (100, 8))
    one_day, dozen = logs.copy(), logs.copy()
    one_day[:, 4] += 1
    dozen[:12] += 1
    found = (growth.leap_exponent(walks(x), "growing", 1) for x in (logs, one_day, dozen))
    statuses = ["ok", "for these periods only", "unreliable: too few series"]
    assert [one.status for one in found] == statuses
