"""Checks of what the paper's model assumes about a panel, each with a number and a verdict."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from scipy.special import stdtrit

from .._arrays import Floats, Ints
from .._seeds import Seed, whole_seed
from ..intervals import Intervals
from ..panel import Panel, Steps
from ..status import Status
from . import growth
from ._estimators import correlation, mean_of, measure
from .resampling import MIN_SERIES, Estimate

MIN_PERIODS = 6
# Below these sizes a departure is too small to matter, however sure it is.
DRIFT_LIMIT = 0.1  # over 29 periods with σ = 0.2, this moves Eq. 14's roots by about 0.08
SPREAD_LIMIT = 0.1
CORRELATION_LIMIT = 0.05
TRUNCATION_LIMIT = 0.02
FILTER_LIMIT = 0.1
NOISE_LIMIT = 0.5


class Outcome(StrEnum):
    HOLDS = "holds"
    FAILS = "fails"
    UNCLEAR = "unclear"
    NOT_TESTED = "not tested"


@dataclass(frozen=True)
class Check:
    """A verdict, and the number behind it with its 95% interval. An exact count has no interval."""

    verdict: Outcome = Outcome.NOT_TESTED
    value: float = np.nan
    low: float = np.nan
    high: float = np.nan

    @classmethod
    def judge(cls, found: Estimate, limit: float) -> Check:
        """Holds if the whole interval is within ±limit; fails if past it and surely not 0."""
        if np.isnan(found.value):
            return cls()
        verdict = Outcome.UNCLEAR
        if found.status == Status.OK:
            if -limit < found.low and found.high < limit:
                verdict = Outcome.HOLDS
            elif abs(found.value) >= limit and (found.low > 0 or found.high < 0):
                verdict = Outcome.FAILS
        return cls(verdict, found.value, found.low, found.high)

    @classmethod
    def exact(cls, share: float, limit: float) -> Check:
        return cls(Outcome.HOLDS if share < limit else Outcome.FAILS, share)


def check_data(panel: Panel, kept: Panel, intervals: Intervals, seed: Seed) -> dict[str, Check]:
    """Every check of this module, by the name of its assumption."""
    seed = whole_seed(seed)
    independent = independence(kept, seed)
    reverses = independent.verdict == Outcome.FAILS and independent.value < 0
    return {
        "no common drift": drift(kept),
        "stationary spread": stationarity(kept),
        "independent growth": independent,
        "no truncation": truncation(panel, kept, intervals),
        "little discarded": discarded(panel, kept),
        "more than counting noise": counting_noise(kept, intervals, reverses, seed),
    }


def drift(kept: Panel) -> Check:
    """The trend over the window in the common factor, the mean log10 size of the same series.

    Parameters
    ----------
    kept
        The series to follow. Those present throughout are used, where there are enough.

    Returns
    -------
    Check
        The change from the first period to the last, judged against a limit of 0.1.

    Examples
    --------
    >>> halving = Panel.from_matrix(np.outer(range(10, 40), np.geomspace(1, 0.5, 8)))
    >>> print(drift(halving).verdict, f"{10 ** drift(halving).value:.2f}")
    fails 0.50
    """
    core = _core(kept)
    return Check.judge(trend(core, _centred(np.log10(core.sizes), core.series)), DRIFT_LIMIT)


def stationarity(kept: Panel) -> Check:
    """The trend over the window in the standard deviation of log size, relative to its mean."""
    core = _core(kept)
    squares = _centred(np.log10(core.sizes), core.period) ** 2
    # Half the relative change in a variance is that in its root.
    return Check.judge(trend(core, squares / max(2 * squares.mean(), 1e-12)), SPREAD_LIMIT)


def trend(panel: Panel, values: Floats) -> Estimate:
    """The least-squares change, first period to last, in each period's mean of a value per cell.

    Its error has two parts. Shared shocks scatter the periods about the line, as an AR(1). And a
    mean of independent series wanders smoothly, which only the series' own trends reveal.
    """
    times, slot, counts = np.unique(panel.period, return_inverse=True, return_counts=True)
    n = len(times)
    if n < MIN_PERIODS or panel.n_series < MIN_SERIES:
        return Estimate.none(Status.NO_ESTIMATE)
    means = np.bincount(slot, values) / counts
    position = (times - times.mean()) / np.ptp(times)
    weights = position / (position @ position)
    change = float(weights @ means)

    scatter = means - means.mean() - change * position
    rho = scatter[1:] @ scatter[:-1] / max(float(scatter @ scatter), 1e-300)
    rho = np.clip(rho + (2 + 4 * rho) / n, 0, 0.9)  # fitting the line biases it downwards
    inflation = (1 + rho) / (1 - rho)
    shocks = inflation * (scatter @ scatter) / (n - 2) * (weights @ weights)
    own_trends = np.bincount(panel.series, (weights / counts)[slot] * (values - means[slot]))
    margin = np.hypot(
        stdtrit(max(n / inflation - 2, 4), 0.975) * np.sqrt(shocks),
        stdtrit(panel.n_series - 1, 0.975) * np.linalg.norm(own_trends),
    )
    return Estimate(change, change - margin, change + margin, len(values), panel.n_series)


def independence(kept: Panel, seed: Seed = 0) -> Check:
    """The correlation of successive log growth rates among series now at the same size.

    Size-dependent growth makes the plain correlation negative. This one is 0 whenever the next
    step depends on the present size alone.
    """
    earlier, later = growth.lagged(kept.steps, 1)
    steps, logs = kept.steps.where(later), growth.log_growth(kept.steps)
    alike = np.floor(20 * np.log10(steps.before / kept.floor)).astype(int)
    found = correlation(_centred(logs[earlier], alike), _centred(logs[later], alike), steps, seed)
    return Check.judge(found, CORRELATION_LIMIT)


def truncation(panel: Panel, kept: Panel, intervals: Intervals) -> Check:
    """The share of moves that end below the floor, over all series at the sizes of the kept."""
    if not len(kept.steps.before):
        return Check()

    def tally(sizes: Floats) -> Ints:
        return np.bincount(intervals.index(sizes), minlength=len(intervals))

    followed = np.append(~panel.missing[1:], False)[panel.period]
    begun = tally(panel.sizes[followed])
    lost = (begun - tally(panel.steps.before)) / np.maximum(begun, 1)
    share = float(np.average(lost, weights=tally(kept.steps.before)))
    return Check.exact(share, TRUNCATION_LIMIT)


def discarded(panel: Panel, kept: Panel) -> Check:
    """The share of the panel's total size that belongs to series left out of `kept`."""
    return Check.exact(float(1 - kept.sizes.sum() / panel.sizes.sum()), FILTER_LIMIT)


def counting_noise(kept: Panel, intervals: Intervals, reverses: bool, seed: Seed = 0) -> Check:
    """How much of the change in ⟨log² b⟩ between intervals would arise from counting alone.

    Counting noise undoes itself a period later. So unless growth `reverses`, the spread is real
    growth that only resembles it, and the check does not fail.
    """
    if kept.grain != 1 or len(intervals) < 2 or not len(kept.steps.before):
        return Check()
    both = kept.steps, recounted(kept.steps, kept.floor, seed)
    squares = [growth.log_growth(steps) ** 2 for steps in both]
    which = [intervals.index(steps.before) for steps in both]
    totals, counts = (np.bincount(which[0], w, len(intervals)) for w in (squares[0], None))
    profile = totals / np.maximum(counts, 1)
    if np.ptp(profile[which[0]]) <= 0.01 * profile.max():
        return Check()  # the spread does not change with size
    # Each column sums to a covariance with the measured profile: the data's own, then the noise's.
    terms = [
        (s - s.mean()) * (profile[w] - profile[w].mean())
        for s, w in zip(squares, which, strict=True)
    ]
    found = measure(mean_of, np.column_stack(terms), kept.steps, seed)
    if np.isnan(found.value):
        return Check()
    share, low, high = np.clip([found.value, found.low, found.high], 0, 1)
    verdict = Outcome.UNCLEAR
    if found.status == Status.OK and high < NOISE_LIMIT:
        verdict = Outcome.HOLDS
    elif found.status == Status.OK and low >= NOISE_LIMIT and reverses:
        verdict = Outcome.FAILS
    return Check(verdict, share, low, high)


def recounted(steps: Steps, floor: float, seed: Seed = 0) -> Steps:
    """The same steps if nothing had changed but the luck of the count.

    Two Poisson counts of one rate split their sum like tosses of a coin, whatever that rate. As in
    the data, both must reach the floor.
    """
    rng = np.random.default_rng(seed)
    sums = steps.before + steps.after
    before = np.floor(sums / 2)
    # A sum of twice the floor has one split, and past 2⁵³ a count has no noise to speak of.
    pending = np.flatnonzero((sums >= 2 * np.ceil(floor) + 1) & (sums < 2**53))
    for _ in range(200):
        drawn = rng.binomial(sums[pending].astype(np.int64), 0.5)
        fits = np.minimum(drawn, sums[pending] - drawn) >= floor
        before[pending[fits]] = drawn[fits]
        pending = pending[~fits]
    return steps._replace(before=before, after=sums - before)


def _core(kept: Panel) -> Panel:
    """The series present throughout, where there are enough: arrivals would pass for change."""
    persistent = kept.persistent()
    return persistent if persistent.n_series >= MIN_SERIES else kept


def _centred(values: Floats, group: Ints) -> Floats:
    return values - np.bincount(group, values)[group] / np.bincount(group)[group]
