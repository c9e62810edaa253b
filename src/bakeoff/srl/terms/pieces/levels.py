"""The pieces of one factor. They hold its levels' texts, and the positions that encode those."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, Self

from bakeoff.srl.terms.columns import Column, Factor
from bakeoff.srl.terms.expressions import Estimate, Expression, Label, Node, Switch
from bakeoff.srl.terms.pieces.base import Direction, Piece


@dataclass(frozen=True)
class FactorPiece(Piece):
    """A number for each level of one factor."""

    column: str

    def direction(self, column: str) -> Direction:
        return None  # levels have no order

    @classmethod
    def guesses(cls, expression: Node, columns: Mapping[str, Column]) -> Iterable[Self]:
        if isinstance(expression, Switch) and isinstance(expression.text, Label):
            factor = columns[expression.text.column]
            if isinstance(factor, Factor):
                return (each for each in _pieces_like(expression, factor) if isinstance(each, cls))
        return ()

    def _marks(self, positions: Mapping[str, int], mark: float, otherwise: float) -> Switch:
        return Switch(Label(self.column, positions), dict.fromkeys(positions, mark), otherwise)


@dataclass(frozen=True)
class Level(FactorPiece):
    """1 where a factor has a level, and 0 elsewhere."""

    tag = "Level"
    never_negative = True

    position: int
    label: str
    other_than: tuple[str, ...] = ()  # for the pooled level, all the levels that it is not

    def build(self) -> Node:
        if self.other_than:
            return self._marks(positions_of(self.other_than), 0.0, 1.0)
        return self._marks({self.label: self.position}, 1.0, 0.0)

    @property
    def name(self) -> str:
        return f"{self.column}={self.label}"

    @classmethod
    def of(cls, factor: Factor, position: int) -> Self:
        """The indicator of one of the factor's `labels`."""
        other_than = tuple(factor.levels) if position == len(factor.levels) else ()
        return cls(factor.name, position, factor.labels[position], other_than)


@dataclass(frozen=True)
class NotLevel(FactorPiece):
    """0 where a factor has a level, and 1 elsewhere."""

    tag = "NotLevel"
    never_negative = True

    position: int
    label: str

    def build(self) -> Node:
        return self._marks({self.label: self.position}, 0.0, 1.0)

    @property
    def name(self) -> str:
        return f"{self.column}≠{self.label}"


@dataclass(frozen=True)
class Levels(FactorPiece):
    """1 where a factor has one of some levels, or where it has none of them."""

    tag = "Levels"
    kind = "levels"
    never_negative = True

    label: Literal["in", "not in"]
    positions: tuple[int, ...]
    levels: tuple[str, ...]

    def build(self) -> Node:
        mark = float(self.label == "in")
        return self._marks(dict(zip(self.levels, self.positions, strict=True)), mark, 1 - mark)

    @property
    def name(self) -> str:
        return f"{self.column} {self.label} {{{', '.join(self.levels)}}}"


@dataclass(frozen=True)
class LevelSign(FactorPiece):
    """+1 at a two-level factor's first level, and -1 elsewhere."""

    tag = "LevelSign"

    label: str

    def build(self) -> Node:
        return self._marks({self.label: 0}, 1.0, -1.0)

    @property
    def name(self) -> str:
        return f"±({self.column}={self.label})"


@dataclass(frozen=True)
class Lookup(FactorPiece):
    """A fitted value for each level of a factor."""

    tag = "Lookup"
    kind = "lookup"

    levels: tuple[str, ...]  # all of them
    entries: tuple[float, ...]  # one a level, then one for any other level

    def build(self) -> Node:
        if len(self.entries) != len(self.levels) + 1:
            raise ValueError(f"{self.name} needs an entry for each level, and one for any other")
        *entries, otherwise = self.entries
        by_size = sorted(zip(entries, self.levels, strict=True), reverse=True)
        table: dict[str, Expression] = {level: Estimate(entry) for entry, level in by_size}
        return Switch(Label(self.column, positions_of(self.levels)), table, Estimate(otherwise))

    @property
    def name(self) -> str:
        return f"lookup({self.column}, {len(self.levels)} levels)"

    @property
    def fitted_numbers(self) -> int:
        return len(self.levels) - 1  # its coefficient only scales the entries, so stands for one


def _pieces_like(switch: Switch, factor: Factor) -> Iterator[FactorPiece]:
    """All the pieces that a switch on some of a factor's levels might be."""
    name = factor.name
    levels = tuple(switch.table)
    positions = tuple(map(factor.levels.index, levels))
    yield from (Level.of(factor, position) for position in range(len(factor.labels)))
    yield from (NotLevel(name, position, factor.levels[position]) for position in positions)
    yield Levels(name, "in", positions, levels)
    yield Levels(name, "not in", positions, levels)
    yield from (LevelSign(name, level) for level in factor.levels[:1])
    entries = [*map(switch.table.get, factor.levels), switch.otherwise]
    numbers = tuple(float(entry) for entry in entries if isinstance(entry, int | float))
    if len(numbers) == len(entries):
        yield Lookup(name, tuple(factor.levels), numbers)


def positions_of(levels: Iterable[str]) -> dict[str, int]:
    """How all of a factor's levels are encoded, for a `Label`."""
    return {level: position for position, level in enumerate(levels)}
