import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.optimize import minimize_scalar
from scipy.special import zeta
from scipy.stats import chisquare

import hashtag_lib as hl
from hashtag_lib.stats import exponents
from hashtag_lib.stats.curves import cumulative
from hashtag_lib.stats.power_law import _scan as scan
from hashtag_lib.stats.rivals import compare_rivals
from tests.correlated import ALPHA, PERIODS, pareto, scores, zeta_sampler
from tests.tails import reference_fit

# Clauset, Shalizi and Newman (2009): xmin, the density's exponent as printed, n in the tail, and
# the normalised ratio against the log-normal.
PUBLISHED = {
    "words": (7, "1.95", 2958, None),
    "terrorism": (12, "2.4", 547, -0.278),
    "blackouts": (230_000, "2.3", 59, -0.412),
    "cities": (52_460, "2.37", 580, -0.090),
    "fires": (6324, "2.2", 521, -1.78),
    "flares": (323, "1.79", 1711, -0.803),
    "quakes": (794, "1.64", 11_697, -7.14),
    "surnames": (111_920, "2.5", 239, -0.836),
}


def grid(n):
    return (np.arange(n) + 0.5) / n


def plain_fit(x, xmin, xmax, discrete):
    """α and the KS distance by direct maximisation, with SciPy's zeta or a full sum."""
    tail = x[(x >= xmin) & (x <= xmax)]

    def above(alpha, v):
        if not discrete:
            return (v**-alpha - xmax**-alpha) / alpha
        if xmax == np.inf:
            return zeta(alpha + 1, v)
        terms = np.arange(xmin, xmax + 1) ** -(alpha + 1)
        return np.r_[np.cumsum(terms[::-1])[::-1], 0][np.asarray(v - xmin, int)]

    alpha = minimize_scalar(
        lambda a: (a + 1) * np.log(tail).mean() + np.log(above(a, xmin)),
        bounds=(1e-6 if xmax == np.inf else -60, 60),
        method="bounded",
        options={"xatol": 1e-9},
    ).x
    v, shares = cumulative(tail)
    at, past = (above(alpha, u) / above(alpha, xmin) for u in (v, v + discrete))
    return alpha, max(np.abs(shares - at).max(), np.abs(np.r_[shares[1:], 0] - past).max())


@pytest.mark.parametrize("name", PUBLISHED)
def test_published_samples(name):
    xmin, exponent, n_tail, against_log_normal = PUBLISHED[name]
    fit = reference_fit(name)
    assert fit.xmin == pytest.approx(xmin, rel=0.01)
    assert f"{fit.alpha + 1:.{len(exponent) - 2}f}" == exponent
    assert fit.n_tail == pytest.approx(n_tail, rel=0.01)
    z = compare_rivals(fit).table.z["log-normal"]
    assert z == pytest.approx(against_log_normal or 0, abs=0.03)


def test_bounded_window():
    x = 64 * (1 + grid(2000) * (4**-1.12 - 1)) ** (-1 / 1.12)
    assert hl.fit_power_law(x, 64, 256).alpha == pytest.approx(1.12, abs=1e-4)


def test_flat_window_has_a_negative_exponent():
    k = np.arange(64, 256)
    x = np.repeat(k, np.rint(20000 * k**-0.8 / np.sum(k**-0.8)).astype(int))
    assert hl.fit_power_law(x, 64, 255).alpha == pytest.approx(-0.2008, abs=5e-5)


def test_counts_at_a_small_xmin():
    x = np.repeat([1, 2, 3, 4, 6, 10, 25], [150, 26, 10, 6, 4, 3, 1])
    assert hl.fit_power_law(x, 1).alpha == pytest.approx(1.5463, abs=5e-5)


def test_ks_with_ties():
    x = np.repeat([1, 2, 4, 8], [4, 3, 2, 1])
    assert hl.fit_power_law(x, 1, discrete=False).ks == pytest.approx(0.4)


def test_zeros_are_reported_and_left_out():
    fit = hl.fit_power_law([0, 0, 0, 2, 7, 7], 2)
    assert (fit.zeros, fit.n, round(fit.alpha, 4)) == (3, 3, 0.9288)
    assert "3 zeros left out" in repr(fit)
    assert "too few points" in repr(fit)


def test_fitted_line_starts_on_the_whole_curve():
    x = np.r_[np.ones(900), 10 * (1 - grid(100)) ** (-1 / 1.12)]
    for xmax in (None, 50):
        line = hl.fit_power_law(x, 10, xmax).line()
        assert (line.x[0], line.share[0]) == pytest.approx((10, 0.1))
        assert line.share == pytest.approx(cumulative(x).at(line.x), abs=0.002)


def test_weights_are_repeats():
    weighted = hl.fit_power_law([1, 2, 3, 9], weights=[50, 20, 10, 0])
    expanded = hl.fit_power_law(np.repeat([1, 2, 3], [50, 20, 10]))
    assert weighted == expanded
    assert weighted.interval() == expanded.interval()
    assert weighted.p_value(50) == expanded.p_value(50)
    shares = hl.fit_power_law([1, 2, 3], weights=[5 / 8, 2 / 8, 1 / 8])
    assert shares.alpha == pytest.approx(hl.fit_power_law([1] * 5 + [2, 2, 3]).alpha)


def test_a_billion_repeats_are_never_expanded():
    fit = hl.fit_power_law([1, 2, 3, 50], 1, weights=[8e8, 1e8, 9e7, 1e7])
    low, high = fit.interval()
    assert low < fit.alpha < high < low + 1e-3


def test_p_value_keeps_its_level():
    rng, counts = np.random.default_rng(0), zeta_sampler(100)
    found = [hl.fit_power_law(counts(rng.random(600)), 100).p_value(39, i) for i in range(300)]
    assert 0.06 <= np.mean(np.array(found) <= 0.1) <= 0.14


def test_p_value_is_even_when_a_scan_starts_a_pure_law_late():
    rng = np.random.default_rng(0)
    fits = (hl.fit_power_law(pareto(rng.normal(size=200))) for _ in range(900))
    found = [fit.p_value(9, i) for i, fit in enumerate(fits)]
    assert np.mean(found) == pytest.approx(0.55, abs=0.02)  # the mean of 0.1, 0.2, ..., 1


def test_p_value_rejects_another_law_and_says_so():
    p = hl.fit_power_law(np.random.default_rng(0).exponential(size=2000) + 1, 1).p_value(99)
    assert p == 0.01
    assert "ruled out" in p.reading


def test_repeated_measures_widen_the_interval_until_it_covers():
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(1000), PERIODS)
    covered = []
    for _ in range(100):
        x = pareto(scores(rng, 1000)).ravel()
        low, high = hl.fit_power_law(x, 100, groups=groups).interval()
        covered.append(low < ALPHA < high)
    assert 0.9 <= np.mean(covered) < 1
    assert high - low > 2 * np.ptp(hl.fit_power_law(x, 100).interval())


def test_copies_within_a_group_add_no_evidence():
    x = pareto(np.random.default_rng(1).standard_normal(400))
    groups = np.repeat(np.arange(400), 30).astype(str)
    for xmin in (10, None):
        once = hl.fit_power_law(x, xmin)
        copied = hl.fit_power_law(np.repeat(x, 30), xmin, groups=groups)
        assert copied.p_value(99) == once.p_value(99)
        assert copied.interval() == pytest.approx(once.interval(), abs=0.1)


def test_a_table_takes_one_group_a_row():
    table = pareto(scores(np.random.default_rng(0), 200))
    by_row = hl.fit_power_law(table, 20, groups=[f"tag {i}" for i in range(200)])
    by_cell = hl.fit_power_law(table.ravel(), 20, groups=np.arange(200).repeat(PERIODS))
    assert by_row.interval() == by_cell.interval()


def test_a_sample_that_is_nearly_all_one_value_is_unreliable():
    found = hl.fit_power_law([1] * 1000 + [2], 1).estimate()
    assert (found.low, found.status) == (0, "unreliable: too many ties")


def test_p_value_says_where_it_cannot_judge():
    fit = hl.fit_power_law(np.random.default_rng(0).exponential(size=2000) + 1, 1)
    assert "not judged" in fit.p_value(5).reading
    with pytest.raises(hl.InputError, match="limit"):
        hl.fit_power_law([1, 2, 3], 1, weights=[1e12, 2e11, 5e10]).p_value()


def test_an_interval_from_few_groups_warns():
    fit = hl.fit_power_law(1 / grid(500), 1, groups=np.arange(500) % 5)
    with pytest.warns(UserWarning, match="too few series"):
        fit.interval()
    with pytest.raises(hl.InputError, match="too few groups"):
        hl.fit_power_law([1, 2, 3], groups=[7, 7, 7]).p_value()


@pytest.mark.parametrize("xmax", [np.inf, 400.0])
@pytest.mark.parametrize("discrete", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_scan_equals_a_plain_full_scan(seed, discrete, xmax):
    rng = np.random.default_rng(seed)
    x = np.r_[rng.lognormal(2, 1, 150), 20 * (1 + rng.pareto(1.2, 100))]
    x = np.ceil(x) if discrete else x.round(1)
    starts = np.unique(x[x <= xmax])[: -2 if xmax == np.inf else -9]
    full = np.array([plain_fit(x, start, xmax, discrete) for start in starts])
    fit, best = hl.fit_power_law(x, xmax=xmax, discrete=discrete), full[:, 1].argmin()
    assert fit.xmin == starts[best]
    assert (fit.alpha, fit.ks) == pytest.approx(full[best], abs=1e-6)


@pytest.mark.parametrize("seed", range(4))
def test_scan_equals_a_full_scan_of_thousands(seed):
    x = np.sort(np.random.default_rng(seed).pareto(1.1, 3000))
    distances = []
    for i in range(len(x) - 2):
        logs = np.log(x[i:] / x[i])
        gap = 1 - np.exp(-logs / logs.mean()) - np.arange(len(logs)) / len(logs)
        distances.append(max(gap.max(), (1 / len(logs) - gap).max()))
    fit = hl.fit_power_law(x)
    assert (fit.xmin, fit.ks) == (x[np.argmin(distances)], pytest.approx(min(distances)))


@given(st.lists(st.integers(1, 40), min_size=3, max_size=30), st.booleans(), st.booleans())
def test_any_small_sample_matches_direct_maximisation(values, discrete, bounded):
    assume(len(set(values)) > 1)
    x, xmax = np.array(values, float), 50.0 if bounded else np.inf
    fit = hl.fit_power_law(x, 1, xmax, discrete)
    assert (fit.alpha, fit.ks) == pytest.approx(plain_fit(x, 1.0, xmax, discrete), abs=1e-5)


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
@pytest.mark.parametrize("alpha", [0.05, 1, 5000])
def test_no_limit_on_exponent_or_scale(alpha, scale):
    fit = hl.fit_power_law(scale * grid(2000) ** (-1 / alpha), scale)
    low, high = fit.interval()
    assert fit.alpha == pytest.approx(alpha, rel=1e-3)
    assert (high - low) / alpha == pytest.approx(2 * 1.96 / 2000**0.5, rel=0.1)
    assert fit.p_value(19) == 1


def test_neighbours_whose_ratio_overflows():
    logs = np.array([-460.0, -459, 460, 461, 465])
    fit = hl.fit_power_law(np.exp(logs), np.exp(-461))
    assert fit.alpha == pytest.approx(1 / np.mean(logs + 461))
    assert fit.ks == pytest.approx(1 - np.exp(-921 * fit.alpha) - 0.4)


@pytest.mark.parametrize("alpha", [-4000.0, -3.0, -1.0, 0.0, 2.0, 4000.0])
def test_steep_and_flat_bounded_counts(alpha):
    k = np.arange(1000.0, 1101)
    weights = np.exp(-(alpha + 1) * np.log(k / (1000 if alpha > 0 else 1100)))
    fit = hl.fit_power_law(k, 1000, 1100, weights=weights)
    assert fit.alpha == pytest.approx(alpha, rel=1e-6, abs=1e-5)


@pytest.mark.parametrize(("alpha", "high"), [(1.5, np.inf), (-2.0, 30.0), (0.0, 30.0)])
def test_replicates_follow_the_exact_law(alpha, high):
    k = np.arange(1.0, 31)
    whole = zeta(alpha + 1) if high == np.inf else np.sum(k ** -(alpha + 1))
    chances = k[:-1] ** -(alpha + 1) / whole
    drawn = scan.quantiles(np.random.default_rng(0).random(50_000), alpha, 1.0, high, True)
    seen = np.bincount(drawn.clip(max=30).astype(int))[1:]
    assert chisquare(seen, 50_000 * np.r_[chances, 1 - chances.sum()]).pvalue > 0.01


def test_seed_alone_decides_the_result(monkeypatch):
    fit, found = hl.fit_power_law(np.random.default_rng(0).zipf(2, 500)), []
    for threads in "13":
        monkeypatch.setenv("NUMBA_NUM_THREADS", threads)
        found.append((fit.p_value(200, seed=4), fit.interval(seed=4)))
    assert found[0] == found[1] != (fit.p_value(200, seed=5), fit.interval(seed=5))


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ([3] * 6, {"xmin": 3}, "no finite estimate"),
        ([], {}, "no value"),
        ([0, 0], {}, "no value"),
        ([1, 2, 3], {"xmin": 10}, "no value from xmin=10"),
        ([1, np.nan], {}, "position 1 holds nan"),
        ([1, -2], {}, "not negative"),
        (np.ma.masked_equal([1, 2, 999], 999), {}, "masked"),
        (["a", "b"], {}, "numbers"),
        ([1, 2.5], {"discrete": True}, "not whole"),
        ([1, 2], {"xmin": 0}, "positive"),
        ([1, 2], {"xmin": np.nan}, "positive"),
        ([1, 2], {"xmin": 5, "xmax": 2}, "below xmax"),
        ([1, 2], {"weights": [1]}, "one for each"),
        ([1, 2], {"weights": [1, -1]}, "not negative"),
        ([1, 2], {"groups": ["a", None]}, "missing"),
    ],
)
def test_bad_input_is_refused(values, options, message):
    with pytest.raises(hl.InputError, match=message):
        hl.fit_power_law(values, **options)


@pytest.mark.parametrize("unit", [0.001, 0.7, 7, 1e6])
@pytest.mark.parametrize("xmin", [1, 3, None])
def test_counts_in_any_unit_are_counts(unit, xmin):
    counts = np.random.default_rng(0).zipf(2.1, 5000)
    plain, scaled = (hl.fit_power_law(counts * u, xmin and xmin * u) for u in (1, unit))
    assert (scaled.alpha, scaled.xmin / unit) == pytest.approx((plain.alpha, plain.xmin))
    assert scaled.alpha == pytest.approx(1.1, abs=0.06)
    assert scaled.p_value(19) == plain.p_value(19)
    assert scaled.line().x / unit == pytest.approx(plain.line().x)


def test_a_panel_its_table_and_its_grouped_sizes_give_the_studys_interval():
    rng = np.random.default_rng(0)
    panel = hl.Panel.from_matrix(np.floor(pareto(scores(rng, 800, (0.1, 0.5)))))
    study = exponents.tail_exponent(panel, 50)
    for fit in [
        hl.fit_power_law(panel, 50),
        hl.fit_power_law(panel.counts, 50),
        hl.fit_power_law(panel.sizes, 50, groups=panel.series),
    ]:
        assert fit.interval() == pytest.approx((study.low, study.high), abs=1e-4)
    assert hl.fit_power_law(panel).xmin == exponents.tail_start(panel)


@pytest.mark.parametrize("table", [[[1, 50], [2, 20], [3, 9]], [[1, 2, 3], [50, 20, 9]]])
def test_values_beside_their_counts_are_refused(table):
    with pytest.raises(hl.InputError, match="weights=counts"):
        hl.fit_power_law(table)


def test_any_kind_of_seed_serves_and_endless_work_is_refused():
    fit = hl.fit_power_law(np.random.default_rng(0).zipf(2, 200))
    assert fit.p_value(19, np.random.default_rng(1)) == fit.p_value(19, np.random.default_rng(1))
    assert 0 < fit.p_value(19, None) <= 1
    with pytest.raises(hl.InputError, match="replicates must be from 1 to 1,000,000"):
        fit.p_value(10**12)
