"""`python -m benchmarks.calibration_parts`: do the intervals of the parts of growth cover?"""

import pandas as pd

from hashtag_lib.stats.growth_parts import growth_parts
from tests.levels import counts, true_parts

from . import harness

RUNS = 200
PARTS = "counting", "passing", "lasting", "half_life"
CASES = {
    "500 series, 29 periods": {},
    "100 series": {"n_series": 100},
    "3,000 series": {"n_series": 3000},
    "14 periods": {"n_periods": 14},
    "200 series, 100 periods": {"n_series": 200, "n_periods": 100},
    "Small counts (median 15)": {"median": 15},
    "Cut at a floor of 10": {"floor": 10},
    "Bursts in 5% of periods": {"bursts": 0.05},
    "A shared decline and weekly dip": {"shared": 0.3},
    "Slow passing (φ = 0.7)": {"carry": 0.7},
    "Mostly lasting": {"passing": 0.1, "lasting": 0.15},
}


def coverage(case, seeds=range(RUNS)):
    """The share of runs in which each interval holds the truth, among those that give one."""
    shape = {key: value for key, value in case.items() if key not in ("n_series", "floor")}
    found = [growth_parts(counts(seed, **{"n_series": 500} | case), seed) for seed in seeds]
    row = {}
    for k, name in enumerate(PARTS):
        pairs = [(getattr(p, name), true_parts(least=p.least_size, **shape)[k]) for p in found]
        held = [part.low <= truth <= part.high for part, truth in pairs if part.low <= part.high]
        row[name] = sum(held) / len(held)
    return row | {"reliable": sum(parts.status.reliable for parts in found) / len(seeds)}


if __name__ == "__main__":
    table = pd.DataFrame({name: coverage(case) for name, case in CASES.items()}).T
    harness.show(table.map("{:.1%}".format))
    further = coverage({"median": 15}, range(1000, 1800))
    print("Small counts, 800 further panels:", pd.Series(further).round(3).to_dict())
