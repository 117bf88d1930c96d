"""How often is a claim about dynamics made where there are none, and found where it is planted?

`python -m benchmarks.calibration_claims [SECTION...]` prints the tables for the asymmetry and for
Eq. 14, in about five CPU-minutes. It needs twitter-covid. All other panels are synthetic.
"""

import sys
from functools import cache

import numpy as np
import pandas as pd

import hashtag_lib as hl
from hashtag_lib.models.placebo import placebo
from hashtag_lib.stats.asymmetry import asymmetry
from tests.correlated import remembering
from tests.panels import from_the_model, without_dynamics

from .harness import show_sections

SEEDS = range(1000, 1025)


@cache
def usual_window(name):
    return hl.load(name).default_window().persistent()


# Each takes a seed, and gives the series that are present in every period.
NO_DYNAMICS = {
    "Zipf levels": lambda seed: without_dynamics(seed).persistent(),
    "Zipf levels, floor 10": lambda seed: without_dynamics(seed, floor=10).persistent(),
    "Zipf levels, shared shocks": lambda seed: without_dynamics(seed, shocks=0.15).persistent(),
    "Zipf levels, floor 10, lasting shared shocks": lambda seed: without_dynamics(
        seed, floor=10, shocks=0.15, lasting=0.5
    ).persistent(),
    "weibo-like, shuffled": lambda seed: usual_window("weibo-like").shuffled(10_000 + seed),
    "twitter-covid, shuffled": lambda seed: usual_window("twitter-covid").shuffled(10_000 + seed),
}
PAPERS_MODEL = {
    "The paper's model, planted rates": from_the_model,
    "The paper's model, weibo-like's rates": lambda seed: from_the_model(
        seed, like=usual_window("weibo-like")
    ),
    "The paper's model, twitter-covid's rates": lambda seed: from_the_model(
        seed, like=usual_window("twitter-covid")
    ),
}


def lingering(seed):
    """Fixed Zipf levels whose noise has a correlation of 0.8, alike at every size."""
    rng = np.random.default_rng(seed)
    levels = 9 * rng.random((20_000, 1)) ** (-1 / 1.1)
    counts = rng.poisson(levels * np.exp(0.4 * remembering(rng, (20_000, 29), 0.8)))
    return hl.Panel.from_matrix(counts, floor=10).persistent()


def claims(kinds):
    rows = {}
    for name, make in kinds.items():
        runs = []
        for seed in SEEDS:
            panel = make(seed)
            pattern, control = asymmetry(panel, seed), placebo(panel, hl.Intervals.fit(panel), seed)
            runs.append((pattern.seen, pattern.found, control.found))
        rows[name] = np.sum(runs, axis=0)
    columns = ["Falls widen and rises narrow", "Asymmetry claimed", "Eq. 14 beats shuffles"]
    return pd.DataFrame(rows, columns).T.rename_axis(f"Of {len(SEEDS)} panels")


def no_dynamics():
    """Claims made where there are no dynamics"""
    return claims(NO_DYNAMICS)


def planted():
    """Claims made on 5,805 series by 29 periods that follow the paper's model"""
    return claims(PAPERS_MODEL)


def other_dynamics():
    """Claims made where there are dynamics, but no asymmetry beyond that of the floor"""
    one_law = {"One law of growth at all sizes": lambda seed: from_the_model(seed, one_law=True)}
    return claims(one_law | {"Zipf levels, floor 10, lingering noise": lingering})


if __name__ == "__main__":
    show_sections([no_dynamics, planted, other_dynamics], sys.argv[1:])
