"""Error rates of the classes, growth intervals and assumption checks, on synthetic panels.

`python -m benchmarks.calibration_checks [DATA...]` fits the paper's model to each DATA
(weibo-like by default) and prints the tables of docs/checks.md.
"""

import sys

import numpy as np
import pandas as pd

import hashtag_lib as hl
from hashtag_lib._parallel import progress
from hashtag_lib.models.checks import check_assumptions
from hashtag_lib.stats import checks, growth
from hashtag_lib.stats.classes import classify
from tests.correlated import remembering

from .harness import show

PANELS = 400
TESTS = ["no common drift", "stationary spread", "independent growth"]


def planted(n, periods, cycle, rng):
    """Counts by name of pattern: a level of 100, times the pattern, times log-normal noise."""
    t = np.arange(periods)
    since = t - rng.integers(periods - 3, size=(n, 1))
    phase = (t + rng.integers(cycle, size=(n, 1))) % cycle / cycle
    patterns = {
        "independent noise": 1,
        "a third of the level for 2/7 of the cycle": np.where(phase < 5 / 7, 1, 1 / 3),
        "sine wave, ±50%": 1 + 0.5 * np.sin(2 * np.pi * phase),
        "fivefold trend": 5 ** (t / periods),
        "tenfold event, fading over 3 periods": 1 + 9 * (since >= 0) * np.exp(-np.abs(since) / 3),
        "tenfold spike of one period": 1 + 9 * (since == 0),
        "random walk": np.exp(rng.normal(0, 0.3, (n, periods)).cumsum(1)),
        "AR(1), ρ = 0.7": np.exp(0.5 * remembering(rng, (n, periods), 0.7)),
    }
    counts = {
        name: rng.poisson(100 * pattern * rng.lognormal(0, 0.25, (n, periods)))
        for name, pattern in patterns.items()
    }
    return counts | {"Poisson counts of mean 1": rng.poisson(1, (n, periods))}


def model_panel(model, n, periods, seed):
    """Paths of the paper's model, started from its stationary law."""
    start = model.stationary().sample(n, seed)
    return model.simulate(start=start, n_steps=periods, seed=seed, keep_last=periods)


def classifier_table():
    rng, columns = np.random.default_rng(0), {}
    for title, step, cycle, periods, gaps in [
        ("29 days", "day", 7, 29, []),
        ("29 days, 4 missing", "day", 7, 29, [3, 11, 12, 20]),
        ("72 hours", "hour", 24, 72, []),
    ]:
        missing, columns[title] = np.isin(np.arange(periods), gaps), {}
        for name, counts in planted(20_000, periods, cycle, rng).items():
            share = classify(hl.Panel.from_matrix(counts, step=step, missing=missing)).summary.share
            columns[title][name] = f"{share['periodic']:.1%} / {share['other']:.1%}"
    return pd.DataFrame(columns).rename_axis("Periodic / other")


def null_table(models):
    rows = {}
    for name, model in models.items():
        for n, periods in [(50, 29), (500, 12), (500, 29), (500, 100), (5805, 29)]:
            tables = []
            for seed in progress(range(PANELS), f"{name}, {n} series"):
                panel = hl.Panel.from_matrix(model_panel(model, n, periods, seed))
                tables.append(check_assumptions(panel, panel.persistent(), seed=seed))
            found = pd.concat(tables).drop("λ determined")
            failed = (found.verdict == "fails").groupby(level=0, sort=False).mean()
            sure = ((found.low > 0) | (found.high < 0)).groupby(level=0).mean()
            rows[f"{name}, {n:,} × {periods}"] = {
                check: f"{share:.1%}" + (f" ({sure[check]:.1%})" if check in TESTS else "")
                for check, share in failed.items()
            }
    return pd.DataFrame(rows).T.rename_axis("Model of, series × periods")


def drift_table(model):
    rng, rows = np.random.default_rng(0), {}
    paths = [model_panel(model, 1000, 29, seed) for seed in range(PANELS)]
    for title, sigma, rho in [("none", 0, 0), ("independent", 0.05, 0), ("ρ = 0.5", 0.05, 0.5)]:
        rows[title] = {}
        for factor in (1, 0.67, 0.5):
            failed = 0
            for path in paths:
                common = 10 ** (sigma * remembering(rng, 29, rho)) * np.geomspace(1, factor, 29)
                failed += checks.drift(hl.Panel.from_matrix(path * common)).verdict == "fails"
            rows[title][f"drift × {factor}"] = f"{failed / PANELS:.1%}"
    return pd.DataFrame(rows).T.rename_axis("Shared shocks")


def coverage_table(model):
    """How often an interval from 2,000 series holds the value from 200,000."""

    def measure(n, seed):
        steps = hl.Panel.from_matrix(model_panel(model, n, 29, seed)).steps
        middle = steps.where(model.intervals.index(steps.before) == 2)
        found = {"μ": growth.mean(steps), "σ": growth.sigma(steps)}
        for side, name in growth.TAIL_NAMES.items():
            found[f"σ {side}"] = growth.sigma(middle, side=side)
            found[name] = growth.tail_exponent(middle, side, model.intervals.edges[0])
            found[f"slope of σ {side}"] = growth.widening(steps, side)
        return found | {"lag 1": growth.lag_correlation(steps, 1)}

    truth = measure(200_000, PANELS)
    runs = [measure(2000, seed) for seed in progress(range(PANELS), "Coverage")]
    covered = {
        name: f"{np.mean([run[name].low <= true.value <= run[name].high for run in runs]):.1%}"
        for name, true in truth.items()
    }
    return pd.DataFrame([covered], index=["Covered"]).rename_axis("Estimate")


if __name__ == "__main__":
    fitted = {
        name: hl.GrowthModel.fit(hl.load(name).window(length=29).persistent())
        for name in sys.argv[1:] or ["weibo-like"]
    }
    show(classifier_table())
    show(null_table(fitted))
    first, *_ = fitted.values()
    show(drift_table(first))
    show(coverage_table(first))
