# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 2. What kinds of series are there?
#
# Some hashtags hum along at one level. Some follow the working week. Others belong to an event,
# and flare up and die away with it. The rest of the study pools all of them, so it is worth
# knowing first what goes into the pool.
#
# The paper sorts its series into three classes, *weakly stationary*, *periodic* and *other*, by
# comparing each one's autocorrelation with that of its shuffled self. The idea is the paper's. Its
# main text gives no rule, so the one below is ours.

# %% tags=["parameters"]
data = "weibo-like"  # a named set, file, folder or glob
start = None  # the window; by default the last 29 usable periods
end = None
population = "persistent"  # or "all", or "cohort"
normalise = False  # divide out each period's volume
drop = []  # patterns of series to leave out, such as "covid*"
edges = None  # of the size intervals; by default the paper's
seed = 0
out = None  # a folder for figures and tables
cycle = None  # in periods; by default 7 for days, 24 for hours, 12 for months
shuffles = 999  # per series

# %%
import hashtag_lib as hl
from hashtag_lib.plots import classes as draw
from hashtag_lib.stats.classes import classify

study = hl.Study(globals())
study.kept

# %% [markdown]
# ## Does the order matter?
#
# Shuffling a series keeps its values and destroys their order. If the real order is nothing
# special, then the series looks like one more of its own shuffles, whatever the distribution of
# its values.
#
# Order shows in the autocorrelation. With $z(t)$ the logarithm of the size, less its mean,
#
# $$ r(k) = \frac{\sum_t z(t)\,z(t+k)}{\sum_t z(t)^2} $$
#
# is positive when periods $k$ apart tend to be high together and low together. We take logarithms
# so that one huge day does not drown the rest, and a pair that touches a missing period drops out.
#
# Two numbers sum it up. A cycle of length $c$ brings the series back to the same place every $c$
# periods, which makes a **peak**:
#
# $$ \text{peak} = r(c) + r(2c) + r(3c) + \dots $$
#
# A trend or an event makes neighbouring periods alike, which is **memory**:
#
# $$ \text{memory} = d(1)^2 + \tfrac12 d(2)^2 + \tfrac13 d(3)^2, $$
#
# where $d(k)$ is $r(k)$ less its average over shuffles.
#
# Why not $r(c)$ alone? A steady trend has a positive $r(7)$ too. But its first week is unlike its
# last, so its $r(14)$ and $r(21)$ are negative and the sum stays low.
#
# ## Four series to check by eye
#
# Here are four invented series of four weeks each.

# %%
invented = {
    "steady": [10 + int(digit) for digit in "3141592653589793238462643383"],  # digits of π
    "weekdays": [20, 20, 20, 20, 20, 5, 5] * 4,
    "event": [5] * 12 + [80, 60, 40, 20, 10] + [5] * 11,
    "trend": list(range(10, 38)),
}
tiny = hl.Panel.from_matrix(list(invented.values()), names=list(invented), step="day")
classify(tiny).table.drop(columns=["mean size", "variation"]).round(3)

# %% [markdown]
# The weekday series repeats exactly. Of its 28 days, 21 have a partner one week on, 14 two weeks
# on and 7 three weeks on, so its peak is $(21 + 14 + 7)/28 = 1.5$.
#
# Each $p$ is the share of orders, the real one among them, that score at least as high as the real
# one. With 999 shuffles it cannot be less than 0.001. The rule is:
#
# 1. **Periodic** if the peak has $p \le 0.025$.
# 2. Otherwise **other** if the memory has $p \le 0.025$.
# 3. Otherwise **weakly stationary**: like its shuffles.
#
# So a series of independent values lands in the wrong class at most 5% of the time. Where there is
# no cycle to test, as with yearly data, the memory test has the whole 5%.
#
# ## The series in hand

# %%
classes = None
with study.attempt():
    chosen = study.parameters
    classes = classify(study.kept, chosen.cycle, chosen.shuffles, chosen.seed)
    steady, periodic, rest = classes.summary.share
    cyclic = f"{periodic:.0%} are periodic, with a cycle of {classes.cycle} periods"
    study.finding(
        f"Of {study.kept.n_series:,} series, {steady:.0%} are weakly stationary and {rest:.0%} "
        f"have a trend, an event or other memory; {cyclic if classes.cycle else classes.status}.",
        share_stationary=steady,
        share_periodic=periodic if classes.cycle else None,
        share_other=rest,
    )
    study.table("classes", classes.summary, "The three classes.")

# %% [markdown]
# Read the shares against chance: pure noise would give up to 2.5% periodic and 2.5% other.
#
# Figure 1 shows the clearest case among the 50 largest series of each class. Most members are
# noisier than these.

# %%
if classes:
    study.figure(
        "fig1_classes",
        draw.examples(study.kept, classes),
        "Figure 1. One series of each class: (a) like its shuffles, (b) with a peak in its "
        "autocorrelation at the cycle, (c) neither.",
    )

# %% [markdown]
# ## Steady, or just too small to tell?
#
# "Weakly stationary" means that the test found nothing, which is not proof that there is nothing.
# A count near 4 wobbles by half its size from luck alone, enough to hide a cycle that would be
# plain in a count near 400. If the weakly stationary share shrinks as series get larger, suspect
# that much of it is pattern hidden by noise.

# %%
if classes:
    study.figure(
        "classes_by_size",
        draw.shares_by_size(classes.by_size(study.intervals)),
        "The share of each class among series of each mean size.",
    )

# %% [markdown]
# ## What the classes do not say
#
# - A spike that lasts one period looks the same wherever a shuffle puts it, so that series counts
#   as weakly stationary. An event has to last a few periods to count as other.
# - A series with both a clear cycle and a trend counts as periodic.
# - A rhythm in the platform's whole volume shows in every large series. Set `normalise = True` to
#   see which series have a rhythm of their own.
#
# The paper now sets the classes aside and treats all series as one population, and so do we. The
# next notebook asks how their sizes are distributed.
