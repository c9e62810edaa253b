"""How held-out predictions are judged while tuning."""

import numpy as np

from bakeoff.data.dataset import Task
from bakeoff.fitting.contract import Prediction

CLIP = 1e-5


def mean_loss(outcome: np.ndarray, response: np.ndarray, task: Task) -> float:
    """Mean squared error, or log loss of clipped probabilities."""
    if task == "regression":
        return float(np.mean((outcome - response) ** 2))
    probability = np.clip(response, CLIP, 1 - CLIP)
    return float(-np.mean(np.log(np.where(outcome == 1, probability, 1 - probability))))


def fold_metrics(
    outcome: np.ndarray, prediction: Prediction, rows: np.ndarray, task: Task
) -> dict[str, float]:
    observed = outcome[rows]
    if task == "binary":
        return {
            "log_loss": mean_loss(observed, prediction.probability[rows], task),
            "accuracy": float(np.mean(prediction.label[rows] == observed)),
        }
    error = mean_loss(observed, prediction.score[rows], task)
    return {"rmse": error**0.5, "r2": 1 - error / observed.var() if np.ptp(observed) else np.nan}
