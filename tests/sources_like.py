"""Synthetic inputs of several shapes, as a source would publish them: cut, part or broken."""

import numpy as np
import pandas as pd

import hashtag_lib as hl
from hashtag_lib.provenance import Source
from hashtag_lib.sources._assembly import assemble

MONDAY = pd.Timestamp("2024-03-04")


def intensities(rng, n_series, n_periods, smallest=2.0, noise=0.3):
    """Zipf levels (α = 1.1) with fresh noise in each period."""
    levels = smallest * (n_series / np.arange(1, n_series + 1)) ** (1 / 1.1)
    return levels[:, None] * np.exp(noise * rng.normal(size=(n_series, n_periods)))


def counts(rng, n_series, volume, smallest=2.0):
    """Poisson counts, with each period's volume as given."""
    return rng.poisson(intensities(rng, n_series, len(volume), smallest) * volume).astype(float)


def top_list(rng, listed, n_periods, growth=0.03):
    """The largest `listed` of many firms whose sizes walk at random."""
    walks = np.cumsum(rng.normal(growth, 0.12, (6 * listed, n_periods)), axis=1)
    sizes = intensities(rng, 6 * listed, 1) * np.exp(walks)
    return np.where(sizes >= np.sort(sizes, axis=0)[-listed], sizes, 0)


def cut_daily(rng, cuts, n_series=3000):
    sizes = counts(rng, n_series, np.ones(len(cuts)))
    return np.where(sizes >= cuts, sizes, 0)


def with_gaps(rng, sizes):
    """Series are born and die, whatever their size."""
    n_series, n_periods = sizes.shape
    born = rng.integers(-n_periods, n_periods // 2, (n_series, 1))
    age = np.arange(n_periods) - born
    return np.where((age >= 0) & (age < 1.5 * n_periods), sizes, 0)


GROWING = np.geomspace(1, 20, 29)
NOT_CUT = {
    "small counts": lambda rng: counts(rng, 2000, np.ones(29), smallest=0.1),
    "a few sparse series": lambda rng: counts(rng, 25, np.ones(60), smallest=0.5),
    "growing counts": lambda rng: with_gaps(rng, counts(rng, 500, GROWING, smallest=1)),
    "a few growing counts": lambda rng: with_gaps(rng, counts(rng, 40, GROWING, smallest=1)),
    "growing firms": lambda rng: with_gaps(rng, intensities(rng, 400, 29) * GROWING),
    "a few growing firms": lambda rng: with_gaps(rng, intensities(rng, 30, 29) * GROWING),
    "growing firms, half surveyed": lambda rng: (
        intensities(rng, 300, 29, noise=0.05) * GROWING * (rng.random((300, 29)) < 0.5)
    ),
    "shocks, and a fifth absent": lambda rng: (
        intensities(rng, 100, 29) * rng.lognormal(0, 0.5, 29) * (rng.random((100, 29)) < 0.8)
    ),
    "a complete table": lambda rng: intensities(rng, 200, 1) * GROWING,
    "tiny": lambda rng: np.array([[12, 30, 9], [0, 5, 0.0]]),
}


DAYS = np.arange(29)
WEEKDAY = DAYS % 7 < 5
SOUND = {
    "steady": np.ones(29),
    "quiet weekends": np.where(WEEKDAY, 1, 0.3),
    "growing": np.geomspace(0.3, 3, 29),
    "fading": np.linspace(1, 0.1, 29),
    "a lasting fall": np.where(DAYS < 15, 1, 0.4),
    "an event": 1 + 3 * np.exp(-(((DAYS - 12) / 3) ** 2)),
}


def loaded(sizes, first=0, step="day", **options):
    """The panel of a long table of these sizes, whose first period is `first` steps on."""
    series, period = np.nonzero(sizes)
    length = pd.Timedelta(1, {"day": "D", "hour": "h"}[step])
    cells = {
        "tag": pd.Categorical.from_codes(series, [f"tag{i:05}" for i in range(len(sizes))]),
        "period": pd.DatetimeIndex(MONDAY + (first + period) * length).as_unit("us"),
        "size": sizes[series, period],
    }
    return hl.load(assemble(pd.DataFrame(cells), None, step, Source()), **options)


def same(one, other):
    """Whether two panels hold the same usable data at the same floor."""
    return one.floor == other.floor and one.counts.equals(other.counts)
