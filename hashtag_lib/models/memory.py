"""Growth that depends on a series' own recent past, with silence and return."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .._arrays import Floats, Ints
from ..errors import InputError
from ..panel import Panel, require_panel
from ._sampler import remember
from .forecast import Forecast, columns, run_forward, steps_needed
from .growth_model import PAPER_SERIES, simulated
from .law import Law
from .process import (
    GAP,
    LEVEL,
    RUN,
    SCATTER,
    WEIGHT,
    Memory,
    Process,
    require_moves,
    unit_of,
    whole_units,
)
from .shocks import draw_shocks, measure_shocks

CLASS_MOVES = 100  # a class holds about this many moves or more
MOST_PARTS = 8  # by scatter, and again by gap
RUNS = np.array([2, 4, 7, 14, 28])
LONG_SILENCE, MOST_LONG_SILENCES = 3, 300_000
MOST_MOVES, LARGEST_CELLS = 2_000_000, 200_000
LONG_RUN = 1000
SHOCK_PATHS = 10_000
# Cuts sit just under the values that they come from, so that rounding error cannot decide a tie.
UNDER = 1e-9


@dataclass(frozen=True, eq=False, repr=False)
class MemoryModel:
    """x(t+1) = b · m · (x/m)^φ, where m is the series' moving geometric mean.

    b is drawn from the observed moves of series in the same class: those present or silent for
    about as long, with a like level m, a like scatter about it and a like gap x/m. A series falls
    silent, or stays so, as often as its class did. The paper's model has φ = 1 and classes by size.

    Growth that all series share moves every level at once, and is forecast on its own.
    """

    process: Process
    panel: Panel
    shocks: Floats  # the shared growth in each fitted period, in natural logs; NaN if unknown

    @classmethod
    def fit(cls, panel: Panel) -> "MemoryModel":
        """Fit to all the series of a panel. Given persistent ones alone, it learns no silence."""
        require_panel(panel)
        require_moves(panel.steps)
        plain = Process.of([panel.floor], [], 0, "nearest", unit_of(panel))
        shocks = measure_shocks(panel)
        states, after = _moves(panel, plain, shocks)
        with np.errstate(divide="ignore"):
            change = np.log(after) - states[:, LEVEL]
        memory, classes = _classify(states, change, plain.floor, panel.n_periods)
        pools = [
            np.exp(change[rows] - carry * states[rows, GAP])
            for rows, carry in zip(classes, memory.carry, strict=True)
        ]
        process = Process.of([panel.floor], pools, 0, "nearest", plain.unit)
        return cls(replace(process, memory=memory), panel, shocks)

    def forecast(self, panel: Panel, horizon: int = 7, draws: int = 200, seed: int = 0) -> Forecast:
        """Paths of each series, silent or not, given all of its past in `panel`.

        Each path meets shared shocks of its own, so the paths of two series do not add up.
        """
        n_steps, past = steps_needed(panel, horizon, draws), self._shocks(panel)
        states = self._last_states(panel, past)
        shocks = draw_shocks(past, panel.missing, n_steps, max(draws, SHOCK_PATHS), seed)
        return run_forward(self.process, panel, horizon, draws, seed, states=states, shocks=shocks)

    def simulate(
        self,
        n_series: int = PAPER_SERIES,
        n_steps: int = LONG_RUN,
        seed: int = 0,
        *,
        start: ArrayLike | None = None,
        keep_last: int | None = None,
    ) -> Floats:
        """The final sizes, 0 for silent, or with `keep_last` a path for each series.

        `start` is as for `GrowthModel.simulate`, and may hold 0. By default starts are drawn from
        the first fitted period. The run meets the shared shocks of the fitted periods and none
        after them, so that one as long as the fitted panel resembles it.
        """

        def as_at_first(rng: np.random.Generator, n: int) -> Floats:
            return rng.choice(next(columns(self.panel))[1], n)

        shocks = np.nan_to_num(self.shocks[None, np.argmin(self.panel.missing) + 1 :])
        return simulated(
            self.process, as_at_first, n_series, n_steps, seed, start, keep_last, shocks
        )

    def stationary(self) -> Law:
        """The law of the sizes present after a long run, since a state has too many parts to solve.

        Small biases add up over such a run, so this may be far from the fitted periods' curve.
        """
        return self._law

    @cached_property
    def _law(self) -> Law:
        sizes = self.simulate(LONG_RUN, keep_last=LONG_RUN // 2)[:, ::10]
        if not sizes.any():
            raise InputError("In the long run every series of this model is silent.")
        return Law.of(sizes[sizes > 0], self.process.unit, f"simulated to step {LONG_RUN:,}")

    def states(self, panel: Panel) -> pd.DataFrame:
        """What the model remembers of each series at the end of `panel`.

        `run` is negative for periods of silence, `level` is m, `scatter` is the mean absolute
        miss of log10 m, and `gap` is x/m. Silence counts as half the floor.
        """
        require_panel(panel)
        run, level, scatter, gap, _ = self._last_states(panel, self._shocks(panel)).T
        found = {"run": run.astype(int), "level": np.exp(level) * self.process.unit}
        return pd.DataFrame(
            found | {"scatter": scatter / np.log(10), "gap": np.exp(gap)}, panel.names
        )

    def _shocks(self, panel: Panel) -> Floats:
        """The shared shocks in the periods of `panel`, which may hold too few series to show them.

        Those of the fit come first wherever `panel` is a part of the fitted data.
        """
        part = self.panel.select(self.panel.names.isin(panel.names))
        table = pd.DataFrame({"shock": self.shocks, "volume": part.volume}, self.panel.periods)
        fitted, volume = table.reindex(panel.periods).to_numpy().T
        own = measure_shocks(panel)
        return np.where(np.isclose(volume, panel.volume, atol=0) | np.isnan(own), fitted, own)

    def _last_states(self, panel: Panel, shocks: Floats) -> Floats:
        [(_, _, states)] = deque(_replay(panel, self.process, shocks), maxlen=1)
        return states

    def __repr__(self) -> str:
        pools = self.process.pools
        return f"MemoryModel: {sum(map(len, pools)):,} moves in {len(pools):,} classes"


def _replay(panel: Panel, process: Process, shocks: Floats) -> Iterator[tuple[int, Floats, Floats]]:
    """Each usable period, its sizes in units, and the states after it, which change in place."""
    states = np.zeros((panel.n_series, WEIGHT + 1))
    for period, sizes in columns(panel):
        units = whole_units(sizes, process.unit)
        states[:, LEVEL] += np.nan_to_num(shocks[period])
        remember(states, units, process.floor)
        yield period, units, states


def _moves(panel: Panel, process: Process, shocks: Floats) -> tuple[Floats, Floats]:
    """For each move between adjacent periods: the state, after the shared shock, and the size."""
    # Of the long silences and small sizes that fill a large panel, an even share says as much.
    n_cells = len(panel.sizes)
    silent_stride = 1 + (panel.n_series * panel.n_periods - n_cells) // MOST_LONG_SILENCES
    stride = 1 + n_cells // MOST_MOVES
    large = np.log(np.quantile(panel.sizes, max(0, 1 - LARGEST_CELLS / n_cells)) / process.unit)
    turn = np.random.default_rng(0).integers(2**30, size=panel.n_series)
    found, chosen, before = [], np.empty(0, int), np.empty(0)
    for period, sizes, states in _replay(panel, process, shocks):
        if period and not panel.missing[period - 1]:
            before[LEVEL] += np.nan_to_num(shocks[period])
            found.append((before, sizes[chosen]))
        strides = np.where(states[:, RUN] > -LONG_SILENCE, stride, silent_stride)
        strides[(states[:, LEVEL] > large) & (states[:, RUN] > 0)] = 1
        chosen = np.flatnonzero((turn + period) % strides == 0)
        before = states[chosen, :WEIGHT].T.copy()
    # Each feature is stored in one piece, because classes are cut a feature at a time.
    features, after = (np.hstack(parts) for parts in zip(*found, strict=True))
    return features.T, after


def _classify(
    states: Floats, change: Floats, floor: float, n_periods: int
) -> tuple[Memory, list[Ints]]:
    """The tree of classes, and the moves in each. `change` is the next log size less the level."""
    groups: list[Ints] = [np.arange(len(states))]
    cuts, carry = [], np.ones(1)
    for feature in RUN, LEVEL, SCATTER, GAP:
        if feature == SCATTER:
            carry = np.array([_carry(states[rows, GAP], change[rows]) for rows in groups])
        parts, counts = [], []
        for rows in groups:
            values = states[rows, feature]
            found = _cuts(feature, np.sort(values), floor, n_periods)
            side = np.searchsorted(found, values, side="right")
            parts += [rows[side == k] for k in range(len(found) + 1)]
            counts.append(len(found) + 1)
            cuts.append(np.append(found, np.inf))
        groups, carry = parts, np.repeat(carry, counts)
    first = np.cumsum([0, *map(len, cuts)])[:-1]
    return Memory(np.concatenate(cuts), first, carry), groups


def _cuts(feature: int, values: Floats, floor: float, n_periods: int) -> Floats:
    """Where to divide a group, given its sorted values of one feature."""
    if feature == RUN:
        # A run of over half the panel is seen in too few periods to tell it from their shocks.
        runs, silent = RUNS[n_periods / 2 >= RUNS], np.searchsorted(values, 0)
        return np.r_[
            _well_spaced(1 - runs[::-1], values[:silent], CLASS_MOVES),
            [0] if 0 < silent < len(values) else [],
            _well_spaced(runs, values[silent:], 8 * CLASS_MOVES),
        ]
    if feature == LEVEL:
        doublings = np.arange(np.log(floor), values[-1], np.log(2))
        return _well_spaced(doublings, values, CLASS_MOVES)
    room = len(values) / CLASS_MOVES
    parts = int(np.clip(np.sqrt(room) if feature == SCATTER else room, 1, MOST_PARTS))
    return _well_spaced(values[len(values) * np.arange(1, parts) // parts], values, CLASS_MOVES / 2)


def _well_spaced(candidates: np.ndarray, values: Floats, least: float) -> Floats:
    """The cuts that leave at least `least` of the sorted values in each part."""
    kept, used = [], 0
    for cut in candidates - UNDER:
        under = int(np.searchsorted(values, cut))
        if min(under - used, len(values) - under) >= least:
            kept.append(cut)
            used = under
    return np.array(kept)


def _carry(gap: Floats, change: Floats) -> float:
    """φ by least squares, held within [0, 1] so that a gap can neither grow nor change sign."""
    present = np.isfinite(change)
    if present.sum() < 2 or np.ptp(gap[present]) < UNDER:
        return 1.0
    centred = gap[present] - gap[present].mean()
    return float(np.clip(centred @ change[present] / (centred @ centred), 0, 1))
