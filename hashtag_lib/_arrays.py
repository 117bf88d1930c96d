"""Array types for annotations, integer codes, and a check of what users pass."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import InputError

Floats = NDArray[np.float64]
Ints = NDArray[np.integer]
Flags = NDArray[np.bool_]


def renumber(codes: Ints) -> Ints:
    """Integer codes as 0, 1, 2, ... in the same order."""
    codes = codes.astype(np.intp) - (codes.min() if len(codes) else 0)
    return (np.cumsum(np.bincount(codes) > 0) - 1)[codes]


def checked_numbers(column: ArrayLike, name: str, most: float | None = None) -> Floats:
    """A flat copy of numbers that are all finite, once cut to `most`, and not negative."""
    if np.ma.is_masked(column):
        raise InputError(f"{name} has masked entries. Pass {name}.compressed() in its place.")
    try:
        numbers = np.array(column, float).ravel()
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of numbers: {error}.") from None
    numbers = numbers if most is None else np.minimum(numbers, most)
    if len(numbers) and not (numbers.min() >= 0 and numbers.max() < np.inf):
        at = np.flatnonzero(~np.isfinite(numbers) | (numbers < 0))[0]
        raise InputError(
            f"{name} must be finite and not negative, but position {at} holds {numbers[at]:g}. "
            "Remove such entries first."
        )
    return numbers
