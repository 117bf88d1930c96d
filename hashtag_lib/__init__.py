"""Size-dependent power laws in counts over time, after Jiang et al., Sci. Rep. 13, 22298 (2023).

Throughout, `alpha` is the exponent of P(X ≥ x), one less than the density's, and logarithms of
sizes and growth rates are to base 10. The notebooks show each step in a few plain lines. These
files hold the paper's method in full, and are best read in this order:

    panel.py                the sizes, the every-period filter and growth rates (Eq. 1)
    intervals.py            the size intervals
    stats/classes.py        three classes of series (Fig. 1)
    stats/curves.py         cumulative curves (Fig. 2)
    stats/exponents.py      the exponent of the tail, and in each interval (Figs 2 and 3)
    stats/laplace.py        the Laplace law of growth (Eq. 2, Fig. 4)
    stats/growth.py         growth at each size (Fig. 5)
    stats/distribution.py   how far one distribution is from another
    models/moments.py       exponents from growth rates (Eqs 4 and 14, Fig. 7)
    models/process.py       the process and its simulation (Eq. 5, Algorithm 1)
    models/exact_law.py     the distribution that the process settles to
    models/rebirth.py       the choice of λ (Eq. 15)
    models/growth_model.py  the model that joins these

Their error bars come from `stats/resampling.py`. The rest of `stats` and `models` is our own checks
and extensions, `sources` reads data, and `findings`, `plots` and `study` report. A file whose name
starts with an underscore is machinery, which a first reading can skip.
"""

lazy from .errors import InputError
lazy from .findings import Finding
lazy from .intervals import PAPER_EDGES, Intervals
lazy from .models.balanced import BalancedModel
lazy from .models.growth_model import GrowthModel
lazy from .models.memory import MemoryModel
lazy from .models.scorecard import scorecard
lazy from .panel import Panel
lazy from .sources.hashtags import extract_hashtags
lazy from .sources.loading import load
lazy from .stats.change import compare
lazy from .stats.power_law import fit_power_law
lazy from .study.notebook import Study

__all__ = [
    "PAPER_EDGES",
    "BalancedModel",
    "Finding",
    "GrowthModel",
    "InputError",
    "Intervals",
    "MemoryModel",
    "Panel",
    "Study",
    "compare",
    "extract_hashtags",
    "fit_power_law",
    "load",
    "scorecard",
]
