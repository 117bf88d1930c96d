"""One page that reads offline: findings first, then figures and tables."""

from base64 import b64encode
from importlib.resources import files

import jinja2

from .parameters import changed
from .results import Results, Section


def report(results: Results) -> tuple[dict[str, bytes], list[str]]:
    """The files that present a study, by their paths, and the lines for the terminal."""
    window, sections = results.window, results.sections
    source = window.source
    own = {f"{k} in {part.name}": v for part in sections for k, v in part.parameters.items()}
    facts = {"Input checksum": source.checksum, **changed(results.parameters), **own}
    reading = source.reading.lines() if getattr(source, "reading", None) else []
    text = files(__package__).joinpath("report.html").read_text("utf-8")
    template = jinja2.Template(text, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    page = template.render(
        source=source,
        opening=[repr(window), *reading, *source.notes],
        sections=sections,
        facts={**facts, **results.versions},
        trouble=_trouble,
        image=_image,
    )
    return {"report.html": page.encode()}, list(filter(None, map(_headline, sections)))


def _trouble(section: Section) -> str:
    opening = {"done": "", "stopped": "Stopped early: ", "failed": "Failed: "}
    return opening[section.outcome.status] + section.outcome.message


def _headline(section: Section) -> str:
    outcome = section.outcome
    lines = [_trouble(section), *outcome.texts("finding"), *outcome.texts("skipped")]
    return next((f"{section.name[:2]}  {line}" for line in lines if line), "")


def _image(section: Section, name: str) -> str:
    return b64encode(section.outcome.files[f"figures/{name}.png"]).decode()
