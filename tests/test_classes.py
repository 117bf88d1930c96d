import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import hashtag_lib as hl
from hashtag_lib._calendar import natural_cycle
from hashtag_lib.plots import classes as draw
from hashtag_lib.plots import style
from hashtag_lib.stats.classes import CycleStatus, classify

from .patterns import planted

CALENDARS = [("day", 7, 29, []), ("day", 7, 29, [3, 11, 12, 20]), ("month", 12, 40, [7])]


def daily(counts, **about):
    return hl.Panel.from_matrix(counts, step="day", **about)


def plain_statistics(logs, cycle):
    """Peak and memory from their definitions, with NaN for a missing period."""
    z = logs - np.nanmean(logs)
    n = np.isfinite(z).sum()

    def r(k):
        return np.nansum(z[k:] * z[:-k]) / np.nansum(z * z)

    def chance(k):
        return -np.isfinite(z[k:] * z[:-k]).sum() / (n * (n - 1))

    peak = sum(r(k) for k in range(cycle, len(z), cycle))
    return peak, sum((r(k) - chance(k)) ** 2 / k for k in (1, 2, 3))


def test_it_agrees_with_a_plain_permutation_test():
    counts = np.random.default_rng(0).poisson(3, (4, 20)).astype(float)
    counts[:, [5, 6]] = 0
    table = classify(daily(counts), cycle=4, shuffles=199, seed=3).table
    usable = counts.any(0)
    orders = np.random.default_rng(3).permuted(np.tile(np.arange(18), (199, 1)), axis=1)
    for row, (_, found) in zip(counts, table.iterrows(), strict=True):
        values, logs, scores = np.log(np.maximum(row[usable], 0.5)), np.full(20, np.nan), []
        for order in [np.arange(18), *orders]:
            logs[usable] = values[order]
            scores.append(plain_statistics(logs, 4))
        p = (np.array(scores) >= np.array(scores[0]) - 5e-6).mean(0)
        assert [found["peak"], found["memory"]] == pytest.approx(scores[0], abs=1e-5)
        assert [found["p peak"], found["p memory"]] == pytest.approx(p)


def test_a_series_that_repeats_exactly_has_the_peak_worked_by_hand():
    found = classify(daily([[20, 20, 20, 20, 20, 5, 5] * 4])).table.iloc[0]
    assert found["peak"] == pytest.approx((21 + 14 + 7) / 28, abs=1e-5)
    assert found["class"] == "periodic"


def test_shares_and_examples_worked_by_hand():
    found = classify(daily([[7] * 28, [9, 9, 9, 9, 9, 2, 2] * 4, range(100, 128)]))
    assert found.examples == {"weakly stationary": 0, "periodic": 1, "other": 2}
    shares = found.by_size(hl.Intervals((2, 50, 1000)))
    assert shares.to_numpy().tolist() == [[0.5, 0.5, 0, 2], [0, 0, 1, 1]]


@pytest.mark.parametrize(("step", "cycle", "periods", "gaps"), CALENDARS)
def test_noise_and_planted_patterns_get_their_classes(step, cycle, periods, gaps):
    missing = np.isin(np.arange(periods), gaps)
    for name, counts in planted(2500, periods, cycle, np.random.default_rng(1)).items():
        share = classify(hl.Panel.from_matrix(counts, step=step, missing=missing)).summary.share
        if name.startswith(("independent", "Poisson", "tenfold spike")):
            assert share["periodic"] == pytest.approx(0.025, abs=0.01), name
            assert share["weakly stationary"] == pytest.approx(0.95, abs=0.013), name
        elif name.startswith(("a third", "sine")):
            assert share["periodic"] > 0.95, name
        elif name.startswith(("fivefold trend", "tenfold event")):
            assert share["periodic"] < 0.005, name
            assert share["other"] > 0.9, name
        else:
            assert share["periodic"] < 0.035, name


def test_without_a_cycle_the_memory_test_has_the_whole_level():
    noise = np.random.default_rng(2).lognormal(size=(8000, 24))
    found = classify(hl.Panel.from_matrix(noise, step="year"))
    assert found.cycle is None
    assert "no cycle was tested" in repr(found)
    assert found.summary.share.tolist() == pytest.approx([0.95, 0, 0.05], abs=0.01)


def test_a_cycle_too_long_for_the_window_is_reported():
    found = classify(hl.Panel.from_matrix([range(1, 30)], step="hour"))
    assert found.cycle is None
    assert found.status == CycleStatus.TOO_LONG


@pytest.mark.parametrize(
    ("step", "cycle"),
    {
        "hour": 24,
        "6 hours": 4,
        "day": 7,
        "week": 52,
        "30 days": 12,
        "month": 12,
        "quarter": 4,
        "year": None,
        "period": None,
    }.items(),
)
def test_the_cycle_follows_the_period(step, cycle):
    assert natural_cycle(step) == cycle


def test_a_class_depends_on_neither_threads_nor_other_series(monkeypatch):
    counts = np.random.default_rng(3).poisson(9, (4000, 29)) + 1
    tables = []
    for threads in "13":
        monkeypatch.setenv("NUMBA_NUM_THREADS", threads)
        tables.append(classify(daily(counts), shuffles=99, seed=5).table)
    assert tables[0].equals(tables[1])
    alone = classify(daily(counts[500:503]), shuffles=99, seed=5).table
    assert alone["p memory"].tolist() == tables[0]["p memory"].iloc[500:503].tolist()


@given(arrays(float, (3, 15), elements=st.integers(1, 6)), st.sampled_from([1e-6, 0.37, 1e9]))
def test_the_unit_of_size_does_not_matter(counts, unit):
    plain, scaled = (classify(daily(counts * u), shuffles=99).table for u in (1, unit))
    assert plain["class"].equals(scaled["class"])
    assert plain.notna().all(axis=None)


def test_a_constant_series_is_weakly_stationary():
    found = classify(daily([[7] * 29, [3] * 29])).table
    assert (found["class"] == "weakly stationary").all()
    assert (found[["p peak", "p memory"]] == 1).all(axis=None)


@pytest.mark.parametrize(
    ("periods", "options", "message"),
    [
        (2, {}, "8 usable periods"),
        (29, {"cycle": 1}, "at least 2"),
        (29, {"shuffles": 9}, "39"),
        (29, {"shuffles": 10**9}, "100,000"),
        (2000, {"shuffles": 10**5}, "too long"),
    ],
)
def test_impossible_requests_are_refused(periods, options, message):
    with pytest.raises(hl.InputError, match=message):
        classify(daily([range(1, periods + 1)]), **options)


@pytest.mark.parametrize("last_hour", [3, 14, 22])
def test_a_daily_cycle_is_periodic_at_whatever_hour_the_data_end(last_hour):
    hours = np.arange(20 * 24 + last_hour)
    rates = np.outer(np.arange(20, 70), 1.2 + np.sin(2 * np.pi * hours / 24))
    panel = hl.Panel.from_matrix(1 + np.random.default_rng(0).poisson(rates), step="hour")
    assert classify(panel.default_window(), shuffles=99).summary.share["periodic"] == 1


def test_fig1_shows_names_as_text_and_numbers_those_without_a_font():
    unassigned = "\u0378"
    panel = daily([[9, 9, 9, 9, 9, 2, 2] * 4, range(1, 29)], names=["$x^$", unassigned])
    axes = draw.examples(panel, classify(panel))
    figure = style.finish(axes, panel.source)
    figure.canvas.draw()
    titles = [ax.get_title("left") for ax in axes]
    assert titles == ["(a) Weakly stationary", "(b) Periodic\n$x^$", "(c) Other\n[1]"]
    assert unassigned in style.key(figure)
