"""The time to an event, which some rows were not watched long enough to see.

A response, and a `score`, is a log relative hazard. A prediction's `risk` is the chance of the
event by the horizon.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from bakeoff.outcomes.base import About, Answers, Interpreter, Metric, Outcome, Prediction
from bakeoff.outcomes.binary import BRIER
from bakeoff.outcomes.calibration import cox_slope, hazard_intercept
from bakeoff.outcomes.decisions import Decisions
from bakeoff.outcomes.estimates import of_pairs, ratio, share
from bakeoff.outcomes.evidence import (
    Evidence,
    Panel,
    Statistic,
    calibration_panel,
    calibration_statistics,
    means,
    observed_to_expected,
)
from bakeoff.srl.concordance import Pairs, concordance
from bakeoff.srl.terms.expressions import Expression, call, exponential

LEAST_HAZARD = 1e-2  # relative to all rows': a group with no events is not safe for ever
FEWEST_SPARED = 10
RISK_GROUPS = ("lowest third", "middle third", "highest third")


@dataclass(frozen=True, kw_only=True)
class Survival(Outcome):
    event: np.ndarray  # 1 where the event ended the time, and 0 where it is censored
    horizon: float

    task, label, endpoint = "survival", "Survival", "survival"
    guess, role, ratio = "chance", "Survival", "Hazard ratio"
    headline = Metric("test_c", "Test C", bounds=(0, 1), chance=0.5)
    metrics = (headline, BRIER)
    tuned_by = "unexplained"

    def events(self) -> np.ndarray:
        return self.event

    def event_count(self) -> int:
        return int(self.event.sum())

    def varies(self) -> bool:
        return bool((self.values[self.event == 1] < self.values.max()).any())

    def for_estimator(self) -> tuple[Any, dict[str, Any]]:
        y = np.empty(len(self), [("event", bool), ("time", float)])
        y["event"], y["time"] = self.event, self.values
        return y, super().for_estimator()[1]

    def as_means(self) -> tuple[np.ndarray, np.ndarray]:
        """Events over the number expected of an average row (LeBlanc and Crowley, 1992)."""
        expected = self._hazard(np.zeros(len(self)), self.values)
        return self.event / np.maximum(expected, 1e-300), expected * self.row_weights()

    def from_means(self, means: np.ndarray) -> np.ndarray:
        return np.log(np.maximum(means, LEAST_HAZARD))

    def baseline(self) -> float:
        return 0.0

    def interpreter(self, out_of_fold: np.ndarray, are_decisions: bool = False) -> Interpreter:
        known = np.flatnonzero(~np.isnan(out_of_fold))
        hazard = self.take(known)._hazard(out_of_fold[known], self.horizon)
        return lambda score: {"score": score, "risk": -np.expm1(-hazard * np.exp(score))}

    def _by_time(self, score: Any = 0.0) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Each distinct time, with the weight of its events, its censored rows and all at risk."""
        (times, at), weights = np.unique(self.values, return_inverse=True), self.row_weights()
        at_risk = np.bincount(at, weights * np.exp(score))[::-1].cumsum()[::-1]
        ended = (np.bincount(at, weights * (self.event == code)) for code in (1, 0))
        return times, next(ended), next(ended), at_risk

    def _hazard(self, score: np.ndarray, until: Any) -> np.ndarray:
        """Breslow's cumulative hazard of a row with a score of 0."""
        times, events, _, at_risk = self._by_time(score)
        return np.r_[0, np.cumsum(events / at_risk)][np.searchsorted(times, until, "right")]

    def surviving(self, until: Any) -> np.ndarray:
        """Kaplan and Meier's share without the event."""
        times, events, _, at_risk = self._by_time()
        return np.r_[1, np.cumprod(1 - events / at_risk)][np.searchsorted(times, until, "right")]

    def loss(self, prediction: Prediction) -> float:
        """Cox's partial likelihood as the share of randomness unexplained: 1 for no skill."""
        score = np.asarray(prediction["score"])
        (_, events, _, at_risk), everyone = self._by_time(score), self._by_time()[3]
        gain = (self.row_weights() * self.event) @ score - events @ np.log(at_risk / everyone)
        return float(np.exp(-2 * gain / events.sum())) if events.any() else 1.0

    def headline_score(self, prediction: Prediction, whole: Self | None = None) -> float:
        """Harrell's C. A row censored at an event's own time has outlived it."""
        if not self.varies():
            return np.nan
        return concordance(
            self.event, self.values, np.asarray(prediction["score"]), self.row_weights()
        )

    def _is_spared(self) -> np.ndarray:
        """Known to be without the event by the horizon, where a trial's follow-up often ends."""
        return np.where(self.event == 1, self.values > self.horizon, self.values >= self.horizon)

    def _seen_through(self) -> np.ndarray:
        """How many rows each stands for. Those seen to the horizon stand in for the censored."""
        times, events, censored, at_risk = self._by_time()
        uncensored = np.r_[1, np.cumprod(1 - censored / np.maximum(at_risk - events, 1e-300))]
        place = np.searchsorted(times, np.minimum(self.values, self.horizon))
        return np.where(self._is_spared(), 1, self.event) / uncensored[place]

    def _reaches_horizon(self) -> bool:
        """A handful of rows must not stand in for many."""
        spared = self._seen_through()[self._is_spared()]
        return len(spared) >= FEWEST_SPARED or bool(len(spared) and spared.mean() <= 2)

    def _squared_errors(self, risk: Any) -> np.ndarray:
        return self._seen_through() * np.where(self._is_spared(), risk, 1 - risk) ** 2

    def other_scores(self, prediction: Prediction) -> dict[str, float]:
        """Brier's score at the horizon."""
        errors = self._squared_errors(prediction["risk"])
        return {"test_brier": self.average(errors)} if self._is_spared().any() else {}

    def in_words(self, about: About) -> str:
        weighted = "" if self.weights is None else "weighted "
        risk = f" The {weighted}risk by the horizon, {self.horizon:,g}, is {self.observed():.1%}."
        return (
            f"It is the time to {about['event']} = {about['event_label']}, which "
            f"{self.event.sum():,.0f} rows reached; the others are censored."
        ) + risk * self._reaches_horizon()

    @classmethod
    def predicted(cls, about: About) -> str:
        return f"Relative hazard of {about['event']} = {about['event_label']}"

    def observed(self) -> float:
        return float(1 - self.surviving(self.horizon))

    def _decisions(self) -> Decisions:
        return Decisions(~self._is_spared(), self.row_weights() * self._seen_through())

    def statistics(self, prediction: Prediction, about: About) -> list[Statistic]:
        score, risk = np.asarray(prediction["score"]), np.asarray(prediction["risk"])
        weights, decisions = self.row_weights(), self._decisions()
        agreeing, comparable = Pairs(self.event, self.values, score, weights).by_row()
        c = Statistic(
            "c", "C", of_pairs(weights, agreeing, comparable, self.event == 1), "points", True
        )
        observed, predicted = share(decisions.weights, decisions.is_event), ratio(weights, risk)
        intercept, slope = calibration_statistics(
            hazard_intercept(weights, risk, observed),
            cox_slope(weights, self.values, self.event, score),
        )
        if not self._reaches_horizon():
            return [c, slope]
        brier = ratio(weights, self._squared_errors(risk), 1, "positive")
        return [
            c,
            Statistic(BRIER.key, BRIER.label, brier),
            *means(f"risk by {self.horizon:,g}", observed, predicted, "percent"),
            observed_to_expected(observed, predicted),
            intercept,
            slope,
            *decisions.at(risk, about["threshold"]),
        ]

    def evidence(self, predictions: Mapping[str, Prediction], rows: int, about: About) -> Evidence:
        risks = {name: np.asarray(each["risk"]) for name, each in predictions.items()}
        first, grid = next(iter(risks)), np.linspace(0, np.quantile(self.values, 0.95), 60)
        thirds = zip(RISK_GROUPS, np.array_split(np.argsort(risks[first]), 3), strict=True)
        curves = {label: (grid, self.take(each).surviving(grid)) for label, each in thirds}
        caption = "Kaplan and Meier's curves, for thirds of the rows by their predicted risk."
        by_risk = Panel(
            f"By risk: {first}",
            about["target"],
            "Without the event",
            curves,
            caption,
            guide=None,
            floor=0.0,
        )
        by = f"{about['target']} = {self.horizon:,g}"
        if not self._reaches_horizon():
            gap = f"Too few rows were followed to the horizon, {by}, to check the risks by then."
            return Evidence([by_risk], gap=gap)
        lines = {name: self.calibration(risk, rows // 2) for name, risk in risks.items()}
        panels = [
            calibration_panel("risk", lines),
            self._decisions().decision_curve(risks),
            by_risk,
        ]
        alike = self.other_scores({"risk": self.observed()})["test_brier"]
        note = (
            f"All but C and the slope are about the event by {by}, and allow for censoring. One "
            f"risk for all rows has a Brier score of {alike:.3f}; lower is better."
        )
        return Evidence(panels, note=note)

    @classmethod
    def use_in_words(cls, about: About) -> str:
        return (
            f"The risk by {about['target']} = {about['horizon']:,g} is "
            f"1 − exp(−{about['hazard']:.6g} × exp(log_relative_hazard))."
        )

    @classmethod
    def from_equation(cls, eta: np.ndarray, mean: np.ndarray, about: About) -> Prediction:
        return {"score": eta, "relative": mean, "risk": -np.expm1(-about["hazard"] * mean)}

    @classmethod
    def answers(cls, prediction: Prediction, new: Any, about: About) -> Answers:
        return {"relative_hazard": prediction["relative"], "risk": prediction["risk"]}, (
            f"`risk` is the chance of {about['event']} = {about['event_label']} by "
            f"{about['target']} = {about['horizon']:g}; `relative_hazard` is 1 for an average row."
        )

    @classmethod
    def formulas(
        cls, means: list[Expression], exposure: Expression, about: About
    ) -> dict[str, Expression]:
        spared = exponential(call("*", -about["hazard"], means[0]))
        return {"relative_hazard": means[0], "risk": call("-", 1, spared)}
