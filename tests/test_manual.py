"""The manual names only what exists, and what it calls public is documented."""

import inspect
import pkgutil
import re
from pathlib import Path

import pytest

import hashtag_lib as hl

HOME = Path(__file__).parents[1]
PAGES = [HOME / "README.md", HOME / "CHANGELOG.md", *sorted(HOME.glob("docs/*.md"))]
CODE = re.compile(r"`([\w.]+)`")


def table_rows(page, heading):
    section = (HOME / "docs" / page).read_text("utf-8").split(f"## {heading}\n")[1].split("## ")[0]
    return [line for line in section.splitlines() if line.startswith("|")][2:]


def public_names():
    for row in table_rows("library.md", "Public names"):
        module, *names = CODE.findall(row)
        yield from (f"{module}.{name}" for name in names)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_function_in_the_map_of_the_paper_exists():
    names = CODE.findall(" ".join(table_rows("method.md", "Where each part of the paper is")))
    assert len(names) > 20
    for name in names:
        assert pkgutil.resolve_name(f"hashtag_lib.{name}")


def test_every_file_in_the_order_of_reading_exists_and_is_in_the_readme():
    files = re.findall(r"^ +(\S+\.py) ", hl.__doc__, re.M)
    readme = CODE.findall((HOME / "README.md").read_text("utf-8"))
    assert len(files) == 13
    for file in files:
        assert (HOME / "hashtag_lib" / file).is_file()
        assert Path(file).stem in readme


def test_every_top_level_name_is_listed():
    assert {f"hashtag_lib.{name}" for name in hl.__all__} <= set(public_names())


@pytest.mark.parametrize("name", list(public_names()))
def test_a_public_name_resolves_and_has_an_example(name):
    found = pkgutil.resolve_name(name)
    if found is not hl.PAPER_EDGES:
        parts = [found, getattr(found, "of", found)]  # a class may show its use where it is built
        assert any(">>>" in (inspect.getdoc(part) or "") for part in parts)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_headings(page):
    links = re.findall(r"\]\(([\w./-]*)#([^)]+)\)", page.read_text("utf-8"))
    targets = [(page.parent / file if file else page, anchor) for file, anchor in links]
    assert [(file.name, anchor) for file, anchor in targets if anchor not in anchors(file)] == []
