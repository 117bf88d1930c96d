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
