import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import zeta

from hashtag_lib.stats.power_law import _replicates as replicates
from hashtag_lib.stats.power_law._sample import Sample, Tally
from hashtag_lib.stats.power_law._scan import Law


@given(st.lists(st.integers(1, 60), min_size=1, max_size=80), st.integers(1, 30), st.booleans())
def test_a_draw_is_a_tally_of_the_same_size(values, repeats, discrete):
    tally, rng = Tally.of(np.repeat(np.array(values, float), repeats)), np.random.default_rng(0)
    law = Law(0.7, float(np.ceil(np.median(values))), 500.0, discrete)
    for draw in (replicates.of_values(tally), replicates.of_law(tally, law)):
        drawn = draw(rng)
        assert drawn.counts.sum() == len(values) * repeats
        assert np.all(drawn.counts > 0)
        assert np.all(np.diff(drawn.values) > 0)
        assert set(drawn.values[drawn.values < law.xmin]) <= set(values)


@pytest.mark.parametrize("repeats", [1, 20])
def test_draws_follow_the_data_below_the_start_and_the_law_above_it(repeats):
    tally = Tally(np.array([1.0, 2, 4, 10, 70]), repeats * np.array([5.0, 1, 4, 7, 3]))
    draw, rng = replicates.of_law(tally, Law(1.5, 10.0, np.inf, True)), np.random.default_rng(0)
    pooled = Tally.of(*np.hstack([draw(rng) for _ in range(4000 // repeats)]))
    k = np.arange(10, 30)
    expected = np.r_[5, 1, 4, 10 * k**-2.5 / zeta(2.5, 10)] * 4000
    assert pooled.values[:23].tolist() == [1, 2, 4, *k]
    assert np.abs((pooled.counts[:23] - expected) / np.sqrt(expected)).max() < 3.5


def test_groups_are_drawn_whole():
    sample = Sample.checked([1, 2, 3, 4, 5, 6], [1, 2, 1, 1, 1, 1], ["a", "a", "b", "b", "c", "c"])
    draw = replicates.of_groups(np.arange(1.0, 6), sample, sample.groups)
    rng, seen = np.random.default_rng(0), set()
    for _ in range(200):
        drawn = draw(rng)
        _, a, twice_a, b, same_b, c = np.bincount(drawn.values.astype(int), drawn.counts, 6)
        assert (twice_a, same_b, a + b + c) == (2 * a, b, 3)
        seen.add((a, b, c))
    assert len(seen) == 10  # the ways to draw three of three
