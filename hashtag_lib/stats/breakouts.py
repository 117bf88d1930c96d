"""What counts as a breakout, and how well a ranking foresaw those that came."""

import numpy as np
import pandas as pd

from ..panel import Panel

RISE = 3  # a breakout is to this many times the usual level,
LEAST = 10  # and to at least this many times the floor, so that a stray count is none
USUAL_PERIODS, RECENT_PERIODS = 14, 7
SHORTLIST = 100


def breakout_sizes(panel: Panel) -> pd.DataFrame:
    """A row per series: its usual, last and recent sizes, and the size that makes a breakout."""
    recent = np.flatnonzero(~panel.missing)[-USUAL_PERIODS:][0], len(panel.periods)
    sizes = panel.between(*recent).counts.reindex(panel.names, fill_value=0).to_numpy(float)
    usual, last = np.median(sizes, axis=1), sizes[:, -1]
    table = {
        "usual size": usual,
        "last size": last,
        "recent mean": sizes[:, -RECENT_PERIODS:].mean(axis=1),
        "breakout size": np.maximum(RISE * usual, 2 * last).clip(min=LEAST * panel.floor),
    }
    return pd.DataFrame(table, panel.names.rename("series"))


def shortlists(cases: pd.DataFrame) -> pd.DataFrame:
    """The breakouts among each origin's first 100 `cases`, or first tenth, by three rankings."""
    cases = cases.sample(frac=1, random_state=0)  # so that ties favour no ranking
    scores = cases[["chance", "recent mean"]].rename(columns={"chance": "memory model"})
    scores["recent mean / breakout size"] = cases["recent mean"] / cases["breakout size"]
    length = (cases["chance"].groupby("origin").transform("size") // 10).clip(1, SHORTLIST)
    listed = scores.groupby("origin").rank(method="first", ascending=False).le(length, axis=0)
    table = {"listed": listed.sum(), "broke out": listed[cases["broke out"]].sum()}
    return pd.DataFrame(table).rename_axis("ranked by")
