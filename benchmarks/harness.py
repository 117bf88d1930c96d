"""Timing, memory, and the baseline simulation that other work is measured against."""

import contextlib
import subprocess
import time
from dataclasses import dataclass

import numpy as np
import psutil

GB = 1e9


@dataclass(frozen=True)
class Row:
    """One line of the results. `speedup` and `most_gb` are targets, where there are any."""

    HEADER = "| Work | Time | Memory | Against | Ratio | Target |\n|---|--:|--:|---|--:|---|"

    work: str
    seconds: float
    against: str = ""
    against_seconds: float | None = None
    speedup: float | None = None
    gb: float | None = None
    most_gb: float | None = None

    @property
    def met(self) -> bool:
        fast = self.speedup is None or self.against_seconds / self.seconds >= self.speedup
        return fast and (self.most_gb is None or self.gb <= self.most_gb)

    def __str__(self):
        against = ratio = ""
        if self.against_seconds:
            against = f"{self.against}: {self.against_seconds:.3g} s"
            ratio = f"{self.against_seconds / self.seconds:,.1f}×"
        memory = f"{self.gb:.2f} GB" if self.gb else ""
        targets = [f"{self.speedup:.3g}×"] if self.speedup else []
        targets += [f"{self.most_gb:g} GB"] if self.most_gb else []
        target = f"{', '.join(targets)}: {'met' if self.met else 'MISSED'}" if targets else ""
        return f"| {self.work} | {self.seconds:.3g} s | {memory} | {against} | {ratio} | {target} |"


def best_of(work, repeats=3):
    """The shortest time of `repeats` calls, in seconds."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


def run_process(command, **options):
    """Seconds taken by a command, and the peak GB resident in it and its children together."""
    began, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, **options)
    while True:
        with contextlib.suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        with contextlib.suppress(psutil.TimeoutExpired):
            code = process.wait(0.05)
            break
    if code:
        raise subprocess.CalledProcessError(code, command)
    return time.perf_counter() - began, peak / GB


def baseline_simulation():
    """Seconds for 5,805 series by 200,000 steps, with a NumPy mask and draw per interval.

    A machine's speed drifts, so call this beside the work that it is compared with.
    """
    import hashtag_lib as hl

    kept = hl.load("weibo-like").persistent()
    intervals = hl.Intervals.fit(kept, hl.PAPER_EDGES)
    pools = intervals.pools(kept.steps)
    rng = np.random.default_rng(0)

    def simulate():
        x, b = rng.integers(1, 100_001, 5805).astype(float), np.empty(5805)
        for _ in range(200_000):
            for (low, high), pool in zip(intervals.bounds, pools, strict=True):
                inside = (x >= low) & (x < high)
                b[inside] = rng.choice(pool, inside.sum())
            x = np.floor(b * x)
            fallen = x < 1
            x[fallen] = np.maximum(1, rng.poisson(3, fallen.sum()))

    return best_of(simulate, repeats=1)


def show(table):
    """Print a DataFrame as a Markdown table."""
    flat = table.reset_index(names=[name or "" for name in table.index.names])
    rule = ["---"] * table.index.nlevels + ["--:"] * table.shape[1]
    for row in [flat.columns, rule, *flat.itertuples(index=False)]:
        print(f"| {' | '.join(map(str, row))} |")
    print(flush=True)


def show_sections(sections, names):
    """Show the table of each function that is named, or of all, under its docstring."""
    for section in sections:
        if not names or section.__name__ in names:
            print(f"{section.__doc__}:\n")
            show(section())
