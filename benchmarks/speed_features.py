"""Each public function, cold and warm, on synthetic panels of the paper's size and ten times it.

Every feature has a process of its own. Cold is its first call there, with imports and compiling.
"""

import os
import pickle
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import hashtag_lib as hl

from .harness import best_of, run_process

HEADER = "| Function | Cold | Warm | Ten times the series | Its memory |\n|---|--:|--:|--:|--:|"


def call(name, *arguments, **options):
    module, _, function = name.rpartition(".")
    return getattr(import_module(f"hashtag_lib.{module}"), function)(*arguments, **options)


def halves(panel):
    return panel.between(0, 14), panel.between(15, 29)


# Each takes all the series, and those present in every period.
FEATURES = {
    "`classify`": lambda p, k: call("stats.classes.classify", k),
    "`fit_power_law`, with its interval and p-value": lambda p, k: (
        (fit := hl.fit_power_law(k)).interval(),
        fit.p_value(),
    ),
    "`by_size`": lambda p, k: call("stats.growth.by_size", k.steps, hl.Intervals.fit(k)),
    "`asymmetry`": lambda p, k: call("stats.asymmetry.asymmetry", k),
    "`placebo`": lambda p, k: call("models.placebo.placebo", k, hl.Intervals.fit(k)),
    "`GrowthModel`, fitted and solved": lambda p, k: hl.GrowthModel.fit(k).stationary(),
    "`MemoryModel`, fitted, and `forecast`": lambda p, k: hl.MemoryModel.fit(p).forecast(k),
    "`scorecard`, two models": lambda p, k: hl.scorecard(p, [hl.GrowthModel, hl.MemoryModel]),
    "`backtest`": lambda p, k: call("models.backtest.backtest", p),
    "`compare`": lambda p, k: hl.compare(*halves(p)),
    "`robustness`": lambda p, k: call("models.robustness.robustness", p, p, halves(p)),
}


def rows():
    with TemporaryDirectory() as name:
        folder = Path(name)
        for copies in 1, 10:
            counts = [call("sources.synthetic.planted_counts", seed) for seed in range(copies)]
            panel = hl.Panel.from_matrix(np.vstack(counts), step="day")
            (folder / f"{copies}.pickle").write_bytes(pickle.dumps((panel, panel.persistent())))
        for number, feature in enumerate(FEATURES):
            env = os.environ | {"NUMBA_CACHE_DIR": str(folder / str(number))}
            _, gb = run_process([sys.executable, "-m", __name__, feature, folder], env=env)
            seconds = pickle.loads((folder / "times").read_bytes())
            yield f"| {feature} | {' | '.join(f'{s:.2f} s' for s in seconds)} | {gb:.1f} GB |"


def measure(feature, folder):
    def timed(copies, repeats):
        panels = pickle.loads((folder / f"{copies}.pickle").read_bytes())
        return best_of(lambda: FEATURES[feature](*panels), repeats)

    (folder / "times").write_bytes(pickle.dumps([timed(1, 1), timed(1, 2), timed(10, 1)]))


if __name__ == "__main__":
    measure(sys.argv[1], Path(sys.argv[2]))
