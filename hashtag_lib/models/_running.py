"""The one way to run any model, for the scorecard and the backtest alike."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from .._arrays import Floats
from ..errors import InputError
from ..panel import Panel
from .balanced import BalancedModel
from .baselines import Gibrat, MovingAverage, own_curve
from .growth_model import GrowthModel
from .memory import MemoryModel

# A function `mine(past, n_periods, rng)`, a class with `fit` and `forecast`, or a name in MODELS.
Model = Callable[..., Any] | str
Models = Mapping[str, Model] | Sequence[Model] | Model
# From (past, n_periods, draws, seed) to sizes: series × periods × draws, 0 for silent.
Runner = Callable[[Panel, int, int, int], Floats]

MODELS = {
    "Gibrat": Gibrat,
    "paper": GrowthModel,
    "balanced": BalancedModel,
    "memory": MemoryModel,
    "own curve": own_curve,
    "moving average": MovingAverage,
}


def named(models: Models) -> dict[str, Model]:
    """Models by name. Those in a list are named as in `MODELS`, or after their function."""
    listed: Any = models if isinstance(models, Mapping | list | tuple) else [models]
    pairs = listed.items() if isinstance(listed, Mapping) else [(_name(m), m) for m in listed]
    pairs = [(str(name), MODELS.get(m, m) if isinstance(m, str) else m) for name, m in pairs]
    if not pairs or len(dict(pairs)) < len(pairs):
        raise InputError('Give one or more models with distinct names, as in {"mine": mine}.')
    for _, model in pairs:
        if not callable(model) or (isinstance(model, type) and not hasattr(model, "forecast")):
            raise InputError(
                "A model is a function mine(past, n_periods, rng), or a class with fit and "
                f"forecast, such as hl.GrowthModel, not yet fitted. This is neither: {model!r}."
            )
    return dict(pairs)


def _name(model: Model) -> str:
    ours = [name for name, known in MODELS.items() if model is known or model == name]
    return ours[0] if ours else getattr(model, "__name__", "model")


def runner(name: str, model: Any, training: Panel, edges: Sequence[float] | None = None) -> Runner:
    """Make a model ready to run. A class is fitted once, here; a function is called for each draw.

    As in the paper, its model learns from the series present throughout, in intervals at `edges`.
    """

    def call(past: Panel, n_periods: int, draws: int, seed: int) -> Floats:
        rng = np.random.default_rng(seed)
        runs = [_checked(name, model(past, n_periods, rng), past, n_periods) for _ in range(draws)]
        return np.stack(runs, axis=-1)

    if not hasattr(model, "forecast"):
        return call
    if issubclass(model, GrowthModel):
        persistent = training.persistent()
        fitted = model.fit(persistent if persistent.n_series else training, edges)
    else:
        fitted = model.fit(training)
    return lambda past, n_periods, draws, seed: fitted.forecast(past, n_periods, draws, seed).draws


def _checked(name: str, returned: Any, past: Panel, n_periods: int) -> Floats:
    """What a function returned, with sizes below the floor made silent, as they are in the data."""
    expected = (
        f"The model {name!r} must return an array of shape ({past.n_series}, {n_periods}): a row "
        "for each series of past and a column for each period ahead, holding finite sizes, with 0 "
        "for silent. It returned"
    )
    if isinstance(returned, pd.DataFrame) and set(returned.index) == set(past.names):
        returned = returned.loc[past.names]
    try:
        sizes = np.array(returned, float)
    except TypeError, ValueError:
        raise InputError(f"{expected} a {type(returned).__name__} of something else.") from None
    if sizes.shape != (past.n_series, n_periods):
        found = f"the shape {sizes.shape}" if sizes.ndim else repr(returned)
        raise InputError(f"{expected} {found}.")
    wrong = ~np.isfinite(sizes) | (sizes < 0)
    if wrong.any():
        hint = " In past.matrix() a missing period is NaN; past.counts leaves such periods out."
        raise InputError(f"{expected} {sizes[wrong][0]:g}.{hint if past.missing.any() else ''}")
    # The margin keeps exp(log(floor)) from falling silent through rounding error.
    sizes[sizes < past.floor * (1 - 1e-9)] = 0
    return sizes
