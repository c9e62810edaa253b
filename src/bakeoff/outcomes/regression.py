"""A number."""

from math import inf
from typing import Any, Self

import numpy as np

from bakeoff.outcomes.base import About, Metric, Outcome, Prediction
from bakeoff.outcomes.evidence import Curve


class Regression(Outcome):
    task, label, endpoint = "regression", "Continuous", "numeric"
    guess, role = "predicting the mean", "Regressor"
    headline = Metric("test_r2", "Test R²", bounds=(-inf, 1), floored=True, chance=0.0)
    tuning_score = Metric("cv_r2", "CV R² (tuning score)", bounds=(-inf, 1), floored=True)
    metrics = (tuning_score, headline, Metric("test_rmse", "Test RMSE", 2, higher_is_better=False))
    tuned_by, blended_by = "rmse", "score"

    def strata(self, by_size: bool = False) -> np.ndarray:
        cuts = np.linspace(0, 1, min(5, max(2, len(self) // 10)))[1:-1] if by_size else np.empty(0)
        return np.searchsorted(np.quantile(self.values, cuts), self.values)

    def sample(self, shuffled: np.ndarray, count: int) -> np.ndarray:
        return shuffled[:count]

    def loss(self, prediction: Prediction) -> float:
        return float(self.average((self.values - prediction["score"]) ** 2))

    def fold_scores(self, prediction: Prediction) -> dict[str, float]:
        return {"rmse": self.loss(prediction) ** 0.5, "r2": self.headline_score(prediction)}

    def headline_score(self, prediction: Prediction, whole: Self | None = None) -> float:
        """R², which scikit-learn can measure only against the scored rows' own variance."""
        whole = whole or self
        variance = whole.loss({"score": whole.baseline()})
        return 1 - self.loss(prediction) / variance if whole.varies() else np.nan

    def other_scores(self, prediction: Prediction) -> dict[str, float]:
        return {"test_rmse": self.loss(prediction) ** 0.5}

    def curves(self, prediction: Prediction) -> dict[str, Curve]:
        return {"scatter": (self.values, np.asarray(prediction["score"]))}

    @classmethod
    def answers(cls, model: Any, new: Any, about: About) -> tuple[dict[str, np.ndarray], str]:
        return {"prediction": model.predict(new)}, ""
