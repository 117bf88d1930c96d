"""A checked sample of positive values, and its distinct values with their multiplicities."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..._arrays import Flags, Floats, Ints, checked_numbers
from ..._grain import grain_of
from ...errors import InputError


class Tally(NamedTuple):
    """Distinct values in increasing order, and how often each occurs."""

    values: Floats
    counts: Floats

    @classmethod
    def of(cls, values: Floats, weights: Floats | None = None) -> Tally:
        if weights is None:
            distinct, counts = np.unique(values, return_counts=True)
            return cls(distinct, counts.astype(float))
        distinct, which = np.unique(values, return_inverse=True)
        totals = np.bincount(which, weights).astype(float)
        return cls(distinct[totals > 0], totals[totals > 0])

    def between(self, low: float, high: float) -> Tally:
        inside = slice(self.values.searchsorted(low), self.values.searchsorted(high, "right"))
        return Tally(self.values[inside], self.counts[inside])


@dataclass(frozen=True, eq=False)
class Sample:
    """Values as they were given, zeros included. Those that share a group are not independent."""

    values: Floats
    weights: Floats | None = None
    groups: Ints | None = None
    period: Ints | None = None

    @classmethod
    def checked(
        cls, values: ArrayLike, weights: ArrayLike | None, groups: ArrayLike | None
    ) -> Sample:
        sizes, shape = checked_numbers(values, "values"), np.shape(values)
        if len(shape) == 2 and min(shape) > 1 and groups is None:
            if 2 in shape and weights is None:
                raise InputError(
                    f"values has shape {shape}, which has two readings. For values and their "
                    "counts, pass the counts as weights: fit_power_law(values, weights=counts). "
                    "For series by periods, label the rows: groups=range(len(table))."
                )
            groups = np.arange(shape[0])
        if groups is not None and len(shape) == 2 and np.shape(groups) == shape[:1]:
            groups = np.broadcast_to(np.reshape(np.asarray(groups), (-1, 1)), shape)
        for name, column in {"weights": weights, "groups": groups}.items():
            if column is not None and np.shape(column) != shape:
                raise InputError(
                    f"{name} has shape {np.shape(column)} and values {shape}. "
                    "Give one for each value, or a group for each row of a table."
                )
        amounts = None if weights is None else checked_numbers(weights, "weights")
        if groups is None:
            # Fractions cannot be repeats, so each row is then one draw.
            fractions = amounts is not None and np.any(amounts % 1)
            return cls(sizes, amounts, np.arange(len(sizes)) if fractions else None)
        codes = pd.factorize(np.ravel(groups))[0]
        if np.any(codes < 0):
            raise InputError("Some groups are missing. Give each such value a group of its own.")
        return cls(sizes, amounts, codes, _places_in_equal_groups(codes))

    @property
    def grain(self) -> float:
        """The step between possible values, or 0 where they have none."""
        return grain_of(self.tally.values[self.tally.values > 0])

    def in_steps_of(self, grain: float) -> Sample:
        whole = np.rint(self.tally.values / grain)
        if np.array_equal(whole, self.tally.values):
            return self
        return replace(self, values=np.rint(self.values / grain))

    def where(self, chosen: Flags) -> Sample:
        weights = None if self.weights is None else self.weights[chosen]
        groups = None if self.groups is None else self.groups[chosen]
        period = None if self.period is None else self.period[chosen]
        return Sample(self.values[chosen], weights, groups, period)

    @cached_property
    def tally(self) -> Tally:
        return Tally.of(self.values, self.weights)

    @property
    def amounts(self) -> Floats:
        return np.ones(len(self.values)) if self.weights is None else self.weights

    def independent(self, rng: np.random.Generator) -> Sample:
        """At most one row of each group, with chances that keep the pooled distribution."""
        if self.groups is None:
            return self
        order, totals = np.argsort(self.groups), np.bincount(self.groups, self.amounts)
        offset = rng.random(len(totals)) * totals.max()
        marks = (np.cumsum(totals) - totals + offset)[offset < totals]
        return Sample(self.values[order[np.cumsum(self.amounts[order]).searchsorted(marks)]])


def _places_in_equal_groups(groups: Ints) -> Ints | None:
    """Each value's place in its group, which is its period if all groups are equally long."""
    lengths = np.bincount(groups)
    if not len(lengths) or lengths.min() == 1 or np.ptp(lengths):
        return None
    return pd.Series(groups).groupby(groups).cumcount().to_numpy()
