# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 4. How fast do series grow and shrink?
#
# The distribution of sizes can stand nearly still while the series inside it rise and fall by large
# factors. To explain the distribution we need the law of those moves.
#
# This notebook asks three things of them. What shape does their distribution have (Fig. 4)? Is it
# the same for small and large series (Fig. 5)? And does one move foretell the next? The answers are
# the raw material of the model in notebooks 5 and 6.

# %% tags=["parameters"]
data = "weibo-like"  # a named set, file, folder or glob
start = None  # the window; by default the last 29 usable periods
end = None
population = "persistent"  # or "all", or "cohort"
edges = None  # of the size intervals; by default the paper's
seed = 0
out = None  # a folder for figures and tables

# %%
import numpy as np
import pandas as pd

import hashtag_lib as hl
from hashtag_lib.findings import growth as words
from hashtag_lib.plots import growth as draw
from hashtag_lib.stats import growth
from hashtag_lib.stats.asymmetry import asymmetry
from hashtag_lib.stats.laplace import fit_laplace

study = hl.Study(globals())
chosen, kept = study.parameters, study.kept
kept

# %% [markdown]
# ## The growth rate
#
# The growth rate is the factor by which a series changes from one period to the next:
#
# $$ b(t) = \frac{x(t+1)}{x(t)}. \tag{1} $$
#
# Take a series that goes 10, 100, 50, is absent for a period, and then goes 20, 20.


# %%
def growth_rates(x):
    """Each move's starting size and growth rate. x has a row per series, with 0 for absent."""
    before, after = x[:, :-1], x[:, 1:]
    present = (before > 0) & (after > 0)
    return before[present], after[present] / before[present]


growth_rates(np.array([[10, 100, 50, 0, 20, 20]]))

# %% [markdown]
# It grew tenfold, halved, and later stood still. A rate needs the series in two adjacent periods,
# so none is taken into, out of or across the gap. A panel keeps the same moves as its `steps`.

# %%
steps = kept.steps
growth.require_varied_rates(steps)

# %%
size, b = growth_rates(kept.matrix())
print(f"{len(b):,} growth rates. The library's are the same: {np.array_equal(b, steps.rates)}")

# %% [markdown]
# ## A tent, not a bell
#
# Doubling and halving are moves of equal size, so we work with $\log b$. Logarithms here are in
# base 10, as in the authors' code: $\pm 0.3$ is a factor of 2.
#
# If each move were the sum of many small independent pushes, $\log b$ would be normal. The paper
# finds the Laplace law instead, as others have for firms:
#
# $$ p(\log b) = \frac{1}{\sqrt2\,\sigma}
#    \exp\left(-\frac{\sqrt2\,|\log b - \mu|}{\sigma}\right), \tag{2} $$
#
# with $\mu$ and $\sigma$ the mean and standard deviation of $\log b$. Its Weibo data give
# $\mu \approx 0$ and $\sigma \approx 0.31$.


# %%
def laplace(log_b, mu, sigma):
    return np.exp(-np.sqrt(2) * np.abs(log_b - mu) / sigma) / (np.sqrt(2) * sigma)


log_b = np.log10(b)
mu, sigma = log_b.mean(), log_b.std()

# %% [markdown]
# The library fits the same law, and adds 95% intervals.

# %%
fit = fit_laplace(steps, chosen.seed)

# %%
plain = mu, sigma, laplace(mu, mu, sigma)
library = fit.mean.value, fit.sigma.value, fit.fitted["Laplace"].max()
pd.DataFrame([plain, library], ["plain", "library"], ["μ", "σ", "peak density"]).round(4)

# %%
study.finding(words.laplace(fit))
study.figure(
    "fig4_growth_rates",
    draw.tent(fit),
    f"Fig. 4 of the paper. The density of log10 b over {fit.sigma.n:,} growth rates b (next size ÷ "
    "present size), with the Laplace law of the same mean and standard deviation σ. Its rivals, "
    "fitted by maximum likelihood, are a normal law and an asymmetric Laplace law whose two sides "
    "may differ in slope. The two Laplace lines can nearly coincide.",
)

# %% [markdown]
# The intervals in brackets come from redrawing whole series, since one series' moves are not
# independent, and from redrawing the shocks of the periods, since all series share a busy day. So
# they speak of other series and other periods like these.
#
# On these axes a Laplace law is a tent with straight sides, and a normal law is an arch. Points
# that flare out above the tent's feet are leaps more frequent than even Laplace allows. Small
# counts make the top ragged, since they can only take ratios such as 1, 2 and 3/2.
#
# Is the tent the best shape? The paper's main text gives no test. We fit each of the three laws by
# maximum likelihood, and compare them.

# %%
study.table(
    "growth_laws",
    words.rival_table(fit.rivals),
    "The Laplace law of log growth against two rivals. A positive log-likelihood ratio or change "
    "in Akaike's criterion (ΔAIC) favours Laplace; p says whether by more than chance.",
)

# %% [markdown]
# The asymmetric law contains the symmetric one, so its ratio is never positive. AIC counts every
# growth rate as independent evidence, and so overstates the case. The last column goes by $p$,
# which does not.
#
# ## Growth depends on size
#
# Gibrat's classic assumption is that $b$ has one law at every size. To test it, sort the moves into
# intervals by the size $x(t)$ at which they start, and treat falls ($b < 1$) and rises ($b > 1$)
# apart. Each side gets two numbers. One is the standard deviation $\sigma$ of $\log b$ on that
# side. The other is an exponent that says how rare the great leaps are:
#
# $$ P(\le b) \propto b^{\beta} \quad (b \ll 1), \qquad
#    P(\ge b) \propto b^{-\gamma_1} \quad (b \gg 1). $$
#
# A smaller exponent means more leaps. The paper defines its fits in a supplement; ours is the
# maximum-likelihood (Hill) estimate from the outermost fifth of each side.


# %%
def leap_exponent(log_b):
    lengths = log_b.abs() * np.log(10)
    shortest = lengths.quantile(0.8)
    return 1 / (lengths[lengths > shortest] - shortest).mean()


intervals = study.intervals
which = np.searchsorted(intervals.edges[1:], size, side="right")
moves = pd.Series(log_b, index=which)
falls, rises = moves[moves < 0].groupby(level=0), moves[moves > 0].groupby(level=0)
measures = {
    "mean": moves.groupby(level=0).mean(),
    "σ shrinking": falls.std(ddof=0),
    "β": falls.apply(leap_exponent),
    "σ growing": rises.std(ddof=0),
    "γ₁": rises.apply(leap_exponent),
}
by_hand = pd.DataFrame(measures, index=range(len(intervals))).set_axis(intervals.labels)
by_hand.round(2)

# %% [markdown]
# The library gives each of these an interval and a status.

# %%
by_size = growth.by_size(steps, intervals, chosen.seed)
shapes = growth.shapes_by_size(steps, intervals)

# %%
gaps = by_size["value"].unstack("measure") - by_hand
print(f"Where both tables have a value, they differ by at most {gaps.abs().max().max():.4f}.")

# %%
study.figure(
    "fig5_size_dependence",
    draw.size_dependence(shapes, by_size, intervals),
    "Fig. 5 of the paper. Growth rates b by the size x(t) at which a move starts: (a) densities, "
    "(b, c) cumulative curves of falls and of rises, (d, f) each side's standard deviation σ of "
    "log10 b, (e, g) the power-law exponent of its longest fifth, which is smaller where great "
    "leaps are more common. Hollow points rest on too few series, or are cut off by the floor.",
)
study.table(
    "growth_by_size",
    words.estimate_table(by_size),
    "By starting size: the mean of log10 growth, its standard deviation σ among falls and among "
    "rises, and the exponents of the longest falls (β) and rises (γ₁), with 95% intervals.",
)

# %% [markdown]
# Under Gibrat's assumption the curves in (a) to (c) would coincide, and (d) to (g) would be flat.
# On Weibo the paper finds the two sides going opposite ways: larger tags fall further, so (d)
# rises and (e) falls, and they climb less, so (f) falls and (g) rises. It contrasts this with
# studies of firms, in which both sides narrow.
#
# The rows for the mean matter next. Where the mean of $\log b$ is negative, series are pulled back
# down, and notebook 5 shows that this pull sets the power-law exponent.
#
# ## Is the asymmetry more than arithmetic?
#
# One slope for each side sums up the pattern, and needs no intervals: how much does that side's
# $\sigma$ change when the size is ten times larger? Try it where nothing grows at all. These
# synthetic series have fixed levels, and are counted with fresh noise in each period.

# %%
rng = np.random.default_rng(0)
levels = 10 / rng.random((3000, 1))
counts = rng.poisson(levels * rng.lognormal(0, 0.4, (3000, 29)))
still = hl.Panel.from_matrix(counts, floor=10).persistent()
{side: growth.widening(still.steps, side) for side in ("shrinking", "growing")}

# %% [markdown]
# Falls widen and rises narrow, just as in the paper. A series near the floor cannot fall far and
# still be seen, a small count jumps about by luck, and one that is large by luck falls back.
#
# So we set the data against themselves with the periods shuffled, which keeps every size and
# removes all dynamics. Two things keep that contest fair. Rises too long to have been seen as falls
# are left out, so that the floor cuts both sides alike. And since shuffling lengthens every step,
# the score compares the two sides' slopes of $1/\sigma$, to which regression to the mean adds about
# the same however long the steps are.

# %%
pattern = asymmetry(kept, chosen.seed)

# %%
study.finding(words.asymmetry(pattern))

# %% [markdown]
# ## Does one move foretell the next?
#
# The model will draw each growth rate afresh. The plain test of that is the correlation of
# $\log b(t)$ with $\log b(t + k)$, over all series together.

# %%
correlations = growth.autocorrelation(steps, lags=10, seed=chosen.seed)
in_order = growth.lag_correlation(steps, 1, chosen.seed)
shuffled = growth.lag_correlation(kept.shuffled(chosen.seed).steps, 1, chosen.seed)

# %%
study.finding(words.autocorrelation(in_order, shuffled))
study.table(
    "growth_autocorrelation",
    words.estimate_table(correlations, "Correlation"),
    "The correlation of log growth with that a number of periods later, with 95% intervals.",
)

# %% [markdown]
# Two landmarks help. A random walk, whose every move is permanent, has 0 at all lags. A fixed level
# seen through fresh noise has $-1/2$ at lag 1, since each lucky period is a rise and then a fall.
# A value between them means that part of each move is undone at once. A cycle shows as a bump at
# its own length.
#
# The paper finds a negative value at lag 1 and almost none beyond lag 2, and leaves it out of the
# model. Size-dependent growth makes some negative correlation by itself, because a series that has
# just risen is pulled down harder. Notebook 7 measures how much is left over, and what it costs to
# ignore it.
#
# ## Exercises
#
# 1. Run `asymmetry(still)`. Is the pattern `seen`? Is it `found`? Set its `score` beside
#    those of the `shuffled` copies, and do the same for `pattern`.
# 2. Change `leap_exponent` to use the outermost twentieth. If the leaps followed a true power law,
#    β and γ₁ would stay put. Do they?
# 3. Take growth rates over two periods, with `growth_rates(kept.matrix()[:, ::2])`. In a random
#    walk $\sigma$ would grow by $\sqrt2$. By how much does it here, and why?
#
# [Notebook 5](05_theory.ipynb) turns these growth rates into exponents. See also
# [the paper](https://doi.org/10.1038/s41598-023-49572-6), and [the manual](../docs/checks.md) for
# the tests and the error bars.
