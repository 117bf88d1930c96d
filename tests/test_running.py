"""Any model runs the same way, and a bad one is told what was expected."""

import numpy as np
import pytest

import hashtag_lib as hl
from hashtag_lib.models._running import named, runner

PAST = hl.Panel.from_matrix([[5, 6, 7], [50, 40, 30]], names=["a", "b"])


def frozen(past, n_periods, rng):
    return np.tile(past.matrix()[:, -1:], n_periods)


def run(model, past=PAST):
    return runner("mine", model, past)(past, 4, 3, 0)


def test_a_list_names_its_models():
    assert list(named([hl.GrowthModel, frozen])) == ["paper", "frozen"]
    assert named({"mine": "memory"}) == {"mine": hl.MemoryModel}
    assert list(named(frozen)) == ["frozen"]


@pytest.mark.parametrize(
    "models", [[], [frozen, frozen], ["Paper"], [dict], {"fitted": hl.GrowthModel.fit(PAST)}]
)
def test_what_is_no_model_is_refused(models):
    with pytest.raises(hl.InputError, match="model"):
        named(models)


def test_functions_and_classes_give_series_by_periods_by_draws():
    assert run(hl.GrowthModel).shape == run(frozen).shape == (2, 4, 3)
    assert (run(frozen)[:, -1, 0] == [7, 30]).all()


def test_each_draw_of_a_function_is_new_and_follows_from_the_seed():
    def noise(past, n_periods, rng):
        return rng.uniform(10, 20, (2, n_periods))

    assert len(np.unique(run(noise))) == 24
    assert (run(noise) == run(noise)).all()


def test_a_table_is_matched_by_name_and_sizes_below_the_floor_are_silent():
    def halved(past, n_periods, rng):
        return past.counts.iloc[::-1, [-1] * n_periods] / 2

    assert (run(halved)[:, 0, 0] == [0, 15]).all()


@pytest.mark.parametrize(
    ("returned", "said"),
    [
        (None, "None"),
        (np.ones((4, 2)), r"the shape \(4, 2\)"),
        (np.full((2, 4), np.nan), "nan"),
        (np.full((2, 4), -1), "-1"),
        ({"a": 1}, "a dict"),
        ([[1], [1, 2]], "a list"),
    ],
)
def test_a_bad_return_value_is_told_what_was_expected(returned, said):
    with pytest.raises(hl.InputError, match=rf"'mine' must .* shape \(2, 4\).* returned {said}"):
        run(lambda past, n_periods, rng: returned)
