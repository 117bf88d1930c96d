"""Whether the paper's model holds here: by its scorecard, and assumption by assumption."""

from dataclasses import asdict
from typing import NamedTuple

import pandas as pd

from ..stats import checks
from .record import Finding, Verdict, in_words
lazy from ..models.scorecard import Scorecard
lazy from ..stats.checks import Check

# A true model misses a fact or two by chance, and so do shuffled data that have no dynamics.
NEARLY_ALL = 0.84
FEWEST_TELLING = 3  # facts that shuffling destroys

OPENINGS = {
    "yes": "The model holds.",
    "partly": "The model holds in part.",
    "no": "The model does not hold.",
    "unclear": "The model is neither borne out nor ruled out.",
}
GROUPS = {
    "sizes": "the distribution of sizes",
    "growth": "how far sizes move",
    "size dependence": "how growth depends on size",
    "memory": "how long a change lasts",
    "turnover": "turnover at the top",
    "silence": "series that drop out",
    "your own": "your own facts",
}
# The misses that are easiest to picture, in the order in which one is chosen.
EXAMPLES = {
    "turnover over the long lag": (
        "In the model, {model:.0%} of the largest tenth of series have left it {lag} periods "
        "later; in the data, {data:.0%}."
    ),
    "σ over the long lag": (
        "Over {lag} periods its series move {ratio:.1f} times as far as the data's."
    ),
    "regular series ever silent": (
        "Of the series most often present in the first half, {data:.0%} miss a later period, and "
        "{model:.0%} in the model."
    ),
}


def verdict(card: Scorecard, name: str = "paper") -> Verdict:
    """Yes, partly, no or unclear. The model gets credit only where it beats the shuffled data."""
    gets, shuffled = card.passed[name], card.passed["shuffled"]
    beats_shuffled = (~shuffled).sum() >= FEWEST_TELLING and gets.sum() > shuffled.sum()
    if not card.status.reliable:
        return "unclear"
    if gets.mean() >= NEARLY_ALL:
        return "yes" if beats_shuffled else "unclear"
    return "partly" if beats_shuffled and gets.mean() >= 0.5 else "no"


def holds(card: Scorecard, name: str = "paper") -> Finding:
    """Whether the paper's model, which the card calls `name`, holds on these data."""
    answer, got, n_facts = verdict(card, name), card.passed.sum(), len(card.table)
    score = f"it matches {got[name]} of {n_facts} statistics, or facts, of the second"
    claim = f"{OPENINGS[answer]} Fitted to the first half of the periods, {score}."
    if not card.status.reliable:
        claim = (
            f"{card.n_regular:,} series over {card.later.n_periods} later periods "
            "are too few to judge the model by."
        )
    elif answer == "unclear":
        claim += " But these data cannot tell it from having no dynamics at all."
    elif answer != "yes":
        claim += f" {_misses(card, name)}"

    test = (
        f"To count, it must beat the same data with their periods shuffled, which match "
        f"{got['shuffled']}, and it {'does' if got[name] > got['shuffled'] else 'does not'}. "
        f"Simply reusing the first half's values matches {got['other half']}."
    )
    for other in card.table.columns[2:].drop(name):
        test += f" The {other} model matches {got[other]}."
    caution = ""
    if (card.shares[["other half", *card.table.columns[2:]]] < NEARLY_ALL).all():
        caution = "The two halves differ, so some misses may come from a change in the data."
    elif answer == "yes":
        caution = "Another mechanism could give the same facts."
    numbers = {"model_holds": answer}
    for column, share in card.shares.items():
        numbers[f"facts_{column.replace(' ', '_')}"] = share
    question = "Does the paper's model, random growth that depends only on size, hold here?"
    return Finding(question, claim, answer, test, caution, numbers, ("scorecard", "facts"), "model")


def _misses(card: Scorecard, name: str) -> str:
    gets = card.passed[name]
    by_group = gets.groupby(card.groups, sort=False).mean().sort_values(kind="stable")
    worst = by_group.index[by_group <= max(0.5, by_group.min())][:3]
    text = f"It fails most on {in_words(GROUPS[group] for group in worst)}."
    for fact, example in EXAMPLES.items():
        if card.groups.get(fact) in worst and not gets[fact]:
            model, data = card.table.loc[fact, [name, "data"]]
            if data and pd.notna(model):
                numbers = {"lag": card.lag, "model": model, "data": data, "ratio": model / data}
                return f"{text} {example.format(**numbers)}"
    return text


def figure_caption(card: Scorecard) -> str:
    """The caption of `plots.scorecard.facts`."""
    return (
        f"Which model gets which fact, {card.later.span}, having seen only earlier periods. Each "
        "heading gives the share that it gets. The controls are the data's own earlier half, and "
        "the later periods shuffled. To get a fact is to be within about 15% of the data's value, "
        "or within chance."
    )


def table_caption(card: Scorecard) -> str:
    """The caption of `card.with_intervals`."""
    return (
        "Each fact in the later periods, with the data's 95% interval for these periods. All but "
        f"the chances of silence and entry describe the {card.n_regular:,} regular series, those "
        "most often present in the earlier periods. Growth is the change in log10 size, less what "
        "all series share, and σ is its spread, which goes as size to the power −β. A large rise "
        "or fall is exceeded in 1% of moves. Taylor's exponent is that of a series' variance "
        "against its mean. Turnover is the share of the largest tenth that is replaced. The long "
        f"lag is {card.lag} periods."
    )


class Assumption(NamedTuple):
    measure: str
    fault: str  # what is so if it fails
    reading: str  # a sentence, for the check's value
    needs: str = ""  # without which it is not tested


LIMITS = {
    "no common drift": checks.DRIFT_LIMIT,
    "stationary spread": checks.SPREAD_LIMIT,
    "independent growth": checks.CORRELATION_LIMIT,
    "no truncation": checks.TRUNCATION_LIMIT,
    "little discarded": checks.FILTER_LIMIT,
    "more than counting noise": checks.NOISE_LIMIT,
}
TREND_NEEDS = "6 periods and 20 series"
ASSUMPTIONS = {
    "no common drift": Assumption(
        "change in log10 size",
        "the series drift together",
        "Over the window, log10 size changes by {:+z.2f} for all series together.",
        TREND_NEEDS,
    ),
    "stationary spread": Assumption(
        "relative change",
        "the spread of sizes changes",
        "Over the window, the spread of log size changes by {:+z.0%}.",
        TREND_NEEDS,
    ),
    "independent growth": Assumption(
        "lag-1 correlation, given size",
        "growth depends on the growth before it",
        "Among series of the same size, successive growth rates have a correlation of {:z.2f}.",
        "successive growth rates that vary",
    ),
    "no truncation": Assumption(
        "share of moves lost",
        "many falls end unseen below the floor",
        "At these sizes {:.1%} of moves end below the floor and leave no growth rate.",
        "growth rates",
    ),
    "little discarded": Assumption(
        "share of total size",
        "much of the volume is left out",
        "The series that are left out hold {:z.0%} of the total size.",
    ),
    "more than counting noise": Assumption(
        "share due to noise",
        "size dependence is mostly counting noise",
        "Counting alone would give {:.0%} of the change in spread with size.",
        "whole counts, whose spread of growth changes with size",
    ),
    "λ determined": Assumption(
        "λ",
        "the size at which series are reborn (λ) is ill-defined",
        "The fit takes λ = {:.3g} as the size at which series are reborn.",
        "a fitted λ",
    ),
}


def reading(name: str, check: Check) -> str:
    """One check as a sentence."""
    words = ASSUMPTIONS[name]
    if pd.isna(check.value):
        return f"Not tested: it takes {words.needs}."
    sentence = words.reading.format(check.value)
    if check.verdict == "holds":
        return sentence
    return (
        f"{sentence} {'So' if check.verdict == 'fails' else 'It is unclear whether'} {words.fault}."
    )


def with_readings(found: dict[str, Check]) -> pd.DataFrame:
    """A row per assumption: what was measured, the check itself, and its sentence."""
    rows = [
        asdict(check) | {"measure": ASSUMPTIONS[name].measure, "reading": reading(name, check)}
        for name, check in found.items()
    ]
    columns = ["measure", "value", "low", "high", "verdict", "reading"]
    return pd.DataFrame(rows, pd.Index(found, name="assumption"), columns)


def assumption_table(table: pd.DataFrame) -> pd.DataFrame:
    """The table of `check_assumptions` for a reader. The range of λ is no interval, and goes."""
    shown = table.rename(columns={"low": "value_low", "high": "value_high"})
    shown.loc["λ determined", ["value_low", "value_high"]] = float("nan")
    shown.insert(4, "limit", pd.Series(LIMITS))
    return shown.drop(columns="reading")


def assumptions(table: pd.DataFrame) -> Finding:
    """The table of `check_assumptions` in a few sentences."""

    def faults(outcome: str) -> list[str]:
        return [ASSUMPTIONS[name].fault for name in table.index[table["verdict"] == outcome]]

    failed, doubts = faults("fails"), faults("unclear") + faults("not tested")
    claim = f"None of its {len(table)} assumptions is seen to fail."
    answer: Verdict = "unclear" if doubts else "yes"
    if failed:
        claim = f"They break {len(failed)} of its {len(table)} assumptions: {'; '.join(failed)}."
        answer = "partly" if len(failed) < len(faults("holds")) else "no"
    return Finding(
        "Do the data meet the assumptions of the paper's model?",
        claim,
        answer,
        "An assumption fails where the departure passes our limit and, if it is an estimate and "
        "no exact share, is beyond chance.",
        f"The data cannot tell whether {'; or whether '.join(doubts)}." if doubts else "",
        {"assumptions_failed": len(failed)},
        ("assumptions",),
    )
