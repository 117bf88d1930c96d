"""The Laplace law of log10 growth (Eq. 2, Fig. 4), and its rivals."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from .._arrays import Floats
from ..panel import Steps
from . import growth
from .resampling import Estimate
from .rivals import likelihood_ratio


@dataclass(frozen=True, eq=False, repr=False)
class LaplaceFit:
    """`observed` and `fitted` are densities of log10 b, indexed by b."""

    mean: Estimate
    sigma: Estimate
    observed: pd.Series
    fitted: pd.DataFrame
    rivals: pd.DataFrame

    def __repr__(self) -> str:
        return f"μ = {self.mean}, σ = {self.sigma}, from {self.sigma.n:,} growth rates"


def fit_laplace(steps: Steps, seed: int = 0) -> LaplaceFit:
    """Eq. 2 from the mean and standard deviation of log10 b, and a comparison with two rivals.

    In the comparison every law, Laplace included, has its maximum-likelihood parameters. The log
    ratio is in natural units, and positive where Laplace fits better than the rival.
    """
    growth.require_spread(steps)
    logs = growth.log_growth(steps)
    mu, sigma, median = logs.mean(), logs.std(), np.median(logs)
    rivals = {
        "normal": (2, partial(_normal, mu, sigma)),
        "asymmetric Laplace": (3, partial(_tent, *asymmetric_laplace(logs))),
    }
    scale = np.abs(logs - median).mean()
    own = _tent(median, scale, scale, logs)
    rows = {}
    for name, (parameters, law) in rivals.items():
        ratio = likelihood_ratio(
            own, law(logs), steps.series, steps.period, seed, nested=parameters > 2
        )
        better = "neither" if not ratio.p < 0.05 else "Laplace" if ratio.total > 0 else name
        better = better if ratio.status == "ok" else ratio.status
        excess = 2 * (ratio.total + parameters - 2)
        rows[name] = {"log ratio": ratio.total, "ΔAIC": excess, "p": ratio.p, "better": better}

    observed = growth.density(steps, sigma / 4)
    grid = np.union1d(np.linspace(logs.min(), logs.max(), 400), [mu])
    curves = {"Laplace": _tent(mu, sigma / np.sqrt(2), sigma / np.sqrt(2), grid)}
    curves |= {name: law(grid) for name, (_, law) in rivals.items()}
    return LaplaceFit(
        growth.mean(steps, seed),
        growth.sigma(steps, seed),
        observed,
        np.exp(pd.DataFrame(curves, index=10**grid)),
        pd.DataFrame.from_dict(rows, orient="index").rename_axis("rival"),
    )


def asymmetric_laplace(values: Floats) -> tuple[float, float, float]:
    """The maximum-likelihood peak, left scale and right scale.

    With L and R the mean shortfall and excess about the peak, the likelihood is greatest where
    √L + √R is least, which is at one of the values.
    """
    ordered, n = np.sort(values), len(values)
    gaps, below = np.diff(ordered), np.arange(1, n) / n
    left = np.sqrt(np.append(0, np.cumsum(gaps * below)))
    right = np.sqrt(np.append(np.cumsum((gaps * (1 - below))[::-1])[::-1], 0))
    at = np.argmin(left + right)
    width = left[at] + right[at]
    return ordered[at], left[at] * width, right[at] * width


def _tent(peak: float, left: float, right: float, x: Floats) -> Floats:
    # A side with no values on it has a scale of 0.
    scale = np.maximum(np.where(x < peak, left, right), 1e-12)
    return -np.abs(x - peak) / scale - np.log(left + right)


def _normal(mu: float, sigma: float, x: Floats) -> Floats:
    return -(((x - mu) / sigma) ** 2) / 2 - np.log(sigma * np.sqrt(2 * np.pi))
