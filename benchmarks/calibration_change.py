"""Error rates of `hl.compare`, `whole_period` and `trace_bend` on synthetic panels.

python -m benchmarks.calibration_change [TRIALS]
"""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd

import hashtag_lib as hl
from hashtag_lib._parallel import progress
from hashtag_lib.findings.change import detectable, direction
from hashtag_lib.stats.change import Pair
from hashtag_lib.stats.largest import trace_bend
from hashtag_lib.stats.trend import whole_period
from tests.changing import ALPHA, BENDS, history, power_law_sizes, two_windows

from .harness import show

# Nothing but the volume changes: the options of `two_windows`, and the population.
VOLUME_ONLY = {
    "Same volume": ({}, "all"),
    "A quarter, rounded body": ({"volume": 0.25}, "all"),
    "A quarter, log-normal, persistent": ({"volume": 0.25, "law": "log-normal"}, "persistent"),
    "Seven times, shared shocks, cohort": ({"volume": 7, "shocks": 0.05}, "cohort"),
    "A quarter, sparse counts": ({"volume": 0.25, "law": "sparse", "floor": 1}, "all"),
    "A quarter, rounded sizes": ({"volume": 0.25, "record": "rounded"}, "all"),
    "A tenth, continuous": ({"volume": 0.1, "record": "measured", "law": "log-normal"}, "all"),
}
PLANTED = {
    "α 1.1 to 1.3": {},
    "α 1.1 to 1.3, 0.4 of the volume, shared shocks": {"volume": 0.4, "shocks": 0.05},
}
LONG = 120
TIME = np.arange(LONG)
HISTORIES = {
    "Steady": {},
    "Steady, shared shocks": {"shocks": 0.05},
    "Volume grows twentyfold, log-normal": {"volume": 20 ** (TIME / LONG) / 4, "law": "log-normal"},
    "α steps from 1.1 to 1.4 at period 50": {"alpha": np.where(TIME < 50, ALPHA, 1.4)},
    "α drifts from 1.1 to 1.4": {"alpha": np.linspace(ALPHA, 1.4, LONG)},
    "α is 1.4 for periods 45 to 74": {"alpha": np.where((TIME >= 45) & (TIME < 75), 1.4, ALPHA)},
}


def tail_change(before, after, population="all"):
    """The first row of `hl.compare`, without the cost of the others."""
    pair = Pair.on_common_scale(before, after, seed=0).among(population)
    return pair.tail_change(pair.start(), seed=0).change


def comparisons(trials):
    """How often a change is called, and how often its interval holds the truth."""
    found = {}
    for case, (shape, population) in progress(VOLUME_ONLY.items(), "Volume alone"):
        pairs = (two_windows(seed, n_series=800, **shape) for seed in range(trials))
        found[case] = 0, [tail_change(*sides, population) for sides in pairs]
    apart = [
        (two_windows(seed, n_series=800)[0], two_windows(trials + seed, 1.1, 0.25, n_series=800)[1])
        for seed in range(trials)
    ]
    renamed = ((first, replace(second, names="x" + second.names)) for first, second in apart)
    found["A quarter, unrelated series"] = 0, [tail_change(*sides) for sides in renamed]
    for case, shape in progress(PLANTED.items(), "Planted"):
        options = {"n_series": 5805, "law": "power law", **shape}
        pairs = (two_windows(seed, alpha=1.3, **options) for seed in range(trials // 3))
        found[case] = 0.2, [tail_change(*sides) for sides in pairs]
    rows = {
        case: {
            "Called a change": f"{np.mean([bool(direction(e)) for e in estimates]):.1%}",
            "Covered": f"{np.mean([e.low <= truth <= e.high for e in estimates]):.1%}",
            "Stated as detectable": f"{np.median([detectable(e) for e in estimates]):.2f}",
        }
        for case, (truth, estimates) in found.items()
    }
    return pd.DataFrame(rows).T.rename_axis("Second window")


def histories(trials):
    """How often the whole period is said to have changed, and when."""
    rows = {}
    for case, shape in progress(HISTORIES.items(), "Whole periods"):
        panels = (history(seed, n_periods=LONG, n_series=800, **shape) for seed in range(trials))
        changed = [found for found in map(whole_period, panels) if found.changed]
        steps = [int(found.step) for found in changed]
        rows[case] = {
            "Called a change": f"{len(changed) / trials:.0%}",
            "Date, quartiles": str(np.quantile(steps, [0.25, 0.75]).round()) if steps else "–",
        }
    return pd.DataFrame(rows).T.rename_axis(f"{LONG} periods")


def traced(kind, trials):
    """How often `trace_bend` puts the bend down to the ten largest of 5,805 series."""
    panels = (np.rint(BENDS[kind](power_law_sizes(seed, 5805))) for seed in range(trials))
    return np.mean([trace_bend(hl.Panel.from_matrix(sizes, floor=1)).traced for sizes in panels])


if __name__ == "__main__":
    trials = int(sys.argv[1]) if len(sys.argv) > 1 else 300
    show(comparisons(trials))
    show(histories(trials // 5))
    shares = {kind: f"{traced(kind, trials // 6):.0%}" for kind in BENDS}
    show(pd.Series(shares, name="Traced to the ten largest").rename_axis("Planted").to_frame())
