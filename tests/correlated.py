"""Synthetic power-law panels whose series remember their past and share shocks."""

import numpy as np
from scipy.signal import lfilter
from scipy.special import ndtr, zeta

ALPHA = 1.12
PERIODS = 29
# The shared part of the variance, and its correlation from one period to the next.
SHOCKS = {
    "none": (0, 0),
    "2%, fresh": (0.02, 0),
    "2%, lasting": (0.02, 0.5),
    "10%, lasting": (0.1, 0.5),
}


def remembering(rng, shape, memory):
    """Standard normal series along the last axis, with this correlation at lag 1."""
    noise = rng.normal(size=shape)
    noise[..., 1:] *= np.sqrt(1 - memory**2)
    return lfilter([1], [1, -memory], noise)


def scores(rng, series, shocks=(0, 0), memory=0.9, periods=PERIODS):
    """Standard normal scores, a row per series, of which `shocks` are a part."""
    share, lasting = shocks
    own, shared = remembering(rng, (series, periods), memory), remembering(rng, periods, lasting)
    return np.sqrt(1 - share) * own + np.sqrt(share) * shared


def pareto(z, xmin=10):
    return xmin * ndtr(-z) ** (-1 / ALPHA)


def zeta_sampler(xmin):
    """Uniform numbers to exact discrete power-law values, without the library's own sampler."""
    survival = zeta(ALPHA + 1, xmin + np.arange(100_000)) / zeta(ALPHA + 1, xmin)

    def invert(u):
        far = np.rint((xmin + 99_998.5) * (u / survival[-1]) ** (-1 / ALPHA))
        return np.where(u > survival[-1], xmin - 1 + np.searchsorted(-survival, -u, "right"), far)

    return invert
