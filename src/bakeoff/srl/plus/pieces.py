"""The pieces that srl_plus adds to the sparsity-ranked lasso's numbers and levels.

Knots are round numbers, and are printed in full.
"""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from bakeoff.srl.terms.pieces import Piece, in_full, minus, quoted, variable

TABLE_WIDTH = 80


def _plus(expression: str, value: float) -> str:
    if value == 0:
        return expression
    return f"{expression} {'+' if value > 0 else '-'} {in_full(abs(value))}"


class Bend(Piece):
    """A line that bends at its knots, in units of its column's sd."""

    sd: float

    @abstractmethod
    def _text(self, column: str) -> str: ...

    def formula(self, digits: int) -> str:
        return self._text(variable(self.column))

    @property
    def name(self) -> str:
        return self._text(self.column)

    @property
    def unit(self) -> float:
        return self.sd


@dataclass(frozen=True)
class Hinge(Bend):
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
        return f"max({in_full(self.knot)} - {column}, 0)"


@dataclass(frozen=True)
class Ramp(Bend):
    """A hinge that levels off: it changes only between two knots, and is 0 at one of them."""

    bounded = True

    rising: bool
    low: float
    high: float
    sd: float

    def values(self, cells: np.ndarray) -> np.ndarray:
        held = np.minimum(np.maximum(cells, self.low), self.high)
        return (held - self.low if self.rising else self.high - held) / self.sd

    def _text(self, column: str) -> str:
        held = f"min(max({column}, {in_full(self.low)}), {in_full(self.high)})"
        if not self.rising:
            return f"({in_full(self.high)} - {held})"
        return f"({_plus(held, -self.low)})" if self.low else held


@dataclass(frozen=True)
class Step(Piece):
    """1 on one side of a knot, and 0 on the other."""

    bounded = True

    label: str  # ">" or "<="
    knot: float

    def values(self, cells: np.ndarray) -> np.ndarray:
        return (cells > self.knot if self.label == ">" else cells <= self.knot).astype(float)

    def formula(self, digits: int) -> str:
        return f"({variable(self.column)} {self.label} {in_full(self.knot)})"

    @property
    def name(self) -> str:
        return f"({self.column} {self.label} {in_full(self.knot)})"


@dataclass(frozen=True)
class Code(Piece):
    """1 where a column of a few whole numbers has one of them, or where it has not."""

    bounded = True

    label: str  # "==" or "!="
    code: float

    def values(self, cells: np.ndarray) -> np.ndarray:
        return ((cells == self.code) == (self.label == "==")).astype(float)

    def formula(self, digits: int) -> str:
        return f"({variable(self.column)} {self.label} {in_full(self.code)})"

    @property
    def name(self) -> str:
        return f"{self.column}{'=' if self.label == '==' else '≠'}{in_full(self.code)}"


@dataclass(frozen=True)
class Root(Piece):
    """The square root of a number that is held at 0 or above."""

    sd: float

    def values(self, cells: np.ndarray) -> np.ndarray:
        return np.sqrt(cells / self.sd)

    def formula(self, digits: int) -> str:
        return f"{variable(self.column)}**0.5"

    @property
    def name(self) -> str:
        return f"sqrt({self.column})"

    @property
    def unit(self) -> float:
        return self.sd**0.5


@dataclass(frozen=True)
class RelativeLog(Piece):
    """The logarithm of a number over a round, typical one. It is shifted if it can be 0."""

    shift: float
    typical: float

    def values(self, cells: np.ndarray) -> np.ndarray:
        return np.log((cells + self.shift) / self.typical)

    @property
    def is_centred(self) -> bool:
        return True

    def formula(self, digits: int) -> str:
        shifted = _plus(variable(self.column), self.shift)
        if self.typical == 1:
            return f"log({shifted})"
        return f"log({f'({shifted})' if self.shift else shifted} / {in_full(self.typical)})"

    @property
    def name(self) -> str:
        return f"log({_plus(self.column, self.shift)})"


@dataclass(frozen=True)
class Log(Piece):
    """The centred logarithm of a number. Only models saved in format 1 have it."""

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
class Levels(Piece):
    """1 where a factor has one of some levels, or where it has none of them."""

    label: str  # "in" or "not in"
    positions: tuple[int, ...]
    levels: tuple[str, ...]

    def values(self, cells: np.ndarray) -> np.ndarray:
        inside = np.logical_or.reduce([cells == position for position in self.positions])
        return (inside == (self.label == "in")).astype(float)

    def formula(self, digits: int) -> str:
        return f"({variable(self.column)} {self.label} [{', '.join(map(quoted, self.levels))}])"

    @property
    def name(self) -> str:
        return f"{self.column} {self.label} {{{', '.join(self.levels)}}}"


@dataclass(frozen=True)
class Lookup(Piece):
    """A value for each level of a factor."""

    levels: tuple[str, ...]
    entries: tuple[float, ...]  # one a level, then one for any other level

    def values(self, cells: np.ndarray) -> np.ndarray:
        return np.array(self.entries)[cells.astype(int)]

    def formula(self, digits: int) -> str:
        *own, other = self.entries
        lines = [""]
        for entry, level in sorted(zip(own, self.levels, strict=True), reverse=True):
            item = f" {quoted(level)}: {entry:.{digits}g},"
            if lines[-1] and len(lines[-1] + item) > TABLE_WIDTH:
                lines.append("")
            lines[-1] += item
        table = "".join(f"\n       {line}" for line in lines)
        return f"{{{table}\n    }}.get({variable(self.column)}, {other:.{digits}g})"

    @property
    def name(self) -> str:
        return f"lookup({self.column}, {len(self.levels)} levels)"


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

    bounded = True

    knot: float

    def values(self, cells: np.ndarray) -> np.ndarray:
        return np.where(cells > self.knot, 1.0, -1.0)

    def formula(self, digits: int) -> str:
        return f"(1 if {variable(self.column)} > {in_full(self.knot)} else -1)"

    @property
    def name(self) -> str:
        return f"±({self.column} > {in_full(self.knot)})"
