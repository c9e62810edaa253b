"""Harrell's C, with each pair weighted by the product of its rows' weights."""

import numpy as np


def _weight_below(
    ranks: np.ndarray, weights: np.ndarray, ends: np.ndarray, limits: np.ndarray
) -> np.ndarray:
    """For each end and limit, the weight of the rows before that end with a rank under that limit.

    The rows before an end are blocks whose lengths are the powers of two in it.
    """
    n = len(ranks)
    totals = np.zeros(len(ends))
    for level in range(n.bit_length()):
        keys = (np.arange(n) >> level) * (n + 1) + ranks
        order = np.argsort(keys)
        running = np.append(0, np.cumsum(weights[order]))
        block = (ends >> level) & ~1
        stops = np.searchsorted(keys[order], block * (n + 1) + limits)
        totals += (running[stops] - running[block << level]) * ((ends >> level) & 1)
    return totals


def _against_earlier(
    ranks: np.ndarray, weights: np.ndarray, ends: np.ndarray, limits: np.ndarray
) -> np.ndarray:
    """The weight of the rows before each end with a lower rank, ties as a half; and of them all."""
    lower = _weight_below(ranks, weights, ends, limits)
    no_higher = _weight_below(ranks, weights, ends, limits + 1)
    return np.array([(lower + no_higher) / 2, np.append(0, np.cumsum(weights))[ends]])


class Pairs:
    """The pairs of an event and a row that outlived it. They agree if the event's risk is higher.

    `as_event` and `as_survivor` give the weight of a row's partners that agree, and of all of them.
    """

    def __init__(
        self, events: np.ndarray, times: np.ndarray, risks: np.ndarray, weights: np.ndarray
    ) -> None:
        self.order = np.lexsort((events, -times))
        times = times[self.order]
        self.weights = weights[self.order]
        self.failed = np.flatnonzero(events[self.order])
        self.ranks = np.unique(risks[self.order], return_inverse=True)[1]
        # An event is outlived by the rows before the first event of its time.
        self.ends = self.failed[np.searchsorted(-times[self.failed], -times[self.failed])]

    def as_event(self) -> np.ndarray:
        return _against_earlier(self.ranks, self.weights, self.ends, self.ranks[self.failed])

    def as_survivor(self) -> np.ndarray:
        n = len(self.ranks)
        falling = self.ranks.max() - self.ranks
        of_events = np.bincount(self.failed, self.weights[self.failed], n)
        starts = np.append(self.failed, n)[np.searchsorted(self.ends, np.arange(n), "right")]
        return _against_earlier(falling[::-1], of_events[::-1], n - starts, falling)

    def by_row(self) -> np.ndarray:
        """Both, in the order in which the rows were given."""
        both = self.as_survivor()
        both[:, self.failed] += self.as_event()
        return both[:, np.argsort(self.order)]


def concordance(
    events: np.ndarray, times: np.ndarray, risks: np.ndarray, weights: np.ndarray
) -> float:
    """The share of the comparable pairs in which the earlier event has the higher risk."""
    pairs = Pairs(events, times, risks, weights)
    agreeing, comparable = pairs.as_event() @ pairs.weights[pairs.failed]
    if comparable == 0:
        raise ValueError("Harrell's C needs an event that another row outlived.")
    return float(agreeing / comparable)
