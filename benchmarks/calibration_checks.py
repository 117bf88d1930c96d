"""Error rates of the checks of assumptions, on synthetic panels from the paper's model.

`python -m benchmarks.calibration_checks [SECTION...]`
"""

import sys

import numpy as np
import pandas as pd

import hashtag_lib as hl
from hashtag_lib.models.checks import check_assumptions
from hashtag_lib.stats.checks import drift
from tests.correlated import remembering
from tests.panels import from_the_model

from .harness import show_sections

PANELS = 200


def shares(verdicts):
    return f"{np.mean(verdicts == 'fails'):.1%} / {np.mean(verdicts == 'holds'):.0%}"


def false_alarms():
    """Panels in which each assumption is true: the share that fail / hold"""
    like, rows = hl.load("weibo-like").default_window().persistent(), {}
    for shape in [(50, 29), (500, 12), (500, 29), (500, 100), (5805, 29)]:
        panels = (from_the_model(seed, *shape, like=like, burn_in=50) for seed in range(PANELS))
        found = pd.concat(check_assumptions(panel, panel) for panel in panels).drop("λ determined")
        rows["{:,} × {}".format(*shape)] = found.verdict.groupby(level=0, sort=False).agg(shares)
    return pd.DataFrame(rows).T.rename_axis("Series × periods")


def planted_drift():
    """1,000 × 29, times a steady drift and shared shocks of 0.05 in log10: fail / hold"""
    rng, rows = np.random.default_rng(0), {}
    paths = [from_the_model(seed, 1000).matrix() for seed in range(PANELS)]
    for title, sigma, rho in [("none", 0, 0), ("independent", 0.05, 0), ("ρ = 0.5", 0.05, 0.5)]:
        rows[title] = {}
        for factor in (1, 10**-0.1, 0.67, 0.5):
            common = 10 ** (sigma * remembering(rng, (PANELS, 29), rho))
            drifting = np.array(paths) * common[:, None] * np.geomspace(1, factor, 29)
            verdicts = [drift(hl.Panel.from_matrix(p, floor=p.min())).verdict for p in drifting]
            rows[title][f"drift × {factor:.2f}"] = shares(np.array(verdicts))
    return pd.DataFrame(rows).T.rename_axis("Shared shocks")


if __name__ == "__main__":
    show_sections([false_alarms, planted_drift], sys.argv[1:])
