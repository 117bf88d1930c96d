"""A power law fitted to any sample, after Clauset, Shalizi and Newman, SIAM Review 51, 661 (2009).

`alpha` is the exponent of P(X ≥ x). Other tools report the density's, which is one more.
"""

import warnings
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..._arrays import Flags, Floats, Ints
from ...errors import InputError
from .._support import Support
from ..curves import Curve
from ..resampling import Estimate, estimate
from . import _scan
from ._replicates import Draw, of_groups, of_law, of_values, refits
from ._sample import Sample, Tally
from ._scan import Law

MIN_TAIL = 50
# Values that all sit at one end of the range say almost nothing of the exponent.
MIN_UNTIED = 10
REFITS = 500
MAX_EXPANDED = 5_000_000
# √n times the KS distance, which a true law with a fitted exponent seldom exceeds.
USUAL_DISTANCE = 1.1
_TINY = 5e-324


class PValue(float):
    """A number that also carries its `reading`, in a sentence."""

    reading: str

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(self.reading)


@dataclass(frozen=True)
class PowerLaw:
    """The density x^−(α+1) from `xmin` to `xmax` inclusive, fitted to `n_tail` of `n` values."""

    alpha: float
    xmin: float
    xmax: float
    discrete: bool
    ks: float
    n_tail: float
    n: float
    zeros: float  # left out of `n`
    scanned: bool
    sample: Sample = field(compare=False)

    @property
    def status(self) -> str:
        counts = self.sample.tally.between(self.xmin, self.xmax).counts
        if np.any(counts % 1):  # each row is one draw
            counts = Tally.of(self.sample.values[self.in_tail]).counts
        if counts.sum() < MIN_TAIL:
            return "unreliable: too few points"
        return "ok" if counts.sum() - counts.max() >= MIN_UNTIED else "unreliable: too many ties"

    @property
    def in_tail(self) -> Flags:
        """Which of the given values the law covers."""
        values = self.sample.values
        return (values >= self.xmin) & (values <= self.xmax) & (self.sample.amounts > 0)

    def __repr__(self) -> str:
        return (
            f"{'Discrete' if self.discrete else 'Continuous'} power law, alpha {self.alpha:.3f} "
            f"from {self.xmin:g}{f' to {self.xmax:g}' if self.xmax < np.inf else ''}: "
            f"{self.n_tail:,.10g} of {self.n:,.10g} values, KS {self.ks:.3f}"
            + (f", {self.zeros:,.10g} zeros left out" if self.zeros else "")
            + ("" if self.status == "ok" else f" ({self.status})")
        )

    def line(self, points: int = 50) -> Curve:
        """The law as it lies on the whole sample's curve of P(X ≥ x), for plotting."""
        tally = self.sample.tally
        x: Floats = np.geomspace(self.xmin, tally.between(self.xmin, self.xmax).values[-1], points)
        x = np.unique(np.rint(x)) if self.discrete else x
        beyond = tally.counts[tally.values > self.xmax].sum()
        return Curve(x, (beyond + self.n_tail * _scan.survival(x, *self._law)) / self.n)

    def interval(self, seed: int = 0) -> tuple[float, float]:
        """The 95% interval of `estimate`, with a warning if it is unreliable."""
        found = self.estimate(seed)
        if found.status != "ok":
            warnings.warn(f"Do not trust this interval ({found.status}).", stacklevel=2)
        return found.low, found.high

    def estimate(self, seed: int = 0) -> Estimate:
        """`alpha` with a 95% interval, from redrawing whole groups, or else single values.

        If the scan chose xmin, it chooses again in each replicate.
        """
        sample, tail = self.sample, self.sample.tally.between(self.xmin, self.xmax)
        if sample.groups is None and self.n_tail > MAX_EXPANDED:
            n = int(self.n_tail)
            return Estimate(self.alpha, *self._refitted_interval(seed), n, n)
        groups: Ints
        if sample.groups is None:
            values = np.repeat(tail.values, tail.counts.astype(int))
            weights, groups = np.ones(len(values)), np.arange(len(values))
        else:
            rows = self.in_tail
            values, weights, groups = sample.values[rows], sample.amounts[rows], sample.groups[rows]
        support = Support.between(self.xmin, self.xmax, self.discrete)
        terms = np.column_stack([weights, weights * np.log(values / self.xmin)])
        found = estimate(support.statistic, terms, groups, seed=seed)
        if self.scanned and found.series > 1:
            low, high = self._refitted_interval(seed)
            found = replace(found, low=low, high=high, error=np.nan, p=np.nan)
        status = found.status if self.status == "ok" else self.status
        low = max(found.low, 0) if self.xmax == np.inf else found.low
        return replace(found, value=self.alpha, low=low, status=status)

    def p_value(self, replicates: int = 1000, seed: int = 0) -> PValue:
        """How often a true power law, fitted in the same way, is as far from its fit as this one.

        Values that share a group are not independent, so one is drawn from each and tested.
        """
        if replicates < 1:
            raise InputError(f"replicates must be at least 1, not {replicates}.")
        fit, basis = self, ""
        if self.sample.groups is not None:
            sample = self.sample.independent(np.random.default_rng(seed))
            try:
                fit = _fit_sample(sample, self._given_xmin, self.xmax, self.discrete)
            except InputError:
                raise InputError(
                    "The test of fit takes one value from each group, and too few groups reach "
                    "the tail for that. Lower xmin or add groups."
                ) from None
            basis = f" It tests one value per group, {fit.n_tail:,.0f} of them in the tail"
            basis += ", and chooses the start again from those." if self.scanned else "."
        draw = of_law(fit._searched, fit._null_law())
        distances = fit._refits(draw, int(replicates), seed)[:, 1]
        distances = distances[np.isfinite(distances)]
        p = PValue((1 + np.sum(distances >= fit.ks - 1e-9)) / (1 + len(distances)))
        verdict = "is ruled out at the 10% level" if p < 0.1 else "is plausible, though not proved"
        power = "" if fit.status == "ok" or p < 0.1 else " So few values can rule out very little."
        if len(distances) < 10:
            verdict, power = "is not judged", " It takes 10 replicates to rule anything out."
        p.reading = (
            f"A power law from {fit.xmin:g} {verdict}: a true one fits as badly or worse "
            f"with probability p = {p:.3f}.{basis}{power}"
        )
        return p

    @property
    def _law(self) -> Law:
        return Law(self.alpha, self.xmin, self.xmax, self.discrete)

    @property
    def _given_xmin(self) -> float | None:
        return None if self.scanned else self.xmin

    @property
    def _searched(self) -> Tally:
        """The values that a refit can use."""
        return self.sample.tally.between(self._given_xmin or _TINY, self.xmax)

    def _refits(self, draw: Draw, replicates: int, seed: int) -> Floats:
        return refits(draw, replicates, seed, self._given_xmin, self.xmax, self.discrete)

    def _refitted_interval(self, seed: int) -> tuple[float, float]:
        searched, groups = self._searched, self.sample.groups
        draw = (
            of_values(searched)
            if groups is None
            else of_groups(searched.values, self.sample, groups)
        )
        low, high = np.nanquantile(self._refits(draw, REFITS, seed)[:, 0], [0.025, 0.975])
        return float(low), float(high)

    def _null_law(self) -> Law:
        """The fitted law, or one from the smallest value if all of the sample could follow it.

        A scan of a pure power law often starts late by chance. Replicates that kept the stretch
        which it passed over could not start early, and would make p too large.
        """
        searched = self._searched
        if self.scanned:
            start, alpha, ks = _scan.best_fit(
                *searched, searched.values[0], self.xmax, self.discrete
            )
            n = searched.counts.sum()
            # The exponent alone can match the commonest value, which leaves less room for chance.
            if ks * np.sqrt(n) < USUAL_DISTANCE * (1 - searched.counts.max() / n):
                return Law(alpha, start, self.xmax, self.discrete)
        return self._law


def fit_power_law(
    values: ArrayLike,
    xmin: float | None = None,
    xmax: float | None = None,
    discrete: bool | None = None,
    weights: ArrayLike | None = None,
    groups: ArrayLike | None = None,
) -> PowerLaw:
    """Fit P(X ≥ x) ∝ x^−α by exact maximum likelihood. Zeros are left out, and counted.

    `xmin` defaults to the value that minimises the Kolmogorov–Smirnov distance. With `xmax`,
    which is inclusive, α may have either sign. `discrete` defaults to whether all values are
    whole. Whole `weights` are numbers of repeats. `groups` labels the values that are not
    independent, such as the days of one hashtag; for a table, one label a row will do.

    >>> round(fit_power_law([1, 2, 3, 4, 6, 10, 25], 1, weights=[150, 26, 10, 6, 4, 3, 1]).alpha, 3)
    1.546
    """
    sample = Sample.checked(values, weights, groups)
    whole = bool(np.all(sample.tally.values == np.rint(sample.tally.values)))
    if discrete and not whole:
        raise InputError("Some values are not whole numbers. Round them, or set discrete=False.")
    xmax = np.inf if xmax is None else xmax
    if not 0 < (_TINY if xmin is None else xmin) < xmax:
        raise InputError(f"xmin must be positive and below xmax, not {xmin} and {xmax}.")
    discrete = whole if discrete is None else bool(discrete)
    if discrete:
        xmin, xmax = xmin and np.ceil(xmin), np.floor(xmax)
    return _fit_sample(sample, xmin and float(xmin), float(xmax), discrete)


def _fit_sample(sample: Sample, xmin: float | None, xmax: float, discrete: bool) -> PowerLaw:
    tally = sample.tally
    searched = tally.between(xmin or _TINY, xmax)
    start, alpha, ks = _scan.best_fit(*searched, xmin, xmax, discrete)
    if np.isnan(alpha):
        found = f"only the value {searched.values[0]:g}" if len(searched.values) else "no value"
        raise InputError(
            f"The sample has {found} {f'from xmin={xmin:g}' if xmin else 'above zero'}"
            f"{f' to xmax={xmax:g}' if xmax < np.inf else ''}, so no finite estimate exists. "
            "A fit needs two different values: widen the range or add data."
        )
    parts = (start, xmax), (_TINY, np.inf), (0, 0)
    totals = [float(tally.between(*part).counts.sum()) for part in parts]
    n_tail, n, zeros = (int(total) if total.is_integer() else total for total in totals)
    return PowerLaw(alpha, start, xmax, discrete, ks, n_tail, n, zeros, xmin is None, sample)
