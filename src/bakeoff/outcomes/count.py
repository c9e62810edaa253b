"""A count of events over some exposure. A response, and a `score`, is a rate per unit of it."""

from dataclasses import dataclass
from math import inf
from typing import Any, Self

import numpy as np

from bakeoff.outcomes.base import Metric, Outcome, Prediction, sklearn_metric

LEAST_RATE = 1e-3  # as a share of the overall rate: one event at a rate of 0 costs without bound


def _d2(outcome: "Count", prediction: Prediction) -> float:
    """The share of the Poisson deviance explained, beyond what the exposure alone explains."""
    if not outcome.varies():
        return np.nan
    rates, weights = outcome.as_means()
    predicted = outcome.expected(prediction) / outcome.exposure
    return sklearn_metric("d2_tweedie_score", rates, predicted, sample_weight=weights, power=1)


def _observed_to_expected(outcome: "Count", prediction: Prediction) -> float:
    return outcome.average(outcome.values) / outcome.average(outcome.expected(prediction))


D2 = Metric(
    "test_d2", "Test D²", _d2, bounds=(-inf, 1), floored=True, chance=0.0, is_loss_explained=True
)
OBSERVED_TO_EXPECTED = Metric(
    "test_observed_to_expected",
    "Observed ÷ expected",
    _observed_to_expected,
    digits=2,
    misleads="one rate for all rows gets it right",
)
DISPERSION = Metric(
    "test_dispersion",
    "Dispersion",
    lambda outcome, prediction: outcome.average(outcome.pearson_squares(prediction)),
    higher_is_better=False,
    digits=2,
    misleads="it rewards predicting too much",
)


@dataclass(frozen=True, kw_only=True)
class Count(Outcome):
    exposure: np.ndarray

    task = "count"
    label = "Count"
    position = 4
    bounds = (0, inf)
    tuned_by = "deviance"
    headline = D2
    metrics = (D2, OBSERVED_TO_EXPECTED, DISPERSION)

    @classmethod
    def of(cls, y: Any) -> Self:
        counts = y.to_numpy(float)
        if ((counts < 0) | (counts % 1 != 0)).any():
            raise ValueError("y must hold counts, which are whole numbers from 0.")
        return cls(counts, exposure=np.ones(len(counts)))

    def events(self) -> np.ndarray:
        return 1.0 * (self.values > 0)

    def event_count(self) -> int:
        return int(self.values.sum())

    def varies(self) -> bool:
        """Whether the rates differ by more than rounding."""
        rates = self.values / self.exposure
        return bool(np.ptp(rates) > 1e-9 * rates.max())

    def for_estimator(self) -> tuple[Any, dict[str, Any]]:
        y, keywords = super().for_estimator()
        return y, keywords | {"exposure": self.exposure}

    def as_means(self) -> tuple[np.ndarray, np.ndarray]:
        return self.values / self.exposure, self.exposure * self.row_weights()

    def from_means(self, means: np.ndarray) -> np.ndarray:
        overall = self.average(self.values) / self.average(self.exposure)
        return np.maximum(means, LEAST_RATE * overall)

    def expected(self, prediction: Prediction) -> np.ndarray:
        """Each row's expected count, which is above 0."""
        return np.maximum(self.response(prediction) * self.exposure, 1e-300)

    def pearson_squares(self, prediction: Prediction) -> np.ndarray:
        """Each row's squared Pearson residual."""
        expected = self.expected(prediction)
        return (self.values - expected) ** 2 / expected

    def row_losses(self, prediction: Prediction) -> np.ndarray:
        """Each row's Poisson deviance."""
        y = self.values
        expected = self.expected(prediction)
        return 2 * (y * np.log(np.where(y > 0, y / expected, 1)) - y + expected)

    def loss(self, prediction: Prediction) -> float:
        return float(self.average(self.row_losses(prediction)))
