"""Everything that a finished study knows, from which its report is made."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from ..panel import Panel

Record = dict[str, Any]
Ending = Literal["done", "stopped", "failed"]
FINDING_PARTS = ("question", "claim", "verdict", "test", "caution", "evidence", "topic")


@dataclass(frozen=True)
class Outcome:
    """What came of one notebook.

    It is "stopped" by data that cannot support it at all, and "failed" by anything else.

    `records` is what it showed, in order. Each has a `kind` and a `text`. A "finding" also has the
    fields of a `Finding`; a "figure" or "illustration" has `name` and `width`; a "table" has `name`
    and `html`. A "skipped" step's text is the reason, and a "remark" is for the notebook alone.
    """

    status: Ending
    message: str = ""
    records: list[Record] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)  # by their paths in the results

    def texts(self, kind: str) -> list[str]:
        return list(dict.fromkeys(r["text"] for r in self.records if r["kind"] == kind))

    @property
    def findings(self) -> list[Record]:
        return [record for record in self.records if record["kind"] == "finding"]

    def summary(self) -> dict[str, Any]:
        """The notebook's entry in summary.json."""
        return {
            "status": self.status,
            "message": self.message,
            "findings": self.texts("finding"),
            "records": [
                {part: found[part] for part in FINDING_PARTS}
                | {"numbers": sorted(found["numbers"])}
                for found in self.findings
            ],
            "skipped": self.texts("skipped"),
            "numbers": {k: v for found in self.findings for k, v in found["numbers"].items()},
        }


@dataclass(frozen=True)
class Section:
    """One notebook's part of a study."""

    name: str  # such as "04_growth"
    title: str
    outcome: Outcome
    parameters: Mapping[str, Any]  # those in which it differs from the study as a whole
    kept: bool = False  # from an earlier run, and not run again


@dataclass(frozen=True)
class Results:
    window: Panel  # every series in the study's periods; its source has the reading and the notes
    parameters: Mapping[str, Any]  # all of them, fit to be passed on
    versions: Mapping[str, str]
    sections: list[Section]


def records_in(notebook: Any) -> list[Record]:
    """What an executed notebook showed through its Study, in order."""
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    records = []
    for at, output in enumerate(outputs):
        if record := output.get("metadata", {}).get("study"):
            # A caption follows its table.
            table = {"html": outputs[at - 1].data["text/html"]} if record.kind == "table" else {}
            records.append({**record, **table})
    return records
