"""One of several classes, coded from 0.

A response is rows by classes. A prediction has `probability_0` and so on, the likeliest `label`,
and that label's probability as its `score`.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from bakeoff.outcomes.base import Interpreter, Outcome, Prediction
from bakeoff.outcomes.binary import AUC, BALANCED_ACCURACY, Binary
from bakeoff.outcomes.classification import (
    ACCURACY,
    LOG_LOSS,
    MAJORITY_ACCURACY,
    label_scores,
    log_losses,
)


def _mean_auc(outcome: "Multiclass", prediction: Prediction) -> float:
    """The mean AUC of each class against the rest, over the classes that these rows hold."""
    aucs = [AUC.score(*pair) for pair in outcome.against_the_rest(prediction)]
    return float(np.nanmean(aucs)) if outcome.varies() else np.nan


def _mean_recall(outcome: Outcome, prediction: Prediction) -> float:
    """The balanced accuracy over the classes that these rows hold."""
    return float(np.nanmean(label_scores(outcome, prediction).recall))


@dataclass(frozen=True, kw_only=True)
class Multiclass(Outcome):
    classes: int  # of the whole table; some rows may lack one

    task = "multiclass"
    label = "Multi-class"
    role = "Classifier"
    has_classes = True
    position = 3
    bounds = (0, 1)
    tuned_by = "log_loss"
    headline = replace(AUC, function=_mean_auc)
    metrics = (
        headline,
        ACCURACY,
        MAJORITY_ACCURACY,
        replace(BALANCED_ACCURACY, function=_mean_recall),
        LOG_LOSS,
    )

    @classmethod
    def of(cls, y: Any) -> Self:
        codes, labels = y.factorize(sort=True)
        return cls(1.0 * codes, classes=len(labels))

    def class_rows(self) -> list[np.ndarray]:
        return [self.values == code for code in range(self.classes)]

    def events(self) -> np.ndarray:
        """1 in the rows of the rarest class."""
        return 1.0 * min(filter(np.any, self.class_rows()), key=np.count_nonzero)

    def strata(self, by_size: bool = False) -> np.ndarray:
        return self.values

    def for_estimator(self) -> tuple[Any, dict[str, Any]]:
        return self.values.astype(int), super().for_estimator()[1]

    def respond(self, estimator: Any, x: Any) -> np.ndarray:
        if hasattr(estimator, "predict_proba"):
            return self.widened(estimator, estimator.predict_proba(x))
        own = estimator.decision_function(x)
        return self.widened(estimator, np.column_stack([-own, own]) if own.ndim == 1 else own)

    def widened(self, estimator: Any, own: np.ndarray) -> np.ndarray:
        own = np.column_stack([1 - own, own]) if own.ndim == 1 else own
        response = np.zeros((len(own), self.classes))
        response[:, estimator.classes_.astype(int)] = own
        return response

    def as_means(self) -> tuple[np.ndarray, np.ndarray | None]:
        return 1.0 * np.column_stack(self.class_rows()), self.weights

    @classmethod
    def prediction(cls, response: np.ndarray) -> Prediction:
        score = response.max(axis=1)
        label = np.where(np.isnan(score), np.nan, response.argmax(axis=1))
        probabilities = {f"probability_{code}": column for code, column in enumerate(response.T)}
        return {"score": score, "label": label, **probabilities}

    def response(self, prediction: Prediction) -> np.ndarray:
        return np.column_stack([prediction[f"probability_{code}"] for code in range(self.classes)])

    def interpreter(self, out_of_fold: np.ndarray, are_decisions: bool = False) -> Interpreter:
        """Decision values get a multinomial regression, as Platt's scaling does for two classes."""
        if not are_decisions:
            return self.prediction
        from sklearn.linear_model import LogisticRegression

        known = np.flatnonzero(~np.isnan(out_of_fold[:, 0]))
        y, keywords = self.take(known).for_estimator()
        scaling = LogisticRegression(max_iter=1000).fit(out_of_fold[known], y, **keywords)
        return lambda values: self.prediction(
            np.where(np.isnan(values), np.nan, self.respond(scaling, np.nan_to_num(values)))
        )

    def against_the_rest(self, prediction: Prediction) -> list[tuple[Binary, Prediction]]:
        """Each class as an outcome of two classes, with its prediction."""
        labels = np.asarray(prediction["label"])
        pairs: list[tuple[Binary, Prediction]] = []
        for code, probability in enumerate(self.response(prediction).T):
            own = {"score": probability, "probability": probability, "label": labels == code}
            pairs.append((Binary(1.0 * (self.values == code), self.weights), own))
        return pairs

    def row_losses(self, prediction: Prediction) -> np.ndarray:
        """Each row's log loss."""
        return log_losses(self.response(prediction)[np.arange(len(self)), self.values.astype(int)])

    def loss(self, prediction: Prediction) -> float:
        return float(self.average(self.row_losses(prediction)))
