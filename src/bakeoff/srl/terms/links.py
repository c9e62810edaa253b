"""The links: how a linear predictor becomes a prediction, and what each scale is called."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bakeoff.srl.terms.expressions import Expression, call, evaluate, exponential

# Names a value that is used more than once, and returns what stands for it.
Define = Callable[[str, Expression], Any]


@dataclass(frozen=True)
class Link:
    """One link, spelled once.

    Attributes
    ----------
    name : str
        An estimator's `link_`.
    left_side : str
        The variable that the printed equation assigns.
    axis_label : str
        What an effect plot shows.
    expressions : callable
        From the linear predictors (one, or one a class) and a `Define`, the means' expressions.
    """

    name: str
    left_side: str
    axis_label: str
    expressions: Callable[[Sequence[Any], Define], list[Expression]]

    @property
    def has_scores(self) -> bool:
        """Whether each class has a linear predictor of its own."""
        return self.expressions is _softmax

    def mean(self, eta: np.ndarray) -> np.ndarray:
        """The inverse of the link. Classes that have scores are the last axis but one."""
        scores = list(np.moveaxis(eta, -2, 0)) if self.has_scores else [np.asarray(eta)]
        expressions = self.expressions(scores, lambda _, expression: evaluate(expression, {}))
        means = [evaluate(expression, {}) for expression in expressions]
        return np.stack(means, axis=-2) if self.has_scores else means[0]


def _identity(scores: Sequence[Any], define: Define) -> list[Expression]:
    return [scores[0]]


def _logistic(scores: Sequence[Any], define: Define) -> list[Expression]:
    return [1 / (1 + exponential(call("-", 0, scores[0])))]


def _exponential(scores: Sequence[Any], define: Define) -> list[Expression]:
    return [exponential(scores[0])]


def _softmax(scores: Sequence[Any], define: Define) -> list[Expression]:
    top = define("top score", call("max", *scores))
    sizes = [exponential(call("-", score, top)) for score in scores]
    total = define("total", call("+", *sizes))
    return [size / total for size in sizes]


LINKS = {
    link.name: link
    for link in (
        Link("identity", "prediction", "Prediction", _identity),
        Link("logit", "log_odds", "Log odds", _logistic),
        Link("log", "log_prediction", "Log of the prediction", _exponential),
        Link("hazard", "log_relative_hazard", "Log hazard ratio", _exponential),
        Link("multinomial", "scores", "Probability", _softmax),
    )
}
