"""The time to an event, which some rows were not followed long enough to see.

A response, and a `score`, is a log relative hazard. A prediction's `risk` is the probability of the
event by the horizon.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from bakeoff.outcomes.base import Interpreter, Metric, Outcome, Prediction
from bakeoff.outcomes.binary import BRIER
from bakeoff.srl.concordance import concordance

LEAST_HAZARD = 1e-2  # relative to all rows': a group with no events is not safe for ever


class RiskSets:
    """The distinct times of some rows, and who is at risk at each."""

    def __init__(self, times: np.ndarray, event: np.ndarray, weights: np.ndarray) -> None:
        self.event = event
        self.weights = weights
        self.times, self.place = np.unique(times, return_inverse=True)
        self.events = self.at_each_time(weights * event)

    def at_each_time(self, by_row: np.ndarray) -> np.ndarray:
        """For each time, the sum over the rows that end at it."""
        return np.bincount(self.place, by_row)

    def at_risk(self, by_row: np.ndarray) -> np.ndarray:
        """For each time, the sum over the rows that end at it or later."""
        return self.at_each_time(by_row)[::-1].cumsum()[::-1]

    def step(self, start: float, by_time: np.ndarray, until: Any) -> np.ndarray:
        """Evaluate a step function that takes each of its values from that time on."""
        return np.r_[start, by_time][np.searchsorted(self.times, until, "right")]

    # Under Efron's rule for ties, each event is a draw from the rows at risk, less a share of
    # those that have the event at the same time.

    @cached_property
    def draws(self) -> np.ndarray:
        """The place of each event's time, in order."""
        return np.sort(self.place[self.event == 1])

    @cached_property
    def tied(self) -> np.ndarray:
        """For each draw, how many events share its time."""
        return self.at_each_time(self.event)[self.draws]

    @cached_property
    def share_gone(self) -> np.ndarray:
        """For each draw, the share of the tied events that have left the risk set."""
        return (np.arange(len(self.draws)) - np.searchsorted(self.draws, self.draws)) / self.tied

    @cached_property
    def draw_weights(self) -> np.ndarray:
        """Tied events share their weights equally."""
        return self.events[self.draws] / self.tied

    def at_risk_in_draws(self, by_row: np.ndarray) -> np.ndarray:
        """For each draw, the sum over its risk set."""
        of_tied = self.at_each_time(by_row * self.event)[self.draws]
        return self.at_risk(by_row)[self.draws] - self.share_gone * of_tied

    def over_draws(self, by_draw: np.ndarray) -> np.ndarray:
        """For each time, the sum over its draws."""
        return np.bincount(self.draws, by_draw, len(self.times))


def _harrells_c(outcome: "Survival", prediction: Prediction) -> float:
    """A row that is censored at an event's own time has outlived it."""
    if not outcome.varies():
        return np.nan
    score = outcome.response(prediction)
    return concordance(outcome.event, outcome.values, score, outcome.row_weights())


def _brier(outcome: "Survival", prediction: Prediction) -> float:
    """The Brier score at the horizon, allowing for censoring."""
    if not outcome.is_event_free().any():
        return np.nan
    return outcome.average(outcome.squared_errors(prediction["risk"]))


C = Metric("test_c", "Test C", _harrells_c, bounds=(0, 1), chance=0.5)
BRIER_AT_HORIZON = replace(BRIER, function=_brier)


@dataclass(frozen=True, kw_only=True)
class Survival(Outcome):
    event: np.ndarray  # 1 where the event ended the time, and 0 where it is censored
    horizon: float

    task = "survival"
    label = "Survival"
    role = "Survival"
    position = 5
    bounds = (-300, 300)  # sums of a log hazard's exponential must stay finite
    tuned_by = "unexplained"
    headline = C
    metrics = (C, BRIER_AT_HORIZON)

    @classmethod
    def of(cls, y: Any) -> Self:
        """`y` has the columns time and event. The horizon is the median time."""
        if "event" not in y:
            raise ValueError("for survival, y needs the columns time and event.")
        time = y["time"].to_numpy(float)
        event = y["event"].to_numpy(float)
        if time.min() < 0 or not np.isin(event, [0, 1]).all():
            raise ValueError("in y, a time must be at least 0, and an event must be 0 or 1.")
        return cls(time, event=event, horizon=float(np.median(time)))

    def events(self) -> np.ndarray:
        return self.event

    def event_count(self) -> int:
        return int(self.event.sum())

    def varies(self) -> bool:
        return bool((self.values[self.event == 1] < self.values.max()).any())

    def for_estimator(self) -> tuple[Any, dict[str, Any]]:
        y = np.empty(len(self), [("event", bool), ("time", float)])
        y["event"] = self.event
        y["time"] = self.values
        return y, super().for_estimator()[1]

    def risk_sets(self) -> RiskSets:
        return RiskSets(self.values, self.event, self.row_weights())

    def as_means(self) -> tuple[np.ndarray, np.ndarray]:
        """Events over the number expected of an average row (LeBlanc and Crowley, 1992)."""
        sets = self.risk_sets()
        expected = np.cumsum(sets.events / sets.at_risk(sets.weights))[sets.place]
        return self.event / np.maximum(expected, 1e-300), expected * sets.weights

    def from_means(self, means: np.ndarray) -> np.ndarray:
        return np.log(np.maximum(means, LEAST_HAZARD))

    def baseline(self) -> float:
        return 0.0

    def hazard_by_horizon(self, score: np.ndarray) -> float:
        """The cumulative hazard of a row with a score of 0, given these rows' scores.

        Ties follow Efron's rule, as in fitting. Breslow's gives too low a risk when many are tied.
        """
        sets = self.risk_sets()
        jumps = sets.draw_weights / sets.at_risk_in_draws(sets.weights * np.exp(score))
        return float(sets.step(0, sets.over_draws(jumps).cumsum(), self.horizon))

    def interpreter(self, out_of_fold: np.ndarray, are_decisions: bool = False) -> Interpreter:
        known = np.flatnonzero(~np.isnan(out_of_fold))
        hazard = self.take(known).hazard_by_horizon(out_of_fold[known])
        return lambda score: {"score": score, "risk": -np.expm1(-hazard * np.exp(score))}

    def kaplan_meier(self, until: Any) -> np.ndarray:
        """The share of rows without the event by some times."""
        sets = self.risk_sets()
        return sets.step(1, np.cumprod(1 - sets.events / sets.at_risk(sets.weights)), until)

    def loss(self, prediction: Prediction) -> float:
        """Cox's partial likelihood as the share of randomness unexplained: 1 for no skill."""
        sets = self.risk_sets()
        if not sets.events.any():
            return 1.0
        score = self.response(prediction)
        relative = sets.at_risk(sets.weights * np.exp(score)) / sets.at_risk(sets.weights)
        gain = (sets.weights * self.event) @ score - sets.events @ np.log(relative)
        return float(np.exp(-2 * gain / sets.events.sum()))

    def is_event_free(self) -> np.ndarray:
        """Which rows are known to be without the event by the horizon, where a trial often ends."""
        return np.where(self.event == 1, self.values > self.horizon, self.values >= self.horizon)

    def censoring_weights(self) -> np.ndarray:
        """The inverse probability of staying uncensored; 0 if censored before the horizon."""
        sets = self.risk_sets()
        censored = sets.at_each_time(sets.weights * (1 - self.event))
        remaining = np.maximum(sets.at_risk(sets.weights) - sets.events, 1e-300)
        uncensored = np.r_[1, np.cumprod(1 - censored / remaining)]
        place = np.searchsorted(sets.times, np.minimum(self.values, self.horizon))
        return np.where(self.is_event_free(), 1, self.event) / uncensored[place]

    def squared_errors(self, risk: Any) -> np.ndarray:
        """Each row's part in the Brier score at the horizon."""
        return self.censoring_weights() * np.where(self.is_event_free(), risk, 1 - risk) ** 2
