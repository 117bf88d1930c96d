"""Any model, fitted on the early periods and judged on the later ones by many facts."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from .._seeds import Seed, whole_seed
from ..errors import InputError
from ..panel import Panel
from ..stats.facts import ENOUGH_SERIES, FACTS, Paths, margins, measure, own_facts
from ..stats.holdout import halves
from ..status import Status
from ._running import Models, named, runner

# With less than this, a card is drawn but no conclusion rests on it.
ENOUGH_PERIODS = 10
SHUFFLES = 9
# A large panel needs few runs of a model, since each run measures a fact well.
FEWEST_RUNS, MOST_RUNS, CELLS_IN_ALL_RUNS = 3, 15, 2_000_000
MOST_CELLS = 4_000_000  # of a larger panel, a random share of the series says as much


@dataclass(frozen=True, eq=False, repr=False)
class Scorecard:
    """What `scorecard` returns. Each table and column has a row per fact."""

    table: pd.DataFrame  # the columns "data", "shuffled", and one for each model
    other_half: pd.Series  # the same facts in the early periods
    margin: pd.Series  # half the width of the data's 95% interval
    tolerance: pd.Series  # how far from the data's value another may lie and still pass
    groups: pd.Series  # what each fact is about
    later: Panel  # the periods on which the models were judged
    n_regular: int
    lag: int  # the long lag, in periods
    status: Status

    @property
    def misses(self) -> pd.DataFrame:
        """Each control's and model's value less the data's, in tolerances."""
        values = self.table.drop(columns="data")
        values.insert(0, "other half", self.other_half)
        return values.sub(self.table["data"], axis=0).div(self.tolerance, axis=0)

    @property
    def passed(self) -> pd.DataFrame:
        """Whether each control and model gets each fact."""
        return self.misses.abs() <= 1

    @property
    def shares(self) -> pd.Series:
        """The share of the facts that each control and model gets."""
        return self.passed.mean().rename("share of facts")

    @property
    def with_intervals(self) -> pd.DataFrame:
        """`table`, with the ends of the data's 95% interval and the other half's values."""
        data = self.table["data"]
        added = {"data_low": data - self.margin, "data_high": data + self.margin}
        first = pd.DataFrame({"data": data, **added, "other half": self.other_half})
        return first.join(self.table.drop(columns="data"))

    def __repr__(self) -> str:
        shares = ", ".join(f"{name} {share:.0%}" for name, share in self.shares.items())
        doubt = "" if self.status.reliable else f" ({self.status})"
        return f"Share of {len(self.table)} facts, {self.later.span}: {shares}{doubt}"


def scorecard(
    panel: Panel,
    models: Models,
    seed: Seed = 0,
    *,
    facts: Mapping[str, Callable[[Panel], float]] | None = None,
    edges: Sequence[float] | None = None,
) -> Scorecard:
    """Give each model the first half of the periods, and compare its second half with the data's.

    A model gets a fact if it is within 15% of the data's value (`FACTS` has the exceptions), or as
    near as two samples of this size come by chance. Two controls are scored alike: the data's
    other half, and the later periods shuffled. A model's value is the median of 3 to 15 runs, and
    the data's interval comes from 20 random halves of the series. It takes 4 usable periods.

    Parameters
    ----------
    panel
        All the series of a window, silent ones included. Past four million cells, a random share
        of the series is used.
    models
        A dict by name, or a list. Each is a class such as `GrowthModel`, a name in `MODELS`, or a
        function `mine(past, n_periods, rng)` that returns sizes: a row for each series of the
        panel `past`, a column for each period ahead, and 0 for silent.
    seed
        An integer, None or a NumPy Generator.
    facts
        Your own, by name. Each is a function from a panel to a number. It is given the later
        periods of the regular series, those that were present in every early period.
    edges
        The size intervals of the paper's model; by default as for `GrowthModel.fit`.

    Returns
    -------
    Scorecard
        With `table`, `with_intervals`, `passed` and `shares`. Facts that these data cannot show
        are left out.

    Examples
    --------
    >>> def frozen(past, n_periods, rng):
    ...     return np.tile(past.matrix()[:, -1:], n_periods)
    >>> panel = Panel.from_matrix(np.random.default_rng(0).lognormal(size=(500, 20)))
    >>> scorecard(panel, [frozen]).passed["frozen"][["typical size", "spread of growth, σ"]]
    fact
    typical size            True
    spread of growth, σ    False
    Name: frozen, dtype: bool
    """
    models, seed = named(models), whole_seed(seed)
    if taken := {"data", "data_low", "data_high", "other half", "shuffled"} & set(models):
        raise InputError(f"The card has its own column {taken.pop()!r}. Rename that model.")
    cut = halves(panel)[0][-1] + 1
    rng = np.random.default_rng([seed, 1])
    if panel.n_series * len(panel.periods) > MOST_CELLS:
        panel = panel.select(rng.permutation(panel.n_series) < MOST_CELLS / len(panel.periods))
    past, later = panel.between(0, cut), panel.between(cut, len(panel.periods))
    if past.n_series + later.n_series == panel.n_series:
        raise InputError("No series is present in both halves of the window. Choose another.")
    early_sizes, later_sizes = np.hsplit(panel.matrix(), [cut])
    lag = max(len(later.periods) // 2, 1)
    data = Paths.of(later_sizes, chosen_by=early_sizes, lag=lag)
    chosen = FACTS | own_facts(facts or {}, panel.floor)

    n_runs = int(np.clip(CELLS_IN_ALL_RUNS // data.all_sizes.size, FEWEST_RUNS, MOST_RUNS))
    columns = {"data": measure(chosen, [data]).iloc[0]}
    columns["shuffled"] = measure(chosen, (data.shuffled(rng) for _ in range(SHUFFLES))).median()
    for name, model in models.items():
        runs = runner(name, model, past, edges)(past, len(later.periods), n_runs, seed)
        seen = (np.where(later.missing, np.nan, run) for run in np.moveaxis(runs, 2, 0))
        columns[name] = measure(chosen, (replace(data, all_sizes=run) for run in seen)).median()
    table = pd.DataFrame(columns).dropna(subset="data").rename_axis("fact")
    chosen = {name: chosen[name] for name in table.index}

    margin = margins(chosen, data, rng)
    about = pd.DataFrame(chosen.values(), table.index)
    negligible = np.maximum(about["absolute"], about["relative"] * table["data"].abs())
    # The model learnt from a sample as noisy as the one that judges it, hence the √2.
    tolerance = np.fmax(negligible, np.sqrt(2) * margin).clip(lower=1e-12)

    other_half = measure(chosen, [Paths.of(early_sizes, chosen_by=later_sizes, lag=lag)]).iloc[0]
    n_regular = int(data.regular.sum())
    status = Status.THESE_PERIODS if n_regular >= ENOUGH_SERIES else Status.TOO_FEW_SERIES
    if panel.n_periods < ENOUGH_PERIODS:
        status = Status.TOO_FEW_PERIODS
    return Scorecard(
        table, other_half, margin, tolerance, about["group"], later, n_regular, lag, status
    )
