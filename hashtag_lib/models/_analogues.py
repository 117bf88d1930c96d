"""Describe a series by its recent past, find past series that looked alike, and replay them.

Everything here works on log sizes, in units of the floor and with the common factor taken out.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.spatial import KDTree

from .._arrays import Flags, Floats, Ints
from ..panel import Panel

Logs = NDArray[np.float32]

SILENT = 0.5  # a silent period counts as this share of the floor
RECALL = 24  # the periods that a state looks back over
SLOW, FAST = 0.2, 0.6  # the share of its past that each moving average forgets in a period
LEAST_SCATTER = 0.05
NEIGHBOURS = 300
ROUGHLY = 0.5  # a match may be this share further than the nearest, which is much faster
MOST_ALIKE = 40_000  # beyond this many states of like level, a random share says as much
# What a unit of each coordinate counts for: level, trend, scatter, presence, present now.
WEIGHTS = np.array([3, 4, 1, 4, 1])
BLUR = 0.1  # added to coordinates at random, so that equal states do not all get the same matches


class Past(NamedTuple):
    """Series × usable periods, and the log common factor that was taken out of each period."""

    logs: Logs
    present: Flags
    factor: Floats

    @classmethod
    def of(cls, panel: Panel, growth: Floats, floor: float, last: int = RECALL) -> "Past":
        """The `last` usable periods of a panel, whose shared growth is `growth`."""
        periods = np.flatnonzero(~panel.missing)[-last:]
        cells, factor = panel.period >= periods[0], np.nancumsum(growth)[periods]
        at = panel.series[cells], np.searchsorted(periods, panel.period[cells])
        logs = np.full((panel.n_series, len(periods)), np.log(SILENT), np.float32)
        present = np.zeros(logs.shape, bool)
        logs[at], present[at] = np.log(panel.sizes[cells] / floor), True
        return cls(logs - factor.astype(np.float32), present, factor)

    def where(self, rows: slice | np.ndarray, periods: slice = slice(None)) -> "Past":
        return Past(self.logs[rows, periods], self.present[rows, periods], self.factor[periods])


class States(NamedTuple):
    """What is remembered of each series."""

    level: Logs  # the slow moving average
    trend: Logs  # the fast moving average less the slow
    gap: Logs  # the last value less the fast average
    scatter: Logs  # the slow average of the absolute growth
    presence: Logs  # the slow average of being present
    present: Flags
    height: Logs  # the level above silence, on a scale that gives most room to small sizes

    @classmethod
    def of(cls, past: Past, recall: int = RECALL) -> "States":
        """The state of each series after the last `recall` periods of its past."""
        logs, present, factor = past.where(slice(None), slice(-recall, None))
        # All silence counts as today's, or a silent series would seem to move against the factor.
        silence = np.float32(np.log(SILENT) - factor[-1])
        logs = np.where(present, logs, silence)
        level, fast = _average(logs, SLOW), _average(logs, FAST)
        scatter, presence = _average(np.abs(np.diff(logs)), SLOW), _average(present, SLOW)
        gap, height = logs[:, -1] - fast, np.log1p(np.maximum(level - silence, 0))
        return cls(level, fast - level, gap, scatter, presence, present[:, -1], height)

    def where(self, chosen: Flags | Ints) -> "States":
        return States._make(column[chosen] for column in self)

    def points(self, rng: Generator) -> Floats:
        """Coordinates in which near means alike."""
        scatter = np.log(self.scatter + LEAST_SCATTER)
        points = np.column_stack([self.height, self.trend, scatter, self.presence, self.present])
        return points * WEIGHTS + rng.normal(0, BLUR, points.shape)

    @property
    def swing(self) -> Logs:
        """How far the series may be expected to move. Silence hides its scatter, so it adds."""
        return self.scatter + LEAST_SCATTER + 2 * (1 - self.presence)


@dataclass(frozen=True, eq=False)
class Analogues:
    """Past states, each with the path that followed it.

    States are matched over pasts of one length, `span`. Over a longer past a steady rise shows a
    larger trend, and a silence is longer than any analogue's, so neither would meet its like.
    """

    past: Past
    span: int
    next_cell: Ints  # per analogue, where its path starts in the flattened past
    states: States
    carry: Logs  # 2 × path length: the shares of the trend and of the gap that are left
    powers: Logs  # the log size of later swings, per log `swing` and per `height`
    centres: KDTree  # a sample of the states, which stand in for those near them
    neighbours: Ints  # per centre, the analogues nearest to it

    @classmethod
    def collect(cls, past: Past, usable: Ints) -> "Analogues":
        """Every state that a whole path follows. `usable` gives each column's period."""
        logs, present, _ = past
        rng, n_periods = np.random.default_rng(0), logs.shape[1]
        length = min(n_periods // 2, max(7, n_periods // 4))
        span = min(RECALL, (n_periods - length) // 2 + 1)
        origins = np.arange(span - 1, n_periods - length)
        # A path may step over a few missing periods, but not over a long break.
        reach = usable[origins + length] - usable[origins]
        origins = origins[reach <= max(2 * length - 1, reach.min())]
        first_seen, found = present.argmax(axis=1), []
        for origin in origins:
            # A series not yet seen is in the panel only because it is going to appear.
            rows = np.flatnonzero(first_seen <= origin)
            recent = past.where(rows, slice(max(0, origin + 1 - RECALL), origin + 1))
            states = States.of(recent)
            band = np.rint(2 * (states.level - states.level.min())).astype(int)
            kept = rng.random(len(rows)) * np.bincount(band)[band] < MOST_ALIKE / len(origins)
            points = States.of(recent.where(kept), span).points(rng)
            found.append((rows[kept] * n_periods + origin + 1, points, *states.where(kept)))
        next_cell, points, *columns = map(np.concatenate, zip(*found, strict=True))
        states = States(*columns)

        count = min(NEIGHBOURS, max(len(points) // 10, 30), len(points))
        centres = points[rng.permutation(len(points))[:: max(count // 3, 1)]]
        tree = KDTree(points, leafsize=64, balanced_tree=False, compact_nodes=False)
        neighbours = tree.query(centres, count, eps=ROUGHLY)[1].reshape(len(centres), count)
        carry, powers = _what_carries_on(logs.ravel(), next_cell, states, length)
        return cls(past, span, next_cell, states, carry, powers, KDTree(centres), neighbours)

    def extend(self, past: Past, n_steps: int, draws: int, rng: Generator) -> tuple[Logs, Flags]:
        """The next `n_steps` of each row, `draws` times over, as paths joined end to end."""
        paths, flags, length = [], [], self.carry.shape[1]
        for done in range(0, n_steps, length):
            ahead = np.arange(min(length, n_steps - done))
            points = States.of(past, self.span).points(rng)
            centre = self.centres.query(points, eps=ROUGHLY)[1]
            # The first stretch starts from one past for each series; later ones, from each draw's.
            row = np.repeat(np.arange(len(points)), 1 if done else draws)
            picks = rng.integers(self.neighbours.shape[1], size=len(row))
            chosen = self.neighbours[centre[row], picks]
            own, other = States.of(past).where(row), self.states.where(chosen)
            cells = self.next_cell[chosen, None] + ahead
            swings = self.past.logs.take(cells) - self._expected(other, ahead)
            ratio, taller = own.swing / other.swing, own.height - other.height
            scale = ratio ** self.powers[0] * np.exp(self.powers[1] * taller)
            # However little scatter says in general, a far calmer series must not get wild swings.
            scale = np.minimum(scale, 1.5 * ratio)
            paths.append(self._expected(own, ahead) + swings * scale[:, None])
            flags.append(self.past.present.take(cells))
            if done + length < n_steps:
                logs, present, factor = past.where(row, slice(-RECALL, None))
                past = Past(np.c_[logs, paths[-1]], np.c_[present, flags[-1]], factor)
        return np.hstack(paths), np.hstack(flags)

    def _expected(self, states: States, ahead: Ints) -> Logs:
        carried = np.column_stack([states.trend, states.gap]) @ self.carry[:, ahead]
        return states.level[:, None] + carried


def _average(values: Logs | Flags, forgets: float) -> Logs:
    """The last value of each row's `ewm(alpha=forgets).mean()`, as one product."""
    weights = (1 - forgets) ** np.arange(values.shape[1], dtype=np.float32)[::-1]
    return values @ (weights / weights.sum())


def _what_carries_on(logs: Logs, next_cell: Ints, states: States, length: int) -> tuple[Logs, Logs]:
    """The `carry` and the `powers` of `Analogues`, by least squares over the most regular series.

    They are bounded, and the shares never rise, so that nothing feeds on itself. The first power is
    near 0 where series of one size differ in scatter only by chance.
    """
    regular = np.flatnonzero(states.presence >= states.presence.max() - 1e-3)
    regular = regular[:: 1 + len(regular) * length // 1_000_000]
    states = states.where(regular)
    moves = logs[next_cell[regular, None] + np.arange(length)] - states.level[:, None]
    causes = np.column_stack([states.trend, states.gap, np.ones(len(regular), np.float32)])
    slopes = np.linalg.lstsq(causes, moves, rcond=1e-4)[0][:2]
    carry = np.minimum.accumulate(slopes.clip(0, 1), axis=1)

    swings = np.abs(moves - causes[:, :2] @ carry).mean(axis=1) + LEAST_SCATTER
    causes[:, 0], causes[:, 1] = np.log(states.swing), states.height
    powers = np.linalg.lstsq(causes, np.log(swings), rcond=1e-4)[0][:2]
    return carry, np.clip(powers, [0, -2], [1, 0], dtype=np.float32)
