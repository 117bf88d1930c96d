"""Where each crawler and platform puts a post's id, author, time and text.

Each part is SQL in which {a.b} is a field, {a|b} the first of several that has a value, {a[*].b} a
list, and {^a} a field of the page round the post. {@text} is the column that the user named or
that has a usual name, and {@file} is the file's name.
"""

import re
import string
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from .._files.column_names import NOTHING
from .._files.table import Mend, Row

FIELD = re.compile(r"\{([^{}\d][^{}]*)\}")
_NO = ["false", "f", "0", "0.0", "no", "n", "falsch", "nein", "faux", "non", "falso", "否", "假"]


@dataclass(frozen=True)
class Format:
    name: str
    platform: str | None  # whose grammar it has. None: as the text shows
    marks: str  # the fields by which it is recognised
    id: str = "{@id}"
    user: str = "{@user}"
    time: str = "{@time}"
    text: str = "{@text}"
    tags: str = "NULL"  # as the platform lists them; where NULL, they are found in the text
    repost: str = "false"
    original: str = "NULL"  # the text that a repost passes on
    original_tags: str = "NULL"
    truncated: str = "false"
    is_post: str = "true"
    topics: str = "NULL"  # comma-joined tags, with the spaces that the text has lost
    comments: bool = False  # whether its rows are comments on posts
    by_user: bool = False  # whether its files and folders are named for their users
    mend: Mend | None = None


def fields_in(template: str) -> list[str]:
    return [name for names in FIELD.findall(template) for name in names.split("|")]


def _yes(fields: str) -> str:
    return f"NOT list_contains({[*_NO, *map(str.lower, NOTHING)]}, lower(trim({fields})))"


def _number_of(bid: str) -> str:
    """Weibo's numeric id from its short one, in which four base-62 digits stand for seven."""
    alphabet = string.digits + string.ascii_letters
    digit = f"(instr('{alphabet}', {bid}[-1 - i]) - 1)::HUGEINT"
    worth = "(62 ** (i % 4))::BIGINT * (1e7 ** (i // 4))::BIGINT"
    number = f"list_sum([{digit} * {worth} FOR i IN range(length({bid}))])::VARCHAR"
    return f"if(length({bid}) <= 10, {number}, {bid})"


def _bluesky_tags(*records: str) -> str:
    linked = "|".join(f"{record}.facets[*].features[*].tag" for record in records)
    added = "|".join(f"{record}.tags[*]" for record in records)
    return f"list_concat({{{linked}}}, {{{added}}})"


def _jetstream(marks: str, did: str, event: str) -> Format:
    collection = f"{{{event}.collection}}"
    return Format(
        "Bluesky Jetstream",
        "twitter",
        marks,
        id=f"concat('at://', {{{did}}}, '/', {collection}, '/', {{{event}.rkey}})",
        user=f"{{{did}}}",
        time=f"{{{event}.record.createdAt}}",
        text=f"{{{event}.record.text}}",
        tags=_bluesky_tags(f"{event}.record"),
        repost=f"{collection} = 'app.bsky.feed.repost'",
        is_post=f"{{{did}}} IS NULL OR {{{event}.operation}} = 'create' "
        f"AND {collection} IN ('app.bsky.feed.post', 'app.bsky.feed.repost')",
    )


def _retweeted(posts: str) -> str:
    """The text of the post that an X post passes on, among `posts`."""
    which = "list_position({referenced_tweets[*].type}, 'retweeted')"
    post = f"{{{posts}[*]}}[list_position({{{posts}[*].id}}, {{referenced_tweets[*].id}}[{which}])]"
    return f"coalesce({post} ->> '$.note_tweet.text', {post} ->> '$.text')"


def _from_latin1(text: str) -> str:
    """Meta's downloads write each byte of UTF-8 as a character."""
    digits = f"[printf('%02x', unicode(c)) FOR c IN split({text}, '')]"
    latin1 = rf"regexp_full_match({text}, '[\x00-\xff]+')"
    decoded = f"try(decode(unhex(array_to_string({digits}, ''))))"
    return f"coalesce(if({latin1}, {decoded}, NULL), {text})"


def _mend_weibo_crawler(header: Sequence[str], row: Row) -> Row:
    """Some versions put the author's id and name in front, and some left a heading out."""
    if len(row) > len(header) and re.fullmatch(r"\d{15,16}\s?", row[2]):
        return row[2:]
    after_date = "".join(row[header.index("日期") + 1 :][:1])
    if "视频url" in header and re.match(r"\d{4}-\d\d-\d\d", after_date):
        unheaded = header.index("视频url") + 1
        return (row[:unheaded] + row[unheaded + 1 :])[: len(header)]
    return row


_FLAGGED = "{tweet_type} = 'retweet' OR " + _yes(
    "{is_repost|is_retweet|retweet_id|retweeted_status|referenced_tweets.retweeted.id}"
)
ANY = Format("", None, marks="", repost=_FLAGGED, original="{retweeted_status.text|retweet_text}")
PLAIN_RETWEET = "starts_with({@text}, 'RT @') OR " + _FLAGGED
_WEIBO_API = Format(
    "Weibo statuses",
    "weibo",
    marks="{mid|idstr|bid|isLongText|longText} {id} {created_at} {text}",
    id="{id}",
    user="{user.id|user_id|uid}",
    time="{created_at}",
    text="{longText.longTextContent|text}",
    repost="{retweeted_status} IS NOT NULL",
    original="{retweeted_status.longText.longTextContent|retweeted_status.text}",
    truncated="{isLongText} = 'true' AND {longText} IS NULL AND {text} LIKE '%全文%'",
)
_WEIBO_SPIDER_TEXT = "{微博正文|content}"
_WEIBO_SPIDER = Format(
    "weiboSpider",
    "weibo",
    marks="{微博id} {微博正文} {发布时间} {发布工具}",
    id=_number_of("trim({微博id|id})"),
    user="coalesce({user_id}, {@file})",
    time="{发布时间|publish_time}",
    text=rf"regexp_replace({_WEIBO_SPIDER_TEXT}, '(?s)\n(原始用户|转发内容):.*', '')",
    repost=f"starts_with({_WEIBO_SPIDER_TEXT}, '转发理由:')",
    original=rf"regexp_extract({_WEIBO_SPIDER_TEXT}, '(?s)\n转发内容:(.*)', 1)",
    by_user=True,
)
_X_V2 = Format(
    "X API v2",
    "twitter",
    marks="{__twarc|edit_history_tweet_ids|conversation_id|referenced_tweets|public_metrics} "
    "{id} {created_at} {text}",
    id="{edit_history_tweet_ids[0]|id}",  # which an edited post's versions share
    user="{author_id|author.id}",
    time="{created_at}",
    text="{note_tweet.text|text}",
    tags="nullif(if({note_tweet} IS NULL, {entities.hashtags[*].tag}, "
    "{note_tweet.entities.hashtags[*].tag}), [])",
    repost=f"list_contains({{referenced_tweets[*].type}}, 'retweeted') OR {PLAIN_RETWEET}",
    original=f"coalesce({_retweeted('^includes.tweets')}, {_retweeted('referenced_tweets')})",
    original_tags="nullif({referenced_tweets[*].entities.hashtags[*].tag}, [])",
)
_MEDIA_CRAWLER = Format(
    "MediaCrawler",
    "weibo",
    marks="{note_id} {content} {create_date_time}",
    id="{note_id}",
    user="{creator_hash|user_id}",
    time="{create_date_time}",  # `create_time` was eight hours ahead for years
    text="{content}",
)
_REDDIT_TIME = "{created_utc|created|timestamp}"
_FEED_REPOST = "{reason.$type} = 'app.bsky.feed.defs#reasonRepost'"

FORMATS = (
    Format(
        "weibo-crawler",
        "weibo",
        marks="{id} {正文} {日期} {话题} {工具}",
        id="rtrim({id}, chr(9))",
        user="coalesce({用户id}, {@file})",
        time="{完整日期|日期}",
        text="{正文}",
        repost=f"list_contains({_NO}, lower({{是否原创}}))",
        original="{源微博正文}",
        by_user=True,
        mend=_mend_weibo_crawler,
    ),
    Format(
        "weibo-crawler",
        "weibo",
        marks="{weibo_id} {user_screen_name} {created_at} {text}",
        user="{user_id|user_screen_name}",
        comments=True,
        by_user=True,
    ),
    replace(
        _WEIBO_API,
        name="weibo-crawler",
        marks="{bid} {topics} {at_users} {created_at} {text}",
        time="{full_created_at|created_at}",
        repost="{retweet} IS NOT NULL",
        original="{retweet.text}",
        by_user=True,
    ),
    _WEIBO_SPIDER,
    replace(_WEIBO_SPIDER, marks="{id} {content} {publish_time} {original|publish_tool}"),
    Format(
        "weibo-search",
        "weibo",
        marks="{id} {bid} {微博正文} {话题} {发布时间}",
        id="{id}",
        user="{user_id}",
        time="{发布时间}",
        text="{微博正文}",
        repost=_yes("{retweet_id}"),
        topics="{话题}",
    ),
    Format(
        "WeiboSpider",
        "weibo",
        marks="{_id} {mblogid} {created_at} {content}",
        id="{_id}",
        user=r"coalesce({user._id}, regexp_extract({url}, 'weibo\.com/(\d+)/', 1))",
        time="{created_at}",
        text="{content}",
        repost=_yes("{is_retweet}"),
    ),
    replace(
        _MEDIA_CRAWLER, marks="{comment_id} {create_date_time}", id="{comment_id}", comments=True
    ),
    _MEDIA_CRAWLER,
    _WEIBO_API,
    Format(
        "X API v1.1",
        "twitter",
        marks="{id_str} {created_at} {full_text|text} {entities|user.screen_name}",
        id="{edit_history.initial_tweet_id|edit_info.edit.initialTweetId|id_str}",
        user="{user.id_str|user.id|user_id_str}",
        time="{created_at}",
        text="{extended_tweet.full_text|full_text|text}",
        tags="nullif({extended_tweet.entities.hashtags[*].text|entities.hashtags[*].text}, [])",
        repost="{retweeted_status} IS NOT NULL OR starts_with({full_text|text}, 'RT @')",
        original="{retweeted_status.extended_tweet.full_text|retweeted_status.full_text"
        "|retweeted_status.text}",
        truncated="lower({truncated}) = 'true' AND {extended_tweet.full_text|full_text} IS NULL",
        is_post="{delete|limit|deleted_at} IS NULL",
    ),
    _X_V2,
    Format(
        "Mastodon",
        "twitter",
        marks="{account} {created_at} {content} {reblog|spoiler_text|visibility}",
        id="{uri|id}",
        user="{account.url|account.acct|account.id}",
        time="{created_at}",
        text="{content}",
        tags="{tags[*].name}",
        repost="{reblog} IS NOT NULL",
        original="{reblog.content}",
        original_tags="{reblog.tags[*].name}",
    ),
    _jetstream("{did} {time_us}", "did", "commit"),
    _jetstream("{payload.did} {payload.seq|payload.time}", "payload.did", "payload"),
    Format(
        "Bluesky feed",
        "twitter",
        marks="{post.uri|uri} {post.record.createdAt|record.createdAt}",
        id=f"concat({{post.uri|uri}}, if({_FEED_REPOST}, "
        "concat({reason.by.did}, {reason.indexedAt}), ''))",
        user="{reason.by.did|post.author.did|author.did}",
        time="{reason.indexedAt|post.record.createdAt|record.createdAt}",
        text="{post.record.text|record.text}",
        tags=_bluesky_tags("post.record", "record"),
        repost=_FEED_REPOST,
    ),
    Format("TikTok", "instagram", "{video_description} {create_time}", text="{video_description}"),
    Format("TikTok", "instagram", marks="{desc} {createTime}", text="{desc}"),
    Format("TikTok", "instagram", marks="{video_id} {parent_comment_id} {text}", comments=True),
    Format(
        "Instaloader",
        "instagram",
        marks="{shortcode} {taken_at_timestamp|date} {edge_media_to_caption}",
        user="{owner.id}",
        time="{taken_at_timestamp|date}",
        text="{edge_media_to_caption.edges[0].node.text}",
        by_user=True,
    ),
    Format("Instaloader", "instagram", "{text} {owner} {answers}", comments=True, by_user=True),
    Format(
        "Instagram",
        "instagram",
        marks="{pk} {taken_at} {caption.text}",
        id="{pk}",
        user="{user.pk|user.id}",
        time="{taken_at}",
        text="{caption.text}",
    ),
    Format(
        "Instagram's download",
        "instagram",
        marks="{media[0].creation_timestamp}",
        time="{creation_timestamp|media[0].creation_timestamp}",
        text=_from_latin1("nullif({title|media[0].title}, '')"),
        by_user=True,
    ),
    Format(
        "Facebook's download",
        "twitter",
        marks="{timestamp} {data[0].post}",
        text=_from_latin1("{data[0].post}"),
        by_user=True,
    ),
    Format("Reddit", None, f"{{subreddit}} {_REDDIT_TIME}", time=_REDDIT_TIME, text="NULL"),
)


def recognise(fields: Collection[str]) -> Format:
    """The first format whose marks are all among `fields`."""
    present = {field.lower() for field in fields}
    for known in FORMATS:
        marks = [names.split("|") for names in FIELD.findall(known.marks)]
        if all(present.intersection(map(str.lower, names)) for names in marks):
            return known
    return ANY
