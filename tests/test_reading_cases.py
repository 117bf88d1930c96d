"""Small files in the shapes that real tools write, each easy to misread."""

import ast
import re
from pathlib import Path

import pytest

import hashtag_lib as hl

CASES = Path(__file__).parent / "cases" / "reading"
USUAL = {"tea": 12, "rain": 8, "kite": 4}
FERRIES = {"harbour": 3, "ferries": 2, "timetable": 2}


def totals(panel):
    return panel.counts.sum(axis=1).to_dict()


def offered(data, **options):
    """Each option that a refusal gives, as it is written there."""
    with pytest.raises(hl.InputError) as refusal:
        hl.load(data, **options)
    value = r"""'[^']*'|"[^"]*"|\[[^\]]*\]|\{[^}]*\}|True"""
    found = re.findall(rf"\b([a-z_]+)=({value})", str(refusal.value))
    return [{name: ast.literal_eval(text)} for name, text in found]


@pytest.mark.parametrize(
    ("name", "options", "right"),
    [
        ("twarc1.csv", {}, USUAL),
        ("mediacrawler-with-comments", {}, USUAL),
        ("weibo-crawler-with-comments", {}, USUAL),
        ("academictwitter", {}, {"harbour": 2}),
        ("x-edited.jsonl", {}, USUAL),
        ("weibo-crawler-with-users", {}, USUAL),
        ("twarc2-page-reposts.jsonl", {"reposts": True}, FERRIES),
        ("rtweet-reposts.csv", {"reposts": True}, FERRIES),
        ("weibo-crawler-short-header", {}, {"早安": 4, "读书": 1}),
        ("bluesky-json-and-parquet", {}, USUAL),
        ("4cat-tiktok.csv", {}, USUAL),
        (
            "r-escapes.csv",
            {},
            {"चाय": 2, "tea": 1, "İzmir".casefold(): 1, "eskişehir": 1, "eski": 1},
        ),
        ("bytes-repr.csv", {}, {"café": 2, "tea": 2}),
        ("truncated.jsonl", {}, {"cup": 1}),
        ("three-files", {}, {"cars": 7, "licenses": 7, "vans": 7}),
        ("mixed-compression", {}, USUAL),
        ("tag-lists.csv", {}, {"baking": 2, "fyp": 3}),
        ("tag-lists.csv", {"tag_column": "hashtags"}, {"baking": 2, "fyp": 3}),
        ("tag-lists-and-likes.csv", {}, {"baking": 2, "fyp": 3}),
        ("tag-lists-and-likes.csv", {"tag_column": "hashtags"}, {"baking": 2, "fyp": 3}),
        ("reddit.csv", {"tag_column": "subreddit"}, dict.fromkeys([*USUAL, "misc"], 4)),
        ("tiktok-pages.jsonl", {}, USUAL),
        ("x-archive", {}, USUAL),
        ("meta-content-library.csv", {}, USUAL),
        ("by-country.csv", {"where": {"country": "NL"}}, {"rain": 11, "tea": 1}),
        ("trends-one-term.csv", {}, {"paddleboard: (Canada)": 140}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_totals(name, options, right):
    panel = hl.load(CASES / name, **options)
    assert totals(panel) == right
    read, *fates = panel.source.rows.values()
    assert read == sum(fates)


@pytest.mark.parametrize(
    ("name", "option", "right"),
    [
        (
            "glued-tags.csv",
            {"platform": "instagram"},
            {"baking": 4, "fyp": 3, "sourdough": 1, "bread": 1},
        ),
        (
            "unusual-text-column.csv",
            {"text_column": "origin_weibo_content"},
            {"早安": 3, "读书": 1},
        ),
        ("by-country.csv", {"where": {"country": "NL"}}, {"rain": 11, "tea": 1}),
    ],
)
def test_a_refusal_gives_the_option_that_settles_it(name, option, right):
    assert option in offered(CASES / name)
    assert totals(hl.load(CASES / name, **option)) == right


def test_two_grammars_are_not_read_as_one():
    with pytest.raises(hl.InputError, match=r"a\.csv writes #tag#, and b\.csv writes #tag"):
        hl.load(CASES / "two-grammars")


@pytest.mark.parametrize("name", ["mediacrawler-with-comments", "weibo-crawler-with-comments"])
def test_comments_have_their_own_fate_unless_they_are_all_there_is(name):
    assert hl.load(CASES / name).source.rows["comment"] == 8
    assert totals(hl.load(next((CASES / name).rglob("*_comments*")))) == {"kite": 8}


def test_reposts_and_truncated_posts_are_accounted_for():
    assert hl.load(CASES / "bytes-repr.csv").source.rows["repost"] == 1
    assert "1 of 2 posts were saved truncated" in hl.load(CASES / "truncated.jsonl").source.notes[0]


@pytest.mark.parametrize("options", [{}, {"tag_column": "species"}])
def test_sightings(options):
    counts = hl.load(CASES / "sightings.csv", **options).counts
    assert counts.T.to_dict() == {"shrew": {2020: 1, 2021: 2}, "vole": {2020: 2, 2021: 1}}


def test_totals_are_no_series():
    lands = [f"Land {n:03}" for n in range(1, 121)]
    assert list(hl.load(CASES / "one-total.csv").names) == lands
    [_, twelve, _] = offered(CASES / "countries-and-regions.csv")
    assert len(twelve["totals"]) == 12
    assert list(hl.load(CASES / "countries-and-regions.csv", **twelve).names) == lands


def test_mothurs_own_columns_are_no_series():
    panel = hl.load(CASES / "mothur.tsv")
    assert (list(panel.names), panel.floor) == ([f"Otu00{n}" for n in range(1, 6)], 1)


def test_generations_are_no_dates():
    panel = hl.load(CASES / "generations.csv", time_column="generation")
    assert list(panel.periods) == [10000, 20000, 30000]


def test_less_than_one_is_below_the_floor():
    panel = hl.load(CASES / "trends.csv")
    assert (list(totals(panel).values()), panel.floor) == ([149, 206, 5], 1)


def test_eurostats_flags():
    sizes = hl.load(CASES / "eurostat.tsv").counts.to_numpy().tolist()
    assert sizes == [[1200, 1250, 1300], [0, 800, 820], [90, 95, 97]]


def test_monthly_surveys_by_year():
    counts = hl.load(CASES / "monthly-surveys.csv", period="year", keep="all").counts
    assert counts.to_numpy().tolist() == [[144] * 4, [72] * 4]
