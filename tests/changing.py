"""Synthetic panels in which the tail, or only the volume, changes in a known way."""

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import ndtr, ndtri

import hashtag_lib as hl

from .correlated import PERIODS, remembering

ALPHA = 1.1
# Popularity from the share of series that are larger, and the exponent.
LAWS = {
    "power law": lambda share, alpha: 15 * share ** (-1 / alpha),
    "rounded body": lambda share, alpha: 40 * (share ** (-1 / alpha) - 1),
    "log-normal": lambda share, alpha: 40 * np.exp(-1.6 * ALPHA / alpha * ndtri(share)),
    "sparse": lambda share, alpha: 1.5 * (share ** (-1 / alpha) - 0.9),
}
RECORDS = {
    "counted": lambda sizes, rng: rng.poisson(sizes),
    "rounded": lambda sizes, rng: np.rint(sizes),
    "measured": lambda sizes, rng: sizes,
}
BENDS = {
    "ten outsized series": lambda x: np.r_[1e5 * x[:10] / x[:10].mean(1, keepdims=True), x[10:]],
    "none": lambda x: x,
    "the whole tail steepens": lambda x: np.minimum(x, 400 * (x / 400) ** 0.6),
    "the whole tail flattens": lambda x: np.maximum(x, 400 * (x / 400) ** 1.7),
}
small_counts = arrays(
    int,
    st.tuples(st.integers(1, 6), st.integers(1, 6)),
    elements=st.sampled_from([0, 1, 2, 9, 400]),
)


def history(
    seed,
    alpha=ALPHA,
    volume=1.0,
    n_periods=2 * PERIODS,
    n_series=2000,
    law="rounded body",
    record="counted",
    floor=5,
    lasting=0.8,
    shocks=0.0,
):
    """A panel whose `alpha` and `volume` are numbers, or have a value for each period.

    A series' rank is its own for good by the share `lasting`. Half of the rest wanders slowly, and
    half passes. `shocks` is the spread of the exponent between periods, and a third of the spread
    of log volume.
    """
    rng = np.random.default_rng(seed)
    shape = n_series, n_periods
    moving = remembering(rng, shape, 0.97) + remembering(rng, shape, 0.5)
    score = np.sqrt(lasting) * rng.normal(size=(n_series, 1)) + np.sqrt((1 - lasting) / 2) * moving
    tilt, surge = shocks * remembering(rng, (2, n_periods), 0.3)
    sizes = LAWS[law](ndtr(score), alpha + tilt) * volume * np.exp(3 * surge)
    return hl.Panel.from_matrix(RECORDS[record](sizes, rng), floor=floor)


def two_windows(seed, alpha=ALPHA, volume=1.0, **shape):
    """Two successive windows of a `history`. The second has this `alpha` and `volume`."""
    whole = history(
        seed, np.repeat([ALPHA, alpha], PERIODS), np.repeat([1, volume], PERIODS), **shape
    )
    return whole.between(0, PERIODS), whole.between(PERIODS, 2 * PERIODS)


def power_law_sizes(seed, n_series=3000, n_periods=PERIODS):
    rng = np.random.default_rng(seed)
    level = 10 * rng.random((n_series, 1)) ** (-1 / ALPHA)
    return level * np.exp(0.3 * remembering(rng, (n_series, n_periods), 0.5))
