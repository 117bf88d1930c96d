"""The panel and its census, against a plain matrix."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import hashtag_lib as hl
from hashtag_lib.stats import census

matrices = arrays(float, (6, 5), elements=st.sampled_from([0, 0, 1, 3, 20])).filter(np.any)


@given(matrices)
def test_against_a_matrix(sizes):
    panel = hl.Panel.from_matrix(sizes)
    usable = sizes[:, sizes.any(axis=0)] > 0
    assert np.array_equal(panel.counts > 0, usable[usable.any(axis=1)])
    assert panel.persistent().n_series == usable.all(axis=1).sum()
    assert list(census.survivors(panel)) == list(usable.cumprod(axis=1).sum(axis=0))
    before, after = sizes[:, :-1], sizes[:, 1:]
    both = before * after > 0
    assert np.array_equal(panel.steps.rates, after[both] / before[both])


def test_a_window_counts_usable_periods():
    panel = hl.Panel.from_matrix([[1, 2, 0, 4, 5, 0]])
    assert panel.window(length=3).span == "1 to 4"
    assert panel.window(start=0, length=3).span == "0 to 3"
    assert panel.window(end=3, length=2).span == "1 to 3"
    assert panel.window(0, 4, length=2).n_periods == 4


def test_census_by_hand():
    panel = hl.Panel.from_matrix([[1, 0, 3], [2, 0, 0], [0, 0, 9], [20, 0, 30]], list("abcd"))
    periods = census.by_period(panel)
    assert list(periods["usable"]) == [True, False, True]
    assert list(periods["volume"].dropna()) == [23, 42]
    assert census.kept_by_size(panel)["percent"].to_dict() == {
        "1 to 4": 50,
        "4 to 16": 0,
        "16 to 64": 100,
    }
    assert census.largest_lost(panel)["total size"].to_dict() == {"c": 9, "b": 2}
    assert census.accounts(panel)["rows"].to_dict() == {"read": 6, "counted": 6}


def test_a_dataframe_keeps_its_labels_and_a_series_selects_by_name():
    table = pd.DataFrame([[1, 2], [30, 40]], ["fog", "rain"], [1999, 2000])
    panel = hl.Panel.from_matrix(table)
    assert panel.counts.equals(table)
    assert list(panel.select(table[1999][::-1] > 5).names) == ["rain"]


@pytest.mark.parametrize(
    "call",
    [
        lambda: hl.Panel.from_matrix([1, 2]),
        lambda: hl.Panel.from_matrix([[1, 2]], ["a", "b"]),
        lambda: hl.Panel.from_matrix([[1, 2]], periods=[1]),
        lambda: hl.Panel.from_matrix([[1, 2]], periods=["a", "b"]),
        lambda: hl.Panel.from_matrix([[1, 2]]).select(["0"]),
    ],
)
def test_misshapen_arguments_are_refused(call):
    with pytest.raises(hl.InputError):
        call()


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({"periods": [3, 2, 1]}, "even steps"),
        ({"periods": [1, 2, 4]}, "even steps"),
        ({"periods": pd.to_datetime(["2024-03-01", "2024-03-02", "2024-03-04"])}, "even steps"),
        ({"names": ["rain", "rain"]}, "named 'rain'"),
    ],
)
def test_a_matrix_needs_regular_periods_and_distinct_names(labels, message):
    with pytest.raises(hl.InputError, match=message):
        hl.Panel.from_matrix([[1, 2, 3], [4, 5, 6]], **labels)


def test_months_are_even_steps():
    months = pd.date_range("2023-01-01", periods=3, freq="MS")
    assert hl.Panel.from_matrix([[1, 2, 6]], periods=months).steps.rates.tolist() == [2, 3]
