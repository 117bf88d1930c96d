"""Which model forecasts best, and what it says of one series."""

from .._seeds import Seed
from .record import Finding
lazy from ..models.backtest import Backtest
lazy from ..models.forecast import Forecast

TITLES = {
    "Gibrat": "Gibrat's model",
    "paper": "the paper's model",
    "balanced": "the balanced model",
    "memory": "the memory model",
    "own curve": "a random draw from past sizes",
    "moving average": "a moving average",
}


def title(name: str) -> str:
    """A model's name as it stands in a sentence."""
    return TITLES.get(name, f"the model “{name}”")


def best_forecast(test: Backtest, seed: Seed = 0) -> Finding:
    """Which of the models in a backtest has the least error."""
    question = "Which model forecasts best?"
    (winner, *others), errors = test.ranking, test.scores["CRPS"]
    coverage = test.scores["coverage"][winner]
    numbers = {"best_forecast": winner, "best_crps": errors[winner], "best_coverage": coverage}
    evidence = ("model_comparison",)
    if others and errors[others[0]] < 1e-6:
        claim = "The series do not vary enough to tell the models apart."
        return Finding(question, claim, "unclear", evidence=evidence)

    ahead = f"{test.horizon} period{'s' * (test.horizon > 1)} ahead"
    claim = f"Forecasting {ahead}, {title(winner)} has an error (CRPS) of {errors[winner]:.3f}"
    caution = ""
    if others:
        lead = test.ratio(winner, others[0], seed)
        claim = (
            f"Forecasting {ahead}, {title(winner)} has the least error: {lead.text()} times that "
            f"of {title(others[0])}"
        )
        if "paper" in others[1:]:
            claim += f", and {errors[winner] / errors['paper']:.2f} times that of {title('paper')}"
        caution = "The interval is for these dates; at others the order may differ."
        if not (lead.high < 1 and lead.reliable):
            caution = "That is no sure lead."
    tested = (
        f"The test is on the second half of the periods, for {test.training.n_series:,} series "
        f"present throughout the first. The model's 80% intervals held {coverage:.0%} of outcomes."
    )
    return Finding(question, f"{claim}.", "measured", tested, caution, numbers, evidence)


def one_series(future: Forecast, name: str) -> Finding:
    """One series' chances of doubling and of falling silent."""
    last = max(future.past(name).dropna().iloc[-1], future.history.floor)
    doubling, silence = future.chance_of_passing(2 * last)[name], future.chance_of_silence()[name]
    claim = (
        f"Within {future.horizon} period{'s' * (future.horizon > 1)}, {name} doubles, to "
        f"{2 * last:,g}, in {doubling:.1%} of simulated futures, and has a silent period in "
        f"{silence:.1%}."
    )
    caution = "These futures copy what similar series did, and know of no coming event."
    numbers = {"chance_of_doubling": doubling, "chance_of_silence": silence}
    question = f"What comes next for {name}?"
    return Finding(question, claim, caution=caution, numbers=numbers, evidence=("forecast",))
