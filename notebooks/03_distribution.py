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

# %% tags=["parameters"]
data = "weibo-like"  # a named set, file, folder or glob
start = None  # the window; by default the last 29 usable periods
end = None
population = "persistent"  # or "all", or "cohort"
normalise = False  # divide out each period's volume
drop = []  # patterns of series to leave out, such as "covid*"
edges = None  # of the size intervals; by default the paper's
xmin = None  # where the tail starts; by default 100, if the data span it
seed = 0
out = None  # a folder for figures and tables

# %%
import hashtag_lib as hl
from hashtag_lib.plots import distribution as draw
from hashtag_lib.stats import curves, exponents
from hashtag_lib.stats.rivals import compare_rivals

study = hl.Study(globals())
kept, seed = study.kept, study.parameters.seed
kept

# %% [markdown]
# ## The cumulative curve
#
# A histogram of a heavy tail is mostly empty bins. The cumulative curve needs no bins: at each size
# $x$ it gives the share of series that are at least that large, $P(X \ge x)$. Here it is for eight
# sizes.

# %%
tiny = [1, 1, 1, 1, 2, 2, 4, 8]
curves.cumulative(tiny)

# %% [markdown]
# Each doubling of the size halves the share. That is a power law,
#
# $$ P(X \ge x) \propto x^{-\alpha}, $$
#
# with $\alpha = 1$. The smaller $\alpha$ is, the heavier the tail: below 2 its variance is
# infinite, and below 1 so is its mean. The density falls as $x^{-\alpha-1}$, and most other
# software reports that exponent, which is one more than ours.
#
# ## The exponent of the tail
#
# For $n$ real numbers from $x_{\min}$ up, the likelihood is greatest at
#
# $$ \hat\alpha = \frac{n}{\sum_i \ln (x_i / x_{\min})}. $$
#
# In the tiny sample the logarithms add up to $7 \ln 2$, so this gives $8 / (7 \ln 2) = 1.649$.

# %%
hl.fit_power_law(tiny, xmin=1, discrete=False)

# %% [markdown]
# That is far from 1, because the formula takes each 1 for exactly 1.000, when a count of 1 stands
# for a whole stretch of the axis. Counts have a likelihood of their own, in which a sum over whole
# numbers replaces the integral. The fitter uses it whenever all the values are whole.

# %%
hl.fit_power_law(tiny, xmin=1)

# %% [markdown]
# Now the data. The paper starts its tail at 100, and so do we if the sizes span that scale. If they
# do not, the tail starts where the fitted law comes closest to the data, by the Kolmogorov–Smirnov
# (KS) distance: the largest vertical gap between the two curves.
#
# The paper gives no error for its exponent of 1.12, and the textbook one, $\alpha/\sqrt n$, would
# be much too small. A series that is large today will be large tomorrow, so its periods are not
# separate pieces of evidence. And one event can lift all series at once. Our intervals redraw whole
# series, and add the shocks that all series seem to share. So they say how far the exponent could
# differ for *other series like these, in other periods like these*. They do not reach to another
# platform or another year, and they take the tail's start as given.

# %%
tail_from = exponents.tail_start(kept, study.parameters.xmin)
alpha = exponents.tail_exponent(kept, tail_from, seed)
study.finding(
    f"From size {tail_from:g} up, the tail exponent is α = {alpha.text()}, "
    f"from {alpha.n:,} sizes of {alpha.series:,} series."
    if alpha.value > 0
    else f"There is no tail to fit from size {tail_from:g} up: {alpha.status}.",
    tail_exponent=alpha,
    tail_start=tail_from,
)

# %% [markdown]
# That estimate pools all periods. The paper draws a curve for each, and fits their *median*. We
# take the median rank by rank: the median over periods of the largest size, of the second largest,
# and so on. The result is a typical period, free of any one period's events.

# %%
median, guides = curves.median_curve(kept), {}
with study.attempt():
    typical = hl.fit_power_law(curves.median_sizes(kept), tail_from)
    guides[f"α = {typical.alpha:.2f}, fitted to the median"] = typical.line()
    study.finding(
        f"Fitted to the median curve, as in the paper, the tail exponent is {typical.alpha:.2f}.",
        median_exponent=typical.alpha,
    )
study.figure(
    "fig2_cumulative",
    draw.periods(curves.period_curves(kept), median, guides),
    f"Figure 2. The cumulative distribution of sizes in each of {kept.n_periods} periods, and "
    f"their median. A dashed line is the maximum-likelihood power law from {tail_from:g} up.",
)

# %% [markdown]
# If the thin curves lie on one another, the distribution stands still, as the paper's model
# assumes. If they slide sideways from light to dark, the overall volume is drifting; notebook 7
# tests for that. They always fray at the lower right, where each step is a single series.
#
# ## A slope for each interval
#
# The paper cuts the size axis at 1, 4, 16, …, 4096 and fits a straight line to the median curve in
# each piece. We regress on twelve points an interval, evenly spaced in $\log x$. The last slope
# rests on the few largest series, so expect it to be rough.

# %%
intervals = study.intervals
table = exponents.interval_exponents(kept, intervals, seed)
study.figure(
    "fig3_slopes",
    draw.slopes(median, exponents.median_lines(kept, intervals), table, intervals),
    " ".join(["Figure 3. The median curve and its slope in each interval.", *intervals.notes]),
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
    table,
    "The exponent of the density (Eq. 7) and the slope of the pooled cumulative curve, with their "
    "95% intervals, and the slope of the median curve. n counts sizes, and series distinct series.",
    digits=2,
)

# %% [markdown]
# Read `series` before `n`. A thousand sizes may be the same few dozen series seen again and again.
# Where they amount to fewer than 20 equally long ones, the status says that the interval is
# unreliable.
#
# ## Does the exponent change by more than chance?
#
# The edges are arbitrary, so nothing should hang on them. In their place we can slide a window
# along the axis, reaching a factor of 3 to each side and weighted towards its middle, and fit Eq. 7
# within it.

# %%
study.figure(
    "local_exponent",
    draw.local_exponent(exponents.smooth_exponent(kept, seed=seed), table, intervals),
    "The exponent of the density as a smooth function of size, and in each interval (colours), "
    "with 95% intervals; dotted where too few series stand behind it. A single power law would be "
    "a level line.",
)

# %% [markdown]
# The band holds at each size separately, so even a true power law will stray from it here and
# there. A test needs one number. Ours is the *bend*: cut the sizes at the knee, which a fifth of
# them reach, and subtract the exponent below the knee from the exponent above it. A single power
# law has a bend of zero, and a curve that steepens has a positive one.
#
# We ask twice. Over all sizes a bend is the paper's claim, but it is easily come by: keeping only
# the series present in every period thins out the small ones, and that alone bends the curve.
# Within the tail it is the stronger claim.

# %%
for name, low in {"whole": kept.floor, "tail": tail_from}.items():
    knee = exponents.knee_of(kept, low)
    bend = exponents.bend(kept, low, knee, seed)
    opening = "Over all sizes" if name == "whole" else "Within the tail"
    study.finding(
        f"{opening}, {exponents.read_bend(bend, low, knee)}",
        **{f"{name}_bend": bend, f"{name}_bend_p": bend.p},
    )

# %% [markdown]
# A bend can be real and still be the work of a handful of series. Notebook 8 looks for them.
#
# ## Is the tail a power law at all?
#
# Any sample yields an exponent. To see whether the law fits, Clauset, Shalizi and Newman (2009)
# draw many samples from the fitted law, fit each afresh, and ask how often its KS distance is as
# large as the data's. That share is $p$, and below 0.1 they reject the law.
#
# The test assumes independent values. Given the repeated sizes of a panel, it would reject nearly
# every true power law. So we tell the fitter which series each size belongs to, and it tests one
# size drawn at random from each.

# %%
fit = None
with study.attempt():
    given = exponents.fixed_start(kept, study.parameters.xmin)  # if None, each sample is scanned
    fit = hl.fit_power_law(kept.sizes, given, groups=kept.series)
    study.say(fit.p_value(seed=seed).reading)

# %% [markdown]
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
# The `ratio` is the power law's log-likelihood less the rival's, and `z` is the ratio over its
# standard error. `aic` charges the rival for any extra parameter. In all three a negative number
# favours the rival.

# %%
if fit:
    rivals = compare_rivals(fit, kept.period, seed)
    study.table("rival_laws", rivals.table, f"Rivals to the power law from {tail_from:g} up.", 2)
    study.figure(
        "rival_laws",
        draw.rivals(curves.cumulative(kept.sizes[fit.in_tail]), rivals.curves),
        "The tail of all periods together, and each law fitted to it.",
    )

# %% [markdown]
# Trust `p` over `aic`, which counts every size as fresh evidence and so overstates each difference
# in a panel. All rivals but the exponential can imitate a power law as closely as they like, and
# "at its power-law limit" means that this was the best they could do. Expect "neither" often: over
# two or three decades, a log-normal and a power law are hard to tell apart.
#
# We now have the shape to be explained. Notebook 4 turns to the moves that produce it.
