# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 3. Is it one power law, or several?
#
# In any period most series are small and a few are enormous. The usual summary of such a spread is
# a power law: a straight line on logarithmic axes, with one exponent for all sizes. The paper's
# central observation is that its line is not straight, and that the exponent changes with size.
#
# This notebook draws the distribution (Fig. 2) and measures its exponent, first for the whole tail
# and then piece by piece (Fig. 3). It goes on to two questions that the paper's main text does not
# test. Is the change more than chance? And would another law do better?
#
# The default data are synthetic, and their tail was made with one exponent: expect no bend in it.

# %% tags=["parameters"]
data = "weibo-like"  # a named set, file, folder or glob
start = None  # the window; by default the last 29 usable periods
end = None
population = "persistent"  # or "all", or "cohort"
xmin = None  # where the tail starts; by default at the 100th largest series
seed = 0
out = None  # a folder for figures and tables

# %%
import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import zeta

import hashtag_lib as hl
from hashtag_lib.findings import distribution as words
from hashtag_lib.plots import distribution as draw
from hashtag_lib.stats import curves, exponents
from hashtag_lib.stats.rivals import compare_rivals

study = hl.Study(globals())
chosen, kept = study.parameters, study.kept
kept

# %% [markdown]
# ## The cumulative curve
#
# A histogram of a heavy tail is mostly empty bins. The cumulative curve needs no bins: at each size
# $x$ it gives the share of series that are at least that large, $P(X \ge x)$. Here it is for eight
# sizes.

# %%
tiny = np.array([1, 1, 1, 1, 2, 2, 4, 8])
{x: float(np.mean(tiny >= x)) for x in [1, 2, 4, 8]}

# %% [markdown]
# Each doubling of the size halves the share. That is a power law,
#
# $$ P(X \ge x) \propto x^{-\alpha}, $$
#
# with $\alpha = 1$. The smaller $\alpha$ is, the heavier the tail: below 2 its variance is
# infinite, and below 1 so is its mean. The density falls as $x^{-\alpha-1}$, and most other
# software reports that exponent, which is one more than ours.
#
# ## Where does the tail start?
#
# Real curves bend, so the exponent depends on where we start to fit. The paper starts at 100 uses a
# day. But with ten times the posts, or with weeks for days, 100 would meet quite another part of
# the same curve. We start at a rank, which none of that moves: the size of the 100th largest series
# in a typical period. Where under 200 series are present in every period, that filter would cut
# into the tail, so we count all series; and if those too are under 200, start at the middle one.

# %%
counted = exponents.tail_series(kept, study.panel, chosen.xmin)
tail_from = exponents.tail_start(counted, chosen.xmin)
fit = hl.fit_power_law(counted, tail_from)
tail = counted.sizes[counted.sizes >= tail_from]
print(f"{len(tail):,} sizes from {tail_from:g} up")

# %% [markdown]
# ## The likelihood
#
# For real numbers from $x_{\min}$ up the density is $\alpha\,x_{\min}^{\alpha}\,x^{-\alpha-1}$, and
# the likelihood of $n$ of them is greatest at
#
# $$ \hat\alpha = \frac{n}{\sum_i \ln (x_i / x_{\min})}. $$
#
# In the tiny sample the logarithms add up to $7 \ln 2$, so this gives $8 / (7 \ln 2) = 1.649$.


# %%
def exponent_of_reals(sizes, xmin):
    return 1 / np.mean(np.log(sizes / xmin))


print(f"{exponent_of_reals(tiny, 1):.3f}")

# %% [markdown]
# That is far from 1, because the formula takes each 1 for exactly 1.000, when a count of 1 stands
# for a whole stretch of the axis. For counts a sum over whole numbers, Hurwitz's $\zeta$, replaces
# the integral:
#
# $$ p(x) = \frac{x^{-\alpha-1}}{\zeta(\alpha+1,\,x_{\min})}. $$
#
# No formula gives the best $\alpha$ now, so we search for it.


# %%
def exponent_of_counts(sizes, xmin):
    def minus_log_likelihood(alpha):
        return (alpha + 1) * np.mean(np.log(sizes)) + np.log(zeta(alpha + 1, xmin))

    return minimize_scalar(minus_log_likelihood, bounds=(0.01, 20)).x


print(f"{exponent_of_counts(tiny, 1):.3f}")

# %% [markdown]
# The library chooses between the two, and knows counts in any unit, such as thousands, by their
# common step or *grain*. On the data in hand:

# %%
if fit.discrete:
    by_hand = exponent_of_counts(tail / fit.grain, fit.xmin / fit.grain)
else:
    by_hand = exponent_of_reals(tail, tail_from)
print(f"by hand {by_hand:.3f}, library {fit.alpha:.3f}")

# %% [markdown]
# ## How sure is it, and is it a power law at all?
#
# The paper gives no error for its exponent of 1.12, and the textbook one, $\alpha/\sqrt n$, would
# be much too small. A series that is large today will be large tomorrow, so its periods are not
# separate pieces of evidence. And one event can lift all series at once. Our intervals redraw whole
# series, and add the shocks that all series seem to share. So they say how far the exponent could
# differ for *other series like these, in other periods like these*. They do not reach to another
# platform or another year, and they take the tail's start as given.
#
# Any sample yields an exponent. To see whether the law fits, Clauset, Shalizi and Newman (2009)
# draw many samples from the fitted law, and fit each afresh. They ask how often its largest gap
# from its own fit, the Kolmogorov–Smirnov (KS) distance, is as large as the data's. That share is
# $p$, and below 0.1 they reject the law. The test assumes independent values, and would reject
# nearly every true power law in a panel. So it takes one size, drawn at random, from each series.

# %%
alpha = exponents.tail_exponent(counted, tail_from, chosen.seed)
p = fit.p_value(seed=chosen.seed)
rivals = compare_rivals(fit, seed=chosen.seed)  # other laws, which the last section explains

# %%
study.finding(words.tail(fit, alpha, p, rivals.table, counted, kept, chosen.xmin))

# %% [markdown]
# That estimate pools all periods. The paper draws a curve for each, and fits their *median*. We
# take the median rank by rank: the median over periods of the largest size, of the second largest,
# and so on. The result is a typical period, free of any one period's events.

# %%
daily, typical = curves.period_curves(counted), curves.median_curve(counted)

# %%
study.figure(
    "fig2_cumulative",
    draw.periods(daily, typical, {f"Power law, α = {alpha.value:.2f}": fit.line()}),
    f"Fig. 2 of the paper. The share of series that reach each size, in each of {kept.n_periods} "
    "periods and in their median. The dashed line is the power law fitted to the tail.",
)

# %% [markdown]
# If the thin curves lie on one another, the distribution stands still, as the paper's model
# assumes. If they slide sideways from light to dark, the overall volume is drifting; notebook 7
# tests for that. They always fray at the lower right, where each step is a single series.
#
# ## Other starts, and the paper's
#
# If the tail were one power law, every start within it would give the same exponent, and only the
# error would grow as fewer series remained. Look for a level stretch.

# %%
by_start = exponents.exponent_by_start(counted, seed=chosen.seed)

# %%
study.figure(
    "exponent_by_start",
    draw.by_start(by_start, tail_from, exponents.PAPER_XMIN),
    "The tail exponent α from each start. One power law would give a level line.",
)

# %% [markdown]
# For comparison with the paper's 1.12, here is the exponent from 100, where the sizes span it. Its
# test can disagree with the first: each rejects even a true power law one time in ten, and a flaw
# among the largest sizes weighs less in a longer tail.

# %%
if kept.floor <= 100 < np.quantile(kept.sizes, 0.99, method="lower"):
    pooled = exponents.tail_exponent(kept, 100, chosen.seed)
    of_median = hl.fit_power_law(curves.median_sizes(kept), 100)
    its_p = hl.fit_power_law(kept, 100).p_value(seed=chosen.seed)
    study.finding(words.papers_tail(pooled, of_median, its_p))

# %% [markdown]
# ## A slope for each interval
#
# The paper cuts the size axis at 1, 4, 16, …, 4096 and fits a straight line to the median curve in
# each piece. We regress on twelve points an interval, evenly spaced in $\log x$. The last slope
# rests on the few largest series, so expect it to be rough.

# %%
intervals, median = study.intervals, curves.median_curve(kept)
table = exponents.interval_exponents(kept, intervals, chosen.seed)
lines = exponents.median_lines(kept, intervals)

# %%
for label, line in zip(intervals.labels, lines, strict=True):
    if len(line.x):
        slope, _ = np.polyfit(np.log(line.x), np.log(median.at(line.x)), 1)
        print(f"{label}: by hand {-slope:z.2f}, library {table['median_slope'][label]:z.2f}")

# %%
caption = "Fig. 3 of the paper. The median curve, and its slope in each interval of sizes."
study.figure(
    "fig3_slopes",
    draw.slopes(median, lines, table, intervals),
    " ".join([caption, *intervals.notes]),
)

# %% [markdown]
# One power law would give the same slope in every interval.
#
# There is a second way to give an interval an exponent. The theory in notebook 5 supposes that
# within interval $i$ the *density* is
#
# $$ p_i(x) = c_i\, x^{-\alpha_i - 1}. \tag{7} $$
#
# For a single power law the two agree. Otherwise they do not, because the cumulative curve at $x$
# also counts everything above $x$. Its slope can never be negative, whereas $\alpha_i$ is negative
# wherever series become more common as $\log x$ rises. We fit Eq. 7 by maximum likelihood between
# the interval's two edges. Eq. 14 predicts this exponent, and not the slope.

# %%
study.table(
    "interval_exponents",
    words.interval_table(table),
    "In each interval, the exponent of the density (Eq. 7), and the slopes of the cumulative curve "
    "of all periods together and of the median curve. Brackets hold 95% intervals.",
    digits=2,
)

# %% [markdown]
# Read the number of series before that of sizes. A thousand sizes may be the same few dozen series
# seen again and again. Where they amount to fewer than 20 equally long ones, the status says that
# the interval is unreliable.
#
# ## Does the exponent change by more than chance?
#
# The edges are arbitrary, so nothing should hang on them. In their place we can slide a window
# along the axis, reaching a factor of 3 to each side and weighted towards its middle, and fit Eq. 7
# within it.

# %%
smooth = exponents.smooth_exponent(kept, points=16, seed=chosen.seed)

# %%
study.figure(
    "local_exponent",
    draw.local_exponent(smooth, table, intervals),
    "The exponent of the density near each size, and in each interval. One power law would give a "
    "level line.",
)

# %% [markdown]
# The band holds at each size separately, so even a true power law will stray from it here and
# there. A test needs one number. Ours is the *bend*: cut the sizes at the knee, which a fifth of
# them reach, and subtract the exponent below the knee from the exponent above it. A single power
# law has a bend of zero, and a curve that steepens has a positive one.
#
# Over all sizes a bend is too easily come by. Give series fixed levels on one exact power law, add
# noise, and keep those that never fall silent: the small ones thin out, and the curve bends. So we
# test only the largest tenth of the series, or the tail if that is longer, and ask that the bend
# also be there when no series is left out.

# %%
bend_from = exponents.bend_start(kept, chosen.xmin)
knee = exponents.knee_of(kept, bend_from)
bend = exponents.bend(kept, bend_from, knee, chosen.seed)
unfiltered = exponents.bend(study.panel, bend_from, knee, chosen.seed)

# %%
study.finding(words.bend(bend, unfiltered, bend_from, knee))

# %% [markdown]
# A bend can be real and still be the work of a handful of series. Notebook 8 looks for them.
#
# ## Would another law do better?
#
# A large $p$ does not prove the law, since others may fit as well. We fit five rivals to the same
# sizes, over the same range:
#
# | Law | Density, up to a constant | Where it comes from |
# |---|---|---|
# | Log-normal | $x^{-1} \exp[-(\log x - \mu)^2 / 2\sigma^2]$ | growth by random factors |
# | Exponential | $e^{-x/s}$ | a tail that is not heavy |
# | Stretched exponential | $x^{k-1} \exp[-(x/s)^k]$ | between the exponential and a power law |
# | Power law with cut-off | $x^{-\alpha-1} e^{-x/s}$ | a limit to growth |
# | q-exponential | $[1 + (q-1)\,x/s]^{-1/(q-1)}$ | Tsallis statistics, which the paper mentions |
#
# The log ratio is the power law's log-likelihood less the rival's, and ΔAIC charges the rival for
# any extra parameter. In both, a negative number favours the rival.

# %%
study.table(
    "rival_laws",
    words.rival_table(rivals.table),
    f"Other laws for the sizes from {tail_from:g} up. A negative log-likelihood ratio or change in "
    "Akaike's criterion (ΔAIC) favours the rival; p says whether by more than chance.",
    digits=2,
)
study.figure(
    "rival_laws",
    draw.rivals(curves.cumulative(tail), rivals.curves),
    "The tail of all periods together, and each law fitted to it. Laws joined by = coincide.",
)

# %% [markdown]
# Trust $p$ over ΔAIC, which counts every size as fresh evidence and so overstates each difference
# in a panel. All rivals but the exponential can imitate a power law as closely as they like, and
# "at its power-law limit" means that this was the best they could do. Expect "neither" often: over
# two or three decades, a log-normal and a power law are hard to tell apart.
#
# ## Exercises
#
# 1. Apply `exponent_of_reals` and `exponent_of_counts` to the sizes from 2, from 10 and from 50 up.
#    From what size on does it no longer matter which you use?
# 2. Keep a tenth of the uses at random, with `np.random.default_rng(0).binomial(kept.counts, 0.1)`,
#    and make a panel of that with `hl.Panel.from_matrix`. Which moves more, the exponent from 100
#    or the one from the default start?
# 3. Test the bend from the floor up, with `exponents.bend(kept, kept.floor)`. Then do the same for
#    `study.panel`, which holds every series. How much of that bend did the filter make?
#
# We now have the shape to be explained. [Notebook 4](04_growth.ipynb) turns to the moves that
# produce it. See also [the paper](https://doi.org/10.1038/s41598-023-49572-6), and
# [the manual](../docs/tails.md) for the fitter's options.
