"""Does the headline hang on the volume, and is a bend claimed only where there is one?

`python -m benchmarks.calibration_bend [SECTION...]`. All panels are synthetic.
"""

import sys

import numpy as np
import pandas as pd
from scipy.special import ndtr

import hashtag_lib as hl
from hashtag_lib.stats import exponents
from tests.correlated import ALPHA, SHOCKS, pareto, scores, zeta_sampler
from tests.panels import without_dynamics
from tests.tails import bend_finding

from .harness import show_sections

NO_BEND = {
    "Fixed levels": {},
    "Cut at 10": {"floor": 10},
    "Cut at 10, twice the noise": {"floor": 10, "noise": 0.8},
    "Shared shocks": {"shocks": 0.15},
    "2,000 series": {"n_series": 2000},
}


def bend_claims():
    """Per cent of 100 panels in which a bend is claimed"""
    claimed = {}
    for name, options in NO_BEND.items():
        panels = (without_dynamics(seed, **options) for seed in range(100))
        claimed[name] = sum(bend_finding(panel).verdict == "yes" for panel in panels)
    for change in (0, 0.3, 0.6):
        sizes = (pareto(scores(np.random.default_rng(seed), 5805)) for seed in range(100))
        bent = (np.where(x > 400, 400 * (x / 400) ** (ALPHA / (ALPHA + change)), x) for x in sizes)
        found = (bend_finding(hl.Panel.from_matrix(x)) for x in bent)
        claimed[f"5,805 series, α rises by {change} at 400"] = sum(
            f.verdict == "yes" for f in found
        )
    return pd.Series(claimed).rename_axis("Panel").to_frame("Claimed")


def headline_coverage():
    """Per cent of 500 panels in which the interval from the default start covers α"""
    covered, counts = {}, zeta_sampler(1)
    for series in (150, 2000):
        for name, shocks in SHOCKS.items():
            rng, hits = np.random.default_rng([6, series]), []
            for _ in range(500):
                panel = hl.Panel.from_matrix(counts(ndtr(-scores(rng, series, shocks))))
                found = exponents.tail_exponent(panel)
                hits.append(found.low < ALPHA < found.high)
            covered[f"{series:,} series", name] = round(100 * np.mean(hits), 1)
    return pd.Series(covered).unstack(0).rename_axis("Shocks")


if __name__ == "__main__":
    show_sections([bend_claims, headline_coverage], sys.argv[1:])
