"""How each service pages through one user's timeline, newest first.

The services' documents do not settle these assumptions:

- Timelines run from newest to oldest, but for a pinned post.
- Mastodon's ids start with the time, if a first page's do. Paging then jumps to the window's end.
- Weibo's `isLongText` marks a post whose text is in `longText.longTextContent`, `total_number`
  counts all of a user's posts, and the commercial host serves them all, back from `end_time`.
- Bluesky's HTTP 400 concerns one user.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta, timezone
from typing import Any, NamedTuple
from urllib.parse import quote

from ...errors import InputError
from .client import Busy, Client, Judge, Refused

Json = dict[str, Any]

WEIBO_PASSING_FAULTS = ("10001", "10002", "10003", "10009", "10010", "10011")
WEIBO_QUOTAS = ("10022", "10023", "10024")
ID_SLACK = 60_000  # milliseconds by which a Mastodon id's time may differ from its post's


class Post(NamedTuple):
    key: str
    time: datetime | None  # None where it cannot be read
    record: Json


class Page(NamedTuple):
    posts: list[Post]
    cursor: Json | None  # where to go on, or None at the timeline's end


class Span(NamedTuple):
    start: datetime
    stop: datetime

    def holds(self, post: Post) -> bool:
        """A post of unreadable time is kept, for `load` to account for."""
        return post.time is None or self.start <= post.time < self.stop

    def passed(self, posts: list[Post]) -> bool:
        """Only a page's last post counts, because a pinned one comes first whatever its age."""
        return bool(posts and posts[-1].time and posts[-1].time < self.start)


@dataclass(frozen=True)
class Service:
    page: Callable[[Client, str, Json, Span], Page]
    judge: Judge
    host: str | None
    rate: float  # requests a second
    zone: timezone = UTC
    token_variable: str | None = None
    needs_token: bool = False
    scheme: str = "Bearer"


def _time(text: str | None, pattern: str | None = None) -> datetime | None:
    try:
        time = (
            datetime.strptime(text or "", pattern)
            if pattern
            else datetime.fromisoformat(text or "")
        )
    except ValueError:
        return None
    return time.replace(tzinfo=time.tzinfo or UTC)


def _weibo_judge(status: int, body: Any) -> type[Exception] | None:
    if not (isinstance(body, dict) and "error_code" in body):
        return None
    code = str(body["error_code"])
    if code in WEIBO_PASSING_FAULTS or code in WEIBO_QUOTAS:
        return Busy
    return Refused if code in ("20003", "21335") else InputError  # unknown, or not the key's owner


def _weibo_page(body: Json, cursor: Json) -> Page:
    posts = [
        Post(str(status["id"]), _time(status.get("created_at"), "%a %b %d %H:%M:%S %z %Y"), status)
        for status in body["statuses"]
        if int(status["id"]) <= cursor.get("max_id", float("inf"))
        and int(status["id"]) != cursor.get("pinned")
    ]
    if not posts:
        return Page([], None)
    ids = [int(post.key) for post in posts]
    # A pinned post can head every page, and alone on one it would look like the timeline's end.
    pinned = {"pinned": ids[0]} if ids[0] < max(ids) else {}
    return Page(posts, {**cursor, **pinned, "max_id": ids[-1] - 1})


def _weibo_ordinary(client: Client, user: str, cursor: Json, span: Span) -> Page:
    query = {"uid" if user.isdecimal() else "screen_name": user, "count": 100}
    query |= {"max_id": cursor.get("max_id", 0)}
    body = client.get("/2/statuses/user_timeline.json", query).body
    posts, onward = _weibo_page(body, cursor)
    seen = cursor.get("seen", 0) + len(posts)
    total = max(cursor.get("total", 0), body.get("total_number", 0))
    if not onward and seen < total:
        raise Refused(f"Weibo gave only the newest {seen} of {total} posts.")
    return Page(posts, onward and {**onward, "seen": seen, "total": total})


def _weibo_commercial(client: Client, user: str, cursor: Json, span: Span) -> Page:
    if not user.isdecimal():
        raise Refused("The commercial host takes numeric user ids only.")
    before = {"max_id": cursor["max_id"]} if cursor else {"end_time": int(span.stop.timestamp())}
    query = {"uid": user, "count": 25, **before}
    page = _weibo_page(client.get("/2/statuses/user_timeline/other.json", query).body, cursor)
    cut = {p.key: p.record for p in page.posts if p.record.get("isLongText") and span.holds(p)}
    if cut:
        query = {"ids": ",".join(cut), "isGetLongText": 1}
        for whole in client.get("/2/statuses/show_batch/biz.json", query).body["statuses"]:
            if whole.get("longText"):
                cut[str(whole["id"])]["longText"] = whole["longText"]
    return page


def _mastodon(client: Client, user: str, cursor: Json, span: Span) -> Page:
    if not cursor:
        account = client.get("/api/v1/accounts/lookup", {"acct": user}).body
        # In both cases the server would answer, with none or only some of the posts.
        if account.get("suspended"):
            raise Refused("The account is suspended.")
        if "@" in account["acct"]:
            raise Refused("The account lives on another server: collect it with that --host.")
        has_posts = account.get("statuses_count") != 0
        return Page([], {"account": account["id"], "has_posts": has_posts, "query": {"limit": 40}})
    path = f"/api/v1/accounts/{quote(str(cursor['account']), safe='')}/statuses"
    body, next_page = client.get(path, cursor["query"])
    if not isinstance(body, list):
        raise TypeError
    first_page = "max_id" not in cursor["query"]
    if first_page and not body and client.token and cursor.get("has_posts"):
        raise Refused("The account shows none of its posts: it may block the token's owner.")
    if first_page and next_page and body and all(map(_id_tells_time, body)):
        # So the newer posts can be passed over without reading them.
        at_the_end = (int(span.stop.timestamp() * 1000) + ID_SLACK) << 16
        next_page["max_id"] = str(min(int(body[-1]["id"]), at_the_end))
    posts = [
        Post(status["id"], _time(status["created_at"]), status)
        for status in body
        if status.get("visibility") not in ("private", "direct")  # which a token can reveal
    ]
    return Page(posts, None if next_page is None else {**cursor, "query": next_page})


def _id_tells_time(status: Json) -> bool:
    """Mastodon's ids are milliseconds and then 16 bits, though its API does not promise it."""
    time = _time(status["created_at"])
    if time is None or not str(status["id"]).isdecimal():
        return False
    return abs((int(status["id"]) >> 16) - time.timestamp() * 1000) < ID_SLACK


def _bluesky(client: Client, user: str, cursor: Json, span: Span) -> Page:
    query = {"actor": user, "limit": 100, **cursor}
    body = client.get("/xrpc/app.bsky.feed.getAuthorFeed", query).body
    posts = []
    for item in body["feed"]:
        key, time = item["post"]["uri"], item["post"]["record"].get("createdAt")
        reason = item.get("reason", {})
        user_profile = item["post"].get("author", {})
        if reason.get("$type") == "app.bsky.feed.defs#reasonRepost":
            key, time = f"{key} {reason['by']['did']}", reason["indexedAt"]
            user_profile = reason["by"]
        if _opts_out(user_profile):
            raise Refused("The account asks not to be shown to readers who are not signed in.")
        if not _opts_out(item["post"]):
            posts.append(Post(key, _time(time), _without_opted_out(item)))
    # A page can be empty and still have a cursor, when all its posts are hidden.
    return Page(posts, {"cursor": body["cursor"]} if body.get("cursor") else None)


def _opts_out(view: Json) -> bool:
    """Whether a profile, a post or its author bears the label that Bluesky leaves to clients."""
    labels = view.get("labels")
    if isinstance(labels, list) and any(
        label.get("val") == "!no-unauthenticated" and not label.get("neg") for label in labels
    ):
        return True
    return isinstance(view.get("author"), dict) and _opts_out(view["author"])


def _without_opted_out(part: Any) -> Any:
    """With a blank for each such post or profile that an item quotes or replies to."""
    if isinstance(part, list):
        return [_without_opted_out(each) for each in part]
    if not isinstance(part, dict):
        return part
    return {} if _opts_out(part) else {k: _without_opted_out(v) for k, v in part.items()}


_WEIBO = Service(
    _weibo_ordinary,
    _weibo_judge,
    host="https://api.weibo.com",
    rate=4,
    zone=timezone(timedelta(hours=8)),
    token_variable="WEIBO_TOKEN",
    needs_token=True,
    scheme="OAuth2",
)
SERVICES = {
    "weibo": _WEIBO,
    "weibo-commercial": replace(
        _WEIBO, page=_weibo_commercial, host="https://c.api.weibo.com", rate=13
    ),
    "mastodon": Service(
        _mastodon,
        lambda status, body: Refused if status in (404, 410) else None,
        host=None,
        rate=0.33,  # it allows 300 requests for later pages in 15 minutes
        token_variable="MASTODON_TOKEN",
    ),
    "bluesky": Service(
        _bluesky,
        lambda status, body: Refused if status == 400 else None,
        host="https://public.api.bsky.app",
        rate=5,
    ),
}
