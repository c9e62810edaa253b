"""The time to an event, which some rows were not watched long enough to see.

A response, and a `score`, is a log relative hazard. A prediction's `risk` is the chance of the
event by the horizon.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from bakeoff.outcomes.base import About, Interpreter, Metric, Outcome, Prediction
from bakeoff.outcomes.binary import BRIER
from bakeoff.outcomes.evidence import Evidence, Listing, Panel, bins

LEAST_HAZARD = 1e-2  # relative to all rows': a group with no events is not safe for ever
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
        return self.event / np.maximum(expected, 1e-300), expected * self._weights()

    def from_means(self, means: np.ndarray) -> np.ndarray:
        return np.log(np.maximum(means, LEAST_HAZARD))

    def baseline(self) -> float:
        return 0.0

    def interpreter(self, out_of_fold: np.ndarray, are_decisions: bool = False) -> Interpreter:
        known = np.flatnonzero(~np.isnan(out_of_fold))
        hazard = self.take(known)._hazard(out_of_fold[known], self.horizon)
        return lambda score: {"score": score, "risk": -np.expm1(-hazard * np.exp(score))}

    def _weights(self) -> np.ndarray:
        return np.ones(len(self)) if self.weights is None else self.weights

    def _by_time(self, score: Any = 0.0) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Each distinct time, with the weight of its events, its censored rows and all at risk."""
        (times, at), weights = np.unique(self.values, return_inverse=True), self._weights()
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
        gain = (self._weights() * self.event) @ score - events @ np.log(at_risk / everyone)
        return float(np.exp(-2 * gain / events.sum())) if events.any() else 1.0

    def headline_score(self, prediction: Prediction, whole: Self | None = None) -> float:
        """Harrell's C. A row censored at an event's own time has outlived it."""
        from bakeoff.srl.survival import concordance

        if not self.varies():
            return np.nan
        return concordance(
            self.event, self.values, np.asarray(prediction["score"]), self._weights()
        )

    def other_scores(self, prediction: Prediction) -> dict[str, float]:
        """Brier's score at the horizon. Rows seen through stand in for those censored before it."""
        times, events, censored, at_risk = self._by_time()
        uncensored = np.r_[1, np.cumprod(1 - censored / np.maximum(at_risk - events, 1e-300))]
        is_past = self.values > self.horizon
        at_horizon = np.searchsorted(times, self.horizon, "right")
        place = np.where(is_past, at_horizon, np.searchsorted(times, self.values))
        errors = np.where(is_past, prediction["risk"], self.event * (1 - prediction["risk"])) ** 2
        return {"test_brier": self.average(errors / uncensored[place])} if is_past.any() else {}

    def in_words(self, about: About) -> str:
        weighted = "" if self.weights is None else "weighted "
        return (
            f"It is the time to {about['event']} = {about['event_label']}, which "
            f"{self.event.sum():,.0f} rows reached; the others are censored. The {weighted}risk by "
            f"the horizon, {self.horizon:,g}, is {1 - self.surviving(self.horizon):.1%}."
        )

    @classmethod
    def predicted(cls, about: About) -> str:
        return f"Relative hazard of {about['event']} = {about['event_label']}"

    def evidence(self, predictions: Mapping[str, Prediction], rows: int, about: About) -> Evidence:
        risks = {name: np.asarray(each["risk"]) for name, each in predictions.items()}
        lines = {}
        for name, risk in risks.items():
            groups = [(self.take(each), risk[each]) for each in bins(risk, rows // 2)]
            points = [(g.average(own), 1 - g.surviving(self.horizon)) for g, own in groups]
            predicted, observed = np.array(points).T
            lines[name] = predicted, observed
        first, grid = next(iter(risks)), np.linspace(0, np.quantile(self.values, 0.95), 60)
        thirds = zip(RISK_GROUPS, np.array_split(np.argsort(risks[first]), 3), strict=True)
        curves = {label: (grid, self.take(each).surviving(grid)) for label, each in thirds}
        risks["the same risk for all"] = np.full(len(self), 1 - self.surviving(self.horizon))
        scores = {name: self.other_scores({"risk": risk}) for name, risk in risks.items()}
        table = [[name, f"{each['test_brier']:.3f}"] for name, each in scores.items() if each]
        by = f"by {self.horizon:,g}"
        note = "The mean squared error of the risk, allowing for censoring. Lower is better."
        return Evidence(
            "Using the risks",
            [
                Panel(f"Calibration {by}", "Predicted risk", "Observed risk", lines, "points"),
                Panel(
                    f"By risk: {first}", about["target"], "Without the event", curves, guide=None
                ),
            ],
            "Observed risks and the curves are Kaplan and Meier's. The dashed line is perfect "
            "calibration.",
            [Listing(f"Risk {by} on test rows", [["Model", "Brier score"], *table], note)],
        )

    @classmethod
    def answers(cls, model: Any, new: Any, about: About) -> tuple[dict[str, np.ndarray], str]:
        risk = model.predict_risk(new, about["horizon"])
        return {"relative_hazard": np.exp(model.predict(new)), "risk": risk}, (
            f"`risk` is the chance of {about['event']} = {about['event_label']} by "
            f"{about['target']} = {about['horizon']:g}; `relative_hazard` is 1 for an average row."
        )
