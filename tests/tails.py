"""What the tests and the calibration of tails share."""

from importlib.metadata import distribution

import numpy as np

import hashtag_lib as hl
from hashtag_lib.findings import distribution as words
from hashtag_lib.stats import exponents


def reference_fit(name):
    """The fit to a sample of Clauset, Shalizi and Newman, which the powerlaw package carries."""
    x = np.loadtxt(distribution("powerlaw").locate_file(f"powerlaw/reference_data/{name}.txt"))
    return hl.fit_power_law(x, discrete=name in ("words", "terrorism"))


def bend_finding(window):
    """Notebook 03's finding on the bend, for the persistent series of a window."""
    kept = window.persistent()
    start = exponents.bend_start(kept)
    knee = exponents.knee_of(kept, start)
    bends = (exponents.bend(panel, start, knee) for panel in (kept, window))
    return words.bend(*bends, start, knee)
