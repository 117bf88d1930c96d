"""The floor: the smallest size that every period would have recorded.

Many sources list only their larger series, and the cut moves: the top 500 firms, or the tags used
8 times on one day and 12 on another. Below the highest cut, some periods have series that others
could not show. So the floor is the highest cut, and where nothing was cut, the smallest size.
"""

import numpy as np

from ._arrays import Flags, Floats
lazy from .panel import Panel

BAND = 20  # the smallest sizes, whose spacing shows how a distribution ends
FEWEST = 10  # sizes or series, of which to judge anything
MOST_STRAYS = 3
FAR_BELOW = 10  # a factor


def floor_of(panel: Panel) -> tuple[float, float]:
    """The lowest size that is no stray, and the floor. They differ where the cut moves."""
    lowest = float(panel.sizes.min()) if panel.n_series else 1.0
    if len(np.unique(panel.period[panel.sizes == lowest])) == panel.n_periods:
        return lowest, lowest

    sizes = np.sort(panel.sizes)
    complete = len(sizes) == panel.n_series * panel.n_periods
    sizes = _without_strays(sizes, min(MOST_STRAYS, panel.n_periods // 3), not complete)
    cuts = cuts_of(panel)
    # A period can lack the smallest sizes by chance, if they are rare in the others too.
    listed = np.bincount(panel.period, minlength=len(cuts))
    lacking = listed * np.searchsorted(sizes, cuts) / len(sizes)
    top_list = np.ptp(listed[listed > 0]) == 0  # whose last place is a cut, and never chance
    sure = cuts if top_list else cuts[lacking > 5 + np.log(panel.n_periods)]
    return float(sizes[0]), float(sure.max(initial=sizes[0]))


def cuts_of(panel: Panel) -> Floats:
    """The size at which each period was cut, or 0.

    A cut leaves three marks: most periods' sizes stop short, series come and go, and those that
    do are the small ones. One that starts or jumps midway sweeps many away at once.
    """
    cuts = np.zeros(len(panel.periods))
    if len(panel.sizes) == panel.n_series * panel.n_periods:
        return cuts
    small, examined = np.zeros(len(panel.sizes), bool), 0
    for period, cells in enumerate(panel.cells_by_period()):
        if len(cells) < FEWEST:
            continue
        sizes = _without_strays(np.sort(panel.sizes[cells]), MOST_STRAYS, True)
        small[cells] = panel.sizes[cells] <= sizes[len(sizes) // 4]
        examined += 1
        if _stops_short(sizes):
            cuts[period] = sizes[0]

    # Each cell's place among the usable periods, and whether its series is in the next and last.
    usable = np.flatnonzero(~panel.missing)
    place = (np.cumsum(~panel.missing) - 1)[panel.period]
    joined = (np.diff(panel.series) == 0) & (np.diff(place) == 1)
    leaves = ~np.append(joined, False) & (place < len(usable) - 1)
    enters = ~np.append(False, joined) & (place > 0)
    # If sizes have no memory, any series is as likely to fall below a cut, and very many do.
    after_a_small = np.append(False, small[:-1] & joined)
    churning = leaves.mean() > 1 / 3 and _excess(small, after_a_small) < 2
    if not (churning or _excess(small, leaves) > 4):
        return np.zeros(len(cuts))

    # Each cell has a next and a last period, from which its series may be absent.
    beside = usable[np.clip(np.r_[place + 1, place - 1], 0, len(usable) - 1)]
    absent, below = np.r_[leaves, enters], np.tile(panel.sizes, 2) < cuts[beside]
    n_absent, n_below, swept_away = (
        np.bincount(beside, flags, len(cuts)) for flags in (absent, below, absent & below)
    )
    jumps = np.any((swept_away >= FEWEST) & (swept_away > n_below / 2))
    if not (jumps or np.count_nonzero(cuts) > examined / 2):
        return np.zeros(len(cuts))
    # Counts that reach down to 1 are seldom cut, and a few series may be absent for other reasons.
    return np.where(n_absent >= (FEWEST if panel.sizes.min() == 1 else 1), cuts, 0)


def _excess(small: Flags, chosen: Flags) -> float:
    """By how many standard deviations the chosen cells are small more often than by chance."""
    share, n_chosen = small.mean(), chosen.sum()
    spread = np.sqrt(share * (1 - share) * n_chosen)
    return float((np.sum(small & chosen) - share * n_chosen) / spread) if spread else 0.0


def _stops_short(sizes: Floats) -> bool:
    """Whether sorted sizes are still common at their lower end, and do not thin out towards it.

    The smallest few fill a band of log size. The next band of that width holds not many more.
    """
    band = min(BAND, len(sizes) // 4)
    in_first = np.searchsorted(sizes, sizes[band - 1], side="right")
    if in_first == len(sizes):
        return False
    first_ends = sizes[in_first]
    half_a_step = (first_ends - sizes[in_first - 1]) / 2  # counts fall on the bands' very ends
    in_both = np.searchsorted(sizes, first_ends**2 / sizes[0] - half_a_step)
    return bool(in_both - in_first <= 2.5 * in_first)


def _without_strays(sizes: Floats, most: int, may_be_cut: bool) -> Floats:
    """Sorted sizes, less the few that lie alone below a cut, or far below everything."""
    if len(sizes) < 4 * BAND:
        return sizes
    for strays in range(most, 0, -1):
        rest = sizes[strays:]
        gap, band = rest[0] / sizes[strays - 1], rest[BAND] / rest[0]
        below_a_cut = may_be_cut and gap > band**3 and _stops_short(rest)
        if below_a_cut or gap > FAR_BELOW * band:
            return rest
    return sizes
