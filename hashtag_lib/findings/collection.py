"""Notebook 01's conclusions: what the data are, and whom the every-period filter loses."""

from ..reading import listed
from .record import Finding
lazy from ..panel import Panel

_POPULATIONS = {
    "persistent": "Most results are for the {persistent} that are present in every period",
    "all": "Results are for all of them, of which {persistent} are present in every period",
    "cohort": "Results are for those that are present throughout the whole input",
}


def data(window: Panel, whole: Panel, population: str = "persistent") -> Finding:
    """What was counted, over which periods and above what floor, and what was left out."""
    source, words, persistent = window.source, window.source.reading, window.persistent()
    name = f"{source.title}, which is synthetic," if source.synthetic else source.title
    chosen = _POPULATIONS[population].format(persistent=f"{persistent.n_series:,}")
    size = "" if words.size_word == "size" else f" Size means {words.size_word}."
    among = " with data, from" if window.missing.any() else ","
    cautions = [_floor(window), _left_out(window), _uneven_volume(window)]
    share = persistent.sizes.sum() / window.sizes.sum()
    if population == "persistent" and share < 0.99:
        cautions.append(
            f"The {words.series_word} that miss a period hold {1 - share:.0%} of the total."
        )
    if {whole.label(0), whole.label(-1)} - {*window.labels, *window.left_out}:
        cautions.append(f"This is a window of a longer input, which runs from {whole.span}.")
    return Finding(
        question="What are the data?",
        claim=f"{name} follows {window.n_series:,} {words.series_word} over "
        f"{_periods(window.n_periods, window.step)}{among} {window.span}.{size} {chosen}."
        + ("" if source.synthetic or not source.credit else f" Source: {source.credit}"),
        caution=" ".join(filter(None, cautions)),
        numbers={
            "series": window.n_series,
            "persistent_series": persistent.n_series,
            "periods": window.n_periods,
            "missing_periods": int(window.missing.sum()),
            "periods_left_out": len(window.left_out),
            "floor": window.floor,
        },
        evidence=("volume", "rows"),
        topic="data",
    )


def every_period_filter(window: Panel) -> Finding:
    """How much of the data the series that are never absent stand for."""
    persistent, word = window.persistent(), window.source.reading.series_word
    share = persistent.sizes.sum() / window.sizes.sum()
    lost = persistent.n_series < window.n_series
    return Finding(
        question="Who is present in every period?",
        claim=f"Of {window.n_series:,} {word}, {persistent.n_series:,} "
        f"({persistent.n_series / window.n_series:.1%}) are present in every period. They make "
        f"up {share:.1%} of the total of all sizes.",
        caution="The paper studies only such series. What holds for them need not hold for those "
        "that are small, new or short-lived."
        if lost
        else "",
        numbers={"persistent_volume_share": share},
        evidence=("every_period_filter", "largest_lost") if lost else ("every_period_filter",),
    )


def _floor(window: Panel) -> str:
    if window.floor == 1 and window.discrete:
        return ""
    floor = f"{window.floor:,.6g}" if window.floor < 1e6 else f"{window.floor:,.0f}"
    recorded = window.recorded
    if len(window.sizes) == window.n_series * window.n_periods:
        return f"The smallest size is {window.sizes.min():,.6g}."
    if recorded is not None and recorded.floor is not None:
        return f"Sizes below {floor} (the floor, as given) count as absent, not as zero."
    return f"Some periods record no size below {floor} (the floor), so such sizes count as absent."


def _uneven_volume(window: Panel) -> str:
    totals = window.volume[window.volume > 0]
    if totals.max() < 2 * totals.min():
        return ""
    return (
        f"The largest period's total is {totals.max() / totals.min():,.1f} times the smallest's, "
        "and the paper's model assumes a constant total."
    )


def _left_out(window: Panel) -> str:
    by_reason: dict[str, list[str]] = {}
    for label, reason in window.left_out.items():
        by_reason.setdefault(reason, []).append(label)
    if not by_reason:
        return ""
    parts = [f"{listed(labels, 3)} ({reason})" for reason, labels in by_reason.items()]
    return f"Periods left out: {'; '.join(parts)}."


def _periods(count: int, step: str) -> str:
    if not step.isalpha():
        return f"{count:,} {'period' if count == 1 else 'periods'} of {step}"
    return f"{count:,} {step}" if count == 1 else f"{count:,} {step}s"
