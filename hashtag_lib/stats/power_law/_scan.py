"""Compiled kernels for a power law on distinct values and their multiplicities.

The density is x^−(α+1) from `low` to `high` inclusive, over whole numbers if `discrete`.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from ..._arrays import Floats

kernel = njit(cache=True, nogil=True, error_model="numpy")


class Law(NamedTuple):
    alpha: float
    xmin: float
    xmax: float
    discrete: bool


@kernel
def _integral(alpha: float, start: float, high: float, anchor: float) -> float:
    width = math.log(high / start)
    if alpha == 0:
        return width
    heavy_end = start if alpha > 0 else high
    return -((heavy_end / anchor) ** -alpha) * math.expm1(-abs(alpha) * width) / abs(alpha)


@kernel
def _end_terms(s: float, k: float) -> float:
    """The Euler–Maclaurin corrections at k, through the sixth Bernoulli number, over k^−s."""
    q = 1 / (k * k)
    return s / k * (1 / 12 - (s + 1) * (s + 2) * q * (1 / 720 - (s + 3) * (s + 4) * q / 30240))


@kernel
def _mass(alpha: float, start: float, low: float, high: float, discrete: bool) -> float:
    """The law's weight from `start` up, scaled at its heavier end so that nothing overflows."""
    if start > high:
        return 0.0
    anchor = low if alpha >= 0 else high
    if not discrete:
        if high == np.inf:
            return math.exp(-alpha * math.log(start / low)) / alpha
        return _integral(alpha, start, high, anchor)
    s, total = alpha + 1, 0.0
    smooth = max(start, np.ceil(4 * abs(s)) + 12)
    if smooth <= high:
        total = _integral(alpha, smooth, high, anchor)
        total += (smooth / anchor) ** -alpha / smooth * (0.5 + _end_terms(s, smooth))
        if high < np.inf:
            total += (high / anchor) ** -alpha / high * (0.5 - _end_terms(s, high))
    if smooth > start:
        last = min(smooth - 1, high)
        for i in range(int(min(last - start + 1, 1e9))):
            k = start + i if s > 0 else last - i
            term = (k / anchor) ** -alpha / k
            total += term
            if term <= 1e-18 * total:
                break
    return total


@kernel
def _log_mass(alpha: float, low: float, high: float, discrete: bool) -> float:
    rescaled = 0.0 if alpha >= 0 else -alpha * math.log(high / low)
    return math.log(_mass(alpha, low, low, high, discrete)) + rescaled


@kernel
def _exponent(mean: float, low: float, high: float, discrete: bool) -> float:
    """The α at which the law's mean of ln(x / low) is `mean`: the likelihood's maximum."""
    if high == np.inf and not discrete:
        return 1 / mean
    width = math.log(high / low)
    below, above = 0.0 if high == np.inf else -np.inf, np.inf
    alpha = 1 / (mean + (0.5 / low if discrete else 0.0)) - 1 / (width - mean)
    for _ in range(200):
        scale = max(abs(alpha), 4 / width)
        h = 1e-4 * scale
        left = _log_mass(alpha - h, low, high, discrete)
        right = _log_mass(alpha + h, low, high, discrete)
        excess = (left - right) / (2 * h) - mean
        variance = (left + right - 2 * _log_mass(alpha, low, high, discrete)) / h**2
        step = excess / variance
        if abs(step) < 1e-5 * scale:
            return alpha + step
        below, above = (alpha, above) if excess > 0 else (below, alpha)
        alpha += math.copysign(min(abs(step), scale), excess)
        if not below < alpha < above:
            alpha = (below + above) / 2
    return alpha


@kernel
def survival(x: Floats, alpha: float, low: float, high: float, discrete: bool) -> Floats:
    """P(X ≥ x), for x from `low` up."""
    shares, whole = np.empty(len(x)), _mass(alpha, low, low, high, discrete)
    for i in range(len(x)):
        shares[i] = _mass(alpha, x[i], low, high, discrete) / whole
    return shares


@kernel
def quantiles(shares: Floats, alpha: float, low: float, high: float, discrete: bool) -> Floats:
    """The largest x with P(X ≥ x) at least each of `shares`."""
    half = 0.5 if discrete else 0.0
    width = math.log((high + half) / (low - half))
    x, whole = np.empty(len(shares)), _mass(alpha, low, low, high, discrete)
    span = math.expm1(-abs(alpha) * width)
    for i, share in enumerate(shares):
        if alpha > 0:
            log = -math.log1p((1 - share) * span) / alpha
        else:
            log = width - math.log1p(share * span) / alpha if alpha else (1 - share) * width
        k = min(max((low - half) * math.exp(log), low), high, 1e300)
        if discrete:
            # Rounding the continuous law lands on the answer or beside it.
            k = np.rint(k)
            while low < k < 1e9 and _mass(alpha, k, low, high, discrete) < share * whole:
                k -= 1
            while k < min(high, 1e9) and _mass(alpha, k + 1, low, high, discrete) >= share * whole:
                k += 1
        x[i] = k
    return x


def best_fit(
    values: Floats, counts: Floats, low: float | None, high: float, discrete: bool
) -> tuple[float, float, float]:
    """The start, α and KS distance for values within range: from `low`, or else the best start.

    The result is that of a full scan, with the distance taken on both sides of every step. A
    start is dropped once its distance passes the best so far, and a stretch of values is skipped
    when the two falling curves cannot be further apart within it than they already are.
    """
    if len(values) < 2:
        return np.nan, np.nan, np.nan
    # A law fits its last few values almost perfectly, above all when it is bounded.
    candidates = 1 if low else max(1, len(values) - (2 if high == np.inf else 9))
    if low and low < values[0]:
        values, counts = np.r_[low, values], np.r_[0, counts]
    # NumPy takes logarithms in vector instructions, and compiled code one by one.
    with np.errstate(over="ignore"):
        steps = np.log(values[1:] / values[:-1])
    best, alpha, ks = _scan(values, counts, steps, candidates, high, discrete)
    return float(values[best]), alpha, ks


@kernel
def _scan(
    values: Floats, counts: Floats, steps: Floats, candidates: int, high: float, discrete: bool
) -> tuple[int, float, float]:
    m = len(values)
    reaching, logs, below_top = np.zeros(m + 1), np.zeros(m), np.zeros(m)
    reaching[m - 1] = counts[m - 1]
    for j in range(m - 2, -1, -1):
        reaching[j] = reaching[j + 1] + counts[j]
        step = steps[j] if steps[j] < np.inf else math.log(values[j + 1]) - math.log(values[j])
        logs[j] = logs[j + 1] + reaching[j + 1] * step
        below_top[j] = below_top[j + 1] + step

    best, best_alpha, best_distance, witness = 0, np.nan, np.inf, 0
    plain, beaten = high == np.inf and not discrete, np.inf
    spans, ends = np.empty((128, 2), np.int64), np.empty((128, 2))
    # Coarse passes find a good start early, which lets the fine ones drop most at a glance.
    coarsest = 1
    while coarsest * 8 < candidates:
        coarsest *= 8
    stride = coarsest
    while stride:
        for i in range(0, candidates, stride):
            if stride < coarsest and i & (8 * stride - 1) == 0:
                continue
            low, n = values[i], reaching[i]
            if plain and witness > i:
                # Most starts fall to the same value as the last one, which is quick to check.
                t = n / logs[i] * (below_top[i] - below_top[witness])
                least, most = reaching[witness] - n * beaten, reaching[witness + 1] + n * beaten
                # The first terms of its series bound exp(−t) on each side, and often suffice.
                even, odd = 1 + t * t / 2, t + t * t * t * (1 / 6)
                if n < least * (even + odd) or n * (even - odd) > most:
                    continue
                if not least <= n * math.exp(-t) <= most:
                    continue
            alpha = _exponent(logs[i] / n, low, high, discrete)
            whole, each = _mass(alpha, low, low, high, discrete), 1 / n
            # Each stretch holds its first and last position, and bounds on the law over it.
            spans[0, 0], spans[0, 1], ends[0, 0], ends[0, 1] = i, m - 1, 1.0, 0.0
            distance, depth, probe = 0.0, 1, witness
            while depth and distance <= best_distance:
                depth -= 1
                first, last = spans[depth, 0], spans[depth, 1]
                top, bottom = ends[depth, 0], ends[depth, 1]
                widest = max(reaching[first] * each - bottom, top - reaching[last + 1] * each)
                if first > last or widest <= distance:
                    continue
                # The value that sank the last start is the likeliest to sink this one.
                j = probe if probe >= first else (first + last) // 2
                probe = -1
                if plain:
                    at = math.exp(alpha * (below_top[j] - below_top[i]))
                else:
                    at = _mass(alpha, values[j], low, high, discrete) / whole
                past = _mass(alpha, values[j] + 1, low, high, discrete) / whole if discrete else at
                gap = max(abs(reaching[j] * each - at), abs(reaching[j + 1] * each - past))
                if gap > distance:
                    distance, witness = gap, j
                spans[depth, 0], ends[depth, 0] = j + 1, past
                depth += 1
                spans[depth, 0], spans[depth, 1] = first, j - 1
                ends[depth, 0], ends[depth, 1] = top, at
                depth += 1
            if distance < best_distance or (distance == best_distance and i < best):
                best, best_alpha, best_distance = i, alpha, distance
                beaten = distance + 1e-9  # room for rounding
        stride //= 8
    return best, best_alpha, best_distance
