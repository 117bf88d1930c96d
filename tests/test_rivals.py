import numpy as np
import pytest
from scipy import stats
from scipy.optimize import minimize

import hashtag_lib as hl
from hashtag_lib.stats.rivals import compare_rivals, likelihood_ratio

# Each rival as SciPy has it, with the parameters to draw from.
LAWS = {
    "log-normal": (lambda a, b: stats.lognorm(a, scale=b), (1.0, 20.0)),
    "exponential": (lambda a: stats.expon(scale=a), (30.0,)),
    "stretched exponential": (lambda a, b: stats.weibull_min(a, scale=b), (0.5, 20.0)),
    "power law with cut-off": (lambda a, b: stats.gamma(a, scale=b), (0.3, 100.0)),
    "q-exponential": (lambda a, b: stats.lomax(a, scale=b), (2.0, 50.0)),
}


@pytest.mark.parametrize("name", LAWS)
def test_ratio_and_curve_match_a_direct_fit_with_scipy(name):
    law, truth = LAWS[name]
    x = law(*truth).rvs(4000, random_state=0)
    x = x[x >= 10]
    best = minimize(
        lambda p: -np.sum(law(*np.exp(p)).logpdf(x) - law(*np.exp(p)).logsf(10)),
        np.log(truth),
        method="Nelder-Mead",
    )
    fit = hl.fit_power_law(x, 10)
    table, curves = compare_rivals(fit)
    power = stats.pareto(fit.alpha, scale=10).logpdf(x).sum()
    assert table.ratio[name] == pytest.approx(power + best.fun, abs=0.01)
    assert table.aic[name] == pytest.approx(2 * (power + best.fun + len(truth) - 1), abs=0.02)
    assert table.favours[name] == "rival"
    fitted = law(*np.exp(best.x))
    assert curves[name].share == pytest.approx(fitted.sf(curves[name].x) / fitted.sf(10), abs=1e-3)


def test_counts_are_compared_on_whole_numbers():
    x = np.random.default_rng(0).geometric(0.3, 2000)
    fit = hl.fit_power_law(x, 1)
    direct = stats.zipf(fit.alpha + 1).logpmf(x) - stats.geom(1 / x.mean()).logpmf(x)
    row = compare_rivals(fit).table.loc["exponential"]
    assert (row.ratio, row.z) == pytest.approx(
        (direct.sum(), direct.mean() / stats.sem(direct, ddof=0))
    )


@pytest.mark.parametrize("xmax", [None, 100])
def test_no_rival_beats_a_true_power_law(xmax):
    x = ((np.arange(3000) + 0.5) / 3000) ** (-1 / 1.2)
    table = compare_rivals(hl.fit_power_law(x, 1, xmax)).table
    assert table.favours.to_dict() == dict.fromkeys(LAWS, "neither") | {"exponential": "power law"}


@pytest.mark.parametrize("nested", [False, True])
def test_copies_of_a_series_do_not_sharpen_the_ratio(nested):
    x = np.random.default_rng(0).normal(size=500)
    x += 0.08 - x.mean()
    laws = np.array([stats.norm.logpdf(x, 0.08), stats.norm.logpdf(x)])
    once = likelihood_ratio(*laws, nested=nested)
    copied = likelihood_ratio(*laws.repeat(20, 1), np.arange(500).repeat(20), nested=nested)
    assert (copied.z, copied.p) == pytest.approx((once.z, once.p), abs=0.03)
    assert once.p == pytest.approx(2 * stats.norm.sf(0.08 * 500**0.5 / (1 if nested else 2)), 0.05)


def test_the_total_of_fractional_weights_does_not_matter():
    x = np.random.default_rng(0).lognormal(1, 1, 1000)
    plain, shares = (hl.fit_power_law(x, 2, weights=w) for w in (None, np.full(1000, 1e-3)))
    expected = compare_rivals(plain).table.aic.tolist()
    assert compare_rivals(shares).table.aic.tolist() == pytest.approx(expected, abs=1e-3)


def test_periods_may_be_dates_and_need_groups():
    x = np.random.default_rng(0).lognormal(3, 1, (100, 8))
    fit = hl.fit_power_law(x, 20, groups=np.arange(100))
    days = np.broadcast_to(np.arange(8), x.shape)
    dates = np.datetime64("2024-01-01", "ms") + days * np.timedelta64(1, "D")
    assert compare_rivals(fit, dates).table.equals(compare_rivals(fit, days).table)
    assert compare_rivals(fit).table.equals(compare_rivals(fit, days).table)
    for refused in (hl.fit_power_law(x.ravel(), 20), days), (fit, days[0]):
        with pytest.raises(hl.InputError, match="period needs"):
            compare_rivals(*refused)
