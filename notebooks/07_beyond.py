# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 7. Does the model hold, what lasts, and what comes next?
#
# A model can match a distribution and still be wrong about how series move. This notebook asks
# three questions of the data in hand. Does the paper's model hold here? How much of a period's
# growth is counting noise, how much passes, and how much lasts? And what comes next?
#
# The [paper](https://doi.org/10.1038/s41598-023-49572-6) names correlated growth, and tags that are
# not used every day, as open problems. All that follows is ours; its model stays exactly as it was
# in notebook 06.

# %% tags=["parameters"]
data = "weibo-like"  # a named set, file, folder or glob
start = None  # the window; by default the last 29 usable periods
end = None
population = "persistent"  # or "all", or "cohort"
seed = 0
out = None  # a folder for figures and tables
horizon = 7  # how many periods ahead to forecast
tag = None  # the series to draw a forecast of; by default the likeliest to break out

# %%
import numpy as np
import pandas as pd

import hashtag_lib as hl
from hashtag_lib.findings import breakouts as breakout_words
from hashtag_lib.findings import forecasts as forecast_words
from hashtag_lib.findings import model as model_words
from hashtag_lib.findings.growth_parts import three_parts
from hashtag_lib.models.backtest import backtest
from hashtag_lib.models.checks import check_assumptions
from hashtag_lib.models.forecast import position
from hashtag_lib.plots import beyond as draw
from hashtag_lib.plots import scorecard as draw_card
from hashtag_lib.stats.breakouts import breakout_reliability, likely_breakouts, shortlists
from hashtag_lib.stats.growth_parts import growth_parts
from hashtag_lib.stats.holdout import split
from hashtag_lib.stats.scores import crps

study = hl.Study(globals())
chosen, panel = study.parameters, study.panel
panel

# %% [markdown]
# ## Does the paper's model hold here?
#
# We show the model only the first half of the periods, let it make up the second, and measure the
# same [facts](../docs/scorecard.md) on its second half and on the data's. Two controls are scored
# alike. The data's own first half shows what a good model can hope for. The later periods,
# shuffled, show which facts need no dynamics at all.
#
# Beside the paper's model stands our *memory model*, which the last section explains.

# %%
models = {"paper": hl.GrowthModel, "memory": hl.MemoryModel}
card = hl.scorecard(panel, models, chosen.seed, edges=chosen.edges)

# %%
study.finding(model_words.holds(card))
study.figure("scorecard", draw_card.facts(card), model_words.figure_caption(card))
study.table("facts", card.with_intervals, model_words.table_caption(card))

# %% [markdown]
# The card says what the model misses; its assumptions say why. Eq. 5 draws each growth rate afresh,
# from a pool that depends on size alone and never changes. So the series must not drift together,
# one growth rate must say nothing about the next, and the series that fell silent must not matter.
#
# An assumption *holds* if its whole 95% interval is within a limit, and *fails* if it is past the
# limit and beyond chance.

# %%
kept = study.kept
checked = check_assumptions(panel, kept, hl.GrowthModel.fit(kept, chosen.edges), chosen.seed)

# %%
study.finding(model_words.assumptions(checked))
caption = "Each assumption of the paper's model, with a 95% interval where there is one."
study.table("assumptions", model_words.assumption_table(checked), caption)

# %% [markdown]
# ## What passes, and what lasts?
#
# A tag that doubles today will probably fall back tomorrow. The paper's model builds each period's
# growth on the last, as if the doubling were there to stay. To see how much stays, follow the
# variance $V(k)$ of log growth over $k$ periods. Three kinds of change leave three different marks.
#
# - **Counting noise.** Even at a fixed rate, a count $x$ scatters, and $\ln x$ has a variance near
#   $1/x$. That adds the same amount $c$ at every lag.
# - **What passes.** A share $\varphi$ of a burst is left a period later. Its variance rises for a
#   few periods, and then levels off. Its half-life is $\ln\frac12/\ln\varphi$.
# - **What lasts.** A change of level stays, so its variance grows in proportion to $k$.
#
# $$V(k)=c+p\,\frac{1-\varphi^k}{1-\varphi}+\ell\,k.$$
#
# At $k=1$ this is $c+p+\ell$: the three parts of one period's growth. The counts themselves give
# $c$, and the library fits the rest. It leaves out small series, whose falls the floor hides.

# %%
parts = growth_parts(panel, chosen.seed)

# %% [markdown]
# $V(k)$ itself takes a few lines. Taking the variance across series, one period at a time, removes
# the movement that all of them share, such as a quiet weekend.

# %%
sizes = panel.counts.reindex(columns=panel.periods)  # a missing period is NaN
usual = np.exp(np.log(sizes.mask(sizes == 0, panel.floor / 2)).mean(axis=1))
large = sizes[usual >= parts.least_size]
logs = np.log10(large.where(large > 0) + 0.5 * panel.discrete)  # the ½ is fair to small counts

for k in parts.by_lag.index[[0, -1]]:
    plain = logs.diff(k, axis=1).var().mean()
    print(f"V({k}) = {plain:.3f}; the library has {parts.by_lag['measured'][k]:.3f}")

# %%
study.finding(three_parts(parts))
caption = (
    "The variance of growth over k periods, without the movement that all series share. The "
    "shaded parts are fitted, and stacked. If all growth lasted, the points would be on the dashes."
)
study.figure("growth_parts", draw.parts(parts), caption)

# %% [markdown]
# ## What comes next?
#
# If most growth passes, a forecast should start from a series' usual level, and not from its last
# size. `MemoryModel` forecasts by **analogues**. It describes every series, at every past period,
# by five numbers: its usual level, its trend, its scatter, how often it has been present, and
# whether it is present now. Each is a moving average, in which silence counts as half the floor.
# Here are three such states, with a floor of 10.

# %%
tiny = pd.DataFrame({"steady": [100, 100], "rising": [10, 100], "gone": [100, 0]})
heights = np.log10(tiny.clip(lower=10 / 2))
state = {
    "level": heights.ewm(alpha=0.2).mean(),
    "trend": heights.ewm(alpha=0.6).mean() - heights.ewm(alpha=0.2).mean(),
    "scatter": heights.diff().abs().ewm(alpha=0.2).mean(),
    "presence": (tiny > 0).ewm(alpha=0.2).mean(),
    "present": tiny > 0,
}
pd.DataFrame({name: values.iloc[-1] for name, values in state.items()}).round(2)

# %% [markdown]
# To forecast a series, the model finds the 300 past states most like its own, picks one, and copies
# what followed: the whole path, silences included, relative to the usual level. Nothing compounds,
# so a rare event stays as rare as it was. The movement that all series share is forecast apart, and
# a trend or a weekly cycle in it goes on only as far as the past bears it out. A series feels that
# movement in proportion to its presence.
#
# ### Is it any good?
#
# We fit each model to the first half of the periods, and forecast from later ones. The series are
# those present throughout that half, whatever befalls them later, and the target is
# $y=\log_{10}\max(x,\text{floor})$. A forecast is a set of draws $Y$, and its error is the
# continuous ranked probability score,
#
# $$\text{CRPS}=\langle|Y-y|\rangle-\tfrac12\langle|Y-Y'|\rangle.$$
#
# It rewards being near the outcome and being honest about doubt; less is better. For draws 1, 2, 3
# and an outcome of 4, the mean miss is 2 and two different draws are 4/3 apart, which gives 4/3.

# %%
print(f"{crps(np.array([1.0, 2, 3]), np.array(4.0)):.3f}")

# %% [markdown]
# The rival to beat is a **moving average** of log size, with the errors that it made in training.

# %%
rivals = ["paper", "memory", "moving average"]
test = backtest(panel, chosen.horizon, chosen.edges, chosen.seed, rivals, most_series=2000)

# %%
study.finding(forecast_words.best_forecast(test, chosen.seed))
headings = {
    "CRPS": "Error (CRPS, log₁₀)",
    "coverage": "Share inside the 80% interval",
    "relative spread": "Spread / the data's",
}
caption = f"{test}. Spread is how far log size moves from where it started; 1 is right."
study.table("model_comparison", test.scores[list(headings)].rename(columns=headings), caption)

# %% [markdown]
# ### Which series may break out?
#
# The largest series is seldom news. More often we want to know which will soon rise far above
# *their own* usual level, and that includes those that are silent now. We call it a breakout when a
# series reaches 3 times its median over the last 14 periods, and also twice its last size and 10
# times the floor.
#
# A chance is only worth having if it comes true that often. So we first go back to earlier dates,
# give chances from what was known then, and count. The total at one date depends much on what all
# series then did together, so it can miss even where the chances are right on average.

# %%
_, ahead, _ = split(panel, chosen.horizon)  # the horizon, cut to what the window allows
cases = breakout_reliability(hl.MemoryModel, panel, ahead, chosen.seed)

bands = ["up to 2%", "2 to 5%", "5 to 10%", "10 to 20%", "20 to 40%", "over 40%"]
given = pd.cut(cases["chance"], [-1, 0.02, 0.05, 0.1, 0.2, 0.4, 1], labels=bands)
record = cases.groupby(given.rename("chance given")).agg(
    forecasts=("chance", "size"), expected=("chance", "sum"), observed=("broke out", "sum")
)

# %%
caption = f"Chances given at earlier dates, and what came of them. {breakout_words.DEFINITION}"
study.table("breakout_reliability", record, caption, digits=0)
caption = (
    "The breakouts among the series that each ranking put first. The recent mean is over the last "
    "7 periods, and needs no model."
)
study.table("breakout_rankings", shortlists(cases), caption)

# %% [markdown]
# Now we fit to the whole window, and look beyond its end.

# %%
memory = hl.MemoryModel.fit(panel)
likely = likely_breakouts(memory, panel, ahead, chosen.seed)

# %%
study.finding(breakout_words.outlook(likely, cases, ahead))
caption = (
    f"The series likeliest to reach their breakout size within {ahead} periods. Each "
    "chance is a share of 200 paths, so those within about 0.1 of each other may be in any order."
)
study.table("likely_breakouts", likely.drop(columns="recent mean").head(10), caption, digits=2)

# %% [markdown]
# A chance is counted over whole paths, so it is for *any* time within the horizon. A fan chart
# shows the paths of one series period by period. Set `tag` to choose which.

# %%
name = chosen.tag or [*likely.index[:1], panel.names[0]][0]
one = panel.select(np.arange(panel.n_series) == position(panel, name))
future = memory.forecast(one, chosen.horizon, draws=5000, seed=chosen.seed)

# %%
caption = (
    f"{name}, forecast by the memory model. Each band holds that share of the paths in each "
    "period. Silence is drawn at the floor."
)
study.figure("forecast", draw.fan(future.past(name), future.quantiles(name), panel.floor), caption)
if chosen.tag:
    study.finding(forecast_words.one_series(future, name))

# %% [markdown]
# The model knows only what it has seen: no coming event, and no shared shock unlike those in the
# window. Nor has it a long-run law, since small biases add up when paths are joined end to end.
#
# ## Exercises
#
# 1. Run `growth_parts(panel.shuffled())`. Which parts should vanish, and do they?
# 2. Write `frozen(past, n_periods, rng)`, which repeats each series' last size, and add it to
#    `rivals`. Why does it lose even where its median is good?
# 3. `hl.BalancedModel` adds every move reversed in time, so that drift cannot mislead it. Its
#    long-run law then matches the data's curve *by construction*, even with the periods shuffled.
#    Put it in `models`. Does it get any fact that shuffling destroys?
#
# Next, [notebook 08](08_change.ipynb) asks whether the tail has changed, and
# [notebook 10](10_your_model.ipynb) scores models of your own. The manual's page is
# [Models and forecasts](../docs/models.md).
