import numpy as np
import pandas as pd
import pytest

import hashtag_lib as hl
from hashtag_lib.findings.breakouts import outlook
from hashtag_lib.stats.breakouts import breakout_reliability, likely_breakouts, shortlists
from tests.panels import without_dynamics


def bursting(n_series, seed=0):
    """Synthetic series that stay at 0 or 40. The odd ones leap to 400 in 5% of periods."""
    rng = np.random.default_rng(seed)
    sizes = np.outer(np.arange(n_series) % 4 < 2, np.full(29, 40))
    sizes[1::2][rng.random(sizes[1::2].shape) < 0.05] = 400
    return hl.Panel.from_matrix(sizes, floor=1)


def test_a_breakout_is_relative_to_the_series():
    panel = hl.Panel.from_matrix([[50] * 8, [50] * 7 + [200], [2] * 7 + [0]], floor=2)
    table = likely_breakouts(hl.MemoryModel.fit(panel), panel).sort_index()
    assert table["breakout size"].tolist() == [150, 400, 20]
    assert table["last size"].tolist() == [50, 200, 0]


@pytest.mark.parametrize("n_series", [800, 6000])
def test_breakouts_come_as_often_as_expected(n_series):
    cases = breakout_reliability(hl.MemoryModel, bursting(n_series))
    assert cases["broke out"].sum() > 100
    assert cases["chance"].sum() == pytest.approx(cases["broke out"].sum(), rel=0.2)
    listed, hits = shortlists(cases).loc["the model's chance"]
    assert hits > 0.2 * listed  # 0.30 at best


def test_the_periods_forecast_reach_no_chance():
    sizes = bursting(200).matrix()
    changed = np.c_[sizes[:, :22], 1000 + sizes[:, 22:]]
    first, second = (
        breakout_reliability(hl.MemoryModel, hl.Panel.from_matrix(s, floor=1))
        for s in (sizes, changed)
    )
    assert first["chance"].equals(second["chance"])
    assert second.loc["21", "broke out"].all()


def record_of(chances, came):
    index = pd.MultiIndex.from_product([["0"], range(len(came))], names=["origin", "series"])
    cases = {"chance": chances, "broke out": came, "recent mean": np.arange(len(came))}
    return pd.DataFrame(cases | {"breakout size": 1e4}, index)


def test_the_record_is_counted_by_ranking():
    record = record_of([0.5, 0.5] + [0.01] * 18, [True, False, True] + [False] * 17)
    assert shortlists(record).to_numpy().tolist() == [[2, 1], [2, 0], [2, 0]]


@pytest.mark.parametrize(
    ("n_cases", "came", "caution"),
    [(10, 1, "too few"), (200, 40, "too high"), (200, 180, "too low"), (200, 100, "no coming")],
)
def test_the_finding_says_how_far_the_chances_held(n_cases, came, caution):
    record = record_of([0.5] * n_cases, np.arange(n_cases) < came)
    assert caution in outlook(record.loc["0"], record, 7).caution


def test_large_chances_that_fail_are_named_even_if_the_total_is_right():
    record = record_of([0.8] * 50 + [0.01] * 5000, np.arange(5050) >= 4960)
    assert "larger chances ran too high" in outlook(record.loc["0"], record, 7).caution


def test_plain_noise_is_not_expected_to_break_out_too_often():
    cases = pd.concat(
        breakout_reliability(hl.MemoryModel, without_dynamics(s, 8000, floor=10)) for s in range(3)
    )
    assert cases["chance"].sum() == pytest.approx(cases["broke out"].sum(), rel=0.33)


@pytest.mark.parametrize("name", ["twitter-covid", "twitter-covid-autumn"])
def test_breakouts_on_twitter_come_about_as_often_as_expected(real, name):
    cases = breakout_reliability(hl.MemoryModel, real(name))
    assert 0.75 <= cases["chance"].sum() / cases["broke out"].sum() <= 1.33
