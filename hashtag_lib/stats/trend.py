"""The tail exponent through a whole input: window by window, and whether it ever changed."""

from dataclasses import dataclass
from itertools import chain, combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._arrays import Ints
from .._parallel import thread_map
from .._seeds import Seed, whole_seed
from ..errors import InputError
from ..panel import PAPER_PERIODS, Panel
from ..status import Status
from .change import Contrast, Pair
from .common_scale import rank_of
from .exponents import TAIL_RANK, bend_start, exponent_sums, knee_of, tail_start
from .population import choose, normalised, ranked_sizes, typical_series
from .resampling import difference

# Each further stretch adds pairs to allow for, and a shorter one cannot show its own shocks.
MAX_STRETCHES = 6
SHORTEST_STRETCH = 14


def over_time(
    whole: Panel,
    population: str = "persistent",
    normalise: bool = True,
    *,
    xmin: float | None = None,
    length: int = PAPER_PERIODS,
    stride: int = 1,
    seed: Seed = 0,
) -> pd.DataFrame:
    """The tail exponent and the bend in a window that slides through the input.

    Parameters
    ----------
    whole
        The input. One too short for two separate windows gives its two halves.
    population, normalise
        Who is counted in each window, and whether each period's volume is divided out.
        Without that, a window in which the volume moves mixes different parts of the curve.
    xmin
        A size from which to fit every window. By default each starts at the same rank, so that
        the line does not follow the volume.
    length, stride
        The usable periods in a window, and from one window to the next. The last window is
        always included.

    Returns
    -------
    DataFrame
        A row per window. Each 95% band holds window by window.

    Examples
    --------
    >>> growing = np.outer(1000.5 / np.arange(1, 1001), [1, 1, 10, 10])
    >>> over_time(Panel.from_matrix(growing, floor=1))["alpha"].round(1).tolist()
    [1.0, 1.0]
    """
    if min(length, stride) < 1:
        raise InputError(f"length and stride must be 1 or more, not {length} and {stride}.")
    usable, seed = _usable(whole), whole_seed(seed)
    if len(usable) < 2 * length:
        length = len(usable) // 2
        stride = len(usable) - length
    chosen = whole if population == "persistent" else choose(whole, population)

    def counted(window: Panel) -> Panel:
        window = normalised(window) if normalise else window
        if population == "cohort":
            return window.select(chosen.names.get_indexer(window.names) >= 0)
        return window if population == "all" else window.persistent()

    last = counted(_cut(whole, usable[-length:]))
    bend_rank = round(rank_of(last, bend_start(last))) if last.n_series else TAIL_RANK

    def measure(firsts: list[int]) -> list[dict[str, object]]:
        # Cutting each window from the whole input would take time quadratic in its length.
        near = _cut(whole, usable[firsts[0] : firsts[-1] + length]) if len(firsts) > 1 else whole
        rows = []
        for first in firsts:
            ends = usable[[first, first + length - 1]]
            window = counted(near.window(whole.label(ends[0]), whole.label(ends[1])))
            row = {"start": whole.periods[ends[0]], "end": whole.periods[ends[1]]}
            rows.append(row | _measured(window, xmin, bend_rank, seed))
        return rows

    final = len(usable) - length
    firsts, batch = [*range(0, final, stride), final], max(length // stride, 1)
    batches = [firsts[at : at + batch] for at in range(0, len(firsts), batch)]
    rows = chain.from_iterable(thread_map(measure, batches, "Windows"))
    return pd.DataFrame(rows).set_index(["start", "end"])


def _measured(window: Panel, xmin: float | None, bend_rank: int, seed: int) -> dict[str, object]:
    if xmin or not window.n_series:
        start = first = xmin or window.floor
    else:
        start, first = tail_start(window), tail_start(window, rank=bend_rank)
    knee = knee_of(window, first)
    alpha = exponent_sums(window, start).estimate(seed)
    bent = difference(exponent_sums(window, first, knee), exponent_sums(window, knee), seed)
    row: dict[str, object] = {}
    for name, found in {"alpha": alpha, "bend": bent}.items():
        row |= {name: found.value, f"{name}_low": found.low, f"{name}_high": found.high}
        row[f"{name}_status"] = found.status
    return row | {"series": alpha.series, "xmin": start, "knee": knee}


class Comparison(NamedTuple):
    """Two stretches, by their positions, compared on a common scale."""

    earlier: int
    later: int
    tail: Contrast
    volume_ratio: float


@dataclass(frozen=True, eq=False)
class History:
    """The result of `whole_period`.

    Attributes
    ----------
    stretches
        The input in equal parts, each with its largest series alone.
    comparisons
        Each pair of them that can be compared, the most clearly different first.
    p
        The chance of so clear a difference in any pair, with nothing changed (Bonferroni).
    step
        The first period after the one step that best describes that difference.
    """

    stretches: list[Panel]
    comparisons: list[Comparison]
    p: float
    step: str | None

    @property
    def changed(self) -> bool:
        return self.p <= 0.05


def whole_period(whole: Panel, seed: Seed = 0) -> History:
    """Did the tail exponent change at any time in a long input, and when?

    The input is cut into two to six equal stretches, and every pair is compared as by `compare`,
    with all series counted.

    Parameters
    ----------
    whole
        The input, as counted.
    seed
        For sampling and resampling.

    Returns
    -------
    History

    Examples
    --------
    >>> zipf = 1000.5 / np.arange(1, 1001)[:, None]
    >>> history = whole_period(Panel.from_matrix(zipf ** np.repeat([1, 0.5], [20, 40])))
    >>> history.changed, history.step
    (True, '20')
    """
    usable, seed = _usable(whole), whole_seed(seed)
    count = int(np.clip(len(usable) // SHORTEST_STRETCH, 2, MAX_STRETCHES))
    stretches = [_top(_cut(whole, part), 5 * TAIL_RANK) for part in np.array_split(usable, count)]
    comparisons = []
    for earlier, later in combinations(range(count), 2):
        pair = Pair.on_common_scale(stretches[earlier], stretches[later], seed).among("all")
        tail = pair.tail_change(pair.start(), seed)
        if tail.change.status == Status.OK:  # with too few periods, a shock would pass for a change
            comparisons.append(Comparison(earlier, later, tail, pair.volume_ratio))
    if not comparisons:
        return History(stretches, [], np.nan, None)

    comparisons.sort(key=lambda c: (c.tail.change.p, -abs(c.tail.change.value)))
    clearest = comparisons[0]
    p = min(1, clearest.tail.change.p * len(comparisons))
    return History(
        stretches, comparisons, p, _step(stretches[clearest.earlier : clearest.later + 1])
    )


def _top(panel: Panel, ranks: int) -> Panel:
    """Only each period's `ranks` largest series, and any that tie with the last of them."""
    cut = np.nan_to_num(ranked_sizes(panel, ranks)[:, -1])
    return panel.where(panel.sizes >= cut[panel.period])


def _step(stretches: list[Panel]) -> str:
    """Where one step fits the periods' own exponents best, by least squares."""
    ranks = min(TAIL_RANK, *(typical_series(stretch) // 2 + 1 for stretch in stretches))
    logs = np.log(np.vstack([ranked_sizes(stretch, ranks) for stretch in stretches]))
    labels = np.concatenate([stretch.labels for stretch in stretches])
    complete = np.isfinite(logs[:, -1])
    heaviness = logs[complete].mean(axis=1) - logs[complete, -1]  # Hill's estimate of 1/α
    centred, n = heaviness - heaviness.mean(), len(heaviness)
    before = np.arange(1, n)
    explained = centred.cumsum()[:-1] ** 2 / (before * (n - before))  # by a step after each period
    return str(labels[complete][explained.argmax() + 1])


def neighbours(whole: Panel, window: Panel) -> tuple[Panel, Panel]:
    """Two windows to compare, in order: `window` and as many periods just before or after it.

    Where `whole` has no room for that, they are the two halves of `window`.
    """
    usable, first, length = _usable(whole), _place(whole, window), window.n_periods
    if first >= length:
        return _cut(whole, usable[first - length : first]), window
    if first + 2 * length <= len(usable):
        return window, _cut(whole, usable[first + length : first + 2 * length])
    own = _usable(window)
    return _cut(window, own[: length // 2]), _cut(window, own[-(length // 2) :])


def shifted(whole: Panel, window: Panel, share: float) -> Panel:
    """`window` moved by a share of its length. It shortens where it meets an end of `whole`."""
    move = round(share * window.n_periods)
    if not move:
        return window
    first = _place(whole, window) + move
    return _cut(whole, np.flatnonzero(~whole.missing)[max(first, 0) : first + window.n_periods])


def _place(whole: Panel, window: Panel) -> int:
    """How many usable periods of `whole` come before `window`."""
    return int(np.sum(~whole.missing & (whole.periods < window.periods[0])))


def _usable(whole: Panel) -> Ints:
    if whole.n_periods < 2:
        raise InputError("One period cannot show a change. Give a longer input, or a second one.")
    return np.flatnonzero(~whole.missing)


def _cut(panel: Panel, positions: Ints) -> Panel:
    """The window from the first of `positions` to the last, with its own floor."""
    return panel.window(panel.label(positions[0]), panel.label(positions[-1]))
