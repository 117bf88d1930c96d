"""Algorithm 1, compiled. In whole units, this file computes nothing but

    for each series, with x at its start:
        for step in range(n_steps):
            pool = pools[interval that holds x]
            x = floor(x * pool[random index] + lift)
            if x < edges[0]:
                x = max(edges[0], Poisson(lam))

where `lift` is 0 to round down, 1/2 to round to the nearest, and uniform to round at random.

Two things make it fast. Series advance in blocks, and each part of a step is a short loop over the
block, which the compiler turns into vector instructions. And random bits are the product of a
series' key and a step's: there is no generator to wait for, and threads cannot change the result.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numba import carray, njit, types, uint32, uint64
from numba.core import cgutils
from numba.extending import intrinsic
from scipy.special import pdtr

from .._arrays import Floats, Ints
from .._parallel import thread_map

BLOCK = 368  # series. The default 5,805 then make 16 blocks, which cores can share evenly
STEPS_PER_TASK = 5_000_000  # enough to outweigh a task's start, few enough to show progress
EDGES_PER_PASS = 6  # in the search for a size's pool: as many as stay in registers
REBIRTH_BITS = 14  # rebirths come from a table of 2**14 quantiles
LIFTS = {"down": 0.0, "nearest": 0.5, "random": np.nan}  # NaN stands for a uniform draw
# A size beyond HUGE carries its further factors of RESCALE as a count, so it can come back.
HUGE, RESCALE, RESCALE_EVERY = 2.0**600, 2.0**200, 32


def run(
    starts: Floats,
    n_steps: int,
    keep_last: int,
    edges: Floats,
    pools: Sequence[Floats],
    lam: float | None,
    rounding: str,
    rng: np.random.Generator,
) -> Floats:
    """Each series' last `keep_last` sizes. Where `lam` is None, a fallen series stays at 0."""
    n_blocks = int(np.ceil(len(starts) / BLOCK))
    series_keys = rng.integers(2**32, size=len(starts), dtype=np.uint64) | np.uint64(1)
    block_keys = rng.integers(2**64, size=n_blocks, dtype=np.uint64)
    rebirths = _rebirth_table(edges[0], lam, rng)
    rules = *_pool_tables(edges, pools), rebirths, LIFTS[rounding]
    paths = np.empty((len(starts), keep_last))
    # A row for each block. Repeats fill up the last, since loops of a fixed length run faster.
    sizes, keys = np.resize(starts, (n_blocks, BLOCK)), np.resize(series_keys, (n_blocks, BLOCK))

    def advance(blocks: Ints) -> None:
        _advance(blocks, sizes, keys, block_keys, n_steps, paths, *rules)

    n_tasks = min(n_blocks, 1 + len(starts) * n_steps // STEPS_PER_TASK)
    thread_map(advance, np.array_split(np.arange(n_blocks), n_tasks), "Simulating")
    return paths


def _pool_tables(edges: Floats, pools: Sequence[Floats]) -> tuple[Floats, Ints, np.ndarray]:
    """The edges, a span for each, and all the pools end to end.

    A span holds a pool's start in its upper 32 bits and its length in the lower, so that one
    comparison chooses both. Infinite edges, which no finite size reaches, fill up the top pass.
    """
    lengths = np.array([len(pool) for pool in pools], np.uint64)
    starts = np.cumsum(lengths) - lengths
    spans = (starts << np.uint64(32)) | lengths
    n_passes = max(1, int(np.ceil((len(edges) - 1) / EDGES_PER_PASS)))
    padding = (0, 1 + n_passes * EDGES_PER_PASS - len(edges))
    return (
        np.pad(edges, padding, constant_values=np.inf),
        np.pad(spans, padding, "edge"),
        np.concatenate(pools).astype(np.float32),
    )


def _rebirth_table(floor: float, lam: float | None, rng: np.random.Generator) -> Floats:
    """Quantiles of max(floor, Poisson(λ)), shuffled: a stretch from any place serves a block."""
    n = 2**REBIRTH_BITS
    if lam is None:
        return np.zeros(n + BLOCK)
    reach = 8 * np.sqrt(lam) + 10
    sizes = np.unique(np.rint(np.linspace(max(lam - reach, 0), lam + reach, 4096)))
    quantiles = sizes[np.searchsorted(pdtr(sizes, lam), (np.arange(n) + 0.5) / n)]
    table = rng.permutation(np.maximum(quantiles, floor))
    return np.append(table, table[:BLOCK])


@njit(nogil=True, cache=True, error_model="numpy")
def _advance(
    blocks: Ints,
    starts: Floats,
    series_keys: Ints,
    block_keys: Ints,
    n_steps: int,
    paths: Floats,
    edges: Floats,
    spans: Ints,
    rates: np.ndarray,
    rebirths: Floats,
    lift: float,
) -> None:
    """Run each of these blocks to its end, and write its last sizes to its rows of `paths`."""
    floor, first_kept = edges[0], n_steps - paths.shape[1]
    x, keys = _block_of(np.float64), _block_of(np.uint64)
    span, index = _block_of(np.uint64), _block_of(np.uint64)
    span[:] = spans[-1]
    last_pass = _pass_from(1, edges, spans)
    for block in blocks:
        for j in range(BLOCK):
            x[j], keys[j] = starts[block, j], series_keys[block, j]
        carried = np.zeros(BLOCK, np.int64)
        kept = paths[block * BLOCK : (block + 1) * BLOCK]
        for step in range(n_steps):
            step_key = _splitmix64(block_keys[block], step)
            reborn = rebirths[step_key >> uint64(64 - REBIRTH_BITS) :]

            if len(edges) > 1 + EDGES_PER_PASS:
                _earlier_passes(x, edges, spans, span)
            for j in range(BLOCK):
                bits = _random_bits(keys[j], step_key)
                index[j] = _uniform_index(bits, _span_below(x[j], last_pass, span[j]))

            if np.isnan(lift):
                rounding_key = _splitmix64(step_key, 1)
                for j in range(BLOCK):
                    uniform = _random_bits(keys[j], rounding_key) * 2.0**-32
                    x[j] = _whole_or_reborn(x[j] * rates[index[j]] + uniform, floor, reborn[j])
            else:
                for j in range(BLOCK):
                    x[j] = _whole_or_reborn(x[j] * rates[index[j]] + lift, floor, reborn[j])

            if step % RESCALE_EVERY == 0:
                _rescale(x, carried)
            if step >= first_kept:
                for j in range(len(kept)):
                    size = x[j] * RESCALE ** float(carried[j]) if carried[j] else x[j]
                    kept[j, step - first_kept] = size


@njit(inline="always")
def _block_of(dtype: Any) -> Any:
    """An empty block on the stack, which lasts until the calling function returns.

    The compiler can see that it overlaps no other array, as it cannot for `np.empty`. Only then
    does it vectorise the loop that reads random rates, and do arithmetic while it waits for them.
    """
    return carray(_room_for_a_block(), BLOCK, dtype)  # type: ignore[call-arg]


@intrinsic
def _room_for_a_block(typing_context: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        room = cgutils.alloca_once(builder, cgutils.int8_t, size=8 * BLOCK)
        room.align = 64  # so that no vector straddles two cache lines
        return room

    return types.voidptr(), generate


@njit(inline="always")
def _pass_from(first: int, edges: Floats, spans: Ints) -> Any:
    """One pass's edges, and the span below each. Tuples can stay in registers."""
    e, s = edges[first:], spans[first - 1 :]
    return (e[0], e[1], e[2], e[3], e[4], e[5]), (s[0], s[1], s[2], s[3], s[4], s[5])


@njit(inline="always")
def _span_below(size: float, one_pass: Any, span: Any) -> Any:
    """The span below the pass's lowest edge that exceeds the size, or `span` if none does."""
    edges, spans = one_pass
    for k in range(EDGES_PER_PASS - 1, -1, -1):
        span = spans[k] if size < edges[k] else span
    return span


@njit(inline="always")
def _earlier_passes(x: Floats, edges: Floats, spans: Ints, span: Ints) -> None:
    """Go down from the top pool through all passes but the last, each moving smaller sizes on."""
    span[:] = spans[-1]
    for first in range(len(edges) - EDGES_PER_PASS, 1, -EDGES_PER_PASS):
        one_pass = _pass_from(first, edges, spans)
        for j in range(BLOCK):
            span[j] = _span_below(x[j], one_pass, span[j])


@njit(inline="always")
def _uniform_index(bits: Any, span: Any) -> Any:
    """An index inside the span, by Lemire's multiply-shift of 32 bits."""
    start, length = span >> uint64(32), uint64(uint32(span))
    return start + ((uint64(bits) * length) >> uint64(32))


@njit(inline="always")
def _whole_or_reborn(product: float, floor: float, reborn: float) -> float:
    return np.floor(product) if product >= floor else reborn


@njit(inline="always")
def _rescale(x: Floats, carried: Ints) -> None:
    for j in range(BLOCK):
        up = x[j] > HUGE
        down = (carried[j] > 0) & (x[j] < HUGE / RESCALE)
        x[j] *= 1 / RESCALE if up else RESCALE if down else 1.0
        carried[j] += up - down


@njit(inline="always")
def _splitmix64(key: Any, position: int) -> Any:
    """The 64 bits at `position` in a SplitMix64 stream (Steele, Lea and Flood, 2014)."""
    z = uint64(key) + uint64(position) * uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> uint64(27))) * uint64(0x94D049BB133111EB)
    return z ^ (z >> uint64(31))


@njit(inline="always")
def _random_bits(series_key: Any, step_key: Any) -> Any:
    """32 bits, whose upper ones decide a draw: multiply-shift (Dietzfelbinger et al., 1997).

    A series' key is odd, so multiplying by it only permutes the 32-bit numbers. The series' draws
    are therefore as uniform and as independent as the steps' keys are. The casts tell the compiler
    that its quick multiplication of 32 bits by 32 will do.
    """
    return uint32(uint64(uint32(series_key)) * uint64(uint32(step_key)))
