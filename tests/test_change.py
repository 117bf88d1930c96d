from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import hashtag_lib as hl
from benchmarks.calibration_change import CASES, OVERLAPS, overlapping, two_windows
from hashtag_lib.stats.change import Pair

small_counts = arrays(
    int,
    st.tuples(st.integers(1, 6), st.integers(1, 6)),
    elements=st.sampled_from([0, 1, 2, 9, 400]),
)


def test_a_change_worked_by_hand():
    logs = np.array([[0.2, 0.6], [1.1, 0.9], [1.4, 1.8]])
    before, after = (hl.Panel.from_matrix(100 * np.exp(x), floor=100) for x in (logs, logs / 2))
    change = hl.compare(before, after, xmin=100)
    assert change.difference == pytest.approx(2 - 1)
    spread = np.std([0.4, -0.2, 0.4]) / np.log(10)
    assert change.table.loc["σ", "difference"] == pytest.approx(-spread / 2)
    assert "too little to judge" in change.verdict


@pytest.mark.parametrize(
    "case", ["nothing changed", "volume × 1/4, normalised", "α from 1.1 to 1.3, shared shocks"]
)
def test_the_interval_misses_about_one_time_in_twenty(case):
    simulation, options, truth = CASES[case]
    misses = 0
    for seed in range(80):
        sides = two_windows(seed, n_series=500, **simulation)
        pair = Pair.align(*sides, "all", options.get("normalise", False))
        found = pair.tail_change(100, seed=0).change
        misses += not found.low <= truth <= found.high
    assert 1 <= misses <= 9


def test_a_planted_change_is_found_in_either_direction():
    before, after = two_windows(0, alpha=1.4, body=0)
    change, back = hl.compare(before, after), hl.compare(after, before)
    assert 0 < change.interval[0] < 0.3 < change.interval[1]
    assert "steeper" in change.verdict and "heavier" in back.verdict
    assert back.table["difference"].tolist() == pytest.approx(-change.table["difference"])


def test_shared_series_narrow_the_interval():
    before, after = two_windows(1)
    strangers = replace(after, names="other " + after.names)
    paired, apart = (np.ptp(hl.compare(before, side).interval) for side in (after, strangers))
    assert paired < 0.75 * apart


def test_normalising_undoes_an_exact_change_of_scale():
    counts = two_windows(2)[0].matrix()
    before, after = hl.Panel.from_matrix(counts * 1.1), hl.Panel.from_matrix(counts * 5.3)
    assert abs(hl.compare(before, after, xmin=100).difference) > 0.1
    table = hl.compare(before, after, normalise=True, xmin=100).table
    assert table["difference"].tolist() == pytest.approx([0] * len(table), abs=1e-6)


def test_counting_noise_is_not_reported_as_a_change_in_sigma():
    table = hl.compare(*two_windows(3, volume=0.25), normalise=True).table
    assert table.loc["σ", "low"] > 0
    assert table.loc["σ", "status"] == "unreliable: counting noise differs"
    assert table.loc["σ, counts thinned", "low"] < 0 < table.loc["σ, counts thinned", "high"]
    assert table.loc["tail exponent", "status"] == "ok"


def test_resampling_the_volumes_matters_only_where_the_curve_bends():
    def narrowing(seed, body):
        pair = Pair.align(*two_windows(seed, volume=0.25, body=body), "all", True)
        fixed = replace(pair, scaled=None)
        return pair.tail_change(100, 0).change.error / fixed.tail_change(100, 0).change.error

    assert np.mean([narrowing(seed, body=1) for seed in range(4)]) < 0.96
    assert np.mean([narrowing(seed, body=0) for seed in range(4)]) == pytest.approx(1, abs=0.03)


def test_a_larger_group_is_not_mistaken_for_a_busier_one():
    panel = two_windows(4, n_series=6000)[0]
    few = np.arange(panel.n_series) % 6 == 0
    change = hl.compare(panel.select(few), panel.select(~few), normalise=True)
    assert change.interval[0] < 0 < change.interval[1]
    medians = [np.median(side.sizes) for side in change.pair]
    assert medians[0] == pytest.approx(medians[1], rel=0.15)


def test_both_sides_are_cut_at_the_higher_floor():
    counts = two_windows(5)[0].matrix()
    low, high = (hl.Panel.from_matrix(counts, floor=floor) for floor in (5, 30))
    assert hl.compare(low, high, "persistent").table["difference"].abs().max() < 1e-9


def test_sigma_over_different_steps_is_doubted():
    before, after = two_windows(6, n_series=500)
    table = hl.compare(replace(before, step="day"), replace(after, step="year")).table
    assert table.loc["σ", "status"] == "unreliable: the periods differ in length"


def test_refusals_name_the_remedy():
    before, after = two_windows(7, n_series=200)
    for sides, options, words in [
        ((before.counts, after), {}, "hl.load"),
        ((before, after), {"population": "daily"}, "persistent, all or cohort"),
        ((before, after), {"xmin": 2}, "below the floor"),
        ((before, replace(after, names="x" + after.names)), {"population": "cohort"}, "to all"),
        ((before, hl.Panel.from_matrix([[1e9, 2e9]])), {}, "same units"),
    ]:
        with pytest.raises(hl.InputError, match=words):
            hl.compare(*sides, **options)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@given(small_counts, small_counts, st.sampled_from(["all", "persistent", "cohort"]), st.booleans())
def test_any_counts_get_an_answer_or_a_reason(first, second, population, normalise):
    try:
        change = hl.compare(*map(hl.Panel.from_matrix, (first, second)), population, normalise)
    except hl.InputError:
        return
    assert (change.table["difference"].notna() | (change.table["status"] != "ok")).all()
    assert "nan" not in change.verdict


def test_the_population_decides_the_twitter_comparison(real):
    sides = real("twitter-covid"), real("twitter-covid-autumn")
    assert hl.compare(*sides, "persistent").difference == pytest.approx(0.03, abs=0.01)
    assert hl.compare(*sides, "all").difference == pytest.approx(0.10, abs=0.01)
    assert hl.compare(*sides, "cohort").interval[0] > 0


@pytest.mark.parametrize("factor", [1, 0.37, 3, 10])
def test_counts_times_a_constant_show_no_change_once_normalised(factor):
    rng = np.random.default_rng(0)
    counts = rng.poisson(rng.lognormal(3, 1.6, (1500, 1)) * rng.lognormal(0, 0.4, (1500, 12)))
    before, after = hl.Panel.from_matrix(counts), hl.Panel.from_matrix(counts * factor)
    change = hl.compare(before, after, normalise=True, xmin=100)
    sound = change.table.query("status == 'ok'")
    assert len(sound) >= 4 and "Chance could give that" in change.verdict
    assert sound.query("low > 0 or high < 0 or p < 0.05").empty


def test_a_week_inside_its_window_keeps_the_level():
    assert overlapping(OVERLAPS["7 inside 58"], (0.1, 0.5), 100) <= 0.12


def test_overlapping_windows_give_one_interval_either_way_round():
    panel = two_windows(0, shocks=0.05)[0]
    early, late = panel.between(0, 20), panel.between(9, 29)
    there, back = hl.compare(early, late).table, hl.compare(late, early).table
    assert there["high"].to_numpy() == pytest.approx(-back["low"].to_numpy(), rel=0.05)
