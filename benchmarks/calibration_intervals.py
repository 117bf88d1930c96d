"""Do the 95% intervals cover? `python -m benchmarks.calibration_intervals [SECTION...]`.

All panels are synthetic.
"""

import sys
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd
from scipy.special import ndtr, zeta

import hashtag_lib as hl
from hashtag_lib.models.moments import root_estimate
from hashtag_lib.panel import Steps
from hashtag_lib.stats import exponents, growth
from tests.correlated import ALPHA, PERIODS, SHOCKS, pareto, remembering, scores, zeta_sampler
from tests.panels import from_the_model

from .harness import show_sections

RUNS = 10_000
# Where no formula gives the true value, it is that of this many one-series panels, pooled.
MANY = 400_000
WINDOWS = {
    "Tail from 100": (100, np.inf),
    "[16, 64)": (16, 64),
    "[64, 256)": (64, 256),
    "[256, 1024)": (256, 1024),
    "[1024, ∞)": (1024, np.inf),
}
# Panels of kinds that had no part in setting the prior for shocks.
OTHERS = {
    "12 periods, no shocks": {"periods": 12, "share": 0},
    "12 periods": {"periods": 12},
    "100 periods, no shocks": {"periods": 100, "share": 0},
    "100 periods": {"periods": 100},
    "4 of 29 periods missing": {"missing": [3, 11, 12, 20]},
    "5 of 100 periods missing": {"periods": 100, "missing": [10, 40, 41, 77, 90]},
    "Shocks with a correlation of 0.7": {"lasting": 0.7},
    "Shocks with a correlation of 0.9": {"lasting": 0.9},
    "Half of the shocks a weekly cycle": {"weekly": 0.5},
}


def coverage(found, truth):
    """Per cent covered among the intervals not marked, and how many were marked."""
    trusted = [one.low <= truth <= one.high for one in found if one.status == "ok"]
    marked = 1 - len(trusted) / len(found)
    if len(trusted) < len(found) / 4:
        return f"{marked:.0%} marked"
    return f"{100 * np.mean(trusted):.1f}" + (f" ({marked:.0%} marked)" if marked > 0.01 else "")


def covered(runs, truths):
    """`coverage` of each estimate, given the estimates of each run by name."""
    runs = list(runs)
    return {name: coverage([run[name] for run in runs], truth) for name, truth in truths.items()}


def side_by_side(row, cases):
    with ProcessPoolExecutor() as pool:
        return pd.DataFrame(pool.map(row, range(len(cases)), cases))


def sizes_row(number, case):
    rng, counts, (series, shocks) = np.random.default_rng([1, number]), zeta_sampler(10), case

    def run():
        sizes = counts(ndtr(-scores(rng, series, SHOCKS[shocks])))
        panel = hl.Panel.from_matrix(sizes, floor=10)
        found = {k: exponents.exponent_sums(panel, *ends).estimate() for k, ends in WINDOWS.items()}
        return found | {"Slope in [64, 256)": exponents.curve_slope(panel, 64, 256)}

    points = np.rint(np.geomspace(64, 256, 12))
    slope = -np.polyfit(np.log(points), np.log(zeta(ALPHA + 1, points)), 1)[0]
    truths = dict.fromkeys(WINDOWS, ALPHA) | {"Slope in [64, 256)": slope}
    return {"Series": series, "Shocks": shocks} | covered((run() for _ in range(RUNS // 2)), truths)


def sizes():
    """Per cent covered, on counts with a correlation of 0.9 within a series"""
    cases = [(2000, shocks) for shocks in SHOCKS] + [(300, "none"), (100, "none"), (15, "none")]
    return side_by_side(sizes_row, cases).set_index(["Series", "Shocks"])


def of_growth(steps):
    tails = {
        name: growth.leap_exponent(steps, side, 1e-9)
        for side, name in growth.LEAP_EXPONENTS.items()
    }
    middle = steps.where((steps.before >= 64) & (steps.before < 256))
    return {
        "σ": growth.sigma(steps),
        "σ, b < 1": growth.sigma(steps, side="shrinking"),
        **tails,
        "Root": root_estimate(middle),
    }


def growth_row(number, case):
    rng, (target, shocks) = np.random.default_rng([2, number]), case

    def steps(z):
        if target == "sizes":
            return hl.Panel.from_matrix(pareto(z)).steps
        # ln b is normal with a deviation of 0.5, and a mean that makes Eq. 14's root ALPHA.
        rates = np.exp(0.5 * z.ravel() - ALPHA / 8)
        return Steps(*np.indices(z.shape).reshape(2, -1), np.full(z.size, 100.0), 100 * rates)

    memory, (share, lasting) = 0.9 if target == "sizes" else 0.3, SHOCKS[shocks]
    own, shared = (remembering(rng, (MANY, PERIODS), rho) for rho in (memory, lasting))
    pooled = of_growth(steps(np.sqrt(1 - share) * own + np.sqrt(share) * shared))
    truths = {name: one.value for name, one in pooled.items()}
    if target == "rates":
        truths |= {"σ": 0.5 / np.log(10), "Root": ALPHA}
    runs = (of_growth(steps(scores(rng, 500, SHOCKS[shocks], memory))) for _ in range(RUNS))
    return {"Scores set": target, "Shocks": shocks} | covered(runs, truths)


def rates():
    """Per cent covered, for the growth rates of 500 series"""
    cases = [(target, shocks) for target in ("rates", "sizes") for shocks in SHOCKS]
    return side_by_side(growth_row, cases).set_index(["Scores set", "Shocks"])


def mixture_row(number, case):
    rng, (level, walk, burst) = np.random.default_rng([7, number]), case
    series, period = np.indices((200, PERIODS)).reshape(2, -1)
    present = (series < 25) | (period // 3 == 4) | (not burst)

    def run():
        shared = level * np.diff(rng.normal(size=PERIODS + 1)) + walk * rng.normal(size=PERIODS)
        logs = rng.normal(-ALPHA / 2 * variance, 0.3, (200, PERIODS)) + shared
        steps = Steps(series, period, np.ones(logs.size), np.exp(logs.ravel())).where(present)
        return {"μ": growth.mean(steps), "Root": root_estimate(steps)}

    variance = 0.3**2 + 2 * level**2 + walk**2
    truths = {"μ": -ALPHA / 2 * variance / np.log(10), "Root": ALPHA}
    about = {"Level": level, "Walk": walk, "Series": "25, and 200 for 3 periods" if burst else 200}
    return about | covered((run() for _ in range(RUNS)), truths)


def mixtures():
    """Per cent covered, where the shared log size is a level's noise plus a random walk"""
    cases = [(0.1, walk, False) for walk in (0.03, 0.07, 0.14)] + [
        (0.03, 0.02, False),
        (0, 0.05, True),
    ]
    return side_by_side(mixture_row, cases).set_index(["Series", "Level", "Walk"])


def other_panel(rng, series, alike, periods=PERIODS, share=0.02, lasting=0.5, weekly=0, missing=()):
    """With `alike`, all series meet the same shocks."""
    rows = 1 if alike else series
    week = np.sqrt(2) * np.sin(2 * np.pi * (np.arange(periods) / 7 + rng.random((rows, 1))))
    shared = (
        np.sqrt(1 - weekly) * remembering(rng, (rows, periods), lasting) + np.sqrt(weekly) * week
    )
    z = np.sqrt(1 - share) * remembering(rng, (series, periods), 0.9) + np.sqrt(share) * shared
    return hl.Panel.from_matrix(pareto(z), floor=10, missing=np.isin(np.arange(periods), missing))


def others_row(number, name):
    rng = np.random.default_rng([6, number])

    def run(series, alike=True):
        panel = other_panel(rng, series, alike, **OTHERS[name])
        windows = {k: WINDOWS[k] for k in ("Tail from 100", "[64, 256)")}
        found = {k: exponents.exponent_sums(panel, *ends).estimate() for k, ends in windows.items()}
        return found | of_growth(panel.steps)

    pooled = run(MANY * 15 // OTHERS[name].get("periods", PERIODS), alike=False)
    truths = {k: ALPHA if k in WINDOWS else one.value for k, one in pooled.items()}
    return {"Panel": name} | covered((run(1000) for _ in range(RUNS // 10)), truths)


def others():
    """Per cent covered, on panels of 1,000 series of other kinds"""
    return side_by_side(others_row, OTHERS).set_index("Panel")


def model():
    """Per cent covered, on 400 panels of 2,000 series from the paper's model of weibo-like"""
    like = hl.load("weibo-like").default_window().persistent()

    def run(seed, n_series):
        steps = from_the_model(seed, n_series, like=like).steps
        middle = steps.where((steps.before >= 16) & (steps.before < 64))
        found = {"μ": growth.mean(steps), "σ": growth.sigma(steps)}
        for side, name in growth.LEAP_EXPONENTS.items():
            found[f"σ {side}"] = growth.sigma(middle, side=side)
            found[name] = growth.leap_exponent(middle, side, like.floor)
            found[f"slope of σ {side}"] = growth.widening(steps, side)
        return found | {"lag 1": growth.lag_correlation(steps, 1)}

    truths = {name: one.value for name, one in run(400, 100_000).items()}
    row = covered((run(seed, 2000) for seed in range(400)), truths)
    return pd.DataFrame([row], ["Covered"]).rename_axis("Estimate")


def fitter():
    """Per cent of `fit.interval()` that cover"""
    rng, counts = np.random.default_rng(3), zeta_sampler(1)

    def panel(series, grouped, xmin):
        groups = np.repeat(np.arange(series), PERIODS) if grouped else None
        values = counts(ndtr(-scores(rng, series).ravel()))
        return hl.fit_power_law(values, xmin, groups=groups)

    def bent(n):
        values = pareto(rng.standard_normal(n))
        return hl.fit_power_law(np.r_[values, rng.uniform(1, 10, n)])

    cases = {
        "5,805 × 29, xmin 20, by groups": (500, lambda: panel(5805, True, 20)),
        "The same, groups ignored": (100, lambda: panel(5805, False, 20)),
        "500 × 29, xmin scanned, by groups": (200, lambda: panel(500, True, None)),
        "100 independent, xmin 1": (1000, lambda: hl.fit_power_law(counts(rng.random(100)), 1)),
        "300 independent above a flat body, xmin scanned": (200, lambda: bent(300)),
    }
    rows = {
        name: (runs, coverage([fit().estimate() for _ in range(runs)], ALPHA))
        for name, (runs, fit) in cases.items()
    }
    return pd.DataFrame(rows, ["Runs", "Covered"]).T.rename_axis("Sample")


if __name__ == "__main__":
    show_sections([sizes, rates, mixtures, others, model, fitter], sys.argv[1:])
