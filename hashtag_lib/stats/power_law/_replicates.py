"""Bootstrap samples for a power law: how they are drawn, and their fits."""

from collections.abc import Callable

import numpy as np

from ..._arrays import Floats, Ints
from ..._parallel import thread_map
from ...errors import InputError
from . import _scan
from ._sample import Sample, Tally

MAX_DRAWN = 50_000_000
MAX_REPLICATES = 1_000_000
# Replicates times distinct values: about a quarter of an hour on one core.
MAX_REFITTED = 10**10

Draw = Callable[[np.random.Generator], Tally]


def require_affordable(replicates: int, tally: Tally) -> None:
    most = min(MAX_REPLICATES, MAX_REFITTED // len(tally.values))
    if not 1 <= replicates <= most:
        raise InputError(
            f"For {len(tally.values):,} distinct values, replicates must be from 1 to {most:,}, "
            f"not {replicates}."
        )


def refits(
    draw: Draw, replicates: int, seed: int, xmin: float | None, xmax: float, discrete: bool
) -> Floats:
    """The α and KS distance of each replicate, or NaN where it has no fit."""

    def refit(batch: int) -> list[tuple[float, float]]:
        rng = np.random.default_rng([seed, batch])
        tallies = (draw(rng) for _ in range(batch, replicates, batches))
        return [_scan.best_fit(*tally, xmin, xmax, discrete)[1:] for tally in tallies]

    batches = min(replicates, max(4, replicates // 25))
    return np.concatenate(thread_map(refit, range(batches), "Refitting"))


def of_values(tally: Tally) -> Draw:
    """Draws of as many values as `tally` has, from among them."""
    n, recount = int(tally.counts.sum()), _recounter(tally)
    return lambda rng: Tally(*_distinct(tally.values, recount(rng, n)))


def of_groups(values: Floats, sample: Sample, groups: Ints) -> Draw:
    """Draws of as many whole groups as there are, keeping the rows that hold one of `values`."""
    rows, n = np.isin(sample.values, values), groups.max() + 1
    which, amounts = values.searchsorted(sample.values[rows]), sample.amounts[rows]
    owners = groups[rows]

    def draw(rng: np.random.Generator) -> Tally:
        times = np.bincount(rng.integers(n, size=n), minlength=n)
        return Tally(*_distinct(values, np.bincount(which, amounts * times[owners])))

    return draw


def of_law(tally: Tally, law: _scan.Law) -> Draw:
    """Draws of `tally`'s size: from its values below the law's start, and from the law."""
    n, body = int(tally.counts.sum()), tally.between(0, np.nextafter(law.xmin, 0))
    in_tail = n - int(body.counts.sum())
    # Whole numbers that will recur are drawn as multiplicities, and the rest one by one.
    distinct = len(tally.values) - len(body.values)
    common = np.arange(2 * distinct if law.discrete and law.xmin < 1e12 else 0)
    steps = (law.xmin + common[common < law.xmax - law.xmin]).astype(float)
    rest = law._replace(xmin=law.xmin + len(steps))
    chances = -np.diff(_scan.survival(np.r_[steps, rest.xmin], *law), append=0).clip(max=0)
    if in_tail * chances[-1] > MAX_DRAWN:
        raise InputError(
            f"Each replicate would draw over {MAX_DRAWN:,} values one by one, which is the "
            "limit. Test a random part of the sample."
        )
    recount = _recounter(body)

    def draw(rng: np.random.Generator) -> Tally:
        n_tail = rng.binomial(n, in_tail / n)
        drawn = rng.multinomial(n_tail, chances)
        far = np.sort(_scan.quantiles(1 - rng.random(drawn[-1]), *rest))
        counts = np.concatenate([recount(rng, n - n_tail), drawn[:-1], np.ones(len(far))])
        return Tally(*_distinct(np.concatenate([body.values, steps, far]), counts))

    return draw


def _recounter(tally: Tally) -> Callable[[np.random.Generator, int], Floats]:
    """A function that gives how often each value comes up in n draws with replacement."""
    size, total = len(tally.values), tally.counts.sum()
    if total > 8 * size:
        return lambda rng, n: rng.multinomial(n, tally.counts / total).astype(float)
    # With few ties it is quicker to draw them one by one.
    rows = np.repeat(np.arange(size), tally.counts.astype(int))
    return lambda rng, n: _counted(rows, rng.integers(max(len(rows), 1), size=n), size)


@_scan.kernel
def _counted(rows: Ints, picks: Ints, size: int) -> Floats:
    counts = np.zeros(size)
    for pick in picks:
        counts[rows[pick]] += 1
    return counts


@_scan.kernel
def _distinct(values: Floats, counts: np.ndarray) -> tuple[Floats, Floats]:
    """Sorted values and their counts, with ties merged and counts of zero left out."""
    kept, totals, size, total = np.empty(len(counts)), np.empty(len(counts)), 0, 0.0
    for i in range(len(counts)):
        total += counts[i]
        if i + 1 == len(counts) or values[i + 1] > values[i]:
            # Which counts are zero is random, so overwriting them is quicker than a branch.
            kept[size], totals[size] = values[i], total
            size, total = size + (total > 0), 0.0
    return kept[:size], totals[:size]
