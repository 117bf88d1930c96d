import json
import re
import subprocess
import sys
import threading
import time
from collections import Counter
from datetime import UTC, datetime, timedelta, timezone
from itertools import count
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

import hashtag_lib as hl
from hashtag_lib.sources.collector import client, command, services
from tests.loopback import HANG_UP, serving

TOKEN = "2.00s3cr3t/T0ken+x"
BEIJING = timezone(timedelta(hours=8))
USERS = ["101", "202"]
# Each user posts every half hour of 1 to 10 March 2024, UTC. Ids fall with age.
TIMES = [datetime(2024, 3, 10, 23, 30, tzinfo=UTC) - timedelta(minutes=30 * i) for i in range(480)]
WINDOW = ["--start", "2024-03-04", "--end", "2024-03-07"]
WANTED = len(USERS) * 4 * 48


def timeline(user):
    return [(int(user) * 1000 + 999 - i, at, f"tag{i % 3}") for i, at in enumerate(TIMES)]


def weibo(request):
    def status(id_, at, tag):
        created = at.astimezone(BEIJING).strftime("%a %b %d %H:%M:%S %z %Y")
        cut = id_ % 50 == 0 and "other" in request.path
        text = "很长…" if cut else f"#{tag}# 你好"
        user = {"id": id_ // 1000}
        return {"id": id_, "created_at": created, "text": text, "isLongText": cut, "user": user}

    query = request.query
    if "show_batch" in request.path:
        tags = {id_: tag for user in USERS for id_, _, tag in timeline(user)}
        whole = [
            {"id": id_, "longText": {"longTextContent": f"很长 #{tags[id_]}#"}}
            for id_ in map(int, query["ids"].split(","))
        ]
        return 200, {"statuses": whole}, {}
    if query["uid"] not in USERS:
        return 400, {"error": "User does not exists!", "error_code": "20003"}, {}
    posts = timeline(query["uid"])
    newest, before = int(query.get("max_id", 0)) or 1e9, int(query.get("end_time", 2e9))
    page = [p for p in posts if p[0] <= newest and p[1].timestamp() < before][: int(query["count"])]
    pinned = posts[-1]
    return 200, {"statuses": [status(*p) for p in [pinned, *page]], "total_number": len(posts)}, {}


def mastodon(request):
    query = request.query
    if request.path.endswith("lookup"):
        if query["acct"] not in USERS:
            return 404, {"error": "Record not found"}, {}
        return 200, {"id": query["acct"], "acct": query["acct"]}, {}
    user = request.path.split("/")[-2]
    page = [p for p in timeline(user) if p[0] < int(query.get("max_id", 2**63))][:40]
    statuses = [
        {
            "id": str(id_),
            "uri": f"https://example.invalid/{id_}",
            "created_at": at.strftime("%Y-%m-%dT%H:%M:%S.000Z"),
            "visibility": "public",
            "content": f'<p><a class="mention hashtag">#<span>{tag}</span></a></p>',
            "tags": [{"name": tag}],
            "reblog": None,
            "account": {"id": user, "acct": user},
        }
        for id_, at, tag in page
    ]
    origin = f"http://{request.headers['Host']}"
    link = page and f'<{origin}{request.path}?limit=40&max_id={page[-1][0]}>; rel="next"'
    return 200, statuses, {"Link": link} if link else {}


def bluesky(request):
    def item(id_, at, tag):
        feature = {"$type": "app.bsky.richtext.facet#tag", "tag": tag}
        record = {
            "createdAt": at.isoformat(),
            "text": f"#{tag}",
            "facets": [{"features": [feature]}],
        }
        return {"post": {"uri": f"at://{did}/{id_}", "author": {"did": did}, "record": record}}

    user, first = request.query["actor"], int(request.query.get("cursor", 0))
    if user not in USERS:
        return 400, {"error": "InvalidRequest", "message": "Profile not found"}, {}
    did, posts = f"did:plc:{user}", timeline(user)
    feed = [item(*post) for post in posts[first : first + 100]]
    pinned = {**item(*posts[-1]), "reason": {"$type": "app.bsky.feed.defs#reasonPin"}}
    body = {"feed": feed if first else [pinned, *feed]}
    return 200, body | ({"cursor": str(first + 100)} if first + 100 < len(posts) else {}), {}


SERVERS = {"weibo": weibo, "weibo-commercial": weibo, "mastodon": mastodon, "bluesky": bluesky}


def except_for(replies, answer):
    """`answer`, but with other replies to the requests of the given numbers."""
    numbers = count(1)
    return lambda request: replies.get(next(numbers)) or answer(request)


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WEIBO_TOKEN", TOKEN)
    monkeypatch.setenv("MASTODON_TOKEN", TOKEN)
    monkeypatch.setenv("no_proxy", "*")
    (tmp_path / "users.txt").write_text("\ufeff@101\r\n\n202\n101\n", encoding="utf-8")
    yield
    assert not [file for file in tmp_path.iterdir() if b"s3cr3t" in file.read_bytes()]


@pytest.fixture
def pauses(monkeypatch):
    """The collector's pauses, on a clock that skips them."""
    taken = []
    clock = SimpleNamespace(sleep=taken.append, monotonic=lambda: sum(taken), time=time.time)
    monkeypatch.setattr(client, "time", clock)
    return taken


@pytest.fixture
def run(pauses):
    def invoke(service, server, *extra):
        arguments = [service, "users.txt", *WINDOW, "--host", server.url, *extra]
        result = CliRunner().invoke(command.collect, arguments, catch_exceptions=False)
        assert result.exit_code == 0
        assert "s3cr3t" not in result.output
        return result.output

    return invoke


@pytest.fixture
def stops(run, tmp_path):
    def invoke(message, *arguments):
        with pytest.raises(hl.InputError, match=message) as caught:
            run(*arguments)
        assert "s3cr3t" not in str(caught.value)
        assert not (tmp_path / "posts.jsonl").exists()

    return invoke


@pytest.fixture
def lines(tmp_path):
    return lambda: list(map(json.loads, (tmp_path / "posts.jsonl").read_bytes().splitlines()))


def test_the_command_offers_every_service():
    assert set(command.collect.params[0].type.choices) == set(services.SERVICES) == set(SERVERS)


@pytest.mark.parametrize("service", SERVERS)
def test_pages_past_a_pinned_post_into_a_file_that_loads(service, run, lines, tmp_path):
    with serving(SERVERS[service]) as server:
        assert f"Wrote {WANTED} posts by 2 users" in run(service, server)
    zone = BEIJING if "weibo" in service else UTC
    days = Counter((tag, at.astimezone(zone).day) for _, at, tag in timeline("101"))
    expected = {(tag, day): 2 * n for (tag, day), n in days.items() if 4 <= day <= 7}
    counts = hl.load("posts.jsonl").counts.stack()
    assert {(tag, day.day): n for (tag, day), n in counts.items()} == expected
    assert lines()[0]["collection"]["format"] == 1
    assert sorted(file.name for file in tmp_path.iterdir()) == ["posts.jsonl", "users.txt"]
    header = {"mastodon": f"Bearer {TOKEN}", "bluesky": None}.get(service, f"OAuth2 {TOKEN}")
    assert {request.headers["Authorization"] for request in server.requests} == {header}
    assert "s3cr3t" not in str([request.query for request in server.requests])


@pytest.mark.parametrize("service", SERVERS)
def test_reads_a_timeline_to_its_end(service, run, lines):
    with serving(SERVERS[service]) as server:
        run(service, server, "--start", "2024-01-01", "--end", "2024-12-31")
    assert len(lines()) == 2 * len(TIMES)


def test_keeps_its_pace_and_asks_for_nothing_older_than_it_needs(run, pauses):
    with serving(bluesky) as server:
        run("bluesky", server, "--rate", "2")
    assert pauses == [0, *[0.5] * 7]


def test_backs_off_and_recovers(run, lines, pauses):
    faults = [
        HANG_UP,
        (200, b'{"statuses": [', {"Content-Length": 999}),
        (502, b"<html>Bad gateway</html>", {}),
        (403, {"error_code": 10023, "error": "User requests out of rate limit!"}, {}),
        (200, {"error_code": "10009", "error": "Too many pending tasks"}, {}),
    ]
    with serving(except_for(dict(enumerate(faults, 2)), weibo)) as server:
        run("weibo", server)
    assert len(lines()) == WANTED
    assert all(2**i <= pause <= 2**i + 1 for i, pause in enumerate(pauses[2:7]))


@pytest.mark.parametrize(
    ("status", "headers"),
    [
        (429, lambda at: {"Retry-After": "300"}),
        (429, lambda at: {"Retry-After": at.strftime("%a, %d %b %Y %H:%M:%S GMT")}),
        (429, lambda at: {"RateLimit-Remaining": 0, "RateLimit-Reset": int(at.timestamp())}),
        (200, lambda at: {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": at.isoformat()}),
    ],
)
def test_waits_as_long_as_it_is_asked(status, headers, run, pauses):
    reply = status, {"feed": []}, headers(datetime.now(UTC) + timedelta(seconds=300))
    with serving(except_for({1: reply}, bluesky)) as server:
        assert "Waiting" in run("bluesky", server)
    assert pauses[1] == pytest.approx(300, abs=30)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (
            (401, {"error_code": 21327, "error": f"expired_token {TOKEN}"}, {}),
            "expired_token TOKEN",
        ),
        (
            (400, rb'{"error": "2.00s3cr3t\/\u00540ken+x 2.00s3cr3t%2FT0ken%2Bx"}', {}),
            "TOKEN TOKEN",
        ),
        ((200, f"<html>Log in, {TOKEN}</html>".encode(), {}), "not JSON"),
        ((418, b"", {}), "HTTP 418"),
        ((200, {"ok": 0}, {}), "not a timeline"),
        ((200, {"statuses": None}, {}), "not a timeline"),
        ((429, {}, {"Retry-After": "86400"}), "24.0 hours"),
    ],
)
def test_stops_at_once_when_refused_and_then_goes_on(reply, message, run, stops, lines):
    with serving(except_for({3: reply}, weibo)) as server:
        stops(message, "weibo", server)
        assert len(server.requests) == 3
        run("weibo", server)
    assert server.requests[3].query == server.requests[2].query
    assert len(lines()) == WANTED


def test_gives_up_on_a_server_that_stays_down(stops):
    with serving(lambda request: HANG_UP) as server:
        stops("8 attempts failed", "bluesky", server)
    assert len(server.requests) == 8


@pytest.mark.parametrize("service", SERVERS)
def test_an_unreadable_user_is_left_out_only_on_request(service, run, stops, lines, tmp_path):
    (tmp_path / "users.txt").write_text("101\n999\n202\n")
    with serving(SERVERS[service]) as server:
        stops("(?s)999: HTTP 40.*1 of 3 users", service, server)
        before = len(server.requests)
        assert "Left out 999" in run(service, server, "--skip-refused")
    assert len(server.requests) == before + 1
    assert len(lines()) == WANTED
    assert lines()[0]["collection"].items() >= {"users": 2, "refused": 1}.items()


def test_half_a_timeline_is_left_out_whole(run, lines):
    with serving(except_for({4: (400, {"error": "AccountTakedown"}, {})}, bluesky)) as server:
        run("bluesky", server, "--skip-refused")
    assert {line["post"]["author"]["did"] for line in lines()} == {"did:plc:202"}


def test_an_ordinary_weibo_key_s_five_posts_are_not_a_timeline(stops):
    def newest_five(request):
        request.query |= {"count": 4, "max_id": 0}
        return weibo(request)

    with serving(newest_five) as server:
        stops("newest 5 of 480", "weibo", server, "--skip-refused")


@pytest.mark.parametrize(
    ("account", "message"),
    [({"acct": "a", "suspended": True}, "suspended"), ({"acct": "a@b.invalid"}, "another server")],
)
def test_mastodon_s_empty_or_partial_timelines_are_refusals(account, message, stops):
    with serving(except_for({1: (200, {"id": "101", **account}, {})}, mastodon)) as server:
        stops(message, "mastodon", server)


def test_mastodon_s_limit_on_paging_is_kept(run, pauses):
    with serving(mastodon) as server:
        run("mastodon", server)
    assert 300 * min(pauses[1:]) > 15 * 60


def test_mastodon_starts_at_the_window_s_end_only_if_ids_tell_the_time(run, lines, monkeypatch):
    early = ["--start", "2024-03-01", "--end", "2024-03-01"]
    with serving(mastodon) as opaque:
        run("mastodon", opaque, *early, "--out", "opaque.jsonl")

    def timed(user):
        return [((int(at.timestamp()) * 1000 << 16) + int(user), at, "tag") for at in TIMES]

    monkeypatch.setattr(sys.modules[__name__], "timeline", timed)
    with serving(mastodon) as server:
        run("mastodon", server, *early)
    assert len(lines()) == 2 * 48
    assert (len(server.requests), len(opaque.requests)) == (2 * 5, 2 * 14)


def test_an_account_that_blocks_the_token_s_owner_is_not_saved_as_silent(run, stops, lines):
    def empty(statuses):
        account = {"id": "101", "acct": "101", "statuses_count": statuses}
        return except_for({1: (200, account, {}), 2: (200, [], {})}, mastodon)

    with serving(empty(480)) as server:
        stops("101: .*block the token's owner", "mastodon", server, "--out", "blocked.jsonl")
    with serving(empty(0)) as server:
        run("mastodon", server)
    assert len(lines()) == WANTED / 2


@pytest.mark.parametrize("code", [10003, 10010, 10011])
def test_weibo_s_passing_faults_are_tried_again(code, run, lines):
    with serving(except_for({2: (400, {"error_code": code}, {})}, weibo)) as server:
        run("weibo", server)
    assert len(lines()) == WANTED


def test_bluesky_users_who_opt_out_are_not_saved(run, stops, lines, tmp_path):
    labels = [{"val": "!no-unauthenticated"}]
    record = {"createdAt": "2024-03-05T00:00:00Z", "text": "unseen"}
    hidden = {"uri": "at://x", "author": {"did": "did:plc:x", "labels": labels}, "record": record}

    def labelled(request):
        status, body, headers = bluesky(request)
        for item in body["feed"]:
            if request.query["actor"] == "101":
                item["post"]["author"]["labels"] = labels
            item["reply"] = {"parent": hidden}
            item["post"]["embed"] = {"record": hidden}
        reason = {"$type": "app.bsky.feed.defs#reasonRepost", "indexedAt": record["createdAt"]}
        body["feed"].insert(0, {"post": hidden, "reason": reason | {"by": {"did": "did:plc:202"}}})
        return status, body, headers

    with serving(labelled) as server:
        stops("101: .*not signed in", "bluesky", server)
        run("bluesky", server, "--skip-refused")
    assert len(lines()) == WANTED / 2
    assert not re.search("unseen|did:plc:(x|101)", (tmp_path / "posts.jsonl").read_text())


def test_a_cursor_that_stands_still_is_not_followed_for_ever(stops):
    with serving(lambda request: (200, {"feed": [], "cursor": "same"}, {})) as server:
        stops("same page", "bluesky", server)


def test_a_repost_of_an_old_post_does_not_end_the_timeline(run, lines):
    def reposting(request):
        status, body, headers = bluesky(request)
        if request.query.get("cursor") == "100":
            old = {"uri": "at://old", "record": {"createdAt": "2020-01-01T00:00:00Z"}}
            reason = {"$type": "app.bsky.feed.defs#reasonRepost", "indexedAt": "2024-03-06T20:00Z"}
            body["feed"].append(
                {"post": old, "reason": {**reason, "by": {"did": request.query["actor"]}}}
            )
        return status, body, headers

    with serving(reposting) as server:
        run("bluesky", server)
    assert len(lines()) == WANTED + 2


def test_keeps_no_echoed_token_private_post_or_broken_character(run, lines):
    def careless(request):
        status, body, headers = mastodon(request)
        if "Link" in headers:
            headers["Link"] = headers["Link"].replace("?", "?echo=2.00s3cr3t%2FT0ken%2Bx&")
            for post in body:
                post["content"] = f"{request.headers['Authorization']} \ud83d"
                post["visibility"] = "direct" if int(post["id"]) % 2 else "unlisted"
        return status, body, headers

    with serving(careless) as server:
        run("mastodon", server)
    assert Counter(line["content"] for line in lines()) == {"Bearer TOKEN ?": WANTED / 2}


def test_neither_a_link_nor_a_redirect_leads_to_another_origin(run, stops, lines):
    def linking_away(request):
        request.headers.replace_header("Host", other.url.removeprefix("http://"))
        return mastodon(request)

    with serving(mastodon) as other:
        with serving(except_for({2: (302, b"", {"Location": other.url})}, linking_away)) as server:
            stops("redirects are not followed", "mastodon", server)
            run("mastodon", server)
        assert not other.requests
    assert len(lines()) == WANTED


@pytest.mark.parametrize("killed_at", [3, 6])
def test_killed_and_resumed_it_loses_and_doubles_nothing(killed_at, run, stops, tmp_path):
    reached, released = threading.Event(), threading.Event()

    def stalling(request):
        if len(server.requests) == killed_at:
            reached.set()
            released.wait(60)
            return HANG_UP
        return bluesky(request)

    program = "from hashtag_lib.sources.collector.command import collect; collect()"
    with serving(stalling) as server:
        arguments = ["bluesky", "users.txt", *WINDOW, "--host", server.url, "--rate", "1000"]
        with subprocess.Popen([sys.executable, "-c", program, *arguments]) as process:
            try:
                assert reached.wait(60)
                stops("no other run", "bluesky", server)
            finally:
                process.kill()
                released.set()
        for unfinished in [tmp_path, "posts.jsonl", "posts.jsonl.partial"]:
            with pytest.raises(hl.InputError, match="unfinished"):
                hl.load(unfinished)
        stops("another unfinished collection", "bluesky", server, "--end", "2024-03-08")
        run("bluesky", server)
        assert len(server.requests) == 8 + 1
        run("bluesky", server, "--out", "unbroken.jsonl")
    assert (tmp_path / "posts.jsonl").read_bytes() == (tmp_path / "unbroken.jsonl").read_bytes()


@pytest.mark.parametrize(
    ("extra", "token", "message"),
    [
        ([], "", "WEIBO_TOKEN"),
        ([], f"{TOKEN}\nX: y", "WEIBO_TOKEN"),
        (["--end", "2024-03-01"], TOKEN, "--end"),
        (["--end", "9999-12-31"], TOKEN, "a day that is over"),
        (["--out", "users.txt"], TOKEN, "already exists"),
        (["--out", "users.txt/posts.jsonl"], TOKEN, "Cannot work in"),
    ],
)
def test_bad_input_is_refused_before_any_request(extra, token, message, stops, monkeypatch):
    monkeypatch.setenv("WEIBO_TOKEN", token)
    with serving(weibo) as server:
        stops(message, "weibo", server, *extra)
    assert not server.requests


def test_an_address_must_be_plain_and_safe_for_a_token():
    from hashtag_lib.sources.collector.timelines import _address

    assert _address("a.invalid/", TOKEN) == "https://a.invalid"
    for host in [None, "http://a.invalid", "https://me:secret@a.invalid", "ftp://a.invalid", "a:b"]:
        with pytest.raises(hl.InputError, match="--host"):
            _address(host, TOKEN)


def test_a_missing_extra_is_named(stops, monkeypatch):
    monkeypatch.setitem(sys.modules, "httpx", None)
    with serving(bluesky) as server:
        stops("collect extra", "bluesky", server)


def test_the_command_imports_nothing_heavy():
    program = "import sys, hashtag_lib.sources.collector.command; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"httpx", "numpy", "pandas"} & set(loaded)
