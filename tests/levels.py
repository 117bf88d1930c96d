"""Synthetic counts with a level that walks, a part that passes, and Poisson noise."""

from functools import cache

import numpy as np

import hashtag_lib as hl


def intensities(
    rng, n_series, n_periods, passing=0.2, carry=0.4, lasting=0.05, median=100, bursts=0, shared=0
):
    """Poisson means. `passing` and `lasting` are the sizes of each period's two shocks, in logs.

    A share `bursts` of the passing shocks is far larger, and upward, with their variance kept.
    """
    warm_up = 40
    shocks = rng.normal(size=(n_series, warm_up + n_periods))
    shocks += (rng.random(shocks.shape) < bursts) * rng.exponential(4, shocks.shape) - 4 * bursts
    shocks *= passing / np.sqrt(1 + 32 * bursts - 16 * bursts**2)
    for t in range(1, shocks.shape[1]):
        shocks[:, t] += carry * shocks[:, t - 1]
    level = rng.normal(0, lasting, (n_series, n_periods)).cumsum(axis=1)
    common = shared * (np.linspace(1, -1, n_periods) - (np.arange(n_periods) % 7 >= 5))
    logs = rng.normal(np.log(median), 1, (n_series, 1)) + level + shocks[:, warm_up:] + common
    return np.exp(logs)


def counts(seed=0, n_series=1000, n_periods=29, floor=1, **shape):
    rng = np.random.default_rng(seed)
    sizes = rng.poisson(intensities(rng, n_series, n_periods, **shape))
    return hl.Panel.from_matrix(sizes, floor=floor)


@cache
def true_parts(n_periods=29, least=10, passing=0.2, carry=0.4, lasting=0.05, **shape):
    """The shares of counting, passing and lasting, and the half-life, in a very large panel.

    The last three follow from the generator's own settings. Counting noise is measured directly,
    from the known means of the series of usual size `least` or more.
    """
    rng = np.random.default_rng(2**31)
    means = intensities(rng, 100_000, n_periods, passing, carry, lasting, **shape)
    sizes = rng.poisson(means)
    large = np.log(np.maximum(sizes, 0.5)).mean(axis=1) >= np.log(least)
    noise = 2 * np.mean(np.log((sizes[large] + 0.5) / means[large]) ** 2)
    parts = np.array([noise, 2 * passing**2 / (1 + carry), lasting**2])
    return *parts / parts.sum(), np.log(0.5) / np.log(carry) if carry else 0
