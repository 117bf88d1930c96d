"""Draws of the future of each series, and the questions that they answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np
import pandas as pd

from .._arrays import Floats
from .._seeds import Seed, whole_seed
from ..errors import InputError
from ..panel import Panel, require_panel
from .process import MAX_KEPT_SIZES, Process

FAN = (0.025, 0.1, 0.25, 0.5, 0.75, 0.9, 0.975)


@dataclass(frozen=True, eq=False, repr=False)
class Forecast:
    """`draws[i, h − 1]` holds sizes of series `names[i]`, h periods after the end of `history`.

    Sizes are in the data's units, 0 is silent, and each draw is one path.

    Examples
    --------
    >>> paths = np.array([[[9, 1, 0, 5], [1, 9, 5, 5]]])  # one series, two periods, four draws
    >>> future = Forecast(Panel.from_matrix([[3, 4]], ["a"]), paths, paths)
    >>> float(future.chance_of_passing(9)["a"]), float(future.chance_of_silence()["a"])
    (0.5, 0.25)
    """

    history: Panel
    draws: Floats
    # The same paths without rebirth, so that a fall below the floor shows as 0.
    lives: Floats

    @property
    def names(self) -> pd.Index:
        return self.history.names

    @property
    def horizon(self) -> int:
        return self.draws.shape[1]

    def past(self, name: str) -> pd.Series:
        """One series' sizes, by period. A missing period is NaN."""
        chosen = np.arange(len(self.names)) == position(self.history, name)
        return pd.Series(self.history.select(chosen).matrix()[0], self.history.periods, name=name)

    def quantiles(self, name: str, levels: Sequence[float] = FAN) -> pd.DataFrame:
        """For one series, a row per period ahead and a column per level."""
        paths = self.draws[position(self.history, name)]
        ahead = pd.RangeIndex(1, self.horizon + 1, name="periods ahead")
        return pd.DataFrame(np.quantile(paths, levels, 1, method="inverted_cdf").T, ahead, levels)

    def chance_of_passing(self, size: float, within: int | None = None) -> pd.Series:
        """Each series' chance of being at or above `size` in any of the next `within` periods."""
        passed = self._first(self.draws, within).max(axis=1) >= size
        return pd.Series(passed.mean(axis=1), self.names, name=f"chance of passing {size:g}")

    def chance_of_silence(self, within: int | None = None) -> pd.Series:
        """Each series' chance of being below the floor in any of the next `within` periods."""
        fell = self._first(self.lives, within).min(axis=1) == 0
        return pd.Series(fell.mean(axis=1), self.names, name="chance of silence")

    def __repr__(self) -> str:
        n_series, horizon, draws = self.draws.shape
        return (
            f"Forecast from {self.history.label(-1)}: "
            f"{n_series:,} series × {horizon} periods × {draws:,} draws"
        )

    def _first(self, paths: Floats, within: int | None) -> Floats:
        if within is not None and not 1 <= within <= self.horizon:
            raise InputError(f"within must be from 1 to the horizon, {self.horizon}, not {within}.")
        return paths[:, :within]


def position(panel: Panel, name: str) -> int:
    """Where a series stands among the panel's names."""
    if name in panel.names:
        return int(panel.names.get_loc(name))
    near = get_close_matches(str(name), panel.names.astype(str), 1)
    hint = f" Did you mean {near[0]!r}?" if near else ""
    raise InputError(f"No series is called {name!r} from {panel.span}.{hint}")


def steps_needed(panel: Panel, horizon: int, draws: int, floor: float = 0) -> int:
    """Check a request to a model fitted at `floor`. Missing last periods add to the horizon."""
    require_panel(panel)
    if not all(isinstance(count, int | np.integer) and count >= 1 for count in (horizon, draws)):
        raise InputError(f"horizon and draws are whole numbers from 1, not {horizon} and {draws}.")
    if panel.n_series * horizon * draws > MAX_KEPT_SIZES // 2:
        raise InputError(
            f"{panel.n_series:,} series × {horizon:,} periods × {draws:,} draws is over the limit "
            f"of {MAX_KEPT_SIZES // 2:,} sizes. Select fewer series or ask for fewer draws."
        )
    last = panel.period == np.flatnonzero(~panel.missing)[-1]
    smallest = panel.sizes[last].min(initial=np.inf)
    if smallest < floor / 2:
        raise InputError(
            f"The panel ends with a size of {smallest:g}, far below the floor of {floor:g} that "
            f"the model was fitted with. Use the same units, load with floor={floor:g}, or refit."
        )
    return horizon + int(np.argmin(panel.missing[::-1]))


def run_forward(process: Process, panel: Panel, horizon: int, draws: int, seed: Seed) -> Forecast:
    """Run the paper's process from the last usable period. A silent series starts at the floor."""
    floor = process.floor * process.unit
    n_steps = steps_needed(panel, horizon, draws, floor)
    last, seed = panel.period == np.flatnonzero(~panel.missing)[-1], whole_seed(seed)
    start = np.full((panel.n_series, draws), floor)
    start[panel.series[last]] = panel.sizes[last, None]

    def paths(rebirth: bool) -> Floats:
        flat = process.simulate(start.ravel(), n_steps, seed, horizon, rebirth=rebirth)
        return flat.reshape(-1, draws, horizon).transpose(0, 2, 1)

    return Forecast(panel, paths(rebirth=True), paths(rebirth=False))
