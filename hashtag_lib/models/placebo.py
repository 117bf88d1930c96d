"""Does Eq. 14 need the periods in their true order?

Once periods are shuffled, a move from x to y is as common as one from y to x. On a power law that
alone gives ⟨b^α⟩ = 1, so agreement with the measured α need say nothing of how series grow.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .._arrays import Ints
from .._parallel import thread_map
from ..intervals import Intervals
from ..panel import Panel, Steps
from ..stats.exponents import exponent_sums
from ..stats.growth import require_spread
from ..stats.resampling import MIN_SERIES, effective_series
from .moments import moment_root

# The true order beats this many shuffles by chance one time in twenty.
SHUFFLES = 19


@dataclass(frozen=True, eq=False)
class Placebo:
    """Roots of Eq. 14, of either sign, beside the measured α of the density (Eq. 7).

    In `table`, "shuffled" is the median over shuffles, between their lowest and highest. `errors`
    is the mean distance from the measured α, from the first interval where that is positive,
    less any with too few series.
    """

    table: pd.DataFrame
    errors: pd.Series
    verdict: str

    def __repr__(self) -> str:
        return f"{self.table.round(2).to_string(na_rep='–')}\n\n{self.verdict}"


def placebo(kept: Panel, intervals: Intervals, seed: int = 0) -> Placebo:
    """Solve Eq. 14 with the periods in order, reversed, and shuffled alike for all series."""
    require_spread(kept.steps)
    rng = np.random.default_rng(seed)
    order = np.arange(kept.n_periods)
    shuffles = [rng.permutation(order) for _ in range(SHUFFLES)]

    def roots(steps: Steps) -> list[float]:
        return [moment_root(pool) for pool in intervals.pools(steps)]

    forward = kept.steps
    backward = forward._replace(before=forward.after, after=forward.before)
    shuffled = thread_map(
        lambda places: roots(_reordered(kept, places).steps), shuffles, "Shuffling"
    )
    found = pd.DataFrame(
        [roots(forward), roots(backward), *shuffled],
        ["in order", "reversed", *["shuffled"] * SHUFFLES],
        pd.Index(intervals.labels, name="interval"),
    )
    fits = [exponent_sums(kept, low, high) for low, high in intervals.bounds]
    measured = np.array([fit.value for fit in fits])
    table = found.groupby(level=0, sort=False).median().T
    table.insert(0, "measured", measured)
    table["shuffled low"] = found.loc["shuffled"].min()
    table["shuffled high"] = found.loc["shuffled"].max()

    # Lower down, the floor and the choice of series set the shape, and Eq. 14 claims nothing.
    falling = np.logical_or.accumulate(measured > 0)
    sound = np.array([effective_series(fit.series) >= MIN_SERIES for fit in fits])
    misses = (found - measured).loc[:, falling & sound].dropna(axis=1).abs()
    each = misses.mean(axis=1)
    errors = each.groupby(level=0, sort=False).median().rename("mean error")
    return Placebo(table, errors, _verdict(each, errors, misses.shape[1], kept.n_periods))


def _reordered(panel: Panel, places: Ints) -> Panel:
    """The panel with its i-th usable period moved to the usable place `places[i]`."""
    usable, moved = np.flatnonzero(~panel.missing), np.arange(len(panel.periods))
    moved[usable] = usable[places]
    cells = panel.series, moved[panel.period], panel.sizes
    return Panel.from_cells(panel.names, panel.periods, *cells, missing=panel.missing)


def _verdict(each: pd.Series, errors: pd.Series, compared: int, periods: int) -> str:
    if periods < 5:
        return f"{periods} periods have too few different orders for a placebo of Eq. 14."
    if not compared:
        return (
            "No interval has enough series, a positive measured exponent and a root of Eq. 14 in "
            "every order, so the placebo has nothing to compare."
        )
    rivals = int((each["shuffled"] <= errors["in order"]).sum())
    if rivals:
        reading = (
            f"The true order is matched or beaten by {rivals} of {SHUFFLES} shuffles, so any "
            "agreement is no evidence for the model's dynamics."
        )
    elif errors["reversed"] <= 1.25 * errors["in order"]:
        reading = "The true order beats every shuffle, but time run backwards does about as well."
    else:
        reading = "The true order beats every shuffle and the reverse: Eq. 14 needs it here."
    return (
        f"Over {compared} interval{'s' * (compared > 1)}, Eq. 14 misses the measured exponent by "
        f"{errors['in order']:.2f} on average with the periods in order, {errors['reversed']:.2f} "
        f"reversed and {errors['shuffled']:.2f} shuffled. {reading}"
    )
