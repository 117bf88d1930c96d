"""Part and broken periods are left out and named. Cycles, trends and lasting changes stay."""

import numpy as np
import pandas as pd
import pytest

import hashtag_lib as hl

from .sources_like import DAYS, MONDAY, SOUND, counts, loaded, same


def left_out(panel):
    return [(pd.Timestamp(label) - MONDAY).days for label in panel.left_out]


def broken(rng, sizes, at, how):
    sizes = sizes.copy()
    if how == "half the posts":
        sizes[:, at] = rng.binomial(sizes[:, at].astype(int), 0.45)
    elif how == "half the rows":
        sizes[rng.random(len(sizes)) < 0.6, at] = 0
    else:
        sizes[sizes[:, at] < np.quantile(sizes[:, at], 0.85), at] = 0
    return sizes


@pytest.mark.parametrize("n_series", [100, 2000])
@pytest.mark.parametrize("shape", SOUND)
def test_sound_periods_stay(shape, n_series):
    lost = []
    for seed, n_days in enumerate([6, 13, 20, 27, 29]):
        volume = SOUND[shape][:n_days]
        lost += loaded(counts(np.random.default_rng(seed), n_series, volume)).left_out
    # The volume of a hundred series dips by a quarter, by chance, on about one day in 500.
    assert len(lost) <= (n_series == 100)


@pytest.mark.parametrize("how", ["half the posts", "half the rows", "the top rows"])
@pytest.mark.parametrize("shape", ["steady", "quiet weekends", "growing"])
@pytest.mark.parametrize("at", [0, 9, 28])
def test_a_broken_period_is_as_if_excluded(shape, how, at):
    rng = np.random.default_rng(at)
    sizes = counts(rng, 1500, SOUND[shape])
    panel = loaded(broken(rng, sizes, at, how))
    [label] = panel.left_out
    assert left_out(panel) == [at] and label in " ".join(panel.source.notes)
    assert same(panel, loaded(sizes, exclude=label))


def test_an_outage_of_several_days_and_a_broken_weekend():
    volume = SOUND["quiet weekends"].copy()
    volume[[8, 9, 10, 19]] *= 0.3
    assert left_out(loaded(counts(np.random.default_rng(0), 1500, volume))) == [8, 9, 10, 19]


@pytest.mark.parametrize("n_series", [20, 100, 200])
def test_neither_a_giant_nor_one_more_series_makes_a_dip(n_series):
    sizes = counts(np.random.default_rng(0), n_series + 1, np.ones(29), smallest=10)
    sizes[0] = np.where(DAYS == 20, 5_000, 100_000)
    sizes[1] *= 10
    sizes[-1, DAYS != 9] = 0
    assert not loaded(sizes).left_out


@pytest.mark.parametrize("keep", ["all", "2024-04-01", ["2024-04"]])
def test_the_user_can_overrule_it(keep):
    sizes = counts(np.random.default_rng(0), 1500, np.where(DAYS < 28, 1, 0.4))
    assert 'keep="all"' in " ".join(loaded(sizes).source.notes)
    panel = loaded(sizes, keep=keep)
    assert (panel.default_window().n_periods, panel.sizes.sum()) == (29, sizes.sum())


def test_a_default_window_reaches_back_past_broken_periods():
    volume = np.ones(50)
    volume[[30, 49]] = 0.3
    window = loaded(counts(np.random.default_rng(0), 1500, volume)).default_window()
    assert (window.n_periods, left_out(window)) == (29, [30, 49])
    assert window.periods[-1] == MONDAY + pd.Timedelta(days=48)


@pytest.mark.parametrize("last_hour", [3, 9, 14, 23])
def test_hours_keep_their_cycle_at_whatever_hour_they_end(last_hour):
    hours = np.arange(19 * 24 + last_hour + 1)  # the last day is a Saturday
    volume = (1.2 + np.sin(2 * np.pi * hours / 24)) * np.where(hours // 24 % 7 < 5, 1, 0.5)
    sizes = counts(np.random.default_rng(last_hour), 150, volume, smallest=5)
    window = loaded(sizes, step="hour").default_window()
    assert (window.n_periods, window.left_out) == (14 * 24, {})


def posts(first, last, per_day=200, hours=(0, 24)):
    rng = np.random.default_rng(0)
    span = pd.Timestamp(last) - pd.Timestamp(first)
    times = pd.Timestamp(first) + span * rng.random(int(per_day * span / pd.Timedelta(days=1)))
    times = pd.DatetimeIndex(times).floor("s")
    times = times[(times.hour >= hours[0]) & (times.hour < hours[1])]
    return pd.DataFrame({"time": times, "text": [f"#t{n}" for n in rng.zipf(1.5, len(times))]})


@pytest.mark.parametrize(
    ("first", "last", "period", "parts"),
    [
        ("2024-03-07", "2024-04-05", "week", ["2024-03-04", "2024-04-01"]),
        ("2024-03-05", "2024-03-25", "week", ["2024-03-04"]),
        ("2024-01-03", "2024-04-20", "month", ["2024-01-01", "2024-04-01"]),
        ("2024-03-04", "2024-04-01", "week", []),
    ],
)
def test_part_weeks_and_months_of_posts_are_as_by_day_and_then_summed(first, last, period, parts):
    table = posts(first, last)
    panel = hl.load(table, period=period)
    assert list(panel.left_out) == parts
    assert same(panel, hl.load(hl.load(table), period=period))


def test_part_days_of_posts_but_not_closed_nights_or_sparse_posts():
    part = hl.load(posts("2024-03-04 05:00", "2024-03-06 19:00"))
    assert list(part.left_out) == ["2024-03-04", "2024-03-06"]
    assert not hl.load(posts("2024-03-04", "2024-03-08", 600, hours=(9, 17))).left_out
    assert not hl.load(posts("2024-03-04", "2024-04-01", 1.5), period="week").left_out


@pytest.mark.parametrize("hours", [4, 8, 20])
def test_an_outage_within_a_day_of_posts(hours):
    table = posts("2024-03-04", "2024-03-07", 1000)
    since = (table["time"] - pd.Timestamp("2024-03-05 02:00")) / pd.Timedelta(hours=1)
    panel = hl.load(table[~since.between(0, hours)])
    assert panel.left_out == {"2024-03-05": "only part of the day was recorded"}


def test_months_of_working_days_are_whole():
    days = pd.bdate_range("2024-01-01", "2024-06-30")
    assert hl.load(pd.DataFrame({"tag": "a", "date": days, "n": 1}), period="month").n_periods == 6


@pytest.mark.parametrize("days", [[1, 2, 4], [1, 2, 3]])
def test_a_weekday_that_a_short_input_lacks_is_a_gap(days):
    table = pd.DataFrame({"tag": "a", "date": [f"2024-03-0{day}" for day in days], "n": 1})
    assert list(hl.load(table, period="2 days").left_out) == ["2024-03-03"]


def test_sparse_surveys_need_keep():
    days = [f"{year}-{month:02}-{day}" for year in (2019, 2020) for month in range(1, 13)
            for day in range(11, year - 2006)]  # fmt: skip
    table = pd.DataFrame({"tag": "vole", "date": days, "n": 1})
    assert list(hl.load(table, period="year").left_out) == ["2019-01-01"]
    assert hl.load(table, period="year", keep="all").sizes.tolist() == [24, 36]


@pytest.mark.parametrize("name", ["twitter-covid", "twitter-covid-autumn"])
def test_real_weekends_and_trends_stay(real, name):
    assert not real(name).left_out


def test_of_uneven_sequencing_depths_only_a_few_sudden_falls_go(real):
    depths = hl.load(real("gut-microbiome"), keep="all").counts.sum()
    gone = depths.drop(real("gut-microbiome").counts.columns)
    assert len(gone) <= 0.03 * len(depths)
    assert (gone < depths.shift()[gone.index] / 2).all()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("shape", "at"), [("an event", 28), ("fading", 10)])
def test_a_curved_trend_does_not_hide_half_a_day(shape, at, seed):
    volume = SOUND[shape] * np.where(np.arange(29) == at, 0.5, 1)
    assert at in left_out(loaded(counts(np.random.default_rng(seed), 1500, volume)))


@pytest.mark.parametrize("how", ["counts", "counts, cut again", "top rows", "random rows"])
def test_half_of_twitters_last_day(real, how):
    sizes = hl.load(real("twitter-covid-autumn"), floor=8).matrix()
    last, rng = sizes[:, -1], np.random.default_rng(0)
    sizes[:, -1] = {
        "counts": last // 2,
        "counts, cut again": np.where(last >= 18, last // 2, 0),
        "top rows": np.where(last > np.median(last[last > 0]), last, 0),
        "random rows": np.where(rng.random(len(last)) < 0.5, last, 0),
    }[how]
    assert left_out(loaded(sizes, first=3)) == [31]
