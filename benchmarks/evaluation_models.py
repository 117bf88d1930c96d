"""`python -m benchmarks.evaluation_models`: forecasts on windows of the public sets."""

import numpy as np
import pandas as pd
from scipy.stats import gmean

import hashtag_lib as hl
from hashtag_lib.models.backtest import backtest
from hashtag_lib.sources.public import NAMES
from hashtag_lib.stats.breakouts import breakout_reliability, shortlists
from hashtag_lib.stats.holdout import split

from . import harness

HORIZON = 7
LARGE = 500


def windows(name):
    """The default window, and those that end each 7 periods earlier, so that none is chosen."""
    whole = hl.load(name)
    ends = np.flatnonzero(~whole.missing)[::-1]
    for end in ends[: max(len(ends) - whole.window_length + 1, 1) : HORIZON]:
        yield whole.default_window(end=whole.label(end))


def scores(window, seed):
    test = backtest(window, HORIZON, None, seed, ["paper", "memory", "moving average"], 1000)
    memory, cases = (
        test.scores.loc["memory"],
        breakout_reliability(hl.MemoryModel, window, HORIZON, seed),
    )
    return {
        "paper": memory["relative CRPS"],
        "average": memory["CRPS"] / test.scores.loc["moving average", "CRPS"],
        "coverage": memory["coverage"],
        "expected": cases["chance"].sum(),
        "observed": cases["broke out"].sum(),
        **shortlists(cases)["broke out"],
    }


def pooled(rows):
    expected, observed = rows["expected"].sum(), rows["observed"].sum()
    ratios = rows["expected"] / rows["observed"]
    hits = rows.iloc[:, -3:].sum()
    return {
        "CRPS over the paper's": f"{gmean(rows['paper']):.2f}",
        "over the moving average's": f"{gmean(rows['average']):.2f}",
        "80% coverage": f"{rows['coverage'].mean():.0%}",
        "expected / observed": f"{expected:,.0f} / {observed:,} = {expected / observed:.2f}",
        "windows within 0.75 to 1.33": f"{ratios.between(0.75, 1.33).sum()} of {len(rows)}",
        "extremes": f"{ratios.min():.2f}, {ratios.max():.2f}",
        "shortlist hits: model / recent mean / relative mean": " / ".join(f"{n:,}" for n in hits),
    }


def passing(panel):
    """Tags below 500 that pass it within a week, summed over every origin of the second half."""
    sizes, counts = panel.counts, 0
    for origin in split(panel, HORIZON)[2]:
        past = panel.between(0, origin + 1)
        future = hl.MemoryModel.fit(past).forecast(past, HORIZON, draws=30, seed=origin)
        last, *later = sizes.loc[past.names].to_numpy().T[origin : origin + 1 + HORIZON]
        cases = np.c_[future.chance_of_passing(LARGE), np.max(later, axis=0) >= LARGE]
        counts += np.array([last < LARGE, last == 0]) @ cases
    words = [f"{expected:,.0f} / {seen:,.0f} = {expected / seen:.2f}" for expected, seen in counts]
    return dict(zip(["all below 500", "silent ones"], words, strict=True))


if __name__ == "__main__":
    found = {
        name: pd.DataFrame(scores(window, seed) for seed, window in enumerate(windows(name)))
        for name in NAMES
    }
    found["all"] = pd.concat(found.values())
    harness.show(pd.DataFrame({name: pooled(rows) for name, rows in found.items()}).T)
    months = [name for name in NAMES if name.startswith("twitter")]
    harness.show(pd.DataFrame({name: passing(hl.load(name)) for name in months}).T)
