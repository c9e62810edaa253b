"""Arithmetic that a user wrote, and that is none of the other pieces."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

from bakeoff.srl.terms.columns import Column
from bakeoff.srl.terms.expressions import Expression, Node, call
from bakeoff.srl.terms.notation import COMPARISONS
from bakeoff.srl.terms.pieces.base import Clipped, Direction, Piece, Source, read

OF_ONE = ("abs", "cos", "exp", "log", "sin", "sqrt")
OF_TWO = ("+", "-", "*", "/", "power", "max", "min", *COMPARISONS)


@dataclass(frozen=True)
class Operation(Piece):
    """A function of one or two operands, each of them a column, a constant or another piece."""

    tag = "Operation"
    kind = "formula"

    function: str
    first: Source | float
    second: Source | float | None = None

    def __post_init__(self) -> None:
        if self.function not in (OF_ONE if self.second is None else OF_TWO):
            raise ValueError(f"{self.function}() has the wrong number of arguments")

    def build(self) -> Node:
        operands = [self.first] if self.second is None else [self.first, self.second]
        return call(self.function, *map(_expression, operands))

    def direction(self, column: str) -> Direction:
        return None

    @classmethod
    def guesses(cls, expression: Node, columns: Mapping[str, Column]) -> Iterable[Self]:
        return ()  # it is the last resort


def _expression(operand: Source | float) -> Expression:
    if isinstance(operand, str | Clipped):
        return read(operand)
    return operand.expression if isinstance(operand, Piece) else operand
