"""Synthetic series with a known pattern in time, or none."""

import numpy as np

from .correlated import remembering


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
