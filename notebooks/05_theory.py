# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 5. Can growth rates predict the exponent?
#
# The paper finds a fat tail whose exponent changes with size (notebook 3), and growth rates whose
# law changes with size (notebook 4). Its idea is that the second causes the first, and that one
# short equation takes us from one to the other.
#
# We build up to that equation in three stages, test it where the answer is known, and then try it
# on the data (Fig. 7, Table 1). Equations carry the paper's numbers.
#
# The default data are synthetic, and were not made by the paper's model: each series scatters about
# a level of its own. So where a test below finds no evidence for the model, it is right.

# %% tags=["parameters"]
data = "weibo-like"  # a named set, file, folder or glob
start = None  # the window; by default the last 29 usable periods
end = None
population = "persistent"  # or "all", or "cohort"
edges = None  # of the size intervals; by default the paper's
seed = 0
out = None  # a folder for figures and tables

# %%
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.optimize import brentq

import hashtag_lib as hl
from hashtag_lib.findings import theory as words
from hashtag_lib.models import predictions
from hashtag_lib.models.exact_law import stationary_law
from hashtag_lib.models.moments import moment_root
from hashtag_lib.models.placebo import placebo
from hashtag_lib.models.process import Process
from hashtag_lib.plots import style
from hashtag_lib.plots import theory as draw
from hashtag_lib.stats.curves import cumulative
from hashtag_lib.stats.exponents import exponent_sums
from hashtag_lib.stats.growth import require_varied_rates

study = hl.Study(globals())
chosen, kept = study.parameters, study.kept
kept

# %% [markdown]
# ## Multiplying alone is not enough
#
# The simplest model of growth is Gibrat's: each period, multiply by a fresh random rate,
#
# $$x(t+1) = b(t)\,x(t).$$
#
# Then $\log x$ is a sum of independent terms. After $t$ periods it is close to normal, with mean
# $t\langle\log b\rangle$ and variance $t\sigma^2$. Sizes are log-normal, and their law never stops
# spreading. The paper's daily curves stay put, so something is missing.
#
# The standard remedy, due to Kesten, lets series shrink on average, $\langle\log b\rangle<0$, and
# adds a small push $f \ge 0$ that keeps them from vanishing:
#
# $$x(t+1) = b(t)\,x(t) + f(t). \tag{3}$$
#
# Here are both, with the same made-up rates: $\ln b$ is normal with mean $\mu=-0.15$ and standard
# deviation $s=0.5$.


# %%
def grow(push, mu=-0.15, s=0.5):
    rng, x, curves = np.random.default_rng(0), np.ones(10_000), {}
    for step in range(1, 81):
        x = rng.lognormal(mu, s, len(x)) * x + push
        if step in (5, 40, 80):
            curves[step] = cumulative(x)
    return curves


gibrat, kesten = grow(push=0), grow(push=1)

# %%
axes = style.canvas(1, 2)
for ax, snapshots, title in zip(axes, (gibrat, kesten), ("No push", "A push of 1"), strict=True):
    for step, curve in snapshots.items():
        ax.plot(*curve, label=f"{step} steps")
    ax.set(title=title, xlabel="Size x", ylabel="P(X ≥ x)")
    style.log_axes(ax).legend(loc="lower left", frameon=False)
study.figure("gibrat_and_kesten", axes, "Two synthetic processes with the same rates.", stamp=False)

# %% [markdown]
# On the left the curve keeps sliding and widening. On the right the last two curves nearly
# coincide: the law has settled, and its tail is a straight line, $P(X\ge x)\propto x^{-\alpha}$.
#
# ## The exponent of the standard process
#
# A large series hardly notices the push. It is at least $x$ tomorrow if it is at least $x/b$
# today. So a law that does not change must satisfy $P(X\ge x)=\langle P(X \ge x/b)\rangle$. Put in
# $x^{-\alpha}$ and cancel it from both sides, and what is left is
#
# $$M(\alpha) \equiv \langle b^{\alpha}\rangle = 1. \tag{4}$$
#
# When is there such a root? $M(0)=1$ always, and $M$ curves upwards, since
# $M''=\langle b^\alpha\ln^2 b\rangle>0$. It can come back to 1 at a positive $\alpha$ only if it
# first dips, and its slope at 0 is $\langle\ln b\rangle$. **Series whose logarithm grows on average
# have no positive root.** Their other root is negative.
#
# Take a series that halves twice as often as it doubles. Then
# $M(\alpha)=\frac23 2^{-\alpha}+\frac13 2^{\alpha}$, which is 1 at $\alpha=1$.


# %%
def root(b):
    """The α between 0 and 20 at which the mean of b^α is 1, or NaN if there is none."""

    @np.errstate(over="ignore")
    def excess(alpha):
        return np.mean(b**alpha) - 1

    if not excess(1e-6) < 0 < excess(20):
        return np.nan
    return brentq(excess, 1e-6, 20)


print(f"{root(np.array([0.5, 0.5, 2])):.3f}")

# %% [markdown]
# For log-normal rates $M(\alpha)=\exp(\alpha\mu+\alpha^2s^2/2)$, so $\alpha=-2\mu/s^2$. That is
# 1.2 for the right-hand figure above, and a sample of its rates agrees.

# %%
print(f"{root(np.random.default_rng(0).lognormal(-0.15, 0.5, 200_000)):.1f}")

# %% [markdown]
# ## Letting growth depend on size
#
# The paper changes one thing in Eq. 3. The rate is drawn from a law $u(b\,|\,x)$ that depends on
# the present size:
#
# $$x(t+1) = b\big(t\,|\,x(t)\big)\,x(t) + f(t). \tag{5}$$
#
# Ignore the push again. Tomorrow's density at $x$ collects every size $x_1$ and rate $b$ whose
# product is $x$:
#
# $$p(x,t+1)=\iint p(x_1,t)\,u(b\,|\,x_1)\,\delta(bx_1-x)\,db\,dx_1. \tag{6}$$
#
# Now cut the sizes into intervals $I_i$. Give each one law of growth, $u_i$, and guess that each
# holds its own piece of power law,
#
# $$p(x)=c_i\,x^{-\alpha_i-1}\quad\text{for } x\in I_i. \tag{7}$$
#
# If that guess is stationary, it returns itself when put through Eq. 6. At a size $x$ in $I_j$,
# and with the sources sorted by interval, this reads
#
# $$c_j\,x^{-\alpha_j-1}=\sum_i\int_{I_i}\!dx_1\int\!db\;c_i\,x_1^{-\alpha_i-1}\,u_i(b)\,
# \delta(bx_1-x). \tag{8, 9}$$
#
# The delta function sets $x_1=x/b$ and leaves a factor $1/b$:
#
# $$c_j\,x^{-\alpha_j-1}=\sum_i c_i\,x^{-\alpha_i-1}\int b^{\alpha_i}\,u_i(b)\,
# \mathbf 1[x/b\in I_i]\,db. \tag{10}$$
#
# Every interval still feeds every other. The paper cuts those ties with one approximation. Most
# rates are near 1, so suppose that a series comes from the interval in which it arrives:
#
# $$\mathbf 1[x/b\in I_i]\approx\mathbf 1[x\in I_i]. \tag{11}$$
#
# Only the term $i=j$ survives,
#
# $$c_j\,x^{-\alpha_j-1}\approx c_j\,x^{-\alpha_j-1}\int b^{\alpha_j}\,u_j(b)\,db
# =c_j\,x^{-\alpha_j-1}\,\langle b^{\alpha_j}\rangle_j, \tag{12, 13}$$
#
# and each interval obeys Eq. 4 as if it were alone:
#
# $$\langle b^{\alpha_j}\rangle_j=1. \tag{14}$$
#
# Notice which exponent this is. Eq. 7 describes the *density* inside an interval. The slope of the
# cumulative curve there (Fig. 3) also depends on everything above the interval, so the two differ
# wherever $\alpha$ changes with size.
#
# ## Eq. 14 on the data
#
# In code, Eq. 14 is `root` again, applied to the moves that start in each interval.

# %%
steps, intervals = kept.steps, study.intervals
require_varied_rates(steps)

by_hand = []
for low, high in intervals.bounds:
    inside = (steps.before >= low) & (steps.before < high)
    by_hand.append(root(steps.after[inside] / steps.before[inside]))

# %% [markdown]
# The library finds the root of either sign, gives it an interval, and measures the exponent that
# it should match.

# %%
table = predictions.predicted_and_measured(kept, intervals, chosen.seed)

# %%
pd.DataFrame({"plain": by_hand, "library": table["root"]}).round(3)

# %% [markdown]
# For Fig. 7 we also need each interval's whole curve $M(\alpha)=\langle b^\alpha\rangle$, to a
# little past the largest root.

# %%
alphas = np.linspace(0, 1.15 * np.nanmax([1.5, *table["root"]]), 120)
curves = pd.DataFrame(index=alphas)
for label, pool in zip(intervals.labels, intervals.pools(steps), strict=True):
    b, times = np.unique(pool, return_counts=True)
    with np.errstate(over="ignore"):  # one interval's root can be far beyond another's
        curves[label] = [times @ b**alpha / len(pool) for alpha in alphas]

# %% [markdown]
# A negative root predicts a density that falls more slowly than $1/x$, or rises; the paper shows 0
# there. Small sizes usually have one, partly because series that fell out of sight are not counted.
#
# In Table 1, compare the root with the measured $\alpha$. That choice is ours, and the paper
# compares it with the cumulative slope.

# %%
study.table(
    "table1_exponents",
    words.exponent_table(table),
    "After Table 1 of the paper. In each range of sizes: the exponent that growth rates b predict "
    "(Eq. 14: the mean of b^α is 1), the measured exponent α of the density, and the slope of the "
    "cumulative curve, with 95% intervals.",
    digits=2,
)

# %% [markdown]
# ## Would it agree anyway?
#
# Agreement in Table 1 looks like evidence for the dynamics, but it need not be. Shuffle the
# periods. Every size stays, but the growth rates become ratios between unrelated periods, and a
# move from $x$ to $y$ is exactly as likely as one from $y$ to $x$. Write $u$ for the density of
# $\ln b$. On a power law that balance says $u(-\ln b) = b^{\alpha}\, u(\ln b)$, and integrating
# both sides gives Eq. 14. So it holds for any series in balance, whatever moves them.
#
# We therefore give Eq. 14 a placebo: the same sizes with the periods shuffled, and with time run
# backwards. If those predict the measured exponents as well as the true order does, the agreement
# says only that the curve is stable.

# %%
control = placebo(kept, intervals, chosen.seed)

# %%
study.finding(words.prediction(control))
left, right = style.canvas(1, 2, size=(8.4, 3.9))
draw.moments(curves, table, intervals, left)
draw.roots(table, intervals, right, control.table["shuffled"])
study.figure(
    "fig7_theory",
    left,
    "Fig. 7 of the paper. (a) The mean of b^α over the growth rates b in each range of sizes. A "
    "dot marks where it returns to 1, the root of Eq. 14. (b) Those roots beside the measured "
    "exponent of the density, with 95% intervals, and the median root with the periods shuffled. "
    "Exponents below −2 are off the scale.",
)
study.table(
    "placebo",
    words.placebo_table(control),
    f"Roots of Eq. 14 with the periods in order, reversed and in {control.shuffles} shuffles. "
    "Ranges are compared from the first whose measured exponent is positive, if they have enough "
    "series.",
    digits=2,
)

# %% [markdown]
# In (a), a curve that rises from the start belongs to an interval whose series grow on average.
# The later a curve returns to 1, the steeper the tail it predicts: a stronger pull downwards makes
# it later, and wider steps make it sooner.
#
# To test a mechanism one must look at paths, as notebook 7 does.
#
# ## How good is Eq. 11?
#
# The process can be solved without Eq. 11 (notebook 6 shows how), so we can measure what the
# approximation costs. In each interval we take evenly spaced quantiles of that exact law, which are
# a sample without noise, and fit the exponent of Eq. 7 to them as we did to the data.


# %%
def eq11_error(process):
    law = stationary_law(replace(process, unit=1))  # in the model's whole units, as its edges are
    bounds, rows = hl.Intervals(tuple(process.edges)).bounds, []
    for (low, high), pool in zip(bounds, process.pools, strict=True):
        levels = np.linspace(*law.ccdf([low, high]), 20_002)[1:-1]
        sample = hl.Panel.from_matrix(law.size_at(levels[levels > 0])[:, None], floor=low)
        rows.append((moment_root(pool), exponent_sums(sample, low, high).value))
    table = pd.DataFrame(rows, columns=["Eq. 14", "exact law"])
    return table.assign(error=table["Eq. 14"] - table["exact law"])


# %% [markdown]
# First a made-up case, with steps as wide as the paper's. Three intervals have log-normal rates
# whose roots are 0.2, 1.5 and 0.5, and we vary the width of the middle one.


# %%
def middle_interval(width):
    s = 0.31 * np.log(10)
    noise = np.random.default_rng(0).normal(size=10_000)
    pools = [np.exp(s * np.r_[noise, -noise] - alpha * s**2 / 2) for alpha in (0.2, 1.5, 0.5)]
    process = Process.of([1, 100, 100 * width], pools, lam=1)
    return eq11_error(process).iloc[1]


by_width = {f"a factor of {width}": middle_interval(width) for width in (2, 4, 16, 256)}
pd.DataFrame(by_width).T.round(2)

# %% [markdown]
# In a narrow interval most series have just arrived from a neighbour, and the exponent is a blend
# of the neighbours'. Eq. 14 comes into its own only where an interval is several steps wide. The
# paper's intervals span a factor of 4, about two typical steps of its data.
#
# Now the same comparison with the growth rates in hand. No measured exponent enters here: both
# columns come from the model, and the error is the approximation's alone. At the smallest sizes,
# and near the size $\lambda$ at which vanished series start again (notebook 6), it includes the
# rounding and rebirth that the derivation ignores.

# %%
process = hl.GrowthModel.fit(kept, intervals.edges).process
errors = eq11_error(process).set_axis(intervals.labels)

# %%
study.table(
    "eq11_error",
    errors.rename(columns={"exact law": "Model's exact α", "error": "Error"}).rename_axis("Sizes"),
    "The root of Eq. 14 beside the exponent that the model itself settles to. Both come from the "
    "same growth rates, so the error is that of the paper's derivation alone.",
    digits=2,
)

# %% [markdown]
# The top interval is endless, so there Eq. 14 is exact far enough out. Elsewhere read it as a
# guide to the local slope.
#
# ## Exercises
#
# 1. In `grow`, which `mu` gives a tail with $\alpha=2$? Check it with `root`. What happens to the
#    right-hand curves at `mu=0`?
# 2. Multiply every growth rate by 0.98, as if the volume fell by 2% a period, and solve Eq. 14
#    again. Compare the shift with the intervals of Table 1.
# 3. Solve Eq. 14 for `kept.shuffled(1).steps`. Which interval moves most, and why that one?
#
# To test the model we need its whole law, which is the work of [notebook 6](06_simulation.ipynb).
# See also [the paper](https://doi.org/10.1038/s41598-023-49572-6), and
# [the manual](../docs/checks.md) for the placebo.
