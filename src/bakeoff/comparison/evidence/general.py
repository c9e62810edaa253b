"""What a report can say and show of any outcome. A subclass adds what is particular to a kind."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, ClassVar, Literal, Self

import numpy as np

from bakeoff.comparison.evidence.estimates import Estimate, jackknife
from bakeoff.outcomes import Metric, Prediction
from bakeoff.reading.outcome.rule import OutcomeRule
from bakeoff.render.tables import Table

Curve = tuple[np.ndarray, np.ndarray]
Predictions = Mapping[str, Prediction]  # by the model's name; the first is the one that matters
Form = Literal["points", "percent", "number"]  # how a reader is shown a value
FEWEST_IN_BIN = 3  # so that no point of a plot is one row's outcome


@dataclass(frozen=True)
class Statistic:
    """An estimate, and how a page shows it."""

    name: str  # its key in JSON
    label: str
    estimate: Estimate
    form: Form = "number"
    is_main: bool = False  # whether tables of subgroups show it too
    ideal: str = ""


@dataclass(frozen=True)
class Panel:
    """The content of one plot."""

    title: str
    x: str
    y: str
    lines: dict[str, Curve]
    caption: str
    style: Literal["line", "points", "steps"] = "line"
    guide: Literal["diagonal"] | float | None = "diagonal"
    floor: float | None = None  # where the vertical axis starts, whatever lies below


@dataclass(frozen=True)
class Exhibits:
    """What a page shows beside the statistics. The reader unfolds `tables` and `further`."""

    panels: list[Panel]
    note: str = ""  # on the statistics
    gap: str = ""  # what these rows cannot show
    tables: list[Table] = field(default_factory=list)
    further: list[Panel] = field(default_factory=list)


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

    def axis_label(self) -> str:
        """What a plot of a predictor's effect has on its vertical axis."""
        return f"Predicted {self.rule.target}"

    # Statistics

    def statistics(self, prediction: Prediction) -> list[Statistic]:
        """How well one model predicts these rows. The headline metric comes first."""

        def score(metric: Metric, rows: np.ndarray) -> float:
            return metric.score(self.outcome.take(rows), rows_of(prediction, rows))

        headline = self.outcome.headline
        others = [each for each in self.outcome.metrics if each != headline and not each.misleads]
        return [
            self.scored(metric, prediction, jackknife(partial(score, metric), self.subjects))
            for metric in [headline, *others]
        ]

    def by_class(self, prediction: Prediction) -> dict[str, list[Statistic]]:
        """The statistics of each class, if there are several."""
        return {}

    def scored(
        self, metric: Metric, prediction: Prediction, influences: Estimate, **looks: Any
    ) -> Statistic:
        """A metric as a statistic. Its value is the metric's own."""
        estimate = replace(influences, value=metric.score(self.outcome, prediction))
        form = "points" if metric.digits is None else "number"
        looks = {"form": form, "is_main": metric == self.outcome.headline} | looks
        return Statistic(metric.key, metric.short, estimate, **looks)

    def residuals(self) -> np.ndarray:
        """Each row's weighted outcome less what the baseline expects; a column a class."""
        targets, weights = self.outcome.as_means()
        weights = self.weights if weights is None else weights
        targets = targets.reshape(len(weights), -1)
        return weights[:, None] * (targets - np.average(targets, axis=0, weights=weights))

    # Plots

    def exhibits(self, predictions: Predictions) -> Exhibits:
        return Exhibits([self.calibration_panel("mean", predictions)])

    def calibration_point(self, prediction: Prediction) -> tuple[float, float]:
        """The mean prediction for these rows, and what was observed."""
        weights = self.outcome.as_means()[1]
        return np.average(prediction["score"], weights=weights), self.outcome.baseline()

    def calibration_curve(self, prediction: Prediction) -> Curve:
        """A point for each of some groups of rows, of about equal size, by rising prediction."""
        predicted = np.asarray(prediction["score"])
        count = int(np.clip(self.different_rows // self.rows_a_bin, 3, 10))
        cuts = np.quantile(predicted, np.arange(1, count) / count, method="higher")
        bins = np.searchsorted(cuts, predicted, "right")
        points = []
        for number in range(count):
            group = self.take(bins == number)
            if group.different_rows >= FEWEST_IN_BIN:
                points.append(group.calibration_point(rows_of(prediction, bins == number)))
        x, y = np.reshape(points, (-1, 2)).T
        return x, y

    def calibration_panel(self, what: str, predictions: Predictions) -> Panel:
        lines = {name: self.calibration_curve(each) for name, each in predictions.items()}
        return calibration_plot(what, lines)


def rows_of(prediction: Prediction, rows: np.ndarray) -> Prediction:
    """The prediction of some of the rows."""
    return {name: np.asarray(column)[rows] for name, column in prediction.items()}


def calibration_plot(what: str, lines: dict[str, Curve]) -> Panel:
    caption = "A point is a group of rows with similar predictions. Dashed: perfect calibration."
    return Panel("Calibration", f"Predicted {what}", f"Observed {what}", lines, caption, "points")


def mean_statistics(
    what: str, observed: Estimate, predicted: Estimate, form: Form, with_ratio: bool = True
) -> list[Statistic]:
    """The observed and the predicted mean, and the ratio of the two."""
    means = [
        Statistic("observed", f"Observed {what}", observed, form, is_main=True),
        Statistic("predicted", f"Predicted {what}", predicted, form, is_main=True),
    ]
    if with_ratio:
        label = "Observed ÷ expected"
        means.append(Statistic("observed_to_expected", label, observed.over(predicted), ideal="1"))
    return means


def calibration_statistics(intercept: Estimate, slope: Estimate) -> list[Statistic]:
    return [
        Statistic("calibration_intercept", "Calibration intercept", intercept, ideal="0"),
        Statistic("calibration_slope", "Calibration slope", slope, is_main=True, ideal="1"),
    ]
