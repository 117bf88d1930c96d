"""Describe a series by its recent past, find past series that looked alike, and replay them.

Sizes are logs, in units of the floor. A series feels the common factor in proportion to its share
of presence, since a silent period shows none of it. Taken out of a rare series in full, the factor
would turn a stray count in a thin period into a burst.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.spatial import KDTree

from .._arrays import Flags, Floats, Ints
from ..panel import Panel

Logs = NDArray[np.float32]

SILENCE = np.float32(np.log(0.5))  # a silent period counts as half the floor
LARGEST_LOG = 600  # keeps sizes finite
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
    """Series × usable periods, and the log common factor of each period."""

    logs: Logs
    factor: Logs

    @classmethod
    def of(cls, panel: Panel, growth: Floats, floor: float, last: int = RECALL) -> Past:
        """The `last` usable periods of a panel, whose shared growth is `growth`."""
        periods = np.flatnonzero(~panel.missing)[-last:]
        cells = panel.period >= periods[0]
        at = panel.series[cells], np.searchsorted(periods, panel.period[cells])
        logs = np.full((panel.n_series, len(periods)), SILENCE)
        logs[at] = np.log(panel.sizes[cells] / floor)
        return cls(logs, np.nancumsum(growth)[periods].astype(np.float32))

    def where(self, rows: slice | np.ndarray, periods: slice = slice(None)) -> Past:
        return Past(self.logs[rows, periods], self.factor[periods])


class States(NamedTuple):
    """What is remembered of each series, as if the common factor had always been as it is now."""

    level: Logs  # the slow moving average
    lead: Logs  # two columns: the trend (the fast average less the slow), and the last value's gap
    scatter: Logs  # the slow average of the absolute growth
    presence: Logs  # the slow average of being present
    present: Flags
    height: Logs  # the level above silence, on a scale that gives most room to small sizes
    swing: Logs  # how far it may be expected to move; silence hides its scatter, so it adds

    @classmethod
    def of(cls, past: Past, recall: int = RECALL) -> States:
        """The state of each series after the last `recall` periods of its past."""
        logs, factor = past.where(slice(None), slice(-recall, None))
        present = logs > SILENCE
        presence = _average(present, SLOW)
        height = np.log1p(np.maximum(_average(logs, SLOW) - SILENCE, 0))
        logs = logs - np.outer(presence, factor - factor[-1])
        level, fast = _average(logs, SLOW), _average(logs, FAST)
        lead = np.column_stack([fast - level, logs[:, -1] - fast])
        scatter = _average(np.abs(np.diff(logs)), SLOW) + LEAST_SCATTER
        swing = scatter + 2 * (1 - presence)
        return cls(level, lead, scatter, presence, present[:, -1], height, swing)

    def where(self, chosen: Flags | Ints) -> States:
        return States._make(column[chosen] for column in self)

    def points(self, rng: Generator) -> Floats:
        """Coordinates in which near means alike."""
        trend, scatter = self.lead[:, 0], np.log(self.scatter)
        points = np.column_stack([self.height, trend, scatter, self.presence, self.present])
        return points * WEIGHTS + rng.normal(0, BLUR, points.shape)


@dataclass(frozen=True, eq=False)
class Analogues:
    """Past states, each with the path that followed it.

    States are matched over pasts of one length, `span`. Over a longer past a steady rise shows a
    larger trend, and a silence is longer than any analogue's, so neither would meet its like.
    """

    past: Past
    span: int
    cells: Ints  # per analogue, the row and the column of its state
    states: States
    carry: Logs  # 2 × path length: the shares of the trend and of the gap that are left
    powers: Logs  # the log size of later swings, per log `swing` and per `height`
    centres: KDTree  # a sample of the states, which stand in for those near them
    neighbours: Ints  # per centre, the analogues nearest to it

    @classmethod
    def collect(cls, past: Past, usable: Ints) -> Analogues:
        """Every state that a whole path follows. `usable` gives each column's period."""
        rng, n_periods = np.random.default_rng(0), len(usable)
        length = min(n_periods // 2, max(7, n_periods // 4))
        span = min(RECALL, 2 * (n_periods - length) // 3 + 1)
        origins = np.arange(span - 1, n_periods - length)
        # A path may step over a few missing periods, but not over a long break.
        reach = usable[origins + length] - usable[origins]
        origins = origins[reach <= max(2 * length - 1, int(reach.min()))]
        first_seen, found = np.argmax(past.logs > SILENCE, axis=1), []
        for origin in origins:
            # A series not yet seen is in the panel only because it is going to appear.
            rows = np.flatnonzero(first_seen <= origin)
            recent = past.where(rows, slice(max(0, origin + 1 - RECALL), origin + 1))
            states = States.of(recent)
            band = np.rint(2 * (states.level - states.level.min())).astype(int)
            kept = rng.random(len(rows)) * np.bincount(band)[band] < MOST_ALIKE / len(origins)
            points = States.of(recent.where(kept), span).points(rng)
            cells = np.column_stack([rows[kept], np.full(len(points), origin)])
            found.append((cells, points, *states.where(kept)))
        cells, points, *columns = map(np.concatenate, zip(*found, strict=True))
        states = States(*columns)

        count = min(NEIGHBOURS, max(len(points) // 10, 30), len(points))
        centres = points[rng.permutation(len(points))[:: max(count // 3, 1)]]
        tree = KDTree(points, leafsize=64, balanced_tree=False, compact_nodes=False)
        neighbours = tree.query(centres, count, eps=ROUGHLY)[1].reshape(len(centres), count)
        carry, powers = _what_carries_on(past, cells, states, length)
        return cls(past, span, cells, states, carry, powers, KDTree(centres), neighbours)

    def extend(self, past: Past, shared: Floats, rng: Generator) -> Logs:
        """Paths joined end to end: one for each row and each draw of the factor in `shared`."""
        paths, length, (draws, n_steps) = [], self.carry.shape[1], shared.shape
        shared = np.tile(shared.astype(np.float32), (len(past.logs), 1))
        for done in range(0, n_steps, length):
            ahead = min(length, n_steps - done)
            points = States.of(past, self.span).points(rng)
            centre = self.centres.query(points, eps=ROUGHLY)[1]
            # The first stretch starts from one past for each series; later ones, from each draw's.
            row = np.repeat(np.arange(len(points)), 1 if done else draws)
            picks = rng.integers(self.neighbours.shape[1], size=len(row))
            chosen = self.neighbours[centre[row], picks]
            own, other = States.of(past).where(row), self.states.where(chosen)
            moves, present = _what_followed(self.past, self.cells[chosen], other, ahead)
            ratio, taller = own.swing / other.swing, own.height - other.height
            scale = ratio ** self.powers[0] * np.exp(self.powers[1] * taller)
            # However little scatter says in general, a far calmer series must not get wild swings.
            scale = np.minimum(scale, 1.5 * ratio)[:, None]
            carry = self.carry[:, :ahead]
            path = own.level[:, None] + own.lead @ carry + (moves - other.lead @ carry) * scale
            moved = path + own.presence[:, None] * shared[:, done : done + ahead]
            # The analogue alone decides silence, so a series that is present stays at the floor.
            paths.append(np.where(present, moved.clip(0, LARGEST_LOG), SILENCE))
            if done + length < n_steps:
                logs, factor = past.where(row, slice(-RECALL, None))
                logs = np.c_[logs, np.where(present, path.clip(0, LARGEST_LOG), SILENCE)]
                past = Past(logs, np.pad(factor, (0, ahead), "edge"))
        return np.hstack(paths)


def _average(values: Logs | Flags, forgets: float) -> Logs:
    """The last value of each row's `ewm(alpha=forgets).mean()`, as one product."""
    weights = (1 - forgets) ** np.arange(values.shape[1], dtype=np.float32)[::-1]
    return values @ (weights / weights.sum())


def _what_followed(past: Past, cells: Ints, states: States, length: int) -> tuple[Logs, Flags]:
    """The path after each state, from its level and less the factor's move, and its presence."""
    rows, origins = cells.T
    logs = sliding_window_view(past.logs[:, 1:], length, axis=1)[rows, origins]
    shared = sliding_window_view(past.factor[1:], length) - past.factor[:-length, None]
    return logs - states.level[:, None] - states.presence[:, None] * shared[origins], logs > SILENCE


def _what_carries_on(past: Past, cells: Ints, states: States, length: int) -> tuple[Logs, Logs]:
    """The `carry` and the `powers` of `Analogues`, by least squares over the most regular series.

    They are bounded, and the shares never rise, so that nothing feeds on itself. The first power is
    near 0 where series of one size differ in scatter only by chance.
    """
    regular = np.flatnonzero(states.presence >= states.presence.max() - 1e-3)
    regular = regular[:: 1 + len(regular) * length // 1_000_000]
    states = states.where(regular)
    moves, _ = _what_followed(past, cells[regular], states, length)
    causes = np.column_stack([states.lead, np.ones(len(regular), np.float32)])
    slopes = np.linalg.lstsq(causes, moves, rcond=1e-4)[0][:2]
    carry = np.minimum.accumulate(slopes.clip(0, 1), axis=1)

    swings = np.abs(moves - states.lead @ carry).mean(axis=1) + LEAST_SCATTER
    causes[:, 0], causes[:, 1] = np.log(states.swing), states.height
    powers = np.linalg.lstsq(causes, np.log(swings), rcond=1e-4)[0][:2]
    return carry, np.clip(powers, [0, -2], [1, 0], dtype=np.float32)
