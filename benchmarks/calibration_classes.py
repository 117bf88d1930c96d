"""Error rates of the three classes, on synthetic series with a known pattern."""

import numpy as np
import pandas as pd

import hashtag_lib as hl
from hashtag_lib.stats.classes import classify
from tests.patterns import planted

from .harness import show


def classifier_table():
    rng, columns = np.random.default_rng(0), {}
    for title, step, cycle, periods, gaps in [
        ("29 days", "day", 7, 29, []),
        ("29 days, 4 missing", "day", 7, 29, [3, 11, 12, 20]),
        ("72 hours", "hour", 24, 72, []),
    ]:
        missing, columns[title] = np.isin(np.arange(periods), gaps), {}
        for name, counts in planted(5000, periods, cycle, rng).items():
            share = classify(hl.Panel.from_matrix(counts, step=step, missing=missing)).summary.share
            columns[title][name] = f"{share['periodic']:.1%} / {share['other']:.1%}"
    return pd.DataFrame(columns).rename_axis("Periodic / other")


if __name__ == "__main__":
    show(classifier_table())
