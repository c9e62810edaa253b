"""The evidence on predictions of two classes, and of several."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import logit

from bakeoff.comparison.evidence.calibration import intercept_and_slope
from bakeoff.comparison.evidence.decisions import Decisions
from bakeoff.comparison.evidence.estimates import Estimate, delong, ratio, share
from bakeoff.comparison.evidence.general import (
    Evidence,
    Exhibits,
    Predictions,
    Statistic,
    calibration_plot,
    calibration_statistics,
    mean_statistics,
)
from bakeoff.outcomes import Binary, Multiclass, Prediction
from bakeoff.outcomes.binary import AUC, BRIER
from bakeoff.outcomes.classification import ACCURACY, LEAST_PROBABILITY, LOG_LOSS, confusion
from bakeoff.render.figures import COLOURS
from bakeoff.render.tables import Column, Table
from bakeoff.render.text import percent

DECISION_HEADERS = ["Called positive", "Sensitivity", "Specificity", "PPV", "NPV", "Accuracy"]


class BinaryEvidence(Evidence):
    outcome: Binary

    guess = "chance"
    ratio = "Odds ratio"
    meaning = (
        "given a row with the event and one without, it tells which is which {share} of the time"
    )

    @property
    def decisions(self) -> Decisions:
        return Decisions(self.outcome.values == 1, self.weights)

    def description(self) -> str:
        rate = f"{self.outcome.values.mean():.1%}"
        if self.outcome.weights is not None:
            rate += f"; weighted, {self.outcome.baseline():.1%}"
        events = self.outcome.event_count()
        return f"The positive class is {self.rule.positive_class}, with {events:,} events ({rate})."

    def axis_label(self) -> str:
        return f"Probability of {self.rule.target} = {self.rule.positive_class}"

    def auc_and_calibration(self, probability: np.ndarray) -> list[Statistic]:
        y = self.outcome.values
        auc = delong(self.weights, y == 1, probability)
        observed = share(self.weights, y == 1)
        # A forest's probability may be just 0 or 1, which has no log odds.
        clipped = np.clip(probability, LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)
        eta = logit(np.where((probability > 0) & (probability < 1), probability, clipped))
        return [
            self.scored(AUC, {"score": probability}, auc),
            *mean_statistics("rate", observed, ratio(self.weights, probability), "percent"),
            *calibration_statistics(*intercept_and_slope("Binomial", self.weights, y, eta)),
        ]

    def statistics(self, prediction: Prediction) -> list[Statistic]:
        probability = np.asarray(prediction["probability"])
        auc, *calibration = self.auc_and_calibration(probability)
        log_loss = ratio(self.weights, self.outcome.row_losses(prediction), range="positive")
        brier = ratio(self.weights, (self.outcome.values - probability) ** 2, range="positive")
        return [
            auc,
            self.scored(LOG_LOSS, prediction, log_loss),
            self.scored(BRIER, prediction, brier),
            *calibration,
            *self.decisions.at(probability, self.threshold),
        ]

    def exhibits(self, predictions: Predictions) -> Exhibits:
        probabilities = {name: np.asarray(p["probability"]) for name, p in predictions.items()}
        scores = {name: {"score": probability} for name, probability in probabilities.items()}
        return Exhibits(
            [self.calibration_panel("rate", scores), self.decisions.decision_curve(probabilities)],
            tables=[self._decision_table(probabilities)],
            further=self.decisions.ranking_curves(probabilities),
        )

    def _decision_table(self, probabilities: dict[str, np.ndarray]) -> Table:
        outcome = self.outcome
        rate = outcome.baseline()
        rows = []
        for name, probability in probabilities.items():
            for threshold in dict.fromkeys([self.threshold, float(f"{rate:.2g}")]):
                called = probability >= threshold
                shares = [each.estimate.value for each in self.decisions.statistics(called)]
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
    meaning = (
        "given a row in a class and one outside it, it tells which is which {share} of the time"
    )

    def description(self) -> str:
        pairs = zip(self.rule.classes, self.outcome.baseline(), strict=True)
        shares = ", ".join(f"{label} ({percent(share)})" for label, share in pairs)
        classes = "Its classes" if self.outcome.weights is None else "Its classes, weighted,"
        return f"{classes} are {shares}."

    def axis_label(self) -> str:
        return f"Probability of each class of {self.rule.target}"

    def _each_class(self, prediction: Prediction) -> dict[str, tuple[BinaryEvidence, Prediction]]:
        """Each class against the rest, by its label."""
        pairs = zip(self.rule.classes, self.outcome.against_the_rest(prediction), strict=True)
        return {
            label: (BinaryEvidence(outcome, self.rule, self.threshold, self.rows, self.groups), own)
            for label, (outcome, own) in pairs
        }

    def statistics(self, prediction: Prediction) -> list[Statistic]:
        outcome = self.outcome
        influences = [
            delong(self.weights, one.values == 1, own["score"]).influence
            for one, own in outcome.against_the_rest(prediction)
            if one.varies()
        ]
        influence = np.sum(influences, axis=0) / len(influences) + np.zeros(len(outcome))
        auc = Estimate(np.nan, influence, "share", outcome.events() == 1)
        log_loss = ratio(self.weights, outcome.row_losses(prediction), range="positive")
        accuracy = share(self.weights, np.asarray(prediction["label"]) == outcome.values)
        return [
            self.scored(outcome.headline, prediction, auc),
            self.scored(LOG_LOSS, prediction, log_loss, is_main=True),
            self.scored(ACCURACY, prediction, accuracy, form="percent", is_main=True),
        ]

    def by_class(self, prediction: Prediction) -> dict[str, list[Statistic]]:
        return {
            label: one.auc_and_calibration(own["score"]) + one.decisions.statistics(own["label"])
            for label, (one, own) in self._each_class(prediction).items()
        }

    def exhibits(self, predictions: Predictions) -> Exhibits:
        shares = pd.Series(self.outcome.baseline(), self.rule.classes)
        drawn = shares.nlargest(len(COLOURS)).index
        panels = []
        for name, prediction in predictions.items():
            classes = self._each_class(prediction).items()
            lines = {
                label: one.calibration_curve(own) for label, (one, own) in classes if label in drawn
            }
            panel = replace(calibration_plot("rate", lines), title=f"Calibration: {name}")
            if len(drawn) < len(shares):
                remark = f"These are the {len(drawn)} commonest classes."
                panel = replace(panel, caption=f"{panel.caption} {remark}")
            panels.append(panel)
        note = (
            "AUC is the mean over the classes, each against the rest. Always answering "
            f"{shares.idxmax()} has an accuracy of {percent(shares.max())}."
        )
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
