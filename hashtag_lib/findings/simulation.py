"""Notebook 06: whether the paper's model rebuilds the distribution, and what that shows."""

from statistics import median

import pandas as pd

from ..intervals import PAPER_EDGES
from ..stats.shuffles import LEVEL, MIN_PERIODS
from .record import Finding, Verdict, p_text
lazy from ..models.goodness_of_fit import GoodnessOfFit
lazy from ..models.growth_model import GrowthModel
lazy from ..panel import Panel

CLOSE_KS, ROUGH_KS = 0.05, 0.1
KS_BY_CHANCE = 1.36  # over √n, for n series: sampling alone passes it one time in 20
SETTLED_KS = 1.63  # the same, one time in 100
CLOSE_TAIL_GAP = 0.3  # a factor of 2
HELPS = 1.5  # size dependence must make the gap this many times smaller
# Measured for both tests by benchmarks/calibration_fit.py.
POWER = (
    "The test is weak on small data: it finds a true model 9 times in 10 with 5,805 series over "
    "29 periods, and about half the time with 500."
)

_TOO_SLOW = "Sizes move too slowly for the model's distribution to be solved reliably."
_WHY_NO_LAW = "the largest series do not shrink on average"


def fit(found: GoodnessOfFit) -> Finding:
    """Whether the model's law matches the data, and by more than it does without dynamics."""
    question = "Does the paper's model rebuild the distribution of sizes?"
    model, scores = found.model, found.scores
    numbers = {"lam": model.lam, "ks": scores.ks, "tail_gap": scores.tail_gap, "fit_p": found.fit_p}
    search = () if model.rebirth.distances.empty else ("rebirth",)
    evidence = "fig6_simulation", "shuffled_fit", *search, "rounding"
    if not model.process.has_stationary_law:
        claim = f"The model settles to no distribution here, because {_WHY_NO_LAW}."
        caution = "Its simulated sizes depend on where they start and on how long they run."
        return Finding(question, claim, "no", "", caution, numbers, evidence, "fit")

    verdict, match = _match(found)
    claim = (
        f"The model {match}. It gets the share of series above a size wrong by as much as "
        f"{scores.ks:.3f} (the KS distance: 0 is perfect and 1 the worst), and in proportion by "
        f"{_factor(scores.tail_gap)} as far as can be checked."
    )
    cautions = ["The largest sizes are too few to check, and may be further off."]
    if found.fit_p > LEVEL and verdict != "no":
        cautions.append(_power(found))
    if model.lam_status.startswith("not determined"):
        cautions.append(
            f"The mean size at rebirth, λ, is {model.lam_status}. It was set to "
            f"{model.lam:.3g}, amid the values that fit within noise of the best."
        )
    if not model.stationary().status.reliable:
        verdict, cautions = "unclear", [_TOO_SLOW]
    elif verdict == "no" and scores.ks < KS_BY_CHANCE / found.panel.n_series**0.5:
        verdict = "unclear"
        cautions.insert(0, f"With only {found.panel.n_series} series, that could be chance.")
    test, caution = _against_shuffles(found), " ".join(cautions)
    return Finding(question, claim, verdict, test, caution, numbers, evidence, "fit")


def size_dependence(found: GoodnessOfFit) -> Finding:
    """Whether size intervals improve the fit, and by more than they do without dynamics."""
    question = "Does letting growth depend on size improve the fit?"
    model, scores = found.model, found.scores
    p = found.gain_p
    numbers = {"size_dependence_p": p}
    evidence = "fig8_divisions", "table2_divisions", "shuffled_fit", "partitions"

    def finding(claim: str, verdict: Verdict, test: str = "", caution: str = "") -> Finding:
        return Finding(question, claim, verdict, test, caution, numbers, evidence, "divisions")

    if len(model.intervals) == 1:
        return finding("The sizes make only one interval, so nothing can be compared.", "unclear")
    if not model.process.has_stationary_law:
        return finding(f"With it, the model settles to no distribution: {_WHY_NO_LAW}.", "no")
    if not model.stationary().status.reliable:
        return finding(_TOO_SLOW, "unclear")

    claim = (
        f"The largest sizes apart, the model is off by {_factor(scores.undivided_gap)} if all "
        f"sizes grow alike, and by {_factor(scores.gap)} with {len(model.intervals)} size intervals"
    )
    if scores.gain < HELPS:
        return finding(f"{claim}: no clear gain.", "no")

    test = (
        f"It was set against the gain in {len(found.shuffled)} copies of the data with their "
        f"periods shuffled, which have no dynamics ({p_text(p)})."
    )
    caution = "A model in which all sizes grow alike fails on almost any data."
    if p <= LEVEL:
        claim += ". The gain beats that without dynamics."
        return finding(claim, "yes", test, caution)
    claim += ". The gain does not beat that without dynamics, so it is no evidence for the model."
    caution += f" {_power(found)}"
    return finding(claim, "partly", test, caution)


def seeds(scores: pd.DataFrame, n_series: int, n_steps: int, has_law: bool) -> Finding:
    """How much runs differ, given each one's "KS to data" and "KS to the model's law"."""
    distances = scores["KS to data"]
    settled = scores["KS to the model's law"].median() < SETTLED_KS / n_series**0.5
    claim = (
        f"The median of {len(distances)} runs of {n_steps:,} steps ends at a KS "
        f"distance of {distances.median():.3f} from the data, where 0 is a perfect match and 1 no "
        f"overlap. The nearest run is at {distances.min():.3f} and the furthest at "
        f"{distances.max():.3f}."
    )
    caution = "" if has_law and settled else "The runs have not settled, and depend on their start."
    return Finding(
        "How much does a simulation owe to chance?",
        claim,
        caution=caution,
        numbers={"run_ks": distances.median(), "run_steps": n_steps},
        evidence=("seeds", "fig6_simulation"),
        topic="seeds",
    )


def variants_table(models: dict[str, GrowthModel], panel: Panel, name: str) -> pd.DataFrame:
    """A row for each variant of the model, scored on `panel`, under the heading `name`."""
    rows = [
        {
            "edges": _edges_text(model.intervals.edges),
            "λ": model.lam,
            "KS": model.stationary().ks(panel.sizes),
            "tail gap": model.stationary().tail_gap(panel.sizes),
            "status of λ": model.lam_status,
        }
        for model in models.values()
    ]
    return pd.DataFrame(rows, pd.Index(list(models), name=name))


def _edges_text(edges: tuple[float, ...]) -> str:
    """The edges or, where there are more than the paper's, the first three and the last."""
    words = [f"{edge:g}" for edge in edges]
    return " ".join(words if len(words) <= len(PAPER_EDGES) else [*words[:3], "…", words[-1]])


def _match(found: GoodnessOfFit) -> tuple[Verdict, str]:
    """The verdict on the fit, and how the model does, to follow "The model"."""
    if found.scores.ks > ROUGH_KS:
        return "no", "does not reproduce the distribution of sizes"
    if found.scores.tail_gap > CLOSE_TAIL_GAP:
        return "partly", "comes near the bulk of the sizes, but misses the tail"
    if found.scores.ks > CLOSE_KS:
        return "partly", "matches the sizes only roughly"
    if found.fit_p > LEVEL:
        return "partly", "matches the sizes closely, but that is no evidence for its dynamics"
    return "yes", "matches the sizes closely, and better than it does without dynamics"


def _against_shuffles(found: GoodnessOfFit) -> str:
    if not found.shuffled:
        return ""
    outcome = "beats" if found.fit_p <= LEVEL else "does not beat"
    gap = median(each.gap for each in found.shuffled)
    ks = median(each.ks for each in found.shuffled)
    return (
        f"This {outcome} the fit to the same data with their periods shuffled, which have no "
        f"dynamics ({p_text(found.fit_p)}, from {len(found.shuffled)} shuffles). The largest sizes "
        f"apart, the model is off by {_factor(found.scores.gap)} here, and by {_factor(gap)} on "
        f"the shuffled data, where its KS distance is {ks:.3f}."
    )


def _power(found: GoodnessOfFit) -> str:
    if found.panel.n_periods < MIN_PERIODS:
        return f"The test is too weak to succeed with only {found.panel.n_periods} periods."
    return POWER


def _factor(gap: float) -> str:
    """A gap in log10, as a factor."""
    if gap >= 6:
        return "a factor of over a million"
    digits = 2 if gap < 0.3 else 1 if gap < 1 else 0
    return f"a factor of {10**gap:,.{digits}f}"
