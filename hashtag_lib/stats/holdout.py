"""Which periods are learnt from, and which are held out to judge by."""

import numpy as np

from .._arrays import Ints
from ..errors import InputError
from ..panel import Panel, require_panel

MIN_PERIODS = 4


def halves(panel: Panel) -> list[Ints]:
    """The positions of the early usable periods, which a model learns from, and of the later."""
    require_panel(panel)
    if panel.n_periods < MIN_PERIODS:
        raise InputError(
            f"Judging a model on later periods takes at least {MIN_PERIODS} usable periods, and "
            f"there are {panel.n_periods}. Choose a longer window or a shorter period."
        )
    return np.array_split(np.flatnonzero(~panel.missing), 2)


def split(panel: Panel, horizon: int) -> tuple[int, int, Ints]:
    """Where training stops, the longest horizon that both halves allow, and its origins."""
    early, later = halves(panel)
    if not isinstance(horizon, int | np.integer) or horizon < 1:
        raise InputError(f"Testing forecasts takes a whole horizon of 1 or more, not {horizon}.")
    starts = np.r_[early[-1], later]
    for ahead in range(min(horizon, len(early) - 1), 0, -1):
        origins = starts[np.isin(starts + ahead, later)]
        if len(origins) and np.any(np.diff(early) == 1):
            return int(early[-1]) + 1, ahead, origins
    raise InputError("Too many periods are missing to test a forecast. Choose a longer period.")
