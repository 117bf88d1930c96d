"""Which series may break out, and how far to trust those chances."""

import pandas as pd

from ..stats.breakouts import LEAST, RISE, USUAL_PERIODS, shortlists
from .record import Finding

FEWEST_BREAKOUTS = 20  # with fewer expected and fewer seen, their ratio is mostly chance
NEAR_ENOUGH = 4 / 3
DEFINITION = (
    f"A breakout is reaching {RISE} times a series' usual size (its median over the last "
    f"{USUAL_PERIODS} periods), twice its last size, and {LEAST} times the smallest size recorded."
)


def outlook(likely: pd.DataFrame, past: pd.DataFrame, horizon: int) -> Finding:
    """The likeliest breakout, with the record of such chances from `breakout_reliability`."""
    within = f"within {horizon} period{'s' * (horizon > 1)}"
    total = likely["chance"].sum()
    claim = f"The memory model expects no breakout {within}."
    if total >= 0.5:
        claim = (
            f"The memory model expects about {total:,.0f} series to break out {within}. The "
            f"likeliest is {likely.index[0]}, at {min(likely['chance'].iloc[0], 0.99):.0%}."
        )
    expected, observed = past["chance"].sum(), past["broke out"].sum()
    test = f"Tried on earlier dates, it expected {expected:,.0f}, and {observed:,} came."
    if max(expected, observed) < FEWEST_BREAKOUTS:
        caution = "Those are too few to show whether its chances can be trusted."
    else:
        lists = shortlists(past)
        hits, listed = lists["broke out"], lists["listed"].iloc[0]
        test += (
            f" Of its {listed:,} first choices {hits.iloc[0]:,} broke out, against "
            f"{hits.iloc[1:].max():,} for the better of two rankings by recent mean."
        )
        caution = _miss(past, "chances") or _miss(past[past["chance"] > 0.1], "larger chances")
        caution = caution or "It knows of no coming event."
    numbers = {"breakouts_ahead": total, "breakouts_expected": expected}
    numbers["breakouts_observed"] = observed
    return Finding(
        "Which series may break out?",
        f"{claim} {DEFINITION}",
        test=test,
        caution=caution,
        numbers=numbers,
        evidence=("likely_breakouts", "breakout_reliability", "breakout_rankings", "forecast"),
    )


def _miss(cases: pd.DataFrame, which: str) -> str:
    """A warning if these chances were clearly too high or too low, and otherwise nothing."""
    expected, observed = cases["chance"].sum(), cases["broke out"].sum()
    if max(expected, observed) < max(FEWEST_BREAKOUTS, NEAR_ENOUGH * min(expected, observed)):
        return ""
    way = "high" if expected > observed else "low"
    return f"Its {which} ran too {way} there, so use them only to rank series."
