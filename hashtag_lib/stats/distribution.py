"""A distribution of sizes, and two measures of how far data are from it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .._arrays import Floats, checked_numbers
from .._grain import whole_units
from .._seeds import Seed, whole_seed
from ..errors import InputError
from ..status import Status

TAIL_OBSERVATIONS = 100
MAX_SAMPLE = 50_000_000
LARGEST = 1e300


@dataclass(frozen=True, eq=False, repr=False)
class Distribution:
    """A model's sizes or a sample's: P(X ≥ x) at some points, and a power law beyond the last.

    Examples
    --------
    >>> sample = Distribution.of([1, 2, 2, 5])
    >>> sample.ccdf([2, 3])
    array([0.75, 0.25])
    >>> sample.ks([1, 1, 1, 5])
    0.5
    """

    points: Floats  # in whole units
    above: Floats  # P(X ≥ point)
    unit: float = 1.0
    alpha: float = np.inf
    status: Status = Status.OK

    @classmethod
    def of(cls, sizes: ArrayLike, unit: float = 1.0, status: Status = Status.OK) -> Distribution:
        """The distribution of a sample."""
        finite = np.minimum(np.ravel(sizes), LARGEST * min(unit, 1))
        units = np.sort(np.floor(finite / unit + 1e-9))
        distinct = units[np.diff(units, prepend=-1) > 0]
        # The curve steps down just after each size, so the next whole number is a point too.
        points = np.union1d(distinct, np.ceil(np.nextafter(distinct, np.inf)))
        return cls(points, 1 - np.searchsorted(units, points) / len(units), unit, status=status)

    def ccdf(self, x: ArrayLike) -> Floats:
        """P(X ≥ x), with x in the data's units."""
        return self._at(whole_units(x, self.unit))

    def ks(self, sizes: ArrayLike) -> float:
        """The largest gap between this P(X ≥ x) and that of `sizes` (Eq. 15), zeros apart."""
        sample = Distribution.of(_present(sizes), self.unit)
        return float(np.abs(self._at(sample.points) - sample.above).max())

    def tail_gap(self, sizes: ArrayLike, least_share: float = 0) -> float:
        """The largest gap in log10 P(X ≥ x), as far as 100 of `sizes`, or half of all, remain.

        `least_share` can end the comparison sooner, where only that share of the sizes remains.
        """
        sizes = _present(sizes)
        sample, n = Distribution.of(sizes, self.unit), len(sizes)
        needed = max(min(TAIL_OBSERVATIONS, n / 2), least_share * n)
        enough = np.rint(sample.above * n) >= needed
        with np.errstate(divide="ignore"):
            gaps = np.log10(self._at(sample.points[enough]) / sample.above[enough])
        return float(np.abs(gaps).max())

    def sample(self, n: int, seed: Seed = 0) -> Floats:
        """`n` independent sizes, and at most 50 million."""
        if not 0 <= n <= MAX_SAMPLE:
            raise InputError(f"A sample holds from 0 to {MAX_SAMPLE:,} sizes, not {n:,}.")
        return self.size_at(1 - np.random.default_rng(whole_seed(seed)).random(int(n)))

    def size_at(self, levels: Floats) -> Floats:
        """The largest x with P(X ≥ x) at or above each level."""
        logs = np.interp(-levels, -self.above, np.log(self.points))
        logs += np.log(np.maximum(self.above[-1] / levels, 1)) / self.alpha
        logs = np.minimum(logs, np.log(LARGEST / max(self.unit, 1)))
        return np.floor(np.exp(logs) + 1e-9) * self.unit

    def __repr__(self) -> str:
        if not self.status.reliable:
            return f"Distribution: {self.status}"
        median = self.points[self.above >= 0.5][-1] * self.unit
        return f"Distribution with median near {median:.3g} and far-tail exponent {self.alpha:.2f}"

    def _at(self, units: Floats) -> Floats:
        units = np.maximum(units, 0.5)
        inside = np.interp(np.log(units), np.log(self.points), self.above, left=1)
        return inside * np.minimum(self.points[-1] / units, 1) ** self.alpha


def _present(sizes: ArrayLike) -> Floats:
    """The sizes less any zeros, which stand for absent cells. A simulated one may be infinite."""
    sizes = checked_numbers(sizes, "sizes", LARGEST)
    if not sizes.any():
        raise InputError("There are no sizes above zero to compare the distribution with.")
    return sizes[sizes > 0]
