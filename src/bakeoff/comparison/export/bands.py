"""What a scorecard looks a row up by: a column or a quantity, cut into bands that cover it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

from bakeoff.srl.terms.columns import Encoded, Factor
from bakeoff.srl.terms.expressions import (
    Call,
    Expression,
    Label,
    Node,
    Switch,
    call,
    evaluate,
    nodes,
)
from bakeoff.srl.terms.pieces.levels import positions_of
from bakeoff.srl.terms.rounding import round_quantiles

Cut = tuple[float, bool]  # an edge, and whether it belongs to the band below it
# Of each comparison, the cuts that keep its jump.
SIDES = {">": [True], "<=": [True], ">=": [False], "<": [False]}
SIDES |= {"==": [False, True], "!=": [False, True]}
NEGLIGIBLE = 0.1  # the mean squared error, in points, that a further band must save


@dataclass(frozen=True)
class Ranges:
    """The bands of a number. The first and the last have no end."""

    value: Node
    cuts: list[Cut]  # rising

    @classmethod
    def of(cls, value: Node, parts: Iterable[Expression], table: Encoded, count: int) -> Self:
        """Cut at about `count` round quantiles, and wherever one of an equation's `parts` jumps."""
        values = evaluate(value, table)
        shares = np.r_[0.002, np.arange(1, count) / count, 0.998]
        edges = np.array(round_quantiles(values, shares) if np.ptp(values) else values[:1])
        if not np.mod(values, 1).any():
            edges = np.floor(edges)
        cuts = {(edge, True) for edge in edges.tolist()}
        for part in parts:
            match part:
                case Call(test, (left, float(edge))) if test in SIDES and value in nodes(left):
                    cuts |= {(edge, side) for side in SIDES[test]}
        return cls(value, sorted(cuts))

    def position(self) -> Node:
        """The expression of a row's band, counted from 0."""
        passed = [call(">" if below else ">=", self.value, edge) for edge, below in self.cuts]
        return call("+", *passed) if passed else 0 * self.value

    def labels(self, shown: Callable[[float], str]) -> list[str]:
        """Each band in words. `shown` writes a number."""
        starts = [f"{'over' if below else 'from'} {shown(edge)}" for edge, below in self.cuts]
        ends = [f"{'up to' if below else 'under'} {shown(edge)}" for edge, below in self.cuts]
        pairs = zip(["", *starts], [*ends, ""], strict=True)
        return [", ".join(filter(None, pair)) or "any value" for pair in pairs]

    def examples(self, table: Encoded) -> list[float]:
        """For each band, the mean of its rows, or else a value within it."""
        values = evaluate(self.value, table)
        places = evaluate(self.position(), table)
        edges = [edge for edge, _ in self.cuts]
        margin = 1e-9 * (1 + np.abs(edges).max())
        edges = [edges[0] - margin, *edges, edges[-1] + margin]
        inside = [values[places == place] for place in range(len(self.cuts) + 1)]
        return [
            np.clip(own.mean(), own.min(), own.max()) if len(own) else sum(ends) / 2
            for own, ends in zip(inside, pairwise(edges), strict=True)
        ]

    def merged(self, points: np.ndarray, shares: np.ndarray, most: int) -> Self:
        """Join neighbours with like points, by Ward's method. The arrays have a row a band."""
        starts = list(range(len(points)))
        while len(starts) > 1:
            totals = np.add.reduceat(shares, starts)
            means = np.add.reduceat(shares * points, starts) / totals
            costs = (np.diff(means, axis=0) ** 2 / (1 / totals[1:] + 1 / totals[:-1])).sum(axis=1)
            if len(starts) <= most and costs.min() > NEGLIGIBLE:
                break
            del starts[costs.argmin() + 1]
        return replace(self, cuts=[self.cuts[start - 1] for start in starts[1:]])


@dataclass(frozen=True)
class LevelSets:
    """The bands of a factor, with the methods of `Ranges`."""

    value: Label
    places: list[int]  # the band of each level, and last that of any other

    @classmethod
    def of(cls, factor: Factor) -> Self:
        label = Label(factor.name, positions_of(factor.levels))
        return cls(label, list(range(len(factor.levels) + 1)))

    def position(self) -> Node:
        by_level = dict(zip(self.value.positions, self.places[:-1], strict=True))
        return Switch(self.value, by_level, self.places[-1])

    def labels(self, shown: Callable[[float], str]) -> list[str]:
        levels = self.value.positions
        names = np.array([*levels, "any other" if levels else "any value"])
        return ["; ".join(names[np.equal(self.places, at)]) for at in sorted(set(self.places))]

    def examples(self, table: Encoded) -> list[float]:
        return [self.places.index(place) for place in sorted(set(self.places))]

    def merged(self, points: np.ndarray, shares: np.ndarray, most: int) -> Self:
        """Join the levels that the equation does not tell apart."""
        _, places = np.unique(points.round(6), axis=0, return_inverse=True)
        return replace(self, places=places.ravel().tolist())
