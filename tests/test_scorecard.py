"""The facts against known answers, and the card and its verdict on panels of known origin."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from matplotlib.figure import Figure

import hashtag_lib as hl
from hashtag_lib.findings import model as words
from hashtag_lib.plots import scorecard as draw
from hashtag_lib.stats.facts import FACTS, Paths
from tests.panels import from_the_model, without_dynamics

RNG = np.random.default_rng


def frozen(past, n_periods, rng):
    return np.tile(past.counts.to_numpy()[:, -1:], n_periods)


def fact(name, sizes, lag=4):
    sizes = np.array(sizes, float)
    return FACTS[name].measure(Paths(sizes, np.ones(len(sizes), bool), lag))


@pytest.fixture(scope="module")
def card():
    return hl.scorecard(from_the_model(0, 2000), {"paper": hl.GrowthModel, "mine": frozen})


def test_a_random_walk_and_noise_about_a_level_have_their_known_facts():
    noise = RNG(0).normal(0, 0.1, (5000, 12))
    shocks = RNG(1).normal(0, 0.5, 12)  # shared by all series, so no part of any fact
    walk, level = 10 ** (noise.cumsum(axis=1) + shocks), 10 ** (noise + shocks)
    for name, of_walk, of_level in [
        ("spread of growth, σ", 0.1, 0.1414),
        ("a large rise (99%)", 0.2326, 0.329),
        ("a large fall (99%)", 0.2326, 0.329),
        ("correlation at lag 1", 0, -0.5),
        ("correlation at lag 2", 0, 0),
        ("σ over the long lag", 0.2, 0.1414),
        ("exponent of σ against lag", 0.5, 0),
    ]:
        assert [fact(name, walk), fact(name, level)] == pytest.approx([of_walk, of_level], abs=0.01)
    assert fact("turnover in one period", level) == pytest.approx(0.9, abs=0.01)


def test_pareto_levels_with_poisson_counts_have_their_known_facts():
    levels = 1000 * ((np.arange(5000) + 0.5) / 5000)[:, None] ** (-1 / 1.5)
    counts = RNG(0).poisson(levels, (5000, 20))
    assert fact("tail exponent", counts) == pytest.approx(1.5, abs=0.02)
    assert fact("typical size", counts) == pytest.approx(1000 * np.exp(1 / 1.5), rel=0.01)
    assert fact("spread of log size", counts) == pytest.approx(np.log10(np.e) / 1.5, rel=0.01)
    assert fact("share of the top 1%", counts) == pytest.approx(
        levels[:50].sum() / levels.sum(), 0.01
    )
    assert fact("Taylor's exponent", counts) == pytest.approx(1, abs=0.03)
    for name in "narrowing with size, β", "narrowing of rises", "narrowing of falls":
        assert fact(name, counts) == pytest.approx(0.5, abs=0.06)


def test_silence_and_entry_worked_by_hand_skip_a_missing_period():
    sizes = [[1, 0, 0, np.nan, 1], [1, 1, 1, np.nan, 0], [0, 0, 1, np.nan, 1], [1, 1, 1, np.nan, 1]]
    assert fact("chance of falling silent", sizes) == 1 / 5
    assert fact("chance of entry from silence", sizes) == 1 / 3
    assert fact("regular series ever silent", sizes) == 3 / 4


def test_the_card_passes_the_true_model_and_fails_a_frozen_one(card):
    assert list(card.table.columns) == ["data", "shuffled", "paper", "mine"]
    assert len(card.table) >= 12
    assert card.shares["paper"] >= 0.9 and card.shares["other half"] >= 0.9
    assert card.shares["mine"] < 0.4 and card.shares["shuffled"] < 0.7
    assert (words.verdict(card), words.verdict(card, "mine")) == ("yes", "no")


def test_shuffling_keeps_the_distribution_and_loses_the_order(card):
    same = np.isclose(card.table["shuffled"], card.table["data"])
    assert same[card.groups == "sizes"].all() and not same[card.groups == "memory"].any()


@pytest.mark.parametrize("options", [{}, {"floor": 10, "shocks": 0.15}])
def test_the_model_does_not_hold_where_there_are_no_dynamics(options):
    card = hl.scorecard(without_dynamics(0, 3000, **options), [hl.GrowthModel])
    found = words.holds(card)
    assert card.shares["shuffled"] >= 0.9
    assert (found.verdict, found.topic) == ("no", "model")
    assert found.claim.startswith("The model does not hold.") and "shuffled" in found.test


def test_the_model_partly_holds_if_it_moves_rightly_but_misses_silence_and_the_scale():
    sizes = from_the_model(0, 2000).matrix()
    sizes[:, 15:] *= 2 * (RNG(0).random((2000, 14)) > 0.03)
    found = words.holds(hl.scorecard(hl.Panel.from_matrix(sizes, floor=1), [hl.GrowthModel]))
    assert found.verdict == "partly" and "series that drop out" in found.claim
    assert "halves differ" in found.caution


def test_fresh_draws_fit_the_model_but_are_no_evidence_for_it():
    draws = hl.Panel.from_matrix(RNG(0).lognormal(5, 0.3, (300, 29)))
    card = hl.scorecard(draws, {"paper": lambda past, n, rng: rng.choice(past.sizes, (300, n))})
    assert card.shares["paper"] >= 0.9
    assert words.verdict(card) == "unclear"


@pytest.mark.parametrize("shape", [(15, 29), (500, 6)])
def test_too_few_data_leave_the_verdict_unclear(shape):
    found = words.holds(hl.scorecard(from_the_model(0, *shape), [hl.GrowthModel]))
    assert found.verdict == "unclear" and "too few" in found.claim


def test_a_model_sees_only_early_periods_and_the_true_future_gets_every_fact():
    sizes = without_dynamics(0, 300, 13, floor=3).matrix()
    sizes[:, [2, 9]] = 0
    panel = hl.Panel.from_matrix(sizes, floor=3)

    def oracle(past, n_periods, rng):
        assert (list(past.periods), n_periods) == (list(range(7)), 6)
        return sizes[past.names.astype(int), 7:]

    card = hl.scorecard(panel, [oracle])
    assert card.table["oracle"].to_numpy() == pytest.approx(card.table["data"].to_numpy())


def test_the_unit_changes_only_the_typical_size():
    sizes = without_dynamics(0, 300, 12).matrix()
    whole, scaled = (
        hl.scorecard(hl.Panel.from_matrix(sizes * unit, floor=unit), [frozen]).with_intervals
        for unit in (1, 1024)
    )
    scaled.loc["typical size"] /= 1024
    assert scaled.to_numpy() == pytest.approx(whole.to_numpy(), nan_ok=True)


def test_a_fact_of_one_s_own_gets_a_row_and_the_textbook_interval():
    sizes = RNG(0).uniform(10, 20, (1000, 10))
    panel = hl.Panel.from_matrix(sizes, floor=10)
    card = hl.scorecard(panel, [frozen], facts={"mean": lambda later: later.sizes.mean()})
    assert card.table.loc["mean", ["data", "frozen"]].tolist() == pytest.approx(
        [sizes[:, 5:].mean(), sizes[:, 4].mean()]
    )
    assert card.margin["mean"] == pytest.approx(2 * sizes.std() / np.sqrt(5000), rel=0.35)
    with pytest.raises(hl.InputError, match="'sizes' must return one number"):
        hl.scorecard(panel, [frozen], facts={"sizes": lambda later: later.sizes})


def test_a_panel_past_the_limit_is_judged_by_a_sample_of_its_series(card, monkeypatch):
    monkeypatch.setattr("hashtag_lib.models.scorecard.MOST_CELLS", 500 * 29)
    sampled = hl.scorecard(from_the_model(0, 2000), [frozen])
    assert sampled.n_regular == 500
    assert ((sampled.table["data"] - card.table["data"]).abs() <= 2 * sampled.margin).all()


def test_the_seed_decides_the_card_whatever_the_other_models():
    panel = from_the_model(1, 100, 10)
    alone, second = (hl.scorecard(panel, m, 3) for m in (hl.GrowthModel, [frozen, hl.GrowthModel]))
    assert alone.table["paper"].equals(second.table["paper"])
    assert not alone.table["paper"].equals(hl.scorecard(panel, hl.GrowthModel, RNG(1)).table.paper)


@pytest.mark.parametrize(
    ("sizes", "name", "said"),
    [
        ([[1, 2, 3]], "mine", "at least 4 usable periods"),
        ([[1, 2, 0, 0], [0, 0, 1, 2]], "mine", "both halves"),
        ([[1, 2, 3, 4]], "shuffled", "Rename"),
    ],
)
def test_what_cannot_be_scored_is_refused(sizes, name, said):
    with pytest.raises(hl.InputError, match=said):
        hl.scorecard(hl.Panel.from_matrix(sizes), {name: frozen})


def test_the_figure_has_one_mark_for_each_cell_of_the_card(card):
    ax = draw.facts(card, Figure().subplots())
    marks = {line.get_label(): len(line.get_xdata()) for line in ax.get_legend_handles_labels()[0]}
    assert sum(marks.values()) == card.passed.size
    assert marks["gets it"] == card.passed.sum().sum()


@pytest.mark.filterwarnings("error::RuntimeWarning")
@given(
    arrays(
        float,
        st.tuples(st.sampled_from([1, 3, 45]), st.sampled_from([4, 5, 11])),
        elements=st.sampled_from([0, 1, 2, 2.5, 300, 1e18]),
    )
)
def test_any_panel_gets_a_card_in_plain_words(sizes):
    sizes[0] += 1
    card = hl.scorecard(hl.Panel.from_matrix(sizes, floor=1), {"paper": frozen})
    assert np.isfinite(card.table["data"]).all()
    assert "nan" not in words.holds(card).text + repr(card)
