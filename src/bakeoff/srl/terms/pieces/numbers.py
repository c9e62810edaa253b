"""The pieces of one number, and the indicator of a blank cell."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Literal

from bakeoff.srl.terms.expressions import Estimate, Missing, Node, call
from bakeoff.srl.terms.notation import in_full
from bakeoff.srl.terms.pieces.base import Direction, NumberPiece, Piece, scale, source_name


@dataclass(frozen=True)
class Power(NumberPiece):
    """A centred number, raised to a power."""

    tag = "Power"

    mean: float
    sd: float = scale()
    degree: int = 1

    def build(self) -> Node:
        return (self.x - Estimate(self.mean, self.sd)) ** self.degree

    @property
    def slope(self) -> Direction:
        return 1 if self.degree > 0 and self.degree % 2 else None

    @property
    def name(self) -> str:
        base = source_name(self.source)
        return base if self.degree == 1 else f"{base}^{self.degree}"

    @property
    def unit(self) -> float:
        return self.sd**self.degree

    @property
    def is_centred(self) -> bool:
        return self.degree == 1 and self.mean != 0

    @property
    def shape(self) -> Hashable:
        return super().shape, self.degree


@dataclass(frozen=True)
class Root(NumberPiece):
    """The square root of a number that is never below 0."""

    tag = "Root"
    kind = "root"
    never_negative = True
    slope = 1

    sd: float = scale()

    def build(self) -> Node:
        return self.x**0.5

    @property
    def name(self) -> str:
        return f"sqrt({source_name(self.source)})"

    @property
    def unit(self) -> float:
        return self.sd**0.5


@dataclass(frozen=True)
class RelativeLog(NumberPiece):
    """The logarithm of a number over a round, typical one. It is shifted if it can be 0."""

    tag = "RelativeLog"
    kind = "log"
    slope = 1
    is_centred = True

    shift: float
    typical: float

    def build(self) -> Node:
        return call("log", (self.x + self.shift) / self.typical)

    @property
    def name(self) -> str:
        shift = f" {'+' if self.shift > 0 else '-'} {in_full(abs(self.shift))}"
        return f"log({source_name(self.source)}{shift if self.shift else ''})"


@dataclass(frozen=True)
class Hinge(NumberPiece):
    """How far a number lies above (or below) a knot, and 0 on the other side."""

    tag = "Hinge"
    kind = "hinge"
    never_negative = True

    label: Literal["above", "below"]
    knot: float
    sd: float = scale()

    def build(self) -> Node:
        return call("max", self.x - self.knot if self.label == "above" else self.knot - self.x, 0)

    @property
    def slope(self) -> Direction:
        return 1 if self.label == "above" else -1

    @property
    def own_knots(self) -> tuple[float, ...]:
        return (self.knot,)

    @property
    def unit(self) -> float:
        return self.sd


@dataclass(frozen=True)
class Ramp(NumberPiece):
    """A hinge that levels off: it changes only between two knots, and is 0 at one of them."""

    tag = "Ramp"
    kind = "ramp"
    bounded = True
    never_negative = True

    rising: bool
    low: float
    high: float
    sd: float = scale()

    def build(self) -> Node:
        clipped = call("clip", self.x, self.low, self.high)
        return clipped - self.low if self.rising else self.high - clipped

    @property
    def slope(self) -> Direction:
        return 1 if self.rising else -1

    @property
    def own_knots(self) -> tuple[float, ...]:
        return self.low, self.high

    @property
    def unit(self) -> float:
        return self.sd


@dataclass(frozen=True)
class Step(NumberPiece):
    """1 on one side of a knot, and 0 on the other."""

    tag = "Step"
    kind = "step"
    bounded = True
    never_negative = True

    label: Literal[">", ">=", "<", "<="]
    knot: float

    def build(self) -> Node:
        return call(self.label, self.x, self.knot)

    @property
    def slope(self) -> Direction:
        return 1 if self.label.startswith(">") else -1

    @property
    def own_knots(self) -> tuple[float, ...]:
        return (self.knot,)


@dataclass(frozen=True)
class StepSign(NumberPiece):
    """+1 at the higher of a number's two values, and -1 at the lower."""

    tag = "StepSign"
    kind = "step"
    bounded = True
    slope = 1
    fitted_numbers = 0  # any knot between the two values says the same

    knot: float

    def build(self) -> Node:
        return call("if", call(">", self.x, self.knot), 1.0, -1.0)

    @property
    def own_knots(self) -> tuple[float, ...]:
        return (self.knot,)

    @property
    def name(self) -> str:
        return f"±({source_name(self.source)} > {in_full(self.knot)})"


@dataclass(frozen=True)
class Code(NumberPiece):
    """1 where a column of a few whole numbers has one of them, or where it has not."""

    tag = "Code"
    kind = "step"
    bounded = True
    never_negative = True
    slope = None
    fitted_numbers = 0  # a code is a level

    label: Literal["==", "!="]
    code: float

    def build(self) -> Node:
        return call(self.label, self.x, self.code)

    @property
    def own_knots(self) -> tuple[float, ...]:
        return (self.code,)

    @property
    def name(self) -> str:
        return f"{source_name(self.source)}{'=' if self.label == '==' else '≠'}{in_full(self.code)}"

    @property
    def shape(self) -> Hashable:
        return super().shape, self.code


@dataclass(frozen=True)
class Blank(Piece):
    """1 where a cell was blank, and 0 elsewhere. The column's other pieces see it filled."""

    tag = "Blank"
    never_negative = True

    column: str

    def build(self) -> Node:
        return Missing(self.column)

    def direction(self, column: str) -> Direction:
        return 0
