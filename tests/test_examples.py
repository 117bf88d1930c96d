"""The examples in the README and docs, run as written, in order, in an empty folder.

That is each Python block, and each hashtag-study command in a shell block. A comment on the line
before a block marks it <!-- needs: a public data set --> or <!-- not run: why -->. A text block
straight after it is what it prints, where ... stands for anything.
"""

import doctest
import re
import shlex
from typing import NamedTuple

import pytest

from hashtag_lib.study.catalogue import HOME
from tests.stand_ins import call

BLOCK = re.compile(
    r"(?:<!-- (needs|not run): ([^\n]*?) -->\n+)?^```(\w*)\n(.*?)^```(?:\s*^```text\n(.*?)^```)?",
    re.M | re.S,
)
COMMAND = re.compile(r"^(?:\.venv/bin/)?(hashtag-study .*)", re.M)
PAGES = [HOME / "README.md", *sorted(HOME.glob("docs/*.md"))]


class Example(NamedTuple):
    code: str  # as Python
    needs: list[str]
    shown: str


def examples(page):
    for mark, detail, language, code, shown in BLOCK.findall(page.read_text("utf-8")):
        if language == "sh":
            lines = COMMAND.findall(code.replace("\\\n", ""))
            code = "\n".join(f"command({line!r})" for line in lines)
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
def test_the_examples_run_and_print_what_the_page_shows(
    page, tmp_path, public, monkeypatch, capsys
):
    def command(line):
        result = call(*shlex.split(line, comments=True)[1:])
        assert result.exit_code == 0, result.output
        print(result.stdout)

    monkeypatch.chdir(tmp_path)
    names, skipped = {"command": command, "__name__": "__main__"}, None
    for example in examples(page):
        try:
            for name in example.needs:
                public(name)
        except pytest.skip.Exception as reason:
            skipped = reason
            continue
        exec(example.code, names)
        printed = capsys.readouterr().out
        assert prints_as_promised(example, printed), f"{example.code}\nprinted\n{printed}"
    if skipped:
        raise skipped


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    links = re.findall(r"\]\((?!\w+:)([^)#]+)", BLOCK.sub("", page.read_text("utf-8")))
    assert [link for link in links if not (page.parent / link).exists()] == []
