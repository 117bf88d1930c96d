import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import hashtag_lib as hl
from hashtag_lib.models._running import runner
from hashtag_lib.models.backtest import MODELS
from hashtag_lib.models.baselines import MovingAverage
from hashtag_lib.models.forecast import Forecast
from hashtag_lib.plots import beyond

from .test_memory import reverting

HALVING = hl.Panel.from_matrix([[64, 32, 16], [32, 16, 8], [16, 8, 4]], ["a", "b", "c"])


def test_questions_are_answered_from_whole_paths():
    paths = np.array([[[9, 1, 0, 5], [1, 9, 5, 5]]], float)
    future = Forecast(hl.Panel.from_matrix([[3, 0, 4]], ["a"]), paths, paths)
    assert future.chance_of_passing(9).to_dict() == {"a": 0.5}
    assert future.chance_of_passing(9, within=1)["a"] == 0.25
    assert future.chance_of_silence()["a"] == 0.25
    assert future.quantiles("a", [0.25, 0.75]).to_numpy().tolist() == [[0, 5], [1, 5]]
    assert future.past("a").fillna(-1).to_dict() == {0: 3, 1: -1, 2: 4}


def test_the_papers_model_is_reborn_but_its_fall_counts_as_silence():
    future = hl.GrowthModel.fit(HALVING, lam=0).forecast(HALVING, horizon=3, draws=5)
    assert future.draws[..., 0].tolist() == [[8, 4, 4], [4, 4, 4], [4, 4, 4]]
    chances = [future.chance_of_silence(within).tolist() for within in (1, 2, 3)]
    assert chances == [[0, 0, 1], [0, 1, 1], [1, 1, 1]]


def test_the_horizon_counts_from_the_end_even_if_that_is_missing():
    history = hl.Panel.from_matrix([[256, 128, 0]], floor=4)
    future = hl.GrowthModel.fit(HALVING, lam=0).forecast(history, horizon=2, draws=1)
    assert future.draws.ravel().tolist() == [32, 16]


@pytest.mark.parametrize("name", MODELS)
def test_every_model_forecasts_whole_sizes_from_a_seed(name):
    panel = hl.Panel.from_matrix(reverting(200, median=20), [f"tag {i}" for i in range(200)])
    run = runner(name, MODELS[name], panel)
    first, again, other = (run(panel, 4, 30, seed) for seed in (1, 1, 2))
    assert first.shape == (200, 4, 30)
    assert np.array_equal(first, again) and not np.array_equal(first, other)
    assert np.all((first >= 0) & (first == np.rint(first)))
    if name != "own curve":
        centres = np.median(first[:, 0], axis=1)
        assert np.corrcoef(centres, panel.matrix().mean(axis=1))[0, 1] > 0.8


def test_the_moving_average_carries_a_steady_trend_exactly():
    panel = hl.Panel.from_matrix(np.outer([3, 5], 2 ** np.arange(8)))
    assert MovingAverage.fit(panel).forecast(panel, 2, 3).draws[0].tolist() == [
        [768] * 3,
        [1536] * 3,
    ]


def test_the_moving_average_smooths_pure_noise_heavily():
    sizes = reverting(500, periods=41, carry=0, median=3000)
    past = hl.Panel.from_matrix(sizes[:, :40], floor=1)
    centres = np.log(MovingAverage.fit(past).forecast(past, 1).draws[:, 0]).mean(axis=1)
    assert np.std(centres - np.log(sizes[:, 40])) < 0.33  # 0.42 from the last size alone


@pytest.mark.parametrize(
    ("periods", "ahead"),
    [
        (pd.date_range("2023-11-01", periods=3, freq="MS"), ["2024-02-01", "2024-03-01"]),
        (pd.date_range("2024-02-27", periods=2), ["2024-02-29", "2024-03-01"]),
        (pd.Index([1990, 2000, 2010]), [2020, 2030]),
    ],
)
def test_a_fan_chart_carries_the_dates_ahead(periods, ahead):
    panel = hl.Panel.from_matrix([[5] * len(periods)], ["a"], periods)
    future = hl.MemoryModel.fit(panel).forecast(panel, 2)
    ax = beyond.fan(future.past("a"), future.quantiles("a"), panel.floor)
    assert pd.Index(ax.lines[-1].get_xdata()).equals(pd.Index(ahead).astype(periods.dtype))
    plt.close(ax.figure)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda model: model.forecast(HALVING, horizon=0), "whole numbers"),
        (lambda model: model.forecast(HALVING, draws=2.5), "whole numbers"),
        (lambda model: model.forecast(HALVING, draws=10**9), "over the limit"),
        (lambda model: model.forecast(HALVING.select(np.zeros(3, bool))), "no series"),
        (lambda model: model.forecast(HALVING).chance_of_silence(8), "from 1 to the horizon"),
        (lambda model: model.forecast(HALVING).quantiles("aa"), "Did you mean 'a'"),
        (lambda model: model.fit(HALVING.between(0, 1)), "no growth rates"),
    ],
)
@pytest.mark.parametrize("kind", ["GrowthModel", "BalancedModel", "MemoryModel"])
def test_an_impossible_request_is_refused(kind, ask, message):
    with pytest.raises(hl.InputError, match=message):
        ask(getattr(hl, kind).fit(HALVING))


@pytest.mark.parametrize("kind", [hl.GrowthModel, hl.MemoryModel])
def test_sizes_far_below_the_fitted_floor_are_refused(kind):
    sizes = np.random.default_rng(0).integers(1000, 3000, (100, 10))
    with pytest.raises(hl.InputError, match="far below the floor"):
        kind.fit(hl.Panel.from_matrix(sizes)).forecast(hl.Panel.from_matrix(sizes // 100))
