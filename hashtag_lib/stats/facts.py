"""The facts on the scorecard: numbers that are measured alike on data and on a model's output.

Logarithms are to base 10, and growth is log b of Eq. 1 less its mean in that period, so that a
shock to all series at once is no part of it. A fact that cannot be measured is NaN.
"""

import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from numbers import Real
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from .._arrays import Flags, Floats
from ..errors import InputError
from ..panel import Panel

ENOUGH_SERIES = 40
HALF_SAMPLES = 20


@dataclass(frozen=True)
class Paths:
    """A row per series and a column per period, with 0 for silent and NaN for a missing period."""

    all_sizes: Floats
    regular: Flags  # the series on which all facts but the last two are measured
    lag: int  # the long lag, in periods

    @classmethod
    def of(cls, sizes: Floats, chosen_by: Floats, lag: int) -> Paths:
        """The sizes in one half of the periods, for the series seen in the other half.

        The regular series are those present throughout the other half, or where these are too few,
        those present most often. Choosing them by the half that is measured would hide silences.
        """
        presence = np.sum(chosen_by > 0, axis=1)
        seen = presence > 0
        least = np.sort(presence[seen])[-ENOUGH_SERIES:][0]
        return cls(sizes[seen], presence[seen] >= least, lag)

    def shuffled(self, rng: np.random.Generator) -> Paths:
        sizes, usable = self.all_sizes.copy(), np.flatnonzero(~np.isnan(self.all_sizes[0]))
        sizes[:, usable] = sizes[:, rng.permutation(usable)]
        return replace(self, all_sizes=sizes)

    def half(self, rng: np.random.Generator) -> Paths:
        """A random half of the regular series, and of the others."""
        order = rng.permutation(len(self.regular))
        rows = np.r_[order[self.regular[order]], order[~self.regular[order]]][::2]
        return Paths(self.all_sizes[rows], self.regular[rows], self.lag)

    @cached_property
    def sizes(self) -> Floats:
        return self.all_sizes[self.regular]

    @cached_property
    def logs(self) -> Floats:
        return np.log10(np.where(self.sizes > 0, self.sizes, np.nan))

    @cached_property
    def growth(self) -> Floats:
        return self.growth_over(1)

    @cached_property
    def ranked(self) -> Floats:
        """Each period's sizes, from the largest down."""
        return np.sort(self.sizes, axis=0)[::-1]

    @cached_property
    def top(self) -> Flags:
        """Whether a series is among the largest tenth in that period."""
        return self.sizes > self.ranked[len(self.sizes) // 10]

    def growth_over(self, lag: int) -> Floats:
        return _centred(self.logs[:, lag:] - self.logs[:, :-lag])


def typical_size(paths: Paths) -> float:
    """The geometric mean."""
    return 10 ** np.nanmean(paths.logs)


def size_spread(paths: Paths) -> float:
    return _rms(_centred(paths.logs))


def tail_exponent(paths: Paths) -> float:
    """Hill's estimate of α in P(X ≥ x) ∝ x^−α, from the largest tenth of each period."""
    excess = np.log(paths.sizes / paths.ranked[len(paths.sizes) // 10])[paths.top]
    return 1 / excess[np.isfinite(excess)].mean()


def top_share(paths: Paths) -> float:
    largest = paths.ranked[: max(len(paths.sizes) // 100, 1)]
    return np.nanmean(largest.sum(axis=0) / paths.sizes.sum(axis=0))


def narrowing(paths: Paths, side: int = 0) -> float:
    """β in σ ∝ x^−β, between the sizes up to the typical one and the largest tenth.

    σ is the root mean square of all growth, or with `side` 1 or −1 of the rises or falls alone.
    """
    growth, logs = paths.growth, paths.logs[:, :-1]
    chosen = side * growth >= 0
    small = chosen & (logs <= np.nanmean(logs))
    large = chosen & paths.top[:, :-1]
    fall = np.log10(_rms(growth[small]) / _rms(growth[large]))
    return fall / (logs[large].mean() - logs[small].mean())


def taylor_exponent(paths: Paths) -> float:
    """The slope of each series' log variance over time against its log mean: 1 for Poisson."""
    common = np.nanmean(paths.logs - np.nanmean(paths.logs, axis=1, keepdims=True), axis=0)
    sizes = (paths.sizes / 10**common)[:, np.isfinite(common)]
    mean, variance = sizes.mean(axis=1), sizes.var(axis=1)
    varies = variance > 1e-20 * mean**2
    x, y = _centred(np.log(mean[varies])), np.log(variance[varies])
    return float((x @ y) / (x @ x))


def autocorrelation(paths: Paths, lag: int) -> float:
    return np.nanmean(paths.growth[:, lag:] * paths.growth[:, :-lag]) / _rms(paths.growth) ** 2


def long_spread(paths: Paths) -> float:
    return _rms(paths.growth_over(paths.lag))


def spreading_exponent(paths: Paths) -> float:
    """H in σ ∝ lag^H: ½ for a random walk, and 0 for noise about a fixed level."""
    return np.log(long_spread(paths) / _rms(paths.growth)) / np.log(paths.lag)


def turnover(paths: Paths, lag: int) -> float:
    known = ~np.isnan(paths.sizes[:, lag:])
    return float(np.mean(~paths.top[:, lag:][paths.top[:, :-lag] & known]))


def ever_silent(paths: Paths) -> float:
    return np.mean((paths.sizes == 0).any(axis=1))


def exit_rate(paths: Paths) -> float:
    """Among all series, the chance that one that is present is silent a period later."""
    before, after = paths.all_sizes[:, :-1], paths.all_sizes[:, 1:]
    return np.mean((after == 0)[(before > 0) & (after >= 0)])


def entry_rate(paths: Paths) -> float:
    """Among all series, the chance that one that is silent is present a period later."""
    before, after = paths.all_sizes[:, :-1], paths.all_sizes[:, 1:]
    return np.mean((after > 0)[(before == 0) & (after >= 0)])


def _centred(values: Floats) -> Floats:
    return values - np.nanmean(values, axis=0)


def _rms(values: Floats) -> float:
    return np.sqrt(np.nanmean(values**2))


class Fact(NamedTuple):
    """A miss is too small to matter if it is within `absolute`, or `relative` times the value."""

    group: str
    measure: Callable[[Paths], float]
    absolute: float = 0
    relative: float = 0.15


FACTS = {
    "typical size": Fact("sizes", typical_size),
    "spread of log size": Fact("sizes", size_spread),
    "tail exponent": Fact("sizes", tail_exponent),
    "share of the top 1%": Fact("sizes", top_share),
    "spread of growth, σ": Fact("growth", lambda p: _rms(p.growth)),
    "a large rise (99%)": Fact("growth", lambda p: np.nanquantile(p.growth, 0.99)),
    "a large fall (99%)": Fact("growth", lambda p: np.nanquantile(-p.growth, 0.99)),
    "narrowing with size, β": Fact("size dependence", narrowing, 0.05),
    "narrowing of rises": Fact("size dependence", lambda p: narrowing(p, 1), 0.05),
    "narrowing of falls": Fact("size dependence", lambda p: narrowing(p, -1), 0.05),
    "Taylor's exponent": Fact("size dependence", taylor_exponent, 0.1, relative=0),
    "correlation at lag 1": Fact("memory", lambda p: autocorrelation(p, 1), 0.05),
    "correlation at lag 2": Fact("memory", lambda p: autocorrelation(p, 2), 0.05),
    "σ over the long lag": Fact("memory", long_spread),
    "exponent of σ against lag": Fact("memory", spreading_exponent, 0.05),
    "turnover in one period": Fact("turnover", lambda p: turnover(p, 1), 0.01),
    "turnover over the long lag": Fact("turnover", lambda p: turnover(p, p.lag), 0.01),
    "regular series ever silent": Fact("silence", ever_silent, 0.01),
    "chance of falling silent": Fact("silence", exit_rate, 0.01),
    "chance of entry from silence": Fact("silence", entry_rate, 0.01),
}


def own_facts(functions: Mapping[str, Callable[[Panel], float]], floor: float) -> dict[str, Fact]:
    """A user's facts, each a function of the panel of regular series."""

    def value_of(name: str, paths: Paths) -> float:
        sizes, missing = np.nan_to_num(paths.sizes), np.isnan(paths.sizes[0])
        value = functions[name](Panel.from_matrix(sizes, missing=missing, floor=floor))
        if not isinstance(value, Real):
            raise InputError(f"The fact {name!r} must return one number, not {type(value)}.")
        return float(value)

    return {name: Fact("your own", partial(value_of, name)) for name in functions}


def measure(facts: Mapping[str, Fact], samples: Iterable[Paths]) -> pd.DataFrame:
    """A row per sample and a column per fact."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # NaN says it already
        rows = [[fact.measure(paths) for fact in facts.values()] for paths in samples]
    return pd.DataFrame(rows, columns=list(facts), dtype=float).replace([np.inf, -np.inf], np.nan)


def margins(facts: Mapping[str, Fact], paths: Paths, rng: np.random.Generator) -> pd.Series:
    """Half the width of each fact's 95% interval, for other series in the same periods."""
    # Halves drawn without replacement scatter about the whole as the whole does about the truth.
    halves = measure(facts, (paths.half(rng) for _ in range(HALF_SAMPLES)))
    return stdtrit(HALF_SAMPLES - 1, 0.975) * halves.std()
