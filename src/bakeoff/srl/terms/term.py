"""A term: a product of pieces."""

from dataclasses import dataclass, field
from functools import reduce
from math import prod
from operator import mul

import numpy as np

from bakeoff.srl.terms.columns import Encoded
from bakeoff.srl.terms.expressions import Node
from bakeoff.srl.terms.pieces.base import Piece


@dataclass(frozen=True)
class Term:
    """A product of pieces. `kind` is the group of candidates that a search counts it in."""

    kind: str = field(compare=False)  # "main", "interaction1", "power2", ...
    pieces: tuple[Piece, ...]

    @property
    def name(self) -> str:
        """For tables and legends. Nothing is read back from it."""
        return " × ".join(piece.name for piece in self.pieces)

    @property
    def columns(self) -> tuple[str, ...]:
        """The raw columns that it reads."""
        return tuple(dict.fromkeys(column for piece in self.pieces for column in piece.columns))

    @property
    def expression(self) -> Node:
        """In the columns' own units, with any clipping."""
        return reduce(mul, (piece.expression for piece in self.pieces))

    @property
    def unit(self) -> float:
        """What `values` divides the expression by."""
        return prod(piece.unit for piece in self.pieces)

    def knots(self, column: str) -> list[float]:
        """The values of a numeric column at which the term bends or jumps."""
        return sorted({knot for piece in self.pieces for knot in piece.knots(column)})

    def values(self, table: Encoded) -> np.ndarray:
        """Its value in each row of an encoded table."""
        return reduce(mul, [piece.evaluate(table) for piece in self.pieces])
