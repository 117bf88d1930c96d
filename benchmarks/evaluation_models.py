"""`python -m benchmarks.evaluation_models` prints the tables of docs/models.md."""

import numpy as np
import pandas as pd

import hashtag_lib as hl
from hashtag_lib.models.backtest import backtest, score_forecasts
from hashtag_lib.models.comparison import compare_activity, compare_laws, fit_laws, score_laws
from hashtag_lib.sources.public import NAMES
from hashtag_lib.stats.population import normalised

from . import harness

# Positions among the usable periods, at which other windows start.
STARTS = {
    "stackexchange-math": (12, 18, 24, 30, 36, 42, 48, 54),
    "us-baby-names": (0, 20, 40, 60, 80),
    "gut-microbiome": (0, 30, 60),
}


def laws(window):
    kept = window.persistent()
    fitted = score_laws(fit_laws(kept, ["paper", "balanced"]), kept)["tail gap"]
    held_out = compare_laws(kept).drop("Gibrat")
    row = {f"Gap in sample, {name}": f"{gap:.2f}" for name, gap in fitted.items()}
    for name, (ks, gap, count) in held_out.iterrows():
        row[name] = f"{ks:.3f} / {gap:.2f}" + (f" ({count:.0f} splits)" if count < 10 else "")
        row[name] = row[name] if count else "no law"
    return row


def rivals(window):
    """Each CRPS over that of the paper's model."""
    test = backtest(window)
    kept, crps = test.training, test.scores["CRPS"].to_dict()
    scored = window.select(window.names.isin(kept.names))
    model = hl.GrowthModel.fit(kept, lam=kept.floor)
    crps["paper, λ = floor"] = score_forecasts(model, scored, test.origins, test.horizon)[1].mean()
    paper = crps.pop("paper")
    return {"paper's CRPS": f"{paper:.3f}"} | {k: f"{v / paper:.2f}" for k, v in crps.items()}


def memory(window):
    test, shares = backtest(window), compare_activity(window, splits=5)
    scores = test.scores.loc["memory"]
    active, always = shares["active"].mean(), shares["always active"].iloc[-1]
    return {
        "CRPS / paper": f"{scores['relative CRPS']:.2f}",
        "CRPS / moving average": f"{test.ratio('memory', 'moving average').value:.3f}",
        "coverage (with ties)": f"{scores['coverage']:.1%} ({scores['with ties']:.1%})",
        "spread / data": f"{scores['relative spread']:.2f}",
        "active / data": f"{active['memory'] / active['data']:.2f}",
        "always active / data": f"{always['memory'] / always['data']:.2f}",
        "winner": test.ranking[0],
    }


def show(measure, windows):
    table = pd.DataFrame({name: measure(window) for name, window in windows.items()}).T
    harness.show(table.replace("inf", "∞", regex=True))


def main():
    sets = {name: hl.load(name) for name in NAMES}
    windows = {name: panel.window(length=29) for name, panel in sets.items()}
    show(laws, windows)
    show(rivals, windows)
    show(memory, windows | {"gut-microbiome, normalised": normalised(windows["gut-microbiome"])})
    others = {}
    for name, starts in STARTS.items():
        for first in np.flatnonzero(~sets[name].missing)[list(starts)]:
            window = sets[name].window(start=sets[name].label(first), length=29)
            others[f"{name}, {window.span}"] = window
    show(memory, others)


if __name__ == "__main__":
    main()
