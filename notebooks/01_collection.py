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
# Yamada, Takayasu and Takayasu ([2023](https://doi.org/10.1038/s41598-023-49572-6)) asked what law
# those counts follow, and what kind of growth keeps it in place. They followed some 300,000 Weibo
# users for 29 days, found about 60,000 hashtags, and studied the 5,805 that were used on every day.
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
seed = 0
out = None  # a folder for figures and tables
period = None  # "hour" to "year"; by default the table's own, or a day for posts
floor = None  # the smallest size that counts; by default found from the data

# %%
import pandas as pd

import hashtag_lib as hl
from hashtag_lib.findings import collection as words
from hashtag_lib.plots import collection as draw
from hashtag_lib.stats import census

study = hl.Study(globals())
whole, window = study.whole, study.window

# %% [markdown]
# ## From posts to counts
#
# The size $x_i(t)$ of hashtag $i$ in period $t$ is the number of posts that use it then. On Weibo a
# hashtag is whatever stands between two `#` signs, spaces included. Here are six invented rows,
# with the faults that a real crawl has.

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

# %% [markdown]
# Counting takes four steps: find each post's day, find its tags, let no post count twice for a tag,
# and tally.

# %%
uses = posts.assign(
    day=pd.to_datetime(posts["time"], errors="coerce").dt.floor("D"),
    tag=posts["text"].str.casefold().str.findall("#([^#]+)#"),
)
uses = uses.explode("tag").dropna().drop_duplicates(["id", "tag"])
by_hand = uses.groupby(["tag", "day"]).size().unstack(fill_value=0)
by_hand

# %% [markdown]
# Post 1 counts once for *rain*, although it says it twice and in two spellings. Post 2 was saved
# twice, and counts once for each of its tags. Post 3 has no tag, and post 5 has no date that we can
# place. The paper's main text does not cover such cases, so these rules are ours.
#
# `hl.load` does the same for millions of posts, and knows other platforms' ways of writing tags. No
# rule of it acts unseen: each row ends under exactly one heading.

# %%
tiny = hl.load(posts, platform="weibo")
print("The same counts:", tiny.counts.to_numpy().tolist() == by_hand.to_numpy().tolist())
census.accounts(tiny).round(1)

# %% [markdown]
# ## The data in hand
#
# The same call has read the study's input. A table that already holds counts skips the search for
# tags. Check once that each file and column was taken for what it is.

# %%
study.say(f"{whole}.", *whole.source.reading.lines())

# %% [markdown]
# A study looks at one run of periods, its *window*. Unless you give both `start` and `end` it takes
# 29 usable periods, as many as the paper had, and by default the latest. Hourly data get two weeks,
# so that their daily cycle shows. The reason not to take everything comes at the end of this
# notebook.

# %%
study.finding(words.data(window, whole, study.parameters.population))

# %%
study.table("rows", census.accounts(window), "What became of the rows that were read.", digits=2)
study.say(*window.source.notes or ["Nothing unusual was met while reading."])

# %% [markdown]
# The lines below the first add up to it. Duplicates are normal in a crawl, and so are posts
# without a tag. Many unreadable rows are not: they usually mean that the wrong column was taken
# for the time. A *stray date* is one of a few rows that lie far from all others, such as a pinned
# post or a clock reset to 1970.
#
# ## What does absence mean?
#
# Where counts reach down to 1, an absent series had a size of zero. But many sources list only
# their larger series: the top 500 firms, or the tags used at least ten times. Absence then says no
# more than that the series was below the cut, and the cut may move. If Monday's list stops at 8 and
# Tuesday's at 12, every series between the two seems to die overnight.
#
# So the *floor* is the highest cut in the window, and a size below it counts as absent in every
# period. Where nothing was cut, the floor is simply the smallest size.
#
# ## Is every period whole?
#
# A day on which the collector failed looks like a day on which everyone fell silent. Taken at face
# value it would give every series a collapse, and few would be present in every period. Losing a
# sound period costs far less.
#
# So a period is *left out*, and nothing is assumed about it, when only part of its time was
# recorded, or when its rows or volume drop suddenly, by far more than they usually vary. Quiet
# weekends, trends and lasting changes stay. The parameters `keep` and `exclude` overrule the rule,
# one way and the other.

# %%
study.figure(
    "volume",
    draw.volume(whole, window),
    "The total of all sizes, and the number of series listed, in each period of the input. The "
    "window is the run of periods that the study uses.",
)

# %% [markdown]
# A weekly ripple is the subject of notebook 2. A steady rise or fall matters more, because the
# paper's model assumes that there is none. Notebook 7 tests for it, and `normalise` divides it out.
#
# ## Who is present in every period?
#
# A growth rate divides one size by the last, so it needs sizes above zero. The paper's answer is
# to keep only the hashtags used on every day. In our tiny case *football* goes. A panel lists only
# the cells that are present, so we need only count how often each series is listed.

# %%
periods_present = pd.Series(window.series).value_counts()
never_absent = (periods_present == window.n_periods).sum()
print(f"By hand {never_absent:,}, and by the library {window.persistent().n_series:,}.")

# %%
study.finding(words.every_period_filter(window))
study.figure(
    "every_period_filter",
    draw.every_period_filter(window),
    "(a) The number of series that have not yet been absent from a period. (b) The share that "
    "never are, by their mean size.",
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
lost = census.largest_lost(window)
if len(lost):
    study.table("largest_lost", lost, "The largest series that miss at least one period.", digits=1)

# %% [markdown]
# What the next notebooks find is therefore true of established series, and need not be true of
# news that flares and fades. Set `population` to `"all"` to keep everyone, at the price of gaps.
# Notebook 8 shows which conclusions depend on the choice. This is the population that goes on:

# %%
study.say(f"{study.kept}.")

# %% [markdown]
# ## Exercises
#
# 1. On Twitter a tag runs from one `#` to the end of the word. Change the pattern in the counting
#    cell to `r"#(\w+)"`. Which texts would the two patterns read differently? Check yourself with
#    `hl.extract_hashtags(text, platform="twitter")`.
# 2. How many series are present in every period of `whole.window(length=7)`? Of 14? Guess from
#    curve (a) first.
# 3. Set `floor = 10`. What share of the series is lost, and what share of the total?
#
# [Notebook 2](02_classification.ipynb) asks what kinds of series there are. The manual has the
# rules for [windows, periods and the floor](../docs/periods.md), and for reading
# [counts](../docs/your-data.md) and [posts](../docs/posts.md).
