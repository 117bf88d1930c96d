"""The report's technical terms, each defined in the part that first uses it."""

import re
from collections.abc import Iterable

# A term, the pattern that finds it, and what it means.
TERMS = [
    ("Series", r"\bseries\b", "one thing whose size is followed over time."),
    (
        "Brackets",
        r"\d \(-?[\d.,]+ to",
        "after an estimate, a 95% interval, for other series like these in other periods like "
        "these.",
    ),
    ("p", r"\bp [=<]", "how often chance alone would give so large a departure."),
    (
        "Floor",
        r"\bfloor\b",
        "the smallest size that every period records. Below it, a series counts as absent.",
    ),
    (
        "Memory model",
        r"memory model",
        "our alternative, in which each series goes on as like ones did before.",
    ),
    ("Volume", r"\bvolume", "how much is counted in a period, over all series."),
    (
        "Shuffled",
        r"[Ss]huffle",
        "the same sizes with their periods in random order, which leaves no dynamics.",
    ),
    (
        "Growth rate b",
        r"[Gg]rowth rate|log10 b|log₁₀ b",
        "a series' size over its size one period before. Logarithms are to base 10.",
    ),
    ("σ", r"σ", "the standard deviation of log b. At 0.3 a typical move is a factor of 2."),
    (
        "Eq. 7",
        r"Eq\. 7\b",
        "the paper's p(x) ∝ x^(−α−1): within one interval of sizes, the density is a power law.",
    ),
    (
        "Eq. 14",
        r"Eq\. 14",
        "the paper's ⟨b^α⟩ = 1: within an interval of sizes, the exponent α is the power at which "
        "the growth rates b average to 1.",
    ),
    (
        "Eq. 11",
        r"Eq\. 11",
        "the approximation behind Eq. 14, that a series comes from the interval it arrives in.",
    ),
    (
        "λ",
        r"λ",
        "the mean size at which a simulated series starts again after falling below the floor.",
    ),
    (
        "KS distance",
        r"\bKS\b|Eq\. 15",
        "the largest gap between two curves of the share that reach each size, from 0 to 1. The "
        "paper's Eq. 15 chooses λ to make it least.",
    ),
    (
        "Stationary law",
        r"stationary law",
        "the distribution of sizes at which a model settles in the long run.",
    ),
    (
        "CRPS",
        r"CRPS",
        "the continuous ranked probability score, the error of a forecast that gives a range of "
        "outcomes. Less is better.",
    ),
]


def first_used(texts: Iterable[str]) -> list[dict[str, str]]:
    """For each text, the terms that it is the first to use, with their meanings."""
    waiting, defined = list(TERMS), []
    for text in texts:
        used = [term for term in waiting if re.search(term[1], text)]
        defined.append({name: meaning for name, _, meaning in used})
        waiting = [term for term in waiting if term not in used]
    return defined
