"""Algorithm 1, compiled.

Series advance in blocks, and a step is a few short loops over the block, so that the compiler
turns each into vector instructions. Random bits are a hash of the seed, the series and the step,
which makes the result the same on any number of threads.
"""

from typing import Any

import numpy as np
from numba import njit, uint32, uint64
from numpy.typing import ArrayLike, DTypeLike

from .._arrays import Floats, Ints
from .._parallel import thread_map
from ..errors import InputError
from .process import GAP, LEVEL, RUN, SCATTER, WEIGHT, Memory, Process, whole_units

MAX_KEPT_SIZES = 500_000_000
MAX_STEPS = 10**13
BLOCK = 256
EDGES_PER_PASS = 6
REBIRTH_BITS = 14
# A size beyond HUGE carries its further factors of RESCALE as a count, so it can come back.
HUGE, RESCALE, RESCALE_EVERY = 2.0**600, 2.0**200, 32
# A level forgets this share of its past each period, and counts silence as this share of the floor.
FORGETTING, SILENT_SHARE = 0.125, 0.5


def sample(
    process: Process,
    start: ArrayLike,
    n_steps: int,
    seed: int = 0,
    keep_last: int = 1,
    *,
    states: Floats | None = None,
    shocks: Floats | None = None,
    rebirth: bool = True,
) -> Floats:
    """Sizes after each of the last `keep_last` steps, a row per series, in the data's units.

    A size beyond the range of a float is returned as infinity. Without `rebirth`, a series that
    falls below the floor stays at 0. A process with memory takes each row of `states` for an equal
    run of consecutive starts; by default a series remembers its start alone. The starts take the
    rows of `shocks` in turn, and add one to the log level at each step, for as long as they last.
    """
    sizes = whole_units(start, process.unit)
    _check_job(sizes, n_steps, keep_last)
    rng = np.random.default_rng(seed)
    keys = rng.integers(2**32, size=len(sizes), dtype=np.uint32)
    block_keys = rng.integers(2**64, size=-(-len(sizes) // BLOCK), dtype=np.uint64)
    tables = *_pool_tables(process), _rebirth_table(process, rng) * rebirth
    if states is None:
        states = np.zeros((len(sizes) if process.memory else 0, WEIGHT + 1))
        remember(states, sizes, process.floor)
    shocks = np.zeros((1, 0)) if shocks is None else np.ascontiguousarray(shocks)
    rounding = {"down": 0.0, "nearest": 0.5, "random": np.nan}[process.rounding]
    paths = np.empty((len(sizes), keep_last))

    def advance(blocks: Ints) -> None:
        scratch = [_aligned(kind) for kind in (float, np.uint64, np.uint32, np.float32)]
        part = slice(blocks[0] * BLOCK, (blocks[-1] + 1) * BLOCK)
        job = sizes[part], keys[part], block_keys[blocks], n_steps, paths[part]
        past = process.memory, states, shocks, part.start, len(sizes) // max(len(states), 1)
        arguments: list[Any] = [*job, *tables, rounding, *past, *scratch]
        _advance(*arguments)

    # Each task has enough steps to outweigh its start, and few enough to show progress.
    steps_per_task = 200_000 if process.memory else 5_000_000
    tasks = min(len(block_keys), 1 + len(sizes) * n_steps // steps_per_task)
    thread_map(advance, np.array_split(np.arange(len(block_keys)), tasks), "Simulating")
    paths *= process.unit
    return paths


def _check_job(sizes: Floats, n_steps: int, keep_last: int) -> None:
    if sizes.ndim != 1 or not len(sizes) or not np.all(np.isfinite(sizes) & (sizes >= 0)):
        raise InputError("A simulation needs one finite, non-negative start for each series.")
    if not 1 <= keep_last <= n_steps:
        raise InputError(f"Cannot keep the last {keep_last} of {n_steps} steps.")
    if len(sizes) * keep_last > MAX_KEPT_SIZES or len(sizes) * n_steps > MAX_STEPS:
        raise InputError(
            f"A simulation takes at most {MAX_STEPS:,} steps over all its series, and keeps at "
            f"most {MAX_KEPT_SIZES:,} sizes."
        )


def _pool_tables(process: Process) -> tuple[Floats, Ints, np.ndarray]:
    """The edges, each pool's start and length packed in 64 bits, and the pools end to end."""
    lengths = np.array([len(pool) for pool in process.pools], np.uint64)
    spans = (np.cumsum(lengths) - lengths) << np.uint64(32) | lengths
    edges = np.append(process.edges, [np.inf] * EDGES_PER_PASS)
    rates = np.concatenate(process.pools).astype(np.float32)
    return edges, np.pad(spans, (0, EDGES_PER_PASS), "edge"), rates


def _rebirth_table(process: Process, rng: np.random.Generator) -> Floats:
    """Quantiles of the rebirth law, shuffled: a run from a random place serves a whole block."""
    reach = 8 * np.sqrt(process.lam) + 10
    sizes = np.unique(np.rint(np.linspace(process.lam - reach, process.lam + reach, 4096)))
    sizes = np.append(process.floor, sizes[sizes > process.floor])
    shares = np.rint(process.rebirth_ccdf(sizes, process.lam) * 2**REBIRTH_BITS).astype(int)
    table = rng.permutation(np.repeat(sizes, -np.diff(shares, append=0)))
    return np.append(table, table[:BLOCK])


def _aligned(kind: DTypeLike) -> np.ndarray:
    """A block's worth of scratch that starts on a cache line."""
    raw = np.zeros(BLOCK * 8 + 64, np.uint8)
    return raw[-raw.ctypes.data % 64 :][: BLOCK * np.dtype(kind).itemsize].view(kind)


@njit(inline="always")
def _mix64(z: Any) -> Any:
    """The SplitMix64 finaliser (Steele, Lea and Flood, 2014)."""
    z = (z ^ (z >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> uint64(27))) * uint64(0x94D049BB133111EB)
    return z ^ (z >> uint64(31))


@njit(inline="always")
def _mix32(z: Any) -> Any:
    """Wellons's lowbias32 hash. Staying in 32 bits doubles the lanes of a vector."""
    z = uint32(z)
    z = uint32(uint32(z ^ (z >> uint32(16))) * uint32(0x7FEB352D))
    z = uint32(uint32(z ^ (z >> uint32(15))) * uint32(0x846CA68B))
    return uint32(z ^ (z >> uint32(16)))


@njit(inline="always")
def _find_pools(x: Floats, edges: Floats, spans: Ints, span: Ints) -> None:
    """Set `span` to the pool of each size, by comparisons that need no branch."""
    for first in range(0, len(edges) - EDGES_PER_PASS, EDGES_PER_PASS):
        if first and edges[first + 1] == np.inf:
            break
        e, s = edges[first:], spans[first:]
        limits, choices = (e[1], e[2], e[3], e[4], e[5], e[6]), (s[1], s[2], s[3], s[4], s[5], s[6])
        lowest = spans[0]
        for j in range(len(x)):
            found = span[j] if first else lowest
            for k in range(EDGES_PER_PASS):
                found = choices[k] if x[j] >= limits[k] else found
            span[j] = found


@njit(inline="always")
def _grown(product: float, floor: float, reborn: float) -> float:
    return np.floor(product) if product >= floor else reborn


@njit(inline="always")
def _rescale(x: Floats, carried: Ints) -> None:
    for j in range(len(x)):
        up, down = x[j] > HUGE, (carried[j] > 0) & (x[j] < HUGE / RESCALE)
        x[j] *= 1 / RESCALE if up else RESCALE if down else 1.0
        carried[j] += up - down


@njit(nogil=True, cache=True, error_model="numpy")
def remember(states: Floats, sizes: Floats, floor: float) -> None:
    """Bring each state up to date with one more period's size, which is 0 for silent.

    RUN counts the periods present in a row, or minus those silent. LEVEL is the moving average of
    log size, SCATTER that of its absolute miss, and GAP is log size less LEVEL.
    """
    for j in range(len(states)):
        run, before = states[j, RUN], states[j, WEIGHT]
        log_size = np.log(max(sizes[j], SILENT_SHARE * floor))
        miss, weight = log_size - states[j, LEVEL], 1 + (1 - FORGETTING) * before
        states[j, RUN] = max(run, 0) + 1 if sizes[j] > 0 else min(run, 0) - 1
        states[j, LEVEL] += miss / weight
        if before:
            states[j, SCATTER] += (abs(miss) - states[j, SCATTER]) / before
        states[j, GAP], states[j, WEIGHT] = log_size - states[j, LEVEL], weight


@njit(inline="always")
def _recall(states: Floats, memory: Memory, spans: Ints, span: Ints, x: Floats) -> None:
    """Set `span` to the pool of each state's class, and `x` to the size that its rate scales."""
    cuts, first, carry = memory
    for j in range(len(x)):
        node = 0
        for feature in range(WEIGHT):
            at = first[node]
            while states[j, feature] >= cuts[at]:
                at += 1
            node = at + 1
        leaf = node - len(first)
        span[j] = spans[leaf]
        x[j] = np.exp(states[j, LEVEL] + carry[leaf] * states[j, GAP])


@njit(nogil=True, cache=True, error_model="numpy")
def _advance(
    starts: Floats,
    all_keys: Ints,
    block_keys: Ints,
    n_steps: int,
    paths: Floats,
    edges: Floats,
    spans: Ints,
    rates: np.ndarray,
    rebirths: Floats,
    rounding: float,
    memory: Memory | None,  # Numba compiles the branches for memory away where it is None
    all_states: Floats,
    shocks: Floats,
    offset: int,
    copies: int,
    x: Floats,
    span: Ints,
    pick: Ints,
    b: np.ndarray,
) -> None:
    floor, first_kept = edges[0], n_steps - paths.shape[1]
    keys, carried = np.zeros(BLOCK, np.uint32), np.zeros(BLOCK, np.int64)
    states = np.zeros((BLOCK, WEIGHT + 1))
    for block in range(len(block_keys)):
        base = block * BLOCK
        used = min(BLOCK, len(starts) - base)
        for j in range(BLOCK):
            at = base + j % used
            x[j], keys[j], carried[j] = starts[at], all_keys[at], 0
            if memory is not None:
                for feature in range(WEIGHT + 1):
                    states[j, feature] = all_states[(offset + at) // copies, feature]
        for step in range(n_steps):
            bits = _mix64(block_keys[block] + uint64(step) * uint64(0x9E3779B97F4A7C15))
            step_key, reborn = uint32(bits), rebirths[bits >> uint64(64 - REBIRTH_BITS) :]
            if memory is None:
                _find_pools(x, edges, spans, span)
            else:
                if step < shocks.shape[1]:
                    for j in range(used):
                        states[j, LEVEL] += shocks[(offset + base + j) % len(shocks), step]
                _recall(states, memory, spans, span, x)
            for j in range(len(x)):
                pick[j] = _mix32(keys[j] ^ step_key)
            for j in range(len(x)):
                pick[j] = (uint64(pick[j]) * uint64(uint32(span[j])) + span[j]) >> uint64(32)
            for j in range(len(x)):
                b[j] = rates[pick[j]]
            if np.isnan(rounding):
                rounding_key = uint32(_mix64(bits))
                for j in range(len(x)):
                    lift = _mix32(keys[j] ^ rounding_key) * 2.0**-32
                    x[j] = _grown(x[j] * b[j] + lift, floor, reborn[j])
            else:
                for j in range(len(x)):
                    x[j] = _grown(x[j] * b[j] + rounding, floor, reborn[j])
            if memory is not None:
                for j in range(len(x)):
                    x[j] = min(x[j], HUGE) if b[j] > 0 else 0
                remember(states, x, floor)
            if step % RESCALE_EVERY == 0:
                _rescale(x, carried)
            if step >= first_kept:
                for j in range(used):
                    size = x[j] * RESCALE ** float(carried[j]) if carried[j] else x[j]
                    paths[base + j, step - first_kept] = size
