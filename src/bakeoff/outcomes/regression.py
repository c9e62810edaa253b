"""A number. A response, and a `score`, is its predicted mean."""

from dataclasses import replace
from functools import partial
from math import inf

import numpy as np

from bakeoff.outcomes.base import Metric, Outcome, Prediction, sklearn_metric


def _r2(outcome: Outcome, prediction: Prediction) -> float:
    return _error("r2_score", outcome, prediction) if outcome.varies() else np.nan


def _error(function: str, outcome: Outcome, prediction: Prediction) -> float:
    predicted = outcome.response(prediction)
    return sklearn_metric(function, outcome.values, predicted, sample_weight=outcome.weights)


R2 = Metric(
    "test_r2", "Test R²", _r2, bounds=(-inf, 1), floored=True, chance=0.0, is_loss_explained=True
)
TUNING_R2 = replace(
    R2, name="cv_r2", label="CV R² (tuning score)", chance=None, misleads="tuning flatters it"
)
RMSE = Metric(
    "test_rmse",
    "Test RMSE",
    partial(_error, "root_mean_squared_error"),
    higher_is_better=False,
    digits=2,
)
MAE = replace(
    RMSE, name="test_mae", label="Test MAE", function=partial(_error, "mean_absolute_error")
)


class Regression(Outcome):
    task = "regression"
    label = "Continuous"
    position = 1
    tuned_by = "rmse"
    headline = R2
    tuning_score = TUNING_R2
    metrics = (TUNING_R2, R2, RMSE, MAE)

    def strata(self, by_size: bool = False) -> np.ndarray:
        """One stratum; or by size, up to four of equal counts, as caret makes them."""
        if not by_size:
            return np.zeros(len(self), dtype=int)
        shares = np.linspace(0, 1, min(5, max(2, len(self) // 10)))[1:-1]
        return np.searchsorted(np.quantile(self.values, shares), self.values)

    def sample(self, shuffled: np.ndarray, count: int) -> np.ndarray:
        return shuffled[:count]

    def loss(self, prediction: Prediction) -> float:
        """The mean squared error."""
        return float(self.average((self.values - prediction["score"]) ** 2))

    def fold_scores(self, prediction: Prediction) -> dict[str, float]:
        return {"rmse": self.loss(prediction) ** 0.5, "r2": self.loss_explained(prediction)}
