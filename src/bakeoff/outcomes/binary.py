"""One of two classes, coded 0 and 1.

A response is the probability of a 1. A prediction has the `score` that AUC ranks by, that
`probability`, and the predicted `label`.
"""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from bakeoff.outcomes.base import About, Answers, Interpreter, Metric, Outcome, Prediction
from bakeoff.outcomes.calibration import intercept_and_slope
from bakeoff.outcomes.decisions import Decisions
from bakeoff.outcomes.estimates import auc, ratio, share
from bakeoff.outcomes.evidence import (
    Curve,
    Evidence,
    Listing,
    Statistic,
    calibration_panel,
    calibration_statistics,
    means,
    observed_to_expected,
    percent,
)
from bakeoff.srl.terms.expressions import Expression, call

LEAST_PROBABILITY = 1e-5  # so that one sure mistake cannot make the log loss infinite
AUC = Metric("test_auc", "Test AUC", bounds=(0, 1), chance=0.5)
ACCURACIES = (
    Metric("test_accuracy", "Accuracy", misleads="it rewards always answering the commonest class"),
    Metric("majority_accuracy", "Majority guess", misleads="it is the same for all of them"),
    Metric("test_balanced_accuracy", "Balanced accuracy"),
)
LOG_LOSS = Metric("test_log_loss", "Log loss", 3, higher_is_better=False)
BRIER = Metric("test_brier", "Brier score", 3, higher_is_better=False)


def surprise(of_true_class: np.ndarray) -> np.ndarray:
    """Each row's log loss."""
    return -np.log(np.clip(of_true_class, LEAST_PROBABILITY, 1 - LEAST_PROBABILITY))


def _log_odds(chance: np.ndarray) -> np.ndarray:
    """A forest's probability may be just 0 or 1."""
    chance = np.select(
        [chance <= 0, chance >= 1], [LEAST_PROBABILITY, 1 - LEAST_PROBABILITY], chance
    )
    return np.log(chance) - np.log1p(-chance)


class Binary(Outcome):
    task, label, endpoint = "binary", "Binary", "binary"
    guess, role, ratio = "chance", "Classifier", "Odds ratio"
    headline = AUC
    metrics = (
        AUC,
        *ACCURACIES,
        Metric("test_precision", "Precision", misleads="it rewards calling almost no row positive"),
        Metric("test_recall", "Recall", misleads="it rewards calling every row positive"),
        Metric("test_f1", "F1"),
        Metric("test_mcc", "MCC"),
        Metric("test_average_precision", "Average precision"),
        LOG_LOSS,
        BRIER,
    )
    tuned_by, blended_by = "log_loss", "probability"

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

    def interpreter(self, out_of_fold: np.ndarray, are_decisions: bool = False) -> Interpreter:
        """Decision values get Platt's scaling."""
        if not are_decisions:
            return self.prediction
        from scipy.special import expit
        from sklearn.linear_model import LogisticRegression

        known = ~np.isnan(out_of_fold)
        values, positive = out_of_fold[known], self.values[known] == 1
        # Platt's softened targets keep the slope finite when the classes are separable.
        target = np.where(positive, 1 - 1 / (positive.sum() + 2), 1 / ((~positive).sum() + 2))
        weights = 1 if self.weights is None else self.weights[known]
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

    def loss(self, prediction: Prediction) -> float:
        chance = np.asarray(prediction["probability"])
        return float(self.average(surprise(np.where(self.values == 1, chance, 1 - chance))))

    def fold_scores(self, prediction: Prediction) -> dict[str, float]:
        accuracy = float(self.average(prediction["label"] == self.values))
        return {"log_loss": self.loss(prediction), "accuracy": accuracy}

    def headline_score(self, prediction: Prediction, whole: Self | None = None) -> float:
        return auc(self.row_weights(), self.values == 1, np.asarray(prediction["score"])).value

    def other_scores(self, prediction: Prediction) -> dict[str, float]:
        y, called, rate = self.values, np.asarray(prediction["label"]) == 1, self.baseline()
        recall, specificity, precision, _ = (
            each.estimate.value for each in self.decisions().statistics(called)
        )
        scores = {
            "test_accuracy": self.average(called == y),
            "majority_accuracy": max(rate, 1 - rate),
            "test_balanced_accuracy": (recall + specificity) / 2,
            "test_precision": precision,
            "test_recall": recall,
            "test_f1": ratio(self.row_weights(), 2 * y * called, y + called).value,
            "test_log_loss": self.loss(prediction),
            "test_brier": self.average((y - np.asarray(prediction["probability"])) ** 2),
        }
        if self.varies():
            spread = self.average(called) * self.average(~called)  # 0 with one label throughout
            informed = (recall + specificity - 1) * np.sqrt(rate * (1 - rate))
            scores["test_mcc"] = informed / np.sqrt(spread) if spread else 0.0
            recalls, precisions = self.curves(prediction)["precision_recall"]
            scores["test_average_precision"] = np.diff(recalls, prepend=0) @ precisions
        return scores

    def curves(self, prediction: Prediction) -> dict[str, Curve]:
        score = np.asarray(prediction["score"])
        return self.decisions().ranking(score, thresholds=score)

    def in_words(self, about: About) -> str:
        weighted = "" if self.weights is None else f"; weighted, {self.baseline():.1%}"
        return (
            f"The positive class is {about['positive_class']}, with {self.event_count():,} events "
            f"({self.values.mean():.1%}{weighted})."
        )

    @classmethod
    def predicted(cls, about: About) -> str:
        return f"Probability of {about['target']} = {about['positive_class']}"

    def decisions(self) -> Decisions:
        return Decisions(self.values == 1, self.row_weights())

    def of_probabilities(self, chance: np.ndarray) -> list[Statistic]:
        y, weights = self.values, self.row_weights()
        observed, predicted = share(weights, y == 1), ratio(weights, chance)
        return [
            Statistic("auc", "AUC", auc(weights, y == 1, chance), "points", True),
            *means("rate", observed, predicted, "percent"),
            observed_to_expected(observed, predicted),
            *calibration_statistics(*intercept_and_slope("logit", weights, y, _log_odds(chance))),
        ]

    def statistics(self, prediction: Prediction, about: About) -> list[Statistic]:
        y, chance, weights = self.values, np.asarray(prediction["probability"]), self.row_weights()
        losses = {
            LOG_LOSS: surprise(np.where(y == 1, chance, 1 - chance)),
            BRIER: (y - chance) ** 2,
        }
        headline, *others = self.of_probabilities(chance)
        return [
            headline,
            *(
                Statistic(m.key, m.label, ratio(weights, loss, 1, "positive"))
                for m, loss in losses.items()
            ),
            *others,
            *self.decisions().at(chance, about["threshold"]),
        ]

    def evidence(self, predictions: Mapping[str, Prediction], rows: int, about: About) -> Evidence:
        chances = {name: np.asarray(each["probability"]) for name, each in predictions.items()}
        fit = {name: self.calibration(chance, rows) for name, chance in chances.items()}
        decisions, rate = self.decisions(), self.baseline()
        panels = [calibration_panel("rate", fit), decisions.decision_curve(chances)]
        heads = ["Called positive", "Sensitivity", "Specificity", "PPV", "NPV", "Accuracy"]
        table = [["Model", "Threshold", *heads]]
        for name, chance in chances.items():
            for cut in dict.fromkeys([about["threshold"], float(f"{rate:.2g}")]):
                called = chance >= cut
                shares = [each.estimate.value for each in decisions.statistics(called)]
                shares = [self.average(called), *shares, self.average(called == self.values)]
                table.append([name, f"{cut:g}", *map(percent, shares)])
        commoner = about["positive_class" if rate > 0.5 else "negative_class"]
        table.append([f"always answering {commoner}", *[""] * 6, percent(max(rate, 1 - rate))])
        note = "At the model's --threshold, and at the event rate. Accuracy judges nothing."
        listing = Listing("Decisions at two thresholds", table, note)
        return Evidence(panels, [listing], further=decisions.ranking_curves(chances))

    @classmethod
    def from_equation(cls, eta: np.ndarray, mean: np.ndarray, about: About) -> Prediction:
        return {"score": mean, "probability": mean}

    @classmethod
    def answers(cls, prediction: Prediction, new: Any, about: About) -> Answers:
        chance, cut = prediction["probability"], about["threshold"]
        labels = np.where(chance >= cut, about["positive_class"], about["negative_class"])
        return {"probability": chance, "prediction": labels}, (
            f"`probability` is that of {about['target']} = {about['positive_class']}, "
            f"which is the `prediction` from {cut:g} up."
        )

    @classmethod
    def formulas(
        cls, means: list[Expression], exposure: Expression, about: About
    ) -> dict[str, Expression]:
        labels = about["positive_class"], about["negative_class"]
        label = call("choose", call(">=", means[0], about["threshold"]), *labels)
        return {"probability": means[0], "prediction": label}
