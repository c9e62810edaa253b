"""Cox's partial likelihood for right-censored times, in linear time once the rows are sorted.

Each event is a draw from its risk set: the rows whose time is no earlier. By Efron's rule, the
l-th of d tied events (from 0) is drawn from a set that has lost l/d of each of them.
"""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from bakeoff.srl.solver.families import LARGEST_EXPONENT, JointFamily, Poisson
from bakeoff.srl.solver.kernels import compiled


class Draws(NamedTuple):
    order: np.ndarray  # the rows, the latest first, and the censored before the events of a time
    starts: np.ndarray  # for each event, where in `order` the events of its time start
    stops: np.ndarray
    lost: np.ndarray  # the share of them that its risk set has lost


@compiled
def _sum_over_sets(
    order: np.ndarray,
    starts: np.ndarray,
    stops: np.ndarray,
    lost: np.ndarray,
    values: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Each line of `values` (by row), summed over each event's risk set."""
    running = np.empty(len(order) + 1)
    for line in range(len(values)):
        total = 0.0
        running[0] = total
        for at in range(len(order)):
            total += values[line, order[at]]
            running[at + 1] = total
        for j in range(len(lost)):
            sums[line, j] = lost[j] * running[starts[j]] + (1 - lost[j]) * running[stops[j]]


@compiled
def _sum_over_events(
    order: np.ndarray,
    starts: np.ndarray,
    stops: np.ndarray,
    lost: np.ndarray,
    values: np.ndarray,
    sums: np.ndarray,
) -> None:
    """The transpose: each line of `values` (by event), summed over the sets that a row is in."""
    jumps = np.empty(len(order) + 1)
    for line in range(len(values)):
        for at in range(len(jumps)):
            jumps[at] = 0.0
        for j in range(len(lost)):
            jumps[starts[j]] += lost[j] * values[line, j]
            jumps[stops[j]] += (1 - lost[j]) * values[line, j]
        total = 0.0
        for at in range(len(order), 0, -1):
            total += jumps[at]
            sums[line, order[at - 1]] = total


class Risks(NamedTuple):
    """What follows from a linear predictor. Each array has one line."""

    shifted: np.ndarray  # the linear predictor less its highest value
    of_rows: np.ndarray  # each row's weight times its relative hazard
    of_sets: np.ndarray  # the same, summed over each event's risk set
    expected: np.ndarray  # each row's expected number of events


class Cox(JointFamily):
    """`y` is 1 for an event, and 0 for a censored row. A prediction is a log relative hazard.

    Ties follow Efron's rule, as in R's coxph, or else Breslow's, by which no set loses anything.
    """

    link = "hazard"
    variance = staticmethod(Poisson.variance)

    def __init__(
        self,
        y: np.ndarray,
        times: np.ndarray,
        weights: np.ndarray | None = None,
        efron: bool = True,
    ) -> None:
        super().__init__(y, weights)
        self.times = times
        self.efron = efron
        order = np.lexsort((y, -times))
        places = np.flatnonzero(y[order])
        self._events = order[places]
        _, first, tie, count = np.unique(
            -times[self._events], return_index=True, return_inverse=True, return_counts=True
        )
        starts = places[first][tie]
        tied = count[tie]
        lost = (places - starts) / tied if efron else np.zeros(len(places))
        self._draws = Draws(order, starts, starts + tied, lost)
        self._observed = self.weights * y
        # Tied events share their weights equally.
        totals = np.bincount(tie, self.weights[self._events])[tie]
        self._draw_weights = totals / tied
        self._least_sets = totals * (1 - self._draws.lost)

    def take(self, rows: np.ndarray, weights: np.ndarray | None = None) -> Self:
        weights = self.weights[rows] if weights is None else weights
        return type(self)(self.y[rows], self.times[rows], weights, self.efron)

    def _over_sets(self, values: np.ndarray) -> np.ndarray:
        sums = np.empty((len(values), len(self._events)))
        _sum_over_sets(*self._draws, values, sums)
        return sums

    def _over_events(self, values: np.ndarray) -> np.ndarray:
        sums = np.empty((len(values), len(self)))
        _sum_over_events(*self._draws, values, sums)
        return sums

    def _risks(self, eta: np.ndarray) -> Risks:
        shifted = np.maximum(eta.reshape(1, -1) - eta.max(), -LARGEST_EXPONENT)
        risks = self.weights * np.exp(shifted)
        sets = self._over_sets(risks)
        return Risks(shifted, risks, sets, risks * self._over_events(self._draw_weights / sets))

    def constant(self) -> float:
        return 0.0

    def average(self) -> np.ndarray:
        return np.zeros(1)

    def prediction(self, eta: np.ndarray) -> np.ndarray:
        return eta

    def varies(self) -> bool:
        return bool(self.y.any() and (np.ptp(self.times) or np.ptp(self.y)))

    def curvature(self, prediction: np.ndarray) -> np.ndarray:
        """The expected events, which bound the Hessian from above."""
        return self._risks(prediction).expected[0]

    def residual(self, prediction: np.ndarray) -> np.ndarray:
        return self._observed - self.curvature(prediction)

    def evaluate(self, eta: np.ndarray) -> tuple[float, np.ndarray]:
        shifted, _, sets, expected = self._risks(eta)
        loss = self._draw_weights @ np.log(sets[0] / self._least_sets) - self._observed @ shifted[0]
        return loss, (self._observed - expected).reshape(eta.shape)

    def metric(self, eta: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        _, risks, sets, expected = self._risks(eta)
        scale = self._draw_weights / sets**2

        def times_hessian(terms: np.ndarray) -> np.ndarray:
            shared = self._over_events(scale * self._over_sets(terms * risks))
            return terms * expected - risks * shared

        return times_hessian

    @cached_property
    def _null(self) -> tuple[np.ndarray, float]:
        """The risk sets with no terms, and the mean deviance."""
        nothing = np.zeros(len(self))
        return self._risks(nothing).of_sets, 2 * self.evaluate(nothing)[0] / self.weights.sum()

    def deviance(self, prediction: np.ndarray) -> np.ndarray:
        """The null model's mean, plus each row's part in the difference from it.

        Otherwise the sizes of the risk sets, which no model changes, would swell a standard error.
        """
        null_sets, null_deviance = self._null
        etas = np.broadcast_to(prediction, (*prediction.shape[:-1], len(self)))
        deviances = np.empty(etas.shape)
        for at in np.ndindex(etas.shape[:-1]):
            shifted, _, sets, expected = self._risks(etas[at])
            part = expected[0] - self._observed * (1 + shifted[0])
            part[self._events] += self._draw_weights * np.log(sets / null_sets)[0]
            deviances[at] = null_deviance + 2 * part / self.weights
        return deviances

    def cumulative_hazard(self, eta: np.ndarray, times: np.ndarray) -> np.ndarray:
        """The hazard up to and including each time, for a row whose linear predictor is 0."""
        jumps = self._draw_weights / self._risks(eta).of_sets[0] * self.mean(-eta.max())
        passed = np.searchsorted(self.times[self._events][::-1], times, "right")
        return np.append(0, np.cumsum(jumps[::-1]))[passed]
