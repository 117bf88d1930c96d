"""What a finished study shows: a page, a paragraph of methods, and lines for the terminal."""

from ..results import Results
from .methods import methods
from .overview import Overview
from .page import page


def report(results: Results) -> tuple[dict[str, bytes], list[str]]:
    """The files that present a study, by their paths, and the lines for the terminal."""
    overview = Overview.of(results)
    files = {"report.html": page(results, overview), "methods.md": methods(results)}
    return {name: text.encode() for name, text in files.items()}, overview.lines()
