"""The stationary law: the distribution that the process settles to, solved and not simulated.

The process is a Markov chain. Let Q hold its chances of moving between sizes, rebirths apart, and
let r(λ) be the distribution of a reborn series. One life spends the time

    r(λ)(I + Q + Q² + …) = r(λ)(I − Q)⁻¹

at each size. The long run is one life after another, so this is the law, once scaled to sum to 1.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lu_factor, lu_solve
from scipy.special import gammainc

from .._arrays import Floats
from ..errors import InputError
from ..stats.distribution import Distribution
from ..status import Status
from ._transitions import cells_for, rebirth_cells, too_slow_for_cells, transition_matrix
from .moments import moment_root
from .process import Process

STEEPEST = 50.0  # stands for α where the largest series never grow
LEAK = 1e-12  # a trace of forced rebirth keeps I − Q invertible where no series ever falls


def stationary_law(process: Process, largest: float = 0) -> Distribution:
    """The stationary law of `process`, in detail up to well past `largest` units.

    Examples
    --------
    A life visits 1 once, and 2 and 4 twice each on average.

    >>> stationary_law(Process.of([1, 4], [[2], [0.5, 0.1]], lam=0)).ccdf([1, 2, 4]).round(6)
    array([1. , 0.8, 0.4])
    """
    return Chain.of(process, largest).law(process.lam)


@dataclass(frozen=True, eq=False)
class Chain:
    """I − Q, factorised. It does not involve λ, so it serves every λ. Sizes are in whole units."""

    process: Process
    largest: float
    cells: Floats  # their lower edges
    alpha: float  # Eq. 14's root in the last interval, which holds beyond the last cell
    factors: tuple[Floats, np.ndarray]

    @classmethod
    def of(cls, process: Process, largest: float = 0) -> Chain:
        if not process.has_stationary_law:
            raise InputError(
                "The largest series do not shrink on average, so the model has no stationary law."
            )
        cells = cells_for(process, largest)
        alpha = float(np.fmin(moment_root(process.pools[-1]), STEEPEST))
        q = transition_matrix(process, cells, alpha) * (1 - LEAK)
        return cls(process, largest, cells, alpha, lu_factor(np.eye(len(cells)) - q.T))

    def curves(self, lams: ArrayLike) -> Floats:
        """The stationary P(X ≥ cell), with a row for each λ."""
        reborn_above = gammainc(self.cells, np.expand_dims(lams, -1))  # P(Poisson(λ) ≥ cell)
        reborn_above[..., 0] = 1  # the floor takes all that would be below it
        reborn = -np.diff(reborn_above, append=0)
        visits = np.maximum(lu_solve(self.factors, reborn.T).T, 0)
        above = np.cumsum(visits[..., ::-1], axis=-1)[..., ::-1]
        return above / above[..., :1]

    def law(self, lam: float) -> Distribution:
        """The stationary law for one λ, on finer cells if these would blur its rebirths."""
        if not np.isin(rebirth_cells(self.process.floor, lam), self.cells).all():
            return stationary_law(replace(self.process, lam=lam), self.largest)
        status = Status.TOO_SLOW if too_slow_for_cells(self.process) else Status.OK
        return Distribution(self.cells, self.curves(lam), self.process.unit, self.alpha, status)
