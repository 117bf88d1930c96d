"""The permutation test that sets a claim about dynamics against the same data without them."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from .._parallel import thread_map
from .._seeds import Seed, whole_seed
from ..errors import InputError
from ..panel import Panel

SHUFFLES = 39  # so the least p is 0.025
MOST_SHUFFLES = 9999
LEVEL = 0.05
# Fewer periods have too few different orders for any p under LEVEL.
MIN_PERIODS = 5


def over_shuffles[Result](
    measure: Callable[[Panel], Result], panel: Panel, shuffles: int = SHUFFLES, seed: Seed = 0
) -> list[Result]:
    """`measure` of each of several copies of `panel` with its periods in a random order."""
    if not isinstance(shuffles, int | np.integer) or not 20 <= shuffles <= MOST_SHUFFLES:
        raise InputError(
            f"shuffles must be a whole number from 20 to {MOST_SHUFFLES:,}, not {shuffles!r}. "
            f"Fewer can never give p < {LEVEL}, and each takes a pass over the whole panel."
        )
    seeds = np.random.default_rng(whole_seed(seed)).integers(2**32, size=shuffles).tolist()
    return thread_map(lambda one: measure(panel.shuffled(one)), seeds, "Shuffling")


def shuffle_p(observed: float, shuffled: ArrayLike) -> float:
    """The share of all the orders, the true one included, that score as high as the true one.

    A shuffle with no score counts against the claim.

    >>> shuffle_p(5, [1, 2, 7])
    0.5
    """
    beaten = np.asarray(shuffled) < observed
    return float((1 + np.sum(~beaten)) / (1 + len(beaten)))
