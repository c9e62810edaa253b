"""What a report can say and show of any outcome. A subclass adds what is particular to a kind."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from bakeoff.comparison.charts import Panel
from bakeoff.comparison.evidence.estimates import Estimate, Estimates, Range, jackknife, ratio
from bakeoff.outcomes import Metric, Prediction
from bakeoff.reading.outcome.rule import OutcomeRule
from bakeoff.render.tables import Table

Predictions = Mapping[str, Prediction]  # by the model's name; the first is the one that matters
CURVE_POINTS = 31
MOST_OF_ONE_ROW = 0.2  # of a point's weight, so that no point shows one row's outcome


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
    ratio: ClassVar[str] = "Ratio of means"  # the exponential of an effect, if there is a link
    # What the headline score means, as a sentence about a `model` and its value `share`.
    meaning: ClassVar[str] = ""
    probability: ClassVar[str] = ""  # the column of a prediction that is one, if any is
    mean_range: ClassVar[Range] = "any"  # of the mean outcome of some rows

    @cached_property
    def subjects(self) -> np.ndarray:
        """Each row's subject, numbered from 0 without gaps."""
        return np.unique(self.groups, return_inverse=True)[1]

    @cached_property
    def weights(self) -> np.ndarray:
        return self.outcome.row_weights()

    @cached_property
    def different_rows(self) -> int:
        return int(np.count_nonzero(np.bincount(self.rows)))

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

    def predicted_name(self) -> str:
        """What the model predicts, to follow "the"."""
        return f"prediction of {self.rule.target}"

    def axis_label(self) -> str:
        """The same in brief, for a plot."""
        return self.probability.capitalize() or self.rule.target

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

    def observed(self) -> tuple[np.ndarray, np.ndarray]:
        """Values and weights whose mean, in any group of rows, is what a prediction is of."""
        values, weights = self.outcome.as_means()
        return values, self.weights if weights is None else weights

    def calibration_curve(self, predicted: np.ndarray) -> np.ndarray:
        """Four arrays along a smooth curve: the predicted and observed means, and the band's ends.

        Each point weighs the rows by a tricube kernel in the rank of their predictions. Both means
        take the same weights, so the smoothing cannot bend the curve of a calibrated model.
        """
        values, weights = self.observed()
        ranks = (pd.Series(predicted).rank().to_numpy() - 0.5) / len(predicted)
        reach = 0.8 * self.different_rows**-0.2
        points = []
        for centre in np.linspace(-reach / 2, 1 + reach / 2, CURVE_POINTS):
            near = weights * np.maximum(1 - np.abs((ranks - centre) / reach) ** 3, 0) ** 3
            if np.bincount(self.rows, near).max() < MOST_OF_ONE_ROW * near.sum():
                mean = ratio(near, values, range=self.mean_range)
                ends = mean.interval(self.subjects)
                points.append([np.average(predicted, weights=near), mean.value, *ends])
        return np.reshape(points, (-1, 4)).T

    def calibration_panel(self, predictions: Predictions) -> Panel:
        """A curve for each model. The band and the histogram are the first one's."""
        predicted = [np.asarray(each[self.probability or "score"]) for each in predictions.values()]
        curves = list(map(self.calibration_curve, predicted))
        lines = {name: (x, y) for name, (x, y, *_) in zip(predictions, curves, strict=True)}
        *_, low, high = curves[0]
        usual = np.quantile(predicted[0], [0.005, 0.995], method="nearest")
        caption = (
            "What happened to rows with each prediction, smoothed, with its 95% band. Dashed: "
            "perfect calibration. The bars show how many rows have each prediction."
        )
        return Panel(
            "Calibration",
            f"Predicted {self.mean_name()}",
            f"Observed {self.mean_name()}",
            lines,
            caption,
            band=(low, high),
            histogram=np.histogram(predicted[0], CURVE_POINTS, tuple(usual)),
        )


def rows_of(prediction: Prediction, rows: np.ndarray) -> Prediction:
    """The prediction of some of the rows."""
    return {name: np.asarray(column)[rows] for name, column in prediction.items()}
