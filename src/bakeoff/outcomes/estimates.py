"""A statistic of scored rows, with each row's influence on it.

The influences give a sandwich standard error, which allows for weights and for rows of one subject.
"""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

LEVEL = 0.95
# Near an AUC of 1 the influences vanish, as if a subject were worth any number of coin tosses.
MOST_TOSSES = 4
# What keeps an interval within the statistic's range: nothing, logarithms, Wilson's rule for a
# share of rows or of pairs, or the logarithm of what is left unexplained.
Range = Literal["any", "positive", "share", "pairs", "explained"]


def t_quantile(upper_tail: float, df: float) -> float:
    from scipy.special import stdtrit  # scipy.stats takes five times as long to load

    return -float(stdtrit(df, upper_tail))


@dataclass(frozen=True)
class Estimate:
    value: float  # NaN if these rows do not define it
    influence: np.ndarray  # by row
    range: Range = "any"
    support: np.ndarray | None = None  # the rows that it mostly rests on, if not all

    @classmethod
    def undefined(cls, rows: int) -> "Estimate":
        return cls(np.nan, np.zeros(rows))

    def se(self, subjects: np.ndarray) -> float:
        """`subjects` numbers each row's subject, from 0 and without gaps."""
        totals = np.bincount(subjects, self.influence)
        count = len(totals)
        return float(np.sqrt(totals @ totals * count / (count - 1))) if count > 1 else np.nan

    def interval(self, subjects: np.ndarray) -> tuple[float, float]:
        """NaN if it rests on one subject, who cannot show how much subjects vary."""
        own = len(np.unique(subjects if self.support is None else subjects[self.support]))
        # The variance of a share of rows follows from its value; any other is learned from `own`.
        freedom = subjects.max() if self.range == "share" else own - 1
        t, se = t_quantile((1 - LEVEL) / 2, freedom), self.se(subjects)
        value, signs = self.value, np.array([-1, 1])
        if self.range in ("share", "pairs"):
            is_inside = se > 1e-12 and 0 < value < 1
            n = value * (1 - value) / se**2 if is_inside else max(own, 1)
            n = min(n, MOST_TOSSES * min(subjects.max() + 1, 2 * (freedom + 1)))
            reach = t * np.sqrt(max(value * (1 - value), 0) / n + (t / n / 2) ** 2)
            ends = np.clip((value + t**2 / n / 2 + signs * reach) / (1 + t**2 / n), 0, 1)
        elif self.range == "any":
            ends = value + signs * t * se
        else:
            size = value if self.range == "positive" else 1 - value
            ends = size * np.exp(signs * t * se / size if size > 0 else signs * np.nan)
            ends = ends if self.range == "positive" else 1 - ends[::-1]
        return float(ends[0]), float(ends[1])

    def over(self, other: "Estimate") -> "Estimate":
        if not other.value > 0:
            return self.undefined(len(self.influence))
        ratio = self.value / other.value
        return Estimate(ratio, (self.influence - ratio * other.influence) / other.value, "positive")

    def root(self) -> "Estimate":
        root = self.value**0.5
        return Estimate(root, self.influence / (2 * root or 1), "positive")

    def explained(self, of: "Estimate") -> "Estimate":
        """The share of the loss `of` that this one is lower by."""
        left = self.over(of)
        return Estimate(1 - left.value, -left.influence, "explained")


def ratio(weights: np.ndarray, above: Any, below: Any = 1.0, range: Range = "any") -> Estimate:
    """A weighted mean, or the ratio of two."""
    total = np.sum(weights * below)
    if not total > 0:
        return Estimate.undefined(len(weights))
    value = float(np.sum(weights * above) / total)
    return Estimate(value, weights * (above - value * below) / total, range, weights * below > 0)


def share(weights: np.ndarray, rows: np.ndarray, among: Any = True) -> Estimate:
    return ratio(weights, 1.0 * (rows & among), 1.0 * among, "share")


def rarer(is_event: np.ndarray) -> np.ndarray:
    return min(is_event, ~is_event, key=np.count_nonzero)


def of_pairs(weights: np.ndarray, agreeing: Any, comparable: Any, support: np.ndarray) -> Estimate:
    """The share of pairs that agree, from the weight of each row's partners."""
    found = ratio(weights, agreeing, comparable, "pairs")
    return replace(found, influence=2 * found.influence, support=support)  # a pair has two rows


def auc(weights: np.ndarray, is_event: np.ndarray, score: np.ndarray) -> Estimate:
    """Its influences are DeLong's."""
    ranks = np.unique(score, return_inverse=True)[1]
    others, events = (np.bincount(ranks, weights * rows) for rows in (~is_event, is_event))
    lower, higher = others.cumsum() - others / 2, events.sum() - events.cumsum() + events / 2
    agreeing = np.where(is_event, lower[ranks], higher[ranks])
    comparable = np.where(is_event, others.sum(), events.sum())
    return of_pairs(weights, agreeing, comparable, rarer(is_event))
