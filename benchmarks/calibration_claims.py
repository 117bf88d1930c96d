"""How often is a claim about dynamics made where there are none, and found where it is planted?

`python -m benchmarks.calibration_claims [SECTION...]`
"""

from functools import cache

import hashtag_lib as hl
from tests.panels import from_the_model, without_dynamics


@cache
def usual_window(name):
    return hl.load(name).window(length=29).persistent()


# Each takes a seed, and gives the series that are present in every period.
NO_DYNAMICS = {
    "Zipf levels": lambda seed: without_dynamics(seed).persistent(),
    "Zipf levels, floor 10": lambda seed: without_dynamics(seed, floor=10).persistent(),
    "Zipf levels, shared shocks": lambda seed: without_dynamics(seed, shocks=0.15).persistent(),
    "Zipf levels, floor 10, lasting shared shocks": lambda seed: without_dynamics(
        seed, floor=10, shocks=0.15, lasting=0.5
    ).persistent(),
    "weibo-like, shuffled": lambda seed: usual_window("weibo-like").shuffled(10_000 + seed),
    "twitter-covid, shuffled": lambda seed: usual_window("twitter-covid").shuffled(10_000 + seed),
}
PAPERS_MODEL = {
    "The paper's model, planted rates": from_the_model,
    "The paper's model, weibo-like's rates": lambda seed: from_the_model(
        seed, like=usual_window("weibo-like")
    ),
    "The paper's model, twitter-covid's rates": lambda seed: from_the_model(
        seed, like=usual_window("twitter-covid")
    ),
}
