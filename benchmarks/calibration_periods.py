"""How often the rules for periods and floors are right, on synthetic inputs of 29 days."""

import numpy as np
import pandas as pd

import hashtag_lib as hl
from tests.sources_like import NOT_CUT, SOUND, counts, cut_daily, loaded, top_list

from .harness import show

RUNS = 50


def period_table():
    rng, rows = np.random.default_rng(0), {}
    for name in ("steady", "quiet weekends", "growing", "fading", "an event"):
        for scatter in (0.05, 0.15):
            lost, last, inner = [], [], []
            for _ in range(RUNS):
                volume = SOUND[name] * rng.lognormal(0, scatter, 29)
                lost.append(len(loaded(counts(rng, 300, volume)).left_out) / 29)
                volume[[10, 28]] /= 2
                missing = loaded(counts(rng, 300, volume)).missing
                inner.append(missing[10])
                last.append(missing[28])
            rows[f"{name}, volume scattered by {scatter:.0%}"] = {
                "sound days left out": f"{np.mean(lost):.1%}",
                "half a last day found": f"{np.mean(last):.0%}",
                "half an inner day found": f"{np.mean(inner):.0%}",
            }
    return pd.DataFrame(rows).T.rename_axis("300 series")


def floor_table():
    rng, rows = np.random.default_rng(0), {}
    cut = {
        "400 series, cut at 8 to 12": lambda rng: cut_daily(rng, rng.integers(8, 13, 29), 400),
        "3,000 series, cut at 8 to 12": lambda rng: cut_daily(rng, rng.integers(8, 13, 29)),
        **{f"top {n}": lambda rng, n=n: top_list(rng, n, 29) for n in (20, 50, 500)},
    }
    for name, make in (cut | NOT_CUT).items():
        ratios = []
        for _ in range(2 * RUNS):
            sizes = make(rng)
            smallest = np.where(sizes > 0, sizes, np.inf).min(axis=0)
            right = smallest.max() if name in cut else smallest.min()
            ratios.append(hl.Panel.from_matrix(sizes).floor / right)
        rows[name if name in cut else f"not cut: {name}"] = {
            "floor exactly right": f"{np.mean(np.equal(ratios, 1)):.0%}",
            "within 10%": f"{np.mean(np.abs(np.log(ratios)) < 0.1):.0%}",
        }
    return pd.DataFrame(rows).T.rename_axis("Input")


if __name__ == "__main__":
    show(floor_table())
    show(period_table())
