"""Terms: products of pieces, each a simple function of one raw column."""

import json
import keyword
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from bakeoff.srl.terms.columns import Column, Encoded, Factor, Key, Numeric, blank_key

# The functions that an equation may call. A column of such a name is put in backticks.
FUNCTIONS = {"abs", "exp", "log", "max", "min", "missing", "sqrt", "tanh"}


def variable(name: str) -> str:
    """A column's name as an equation shows it: plain, or escaped and in backticks."""
    reserved = keyword.iskeyword(name) or name in FUNCTIONS
    if name.isidentifier() and unicodedata.is_normalized("NFKC", name) and not reserved:
        return name
    escaped = "".join(repr(letter)[1:-1] for letter in name).replace("`", r"\x60")
    return f"`{escaped}`"


def quoted(level: str) -> str:
    return json.dumps(level, ensure_ascii=False)


def in_full(number: float) -> str:
    return f"{number:.15g}"


def minus(expression: str, number: float, digits: int, unit: float) -> str:
    """`expression - number`, with `digits` digits beyond those that `unit` leaves unchanged."""
    digits += int(np.log10(max(abs(number) / unit, 1)))
    return f"{expression} {'-' if number >= 0 else '+'} {abs(number):.{min(digits, 17)}g}"


@dataclass(frozen=True)
class Piece(ABC):
    """Subclasses are dataclasses of plain values and tuples, which is how they are saved."""

    bounded: ClassVar[bool] = False  # whether it levels off within its column's range

    column: str

    @property
    def key(self) -> Key:
        """Where `Encoded` has the cells that `values` takes."""
        return self.column

    @abstractmethod
    def values(self, cells: np.ndarray) -> np.ndarray:
        """The piece at its column's encoded cells: `formula` divided by `unit`."""

    @abstractmethod
    def formula(self, digits: int) -> str:
        """A Python expression in the column's original units, safe to multiply."""

    @property
    @abstractmethod
    def name(self) -> str: ...

    @property
    def unit(self) -> float:
        return 1.0

    @property
    def is_centred(self) -> bool:
        """Whether it is only by its choice of centre that it is 0 in some rows."""
        return False


@dataclass(frozen=True)
class Power(Piece):
    """A standardised number, raised to a power."""

    mean: float
    sd: float
    degree: int = 1

    def values(self, cells: np.ndarray) -> np.ndarray:
        standardised = (cells - self.mean) / self.sd
        return standardised if self.degree == 1 else standardised**self.degree

    def formula(self, digits: int) -> str:
        base = variable(self.column)
        if self.mean != 0:
            base = f"({minus(base, self.mean, digits, self.sd)})"
        return base if self.degree == 1 else f"{base}**{self.degree}"

    @property
    def name(self) -> str:
        return self.column if self.degree == 1 else f"{self.column}^{self.degree}"

    @property
    def unit(self) -> float:
        return self.sd**self.degree

    @property
    def is_centred(self) -> bool:
        return self.degree == 1 and self.mean != 0


@dataclass(frozen=True)
class Level(Piece):
    """1 where a factor has a level, and 0 elsewhere."""

    position: int
    label: str
    other_than: tuple[str, ...] = ()  # for the pooled level, the levels that it is not

    def values(self, cells: np.ndarray) -> np.ndarray:
        return (cells == self.position).astype(float)

    def formula(self, digits: int) -> str:
        if self.other_than:
            return f"({variable(self.column)} not in [{', '.join(map(quoted, self.other_than))}])"
        return f"({variable(self.column)} == {quoted(self.label)})"

    @property
    def name(self) -> str:
        return f"{self.column}={self.label}"


@dataclass(frozen=True)
class Blank(Piece):
    """1 where a cell was blank, and 0 elsewhere. The column's other pieces see it filled."""

    @property
    def key(self) -> Key:
        return blank_key(self.column)

    def values(self, cells: np.ndarray) -> np.ndarray:
        return cells

    def formula(self, digits: int) -> str:
        return f"missing({variable(self.column)})"

    @property
    def name(self) -> str:
        return f"missing({self.column})"


@dataclass(frozen=True)
class Term:
    kind: str  # "main", "interaction1", "power2", ...
    pieces: tuple[Piece, ...]
    ranges: tuple[tuple[str, float, float], ...] = ()  # a column, and the bounds it is held within

    @property
    def name(self) -> str:
        """For display only: nothing is ever read back from it."""
        return " × ".join(piece.name for piece in self.pieces)

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(piece.column for piece in self.pieces))

    def held(self, columns: Mapping[str, Column]) -> "Term":
        """The same term with its numbers held within their training range."""
        own = [columns[piece.column] for piece in self.pieces]
        ranges = {(c.name, c.low, c.high): None for c in own if isinstance(c, Numeric)}
        return Term(self.kind, self.pieces, tuple(ranges)) if ranges else self

    def values(self, table: Encoded) -> np.ndarray:
        cells = {piece.key: table[piece.key] for piece in self.pieces}
        for name, low, high in self.ranges:
            cells[name] = table[name].clip(low, high)
        first, *rest = (piece.values(cells[piece.key]) for piece in self.pieces)
        for values in rest:
            first = first * values
        return first


def main_pieces(column: Column) -> Sequence[Piece]:
    """A number, standardised; or one indicator for every level of a factor."""
    if isinstance(column, Numeric):
        return [Power(column.name, column.mean, column.sd)]
    return [level_of(column, at) for at in range(len(column.labels))] if column.levels else []


def level_of(column: Factor, position: int) -> Level:
    other_than = tuple(column.levels) if position == len(column.levels) else ()
    return Level(column.name, position, column.labels[position], other_than)
