"""The forecasts of any model, scored on later periods."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .._arrays import Floats, Ints
from .._parallel import progress
from .._seeds import Seed, whole_seed
from ..errors import InputError
from ..findings import forecasts as words
from ..panel import Panel
from ..stats.holdout import split
from ..stats.resampling import Estimate, estimate
from ..stats.scores import coverage, crps
from ._running import MODELS, Models, Runner, named, runner

SCORES = ["CRPS", "coverage", "spread", "data's spread"]
MOST_ORIGINS = 24  # so that the time grows with the periods, and not with their square
# CRPS and coverage are estimated without bias from any number of draws, so many series need few.
PATHS_PER_ORIGIN = 20_000


@dataclass(frozen=True, eq=False, repr=False)
class Backtest:
    """What `backtest` returns: scores of forecasts of log₁₀ max(x, floor)."""

    training: Panel  # the series that are scored, over the training periods
    horizon: int
    origins: Ints  # the positions of the periods from which forecasts were made
    by_horizon: pd.DataFrame  # a row per model and period ahead
    losses: dict[str, Floats]  # each model's CRPS at the horizon, origins × series

    @property
    def scores(self) -> pd.DataFrame:
        """A row per model at the horizon. CRPS is relative to the paper's, spread to the data's."""
        scores = self.by_horizon.xs(self.horizon, level="ahead")
        relative = {"relative CRPS": scores["CRPS"] / scores["CRPS"].get("paper", np.nan)}
        relative["relative spread"] = scores["spread"] / scores["data's spread"]
        return scores.assign(**relative)

    @property
    def ranking(self) -> list[str]:
        """The models from the least CRPS to the greatest."""
        return list(self.scores["CRPS"].round(6).sort_values(kind="stable").index)

    def ratio(self, name: str, other: str, seed: Seed = 0) -> Estimate:
        """One model's CRPS over another's. The interval is for other series at these origins."""
        terms = np.column_stack([self.losses[name].sum(axis=0), self.losses[other].sum(axis=0)])
        series = np.arange(len(terms))
        return estimate(lambda t: t[..., 0] / t[..., 1], terms, series, seed=whole_seed(seed))

    def conclusion(self, seed: Seed = 0) -> str:
        """Which model forecasts best, in words."""
        return words.best_forecast(self, seed).text

    def __repr__(self) -> str:
        return (
            f"Fitted from {self.training.span}; {self.training.n_series:,} series forecast "
            f"{self.horizon} ahead from each of {len(self.origins)} origins"
        )


def backtest(
    panel: Panel,
    horizon: int = 7,
    edges: Sequence[float] | None = None,
    seed: Seed = 0,
    models: Models = tuple(MODELS),
    most_series: int = 20_000,
) -> Backtest:
    """Fit on the first half of the usable periods, and forecast from its end and from later ones.

    The series scored are those present in every training period, whatever befalls them later. There
    are at most 24 origins, evenly spread. It takes 4 usable periods.

    Parameters
    ----------
    panel
        All the series of a window, silent ones included.
    horizon
        How many periods ahead to forecast. It is cut to what a short panel allows.
    edges, seed
        The size intervals of the paper's model, and the source of randomness.
    models
        As for `scorecard`. A class is fitted once. A function is given the scored series' whole
        past at each origin.
    most_series
        Where there are more series to score than this, a random sample is scored.

    Returns
    -------
    Backtest
        With `scores`, `ranking`, `by_horizon` and `ratio`.

    Examples
    --------
    >>> def frozen(past, n_periods, rng):
    ...     return np.tile(past.matrix()[:, -1:], n_periods)
    >>> panel = Panel.from_matrix(np.random.default_rng(0).lognormal(size=(200, 20)))
    >>> backtest(panel, models=[frozen, "moving average"]).ranking
    ['moving average', 'frozen']
    """
    seed = whole_seed(seed)
    stop, horizon, origins = split(panel, horizon)
    origins = origins[np.unique(np.linspace(0, len(origins) - 1, MOST_ORIGINS).round().astype(int))]
    training = panel.between(0, stop)
    kept = training.persistent()
    if not kept.n_series:
        raise InputError(
            f"No series is present in every training period, {training.span}. Choose a shorter "
            "window or a longer period."
        )
    kept = kept.select(np.random.default_rng(seed).permutation(kept.n_series) < max(most_series, 1))
    scored = panel.select(kept.names.get_indexer(panel.names) >= 0)
    tables, losses = {}, {}
    for name, model in progress(named(models).items(), "Forecasting"):
        run = runner(name, model, training, edges)
        tables[name], losses[name] = _score(run, scored, origins, horizon, seed)
    return Backtest(kept, horizon, origins, pd.concat(tables, names=["model"]), losses)


def _score(
    run: Runner, panel: Panel, origins: Ints, horizon: int, seed: int
) -> tuple[pd.DataFrame, Floats]:
    """Scores by period ahead, and the CRPS at the horizon of each origin and series.

    Spread is the root mean square of the change in log₁₀ size since the origin.
    """

    def log_sizes(sizes: Floats) -> np.ndarray:
        return np.log10(sizes.clip(panel.floor, 1e38).astype(np.float32, order="C"))

    draws = int(np.clip(PATHS_PER_ORIGIN // panel.n_series, 10, 100))
    logs, means, losses = log_sizes(panel.matrix()), [], []
    for origin in origins.tolist():
        sizes = run(panel.between(0, origin + 1), horizon, draws, seed * logs.shape[1] + origin)
        drawn = np.sort(log_sizes(sizes) - logs[:, origin, None, None])
        seen = logs[:, origin + 1 : origin + 1 + horizon] - logs[:, origin, None]
        errors = crps(drawn, seen)
        terms = errors, coverage(drawn, seen), np.mean(drawn**2, axis=2), seen**2
        mean = np.mean(terms, axis=1, dtype=float).T
        means.append(pd.DataFrame(mean, range(1, horizon + 1), SCORES).dropna())
        losses.append(errors[:, -1])
    table = pd.concat(means).groupby(level=0).mean().rename_axis("ahead")
    table[["spread", "data's spread"]] **= 0.5
    return table, np.array(losses, float)
