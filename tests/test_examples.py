"""The examples in the README and docs, run as written, in order, in an empty folder.

That is each Python block, and each hashtag-study command in a shell block. A comment on the line
before a block marks it <!-- needs: a public data set --> or <!-- not run: why -->. A text block
straight after it is what it prints, where ... stands for anything.
"""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from hashtag_lib.study.catalogue import HOME

BLOCK = re.compile(
    r"(?:<!-- (needs|not run): ([^\n]*?) -->\n+)?^```(\w*)\n(.*?)^```(?:\s*^```text\n(.*?)^```)?",
    re.M | re.S,
)
COMMAND = re.compile(r"^(?:\.venv/bin/)?(hashtag-study .*)", re.M)
PAGES = [HOME / "README.md", *sorted(HOME.glob("docs/*.md"))]
NEXT = "<next example>"


class Example(NamedTuple):
    code: str  # as Python
    needs: list[str]
    shown: str


def examples(page):
    for mark, detail, language, code, shown in BLOCK.findall(page.read_text("utf-8")):
        if language == "sh":
            lines = COMMAND.findall(code.replace("\\\n", ""))
            code = "\n".join(f"subprocess.run({line!r}, shell=True, check=True)" for line in lines)
        if language in ("python", "sh") and code and mark != "not run":
            yield Example(code, re.findall(r"[\w-]+", detail.replace(" and ", " ")), shown)


def prints_as_promised(example, printed):
    if example.shown:
        free = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        return doctest.OutputChecker().check_output(example.shown, printed, free)
    nothing = not printed.strip() or re.search(r"Empty DataFrame|Series\(\[\]", printed)
    return not ("print(" in example.code and nothing)


@pytest.mark.parametrize(
    ("shown", "printed", "passes"),
    [
        ("α 1.10 ...", "α  1.10 (1.0 to 1.2)", True),
        ("α 1.10 ...", "α 1.20 (1.1 to 1.3)", False),
        ("", "Empty DataFrame\nColumns: [value]", False),
        ("", "\n", False),
    ],
)
def test_a_wrong_or_empty_output_is_noticed(shown, printed, passes):
    assert prints_as_promised(Example("print(x)", [], shown), printed) == passes


@pytest.mark.parametrize("page", [p for p in PAGES if any(examples(p))], ids=lambda p: p.name)
def test_the_examples_run_and_print_what_the_page_shows(page, tmp_path, public):
    chosen, skipped = [], None
    for example in examples(page):
        try:
            for name in example.needs:
                public(name)
            chosen.append(example)
        except pytest.skip.Exception as reason:
            skipped = reason
    script = ["import subprocess", *(f"print({NEXT!r})\n{example.code}" for example in chosen)]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    result = subprocess.run(
        [sys.executable, "-u", "-c", "\n".join(script)],
        cwd=tmp_path,
        env=os.environ | {"PATH": path, "MPLBACKEND": "agg", "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    for example, printed in zip(chosen, result.stdout.split(f"{NEXT}\n")[1:], strict=True):
        assert prints_as_promised(example, printed), f"{example.code}\nprinted\n{printed}"
    if skipped:
        raise skipped


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    links = re.findall(r"\]\((?!\w+:)([^)#]+)", BLOCK.sub("", page.read_text("utf-8")))
    assert [link for link in links if not (page.parent / link).exists()] == []
