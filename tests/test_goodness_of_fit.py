"""The model's fit against shuffled periods, and what the findings make of it."""

from dataclasses import replace

import numpy as np
import pytest

import hashtag_lib as hl
from hashtag_lib.findings import simulation as words
from hashtag_lib.models.goodness_of_fit import Scores, against_shuffled
from tests.panels import from_the_model, without_dynamics


@pytest.fixture(scope="module")
def planted():
    return against_shuffled(from_the_model(0))


def test_the_paper_s_own_dynamics_beat_their_shuffles(planted):
    assert (len(planted.shuffled), planted.fit_p) == (19, 0.05)
    fit = words.fit(planted)
    assert (fit.verdict, fit.topic, fit.numbers["fit_p"]) == ("yes", "fit", 0.05)
    assert "This beats" in fit.test


def test_a_good_fit_without_dynamics_is_no_evidence():
    tests = [against_shuffled(without_dynamics(s, 3000).persistent(), seed=s) for s in range(6)]
    fits = [words.fit(each) for each in tests]
    assert max(each.scores.ks for each in tests) < 0.1
    assert sum(fit.verdict == "yes" for fit in fits) <= 1
    assert sum(words.size_dependence(each).verdict == "yes" for each in tests) <= 1
    for fit in fits:
        assert fit.verdict == "yes" or ("does not beat" in fit.test and "weak" in fit.caution)


@pytest.mark.parametrize(
    ("ks", "tail_gap", "verdict", "phrase"),
    [
        (0.824, 1.9, "no", "does not reproduce"),
        (0.04, 0.85, "partly", "misses the tail"),
        (0.04, np.inf, "partly", "over a million"),
        (0.08, 0.1, "partly", "roughly"),
        (0.02, 0.1, "yes", "closely"),
    ],
)
def test_the_verdict_follows_the_misfit(planted, ks, tail_gap, verdict, phrase):
    fit = words.fit(replace(planted, scores=planted.scores._replace(ks=ks, tail_gap=tail_gap)))
    assert fit.verdict == verdict
    assert phrase in fit.claim
    assert "within" not in fit.text and "up to" not in fit.text


@pytest.mark.parametrize(
    ("undivided_gap", "verdict"), [(2.0, "yes"), (0.5, "partly"), (0.11, "no")]
)
def test_size_dependence_must_help_and_by_more_than_in_the_shuffles(
    planted, undivided_gap, verdict
):
    shuffled = [Scores(0.03, 0.2, 0.2, 2.0)] * 19
    found = replace(planted, scores=Scores(0.01, 0.1, 0.1, undivided_gap), shuffled=shuffled)
    assert words.size_dependence(found).verdict == verdict


def test_a_shuffle_that_nearly_matches_counts_against_the_claim(planted):
    shuffled = [Scores(0.03, 0.2, 0.2, 2.0)] * 18 + [Scores(0.03, 0.2, 0.105, 2.0)]
    found = replace(planted, scores=Scores(0.01, 0.1, 0.1, 2.0), shuffled=shuffled)
    assert found.fit_p == found.gain_p == 0.1


def test_a_misfit_that_few_series_could_explain_is_unclear(planted):
    few = planted.panel.select(np.arange(planted.panel.n_series) < 40)
    found = replace(planted, panel=few, scores=planted.scores._replace(ks=0.15))
    assert words.fit(found).verdict == "unclear"
    assert words.fit(replace(found, panel=planted.panel)).verdict == "no"


def test_no_stationary_law_is_a_plain_no():
    rising = np.geomspace(1, 500, 40)[:, None] * 2.0 ** np.arange(6)
    found = against_shuffled(hl.Panel.from_matrix(np.rint(rising)))
    assert words.fit(found).verdict == words.size_dependence(found).verdict == "no"
    assert "KS" not in words.fit(found).text


@pytest.mark.parametrize(
    "sizes",
    [
        [[4, 2], [8, 3], [5, 5]],
        [[7, 7, 7]] * 40,
        [[0.31, 0.2, 0.25], [1.7, 1.2, 0.9]],
        [[3, 1, 0, 0, 0, 0], [0, 0, 2, 0, 0, 0], [0, 0, 0, 1, 0, 0], [0, 0, 0, 0, 4, 0]],
    ],
)
def test_awkward_panels_support_no_claim(sizes):
    found = against_shuffled(hl.Panel.from_matrix(sizes))
    for finding in words.fit(found), words.size_dependence(found):
        assert finding.verdict != "yes"
        assert "nan" not in finding.text
