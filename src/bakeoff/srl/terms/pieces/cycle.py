"""A wave along a number that comes round again, such as the hour or the month."""

from dataclasses import dataclass

from bakeoff.srl.terms.expressions import Node, call
from bakeoff.srl.terms.notation import in_full
from bakeoff.srl.terms.pieces.base import NumberPiece, source_name

TURN = 6.2832  # 2π, short enough to print


@dataclass(frozen=True)
class Cycle(NumberPiece):
    """A cosine that is 1 at its peak, and -1 half a period away."""

    tag = "Cycle"
    kind = "cycle"
    is_centred = True
    slope = None
    fitted_numbers = 1  # the peak

    period: float
    peak: float

    def build(self) -> Node:
        return call("cos", TURN * (self.x - self.peak) / self.period)

    @property
    def name(self) -> str:
        column = source_name(self.source)
        return f"cycle({column}, period {in_full(self.period)}, peak {in_full(self.peak)})"
