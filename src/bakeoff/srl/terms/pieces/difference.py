"""The difference of two columns in like units, such as end less start."""

from dataclasses import dataclass

from bakeoff.srl.terms.expressions import Input, Node
from bakeoff.srl.terms.pieces.base import Direction, Piece


@dataclass(frozen=True)
class Difference(Piece):
    """One number less another. Other pieces read it as their number."""

    tag = "Difference"
    kind = "difference"

    first: str
    second: str

    def build(self) -> Node:
        return Input(self.first) - Input(self.second)

    def direction(self, column: str) -> Direction:
        return 1 if column == self.first else -1

    @property
    def identifier(self) -> str:
        return f"{self.first}_minus_{self.second}"
