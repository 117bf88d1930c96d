"""Error rates of `hl.compare` on synthetic windows that share their series, and of `trace_bend`.

python -m benchmarks.calibration_change [TRIALS]
"""

import sys

import numpy as np
import pandas as pd
from scipy.special import ndtr

import hashtag_lib as hl
from hashtag_lib._parallel import progress
from hashtag_lib.stats.change import Pair
from hashtag_lib.stats.largest import trace_bend
from tests.correlated import PERIODS, SHOCKS, pareto, remembering, scores

from .harness import show

EDGES = (1, 16, 64, 256)
# The simulation's options, the comparison's, and the true change in the tail exponent.
CASES = {
    "nothing changed": ({}, {}, 0),
    "nothing changed, persistent": ({}, {"population": "persistent"}, 0),
    "nothing changed, cohort": ({}, {"population": "cohort"}, 0),
    "nothing changed, shared shocks": ({"shocks": 0.05}, {}, 0),
    "volume × 1/4, not normalised": ({"volume": 0.25}, {}, 0),
    "volume × 1/4, normalised": ({"volume": 0.25}, {"normalise": True}, 0),
    "volume × 1/4, normalised, persistent": (
        {"volume": 0.25},
        {"normalise": True, "population": "persistent"},
        0,
    ),
    "α from 1.1 to 1.3": ({"alpha": 1.3, "body": 0}, {}, 0.2),
    "α from 1.1 to 1.3, shared shocks": ({"alpha": 1.3, "body": 0, "shocks": 0.05}, {}, 0.2),
}
OVERLAPS = {
    "7 inside 58": ((0, 58), (20, 27)),
    "7 inside 29": ((0, 29), (20, 27)),
    "29, moved by 2": ((0, 29), (2, 31)),
    "29, moved by 14": ((0, 29), (14, 43)),
    "29, moved by 26": ((0, 29), (26, 55)),
}
BENDS = {
    "ten outsized series": lambda x: np.r_[1e5 * x[:10] / x[:10].mean(1, keepdims=True), x[10:]],
    "none": lambda x: x,
    "the whole tail steepens": lambda x: np.minimum(x, 400 * (x / 400) ** 0.6),
    "the whole tail flattens": lambda x: np.maximum(x, 400 * (x / 400) ** 1.7),
}


def two_windows(seed, n_series=2000, alpha=1.1, volume=1.0, shocks=0.0, body=1):
    """Poisson counts, cut at 5, around popularities with a tail exponent of 1.1 and then `alpha`.

    A series' rank is 80% its own for good, 10% its own for the window and 10% passing. `body` = 1
    rounds the law off at small sizes, so that volume matters; 0 leaves a pure power law. `shocks`
    is the spread of the exponent between periods, and a third of the spread of log volume.
    """
    rng = np.random.default_rng(seed)
    own, sides = rng.normal(size=(n_series, 1)), []
    for side, (exponent, level) in enumerate([(1.1, 1.0), (alpha, volume)]):
        passing = rng.normal(size=(n_series, 1)) + remembering(rng, (n_series, PERIODS), 0.5)
        rank = ndtr(np.sqrt(0.8) * own + np.sqrt(0.1) * passing)
        tilt, surge = shocks * remembering(rng, (2, PERIODS), 0.3)
        popularity = (15 + 25 * body) * (rank ** (-1 / (exponent + tilt)) - body)
        counts = rng.poisson(popularity * level * np.exp(3 * surge))
        periods = np.arange(PERIODS) + 100 * side
        sides.append(hl.Panel.from_matrix(counts, periods=periods, floor=5))
    return sides


def power_law_sizes(seed, n_series=3000, n_periods=29):
    rng = np.random.default_rng(seed)
    level = 10 * rng.random((n_series, 1)) ** (-1 / 1.1)
    return level * np.exp(0.3 * remembering(rng, (n_series, n_periods), 0.5))


def traced(kind, trials):
    """How often `trace_bend` puts the bend down to the ten largest of 5,805 series."""
    panels = (np.rint(BENDS[kind](power_law_sizes(seed, 5805))) for seed in range(trials))
    return np.mean([trace_bend(hl.Panel.from_matrix(sizes), 100).traced for sizes in panels])


def rates(case, trials, **size):
    """How often each 95% interval misses the truth, among those not marked unreliable."""
    simulation, options, truth = CASES[case]
    tables = [
        hl.compare(*two_windows(seed, **simulation, **size), xmin=100, edges=EDGES, **options).table
        for seed in progress(range(trials), case)
    ]
    rows = pd.concat(tables).query("status == 'ok'")
    if truth:
        rows = rows.loc[["tail exponent"]]
    missed = (rows["low"] > truth) | (rows["high"] < truth)
    kind = rows.index.str.replace(r"α in .*", "local exponents", regex=True)
    return missed.groupby(kind).mean().where(missed.groupby(kind).size() >= trials / 2)


def overlapping(windows, shocks, trials):
    """How often the tail's change between two windows of one steady panel is clear of zero."""
    rng, missed = np.random.default_rng(8), 0
    for _ in range(trials):
        panel = hl.Panel.from_matrix(pareto(scores(rng, 1500, shocks, periods=58)), floor=10)
        pair = Pair.align(*(panel.between(*window) for window in windows), "all", False)
        missed += pair.tail_change(20, seed=0).change.p < 0.05
    return missed / trials


if __name__ == "__main__":
    trials = int(sys.argv[1]) if len(sys.argv) > 1 else 500
    columns = ["tail exponent", "bend", "local exponents", "σ", "σ, counts thinned"]
    print(f"| Case | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for case in CASES:
        found = rates(case, trials).reindex(columns)
        cells = ["–" if np.isnan(rate) else f"{rate:.1%}" for rate in found]
        print(f"| {case} | {' | '.join(cells)} |", flush=True)
    print()
    table = {
        name: {k: f"{overlapping(windows, shocks, trials):.1%}" for k, shocks in SHOCKS.items()}
        for name, windows in OVERLAPS.items()
    }
    show(pd.DataFrame(table).T.rename_axis("Periods"))
    print("| Planted bend | Traced to the ten largest |\n|---|--:|")
    for kind in BENDS:
        print(f"| {kind} | {traced(kind, trials // 5):.0%} |")
