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
# [The paper](https://doi.org/10.1038/s41598-023-49572-6) sorts its series into three classes,
# *weakly stationary*, *periodic* and *other*, by comparing each one's autocorrelation with that of
# its shuffled self. The idea is the paper's. Its main text gives no rule, so the one below is ours.

# %% tags=["parameters"]
data = "weibo-like"  # a named set, file, folder or glob
start = None  # the window; by default the last 29 usable periods
end = None
population = "persistent"  # or "all", or "cohort"
seed = 0
out = None  # a folder for figures and tables
cycle = None  # in periods; by default 7 for days, 24 for hours, 12 for months
shuffles = 999  # per series

# %%
import numpy as np
import pandas as pd

import hashtag_lib as hl
from hashtag_lib.findings import classes as words
from hashtag_lib.plots import classes as draw
from hashtag_lib.stats.classes import classify

study = hl.Study(globals())
chosen, kept = study.parameters, study.kept
kept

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


# %%
def autocorrelation(z, k):
    """z has a mean of 0, and NaN for a missing period."""
    return np.nansum(z[k:] * z[:-k]) / (np.nansum(z * z) or 1)  # 0 for a constant series


# %% [markdown]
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
# The test is to work out both for the real order and for many shuffled ones. Each $p$ is the share
# of orders, the real one among them, that score at least as high as the real one.


# %%
def shuffle_test(sizes, c, rng, n_shuffles=199):
    """The peak and the memory of one series with a cycle of c periods, and the p of each."""
    z = np.log(sizes) - np.nanmean(np.log(sizes))
    usable, lags = ~np.isnan(z), np.array([1, 2, 3])
    peaks, r = [], []
    for _ in range(1 + n_shuffles):  # the real order comes first
        peaks.append(sum(autocorrelation(z, k) for k in range(c, len(z), c)))
        r.append([autocorrelation(z, k) for k in lags])
        z[usable] = rng.permutation(z[usable])
    memories = ((r - np.mean(r[1:], axis=0)) ** 2 / lags).sum(axis=1)
    scores = pd.DataFrame({"peak": peaks, "memory": memories}).round(9)
    real = scores.iloc[0]
    return pd.concat([real, (scores >= real).mean().add_prefix("p ")])


# %% [markdown]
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
rng = np.random.default_rng(chosen.seed)
pd.DataFrame({name: shuffle_test(x, 7, rng) for name, x in invented.items()}).T.round(3)

# %% [markdown]
# The weekday series repeats exactly. Of its 28 days, 21 have a partner one week on, 14 two weeks
# on and 7 three weeks on, so its peak is $(21 + 14 + 7)/28 = 1.5$.
#
# With 199 shuffles no $p$ can be less than 1/200. The rule is:
#
# 1. **Periodic** if the peak has $p \le 0.025$.
# 2. Otherwise **other** if the memory has $p \le 0.025$.
# 3. Otherwise **weakly stationary**: like its shuffles.
#
# So a series of independent values lands in the wrong class at most 5% of the time. Where there is
# no cycle to test, as with yearly data, the memory test has the whole 5%.
#
# ## The series in hand
#
# The library runs the same test on every series at once. We also give it the same data with the
# periods shuffled, where there is no pattern to find.

# %%
classes = classify(kept, chosen.cycle, chosen.shuffles, chosen.seed)
without_dynamics = classify(kept.shuffled(rng), chosen.cycle, 199, chosen.seed)

# %% [markdown]
# For the largest series, here is our own test beside the library's. They draw different shuffles,
# so the memory and each $p$ agree only roughly. An absent cell counts as half the floor.

# %%
largest = classes.table["mean size"].idxmax()
sizes = np.maximum(kept.select(kept.names == largest).matrix()[0], kept.floor / 2)
plain = shuffle_test(sizes, classes.cycle or len(sizes), rng)
both = pd.DataFrame({"by hand": plain, "library": classes.table.loc[largest, plain.index]})
both.dropna().astype(float).T.round(2)

# %%
shares = {
    "series": classes.summary["series"],
    "% of series": 100 * classes.summary["share"],
    "% with periods shuffled": 100 * without_dynamics.summary["share"],
}
study.finding(words.kinds(classes, without_dynamics))
study.table("classes", pd.DataFrame(shares), "The three classes of pattern in time.", digits=1)

# %% [markdown]
# The figure shows the clearest case among the 50 largest series of each class. Most members are
# noisier than these.

# %%
study.figure(
    "fig1_classes",
    draw.examples(kept, classes),
    "Fig. 1 of the paper. A clear case of each class: (a) like random reorderings of itself, "
    "(b) repeating with a cycle, (c) with a trend, an event or other memory.",
)

# %% [markdown]
# ## Steady, or just too small to tell?
#
# "Weakly stationary" means that the test found nothing, which is not proof that there is nothing.
# A count near 4 wobbles by half its size from luck alone, enough to hide a cycle that would be
# plain in a count near 400. If the weakly stationary share shrinks as series get larger, suspect
# that much of it is pattern hidden by noise.

# %%
study.figure(
    "classes_by_size",
    draw.shares_by_size(classes.by_size(study.intervals)),
    "The share of each class among the n series of each mean size. Weakly stationary means that "
    "no pattern in time was found; other, a trend, an event or other memory.",
)

# %% [markdown]
# ## What the classes do not say
#
# - A spike that lasts one period looks the same wherever a shuffle puts it, so that series counts
#   as weakly stationary. An event has to last a few periods to count as other.
# - A series with both a clear cycle and a trend counts as periodic.
# - A rhythm in the platform's whole volume shows in every large series. Add `normalise = True` to
#   the parameters to see which series have a rhythm of their own.
#
# The paper now sets the classes aside and treats all series as one population, and so do we.
#
# ## Exercises
#
# 1. Add a series with a spike of one day to `invented`, and then stretch the spike to two days and
#    three. When does it first count as other?
# 2. In `shuffle_test`, let the peak be $r(c)$ alone. What becomes of the trend?
# 3. Set `cycle = 5`, which daily counts should not have. What share is called periodic?
#
# [Notebook 3](03_distribution.ipynb) asks how their sizes are distributed. The manual has the
# [limits of the test](../docs/periods.md#cycles-and-classes).
