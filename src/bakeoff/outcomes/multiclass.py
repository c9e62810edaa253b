"""One of several classes, coded from 0.

A response is rows by classes. A prediction has `probability_0` and so on, the likeliest `label`,
and that label's probability as its `score`.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from bakeoff.outcomes.base import About, Interpreter, Outcome, Prediction
from bakeoff.outcomes.binary import ACCURACIES, AUC, LOG_LOSS, Binary, log_loss
from bakeoff.outcomes.evidence import Evidence, Listing, Panel, percent

MOST_LINES = 7  # in a plot, each with a colour of its own


@dataclass(frozen=True, kw_only=True)
class Multiclass(Outcome):
    classes: int  # of the whole table; some rows may lack one

    task, label, endpoint = "multiclass", "Multi-class", "multi-class"
    guess, role = "chance", "Classifier"
    headline = AUC
    metrics = (AUC, *ACCURACIES, LOG_LOSS)
    tuned_by = "log_loss"

    def class_rows(self) -> list[np.ndarray]:
        return [self.values == code for code in range(self.classes)]

    def events(self) -> np.ndarray:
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

    def prediction(self, response: np.ndarray) -> Prediction:
        score = response.max(axis=1)
        label = np.where(np.isnan(score), np.nan, response.argmax(axis=1))
        chances = {f"probability_{code}": column for code, column in enumerate(response.T)}
        return {"score": score, "label": label, **chances}

    def interpreter(self, out_of_fold: np.ndarray, are_decisions: bool = False) -> Interpreter:
        """Decision values get a multinomial regression, as Platt's scaling does for two classes."""
        if not are_decisions:
            return self.prediction
        from sklearn.linear_model import LogisticRegression

        known = np.flatnonzero(~np.isnan(out_of_fold[:, 0]))
        y, weighted = self.take(known).for_estimator()
        scaling = LogisticRegression(max_iter=1000).fit(out_of_fold[known], y, **weighted)
        return lambda values: self.prediction(
            np.where(np.isnan(values), np.nan, self.respond(scaling, np.nan_to_num(values)))
        )

    def _chances(self, prediction: Prediction) -> np.ndarray:
        return np.column_stack([prediction[f"probability_{code}"] for code in range(self.classes)])

    def _against_the_rest(self) -> list[Binary]:
        return [Binary(1.0 * rows, self.weights) for rows in self.class_rows()]

    def _confusion(self, prediction: Prediction) -> np.ndarray:
        """Shares of all rows, by true and by predicted class."""
        from sklearn.metrics import confusion_matrix

        options = {"labels": np.arange(self.classes), "sample_weight": self.weights}
        return confusion_matrix(self.values, prediction["label"], normalize="all", **options)

    def loss(self, prediction: Prediction) -> float:
        rows = np.arange(len(self))
        return log_loss(self, self._chances(prediction)[rows, self.values.astype(int)])

    def headline_score(self, prediction: Prediction, whole: Self | None = None) -> float:
        """The mean AUC of each class against the rest, over the classes that these rows hold."""
        pairs = zip(self._against_the_rest(), self._chances(prediction).T, strict=True)
        aucs = [each.headline_score({"score": chance}) for each, chance in pairs if each.varies()]
        return float(np.mean(aucs)) if aucs else np.nan

    def other_scores(self, prediction: Prediction) -> dict[str, float]:
        confusion = self._confusion(prediction)
        shares = confusion.sum(axis=1)
        return {
            "test_accuracy": confusion.trace(),
            "majority_accuracy": shares.max(),
            "test_balanced_accuracy": (
                confusion.diagonal()[shares > 0] / shares[shares > 0]
            ).mean(),
            "test_log_loss": self.loss(prediction),
        }

    def in_words(self, about: About) -> str:
        pairs = zip(about["classes"], self.baseline(), strict=True)
        shares = ", ".join(f"{label} ({percent(share)})" for label, share in pairs)
        return f"Its classes{'' if self.weights is None else ', weighted,'} are {shares}."

    @classmethod
    def predicted(cls, about: About) -> str:
        return f"Probability of each class of {about['target']}"

    def evidence(self, predictions: Mapping[str, Prediction], rows: int, about: About) -> Evidence:
        labels, panels, listings = about["classes"], [], []
        overall = [["Model", "Log loss", "Accuracy", "Mean recall"]]
        for name, prediction in predictions.items():
            scores, confusion = self.other_scores(prediction), self._confusion(prediction)
            shares = scores["test_accuracy"], scores["test_balanced_accuracy"]
            overall.append([name, f"{scores['test_log_loss']:.3f}", *map(percent, shares)])
            table = [["True class", *(f"called {label}" for label in labels), "Recall"]]
            for code, (label, called) in enumerate(zip(labels, confusion, strict=True)):
                recall = called[code] / called.sum() if called.any() else np.nan
                table.append(
                    [label, *(f"{rows * share:,.0f}" for share in called), percent(recall)]
                )
            note = "Each row is called its likeliest class. Rows are averaged over the deals."
            listings.append(Listing(f"Confusion of classes: {name}", table, note))
            each = zip(labels, self._against_the_rest(), self._chances(prediction).T, strict=True)
            lines = {label: one.calibration(p, rows) for label, one, p in list(each)[:MOST_LINES]}
            panels.append(Panel(name, "Predicted probability", "Observed rate", lines, "points"))
        commonest = labels[self.baseline().argmax()]
        guess = self.baseline().max(), 1 / self.classes
        overall.append([f"always answering {commonest}", "", *map(percent, guess)])
        return Evidence(
            "Using the probabilities",
            panels,
            "Calibration of each class. The dashed line is perfect calibration.",
            [Listing("Test rows", overall, "Accuracy plays no part in the verdict."), *listings],
        )

    @classmethod
    def answers(cls, model: Any, new: Any, about: About) -> tuple[dict[str, np.ndarray], str]:
        chances, labels = model.predict_proba(new), about["classes"]
        added = {f"probability_{name}": p for name, p in zip(labels, chances.T, strict=True)}
        added["prediction"] = np.array(labels)[chances.argmax(axis=1)]
        return added, f"`prediction` is the likeliest class of {about['target']}."
