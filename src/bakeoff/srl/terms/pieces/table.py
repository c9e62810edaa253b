"""A small table, with a fitted value for each band of a number or for each cell of two columns."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from math import prod
from typing import Any, Self

import numpy as np

from bakeoff.srl.terms.columns import Column, Encoded
from bakeoff.srl.terms.expressions import Bands, Estimate, Expression, Input, Label, Node, Switch
from bakeoff.srl.terms.pieces.base import Direction, Piece
from bakeoff.srl.terms.pieces.levels import positions_of


@dataclass(frozen=True)
class Table(Piece):
    """A value for each cell of a grid of one or two axes.

    A factor's axis has all its `levels` and then a place for any other. A number's axis has no
    levels, and is cut into bands at its `edges`.
    """

    tag = "Table"
    kind = "table"

    axes: tuple[str, ...]  # the columns
    levels: tuple[tuple[str, ...], ...]  # by axis
    edges: tuple[tuple[float, ...], ...]  # by axis
    entries: tuple[float, ...]  # row after row

    def __post_init__(self) -> None:
        if len(self.axes) != len(self.sizes) or len(self.entries) != prod(self.sizes):
            raise ValueError(f"the entries of the table of {self.axes} do not fit its axes")
        if any(list(edges) != sorted(edges) for edges in self.edges):
            raise ValueError(f"the edges of the table of {self.axes} do not rise")

    @property
    def sizes(self) -> list[int]:
        """How many places each axis has."""
        pairs = zip(self.levels, self.edges, strict=True)
        return [1 + len(levels) + len(edges) for levels, edges in pairs]

    def build(self) -> Node:
        return self._choice(0, np.reshape(self.entries, self.sizes))

    def _choice(self, axis: int, grid: np.ndarray) -> Node:
        """Choose from a grid by one axis, and then by any further one."""
        entries = [self._choice(axis + 1, row) if row.ndim else Estimate(row) for row in grid]
        levels = self.levels[axis]
        if not levels:
            return Bands(Input(self.axes[axis]), self.edges[axis], tuple(entries))
        label = Label(self.axes[axis], positions_of(levels))
        return Switch(label, dict(zip(levels, entries[:-1], strict=True)), entries[-1])

    def evaluate(self, table: Encoded) -> np.ndarray:
        """As its expression, but with one look-up a row in place of a comparison for each cell."""
        places = [
            table[name].astype(int) if levels else np.searchsorted(edges, table[name])
            for name, levels, edges in zip(self.axes, self.levels, self.edges, strict=True)
        ]
        return np.reshape(self.entries, self.sizes)[tuple(places)]

    def direction(self, column: str) -> Direction:
        return None

    @property
    def name(self) -> str:
        return f"table({', '.join(self.axes)}, {len(self.entries)} cells)"

    @property
    def shape(self) -> Hashable:
        return self.tag, frozenset(self.axes)

    @property
    def fitted_numbers(self) -> int:
        return len(self.entries) - 1 + sum(map(len, self.edges))  # its coefficient stands for one

    def knots(self, column: str) -> tuple[float, ...]:
        return self.edges[self.axes.index(column)] if column in self.axes else ()

    @classmethod
    def guesses(cls, expression: Node, columns: Mapping[str, Column]) -> Iterable[Self]:
        try:
            axis, entries = _axis(expression)
            axes = [axis]
            if isinstance(entries[0], Node):
                axes.append(_axis(entries[0])[0])
                entries = [entry for row in entries for entry in _axis(row)[1]]
            names, levels, edges = zip(*axes, strict=True)
            is_lookup = len(axes) == 1 and levels[0]
            return [] if is_lookup else [cls(names, levels, edges, tuple(map(float, entries)))]
        except (KeyError, TypeError, ValueError):
            return []


def _axis(expression: Expression) -> tuple[tuple[str, Any, Any], list[Any]]:
    """The column, levels and edges by which an expression chooses an entry; and the entries."""
    match expression:
        case Bands(Input(column), edges, entries):
            return (column, (), edges), list(entries)
        case Switch(Label(column, positions), table, otherwise):
            return (column, tuple(positions), ()), [*(table[at] for at in positions), otherwise]
    raise ValueError("it is no table")
