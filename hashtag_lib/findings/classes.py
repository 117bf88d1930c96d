"""Notebook 02's conclusion: what kinds of series there are."""

from .record import Finding
lazy from ..stats.classes import Classes


def kinds(classes: Classes, shuffled: Classes) -> Finding:
    """The shares of the three classes, beside those of the same data without dynamics."""
    steady, periodic, other = classes.summary["share"]
    if classes.cycle:
        cyclic, untested = f"{periodic:.0%} repeat every {classes.cycle} periods (periodic), ", ""
    else:
        cyclic, untested = "", f" {classes.status.capitalize()}."
    by_chance = 1 - shuffled.summary["share"].iloc[0]
    return Finding(
        question="Do series hold steady, repeat, or follow trends and events?",
        claim=f"Of {len(classes.table):,} series, {steady:.0%} show no pattern in time (weakly "
        f"stationary), {cyclic}and {other:.0%} have a trend, an event or other memory.",
        test="Each series was compared with random reorderings of itself, which find a false "
        f"pattern 5% of the time. With the periods shuffled, {by_chance:.0%} show one.",
        caution="Finding no pattern is no proof of none: counting noise hides those of small "
        f"series. A rhythm or trend in the total counts for every series that shares it.{untested}",
        numbers={
            "share_stationary": steady,
            "share_periodic": periodic if classes.cycle else None,
            "share_other": other,
        },
        evidence=("fig1_classes", "classes", "classes_by_size"),
    )
