"""A conclusion, with the test and the caution that belong to it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Verdict = Literal["yes", "partly", "no", "unclear", "measured"]


@dataclass(frozen=True, repr=False)
class Finding:
    """One conclusion. The terminal, the notebook, the report and summary.json all show it whole.

    Parameters
    ----------
    question
        What was asked, in plain words. The report uses it as a heading.
    claim
        The answer, with its numbers.
    verdict
        The answer in a word, or "measured" where the question asks for a number.
    test
        What the claim was set against, and how that came out.
    caution
        What a reader must know before repeating the claim.
    numbers
        Estimates, numbers or words for summary.json and sweeps, by name.
    evidence
        The names of the figures and tables behind it, the main one first.
    topic
        A fixed name, by which the report finds and links it.

    Examples
    --------
    >>> Finding("Do sizes drift?", "They halve.", "yes", caution="There are only six periods.")
    They halve. There are only six periods.
    """

    question: str
    claim: str
    verdict: Verdict = "measured"
    test: str = ""
    caution: str = ""
    numbers: Mapping[str, Any] = field(default_factory=dict)
    evidence: tuple[str, ...] = ()
    topic: str = ""

    @property
    def text(self) -> str:
        """The claim, its test and its caution."""
        return " ".join(filter(None, (self.claim, self.test, self.caution)))

    def __repr__(self) -> str:
        return self.text


def p_text(p: float) -> str:
    """A p-value as a journal would print it, and never as zero."""
    if p < 0.001:
        return "p < 0.001"
    return f"p = {p:.3f}" if p < 0.1 else f"p = {p:.2f}"


def in_words(phrases: Iterable[str]) -> str:
    """A list as a sentence has it.

    >>> in_words(["rain", "snow", "hail"])
    'rain, snow and hail'
    """
    *first, last = phrases
    return f"{', '.join(first)} and {last}" if first else last
