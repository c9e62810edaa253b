"""The metrics that two classes and several classes share."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from bakeoff.outcomes.base import Metric, Outcome, Prediction, sklearn_metric

LEAST_PROBABILITY = 1e-5  # so that one sure mistake cannot make the log loss infinite


def log_losses(of_true_class: np.ndarray) -> np.ndarray:
    """Each row's log loss, from the probability that was given to its true class."""
    return -np.log(np.clip(of_true_class, LEAST_PROBABILITY, 1 - LEAST_PROBABILITY))


def confusion(outcome: Outcome, prediction: Prediction) -> np.ndarray:
    """The weight of the rows, by true and by predicted class."""
    classes = len(outcome.class_rows())
    cells = (outcome.values * classes + np.asarray(prediction["label"])).astype(int)
    return np.bincount(cells, outcome.weights, classes**2).reshape(classes, classes)


class LabelScores(NamedTuple):
    """The scores of predicted labels. The arrays have a value a class, NaN if undefined."""

    accuracy: float
    precision: np.ndarray
    recall: np.ndarray
    f1: np.ndarray
    mcc: float


def label_scores(outcome: Outcome, prediction: Prediction) -> LabelScores:
    """Score the predicted labels. The metrics that need this share the calls of scikit-learn."""
    table = confusion(outcome, prediction)
    return _label_scores(len(table), tuple(table.ravel().tolist()))


@lru_cache(maxsize=256)
def _label_scores(classes: int, weights: tuple[float, ...]) -> LabelScores:
    """Score a confusion table as weighted rows. Small test parts often have the same table."""
    true, predicted = np.divmod(np.arange(classes**2), classes)
    precision, recall, f1, support = sklearn_metric(
        "precision_recall_fscore_support",
        true,
        predicted,
        sample_weight=weights,
        zero_division=np.nan,
    )
    accuracy = np.nansum(recall * support) / support.sum()
    mcc = sklearn_metric("matthews_corrcoef", true, predicted, sample_weight=weights)
    return LabelScores(accuracy, precision, recall, f1, mcc if support.all() else np.nan)


ACCURACY = Metric(
    "test_accuracy",
    "Accuracy",
    lambda outcome, prediction: label_scores(outcome, prediction).accuracy,
    misleads="it rewards always answering the commonest class",
)
MAJORITY_ACCURACY = Metric(
    "majority_accuracy",
    "Majority guess",
    lambda outcome, _: max(outcome.average(rows) for rows in outcome.class_rows()),
    misleads="it is the same for all of them",
)
LOG_LOSS = Metric(
    "test_log_loss",
    "Log loss",
    lambda outcome, prediction: outcome.loss(prediction),
    higher_is_better=False,
    digits=3,
)
