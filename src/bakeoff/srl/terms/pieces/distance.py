"""The distance to a point on a map."""

from dataclasses import dataclass
from math import cos, radians

from bakeoff.srl.terms.expressions import Input, Node
from bakeoff.srl.terms.notation import in_full
from bakeoff.srl.terms.pieces.base import Direction, Piece

KM_PER_DEGREE = 111.0  # of latitude


@dataclass(frozen=True)
class Distance(Piece):
    """Kilometres from a point, on a map that is taken to be flat around it.

    Other pieces read it as their number: `max(50 - distance, 0)` is nearness within 50 km.
    """

    tag = "Distance"
    kind = "distance"
    never_negative = True
    fitted_numbers = 2

    latitude: str
    longitude: str
    north: float  # the point, in degrees
    east: float

    def build(self) -> Node:
        narrowing = round(cos(radians(self.north)), 2)  # of a degree of longitude
        northward = Input(self.latitude) - self.north
        eastward = narrowing * (Input(self.longitude) - self.east)
        return KM_PER_DEGREE * (northward**2 + eastward**2) ** 0.5

    def direction(self, column: str) -> Direction:
        return None

    @property
    def name(self) -> str:
        return f"km from ({in_full(self.north)}, {in_full(self.east)})"

    @property
    def identifier(self) -> str:
        north = f"{in_full(abs(self.north))}{'N' if self.north >= 0 else 'S'}"
        east = f"{in_full(abs(self.east))}{'E' if self.east >= 0 else 'W'}"
        return f"km_from_{north}_{east}".replace(".", "_")
