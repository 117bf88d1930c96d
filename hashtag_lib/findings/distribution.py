"""What notebook 03 concludes: the tail's exponent, whether a power law fits, and any bend."""

import math

lazy import pandas as pd

from ..status import Status
from .record import Finding, Verdict, p_text
lazy from ..panel import Panel
lazy from ..stats.power_law.fit import PowerLaw, PValue
lazy from ..stats.resampling import Estimate

# Clauset, Shalizi and Newman reject a power law below this p.
FIT_LEVEL = 0.1
LEVEL = 0.05
# A 5% test finds, four times in five, a difference of this many half-widths of its interval.
DETECTABLE = (1.96 + 0.84) / 1.96


def tail(
    fit: PowerLaw,
    alpha: Estimate,
    p: PValue,
    rivals: pd.DataFrame,
    counted: Panel,
    kept: Panel,
    xmin: float | None = None,
) -> Finding:
    """The headline exponent of the series `counted`, with the test of the power law."""
    series = counted.source.reading.series_word
    rank = fit.n_tail / counted.n_periods
    scope = f"For a period's {round(rank, -1 if rank > 50 else 0):,.0f} or so largest {series}"
    if counted.n_series > kept.n_series:
        scope += f", among all {counted.n_series:,}"
    scope = f"From size {_size(xmin)} up" if xmin else f"{scope} (from size {_size(fit.xmin)} up)"
    verdict, test, caution = _tested(p)
    better = rivals[rivals["favours"] == "rival"]
    if len(better):
        verdict = "partly" if verdict == "yes" else verdict
        best = better["ratio"].idxmin()
        test += f" Another law, the {best}, fits better ({p_text(better['p'][best])})."
    if not alpha.reliable:
        caution += f" α rests on {alpha.series:,} series, too few to trust."
    return Finding(
        "Does a power law fit the tail, and with what exponent?",
        f"{scope}, the tail exponent is α = {alpha.text()}. On a power law, the share of series "
        "that reach a size x falls as x to the power −α.",
        verdict,
        test,
        caution.strip(),
        {
            "tail_exponent": alpha,
            "tail_start": fit.xmin,
            "tail_among_series": counted.n_series,
            "power_law_p": float(p),
        },
        ("fig2_cumulative", "exponent_by_start", "rival_laws"),
        "tail",
    )


def papers_tail(alpha: Estimate, median: PowerLaw, p: PValue) -> Finding:
    """The exponent from the paper's fixed start, with its own test."""
    verdict, test, caution = _tested(p)
    return Finding(
        "What is the exponent from 100, as in the paper, and does a power law fit there?",
        f"From size 100 up, as in the paper, α = {alpha.text()}. Fitted to the median curve, "
        f"which gave the paper its 1.12, it is {median.alpha:.2f}.",
        verdict,
        test,
        f"{caution} With another volume, unit or period, 100 meets another part of the curve, so "
        "do not compare this exponent between data sets.",
        {"paper_exponent": alpha, "median_exponent": median.alpha, "paper_power_law_p": float(p)},
        ("exponent_by_start",),
        "paper's tail",
    )


def bend(kept: Estimate, unfiltered: Estimate, xmin: float, knee: float) -> Finding:
    """Whether the exponent changes with size, among the series kept and among all of them."""
    question = "Does the exponent change with size?"
    numbers = {"tail_bend": kept, "tail_bend_p": kept.p, "unfiltered_bend": unfiltered}
    evidence = ("local_exponent", "fig3_slopes", "interval_exponents")
    if not (kept.reliable and unfiltered.reliable):
        claim = f"Too few series lie above {_size(xmin)} to test for a change in the exponent."
        return Finding(question, claim, "unclear", "", "", numbers, evidence, "bend")

    claim = (
        f"α from {_size(knee)} up, less α from {_size(xmin)} to {_size(knee)}, is {kept.text()}."
    )
    caution = (
        f"Below {_size(xmin)} nothing is tested, because the floor, counting noise and keeping "
        "only the ever-present series bend any curve there."
    )
    verdict: Verdict = "unclear"
    if kept.p >= LEVEL:
        least = DETECTABLE * (kept.high - kept.value)
        test = (
            f"One power law could give that ({p_text(kept.p)}), but the test would often miss a "
            f"change of less than {least:.2f}."
        )
    elif unfiltered.p >= LEVEL or unfiltered.value * kept.value < 0:
        test = (
            f"With every series counted it is {unfiltered.text()}, so it may come from the "
            "choice of series alone."
        )
    else:
        verdict = "yes"
        test = (
            f"The tail {'steepens' if kept.value > 0 else 'flattens'} more than one power law "
            f"would ({p_text(kept.p)}), also with every series counted. The same data with their "
            "periods shuffled bend just as much, so this is no evidence on how series grow."
        )
    return Finding(question, claim, verdict, test, caution, numbers, evidence, "bend")


def interval_table(table: pd.DataFrame) -> pd.DataFrame:
    """The result of `interval_exponents`, with headings for a reader."""
    headings = {"median_slope": "Slope, median curve", "n": "Sizes", "series": "Series"}
    for name, heading in {"density": "α of the density", "slope": "Slope, all periods"}.items():
        headings |= {name + end: heading + end for end in ("", "_low", "_high")}
    return table.rename(columns=headings | {"status": "Status"}).rename_axis("Interval")


def rival_table(table: pd.DataFrame) -> pd.DataFrame:
    """The table of `compare_rivals`, with headings for a reader."""
    headings = {"parameters": "Best fit", "ratio": "Log ratio", "aic": "ΔAIC", "favours": "Favours"}
    return table.drop(columns="z").rename(columns=headings).rename_axis("Rival")


def power_law(fit: PowerLaw) -> str:
    """A fit in one line."""
    end = f" to {fit.xmax:g}" if math.isfinite(fit.xmax) else ""
    zeros = f", {fit.zeros:,.10g} zeros left out" if fit.zeros else ""
    doubt = "" if fit.status == Status.OK else f" ({fit.status})"
    return (
        f"{'Discrete' if fit.discrete else 'Continuous'} power law, alpha {fit.alpha:.3f} from "
        f"{fit.xmin:g}{end}: {fit.n_tail:,.10g} of {fit.n:,.10g} values, KS {fit.ks:.3f}"
        f"{zeros}{doubt}"
    )


def goodness_of_fit(p: PValue) -> str:
    """The reading of `PowerLaw.p_value`."""
    fit = p.tested
    outcome, caution = "is plausible, though not proved", ""
    if p.replicates < 10:
        outcome, caution = "is not judged", " It takes 10 replicates to rule anything out."
    elif p < FIT_LEVEL:
        outcome = "is ruled out at the 10% level"
    elif fit.status != Status.OK:
        caution = " So few values can rule out very little."
    basis = ""
    if p.one_per_group:
        again = ", and chooses the start again from those" if fit.scanned else ""
        basis = f" It tests one value per group, {fit.n_tail:,.0f} of them in the tail{again}."
    return (
        f"A power law from {fit.xmin:g} {outcome}: a true one fits as badly or worse with "
        f"probability {p_text(p)}.{basis}{caution}"
    )


def _tested(p: PValue) -> tuple[Verdict, str, str]:
    """The verdict on a power law, its test and its caution."""
    if p < FIT_LEVEL:
        how = "" if p < LEVEL else "narrowly "
        test = f"A power law does not fit: a test at the 10% level {how}rejects it ({p_text(p)})."
        return "no", test, "With no power law, α is only an average slope over those sizes."
    test = f"A test does not reject the power law ({p_text(p)})."
    rests = f"The test rests on {p.tested.n_tail:,.0f} sizes, each from a different series"
    if p.tested.status != Status.OK:
        return "unclear", test, f"{rests}, too few to reject much."
    return "yes", test, f"{rests}, and may pass other laws too, such as a log-normal."


def _size(size: float) -> str:
    return f"{size:,.0f}" if 100 <= size < 1e9 else f"{size:.3g}"
