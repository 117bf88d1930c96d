"""Putting windows or groups on one scale, so that only the shapes of their distributions differ.

Real tails curve, so a fixed size meets a busier side at another part of its curve. Volume, unit and
the period's length all act that way, and all are removed in the same way. Names play no part.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from .._arrays import Flags, Floats
from .._seeds import Seed, whole_seed
from ..errors import InputError
from ..panel import Panel
from .population import ratio_of_volumes, typical_series, volumes

# A period with less than this share of the usual number of series is left out.
TOO_QUIET = 0.2


def common_scale(first: Panel, second: Panel, seed: Seed = 0) -> tuple[Panel, Panel, float]:
    """Bring every period of both panels to the volume of the first panel's typical period.

    Dividing cannot undo roughness: a day is rougher than a seventh of a week, and a count of 10 is
    rougher than a quarter of 40. So shorter periods are first summed to the length of the other's,
    and the busier of two panels of counts is sampled down to the quieter. Each period is then
    divided by its volume, and all are cut at the least size that every one of them can show.

    Parameters
    ----------
    first, second
        Two windows or groups, as counted, in any units.
    seed
        For the sampling.

    Returns
    -------
    first, second : Panel
        With continuous sizes, in the first panel's unit.
    ratio : float
        The second's volume over the first's, before scaling.

    Examples
    --------
    >>> sizes = np.array([[80.5], [20.5], [10.5]])
    >>> _, second, ratio = common_scale(Panel.from_matrix(sizes), Panel.from_matrix(sizes / 4))
    >>> second.sizes, round(ratio, 2)
    (array([80.5, 20.5, 10.5]), 0.25)
    """
    units = np.array([first.grain, second.grain])  # the worth of one count; 0 for no counts
    lengths = np.array([_periods_in_one_of(second, first), _periods_in_one_of(first, second)])
    sides = [
        _summed(_in_counts(first), lengths[0], second.step),
        _summed(_in_counts(second), lengths[1], first.step),
    ]
    shares = np.ones(2)
    if units.all() and all(side.sizes.max() < 2**53 for side in sides):
        busier = ratio_of_volumes(*sides)
        shares = np.minimum([busier, 1 / busier], 1)
        rng = np.random.default_rng([whole_seed(seed), 1])
        sides = [_sampled(side, share, rng) for side, share in zip(sides, shares, strict=True)]
    sides = [_untied(side) if unit else side for side, unit in zip(sides, units, strict=True)]
    sides = _without_quiet_periods(sides)

    by_period = volumes(*sides)
    typical = np.exp([np.nanmean(np.log(volume)) for volume in by_period])
    typical *= np.where(units, units, 1) / (lengths * shares)  # back to the sizes as given
    first, second = (
        replace(side, sizes=side.sizes / volume[side.period] * typical[0], scale=None)
        for side, volume in zip(sides, by_period, strict=True)
    )
    # Sizes that sat on the floor stay, whatever dividing did to their last digit.
    floor = np.nanmax(np.r_[_smallest(first), _smallest(second)]) * (1 - 1e-12)
    return first.above(floor), second.above(floor), float(typical[1] / typical[0])


def rank_of(panel: Panel, size: float) -> float:
    """How many series reach `size` in an average period."""
    return float(np.sum(panel.sizes >= size) / panel.n_periods)


def size_at_rank(panel: Panel, rank: float) -> float:
    """The size that `rank` series reach in an average period."""
    cells = int(np.clip(round(rank * panel.n_periods), 1, len(panel.sizes)))
    return float(np.partition(panel.sizes, -cells)[-cells])


def _in_counts(panel: Panel) -> Panel:
    """Counts that were written as shares or in thousands, as whole numbers again."""
    if not panel.grain:
        return panel
    return replace(panel, sizes=np.rint(panel.sizes / panel.grain), floor=panel.floor / panel.grain)


def _periods_in_one_of(longer: Panel, panel: Panel) -> int:
    """How many periods of `panel` make one of `longer`; 1 unless dates tell, and it has so many."""
    if not all(
        side.periods.dtype.kind == "M" and len(side.periods) > 1 for side in (longer, panel)
    ):
        return 1
    count = max(round(longer.periods.diff().mean() / panel.periods.diff().mean()), 1)
    return count if _whole_blocks(panel, count).any() else 1


def _whole_blocks(panel: Panel, length: int) -> Flags:
    """Whether each successive block of `length` periods has none missing."""
    return np.bincount(np.arange(len(panel.periods)) // length, ~panel.missing) == length


def _summed(panel: Panel, length: int, step: str) -> Panel:
    """Each series' totals over successive blocks of `length` periods."""
    if length == 1:
        return panel
    totals = pd.Series(panel.sizes).groupby([panel.series, panel.period // length]).sum()
    series, block = (totals.index.get_level_values(level).to_numpy() for level in (0, 1))
    # A smaller total may lack the periods in which its series was under the floor.
    floor = length * panel.floor if panel.floor > 1 else panel.floor
    return Panel.from_cells(
        panel.names,
        panel.periods[::length],
        series,
        block,
        totals,
        missing=~_whole_blocks(panel, length),
        floor=min(floor, totals.median()),
        step=step,
        source=panel.source,
    )


def _sampled(panel: Panel, share: float, rng: np.random.Generator) -> Panel:
    """The counts that a random `share` of the counted items would have given."""
    counts = rng.binomial(panel.sizes.astype(np.int64), share)
    # Series under the source's cut are unknown, and could have reached this far.
    cut = _smallest(panel)
    known = np.minimum(cut, share * cut + 3 * np.sqrt(share * (1 - share) * cut))
    kept = replace(panel, sizes=counts.astype(float)).where(
        counts >= np.maximum(known, 1)[panel.period]
    )
    if not kept.n_series:
        raise InputError("The sides hold too few counts to scale. Compare with normalise=False.")
    return kept


def _untied(panel: Panel) -> Panel:
    """Each period's equal counts, spread evenly over the half unit on either side of them.

    Otherwise a hair's difference in volume would move all of them across an edge at once.
    """
    ties = pd.Series(panel.sizes).groupby([panel.period, panel.sizes], sort=False)
    place = (ties.cumcount() + 0.5) / ties.transform("size")
    return replace(panel, sizes=panel.sizes + place.to_numpy() - 0.5)


def _without_quiet_periods(panels: list[Panel]) -> list[Panel]:
    """Mark as missing the periods whose floor, once scaled, would cut off the others' tails."""
    least = TOO_QUIET * min(typical_series(panel) for panel in panels)
    kept = []
    for panel in panels:
        quiet = np.bincount(panel.period, minlength=len(panel.periods)) < least
        kept.append(replace(panel, missing=quiet).where(~quiet[panel.period]))
    return kept


def _smallest(panel: Panel) -> Floats:
    """Each period's smallest size, which is where its source cut it; NaN where it is empty."""
    smallest = np.full(len(panel.periods), np.nan)
    np.fmin.at(smallest, panel.period, panel.sizes)
    return smallest
