"""Two sides compared: what must not matter, and what must be found."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hashtag_lib as hl
from hashtag_lib.findings.change import comparison
from hashtag_lib.stats.change import Pair
from hashtag_lib.status import Status

from .changing import history, small_counts, two_windows

SHAPES = {
    "rounded body": {},
    "log-normal": {"law": "log-normal"},
    "power law, high floor": {"law": "power law", "floor": 20},
    "sparse": {"law": "sparse", "floor": 1},
    "continuous": {"law": "log-normal", "record": "measured"},
    "rounded": {"record": "rounded"},
}
shapes = pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)


def rebuilt(panel, sizes, floor, names=None):
    names = panel.names if names is None else names
    return hl.Panel.from_matrix(sizes, names, panel.periods, floor=floor)


def test_a_change_worked_by_hand():
    logs = np.array([[0.2, 0.6], [1.1, 0.9], [1.4, 1.8]])
    before, after = (hl.Panel.from_matrix(100 * np.exp(x), floor=100) for x in (logs, logs / 2))
    change = hl.compare(before, after, normalise=False, xmin=100)
    assert change.difference == pytest.approx(2 - 1)
    spread = np.std([0.4, -0.2, 0.4]) / np.log(10)
    assert change.table.loc["σ", "difference"] == pytest.approx(-spread / 2)
    assert "too little to judge" in change.verdict and "not divided out" in change.verdict


def test_the_change_is_that_of_hills_estimator_at_equal_ranks():
    sides = two_windows(0, alpha=1.4, volume=0.3, law="log-normal", record="measured")
    tops = [np.log(-np.sort(-side.matrix(), axis=0)[:101]) for side in sides]
    before, after = (1 / np.mean(top[:-1] - top[-1]) for top in tops)
    assert hl.compare(*sides).difference == pytest.approx(after - before, abs=0.03)


@shapes
@pytest.mark.parametrize("population", ["all", "persistent"])
def test_volume_alone_is_no_change(shape, population):
    found, ratios = [], []
    for seed in range(8):
        pair = Pair.on_common_scale(*two_windows(seed, volume=0.3, n_series=1000, **shape), seed)
        ratios.append(pair.volume_ratio)
        pair = pair.among(population)
        found.append(pair.tail_change(pair.start(), seed).change)
    assert abs(np.mean([e.value for e in found])) < np.mean([e.error for e in found])
    assert np.mean(ratios) == pytest.approx(0.3, rel=0.1)
    assert sum(e.p < 0.05 for e in found) <= 2


def test_left_as_counted_volume_passes_for_a_change():
    sides = two_windows(0, volume=0.3, law="log-normal")
    assert hl.compare(*sides, normalise=False, xmin=100).interval[0] > 0.1
    finding = comparison(hl.compare(*sides, xmin=100))
    assert finding.verdict == "no" and "could well be missed" in finding.caution
    assert finding.numbers["volume_ratio"] == pytest.approx(0.3, rel=0.05)


@shapes
def test_units_and_names_change_no_estimate(shape):
    before, after = two_windows(1, alpha=1.3, n_series=600, **shape)
    first = hl.compare(before, after)
    for unit in [0.001, 7]:
        other = rebuilt(after, after.matrix() * unit, after.floor * unit, "x" + after.names)
        change = hl.compare(before, other)
        assert change.table["difference"].tolist() == pytest.approx(
            first.table["difference"].tolist(), abs=0.01
        )
        assert change.volume_ratio == pytest.approx(unit * first.volume_ratio, rel=0.01)


@pytest.mark.parametrize("shared", [0, 1])
def test_a_renamed_sample_of_a_panel_is_the_same_panel(shared):
    panel = history(2, n_periods=29, law="log-normal", lasting=0.99)
    sample = np.random.default_rng(0).binomial(panel.counts, 0.23)
    names = panel.names[:shared].append("x" + panel.names[shared:])
    change = hl.compare(panel, rebuilt(panel, sample, 1, names))
    assert abs(change.difference) < 0.03 and change.volume_ratio == pytest.approx(0.23, rel=0.02)


@pytest.mark.parametrize("factor", [1, 0.37, 3])
def test_a_multiple_of_a_panel_is_the_same_panel(factor):
    panel = history(3, n_periods=12, n_series=800, law="log-normal")
    table = hl.compare(panel, rebuilt(panel, panel.matrix() * factor, 5 * factor)).table
    assert table["difference"].abs().max() < 1e-9 and table["p"].min() > 0.05
    rounded = rebuilt(panel, np.rint(panel.matrix() * factor / 2.5), 5)
    assert comparison(hl.compare(panel, rounded)).verdict == "no"


def by_day_and_week(panel):
    days = pd.date_range("2024-01-01", periods=panel.n_periods)
    weeks = panel.matrix().reshape(panel.n_series, -1, 7).sum(axis=2)
    weekly = hl.Panel.from_matrix(weeks, panel.names, days[::7], floor=panel.floor, step="week")
    return replace(panel, periods=days, step="day"), weekly


@pytest.mark.parametrize("law", ["rounded body", "log-normal"])
def test_the_length_of_the_period_is_no_change(law):
    whole = history(4, volume=np.repeat([1, 0.4], 56), n_periods=112, law=law, lasting=0.6)
    daily, weekly = by_day_and_week(whole)
    halves = hl.compare(weekly.between(0, 8), weekly.between(8, 16), "persistent")
    assert halves.interval[0] < 0 < halves.interval[1]
    mixed = hl.compare(daily, weekly)
    assert abs(mixed.difference) < 0.01 and mixed.volume_ratio == pytest.approx(7, rel=0.01)
    assert mixed.table.loc["σ", "status"] == Status.OK


def test_a_quiet_period_does_not_cut_off_the_tails():
    volume = np.where(np.arange(58) == 40, 0.002, 1)
    whole = history(5, volume=volume)
    change = hl.compare(whole.between(0, 29), whole.between(29, 58))
    assert change.pair.after.n_periods == 28 and change.rank == pytest.approx(100, abs=5)


def test_a_planted_change_is_found_in_either_direction():
    before, after = two_windows(0, alpha=1.4, volume=0.5, law="power law")
    change, back = hl.compare(before, after), hl.compare(after, before)
    assert 0 < change.interval[0] < 0.3 < change.interval[1]
    assert "steeper" in change.verdict and "heavier" in back.verdict
    assert back.difference == pytest.approx(-change.difference, abs=0.02)


def test_shared_series_narrow_the_interval():
    before, after = two_windows(1, n_series=800)
    strangers = replace(after, names="other " + after.names)
    paired, apart = (np.ptp(hl.compare(before, side).interval) for side in (after, strangers))
    assert paired < 0.75 * apart


def test_counting_noise_is_not_reported_as_a_change_in_sigma():
    sides = two_windows(3, volume=0.25, lasting=0.98)
    assert hl.compare(*sides, normalise=False).table.loc["σ", "low"] > 0
    row = hl.compare(*sides).table.loc["σ"]
    assert row["low"] < 0 < row["high"]


def test_a_group_with_more_series_is_not_said_to_have_another_tail():
    panel = history(4, n_periods=8, n_series=12_000, law="log-normal")
    few = np.arange(panel.n_series) % 30 == 0
    finding = comparison(hl.compare(panel.select(few), panel.select(~few)))
    assert finding.verdict == "unclear" and "more series of the same kind" in finding.claim


def test_three_periods_cannot_show_a_lasting_change():
    before, after = (s.between(0, 3) for s in two_windows(0, alpha=2.0, law="power law"))
    finding = comparison(hl.compare(before, after))
    assert finding.verdict == "unclear" and "steeper" not in finding.claim


def test_the_finding_names_both_sides():
    before, after = two_windows(0, n_series=300)
    assert "for periods 0 to 28 and" in hl.compare(before, after).verdict
    groups = [replace(before, source=replace(before.source, title=t)) for t in ("girls", "boys")]
    claim = comparison(hl.compare(*groups)).claim
    assert "for girls and" in claim and "for boys," in claim


def test_both_sides_are_cut_at_the_higher_floor():
    counts = two_windows(5, n_series=800)[0].matrix()
    low, high = (hl.Panel.from_matrix(counts, floor=floor) for floor in (5, 30))
    for normalise in (False, True):
        table = hl.compare(low, high, "persistent", normalise).table
        assert table["difference"].abs().max() < 0.02


def test_sigma_over_different_steps_is_doubted():
    before, after = two_windows(6, n_series=500)
    table = hl.compare(replace(before, step="day"), replace(after, step="year")).table
    assert table.loc["σ", "status"] == Status.UNEQUAL_PERIODS


def test_refusals_name_the_remedy():
    before, after = two_windows(7, n_series=200)
    for sides, options, words in [
        ((before.counts, after), {}, "hl.load"),
        ((before, after), {"population": "daily"}, "persistent, all or cohort"),
        ((before, after), {"xmin": 2}, "below the floor"),
        ((before, replace(after, names="x" + after.names)), {"population": "cohort"}, "to all"),
        ((before, hl.Panel.from_matrix([[1e9, 2e9]])), {"normalise": False}, "same units"),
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


def test_overlapping_windows_give_one_interval_either_way_round():
    panel = two_windows(0, shocks=0.05)[0]
    early, late = panel.between(0, 20), panel.between(9, 29)
    there, back = hl.compare(early, late), hl.compare(late, early)
    assert np.ptp(there.interval) == pytest.approx(np.ptp(back.interval), rel=0.1)


def test_the_twitter_comparison_is_alike_by_day_and_by_week(real):
    sides = real("twitter-covid"), real("twitter-covid-autumn")
    weeks = [by_day_and_week(side.between(0, 28))[1] for side in sides]
    daily, weekly = hl.compare(*sides, "persistent"), hl.compare(*weeks, "persistent")
    assert weekly.interval[0] < 0 < daily.difference < weekly.interval[1]
    assert [daily.volume_ratio, weekly.volume_ratio] == pytest.approx([0.31, 0.31], abs=0.03)
