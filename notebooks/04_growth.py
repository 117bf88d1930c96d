# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 4. How fast do series grow and shrink?
#
# The distribution of sizes can stand nearly still while the series inside it rise and fall by large
# factors. To explain the distribution we need the law of those moves.
#
# This notebook asks three things of them. What shape does their distribution have (Fig. 4)? Is it
# the same for small and large series (Fig. 5)? And does one move foretell the next? The answers are
# the raw material of the model in notebooks 5 and 6.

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

# %%
import hashtag_lib as hl
from hashtag_lib.plots import growth as draw
from hashtag_lib.stats import growth
from hashtag_lib.stats.laplace import fit_laplace

study = hl.Study(globals())
study.kept

# %% [markdown]
# ## The growth rate
#
# The growth rate is the factor by which a series changes from one period to the next:
#
# $$ b(t) = \frac{x(t+1)}{x(t)}. \tag{1} $$
#
# Take a series that goes 10, 100, 50, is absent for a period, and then goes 20, 20.

# %%
tiny = hl.Panel.from_matrix([[10, 100, 50, 0, 20, 20]])
tiny.steps.rates

# %% [markdown]
# It grew tenfold, halved, and later stood still. A rate needs the series in two adjacent periods,
# so none is taken into, out of or across the gap.
#
# Doubling and halving are moves of equal size, so we work with $\log b$. All logarithms here are
# in base 10, as in the authors' code: $\pm 0.3$ is a factor of 2.

# %%
growth.log_growth(tiny.steps).round(2)

# %% [markdown]
# ## A tent, not a bell
#
# If each move were the sum of many small independent pushes, $\log b$ would be normal. The paper
# finds the Laplace law instead, as others have for firms:
#
# $$ p(\log b) = \frac{1}{\sqrt2\,\sigma}
#    \exp\left(-\frac{\sqrt2\,|\log b - \mu|}{\sigma}\right), \tag{2} $$
#
# with $\mu$ and $\sigma$ the mean and standard deviation of $\log b$. Its Weibo data give
# $\mu \approx 0$ and $\sigma \approx 0.31$.

# %%
steps, fit = study.kept.steps, None
with study.attempt():
    fit = fit_laplace(steps, study.parameters.seed)
    study.finding(
        f"Log10 growth has standard deviation σ = {fit.sigma.text(3)}, a factor of "
        f"{10**fit.sigma.value:.2f} in one period, and mean {fit.mean.text(3)}.",
        growth_sigma=fit.sigma,
        growth_mean=fit.mean,
        growth_rates=fit.sigma.n,
    )
    study.figure(
        "fig4_growth_rates",
        draw.tent(fit),
        f"Figure 4. The density of log10 b over {fit.sigma.n:,} growth rates, with the Laplace law "
        "of Eq. 2 and two rivals.",
    )

# %% [markdown]
# The brackets are 95% intervals. They come from redrawing whole series, since one series' moves
# are not independent, and from redrawing the shocks of the periods, since all series share a busy
# day. So they speak of other series and other periods like these.
#
# On these axes a Laplace law is a tent with straight sides, and a normal law is an arch. Points
# that flare out above the tent's feet are leaps more frequent than even Laplace allows. Small
# counts make the top ragged, since they can only take ratios such as 1, 2 and 3/2.
#
# ## Is the tent the best shape?
#
# The paper's main text gives no test. We also fit each law by maximum likelihood, and add a tent
# whose two sides may have different slopes.

# %%
if fit:
    study.table("growth_laws", fit.rivals, "The Laplace law against two rivals.")

# %% [markdown]
# The log ratio is Laplace's log-likelihood less the rival's, and ΔAIC is the rival's AIC less
# Laplace's: for both, positive favours Laplace. The asymmetric law contains the symmetric one, so
# its ratio is never positive.
#
# AIC counts every growth rate as independent evidence, and so overstates the case. The last column
# goes by $p$, which does not. Note that the better of two laws may still fit badly.
#
# ## Growth depends on size
#
# Gibrat's classic assumption is that $b$ has one law at every size. To test it, sort the moves by
# the size $x(t)$ at which they start, and treat shrinking ($b < 1$) and growing ($b > 1$) apart.
# Each side gets two numbers. Its spread $\sigma$ is the standard deviation of $\log b$ on that
# side, and its tail exponent says how rare the great leaps are:
#
# $$ P(\le b) \propto b^{\beta} \quad (b \ll 1), \qquad
#    P(\ge b) \propto b^{-\gamma_1} \quad (b \gg 1). $$
#
# A smaller exponent means a heavier tail. The paper defines its fits in a supplement; ours is the
# maximum-likelihood (Hill) estimate from the outermost fifth of each side.

# %%
if fit:
    by_size = growth.by_size(steps, study.intervals, study.parameters.seed)
    shapes = growth.shapes_by_size(steps, study.intervals)
    study.figure(
        "fig5_size_dependence",
        draw.size_dependence(shapes, by_size, study.intervals),
        "Figure 5. Growth rates by starting size: (a) densities, (b, c) cumulative curves of each "
        "side, (d, f) each side's standard deviation of log10 b, (e, g) its tail exponent. Bars "
        "are 95% intervals. Hollow points are unreliable, for the reason that the table gives.",
    )

# %% [markdown]
# Under Gibrat's assumption the curves in (a) to (c) would coincide, and (d) to (g) would be flat.
# On Weibo the paper finds the two sides going opposite ways: larger tags fall further, so (d)
# rises and (e) falls, and they climb less, so (f) falls and (g) rises. It contrasts this with
# studies of firms, in which both sides narrow.
#
# One slope for each side puts this to the test, and does not hang on the edges of the intervals:
# how much does that side's $\sigma$ change when the size is ten times larger?

# %%
if fit:
    fall, rise = (growth.widening(steps, side, study.parameters.seed) for side in growth.SIDES)
    study.finding(
        f"{growth.asymmetry(fall, rise)} Change in σ for a tenfold rise in size, "
        f"when shrinking: {fall.text(3)}; when growing: {rise.text(3)}.",
        shrinking_slope=fall,
        growing_slope=rise,
    )
    study.table("growth_by_size", by_size, "The numbers of Fig. 5d to g, and the mean of log10 b.")

# %% [markdown]
# Take care at the small end, where arithmetic alone makes an asymmetry. A series just above the
# floor cannot fall far and still be seen, and a small count jumps about by luck. Notebook 7
# measures both effects.
#
# The rows for the mean matter next. Where the mean of $\log b$ is negative, series are pulled back
# down, and notebook 5 shows that this pull sets the power-law exponent.
#
# ## Does one move foretell the next?
#
# The model will draw each growth rate afresh. The plain test of that is the correlation of
# $\log b(t)$ with $\log b(t + k)$, over all series together.

# %%
if fit:
    memory = growth.autocorrelation(steps, lags=10, seed=study.parameters.seed)
    first = growth.lag_correlation(steps, 1, study.parameters.seed)
    study.finding(f"Lag-1 autocorrelation of log growth: {first.text()}.", growth_lag1=first)
    study.table("growth_autocorrelation", memory, "The autocorrelation of log10 b at each lag.")

# %%
if fit and memory.value.notna().any():
    caption = "The autocorrelation of log10 b, with 95% intervals."
    study.figure("growth_autocorrelation", draw.autocorrelation(memory), caption)

# %% [markdown]
# Two landmarks help. A random walk, whose every move is permanent, has 0 at all lags. A fixed level
# seen through fresh noise has $-1/2$ at lag 1, since each lucky period is a rise and then a fall.
# A value between them means that part of each move is undone at once. A cycle shows as a bump at
# its own length.
#
# The paper finds a negative value at lag 1 and almost none beyond lag 2, and leaves it out of the
# model. Size-dependent growth makes some negative correlation by itself, because a series that has
# just risen is pulled down harder. Notebook 7 measures how much is left over, and what it costs to
# ignore it.
