"""The evidence on predictions of a number, and of a count."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.comparison.evidence.calibration import by_regression, is_flat, of_means
from bakeoff.comparison.evidence.estimates import Estimate, Estimates, ratio, share
from bakeoff.comparison.evidence.general import Evidence, Exhibits, Predictions
from bakeoff.comparison.spread import Spread
from bakeoff.outcomes import Count, Prediction, Regression


class RegressionEvidence(Evidence):
    outcome: Regression

    guess = "predicting the mean"
    meaning = "{model} explains {share} of the outcome's variance"

    def estimates(self, prediction: Prediction) -> Estimates:
        weights = self.weights
        y = self.outcome.values
        predicted = self.outcome.response(prediction)
        centred = y - self.outcome.baseline()
        squared_error = ratio(weights, (y - predicted) ** 2)
        r2 = squared_error.explained(ratio(weights, centred**2))
        x = predicted - self.outcome.average(predicted)
        slope = ratio(weights, x * centred, x**2)
        mae = ratio(weights, abs(y - predicted), range="positive")
        found = self.scored(prediction, r2=r2, rmse=squared_error.root(), mae=mae) | {
            "observed": ratio(weights, y),
            "predicted": ratio(weights, predicted),
            "calibration_intercept": ratio(weights, y - predicted),
            "calibration_slope": Estimate.undefined(len(y)) if is_flat(predicted) else slope,
        }
        if "prediction_low" in prediction:
            inside = (prediction["prediction_low"] <= y) & (y <= prediction["prediction_high"])
            found["coverage"] = share(weights, inside)
        return found

    def learned(self, prediction: Prediction) -> dict[str, Any]:
        predicted = self.outcome.response(prediction)
        spread = Spread.learn(self.outcome.values, predicted, self.weights, self.different_rows)
        return {"spread": asdict(spread)}

    def residuals(self) -> np.ndarray:
        """Those of the outcome's ranks, so that a few extreme values cannot hide a signal."""
        ranks = pd.Series(self.outcome.values).rank(pct=True).to_numpy()
        return (self.weights * (ranks - self.outcome.average(ranks)))[:, None]

    def exhibits(self, predictions: Predictions) -> Exhibits:
        note = f"The errors, the means and the intercept are in the units of {self.rule.target}."
        return Exhibits([self.calibration_panel(predictions)], note)


class CountEvidence(Evidence):
    outcome: Count

    guess = "one rate for all rows"
    ratio = "Rate ratio"
    meaning = (
        "{model} explains {share} of the counts' Poisson deviance, a measure of their variation"
    )
    mean_range = "positive"

    @property
    def _per(self) -> str:
        return f"per unit of {self.rule.exposure}" if self.rule.exposure else "per row"

    def description(self) -> str:
        rate = "rate" if self.outcome.weights is None else "weighted rate"
        return f"It is a count, at a {rate} of {self.outcome.baseline():.3g} {self._per}."

    def mean_name(self) -> str:
        return "rate"

    def predicted_name(self) -> str:
        return f"rate of {self.rule.target} {self._per}"

    def axis_label(self) -> str:
        exposure = self.rule.exposure
        return f"{self.rule.target} / {exposure}" if exposure else self.rule.target

    def estimates(self, prediction: Prediction) -> Estimates:
        outcome = self.outcome
        expected = outcome.expected(prediction)
        observed = ratio(self.weights, outcome.values, outcome.exposure, "positive")
        deviance = ratio(self.weights, outcome.row_losses(prediction))
        null_deviance = ratio(self.weights, outcome.row_losses({"score": observed.value}))
        dispersion = ratio(self.weights, outcome.pearson_squares(prediction), range="positive")
        rates, exposures = outcome.as_means()
        return {
            **self.scored(prediction, d2=deviance.explained(null_deviance), dispersion=dispersion),
            **of_means(observed, ratio(self.weights, expected, outcome.exposure, "positive")),
            **by_regression("Poisson", exposures, rates, np.log(expected / outcome.exposure)),
        }

    def exhibits(self, predictions: Predictions) -> Exhibits:
        note = (
            f"Rates are {self._per}. Dispersion is Pearson's: 1 if the counts vary as Poisson "
            "counts do. Above 1 they vary more, so a row's count is less sure than its expected "
            "value suggests."
        )
        return Exhibits([self.calibration_panel(predictions)], note)
