"""A table that mixes totals with their parts never gives a panel of the mixture."""

import numpy as np
import pandas as pd
import pytest

import hashtag_lib as hl

from .test_reading_cases import offered


def lands(seed=0, n=120, n_years=6, largest=1e8):
    """Sizes with a fat tail, each wandering by a few per cent a year."""
    rng = np.random.default_rng(seed)
    sizes = largest / rng.permutation(np.arange(1, n + 1))[:, None] * rng.uniform(0.8, 1.2, (n, 1))
    sizes = sizes * np.exp(rng.normal(0, 0.03, (n, n_years)).cumsum(axis=1))
    names = pd.Index([f"Land {i}" for i in range(n)], name="name")
    return pd.DataFrame(sizes.round(), names, range(2015, 2015 + n_years))


def grouped(table, n_groups, word="Region"):
    groups = [f"{word} {i * n_groups // len(table)}" for i in range(len(table))]
    return table.groupby(groups).sum()


def joined(*tables, **rows):
    return pd.concat([*tables, pd.DataFrame(rows).T]).rename_axis("name")


def as_advised(table):
    """The panel without the totals that the refusal names."""
    return hl.load(table, **offered(table)[1])


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("n", [12, 300])
@pytest.mark.parametrize("levels", ["whole", "regions", "whole regions", "whole regions classes"])
def test_levels_with_any_names_are_found_by_their_sums(seed, n, levels):
    parts = lands(seed, n)
    known = {
        "whole": joined(Atlantis=parts.sum()),
        "regions": grouped(parts, 3),
        "classes": grouped(parts.sample(frac=1, random_state=seed), 4, "Class"),
    }
    table = joined(parts, *map(known.get, levels.split())).sample(frac=1, random_state=seed)
    assert set(as_advised(table).names) == set(parts.index)


@pytest.mark.parametrize("shape", ["long", "row per period", "in thousands"])
def test_in_any_shape_and_rounded(shape):
    parts = lands()
    table = joined(parts, grouped(parts, 5), Atlantis=parts.sum())
    table = {
        "long": table.rename_axis(columns="year").stack().rename("value"),
        "row per period": table.T.rename_axis("year"),
        "in thousands": (table / 1000).round(1),
    }[shape]
    panel = as_advised(table)
    assert set(panel.names) == set(parts.index)
    assert (panel.source.rows["total"], "'Atlantis'" in " ".join(panel.source.notes)) == (36, True)


def test_groups_of_countries_that_overlap_are_known_by_name():
    parts = lands().rename({"Land 0": "South Africa", "Land 1": "Central African Republic"})
    names = ["High income", "Low & middle income", "IDA & IBRD total", "Euro area", "Arab World"]
    names += ["Africa Eastern and Southern", "Sub-Saharan Africa (excluding high income)"]
    names += ["OECD members", "Asia", "Europe (UN)", "Upper-middle-income countries"]
    groups = {name: parts.sample(40, random_state=i).sum() for i, name in enumerate(names)}
    assert set(hl.load(joined(parts, World=1.004 * parts.sum(), **groups)).names) == set(
        parts.index
    )


@pytest.mark.parametrize("below", [False, True])
def test_many_subtotals_are_named_in_the_refusal(below):
    parts = lands(n=400)
    states = [
        [joined(**{f"State {at}": parts[at : at + 8].sum()}), parts[at : at + 8]]
        for at in range(0, 400, 8)
    ]
    table = joined(*(each for pair in states for each in pair[:: -1 if below else 1]))
    [_, naming, keeping] = offered(table)
    assert set(hl.load(table, **naming).names) == set(parts.index)
    assert hl.load(table, **keeping).n_series == 450


def test_a_whole_beside_groups_that_cannot_be_told_stops():
    parts = lands()
    clubs = {f"Club {i}": parts.sample(50, random_state=i).sum() for i in range(3)}
    table = joined(parts, Total=parts.sum(), **clubs)
    with pytest.raises(hl.InputError, match="mix totals with their parts: 'Total'"):
        hl.load(table)
    assert hl.load(table, totals=["Total", *clubs]).n_series == 120
    with pytest.raises(hl.InputError, match="'Totl', but no series"):
        hl.load(table, totals="Totl")


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("n", "n_years", "largest"), [(5, 2, 20), (40, 3, 1e3), (2000, 30, 1e9)])
def test_plain_series_are_never_taken_for_totals(seed, n, n_years, largest):
    table = lands(seed, n, n_years, largest)
    table = table.rename(dict(zip(table.index, ["Africa", "Asia", "Europe"], strict=False)))
    assert "total" not in hl.load(table).source.rows


def test_series_that_are_mostly_equal_tie_in_most_subsets():
    sizes = (1e6 / np.random.default_rng(0).integers(1, 1e6, (500, 29))).round()
    sizes[:2, 0] = 1e6
    assert hl.load(pd.DataFrame(sizes.T, range(1990, 2019)).add_prefix("t")).n_series == 500


def test_an_exact_zipf_law_has_no_totals():
    """There 1 = 1/2 + 1/3 + 1/6, in every period."""
    sizes = np.outer(720720 / np.arange(1, 41), [100, 110, 125]).round()
    table = pd.DataFrame(
        sizes, pd.Index(map("t{}".format, range(40)), name="tag"), [2020, 2021, 2022]
    )
    assert hl.load(table).n_series == 40


@pytest.mark.parametrize("whole", [False, True])
def test_regions_are_found_in_a_single_period(whole):
    parts = lands(n=50, n_years=1)
    table = joined(parts, grouped(parts, 4), **({"Atlantis": parts.sum()} if whole else {}))
    assert set(as_advised(table.reset_index()).names) == set(parts.index)


@pytest.mark.parametrize("n_years", [1, 3])
def test_states_above_their_small_and_steady_counties(n_years):
    parts = (lands(n=400, n_years=n_years) ** 0.1 * 5000).round()
    states = [
        [joined(**{f"State {at}": parts[at : at + 8].sum()}), parts[at : at + 8]]
        for at in range(0, 400, 8)
    ]
    table = joined(*(each for pair in states for each in pair)).reset_index()
    assert set(as_advised(table).names) == set(parts.index)


@pytest.mark.parametrize(
    ("shares", "load"),
    [
        ({"WLD": 1, "HIC": 0.4, "SSF": 0.1, "EMU": 0.05}, hl.load),
        ({"EU27_2020": 0.9}, hl.load),
        ({"EA20": 0.7, "DE_TOT": 0.2}, as_advised),
        ({"Asia": 0.6, "Africa": 0.25, "Europe": 0.16}, as_advised),
        ({"World": 1, "Asia excl. China": 0.4, "G20": 0.8}, as_advised),
    ],
)
def test_groups_by_their_codes_or_with_no_world(shares, load):
    parts = lands()
    groups = {name: (share * parts.sum()).round() for name, share in shares.items()}
    assert set(load(joined(parts, **groups)).names) == set(parts.index)


@pytest.mark.parametrize(("whole", "shares"), [("Monde", [0.5, 0.3]), ("Atlantis", [0.6, 0.41])])
def test_naming_the_whole_alone_does_not_let_the_groups_through(whole, shares):
    parts = lands()
    clubs = {f"Club {share}": (share * parts.sum()).round() for share in shares}
    table = joined(parts, **clubs, **{whole: parts.sum()})
    with pytest.raises(hl.InputError, match=f"largest are '{whole}', 'Club"):
        hl.load(table, totals=[whole])
    assert hl.load(table, totals=[whole, *clubs]).n_series == 120
