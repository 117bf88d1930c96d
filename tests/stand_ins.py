"""Tiny notebooks and inputs, so that tests of running take a moment each."""

import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
from click.testing import CliRunner

from hashtag_lib.study.cli import commands
from hashtag_lib.study.outputs import LOCK

COMMAND = str(Path(sys.executable).with_name("hashtag-study"))
AWKWARD_TAGS = ["<script>", "=1+1", "$x^$", "it's", "东京奥运会", "007"]
QUICK = ("-p", "n_series", 200, "-p", "n_steps", 200, "-p", "runs", 3, "-p", "shuffles", 99)
OPENING = """\
# %% [markdown]
# # {title}

# %% tags=["parameters"]
data = "weibo-like"
{declared}

# %%
import hashtag_lib as hl

study = hl.Study(globals())

# %%
"""
TOTAL = 'study.finding("Summed.", total=study.panel.sizes.sum() + study.parameters.seed)'


def notebook(name, code=TOTAL, declared=""):
    path = Path("edited", f"{name}.py")
    path.parent.mkdir(exist_ok=True)
    path.write_text(OPENING.format(title=name, declared=declared) + code + "\n", "utf-8")


def counts(path="counts.csv", extra=0):
    """Tag i has the size 10 i + day on each of four days, so the total is 900."""
    rows = [
        (tag, f"2024-03-0{day}", 10 * i + day + extra)
        for i, tag in enumerate(AWKWARD_TAGS, 1)
        for day in (1, 2, 3, 4)
    ]
    pd.DataFrame(rows, columns=["tag", "date", "count"]).to_csv(path, index=False)


def call(*arguments):
    """In this process, so that all calls share its warm kernels."""
    return CliRunner().invoke(commands, [*map(str, arguments)], catch_exceptions=False)


def start(*arguments, **options):
    pipe = subprocess.PIPE
    return subprocess.Popen([COMMAND, *arguments], stdout=pipe, stderr=pipe, text=True, **options)


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file() and path.name != LOCK)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
