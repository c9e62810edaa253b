"""What a report can say and show of any outcome. A subclass adds what is particular to a kind."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, ClassVar, Self

import numpy as np

from bakeoff.comparison.charts import DOTS, Curve, Panel
from bakeoff.comparison.evidence.estimates import Estimate, Estimates, jackknife
from bakeoff.outcomes import Metric, Prediction
from bakeoff.reading.outcome.rule import OutcomeRule
from bakeoff.render.tables import Table

Predictions = Mapping[str, Prediction]  # by the model's name; the first is the one that matters
FEWEST_IN_BIN = 3  # so that no point of a plot is one row's outcome


@dataclass(frozen=True)
class Exhibits:
    """What a page shows beside the statistics. The reader unfolds `tables` and `further`."""

    panels: list[Panel]
    note: str = ""  # on the statistics
    gap: str = ""  # what these rows cannot show
    tables: Sequence[Table] = ()
    further: Sequence[Panel] = ()


@dataclass(frozen=True)
class Evidence:
    """The outcomes of rows that a model had not seen. Cross-validation has each row many times."""

    outcome: Any  # an Outcome; a subclass says of which kind
    rule: OutcomeRule
    threshold: float
    rows: np.ndarray  # which row of the table each is
    groups: np.ndarray  # which subject each belongs to

    guess: ClassVar[str] = "one prediction for all rows"  # what the baseline amounts to
    ratio: ClassVar[str] = ""  # what the exponential of a coefficient is called
    # What the headline score means, as a clause about its value `share`.
    meaning: ClassVar[str] = ""
    probability: ClassVar[str] = ""  # the column of a prediction that is one, if any is
    rows_a_bin: ClassVar[int] = 30  # of a calibration plot

    @cached_property
    def subjects(self) -> np.ndarray:
        """Each row's subject, numbered from 0 without gaps."""
        return np.unique(self.groups, return_inverse=True)[1]

    @cached_property
    def weights(self) -> np.ndarray:
        return self.outcome.row_weights()

    @property
    def different_rows(self) -> int:
        return len(np.unique(self.rows))

    def take(self, rows: np.ndarray) -> Self:
        outcome = self.outcome.take(rows)
        return replace(self, outcome=outcome, rows=self.rows[rows], groups=self.groups[rows])

    # Words

    def description(self) -> str:
        """What a reader should know of these rows' outcomes."""
        return ""

    def mean_name(self) -> str:
        """What the mean outcome of some rows is called."""
        return "rate" if self.probability else "mean"

    def axis_label(self) -> str:
        """What a plot of a predictor's effect has on its vertical axis."""
        return f"Predicted {self.rule.target}"

    # Statistics

    def estimates(self, prediction: Prediction) -> Estimates:
        """How well one model predicts these rows. The headline metric comes first."""

        def score(metric: Metric, rows: np.ndarray) -> float:
            return metric.score(self.outcome.take(rows), rows_of(prediction, rows))

        metrics = [self.outcome.headline, *(m for m in self.outcome.metrics if not m.misleads)]
        return {each.key: jackknife(partial(score, each), self.subjects) for each in metrics}

    def by_class(self, prediction: Prediction) -> dict[str, Estimates]:
        """The statistics of each class, if there are several."""
        return {}

    def scored(self, prediction: Prediction, **influences: Estimate) -> Estimates:
        """Give estimates of the outcome's metrics, by key, the values of those metrics."""
        metrics = {metric.key: metric for metric in self.outcome.metrics}
        return {
            key: replace(estimate, value=metrics[key].score(self.outcome, prediction))
            for key, estimate in influences.items()
        }

    def learned(self, prediction: Prediction) -> dict[str, Any]:
        """What the stored model keeps of its errors on these rows."""
        return {}

    def residuals(self) -> np.ndarray:
        """Each row's weighted outcome less what the baseline expects; a column a class."""
        targets, weights = self.outcome.as_means()
        weights = self.weights if weights is None else weights
        targets = targets.reshape(len(weights), -1)
        return weights[:, None] * (targets - np.average(targets, axis=0, weights=weights))

    # Plots

    def exhibits(self, predictions: Predictions) -> Exhibits:
        return Exhibits([self.calibration_panel(predictions)])

    def calibration_point(self, predicted: np.ndarray) -> tuple[float, float]:
        """The mean prediction for these rows, and what was observed."""
        return np.average(predicted, weights=self.outcome.as_means()[1]), self.outcome.baseline()

    def calibration_curve(self, prediction: Prediction) -> Curve:
        """A point for each of some groups of rows, of about equal size, by rising prediction."""
        predicted = np.asarray(prediction[self.probability or "score"])
        count = int(np.clip(self.different_rows // self.rows_a_bin, 3, 10))
        cuts = np.quantile(predicted, np.arange(1, count) / count, method="higher")
        bins = np.searchsorted(cuts, predicted, "right")
        points = []
        for number in range(count):
            group = self.take(bins == number)
            if group.different_rows >= FEWEST_IN_BIN:
                points.append(group.calibration_point(predicted[bins == number]))
        x, y = np.reshape(points, (-1, 2)).T
        return x, y

    def calibration_panel(self, predictions: Predictions) -> Panel:
        lines = {name: self.calibration_curve(each) for name, each in predictions.items()}
        axes = f"Predicted {self.mean_name()}", f"Observed {self.mean_name()}"
        caption = (
            "A point is a group of rows with similar predictions. Dashed: perfect calibration."
        )
        return Panel("Calibration", *axes, lines, caption, DOTS)


def rows_of(prediction: Prediction, rows: np.ndarray) -> Prediction:
    """The prediction of some of the rows."""
    return {name: np.asarray(column)[rows] for name, column in prediction.items()}
