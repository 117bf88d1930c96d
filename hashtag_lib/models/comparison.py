"""Every model and two baselines, scored on series that they were not fitted to."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd

from .._parallel import thread_map
from ..errors import InputError
from ..panel import Panel
from .balanced import BalancedModel
from .baselines import MovingAverage, OwnCurve
from .growth_model import GrowthModel
from .law import Law
from .memory import MemoryModel
from .solver import has_stationary_law

Model = GrowthModel | MemoryModel | OwnCurve | MovingAverage
Edges = Sequence[float] | None

MODELS = ("Gibrat", "paper", "balanced", "memory", "own curve", "moving average")
MIN_SERIES = 10
ACTIVITY_PATHS = 10_000


def fit_model(
    name: str, panel: Panel, kept: Panel, horizon: int = 7, edges: Edges = None, plain: bool = False
) -> Model:
    """One of `MODELS`. The memory model learns from `panel`, the others from its part `kept`.

    `plain` chooses the form of the moving average.
    """
    fits: dict[str, Callable[[], Model]] = {
        "Gibrat": lambda: GrowthModel.fit(kept, [kept.floor]),
        "paper": lambda: GrowthModel.fit(kept, edges),
        "balanced": lambda: BalancedModel.fit(kept),
        "memory": lambda: MemoryModel.fit(panel),
        "own curve": lambda: OwnCurve(kept),
        "moving average": lambda: MovingAverage.fit(kept, horizon, edges, plain),
    }
    return fits[name]()


def title(name: str) -> str:
    """A model's name as it stands in a sentence."""
    special = {"Gibrat": "Gibrat's model", "paper": "the paper's model"}
    special |= {"own curve": "the training data's own curve", MODELS[-1]: "the moving average"}
    return special.get(name, f"the {name} model")


def halves(panel: Panel, splits: int, seed: int) -> list[tuple[Panel, Panel]]:
    """Random divisions of the series into a training half and a held-out half."""
    if panel.n_series < MIN_SERIES:
        raise InputError(
            f"Holding out series takes at least {MIN_SERIES}, and there are {panel.n_series}."
        )
    rng = np.random.default_rng(seed)
    sides = [rng.permutation(panel.n_series) % 2 == 0 for _ in range(splits)]
    return [(panel.select(side), panel.select(~side)) for side in sides]


def fit_laws(kept: Panel, names: Sequence[str], edges: Edges = None) -> dict[str, Law | None]:
    """Each model's long-run law, or None where it has none."""

    def law(model: Model) -> Law | None:
        endless = isinstance(model, GrowthModel) and not has_stationary_law(model.process)
        return None if endless or isinstance(model, MovingAverage) else model.stationary()

    return {name: law(fit_model(name, kept, kept, edges=edges)) for name in names}


def score_laws(laws: Mapping[str, Law | None], panel: Panel) -> pd.DataFrame:
    """KS distance and tail gap to the panel's pooled sizes; NaN where there is no law."""
    sizes, none = panel.sizes, (np.nan, np.nan)
    rows = [(law.ks(sizes), law.tail_gap(sizes)) if law else none for law in laws.values()]
    return pd.DataFrame(rows, pd.Index(laws, name="model"), ["KS", "tail gap"])


def compare_laws(kept: Panel, edges: Edges = None, splits: int = 10, seed: int = 0) -> pd.DataFrame:
    """Each long-run law against the sizes of held-out series, over the splits that have one.

    `laws` counts those splits. KS is their mean, and the tail gap their median, since a law that
    ends too soon has an infinite one. The memory model too is fitted to `kept`, so that all the
    laws aim at one curve.
    """

    def score(split: tuple[Panel, Panel]) -> pd.DataFrame:
        training, held_out = split
        return score_laws(fit_laws(training, MODELS[:-1], edges), held_out)

    by_model = pd.concat(thread_map(score, halves(kept, splits, seed))).groupby("model", sort=False)
    return by_model.agg({"KS": "mean", "tail gap": "median"}).assign(laws=by_model["KS"].count())


def nearest_law(scores: pd.DataFrame) -> str:
    """The verdict of `compare_laws`, among the models that have a law in every split."""
    ks = scores["KS"][scores["laws"] == scores["laws"].max()].round(9)
    best = ks.drop("own curve").idxmin()
    return (
        f"For the distribution of held-out series, {title(best)} comes nearest, with KS "
        f"{ks[best]:.3f} against {ks['own curve']:.3f} for {title('own curve')}."
    )


def compare_activity(panel: Panel, splits: int = 3, seed: int = 0) -> pd.DataFrame:
    """Held-out series against the memory model's run from their first period, in means over splits.

    A row per later period, with the share of series "active" in it and "always active" up to it.
    """
    usable, shares = np.flatnonzero(~panel.missing), []
    for training, held_out in halves(panel, splits, seed):
        model, sizes = MemoryModel.fit(training), held_out.matrix()
        start, n_steps = sizes[:, usable[0]], int(usable[-1] - usable[0])
        start = np.tile(start, -(-ACTIVITY_PATHS // len(start)))
        paths = np.c_[start, model.simulate(1, n_steps, seed, start=start, keep_last=n_steps)]
        both = sizes[:, usable] > 0, paths[:, usable - usable[0]] > 0
        always = [np.logical_and.accumulate(active, axis=1) for active in both]
        shares.append([flags.mean(axis=0) for flags in (*both, *always)])
    columns = pd.MultiIndex.from_product([["active", "always active"], ["data", "memory"]])
    return pd.DataFrame(np.mean(shares, axis=0).T, panel.periods[usable], columns).iloc[1:]
