"""`weibo-like`: synthetic posts, calibrated to the paper's figures by a mechanism not its model."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from .._arrays import Ints
from ..panel import PAPER_PERIODS, Panel
from .cache import remembered
from .options import ReadOptions
from .reader import read_files

NAME = "weibo-like"
FIRST_DAY = np.datetime64("2021-07-21")  # a Wednesday
TAGS = 70_000
USERS = 300_000
LEADERS = {4: "sports", 5: "stocks", 6: "summer games"}  # by rank: steady, weekly, an event

COLUMNS = pa.schema({"id": "int64", "time": pa.timestamp("s"), "user": "int64", "text": "string"})
OPENINGS = ["", "今天 ", "【快讯】", "转发//@小林:", "刚看到\n", "https://example.com/a#top "]
ENDINGS = ["", " 真不错", "，你怎么看？", " [笑cry]", " http://t.cn/A6x", " 第#1名"]


def read(options: ReadOptions, seed: int = 0) -> Panel:
    """Generate the posts and count them like anyone else's, or recall the result.

    >>> read(ReadOptions(), seed=0).n_series
    60197
    """
    # The options cleared here apply after counting, so one remembered panel serves them all.
    options = replace(options, start=None, end=None, exclude=(), keep=(), floor=None)
    return remembered(NAME, (seed, options), lambda: counted(planted_counts(seed), options, seed))


def counted(counts: Ints, options: ReadOptions, seed: int = 0) -> Panel:
    """The panel that comes of reading `posts(counts)`."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "posts.parquet")
        with pq.ParquetWriter(path, COLUMNS, use_dictionary=False, compression=None) as file:
            for table in posts(counts, seed):
                file.write_table(table)
        panel = read_files([path], replace(options, platform=options.platform or "weibo"))
    source = replace(
        panel.source,
        title=NAME,
        credit=f"Synthetic, from seed {seed}. Its likeness to the paper's data is calibration.",
        synthetic=True,
        checksum=hashlib.sha256(counts.astype("<i8").tobytes()).hexdigest(),
    )
    return replace(panel, source=source)


def tag_names(n_tags: int) -> list[str]:
    return [LEADERS.get(rank, f"topic {rank}") for rank in range(1, n_tags + 1)]


def planted_counts(seed: int = 0, n_tags: int = TAGS) -> Ints:
    """Uses of each tag, in order of rank, on each day: Poisson draws around a latent popularity.

    What sets the tail (the levels, and which tags have cycles and events) is the same for every
    seed, so that the calibration holds for all of them.
    """
    random = _random(seed, 0)
    rank = np.arange(1, n_tags + 1)
    level = (9_700 / (rank + 0.5) ** 0.942 + 6) / (1 + (rank / 5880) ** 2.65)
    steady, weekly, eventful = (rank % 7 == kind for kind in (4, 5, 6))
    fickleness = 0.92 * level / (level + 17) * np.where(steady | weekly | eventful, 0.6, 1)
    memory = np.where(steady | weekly, 0, 0.5)
    peak, width = random.uniform(4, 24, n_tags), random.uniform(2, 5, n_tags)
    mood, burst, days = np.zeros(n_tags), np.zeros(n_tags), []
    for day in range(-8, PAPER_PERIODS):  # the first eight days forget the start
        # Attention builds slowly and collapses at once, and the more so for large tags.
        mood = memory * mood + fickleness * (1 - random.standard_exponential(n_tags))
        # A burst grows far more slowly than the level, so it matters most to small tags.
        news = (random.random_sample(n_tags) < 0.04) * np.minimum(random.pareto(1.6, n_tags), 100)
        burst = 0.2 * burst + 4 * level**0.3 * news
        cycle = (
            1 if np.is_busday(FIRST_DAY + np.timedelta64(day, "D")) else np.where(weekly, 0.3, 1)
        )
        event = 1 + 3 * eventful * np.exp(-0.5 * ((day - peak) / width) ** 2)
        days.append(random.poisson(level * np.exp(mood) * cycle * event + burst))
    return np.column_stack(days[-PAPER_PERIODS:])


def posts(counts: Ints, seed: int = 0) -> Iterator[pa.Table]:
    """Day by day, posts whose text holds exactly `counts`, with the flaws of a real collection."""
    random = _random(seed, 1)
    spellings = [f"#{name}#" for name in tag_names(len(counts))]
    spellings = pa.array([*spellings, *map(str.title, spellings), ""])
    return (_one_day(random, day, uses, spellings) for day, uses in enumerate(counts.T))


def _one_day(random: np.random.RandomState, day: int, uses: Ints, spellings: pa.Array) -> pa.Table:
    tags = np.repeat(np.arange(len(uses)), uses)
    named = np.flatnonzero(np.isin(tags + 1, list(LEADERS)))
    tags[named[::5]] += len(uses)  # capitalised
    # Dealt like cards into enough hands that no post gets the same tag twice.
    tagged = max(-(-len(tags) // 3), int(uses.max()))
    untagged, undated, pinned = tagged // 10, tagged // 1000, tagged // 2000
    blank = len(spellings) - 1
    hands = np.pad(tags, (0, 3 * tagged - len(tags)), constant_values=blank).reshape(3, -1)
    strays = hands[:, : undated + pinned]
    hands = np.hstack([strays, hands, np.full((3, untagged), blank)])
    size = hands.shape[1]

    opening, ending = (pc.take(s, random.randint(len(s), size=size)) for s in (OPENINGS, ENDINGS))
    text = pc.binary_join_element_wise(opening, *map(spellings.take, hands), ending, "")
    time = (
        FIRST_DAY
        + np.timedelta64(day, "D")
        + random.randint(86_400, size=size).astype("timedelta64[s]")
    )
    time[:pinned] -= np.timedelta64(400, "D")
    time[pinned : pinned + undated] = np.datetime64("NaT", "s")
    ids, users = (day << 32) + np.arange(size), random.randint(USERS, size=size)
    table = pa.table([ids, time, users, text], schema=COLUMNS)
    return pa.concat_tables([table, table.slice(size // 2, size // 50)])  # fetched twice


def _random(seed: int, stream: int) -> np.random.RandomState:
    # NumPy promises the same draws in every release for RandomState, but not for Generator.
    return np.random.RandomState(np.random.PCG64([seed, stream]))
