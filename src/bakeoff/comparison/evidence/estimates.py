"""A statistic of scored rows, with each row's influence on it.

The influences give a sandwich standard error, which allows for weights and for rows of one subject.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel
from scipy.special import stdtrit

LEVEL = 0.95
# Near an AUC of 1 the influences vanish, as if a subject were worth any number of trials.
MOST_TRIALS_A_SUBJECT = 4
JACKKNIFE_GROUPS = 20
# What keeps an interval within the statistic's range: nothing, logarithms, Wilson's rule for a
# share of rows or of pairs, or the logarithm of what is left unexplained.
Range = Literal["any", "positive", "share", "pairs", "explained"]


def t_quantile(upper_tail: float, df: float) -> float:
    """Student's t. `scipy.stats` is slow to load, and `bakeoff.load` imports this module."""
    return -float(stdtrit(df, upper_tail))


class Measured(BaseModel):
    """A statistic as JSON keeps it; None where the rows do not define it."""

    value: float | None = None
    interval: tuple[float, float] | None = None
    se: float | None = None


@dataclass(frozen=True)
class Estimate:
    value: float  # NaN if these rows do not define it
    influence: np.ndarray  # by row
    range: Range = "any"
    support: np.ndarray | None = None  # a mask of the rows that it mostly rests on, if not all

    @classmethod
    def undefined(cls, rows: int) -> "Estimate":
        return cls(np.nan, np.zeros(rows))

    def se(self, subjects: np.ndarray) -> float:
        """The standard error. `subjects` numbers each row's subject, from 0 and without gaps."""
        totals = np.bincount(subjects, self.influence)
        count = len(totals)
        return float(np.sqrt(totals @ totals * count / (count - 1))) if count > 1 else np.nan

    def interval(self, subjects: np.ndarray) -> tuple[float, float]:
        """The interval; NaN if it rests on one subject, who cannot show how much subjects vary."""
        supporting = int(np.count_nonzero(np.bincount(subjects, self.support)))
        # The variance of a share of rows follows from its value; any other must be estimated.
        df = subjects.max() if self.range == "share" else supporting - 1
        t = t_quantile((1 - LEVEL) / 2, df)
        se = self.se(subjects)
        reach = t * se * np.array([-1, 1])
        if self.range == "any":
            ends = self.value + reach
        elif self.range == "positive":
            ends = _on_log_scale(self.value, reach)
        elif self.range == "explained":
            ends = 1 - _on_log_scale(1 - self.value, -reach)
        else:
            is_inside = se > 1e-12 and 0 < self.value < 1
            trials = self.value * (1 - self.value) / se**2 if is_inside else max(supporting, 1)
            most = MOST_TRIALS_A_SUBJECT * min(subjects.max() + 1, 2 * (df + 1))
            ends = _wilson(self.value, min(trials, most), t)
        return float(ends[0]), float(ends[1])

    def measured(self, subjects: np.ndarray) -> Measured:
        if not np.isfinite(self.value):
            return Measured()
        interval = self.interval(subjects)
        if not np.isfinite(interval).all():
            return Measured(value=self.value)
        return Measured(value=self.value, interval=interval, se=self.se(subjects))

    def over(self, other: "Estimate") -> "Estimate":
        """The ratio of the two."""
        if not other.value > 0:
            return self.undefined(len(self.influence))
        value = self.value / other.value
        return Estimate(value, (self.influence - value * other.influence) / other.value, "positive")

    def root(self) -> "Estimate":
        """The square root."""
        root = self.value**0.5
        return Estimate(root, self.influence / (2 * root or 1), "positive")

    def explained(self, baseline: "Estimate") -> "Estimate":
        """The share of the baseline's loss that this loss is lower by."""
        left = self.over(baseline)
        return Estimate(1 - left.value, -left.influence, "explained")


Estimates = dict[str, Estimate]  # by the statistic's name
Measures = dict[str, Measured]


def _on_log_scale(value: float, reach: np.ndarray) -> np.ndarray:
    return value * np.exp(reach / value) if value > 0 else np.full(2, np.nan)


def _wilson(value: float, trials: float, t: float) -> np.ndarray:
    """Wilson's interval of a share. The number of trials need not be whole."""
    centre = value + t**2 / trials / 2
    reach = t * np.sqrt(max(value * (1 - value), 0) / trials + (t / trials / 2) ** 2)
    return np.clip(np.array([centre - reach, centre + reach]) / (1 + t**2 / trials), 0, 1)


def ratio(weights: np.ndarray, above: Any, below: Any = 1.0, range: Range = "any") -> Estimate:
    """A weighted mean, or the ratio of two."""
    total = np.sum(weights * below)
    if not total > 0:
        return Estimate.undefined(len(weights))
    value = float(np.sum(weights * above) / total)
    return Estimate(value, weights * (above - value * below) / total, range, weights * below > 0)


def share(weights: np.ndarray, rows: np.ndarray, among: Any = True) -> Estimate:
    """The weighted share of some rows, among all or among others."""
    return ratio(weights, 1.0 * (rows & among), 1.0 * among, "share")


def rarer(is_event: np.ndarray) -> np.ndarray:
    """The rows of the rarer of two classes."""
    return min(is_event, ~is_event, key=np.count_nonzero)


def of_pairs(weights: np.ndarray, agreeing: Any, comparable: Any, support: np.ndarray) -> Estimate:
    """The share of pairs that agree, from the weight of each row's partners."""
    found = ratio(weights, agreeing, comparable, "pairs")
    return replace(found, influence=2 * found.influence, support=support)  # a pair has two rows


def delong(weights: np.ndarray, is_event: np.ndarray, score: np.ndarray) -> Estimate:
    """The AUC, with DeLong's influences."""
    ranks = np.unique(score, return_inverse=True)[1]
    events = np.bincount(ranks, weights * is_event)
    others = np.bincount(ranks, weights * ~is_event)
    others_below = others.cumsum() - others / 2
    events_above = events.sum() - events.cumsum() + events / 2
    agreeing = np.where(is_event, others_below[ranks], events_above[ranks])
    comparable = np.where(is_event, others.sum(), events.sum())
    return of_pairs(weights, agreeing, comparable, rarer(is_event))


def jackknife(statistic: Callable[[np.ndarray], float], subjects: np.ndarray) -> Estimate:
    """Any statistic of a mask of rows. One row of each group of subjects carries its influence."""
    groups = subjects % JACKKNIFE_GROUPS
    numbers, first_rows = np.unique(groups, return_index=True)
    influence = np.zeros(len(subjects))
    if len(numbers) > 1:
        without = np.array([statistic(groups != number) for number in numbers])
        influence[first_rows] = (without.mean() - without) * np.sqrt(1 - 1 / len(numbers))
    value = statistic(np.ones(len(subjects), dtype=bool))
    return Estimate(value, influence, support=np.isin(np.arange(len(subjects)), first_rows))
