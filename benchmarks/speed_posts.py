"""Synthetic Weibo posts in JSON Lines, to a panel. Needs 5 GB of temporary disk and 7 GB of memory.

Each reading runs in a process of its own, and is timed after its imports.
"""

import os
import pickle
import sys
import tempfile
import time
from pathlib import Path

import duckdb
import pandas as pd

import hashtag_lib as hl

from .harness import Row, run_process

POSTS = 2_000_000
API_CLOCK = "%a %b %d %H:%M:%S +0800 %Y"  # as Weibo writes it
PLAIN_CLOCK = "%Y-%m-%d %H:%M:%S"  # which pandas reads fastest
WORDS = "今天天气很好我们一起去看比赛然后吃饭，真的非常精彩大家都来看一看吧朋友们。"


def write_posts(path, n, clock=API_CLOCK):
    """About 240 bytes and 1.5 tags a post over 29 days, with links, case variants and copies."""
    rank = "floor(60000 ** (hash(i, k) % 1000003 / 1000003))::INT"
    tag = f"'#话题' || if(hash(i, k, 1) % 20 = 0, 'A', 'a') || {rank} || '#'"
    duckdb.sql(f"""SET enable_progress_bar = false; COPY (
        SELECT (4600000000000000 + 37 * i)::VARCHAR AS id,
            (1000000000 + hash(i, 'user') % 300000)::VARCHAR AS user_id,
            strftime(TIMESTAMP '2021-07-21' + to_seconds(i * 29 * 86400 // {n}), '{clock}')
                AS created_at,
            '{WORDS[:21]}' || array_to_string([{tag} FOR k IN range((hash(i) % 4)::INT)], ' ')
                || '{WORDS[20:]}' || if(i % 5 = 0, ' http://t.cn/A6abcdE', '') AS text
        FROM (SELECT row - (row % 100 = 99)::INT AS i FROM range({n}) AS rows(row))
    ) TO '{path}' (FORMAT json)""")


def with_pandas(path):
    posts = pd.read_json(path, lines=True, dtype=False).drop_duplicates("id")
    posts["tag"] = posts["text"].str.lower().str.findall(r"#([^#\n]+)#")
    clock = API_CLOCK if "+" in posts["created_at"].iloc[0] else PLAIN_CLOCK
    posts["day"] = pd.to_datetime(posts["created_at"], format=clock).dt.floor("D")
    uses = posts[["id", "tag", "day"]].explode("tag").dropna().drop_duplicates()
    return uses.groupby(["tag", "day"]).size()


def measure(reader, path, **environment):
    """The result, the seconds and the peak GB of one reading."""
    command = [sys.executable, "-m", __name__, reader, path]
    _, gb = run_process(command, env=os.environ | environment)
    result, seconds = pickle.loads(path.with_suffix(".pickle").read_bytes())
    return result, seconds, gb


def best_load(path):
    return min((measure("load", path) for _ in range(3)), key=lambda run: run[1])


def against_pandas(path, clock, spelling, **target):
    write_posts(path, POSTS, clock)
    counts, baseline, _ = measure("pandas", path)
    panel, seconds, gb = best_load(path)
    cells = panel.counts.stack()
    assert cells[cells > 0].to_dict() == counts.to_dict()
    work = f"2 million posts ({path.stat().st_size / 1e6:.0f} MB, {spelling}) to a panel"
    return panel, Row(work, seconds, "pandas, same counts", baseline, gb=gb, **target)


def rows():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "posts.jsonl")
        yield against_pandas(path, PLAIN_CLOCK, "ISO times")[1]
        panel, usual = against_pandas(path, API_CLOCK, "times as Weibo writes them", speedup=15)
        yield usual

        with path.open("a", encoding="utf-8") as file:
            file.write('{"id": "1", "created_at": "1970-01-01 08:00:00", "text": "#话题a1#"}\n')
        with_stray, stray_seconds, gb = measure("load", path)
        assert with_stray.counts.equals(panel.counts)
        yield Row("The same, and one post dated 1970", stray_seconds, gb=gb, most_gb=2)

        write_posts(path, 10 * POSTS)
        panel, tenfold, gb = best_load(path)
        assert panel.source.rows["read"] == 10 * POSTS
        against, allowed = "12 × the time of 2 million", 12 * usual.seconds
        yield Row("20 million posts", tenfold, against, allowed, speedup=1, gb=gb, most_gb=2)
        _, crowded, gb = measure("load", path, NUMBA_NUM_THREADS="64")
        yield Row("20 million posts, told of 64 cores", crowded, gb=gb, most_gb=2)


if __name__ == "__main__":
    import hashtag_lib.sources.posts

    read = {"pandas": with_pandas, "load": hl.load}[sys.argv[1]]
    began = time.perf_counter()
    result = read(sys.argv[2])
    seconds = time.perf_counter() - began
    Path(sys.argv[2]).with_suffix(".pickle").write_bytes(pickle.dumps((result, seconds)))
