"""What every `seed` argument takes."""

import numpy as np

from .errors import InputError

Seed = int | np.random.Generator | None


def whole_seed(seed: Seed) -> int:
    """An integer from which to derive streams: `seed` itself, a generator's draw, or a new one."""
    if isinstance(seed, int | np.integer) and seed >= 0:
        return int(seed)
    if seed is None or isinstance(seed, np.random.Generator):
        return int(np.random.default_rng(seed).integers(2**32))
    raise InputError(f"seed is a whole number from 0, None or a NumPy Generator, not {seed!r}.")
