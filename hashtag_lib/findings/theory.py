"""Notebook 05: how well Eq. 14 predicts the exponents."""

import pandas as pd

from ..status import Status
from .record import Finding, Verdict, p_text
lazy from ..models.placebo import Placebo

QUESTION = "Do the growth rates predict the exponents, better than shuffled data do?"
EQUATION = (
    "The paper's Eq. 14 predicts the exponent in each range of sizes as the α at which the growth "
    "rates b (next size ÷ present size) make the mean of b^α equal to 1."
)
# Measured by benchmarks/calibration_claims.py.
POWER = "32 to 84%"


def prediction(placebo: Placebo) -> Finding:
    """Eq. 14's agreement with the measured exponents, together with its placebo."""
    errors, n_compared = placebo.errors, int(placebo.table["compared"].sum())
    claim = (
        f"{EQUATION} It misses the measured exponent by {errors['in order']:.2f} on average, over "
        f"{n_compared} of {len(placebo.table)} ranges."
    )
    if not n_compared:
        claim = (
            f"{EQUATION} It cannot be tested here: no range has a solution, a positive measured "
            "exponent and enough series."
        )

    verdict: Verdict = "unclear"
    test = caution = ""
    if placebo.status == Status.OK:
        test = (
            f"With the periods shuffled, which removes all dynamics, it misses by "
            f"{errors['shuffled']:.2f}, and with time reversed by {errors['reversed']:.2f}. "
        )
        against = f"{placebo.shuffles} shuffles ({p_text(placebo.p)})"
        caution = (
            f"The test is weak: the true order wins in only {POWER} of synthetic panels that "
            "follow the model at the paper's size."
        )
        if placebo.found:
            verdict = "yes"
            test += f"The true order beats the {against}."
            caution += " Any sizes that change slowly can pass it, so it does not prove the model."
        else:
            verdict = "no" if errors["shuffled"] <= errors["in order"] else "unclear"
            test += (
                f"The true order does not beat the {against}, so any agreement is no evidence for "
                "the model."
            )
    elif n_compared:
        caution = (
            "There are too few periods to shuffle. Data with no dynamics can agree as well, so "
            "this is no evidence for the model."
        )

    numbers = {f"eq14_root_{i}": root for i, root in enumerate(placebo.table["in order"], 1)}
    numbers |= {
        "eq14_error": errors["in order"],
        "eq14_error_shuffled": errors["shuffled"],
        "eq14_p": placebo.p,
    }
    evidence = ("fig7_theory", "table1_exponents", "placebo", "eq11_error")
    return Finding(QUESTION, claim, verdict, test, caution, numbers, evidence, "eq14")


def exponent_table(table: pd.DataFrame) -> pd.DataFrame:
    """Table 1, from `predictions.predicted_and_measured`, under headings for a reader."""
    estimates = {"root": "Root of Eq. 14", "density": "Measured α", "slope": "Cumulative slope"}
    headings = {
        name + end: heading + end
        for name, heading in estimates.items()
        for end in ("", "_low", "_high")
    }
    headings |= {"rates": "Moves", "status": "Status"}
    return table[list(headings)].rename(columns=headings).rename_axis("Sizes")


def placebo_table(placebo: Placebo) -> pd.DataFrame:
    """The placebo's roots. The range over shuffles is no interval, so it has its own columns."""
    headings = {
        "measured": "Measured α",
        "in order": "Root in order",
        "reversed": "Reversed",
        "shuffled": "Median shuffle",
        "shuffled low": "Lowest shuffle",
        "shuffled high": "Highest shuffle",
    }
    shown = placebo.table[list(headings)].rename(columns=headings).rename_axis("Sizes")
    return shown.assign(Compared=placebo.table["compared"].map({True: "yes", False: "no"}))
