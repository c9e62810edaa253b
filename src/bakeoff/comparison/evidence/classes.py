"""The evidence on predictions of two classes, and of several."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import logit

from bakeoff.comparison.charts import Panel
from bakeoff.comparison.evidence import decisions
from bakeoff.comparison.evidence.calibration import by_regression, of_means
from bakeoff.comparison.evidence.estimates import Estimate, Estimates, delong, ratio, share
from bakeoff.comparison.evidence.general import Evidence, Exhibits, Predictions
from bakeoff.outcomes import Binary, Multiclass, Prediction
from bakeoff.outcomes.classification import LEAST_PROBABILITY, confusion
from bakeoff.render.tables import Column, Table
from bakeoff.render.text import percent

DECISION_HEADERS = ["Called positive", "Sensitivity", "Specificity", "PPV", "NPV", "Accuracy"]
MOST_CALIBRATION_PLOTS = 6


class BinaryEvidence(Evidence):
    outcome: Binary

    guess = "chance"
    ratio = "Odds ratio"
    meaning = (
        "given one row with the event and one without, {model} tells which is which {share} of the "
        "time"
    )
    probability = "probability"
    mean_range = "share"

    def description(self) -> str:
        rate = f"{self.outcome.values.mean():.1%}"
        if self.outcome.weights is not None:
            rate += f"; weighted, {self.outcome.baseline():.1%}"
        events = self.outcome.event_count()
        return f"The positive class is {self.rule.positive_class}, with {events:,} events ({rate})."

    def predicted_name(self) -> str:
        return f"probability that {self.rule.target} is {self.rule.positive_class}"

    def auc(self, probability: np.ndarray) -> Estimates:
        influences = delong(self.weights, self.outcome.values == 1, probability)
        return self.scored({"score": probability}, auc=influences)

    def calibration(self, probability: np.ndarray) -> Estimates:
        y = self.outcome.values
        # A forest's probability may be just 0 or 1, which has no log odds.
        clipped = np.clip(probability, LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)
        eta = logit(np.where((probability > 0) & (probability < 1), probability, clipped))
        means = of_means(share(self.weights, y == 1), ratio(self.weights, probability))
        return means | by_regression("Binomial", self.weights, y, eta)

    def estimates(self, prediction: Prediction) -> Estimates:
        probability = np.asarray(prediction["probability"])
        log_loss = ratio(self.weights, self.outcome.row_losses(prediction), range="positive")
        brier = ratio(self.weights, (self.outcome.values - probability) ** 2, range="positive")
        return {
            **self.auc(probability),
            **self.scored(prediction, log_loss=log_loss, brier=brier),
            **self.calibration(probability),
            **decisions.at_threshold(self.outcome, probability, self.threshold),
        }

    def exhibits(self, predictions: Predictions) -> Exhibits:
        probabilities = {name: np.asarray(p["probability"]) for name, p in predictions.items()}
        benefits = decisions.decision_curve(self.outcome, probabilities)
        return Exhibits(
            [self.calibration_panel(predictions), benefits],
            "Log loss and the Brier score measure the probabilities' errors, so lower is better.",
            tables=[self._decision_table(probabilities)],
            further=decisions.ranking_curves(self.outcome, probabilities),
        )

    def _decision_table(self, probabilities: dict[str, np.ndarray]) -> Table:
        outcome = self.outcome
        rate = outcome.baseline()
        rows = []
        for name, probability in probabilities.items():
            for threshold in dict.fromkeys([self.threshold, float(f"{rate:.2g}")]):
                called = probability >= threshold
                shares = [each.value for each in decisions.of_calls(outcome, called).values()]
                accuracy = outcome.average(called == outcome.values)
                rows.append([name, f"{threshold:g}", outcome.average(called), *shares, accuracy])
        commoner = self.rule.classes[int(rate > 0.5)]
        note = (
            f"At the model's --threshold, and at the event rate. Always answering {commoner} has "
            f"an accuracy of {percent(max(rate, 1 - rate))}, so accuracy is no basis for a choice."
        )
        columns = [Column("Model", 0), Column("Threshold", 1)]
        columns += [Column(header, at, percent) for at, header in enumerate(DECISION_HEADERS, 2)]
        return Table("Decisions at two thresholds", rows, columns, [note])


class MulticlassEvidence(Evidence):
    outcome: Multiclass

    guess = "chance"
    ratio = "Odds ratio"
    meaning = (
        "given one row in a class and one outside it, {model} tells which is which {share} of the "
        "time"
    )
    probability = "probability"  # of one class against the rest

    def description(self) -> str:
        pairs = zip(self.rule.classes, self.outcome.baseline(), strict=True)
        shares = ", ".join(f"{label} ({percent(share)})" for label, share in pairs)
        classes = "Its classes" if self.outcome.weights is None else "Its classes, weighted,"
        return f"{classes} are {shares}."

    def predicted_name(self) -> str:
        return f"probability of each class of {self.rule.target}"

    def _each_class(self, prediction: Prediction) -> dict[str, tuple[BinaryEvidence, Prediction]]:
        """Each class against the rest, by its label."""
        pairs = zip(self.rule.classes, self.outcome.against_the_rest(prediction), strict=True)
        return {
            label: (BinaryEvidence(outcome, self.rule, self.threshold, self.rows, self.groups), own)
            for label, (outcome, own) in pairs
        }

    def estimates(self, prediction: Prediction) -> Estimates:
        outcome = self.outcome
        influences = [
            delong(self.weights, one.values == 1, own["score"]).influence
            for one, own in outcome.against_the_rest(prediction)
            if one.varies()
        ]
        influence = np.sum(influences, axis=0) / len(influences) + np.zeros(len(outcome))
        return self.scored(
            prediction,
            auc=Estimate(np.nan, influence, "share", outcome.events() == 1),
            log_loss=ratio(self.weights, outcome.row_losses(prediction), range="positive"),
            accuracy=share(self.weights, np.asarray(prediction["label"]) == outcome.values),
        )

    def by_class(self, prediction: Prediction) -> dict[str, Estimates]:
        return {
            label: one.auc(own["score"])
            | one.calibration(own["score"])
            | decisions.of_calls(one.outcome, own["label"])
            for label, (one, own) in self._each_class(prediction).items()
        }

    def exhibits(self, predictions: Predictions) -> Exhibits:
        shares = pd.Series(self.outcome.baseline(), self.rule.classes)
        drawn = shares[shares > 0].nlargest(MOST_CALIBRATION_PLOTS).index
        by_model = {name: self._each_class(each) for name, each in predictions.items()}
        panels: list[Panel] = []
        for label, (one, _) in next(iter(by_model.values())).items():
            if label in drawn:
                own = {name: classes[label][1] for name, classes in by_model.items()}
                panel = replace(one.calibration_panel(own), title=f"Calibration: {label}")
                panels.append(replace(panel, caption="") if panels else panel)
        note = (
            "AUC is the mean over the classes, each against the rest. Always answering "
            f"{shares.idxmax()} has an accuracy of {percent(shares.max())}."
        )
        if len(drawn) < np.count_nonzero(shares):
            note += f" The plots show the {len(drawn)} commonest classes."
        absent = " or ".join(shares.index[shares == 0])
        gap = f"No row is of class {absent}, so the AUC is that of the others." if absent else ""
        tables = [self._confusion_table(*each) for each in predictions.items()]
        return Exhibits(panels, note, gap, tables)

    def _confusion_table(self, name: str, prediction: Prediction) -> Table:
        labels = self.rule.classes
        cells = pd.DataFrame(confusion(self.outcome, prediction))
        rows = cells.div(cells.sum(axis="columns"), axis="index").assign(label=labels)
        columns = [Column(f"called {label}", code, percent) for code, label in enumerate(labels)]
        note = "Shares of each true class. A row is called its likeliest class."
        title = f"Confusion of classes: {name}"
        return Table(title, rows, [Column("True class", "label"), *columns], [note])
