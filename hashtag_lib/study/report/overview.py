"""The study's answer, as the report's first screen and the terminal both give it."""

from dataclasses import dataclass

from ..results import Record, Results, Section

# The findings that make the answer, by topic, and what a caution calls each.
TOPICS = {"data": "The data", "tail": "The exponent", "model": "The model", "change": "The change"}
SYNTHETIC = "These data are synthetic. Where they agree with the paper, that is calibration."


@dataclass(frozen=True)
class Overview:
    answers: list[Record]
    cautions: list[str]
    # The headlines of notebooks that were run to be read, and have no part in the answer.
    others: list[Record]

    @classmethod
    def of(cls, results: Results) -> Overview:
        findings = [found for section in results.sections for found in section.outcome.findings]
        by_topic = {found["topic"]: found for found in reversed(findings)}
        answers = [by_topic[topic] for topic in TOPICS if topic in by_topic]
        cautions = [SYNTHETIC] if results.window.source.synthetic else []
        cautions += [f"{TOPICS[f['topic']]}: {f['caution']}" for f in answers if f["caution"]]
        verdicts = {topic: found["verdict"] for topic, found in by_topic.items()}
        if verdicts.get("fit") == "no" and verdicts.get("model") in ("yes", "partly"):
            cautions.append(f"The long run: {by_topic['fit']['claim']}")
        answered = {"tail", "model"} <= by_topic.keys()
        cautions += filter(None, (_trouble(section, answered) for section in results.sections))

        fresh = [section for section in results.sections if not section.kept]
        whole_study = len(fresh) == len(results.sections) and answered
        headlines = [found for section in fresh for found in section.outcome.findings[:1]]
        others = [] if whole_study else [found for found in headlines if found not in answers]
        return cls(answers, cautions, others)

    def lines(self) -> list[str]:
        lines = []
        for found in self.answers:
            lines += ["", heading(found), f"  {found['claim']} {found['test']}".rstrip()]
        for found in self.others:
            lines += ["", *filter(None, [heading(found)]), f"  {found['text']}"]
        if self.cautions:
            lines += ["", "Be careful of this:", *(f"  - {text}" for text in self.cautions)]
        return lines


def heading(found: Record) -> str:
    """A finding's question, and its answer in a word."""
    word = "" if found["verdict"] == "measured" else f" {found['verdict'].capitalize()}."
    return found["question"] + word


def _trouble(section: Section, answered: bool) -> str:
    """Why a notebook ended early or, if the answer lacks a part, why it left out a step."""
    outcome, name = section.outcome, f"Notebook {section.name[:2]}"
    if outcome.status != "done":
        return f"{name} {outcome.status}: {outcome.message}"
    reasons = outcome.texts("skipped")
    if answered or not reasons:
        return ""
    return f"{name} left out what the data cannot support: {reasons[0]}"
