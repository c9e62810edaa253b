"""The evidence on predictions of a number, and of a count."""

import numpy as np
import pandas as pd

from bakeoff.comparison.evidence.calibration import intercept_and_slope, is_flat
from bakeoff.comparison.evidence.estimates import Estimate, ratio, share
from bakeoff.comparison.evidence.general import (
    Evidence,
    Exhibits,
    Predictions,
    Statistic,
    calibration_statistics,
    mean_statistics,
)
from bakeoff.comparison.spread import COVERAGE
from bakeoff.outcomes import Count, Prediction, Regression
from bakeoff.outcomes.count import D2, DISPERSION
from bakeoff.outcomes.regression import R2, RMSE


class RegressionEvidence(Evidence):
    outcome: Regression

    guess = "predicting the mean"
    meaning = "it explains {share} of the outcome's variance"

    def statistics(self, prediction: Prediction) -> list[Statistic]:
        weights = self.weights
        y = self.outcome.values
        predicted = self.outcome.response(prediction)
        centred = y - self.outcome.baseline()
        squared_error = ratio(weights, (y - predicted) ** 2)
        absolute_error = ratio(weights, abs(y - predicted), range="positive")
        x = predicted - self.outcome.average(predicted)
        slope = (
            Estimate.undefined(len(y)) if is_flat(predicted) else ratio(weights, x * centred, x**2)
        )
        means = ratio(weights, y), ratio(weights, predicted)
        found = [
            self.scored(R2, prediction, squared_error.explained(ratio(weights, centred**2))),
            self.scored(RMSE, prediction, squared_error.root(), is_main=True),
            Statistic("mae", "Mean absolute error", absolute_error),
            *mean_statistics("mean", *means, "number", with_ratio=False),
            *calibration_statistics(ratio(weights, y - predicted), slope),
        ]
        if "prediction_low" in prediction:
            inside = (prediction["prediction_low"] <= y) & (y <= prediction["prediction_high"])
            label = "Within the prediction interval"
            coverage = share(weights, inside)
            found.append(Statistic("coverage", label, coverage, "percent", True, f"{COVERAGE:.0%}"))
        return found

    def residuals(self) -> np.ndarray:
        """Those of the outcome's ranks, so that a few extreme values cannot hide a signal."""
        ranks = pd.Series(self.outcome.values).rank(pct=True).to_numpy()
        return (self.weights * (ranks - self.outcome.average(ranks)))[:, None]

    def exhibits(self, predictions: Predictions) -> Exhibits:
        note = f"The errors, the means and the intercept are in the units of {self.rule.target}."
        return Exhibits([self.calibration_panel("mean", predictions)], note)


class CountEvidence(Evidence):
    outcome: Count

    guess = "one rate for all rows"
    ratio = "Rate ratio"
    meaning = "it explains {share} of the counts' variation, measured as Poisson deviance"

    @property
    def _per(self) -> str:
        return f"per unit of {self.rule.exposure}" if self.rule.exposure else "per row"

    def description(self) -> str:
        rate = "rate" if self.outcome.weights is None else "weighted rate"
        return f"It is a count, at a {rate} of {self.outcome.baseline():.3g} {self._per}."

    def axis_label(self) -> str:
        return f"{self.rule.target} {self._per}"

    def statistics(self, prediction: Prediction) -> list[Statistic]:
        outcome = self.outcome
        expected = outcome.expected(prediction)
        observed = ratio(self.weights, outcome.values, outcome.exposure, "positive")
        predicted = ratio(self.weights, expected, outcome.exposure, "positive")
        deviance = ratio(self.weights, outcome.row_losses(prediction))
        null_deviance = ratio(self.weights, outcome.row_losses({"score": observed.value}))
        dispersion = ratio(self.weights, outcome.pearson_squares(prediction), range="positive")
        rates, exposures = outcome.as_means()
        eta = np.log(expected / outcome.exposure)
        return [
            self.scored(D2, prediction, deviance.explained(null_deviance)),
            self.scored(DISPERSION, prediction, dispersion),
            *mean_statistics("rate", observed, predicted, "number"),
            *calibration_statistics(*intercept_and_slope("Poisson", exposures, rates, eta)),
        ]

    def exhibits(self, predictions: Predictions) -> Exhibits:
        note = (
            f"Rates are {self._per}. Dispersion is Pearson's: 1 if the counts vary as Poisson "
            "counts do. Above 1 they vary more, so a row's count is less sure than its expected "
            "value suggests."
        )
        return Exhibits([self.calibration_panel("rate", predictions)], note)
