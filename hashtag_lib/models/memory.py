"""Forecasts by analogue paths: what followed, the other times that a series looked like this."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from .._arrays import Floats, checked_numbers
from .._seeds import Seed, whole_seed
from ..errors import InputError
from ..panel import Panel, require_panel
from ..stats.shared_growth import shared_growth
from ._analogues import SILENCE, Analogues, Past
from .common_factor import FURTHEST, draw_factor
from .forecast import Forecast, steps_needed
from .growth_model import PAPER_SERIES
from .process import require_affordable, require_moves

CELLS_AT_ONCE = 2_000_000
MOST_STEPS = 10**9  # of a simulation, summed over the series: about a minute


@dataclass(frozen=True, eq=False, repr=False)
class MemoryModel:
    """Each series goes on as one of its analogues did: a series that was once in a like state.

    A state is a series' usual level, its trend, its scatter, its recent share of presence and
    whether it is present now. The analogue's whole path is copied, silences included, relative to
    the usual level. Nothing compounds, so rare events keep the frequency that they had. What all
    series share is taken out first, and forecast apart. The model has no long-run law.

    Examples
    --------
    >>> panel = Panel.from_matrix([[10] * 8, [500] * 8], ["small", "large"])
    >>> MemoryModel.fit(panel).forecast(panel, horizon=2, draws=3).draws[1]
    array([[500., 500., 500.],
           [500., 500., 500.]])
    """

    panel: Panel
    growth: Floats  # the shared growth in each fitted period, in natural logs; NaN if unknown
    _analogues: Analogues

    @classmethod
    def fit(cls, panel: Panel) -> MemoryModel:
        """Collect the analogues.

        Parameters
        ----------
        panel
            All series, silent periods included. From persistent ones alone it learns no silence.
        """
        require_panel(panel)
        require_moves(panel.steps)
        growth, usable = shared_growth(panel), np.flatnonzero(~panel.missing)
        past = Past.of(panel, growth, panel.floor, len(usable))
        return cls(panel, growth, Analogues.collect(past, usable))

    def forecast(
        self, panel: Panel, horizon: int = 7, draws: int = 200, seed: Seed = 0
    ) -> Forecast:
        """Draw the future of each series, silent or not.

        Parameters
        ----------
        panel
            The past of the series to forecast, which need not be those that were fitted.
        horizon, draws, seed
            The periods ahead, the paths for each series, and the source of randomness.

        Returns
        -------
        Forecast
            Within one draw, all series share one path of the common factor.
        """
        n_steps = steps_needed(panel, horizon, draws, self.panel.floor)
        rng, growth = np.random.default_rng(whole_seed(seed)), self._shared_growth(panel)
        shared = draw_factor(growth, panel, n_steps, draws, rng)
        past = Past.of(panel, growth, self.panel.floor)
        sizes = self._run(past, shared, horizon, rng).transpose(0, 2, 1)
        return Forecast(panel, sizes, sizes)

    def simulate(
        self,
        n_series: int = PAPER_SERIES,
        n_steps: int = 1000,
        seed: Seed = 0,
        *,
        start: ArrayLike | None = None,
        keep_last: int | None = None,
    ) -> Floats:
        """Continue series drawn at random from the fitted ones, with the common factor held still.

        Small biases add up as paths are joined, so a long run says nothing of the data's long run.

        Parameters
        ----------
        n_series, n_steps, seed
            How many series, for how many periods, and the source of randomness.
        start
            One size for all, or one for each series, which then sets their number; 0 is silent.
            Each takes the past of the fitted series that ended nearest to it, scaled to end there.
        keep_last
            How many periods of each path to return.

        Returns
        -------
        ndarray
            The final sizes, 0 for silent, or with `keep_last` a row for each series.
        """
        n_series = np.size(start) if start is not None and np.ndim(start) else int(n_series)
        n_steps, kept = int(n_steps), 1 if keep_last is None else int(keep_last)
        require_affordable(n_series, n_steps, kept)
        if n_series * n_steps > MOST_STEPS:
            raise InputError(f"n_series × n_steps is over the limit of {MOST_STEPS:,}.")
        rng = np.random.default_rng(whole_seed(seed))
        fitted = Past.of(self.panel, self.growth, self.panel.floor)
        past = fitted.where(rng.integers(self.panel.n_series, size=n_series))
        if start is not None:
            sizes = np.broadcast_to(checked_numbers(start, "start"), n_series)
            ends = np.log(np.maximum(sizes / self.panel.floor, np.exp(SILENCE)))
            # A second, random coordinate chooses among series that ended at the same size.
            tree = KDTree(np.c_[fitted.logs[:, -1], rng.random(self.panel.n_series) / 10])
            past = fitted.where(tree.query(np.c_[ends, rng.random(n_series) / 10])[1])
            past.logs[:] += (ends - past.logs[:, -1])[:, None] * (past.logs > SILENCE)
        paths = self._run(past, np.zeros((1, n_steps)), kept, rng)[:, 0]
        return paths[:, 0] if keep_last is None else paths

    def __repr__(self) -> str:
        count, length = len(self._analogues.cells), self._analogues.carry.shape[1]
        return f"MemoryModel: {count:,} analogue paths of length {length}"

    def _shared_growth(self, panel: Panel) -> Floats:
        """The shared growth in the periods of `panel`, which may hold too few series to show it.

        That of the fit comes first wherever `panel` is a part of the fitted data.
        """
        part = self.panel.select(panel.names.get_indexer(self.panel.names) >= 0)
        table = pd.DataFrame({"growth": self.growth, "volume": part.volume}, self.panel.periods)
        fitted, volume = table.reindex(panel.periods).to_numpy().T
        first = np.flatnonzero(~panel.missing)[-FURTHEST - 1 :][0]  # earlier growth is not used
        own = np.r_[np.full(first, np.nan), shared_growth(panel.between(first, len(volume)))]
        return np.where(np.isclose(volume, panel.volume, atol=0) | np.isnan(own), fitted, own)

    def _run(self, past: Past, shared: Floats, keep: int, rng: np.random.Generator) -> Floats:
        """Sizes as series × draws × the last `keep` steps, given draws × steps of the factor."""
        draws, floor, grain = len(shared), self.panel.floor, self.panel.grain
        sizes = np.empty((len(past.logs), draws, keep))
        at_once = max(1, CELLS_AT_ONCE // shared.size)
        for first in range(0, len(sizes), at_once):
            rows = slice(first, first + at_once)
            logs = self._analogues.extend(past.where(rows), shared, rng)[:, -keep:]
            grown = floor * np.exp(logs, dtype=float)
            grown = np.maximum(np.rint(grown / grain) * grain, floor) if grain else grown
            sizes[rows] = (grown * (logs > SILENCE)).reshape(-1, draws, keep)
        return sizes
