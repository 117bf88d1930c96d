import gzip
import json
import shutil
import unicodedata
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hashtag_lib as hl

CASES = Path(__file__).parent / "cases" / "posts"
EXPECTED = pd.read_csv(CASES / "expected.csv", keep_default_na=False, dtype={"tag": str})


def cells(panel):
    return {
        (panel.names[series], panel.label(period)): size
        for series, period, size in zip(panel.series, panel.period, panel.sizes, strict=True)
    }


def expected(name):
    rows = EXPECTED[EXPECTED["file"] == name]
    return {(tag, date): count for _, tag, date, count in rows.to_numpy()}


def fates(panel):
    rows = {fate: n for fate, n in panel.source.rows.items() if n}
    assert rows.pop("read") == sum(rows.values())
    return rows


def records(name):
    return [json.loads(line) for line in (CASES / name).read_bytes().splitlines()]


def write(path, posts):
    path.write_text("".join(json.dumps(post) + "\n" for post in posts))
    return path


def frame(*rows, columns=("time", "text")):
    return pd.DataFrame(rows, columns=columns)


def day_of_posts(day, n=60):
    time = f"2024-03-{day:02} 12:00:00"
    return [{"id": f"{day}-{i}", "time": time, "text": f"#tag{i % 3}# and so on"} for i in range(n)]


@pytest.mark.parametrize("name", EXPECTED["file"].unique())
def test_each_format_gives_its_counts_with_no_options(name):
    panel = hl.load(CASES / name)
    assert cells(panel) == expected(name)
    assert "unreadable" not in fates(panel)


def test_dates_without_a_year_are_refused():
    with pytest.raises(hl.InputError, match=r"2019\.json.*7 of 7.*'10-18'.*without a year"):
        hl.load(CASES / "m-weibo-cn-getIndex-2019.json")


def test_every_row_has_one_fate():
    assert fates(hl.load(CASES / "bluesky-jetstream.jsonl", end="2025-09-14")) == {
        "counted": 2,
        "duplicate": 1,
        "not a post": 3,
        "outside the window": 3,
        "repost": 1,
        "without a tag": 2,
    }


def jetstream_v2():
    events = [event for event in records("bluesky-jetstream.jsonl") if "commit" in event]
    return [{"payload": {"did": e["did"], "seq": 1, **e["commit"]}} for e in events]


def feed_items():
    payloads = [event["payload"] for event in jetstream_v2()]
    views = [
        {"uri": f"at://{p['did']}/{p['rkey']}", "author": {"did": p["did"]}, "record": p["record"]}
        for p in payloads
        if "text" in p.get("record", ())
    ]
    reason = {
        "$type": "app.bsky.feed.defs#reasonRepost",
        "by": {"did": "did:plc:c"},
        "indexedAt": "2025-09-16T01:00:00.000Z",
    }
    return [{"post": views[0], "reason": reason}, *({"post": view} for view in views)]


def weibo_statuses():
    page = json.loads((CASES / "m-weibo-cn-getIndex-full-dates.json").read_bytes())
    cards = [card for top in page["data"]["cards"] for card in top.get("card_group", [top])]
    return [
        {"id": int(post["id"]), "mid": post["id"], "created_at": post["created_at"], "text": "..."}
        | {"longText": {"longTextContent": post["text"]}}
        for post in (card["mblog"] for card in cards)
    ]


def tweets_v2():
    return [tweet for page in records("twarc2-pages.jsonl") for tweet in page["data"]]


def toots():
    return records("mastodon-statuses.json")[0]


def spider_json():
    table = pd.read_csv(CASES / "weiboSpider-2024.csv")
    names = {"微博id": "id", "微博正文": "content", "发布时间": "publish_time"}
    posts = table.rename(columns=names)[list(names.values())].assign(original=True)
    return [{"user": {}, "weibo": posts.to_dict("records")}]


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("bluesky-jetstream.jsonl", jetstream_v2),
        ("bluesky-jetstream.jsonl", feed_items),
        ("bluesky-jetstream.jsonl", lambda: [{"feed": feed_items()}]),
        ("m-weibo-cn-getIndex-full-dates.json", weibo_statuses),
        ("m-weibo-cn-getIndex-full-dates.json", lambda: [{"statuses": weibo_statuses()}]),
        ("twarc2-pages.jsonl", tweets_v2),
        ("twarc2-pages.jsonl", lambda: [{"data": tweet} for tweet in tweets_v2()]),
        ("mastodon-statuses.json", toots),
        ("mastodon-statuses.json", lambda: [toots()[:3], [], toots()[3:]]),
        ("weiboSpider-2024.csv", spider_json),
    ],
)
def test_the_same_posts_in_a_sister_format(tmp_path, name, make):
    assert cells(hl.load(write(tmp_path / "posts.jsonl", make()))) == expected(name)


@pytest.mark.parametrize("name", ["mediacrawler-2026.jsonl", "nghuyong-2024.jsonl", "x-v1.jsonl"])
def test_the_same_posts_in_another_container(tmp_path, name):
    posts = records(name)
    (tmp_path / "list.json").write_text(json.dumps(posts, indent=2), encoding="utf-8-sig")
    lines = (CASES / name).read_text(encoding="utf-8")
    (tmp_path / "wide.jsonl.gz").write_bytes(gzip.compress(lines.encode("utf-16")))
    pd.json_normalize(posts).to_csv(tmp_path / "flat.csv", index=False)
    pd.DataFrame(posts).to_parquet(tmp_path / "nested.parquet")
    for path in tmp_path.iterdir():
        assert cells(hl.load(path)) == expected(name), path.name
    assert cells(hl.load(pd.DataFrame(posts))) == expected(name)


@pytest.mark.parametrize(
    ("name", "added"),
    [
        ("x-v1.jsonl", {("onlyinoriginal", "2022-07-05"): 1, ("mothporch", "2022-07-05"): 1}),
        (
            "twarc2-pages.jsonl",
            {("onlyinoriginal", "2022-10-03"): 1, ("puddleatlas", "2022-10-03"): 1},
        ),
        (
            "mastodon-statuses.json",
            {("onlyinoriginal", "2025-03-08"): 1, ("sillgarden", "2025-03-08"): 1},
        ),
        (
            "weibo-crawler-current.csv",
            {("只在原帖", "2026-05-08"): 2, ("风筝修理铺", "2026-05-08"): 1},
        ),
    ],
)
def test_reposts_add_the_originals_tags(name, added):
    assert cells(hl.load(CASES / name, reposts=True)) == Counter(expected(name)) + Counter(added)


def test_a_bluesky_repost_counts_when_it_was_made(tmp_path):
    counts = cells(hl.load(write(tmp_path / "feed.jsonl", feed_items()), reposts=True))
    assert counts["teapot", "2025-09-14"] == counts["teapot", "2025-09-16"] == 1


def test_a_crawlers_times_are_beijing_times():
    counts = cells(hl.load(CASES / "weibo-crawler-2025.json", timezone="UTC"))
    assert counts["夜观苔藓", "2025-02-03"] == 2


def test_a_date_alone_keeps_its_day_in_any_zone():
    name = "weibo-crawler-2020.csv"
    assert cells(hl.load(CASES / name, timezone="UTC")) == expected(name)
    with pytest.raises(hl.InputError, match="no time of day"):
        hl.load(CASES / name, period="hour")


def test_users_are_told_by_the_crawlers_file_names(tmp_path):
    text = (CASES / "weibo-crawler-2020.csv").read_bytes()
    (tmp_path / "1.csv").write_bytes(text)
    (tmp_path / "2.csv").write_bytes(text.replace(b"\n44", b"\n55"))
    assert set(cells(hl.load(tmp_path, count="users")).values()) == {2}


def test_counting_users_needs_authors():
    with pytest.raises(hl.InputError, match="user_column"):
        hl.load(frame(("2024-03-01", "#a#")), count="users")
    with pytest.raises(hl.InputError, match="user_column"):
        hl.load(pd.read_csv(CASES / "weibo-crawler-2020.csv"), count="users")


def test_a_folder_of_mixed_files(tmp_path):
    names = ["weibo-search-current.csv", "weibo-crawler-current.csv", "mediacrawler-2026.jsonl"]
    for name in names:
        shutil.copy(CASES / name, tmp_path)
    (tmp_path / "config.json").write_text('{"since_date": "2026-01-01"}')
    (tmp_path / "empty.jsonl").touch()
    panel = hl.load(tmp_path)
    assert cells(panel) == sum((Counter(expected(name)) for name in names), Counter())
    assert panel.source.reading.passed_over == {
        "file 1": "no dated posts",
        "file 2": "no rows of data",
    }


def test_each_platform_keeps_its_grammar_and_zone():
    names = ["nghuyong-2024.jsonl", "x-v1.jsonl", "twarc2-pages.jsonl"]
    panel = hl.load([CASES / name for name in names])
    assert cells(panel) == sum((Counter(expected(name)) for name in names), Counter())


def test_a_post_counts_once_across_crawlers(tmp_path):
    post = {"content": "#a#", "created_at": "2020-05-17 10:00", "publish_time": "2020-05-17 10:00"}
    write(tmp_path / "a.jsonl", [post | {"id": "J2jNWlIVi", "original": True}])
    write(tmp_path / "b.jsonl", [post | {"_id": "4505527885177576", "mblogid": "J2jNWlIVi"}])
    assert fates(hl.load(tmp_path)) == {"counted": 1, "duplicate": 1}


def test_the_fullest_copy_of_a_post_counts():
    rows = [
        (7, "2024-03-01", "#a# ..."),
        (7, "2024-03-01", "#a# and #b#"),
        (7, "soon", "#a##b##c#"),
    ]
    panel = hl.load(frame(*rows, columns=["id", "time", "text"]))
    assert list(panel.names) == ["a", "b"]
    assert fates(panel) == {"counted": 1, "duplicate": 1, "unreadable": 1}


@pytest.mark.parametrize(
    "ids",
    [
        [str(4600000000000000 + i * 10**8 + j) for i in range(10) for j in range(10)],
        ["4.60000E+15"] * 100,
        [""] * 100,
    ],
    ids=["alike", "rounded", "empty"],
)
def test_different_posts_are_never_merged(ids):
    times = pd.date_range("2024-03-01", periods=100, freq="min")
    panel = hl.load(pd.DataFrame({"id": ids, "time": times, "text": "#a#"}))
    assert fates(panel) == {"counted": 100}


def test_columns_can_be_named(tmp_path):
    post = {"when": 1709294400, "it's": {'the "words"': "#a#"}, "text": "#b#"}
    path = write(tmp_path / "it's [1].jsonl", [post])
    panel = hl.load(path, time_column="when", text_column='it\'s.the "words"')
    assert cells(panel) == {("a", "2024-03-01"): 1}
    with pytest.raises(hl.InputError, match=r"'when'.*time_column"):
        hl.load(path)


@pytest.mark.parametrize(
    ("texts", "tags"),
    [
        (["#早安#喝茶", "#Rye Club#", "#好！#", "到 #三号 窗口"], ["rye club", "好!", "早安"]),
        (
            ["#tea #cake", "#tea,#jam", "好，#香港，#台湾", "RT @a: #no"],
            ["cake", "jam", "tea", "台湾", "香港"],
        ),
    ],
)
def test_the_grammar_is_chosen_from_the_text(texts, tags):
    assert list(hl.load(pd.DataFrame({"time": "2024-03-01", "text": texts})).names) == tags


def test_counts_are_not_mistaken_for_posts():
    wide = frame(("2024-03-01", 3, 4), ("2024-03-02", 5, 6), columns=["date", "text", "photo"])
    assert list(hl.load(wide).names) == ["photo", "text"]
    long = frame(("2024-03-01", "#a", 30), columns=["date", "text", "count"])
    assert cells(hl.load(long)) == {("#a", "2024-03-01"): 30}


def test_the_collectors_own_remarks_are_heeded(tmp_path):
    post = day_of_posts(1)[0]
    path = write(tmp_path / "posts.jsonl", [post | {"collection": {"format": 1, "refused": 2}}])
    assert "lacks 2 users" in " ".join(hl.load(path).source.notes)
    with pytest.raises(hl.InputError, match="newer"):
        hl.load(write(path, [post | {"collection": {"format": 2}}]))


def test_an_unclear_grammar_is_not_guessed():
    posts = frame(("2024-03-01", "#tea#"), ("2024-03-01", "#cake"))
    with pytest.raises(hl.InputError, match="platform="):
        hl.load(posts)
    assert list(hl.load(posts, platform="twitter").names) == ["cake"]


def test_bad_lines_are_counted_and_named(tmp_path):
    lines = [json.dumps(post).encode() for post in day_of_posts(1, 6)]
    lines[2:2] = [b'{"id": 1, "ti', b"", b"\x00\x01", b"7", b'{"time": "soon", "text": "#a#"}']
    (tmp_path / "posts.jsonl").write_bytes(b"\n".join(lines))
    panel = hl.load(tmp_path)
    assert fates(panel) == {"counted": 6, "unreadable": 4}
    assert "Unreadable rows: 4 in posts.jsonl." in panel.source.notes


def test_an_unquoted_separator_makes_a_row_unreadable(tmp_path):
    (tmp_path / "posts.csv").write_text("time,text\n2024-03-01,#a#\n2024-03-01,#a#,#b#\n")
    assert fates(hl.load(tmp_path)) == {"counted": 1, "unreadable": 1}


@pytest.mark.parametrize("ending", ["jsonl", "jsonl.gz", "csv", "quoted.csv"])
def test_a_cut_off_file_makes_its_day_missing(tmp_path, ending):
    for day in range(1, 5):
        posts, path = pd.DataFrame(day_of_posts(day)), tmp_path / f"{day}.{ending}"
        if "jsonl" in ending:
            posts.to_json(path, orient="records", lines=True)
        else:
            posts.to_csv(path, index=False, quoting=int("quoted" in ending))
    whole = (path := tmp_path / f"2.{ending}").read_bytes()
    path.write_bytes(whole[: -30 if ending in ("jsonl.gz", "csv") else -6])
    panel = hl.load(tmp_path)
    assert list(panel.missing) == [False, True, False, False]
    assert set(cells(panel).values()) == {20}


def test_a_file_loses_the_day_in_which_it_is_cut_unless_it_is_kept(tmp_path):
    posts = [post for day in range(1, 4) for post in day_of_posts(day, 5)]
    path = write(tmp_path / "posts.jsonl", posts)
    path.write_bytes(path.read_bytes()[:-20])
    panel = hl.load(path)
    assert (list(panel.missing), "cut off" in panel.source.notes[0]) == ([0, 0, 1], True)
    assert hl.load(path, keep="2024-03-03").counts.sum().tolist() == [5, 5, 4]


def test_a_cut_off_json_document_is_refused(tmp_path):
    for name in ["mastodon-statuses.json", "m-weibo-cn-getIndex-full-dates.json"]:
        (tmp_path / name).write_bytes((CASES / name).read_bytes()[:5000])
        with pytest.raises(hl.InputError, match=f"{name} is not whole JSON"):
            hl.load(tmp_path / name)


def test_a_post_from_1970_is_left_out(tmp_path):
    posts = [*day_of_posts(1), *day_of_posts(2), {"time": "1970-01-01 08:00", "text": "#a#"}]
    panel = hl.load(write(tmp_path / "posts.jsonl", posts), period="hour")
    assert panel.span == "2024-03-01 12:00 to 2024-03-02 12:00"
    assert fates(panel) == {"counted": 120, "stray date": 1}


def test_reading_leaves_no_file_behind(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    hl.load(write(tmp_path / "posts.jsonl", day_of_posts(1)))
    assert [path.name for path in tmp_path.iterdir()] == ["posts.jsonl"]


SPELLINGS = [
    lambda time: time.astimezone(ZoneInfo("Asia/Shanghai")).strftime("%a %b %d %H:%M:%S %z %Y"),
    lambda time: time.astimezone(ZoneInfo("America/St_Johns")).isoformat(),
    lambda time: time.strftime("%Y-%m-%dT%H:%M:%S.000Z"),
    lambda time: int(time.timestamp()),
    lambda time: int(time.timestamp()) * 1000,
]
POSTS = st.tuples(
    st.integers(0, 3),
    st.integers(0, 3 * 24 * 60).map(
        lambda n: datetime(2024, 3, 9, tzinfo=UTC) + timedelta(minutes=n)
    ),
    st.lists(
        st.sampled_from(["#", " #", "#a#", "#A #", "#Ａ#", "#ß#", "SS", "茶", "1", " ", "\n"])
    ).map("".join),
    st.sampled_from(SPELLINGS),
    st.integers(1, 2),
)


@settings(max_examples=15)
@given(
    st.lists(POSTS, min_size=4, max_size=15),
    st.fixed_dictionaries(
        {
            "platform": st.sampled_from(["weibo", "twitter", "instagram"]),
            "timezone": st.sampled_from(["UTC", "Asia/Kathmandu", "America/New_York"]),
            "fold_case": st.booleans(),
            "count": st.sampled_from(["posts", "users"]),
        }
    ),
)
def test_the_pipeline_equals_a_plain_loop(posts, options):
    posts = [(0, posts[0][1], "#z# #z", SPELLINGS[0], 1), *posts]
    rows, votes, wanted = [], set(), Counter()
    for number, (user, time, text, spell, copies) in enumerate(posts):
        rows += [(number, user, str(spell(time)), text)] * copies
        day = str(time.astimezone(ZoneInfo(options["timezone"])).date())
        tags = hl.extract_hashtags(text, options["platform"])
        for tag in (unicodedata.normalize("NFKC", tag) for tag in tags):
            voter = user if options["count"] == "users" else number
            votes.add((tag.casefold() if options["fold_case"] else tag, day, voter))
        wanted += Counter({"counted" if tags else "without a tag": 1, "duplicate": copies - 1})
    panel = hl.load(frame(*rows, columns=["id", "user", "time", "text"]), **options)
    assert cells(panel) == Counter(vote[:2] for vote in votes)
    assert fates(panel) == wanted


@pytest.mark.parametrize("closing", ["#a", '"#a', '#a"'])
def test_a_quote_that_swallows_posts_is_refused(tmp_path, closing):
    texts = ["#a", '"#a', "#a", "#a", closing, "#a"]
    rows = [f"{i},2024-03-01 10:0{i},{text}\n" for i, text in enumerate(texts)]
    (path := tmp_path / "posts.csv").write_text("id,time,text\n" + "".join(rows))
    with pytest.raises(hl.InputError, match=r"posts\.csv, line 3: a quote opens"):
        hl.load(path)


def test_a_post_may_hold_lines_with_commas_and_dates(tmp_path):
    posts = frame(("2024-03-01", "#a dates\n2024-03-02\nred, green\n2024-03-03\nblue, grey"))
    posts.to_csv(path := tmp_path / "posts.csv", index=False)
    assert cells(hl.load(path)) == {("a", "2024-03-01"): 1}


def test_a_key_called_file_and_a_line_nested_thousands_deep(tmp_path):
    path = write(tmp_path / "posts.jsonl", [{"time": "2024-03-01", "file": "#a"}])
    path.write_text(path.read_text() + '{"a":' * 5000 + "1" + "}" * 5000 + "\n")
    assert fates(hl.load(path, text_column="file")) == {"unreadable": 1, "counted": 1}


@pytest.mark.parametrize("marks", [{}, {"conversation_id": "1"}])
def test_a_retweet_is_known_by_its_text_alone(marks):
    texts = ["nice #rain today", "RT @a: nice #rain today"]
    posts = {"id": ["1", "2"], "created_at": "2024-03-01T08:00:00Z", "text": texts}
    panel = hl.load(pd.DataFrame(posts | marks))
    assert (panel.sizes.tolist(), panel.source.rows["repost"]) == ([1], 1)


@pytest.mark.parametrize("no_id", ["4,36E+15", "NA", "NaN", "None", "NULL"])
def test_what_stands_for_a_lost_id_is_no_id(no_id):
    posts = pd.DataFrame(day_of_posts(1)).assign(id=no_id)
    assert fates(hl.load(posts, id_column="id")) == {"counted": 60}


@pytest.mark.parametrize("first_id", [0, 10**17])
@pytest.mark.parametrize("other", [("2024-03-01", "#snow#"), ("2024-03-02", "#rain#")])
def test_an_id_that_recurs_with_another_text_or_time_has_two_readings(first_id, other):
    posts = frame(
        (first_id, "2024-03-01", "#rain#"), (first_id, *other), columns=["id", "date", "text"]
    )
    with pytest.raises(hl.InputError, match=r"id_column='id'.*ignore=\['id'\]"):
        hl.load(posts)
    assert fates(hl.load(posts, id_column="id")) == {"counted": 1, "duplicate": 1}
    assert fates(hl.load(posts, ignore="id")) == {"counted": 2}


@pytest.mark.parametrize(("length", "mark"), [(40, ""), (10, "..."), (10, "…"), (22, "...全文")])
def test_truncated_copies_still_merge(length, mark):
    texts = [f"#a# {i} {'and so on ' * 5}#b#" for i in range(20)]
    cut = [text[:length] + mark for text in texts]
    posts = pd.DataFrame({"id": [*range(20)] * 2, "date": "2024-03-01", "text": cut + texts})
    assert hl.load(posts).sizes.tolist() == [20, 20]


@pytest.mark.parametrize(("old", "new"), [("#a#", " #a# "), (" ", "")])
def test_copies_that_are_spaced_otherwise_still_merge(old, new):
    texts = [f"#a# Q&A {i} and so on" for i in range(20)]
    again = [text.replace(old, new) for text in texts]
    posts = pd.DataFrame({"id": [*range(20)] * 2, "date": "2024-03-01", "text": texts + again})
    assert fates(hl.load(posts, platform="weibo")) == {"counted": 20, "duplicate": 20}


def test_a_space_after_each_comma_hides_no_repost(saved):
    rows = ["a #tea, original", "a #tea, retweet", "RT @a: #tea, "]
    content = "time, text, tweet_type\n" + "".join(f"2024-03-01, {row}\n" for row in rows)
    assert fates(hl.load(saved("posts.csv", content))) == {"counted": 1, "repost": 2}


def test_the_ways_to_say_no_repost():
    flags = ["NA", "None", "NULL", "F", "N", "FALSCH", "FAUX", "否", "WAHR", "T", "4600000001"]
    posts = pd.DataFrame({"time": "2024-03-01", "text": "a #b c", "is_retweet": flags})
    assert fates(hl.load(posts)) == {"counted": 8, "repost": 3}


def test_a_workbooks_error_is_no_hashtag(tmp_path):
    posts = frame(("2024-03-01", "a #b c"), ("2024-03-01", "#NAME?"))
    posts.to_excel(tmp_path / "posts.xlsx", index=False, engine="openpyxl")
    assert list(hl.load(tmp_path).names) == ["b"]


@pytest.mark.parametrize("zone", ["BST", "WIB"])
def test_an_unclear_zone_is_named_as_the_cause(zone):
    clear, unclear = ("2024-03-01 10:00 GMT", "#a#"), (f"2024-03-01 10:00 {zone}", "#a#")
    with pytest.raises(hl.InputError, match=f"{zone}' names an unknown or ambiguous zone"):
        hl.load(frame(clear, clear, unclear))
    panel = hl.load(frame(*[clear] * 200, unclear, ("today 10:00 GMT", "#a#")))
    assert fates(panel) == {"counted": 200, "unreadable": 2}


@pytest.mark.parametrize("name", ["weibo-crawler-2020.csv", "weiboSpider-2024.csv"])
def test_notes_name_no_user(tmp_path, name):
    whole = (CASES / name).read_bytes()
    files = {"Ann/7001.csv": whole, "Ann/17001.csv": b"", "Bo (x)/7002.csv": whole + b"1,secret"}
    for file, content in files.items():
        (tmp_path / file).parent.mkdir(exist_ok=True)
        (tmp_path / file).write_bytes(content)
    source = hl.load(tmp_path).source
    assert "Unreadable rows: 1 in file 3." in source.notes
    assert source.reading.passed_over == {"file 1": "no rows of data"}
    assert not any(private in repr(source) for private in ("Ann", "Bo ", "700", "secret"))
    assert "7001" not in repr(hl.load(tmp_path / "Ann" / "7001.csv").source)


def test_a_post_that_excel_took_for_a_formula_has_no_tag(tmp_path):
    (tmp_path / "posts.csv").write_text("time,text\n2024-03-01,#NAME?\n2024-03-01,more #rain\n")
    assert fates(hl.load(tmp_path)) == {"counted": 1, "without a tag": 1}
