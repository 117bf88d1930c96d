"""Notebook 08: did the exponent change, and do the findings survive other choices?"""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ..status import Status
from .record import Finding, Verdict, in_words, p_text
lazy from ..models.robustness import Robustness
lazy from ..panel import Panel
lazy from ..stats.change import Change
lazy from ..stats.largest import Trace
lazy from ..stats.resampling import Estimate
lazy from ..stats.trend import History

POPULATIONS = {
    "all": "series",
    "persistent": "series present in every period",
    "cohort": "series present in every period of both",
}
CHOICES = {
    "all": "counting all series",
    "persistent": "counting only the ever-present series, as they are",
    "cohort": "counting only the series present throughout the input",
    "without the largest": "leaving out the ten largest series",
    "window earlier": "an earlier window",
    "window later": "a later window",
}
# A choice may move a level by this share of itself without upsetting it.
TOLERANCE = 0.1
SUBJECTS = {
    "tail exponent": "the tail exponent",
    "σ": "the spread of growth rates",
    "top root": "the exponent that growth rates imply",
    "bend": "the tail's bend",
    "change": "the change in the exponent",
}
# These are read by their sign.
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


def direction(found: Estimate) -> int | None:
    """1 or −1 where the interval lies above or below zero, 0 where it holds it, None if unsound."""
    if not found.reliable:
        return None
    return int(found.low > 1e-9) - int(found.high < -1e-9)


def detectable(found: Estimate, tests: int = 1) -> float:
    """The change that would be found four times in five, at 5% over this many tests."""
    error = (found.high - found.value) / ndtri(0.975)
    return float(error * (ndtri(1 - 0.025 / tests) + ndtri(0.8)))


def side_names(first: Panel, second: Panel) -> tuple[str, str]:
    """Each side by what sets it apart: its input, its periods or both."""
    titles = first.source.label, second.source.label
    if titles[0] != titles[1]:
        if first.span == second.span:
            return titles[0], titles[1]
        return f"{titles[0]}, {_span(first)}", f"{titles[1]}, {_span(second)}"
    if first.span != second.span:
        return _span(first), _span(second)
    return "the first side", "the second side"


def _span(panel: Panel) -> str:
    dated = panel.periods.dtype.kind == "M" or panel.step == "year"
    return panel.span if dated else f"periods {panel.span}"


def comparison(change: Change, topic: str = "") -> Finding:
    """Does the tail exponent differ between two windows or groups?"""
    pair, tail, sign = change.pair, change.tail, direction(change.tail)
    first, second = side_names(*pair)
    volume = f"The second has {_ratio(change.volume_ratio)} times the volume of the first"
    finding = Finding(
        "Does the tail clearly differ between the two sides?",
        f"The tails of {first} and of {second} cannot be compared: {tail.status}. {volume}.",
        "unclear",
        numbers={"change_in_alpha": tail, "volume_ratio": change.volume_ratio},
        evidence=("change",),
        topic=topic,
    )
    if np.isnan(tail.value):
        return finding

    before, after = change.table.iloc[0][["before", "after"]]
    rank = round(change.rank, -1 if change.rank > 50 else 0)
    among = f"Among the {rank:,.0f} or so largest {POPULATIONS[pair.population]}"
    test = f"{volume} (the size of large series, rank for rank), and that was divided out."
    if not pair.scaled:
        among = f"From a size of {change.xmin:g}"
        test = f"{volume}. That was not divided out, and can move the exponent by itself."
    readings: dict[int | None, tuple[Verdict, str]] = {
        1: ("yes", "The second tail is steeper: its largest series stand out less."),
        -1: ("yes", "The second tail is heavier: its largest series stand out more."),
        0: ("no", "Chance could give that."),
        None: ("unclear", "That is too little to judge by."),
    }
    verdict, reading = readings[sign]
    if sign and tail.status == Status.THESE_PERIODS:
        verdict, reading = "unclear", "So few periods cannot tell that from a passing shock."
    cautions = []
    if sign == 0:
        cautions.append(f"A change under about {_rough(detectable(tail))} could well be missed.")
    if verdict == "yes" and _may_be_more_series(change):
        verdict, reading = "unclear", "One side may only hold more series of the same kind."
        cautions.append("At equal sizes, and not equal ranks, the tails show no clear difference.")
    lengths = sorted(side.n_periods for side in pair)
    if pair.population == "persistent" and lengths[1] > 1.5 * lengths[0]:
        cautions.append("Being present throughout is a harder test on the side with more periods.")
    claim = (
        f"{among}, the tail exponent is {before:.2f} for {first} and {after:.2f} for {second}, "
        f"a change of {tail.text()}. {reading}"
    )
    return replace(finding, claim=claim, verdict=verdict, test=test, caution=" ".join(cautions))


def change_table(change: Change) -> pd.DataFrame:
    """`change.table` for a reader."""
    headings = {"before": "First side", "after": "Second side", "difference": "Change"}
    headings |= {"low": "Change_low", "high": "Change_high", "status": "Status"}
    return change.table[list(headings)].rename(columns=headings).rename_axis("Measure")


def trend_table(trend: pd.DataFrame) -> pd.DataFrame:
    """The tail exponents of `over_time` for a reader."""
    headings = {"alpha": "α", "alpha_low": "α_low", "alpha_high": "α_high"}
    headings |= {"xmin": "Tail's start", "alpha_status": "Status"}
    table = trend[list(headings)].rename(columns=headings)
    return table.rename_axis(["From", "To"])


def _may_be_more_series(change: Change) -> bool:
    """A side with more series is also larger rank for rank, and its top lies further out."""
    plain = change.at_equal_sizes
    unequal = not 0.8 < change.volume_ratio < 1.25
    return change.pair.scaled and unequal and plain is not None and direction(plain) == 0


def whole_period(history: History, topic: str = "change") -> Finding:
    """Did the tail exponent change at any time in the input, and when?"""
    question = "Did the tail exponent clearly change over the whole period?"
    stretches = history.stretches
    span = f"Over {_span(stretches[0]).rpartition(' to ')[0]} to {stretches[-1].label(-1)},"
    evidence = ("exponent_over_time",)
    if not history.comparisons:
        claim = f"{span} there is too little data to tell whether the tail exponent changed."
        return Finding(question, claim, "unclear", evidence=evidence, topic=topic)

    clearest, tests = history.comparisons[0], len(history.comparisons)
    earlier, later = stretches[clearest.earlier], stretches[clearest.later]
    values = (
        f"{clearest.tail.before:.2f} for {_span(earlier)} and {clearest.tail.after:.2f} for "
        f"{_span(later)}, which has {_ratio(clearest.volume_ratio)} times the volume"
    )
    parts = "Its halves" if len(stretches) == 2 else f"Its {len(stretches)} parts"
    allowing = f", allowing for {tests} comparisons" if tests > 1 else ""
    test = (
        f"{parts} were compared ({p_text(history.p)}{allowing}). Volume was divided out and all "
        "series were counted, so these values can differ from the headline's."
    )
    if history.changed:
        moved = "steeper" if clearest.tail.change.value > 0 else "heavier"
        claim = (
            f"{span} the tail exponent changed. Most clearly, the tail grew {moved} around "
            f"{history.step}: the exponent is {values}."
        )
        caution = "The date is that of the best single step, and the change may have been gradual."
        if tests > 1:
            caution += " The clearest of several changes tends to be overstated."
    else:
        nearest = "It is" if tests == 1 else "In the two parts that come nearest to one, it is"
        claim = f"{span} the tail exponent shows no clear change. {nearest} {values}."
        missed = np.median([detectable(c.tail.change, tests) for c in history.comparisons])
        caution = f"A change under about {_rough(missed)}, or a brief one, could well be missed."
    if len({at for c in history.comparisons for at in (c.earlier, c.later)}) < len(stretches):
        caution += " Some parts hold too few large series to be compared."
    numbers = {"whole_period_p": history.p, "changed_at": history.step if history.changed else None}
    verdict: Verdict = "yes" if history.changed else "no"
    return Finding(question, claim, verdict, test, caution, numbers, evidence, topic)


def largest_series(trace: Trace) -> Finding:
    """Does the bend in the tail come from its few largest series?"""
    sign, names = direction(trace.bend), ", ".join(trace.names)
    verdict: Verdict = "unclear"
    if trace.traced:
        verdict, reading = "yes", f"It comes from those series: {names}."
    elif sign == 0:
        verdict, reading = "no", "Chance could give the first, so there is no bend to explain."
    elif sign and sign == direction(trace.without):
        verdict, reading = "no", "It does not come from those series alone."
    else:
        reading = "There is too little data to say whether it comes from them."
    claim = (
        "The bend, or how much faster the top fifth of the large sizes falls off than the rest, is "
        f"{trace.bend.text()} with every series, and {trace.without.text()} without the "
        f"{len(trace.names)} largest. {reading}"
    )
    if np.isnan(trace.bend.value) or np.isnan(trace.without.value):
        claim = "There are too few large series to fit the tail's bend without the largest."
        verdict = "unclear"
    return Finding(
        "Do a few large series bend the tail?",
        claim,
        verdict,
        numbers={"bend_without_largest": trace.without},
        evidence=("dominant_series",),
    )


def conclusions(result: Robustness) -> pd.DataFrame:
    """A row per measure: its claim, whether that survives, and the choices that upset it."""
    rows = {}
    for measure, own in next(iter(result.found.values())).items():
        sound = {name: row[measure] for name, row in result.found.items() if row[measure].reliable}
        claim, sign = SUBJECTS[measure], direction(own)
        if sign is not None and measure in SIGNS:
            claim = SIGNS[measure][sign]
        upset = [name for name, e in sound.items() if own.reliable and _upsets(e, own, measure)]
        verdict = "fails" if upset else "survives"
        if not own.reliable or len(sound) < 2:
            verdict = "not judged"
        values = pd.Series([e.value for e in sound.values()], dtype=float)
        rows[measure] = claim, verdict, values.min(), values.max(), len(sound), ", ".join(upset)
    columns = ["claim", "verdict", "lowest", "highest", "choices", "upset by"]
    return pd.DataFrame(list(rows.values()), pd.Index(rows, name="measure"), columns)


def _upsets(other: Estimate, own: Estimate, measure: str) -> bool:
    """Whether another choice gives another answer, and not merely a vaguer or a sharper one."""
    if other.low <= own.value <= other.high or own.low <= other.value <= own.high:
        return False
    if measure in SIGNS:
        return direction(other) != direction(own)
    return abs(other.value - own.value) > TOLERANCE * abs(own.value)


def other_choices(result: Robustness) -> Finding:
    """Do the headline numbers hang on who is counted, the scale or the window?"""
    table = conclusions(result)
    held, upset, unjudged = (
        table[table["verdict"] == verdict] for verdict in ("survives", "fails", "not judged")
    )
    sentences = []
    if len(held):
        sentences.append(f"No choice tried contradicts these: {in_words(list(held['claim']))}.")
    for measure, row in upset.iterrows():
        upsetting = in_words(_choice(label) for label in row["upset by"].split(", "))
        sentences.append(
            f"The finding on {SUBJECTS[str(measure)]} depends on the choice ({upsetting}): "
            f"one gives as little as {row['lowest']:z.2f}, another as much as {row['highest']:.2f}."
        )
    if len(unjudged):
        sentences.append(f"There is too little data on {in_words(list(unjudged['claim']))}.")
    verdict: Verdict = "yes" if len(held) else "unclear"
    if len(upset):
        verdict = "partly" if len(held) else "no"
    return Finding(
        "Do the findings survive other choices?",
        " ".join(sentences),
        verdict,
        f"Each was measured under {len(result.found)} choices of who is counted, the scale and the "
        "window.",
        "A choice contradicts a finding only if it moves it clearly beyond its own uncertainty.",
        evidence=("robustness", "conclusions"),
    )


def _choice(label: str) -> str:
    if label.endswith(" normalised"):
        return "dividing out each period's volume"
    return CHOICES.get(label, label)


def _ratio(ratio: float) -> str:
    return f"{ratio:.2f}" if 0.1 <= ratio < 100 else f"{float(f'{ratio:.2g}'):,g}"


def _rough(change: float) -> str:
    return f"{max(change, 0.01):.2f}"
