"""What a model answers for each kind of outcome. `predict` evaluates it, and exports write it."""

from dataclasses import dataclass
from typing import Any

from bakeoff.comparison.spread import COVERAGE, Spread
from bakeoff.reading.outcome.rule import OutcomeRule
from bakeoff.srl.equation import Equation
from bakeoff.srl.terms.expressions import Expression, Input, Missing, call, exponential
from bakeoff.srl.terms.links import Define


@dataclass(frozen=True)
class Answers:
    """The answer for an outcome that has no class here: the link's mean, times any exposure."""

    rule: OutcomeRule
    equation: Equation
    threshold: float
    spread: Spread | None

    def expressions(self, means: list[Any], define: Define) -> dict[str, Expression]:
        """Give each column that is added to a row. There is one mean, or one for each class."""
        if exposure := self.rule.exposure:
            return {"prediction": call("if", Missing(exposure), None, means[0] * Input(exposure))}
        return {"prediction": means[0]}

    def estimated(self) -> list[str]:
        """Name what gets a confidence interval."""
        if self.equation.link.has_scores:
            return [f"probability_{label}" for label in self.rule.classes]
        if self.rule.classes:
            return ["probability"]
        return ["risk" if self.rule.horizon else "mean"]

    def meaning(self) -> str:
        """Say in a sentence what those columns hold."""
        at_exposure = f" at the row's {self.rule.exposure}" if self.rule.exposure else ""
        return f"`prediction` is the expected {self.rule.target}{at_exposure}."


class NumberAnswers(Answers):
    def expressions(self, means: list[Any], define: Define) -> dict[str, Expression]:
        ends = self.spread.interval(means[0], define) if self.spread else {}
        return {"prediction": means[0], **ends}

    def meaning(self) -> str:
        if not self.spread:
            return f"{super().meaning()} This model has no prediction intervals."
        return (
            f"{self.rule.target} should lie from `prediction_low` to `prediction_high` in "
            f"{COVERAGE:.0%} of rows."
        )


class BinaryAnswers(Answers):
    def expressions(self, means: list[Any], define: Define) -> dict[str, Expression]:
        is_positive = call(">=", means[0], self.threshold)
        label = call("if", is_positive, self.rule.positive_class, self.rule.negative_class)
        return {"probability": means[0], "prediction": label}

    def meaning(self) -> str:
        return (
            f"`probability` is that of {self.rule.target} = {self.rule.positive_class}, "
            f"which is the `prediction` from {self.threshold:g} up."
        )


class ClassAnswers(Answers):
    def expressions(self, means: list[Any], define: Define) -> dict[str, Expression]:
        by_class = dict(zip(self.rule.classes, means, strict=True))
        highest = define("highest probability", call("max", *means))
        likeliest: Expression = self.rule.classes[-1]
        for label in reversed(self.rule.classes[:-1]):
            likeliest = call("if", call(">=", by_class[label], highest), label, likeliest)
        probabilities = {f"probability_{label}": mean for label, mean in by_class.items()}
        return probabilities | {"prediction": likeliest}

    def meaning(self) -> str:
        return f"`prediction` is the likeliest class of {self.rule.target}."


class SurvivalAnswers(Answers):
    def expressions(self, means: list[Any], define: Define) -> dict[str, Expression]:
        assert self.equation.baseline and self.rule.horizon
        hazard = self.equation.baseline.at(self.rule.horizon)
        return {"relative_hazard": means[0], "risk": 1 - exponential(-hazard * means[0])}

    def meaning(self) -> str:
        return (
            f"`risk` is the chance of {self.rule.event} = {self.rule.event_label} by "
            f"{self.rule.target} = {self.rule.horizon:g}; "
            "`relative_hazard` is 1 for an average row."
        )


BY_TASK: dict[str, type[Answers]] = {
    "regression": NumberAnswers,
    "binary": BinaryAnswers,
    "multiclass": ClassAnswers,
    "survival": SurvivalAnswers,
}
