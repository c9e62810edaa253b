"""A count of events over some exposure. A response, and a `score`, is a rate per unit of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import inf
from typing import Any, Self

import numpy as np

from bakeoff.errors import Refused
from bakeoff.outcomes.base import About, Metric, Outcome, Prediction
from bakeoff.outcomes.evidence import Curve, Evidence, Listing, Panel, bins

LEAST_RATE = 1e-3  # as a share of the overall rate: one event at a rate of 0 costs without bound


@dataclass(frozen=True, kw_only=True)
class Count(Outcome):
    exposure: np.ndarray

    task, label, endpoint = "count", "Count", "count"
    guess, role, ratio = "one rate for all rows", "Regressor", "Rate ratio"
    headline = Metric("test_d2", "Test D²", bounds=(-inf, 1), floored=True, chance=0.0)
    metrics = (
        headline,
        Metric("test_observed_to_expected", "Observed ÷ expected", 2),
        Metric("test_dispersion", "Dispersion", 2, higher_is_better=False),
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
        from sklearn.metrics import mean_poisson_deviance

        expected = self._expected(prediction)
        return mean_poisson_deviance(self.values, expected, sample_weight=self.weights)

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

    def evidence(self, predictions: Mapping[str, Prediction], rows: int, about: About) -> Evidence:
        table, lines = [["Model", "Observed ÷ expected", "Dispersion"]], {}
        for name, prediction in predictions.items():
            table.append([name, *(f"{v:.2f}" for v in self.other_scores(prediction).values())])
            rate = np.asarray(prediction["score"])
            groups = [(self.take(each), rate[each]) for each in bins(rate, rows)]
            expected = [np.average(own, weights=group.as_means()[1]) for group, own in groups]
            lines[name] = np.array(expected), np.array([group.baseline() for group, _ in groups])
        note = (
            "Dispersion is Pearson's: 1 if counts vary as Poisson's do. Above 1 they vary more, so "
            "a row's count is less sure than its expected value suggests."
        )
        return Evidence(
            "Observed against expected",
            [Panel(self.predicted(about), "Expected rate", "Observed rate", lines, "points")],
            "Rows are grouped by their expected rate. On the dashed line the two agree.",
            [Listing("Test rows", table, note)],
        )

    @classmethod
    def answers(cls, model: Any, new: Any, about: About) -> tuple[dict[str, np.ndarray], str]:
        exposure, meaning = about["exposure"], f"`prediction` is the expected {about['target']}"
        if not exposure:
            return {"prediction": model.predict(new)}, f"{meaning}."
        if (new[exposure] < 0).any():
            raise Refused(f"Row {new[exposure].idxmin()} has a negative exposure, {exposure!r}.")
        expected = model.predict(new) * new[exposure].to_numpy()
        return {"prediction": expected}, f"{meaning} at the row's {exposure}."
