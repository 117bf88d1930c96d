"""Notebook 07 on a long panel, and how the backtest's time grows with the periods."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from hashtag_lib.models.backtest import backtest
from tests.levels import counts

from .harness import Row, baseline_simulation, best_of, run_process

COMMAND = str(Path(sys.executable).with_name("hashtag-study"))


def rows():
    short, long = (counts(0, 400, n_periods, lasting=0.01) for n_periods in (100, 1000))
    seconds = best_of(lambda: backtest(short), 2)
    yield Row("`backtest`, six models, 400 series × 100 periods", seconds)
    work = "The same on 1,000 periods"
    yield Row(work, best_of(lambda: backtest(long), 1), "ten times that", 10 * seconds, speedup=1)

    with TemporaryDirectory() as folder:
        cells = long.counts.rename_axis(index="tag", columns="period").stack().rename("count")
        cells.to_csv(Path(folder, "long.csv"))
        whole = "-p", "start", "0", "-p", "end", "999"
        seconds, gb = run_process([COMMAND, "run", "long.csv", "--only", "07", *whole], cwd=folder)
    baseline = "baseline simulation", baseline_simulation()
    yield Row("Notebook 07 on 400 series × 1,000 periods", seconds, *baseline, 2, gb)
