"""Notebook 04: how far series move, how that changes with size, and whether moves are undone."""

import pandas as pd

from ..status import Status
from .record import Finding, Verdict, p_text
lazy from ..stats.asymmetry import Asymmetry
lazy from ..stats.laplace import LaplaceFit
lazy from ..stats.resampling import Estimate

# Measured by benchmarks/calibration_claims.py.
POWER = "92 to 100%"


def laplace(fit: LaplaceFit) -> Finding:
    """The size and shape of one period's growth."""
    claim = (
        f"Growth, taken as log10 of next size ÷ present size, has a standard deviation σ of "
        f"{fit.sigma.text(3)}, or a factor of {10**fit.sigma.value:.3g} in one period. Its mean is "
        f"{fit.mean.text(3)}."
    )
    normal = fit.rivals.loc["normal"]
    law = "The paper's tent-shaped Laplace law"
    outcomes = {
        "Laplace": f"{law} fits better than a normal law",
        "normal": f"{law} fits worse than a normal law",
        "neither": f"{law} and a normal law cannot be told apart",
    }
    test, caution = "", "There are too few series or periods to judge the shape of its law."
    if normal["better"] in outcomes:
        test = f"{outcomes[normal['better']]} ({p_text(normal['p'])})."
        caution = "The better of two laws may still fit badly."
    return Finding(
        "How much do series grow or shrink in one period?",
        claim,
        test=test,
        caution=caution,
        numbers={"growth_sigma": fit.sigma, "growth_mean": fit.mean, "growth_rates": fit.sigma.n},
        evidence=("fig4_growth_rates", "growth_laws"),
        topic="growth",
    )


def asymmetry(result: Asymmetry) -> Finding:
    """Whether falls widen and rises narrow with size by more than in shuffled periods."""
    falls, rises = result.shrinking, result.growing
    slopes = (
        f"For a tenfold rise in size, the standard deviation of log10 growth changes by "
        f"{falls.text(3)} among falls and by {rises.text(3)} among rises."
    )
    shuffles = (
        f"{len(result.shuffled)} copies of the data with the periods shuffled, which have no "
        f"dynamics ({p_text(result.p)})"
    )
    power = f"{POWER} of synthetic panels that have it at the paper's size"
    verdict: Verdict = "unclear"
    test, caution = (
        "",
        f"The test finds the paper's pattern in {power}, and is weaker on fewer series.",
    )
    if result.status != Status.OK:
        claim, caution = "There are too few series, sizes or periods to judge.", ""
        slopes = slopes if falls.reliable and rises.reliable else ""
    elif result.found:
        verdict = "yes"
        claim = "With size, falls widen and rises narrow, which is the paper's asymmetry."
        test = f"Clear of the smallest recorded size, the pattern beats {shuffles}."
        caution = "Part of each slope still comes from that limit and from chance in small counts."
    elif result.seen:
        claim = "With size, falls widen and rises narrow, but noise alone can do that."
        test = (
            f"The pattern does not beat {shuffles}. Regression to the mean and the smallest "
            "recorded size may explain it."
        )
    else:
        claim = (
            f"With size, falls {_change(falls)} and rises {_change(rises)}. In the paper, falls "
            "widen and rises narrow."
        )
        if falls.high < 0 or rises.low > 0:
            verdict, caution = "no", ""
    return Finding(
        "Do larger series fall further and rise less, as in the paper?",
        f"{claim} {slopes}".strip(),
        verdict,
        test,
        caution,
        {"shrinking_slope": falls, "growing_slope": rises, "asymmetry_p": result.p},
        ("fig5_size_dependence", "growth_by_size"),
        "asymmetry",
    )


def autocorrelation(lag_1: Estimate, shuffled: Estimate) -> Finding:
    """Whether one move foretells the next, beside the same correlation in shuffled periods."""
    verdict: Verdict = "unclear"
    claim, test, caution = "There are too few successive moves to tell.", "", ""
    if lag_1.reliable:
        claim = f"One period's log growth has a correlation of {lag_1.text()} with the next's."
        if lag_1.high < 0:
            verdict, claim = "yes", f"Part of each move is undone at once. {claim}"
        elif lag_1.low > 0:
            verdict, claim = "yes", f"Moves tend to carry on. {claim}"
        test = "A random walk would give 0."
        if shuffled.reliable:
            test = (
                "A random walk would give 0, and the same data with the periods shuffled, which "
                f"have no dynamics, give {shuffled.text()}."
            )
        caution = "Noise, and growth that depends on size, each make it negative by themselves."
        if lag_1.low <= shuffled.high and shuffled.low <= lag_1.high:
            caution = "So fixed levels, seen through fresh noise, would explain it."
    return Finding(
        "Does one move foretell the next?",
        claim,
        verdict,
        test,
        caution,
        {"growth_lag1": lag_1},
        ("growth_autocorrelation",),
        "autocorrelation",
    )


def rival_table(rivals: pd.DataFrame) -> pd.DataFrame:
    """A Laplace fit's `rivals`, under headings for a reader."""
    headings = {"log ratio": "Log-likelihood ratio", "better": "Better law"}
    return rivals.rename(columns=headings).rename_axis("Rival")


def estimate_table(table: pd.DataFrame, quantity: str = "Estimate") -> pd.DataFrame:
    """A table of `growth.by_size` or `growth.autocorrelation`, under headings for a reader."""
    headings = {
        "value": quantity,
        "low": f"{quantity}_low",
        "high": f"{quantity}_high",
        "n": "Moves",
        "series": "Series",
        "status": "Status",
    }
    shown = table[list(headings)].rename(columns=headings)
    return shown.rename_axis(index=str.capitalize)


def _change(slope: Estimate) -> str:
    if slope.low > 0:
        return "widen"
    return "narrow" if slope.high < 0 else "show no clear change"
