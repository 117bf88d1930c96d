"""`python -m benchmarks.evaluation_models`: forecasts on windows of the public sets."""

import numpy as np
import pandas as pd

import hashtag_lib as hl
from hashtag_lib.models.backtest import backtest
from hashtag_lib.models.breakouts import breakout_reliability, shortlists

from . import harness

# Positions among the usable periods at which windows of 29 start; None is the default window.
STARTS = {
    "twitter-covid": [None],
    "twitter-covid-autumn": [None],
    "stackexchange-math": [12, 21, 30, 39, 48, None],
    "us-baby-names": [0, 20, 40, 60, 80, None],
    "gut-microbiome": [0, 30, 60, None],
    "fortune-500": [None],
}


def scores(window):
    test = backtest(window, models=["paper", "memory", "moving average"], most_series=3000)
    memory, cases = test.scores.loc["memory"], breakout_reliability(window)
    hits = shortlists(cases)["broke out"]
    expected, observed = cases["chance"].sum(), cases["broke out"].sum()
    return {
        "CRPS": f"{memory['CRPS']:.3f}",
        "over the paper's": f"{memory['relative CRPS']:.2f}",
        "over the moving average's": f"{test.ratio('memory', 'moving average').value:.2f}",
        "80% coverage": f"{memory['coverage']:.0%}",
        "breakouts expected / observed": f"{expected:.0f} / {observed}",
        "shortlist hits: model / recent mean / relative mean": " / ".join(map(str, hits)),
    }


def windows():
    for name, starts in STARTS.items():
        whole = hl.load(name)
        usable = np.flatnonzero(~whole.missing)
        for start in starts:
            window = whole.default_window(None if start is None else whole.label(usable[start]))
            yield f"{name}, {window.span}", window


if __name__ == "__main__":
    harness.show(pd.DataFrame({name: scores(window) for name, window in windows()}).T)
