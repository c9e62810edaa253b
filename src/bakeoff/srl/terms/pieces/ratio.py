"""The ratio of two amounts, such as debt over income."""

from dataclasses import dataclass

from bakeoff.srl.terms.expressions import Input, Node, call
from bakeoff.srl.terms.pieces.base import Direction, Piece


@dataclass(frozen=True)
class Ratio(Piece):
    """An amount that is not negative, over another. Other pieces read it as their number."""

    tag = "Ratio"
    kind = "ratio"

    numerator: str
    denominator: str
    least: float  # a smaller denominator counts as this, so that nothing is divided by 0

    def build(self) -> Node:
        return Input(self.numerator) / call("max", Input(self.denominator), self.least)

    def direction(self, column: str) -> Direction:
        return 1 if column == self.numerator else -1

    @property
    def name(self) -> str:
        return f"({self.numerator} / {self.denominator})"

    @property
    def identifier(self) -> str:
        return f"{self.numerator}_per_{self.denominator}"
