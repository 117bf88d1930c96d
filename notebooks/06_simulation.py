# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 6. Do the growth rates rebuild the distribution?
#
# Here is the paper's main test. Forget the sizes, keep only the growth rates seen at each size, and
# let made-up series grow by those rates for a long time. Do they end up distributed like the data
# (Fig. 6)? Does it matter that growth depends on size (Table 2, Fig. 8)? And would data with no
# dynamics at all have passed the same test?
#
# The default data are synthetic, and were not made by the paper's model: each series scatters about
# a level of its own. So where a test below finds no evidence for the model, it is right.

# %% tags=["parameters"]
data = "weibo-like"  # a named set, file, folder or glob
start = None  # the window; by default the last 29 usable periods
end = None
population = "persistent"  # or "all", or "cohort"
seed = 0
out = None  # a folder for figures and tables
lam = None  # the mean size at rebirth; by default the best by Eq. 15
rounding = "down"  # or "nearest", or "random"
runs = 12
n_series = 5805  # in each run
n_steps = None  # by default enough to forget the start; the paper takes 200_000

# %%
import numpy as np
import pandas as pd

import hashtag_lib as hl
from hashtag_lib.findings import simulation as words
from hashtag_lib.intervals import spans_paper_scale
from hashtag_lib.models.exact_law import stationary_law
from hashtag_lib.models.goodness_of_fit import against_shuffled
from hashtag_lib.models.moments import moment_root
from hashtag_lib.models.process import Process, require_affordable
from hashtag_lib.plots import simulation as draw
from hashtag_lib.stats.curves import cumulative
from hashtag_lib.stats.distribution import Distribution

study = hl.Study(globals())
chosen = study.parameters

# %% [markdown]
# ## Algorithm 1
#
# The model has a pool of observed growth rates for each size interval, and one free number,
# $\lambda$, to which we return below.

# %%
kept, intervals = study.kept, study.intervals
model = hl.GrowthModel.fit(kept, intervals.edges, chosen.lam, chosen.rounding)
process = model.process
study.say(f"{kept}.", f"{model}.", *intervals.notes)

# %% [markdown]
# One step of Eq. 5 applies two rules to a series of size $x$:
#
# 1. **Growth.** Draw a rate $b$ from the pool of the interval that holds $x$, and round down:
#    $x\leftarrow\lfloor b\,x\rfloor$.
# 2. **Rebirth.** If $x$ is now below 1, then $x\leftarrow\max(1,\text{Poisson}(\lambda))$.
#
# We rebuilt these steps from the paper's main text, and have not seen its listing. The rounding and
# the form of the rebirth follow the authors' later code. Two extensions are ours.
# Where the data are cut at a floor above 1, the floor takes the place of 1. Where sizes are not
# counts, we count small units of them, such as thousandths of the floor.


# %%
def growth_by_size(x, rng):
    interval = np.searchsorted(process.edges, x, side="right") - 1
    b = np.ones(len(x))
    for i, pool in enumerate(process.pools):
        b[interval == i] = rng.choice(pool, np.sum(interval == i))
    return np.floor(b * x)


def poisson_rebirth(n, rng):
    return np.maximum(process.floor, rng.poisson(process.lam, n))


@np.errstate(over="ignore")  # a runaway series may become infinite
def algorithm_1(x, steps, growth=growth_by_size, rebirth=poisson_rebirth):
    rng = np.random.default_rng(chosen.seed)
    for _ in range(steps):
        x = growth(x, rng)
        fallen = x < process.floor
        x[fallen] = rebirth(fallen.sum(), rng)
    return x * process.unit


# %% [markdown]
# We start 4,000 series at the floor and take 200 steps, once with this loop and once with the
# library's compiled one. The table shows the sizes that half, a tenth and a hundredth of the series
# reach. The two draw different random numbers, so their curves of $P(X\ge x)$ agree only to within
# noise, which is typically 0.02 and rarely over 0.04. (The loop always rounds down, whatever
# `rounding` says.)


# %%
def show_sizes(samples):
    levels = {"half reach": 0.5, "a tenth reach": 0.9, "a hundredth reach": 0.99}
    rows = [np.quantile(x, list(levels.values()), method="lower") for x in samples.values()]
    print(pd.DataFrame(rows, list(samples), list(levels)).map("{:.4g}".format))


newborn = np.full(4000, process.floor)
plain = algorithm_1(newborn, 200)
compiled = model.simulate(n_steps=200, seed=chosen.seed, start=newborn * process.unit)
gap = Distribution.of(plain, process.unit).ks(compiled)
print(f"Largest gap between the loop's curve and the library's: {gap:.3f}")
show_sizes({"the data": kept.sizes, "the loop above": plain, "the library": compiled})

# %% [markdown]
# **Swap a rule.** Either rule is any function of the same form. Here series come back at 100 times
# the floor, or all grow alike whatever their size, as in Gibrat's law. Edit either function and run
# the cell again. The last column moves by a quarter or so with the seed alone. The rest of this
# notebook keeps the paper's rules; notebook 10 puts a rule of your own through a full test.


# %%
def my_rebirth(n, rng):
    return np.full(n, 100 * process.floor)


def my_growth(x, rng):
    return np.floor(rng.choice(all_rates, len(x)) * x)


all_rates = np.concatenate(process.pools)
show_sizes(
    {
        "the paper's rules": plain,
        "my_rebirth": algorithm_1(newborn, 200, rebirth=my_rebirth),
        "my_growth": algorithm_1(newborn, 200, growth=my_growth),
    }
)

# %% [markdown]
# ## The long run needs no simulation
#
# The next size depends only on the present one, so the process is a Markov chain. Let $Q$ hold its
# chances of moving from size to size, rebirths apart, and let $r(\lambda)$ be the distribution of a
# reborn series. Over one life, the expected time spent at each size is
#
# $$r(\lambda)\,(I+Q+Q^2+\dots)=r(\lambda)\,(I-Q)^{-1}.$$
#
# The long run is one life after another. So this, scaled to sum to 1, is the **stationary law**:
# the distribution to which the process settles.
#
# Take a tiny case. Below 4 a series always doubles. From 4 it either halves or drops to a tenth,
# which means rebirth, here always at 1. So its only sizes are 1, 2 and 4.

# %%
Q = np.array([[0, 1, 0], [0, 0, 1], [0, 0.5, 0]])  # from 1, 2, 4 (rows) to 1, 2, 4 (columns)
r = np.array([1, 0, 0])
visits = r @ np.linalg.inv(np.eye(3) - Q)
by_hand = np.cumsum(visits[::-1])[::-1] / visits.sum()

tiny = Process.of(edges=[1, 4], pools=[[2], [0.5, 0.1]], lam=0)
print("Visits in one life:    ", visits.round(6))
print("P(X ≥ 1, 2, 4) by hand:", by_hand.round(6))
print("The library:           ", stationary_law(tiny).ccdf([1, 2, 4]).round(6))

# %% [markdown]
# For real data the library keeps each whole number up to 128 as a state, and groups larger ones in
# narrow cells. The law exists only if the largest series shrink on average. If they do not, nothing
# holds them back; we then say so, and show where a simulation stands after 1,000 steps.
#
# ## The one free parameter
#
# The paper chooses $\lambda$ to bring the model's curve as near as possible to the data's, in
# Kolmogorov–Smirnov (KS) distance:
#
# $$D_{KS}(\lambda)=\sup_x\,\big|F_\text{model}(x,\lambda)-F_\text{data}(x)\big|. \tag{15}$$
#
# We pool the periods for $F_\text{data}$. A series that has just died comes back small, so we try
# $\lambda$ only from a tenth of the floor to the upper quartile of the sizes.


# %%
def distance(mean_at_rebirth):
    trial = hl.GrowthModel.fit(kept, intervals.edges, mean_at_rebirth, chosen.rounding)
    return np.abs(trial.stationary().ccdf(x) - observed.at(x)).max()


observed = cumulative(kept.sizes)
x = np.r_[observed.x, observed.x + process.unit]  # both sides of each step in the data's curve
tried = np.geomspace(kept.floor / 10, np.quantile(kept.sizes, 0.75), 6)
distances = [distance(each) for each in tried]
print(f"Best of 6:   λ = {tried[np.argmin(distances)]:.3g}, distance {min(distances):.3f}")
print(f"The library: λ = {model.lam:.3g}, distance {distance(model.lam):.3f} ({model.lam_status})")

# %% [markdown]
# Since $Q$ does not involve $\lambda$, the library solves the chain once and tries 121 values.

# %%
study.figure(
    "rebirth",
    draw.rebirth(model.rebirth),
    "The KS distance, the largest gap between the model's P(X ≥ x) and the data's, for each "
    "mean size at rebirth λ. In the grey range it is within sampling noise of the best.",
)

# %% [markdown]
# A clear dip means that the data determine $\lambda$; a flat stretch means that they do not. A best
# value at the right-hand end means that $\lambda$ is making up for some other fault in the model.
# In those two cases the lowest point moves with one period more or less, so the library takes the
# middle of the values that fit as well, counting from the floor.
#
# ## The simulation
#
# The paper starts 5,805 series anywhere from 1 to 100,000 and runs them for 200,000 steps. We take
# the same starts, multiplied by the floor, and repeat the run to see how much one differs from the
# next. Once the start is forgotten, more steps change nothing. So unless you set `n_steps`, we run
# four times as long as a trial needs to come within noise of the stationary law.


# %%
def steps_to_settle(model):
    if not model.process.has_stationary_law:
        return 1000  # there is nothing to settle to
    noise = 1.63 / np.sqrt(5805)  # one sample in 100 is further than this from its own law
    for trial in 125 * 2 ** np.arange(9):
        if model.stationary().ks(model.simulate(5805, trial, chosen.seed)) < noise:
            return int(4 * trial)
    return 200_000


# %%
steps = chosen.n_steps or steps_to_settle(model)
require_affordable(chosen.runs * chosen.n_series, steps)
seeds = range(chosen.seed * chosen.runs, (chosen.seed + 1) * chosen.runs)  # none shared in a sweep
finals = [model.simulate(chosen.n_series, steps, each) for each in seeds]

grid = draw.grid(observed)
curves = [Distribution.of(sizes, process.unit).ccdf(grid) for sizes in finals]
quartiles = np.quantile(curves, [0.25, 0.5, 0.75], axis=0)
band = pd.DataFrame(quartiles.T, grid, ["lower", "median", "upper"])
roots = [moment_root(pool) for pool in intervals.pools(kept.steps)]

# %%
study.figure(
    "fig6_simulation",
    draw.simulations(observed, band, roots, intervals),
    "Fig. 6 of the paper. The share of sizes at or above x in the data, pooled over periods, and "
    f"at the end of {chosen.runs} runs of the model, each of {chosen.n_series:,} series over "
    f"{steps:,} steps. Dashed slopes are the exponents α that solve ⟨b^α⟩ = 1 (Eq. 14) "
    "for the growth rates b of each size interval, or 0 where no positive α does.",
)

# %% [markdown]
# We score the match in two ways, because one is not enough. The KS distance is the largest gap
# between the two curves on a *linear* scale, so it hears only the many small series. A model can
# have ten times too few large ones and lose almost nothing by it. The **tail gap** is the largest
# gap in $\log_{10}P(X\ge x)$, over all sizes that at least 100 observations reach: 0.3 is a factor
# of 2, and 1 is a factor of 10.
#
# ## Would data without dynamics pass too?
#
# Put the periods in a random order. Each series keeps its sizes, but a "growth rate" now links two
# unrelated periods. A large value still tends to be followed by a smaller one, so the rates still
# depend on size, and a model fitted to them still returns much the same curve.

# %%
shuffled = kept.shuffled(chosen.seed)
for name, panel in [("True order", kept), ("Shuffled", shuffled)]:
    law = hl.GrowthModel.fit(panel, intervals.edges, chosen.lam, chosen.rounding).stationary()
    print(f"{name:10}  KS {law.ks(kept.sizes):.3f}, tail gap {law.tail_gap(kept.sizes):.2f}")

# %% [markdown]
# So a good fit supports the dynamics only if it is better than the shuffles' fits. The library
# tries 19, and the data must beat them all by 10%, so after the fifth it stops at any that they do
# not. It compares the **trimmed gap**: the tail gap without the top 1% of sizes, where sampling
# noise would drown any difference.

# %%
tested = against_shuffled(kept, intervals.edges, chosen.lam, chosen.rounding, chosen.seed)
by_order = pd.DataFrame(
    [list(tested.scores), pd.DataFrame(tested.shuffled).median().tolist()],
    pd.Index(["in their true order", "shuffled"], name="periods"),
    ["KS", "tail gap", "trimmed gap", "trimmed gap, one interval"],
)

# %%
SCORES = (
    "KS is the largest gap between the model's P(X ≥ x) and the data's. The tail gap is the "
    "largest in log10, as far as 100 observations remain: 0.3 is a factor of 2. Less is better."
)
UNSETTLED = "A model that settles to no distribution is scored after 1,000 steps."
study.finding(words.fit(tested))
study.table(
    "shuffled_fit",
    by_order,
    f"The model's fit to the data, and its median fit to {len(tested.shuffled)} copies with their "
    f"periods shuffled. {SCORES} The trimmed gap also leaves out the top 1% of sizes. With one "
    f"interval, all sizes grow alike. {UNSETTLED}",
)

# %% [markdown]
# ## Does size matter?
#
# Division $k$ uses the first $k$ edges and leaves its last interval open, so division 1 is the
# standard process, in which all sizes grow alike. That rule is ours, and may differ from the
# paper's. Each division gets its own $\lambda$. Edges below the floor drop out and thin intervals
# are merged, so some divisions may coincide.


# %%
def refitted(edges=intervals.edges, rounding=chosen.rounding):
    return hl.GrowthModel.fit(kept, edges, chosen.lam, rounding)


all_edges = chosen.edges or (hl.PAPER_EDGES if spans_paper_scale(kept) else intervals.edges)
divided = {f"division {k}": refitted(all_edges[:k]) for k in range(1, len(all_edges) + 1)}
laws = {name: each.stationary() for name, each in divided.items()}

# %%
study.table(
    "table2_divisions",
    words.variants_table(divided, kept, "partition"),
    "After Table 2 of the paper. The model under each division of the sizes into intervals, with "
    f"its mean size at rebirth λ. {SCORES} {UNSETTLED}",
)
study.figure(
    "fig8_divisions",
    draw.variants(observed, laws, intervals),
    "Fig. 8 of the paper. The share of sizes at or above x in the data, and in the long run of the "
    "model under each division: division k has the first k size intervals, the last of them open. "
    "Divisions joined by = coincide. An unsettled one has no long run, and is shown after 1,000 "
    "steps.",
)
study.finding(words.size_dependence(tested))

# %% [markdown]
# Division 1 sits on a knife's edge. Along one series the logarithms of the rates add up to the
# change from first period to last. So unless the data drift, $\langle\log b\rangle$ over all sizes
# is close to 0, and the undivided model has either a very flat tail or no stationary law at all.
# Its failure is almost guaranteed, which is why the gain too is set against the shuffles.
#
# ## What else could change the answer?
#
# **The edges.** Powers of 4 are a convention. Here are other ways to cut the same sizes. Finer
# ones tend to score better on the data that they were fitted to.


# %%
def powers(factor, first=1):
    count = np.log(kept.sizes.max() / kept.floor) / np.log(factor)
    return list(kept.floor * first * factor ** np.arange(count + 1))


partitions = {f"factors of {factor}": powers(factor) for factor in (2, 10, 32)}
partitions["factors of 4, shifted"] = powers(4, first=2)
partitions["7 equal shares"] = list(np.unique(np.quantile(kept.sizes, np.arange(7) / 7)))
others = {name: refitted(each) for name, each in partitions.items()}

# %%
by_edges = words.variants_table(others, kept, "partition")
study.table("partitions", by_edges, f"The model under other size intervals. {SCORES}")

# %% [markdown]
# **The seed.** Each run should differ from the model's own law by sampling noise alone, about
# $0.87/\sqrt{n}$ for $n$ series, which is 0.011 at the paper's size. A distance over twice that
# suggests that the run has not yet forgotten its start, or that there is no stationary law to
# reach.

# %%
to_data = [Distribution.of(sizes, process.unit).ks(kept.sizes) for sizes in finals]
to_law = [model.stationary().ks(sizes) for sizes in finals]
by_seed = pd.DataFrame({"KS to data": to_data, "KS to the model's law": to_law})
over_seeds = by_seed.quantile([0, 0.5, 1])
over_seeds.index = pd.Index(["nearest", "median", "furthest"], name="run")

# %%
study.table(
    "seeds",
    over_seeds,
    "The KS distance, or largest gap in P(X ≥ x), from the simulated runs to the data and to the "
    "model's own long-run distribution.",
)
study.finding(words.seeds(by_seed, chosen.n_series, steps, process.has_stationary_law))

# %% [markdown]
# **The rounding.** Rounding down takes up to half a unit from a series at each step on average, and
# less where the product is often whole. That is nothing at 1,000 and a real pull below 10. Rounding
# at random, up or down in proportion, has no such bias. Where the rows differ, the fit owes
# something to the rule and not only to the data.

# %%
by_rule = {rule: refitted(rounding=rule) for rule in ("down", "nearest", "random")}

# %%
rounded = words.variants_table(by_rule, kept, "rounding").drop(columns="edges")
study.table("rounding", rounded, f"The model under each rule for making a size whole. {SCORES}")

# %% [markdown]
# All of this compares distributions, on the data that supplied the growth rates. It does not show
# that series *move* as the model says. The next notebook tests that, on periods that the model has
# not seen.
#
# ## Exercises
#
# 1. Make `my_rebirth` return sizes drawn from the data, `rng.choice(kept.sizes, n) / process.unit`.
#    Which column of the table moves most, and why?
# 2. In the tiny case, let a series at 4 halve three times in four. Work out the law with $Q$, and
#    check it with `pools=[[2], [0.5, 0.5, 0.5, 0.1]]`.
# 3. Set `n_steps` to 20, and then to the paper's `200_000`. When does Fig. 6 stop changing?
#
# Next: [7. Beyond the paper](07_beyond.ipynb). See also
# [the paper](https://doi.org/10.1038/s41598-023-49572-6) and
# [the method](../docs/method.md), which says how the law is solved.
