"""Do the tests of a tail keep their level, and do the fits match the published ones?

`python -m benchmarks.calibration_tails [SECTION...]`. All but `published` use synthetic data.
"""

import sys

import numpy as np
import pandas as pd
from scipy.special import ndtr

import hashtag_lib as hl
from hashtag_lib.stats.rivals import compare_rivals
from tests.correlated import PERIODS, scores, zeta_sampler
from tests.tails import reference_fit

from .harness import show_sections

RUNS = 1000
REFERENCE = "words", "terrorism", "blackouts", "cities", "fires", "flares", "quakes", "surnames"


def p_value_level():
    """Per cent of true power laws that are rejected at the 10% level, with 49 replicates"""
    rng, groups = np.random.default_rng(4), np.repeat(np.arange(600), PERIODS)

    def rejected(xmin):
        counts, found = zeta_sampler(xmin), []
        for run in range(2 * RUNS):
            panel = counts(ndtr(-scores(rng, 600)))
            lost = (panel[:, 14] < 1.3 * xmin) & (rng.random(600) < 0.2)
            fits = {
                "600 counts, xmin given": hl.fit_power_law(panel[:, 0], xmin),
                "600 counts, xmin scanned": hl.fit_power_law(panel[:, -1]),
                "The same, less a fifth of those under 1.3 xmin": hl.fit_power_law(
                    panel[~lost, 14]
                ),
                "600 × 29, by groups": hl.fit_power_law(panel.ravel(), xmin, groups=groups),
            }
            found.append({name: fit.p_value(49, run) <= 0.1 for name, fit in fits.items()})
        return (100 * pd.DataFrame(found).mean()).round(1)

    return pd.DataFrame({f"xmin {x}": rejected(x) for x in (1, 100)}).rename_axis("Sample")


def published():
    """Our values on the published samples, with 2,500 replicates"""
    rows = {}
    for name in REFERENCE:
        fit = reference_fit(name)
        z = compare_rivals(fit).table.z
        found = fit.alpha + 1, fit.p_value(2500), z["log-normal"], z["exponential"]
        rows[name] = f"{fit.xmin:,.0f}", f"{fit.n_tail:,}", *(f"{one:.3f}" for one in found)
    columns = ["xmin", "In tail", "α + 1", "p", "z, log-normal", "z, exponential"]
    return pd.DataFrame(rows, columns).T.rename_axis("Sample")


if __name__ == "__main__":
    show_sections([p_value_level, published], sys.argv[1:])
