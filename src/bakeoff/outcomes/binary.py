"""One of two classes, coded 0 and 1.

A response is the probability of a 1. A prediction has the `score` that AUC ranks by, that
`probability`, and the predicted `label`.
"""

from typing import Any, Self

import numpy as np

from bakeoff.outcomes.base import Interpreter, Metric, Outcome, Prediction, sklearn_metric
from bakeoff.outcomes.classification import (
    ACCURACY,
    LOG_LOSS,
    MAJORITY_ACCURACY,
    label_scores,
    log_losses,
)


def _auc(outcome: Outcome, prediction: Prediction) -> float:
    """As `roc_auc_score` computes it, which takes twice as long to check its input."""
    if not outcome.varies():
        return np.nan
    score = outcome.response(prediction)
    false, true, _ = sklearn_metric(
        "roc_curve", outcome.values, score, sample_weight=outcome.weights
    )
    return sklearn_metric("auc", false, true)


def _average_precision(outcome: Outcome, prediction: Prediction) -> float:
    if not outcome.varies():
        return np.nan
    score = outcome.response(prediction)
    return sklearn_metric(
        "average_precision_score", outcome.values, score, sample_weight=outcome.weights
    )


def _brier(outcome: Outcome, prediction: Prediction) -> float:
    probability = np.asarray(prediction["probability"])
    return sklearn_metric(
        "mean_squared_error", outcome.values, probability, sample_weight=outcome.weights
    )


AUC = Metric("test_auc", "Test AUC", _auc, bounds=(0, 1), chance=0.5)
BALANCED_ACCURACY = Metric(
    "test_balanced_accuracy",
    "Balanced accuracy",
    lambda outcome, prediction: label_scores(outcome, prediction).recall.mean(),
)
PRECISION = Metric(
    "test_precision",
    "Precision",
    lambda outcome, prediction: label_scores(outcome, prediction).precision[1],
    misleads="it rewards calling almost no row positive",
)
RECALL = Metric(
    "test_recall",
    "Recall",
    lambda outcome, prediction: label_scores(outcome, prediction).recall[1],
    misleads="it rewards calling every row positive",
)
F1 = Metric("test_f1", "F1", lambda outcome, prediction: label_scores(outcome, prediction).f1[1])
MCC = Metric("test_mcc", "MCC", lambda outcome, prediction: label_scores(outcome, prediction).mcc)
AVERAGE_PRECISION = Metric("test_average_precision", "Average precision", _average_precision)
BRIER = Metric("test_brier", "Brier score", _brier, higher_is_better=False, digits=3)


class Binary(Outcome):
    task = "binary"
    label = "Binary"
    role = "Classifier"
    has_classes = True
    position = 2
    bounds = (0, 1)
    tuned_by = "log_loss"
    headline = AUC
    metrics = (
        AUC,
        ACCURACY,
        MAJORITY_ACCURACY,
        BALANCED_ACCURACY,
        PRECISION,
        RECALL,
        F1,
        MCC,
        AVERAGE_PRECISION,
        LOG_LOSS,
        BRIER,
    )

    @classmethod
    def of(cls, y: Any) -> Self:
        """The later of the two labels, in their order, is the positive class."""
        codes, labels = y.factorize(sort=True)
        if len(labels) != 2:
            raise ValueError(f"a binary outcome has two values, but y has {len(labels)}.")
        return cls(1.0 * codes)

    def class_rows(self) -> list[np.ndarray]:
        return [self.values == 0, self.values == 1]

    def events(self) -> np.ndarray:
        return self.values

    def event_count(self) -> int:
        return int(self.values.sum())

    def sample(self, shuffled: np.ndarray, count: int) -> np.ndarray:
        if count < 2:
            return shuffled[:count]
        events = int(np.clip(round(count * self.values.mean()), 1, count - 1))
        is_event = self.values[shuffled] == 1
        return np.r_[shuffled[is_event][:events], shuffled[~is_event][: count - events]]

    def respond(self, estimator: Any, x: Any) -> np.ndarray:
        if hasattr(estimator, "predict_proba"):
            return estimator.predict_proba(x)[:, 1]
        return estimator.decision_function(x)

    def prediction(self, response: np.ndarray) -> Prediction:
        label = np.where(np.isnan(response), np.nan, response > 0.5)
        return {"score": response, "probability": response, "label": label}

    def expected(self, prediction: Prediction) -> np.ndarray:
        return np.asarray(prediction["probability"])

    def interpreter(self, out_of_fold: np.ndarray, are_decisions: bool = False) -> Interpreter:
        """Decision values get Platt's scaling."""
        if not are_decisions:
            return self.prediction
        from scipy.special import expit
        from sklearn.linear_model import LogisticRegression

        known = ~np.isnan(out_of_fold)
        values = out_of_fold[known]
        positive = self.values[known] == 1
        # Platt's softened targets keep the slope finite when the classes are separable.
        target = np.where(positive, 1 - 1 / (positive.sum() + 2), 1 / ((~positive).sum() + 2))
        weights = self.row_weights()[known]
        line = LogisticRegression(C=1e6).fit(
            np.tile(values, 2)[:, None],
            np.repeat([1, 0], len(values)),
            sample_weight=np.concatenate([weights * target, weights * (1 - target)]),
        )
        return lambda score: {
            "score": score,
            "probability": expit(line.coef_[0, 0] * score + line.intercept_[0]),
            "label": np.where(np.isnan(score), np.nan, score > 0),
        }

    def row_losses(self, prediction: Prediction) -> np.ndarray:
        """Each row's log loss."""
        probability = np.asarray(prediction["probability"])
        return log_losses(np.where(self.values == 1, probability, 1 - probability))

    def loss(self, prediction: Prediction) -> float:
        return float(self.average(self.row_losses(prediction)))

    def fold_scores(self, prediction: Prediction) -> dict[str, float]:
        accuracy = float(self.average(prediction["label"] == self.values))
        return {"log_loss": self.loss(prediction), "accuracy": accuracy}
