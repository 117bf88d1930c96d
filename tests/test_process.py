"""The sampler and the solver, against each other and against answers that use neither."""

import math
import os
import random
import subprocess
import sys
from bisect import bisect_right
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import hashtag_lib as hl
from hashtag_lib.models._sampler import _uniform_index
from hashtag_lib.models.exact_law import stationary_law
from hashtag_lib.models.process import Process

EDGES = [3, 8, 40]
POOLS = [
    [Fraction(1, 3), Fraction(2, 3), Fraction(1), Fraction(7, 3), Fraction(4)],
    [Fraction(1, 5), Fraction(6, 7), Fraction(1), Fraction(11, 5)],
    [Fraction(1, 9), Fraction(2, 3), Fraction(10, 7), Fraction(2)],
]
ROUNDINGS = ["down", "nearest", "random"]


def plain_run(size, n_steps, lam, rounding, rng):
    """Algorithm 1 for one series, in exact arithmetic."""
    for _ in range(n_steps):
        product = size * rng.choice(POOLS[bisect_right(EDGES, size) - 1])
        lift = {"down": 0, "nearest": Fraction(1, 2), "random": rng.random()}[rounding]
        size = math.floor(product + lift)
        if size < EDGES[0]:
            arrivals, clock = 0, rng.expovariate(1)
            while clock < lam:
                arrivals, clock = arrivals + 1, clock + rng.expovariate(1)
            size = max(EDGES[0], arrivals)
    return size


def log_normal_pools(means, sigma=0.5):
    return [np.exp(stats.norm.ppf((np.arange(2000) + 0.5) / 2000, mean, sigma)) for mean in means]


@pytest.mark.parametrize("rounding", ROUNDINGS)
def test_kernel_matches_a_plain_simulator(rounding):
    rng = random.Random(0)
    plain = [plain_run(20, 8, 4.5, rounding, rng) for _ in range(12_000)]
    fast = Process.of(EDGES, POOLS, 4.5, rounding).simulate(np.full(400_000, 20), 8).ravel()
    assert stats.ks_2samp(plain, fast).statistic < 0.015


def test_the_plain_simulator_tells_rounding_rules_apart():
    rng = random.Random(0)
    plain = [plain_run(20, 8, 4.5, "down", rng) for _ in range(4000)]
    fast = Process.of(EDGES, POOLS, 4.5, "random").simulate(np.full(100_000, 20), 8).ravel()
    assert stats.ks_2samp(plain, fast).statistic > 0.025


@given(st.integers(1, 3000), st.integers(1, 3000))
def test_an_observed_rate_reproduces_its_own_step(before, after):
    assert Process.of([1], [[after / before]], 0).simulate([before], 1).item() == after


@pytest.mark.parametrize("start", [0, 7, 2**31])
@pytest.mark.parametrize("length", [1, 2, 3, 91_957, 2**31 - 1])
def test_the_extreme_draws_are_the_ends_of_the_pool(start, length):
    def index(bits):
        return _uniform_index(np.uint32(bits), np.uint64(start << 32 | length))

    assert index(0) == start
    assert index(2**31) == start + length // 2
    assert index(2**32 - 1) == start + length - 1


def test_the_sampler_stays_inside_its_arrays(tmp_path):
    script = """
import numpy as np
from hashtag_lib.models.process import Process
for n_edges in 1, 2, 7, 8, 14:
    pools = [[0.01, 1.5, 2.0**10]] * n_edges
    for rounding in "down", "random":
        process = Process.of(2 ** np.arange(n_edges), pools, 3, rounding)
        process.simulate(np.arange(300), 20_000, keep_last=2)
"""
    checked = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", script], env=checked, check=True)


def test_without_rebirth_a_fallen_series_stays_at_zero():
    process = Process.of([2, 8], [[0.1], [0.5]], lam=50)
    assert process.simulate([16], 5, keep_last=5, rebirth=False).tolist() == [[8, 4, 0, 0, 0]]


@pytest.mark.parametrize(
    ("edges", "pools"),
    [([1, 4], [[2]]), ([1], [[]]), ([], []), ([4, 1], [[2], [2]]), ([0], [[2]]), ([1], [[np.nan]])],
)
def test_rules_that_the_sampler_cannot_follow_are_refused(edges, pools):
    with pytest.raises(hl.InputError):
        Process.of(edges, pools, 1)


def test_each_of_many_intervals_uses_its_own_pool():
    edges = np.arange(1, 21) * 10
    process = Process.of(edges, [[k + 2] for k in range(20)], 0)
    sizes = np.arange(10, 300)
    expected = sizes * (np.minimum(sizes // 10, 20) + 1)
    assert process.simulate(sizes, 1).ravel().tolist() == expected.tolist()


@pytest.mark.parametrize("lam", [0, 2.5, 330, 1e6])
def test_rebirths_follow_the_poisson_law_above_the_floor(lam):
    reborn = Process.of([2], [[1e-9]], lam).simulate(np.full(2000, 5), 100, keep_last=100).ravel()
    sizes = np.unique(np.quantile(reborn, np.linspace(0, 1, 50)).round())
    shares = [(reborn <= size).mean() for size in sizes]
    assert reborn.min() >= 2
    assert shares == pytest.approx(stats.poisson.cdf(sizes, lam), abs=0.005)


def test_series_and_steps_are_independent():
    paths = Process.of([1], [[0.5, 2]], 0).simulate(np.full(600, 2.0**390), 4001, keep_last=4001)
    moves = np.sign(np.diff(paths, axis=1))
    assert np.isfinite(moves).all()
    across = np.corrcoef(moves)[np.triu_indices(600, 1)] * np.sqrt(4000)
    assert across.std() == pytest.approx(1, abs=0.02)
    assert np.abs(across).max() < 5.5
    assert abs((moves[:, 1:] * moves[:, :-1]).mean()) < 0.003
    # The series' keys share a factor at each step, which must not make them move as a crowd.
    crowd = moves.sum(axis=0) / np.sqrt(600)
    assert crowd.var() == pytest.approx(1, abs=0.08)
    assert np.abs(crowd).max() < 5
    corners = moves[::2, ::2] * moves[::2, 1::2] * moves[1::2, ::2] * moves[1::2, 1::2]
    assert abs(corners.mean()) < 0.005


def test_a_seed_gives_the_same_result_on_any_number_of_threads(monkeypatch):
    process, runs = Process.of(EDGES, POOLS, 4.5, "random"), []
    for threads in "1", "2", "5":
        monkeypatch.setenv("NUMBA_NUM_THREADS", threads)
        runs.append(process.simulate(np.full(3000, 20), 10_000, seed=3))
    assert np.array_equal(runs[0], runs[1]) and np.array_equal(runs[0], runs[2])
    assert not np.array_equal(runs[0], process.simulate(np.full(3000, 20), 10_000, seed=4))


def test_sizes_beyond_any_float_can_come_back():
    process = Process.of([1], [[2.0**-10, 2.0**10]], 0)
    paths = process.simulate(np.full(300, 2.0**590), 6000, keep_last=6000)
    assert not np.isnan(paths).any()
    assert (np.isinf(paths).any(axis=1) & np.isfinite(paths[:, -1])).any()
    logs = np.log2(paths[paths.min(axis=1) > 2.0**60])
    finite = np.isfinite(logs[:, 1:] + logs[:, :-1])
    assert set(np.abs(logs[:, 1:][finite] - logs[:, :-1][finite])) == {10}


@pytest.mark.parametrize("rounding", ROUNDINGS)
@pytest.mark.parametrize(
    ("edges", "means", "lam", "unit", "runs"),
    [
        ([1, 16, 256], [0.1, -0.05, -0.15], 3, 1, 1),
        ([500], [-0.2], 1, 1, 1),
        ([10], [-0.03], 40, 1, 6),  # Sizes wander slowly, so one run's own error is about 0.002.
        ([2.5], [-0.2], 4, 0.0025, 1),
    ],
)
def test_exact_law_matches_the_kernel(edges, means, lam, unit, runs, rounding):
    process = Process.of(edges, log_normal_pools(means), lam, rounding, unit)
    starts = np.full(20_000, 50)
    paths = [process.simulate(starts, 3000, seed, 1000)[:, ::25].copy() for seed in range(runs)]
    assert stationary_law(process).ks(np.concatenate(paths)) < 0.002


def test_exact_law_of_a_chain_solved_by_hand():
    # 1 → 2 → 4, and 4 goes to 2 or is reborn at 1. So 1, 2, 4 have shares 1/5, 2/5, 2/5.
    process = Process.of([1, 4], [[2], [0.5, 0.1]], 0)
    law = stationary_law(process)
    assert law.ccdf([1, 2, 3, 4, 5]) == pytest.approx([1, 0.8, 0.4, 0.4, 0], abs=1e-9)


@pytest.mark.parametrize("alpha", [0.1, 1.12, 3])
def test_exact_tail_has_the_exponent_of_the_closed_form(alpha):
    process = Process.of([1], log_normal_pools([-alpha * 0.3**2 / 2], 0.3), 5)
    law = stationary_law(process, 1000)
    for size in 1e4, 1e5, 1e12:
        assert np.log10(law.ccdf(size) / law.ccdf(size * 10)) == pytest.approx(alpha, rel=0.02)


@pytest.mark.parametrize(
    "job", [([np.nan], 5, 0, 1), ([1], 0, 0, 1), ([1], 5, 0, 6), ([1], 10**14, 0, 1)]
)
def test_an_impossible_job_is_refused(job):
    with pytest.raises(hl.InputError):
        Process.of(EDGES, POOLS, 1).simulate(*job)
