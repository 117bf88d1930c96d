"""Other laws for the same tail, and the likelihood ratio that compares two laws."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
lazy from scipy.optimize import minimize_scalar

from .._arrays import Floats, Ints
from .._seeds import Seed
from ..errors import InputError
from ..status import Status
from ._support import Support
from .curves import Curve
from .resampling import estimate
lazy from .power_law import PowerLaw


class Ratio(NamedTuple):
    """A natural-log likelihood ratio, the same over its standard error, and its two-sided p."""

    total: float
    z: float
    p: float
    status: str = Status.OK


def likelihood_ratio(
    first: Floats,
    second: Floats,
    series: Ints | None = None,
    period: Ints | None = None,
    seed: Seed = 0,
    *,
    nested: bool = False,
    weights: Floats | None = None,
) -> Ratio:
    """Compare two laws by their log-likelihoods at each observation; positive favours `first`.

    This is Vuong's test or, if one law is `nested` in the other with one parameter fewer, Wilks's.
    Given `series` and `period`, either allows for the dependence between observations.
    """
    weights = np.ones(len(first)) if weights is None else weights
    gain = first - second
    total = float(weights @ gain)
    plain = math.sqrt(weights @ (gain - total / weights.sum()) ** 2)
    if plain < 1e-3:
        return Ratio(total, 0, 1)
    score = math.sqrt(2 * abs(total)) * plain if nested else abs(total)
    if series is None:
        return Ratio(total, total / plain, math.erfc(score / plain / math.sqrt(2)))
    # This varies as the total does, about the score that is to be tested.
    terms, n = np.column_stack([weights, weights * gain]), weights.sum()
    found = estimate(
        lambda t: n * t[..., 1] / t[..., 0] - total + score, terms, series, period, seed=seed
    )
    return Ratio(total, total / max(found.error, 1e-9), found.p, found.status)


class Family(NamedTuple):
    """Laws with ln(x·density) = offset − rate × statistic + a constant, where u = ln(x / xmin).

    For each shape the best rate is a maximum-likelihood exponent, which leaves one number to seek.
    """

    form: Callable[[Floats, float], tuple[Floats, Floats]]  # (u, shape) → statistic, offset
    shapes: tuple[float, float] | None  # the natural logs of the least and greatest
    describe: Callable[[float, float, float], str]  # (rate, shape, xmin)
    nested: bool = False


def _excess(u: Floats) -> Floats:
    return np.expm1(np.minimum(u, 200))


FAMILIES = {
    "power law": Family(lambda u, _: (u, 0 * u), None, lambda a, _, x: f"α {a:.3g}"),
    "log-normal": Family(
        lambda u, c: (u, -c * u**2),
        (-14, 7),
        lambda a, c, x: (
            f"μ {np.log10(x) - a / (2 * c) / np.log(10):.3g}, σ {(2 * c) ** -0.5 / np.log(10):.3g}"
        ),
    ),
    "exponential": Family(lambda u, _: (_excess(u), u), None, lambda a, _, x: f"scale {x / a:.3g}"),
    "stretched exponential": Family(
        lambda u, c: (_excess(c * u) / c, np.minimum(c * u, 200)),
        (-14, 0),
        lambda a, c, x: f"stretch {c:.3g}",
    ),
    "power law with cut-off": Family(
        lambda u, c: (u, -c * _excess(u)),
        (-45, 5),
        lambda a, c, x: f"α {a:.3g}, cut-off {x / c:.3g}",
        nested=True,
    ),
    "q-exponential": Family(
        lambda u, c: (np.logaddexp(u, np.log(c)) - np.log1p(c), u),
        (-14, 12),
        lambda a, c, x: f"q {1 + 1 / a:.3g}, scale {c * x / a:.3g}",
        nested=True,
    ),
}


class Rivals(NamedTuple):
    """A row per law, and each law's P(X ≥ x) within the fitted range."""

    table: pd.DataFrame
    curves: dict[str, Curve]


def compare_rivals(fit: PowerLaw, period: ArrayLike | None = None, seed: Seed = 0) -> Rivals:
    """Fit each rival to the values that `fit` covers, on the same support, and test it.

    `ratio` is the power law's log-likelihood less the rival's, and `aic` the rival's AIC less the
    power law's: negative values favour the rival. Only `z` and `p` allow for the fit's groups, and
    for `period`, a date or number for each value, which a fit to a panel knows already.
    The log-normal's μ and σ are of log10 x, the stretch is at most 1, and q is above 1. For counts,
    each density is evaluated at the whole numbers and normalised over them.

    >>> from hashtag_lib import fit_power_law
    >>> fit = fit_power_law(1000.5 / np.arange(1, 1001), xmin=1)
    >>> compare_rivals(fit).table.favours["exponential"]
    'power law'
    """
    sample, rows = fit.sample, fit.in_tail
    values, counts = fit.tail
    weights = sample.amounts[rows]
    if np.any(weights % 1):  # each row is one draw, whatever the weights add up to
        counts, weights = counts / weights.mean(), weights / weights.mean()
    which = values.searchsorted(sample.values[rows])
    series = None if sample.groups is None else sample.groups[rows]
    if period is None:
        period = sample.period
    if period is not None:
        if series is None or np.size(period) != len(rows):
            raise InputError("period needs a label for each value, and a fit made with groups.")
        period = np.unique(np.ravel(period)[rows], return_inverse=True)[1]
    support = Support.between(fit.law.xmin, fit.law.xmax, fit.discrete, detail=12)
    logs = np.log(values / fit.law.xmin)
    fits = {name: _fit(family, support, logs, counts) for name, family in FAMILIES.items()}
    power, table, curves = fits["power law"], {}, {}
    for name, family in FAMILIES.items():
        law, extra = fits[name], family.shapes is not None
        ratio = likelihood_ratio(
            power.likelihood[which], law.likelihood[which], series, period, seed,
            nested=family.nested, weights=weights,
        )  # fmt: skip
        if extra and abs(ratio.total) < 0.005:
            ratio, words = Ratio(0, 0, 1), "at its power-law limit"
        else:
            words = family.describe(law.rate, law.shape, fit.xmin)
        # A nested rival can leave the power law in one direction only, which halves its p.
        p = ratio.p / 2 if family.nested and ratio.total < 0 else ratio.p
        favours = "neither" if not p < 0.05 else "power law" if ratio.total > 0 else "rival"
        favours = favours if ratio.status == Status.OK else f"{favours} ({ratio.status})"
        table[name] = words, ratio.total, ratio.z, p, 2 * (ratio.total + extra), favours
        shown = support.logs <= logs[-1]
        shares = np.cumsum(law.chances[::-1])[::-1]
        shares[support.summed :] -= law.chances[support.summed :] / 2
        curves[name] = Curve(fit.xmin * np.exp(support.logs[shown]), shares[shown])
    columns = ["parameters", "ratio", "z", "p", "aic", "favours"]
    frame = pd.DataFrame.from_dict(table, "index", columns=columns).rename_axis("rival")
    return Rivals(frame.drop("power law"), curves)


class _Fitted(NamedTuple):
    rate: float
    shape: float
    likelihood: Floats  # at each value, less a term that all laws share
    chances: Floats  # at each node of the support


def _fit(family: Family, support: Support, logs: Floats, counts: Floats) -> _Fitted:
    def at(shape: float) -> _Fitted:
        statistic, offset = family.form(logs, shape)
        nodes, node_offset = family.form(support.logs, shape)
        mean, mass = np.average(statistic, weights=counts), support.mass + node_offset
        rate = float(Support(nodes / mean, mass).exponent(np.ones(1))[0]) / mean
        power = mass - rate * nodes
        whole = np.logaddexp.reduce(power)
        return _Fitted(rate, shape, offset - rate * statistic - whole, np.exp(power - whole))

    def loss(log_shape: float) -> float:
        return float(np.nan_to_num(-counts @ at(np.exp(log_shape)).likelihood, nan=1e300))

    if family.shapes is None:
        return at(0)
    # The likelihood is flat near the power-law limit, where a local search would stall.
    grid = np.linspace(*family.shapes, 12)
    best = int(np.argmin([loss(point) for point in grid]))
    bounds = grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)]
    found = minimize_scalar(loss, bounds=bounds, method="bounded", options={"xatol": 1e-3})
    return at(np.exp(found.x if found.fun < loss(grid[best]) else grid[best]))
