"""How often does notebook 06 say that the fit, or size dependence, is evidence for the dynamics?

`python -m benchmarks.calibration_fit [SECTION...]`
"""

import sys
from functools import partial

import pandas as pd

from hashtag_lib.findings import simulation as words
from hashtag_lib.models.goodness_of_fit import against_shuffled
from tests.panels import from_the_model

from .calibration_claims import NO_DYNAMICS, PAPERS_MODEL
from .harness import show_sections

FIRST_SEED = 100  # the test's margin was chosen with lower seeds in view


def claims(makers, n_panels):
    """For each kind of panel, the number on which each finding's verdict is "yes"."""
    rows = {}
    for name, make in makers.items():
        seeds = range(FIRST_SEED, FIRST_SEED + n_panels)
        tests = (against_shuffled(make(seed), seed=seed) for seed in seeds)
        verdicts = [(words.fit(t).verdict, words.size_dependence(t).verdict) for t in tests]
        made = (pd.DataFrame(verdicts, columns=["fit", "size dependence"]) == "yes").sum()
        rows[name] = {"panels": n_panels, **made}
    return pd.DataFrame(rows).T


def false_claims():
    """Claims made on panels with no dynamics (at most 10% may be)"""
    return claims(NO_DYNAMICS, 30)


def power():
    """Claims made on panels from the paper's model, of 5,805 series over 29 periods"""
    return claims(PAPERS_MODEL, 20)


def power_when_small():
    """The same with 500 series"""
    return claims({"The paper's model, planted rates": partial(from_the_model, n_series=500)}, 30)


if __name__ == "__main__":
    show_sections([false_claims, power, power_when_small], sys.argv[1:])
