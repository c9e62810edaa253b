"""A survival model's cumulative baseline hazard, as a table that holds no one row's time."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from bakeoff.srl.terms.rounding import SHARED_BY, round_quantiles

FEWEST_EVENTS = 3  # from one round time to the next
MOST_ROUND_TIMES = 300


@dataclass(frozen=True, eq=False)
class Baseline:
    """The cumulative hazard of a row whose linear predictor is 0.

    The estimate is a step function, and the table is exact at each of its times. A time that
    several rows share is there twice, for the foot and the top of its jump. The few other events
    between two of its times are spread evenly.
    """

    times: np.ndarray
    cumulative_hazards: np.ndarray

    @classmethod
    def of(
        cls,
        step_function: Callable[[np.ndarray], np.ndarray],
        events: np.ndarray,
        times: np.ndarray,
        horizons: np.ndarray,
    ) -> Self:
        """The table of a step function that jumps at the times of the events."""
        distinct, counts = np.unique(times, return_counts=True)
        event_times = np.unique(times[events > 0])
        shared = np.intersect1d(event_times, distinct[counts >= SHARED_BY])
        private = distinct[counts < SHARED_BY]
        ends = round_quantiles(times, np.array([0, 1])) if len(distinct) > 1 else distinct
        between = _round_times(np.setdiff1d(event_times, shared), private)
        tops = np.unique(np.concatenate([ends, shared, between, horizons]))
        tops = tops[tops <= ends[-1]]
        feet = np.nextafter(shared, -np.inf)
        order = np.argsort(np.append(feet, tops), kind="stable")
        return cls(np.append(shared, tops)[order], step_function(np.append(feet, tops)[order]))

    def as_frame(self) -> pd.DataFrame:
        return pd.DataFrame({"time": self.times, "cumulative_hazard": self.cumulative_hazards})

    def at(self, horizon: float) -> float:
        """The cumulative hazard up to and including a time. It is level past the last one."""
        passed = int(np.searchsorted(self.times, horizon, "right"))
        if passed == 0:
            return 0.0
        around = slice(passed - 1, passed + 1)
        return float(np.interp(horizon, self.times[around], self.cumulative_hazards[around]))


def _round_times(event_times: np.ndarray, private: np.ndarray) -> np.ndarray:
    """Round numbers around some rising times and among them, none of which is a `private` time."""
    if len(event_times) < 2:
        return np.empty(0)
    last = len(event_times) - 1
    step = max(FEWEST_EVENTS, len(event_times) // MOST_ROUND_TIMES)
    places = np.append(np.arange(0, last, step), last)
    near = event_times[places]
    span = event_times[np.minimum(places + 1, last)] - event_times[np.maximum(places - 1, 0)]
    unit = 10.0 ** np.floor(np.log10(span))
    steps = np.round(near / unit)
    steps[0] = np.floor(near[0] / unit[0])
    steps[-1] = np.ceil(near[-1] / unit[-1])
    nudge = np.where(places == 0, -unit, unit) / 2
    exact = _tidy(steps * unit)
    rounded = np.where(np.isin(exact, private), _tidy(exact + nudge), exact)
    return rounded[(rounded >= 0) & ~np.isin(rounded, private)]


def _tidy(numbers: np.ndarray) -> np.ndarray:
    """0.3 for 0.30000000000000004."""
    return np.array([float(f"{number:.15g}") for number in numbers.tolist()])
