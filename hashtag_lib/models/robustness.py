"""The study's headline numbers under other reasonable choices."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from .._arrays import Floats
from .._seeds import Seed, whole_seed
from ..errors import InputError
from ..findings import change as words
from ..panel import Panel
from ..stats.change import Pair
from ..stats.exponents import bend_start, exponent_sums, knee_of, tail_series, tail_start
from ..stats.growth import sigma
from ..stats.largest import bend_until, largest, leave_out
from ..stats.population import POPULATIONS, choose, normalised, ratio_of_volumes
from ..stats.resampling import Estimate
from ..stats.trend import shifted
from ..status import Status
from .moments import root_estimate

# As shares of the window's length.
SHIFTS = (-0.2, 0.2)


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
        return f"{self.population} normalised" if self.normalise else self.population


@dataclass(frozen=True, eq=False)
class Robustness:
    """Estimates `found` by choice and then by measure, and the reason for each choice `refused`.

    The first choice is the study's own.
    """

    found: dict[str, dict[str, Estimate]]
    refused: dict[str, str]

    @property
    def table(self) -> pd.DataFrame:
        """A row per choice: each measure with its 95% interval, and those that are unreliable."""
        rows = {}
        for choice, found in self.found.items():
            row: dict[str, object] = {}
            for name, e in found.items():
                row |= {name: e.value, f"{name}_low": e.low, f"{name}_high": e.high}
            row["unreliable"] = ", ".join(name for name, e in found.items() if not e.reliable)
            rows[choice] = row
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("choice")

    @property
    def conclusions(self) -> pd.DataFrame:
        """A row per measure: its claim, whether that survives, and the choices that upset it."""
        return words.conclusions(self)

    @property
    def verdict(self) -> str:
        return words.other_choices(self).text

    def __repr__(self) -> str:
        return self.verdict


def robustness(
    whole: Panel,
    window: Panel | None = None,
    sides: tuple[Panel, Panel] | None = None,
    population: str = "persistent",
    normalise: bool = False,
    *,
    xmin: float | None = None,
    seed: Seed = 0,
) -> Robustness:
    """Measure the tail exponent, the bend, σ and the tail's root of Eq. 14 under other choices.

    The choices are each population, the other setting of `normalise`, leaving out the ten largest
    series, and moving the window either way. The tail's start and the knee move with its volume.

    Parameters
    ----------
    whole, window
        The input and the study's window of it, both as counted.
    sides
        Two panels, to add the change between them on a common scale.
    population, normalise, xmin
        The study's own choices.

    Examples
    --------
    >>> zipf = np.outer(1000.5 / np.arange(1, 1001), np.ones(5))
    >>> robustness(Panel.from_matrix(zipf)).conclusions.loc["tail exponent", "verdict"]
    'survives'
    """
    window, seed = window or whole.default_window(), whole_seed(seed)
    own = Choice(population, normalise)
    choices = [own, *(Choice(name, normalise) for name in POPULATIONS if name != population)]
    choices += [Choice(population, not normalise), replace(own, without_largest=True)]
    choices += [replace(own, shift=share) for share in SHIFTS]

    def counted(panel: Panel, choice: Choice) -> tuple[Panel, Panel]:
        """The population, and the series behind the tail exponent, as a study would take them."""
        panel = normalised(panel) if choice.normalise else panel
        kept = choose(panel, choice.population, whole)
        return kept, tail_series(kept, panel, xmin)

    kept, tail = counted(window, own)
    first = bend_start(kept, xmin)
    marks = np.array([tail_start(tail, xmin), first, knee_of(kept, first)])
    pair = Pair.on_common_scale(*sides, seed) if sides else None

    found, refused = {}, {}
    for choice in choices:
        try:
            moved = shifted(whole, window, choice.shift)
            kept, tail = counted(moved, choice)
        except InputError as error:
            refused[choice.label] = str(error)
            continue
        volume = ratio_of_volumes(window, moved) if choice.shift else 1
        found[choice.label] = _headlines(kept, tail, choice, marks * volume, seed)
        if pair:
            found[choice.label]["change"] = _change(pair, choice, xmin, seed)
    return Robustness(found, refused)


def _headlines(
    kept: Panel, tail: Panel, choice: Choice, marks: Floats, seed: int
) -> dict[str, Estimate]:
    """`marks` are the tail's start, the size from which the bend is measured, and its knee."""
    start, first, knee = marks.clip(kept.floor)
    end = tail_end = np.inf
    if choice.without_largest:
        kept, end = leave_out(kept, largest(kept, start), knee)
        tail, tail_end = leave_out(tail, largest(tail, start), knee)
    return {
        "tail exponent": exponent_sums(tail, start, tail_end).estimate(seed),
        "bend": bend_until(kept, first, knee, end, seed),
        "σ": sigma(kept.steps, seed),
        "top root": root_estimate(kept.steps.where(kept.steps.before >= start), seed),
    }


def _shortened(side: Panel, shift: float) -> Panel:
    """A side has no periods beyond its ends, so moving it drops some from one end."""
    length = len(side.periods)
    move = round(shift * length)
    return side.between(max(move, 0), length + min(move, 0)) if move else side


def _change(pair: Pair, choice: Choice, xmin: float | None, seed: int) -> Estimate:
    try:
        before, after = (_shortened(side, choice.shift) for side in pair)
        pair = replace(pair, before=before, after=after).among(choice.population)
        start, end = max(xmin or pair.start(), before.floor), np.inf
        if choice.without_largest:
            names = largest(pair.before, start).union(largest(pair.after, start))
            before, first_end = leave_out(pair.before, names, knee_of(pair.before, start))
            after, second_end = leave_out(pair.after, names, knee_of(pair.after, start))
            pair = replace(pair, before=before, after=after).among("all")
            end = min(first_end, second_end)
    except InputError:
        return Estimate.none(Status.NO_OBSERVATIONS)
    return pair.tail_change(start, seed, end).change
