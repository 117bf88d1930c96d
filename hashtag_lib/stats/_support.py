"""The sizes that a law may take, as nodes and weights over which to sum or integrate it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from .._arrays import Floats

_ALPHAS = np.r_[-np.geomspace(1e6, 1e-2, 30), np.geomspace(1e-3, 1e6, 60)]


@dataclass(frozen=True, eq=False)
class Support:
    """Nodes at `logs` = ln(x / origin), where a density of 1/x has the weight exp(`mass`)."""

    logs: Floats
    mass: Floats
    summed: int = 0  # how many of the first nodes are whole numbers

    @classmethod
    def between(cls, low: float, high: float, discrete: bool, detail: int = 1) -> Support:
        """From `low`, the origin, to `high` inclusive, which may be infinite.

        The first 128 × `detail` whole numbers are summed one by one, and the rest integrated.
        """
        whole, start = np.empty(0), low
        if discrete:
            whole = low + np.arange(min(high - low + 1, 128 * detail))
            start, high = whole[-1] + 0.5, high + 0.5
        logs, mass = np.log(whole / low), -np.log(whole)
        if high > start:
            # The nodes crowd towards each end, so that a law of any steepness is resolved.
            width, step = np.log(high / start), 0.4 / detail
            reach = np.exp(np.arange(-26, 26 if np.isfinite(high) else 12, step))
            more = 1 / (1 / reach + 1 / width)
            logs = np.r_[logs, np.log(start / low) + more]
            mass = np.r_[mass, np.log(step * more**2 / reach)]
        return cls(logs, mass, len(whole))

    def moments(self, alpha: ArrayLike) -> tuple[Floats, Floats]:
        """The mean and variance of `logs` under the density x^−(α+1)."""
        power = self.mass - np.multiply.outer(alpha, self.logs)
        share = np.exp((power - power.max(-1, keepdims=True)).clip(-700))
        total = share.sum(-1)
        mean = share @ self.logs / total
        return mean, share @ self.logs**2 / total - mean**2

    @np.errstate(all="ignore")
    def exponent(self, mean: Floats) -> Floats:
        """The maximum-likelihood α of a sample with this mean of `logs`; NaN if none is finite."""
        means = self._means
        inside = (mean > means[-1] + 1e-12) & (mean < means[0] - 1e-12)
        alpha = np.where(inside, np.interp(-mean, -means, _ALPHAS), np.nan)
        place = np.searchsorted(-means, -mean).clip(1, len(means) - 1)
        below, above = _ALPHAS[place - 1], _ALPHAS[place]
        for _ in range(60):
            expected, variance = self.moments(alpha)
            step = (expected - mean) / variance
            if not np.any(np.abs(step) > 1e-6 * (1 + np.abs(alpha))):
                return alpha + step
            below, above = np.where(step > 0, alpha, below), np.where(step < 0, alpha, above)
            alpha = alpha + step
            alpha = np.where((alpha < below) | (alpha > above), (below + above) / 2, alpha)
        return alpha

    def statistic(self, totals: Floats) -> Floats:
        """`exponent`, from a count and a sum of logs along the last axis."""
        return self.exponent(totals[..., 1] / totals[..., 0])

    @cached_property
    def _means(self) -> Floats:
        return self.moments(_ALPHAS)[0]
