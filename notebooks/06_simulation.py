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
# (Fig. 6)? And does it matter that growth depends on size (Table 2, Fig. 8)?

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
lam = None  # the mean size at rebirth; by default the best by Eq. 15
rounding = "down"  # or "nearest", or "random"
n_series = 5805  # in each run
n_steps = 200_000
runs = 12

# %%
import hashtag_lib as hl
from hashtag_lib.models import experiments
from hashtag_lib.models._sampler import sample
from hashtag_lib.models.process import Process
from hashtag_lib.models.solver import stationary_law
from hashtag_lib.plots import simulation as draw
from hashtag_lib.stats.curves import cumulative

study = hl.Study(globals())
chosen, kept, intervals = study.parameters, study.kept, study.intervals
kept

# %% [markdown]
# ## Algorithm 1
#
# One step of Eq. 5, for one series of size $x$:
#
# 1. Find the interval that holds $x$, and draw one of the growth rates $b$ observed there.
# 2. Round down: $x\leftarrow\lfloor b\,x\rfloor$.
# 3. If $x$ is now below 1, the series is reborn: $x\leftarrow\max(1,\text{Poisson}(\lambda))$.
#
# The rounding and the form of the rebirth follow the authors' later code. Two extensions are ours.
# Where the data are cut at a floor above 1, the floor takes the place of 1. Where sizes are not
# counts, we work in units of a thousandth of the floor.
#
# A tiny case shows the rules at work. Below 4 a series always doubles. From 4 it either halves or
# drops to a tenth, which means rebirth, here always at 1.

# %%
tiny = Process.of(edges=[1, 4], pools=[[2], [0.5, 0.1]], lam=0)
sample(tiny, start=[1, 1, 1], n_steps=12, keep_last=12).astype(int)

# %% [markdown]
# ## The long run needs no simulation
#
# The next size depends only on the present one, so the process is a Markov chain. Let $Q$ hold its
# chances of moving from size to size, rebirths apart, and let $r(\lambda)$ be the law of a newborn
# series. Over one life, the expected time spent at each size is
#
# $$r(\lambda)\,(I+Q+Q^2+\dots)=r(\lambda)\,(I-Q)^{-1}.$$
#
# The long run is one life after another, so this is the stationary law, once scaled to sum to 1.
#
# In the tiny case a life visits size 1 once, and sizes 2 and 4 twice each on average. So
# $P(X\ge x)$ should be $1$, $4/5$ and $2/5$ at those sizes.

# %%
stationary_law(tiny).ccdf([1, 2, 4]).round(6)

# %% [markdown]
# For real data we keep each whole number up to 128 as a state, and group larger ones in narrow
# cells. The law exists only if the largest series shrink on average. If they do not, nothing holds
# them back; we then say so, and show where a simulation stands at its last step.
#
# ## The one free parameter
#
# Everything but $\lambda$ is read from the data. The paper chooses it to bring the model's curve as
# near as possible to the data's, in Kolmogorov–Smirnov distance:
#
# $$D_{KS}(\lambda)=\sup_x\,\big|F_\text{model}(x,\lambda)-F_\text{data}(x)\big|. \tag{15}$$
#
# We pool the periods for $F_\text{data}$. Since $Q$ does not involve $\lambda$, one solution serves
# for every value, and we try them from a tenth of the floor up to the largest size.

# %%
model = hl.GrowthModel.fit(kept, intervals.edges, chosen.lam, chosen.rounding)
study.say(f"{model}.", *intervals.notes)
if len(model.rebirth.distances):
    caption = "The distance of Eq. 15 for each λ. In the grey range the fit is as good as the best."
    study.figure("rebirth", draw.rebirth(model.rebirth), caption)

# %% [markdown]
# A clear dip means that the data determine $\lambda$; a flat stretch means that they do not. Look
# at its size too. A series that has just died should come back small, so a $\lambda$ far above the
# floor is making up for some other fault in the model.
#
# ## The simulation
#
# The paper starts 5,805 series anywhere from 1 to 100,000 and runs them for 200,000 steps. We do
# the same, with the starts multiplied by the floor, several times over, to see how much one run
# differs from the next.

# %%
repeats = experiments.Runs.of(model, chosen.runs, chosen.n_series, chosen.n_steps, chosen.seed)
observed = cumulative(kept.sizes)
band = repeats.quartiles(draw.grid(observed))
study.figure(
    "fig6_simulation",
    draw.runs(observed, band, model.exponents()["alpha"].fillna(0), intervals),
    f"Figure 6. The data's sizes, pooled over periods, and the final sizes in {chosen.runs} runs "
    f"of {chosen.n_series:,} series over {chosen.n_steps:,} steps. Dashed lines have the slopes of "
    "Eq. 14, and are flat where it has no positive root.",
)

# %% [markdown]
# We score the match in two ways, because one is not enough. The KS distance is the largest gap
# between the two curves on a *linear* scale, so it hears only the many small series. A model can
# have ten times too few large ones and lose almost nothing by it. The **tail gap** is the largest
# gap in $\log_{10}P(X\ge x)$, over all sizes that at least 100 observations reach: 0.3 is a factor
# of 2, and 1 is a factor of 10.

# %%
law = model.stationary()
ks, gap = law.ks(kept.sizes), law.tail_gap(kept.sizes)
study.finding(experiments.verdict(model, kept), lam=model.lam, ks=ks, tail_gap=gap)

# %% [markdown]
# ## Does size matter?
#
# Division $k$ uses the first $k$ edges and leaves its last interval open, so division 1 is the
# standard process, in which all sizes grow alike. That rule is ours, and may differ from the
# paper's. Each division gets its own $\lambda$. Edges below the floor drop out and thin intervals
# are merged, so some divisions may coincide.

# %%
divided = experiments.by_partition(
    kept, experiments.divisions(kept, chosen.edges), chosen.lam, chosen.rounding
)
study.table(
    "table2_divisions", divided.table, "Table 2. The divisions, with λ and the fit of each."
)
study.figure(
    "fig8_divisions",
    draw.variants(observed, divided.laws, intervals),
    "Figure 8. The data and the model's law under each division of Table 2.",
)
study.finding(divided.ranking)

# %% [markdown]
# Division 1 sits on a knife's edge. Along one series the logarithms of the rates add up to the
# change from first period to last. So unless the data drift, $\langle\log b\rangle$ over all sizes
# is close to 0, and the undivided model has either a very flat tail or no stationary law at all.
# Its failure is almost guaranteed, and is weaker evidence for size dependence than it looks.
#
# ## What else could change the answer?
#
# **The edges.** Powers of 4 are a convention. Here are other ways to cut the same sizes. Finer
# ones tend to score better on the data they were fitted to; notebook 7 scores on held-out data.

# %%
others = experiments.by_partition(
    kept, experiments.other_partitions(kept), chosen.lam, chosen.rounding
)
study.table("partitions", others.table, "The model under other partitions of the sizes.")

# %% [markdown]
# **The seed.** Each run should differ from the model's own law by sampling noise alone, about
# $0.87/\sqrt{n}$ for $n$ series, which is 0.011 at the paper's size. A distance over twice that
# suggests that the run has not yet forgotten its start, or that there is no stationary law to
# reach.

# %%
spread = repeats.scores(kept).agg(["min", "median", "max"]).rename_axis("over seeds")
study.table("seeds", spread, "KS distances of the runs in Fig. 6.")
typical = spread.loc["median", "KS to data"]
study.finding(f"The median run ends at KS distance {typical:.3f} from the data.", run_ks=typical)

# %% [markdown]
# **The rounding.** Rounding down takes up to half a unit from a series at each step on average, and
# less where the product is often whole. That is nothing at 1,000 and a real pull below 10. Rounding
# at random, up or down in proportion, has no such bias. Where the rows differ, the fit owes
# something to the rule and not only to the data.

# %%
rounded = experiments.by_rounding(kept, intervals.edges, chosen.lam)
study.table("rounding", rounded.table.drop(columns="edges"), "The model under each rounding rule.")

# %% [markdown]
# All of this compares distributions, on the data that supplied the growth rates. It does not show
# that series *move* as the model says. Notebook 7 checks the model's assumptions, and tests it on
# series and periods that it has not seen.
