"""Scores of one set of predictions. Plain NumPy, because they are computed for every fit."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import pandas as pd

PROBABILITY_CLIP = 1e-5


def test_metrics(
    predictions: pd.DataFrame, task: str, auc_from_labels: bool = False
) -> dict[str, float]:
    """Score one repeat's test rows (columns y, score, probability, label); NaN where undefined.

    `auc_from_labels` ranks by the 0/1 labels, as the paper did for the SVM.
    """
    y, score = (predictions[name].to_numpy(dtype=float) for name in ("y", "score"))
    if task == "regression":
        return {"test_r2": r2(y, score), "test_rmse": _mean((y - score) ** 2) ** 0.5}
    probability, label = (predictions[n].to_numpy(dtype=float) for n in ("probability", "label"))
    metrics = {
        "auc": auc(y, label if auc_from_labels else score),
        **label_metrics(y, label),
        "average_precision": average_precision(y, score),
        "log_loss": log_loss(y, probability),
        "brier": _mean((y - probability) ** 2),
    }
    return {f"test_{name}": value for name, value in metrics.items()} | {
        "majority_accuracy": max(_mean(y), 1 - _mean(y))
    }


def r2(y: np.ndarray, predicted: np.ndarray) -> float:
    """One less the share of y's variation, about its own mean, that is left unexplained."""
    if len(y) == 0 or np.ptp(y) == 0:
        return np.nan
    return 1 - _ratio(np.sum((y - predicted) ** 2), np.sum((y - y.mean()) ** 2))


def label_metrics(y: np.ndarray, label: np.ndarray) -> dict[str, float]:
    """Metrics of the confusion matrix. A model that always says one class has an MCC of 0."""
    tp, fp = np.sum(y * label), np.sum((1 - y) * label)
    fn, tn = np.sum(y * (1 - label)), np.sum((1 - y) * (1 - label))
    recall = _ratio(tp, tp + fn)
    spread = (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)
    always_one_label = spread == 0 and 0 < tp + fn < len(y)
    return {
        "precision": _ratio(tp, tp + fp),
        "recall": recall,
        "f1": _ratio(2 * tp, 2 * tp + fp + fn),
        "balanced_accuracy": (recall + _ratio(tn, tn + fp)) / 2,
        "mcc": 0.0 if always_one_label else _ratio(tp * tn - fp * fn, spread**0.5),
        "accuracy": _ratio(tp + tn, len(y)),
    }


def roc_curve(y: np.ndarray, score: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """False and true positive rates, from (0, 0), at each distinct score. Needs both classes."""
    hits, false_alarms = _counts_above(y, score)
    return np.r_[0, false_alarms / false_alarms[-1]], np.r_[0, hits / hits[-1]]


def precision_recall_curve(y: np.ndarray, score: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Recall and precision at each distinct score, highest first. Needs a positive row."""
    hits, false_alarms = _counts_above(y, score)
    return hits / hits[-1], hits / (hits + false_alarms)


def auc(y: np.ndarray, score: np.ndarray) -> float:
    """The chance that a positive row outranks a negative one, with ties counted as a half."""
    if not _can_rank(y, score):
        return np.nan
    false_rate, true_rate = roc_curve(y, score)
    return float(np.trapezoid(true_rate, false_rate))


def average_precision(y: np.ndarray, score: np.ndarray) -> float:
    if not _can_rank(y, score):
        return np.nan
    recall, precision = precision_recall_curve(y, score)
    return float(np.diff(recall, prepend=0) @ precision)


def log_loss(y: np.ndarray, probability: np.ndarray) -> float:
    """Mean negative log likelihood, clipped so that one sure mistake cannot make it infinite."""
    of_observed = np.where(y == 1, probability, 1 - probability)
    return _mean(-np.log(np.clip(of_observed, PROBABILITY_CLIP, 1 - PROBABILITY_CLIP)))


def _counts_above(y: np.ndarray, score: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Positives and negatives at or above each distinct score, highest first."""
    order = np.argsort(-score)
    ranked = score[order]
    last_of_tie = np.flatnonzero(np.r_[ranked[1:] != ranked[:-1], True])
    hits = np.cumsum(y[order])[last_of_tie]
    return hits, last_of_tie + 1 - hits


def _can_rank(y: np.ndarray, score: np.ndarray) -> bool:
    return bool(0 < y.sum() < len(y) and not np.isnan(score).any())


def _ratio(numerator: float, denominator: float) -> float:
    return float(numerator / denominator) if denominator else np.nan


def _mean(values: np.ndarray) -> float:
    return _ratio(values.sum(), len(values))
