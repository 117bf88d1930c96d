"""The memory model, against a plain slow version and cases worked by hand."""

import math
import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import hashtag_lib as hl
from hashtag_lib.models import memory
from hashtag_lib.models._sampler import sample
from hashtag_lib.models.process import Memory, Process

INF = np.inf


def reverting(n=2000, periods=29, carry=0.3, noise=0.3, median=300, seed=0):
    """Synthetic counts whose logs are AR(1) about a fixed level for each series."""
    rng = np.random.default_rng(seed)
    gaps = rng.normal(0, noise, (n, periods))
    for t in range(1, periods):
        gaps[:, t] += carry * gaps[:, t - 1]
    return rng.poisson(rng.lognormal(np.log(median), 1, (n, 1)) * np.exp(gaps)).astype(float)


def plain_state(sizes, floor):
    """Run, level, scatter and gap from the whole past, with no recursion."""
    logs = [math.log(size or floor / 2) for size in sizes]

    def average(values):
        return np.average(values, weights=0.875 ** np.arange(len(values))[::-1]) if values else 0

    misses = [abs(logs[t] - average(logs[:t])) for t in range(1, len(logs))]
    alike = [bool(size) == bool(sizes[-1]) for size in reversed(sizes)]
    run = [*alike, False].index(False) * (1 if sizes[-1] else -1)
    return run, average(logs), average(misses), logs[-1] - average(logs)


@given(st.lists(st.sampled_from([0, 4, 5, 30, 1000]), min_size=1, max_size=20).filter(any))
def test_states_match_their_definition(sizes):
    panel = hl.Panel.from_matrix([sizes, [4] * len(sizes)])
    found = hl.MemoryModel.fit(hl.Panel.from_matrix([[4, 4]])).states(panel).iloc[0]
    in_logs = found.run, np.log(found.level), found.scatter * np.log(10), np.log(found.gap)
    assert in_logs == pytest.approx(plain_state(sizes, 4), abs=1e-9)


# Silent series have one class. Present ones are cut at level 20; the large ones again at scatter
# 0.4, and the steadier of those at gap 0.
POOLS = [[0, 0, 2, 9], [0, 0.5, 1.5, 2.5], [0.9, 1.6], [0.5, 1.1], [0, 0.3, 1, 2]]
CARRY = [1, 0.5, 0, 0.3, 0.8]
NODES = [[0], [], [math.log(20)], [], [], [0.4], [], [], [1e-6], []]
TREE = Memory(
    np.concatenate([[*cuts, INF] for cuts in NODES]),
    np.cumsum([0] + [len(cuts) + 1 for cuts in NODES])[:-1],
    np.array(CARRY, float),
)
PROCESS = replace(Process.of([3], POOLS, 0, "nearest"), memory=TREE)


def plain_path(start, n_steps, rng):
    sizes = [start]
    for _ in range(n_steps):
        run, level, scatter, gap = plain_state(sizes, 3)
        which = 0 if run < 0 else 1 if level < math.log(20) else 4 if scatter >= 0.4 else None
        which = 2 + (gap >= 1e-6) if which is None else which
        rate = rng.choice(PROCESS.pools[which])
        grown = math.floor(rate * math.exp(level + CARRY[which] * gap) + 0.5)
        sizes.append(max(3, grown) if rate else 0)
    return sizes[1:]


@pytest.mark.parametrize("start", [0, 23])
def test_kernel_matches_a_plain_simulator(start):
    rng = random.Random(0)
    plain = np.array([plain_path(start, 5, rng) for _ in range(1200)])
    fast = sample(PROCESS, np.full(100_000, start), 5, keep_last=5)
    assert set(map(tuple, plain[:, :3])) <= set(map(tuple, fast[:, :3]))
    for step in range(5):
        assert stats.ks_2samp(plain[:, step], fast[:, step], method="asymp").pvalue > 0.01


def test_the_kernel_finds_the_class_that_a_move_was_fitted_in():
    panel = hl.Panel.from_matrix(reverting(median=5))
    plain = Process.of([1], [], 0, "nearest")
    states, after = memory._moves(panel, plain, np.zeros(29))
    tree, classes = memory._classify(states, np.log(after + 1) - states[:, 1], 1, 29)
    # Each class's only rate names it, and a gap that does not carry leaves the level alone.
    named = Process.of([1], [[1e4 * (k + 1)] for k in range(len(classes))], 0, "nearest")
    named = replace(named, memory=tree._replace(carry=0 * tree.carry))
    sizes = sample(
        named, after, 1, states=np.column_stack([states, np.ones(len(states))]).copy("C")
    )[:, 0]
    found = np.rint(sizes / np.exp(states[:, 1]) / 1e4) - 1
    assert len(classes) > 100
    assert all((found[rows] == k).all() for k, rows in enumerate(classes))


@pytest.mark.parametrize("carry", [0, 0.6])
def test_one_step_forecasts_are_nearly_those_of_the_true_process(carry):
    sizes = reverting(carry=carry, periods=41, median=3000)
    past = hl.Panel.from_matrix(sizes[:, :40])
    logs = np.log(hl.MemoryModel.fit(past).forecast(past, 1).draws[:, 0])
    assert np.std(logs.mean(axis=1) - np.log(sizes[:, 40])) == pytest.approx(0.3, rel=0.08)
    assert np.sqrt(logs.var(axis=1).mean()) == pytest.approx(0.3, rel=0.1)


def test_known_chances_of_silence_and_return_are_recovered():
    rng, present = np.random.default_rng(0), np.ones((4000, 20), bool)
    for t in range(1, 20):
        present[:, t] = rng.random(4000) < np.where(present[:, t - 1], 0.9, 0.3)
    panel = hl.Panel.from_matrix(present * rng.integers(20, 40, present.shape))
    future, now = hl.MemoryModel.fit(panel).forecast(panel, 3), present[:, -1]
    assert future.chance_of_silence(1)[now].mean() == pytest.approx(0.1, abs=0.01)
    assert future.chance_of_silence(1)[~now].mean() == pytest.approx(0.7, abs=0.02)
    assert future.chance_of_silence()[now].mean() == pytest.approx(1 - 0.9**3, abs=0.02)


def test_thinning_long_silences_keeps_the_chance_of_return(monkeypatch):
    panel = hl.Panel.from_matrix(np.random.default_rng(0).random((5000, 29)) < 0.1)
    full = hl.MemoryModel.fit(panel)
    monkeypatch.setattr(memory, "MOST_LONG_SILENCES", 20_000)
    thin = hl.MemoryModel.fit(panel)
    assert sum(map(len, thin.process.pools)) < 0.5 * sum(map(len, full.process.pools))
    shares = [(model.forecast(panel, 3, 20).draws > 0).mean() for model in (full, thin)]
    assert shares[1] == pytest.approx(shares[0], rel=0.05)


def test_no_move_spans_a_missing_period():
    panel = hl.Panel.from_matrix([[5, 5, 0, 500, 500]])
    assert repr(hl.MemoryModel.fit(panel)) == "MemoryModel: 2 moves in 1 classes"


def test_shared_shocks_do_not_widen_a_single_series():
    sizes = reverting(carry=0, noise=0.1, median=3000)
    shaken = hl.Panel.from_matrix(np.rint(sizes * np.resize([1, 1, 1, 1, 1, 0.5, 0.5], 29)))
    logs = np.log(hl.MemoryModel.fit(shaken).forecast(shaken, 1).draws[:, 0])
    assert logs.std(axis=1).mean() < 0.14  # 0.20 with the shocks left in


def test_sizes_that_are_not_counts_give_the_same_forecast_on_any_scale():
    sizes = reverting(300) + 1.37
    panels = [hl.Panel.from_matrix(sizes * scale) for scale in (1, 1e-6)]
    first, second = (hl.MemoryModel.fit(panel).forecast(panel, 2, 20).draws for panel in panels)
    assert second * 1e6 == pytest.approx(first)


def test_simulate_gives_the_same_paths_on_any_number_of_threads(monkeypatch):
    model, paths = hl.MemoryModel.fit(hl.Panel.from_matrix(reverting(300, median=3))), []
    for threads in "13":
        monkeypatch.setenv("NUMBA_NUM_THREADS", threads)
        paths.append(model.simulate(3e3, 2e2, seed=1, keep_last=5))
    assert paths[0].shape == (3000, 5) and (paths[0] == 0).any()
    assert np.array_equal(*paths)


def test_endless_growth_stays_finite():
    model = hl.MemoryModel.fit(hl.Panel.from_matrix([10.0 ** np.arange(12)]))
    assert 1e100 < model.simulate(5, 5000).min() < INF
