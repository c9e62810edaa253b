"""The pieces that srl_plus adds to the sparsity-ranked lasso's numbers and levels.

Knots are round numbers, and are printed in full.
"""

from dataclasses import dataclass

import numpy as np

from bakeoff.srl.terms.pieces import Piece, minus, quoted, variable


def _number(value: float) -> str:
    return f"{value:.15g}"


def _plus(expression: str, value: float) -> str:
    if value == 0:
        return expression
    return f"{expression} {'+' if value > 0 else '-'} {_number(abs(value))}"


@dataclass(frozen=True)
class Hinge(Piece):
    """How far a number lies above (or below) a knot, and 0 on the other side."""

    label: str  # "above" or "below"
    knot: float
    sd: float

    def values(self, cells: np.ndarray) -> np.ndarray:
        distance = cells - self.knot if self.label == "above" else self.knot - cells
        return np.maximum(distance, 0) / self.sd

    def _text(self, column: str) -> str:
        if self.label == "above":
            return f"max({_plus(column, -self.knot)}, 0)"
        return f"max({_number(self.knot)} - {column}, 0)"

    def formula(self, digits: int) -> str:
        return self._text(variable(self.column))

    @property
    def name(self) -> str:
        return self._text(self.column)

    @property
    def unit(self) -> float:
        return self.sd


@dataclass(frozen=True)
class Step(Piece):
    """1 on one side of a knot, and 0 on the other."""

    label: str  # ">" or "<="
    knot: float

    def values(self, cells: np.ndarray) -> np.ndarray:
        return (cells > self.knot if self.label == ">" else cells <= self.knot).astype(float)

    def formula(self, digits: int) -> str:
        return f"({variable(self.column)} {self.label} {_number(self.knot)})"

    @property
    def name(self) -> str:
        return f"({self.column} {self.label} {_number(self.knot)})"


@dataclass(frozen=True)
class Log(Piece):
    """The centred logarithm of a number, shifted if it can be 0."""

    shift: float
    mean: float

    def values(self, cells: np.ndarray) -> np.ndarray:
        return np.log(cells + self.shift) - self.mean

    def formula(self, digits: int) -> str:
        logarithm = f"log({_plus(variable(self.column), self.shift)})"
        return f"({minus(logarithm, self.mean, digits, 1.0)})"

    @property
    def name(self) -> str:
        return f"log({_plus(self.column, self.shift)})"


@dataclass(frozen=True)
class NotLevel(Piece):
    """0 where a factor has a level, and 1 elsewhere."""

    position: int
    label: str

    def values(self, cells: np.ndarray) -> np.ndarray:
        return (cells != self.position).astype(float)

    def formula(self, digits: int) -> str:
        return f"({variable(self.column)} != {quoted(self.label)})"

    @property
    def name(self) -> str:
        return f"{self.column}≠{self.label}"


@dataclass(frozen=True)
class LevelSign(Piece):
    """+1 at a two-level factor's first level, and -1 elsewhere."""

    label: str

    def values(self, cells: np.ndarray) -> np.ndarray:
        return np.where(cells == 0, 1.0, -1.0)

    def formula(self, digits: int) -> str:
        return f"(1 if {variable(self.column)} == {quoted(self.label)} else -1)"

    @property
    def name(self) -> str:
        return f"±({self.column}={self.label})"


@dataclass(frozen=True)
class StepSign(Piece):
    """+1 at the higher of a number's two values, and -1 at the lower."""

    knot: float

    def values(self, cells: np.ndarray) -> np.ndarray:
        return np.where(cells > self.knot, 1.0, -1.0)

    def formula(self, digits: int) -> str:
        return f"(1 if {variable(self.column)} > {_number(self.knot)} else -1)"

    @property
    def name(self) -> str:
        return f"±({self.column} > {_number(self.knot)})"
