# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 8. Did the exponent change, and is the finding real?
#
# The paper studies one window of 29 days. Most questions need two: did the tail grow heavier during
# an event, or is it heavier in one group than in another? It is tempting to fit each side and
# subtract. That goes wrong in several ways. The sides share their series, so their errors are not
# independent. Their volumes differ. The rule for who is counted picks different series on each. And
# the top of either tail may be a dozen series.
#
# This notebook makes the comparison, follows the exponent through time, and then tries to break the
# study's findings. None of it is in the paper: every choice here is ours.

# %% tags=["parameters"]
data = "weibo-like"  # a named set, file, folder or glob
start = None  # the window; by default the last 29 usable periods
end = None
population = "persistent"  # or "all", or "cohort"
seed = 0
out = None  # a folder for figures and tables
xmin = None  # where the first side's tail starts; by default at its 100th largest series
other = None  # a second input to compare with
other_where = None  # or a second group of rows, such as {"sex": "M"}
other_start = None  # or a second window
other_end = None

# %%
import numpy as np
import pandas as pd
from scipy.stats import lognorm

import hashtag_lib as hl
from hashtag_lib.findings import change as words
from hashtag_lib.models.robustness import robustness
from hashtag_lib.plots import change as draw
from hashtag_lib.stats.largest import dominant, trace_bend
from hashtag_lib.stats.trend import neighbours, over_time, whole_period

study = hl.Study(globals())
asked = study.parameters

# %% [markdown]
# ## Volume passes for shape
#
# The most likely exponent of $P(X \ge x) \propto x^{-\alpha}$ from $x_{\min}$ upwards is
#
# $$ \hat\alpha = 1 \big/ \left\langle \ln (x / x_{\min}) \right\rangle . $$
#
# A pure power law looks the same at every scale, but real tails curve. Take 2,000 synthetic series
# on a log-normal curve, and the very same series at a quarter of the volume. From a fixed size of
# 100, the quiet side is met further out on its curve, and looks steeper.

# %%
busy = lognorm(1.6, scale=40).isf(np.arange(1, 2001) / 2001)
quiet = busy / 4
for sizes in (busy, quiet):
    print(f"{1 / np.log(sizes[sizes >= 100] / 100).mean():.2f}")

# %% [markdown]
# Another unit, or weeks in place of days, would do the same. The cure is to start each tail at the
# same *rank*. This is Hill's estimator: take the $k$ largest sizes of each period, and measure them
# against the next one,
#
# $$ \hat\alpha = 1 \big/ \left\langle \ln (x_{(i)} / x_{(k+1)}) \right\rangle_{i \le k} . $$
#
# Multiplying a period's sizes by any number now changes nothing, and no names are needed.


# %%
def hill(panel, k=100):
    top = pd.Series(np.log(panel.sizes)).groupby(panel.period).nlargest(k + 1)
    excess = top - top.groupby(level=0).transform("min")
    return (len(top) - panel.n_periods) / excess.sum() if excess.any() else np.nan


for sizes in (busy, quiet):
    print(f"{hill(hl.Panel.from_matrix(sizes[:, None])):.2f}")

# %% [markdown]
# ## The comparison
#
# The first side is the study's window, and the `other` parameters name the second. With none of
# them set, we take the window and its neighbour in time or, where the input has no room for a
# neighbour, the window's two halves. The earlier one is then the first side.
#
# `hl.compare` adds three things to the plain estimate.
#
# - **Equal roughness.** A count of 10 is rougher than a quarter of 40, and dividing cannot undo
#   that. So the busier side keeps each counted item with a chance equal to the ratio of volumes.
# - **One rule for who is counted,** applied after scaling: the `"persistent"` series present in
#   every period of their side, `"all"` series, or the `"cohort"` present throughout both. It would
#   be a mistake to pick a cohort in the first window alone. Some would be there by luck, and would
#   shrink afterwards although nothing had changed.
# - **An interval,** from redrawing whole series and the shocks that they share. A series on both
#   sides is redrawn on both at once, so a giant that inflates both tails cancels from the change.

# %%
sides = (study.window, study.other) if study.other else neighbours(study.whole, study.window)

# %%
change = hl.compare(*sides, asked.population, xmin=asked.xmin, seed=asked.seed, edges=asked.edges)

plain = hill(change.pair.after, round(change.rank)) - hill(change.pair.before, round(change.rank))
print(f"Plain, on the same series: {plain:z.2f}. Library: {change.tail.text()}.")

# %%
study.finding(words.comparison(change, topic="change" if study.other else ""))
study.figure(
    "change",
    draw.comparison(change),
    "(a) How many series reach each size, with volume divided out; the curves coincide where the "
    "sides have the same shape. (b) The change in the tail exponent, in the bend and in the "
    "exponent α of each size interval, with 95% intervals. Hollow means unreliable.",
)
study.table(
    "change",
    words.change_table(change),
    "Each measure on both sides, and its change with a 95% interval. The bend is the exponent of "
    "the top fifth of the large sizes less that of the rest, and σ is the spread of log growth.",
)

# %% [markdown]
# A change is always the second side less the first. A positive one means a steeper tail, in which
# the largest series stand less far above the rest.
#
# Read the first row first. The others say where a change lies, but each has its own one-in-twenty
# chance of a false alarm, so one stray row among ten means little.
#
# ## The whole period
#
# Two windows say nothing of the rest of a long input. So we cut the input into up to six equal
# parts, and compare every pair as above, counting all series. Among fifteen pairs one will often
# differ by chance, so the smallest p-value is multiplied by their number (Bonferroni's rule). To
# date a change, we fit one step to the periods' own exponents by least squares.

# %%
history = whole_period(study.whole, asked.seed)
length = study.whole.window_length
stride = max(length // 4, study.whole.n_periods // 24)
trend = over_time(study.whole, "all", length=length, stride=stride, seed=asked.seed)

# %%
is_long = study.whole.n_periods > study.window.n_periods
study.finding(words.whole_period(history, topic="change" if is_long and not study.other else ""))
if len(trend) > 2:
    study.figure(
        "exponent_over_time",
        draw.over_time(trend, history),
        f"The tail exponent of the largest series in windows of {length} periods. Each band also "
        "holds the luck of which series exist, so bands may overlap across a real change.",
    )
study.table(
    "exponent_over_time",
    words.trend_table(trend),
    "The tail exponent in each window, with its 95% interval and the size where it starts.",
    digits=2,
)

# %% [markdown]
# Do not judge a change by whether two bands overlap. Each band includes the luck of which series
# exist, and that luck is the same all along the line. The comparison removes it, and can find a
# change well inside the bands. Where windows overlap they also share most of their periods, so the
# line is smooth whatever the data do.
#
# ## Who makes the bend?
#
# The upper intervals hold many sizes but few series, each counted once a period. To see whether the
# bend is theirs, we fit again without the ten largest. That takes care, because any power law bends
# down once its top is removed. So the second fit ends where their sizes begin, and its likelihood
# allows for that end.

# %%
trace = trace_bend(study.kept, asked.xmin, asked.seed)
leaders = dominant(study.kept, study.intervals)

# %%
study.finding(words.largest_series(trace))
study.table(
    "dominant_series",
    leaders.rename(columns=str.capitalize).rename_axis("Size interval"),
    "How many series reach each upper size interval, the names of the ten most often there, and "
    "their share of its sizes.",
    digits=2,
)

# %% [markdown]
# Read the names. If they are variants of one thing, or of the query that gathered the data, leave
# them out with a parameter such as `drop = ["covid*"]` and run again.
#
# ## Which conclusions survive?
#
# An interval allows for chance, but not for our own choices. So we measure each headline number
# again under every population, with each period's volume divided out, without the ten largest
# series, and with the window moved by a fifth of its length, or shortened by that much at an end
# of the input. Without the largest series the fit ends where their sizes begin, as above. One power
# law gives the same exponent there, and a tail that steepens gives a smaller one.

# %%
tried = robustness(
    study.whole,
    study.window,
    sides,
    asked.population,
    asked.normalise,
    xmin=asked.xmin,
    seed=asked.seed,
)

# %%
study.finding(words.other_choices(tried))
study.figure(
    "robustness",
    draw.robustness(tried),
    "Each headline number under each choice, with its 95% interval. The study's own choice is "
    "first. Normalised means with each period's volume divided out, and hollow means unreliable.",
)
study.table(
    "robustness",
    tried.table,
    "The same numbers. σ is the spread of log growth, the top root is the exponent that the tail's "
    "growth rates imply (Eq. 14), and the change is that of the tail exponent between the sides.",
    digits=2,
)
study.table(
    "conclusions",
    tried.conclusions,
    "What each conclusion depends on. Lowest and highest are over the choices, and are no "
    "confidence interval.",
    digits=2,
)
for choice, why in tried.refused.items():
    study.say(f"Not tried, {choice}: {why}")

# %% [markdown]
# A choice upsets a conclusion only if it gives another answer, and not merely a vaguer one. Each
# estimate must lie outside the other's interval. A level, such as the exponent, must also move by
# over a tenth, and the bend or the change must read differently: above zero, below it, or neither.
#
# A conclusion that fails is not false. It is a statement about one population on one scale, and
# should be reported as that. Give the change with its interval and the ratio of volumes, name the
# population, and say which other choices agree. If ten series carry the result, name them.
#
# ## Exercises
#
# 1. Replace `quiet` by `busy ** 0.8`. What should `hill` give, and does it?
# 2. Replace `quiet` by `busy[::5]`: fewer series of the same kind. Which estimate is fooled now,
#    the one from a fixed size or the one from a fixed rank? Try `hl.compare(..., normalise=False)`.
# 3. Plot the plain change against `k` from 20 to 500. Does it keep its sign?
#
# Next: [9. Other data](09_other_data.ipynb). See also
# [the paper](https://doi.org/10.1038/s41598-023-49572-6) and [the manual](../docs/change.md).
