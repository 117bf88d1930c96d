"""How much of growth is counting noise, how much passes and how much lasts."""

from ..stats.growth_parts import GrowthParts, PartsStatus
from ..stats.resampling import Estimate
from .record import Finding

QUESTION = "How much of a period's growth is counting noise, how much passes, and how much lasts?"
OBSTACLES = {
    PartsStatus.TOO_FEW_SERIES: "too few series are large enough to measure",
    PartsStatus.TOO_STEADY: "the sizes move less than independent counts would",
    PartsStatus.POOR_FIT: (
        "the variance of growth does not rise with the lag as three such parts would make it, as "
        "happens when series have trends or cycles of their own"
    ),
    PartsStatus.TOO_SLOW: "changes fade too slowly to tell in this window whether they last",
}


def three_parts(parts: GrowthParts) -> Finding:
    """The shares of the variance of one period's growth."""
    evidence = ("growth_parts",)
    numbers = {f"{name}_share": getattr(parts, name) for name in ("counting", "passing", "lasting")}
    numbers["half_life"] = parts.half_life
    if not parts.status.reliable:
        claim = f"These data cannot tell the three apart: {OBSTACLES[parts.status]}."
        return Finding(QUESTION, claim, "unclear", numbers=numbers, evidence=evidence)

    passes = f"{_share(parts.passing)} passes"
    if parts.half_life.reliable:
        passes += f", with a half-life of {parts.half_life.text(1)} periods"
    noise = f"{_share(parts.counting)} is counting noise; " if parts.counting.reliable else ""
    claim = (
        f"Of the variance of one period's growth, {noise}{passes}; and {_share(parts.lasting)} "
        "lasts. In the paper's model, each period's growth builds on all of the last."
    )
    longest = parts.by_lag.index[-1]
    rise = parts.by_lag["measured"].iloc[-1] / parts.by_lag["measured"].iloc[0]
    test = (
        f"Over {longest} periods the variance is {rise:.1f} times that over one. It would be "
        f"{longest} times if everything lasted, and would not rise with the periods shuffled."
    )
    caution = (
        f"This is for the {parts.passing.series:,} series of usual size {parts.least_size:,g} or "
        "more, apart from the movement that they share. "
    )
    if parts.status is PartsStatus.NOT_COUNTS:
        caution += "The sizes are not counts, so any error of measurement is in the passing part."
    else:
        caution += "In smaller series, counting noise takes more."
    return Finding(QUESTION, claim, "measured", test, caution, numbers, evidence)


def _share(share: Estimate) -> str:
    if share.high < 0.01:
        return "under 1%"
    digits = 0 if share.high - share.low > 0.02 else 1
    return f"{share.value:.{digits}%} ({100 * share.low:.{digits}f} to {share.high:.{digits}%})"
