"""Two forecasts with no model of growth in them, which a model has to beat to earn its place."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .._arrays import Floats, Ints
from ..errors import InputError
from ..intervals import Intervals
from ..panel import Panel
from .forecast import Forecast, steps_needed
from .law import Law
from .process import unit_of

WEIGHTS = (0.1, 0.2, 0.3, 0.5, 0.7, 1.0)
PLAIN_WEIGHT = 0.25
MOST_ERRORS = 5_000_000  # beyond this, an even share of the series by size says as much


@dataclass(frozen=True, eq=False, repr=False)
class OwnCurve:
    """Every size, of any series in any period, is a fresh draw from the training sizes."""

    panel: Panel

    def stationary(self) -> Law:
        return Law.of(self.panel.sizes, unit_of(self.panel))

    def forecast(self, panel: Panel, horizon: int = 7, draws: int = 200, seed: int = 0) -> Forecast:
        steps_needed(panel, horizon, draws)
        rng = np.random.default_rng(seed)
        sizes = rng.choice(self.panel.sizes, (panel.n_series, horizon, draws))
        return Forecast(panel, sizes, sizes)


@dataclass(frozen=True, eq=False, repr=False)
class MovingAverage:
    """A moving average of log size, plus the errors that it made in training.

    Errors are kept apart by horizon and by the average's size interval, so they carry the data's
    drift, skew and size-dependent spread.
    """

    weight: float
    intervals: Intervals
    errors: Floats  # a row per series and origin, a column per period ahead; NaN if unknown
    which: Ints  # each row's interval

    @classmethod
    def fit(
        cls,
        panel: Panel,
        horizon: int = 7,
        edges: Sequence[float] | None = None,
        plain: bool = False,
    ) -> "MovingAverage":
        """Take the weight with the least absolute error, about its median, at the horizon.

        A `plain` average has a fixed weight and one pool of errors, so it cannot overfit.
        """
        stride = 1 + panel.n_series * panel.n_periods * horizon // MOST_ERRORS
        by_size = np.argsort(np.bincount(panel.series, panel.sizes))[::-1]
        logs = log_sizes(panel.matrix()[np.sort(by_size[::stride])], panel.floor)
        origins = np.flatnonzero(~panel.missing)
        padded = np.pad(logs, ((0, 0), (0, horizon)), constant_values=np.nan)
        future = padded[:, origins[:, None] + np.arange(1, horizon + 1)]
        if np.isnan(future).all(axis=(0, 1)).any():
            raise InputError(
                f"A moving average needs periods that are 1 to {horizon} apart to learn its errors "
                "from. Choose a longer window or a shorter horizon."
            )

        def loss(weight: float) -> float:
            errors = future[..., -1] - _averages(logs, weight)[:, origins]
            return round(np.nanmean(np.abs(errors - np.nanmedian(errors))), 9)

        weight = PLAIN_WEIGHT if plain else min(WEIGHTS, key=loss)
        intervals = Intervals.fit(panel, [panel.floor] if plain else edges)
        levels = _averages(logs, weight)[:, origins].reshape(-1, 1)
        which = intervals.index(10 ** (levels[:, 0] + 1e-9))
        return cls(weight, intervals, future.reshape(-1, horizon) - levels, which)

    def forecast(self, panel: Panel, horizon: int = 7, draws: int = 200, seed: int = 0) -> Forecast:
        """Each path follows the errors of one training forecast, as far as those are known."""
        n_steps, rng = steps_needed(panel, horizon, draws), np.random.default_rng(seed)
        if n_steps > self.errors.shape[1]:
            raise InputError(f"This average was fitted for {self.errors.shape[1]} periods ahead.")
        levels = _averages(log_sizes(panel.matrix(), panel.floor), self.weight)[:, -1]
        which = self.intervals.index(10 ** (levels + 1e-9))
        logs = np.empty((panel.n_series, n_steps, draws))
        for interval in np.unique(which):
            pool, rows = self.errors[self.which == interval], which == interval
            pool = self.errors if np.isnan(pool).all(axis=0).any() else pool
            donors = rng.integers(len(pool), size=(rows.sum(), draws))
            for ahead, errors in enumerate(pool.T[:n_steps]):
                drawn, known = errors[donors], errors[~np.isnan(errors)]
                drawn[np.isnan(drawn)] = rng.choice(known, np.isnan(drawn).sum())
                logs[rows, ahead] = levels[rows, None] + drawn
        sizes = np.exp(np.log(10) * logs[:, -horizon:])
        sizes = np.rint(sizes / panel.grain) * panel.grain if panel.grain else sizes
        sizes[sizes < panel.floor * (1 - 1e-9)] = 0
        return Forecast(panel, sizes, sizes)


def log_sizes(sizes: np.ndarray, floor: float) -> np.ndarray:
    """log10 max(x, floor), the quantity that forecasts are scored on."""
    return np.log10(np.maximum(sizes, floor))


def _averages(logs: Floats, weight: float) -> Floats:
    """The mean of each row up to each column, with weights that shrink by 1 − `weight` a period."""
    averages, level, total = np.empty_like(logs), np.zeros(len(logs)), 0.0
    for period, column in enumerate(logs.T):
        if not np.isnan(column).any():
            total = 1 + (1 - weight) * total
            level += (column - level) / total
        averages[:, period] = level
    return averages
