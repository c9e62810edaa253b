"""One of several classes, coded from 0.

A response is rows by classes. A prediction has `probability_0` and so on, the likeliest `label`,
and that label's probability as its `score`.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from bakeoff.outcomes.base import About, Answers, Interpreter, Outcome, Prediction
from bakeoff.outcomes.binary import ACCURACIES, AUC, LOG_LOSS, Binary, surprise
from bakeoff.outcomes.estimates import Estimate, auc, ratio, share
from bakeoff.outcomes.evidence import Evidence, Listing, Statistic, calibration_panel, percent
from bakeoff.srl.terms.expressions import Expression, call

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

    @classmethod
    def prediction(cls, response: np.ndarray) -> Prediction:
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
        cells = (self.values * self.classes + np.asarray(prediction["label"])).astype(int)
        totals = np.bincount(cells, self.weights, self.classes**2).reshape(self.classes, -1)
        return totals / totals.sum()

    def _surprise(self, prediction: Prediction) -> np.ndarray:
        return surprise(self._chances(prediction)[np.arange(len(self)), self.values.astype(int)])

    def loss(self, prediction: Prediction) -> float:
        return float(self.average(self._surprise(prediction)))

    def _mean_auc(self, prediction: Prediction) -> Estimate:
        """Of each class against the rest, over the classes that these rows hold."""
        pairs = zip(self.class_rows(), self._chances(prediction).T, strict=True)
        aucs = [auc(self.row_weights(), rows, own) for rows, own in pairs if 0 < rows.mean() < 1]
        if not aucs:
            return Estimate.undefined(len(self))
        value = float(np.mean([each.value for each in aucs]))
        influence = np.mean([each.influence for each in aucs], axis=0)
        return Estimate(value, influence, "share", self.events() == 1)

    def headline_score(self, prediction: Prediction, whole: Self | None = None) -> float:
        return self._mean_auc(prediction).value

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

    def statistics(self, prediction: Prediction, about: About) -> list[Statistic]:
        weights = self.row_weights()
        loss = ratio(weights, self._surprise(prediction), 1, "positive")
        right = share(weights, np.asarray(prediction["label"]) == self.values)
        return [
            Statistic("auc", "AUC", self._mean_auc(prediction), "points", True),
            Statistic("log_loss", "Log loss", loss, is_main=True),
            Statistic("accuracy", "Accuracy", right, "percent", True),
        ]

    def by_class(self, prediction: Prediction, about: About) -> dict[str, list[Statistic]]:
        called, chances = np.asarray(prediction["label"]), self._chances(prediction).T
        return {
            about["classes"][code]: one.of_probabilities(chances[code])
            + one.decisions().statistics(called == code)
            for code, one in enumerate(self._against_the_rest())
        }

    def evidence(self, predictions: Mapping[str, Prediction], rows: int, about: About) -> Evidence:
        labels, shares, panels, listings = about["classes"], self.baseline(), [], []
        shown = sorted(np.argsort(-shares, kind="stable")[:MOST_LINES].tolist())
        remark = f" These are the {MOST_LINES} commonest classes." * (len(labels) > MOST_LINES)
        for name, prediction in predictions.items():
            table = [["True class", *(f"called {label}" for label in labels)]]
            for label, called in zip(labels, self._confusion(prediction), strict=True):
                table.append([label, *map(percent, called / (called.sum() or np.nan))])
            note = "Shares of each true class. A row is called its likeliest class."
            listings.append(Listing(f"Confusion of classes: {name}", table, note))
            each, chances = self._against_the_rest(), self._chances(prediction).T
            lines = {labels[code]: each[code].calibration(chances[code], rows) for code in shown}
            panels.append(calibration_panel("rate", lines, f"Calibration: {name}", remark))
        note = (
            "AUC is the mean over the classes, each against the rest. Always answering "
            f"{labels[shares.argmax()]} has an accuracy of {percent(shares.max())}."
        )
        gap = ""
        if absent := [label for label, share in zip(labels, shares, strict=True) if not share]:
            gap = f"No row is of class {' or '.join(absent)}, so the AUC is that of the others."
        return Evidence(panels, listings, note, gap)

    @classmethod
    def from_equation(cls, eta: np.ndarray, mean: np.ndarray, about: About) -> Prediction:
        return cls.prediction(mean.T)

    @classmethod
    def answers(cls, prediction: Prediction, new: Any, about: About) -> Answers:
        labels = about["classes"]
        added = {f"probability_{n}": prediction[f"probability_{k}"] for k, n in enumerate(labels)}
        added["prediction"] = np.array(labels)[prediction["label"].astype(int)]
        return added, f"`prediction` is the likeliest class of {about['target']}."

    @classmethod
    def formulas(
        cls, means: list[Expression], exposure: Expression, about: About
    ) -> dict[str, Expression]:
        labels = about["classes"]
        chances = {f"probability_{label}": mean for label, mean in zip(labels, means, strict=True)}
        return chances | {"prediction": call("at_largest", *means, *labels)}
