import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

import hashtag_lib as hl
from hashtag_lib.findings.model import assumptions
from hashtag_lib.models.checks import check_assumptions
from hashtag_lib.stats import checks, growth
from hashtag_lib.stats.resampling import Estimate
from tests.correlated import remembering
from tests.panels import from_the_model


def counted(wobble, seed=0):
    """Poisson counts about a fixed level for each series, with log-normal noise of `wobble`."""
    rng = np.random.default_rng(seed)
    levels = 4 * (1 + rng.pareto(1.1, (1500, 1)))
    return hl.Panel.from_matrix(rng.poisson(levels * rng.lognormal(0, wobble, (1500, 29))))


def test_drift_flags_the_spring_window_and_cannot_clear_the_autumn_one(real):
    spring, autumn = (
        checks.drift(real(name).persistent()) for name in ("twitter-covid", "twitter-covid-autumn")
    )
    assert (spring.verdict, autumn.verdict) == ("fails", "unclear")
    assert spring.high < 0
    assert autumn.low < 0 < autumn.high


@pytest.mark.parametrize(
    ("value", "margin", "verdict"),
    [
        (0.02, 0.05, "holds"),
        (0.06, 0.17, "unclear"),
        (0.08, 0.04, "unclear"),
        (-0.2, 0.25, "unclear"),
        (-0.2, 0.05, "fails"),
    ],
)
def test_an_assumption_holds_only_if_its_whole_interval_is_within_the_limit(value, margin, verdict):
    found = Estimate(value, value - margin, value + margin, n=1000, series=100)
    assert checks.Check.judge(found, limit=0.1).verdict == verdict


def test_checks_keep_their_error_rate_on_the_paper_s_model():
    panels = [from_the_model(seed, 150) for seed in range(100)]
    found = pd.concat(check_assumptions(panel, panel.persistent()) for panel in panels)
    # 10 is the 97.5th percentile of the number of errors in 100 tests at 5%.
    assert (found.verdict == "fails").groupby(level=0).sum().max() <= 10
    sure = ((found.low > 0) | (found.high < 0)).groupby(level=0).sum()
    assert sure[["no common drift", "stationary spread", "independent growth"]].max() <= 10


def test_the_correlation_that_the_model_itself_makes_is_not_held_against_it():
    panel = from_the_model(0, 4000, like=counted(0.5).persistent())
    assert growth.lag_correlation(panel.steps, 1).high < -0.1
    assert abs(checks.independence(panel).value) < 0.01
    assert checks.independence(counted(0.5).persistent()).verdict == "fails"


def test_shared_shocks_are_not_drift():
    rng, paths = np.random.default_rng(0), from_the_model(0, 500).matrix()
    shaken = (paths * 10 ** (0.1 * remembering(rng, 29, 0.3)) for _ in range(100))
    assert sum(checks.drift(hl.Panel.from_matrix(s)).verdict == "fails" for s in shaken) <= 10


def test_planted_drift_is_measured_across_missing_periods():
    paths = from_the_model(0, 2000).matrix() * np.geomspace(1, 0.5, 29)
    paths[:, [2, 3, 4, 20]] = 0
    panel = hl.Panel.from_matrix(paths)
    found = checks.drift(panel)
    assert found.verdict == "fails"
    assert found.low < np.log10(0.5) < found.high < -0.1
    assert checks.stationarity(panel).verdict == "holds"


def test_a_widening_distribution_is_not_stationary():
    logs = np.random.default_rng(0).normal(size=(1000, 29)) * np.linspace(0.85, 1.15, 29)
    found = checks.stationarity(hl.Panel.from_matrix(10**logs))
    assert found.verdict == "fails"
    assert found.value == pytest.approx(0.3, abs=0.04)


def test_truncation_and_the_filter_worked_by_hand():
    panel = hl.Panel.from_matrix([[10, 10, 10, 0, 90], [90, 90, 90, 0, 90], [10, 0, 10, 0, 0]])
    kept = panel.persistent()
    # Of the three moves from 10 one is lost, and half of the kept moves start there. The missing
    # period and the end of the data lose none.
    assert checks.truncation(panel, kept, hl.Intervals((10, 50))).value == pytest.approx(1 / 6)
    assert checks.discarded(panel, kept).value == pytest.approx(20 / 500)


def test_counting_noise_explains_poisson_counts_but_not_larger_ones_as_noisy():
    kept = counted(0).persistent()
    found = checks.counting_noise(kept, hl.Intervals.fit(kept), reverses=True)
    assert (found.verdict, found.value) == ("fails", pytest.approx(1, abs=0.07))
    tenfold = hl.Panel.from_matrix(kept.matrix() * 10)  # scaled, or rounded: there is no telling
    assert checks.counting_noise(tenfold, hl.Intervals.fit(tenfold), True).verdict == "not tested"
    larger = hl.Panel.from_matrix(tenfold.matrix() + np.arange(len(kept.periods)) % 2)
    found = checks.counting_noise(larger, hl.Intervals.fit(larger), reverses=True)
    assert found.verdict == "holds"
    assert 0 < found.value < 0.15


def test_recounting_is_a_binomial_split_that_keeps_to_the_floor():
    steps = checks.recounted(hl.Panel.from_matrix([[3, 7]] * 20_000).steps, floor=3)
    exact = stats.binom.pmf(np.arange(3, 8), 10, 0.5)
    assert (steps.before + steps.after == 10).all()
    shares = np.bincount(steps.before.astype(int)) / 20_000
    assert shares == pytest.approx([0, 0, 0, *exact / exact.sum()], abs=0.01)


def test_the_verdict_on_lambda_follows_the_model():
    panel = from_the_model(0, 5000)
    growing = hl.Panel.from_matrix(np.arange(1, 361).reshape(30, 12))
    for data, lam, verdict in [
        (panel, None, "holds"),
        (panel, 3, "not tested"),
        (
            hl.Panel.from_matrix([[1, 100, 101, 99, 100] * 3, [100, 99, 101, 100, 98] * 3] * 5),
            None,
            "unclear",
        ),
        (growing, None, "fails"),
    ]:
        table = check_assumptions(data, data, hl.GrowthModel.fit(data, lam=lam))
        assert table.verdict["λ determined"] == verdict
        assert ("(λ) is ill-defined" in assumptions(table).text) == (verdict != "holds")


@pytest.mark.filterwarnings("error::RuntimeWarning")
@given(
    arrays(
        float,
        st.tuples(st.sampled_from([1, 25]), st.sampled_from([1, 2, 8])),
        elements=st.sampled_from([0, 1, 2, 2.5, 300, 1e18]),
    ).filter(np.any)
)
def test_any_panel_gets_a_number_or_a_reason(sizes):
    panel = hl.Panel.from_matrix(sizes)
    table = check_assumptions(panel, panel)
    assert (np.isfinite(table.value) == (table.verdict != "not tested")).all()
    assert not table.reading.str.contains("nan").any()
