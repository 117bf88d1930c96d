"""How well draws foretold an outcome. The draws for one outcome lie along the last axis."""

import numpy as np

from .._arrays import Floats


def crps(draws: np.ndarray, outcome: np.ndarray) -> Floats:
    """E|X − y| − E|X − X′|/2 from sorted draws, over distinct pairs so that it has no bias."""
    n = draws.shape[-1]
    weights = (2 * np.arange(n) - n + 1) / (n * (n - 1))
    return np.abs(draws - outcome[..., None]).mean(axis=-1) - draws @ weights.astype(draws.dtype)


def coverage(draws: np.ndarray, outcome: np.ndarray) -> Floats:
    """The chance that the outcome's rank is in the central 80%, with ties broken at random.

    Counts tie often, and an interval that includes its ends covers more than it claims.
    """
    places = draws.shape[-1] + 1
    low = np.count_nonzero(draws < outcome[..., None], axis=-1) / places
    high = (np.count_nonzero(draws <= outcome[..., None], axis=-1) + 1) / places
    return (high.clip(0.1, 0.9) - low.clip(0.1, 0.9)) / (high - low)
