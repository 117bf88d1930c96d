"""The growth that all series share in each period."""

from itertools import pairwise

import numpy as np

from .._arrays import Floats
from ..panel import Panel

MIN_SERIES = 30
REGULAR = 0.9  # a series counts if it is present this share as often as any
TRIM = 0.1
DOUBT = 1.5  # sampling error counts this many times, since a window can show more than its mean


def shared_growth(panel: Panel) -> Floats:
    """Each period's shared growth since the last usable one, in natural logs; NaN if unknown.

    It is a trimmed mean over the larger half of the regular series, so no single burst moves it.
    It is shrunk by the share of its square that is sampling error, or the noise of a few wild
    series would be put down to all.
    """
    present = np.bincount(panel.series)
    regular = panel.select(present >= REGULAR * present.max(initial=0)).matrix().T
    shared, usable = np.full(len(panel.periods), np.nan), np.flatnonzero(~panel.missing)
    errors = np.zeros(len(panel.periods))
    for last, period in pairwise(usable):
        both = (regular[last] > 0) & (regular[period] > 0)
        before, after = np.log(regular[last, both]), np.log(regular[period, both])
        if len(before) >= MIN_SERIES:
            # Choosing by size at one end alone would bias growth, by regression to the mean.
            size = before + after
            growth = np.sort((after - before)[size >= np.median(size) - 1e-9])
            cut = int(TRIM * len(growth))
            middle = growth[cut : len(growth) - cut]
            shared[period] = middle.mean()
            winsorised = growth.clip(middle[0], middle[-1])
            errors[period] = winsorised.var(ddof=1) * len(growth) / len(middle) ** 2
    squares, by_chance = np.nansum(shared**2), DOUBT * errors.sum()
    return shared * (1 - by_chance / squares if squares > by_chance else 0)
