"""Forecasts by analogue paths: what followed, the other times that a series looked like this."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .._arrays import Flags, Floats, Ints, checked_numbers
from .._seeds import Seed, whole_seed
from ..errors import InputError
from ..panel import Panel, require_panel
from ..stats.classes import natural_cycle
from ._analogues import RECALL, SILENT, Analogues, Logs, States
from .common_factor import draw_factor, shared_growth
from .forecast import Forecast, require_like_floor, steps_needed
from .growth_model import PAPER_SERIES
from .process import require_affordable, require_moves

CELLS_AT_ONCE = 2_000_000
MOST_STEPS = 10**9  # of a simulation, summed over the series: about a minute
LARGEST_LOG = 600  # keeps sizes finite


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
    def fit(cls, panel: Panel) -> "MemoryModel":
        """Collect the analogues.

        Parameters
        ----------
        panel
            All series, silent periods included. From persistent ones alone it learns no silence.
        """
        require_panel(panel)
        require_moves(panel.steps)
        growth, usable = shared_growth(panel), np.flatnonzero(~panel.missing)
        factor = np.nancumsum(growth)[usable]
        logs, present = _own_logs(panel, usable, factor, panel.floor)
        return cls(panel, growth, Analogues.collect(logs, present, factor, usable))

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
        n_steps = steps_needed(panel, horizon, draws)
        require_like_floor(panel, self.panel.floor)
        rng, usable = np.random.default_rng(whole_seed(seed)), np.flatnonzero(~panel.missing)
        growth = self._shared_growth(panel)
        logs, present, now = self._recent(panel, growth)
        factor = now + draw_factor(growth, usable, natural_cycle(panel.step), n_steps, draws, rng)
        sizes = self._run(logs, present, now, factor, horizon, rng).transpose(0, 2, 1)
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
        n_series = int(n_series) if np.ndim(start) == 0 else np.size(start)  # type: ignore[arg-type]
        n_steps, kept = int(n_steps), 1 if keep_last is None else int(keep_last)
        require_affordable(n_series, n_steps, kept)
        if n_series * n_steps > MOST_STEPS:
            raise InputError(f"n_series × n_steps is over the limit of {MOST_STEPS:,}.")
        rng = np.random.default_rng(whole_seed(seed))
        logs, present, now = self._recent(self.panel, self.growth)
        if start is None:
            rows = rng.integers(len(logs), size=n_series)
            logs, present = logs[rows], present[rows]
        else:
            sizes = np.broadcast_to(checked_numbers(start, "start"), n_series)
            ends = (np.log(np.maximum(sizes / self.panel.floor, SILENT)) - now).astype(np.float32)
            rows = _nearest(logs[:, -1], ends, rng)
            logs, present = logs[rows] + (ends - logs[rows, -1])[:, None], present[rows]
            present[:, -1] = sizes > 0
        paths = self._run(logs, present, now, np.full((1, n_steps), now), kept, rng)[:, 0]
        return paths[:, 0] if keep_last is None else paths

    def states(self, panel: Panel) -> pd.DataFrame:
        """What the model remembers of each series at the end of `panel`.

        `level` is the slow moving geometric mean, with silence as half the floor, and `trend` the
        fast one over it. `scatter` is the mean of |log₁₀ growth|, and `presence` the recent share
        of periods present.
        """
        require_panel(panel)
        logs, present, now = self._recent(panel, self._shared_growth(panel))
        states = States.of(logs, present)
        found = {
            "level": self.panel.floor * np.exp(states.level + now),
            "trend": np.exp(states.trend),
            "scatter": states.scatter / np.log(10),
            "presence": states.presence,
        }
        return pd.DataFrame(found, panel.names, dtype=float).assign(present=states.present)

    def __repr__(self) -> str:
        count, length = len(self._analogues.next_cell), self._analogues.carry.shape[1]
        return f"MemoryModel: {count:,} analogue paths of length {length}"

    def _shared_growth(self, panel: Panel) -> Floats:
        """The shared growth in the periods of `panel`, which may hold too few series to show it.

        That of the fit comes first wherever `panel` is a part of the fitted data.
        """
        if panel is self.panel:
            return self.growth
        part = self.panel.select(panel.names.get_indexer(self.panel.names) >= 0)
        table = pd.DataFrame({"growth": self.growth, "volume": part.volume}, self.panel.periods)
        fitted, volume = table.reindex(panel.periods).to_numpy().T
        own = shared_growth(panel)
        return np.where(np.isclose(volume, panel.volume, atol=0) | np.isnan(own), fitted, own)

    def _recent(self, panel: Panel, growth: Floats) -> tuple[Logs, Flags, float]:
        """The periods that states look back over, and the common factor in the last of them."""
        recent = np.flatnonzero(~panel.missing)[-RECALL:]
        factor = np.nancumsum(growth)[recent]
        return *_own_logs(panel, recent, factor, self.panel.floor), float(factor[-1])

    def _run(
        self,
        logs: Logs,
        present: Flags,
        now: float,
        factor: Floats,
        keep_last: int,
        rng: np.random.Generator,
    ) -> Floats:
        """Sizes as series × draws × the last periods, given draws × steps of `factor`."""
        (draws, n_steps), floor, grain = factor.shape, self.panel.floor, self.panel.grain
        sizes = np.empty((len(logs), draws, keep_last))
        at_once = max(1, CELLS_AT_ONCE // (draws * n_steps))
        for first in range(0, len(logs), at_once):
            rows = slice(first, first + at_once)
            paths, flags = self._analogues.extend(
                logs[rows], present[rows], now, n_steps, draws, rng
            )
            paths = paths.reshape(-1, draws, n_steps)[..., -keep_last:] + factor[:, -keep_last:]
            # The analogue alone decides silence, so a series that is present stays at the floor.
            grown = floor * np.exp(paths.clip(0, LARGEST_LOG))
            grown = np.maximum(np.rint(grown / grain) * grain, floor) if grain else grown
            sizes[rows] = grown * flags.reshape(-1, draws, n_steps)[..., -keep_last:]
        return sizes


def _own_logs(panel: Panel, periods: Ints, factor: Floats, floor: float) -> tuple[Logs, Flags]:
    """Log sizes over the floor, less the factor, in the last usable `periods`; and presence."""
    cells = panel.period >= periods[0]
    at = panel.series[cells], np.searchsorted(periods, panel.period[cells])
    logs = np.full((panel.n_series, len(periods)), np.log(SILENT), np.float32)
    present = np.zeros(logs.shape, bool)
    logs[at], present[at] = np.log(panel.sizes[cells] / floor), True
    logs -= factor
    return logs, present


def _nearest(values: Logs, targets: Logs, rng: np.random.Generator) -> Ints:
    """For each target, the position of the nearest value, or of any one of several equal ones."""
    order = np.argsort(values)
    ranked = values[order]
    nearest = ranked[np.searchsorted((ranked[1:] + ranked[:-1]) / 2, targets)]
    return order[rng.integers(*(np.searchsorted(ranked, nearest, s) for s in ("left", "right")))]
