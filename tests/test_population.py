import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hashtag_lib as hl
from hashtag_lib.stats.population import choose, normalised, volumes, without

from .changing import two_windows


def test_patterns_match_whole_names_in_any_case():
    panel = hl.Panel.from_matrix(np.ones((5, 1)), ["COVID19", "nocovid", "a[1]", "a.b", "axb"])
    left = without(panel, ["covid*", "a[1]", "a.b", "covdi"])
    assert list(left.names) == ["nocovid", "axb"]
    assert left.source.notes[-1] == "The pattern 'covdi' drops 0 series."
    with pytest.raises(hl.InputError, match="leaves no series"):
        without(panel, ["*"])


def test_the_three_populations():
    whole = hl.Panel.from_matrix([[1, 1, 1, 1], [0, 1, 1, 1], [1, 1, 0, 1]], list("abc"))
    found = {
        p: "".join(choose(whole.between(2, 4), p, whole).names)
        for p in ("all", "persistent", "cohort")
    }
    assert found == {"all": "abc", "persistent": "ab", "cohort": "a"}


def level(panel):
    return np.log(panel.sizes).mean()


def test_a_cohort_does_not_regress_to_the_mean():
    before, after = (
        hl.Panel.from_matrix(p.matrix(), p.names, floor=30)
        for p in two_windows(0, n_series=8000, lasting=0.7)
    )
    first_alone = before.persistent()
    assert level(after.select(after.names.isin(first_alone.names))) < level(first_alone) - 0.05
    cohorts = choose(before, "cohort", after), choose(after, "cohort", before)
    assert level(cohorts[0]) == pytest.approx(level(cohorts[1]), abs=0.025)


@given(st.lists(st.floats(0.01, 100), min_size=1, max_size=8))
def test_volume_recovers_any_factors(factors):
    panel = hl.Panel.from_matrix(np.outer(1000 / np.arange(1, 300), factors))
    assert volumes(panel)[0] == pytest.approx(factors / np.exp(np.log(factors).mean()))
    assert len(normalised(panel).sizes) == len(panel.sizes)


def test_volume_ignores_a_burst_and_the_floor():
    sizes = np.outer(1e4 / np.arange(1, 3001), [1, 1, 0.25])
    sizes[0, 1] *= 100
    panel = hl.Panel.from_matrix(sizes, floor=10)
    volume = volumes(panel)[0]
    assert volume / volume[0] == pytest.approx([1, 1, 0.25], rel=0.03)
    assert panel.volume[1] / panel.volume[0] > 10


def test_busy_periods_lose_the_series_that_quiet_ones_cannot_show():
    panel = hl.Panel.from_matrix(np.outer(1e4 / np.arange(1, 3001), [4, 0, 1]), floor=10)
    cut = normalised(panel)
    assert cut.floor == pytest.approx(20)
    assert cut.persistent().n_series == cut.n_series == 1000


def test_normalising_twice_keeps_the_counts():
    twice = normalised(normalised(two_windows(0, n_series=300, shocks=0.1)[0]))
    scale = twice.scale[twice.period]
    assert np.array_equal(np.rint(twice.sizes / scale) * scale, twice.sizes)
