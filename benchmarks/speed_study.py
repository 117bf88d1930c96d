"""Whole commands, from a new process to their last file."""

import os
import subprocess
import sys
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import hashtag_lib as hl
from hashtag_lib.study.catalogue import HOME

from .harness import Row, baseline_simulation, best_of, run_process

COMMAND = str(Path(sys.executable).with_name("hashtag-study"))
POINTS = 4
LOOP = """for i in $(seq 0 $2); do
    "$0" -m papermill "$1" $i.ipynb -p seed $i -p out seed-$i || exit
done"""


def write_counts(path, more_series=1, more_periods=1):
    """The built-in counts, repeated under new names or dates, and redrawn around themselves."""
    panel, rng = hl.load("weibo-like"), np.random.default_rng(0)
    tags, days = panel.names[panel.series], panel.periods[panel.period]
    parts = (
        pd.DataFrame(
            {
                "tag": tags + f"/{copy}",
                "date": days + pd.Timedelta(days=month * len(panel.periods)),
                "count": 1 + rng.poisson(panel.sizes - 1),
            }
        )
        for copy, month in product(range(more_series), range(more_periods))
    )
    pd.concat(parts).to_parquet(path, index=False)


def rows():
    with TemporaryDirectory() as name:
        folder = Path(name)

        def timed(*arguments, **env):
            return run_process([COMMAND, *arguments], cwd=folder, env=os.environ | env)

        for work, command in {
            "`import hashtag_lib`": [sys.executable, "-c", "import hashtag_lib"],
            "`hashtag-study --help`": [COMMAND, "--help"],
        }.items():
            yield Row(work, best_of(lambda c=command: run_process(c)), "the limit", 1, speedup=1)

        # The cold run fills the empty caches that the warm ones then use.
        caches = {k: str(folder / k) for k in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "MPLCONFIGDIR")}
        seconds, gb = timed("run", **caches)
        yield Row("`run`, cold: nothing compiled or cached", seconds, gb=gb)
        warm, gb = timed("run", **caches)
        baseline = baseline_simulation()
        yield Row("`run`, warm", warm, "one baseline simulation", baseline, 3, gb, most_gb=1.5)

        write_counts(folder / "series.parquet", more_series=10)
        write_counts(folder / "periods.parquet", more_periods=10)
        whole = ("-p", "start", "2000-01-01", "-p", "end", "2100-01-01")
        for what in ("series", "periods"):
            seconds, gb = timed("run", f"{what}.parquet", *whole, **caches)
            work = f"`run`, ten times the {what}, all in the window"
            yield Row(work, seconds, "ten warm runs", 10 * warm, 1, gb, most_gb=3)

        (folder / "seeds.yml").write_text(f"notebooks: [06]\ngrid: {{seed: {[*range(POINTS)]}}}")
        seconds, gb = timed("sweep", "seeds.yml", **caches)
        shell = ["sh", "-c", LOOP, sys.executable, HOME / "notebooks/06_simulation.ipynb"]
        quiet = {"cwd": folder, "env": os.environ | caches, "stderr": subprocess.DEVNULL}
        peer = run_process([*shell, str(POINTS - 1)], **quiet)[0]
        work = f"`sweep`, {POINTS} points of notebook 06"
        yield Row(work, seconds, "a shell loop of papermill", peer, 1.5, gb)
        again = timed("sweep", "seeds.yml", **caches)[0]
        yield Row("The same `sweep` again, with nothing to do", again)
