"""Does Eq. 14 need the periods in their true order?

Once periods are shuffled, a move from x to y is as common as one from y to x. On a power law that
alone gives ⟨b^α⟩ = 1, so agreement with the measured α need say nothing of how series grow.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .._seeds import Seed
from ..findings import theory as words
from ..intervals import Intervals
from ..panel import Panel, Steps, require_panel
from ..stats.exponents import exponent_sums
from ..stats.growth import require_varied_rates
from ..stats.resampling import MIN_SERIES, effective_series
from ..stats.shuffles import LEVEL, MIN_PERIODS, SHUFFLES, over_shuffles, shuffle_p
from ..status import Status
from .moments import moment_root


@dataclass(frozen=True, eq=False, repr=False)
class Placebo:
    """Roots of Eq. 14, of either sign, beside the measured α of the density (Eq. 7).

    In `table`, "shuffled" is the median over shuffles, between their lowest and highest. `errors`
    is the mean distance from the measured α over the intervals that are `compared`. `p` is the
    share of orders that come as near as the true one, and is NaN unless `status` is ok.
    """

    table: pd.DataFrame
    errors: pd.Series
    shuffles: int
    p: float
    status: Status

    @property
    def found(self) -> bool:
        """Whether the true order beats the shuffles: with the usual 39, every one of them."""
        return self.p < LEVEL

    @property
    def verdict(self) -> str:
        return words.prediction(self).text

    def __repr__(self) -> str:
        return f"{self.table.round(2).to_string(na_rep='–')}\n\n{self.verdict}"


def placebo(kept: Panel, intervals: Intervals, seed: Seed = 0, shuffles: int = SHUFFLES) -> Placebo:
    """Solve Eq. 14 with the periods in order, reversed and shuffled, and see which comes nearest.

    Parameters
    ----------
    kept
        The series to measure.
    intervals
        Those compared run from the first whose measured α is positive, less any with too few
        series or, in some order, no root.
    seed
        For the shuffles.
    shuffles
        From 20 to 9,999. The least possible p is 1 / (shuffles + 1).

    Examples
    --------
    Fixed levels with α = 1, seen through fresh noise, satisfy Eq. 14 in any order:

    >>> rng = np.random.default_rng(0)
    >>> panel = Panel.from_matrix(rng.lognormal(0, 0.3, (9000, 12)) / rng.random((9000, 1)))
    >>> placebo(panel, Intervals.fit(panel, [3, 30])).table.iloc[1, :4].round(1).to_dict()
    {'measured': 1.0, 'in order': 1.0, 'reversed': 1.0, 'shuffled': 1.0}
    """
    require_panel(kept)
    require_varied_rates(kept.steps)

    def roots(steps: Steps) -> list[float]:
        return [moment_root(pool) for pool in intervals.pools(steps)]

    forward = kept.steps
    backward = forward._replace(before=forward.after, after=forward.before)
    shuffled = np.array(over_shuffles(lambda panel: roots(panel.steps), kept, shuffles, seed))
    fits = [exponent_sums(kept, low, high) for low, high in intervals.bounds]
    measured = np.array([fit.value for fit in fits])
    table = pd.DataFrame({"measured": measured}, pd.Index(intervals.labels, name="interval"))
    table["in order"], table["reversed"] = roots(forward), roots(backward)
    for name, level in {"shuffled": 0.5, "shuffled low": 0, "shuffled high": 1}.items():
        table[name] = np.quantile(shuffled, level, axis=0)

    # Lower down, the floor and the choice of series set the shape, and Eq. 14 claims nothing.
    falling = np.logical_or.accumulate(measured > 0)
    enough = np.array([effective_series(fit.series) >= MIN_SERIES for fit in fits])
    table["compared"] = table.notna().all(axis=1) & falling & enough

    orders = pd.DataFrame(np.vstack([table["in order"], table["reversed"], shuffled]))
    orders.index = ["in order", "reversed", *["shuffled"] * shuffles]
    misses = (orders - measured).loc[:, table["compared"].to_numpy()].abs().mean(axis=1)
    errors = misses.groupby(level=0, sort=False).median().rename("mean error")
    if kept.n_periods < MIN_PERIODS:
        return Placebo(table, errors, shuffles, np.nan, Status.TOO_FEW_PERIODS)
    if not table["compared"].any():
        return Placebo(table, errors, shuffles, np.nan, Status.NO_ESTIMATE)
    p = shuffle_p(-misses["in order"], -misses["shuffled"])
    return Placebo(table, errors, shuffles, p, Status.OK)
