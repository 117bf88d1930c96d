"""Notebook 06: whether the paper's model rebuilds the distribution, and what that shows."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .record import Finding, Verdict, p_text

if TYPE_CHECKING:
    from ..models.experiments import Simulations
    from ..models.goodness_of_fit import GoodnessOfFit
    from ..panel import Panel

CLOSE_KS, ROUGH_KS = 0.05, 0.1
CLOSE_FACTOR = 2
HELPS = 1.5  # size dependence must make the gap this many times smaller
SIGNIFICANT = 0.05
FEWEST_SERIES = 30
# Measured for both tests by benchmarks/calibration_fit.py.
POWER = (
    "The test can miss. Where the model is true, it succeeds 19 times in 20 given 5,805 series "
    "over 29 periods, but is weak given 500 series, and succeeds only half the time."
)

_FIT_QUESTION = "Does the paper's model rebuild the distribution of sizes?"
_WHY_NO_LAW = "the largest series do not shrink on average"


def fit(found: GoodnessOfFit) -> Finding:
    """Whether the model's law matches the data, and by more than it does without dynamics."""
    model, scores = found.model, found.scores
    p = found.p_value(found.fit_as_well)
    numbers = {"lam": model.lam, "ks": scores.ks, "tail_gap": scores.tail_gap, "fit_p": p}
    evidence = "fig6_simulation", "shuffled_fit"
    if not model.process.has_stationary_law:
        claim = f"The model settles to no distribution here, because {_WHY_NO_LAW}."
        caution = "Its simulated sizes depend on where they start and on how long they run."
        return Finding(_FIT_QUESTION, claim, "no", "", caution, numbers, evidence, "fit")

    tail_fits = 10 ** min(scores.tail_gap, 6) <= CLOSE_FACTOR
    verdict: Verdict = "partly"
    if scores.ks > ROUGH_KS:
        verdict, match = "no", "does not reproduce the distribution of sizes"
    elif not tail_fits:
        match = "comes near the bulk of the sizes, but misses the tail"
    else:
        match = f"matches the sizes {'closely' if scores.ks <= CLOSE_KS else 'roughly'}"
        if p <= SIGNIFICANT:
            verdict, match = "yes", f"{match}, and better than without dynamics"
        else:
            match += ", but that is no evidence for its dynamics"
    claim = (
        f"The model {match}. It gets the share of series above a size wrong by as much as "
        f"{scores.ks:.3f} (the KS distance: 0 is perfect and 1 the worst), and in proportion by "
        f"{_factor(scores.tail_gap)} as far as can be checked."
    )

    test = ""
    if found.shuffled:
        outcome = "beats" if p <= SIGNIFICANT else "does not beat"
        typical = found.table.loc["shuffled", "gap below the top 1%"]
        test = (
            f"This fit {outcome} the fit to the same data without dynamics, their periods "
            f"shuffled: below the top 1% of sizes it is off by {_factor(scores.gap)}, and that one "
            f"by {_factor(typical)} ({found.fit_as_well} of {len(found.shuffled)} shuffles fit as "
            f"well, {p_text(p)})."
        )

    doubt = _doubt(found)
    cautions = [doubt, "The largest sizes are too few to check, and may be further off."]
    if p > SIGNIFICANT and verdict != "no":
        cautions.append(POWER)
    if model.lam_status.startswith("not determined"):
        cautions.append(f"The mean size at rebirth, λ = {model.lam:,.3g}, is {model.lam_status}.")
    caution = " ".join(filter(None, cautions))
    verdict = "unclear" if doubt else verdict
    return Finding(_FIT_QUESTION, claim, verdict, test, caution, numbers, evidence, "fit")


def size_dependence(found: GoodnessOfFit) -> Finding:
    """Whether size intervals improve the fit, and by more than they do without dynamics."""
    question = "Does letting growth depend on size improve the fit?"
    model, scores = found.model, found.scores
    p = found.p_value(found.gain_as_much)
    numbers = {"size_dependence_p": p}
    evidence = "fig8_divisions", "table2_divisions", "shuffled_fit"

    def finding(claim: str, verdict: Verdict, test: str = "", caution: str = "") -> Finding:
        return Finding(question, claim, verdict, test, caution, numbers, evidence, "divisions")

    if len(model.intervals) == 1:
        return finding("The sizes make only one interval, so nothing can be compared.", "unclear")
    if not model.process.has_stationary_law:
        return finding(f"Even so the model settles to no distribution: {_WHY_NO_LAW}.", "no")

    claim = (
        f"Below the top 1% of sizes, the model is off by {_factor(scores.undivided_gap)} if all "
        f"sizes grow alike, and by {_factor(scores.gap)} with {len(model.intervals)} size intervals"
    )
    doubt = _doubt(found)
    if scores.gain < HELPS:
        return finding(f"{claim}: no clear gain.", "unclear" if doubt else "no", caution=doubt)

    test = (
        f"Of {len(found.shuffled)} copies of the data with their periods shuffled, which have no "
        f"dynamics, {found.gain_as_much or 'none'} gained as much ({p_text(p)})."
    )
    caution = f"{doubt} A model in which all sizes grow alike fails on almost any data.".strip()
    if p <= SIGNIFICANT:
        claim += ". The gain beats that without dynamics."
        return finding(claim, "unclear" if doubt else "yes", test, caution)
    claim += ". The gain does not beat that without dynamics, so it is no evidence for the model."
    caution += f" {POWER}"
    return finding(claim, "unclear" if doubt else "partly", test, caution)


def seeds(simulations: Simulations, panel: Panel) -> Finding:
    """How much one run of Algorithm 1 differs from the next."""
    distances = simulations.scores(panel)["KS to data"]
    claim = (
        f"The median of {len(distances)} runs of {simulations.n_steps:,} steps ends at a KS "
        f"distance of {distances.median():.3f} from the data, where 0 is a perfect match and 1 no "
        f"overlap. The nearest run is at {distances.min():.3f} and the furthest at "
        f"{distances.max():.3f}."
    )
    caution = "" if simulations.settled else "The runs have not settled, and depend on their start."
    return Finding(
        "How much does a simulation owe to chance?",
        claim,
        caution=caution,
        numbers={"run_ks": distances.median(), "run_steps": simulations.n_steps},
        evidence=("seeds", "fig6_simulation"),
        topic="seeds",
    )


def _doubt(found: GoodnessOfFit) -> str:
    """Why no verdict can be given, if that is so."""
    if found.panel.n_series < FEWEST_SERIES:
        return f"With only {found.panel.n_series} series, this says little."
    if not found.model.stationary().status.reliable:
        return "Sizes move too slowly for the model's distribution to be solved reliably."
    return ""


def _factor(gap: float) -> str:
    """A gap in log10, as a factor."""
    if gap >= 6:
        return "a factor of over a million"
    digits = 2 if gap < 0.3 else 1 if gap < 1 else 0
    return f"a factor of {10**gap:,.{digits}f}"
