"""The evidence on predictions of the time to an event."""

import numpy as np

from bakeoff.comparison.charts import SurvivalPanel
from bakeoff.comparison.evidence.calibration import cox_slope, hazard_intercept, of_means
from bakeoff.comparison.evidence.decisions import at_threshold, decision_curve
from bakeoff.comparison.evidence.estimates import Estimates, of_pairs, ratio, share
from bakeoff.comparison.evidence.general import Evidence, Exhibits, Predictions
from bakeoff.outcomes import Binary, Prediction, Survival
from bakeoff.outcomes.survival import BRIER_AT_HORIZON
from bakeoff.srl.concordance import Pairs

FEWEST_EVENT_FREE = 10
RISK_GROUPS = ("lowest third", "middle third", "highest third")


class SurvivalEvidence(Evidence):
    outcome: Survival

    guess = "chance"
    ratio = "Hazard ratio"
    meaning = "of two rows, {model} picks the one with the earlier event {share} of the time"
    probability = "risk"
    mean_range = "share"

    @property
    def by_horizon(self) -> Binary:
        """Who had the event by then, with weights that allow for censoring."""
        weights = self.weights * self.outcome.censoring_weights()
        return Binary(1.0 * ~self.outcome.is_event_free(), weights)

    @property
    def observed_risk(self) -> float:
        return float(1 - self.outcome.kaplan_meier(self.outcome.horizon))

    @property
    def reaches_horizon(self) -> bool:
        """Whether enough rows were followed to it. A handful must not stand in for many."""
        weights = self.outcome.censoring_weights()[self.outcome.is_event_free()]
        return len(weights) >= FEWEST_EVENT_FREE or bool(len(weights) and weights.mean() <= 2)

    def description(self) -> str:
        rule = self.rule
        words = (
            f"It is the time to {rule.event} = {rule.event_label}, which "
            f"{self.outcome.event_count():,} rows reached"
        )
        if rule.competing:
            words += (
                f" by the horizon; {' or '.join(rule.competing)} rules it out, so risks are "
                "cumulative incidences and hazards are subdistribution hazards (Fine and Gray)."
            )
        else:
            words += "; the others are censored."
        if self.reaches_horizon:
            risk = "risk" if self.outcome.weights is None else "weighted risk"
            words += (
                f" The {risk} by the horizon, {self.outcome.horizon:,g}, is "
                f"{self.observed_risk:.1%}."
            )
        return words

    def mean_name(self) -> str:
        return f"risk by {self.outcome.horizon:,g}"

    def predicted_name(self) -> str:
        return f"hazard of {self.rule.event} = {self.rule.event_label}"

    def axis_label(self) -> str:
        return "Relative hazard"

    def estimates(self, prediction: Prediction) -> Estimates:
        outcome = self.outcome
        score = outcome.response(prediction)
        risk = np.asarray(prediction["risk"])
        agreeing, comparable = Pairs(outcome.event, outcome.values, score, self.weights).by_row()
        pairs = of_pairs(self.weights, agreeing, comparable, outcome.event == 1)
        slope = cox_slope(outcome, score)
        if not self.reaches_horizon:
            return self.scored(prediction, c=pairs) | {"calibration_slope": slope}
        by_horizon = self.by_horizon
        observed = share(by_horizon.row_weights(), by_horizon.values == 1)
        brier = ratio(self.weights, outcome.squared_errors(risk), range="positive")
        return {
            **self.scored(prediction, c=pairs, brier=brier),
            **of_means(observed, ratio(self.weights, risk)),
            "calibration_intercept": hazard_intercept(self.weights, risk, observed),
            "calibration_slope": slope,
            **at_threshold(by_horizon, risk, self.threshold),
        }

    def observed(self) -> tuple[np.ndarray, np.ndarray]:
        by_horizon = self.by_horizon
        return by_horizon.values, by_horizon.row_weights()

    def exhibits(self, predictions: Predictions) -> Exhibits:
        risks = {name: np.asarray(each["risk"]) for name, each in predictions.items()}
        by_risk = self._kaplan_meier_panel(next(iter(risks.values())))
        by = f"{self.rule.target} = {self.outcome.horizon:,g}"
        if not self.reaches_horizon:
            gap = f"Too few rows were followed to the horizon, {by}, to check the risks by then."
            return Exhibits([by_risk], gap=gap)
        panels = [self.calibration_panel(predictions), decision_curve(self.by_horizon, risks)]
        null_brier = BRIER_AT_HORIZON.score(self.outcome, {"risk": self.observed_risk})
        note = (
            f"All but C and the slope are about the event by {by}, and allow for censoring. One "
            f"risk for all rows has a Brier score of {null_brier:.3f}; lower is better."
        )
        return Exhibits([*panels, by_risk], note)

    def _kaplan_meier_panel(self, risk: np.ndarray) -> SurvivalPanel:
        """A row that was predicted several times counts once, at its mean risk."""
        from matplotlib.ticker import MaxNLocator

        _, first, row = np.unique(self.rows, return_index=True, return_inverse=True)
        rising = first[np.argsort(np.bincount(row, risk) / np.bincount(row))]
        thirds = [self.outcome.take(rows) for rows in np.array_split(rising, 3) if len(rows)]
        end = float(f"{np.quantile(self.outcome.values, 0.95):.2g}")  # rounded: no row's own time
        times = np.linspace(0, end, 120)
        ticks = np.asarray(MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(0, end))
        ticks = ticks[ticks <= end]
        curves = [(times, third.kaplan_meier(times)) for third in thirds]
        return SurvivalPanel(
            "Survival by predicted risk",
            self.rule.target,
            "Without the event",
            dict(zip(RISK_GROUPS, curves, strict=False)),
            "Kaplan–Meier curves, for thirds of the rows by their predicted risk.",
            style={"drawstyle": "steps-post"},
            guide=None,
            floor=0.0,
            times=ticks,
            at_risk=[np.sum(third.values >= ticks[:, None], axis=1) for third in thirds],
        )
