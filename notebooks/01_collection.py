# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 1. What are we counting, and who is left out?
#
# On any day a few hashtags are used thousands of times, and most are used once or twice. Jiang,
# Yamada, Takayasu and Takayasu (2023) asked what law those counts follow, and what kind of growth
# keeps it in place. They followed some 300,000 Weibo users for 29 days, found about 60,000
# hashtags, and studied the 5,805 that were used on every day.
#
# These notebooks repeat that study on whatever you give them: posts, or the sizes of anything else
# over time. All that follows rests on one table, with a row for each *series* (a hashtag, a firm,
# a species) and a column for each *period*. This notebook builds the table, accounts for every row
# of input, and shows who is lost when we keep only the series that never fall silent.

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

# How to read any input. None means: as the input suggests.
period = None  # "hour" to "year", or a multiple such as "30 days"
exclude = []  # periods to treat as missing, such as "2020-03-25"
floor = None  # the smallest size that would have been recorded

# Posts
platform = None  # whose hashtag grammar: "weibo" or "twitter"
reposts = False  # whether a repost counts the original's tags
fold_case = None  # False keeps #Rain and #rain apart
count = "posts"  # or distinct "users"

# Files
timezone = None  # whose midnight ends a day, such as "Asia/Shanghai"
tag_column = None
time_column = None
count_column = None
text_column = None
id_column = None
user_column = None
duplicates = "refuse"  # a repeated tag and period: or "sum", "first", "last", "max"
dayfirst = None  # True reads 01/02/2024 as 1 February
decimal = None  # "." or ","
encoding = None
sheet = None

# %%
import pandas as pd

import hashtag_lib as hl
from hashtag_lib.plots import collection as draw
from hashtag_lib.stats import census

study = hl.Study(globals())

# %% [markdown]
# ## From posts to counts
#
# On Weibo a hashtag is whatever stands between two `#` signs, spaces included. On Twitter it runs
# from one `#` to the end of the word, and is no tag if another `#` follows at once. The same text
# can therefore hold different tags.

# %%
post = "#heavy rain# again, so no #football# tonight"
hl.extract_hashtags(post, platform="weibo"), hl.extract_hashtags(post, platform="twitter")

# %% [markdown]
# The size $x_i(t)$ of hashtag $i$ in period $t$ is the number of posts that use it then. Here are
# six invented rows, with the faults that a real crawl has.

# %%
posts = pd.DataFrame(
    [
        (1, "2021-07-21 08:00", "#Rain# #rain# all morning"),
        (2, "2021-07-21 19:30", "#rain# stopped the #football#"),
        (2, "2021-07-21 19:30", "#rain# stopped the #football#"),
        (3, "2021-07-22 07:10", "Breakfast."),
        (4, "2021-07-22 12:45", "more #rain#"),
        (5, "yesterday", "#football# at last"),
    ],
    columns=["id", "time", "text"],
)
tiny = hl.load(posts, platform="weibo")
tiny.counts

# %% [markdown]
# Check it by hand. Post 1 counts once for *rain*, although it says it twice and in two spellings.
# Post 2 was saved twice, and counts once for each of its tags. Post 3 has no tag, and post 5 has no
# date that we can place.
#
# The paper's main text does not cover such cases, so these rules are ours. None of them acts
# unseen: each row ends under exactly one heading.

# %%
census.accounts(tiny).query("rows > 0").round(1)

# %% [markdown]
# ## The data in hand
#
# The same call reads the study's input. A table that already holds counts skips the extraction.

# %%
study.say(f"{study.whole}.", study.whole.source.credit)

# %% [markdown]
# The *floor* is the smallest size on record. Where it is 1, an absent series had a size of zero.
# Where a source lists only its larger series, the floor is higher, and absence says no more than
# that the series was below it.
#
# ### The window
#
# A study looks at one run of periods. Unless you give both `start` and `end` it takes 29 usable
# periods, as many as the paper had, and by default the latest. The reason not to take everything
# comes at the end of this notebook.

# %%
whole, window = study.whole, study.panel
unused = whole.n_periods - window.n_periods
study.say(
    f"The window runs from {window.span}, and holds {window.n_periods:,} usable periods.",
    f"Another {unused:,} lie outside it; set start and end to move it." if unused else "",
    "" if unused else "That is the whole input.",
)

# %% [markdown]
# ### Every row accounted for

# %%
study.table("rows", census.accounts(window), "What became of the rows that were read.", digits=2)
study.say(*whole.source.notes or ["Nothing unusual was met while reading."])

# %% [markdown]
# The lines below the first add up to it. Duplicates are normal in a crawl, and so are posts
# without a tag. Many unreadable rows are not: they usually mean that the wrong column was taken
# for the time. A *stray date* is one of a few rows that lie far from all others, such as a pinned
# post or a clock reset to 1970.
#
# ## Is every period whole?
#
# A day on which the collector failed looks like a day on which everyone fell silent. Taken at
# face value it would give each series a collapse and a recovery, and no series would be present
# in every period.
#
# So a period is *missing*, and nothing is assumed about it, when it has no rows, when its file is
# cut off, or when it has under a tenth of the rows of its neighbours. With under half it is
# *doubtful*: it stays in, since it may be a real lull.

# %%
periods = census.by_period(whole)
study.figure(
    "volume",
    draw.volume(periods, window),
    "The total of all sizes, and the number of series present, in each period of the input.",
)

# %%
inside = periods.loc[window.periods]
doubtful = []
study.say(
    f"Within the window, volume ranges from {inside['volume'].min():,.0f} to "
    f"{inside['volume'].max():,.0f}. Missing periods: {window.missing.sum() or 'none'}.",
    f"Doubtful: {', '.join(doubtful)}. List them in exclude to leave them out." if doubtful else "",
)

# %% [markdown]
# Look for three things. A lone dip, above all in the first or last period, is more often a gap in
# collection than an event: put it in `exclude`. A weekly ripple is the subject of notebook 2. A
# steady rise or fall matters most, because the paper's model assumes that there is none.
# Notebook 7 tests for it, and `normalise` divides it out.
#
# ## Who is present in every period?
#
# A growth rate divides one size by the last, so it needs sizes above zero. The paper's answer is
# to keep only the hashtags used on every day. In our tiny case *football* goes.

# %%
tiny.persistent().counts

# %% [markdown]
# On a full panel this is a severe filter, and not an even one.

# %%
steady = window.persistent()
share_of_series = steady.n_series / window.n_series
share_of_volume = steady.sizes.sum() / window.sizes.sum()
study.finding(
    f"Of {window.n_series:,} series from {window.span}, {steady.n_series:,} "
    f"({share_of_series:.1%}) are present in all {window.n_periods:,} usable periods. "
    f"They carry {share_of_volume:.1%} of the volume.",
    series=window.n_series,
    persistent_series=steady.n_series,
    periods=window.n_periods,
    missing_periods=window.missing.sum(),
    persistent_volume_share=share_of_volume,
)
study.figure(
    "every_period_filter",
    draw.every_period_filter(census.survivors(window), census.kept_by_size(window)),
    "(a) The series that have not yet missed a period. (b) The share that never miss one, by size.",
)

# %% [markdown]
# Curve (a) can only fall, and this is the reason for a short window: over a year of days, hardly
# a hashtag would be left. It also means that "the series present in every period" is a different
# population for each length of window.
#
# Panel (b) shows two kinds of loss. Near the floor, a steady series misses a period by chance: one
# that averages 2 posts a day has a $1 - (1 - e^{-2})^{29} \approx 99\%$ chance of a silent day in
# 29. A large series is lost when it is born, dies, is renamed or collapses for a period. Here are
# the largest.

# %%
if len(lost := census.largest_lost(window)):
    study.table("largest_lost", lost, "The largest series that miss at least one period.", digits=1)

# %% [markdown]
# What the next notebooks find is therefore true of established series, and need not be true of
# news that flares and fades. Set `population` to `"all"` to keep everyone, at the price of gaps.
# Notebook 7 has a model in which series fall silent and return, and notebook 8 shows which
# conclusions depend on the choice.
#
# This is the population that goes on to notebook 2:

# %%
with study.attempt():
    study.say(f"{study.kept}.")
