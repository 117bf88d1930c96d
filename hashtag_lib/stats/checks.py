"""Checks of what the paper's model assumes about a panel, each with a number and a verdict."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from .._arrays import Floats, Ints
from ..intervals import Intervals
from ..panel import Panel, Steps
from . import growth
from .resampling import MIN_SERIES, Estimate

MIN_PERIODS = 6
# Below these sizes a departure is too small to matter, however sure it is.
DRIFT_LIMIT = 0.1
SPREAD_LIMIT = 0.1
CORRELATION_LIMIT = 0.05
TRUNCATION_LIMIT = 0.02
FILTER_LIMIT = 0.1
NOISE_LIMIT = 0.5


@dataclass(frozen=True)
class Check:
    """`verdict` is "holds", "fails", "unclear" or "not tested". Exact counts have no interval."""

    verdict: str
    reading: str
    value: float = np.nan
    low: float = np.nan
    high: float = np.nan

    @classmethod
    def untested(cls, why: str) -> "Check":
        return cls("not tested", f"Not tested: {why}.")

    @classmethod
    def judge(cls, found: Estimate, limit: float, reading: str) -> "Check":
        """Fail a value that is both large and surely not 0. A large, unsure one is unclear."""
        if np.isnan(found.value):
            return cls.untested(found.status)
        sure = found.status == "ok" and not found.low <= 0 <= found.high
        verdict = "holds" if abs(found.value) < limit else "fails" if sure else "unclear"
        return cls(verdict, reading, found.value, found.low, found.high)


def drift(kept: Panel) -> Check:
    """The trend over the window in the common factor, the mean log10 size of the same series."""
    core = _core(kept)
    logs = np.log10(core.sizes)
    change = trend(core, _centred(logs, core.series))
    reading = f"Over the window, sizes change together by {10**change.value - 1:+z.0%}."
    return Check.judge(change, DRIFT_LIMIT, reading)


def stationarity(kept: Panel) -> Check:
    """The trend over the window in the standard deviation of log size, relative to its mean."""
    core = _core(kept)
    squares = _centred(np.log10(core.sizes), core.period) ** 2
    # Half the relative change in a variance is that in its root.
    change = trend(core, squares / max(2 * squares.mean(), 1e-12))
    reading = f"Over the window, the spread of log size changes by {change.value:+z.0%}."
    return Check.judge(change, SPREAD_LIMIT, reading)


def trend(panel: Panel, values: Floats) -> Estimate:
    """The least-squares change, first period to last, in each period's mean of a value per cell.

    Its error has two parts. Shared shocks scatter the periods about the line, as an AR(1). And a
    mean of independent series wanders smoothly, which only the series' own trends reveal.
    """
    times, slot, counts = np.unique(panel.period, return_inverse=True, return_counts=True)
    n = len(times)
    if n < MIN_PERIODS or panel.n_series < MIN_SERIES:
        return Estimate.none(f"a trend needs {MIN_PERIODS} periods and {MIN_SERIES} series")
    means = np.bincount(slot, values) / counts
    position = (times - times.mean()) / np.ptp(times)
    weights = position / (position @ position)
    change = weights @ means

    scatter = means - means.mean() - change * position
    rho = scatter[1:] @ scatter[:-1] / max(scatter @ scatter, 1e-300)
    rho = np.clip(rho + (2 + 4 * rho) / n, 0, 0.9)  # fitting the line biases it downwards
    inflation = (1 + rho) / (1 - rho)
    shocks = inflation * (scatter @ scatter) / (n - 2) * (weights @ weights)
    own_trends = np.bincount(panel.series, (weights / counts)[slot] * (values - means[slot]))
    margin = np.hypot(
        stdtrit(max(n / inflation - 2, 4), 0.975) * np.sqrt(shocks),
        stdtrit(panel.n_series - 1, 0.975) * np.linalg.norm(own_trends),
    )
    return Estimate(change, change - margin, change + margin, len(values), panel.n_series)


def independence(kept: Panel, seed: int = 0) -> Check:
    """The correlation of successive log growth rates among series now at the same size.

    Size-dependent growth makes the plain correlation negative. This one is 0 whenever the next
    step depends on the present size alone.
    """
    earlier, later = growth.lagged(kept.steps, 1)
    steps, logs = kept.steps.where(later), growth.log_growth(kept.steps)
    alike = np.floor(20 * np.log10(steps.before / kept.floor)).astype(int)
    terms = growth.pair_terms(_centred(logs[earlier], alike), _centred(logs[later], alike))
    found = growth.measure(growth.correlation_of, terms, steps, seed)
    reading = (
        f"Among series of the same size, growth has a correlation of {found.value:.2f} with the "
        "growth before it; the model has none."
    )
    return Check.judge(found, CORRELATION_LIMIT, reading)


def truncation(panel: Panel, kept: Panel, intervals: Intervals) -> Check:
    """The share of moves that end below the floor, over all series at the sizes of the kept."""
    if not len(kept.steps.before):
        return Check.untested("there are no growth rates")

    def tally(sizes: Floats) -> Ints:
        return np.bincount(intervals.index(sizes), minlength=len(intervals))

    followed = np.append(~panel.missing[1:], False)[panel.period]
    begun = tally(panel.sizes[followed])
    lost = (begun - tally(panel.steps.before)) / np.maximum(begun, 1)
    share = float(np.average(lost, weights=tally(kept.steps.before)))
    if not share:
        return Check("holds", f"No move ends below the floor of {panel.floor:g}.", 0)
    reading = (
        f"At these sizes {share:.1%} of moves end below the floor of {panel.floor:g} and leave no "
        f"growth rate; in {intervals.labels[lost.argmax()]} it is {lost.max():.0%}."
    )
    return Check("fails" if share >= TRUNCATION_LIMIT else "holds", reading, share)


def discarded(panel: Panel, kept: Panel) -> Check:
    """The share of the panel's total size that belongs to series left out of `kept`."""
    share = float(1 - kept.sizes.sum() / panel.sizes.sum())
    reading = (
        f"The study keeps {kept.n_series:,} of {panel.n_series:,} series, and leaves out "
        f"{share:.0%} of the total size."
    )
    return Check("fails" if share >= FILTER_LIMIT else "holds", reading, share)


def counting_noise(kept: Panel, intervals: Intervals, reverses: bool, seed: int = 0) -> Check:
    """How much of the change in ⟨log² b⟩ between intervals would arise from counting alone.

    Counting noise undoes itself a period later. So unless growth `reverses`, the spread is real
    growth that only resembles it, and the check does not fail.
    """
    if kept.grain != 1:
        return Check.untested("the sizes are not counts")
    if len(intervals) < 2 or not len(kept.steps.before):
        return Check.untested("there are no growth rates in two size intervals to compare")
    both = kept.steps, recounted(kept.steps, kept.floor, seed)
    squares = [growth.log_growth(steps) ** 2 for steps in both]
    which = [intervals.index(steps.before) for steps in both]
    totals, counts = (np.bincount(which[0], w, len(intervals)) for w in (squares[0], None))
    profile = totals / np.maximum(counts, 1)
    if np.ptp(profile[which[0]]) <= 0.01 * profile.max():
        return Check.untested("the spread does not change with size")
    # Each column sums to a covariance with the measured profile: the data's own, then the noise's.
    terms = [
        (s - s.mean()) * (profile[w] - profile[w].mean())
        for s, w in zip(squares, which, strict=True)
    ]
    found = growth.measure(growth.mean_of, np.column_stack(terms), kept.steps, seed)
    if np.isnan(found.value):
        return Check.untested(found.status)
    share, low, high = np.clip([found.value, found.low, found.high], 0, 1)
    reading = f"Counting alone would give {share:.0%} of the change in spread with size"
    if share < NOISE_LIMIT:
        return Check("holds", f"{reading}.", share, low, high)
    if not reverses:
        reading += ", but growth was not seen to reverse as counting noise does"
    verdict = "fails" if reverses and low >= NOISE_LIMIT and found.status == "ok" else "unclear"
    return Check(verdict, f"{reading}.", share, low, high)


def recounted(steps: Steps, floor: float, seed: int = 0) -> Steps:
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
