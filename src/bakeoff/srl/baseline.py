"""A survival model's cumulative baseline hazard, as a table that holds no one row's time."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from bakeoff.srl.terms.rounding import SHARED_BY, round_quantiles, tidy

FEWEST_EVENTS = 3  # from one round time to the next
MOST_ROUND_TIMES = 300
LARGE_JUMP = 0.02  # of the events' weight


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
        weights: np.ndarray,
        horizons: np.ndarray,
    ) -> Self:
        """The table of a step function that jumps at the times of the events."""
        distinct, position, counts = np.unique(times, return_inverse=True, return_counts=True)
        event_weights = np.bincount(position, events * weights)
        is_shared = (counts >= SHARED_BY) | _stands_for_many(distinct, event_weights, weights.min())
        has_event = event_weights > 0
        jumps = distinct[has_event & is_shared]
        between = _round_times(distinct[has_event & ~is_shared], private=distinct[~is_shared])
        [last] = round_quantiles(times, np.ones(1)) if len(distinct) > 1 else distinct
        tops = np.unique(np.concatenate([[0, last], jumps, between, horizons]))
        tops = tops[tops <= last]
        asked = np.append(np.nextafter(jumps, -np.inf), tops)
        order = np.argsort(asked, kind="stable")
        return cls(np.append(jumps, tops)[order], step_function(asked[order]))

    def as_frame(self) -> pd.DataFrame:
        return pd.DataFrame({"time": self.times, "cumulative_hazard": self.cumulative_hazards})

    def at(self, horizon: float) -> float:
        """The cumulative hazard up to and including a time. It is level past the last one."""
        passed = int(np.searchsorted(self.times, horizon, "right"))
        if passed == 0:
            return 0.0
        around = slice(passed - 1, passed + 1)
        return float(np.interp(horizon, self.times[around], self.cumulative_hazards[around]))


def _stands_for_many(times: np.ndarray, event_weights: np.ndarray, lightest: float) -> np.ndarray:
    """Whether each time is round and its events weigh much, as in a row of a table of counts."""
    least = max(SHARED_BY * lightest, LARGE_JUMP * event_weights.sum())
    is_heavy = event_weights >= least
    is_heavy[is_heavy] = [float(f"{time:.4g}") == time for time in times[is_heavy]]
    return is_heavy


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
    exact = tidy(steps * unit)
    rounded = np.where(np.isin(exact, private), tidy(exact + nudge), exact)
    return rounded[(rounded >= 0) & ~np.isin(rounded, private)]
