# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 7. Does the model hold here, and can it forecast?
#
# A model can match a distribution and still be wrong about how series move. This notebook asks
# which of the paper's assumptions hold on the data in hand, and mends the model where they do not.
# Then it lets every version compete, on data that none of them has seen, and forecasts with the
# winner.
#
# The paper names correlated growth and tags that are not used every day as open problems. All that
# follows is ours; its model stays exactly as it was in notebook 06, for comparison.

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
horizon = 7  # how many periods ahead to forecast
tag = None  # the series to forecast; by default the largest

# %%
import numpy as np

import hashtag_lib as hl
from hashtag_lib.models import backtest, comparison
from hashtag_lib.models.checks import check_assumptions, verdicts
from hashtag_lib.models.forecast import position
from hashtag_lib.plots import beyond as draw
from hashtag_lib.stats.curves import cumulative

study = hl.Study(globals())
chosen, panel, kept = study.parameters, study.panel, study.kept
kept

# %% [markdown]
# ## What the model assumes
#
# Eq. 5 draws each growth rate afresh, from a pool that depends on size alone and never changes. For
# that to describe the data, several things must be true.
#
# - The series do not **drift** together, and their **spread** stays the same.
# - One growth rate says nothing about the next: they are **independent**.
# - The pools are not **truncated**, as they are when falls below the floor go unseen, and the
#   series that were **discarded** for having a silent period do not matter.
# - Small series swing widely for some better reason than **counting noise**.
# - The data **determine λ**, the one free parameter.
#
# Each gets a number and a verdict. An assumption *fails* when its number is both large and beyond
# chance, and is *unclear* when it is large but chance could explain it.

# %%
with study.attempt():
    paper = hl.GrowthModel.fit(kept, chosen.edges)
    checked = check_assumptions(panel, kept, paper, chosen.seed)
    caption = "Each assumption of the paper's model, with a 95% interval where there is one."
    study.table("assumptions", checked.drop(columns="reading"), caption)
    study.say(*checked["reading"])
    study.finding(verdicts(checked), assumptions_failed=(checked["verdict"] == "fails").sum())

# %% [markdown]
# Drift spoils the model's distribution, and correlated growth spoils its paths. We take them in
# turn.
#
# ## Drift, and the balanced model
#
# If everything shrinks a little during the window, the model takes that for a law of nature and
# applies it for ever. Its tail then comes out far too thin.
#
# In a steady state, as many series pass any size going up as going down. `BalancedModel` makes
# that so: beside each observed move $x\to x'$ it puts the reverse, $x'\to x$. It also uses finer
# intervals, and rounds up or down at random, since always rounding down is a drift of its own.
#
# Take one series that halves twice. The paper's model knows only decline, and ours both ways.

# %%
halving = hl.Panel.from_matrix([[8, 4, 2]])
hl.GrowthModel.fit(halving).steps.rates, hl.BalancedModel.fit(halving).steps.rates

# %% [markdown]
# We measure a law against the data in two ways. The KS distance of Eq. 15 is the largest gap
# between two curves $P(X\ge x)$. It is blind to the tail, where both are near 0. So we add the
# **tail gap**,
#
# $$\max_x\,\left|\log_{10}\frac{P_\text{model}(X\ge x)}{P_\text{data}(X\ge x)}\right|,$$
#
# taken wherever at least 100 observations remain. A gap of 0.3 is a factor of 2.

# %%
with study.attempt():
    laws = comparison.fit_laws(kept, ["paper", "balanced"], chosen.edges)
    caption = "The stationary laws of the paper's model and the balanced one, beside the data."
    study.figure("balanced_law", draw.laws(cumulative(kept.sizes), laws), caption)
    caption = "Distances to the data that the models were fitted to; a dash is no law."
    study.table("laws_in_sample", comparison.score_laws(laws, kept), caption)

# %% [markdown]
# Do not be impressed by a close fit here. **Nearly all of it is by construction.** Any chain with
# fine intervals and balanced flows gives back the distribution that it was fitted to, whatever the
# true dynamics, and even if the periods are shuffled. The balanced model shows what the growth
# rates imply once drift is gone. It is no evidence that series move that way.
#
# ## Memory and silence
#
# A tag that doubles today will probably fall back tomorrow, towards its usual level. The paper's
# model has no usual level, so its paths wander off too fast. `MemoryModel` gives each series one: a
# moving average of log size, which forgets an eighth of its past each period. With $m$ that level,
#
# $$x(t+1)=b\;m(t)\left(\frac{x(t)}{m(t)}\right)^{\varphi}.$$
#
# The fitted $\varphi$, from 0 to 1, is how much of today's gap from the level lasts until tomorrow.
# With $\varphi=1$ this is Eq. 5 again.
#
# As before, $b$ is drawn from observed moves, now those of series in a like *state*. The state has
# four parts: the run of periods present or silent, the level, the usual scatter about it, and
# today's gap $x/m$. Falling silent is a move like any other, with $b=0$, and silent series have
# pools of their own from which they return. So this model takes the whole panel.
#
# What all series share, such as a weekend's dip or a change in sequencing depth, is no part of $b$.
# We measure it in each period and let it move every level at once. A forecast draws its future too,
# and carries on a trend or a cycle only as far as the past bears it out.
#
# Here are three states. The rising series has the level $10^{(0.875\times1+2)/1.875}=34.1$. Silence
# counts as half the floor.

# %%
tiny = hl.Panel.from_matrix([[100, 100], [10, 100], [100, 0]], ["steady", "rising", "gone"])
hl.MemoryModel.fit(tiny).states(tiny).round(2)

# %% [markdown]
# Does it get silence right? We fit it to half of all series, and start it from the first period of
# the other half. It must then reproduce two shares: that of series active in each period, and that
# of series active in every period so far. The second is the harder, because it needs the same
# series to stay.

# %%
with study.attempt():
    shares = comparison.compare_activity(panel, seed=chosen.seed)
    caption = "Held-out series that are active, and that have always been, in data and model."
    study.figure("activity", draw.activity(shares), caption)
    active, always = shares["active"].mean(), shares["always active"].iloc[-1]
    study.say(
        f"In an average period {active['data']:.1%} of held-out series are active, and",
        f"{active['memory']:.1%} in the model. In every period: {always['data']:.1%}",
        f"and {always['memory']:.1%}.",
    )

# %% [markdown]
# ## One comparison, on unseen data
#
# Six contestants: Gibrat's model, with one pool for all sizes; the paper's; our two; and two
# baselines with no model of growth in them. The **own curve** draws every size from the training
# sizes. The **moving average** extends each series' recent level, and adds the errors that doing so
# made in training. We try it with a fitted weight and with a fixed one, and the better of the two
# stands.
#
# There are two tests. On **held-out series**, we fit to a random half and measure the long-run law
# against the other half. On **held-out periods**, we fit to the first half of the window, and
# forecast from its end and from each later period. The series are those present throughout
# training, whatever befalls them later, and the target is $y=\log_{10}\max(x,\text{floor})$.
#
# A forecast is a set of draws $Y$, and its score is the continuous ranked probability score,
#
# $$\text{CRPS}=\langle|Y-y|\rangle-\tfrac12\langle|Y-Y'|\rangle.$$
#
# It rewards being near the outcome and being honest about doubt; less is better. For draws 1, 2, 3
# and an outcome of 4, the mean miss is 2 and two different draws are 4/3 apart, which gives 4/3.

# %%
print(f"{backtest.crps(np.array([1.0, 2, 3]), np.array(4.0)):.3f}")

# %%
test = held_out = None
with study.attempt():
    held_out = comparison.compare_laws(kept, chosen.edges, splits=5, seed=chosen.seed)
with study.attempt():
    test = backtest.backtest(panel, chosen.horizon, chosen.edges, chosen.seed)
    caption = f"{test}. KS and tail gap are for held-out series, over the splits that have a law."
    study.table("model_comparison", test.beside(held_out), caption)
    caption = "Forecasts of held-out periods. Low CRPS is good; the dashes are the aim."
    study.figure("forecast_scores", draw.horizons(test.by_horizon), caption)

# %% [markdown]
# Read KS and the tail gap against the own curve, which differs from the held-out half by sampling
# alone. No model can be expected to do better. The memory model is not built for this test: its
# small biases add up, so trust it for a few periods and not for the long run.
#
# *Coverage* is the share of outcomes inside the 80% interval. Counts often tie with an interval's
# end; coverage splits those cases fairly, and *with ties* counts them all as inside. *Spread* is
# how far paths move from where they start, and should match the data's.

# %%
if test:
    winner = test.ranking[0]
    study.finding(
        test.conclusion(chosen.seed),
        best_forecast=winner,
        best_crps=test.scores["CRPS"][winner],
        best_coverage=test.scores["coverage"][winner],
    )
if held_out is not None:
    study.say(comparison.nearest_law(held_out))

# %% [markdown]
# ## A forecast, by the winner
#
# We now fit the winner to the whole window and run it forward for one series. Set `tag` to choose
# which.

# %%
future = None
name = chosen.tag or kept.names[np.bincount(kept.series, kept.sizes).argmax()]
with study.attempt():
    one = panel.select(np.arange(panel.n_series) == position(panel, name))
    if test:
        best = comparison.fit_model(winner, panel, kept, test.horizon, chosen.edges, test.plain)
        future = best.forecast(one, test.horizon, draws=10_000, seed=chosen.seed)
        past, fan = future.past(name), future.quantiles(name)
        caption = f"{name}, forecast by {comparison.title(winner)}. Silence is drawn at the floor."
        study.figure("forecast", draw.fan(past, fan, panel.floor, winner), caption)

# %%
if future:
    double = 2 * max(past.iloc[-1], panel.floor)
    passing, silence = future.chance_of_passing(double)[name], future.chance_of_silence()[name]
    study.finding(
        f"We forecast with {comparison.title(winner)}. Within a horizon of {future.horizon}, "
        f"it gives {name} a chance of {passing:.1%} of doubling its last size, "
        f"and of {silence:.1%} of falling silent.",
        chance_of_doubling=passing,
        chance_of_silence=silence,
    )
    if winner != "memory":
        other_view = hl.MemoryModel.fit(panel).forecast(one, future.horizon, 10_000, chosen.seed)
        study.say(f"The memory model puts silence at {other_view.chance_of_silence()[name]:.1%}.")

# %% [markdown]
# Each band holds the stated share of paths in each period. The chances are counted over whole
# paths, so they are for *any* time within the horizon.
#
# Two cautions. Only the memory model allows for shocks that lift or sink all series, and only for
# shocks like those it has seen. And only it learns from the series that were discarded for falling
# silent; the others will understate that chance.
