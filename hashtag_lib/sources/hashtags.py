"""The hashtag grammars of Weibo, of Twitter, and of Instagram and TikTok.

A grammar rewrites the text, cuts out the spans that may be tags, and reads a tag from each span.
The first two steps are patterns that mean the same to Python and to DuckDB, which runs them on
every post. The third is Python, and in bulk it runs once per distinct span.
"""

import html
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import regex

from ..errors import InputError

LONGEST_WEIBO_TAG = 64
_compiled = cache(regex.compile)

# A clue, a pattern and its replacement. In a text that is not LIKE the clue, no tag would change.
Rewrite = tuple[str, str, str]


@dataclass(frozen=True)
class Grammar:
    looks: str  # how its tags are written
    rewrites: tuple[Rewrite, ...]
    span: str
    read: Callable[[str], str]  # a span's tag, or "" if it is none

    def extract(self, text: str) -> list[str]:
        for _, pattern, replacement in self.rewrites:
            text = _compiled(pattern).sub(replacement, text)
        return [tag for span in _compiled(self.span).findall(text) if (tag := self.read(span))]

    def spans_sql(self, text: str) -> str:
        """SQL for the list of spans in `text`. Rewriting starts at the first clue found."""
        by_clue, rewritten = {}, "@text"
        for clue, pattern, replacement in reversed(self.rewrites):
            step = f"regexp_replace(@text, '{pattern}', '{replacement}', 'g')"
            by_clue[clue] = rewritten = rewritten.replace("@text", step)
        branches = " ".join(f"WHEN @text LIKE '{c}' THEN {by_clue[c]}" for c in reversed(by_clue))
        spans = f"regexp_extract_all(CASE {branches} ELSE @text END, '{self.span}')"
        return spans.replace("@text", text)


_URL_PART = r'[!"$-;=?-~]'  # printable ASCII except # < >
_MARKUP = (
    ("%<%", r'<br ?/?>|</p>|<span class="surl-text">', "\n"),
    ("%<%", r"</?[a-zA-Z][a-zA-Z0-9]*(?: +[a-z-]+=[^<>]*)? */?>", ""),
    ("%\\%", r"\\[rn]", "\n"),  # as exports write it, to keep a post on one line
)

_SUPER_TOPIC = r"<a [^<>]*containerid=100808[^<>]*>(?:<[^<>]*>)*([^<>#]+)(?:</span>)?</a>"


def _read_weibo(span: str) -> str:
    tag = span[1:-1]
    if "&" in tag:
        tag = regex.sub(r"&＃?\w+;", lambda found: html.unescape(found[0].replace("＃", "#")), tag)
    return tag.replace("\u200b", "").replace("\ue627", "").replace("\ufeff", "").strip()


WEIBO = Grammar(
    looks="#tag#, as on Weibo",
    rewrites=(
        ("%<%", _SUPER_TOPIC, "\n#\\1[超话]#"),
        *_MARKUP,
        ("%&#%", r"&#([0-9]+;|[xX][0-9a-fA-F]+;)", r"&＃\1"),
        # No tag crosses a link or the joint of a repost chain. A t.cn link has no fragment.
        ("%//%#%", rf"//@|https?://(?:t\.cn/|{_URL_PART}+(?:#{_URL_PART}+)?)", "\n"),
    ),
    span=rf"#[^#\r\n]{{1,{LONGEST_WEIBO_TAG}}}#",
    read=_read_weibo,
)

_LETTER = r"\p{L}\p{M}"
_BODY = _LETTER + r"\p{Nd}_" + "\u200c\u200d\ua67e\u05be\u05f3\u05f4～〜゛゜゠・〃\u0f0b\u0f0c·"
_TWITTER_TAG = regex.compile(
    rf"(?:^|[#＃\ufe0e\ufe0f])[#＃](?![\ufe0f\u20e3])(?=.*?[{_LETTER}])([{_BODY}]+)$"
)

TWITTER = Grammar(
    looks="#tag, as on Twitter",
    rewrites=(
        *_MARKUP,
        ("%/%", rf"(?:https?://|[a-zA-Z0-9]\.[a-z]{{2,}}/){_URL_PART}*#[!-~]*", " "),
    ),
    # The span takes in the neighbours that can disqualify a tag, as DuckDB cannot look around.
    span=rf"[&{_BODY}]?(?:[#＃][{_BODY}]*)+(?:://)?",
    read=lambda span: found[1] if (found := _TWITTER_TAG.search(span)) else "",
)

INSTAGRAM = Grammar(
    looks="#tag, also run together, as on Instagram and TikTok",
    rewrites=(*TWITTER.rewrites, ("%&#%", r"&#[0-9a-fA-FxX]+;", " ")),
    span=rf"[#＃][{_BODY}]+",
    read=lambda span: "" if span[1] in "\ufe0f\u20e3" else span[1:],
)

GRAMMARS = {"weibo": WEIBO, "twitter": TWITTER, "instagram": INSTAGRAM}


def extract_hashtags(text: str, platform: str = "weibo") -> list[str]:
    """The tags of a post as written, without #, in order and with repeats.

    Parameters
    ----------
    text : the post, as plain text or HTML.
    platform : "weibo" for #tag#, "twitter" for #tag, or "instagram" for #tag where tags may run
        together, as they also do on TikTok.

    Returns
    -------
    The tags that `load` would find, before it folds their case and counts each once.

    Examples
    --------
    >>> extract_hashtags("#早安# 喝茶 #Rye Club#")
    ['早安', 'Rye Club']
    >>> extract_hashtags("Bus #16 to the #SeaSide", platform="twitter")
    ['SeaSide']
    >>> extract_hashtags("Proving#rye#bread", platform="instagram")
    ['rye', 'bread']
    """
    if platform not in GRAMMARS:
        raise InputError(f"platform={platform!r} is not known. Use {' or '.join(GRAMMARS)}.")
    if not isinstance(text, str):
        raise InputError(f"A post must be text, not {text!r}. Fill empty cells with '' first.")
    return GRAMMARS[platform].extract(text)
