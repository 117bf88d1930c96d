"""The floor follows the source's cut within the window, and nothing else."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import hashtag_lib as hl
from hashtag_lib.sources.stored import write_panel
from hashtag_lib.stats.population import without

from .sources_like import NOT_CUT, counts, cut_daily, intensities, loaded, same, top_list

SEEDS = range(3)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("shape", NOT_CUT)
def test_sizes_that_were_not_cut_all_stay(shape, seed):
    sizes = NOT_CUT[shape](np.random.default_rng(seed))
    panel = hl.Panel.from_matrix(sizes)
    assert (panel.floor, len(panel.sizes)) == (sizes[sizes > 0].min(), np.count_nonzero(sizes))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("n_series", [400, 3000])
def test_the_floor_is_the_highest_cut(n_series, seed):
    rng = np.random.default_rng(seed)
    cuts = rng.integers(8, 13, 29)
    sizes = cut_daily(rng, cuts, n_series)
    panel = loaded(sizes)
    assert (panel.floor, panel.n_periods) == (cuts.max(), 29)
    assert len(panel.sizes) == np.sum(sizes >= cuts.max())
    assert f"moves from 8 to {cuts.max()}" in " ".join(panel.source.notes)
    assert loaded(sizes / 1000).floor == cuts.max() / 1000


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("n_series", [300, 3000])
@pytest.mark.parametrize("cuts", [[1] * 23 + [10] * 6, [10] * 12 + [1] * 17, [5] * 15 + [20] * 14])
def test_a_cut_that_starts_stops_or_jumps_midway(cuts, n_series, seed):
    sizes = counts(np.random.default_rng(seed), n_series, np.ones(29), smallest=5)
    assert loaded(np.where(sizes >= cuts, sizes, 0)).floor == max(cuts)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("listed", [50, 500])
def test_the_floor_of_a_top_list_is_its_highest_last_place(listed, seed):
    sizes = top_list(np.random.default_rng(seed), listed, 24)
    assert loaded(sizes).floor == np.where(sizes > 0, sizes, np.inf).min(axis=0).max()


@pytest.mark.parametrize("seed", SEEDS)
def test_a_short_top_list_with_no_trend_is_cut_near_its_highest_last_place(seed):
    sizes = intensities(np.random.default_rng(seed), 120, 24)
    last_places = np.sort(sizes, axis=0)[-20]
    floor = hl.Panel.from_matrix(np.where(sizes >= last_places, sizes, 0)).floor
    assert floor in np.sort(last_places)[-3:]


@pytest.mark.parametrize("stray", [1e-4, 1, 4])
@pytest.mark.parametrize("cuts", [[5] * 29, [5] * 28 + [7]])
def test_one_stray_cell_moves_nothing(cuts, stray):
    sizes = cut_daily(np.random.default_rng(0), cuts)
    clean = loaded(sizes)
    sizes[np.flatnonzero(sizes[:, -1] == 0)[0], -1] = stray
    assert same(loaded(sizes), clean)


def test_one_fraction_among_counts_moves_nothing():
    sizes = counts(np.random.default_rng(0), 300, np.ones(29), smallest=0.5)
    clean = loaded(sizes)
    sizes[tuple(np.argwhere(sizes == 0)[0])] = 0.5
    assert same(loaded(sizes), clean) and clean.floor == 1


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("shape", ["tags", "firms", "small counts"])
def test_a_window_of_a_long_input_equals_those_periods_alone(shape, seed, tmp_path):
    rng = np.random.default_rng(seed)
    sizes = {
        "tags": lambda: cut_daily(rng, np.repeat([12, 8, 10, 9], 20) + rng.integers(0, 2, 80)),
        "firms": lambda: top_list(rng, 200, 80, growth=0.01),
        "small counts": lambda: counts(rng, 500, np.linspace(1, 3, 80), smallest=0.3),
    }[shape]()
    first = rng.integers(20, 50)
    sizes[::2, first + 28] = sizes[1::3, first + 28] = 0  # the window ends with a broken day
    alone = loaded(sizes[:, first : first + 29], first)
    start, end = alone.label(0), alone.label(-1)
    assert list(alone.left_out) == [end]

    whole = loaded(sizes)
    write_panel(whole, path := tmp_path / "panel.parquet")
    for window in [whole.window(start, end), hl.load(path, start=start, end=end)]:
        assert same(window, alone)
        assert (window.left_out, window.source.notes) == (alone.left_out, alone.source.notes)
        assert (
            window.source.rows["in a missing period"]
            == alone.source.rows["in a missing period"]
            > 0
        )
        write_panel(window, again := tmp_path / "window.parquet")
        assert same(hl.load(again), alone) and same(window.window(), alone)


def test_a_given_floor_is_kept_in_every_window_and_in_storage(tmp_path):
    sizes = cut_daily(np.random.default_rng(0), [8] * 10 + [12] * 10)
    write_panel(loaded(sizes, floor=9), path := tmp_path / "panel.parquet")
    panel = hl.load(path)
    assert (panel.window(length=5).floor, len(panel.sizes)) == (9, np.sum(sizes >= 9))


def test_a_subset_keeps_the_floor_of_its_panel():
    panel = loaded(cut_daily(np.random.default_rng(0), [8] * 10 + [12] * 10))
    largest = panel.select(panel.names < "tag00005")
    assert largest.window(end="2024-03-08").floor == 12 < largest.sizes.min()
    assert largest.window().n_series == 5


def test_dropping_series_leaves_each_window_its_own_floor(tmp_path):
    whole = loaded(cut_daily(np.random.default_rng(0), [8] * 10 + [12] * 10))
    patterns = ["tag0000*", "*7"]
    rest, early = without(whole, patterns), without(whole.window(end="2024-03-13"), patterns)
    assert same(rest.window(end="2024-03-13"), early) and early.floor == 8
    write_panel(rest, path := tmp_path / "panel.parquet")
    assert same(hl.load(path), rest)
    assert not hl.load(path, floor=1).names.str.endswith("7").any()


def test_weeks_before_a_cut_began_are_whole():
    sizes = counts(np.random.default_rng(0), 2000, np.ones(42), smallest=4)
    sizes[:, 14:] *= sizes[:, 14:] >= 10
    weeks = loaded(sizes, period="week")
    assert weeks.floor == 70 and weeks.window(end="2024-03-11").sizes.sum() == sizes[:, :14].sum()


def test_sums_of_cut_counts_are_cut_at_the_sum_of_the_cuts():
    rng = np.random.default_rng(0)
    weeks = loaded(cut_daily(rng, [8] * 14 + [10] * 6 + [12]), period="week")
    assert (weeks.floor, weeks.window(end="2024-03-11").floor) == (72, 56)
    whole_counts = counts(rng, 2000, np.ones(21), smallest=0.05)
    weeks = loaded(whole_counts, period="week")
    assert (weeks.floor, weeks.sizes.sum()) == (1, whole_counts.sum())


def test_only_the_whole_input_is_stored_under_its_checksum(tmp_path):
    def stored(panel):
        write_panel(panel, tmp_path / "panel.parquet")
        return hl.load(tmp_path / "panel.parquet").source.checksum

    panel = loaded(cut_daily(np.random.default_rng(0), [8, 12] * 5, 500))
    panel = replace(panel, source=replace(panel.source, checksum="original"))
    parts = [panel.persistent(), panel.window(length=5), panel.shuffled(), hl.load(panel, floor=20)]
    assert stored(panel) == "original"
    assert len({"original", *map(stored, parts)}) == 5
    assert len(pd.read_parquet(tmp_path / "panel.parquet").query("size < 20")) == 0


def test_twitter_and_fortune(real):
    assert [real(name).floor for name in ("twitter-covid", "twitter-covid-autumn")] == [11, 10]
    assert real("fortune-500").floor == 5575.4
    assert real("fortune-500").window(end=2000).floor < 3100
    kept = hl.load(real("twitter-covid"), floor=10).persistent()
    growth = np.log10(kept.steps.rates)
    assert kept.n_series == 3575
    assert (growth.mean(), growth.std()) == pytest.approx((-0.007636, 0.178208), abs=2e-6)
