"""Forecasts of every model and two baselines, scored on later periods."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from .._arrays import Floats, Ints
from .._parallel import thread_map
from ..errors import InputError
from ..panel import Panel
from ..stats.resampling import Estimate, estimate
from .baselines import log_sizes
from .comparison import MODELS, Edges, Model, fit_model, title

MIN_PERIODS = 4
# CRPS and coverage are estimated without bias from any number of draws, so many series need few.
PATHS_PER_ORIGIN = 100_000
SERIES_AT_ONCE = 20_000


@dataclass(frozen=True, eq=False, repr=False)
class Backtest:
    """Forecasts of log10 max(x, floor) from every later origin, by models fitted before them."""

    training: Panel  # the series present in every training period, over those periods
    horizon: int
    origins: Ints
    by_horizon: pd.DataFrame  # a row per model and period ahead
    losses: dict[str, Floats]  # each model's CRPS at the horizon, origins × series
    plain: bool  # whether the moving average is the plain one

    @property
    def scores(self) -> pd.DataFrame:
        """A row per model at the horizon. CRPS is relative to the paper's, spread to the data's."""
        scores = self.by_horizon.xs(self.horizon, level="ahead")
        relative = {"relative CRPS": scores["CRPS"] / scores["CRPS"].get("paper", np.nan)}
        relative["relative spread"] = scores["spread"] / scores["data's spread"]
        return scores.assign(**relative)

    @property
    def ranking(self) -> list[str]:
        """The models from the least CRPS to the greatest. A tie goes to the one with silence."""
        crps = self.scores["CRPS"].round(6)
        return sorted(crps.index, key=lambda name: (crps[name], name != "memory"))

    def ratio(self, name: str, other: str, seed: int = 0) -> Estimate:
        """One model's CRPS over another's. The interval is for other series at these origins."""
        terms = np.column_stack([self.losses[name].sum(axis=0), self.losses[other].sum(axis=0)])
        return estimate(lambda t: t[..., 0] / t[..., 1], terms, np.arange(len(terms)), seed=seed)

    def beside(self, laws: pd.DataFrame | None) -> pd.DataFrame:
        """The main scores, after those of `compare_laws` if there are any."""
        scores = self.scores[["CRPS", "relative CRPS", "coverage", "with ties", "relative spread"]]
        if laws is None:
            return scores
        return laws.join(scores, how="right").fillna({"laws": 0}).astype({"laws": int})

    def conclusion(self, seed: int = 0) -> str:
        winner, second = self.ranking[:2]
        crps, coverage = self.scores["CRPS"], self.scores["coverage"][winner]
        if crps[second] < 1e-6:
            return "The series do not vary enough to tell the models apart."
        lead = self.ratio(winner, second, seed)
        doubt = "" if lead.high < 1 and lead.status == "ok" else ", which is no sure lead"
        text = (
            f"On held-out periods, {title(winner)} forecasts best at a horizon of {self.horizon}. "
            f"Its CRPS is {lead.text()} times that of {title(second)}{doubt}"
        )
        if "paper" not in (winner, second):
            text += f", and {crps[winner] / crps['paper']:.2f} times that of {title('paper')}"
        return f"{text}. Its 80% intervals cover {coverage:.0%} of outcomes."

    def __repr__(self) -> str:
        return (
            f"Fitted from {self.training.span}; {self.training.n_series:,} series forecast "
            f"{self.horizon} ahead from each of {len(self.origins)} origins"
        )


def backtest(
    panel: Panel,
    horizon: int = 7,
    edges: Edges = None,
    seed: int = 0,
    models: Sequence[str] = MODELS,
) -> Backtest:
    """Fit on the first half of the usable periods, and forecast from its end and each later period.

    The series scored are those present in every training period, whatever befalls them later. The
    horizon is cut to what a short panel allows. The moving average is tried both tuned and plain,
    and the one that scores better stands, so that no model wins against the weaker.
    """
    if panel.n_periods < MIN_PERIODS or horizon < 1:
        raise InputError(
            f"Testing forecasts takes at least {MIN_PERIODS} usable periods and a horizon of 1 or "
            f"more, not {panel.n_periods} and {horizon}."
        )
    usable = np.flatnonzero(~panel.missing)
    early, later = np.split(usable, [(len(usable) + 1) // 2])
    training = panel.between(0, early[-1] + 1)
    kept = training.persistent()
    if not kept.n_series:
        raise InputError(
            f"No series is present in every training period, {training.span}. Choose a shorter "
            "window or a longer period."
        )
    horizon, origins = _reach(early, later, horizon)
    scored = panel.select(panel.names.isin(kept.names))
    fit = partial(fit_model, panel=training, kept=kept, horizon=horizon, edges=edges)
    score = partial(score_forecasts, panel=scored, origins=origins, horizon=horizon, seed=seed)
    results, plain = dict(zip(models, map(score, thread_map(fit, models)), strict=True)), False
    if (average := "moving average") in models:
        other = score(fit(average, plain=True))
        if plain := bool(other[1].mean() < results[average][1].mean()):
            results[average] = other
    tables, losses = ({name: result[k] for name, result in results.items()} for k in (0, 1))
    return Backtest(kept, horizon, origins, pd.concat(tables, names=["model"]), losses, plain)


def _reach(early: Ints, later: Ints, horizon: int) -> tuple[int, Ints]:
    """The longest horizon that the periods can both train and test, and its origins."""
    starts = np.r_[early[-1], later]
    for ahead in range(min(horizon, len(early) - 1), 0, -1):
        origins = starts[np.isin(starts + ahead, later)]
        if len(origins) and all(np.isin(early + lag, early).any() for lag in range(1, ahead + 1)):
            return ahead, origins
    raise InputError("Too many periods are missing to test a forecast. Choose a longer period.")


def score_forecasts(
    model: Model, panel: Panel, origins: Ints, horizon: int, seed: int = 0
) -> tuple[pd.DataFrame, Floats]:
    """Scores by period ahead, and the CRPS at the horizon of each origin and series.

    Spread is the standard deviation of the change in log10 size since the origin.
    """
    # With 10k − 1 draws, the k-th from each end bound an interval of exactly 80%.
    tenth = int(np.clip(PATHS_PER_ORIGIN // (10 * panel.n_series), 2, 20))
    group = np.arange(panel.n_series) % -(-panel.n_series // SERIES_AT_ONCE)
    losses = np.empty((len(origins), panel.n_series))

    def score(part: Panel, logs: np.ndarray, number: int, origin: int) -> Floats:
        """The sum of each term over the series of one group, by period ahead, and their count."""
        past = part.between(0, origin + 1)
        own_seed = (seed * (group.max() + 1) + number) * len(panel.periods) + origin
        sizes = np.minimum(model.forecast(past, horizon, 10 * tenth - 1, own_seed).draws, 1e38)
        now = logs[:, origin, None]
        drawn = log_sizes(sizes.astype(np.float32, order="C"), panel.floor)
        drawn -= now[..., None]
        drawn.sort()
        seen = logs[:, origin + 1 : origin + 1 + horizon] - now
        inside = (drawn[..., tenth - 1] <= seen) & (seen <= drawn[..., -tenth])
        moments = drawn.mean(axis=2), (drawn**2).mean(axis=2), seen, seen**2
        terms = np.array([crps(drawn, seen), coverage(drawn, seen), inside, *moments], float)
        losses[origins == origin, group == number] = terms[0, :, -1]
        return np.where(np.isnan(seen[0]), 0, [*terms.sum(axis=1), np.full(horizon, len(seen))])

    totals = []
    for number in np.unique(group):
        part = panel.select(group == number)
        logs = log_sizes(part.matrix().astype(np.float32), panel.floor)
        totals += thread_map(partial(score, part, logs, number), origins.tolist(), "Forecasting")
    *sums, counts = np.sum(totals, axis=0)
    known = counts > 0
    loss, covered, inside, *moments = np.array(sums)[:, known] / counts[known]
    table = {"CRPS": loss, "coverage": covered, "with ties": inside}
    table["spread"] = np.sqrt(np.maximum(moments[1] - moments[0] ** 2, 0))
    table["data's spread"] = np.sqrt(np.maximum(moments[3] - moments[2] ** 2, 0))
    return pd.DataFrame(table, pd.Index(np.flatnonzero(known) + 1, name="ahead")), losses


def crps(draws: np.ndarray, outcome: np.ndarray) -> Floats:
    """E|X − y| − E|X − X′|/2 from sorted draws, over distinct pairs so that it has no bias."""
    n = draws.shape[-1]
    weights = (2 * np.arange(n) - n + 1) / (n * (n - 1))
    return np.abs(draws - outcome[..., None]).mean(axis=-1) - draws @ weights.astype(draws.dtype)


def coverage(draws: np.ndarray, outcome: np.ndarray) -> Floats:
    """The chance that the outcome's rank is in the central 80%, with ties broken at random.

    Counts tie often, and an interval that includes its ends covers more than it claims.
    """
    places = draws.shape[-1] + 1
    low = np.count_nonzero(draws < outcome[..., None], axis=-1) / places
    high = (np.count_nonzero(draws <= outcome[..., None], axis=-1) + 1) / places
    return (high.clip(0.1, 0.9) - low.clip(0.1, 0.9)) / (high - low)
