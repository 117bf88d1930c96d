"""The exponent over time, the largest series, and the table of other choices."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hashtag_lib as hl
from hashtag_lib.findings import change as words
from hashtag_lib.models.robustness import Robustness, robustness
from hashtag_lib.stats.exponents import bend, tail_exponent
from hashtag_lib.stats.largest import dominant, trace_bend
from hashtag_lib.stats.population import choose
from hashtag_lib.stats.resampling import Estimate
from hashtag_lib.stats.trend import neighbours, over_time, shifted, whole_period

from .changing import BENDS, history, power_law_sizes, small_counts, two_windows

TIME = np.arange(90)


def counted(sizes):
    return hl.Panel.from_matrix(np.rint(sizes), floor=1)


def test_a_bend_planted_by_ten_series_is_traced_to_them():
    panel = counted(BENDS["ten outsized series"](power_law_sizes(0, 5805)))
    trace = trace_bend(panel)
    names = dominant(panel, hl.Intervals.fit(panel))["names"].iloc[-1]
    assert trace.traced and set(names.split(", ")) == set(trace.names) == set(map(str, range(10)))
    found = robustness(panel).conclusions.loc["bend"]
    assert found["claim"] == "the tail's flattening"
    assert found["upset by"] == "without the largest"


@pytest.mark.parametrize("n_series", [300, 3000])
def test_the_studys_own_choice_is_its_headline(n_series):
    rng = np.random.default_rng(0)
    sizes = rng.poisson(2 * power_law_sizes(0, n_series)) * (rng.random((n_series, 29)) > 0.04)
    panel = hl.Panel.from_matrix(sizes)
    headline = panel if n_series == 300 else panel.persistent()
    assert (panel.persistent().n_series < 200) == (n_series == 300)
    own = robustness(panel).found["persistent"]["tail exponent"]
    assert own.value == pytest.approx(hl.fit_power_law(headline).alpha, abs=1e-4)


def test_a_bend_of_the_whole_tail_is_not_blamed_on_ten_series():
    trace = trace_bend(counted(BENDS["the whole tail steepens"](power_law_sizes(0, 10_000))))
    assert not trace.traced and "does not come from" in trace.verdict


def test_leaving_out_the_largest_makes_no_bend_of_its_own():
    fitted, naive = [], []
    for seed in range(12):
        panel = counted(power_law_sizes(seed, 6000, 8))
        trace = trace_bend(panel, 100)
        fitted.append(trace.without.value)
        naive.append(bend(panel.select(~panel.names.isin(trace.names)), 100).value)
    assert abs(np.mean(fitted)) < 0.15 and np.mean(naive) > 0.3


def test_the_steepening_of_a_log_normal_is_not_blamed_on_ten_series():
    rng = np.random.default_rng(0)
    panels = (
        rng.lognormal(3, 1.6, (1500, 1)) * rng.lognormal(0, 0.3, (1500, 8)) for _ in range(20)
    )
    traces = [trace_bend(counted(sizes), 100) for sizes in panels]
    assert np.mean([trace.bend.low > 0 for trace in traces]) > 0.7
    assert sum(trace.traced for trace in traces) <= 1


@pytest.mark.parametrize("population", ["persistent", "all", "cohort"])
def test_each_window_over_time_equals_its_own_fit(population):
    sizes = power_law_sizes(1, 800, 14)
    sizes[np.random.default_rng(0).random(sizes.shape) < 0.03] = 0
    sizes[:, 7] = 0
    whole = counted(sizes)
    trend = over_time(whole, population, normalise=False, length=5)
    assert len(trend) == 13 - 5 + 1
    for (start, end), row in trend.iterrows():
        window = choose(whole.window(start, end), population, whole)
        found = tail_exponent(window)
        assert window.n_periods == 5
        assert [row.alpha, row.alpha_low] == pytest.approx([found.value, found.low])


@pytest.mark.parametrize("law", ["rounded body", "log-normal"])
def test_the_exponent_over_time_does_not_follow_the_volume(law):
    steady, growing = (history(0, volume=v, n_periods=90, law=law) for v in (1, 30 ** (TIME / 90)))
    flat, rising = (over_time(panel, length=10, stride=20)["alpha"] for panel in (steady, growing))
    assert rising.tolist() == pytest.approx(flat.tolist(), abs=0.04)
    assert np.ptp(over_time(growing, length=10, stride=20, xmin=100)["alpha"]) > 0.3
    finding = words.whole_period(whole_period(growing))
    assert finding.verdict == "no" and "could well be missed" in finding.caution


def test_a_leap_of_volume_inside_a_window_does_not_move_its_exponent():
    leaping = np.where(TIME < 45, 1, 8)
    panels = (history(0, volume=v, n_periods=90, law="log-normal") for v in (1, leaping))
    flat, leapt = (over_time(panel, "all", length=30, stride=30)["alpha"] for panel in panels)
    assert leapt.tolist() == pytest.approx(flat.tolist(), abs=0.04)


def test_a_step_is_found_and_dated_whatever_the_volume_does():
    alpha, volume = np.where(TIME < 52, 1.1, 1.5), np.where(TIME < 20, 3, 1)
    found = whole_period(history(1, alpha, volume, n_periods=90))
    assert found.changed and abs(int(found.step) - 52) <= 1
    finding = words.whole_period(found)
    assert finding.topic == "change" and "steeper" in finding.claim and found.step in finding.claim


def test_a_drift_is_found_and_not_passed_off_as_a_step():
    found = whole_period(history(1, np.linspace(1.6, 1.0, 90), n_periods=90))
    finding = words.whole_period(found)
    assert "heavier" in finding.claim and "may have been gradual" in finding.caution


def test_a_change_that_passes_is_found_though_the_ends_agree():
    alpha = np.where((TIME >= 30) & (TIME < 55), 1.5, 1.1)
    assert whole_period(history(2, alpha, n_periods=90)).changed


def test_a_short_input_gives_its_halves():
    whole = counted(power_law_sizes(2, 300))
    assert over_time(whole).index.tolist() == [(0, 13), (15, 28)]
    assert [side.span for side in neighbours(whole, whole)] == ["0 to 13", "15 to 28"]


def test_windows_move_by_usable_periods():
    whole = hl.Panel.from_matrix([[1] * 8 + [0] + [1] * 11])
    late, early = whole.window(10, 14), whole.window(0, 4)
    assert [side.span for side in neighbours(whole, late)] == ["4 to 9", "10 to 14"]
    assert [side.span for side in neighbours(whole, early)] == ["0 to 4", "5 to 10"]
    assert shifted(whole, late, -0.4).span == "7 to 12"
    assert shifted(whole, early, -0.4).span == "0 to 2"


def test_no_choice_turns_volume_into_a_change():
    sides = two_windows(0, volume=0.2, law="log-normal")
    result = robustness(sides[0], sides=sides, population="all")
    assert result.found["all"]["change"] == hl.compare(*sides).tail
    change = result.conclusions.loc["change"]
    assert change[["claim", "verdict"]].tolist() == ["the lack of a clear change", "survives"]


def test_the_table_of_choices_does_not_hang_on_the_volume():
    quiet, busy = (history(0, volume=v, law="log-normal", floor=5 * v) for v in (1, 20))
    first, second = (robustness(panel).table for panel in (quiet, busy))
    for measure, slack in {"tail exponent": 0.04, "bend": 0.1, "top root": 0.15}.items():
        assert second[measure].tolist() == pytest.approx(
            first[measure].tolist(), abs=slack, nan_ok=True
        )


def test_a_true_change_survives():
    sides = two_windows(0, alpha=1.5, law="power law")
    change = robustness(sides[0], sides=sides).conclusions.loc["change"]
    assert change[["claim", "verdict", "choices"]].tolist() == [
        "the exponent's rise",
        "survives",
        7,
    ]


def choices(*intervals):
    rows = [{"change": Estimate((low + high) / 2, low, high, 99, 99)} for low, high in intervals]
    return Robustness({f"choice {at}": row for at, row in enumerate(rows)}, {})


def test_a_wide_estimate_upsets_nothing_and_a_contrary_one_does():
    assert words.other_choices(choices((0.2, 0.4), (-0.1, 0.5))).verdict == "yes"
    finding = words.other_choices(choices((0.2, 0.4), (-0.1, 0.5), (-0.3, -0.1)))
    assert finding.verdict == "no" and "(choice 2)" in finding.claim
    assert "-0.20 to 0.30" not in finding.text and "as little as -0.20" in finding.text


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=20)
@given(small_counts, st.sampled_from(["all", "persistent", "cohort"]), st.booleans())
def test_any_counts_get_an_answer_or_a_reason(counts, population, normalise):
    panel = hl.Panel.from_matrix(counts)
    for answer in [
        lambda: over_time(panel, population, normalise)["alpha_status"].str.cat(),
        lambda: words.whole_period(whole_period(panel)).text,
        lambda: robustness(panel, None, (panel, panel), population, normalise).verdict,
        lambda: trace_bend(panel).verdict,
    ]:
        try:
            text = answer()
        except hl.InputError as error:
            text = str(error)
        assert text and "nan" not in text
