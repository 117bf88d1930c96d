# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 10. Your own model
#
# What would explain these series better than the paper's model does? This notebook tries three
# answers, and scores each as notebook 07 scored ours. Every model is written out in a cell, so the
# quickest way to a fourth is to copy one and change it.
#
# It is not part of a single study. It uses `twitter-covid-autumn`, the steadier of our two months
# of public Twitter counts, and the text describes what happens there. Where that cannot be fetched
# it uses the synthetic `weibo-like`, and its figures say so.

# %% tags=["parameters"]
data = "twitter-covid-autumn"  # a named set, file, folder or glob
start = None  # the window; by default the last 29 usable periods
end = None
seed = 0
out = None  # a folder for figures and tables

# %%
from functools import cache, partial

import numpy as np
from scipy.optimize import curve_fit

import hashtag_lib as hl
from hashtag_lib.findings import model as words
from hashtag_lib.models.backtest import backtest
from hashtag_lib.plots import scorecard as draw

try:
    study = hl.Study(globals())
except hl.InputError as error:
    if data != "twitter-covid-autumn":
        raise
    print(f"{error}\nUsing synthetic data instead, which the text below does not describe.")
    study = hl.Study(globals() | {"data": "weibo-like"})
panel, seed = study.panel, study.parameters.seed
panel


# %% [markdown]
# ## A model is a function
#
# It is given the `past` as a panel, the number of periods to make up, and a random generator. It
# returns sizes: a row for each series of `past`, a column for each period, and 0 for silent. A size
# below the floor counts as silent too.
#
# The simplest model says that nothing ever changes.


# %%
def frozen(past, n_periods, rng):
    last = past.counts.to_numpy()[:, -1]
    return np.column_stack([last] * n_periods)


hl.scorecard(panel, [frozen], seed)

# %% [markdown]
# The card showed it the first half of the periods, and measured the same facts on its second half
# and on the data's. Even this model gets some, because the distribution of sizes changes slowly.
# That is why a matching curve is weak evidence.
#
# The two controls set the scale. The data's **other half** is what one scores by saying that the
# later periods will be like the earlier ones. The **shuffled** data have the right sizes in a
# random order, so any fact that they get needs no dynamics.
#
# ## The paper's process, with another rule
#
# Eq. 5 multiplies each size by a growth rate from the pool of its interval,
#
# $$x(t+1)=b(t)\,x(t).$$
#
# We leave open what becomes of a series that is below the floor.


# %%
def process(past, n_periods, rng, rebirth):
    intervals = hl.Intervals.fit(past.persistent())
    pools = intervals.pools(past.persistent().steps)
    x, path = past.counts.to_numpy(float)[:, -1], []
    for _ in range(n_periods):
        interval, b = intervals.index(x), np.empty(len(x))
        for k, pool in enumerate(pools):
            b[interval == k] = rng.choice(pool, np.sum(interval == k))
        x = np.where(b * x >= past.floor, b * x, rebirth(past, len(x), rng))
        path.append(x)
    return np.column_stack(path)


# %% [markdown]
# In the paper it is reborn at once, here at the floor, so no series is ever silent. Our other rule
# makes it wait: in each period it does what some silent series did in the past, mostly nothing.


# %%
def at_once(past, n, rng):
    return np.full(n, past.floor)


def after_a_wait(past, n, rng):
    sizes = past.counts.to_numpy()
    after_silence = sizes[:, 1:][sizes[:, :-1] == 0]
    return rng.choice(after_silence, n) if len(after_silence) else at_once(past, n, rng)


models = {
    "reborn at once": partial(process, rebirth=at_once),
    "after a wait": partial(process, rebirth=after_a_wait),
}
card = hl.scorecard(panel, models, seed)
card.table.loc[card.groups.isin(["memory", "turnover", "silence"])].round(2)

# %% [markdown]
# Waiting gives the model silent periods, but far too few series fall into them, since the pools
# hold only the moves of series that never did. Nor does it touch the larger fault. Under either
# rule a series forgets where it came from, so paths spread too fast, and the top tenth turns
# over twice as quickly as in the data.
#
# ## Level and bursts
#
# Suppose instead that most of a period's growth does not last. Let a series' log intensity be a
# **level** $\ell$, which wanders slowly, plus a **passing** part $u$, which dies away:
#
# $$\ell(t+1)=\ell(t)+\eta,\qquad u(t+1)=\varphi\,u(t)+\varepsilon,\qquad
# x(t)\sim\text{Poisson}\!\left(e^{\ell(t)+u(t)}\right).$$
#
# The two can be told apart by how the variance of growth rises with the lag $k$. The level's part
# rises for ever, and the passing part levels off:
#
# $$\operatorname{Var}\left[\ln x(t+k)-\ln x(t)\right]=q\,k+2s^2\left(1-\varphi^k\right).$$
#
# We fit $q$, $s^2$ and $\varphi$ on the larger series that were never silent, where counting adds
# little.


# %%
def variance_of_growth(k, q, s2, phi):
    return q * k + 2 * s2 * (1 - phi**k)


@cache  # a model is called for each draw, with the same past
def fit_parts(past):
    logs = np.log(past.persistent().counts.to_numpy())
    if len(logs) < 4 or past.n_periods < 4:
        raise hl.InputError("This fit needs 4 periods, and 4 series that are never silent.")
    logs = logs[logs.mean(axis=1) >= np.median(logs.mean(axis=1))]
    lags = np.arange(1, min(8, past.n_periods))
    variances = [np.var(logs[:, k:] - logs[:, :-k], axis=0).mean() for k in lags]
    return curve_fit(variance_of_growth, lags, variances, bounds=(0, [9, 9, 0.9]))[0]


q, s2, phi = fit_parts(panel)
print(f"level's step {np.sqrt(q):.2f}, passing part {np.sqrt(s2):.2f}, φ {phi:.2f}")

# %% [markdown]
# Here the fit finds almost no wandering of the level within a week: nearly all growth passes.
#
# Real shocks are lopsided: mostly calm, with now and then a burst upwards. So in one period in
# twenty $\varepsilon$ gets an exponential kick, which makes half of its variance. Series also
# differ in how much they move. Those choices are ours, and are not fitted.


# %%
def level_and_bursts(past, n_periods, rng):
    q, s2, phi = fit_parts(past)
    level = np.log(past.counts.to_numpy()[:, -5:].mean(axis=1) + past.floor / 10)
    n, u, path = len(level), 0, []
    volatility = np.sqrt(rng.exponential(size=n))
    for _ in range(n_periods):
        burst = (rng.random(n) < 0.05) * rng.exponential(size=n)
        shock = (rng.normal(size=n) + (burst - 0.05) / np.sqrt(0.0975)) / np.sqrt(2)
        level = level + volatility * rng.normal(0, np.sqrt(q), n)
        u = phi * u + volatility * np.sqrt(s2 * (1 - phi**2)) * shock
        path.append(rng.poisson(np.exp(level + u)))
    return np.column_stack(path)


card = hl.scorecard(panel, {"paper": hl.GrowthModel, "level, bursts": level_and_bursts}, seed)
study.figure("level_and_bursts", draw.facts(card), words.figure_caption(card))

# %% [markdown]
# This gets the facts about memory and turnover, most of which the paper's model missed. It fails
# on silence. Real tags flare up and vanish, and a level that hardly moves cannot do that, so do not
# use it for rare tags. Its Taylor's exponent is too high as well: large tags are steadier than it
# allows.
#
# ## Posters who copy
#
# So far we have described series. The paper ends by asking for a model of the people behind them.
#
# ### Pure copying
#
# Each of $N$ posts coins a new tag with probability $p$, or else copies the tag of an earlier post.
# A whole period is then one multinomial draw, with a weight for each tag.


# %%
def post(weights, n_posts, p, rng):
    """The counts of the known tags, and then a 1 for each new one."""
    coined = rng.binomial(n_posts, p)
    copied = rng.multinomial(n_posts - coined, weights / weights.sum())
    return np.r_[copied, np.ones(coined)]


# %% [markdown]
# If the weights are the last period's counts, this is the neutral model of population genetics,
# which has exact answers. Let $F$ be the chance that two posts share a tag. Both must be copies,
# either of one post or of two that shared a tag, so in the steady state
#
# $$F=(1-p)^2\left[\frac1N+\left(1-\frac1N\right)F\right].$$
#
# We check our code against that before we trust it.

# %%
N, p, rng = 200, 0.05, np.random.default_rng(seed)
counts, sharing = np.ones(N), []
for _ in range(20_000):
    counts = post(counts[counts > 0], N, p, rng)
    sharing.append(np.sum(counts * (counts - 1)) / (N * (N - 1)))
exact = (1 - p) ** 2 / (N - (N - 1) * (1 - p) ** 2)
print(f"F is {np.mean(sharing[200:]):.3f} in the simulation, and {exact:.3f} in theory")

# %% [markdown]
# ### Attention that decays, and interests that last
#
# We add two things, each of which can be turned off.
#
# - **Attention.** Posters copy from a memory $m$ of the last few periods, and favour the tags that
#   are in the news. A tag's weight is multiplied by $e^{a}$, where $a$ gets a random kick in each
#   period and decays within about one.
# - **Interests.** A share $r$ of posts copy nobody. They use their authors' usual tags, whose
#   shares $h$ are those of the whole past and never change.
#
# $$\text{weight}=\left[(1-r)\,m+r\,h\right]e^{a}.$$
#
# From the past we take $N$, $p$ and the size of the kicks. A memory of 3.5 periods and $r=\frac12$
# are guesses. New tags compete for posts, but have no row on the card.


# %%
def copying(past, n_periods, rng, memory=1.0, attention=False, r=0.0):
    counts = past.counts.to_numpy()
    n_posts = int(counts[:, -1].sum())
    p = counts[~counts[:, :-1].any(axis=1), -1].sum() / n_posts
    _, s2, _ = fit_parts(past) if attention else (0, 0, 0)
    m = counts @ (1 - 1 / memory) ** np.arange(past.n_periods)[::-1]
    m, h, a, path = m / m.sum(), counts.sum(axis=1) / counts.sum(), np.zeros(len(m)), []
    for _ in range(n_periods):
        a = a / np.e + rng.laplace(0, np.sqrt(s2 / 2), len(a))
        x = post(((1 - r) * m + r * h) * np.exp(a), n_posts, p, rng)
        m, h, a = (np.pad(old, (0, len(x) - len(old))) for old in (m, h, a))
        m += (x / n_posts - m) / memory
        path.append(x[: past.n_series])
    return np.column_stack(path)


posters = {
    "pure copying": copying,
    "with attention": partial(copying, memory=3.5, attention=True),
    "with interests": partial(copying, memory=3.5, attention=True, r=0.5),
}
copiers = hl.scorecard(panel, posters, seed)
study.figure("posters_who_copy", draw.facts(copiers), words.figure_caption(copiers))

# %%
study.table("posters_facts", copiers.with_intervals, words.table_caption(copiers), digits=2)

# %% [markdown]
# **Pure copying** has no source of change but counting, so σ falls nearly as $x^{-1/2}$ and large
# tags hardly move. Real ones move as much as small ones, and it gets almost nothing.
#
# **Attention** mends that. It acts on a tag whatever its size, and it passes, so the spread of
# growth, its size dependence and its correlations come out about right. But copying builds each
# kick into the memory, so paths spread too far in a week.
#
# **Interests** pull each tag back to its usual share. That slows the spreading, and keeps regular
# tags from falling silent too often. But with kicks of the same size, tags now move too much from
# day to day, and the score is no better: a mechanism does not earn facts just by being added.
#
# None of the three gets the turnover over a week, or the traffic in and out of silence. Nor have
# they explained the fat tail: they were handed it with the past, and only had to keep it.
#
# ## A fact of your own, and a forecast
#
# A fact is a function too, from a panel to a number. It is given the later periods of the regular
# series. Here is one that the card lacks: how often a series doubles from one period to the next.


# %%
def doubling(later):
    return np.mean(later.steps.rates >= 2)


rivals = {"paper": hl.GrowthModel, "level, bursts": level_and_bursts}
own = hl.scorecard(panel, rivals, seed, facts={"doubling": doubling})
study.table("own_fact", own.with_intervals.tail(1), "The share of moves that double a size.")

# %% [markdown]
# The card asks whether a model's world looks like ours. It does not ask whether each series ends
# where the model says. The backtest does, and it takes the same models. Lower CRPS is better.

# %%
test = backtest(panel, seed=seed, models=rivals | {"memory": hl.MemoryModel, "frozen": frozen})
test.scores[["CRPS", "relative CRPS", "coverage"]].round(2)

# %% [markdown]
# Level and bursts forecasts better than the paper's model, but its 80% intervals cover too little.
# A model can be right about a population and still too sure of each member.
#
# One caution. Each time that you change a model after seeing its card, the later periods become a
# little less unseen. Judge the final model on another window.
#
# ## Exercises
#
# 1. In `process`, let the growth rate multiply a mean of the last few sizes in place of $x$. Which
#    of the facts about memory come right?
# 2. `level_and_bursts` draws each series' volatility at random. Take it from the series' own past.
#    Does the backtest improve?
# 3. Set `data = "stackexchange-math"`, where tags name subjects and not news. Which $r$ suits it?
#
# This is the last notebook. See also [the paper](https://doi.org/10.1038/s41598-023-49572-6), and
# the manual on [the scorecard](../docs/scorecard.md).
