"""A count of events over some exposure. A response, and a `score`, is a rate per unit of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import inf
from typing import Any, Self

import numpy as np

from bakeoff.errors import Refused
from bakeoff.outcomes.base import About, Answers, Metric, Outcome, Prediction
from bakeoff.outcomes.calibration import intercept_and_slope
from bakeoff.outcomes.estimates import Estimate, ratio
from bakeoff.outcomes.evidence import (
    Curve,
    Evidence,
    Statistic,
    calibration_panel,
    calibration_statistics,
    means,
    observed_to_expected,
)
from bakeoff.srl.terms.expressions import Expression, call

LEAST_RATE = 1e-3  # as a share of the overall rate: one event at a rate of 0 costs without bound


@dataclass(frozen=True, kw_only=True)
class Count(Outcome):
    exposure: np.ndarray

    task, label, endpoint = "count", "Count", "count"
    guess, role, ratio = "one rate for all rows", "Regressor", "Rate ratio"
    headline = Metric("test_d2", "Test D²", bounds=(-inf, 1), floored=True, chance=0.0)
    metrics = (
        headline,
        Metric(
            "test_observed_to_expected",
            "Observed ÷ expected",
            2,
            misleads="one rate for all rows gets it right",
        ),
        Metric(
            "test_dispersion",
            "Dispersion",
            2,
            higher_is_better=False,
            misleads="it rewards predicting too much",
        ),
    )
    tuned_by = "deviance"

    def events(self) -> np.ndarray:
        return 1.0 * (self.values > 0)

    def event_count(self) -> int:
        return int(self.values.sum())

    def for_estimator(self) -> tuple[Any, dict[str, Any]]:
        y, keywords = super().for_estimator()
        return y, keywords | {"exposure": self.exposure}

    def as_means(self) -> tuple[np.ndarray, np.ndarray]:
        weights = self.exposure if self.weights is None else self.exposure * self.weights
        return self.values / self.exposure, weights

    def from_means(self, means: np.ndarray) -> np.ndarray:
        overall = self.average(self.values) / self.average(self.exposure)
        return np.maximum(means, LEAST_RATE * overall)

    def _expected(self, prediction: Prediction) -> np.ndarray:
        return np.maximum(np.asarray(prediction["score"]) * self.exposure, 1e-300)

    def loss(self, prediction: Prediction) -> float:
        return self._deviance(self._expected(prediction)).value

    def headline_score(self, prediction: Prediction, whole: Self | None = None) -> float:
        """The share of the Poisson deviance explained, beyond what the exposure alone explains."""
        whole = whole or self
        deviance = whole.loss({"score": whole.baseline()})
        return 1 - self.loss(prediction) / deviance if deviance > 1e-12 else np.nan

    def other_scores(self, prediction: Prediction) -> dict[str, float]:
        expected = self._expected(prediction)
        return {
            "test_observed_to_expected": self.average(self.values) / self.average(expected),
            "test_dispersion": self.average((self.values - expected) ** 2 / expected),
        }

    def curves(self, prediction: Prediction) -> dict[str, Curve]:
        return {"scatter": (self.values, self._expected(prediction))}

    def in_words(self, about: About) -> str:
        weighted = "" if self.weights is None else "weighted "
        return f"It is a count, at a {weighted}rate of {self.baseline():.3g} {self._per(about)}."

    @staticmethod
    def _per(about: About) -> str:
        return f"per unit of {about['exposure']}" if about["exposure"] else "per row"

    @classmethod
    def predicted(cls, about: About) -> str:
        return f"{about['target']} {cls._per(about)}"

    def mean_prediction(self, predicted: np.ndarray) -> float:
        return float(np.average(predicted, weights=self.as_means()[1]))

    def _deviance(self, expected: np.ndarray) -> Estimate:
        y = self.values
        by_row = y * np.log(np.where(y > 0, y / expected, 1)) - y + expected
        return ratio(self.row_weights(), 2 * by_row)

    def statistics(self, prediction: Prediction, about: About) -> list[Statistic]:
        y, expected, weights = self.values, self._expected(prediction), self.row_weights()
        observed, predicted = (ratio(weights, n, self.exposure, "positive") for n in (y, expected))
        null = self._deviance(self._expected({"score": observed.value}))
        explained = self._deviance(expected).explained(null)
        dispersion = ratio(weights, (y - expected) ** 2 / expected, 1, "positive")
        rates, eta = y / self.exposure, np.log(expected / self.exposure)
        return [
            Statistic(
                "d2",
                "D²",
                explained if null.value > 1e-12 else Estimate.undefined(len(y)),
                "points",
                True,
            ),
            Statistic("dispersion", "Dispersion", dispersion),
            *means("rate", observed, predicted, "number"),
            observed_to_expected(observed, predicted),
            *calibration_statistics(
                *intercept_and_slope("log", weights * self.exposure, rates, eta)
            ),
        ]

    def evidence(self, predictions: Mapping[str, Prediction], rows: int, about: About) -> Evidence:
        lines = {n: self.calibration(np.asarray(p["score"]), rows) for n, p in predictions.items()}
        note = (
            f"Rates are {self._per(about)}. Dispersion is Pearson's: 1 if counts vary as Poisson's "
            "do. Above 1 they vary more, so a row's count is less sure than its expected value "
            "suggests."
        )
        return Evidence([calibration_panel("rate", lines)], note=note)

    @classmethod
    def answers(cls, prediction: Prediction, new: Any, about: About) -> Answers:
        exposure, meaning = about["exposure"], f"`prediction` is the expected {about['target']}"
        if not exposure:
            return {"prediction": prediction["score"]}, f"{meaning}."
        if (new[exposure] < 0).any():
            raise Refused(f"Row {new[exposure].idxmin()} has a negative exposure, {exposure!r}.")
        expected = prediction["score"] * new[exposure].to_numpy()
        return {"prediction": expected}, f"{meaning} at the row's {exposure}."

    @classmethod
    def formulas(
        cls, means: list[Expression], exposure: Expression, about: About
    ) -> dict[str, Expression]:
        return {"prediction": call("times_if_known", exposure, *means) if exposure else means[0]}
