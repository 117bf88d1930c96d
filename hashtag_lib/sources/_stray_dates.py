"""The few rows that are dated far from all others: pinned posts, typing errors, reset clocks."""

import numpy as np
import pandas as pd

from .._arrays import Flags

YEARS_AWAY = pd.Timedelta(days=5 * 365)
BUSY = 20  # rows in a period


def strays(rows: pd.Series) -> Flags:
    """Flag the times at either end of a sorted count of rows that lie apart from the rest.

    >>> strays(pd.Series([1, 50, 60, 55], index=[1, 500, 501, 502])).tolist()
    [True, False, False, False]
    """
    flags = np.zeros(len(rows), bool)
    if len(rows) < 2:
        return flags
    counts, gaps = rows.to_numpy(), np.diff(rows.index.to_numpy())
    usual_gap = np.sort(gaps)[(len(gaps) - 1) // 2]
    regular = np.mean(gaps == usual_gap) >= 0.7
    far = gaps > 100 * gaps.min()
    if isinstance(rows.index, pd.DatetimeIndex):
        reset_clock = len(gaps) == 1 and rows.index[0].year == 1970
        far = (gaps > YEARS_AWAY) & (far | reset_clock)
    ordered = np.sort(counts)
    usual_rows = ordered[np.searchsorted(ordered.cumsum(), counts.sum() / 2)]

    # From each end in turn, ask of every gap whether what lies beyond it is stray.
    for inward in (slice(None), slice(None, None, -1)):
        beyond, gap = counts[inward][:-1], gaps[inward]
        share = beyond.cumsum() / counts.sum()
        one_or_two = np.arange(len(beyond)) < 2
        thin = (np.maximum.accumulate(beyond) < usual_rows / 10) & (usual_rows >= BUSY)
        # A row of 1970 before a month of 2024.
        remote = one_or_two & far[inward] & (share <= 1 / 3)
        # A wrong year, beside an unbroken run of days.
        off_the_run = one_or_two & regular & (gap > 30 * usual_gap) & (share <= 0.05)
        # Old pinned posts, scattered before a busy crawl.
        scattered = thin & (gap > 1.5 * usual_gap) & (share <= 0.02)
        apart = np.flatnonzero(remote | off_the_run | scattered)
        if len(apart):
            flags[inward][: apart[-1] + 1] = True
    return flags
