import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.optimize import brentq

import hashtag_lib as hl
from hashtag_lib.models.exact_law import stationary_law
from hashtag_lib.models.moments import local_exponents, moment_root
from hashtag_lib.models.predictions import predicted_and_measured
from hashtag_lib.models.process import Process

from .panels import ROOTS, from_the_model

LEVELS = (np.arange(400_000) + 0.5) / 400_000


@pytest.mark.parametrize(("mu", "sigma"), [(-0.1, 0.4), (-0.02, 0.1), (0.05, 0.5)])
def test_log_normal_growth_has_its_closed_form(mu, sigma):
    rates = np.exp(stats.norm.ppf(LEVELS, mu, sigma))
    assert moment_root(rates) == pytest.approx(-2 * mu / sigma**2, rel=1e-3)


@pytest.mark.parametrize(("mu", "scale"), [(-0.1, 0.3), (-0.02, 0.1)])
def test_log_laplace_growth_has_its_closed_form(mu, scale):
    rates = np.exp(stats.laplace.ppf(LEVELS, mu, scale))
    exact = brentq(lambda a: np.exp(a * mu) / (1 - (a * scale) ** 2) - 1, 0.01, 0.999 / scale)
    assert moment_root(rates) == pytest.approx(exact, rel=2e-3)


def test_halving_twice_as_often_as_doubling_gives_one():
    assert moment_root([0.5, 0.5, 2]) == pytest.approx(1)


@pytest.mark.parametrize("rates", [[], [1, 1], [0.5, 1], [1, 3]])
def test_rates_that_do_not_both_rise_and_fall_have_no_root(rates):
    assert np.isnan(moment_root(rates))


@given(st.lists(st.floats(-3, 3), max_size=30), st.floats(0.01, 3), st.floats(0.01, 3))
def test_the_root_solves_the_equation_and_flips_with_time(logs, up, down):
    rates = np.exp([*logs, up, -down])
    root = moment_root(rates)
    assert np.mean(np.power(rates, root)) == pytest.approx(1)
    assert root * np.log(rates).mean() <= 1e-12
    assert (abs(root) > 1e-9) or abs(np.log(rates).mean()) < 1e-8
    assert moment_root(1 / rates) == pytest.approx(-root, abs=1e-7)


@pytest.mark.parametrize("rates", [[0, 2], [-1, 2], [np.nan, 0.5, 2], [np.inf, 0.5]])
def test_what_cannot_be_a_growth_rate_is_refused(rates):
    with pytest.raises(hl.InputError):
        moment_root(rates)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("rates", [[1e-200, 1e100], [1e-30, 1 + 1e-9], [0.5] * 10**5 + [1e9]])
def test_extreme_rates_have_their_root(rates):
    root = moment_root(rates)
    assert root > 0
    assert np.mean(np.power(rates, root)) == pytest.approx(1)


def test_table_1_recovers_planted_roots_and_shows_zero_for_a_negative_one():
    panel = from_the_model(0, 20_000, 12)
    table = predicted_and_measured(panel, hl.Intervals.fit(panel))
    # Rounding down to whole numbers moves the roots of small sizes, and large ones are few.
    assert table.loc["[64, 256)", "root"] == pytest.approx(ROOTS[3], abs=0.1)
    assert table.loc["[64, 256)", "density"] == pytest.approx(ROOTS[3], abs=0.15)
    assert (table["alpha"].iloc[0], table["status"].iloc[0]) == (0, "no positive root")
    assert table["root_high"].iloc[0] < 0


def test_eq_11_is_harmless_in_a_wide_interval_and_not_in_a_narrow_one():
    normal = stats.norm.ppf(LEVELS[50::100])
    pools = [np.exp(0.5 * normal - alpha / 8) for alpha in (0.2, 1.5, 0.2)]

    def error(width):
        law = stationary_law(Process.of([1, 200, 200 * width], pools, 1))
        sizes = law.size_at(np.linspace(*law.ccdf([200, 200 * width]), 20_002)[1:-1])
        return 1.5 - hl.fit_power_law(sizes, 200, 200 * width - 1).alpha

    assert abs(error(1000)) < 0.1
    assert error(1.5) > 0.5


def test_twitter_covid_roots(public):
    public("twitter-covid")
    kept = hl.load("twitter-covid", floor=10).persistent()
    table = local_exponents(kept.steps, hl.Intervals.fit(kept))
    assert table["rates"].tolist() == [2557, 51816, 35533, 7829, 1718, 647]
    assert table["status"].tolist()[:2] == ["no positive root"] * 2
    assert table["alpha"].round(6).tolist()[2:] == [0.967459, 1.506761, 1.486825, 1.317869]
    assert table["alpha"].isna().tolist() == [True] * 2 + [False] * 4


def test_rates_that_differ_by_rounding_error_have_no_root():
    assert np.isnan(moment_root([1 - 1e-16, 1, 1 + 3e-16]))


def test_no_positive_root_does_not_hide_that_series_are_few():
    panel = hl.Panel.from_matrix([[1, 3, 2, 8, 6, 20]] * 3)
    status = hl.GrowthModel.fit(panel, lam=1).exponents()["status"].item()
    assert status == "unreliable: too few series"
