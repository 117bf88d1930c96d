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
normalise = False  # divide out each period's volume
drop = []  # patterns of series to leave out, such as "covid*"
edges = None  # of the size intervals; by default the paper's
seed = 0
out = None  # a folder for figures and tables
xmin = None  # where the tail starts; by default the paper's 100, if the sizes span it
other = None  # a second input to compare with
other_start = None  # a window of `other`, or a second window of `data`
other_end = None

# %%
import numpy as np

import hashtag_lib as hl
from hashtag_lib.models.placebo import placebo
from hashtag_lib.models.robustness import robustness
from hashtag_lib.panel import PAPER_PERIODS
from hashtag_lib.plots import change as draw
from hashtag_lib.stats.curves import cumulative
from hashtag_lib.stats.largest import dominant, trace_bend
from hashtag_lib.stats.population import volumes
from hashtag_lib.stats.trend import neighbours, over_time

study = hl.Study(globals())
study.kept

# %% [markdown]
# ## A change small enough to check
#
# For sizes that are not whole numbers, the most likely exponent of $P(X \ge x) \propto x^{-\alpha}$
# from $x_{\min}$ upwards is
#
# $$ \hat\alpha = 1 \big/ \left\langle \ln (x / x_{\min}) \right\rangle . $$
#
# Take three series whose $\ln(x/100)$ average 1, so that $\alpha = 1$. In a second window each of
# those logarithms is halved, so that $\alpha = 2$.

# %%
logs = np.array([[0.2, 0.6], [1.1, 0.9], [1.4, 1.8]])
first = hl.Panel.from_matrix(100 * np.exp(logs), periods=[1, 2], floor=100)
second = hl.Panel.from_matrix(100 * np.exp(logs / 2), periods=[3, 4], floor=100)
study.say(hl.compare(first, second, xmin=100).verdict)

# %% [markdown]
# A change is always the second side less the first. A positive one means a steeper tail, in which
# the largest series stand less far above the rest.
#
# The interval comes from redrawing whole series, and a series that is on both sides is redrawn on
# both at once. If one giant inflates both tails, it then cancels from the change, as it should.
# Shocks that all series share are redrawn too. Three series are far too few for any of this, and
# the result says so.
#
# ## Who is counted, and on what scale
#
# Three parameters decide what is compared, and every notebook of the study obeys them.
#
# **`population`** says who is counted.
#
# - `"persistent"` is the paper's rule: the series present in every period of the window. Each
#   window gets its own, and a busy window admits more small series than a quiet one.
# - `"all"` counts every series whenever it is present.
# - `"cohort"` counts the same series throughout: those present in every period of the input or, in
#   a comparison, of both sides. It would be a mistake to pick them in the first window alone. Some
#   would be there by luck, and would shrink afterwards although nothing had changed.
#
# **`drop`** leaves out series by name. Use it for those that the collection itself put there, such
# as the spellings of a search query.
#
# **`normalise`** divides each period by its volume. A pure power law looks the same at every scale,
# but a real curve bends, so when volume falls a fixed $x_{\min}$ meets another part of it. The
# exponent then moves with no change in shape.
#
# The period's total is a poor measure of volume, because one series can make most of it. We use the
# geometric mean of the period's largest sizes. Below, everything doubles in the second period. In
# the third, one series alone grows eightfold: the total is 7.3 times as large, and the volume
# $8^{1/3} = 2$ times.

# %%
tiny = hl.Panel.from_matrix([[90, 180, 1440], [9, 18, 18], [1, 2, 2]])
volumes(tiny)[0].round(2)

# %% [markdown]
# ## The comparison
#
# The first side is the study's window, and `other`, `other_start` and `other_end` name the second.
# With none of them set, we take the window and its neighbour in time or, where the input has no
# room for a neighbour, the window's two halves. The earlier one is then the first side.

# %%
asked = study.parameters
options = {name: getattr(asked, name) for name in ("population", "normalise", "xmin", "seed")}
sides = change = None
with study.attempt():
    if (asked.other, asked.other_start, asked.other_end) == (None, None, None):
        both = neighbours(study.whole, study.window)
    else:
        source = study.read(asked.other) if asked.other else study.whole
        both = study.window, source.window(asked.other_start, asked.other_end, PAPER_PERIODS)
    change, sides = hl.compare(*both, edges=asked.edges, **options), both

# %%
if change:
    before, after = change.pair
    busy = [np.nanmedian(volume) for volume in volumes(*sides)]
    study.say(f"First, {before}. Second, {after}, with {busy[1] / busy[0]:.2f} times the volume.")
    spans = f"That is for population {asked.population}, {before.span} against {after.span}."
    study.finding(f"{change.verdict} {spans}", change_in_alpha=change.tail)
    study.figure(
        "change",
        draw.comparison(change, [cumulative(side.sizes) for side in change.pair]),
        "(a) Each side's cumulative curve, with its periods pooled; the tail starts at the dashed "
        "line. (b) The change in each exponent, with its 95% interval. Hollow means unreliable.",
    )
    study.table("change", change.table, "Each measure on both sides, and its change.")

# %% [markdown]
# Both sides are cut at the higher of their floors, and share the tail's start and the edges. The
# *bend* is the exponent of the tail's top fifth less that of the rest, so a single power law has
# none. The local exponents are those of the density (Eq. 7), and $\sigma$ is the spread of
# $\log_{10} b$ (Eq. 2).
#
# Read the first row first. The others say where a change lies, but each has its own one-in-twenty
# chance of a false alarm, so one stray row among ten means little.
#
# Dividing by volume cannot undo counting noise: a count of 10 is rougher than a count of 40 divided
# by four. Rows that this could distort are marked. For counts, normalising also adds a row for
# $\sigma$ after the busier side has been thinned at random to the other's volume.
#
# ## Through time
#
# Two windows can differ because the exponent wanders all the time. To see whether it does, slide a
# window of 29 periods through the whole input. An input too short for two such windows gives its
# two halves.

# %%
with study.attempt():
    trend = over_time(study.whole, stride=1 + study.whole.n_periods // 200, **options)
    study.figure(
        "exponent_over_time",
        draw.over_time(trend),
        f"The tail exponent from {trend['xmin'].iloc[0]:g} and the bend at "
        f"{trend['knee'].iloc[0]:g} in {len(trend)} windows, with 95% bands. A dotted line with no "
        "band is unreliable.",
    )
    shown = trend.iloc[:: 1 + len(trend) // 12].drop(columns=["xmin", "knee"])
    study.table("exponent_over_time", shown, "The exponent and the bend in evenly spaced windows.")

# %% [markdown]
# Do not judge a change by whether two bands overlap. Each band includes the luck of which series
# exist, and that luck is the same all along the line. The comparison above removes it, and can find
# a change well inside the bands. Where windows overlap they also share most of their periods, so
# the line is smooth whatever the data do.
#
# ## Who makes the bend?
#
# The upper intervals hold many sizes but few series, each counted once a period. These are the
# series that supply most of each.

# %%
study.table(
    "dominant_series",
    dominant(study.kept, study.intervals),
    "How many series reach each upper interval, the ten most often there, and their share "
    "of its sizes.",
    digits=2,
)

# %% [markdown]
# Read the names. If they are variants of one thing, or of the query that gathered the data, `drop`
# them and run again.
#
# To see whether the bend is theirs, we fit again without the ten largest series. That takes care,
# because any power law bends down once its top is removed. So the second fit ends where their
# sizes begin, and its likelihood allows for that end. Here is a synthetic check: 2,000 series on an
# exact power law, of which the first ten are then made a hundred times as large.

# %%
exact = 20 * ((np.arange(2000) + 0.5) / 2000) ** (-1 / 1.1)
exact[:10] *= 100
study.say(trace_bend(hl.Panel.from_matrix(exact[:, None]), xmin=100).verdict)

# %% [markdown]
# And on the study's data:

# %%
with study.attempt():
    trace = trace_bend(study.kept, asked.xmin, asked.seed)
    study.finding(trace.verdict, bend_without_largest=trace.without)

# %% [markdown]
# ## Which conclusions survive?
#
# An interval allows for chance, but not for our own choices. So we measure each headline number
# again under every population, with and without normalising, without the ten largest series, and
# with the window moved by a fifth of its length. A window that meets an end of the input shortens.
# Without the largest series the fit ends where their sizes begin, as above. One power law gives the
# same exponent there, and a tail that steepens gives a smaller one.

# %%
with study.attempt():
    tried = robustness(study.whole, study.window, sides, edges=asked.edges, **options)
    study.table(
        "robustness",
        tried.table,
        "Each headline number with its 95% interval; the study's own choice comes first. The "
        "top root is that of Eq. 14 in the highest interval, and the change is that of the tail "
        "exponent.",
        digits=2,
    )
    study.figure(
        "robustness",
        draw.robustness(tried),
        "Each headline number under each choice, with its 95% interval. Hollow means unreliable.",
    )
    study.table("conclusions", tried.conclusions, "What each conclusion depends on.", digits=2)
    study.finding(tried.verdict)
    for choice, why in tried.refused.items():
        study.say(f"Not tried, {choice}: {why}")

# %% [markdown]
# A level, such as the exponent, survives if no choice moves it by more than a tenth. The bend and
# the change survive if every choice gives the same reading: above zero, below it, or neither.
# Unreliable estimates have no say.
#
# A conclusion that fails is not false. It is a statement about one population on one scale, and
# should be reported as that. With little data, one choice in nine may also cross zero by chance.
#
# ## A placebo for Eq. 14
#
# Part of the paper's evidence for its mechanism is that the root of
#
# $$ \langle b^{\alpha} \rangle = 1 \tag{14} $$
#
# in each interval agrees with the slope of the cumulative curve there. We compare it with the
# density's exponent. Would it agree if the mechanism were absent? Shuffle the periods. Every size
# stays, but the growth rates become ratios between unrelated periods. Or reverse them, so that
# every rise becomes a fall.

# %%
with study.attempt():
    control = placebo(study.kept, study.intervals, asked.seed)
    study.figure(
        "placebo",
        draw.placebo(control),
        "How far the root of Eq. 14 lies from the measured exponent of the density. Bars span the "
        "shuffles. The scale is compressed beyond ±1.",
    )
    study.say(control.verdict)

# %% [markdown]
# There is a reason to expect the shuffles to do well. After shuffling, a move from $x$ to $y$ is
# exactly as likely as one from $y$ to $x$. Write $u$ for the density of $\ln b$. If sizes follow a
# power law, that balance says $u(-\ln b) = b^{\alpha}\, u(\ln b)$, and integrating both sides gives
# Eq. 14. So the equation holds for any series in balance, whatever moves them. To test a mechanism
# one must look at paths, as notebook 7 does.
#
# ## What to report
#
# Give the change with its interval, name the population and the scale, and say which other choices
# agree. If ten series carry the result, name them.
