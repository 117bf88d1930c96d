"""Synthetic posts to a panel, against a bare Polars script that gives the same counts.

Each reading runs in a process of its own, and is timed after its imports. Ten million posts need
3 GB of temporary disk, and Polars several GB of memory.
"""

import pickle
import sys
import tempfile
import time
from pathlib import Path

import duckdb

from .harness import Row, run_process

SIZES = {"A million": 1_000_000, "Ten million": 10_000_000}
FORMATS = {"jsonl": "JSON Lines", "csv": "CSV", "parquet": "Parquet"}
WORDS = "今天天气很好我们一起去看比赛然后吃饭，真的非常精彩大家都来看一看吧朋友们。"
CLOCK = "%Y-%m-%d %H:%M:%S"


def write_posts(path, n, holding):
    """About 1.5 tags a post over 29 days, with links, case variants and copies."""
    rank = "floor(60000 ** (hash(i, k) % 1000003 / 1000003))::INT"
    tag = f"'话题' || if(hash(i, k, 1) % 20 = 0, 'A', 'a') || {rank}"
    tags = f"[{tag} FOR k IN range((hash(i) % 4)::INT)]"
    if holding == "text":
        content = f"""'{WORDS[:21]}' || array_to_string(['#' || tag || '#' FOR tag IN {tags}], ' ')
            || '{WORDS[20:]}' || if(i % 5 = 0, ' http://t.cn/A6abcdE', '') AS text"""
    elif path.suffix == ".csv":
        content = f"array_to_string({tags}, ',') AS hashtags"
    else:
        content = f"{tags} AS hashtags"
    duckdb.sql(f"""SET enable_progress_bar = false; COPY (
        SELECT (4600000000000000 + 37 * i)::VARCHAR AS id,
            (1000000000 + hash(i, 'user') % 300000)::VARCHAR AS user_id,
            strftime(TIMESTAMP '2021-07-21' + to_seconds(i * 29 * 86400 // {n}), '{CLOCK}')
                AS created_at,
            {content}
        FROM (SELECT row - (row % 100 = 99)::INT AS i FROM range({n}) AS rows(row))
    ) TO '{path}' (FORMAT {path.suffix[1:].removesuffix("l")})""")


def with_polars(path):
    import polars as pl

    def count():
        scan = {".jsonl": pl.scan_ndjson, ".csv": pl.scan_csv, ".parquet": pl.scan_parquet}
        posts = scan[path.suffix](path)
        if "text" in posts.collect_schema():
            tags = pl.col("text").str.extract_all(r"#[^#\n]+#")
        else:
            tags = pl.col("hashtags")
            tags = tags.str.split(",") if path.suffix == ".csv" else tags
        return (
            posts.unique("id")
            .select("id", day=pl.col("created_at").str.to_datetime(CLOCK).dt.date(), tag=tags)
            .explode("tag")
            .filter(pl.col("tag") != "")
            .with_columns(pl.col("tag").str.strip_chars("#").str.to_lowercase())
            .group_by("tag", "day")
            .agg(pl.col("id").n_unique())
            .collect()
        )

    return count, lambda counts: {(tag, str(day)): n for tag, day, n in counts.iter_rows()}


def with_load(path):
    from hashtag_lib import load

    def cells(panel):
        labels = panel.labels
        keys = zip(panel.names[panel.series], [labels[at] for at in panel.period], strict=True)
        return dict(zip(keys, panel.sizes, strict=True))

    return lambda: load(path), cells


def measure(reader, path, repeats):
    """The counts, and the seconds, CPU seconds and peak GB of the fastest reading."""
    runs = []
    for _ in range(repeats):
        _, gb = run_process([sys.executable, "-m", __spec__.name, reader, path])
        runs.append((*pickle.loads(path.with_suffix(".pickle").read_bytes()), gb))
    return min(runs, key=lambda run: run[1])


def rows():
    with tempfile.TemporaryDirectory() as folder:
        for size, n in SIZES.items():
            for holding in ("text", "tag lists"):
                for suffix, name in FORMATS.items():
                    path = Path(folder, f"posts.{suffix}")
                    write_posts(path, n, holding)
                    repeats = 3 if n < 5_000_000 else 1
                    theirs, baseline, _, _ = measure("polars", path, repeats)
                    ours, seconds, _, gb = measure("load", path, repeats)
                    assert ours == theirs
                    path.unlink()
                    work, against = f"{size} posts as {holding} in {name}", "Polars, same counts"
                    yield Row(work, seconds, against, baseline, speedup=0.8, gb=gb, most_gb=2)


if __name__ == "__main__":
    path = Path(sys.argv[2])
    count, as_dict = {"polars": with_polars, "load": with_load}[sys.argv[1]](path)
    began, cpu_began = time.perf_counter(), time.process_time()
    result = count()
    times = time.perf_counter() - began, time.process_time() - cpu_began
    path.with_suffix(".pickle").write_bytes(pickle.dumps((as_dict(result), *times)))
