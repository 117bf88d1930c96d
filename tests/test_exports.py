"""Invented data in the layouts of statistical offices, scrapers and platforms' downloads."""

import json
import lzma

import pandas as pd
import pytest

import hashtag_lib as hl

from .test_reading_cases import offered, totals

NOON = 1709294400
EUROSTAT = (
    "freq,sex,geo\\TIME_PERIOD\t2020 \t2021 \nA,F,AA\t10 \t11 bp\nA,F,BB\t: @C\t4 \n"
    "A,T,AA\t21 e\t23 \nA,T,BB\t7 \t9 p"
)


@pytest.mark.parametrize("corner", ["TIME_PERIOD", "time"])
def test_eurostats_dimensions_are_columns(saved, corner):
    path = saved("demo.tsv", EUROSTAT.replace("TIME_PERIOD", corner))
    assert totals(hl.load(path, **offered(path)[0])) == {"AA": 21, "BB": 4}
    assert totals(hl.load(path, where={"sex": "T"})) == {"AA": 44, "BB": 16}


def test_eurostat_as_a_spreadsheet_saves_it(saved):
    path = saved("a.csv", "Title\nunit,geo\\time;2020;2021\nNR,AA;1,5 e;2\nNR,BB;3;4\n")
    assert totals(hl.load(path)) == {"AA": 3.5, "BB": 7}


def test_the_world_banks_api_nests_the_name(saved):
    rows = [
        {"country": {"id": name[:2], "value": name}, "date": "2020", "value": size, "decimal": 0}
        for name, size in [("Oz", 5), ("Narnia", 8)]
    ]
    path = saved("api.json", json.dumps([{"page": 1}, rows]))
    assert totals(hl.load(path)) == {"Narnia": 8, "Oz": 5}


def test_a_country_with_provinces_and_one_without(saved):
    header = "Province/State,Country/Region,Lat,1/22/20,1/23/20\n"
    path = saved("cases.csv", header + ",Oz,4.5,1,2\nEast,Mu,3.1,4,5\nWest,Mu,2.2,6,7\n")
    assert totals(hl.load(path, **offered(path)[1])) == {"Mu (East)": 9, "Mu (West)": 13, "Oz": 3}


def test_google_trends_by_the_hour(saved):
    panel = hl.load(saved("t.csv", "Time,tea,rain\n2024-03-01T05,5,1\n2024-03-01T06,7,2\n"))
    assert (panel.step, totals(panel)) == ("hour", {"rain": 3, "tea": 12})


def test_a_sighting_is_dated_by_when_it_was_seen():
    rows = {"observed_on": ["2024-03-01", "2024-03-02"], "created_at": "2024-06-30 10:00"}
    panel = hl.load(pd.DataFrame(rows).assign(scientific_name="Sorex araneus"))
    assert list(panel.labels) == rows["observed_on"]


def test_the_offer_to_count_rows_names_an_unusual_column_of_dates(saved):
    path = saved("pets.csv", "issued,species,zip\n2024-03-01,cat,981\n2024-03-01,cat,982\n")
    [_, series, time] = offered(path)
    assert totals(hl.load(path, **series, **time, ignore=["zip"])) == {"cat": 2}


def test_the_offer_to_count_rows_names_each_column_of_words():
    traps = pd.DataFrame({"year": 1977, "species_id": list("ABA"), "sex": "M", "weight": 40})
    assert offered(traps)[1:] == [{"tag_column": "species_id"}, {"tag_column": "sex"}]


def test_rs_row_names_beside_a_taxonomy(saved):
    path = saved("otus.csv", ",day1,day2,Phylum,Genus\nasv1,1,2,P,A\nasv2,3,4,P,B\n")
    assert totals(hl.load(path)) == {"asv1": 3, "asv2": 7}


def test_youtubes_word_for_no_tags():
    videos = pd.DataFrame({"publishedAt": NOON, "tags": ["[None]", "[none]", "tea|rain"]})
    assert totals(hl.load(videos)) == {"rain": 1, "tea": 1}


@pytest.mark.parametrize("time", ["created", "timestamp"])
def test_reddit_as_a_table(time):
    rows = pd.DataFrame({"id": ["a", "b"], time: NOON, "body": "words", "subreddit": "tea"})
    assert totals(hl.load(rows)) == {"tea": 2}


def test_instaloaders_comments_are_not_posts(saved):
    caption = {"edges": [{"node": {"text": "#tea"}}]}
    node = {"shortcode": "a", "taken_at_timestamp": NOON, "edge_media_to_caption": caption}
    saved("post.json.xz", lzma.compress(json.dumps({"node": node}).encode()))
    comment = {"id": 2, "created_at": NOON, "text": "#spam", "owner": {"id": "3"}, "answers": []}
    panel = hl.load(saved("post_comments.json", json.dumps([comment])).parent)
    assert (totals(panel), panel.source.rows["comment"]) == ({"tea": 1}, 1)


def test_instagrams_download_has_reels_beside_posts(saved):
    posts = [{"media": [{"creation_timestamp": NOON, "title": "#tea"}]}]
    saved("posts_1.json", json.dumps(posts))
    folder = saved("reels.json", json.dumps({"ig_reels_media": posts})).parent
    assert totals(hl.load(folder)) == {"tea": 2}


def test_x_as_zeeschuimer_saves_it(saved):
    post = {"created_at": "Fri Mar 01 12:00:00 +0000 2024", "entities": {}, "user_id_str": "7"}
    items = [
        {"data": {"rest_id": text, "legacy": post | {"id_str": text, "full_text": text}}}
        for text in ("#tea", "more #tea", "RT @a: #rain")
    ]
    assert totals(hl.load(saved("x.ndjson", items), count="users")) == {"tea": 1}


@pytest.mark.parametrize("kind", ["csv", "jsonl"])
def test_each_value_of_where_must_occur_if_only_far_down(saved, kind):
    rows = pd.DataFrame({"tag": map("t{}".format, range(1200)), "year": 2020, "n": 1})
    rows["land"] = ["NL"] * 1199 + ["DE"]
    path = saved(f"a.{kind}", rows.to_csv() if kind == "csv" else rows.to_dict("records"))
    assert hl.load(path, where={"land": ["NL", "DE"]}).n_series == 1200
    with pytest.raises(hl.InputError, match="where names \"d'E\", which no row has in 'land'"):
        hl.load(path, where={"land": ["NL", "d'E"]})
