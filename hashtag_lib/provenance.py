"""Where a panel came from, and what became of each row of its input."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from ._arrays import Flags
from .reading import Reading

_BY_PERIOD = ("outside the window", "in a missing period", "counted")


@dataclass(frozen=True)
class Source:
    """A panel's provenance, kept as `panel.source`.

    Attributes
    ----------
    title, credit, synthetic
        The input's name, whom to cite, and whether it was generated.
    checksum
        The input's SHA-256, for a named set or a study's stored panel.
    rows
        The number of rows "read", and then the number that met each fate.
    notes
        What was left out, cut or merged, in sentences.
    counted
        The rows that gave sizes, by the period's label.
    left_out
        Why each missing period is missing, by its label.
    reading
        What each file and column was taken to be.

    Examples
    --------
    >>> source = Source(rows={"read": 9, "counted": 9}, counted={"2023": 4, "2024": 5})
    >>> source.accounts(["2024"], np.array([False]))
    {'read': 9, 'outside the window': 4, 'in a missing period': 0, 'counted': 5}
    """

    title: str = "data"
    credit: str = ""
    synthetic: bool = False
    checksum: str = ""
    rows: dict[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    counted: dict[str, int] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    reading: Reading = field(default_factory=Reading)

    @property
    def label(self) -> str:
        """The title as it is shown, which says if the data are synthetic."""
        return f"{self.title} (synthetic)" if self.synthetic else self.title

    def accounts(self, labels: Iterable[str], missing: Flags) -> dict[str, int]:
        """`rows`, as it stands for a window of these periods."""
        if not self.counted:
            return dict(self.rows)
        inside = np.array([self.counted.get(label, 0) for label in labels])
        outside = sum(self.rows.get(fate, 0) for fate in _BY_PERIOD) - inside.sum()
        shares = map(int, (outside, inside[missing].sum(), inside[~missing].sum()))
        others = {fate: n for fate, n in self.rows.items() if fate not in _BY_PERIOD}
        return others | dict(zip(_BY_PERIOD, shares, strict=True))
