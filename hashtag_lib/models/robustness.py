"""The study's headline numbers under other reasonable choices, and which conclusions survive."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from .._parallel import thread_map
from ..errors import InputError
from ..intervals import Intervals
from ..panel import PAPER_PERIODS, Panel
from ..stats.change import Pair
from ..stats.exponents import bend, exponent_sums, knee_of, tail_start
from ..stats.growth import sigma
from ..stats.largest import direction, largest, leave_out
from ..stats.population import POPULATIONS, choose, normalised
from ..stats.resampling import Estimate
from ..stats.trend import shifted
from .moments import root_estimate

# A level survives if no choice moves it by more than this share of itself.
TOLERANCE = 0.1
# As shares of the window's length.
SHIFTS = (-0.2, 0.2)
LEVELS = {"tail exponent": "the tail exponent", "σ": "σ", "top root": "the top root of Eq. 14"}
# These are read by their sign, and survive if every choice reads the same.
SIGNS = {
    "bend": {
        1: "the tail's steepening",
        -1: "the tail's flattening",
        0: "the lack of a clear bend",
    },
    "change": {
        1: "the exponent's rise",
        -1: "the exponent's fall",
        0: "the lack of a clear change",
    },
}


@dataclass(frozen=True)
class Choice:
    population: str
    normalise: bool
    without_largest: bool = False
    shift: float = 0

    @property
    def label(self) -> str:
        if self.without_largest:
            return "without the largest"
        if self.shift:
            return f"window {'later' if self.shift > 0 else 'earlier'}"
        return self.population + " normalised" * self.normalise


@dataclass(frozen=True, eq=False)
class Robustness:
    """Estimates by choice and then by measure. The first choice is the study's own."""

    found: dict[str, dict[str, Estimate]]
    refused: dict[str, str]

    @property
    def estimates(self) -> pd.DataFrame:
        """A row per choice and measure, with every field of its estimate."""
        rows = {(c, m): vars(e) for c, row in self.found.items() for m, e in row.items()}
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis(["choice", "measure"])

    @property
    def table(self) -> pd.DataFrame:
        """A row per choice: each measure with its 95% interval, and those that are unreliable."""
        rows: dict[str, dict[str, object]] = {choice: {} for choice in self.found}
        for row, found in zip(rows.values(), self.found.values(), strict=True):
            for name, e in found.items():
                row |= {name: e.value, f"{name}_low": e.low, f"{name}_high": e.high}
            row["unreliable"] = ", ".join(m for m, e in found.items() if direction(e) is None)
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("choice")

    @property
    def conclusions(self) -> pd.DataFrame:
        """A row per measure: its claim, whether that survives, and the choices that upset it."""
        rows = {}
        for measure, own in next(iter(self.found.values())).items():
            found = {choice: row[measure] for choice, row in self.found.items()}
            sound = {choice: e for choice, e in found.items() if direction(e) is not None}
            claim, sign = LEVELS.get(measure, f"the {measure}"), direction(own)
            upset = []
            if sign is not None and measure in SIGNS:
                claim = SIGNS[measure][sign]
                upset = [choice for choice, e in sound.items() if direction(e) != sign]
            elif sign is not None:
                margin = TOLERANCE * abs(own.value)
                upset = [choice for choice, e in sound.items() if abs(e.value - own.value) > margin]
            judged = sign is not None and len(sound) > 1
            values = pd.Series([e.value for e in sound.values()], dtype=float)
            verdict = "fails" if upset else "survives" if judged else "not judged"
            rows[measure] = claim, verdict, values.min(), values.max(), len(sound), ", ".join(upset)
        columns = ["claim", "verdict", "lowest", "highest", "choices", "upset by"]
        return pd.DataFrame(list(rows.values()), pd.Index(rows, name="measure"), columns)

    @property
    def verdict(self) -> str:
        groups: dict[str, list[str]] = {"survives": [], "fails": [], "not judged": []}
        for row in self.conclusions.itertuples():
            span = f" ({row.lowest:.2f} to {row.highest:.2f})" * (row.verdict != "not judged")
            groups[row.verdict].append(f"{row.claim}{span}")
        openings = [
            "Other choices of population, scale and window confirm",
            "they upset",
            "there is too little data on",
        ]
        clauses = (
            f"{opening} {_listed(claims)}"
            for opening, claims in zip(openings, groups.values(), strict=True)
            if claims or opening == openings[0]
        )
        return "; ".join(clauses) + "."

    def __repr__(self) -> str:
        values = self.table[[*self.conclusions.index, "unreliable"]].round(3)
        return f"{values.to_string(na_rep='–')}\n\n{self.verdict}"


def robustness(
    whole: Panel,
    window: Panel | None = None,
    sides: tuple[Panel, Panel] | None = None,
    population: str = "persistent",
    normalise: bool = False,
    *,
    xmin: float | None = None,
    edges: Sequence[float] | None = None,
    seed: int = 0,
) -> Robustness:
    """Measure `window` of `whole` again under each choice, with the tail's start and knee fixed.

    The measures are the tail exponent, the bend, σ, the root of Eq. 14 in the top interval and,
    given `sides`, the change in the tail exponent between them. No panel is normalised beforehand.
    """
    window = window or whole.window(length=PAPER_PERIODS)
    own = Choice(population, normalise)
    choices = [own, *(Choice(name, flag) for flag in (False, True) for name in POPULATIONS)]
    choices += [replace(own, without_largest=True), *(replace(own, shift=s) for s in SHIFTS)]

    def counted(choice: Choice) -> Panel:
        panel = shifted(whole, window, choice.shift)
        return choose(normalised(panel) if choice.normalise else panel, choice.population, whole)

    kept = counted(own)
    start = tail_start(kept, xmin)
    knee, top = knee_of(kept, start), Intervals.fit(kept, edges).edges[-1]
    shared_start = Pair.align(*sides, population, normalise).tail_start(xmin) if sides else start

    def measure(choice: Choice) -> dict[str, Estimate] | str:
        try:
            panel, end = counted(choice), np.inf
        except InputError as error:
            return str(error)
        if choice.without_largest:
            panel, end = leave_out(panel, largest(panel, start), knee)
        steps = panel.steps
        row = {
            "tail exponent": exponent_sums(panel, start, end).estimate(seed),
            "bend": bend(panel, start, knee, seed, end),
            "σ": sigma(steps, seed),
            "top root": root_estimate(steps.where(steps.before >= top), seed),
        }
        return row | ({"change": _change(sides, choice, shared_start, seed)} if sides else {})

    distinct = list(dict.fromkeys(choices))
    rows = dict(
        zip((c.label for c in distinct), thread_map(measure, distinct, "Choices"), strict=True)
    )
    return Robustness(
        {label: row for label, row in rows.items() if isinstance(row, dict)},
        {label: row for label, row in rows.items() if isinstance(row, str)},
    )


def _change(sides: tuple[Panel, Panel], choice: Choice, xmin: float, seed: int) -> Estimate:
    try:
        before, after = (shifted(side, side, choice.shift) for side in sides)
        pair = Pair.align(before, after, choice.population, choice.normalise)
    except InputError:
        return Estimate.none("no series to compare")
    end = np.inf
    if choice.without_largest:
        names = largest(pair.before, xmin).union(largest(pair.after, xmin))
        left, ends = zip(*(leave_out(p, names, knee_of(p, xmin)) for p in pair), strict=True)
        pair, end = replace(pair, before=left[0], after=left[1]), min(ends)
    return pair.tail_change(xmin, seed, end).change


def _listed(claims: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(claims[:-1]), *claims[-1:]])) or "nothing"
