"""What the scorecard says of synthetic panels whose origin is known.

`python -m benchmarks.calibration_scorecard [SECTION...]`
"""

import sys

import numpy as np
import pandas as pd

import hashtag_lib as hl
from hashtag_lib.findings.model import verdict
from tests.correlated import remembering
from tests.panels import from_the_model, without_dynamics

from .harness import show_sections

PANELS = 30


def frozen(past, n_periods, rng):
    return np.tile(past.counts.to_numpy()[:, -1:], n_periods)


def same_shocks(seed):
    """Other series in the same periods, which is what the card's intervals speak of."""
    shared = np.exp(0.15 * remembering(np.random.default_rng(0), 29, 0.5))
    sizes = without_dynamics(seed, 10_000).matrix() * 5 * shared
    return hl.Panel.from_matrix(sizes, floor=10)


def summary(make):
    cards = [hl.scorecard(make(seed), [hl.GrowthModel, frozen], seed) for seed in range(PANELS)]
    shares = pd.concat([card.shares for card in cards], axis=1).mean(axis=1)
    verdicts = pd.Series([verdict(card) for card in cards])
    said = {word: (verdicts == word).mean() for word in ("yes", "partly", "unclear", "no")}
    # Panels of one kind share their truth, for which the mean over all of them stands.
    values = pd.concat([card.table["data"] for card in cards], axis=1, ignore_index=True)
    margins = pd.concat([card.margin for card in cards], axis=1, ignore_index=True)
    covered = values.sub(values.mean(axis=1), axis=0).abs() <= margins
    row = {**shares, **said, "coverage": covered[values.std(axis=1) > 1e-9].mean(axis=None)}
    return {name: f"{share:.0%}" for name, share in row.items()}


def papers_model():
    """Panels from the paper's model: mean shares of facts, its verdicts, and intervals' coverage"""
    like = hl.load("weibo-like").default_window().persistent()
    kinds = {
        "50 × 29": lambda seed: from_the_model(seed, 50),
        "500 × 12": lambda seed: from_the_model(seed, 500, 12),
        "500 × 29": lambda seed: from_the_model(seed, 500),
        "200 × 200": lambda seed: from_the_model(seed, 200, 200),
        "5,805 × 29": from_the_model,
        "5,805 × 29, weibo-like's rates": lambda seed: from_the_model(seed, like=like),
    }
    return pd.DataFrame({name: summary(make) for name, make in kinds.items()}).T


def no_dynamics():
    """The same for noise about fixed levels, where the paper's model is false"""
    kinds = {
        "200 × 29": lambda seed: without_dynamics(seed, 200),
        "2,000 × 12": lambda seed: without_dynamics(seed, 2000, 12),
        "10,000 × 29, floor 10, shared shocks": lambda seed: without_dynamics(
            seed, 10_000, floor=10, shocks=0.15, lasting=0.5
        ),
        "10,000 × 29, floor 10, the same shocks in each": same_shocks,
        "The paper's model, 500 × 29, in one shuffled order": lambda seed: from_the_model(
            seed, 500
        ).shuffled(0),
    }
    return pd.DataFrame({name: summary(make) for name, make in kinds.items()}).T


if __name__ == "__main__":
    show_sections([papers_model, no_dynamics], sys.argv[1:])
