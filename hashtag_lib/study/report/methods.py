"""methods.md: what this run did and found, as a paragraph for a paper, with its references."""

import re
from importlib.resources import files
from typing import Any

import jinja2

from ...findings import p_text
from ..results import Results


def methods(results: Results) -> str:
    """A sentence is written only where the run has the numbers for it."""
    numbers = {
        name: number
        for section in results.sections
        for found in section.outcome.findings
        for name, number in found["numbers"].items()
        if number["value"] is not None
    }
    environment = jinja2.Environment()
    environment.filters |= {"text": _as_text, "estimate": _estimate, "p": p_text, "n": _number}
    template = environment.from_string(files(__package__).joinpath("methods.md").read_text("utf-8"))
    text = template.render(
        window=results.window,
        source=results.window.source,
        chosen=results.parameters,
        versions=results.versions,
        estimates=numbers,
        values={name: number["value"] for name, number in numbers.items()},
    )
    # The template has a sentence to a line, and a rule between paragraphs.
    paragraphs = (" ".join(paragraph.split()) for paragraph in text.split("\n---\n"))
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _as_text(name: Any) -> str:
    """A user's words, which must not become Markdown, HTML or mathematics."""
    return re.sub(r"([\\`*_\[\]<>$&~^@])", r"\\\1", " ".join(str(name).split()))


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _estimate(number: dict[str, Any], digits: int = 2) -> str:
    notes = []
    if number.get("low") is not None and number.get("high") is not None:
        notes.append(f"95% interval {number['low']:z.{digits}f} to {number['high']:z.{digits}f}")
    if number.get("status", "ok") != "ok":
        notes.append(number["status"])
    return f"{number['value']:z.{digits}f}" + (f" ({'; '.join(notes)})" if notes else "")
