"""The error that comes from having these series and not others: a cluster bootstrap-t.

Let Uₛ be the summed influence of series s, so that the standard error is se = √Σ Uₛ². A replicate
takes each series wₛ ~ Poisson(1) times, and its error is

    e(series) = Σ (wₛ − 1) Uₛ × se / se*,

where se* is the standard error within the replicate. This is the pairs cluster bootstrap-t of
Cameron, Gelbach and Miller, Rev. Econ. Stat. 90, 414 (2008), applied to the influences so that no
replicate refits anything.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from .._arrays import Floats, Ints

REPLICATES = 3999
# Only the most influential series are redrawn one by one: the sum of the others is normal.
LEADING = 128


class Influence(NamedTuple):
    of_observation: Floats
    of_series: Floats
    share: Floats  # of the observations, by series
    leading: Ints  # the most influential series


@np.errstate(all="ignore")
def influences(statistic: Callable[[Floats], Floats], terms: Floats, series: Ints) -> Influence:
    """How far each observation and each series moves the statistic. Series count from 0."""
    total = np.ones(len(terms)) @ terms

    # The gradient, by central differences.
    step = 1e-4 * np.sqrt(np.einsum("ij,ij->j", terms, terms))
    up, down = np.split(statistic(total + np.vstack([np.diag(step), -np.diag(step)])), 2)
    gradient = np.where(step > 0, (up - down) / (2 * step), 0)

    of_observation = terms @ gradient
    of_observation -= of_observation.mean()
    of_series = np.bincount(series, of_observation).astype(float)
    leading = np.argsort(-np.abs(of_series), kind="stable")[:LEADING]

    # A large series pulls the estimate towards itself and hides its influence. Leaving it out (the
    # jackknife) shows the whole.
    rank = np.full(len(of_series), -1)
    rank[leading] = np.arange(len(leading))
    rows = np.flatnonzero(rank[series] >= 0)
    own = np.column_stack([np.bincount(rank[series[rows]], column) for column in terms[rows].T])
    jackknife = (statistic(total) - statistic(total - own)) * np.sqrt(1 - 1 / len(of_series))
    of_series[leading] = np.where(np.isfinite(jackknife), jackknife, of_series[leading])
    return Influence(of_observation, of_series, np.bincount(series) / len(series), leading)


def series_errors(influence: Influence, seed: int) -> Floats:
    """e(series) for each replicate."""
    u, share = influence.of_series[influence.leading], influence.share[influence.leading]
    variance = float(influence.of_series @ influence.of_series)
    of_the_rest = max(variance - float(u @ u), 0)
    times_taken, normal = _draws(seed)
    columns = np.column_stack([u, share, u**2, u * share, share**2])
    sum_u, sum_share, sum_uu, sum_u_share, sum_share_share = (times_taken[:, : len(u)] @ columns).T

    error = sum_u - u.sum() + np.sqrt(of_the_rest) * normal
    # se*² is Σ wₛ (Uₛ − shift × shareₛ)², about the replicate's own estimate, multiplied out.
    shift = error / (sum_share + 1 - share.sum()).clip(1e-9)
    own_variance = sum_uu - 2 * shift * sum_u_share + shift**2 * sum_share_share + of_the_rest
    return error / np.sqrt((own_variance / (variance or 1)).clip(1e-4))


@lru_cache(maxsize=4)
def _draws(seed: int) -> tuple[Floats, Floats]:
    """How often each replicate takes each leading series, and a normal number for the others."""
    rng = np.random.default_rng(seed)
    return rng.poisson(1, (REPLICATES, LEADING)).astype(float), rng.normal(size=REPLICATES)
