"""The exponent through a long synthetic input."""

import sys
import tempfile
from pathlib import Path

import numpy as np

import hashtag_lib as hl
from hashtag_lib.sources.stored import write_panel
from tests.correlated import remembering

from .harness import Row, baseline_simulation, run_process

OVER_TIME = """
import sys, hashtag_lib as hl
from hashtag_lib.stats.trend import over_time
trend = over_time(hl.load(sys.argv[1]), sys.argv[2], normalise=sys.argv[3] == "True")
assert len(trend) == 372 and trend["alpha_low"].notna().all()
"""


def synthetic_panel(n_series, n_periods):
    """Counts cut at 10, with a tail exponent of 1.1 and nearly half the cells present."""
    rng = np.random.default_rng(0)
    level = 4.3 * rng.random((n_series, 1)) ** (-1 / 1.1)
    swings = 0.5 * remembering(rng, (n_series, n_periods), 0.9) + rng.normal(0, 0.1, n_periods)
    return hl.Panel.from_matrix(rng.poisson(level * np.exp(swings)), floor=10)


def rows():
    long = synthetic_panel(13_200, 400)
    baseline = "baseline simulation", baseline_simulation()
    with tempfile.TemporaryDirectory() as folder:
        write_panel(long, path := Path(folder, "panel.parquet"))
        for population, normalise in [("persistent", True), ("all", True)]:
            command = [sys.executable, "-c", OVER_TIME, path, population, str(normalise)]
            seconds, gb = run_process(command)
            work = (
                f"Exponent and bend with bands, 372 windows, {len(long.sizes):,} cells, "
                f"{population}{', normalised' * normalise}, in a new process"
            )
            yield Row(work, seconds, *baseline, 1, gb, 2)
