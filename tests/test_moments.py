import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.optimize import brentq

import hashtag_lib as hl
from hashtag_lib.models.moments import local_exponents, moment, moment_root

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
    assert moment([0.5, 0.5, 2], [0, 1, 2]) == pytest.approx([1, 1, 1.5])


@pytest.mark.parametrize("rates", [[], [1, 1], [0.5, 1], [1, 3]])
def test_rates_that_do_not_both_rise_and_fall_have_no_root(rates):
    assert np.isnan(moment_root(rates))


@given(st.lists(st.floats(-3, 3), max_size=30), st.floats(0.01, 3), st.floats(0.01, 3))
def test_the_root_solves_the_equation_and_flips_with_time(logs, up, down):
    rates = np.exp([*logs, up, -down])
    root = moment_root(rates)
    assert moment(rates, root) == pytest.approx(1)
    assert root * np.log(rates).mean() <= 1e-12
    assert (abs(root) > 1e-9) or abs(np.log(rates).mean()) < 1e-8
    assert moment_root(1 / rates) == pytest.approx(-root, abs=1e-7)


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
