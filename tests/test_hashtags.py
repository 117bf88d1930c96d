import duckdb
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import hashtag_lib as hl
from hashtag_lib.sources.hashtags import GRAMMARS

SUPER_TOPIC = (
    '<a  href="https://m.weibo.cn/p/index?containerid=100808ab" data-hide="">'
    "<span class='url-icon'><img src='x.png'></span><span class=\"surl-text\">风筝</span></a>"
)
CASES = {
    "weibo": {
        "#早安#喝茶#Rye Club#": ["早安", "Rye Club"],
        "#a##b##a#": ["a", "b", "a"],
        "# 早安 # #\ufeff茶\u200b# # # ##": ["早安", "茶"],
        "#0427##先揉泥,再喝茶#": ["0427", "先揉泥,再喝茶"],
        "花盆 #1 发芽\n花盆 #2 还在睡": [],
        "#早安# 到 #3 窗口": ["早安"],
        "＃早安＃": [],
        f"#{'长' * 64}#": ["长" * 64],
        f"#{'长' * 65} #茶#": ["茶"],
        "https://example.org/kite#wing 照着裁 #骨架#": ["骨架"],
        "http://t.cn/A6abc#DIY骨架#": ["DIY骨架"],
        "https://example.org/kite#骨架#": ["骨架"],
        "到 #3 窗口//@小满:#茶#": ["茶"],
        "It&#39;s over #茶# #It&#x27;s R&amp;B# #cut&copy#": ["茶", "It's R&B", "cut&copy"],
        f"{SUPER_TOPIC} #沙燕[超话]#": ["风筝[超话]", "沙燕[超话]"],
        '烤箱 #2 <a href="x#y"><span class="surl-text">#茶#</span></a>': ["茶"],
        "#1<br />#2": [],
        r"花盆 #1\r\n#茶# https://example.org/a\n#tea#": ["茶", "tea"],
        "a<b #茶# c>d": ["茶"],
    },
    "twitter": {
        "#One, ＃二 and #3": ["One", "二"],
        "a#b &#c #d#e ##f": ["f"],
        "#\ufe0f\u20e3 ✌\ufe0f#peace": ["peace"],
        "https://example.org/#a example.org/b#c #http://d.org": [],
        "#tea/#coffee": ["tea", "coffee"],
        r"Hi\n#tea\r\n#milk https://t.co/a\n#cake": ["tea", "milk", "cake"],
        '<p>Hi</p><p><a href="/tags/Sill" rel="tag">#<span>Sill</span></a></p>': ["Sill"],
    },
    "instagram": {
        "try#rye#bread🍞 #2024": ["rye", "bread", "2024"],
        "It&#39;s https://example.org/a#b #\ufe0f\u20e3": [],
    },
}
PIECES = [
    *"##＃ \n\r&;/.:_1aB茶é\u0301\ufe0f\u200b<>@\\n",
    *["://", "//@", "&#39;", "https://", "t.cn/", "x.org/", "<br>", "</a>", SUPER_TOPIC, "长" * 32],
]


def in_bulk(texts, platform):
    grammar = GRAMMARS[platform]
    query = f"SELECT {grammar.spans_sql('text')} FROM (SELECT unnest(?::VARCHAR[]) AS text)"
    found = duckdb.execute(query, [texts]).fetchall()
    return [[tag for span in spans if (tag := grammar.read(span))] for (spans,) in found]


@pytest.mark.parametrize(
    ("platform", "text"), [(platform, text) for platform in CASES for text in CASES[platform]]
)
def test_hand_worked_posts(platform, text):
    assert hl.extract_hashtags(text, platform) == CASES[platform][text]
    assert in_bulk([text], platform) == [CASES[platform][text]]


def test_twitters_conformance_cases(public):
    suite = yaml.safe_load(public("../cases/twitter-text/extract.yml").read_bytes())["tests"]
    cases = suite["hashtags"] + suite["hashtags_from_astral"]
    texts, expected = [case["text"] for case in cases], [case["expected"] for case in cases]
    assert len(cases) == 68
    assert [hl.extract_hashtags(text, "twitter") for text in texts] == expected
    assert in_bulk(texts, "twitter") == expected


@pytest.mark.parametrize("platform", GRAMMARS)
@settings(max_examples=25)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=20).map("".join), min_size=10))
def test_duckdb_reads_the_patterns_as_python_does(platform, texts):
    assert in_bulk(texts, platform) == [hl.extract_hashtags(text, platform) for text in texts]


@pytest.mark.parametrize(("text", "platform"), [("#a#", "tiktok"), (float("nan"), "weibo")])
def test_what_is_not_a_post_or_a_platform_is_refused(text, platform):
    with pytest.raises(hl.InputError):
        hl.extract_hashtags(text, platform)
