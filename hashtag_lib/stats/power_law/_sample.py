"""A checked sample of positive values, and its distinct values with their multiplicities."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..._arrays import Floats, Ints, checked_numbers
from ...errors import InputError


class Tally(NamedTuple):
    """Distinct values in increasing order, and how often each occurs."""

    values: Floats
    counts: Floats

    @classmethod
    def of(cls, values: Floats, weights: Floats | None = None) -> "Tally":
        if weights is None:
            distinct, counts = np.unique(values, return_counts=True)
            return cls(distinct, counts.astype(float))
        distinct, which = np.unique(values, return_inverse=True)
        totals = np.bincount(which, weights).astype(float)
        return cls(distinct[totals > 0], totals[totals > 0])

    def between(self, low: float, high: float) -> "Tally":
        inside = slice(self.values.searchsorted(low), self.values.searchsorted(high, "right"))
        return Tally(self.values[inside], self.counts[inside])


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows as they were given, zeros included. Rows that share a group are not independent."""

    values: Floats
    weights: Floats | None = None
    groups: Ints | None = None

    @classmethod
    def checked(
        cls, values: ArrayLike, weights: ArrayLike | None, groups: ArrayLike | None
    ) -> "Sample":
        sizes, shape = checked_numbers(values, "values"), np.shape(values)
        if groups is not None and len(shape) == 2 and np.shape(groups) == shape[:1]:
            groups = np.broadcast_to(np.reshape(np.asarray(groups), (-1, 1)), shape)
        for name, column in {"weights": weights, "groups": groups}.items():
            if column is not None and np.shape(column) != shape:
                raise InputError(
                    f"{name} has shape {np.shape(column)} and values {shape}. "
                    "Give one for each value, or a group for each row of a table."
                )
        amounts = None if weights is None else checked_numbers(weights, "weights")
        codes = None if groups is None else pd.factorize(np.ravel(groups))[0]
        if codes is not None and np.any(codes < 0):
            raise InputError("Some groups are missing. Give each such value a group of its own.")
        if codes is None and amounts is not None and np.any(amounts % 1):
            codes = np.arange(len(sizes))  # fractions cannot be repeats, so each row is one draw
        return cls(sizes, amounts, codes)

    @cached_property
    def tally(self) -> Tally:
        return Tally.of(self.values, self.weights)

    @property
    def amounts(self) -> Floats:
        return np.ones(len(self.values)) if self.weights is None else self.weights

    def independent(self, rng: np.random.Generator) -> "Sample":
        """At most one row of each group, with chances that keep the pooled distribution."""
        if self.groups is None:
            return self
        order, totals = np.argsort(self.groups), np.bincount(self.groups, self.amounts)
        offset = rng.random(len(totals)) * totals.max()
        marks = (np.cumsum(totals) - totals + offset)[offset < totals]
        return Sample(self.values[order[np.cumsum(self.amounts[order]).searchsorted(marks)]])
