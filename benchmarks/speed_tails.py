"""The xmin scan and the bootstrap p-value, against igraph's, the fastest peer."""

import math
import sys

import igraph
import numpy as np

import hashtag_lib as hl

from .harness import Row, best_of, run_process

FIRST_FIT = """
import numpy as np, hashtag_lib as hl
hl.fit_power_law(np.floor(1 + 5 * np.random.default_rng(0).pareto(1.12, 5805)))
"""


def counts(n):
    """Whole numbers with a rounded body and a tail exponent of 1.12, like hashtag counts."""
    return np.floor(1 + 5 * np.random.default_rng(0).pareto(1.12, n))


def reals(n):
    return 5 * np.random.default_rng(0).pareto(1.12, n)


def against_igraph(values, kind, replicates, speedup):
    listed = values.tolist()

    def theirs(times):
        precision = math.sqrt(0.25 / (times + 0.5))  # it draws 0.25 / precision² samples
        return lambda: igraph.power_law_fit(listed, method=kind, p_precision=precision)

    # igraph cannot scan without a replicate, so the cost of one is taken off.
    one, all_ = best_of(theirs(1), 3 if len(values) < 10_000 else 1), best_of(theirs(replicates), 1)
    scan = one - (all_ - one) / (replicates - 1)
    name = f"{len(values):,} {'counts' if kind == 'discrete' else 'continuous values'}"
    ours = best_of(lambda: hl.fit_power_law(values), 5)
    yield Row(f"xmin scan, {name}", ours, "igraph", scan, speedup)
    ours = best_of(lambda: hl.fit_power_law(values).p_value(replicates))
    yield Row(
        f"Scan and p-value from {replicates} replicates, {name}", ours, "igraph", all_, speedup
    )


def rows():
    hl.fit_power_law(counts(100)).p_value(2)  # load the compiled kernels
    first_fit = [sys.executable, "-c", FIRST_FIT]
    work = "A first fit of 5,805 counts in a new process, once compiled"
    yield Row(work, best_of(lambda: run_process(first_fit)), "the limit", 1.5, speedup=1)
    yield from against_igraph(counts(5805), "discrete", 100, 5)
    yield from against_igraph(counts(168_345), "discrete", 100, 20)
    yield from against_igraph(counts(2_000_000), "discrete", 10, 20)
    yield from against_igraph(reals(5805), "continuous", 100, 50)
    yield from against_igraph(reals(20_000), "continuous", 100, 50)
    values = reals(2_000_000)
    yield Row("xmin scan, 2,000,000 continuous values", best_of(lambda: hl.fit_power_law(values)))
    fit = hl.fit_power_law(values)
    work = "p-value from 10 replicates, 2,000,000 continuous values"
    yield Row(work, best_of(lambda: fit.p_value(10), 1))
