"""Plain forecasts, which a model has to beat to earn its place."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from .._arrays import Floats
from .._seeds import Seed, whole_seed
from ..errors import InputError
from ..panel import Panel
from .forecast import Forecast, steps_needed
from .growth_model import GrowthModel

WEIGHTS = (0.1, 0.2, 0.3, 0.5, 0.7, 1.0)
RECALL = 100  # usable periods
MOST_SERIES = 5000
LIKE_SIZE = 1 / 4  # errors come from this share of the training forecasts, the nearest in size


class Gibrat(GrowthModel):
    """The paper's model with one pool of growth rates for all sizes."""

    @classmethod
    def fit(cls, panel: Panel, edges: object = None) -> Self:  # type: ignore[override]
        """As `GrowthModel.fit`, with one interval whatever `edges` are given."""
        return super().fit(panel, [panel.floor])


def own_curve(past: Panel, n_periods: int, rng: np.random.Generator) -> Floats:
    """Every size, of any series in any period, is a fresh draw from the past sizes."""
    return rng.choice(past.sizes, (past.n_series, n_periods))


@dataclass(frozen=True, eq=False, repr=False)
class MovingAverage:
    """A moving average of log size, plus the errors that it made in training at like sizes.

    The errors carry the data's drift, skew and spread. The weight is the one with the least
    absolute error, about its median, at the horizon.
    """

    logs: Floats  # training series × usable periods

    @classmethod
    def fit(cls, panel: Panel) -> MovingAverage:
        """Keep the recent past of the persistent series, or of all where none is persistent."""
        persistent = panel.persistent()
        logs = _recent_logs(persistent if persistent.n_series else panel)
        return cls(logs[:: 1 + len(logs) // MOST_SERIES])

    def forecast(
        self, panel: Panel, horizon: int = 7, draws: int = 200, seed: Seed = 0
    ) -> Forecast:
        """Each path follows the errors of one training forecast."""
        n_steps = steps_needed(panel, horizon, draws)
        if n_steps >= self.logs.shape[1]:
            raise InputError(f"A moving average needs over {n_steps} periods to learn its errors.")
        starts = self.logs[:, :-n_steps]

        def loss(weight: float) -> float:
            errors = self.logs[:, n_steps:] - _averages(starts, weight)
            return round(float(np.mean(np.abs(errors - np.median(errors)))), 9)

        weight = min(WEIGHTS, key=loss)
        levels = _averages(starts, weight).ravel()
        futures = np.lib.stride_tricks.sliding_window_view(self.logs[:, 1:], n_steps, axis=1)
        order = np.argsort(levels)
        errors = (futures.reshape(-1, n_steps) - levels[:, None])[order, -horizon:]

        now = _averages(_recent_logs(panel), weight)[:, -1]
        width = max(1, int(LIKE_SIZE * len(order)))
        first = np.clip(np.searchsorted(levels[order], now) - width // 2, 0, len(order) - width)
        rng = np.random.default_rng(whole_seed(seed))
        chosen = first[:, None] + rng.integers(width, size=(len(now), draws))
        sizes = np.exp(now[:, None, None] + errors[chosen]).transpose(0, 2, 1)
        sizes = np.rint(sizes / panel.grain) * panel.grain if panel.grain else sizes
        sizes[sizes < panel.floor * (1 - 1e-9)] = 0
        return Forecast(panel, sizes, sizes)


def _recent_logs(panel: Panel) -> Floats:
    return np.log(np.maximum(panel.matrix()[:, ~panel.missing][:, -RECALL:], panel.floor))


def _averages(logs: Floats, weight: float) -> Floats:
    """Each row's moving average up to each column."""
    # `ewm` is linear, so one call on the identity serves any number of series.
    return logs @ pd.DataFrame(np.eye(logs.shape[1])).ewm(alpha=weight).mean().to_numpy().T
