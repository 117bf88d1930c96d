"""From measurements to verdicts and sentences, a module for each notebook. Nothing is measured."""

from .record import Finding, Verdict, p_text

__all__ = ["Finding", "Verdict", "p_text"]
