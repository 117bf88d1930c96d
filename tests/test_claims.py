"""The asymmetry and Eq. 14, each against the same data without dynamics."""

import numpy as np
import pytest
from hypothesis import given

import hashtag_lib as hl
from hashtag_lib.findings import growth as growth_words
from hashtag_lib.findings import theory as theory_words
from hashtag_lib.models.moments import moment_root
from hashtag_lib.models.placebo import placebo
from hashtag_lib.stats import growth
from hashtag_lib.stats.asymmetry import asymmetry, asymmetry_score
from hashtag_lib.stats.laplace import fit_laplace
from hashtag_lib.stats.shuffles import over_shuffles, shuffle_p

from .panels import from_the_model, without_dynamics
from .test_growth import small_counts


@pytest.fixture(scope="module")
def planted():
    return from_the_model(0)


def test_ties_and_missing_scores_count_against_a_claim():
    assert shuffle_p(2, [1] * 19) == 0.05
    assert shuffle_p(2, [1] * 17 + [2, np.nan]) == 0.15
    assert shuffle_p(np.nan, [1] * 19) == 1


def test_shuffles_differ_from_each_other_and_follow_the_seed():
    panel = hl.Panel.from_matrix([np.arange(1, 30)])
    first, again, other = (
        over_shuffles(lambda p: tuple(p.sizes), panel, seed=seed) for seed in (0, 0, 1)
    )
    assert first == again
    assert len({*first, *other}) == 2 * 39


@pytest.mark.parametrize("shuffles", [0, 19, 39.5, 10**9])
def test_too_few_or_too_many_shuffles_are_refused(planted, shuffles):
    with pytest.raises(hl.InputError, match="from 20 to 9,999"):
        asymmetry(planted, shuffles=shuffles)


def test_the_score_is_the_difference_between_the_slopes_of_one_over_sigma():
    rng = np.random.default_rng(0)
    decades = rng.uniform(10, 12, 400_000)
    falls, rises = rng.exponential([1 / (10 - (decades - 11)), 1 / (10 + 2 * (decades - 11))])
    logs = np.where(rng.random(len(decades)) < 0.5, -falls, rises)
    panel = hl.Panel.from_matrix(10 ** np.column_stack([decades, decades + logs]), floor=1)
    assert asymmetry_score(panel) == pytest.approx(2 - -1, rel=0.07)


def test_a_floor_makes_the_pattern_but_no_score():
    rng = np.random.default_rng(0)
    decades = rng.uniform(0, 1, 200_000)
    sizes = 10 ** np.column_stack([decades, decades + rng.laplace(0, 0.2, len(decades))])
    panel = hl.Panel.from_matrix(sizes, floor=1)
    assert growth.widening(panel.steps, "shrinking").low > 0.1
    assert abs(asymmetry_score(panel)) < 1


def test_the_score_does_not_hang_on_the_unit(planted):
    thousands = hl.Panel.from_matrix(planted.matrix() / 1000, floor=0.001)
    assert asymmetry_score(thousands) == pytest.approx(asymmetry_score(planted))


def test_claims_are_rare_without_dynamics_though_the_pattern_is_seen():
    kinds = [{"floor": 10}, {"floor": 10, "shocks": 0.15}, {"floor": 5, "noise": 0.3}]
    seen = claimed = 0
    for seed in range(24):
        panel = without_dynamics(seed, 3000, 12, **kinds[seed % 3]).persistent()
        pattern = asymmetry(panel, seed, shuffles=20)
        seen += pattern.seen
        claimed += pattern.found + placebo(panel, hl.Intervals.fit(panel), seed, 20).found
        assert ("paper's asymmetry" in growth_words.asymmetry(pattern).text) == pattern.found
    assert seen >= 12
    assert claimed <= 0.1 * 48


def test_both_claims_are_made_on_the_papers_model(planted):
    pattern = growth_words.asymmetry(asymmetry(planted))
    assert (pattern.verdict, pattern.numbers["asymmetry_p"]) == ("yes", 0.025)
    prediction = theory_words.prediction(placebo(planted, hl.Intervals.fit(planted)))
    assert prediction.verdict == "yes"
    assert prediction.numbers["eq14_error"] < prediction.numbers["eq14_error_shuffled"]


def test_one_law_of_growth_above_a_floor_is_no_asymmetry():
    assert asymmetry(from_the_model(0, 2000, one_law=True)).p > 0.5


def test_the_placebo_reverses_time_and_keeps_gaps():
    sizes = without_dynamics(3, 2000, 12, floor=100).persistent().matrix() * 0.9 ** np.arange(12)
    sizes[:, 5] = 0
    panel, backwards = (hl.Panel.from_matrix(x, floor=1) for x in (sizes, sizes[:, ::-1]))
    row = placebo(panel, hl.Intervals((1,))).table.iloc[0]
    assert row["in order"] == pytest.approx(moment_root(panel.steps.rates))
    assert row["reversed"] == pytest.approx(moment_root(backwards.steps.rates))
    assert row["reversed"] < row["shuffled"] < row["in order"]


def test_shuffled_periods_satisfy_eq_14_and_the_finding_says_so():
    sizes = without_dynamics(4, 8000, floor=10).matrix() * 0.97 ** np.arange(29)
    panel = hl.Panel.from_matrix(sizes, floor=1)
    result = placebo(panel, hl.Intervals.fit(panel, [40, 160]))
    assert result.table["shuffled"].iloc[1:].tolist() == pytest.approx([1.1, 1.1], abs=0.25)
    finding = theory_words.prediction(result)
    assert finding.verdict == "no"
    assert "no evidence" in finding.test
    assert "weak" in finding.caution


def test_four_periods_are_too_few_for_either_claim(planted):
    short = planted.between(0, 4)
    for result in asymmetry(short), placebo(short, hl.Intervals.fit(short)):
        assert (result.status, result.found) == ("too few periods", False)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@given(small_counts)
def test_any_counts_get_a_finding_or_a_reason(counts):
    panel = hl.Panel.from_matrix(counts)
    try:
        fit = fit_laplace(panel.steps)
    except hl.InputError:
        return
    lag_1 = growth.lag_correlation(panel.steps, 1)
    for finding in [
        growth_words.laplace(fit),
        growth_words.autocorrelation(lag_1, lag_1),
        growth_words.asymmetry(asymmetry(panel, shuffles=20)),
        theory_words.prediction(placebo(panel, hl.Intervals.fit(panel), shuffles=20)),
    ]:
        assert finding.verdict in ("measured", "unclear")  # six series support no verdict
        assert "nan" not in finding.text
