"""A number."""

from collections.abc import Mapping
from math import inf
from typing import Any

import numpy as np

from bakeoff.outcomes.base import Curve, Metric, Outcome, Prediction


class Regression(Outcome):
    task = "regression"
    label = "Continuous"
    endpoint = "numeric"
    guess = "predicting the mean"
    headline = Metric("test_r2", "Test R²", bounds=(-inf, 1), floored=True, chance=0.0)
    tuning_score = Metric("cv_r2", "CV R² (tuning score)", bounds=(-inf, 1), floored=True)
    metrics = (tuning_score, headline, Metric("test_rmse", "Test RMSE", 2, higher_is_better=False))
    tuned_by = "rmse"
    response = "score"

    def strata(self) -> np.ndarray:
        cuts = np.linspace(0, 1, min(5, max(2, len(self) // 10)))[1:-1]
        return np.searchsorted(np.quantile(self.values, cuts), self.values)

    @classmethod
    def prediction(cls, response: np.ndarray) -> Prediction:
        return {"score": response}

    @classmethod
    def answers(
        cls, response: np.ndarray, about: Mapping[str, Any], threshold: float
    ) -> dict[str, np.ndarray]:
        return {"prediction": response}

    def loss(self, prediction: Prediction) -> float:
        return float(np.mean((self.values - prediction["score"]) ** 2))

    def fold_scores(self, prediction: Prediction) -> dict[str, float]:
        return {"rmse": self.loss(prediction) ** 0.5, "r2": self.headline_score(prediction, self)}

    def headline_score(self, prediction: Prediction, whole: Outcome | None = None) -> float:
        """R², which scikit-learn can measure only against the scored rows' own variance."""
        spread = (self if whole is None else whole).values
        return 1 - self.loss(prediction) / spread.var() if np.ptp(spread) else np.nan

    def other_scores(self, prediction: Prediction) -> dict[str, float]:
        return {"test_rmse": self.loss(prediction) ** 0.5}

    def curves(self, prediction: Prediction) -> dict[str, Curve]:
        return {"scatter": (self.values, np.asarray(prediction["score"]))}
