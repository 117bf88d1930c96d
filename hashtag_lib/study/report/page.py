"""One page that reads offline: the answer, then each notebook's findings over their evidence."""

import re
from base64 import b64encode
from dataclasses import dataclass, field
from importlib.resources import files
from itertools import count

import jinja2

from ..parameters import changed
from ..results import Record, Results, Section
from .overview import Overview
from .terms import first_used

_OF_THE_PAPER = re.compile(r"(?:After )?(Fig\.|Table) (\w+) of the paper[.:]\s*")


@dataclass
class Exhibit:
    """A figure or table, with its number on this page and the findings that rest on it."""

    record: Record
    image: str
    label: str = ""
    supports: list[Record] = field(default_factory=list)

    @property
    def anchor(self) -> str:
        return self.label.lower().replace(" ", "-")

    @property
    def in_the_paper(self) -> str:
        found = _OF_THE_PAPER.match(self.record["text"])
        return f"{found[1]} {found[2]}" if found else ""

    @property
    def caption(self) -> str:
        return _OF_THE_PAPER.sub("", self.record["text"], count=1)


@dataclass
class Part:
    """One notebook's share of the page. Only its `main` figure is unfolded."""

    section: Section
    findings: list[Record]
    main: list[Exhibit]
    folded: list[Exhibit]
    terms: dict[str, str] = field(default_factory=dict)


def page(results: Results, overview: Overview) -> str:
    parts = [_part(section) for section in results.sections]
    # The figure of the tail goes with the answer.
    lead = []
    for part in parts:
        if any(found["topic"] == "tail" for found in part.findings[:1]):
            lead, part.main = part.main, []
            break
    exhibits = lead + [exhibit for part in parts for exhibit in part.main + part.folded]
    numbers = {"figure": count(1), "table": count(1)}
    for exhibit in exhibits:
        kind = exhibit.record["kind"]
        exhibit.label = f"{kind.capitalize()} {next(numbers[kind])}"

    opening = [found["text"] for found in overview.answers] + [e.caption for e in lead]
    opening_terms, *terms = first_used([" ".join(opening), *map(_all_text, parts)])
    for part, defined in zip(parts, terms, strict=True):
        part.terms = defined

    text = files(__package__).joinpath("page.html").read_text("utf-8")
    template = jinja2.Template(text, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return template.render(
        source=results.window.source,
        overview=overview,
        anchors={found["text"]: found["anchor"] for part in parts for found in part.findings},
        lead=lead,
        opening_terms=opening_terms,
        parts=parts,
        facts=_facts(results),
    )


def _part(section: Section) -> Part:
    outcome, exhibits = section.outcome, {}
    for record in outcome.records:
        if record["kind"] in ("figure", "table"):
            image = outcome.files.get(f"figures/{record['name']}.png", b"")
            exhibits[record["kind"], record["name"]] = Exhibit(record, b64encode(image).decode())
    findings: list[Record] = []
    for number, found in enumerate(outcome.findings, 1):
        cited = [e for name in found["evidence"] for key, e in exhibits.items() if key[1] == name]
        findings.append(found | {"anchor": f"{section.name}-{number}", "exhibits": cited})
        for exhibit in cited:
            exhibit.supports.append(findings[-1])
    headline = findings[0]["exhibits"] if findings else []
    main = [exhibit for exhibit in headline if exhibit.record["kind"] == "figure"][:1]
    folded = [e for e in exhibits.values() if not any(e is shown for shown in main)]
    return Part(section, findings, main, folded)


def _all_text(part: Part) -> str:
    texts = [f"{found['question']} {found['text']}" for found in part.findings]
    texts += [f"{e.caption} {e.record.get('html', '')}" for e in part.main + part.folded]
    return " ".join(texts)


def _facts(results: Results) -> dict[str, object]:
    own = {
        f"{name} in {section.name}": value
        for section in results.sections
        for name, value in section.parameters.items()
    }
    checksum = {"Input checksum": results.window.source.checksum}
    return checksum | changed(results.parameters) | own | dict(results.versions)
