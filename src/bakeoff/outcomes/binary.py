"""One of two classes, coded 0 and 1.

A prediction has the `score` that AUC ranks by, the `probability` of a 1, and the predicted `label`.
"""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from bakeoff.outcomes.base import Curve, Metric, Outcome, Prediction

LEAST_PROBABILITY = 1e-5  # so that one sure mistake cannot make the log loss infinite


class Binary(Outcome):
    task = "binary"
    label = "Binary"
    endpoint = "binary"
    guess = "chance"
    headline = Metric("test_auc", "Test AUC", bounds=(0, 1), chance=0.5)
    metrics = (
        headline,
        Metric("test_accuracy", "Accuracy"),
        Metric("majority_accuracy", "Majority guess"),
        Metric("test_balanced_accuracy", "Balanced accuracy"),
        Metric("test_precision", "Precision"),
        Metric("test_recall", "Recall"),
        Metric("test_f1", "F1"),
        Metric("test_mcc", "MCC"),
        Metric("test_average_precision", "Average precision"),
        Metric("test_log_loss", "Log loss", 3, higher_is_better=False),
        Metric("test_brier", "Brier score", 3, higher_is_better=False),
    )
    tuned_by = "log_loss"
    response = "probability"

    def class_rows(self) -> list[np.ndarray]:
        return [self.values == 0, self.values == 1]

    def events(self) -> np.ndarray:
        return self.values

    def sample(self, shuffled: np.ndarray, count: int) -> np.ndarray:
        if count < 2:
            return shuffled[:count]
        events = int(np.clip(round(count * self.values.mean()), 1, count - 1))
        is_event = self.values[shuffled] == 1
        return np.r_[shuffled[is_event][:events], shuffled[~is_event][: count - events]]

    @classmethod
    def prediction(cls, response: np.ndarray) -> Prediction:
        label = np.where(np.isnan(response), np.nan, response > 0.5)
        return {"score": response, "probability": response, "label": label}

    @classmethod
    def answers(
        cls, response: np.ndarray, about: Mapping[str, Any], threshold: float
    ) -> dict[str, np.ndarray]:
        labels = about["positive_class"], about["negative_class"]
        return {"probability": response, "prediction": np.where(response >= threshold, *labels)}

    def loss(self, prediction: Prediction) -> float:
        chance = np.clip(prediction["probability"], LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)
        return float(-np.mean(np.log(np.where(self.values == 1, chance, 1 - chance))))

    def fold_scores(self, prediction: Prediction) -> dict[str, float]:
        accuracy = float(np.mean(prediction["label"] == self.values))
        return {"log_loss": self.loss(prediction), "accuracy": accuracy}

    def headline_score(self, prediction: Prediction, whole: Outcome | None = None) -> float:
        from sklearn.metrics import roc_auc_score

        return roc_auc_score(self.values, prediction["score"]) if np.ptp(self.values) else np.nan

    def other_scores(self, prediction: Prediction) -> dict[str, float]:
        from sklearn import metrics

        y, label = self.values, np.asarray(prediction["label"])
        precision, recall, f1, _ = metrics.precision_recall_fscore_support(
            y, label, labels=[1, 0], zero_division=np.nan
        )
        scores = {
            "test_accuracy": metrics.accuracy_score(y, label),
            "majority_accuracy": max(y.mean(), 1 - y.mean()),
            "test_balanced_accuracy": recall.mean(),
            "test_precision": precision[0],
            "test_recall": recall[0],
            "test_f1": f1[0],
            "test_log_loss": self.loss(prediction),
            "test_brier": metrics.mean_squared_error(y, prediction["probability"]),
        }
        if np.ptp(y):
            with warnings.catch_warnings(action="ignore"):  # one label throughout is an MCC of 0
                scores["test_mcc"] = metrics.matthews_corrcoef(y, label)
            ranked = metrics.average_precision_score(y, prediction["score"])
            scores["test_average_precision"] = ranked
        return scores

    def curves(self, prediction: Prediction) -> dict[str, Curve]:
        from sklearn.metrics import precision_recall_curve, roc_curve

        false_rate, true_rate, _ = roc_curve(self.values, prediction["score"])
        precision, recall, _ = precision_recall_curve(self.values, prediction["score"])
        # From the highest score down, without the point at no recall that scikit-learn adds.
        return {
            "roc": (false_rate, true_rate),
            "precision_recall": (recall[-2::-1], precision[-2::-1]),
        }
