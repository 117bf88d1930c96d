"""The look at an input: tags in a column, chosen rows, nested records, and each file's fate."""

import ast
import bz2
import json
import lzma
import shutil
from collections import Counter
from compression import zstd
from dataclasses import asdict
from graphlib import TopologicalSorter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import hashtag_lib as hl
from hashtag_lib.reading import Reading

from .test_reading_cases import CASES, USUAL, offered, totals

TAGS = [["tea", "Café"], ["tea"], [], ["rain", "tea", "TEA"]]
RIGHT = {"café": 1, "rain": 1, "tea": 3}
NOON = 1709294400


def as_r(tags):
    return "c(" + json.dumps(tags)[1:-1] + ")" if tags[1:] else "".join(tags) or "character(0)"


WRITTEN = {
    "Python": repr,
    "JSON": json.dumps,
    "NumPy": lambda tags: str(np.array(tags)),
    "R": as_r,
    "Postgres": lambda tags: "{" + ",".join(tags) + "}",
    "records": lambda tags: repr([{"text": tag, "indices": [0, 3]} for tag in tags]),
    "JSON records": lambda tags: json.dumps([{"start": 0, "tag": tag} for tag in tags]),
    "commas": lambda tags: ", ".join(tags) or "NA",
    "bars": lambda tags: "|" + "|".join(tags) + "|",
    "spaces": " ".join,
    "hashes": lambda tags: "".join(f"#{tag} " for tag in tags),
    "brackets": lambda tags: "".join(f"<{tag}>" for tag in tags),
}


@pytest.mark.parametrize("how", WRITTEN)
def test_tags_however_a_cell_holds_them(saved, how):
    posts = pd.DataFrame(
        {"id": range(4), "date": "2024-03-01", "hashtags": map(WRITTEN[how], TAGS)}
    )
    panel = hl.load(saved("posts.csv", posts.to_csv(index=False)))
    assert (totals(panel), panel.source.rows["without a tag"]) == (RIGHT, 1)


@pytest.mark.parametrize("item", [str, lambda tag: {"name": tag}])
def test_true_lists_in_any_container(tmp_path, item):
    lists = [[item(tag) for tag in tags] for tags in TAGS]
    posts = pd.DataFrame({"created": NOON, "tags": lists, "views": [5, 6, 7, 8]})
    posts.to_parquet(tmp_path / "a.parquet")
    posts.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    for data in (posts, *tmp_path.iterdir(), pd.read_parquet(tmp_path / "a.parquet")):
        assert totals(hl.load(data)) == RIGHT
    sized = posts.assign(size=9)
    assert totals(hl.load(sized, **offered(sized)[0])) == RIGHT


@pytest.mark.parametrize(
    ("column", "cells", "right"),
    [
        ("species", ["bank vole", "vole", "Vole"], {"Vole": 1, "bank vole": 1, "vole": 1}),
        ("company", ["Ash, Inc.", "Ash, Inc.", "Elm"], {"Ash, Inc.": 2, "Elm": 1}),
        ("topics", ["drama|sci fi", "drama", "NA"], {"drama": 2, "sci fi": 1}),
        ("keywords", ["deep sea; ice", "ice", "ice"], {"deep sea": 1, "ice": 3}),
    ],
)
def test_one_name_or_several(column, cells, right):
    assert totals(hl.load(pd.DataFrame({"year": 2020, column: cells}), tag_column=column)) == right


@pytest.mark.parametrize(("column", "cell"), [("tags", "deep sea"), ("genres", "deep|sea")])
def test_a_cell_that_may_be_one_name_or_several_stops(column, cell):
    posts = pd.DataFrame({"year": 2020, column: [cell, "sea"]})
    options = offered(posts, tag_column=column)
    readings = [totals(hl.load(posts, tag_column=column, **option)) for option in options]
    assert readings == [{cell: 1, "sea": 1}, {"deep": 1, "sea": 2}]


def test_cells_with_two_kinds_of_mark_stop():
    posts = pd.DataFrame({"year": 2020, "tags": ["a,b", "a,b;c"]})
    readings = [list(hl.load(posts, **option).names) for option in offered(posts)]
    assert readings == [["a,b", "a,b;c"], ["a,b", "c"], ["a", "b", "b;c"]]


def test_tags_timed_by_a_spreadsheet_are_counted_by_day():
    panel = hl.load(pd.DataFrame({"date": [45364.38, 45364.79], "hashtags": "a,b"}))
    assert panel.counts.T.to_dict("list") == {"a": [2], "b": [2]}


@pytest.mark.parametrize("copies", [1, 20])
def test_a_table_of_sizes_does_not_pass_for_sightings(copies):
    firms = pd.DataFrame({"year": 2020, "firm": [f"f{i}" for i in range(20)], "turnover": 7})
    table = pd.concat([firms, firms[:copies]], ignore_index=True)
    assert offered(table, tag_column="firm") == [
        {"count_column": "turnover"},
        {"ignore": ["turnover"]},
    ]


def test_a_post_with_a_row_for_each_tag():
    rows = pd.DataFrame({"post_id": [1, 1, 2, 2], "date": "2024-03-01", "hashtag": list("abaa")})
    assert totals(hl.load(rows)) == {"a": 2, "b": 1}


def test_sightings_with_measurements_and_a_date_in_parts():
    rows = {"id": 7, "month": [7, 7, 8], "day": 16, "year": 1977, "species": "NL", "weight": 40}
    traps = pd.DataFrame(rows)
    assert {"tag_column": "species"} in offered(traps)
    panel = hl.load(traps, tag_column="species", period="month")
    assert (panel.labels, panel.sizes.tolist()) == (["1977-07-01", "1977-08-01"], [2, 1])


BIRTHS = pd.DataFrame(
    {"year": [2020] * 3 + [2021] * 3, "name": ["Ash", "Ash", "Bo"] * 2, "sex": list("FMF") * 2}
).assign(n=range(1, 7), code=["01", "02", "01"] * 2, rare=[False, True, True] * 2)


def test_each_reading_of_repeats_is_offered():
    where, both = offered(BIRTHS)
    assert totals(hl.load(BIRTHS, **where)) == {"Ash": 5, "Bo": 9}
    assert totals(hl.load(BIRTHS, **both)) == {"Ash (F)": 5, "Ash (M)": 7, "Bo (F)": 9}
    assert totals(hl.load(BIRTHS[["year", "name", "sex"]], **both))["Ash (M)"] == 2


@pytest.mark.parametrize(
    ("where", "right"),
    [
        ({"Sex": "M"}, {"Ash": 7}),
        ({"code": 2}, {"Ash": 7}),
        ({"rare": True}, {"Ash": 7, "Bo": 9}),
        ({"sex": ["F"], "year": 2021}, {"Ash": 4, "Bo": 6}),
        ({"name": "Bo"}, {"Bo": 9}),
    ],
)
def test_where(saved, where, right):
    for data in (
        BIRTHS,
        saved("a.csv", BIRTHS.to_csv()),
        saved("a.json", BIRTHS.to_json(orient="records")),
    ):
        panel = hl.load(data, where=where)
        assert totals(panel) == right
        assert panel.source.rows["not chosen"] + panel.source.rows["counted"] == 6


def test_where_in_wide_tables_and_posts():
    by_series = BIRTHS.pivot(index=["name", "sex"], columns="year", values="n")
    by_period = BIRTHS.pivot(index=["year", "sex"], columns="name", values="n")
    for table in (by_series, by_period):
        panel = hl.load(table, where={"sex": "F"}, wide=table is by_period)
        assert (totals(panel), panel.source.title) == ({"Ash": 5, "Bo": 9}, "DataFrame (sex = F)")
    assert totals(hl.load(CASES / "mixed-compression", where={"user.screen_name": "u0"})) == {
        "tea": 4
    }


@pytest.mark.parametrize("table", [BIRTHS, BIRTHS[["year", "name", "sex"]]])
def test_where_that_meets_nothing(table):
    with pytest.raises(hl.InputError, match="'sex' holds 'F', 'M'"):
        hl.load(table, where={"sex": "f"})
    with pytest.raises(hl.InputError, match="where names 'gender'"):
        hl.load(table, where={"gender": "F"})


def test_records_at_any_path(saved):
    items = [{"time": NOON, "text": "a #tea"}] * 2
    path = saved("pages.jsonl", [{"ok": 1, "result": {"items": items}}] * 3)
    assert offered(path) == [{"records": "result.items"}]
    assert totals(hl.load(path, records="result.items")) == {"tea": 6}


def mojibake(text):
    return text.encode().decode("latin-1")


CAPTION = "so#tea#Café"
RECORDS = {
    "TikTok's site": {"id": "7", "desc": CAPTION, "createTime": NOON, "author": {"id": "1"}},
    "Zeeschuimer": {"item_id": "7", "data": {"id": "7", "desc": CAPTION, "createTime": NOON}},
    "Instagram's API": {"pk": 7, "taken_at": NOON, "caption": {"text": CAPTION}},
    "Instaloader": {
        "node": {
            "shortcode": "x",
            "taken_at_timestamp": NOON,
            "edge_media_to_caption": {"edges": [{"node": {"text": CAPTION}}]},
        }
    },
    "Instagram's download": [{"media": [{"creation_timestamp": NOON, "title": mojibake(CAPTION)}]}],
    "Facebook's download": [{"timestamp": NOON, "data": [{"post": mojibake("#tea #Café")}]}],
}


@pytest.mark.parametrize("source", RECORDS)
def test_other_platforms(saved, source):
    panel = hl.load(saved("posts.json", json.dumps(RECORDS[source])))
    assert (totals(panel), panel.labels) == ({"café": 1, "tea": 1}, ["2024-03-01"])


def test_tiktoks_own_list_beats_its_text(saved):
    rows = f"""1,a #b#c,{NOON},"['b', 'c']"\n2,,{NOON},['d']\n3,#b#e,{NOON},[]\n"""
    path = saved("a.csv", "id,video_description,create_time,hashtag_names\n" + rows)
    assert totals(hl.load(path)) == {"b": 2, "c": 1, "d": 1, "e": 1}


def test_a_column_of_tags_beside_a_text_has_two_readings():
    asked = pd.DataFrame({"date": "2024-03-01", "tags": ["c#|.net"], "body": "an #include"})
    readings = [list(hl.load(asked, **option).names) for option in offered(asked)]
    assert readings == [[".net", "c#"], ["include"]]


def test_a_population_is_the_size_only_when_alone():
    table = pd.DataFrame({"location": "A", "year": [2020, 2021], "population": 5})
    assert hl.load(table).sizes.tolist() == [5, 5]
    assert {"count_column": "cases"} in offered(table.assign(cases=1))


def test_a_dump_of_reddit(saved):
    posts = [
        {"id": i, "subreddit": "AskTea", "created_utc": str(NOON), "body": "#Edit"} for i in "aab"
    ]
    # The dumps are packed as streams, with the longest window that the format allows.
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    content = packer.compress(saved("plain", posts).read_bytes()) + packer.flush()
    panel = hl.load(saved("RC_2024-03.zst", content))
    assert (totals(panel), panel.source.reading.series_word) == ({"AskTea": 2}, "subreddits")


def test_a_whole_archive_of_x(saved, tmp_path):
    saved("data/tweets.js", (CASES / "x-archive/tweets.js").read_bytes())
    saved(
        "data/like.js", 'window.YTD.like.part0 = [{"like": {"tweetId": "1", "fullText": "a #no"}}]'
    )
    saved("data/block.js", "window.YTD.block.part0 = [ ]")
    header = {"tweet": {"tweet_id": "1", "created_at": "Fri Mar 01 09:05:00 +0000 2024"}}
    saved("data/tweet-headers.js", "window.YTD.tweet_headers.part0 = " + json.dumps([header]))
    saved("data/main.js", "function main() {}")
    saved("data/photo.jpg", b"\xff\xd8")
    for kind in ("zip", "gztar"):
        panel = hl.load(shutil.make_archive(str(tmp_path / "x"), kind, tmp_path / "data"))
        assert (totals(panel), len(panel.source.reading.passed_over)) == (USUAL, 5)


def test_every_file_has_a_fate(saved, tmp_path):
    rows = "tag,year,n\n{},2020,1\n"
    saved("all/a.csv.xz", lzma.compress(rows.format("a").encode()))
    saved("all/b.txt.bz2", bz2.compress(rows.format("b").encode()))
    saved("all/c.csv", rows.format("c"))
    shutil.make_archive(str(tmp_path / "all/c"), "zip", tmp_path / "all", "c.csv")
    saved("all/README.txt", "Counts, by year")
    saved("all/regions.csv", "Code,Region,\nABW,Caribbean,\nAFG,Asia,\n")
    saved("all/about.json", [{"title": "Counts", "version": 2}])
    saved("all/plot.png", b"\x89PNG")
    panel = hl.load(tmp_path / "all")
    reading = panel.source.reading
    assert totals(panel) == dict.fromkeys("abc", 1)
    assert Counter(reading.passed_over.values()) == {
        "also there unpacked": 1,
        "a description": 1,
        "no table of sizes": 2,
        "not a data file": 1,
    }
    assert Reading.from_dict(json.loads(json.dumps(asdict(reading)))) == reading
    assert tmp_path.name not in repr(panel.source)
    saved("all/d.7z", b"7z")
    with pytest.raises(hl.InputError, match=r"d\.7z is an archive"):
        hl.load(tmp_path / "all")


@pytest.mark.parametrize(
    ("content", "other"),
    [
        ("tag,year,n\na,2020,1\n", "tag,year,uses so far\na,2021,1\nb,2021,1\n"),
        ("time,text\n2024-03-01,a #b\n", "time,words\n2024-03-02,a #b\n"),
        ("time,text\n2024-03-01,a #b\n", "when,text\n1709294400,a #b\n"),
    ],
)
def test_a_file_that_may_hold_data_is_never_passed_over(saved, content, other):
    with pytest.raises(hl.InputError, match=r"b\.csv"):
        hl.load([saved("a.csv", content), saved("b.csv", other)])


@pytest.mark.parametrize("name", ["ann_b.jsonl", "7001/posts.jsonl", "timeline-7001.jsonl"])
def test_a_file_named_for_its_author_is_numbered(saved, name):
    post = {"time": NOON, "text": "a #b", "user": {"id": 7001, "screen_name": "Ann_B"}}
    source = hl.load(saved(name, [post])).source
    assert (source.reading.private, source.reading.tables[0].files) == (True, ("file 1",))
    assert "7001" not in repr(source) and "ann_b" not in repr(source).lower()
    assert not hl.load(saved("march.jsonl", [post])).source.reading.private


def test_the_world_banks_tables(saved):
    download = (
        '\ufeff"Data Source","Indicators",\n\n"Last Updated Date","2024-06-28",\n\n'
        '"Country Name","Country Code","Indicator Name","Indicator Code","2019","2020",\n'
        '"Aruba","ABW","Population, total","SP.POP.TOTL","106442","106585",\n'
        '"Korea, Rep.","KOR","Population, total","SP.POP.TOTL","","51836239",\n'
    )
    databank = (
        "Series Name,Series Code,Country Name,Country Code,2019 [YR2019],2020 [YR2020]\n"
        'People,SP,Aruba,ABW,106442,106585\nPeople,SP,"Korea, Rep.",KOR,..,51836239\n'
        ",,,,,\nData from database: World Development Indicators,,,,,\n"
    )
    for content in (download, databank):
        panel = hl.load(saved("a.csv", content))
        assert totals(panel) == {"Aruba": 213027, "Korea, Rep.": 51836239}
        assert panel.source.reading.series_word == "countries"


def test_headings_that_name_a_measure_and_a_year(saved):
    path = saved(
        "a.csv",
        "SUMLEV,STATE,NAME,POPESTIMATE2020,POPESTIMATE2021,BIRTHS2020,BIRTHS2021\n"
        "010,00,United States,30,33,3,3\n040,01,Alabama,10,11,1,1\n040,02,Alaska,20,22,2,2\n",
    )
    assert offered(path) == [{"count_column": "POPESTIMATE"}, {"count_column": "BIRTHS"}]
    panel = hl.load(path, count_column="POPESTIMATE", where={"SUMLEV": 40})
    assert panel.counts.to_dict("list") == {2020: [10, 20], 2021: [11, 22]}


def test_a_column_ahead_of_numbered_series_has_two_readings():
    table = pd.DataFrame(
        {"day": [1, 2], "depth": [900, 950], **{f"asv{i}": [i, 4] for i in (1, 2, 3)}}
    )
    assert [hl.load(table, **option).n_series for option in offered(table)] == [3, 4]


@pytest.mark.parametrize("column", ["generation", "time", "step"])
def test_whole_numbers_are_no_dates(column):
    table = pd.DataFrame({"strain": "a", column: [40000, 45000, 50000], "count": 1})
    assert list(hl.load(table, time_column=column).periods) == [40000, 45000, 50000]


@pytest.mark.parametrize("seed", range(3))
def test_sightings_equal_their_tally(saved, seed):
    rng = np.random.default_rng(seed)
    seen = pd.DataFrame({"year": rng.integers(2000, 2004, 500), "taxon": rng.zipf(2, 500)})
    seen["taxon"] = "t" + seen["taxon"].astype(str)
    counted = hl.load(seen.value_counts()).counts
    assert hl.load(saved("seen.csv", seen.to_csv(index=seed == 0))).counts.equals(counted)


def test_no_module_of_sources_imports_itself_by_any_route():
    imports = {}
    for path in Path(hl.__file__).with_name("sources").rglob("*.py"):
        imports[path] = set()
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.level:
                module = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
                named = [module, *(module / alias.name for alias in node.names)]
                imports[path] |= {each.with_suffix(".py") for each in named}
    order = list(TopologicalSorter(imports).static_order())
    names = [path.name for path in order if path in imports]
    assert names.index("reader.py") < names.index("public.py") < names.index("loading.py")
