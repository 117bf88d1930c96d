"""Array types for annotations, and integer codes."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer]
Flags = NDArray[np.bool_]


def renumber(codes: Ints) -> Ints:
    """Integer codes as 0, 1, 2, ... in the same order."""
    codes = codes.astype(np.intp) - (codes.min() if len(codes) else 0)
    return (np.cumsum(np.bincount(codes) > 0) - 1)[codes]
