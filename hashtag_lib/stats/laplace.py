"""The Laplace law of log10 growth (Eq. 2, Fig. 4), and its rivals."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .._arrays import Floats
from .._seeds import Seed, whole_seed
from ..panel import Steps
from ..status import Status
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


def fit_laplace(steps: Steps, seed: Seed = 0) -> LaplaceFit:
    """Eq. 2 from the mean and standard deviation of log10 b, and a comparison with two rivals.

    Parameters
    ----------
    steps
        A panel's `steps`.
    seed
        For the intervals and p-values.

    Returns
    -------
    LaplaceFit
        In `rivals` every law, Laplace included, has its maximum-likelihood parameters. The log
        ratio is in natural units. It and ΔAIC are positive where Laplace fits better.

    Examples
    --------
    >>> import hashtag_lib as hl
    >>> logs = np.random.default_rng(0).laplace(0, 0.3 / np.sqrt(2), (2000, 29))
    >>> fit = fit_laplace(hl.Panel.from_matrix(10 ** logs.cumsum(axis=1)).steps)
    >>> round(fit.sigma.value, 2), fit.rivals.loc["normal", "better"]
    (0.3, 'Laplace')
    """
    growth.require_varied_rates(steps)
    seed, logs = whole_seed(seed), growth.log_growth(steps)
    mu, sigma, median = logs.mean(), logs.std(), np.median(logs)
    skewed = asymmetric_laplace(logs)

    scale = np.abs(logs - median).mean()
    laplace = _log_laplace(logs, median, scale, scale)
    rivals = {
        "normal": _compare(laplace, _log_normal(logs, mu, sigma), "normal", 0, steps, seed),
        "asymmetric Laplace": _compare(
            laplace, _log_laplace(logs, *skewed), "asymmetric Laplace", 1, steps, seed
        ),
    }

    grid = np.union1d(np.linspace(logs.min(), logs.max(), 400), [mu, skewed[0]])
    log_densities = {
        "Laplace": _log_laplace(grid, mu, sigma / np.sqrt(2), sigma / np.sqrt(2)),
        "normal": _log_normal(grid, mu, sigma),
        "asymmetric Laplace": _log_laplace(grid, *skewed),
    }
    return LaplaceFit(
        mean=growth.mean(steps, seed),
        sigma=growth.sigma(steps, seed),
        observed=growth.density(steps, sigma / 4),
        fitted=np.exp(pd.DataFrame(log_densities, index=10**grid)),
        rivals=pd.DataFrame.from_dict(rivals, orient="index").rename_axis("rival"),
    )


def asymmetric_laplace(values: Floats) -> tuple[float, float, float]:
    """The maximum-likelihood peak, left scale and right scale.

    With L and R the mean shortfall and excess about the peak, the likelihood is greatest where
    √L + √R is least, which is at one of the values. SciPy's `laplace_asymmetric.fit` searches for
    the same answer, and takes some twenty times as long.
    """
    ordered, n = np.sort(values), len(values)
    gaps, share_below = np.diff(ordered), np.arange(1, n) / n
    shortfall = np.append(0, np.cumsum(gaps * share_below))
    excess = np.append(np.cumsum((gaps * (1 - share_below))[::-1])[::-1], 0)
    left, right = np.sqrt(shortfall), np.sqrt(excess)
    at = np.argmin(left + right)
    width = left[at] + right[at]
    return ordered[at], left[at] * width, right[at] * width


def _compare(
    laplace: Floats, rival: Floats, name: str, extra_parameters: int, steps: Steps, seed: int
) -> dict[str, float | str]:
    """A row of `rivals`, from the two laws' log-likelihoods at each step."""
    ratio = likelihood_ratio(
        laplace, rival, steps.series, steps.period, seed, nested=extra_parameters > 0
    )
    if ratio.status != Status.OK:
        better = str(ratio.status)
    elif ratio.p < 0.05:
        better = "Laplace" if ratio.total > 0 else name
    else:
        better = "neither"
    aic = 2 * (ratio.total + extra_parameters)
    return {"log ratio": ratio.total, "ΔAIC": aic, "p": ratio.p, "better": better}


def _log_laplace(x: Floats, peak: float, left: float, right: float) -> Floats:
    # A side with no values on it has a scale of 0.
    scale = np.maximum(np.where(x < peak, left, right), 1e-12)
    return -np.abs(x - peak) / scale - np.log(left + right)


def _log_normal(x: Floats, mu: float, sigma: float) -> Floats:
    return -(((x - mu) / sigma) ** 2) / 2 - np.log(sigma * np.sqrt(2 * np.pi))
