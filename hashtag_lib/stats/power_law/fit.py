"""A power law fitted to any sample, after Clauset, Shalizi and Newman, SIAM Review 51, 661 (2009).

`alpha` is the exponent of P(X ≥ x). Other tools report the density's, which is one more.
"""

import warnings
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..._arrays import Flags, Floats
from ..._seeds import Seed, whole_seed
from ...errors import InputError
from ...findings import distribution as words
from ...panel import Panel
from ...status import Status
from .._support import Support
from ..curves import Curve
from ..exponents import tail_start
from ..resampling import Estimate, estimate
from . import _replicates, _scan
from ._sample import Sample, Tally

MIN_TAIL = 50
# Values that all sit at one end of the range say almost nothing of the exponent.
MIN_UNTIED = 10
REFITS = 500
MAX_EXPANDED = 5_000_000
# √n times the KS distance, which a true law with a fitted exponent seldom exceeds.
USUAL_DISTANCE = 1.1
_TINY = 5e-324


class PValue(float):
    """A goodness of fit. `tested` is the fit to the values that the test used."""

    tested: PowerLaw
    replicates: int
    one_per_group: bool

    @property
    def reading(self) -> str:
        """What the number says, in a sentence."""
        return words.goodness_of_fit(self)

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(self.reading)


@dataclass(frozen=True)
class PowerLaw:
    """The density x^−(α+1) from `xmin` to `xmax` inclusive, fitted to `n_tail` of `n` values.

    `ks` is its Kolmogorov–Smirnov distance from them. `law` and `sample` are in units of `grain`,
    the step between possible values, so that counts in thousands are whole numbers again.
    """

    law: _scan.Law
    grain: float
    ks: float
    n_tail: float
    n: float
    zeros: float  # left out of `n`
    scanned: bool
    sample: Sample = field(compare=False)

    @property
    def alpha(self) -> float:
        return self.law.alpha

    @property
    def xmin(self) -> float:
        return _in_units(self.law.xmin, self.grain)

    @property
    def xmax(self) -> float:
        return _in_units(self.law.xmax, self.grain)

    @property
    def discrete(self) -> bool:
        return self.law.discrete

    @property
    def tail(self) -> Tally:
        """The distinct values that the law covers, in units of `grain`, and their counts."""
        return self.sample.tally.between(self.law.xmin, self.law.xmax)

    @property
    def in_tail(self) -> Flags:
        """Which of the given values the law covers."""
        values = self.sample.values
        return (values >= self.law.xmin) & (values <= self.law.xmax) & (self.sample.amounts > 0)

    @property
    def status(self) -> Status:
        counts = self.tail.counts
        if np.any(counts % 1):  # each row is one draw
            counts = Tally.of(self.sample.values[self.in_tail]).counts
        if counts.sum() < MIN_TAIL:
            return Status.TOO_FEW_POINTS
        return Status.OK if counts.sum() - counts.max() >= MIN_UNTIED else Status.TOO_MANY_TIES

    def __repr__(self) -> str:
        return words.power_law(self)

    def line(self, points: int = 50) -> Curve:
        """The law as it lies on the whole sample's curve of P(X ≥ x), for plotting."""
        x: Floats = np.geomspace(self.law.xmin, self.tail.values[-1], points)
        x = np.unique(np.rint(x)) if self.discrete else x
        values, counts = self.sample.tally
        beyond = counts[values > self.law.xmax].sum()
        return Curve(x * self.grain, (beyond + self.n_tail * _scan.survival(x, *self.law)) / self.n)

    def interval(self, seed: Seed = 0) -> tuple[float, float]:
        """The 95% interval of `estimate`, with a warning if it is unreliable."""
        found = self.estimate(seed)
        if not found.reliable:
            warnings.warn(f"Do not trust this interval ({found.status}).", stacklevel=2)
        return found.low, found.high

    def estimate(self, seed: Seed = 0) -> Estimate:
        """`alpha` with a 95% interval, from redrawing whole groups, or else single values.

        It allows for the shocks that a panel's series share. If the scan chose xmin, it chooses
        again in each replicate.
        """
        seed = whole_seed(seed)
        if self.sample.groups is None and self.n_tail > MAX_EXPANDED:
            n = int(self.n_tail)
            return Estimate(self.alpha, *self._refitted_interval(seed), n, n)
        found = self._estimate_from_given_start(seed)
        if self.scanned and found.series > 1:
            low, high = self._refitted_interval(seed)
            if self.sample.period is not None:  # refits of whole series see no shared shocks
                low, high = min(low, found.low), max(high, found.high)
            found = replace(found, low=low, high=high, error=np.nan, p=np.nan)
        status = found.status if self.status == Status.OK else self.status
        low = max(found.low, 0) if self.xmax == np.inf else found.low
        return replace(found, value=self.alpha, low=low, status=status)

    def p_value(self, replicates: int = 1000, seed: Seed = 0) -> PValue:
        """How often a true power law, fitted in the same way, is as far from its fit as this one.

        Values that share a group are not independent, so one is drawn from each and tested.
        """
        seed = whole_seed(seed)
        fit = self if self.sample.groups is None else self._fit_one_per_group(seed)
        draw = _replicates.of_law(fit._searched, fit._null_law())
        distances = fit._refits(draw, replicates, seed)[:, 1]
        distances = distances[np.isfinite(distances)]
        p = PValue((1 + np.sum(distances >= fit.ks - 1e-9)) / (1 + len(distances)))
        p.tested, p.replicates, p.one_per_group = fit, len(distances), fit is not self
        return p

    @property
    def _given_xmin(self) -> float | None:
        return None if self.scanned else self.law.xmin

    @property
    def _searched(self) -> Tally:
        """The values that a refit can use."""
        return self.sample.tally.between(self._given_xmin or _TINY, self.law.xmax)

    def _estimate_from_given_start(self, seed: int) -> Estimate:
        tail = self.sample.where(self.in_tail)
        if tail.groups is None:
            tail = Sample(np.repeat(self.tail.values, self.tail.counts.astype(int)))
        groups = np.arange(len(tail.values)) if tail.groups is None else tail.groups
        support = Support.between(self.law.xmin, self.law.xmax, self.discrete)
        terms = np.column_stack([tail.amounts, tail.amounts * np.log(tail.values / self.law.xmin)])
        return estimate(support.statistic, terms, groups, tail.period, seed=seed)

    def _fit_one_per_group(self, seed: int) -> PowerLaw:
        sample = self.sample.independent(np.random.default_rng(seed))
        try:
            return _fit_sample(sample, self._given_xmin, self.law.xmax, self.discrete, self.grain)
        except InputError:
            raise InputError(
                "The test of fit takes one value from each group, and too few groups reach "
                "the tail for that. Lower xmin or add groups."
            ) from None

    def _refits(self, draw: _replicates.Draw, replicates: int, seed: int) -> Floats:
        _replicates.require_affordable(replicates, self._searched)
        bounds = self._given_xmin, self.law.xmax
        return _replicates.refits(draw, int(replicates), seed, *bounds, self.discrete)

    def _refitted_interval(self, seed: int) -> tuple[float, float]:
        if self.sample.groups is None:
            draw = _replicates.of_values(self._searched)
        else:
            draw = _replicates.of_groups(self._searched.values, self.sample, self.sample.groups)
        low, high = np.nanquantile(self._refits(draw, REFITS, seed)[:, 0], [0.025, 0.975])
        return float(low), float(high)

    def _null_law(self) -> _scan.Law:
        """The fitted law, or one from the smallest value if all of the sample could follow it.

        A scan of a pure power law often starts late by chance. Replicates that kept the stretch
        which it passed over could not start early, and would make p too large.
        """
        if not self.scanned:
            return self.law
        values, counts = self._searched
        start, alpha, ks = _scan.best_fit(values, counts, values[0], self.law.xmax, self.discrete)
        # The exponent alone can match the commonest value, which leaves less room for chance.
        if ks * np.sqrt(counts.sum()) < USUAL_DISTANCE * (1 - counts.max() / counts.sum()):
            return self.law._replace(alpha=alpha, xmin=start)
        return self.law


def fit_power_law(
    values: ArrayLike | Panel,
    xmin: float | None = None,
    xmax: float | None = None,
    discrete: bool | None = None,
    weights: ArrayLike | None = None,
    groups: ArrayLike | None = None,
) -> PowerLaw:
    """Fit P(X ≥ x) ∝ x^−α by exact maximum likelihood.

    Parameters
    ----------
    values
        A sample, a panel, or a table with a row per series and a column per period. Zeros are
        left out, and counted. A table of two columns or two rows needs `groups`, since it may be
        values with their counts.
    xmin
        Where the law starts. For a panel the default is the study's, the size of a typical
        period's 100th largest series. Otherwise it minimises the Kolmogorov–Smirnov distance.
    xmax
        Where the law ends, inclusive. With an end, α may have either sign.
    discrete
        Whether the values are counts, in any unit. By default they are if all are whole, or
        multiples of one step.
    weights
        How often each value occurs. With fractions, each row still counts as one draw.
    groups
        A label for each value, shared by those that are not independent, such as one hashtag's
        days. Groups of equal length are taken to run over the same periods.

    Returns
    -------
    The fit, with `alpha`, `xmin`, `status`, `interval()`, `p_value()` and `line()`.

    Examples
    --------
    >>> fit_power_law([1, 2, 3, 4, 6, 10, 25], xmin=1, weights=[150, 26, 10, 6, 4, 3, 1])
    Discrete power law, alpha 1.546 from 1: 200 of 200 values, KS 0.008
    """
    if isinstance(values, Panel):
        if weights is not None or groups is not None:
            raise InputError("A panel's series are its groups. Leave out weights and groups.")
        sample = Sample(values.sizes, None, values.series, values.period)
        xmin = tail_start(values, xmin)
    else:
        sample = Sample.checked(values, weights, groups)
    xmax = np.inf if xmax is None else xmax
    if not 0 < (_TINY if xmin is None else xmin) < xmax:
        raise InputError(f"xmin must be positive and below xmax, not {xmin} and {xmax}.")
    grain = 0 if discrete is not None and not discrete else sample.grain
    if grain:
        xmin = xmin and max(float(np.ceil(xmin / grain - 1e-9)), 1.0)
        xmax = float(np.floor(xmax / grain + 1e-9))
        return _fit_sample(sample.in_steps_of(grain), xmin, xmax, True, grain)
    if discrete:
        raise InputError("Some values are not whole numbers. Round them, or set discrete=False.")
    return _fit_sample(sample, xmin and float(xmin), float(xmax), False, 1)


def _fit_sample(
    sample: Sample, xmin: float | None, xmax: float, discrete: bool, grain: float
) -> PowerLaw:
    def count(low: float, high: float) -> float:
        total = float(sample.tally.between(low, high).counts.sum())
        return int(total) if total.is_integer() else total

    searched = sample.tally.between(xmin or _TINY, xmax)
    start, alpha, ks = _scan.best_fit(*searched, xmin, xmax, discrete)
    if np.isnan(alpha):
        found = f"only the value {searched.values[0] * grain:g}" if len(searched.values) else ""
        lower = f"from xmin={xmin * grain:g}" if xmin else "above zero"
        upper = f" to xmax={xmax * grain:g}" if xmax < np.inf else ""
        raise InputError(
            f"The sample has {found or 'no value'} {lower}{upper}, so no finite estimate exists. "
            "A fit needs two different values: widen the range or add data."
        )
    n_tail, n, zeros = count(start, xmax), count(_TINY, np.inf), count(0, 0)
    law = _scan.Law(alpha, start, xmax, discrete)
    return PowerLaw(law, grain, ks, n_tail, n, zeros, xmin is None, sample)


def _in_units(steps: float, grain: float) -> float:
    """Rounded, so that three steps of 0.1 are 0.3."""
    return steps if grain == 1 else float(f"{steps * grain:.13g}")
