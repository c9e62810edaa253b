"""What every piece is: a few numbers and names, one expression, and a direction."""

import re
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, partial
from itertools import product
from typing import Any, ClassVar, Literal, Self, get_args, get_origin

import numpy as np

from bakeoff.srl.terms.columns import Column, Encoded
from bakeoff.srl.terms.expressions import (
    Bands,
    Call,
    Defined,
    Expression,
    Input,
    Label,
    Missing,
    Node,
    Switch,
    call,
    evaluate,
    nodes,
)
from bakeoff.srl.terms.notation import Notation

Direction = int | None  # 1 if it rises, -1 if it falls, 0 if it stays, and None if it turns

PIECES: dict[str, type["Piece"]] = {}  # by tag
ELIDED = ("+", "-", "/", "power")
MAX_NODES = 20  # in the expression of a piece that the parser is to guess


def scale() -> Any:
    """A field that only sets a piece's `unit`. Pieces that differ in it alone are equal."""
    return field(default=1.0, compare=False)


@dataclass(frozen=True)
class Piece(ABC):
    """A function of one or more columns. A term is a product of pieces.

    A subclass is a frozen dataclass with a `tag`, `build` and `direction`. It is computed, named,
    printed, parsed, stored, plotted and exported from those. Its fields are numbers, texts, other
    pieces or tuples of them, and their annotations check a stored model. The other members have
    defaults that are safe.
    """

    tag: ClassVar[str]  # its "type" in a stored model, so it must never change
    kind: ClassVar[str] = "main"  # of a term that is this piece alone
    bounded: ClassVar[bool] = False  # whether it levels off within its columns' training range
    never_negative: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        if "tag" in vars(cls) and PIECES.setdefault(cls.tag, cls) is not cls:
            raise TypeError(f"Two pieces have the tag {cls.tag!r}.")

    @abstractmethod
    def build(self) -> Node:
        """Its expression, in the columns' own units."""

    @abstractmethod
    def direction(self, column: str) -> Direction:
        """How it moves as one of its columns rises, whatever the others are."""

    @cached_property
    def expression(self) -> Node:
        return self.build()

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The raw columns that it reads."""
        leaves = (n for n in nodes(self.expression) if isinstance(n, Input | Label | Missing))
        return tuple(dict.fromkeys(leaf.column for leaf in leaves))

    @property
    def name(self) -> str:
        """For tables and legends. It shows no clipping, and nothing is read back from it."""
        return Notation(plain_name, digits=3).factor(self.expression)

    @property
    def identifier(self) -> str:
        """The variable that a printed equation defines for it, where another piece reads it."""
        return re.sub(r"\W+", "_", self.name).strip("_")

    @property
    def unit(self) -> float:
        """What its expression is divided by, so that coefficients are comparable."""
        return 1.0

    @property
    def is_centred(self) -> bool:
        """Whether it is only by its choice of centre that it is 0 in some rows."""
        return False

    @property
    def fitted_numbers(self) -> int:
        """How many of its numbers were chosen to fit the outcome, beside its term's coefficient."""
        return 0

    @property
    def shape(self) -> Hashable:
        """The piece without its centres, knots and entries, which differ from fit to fit."""
        settings = (getattr(self, each.name) for each in fields(self) if each.name != "source")
        return self.tag, self.columns, *(each for each in settings if isinstance(each, str | bool))

    def knots(self, column: str) -> tuple[float, ...]:
        """The values of a numeric column at which it bends or jumps."""
        return ()

    def evaluate(self, table: Encoded) -> np.ndarray:
        """Its value in each row: the expression divided by `unit`."""
        values = evaluate(self.expression, table)
        unit = self.unit
        return values if unit == 1 else values / unit

    @classmethod
    def guesses(cls, expression: Node, columns: Mapping[str, Column]) -> Iterable[Self]:
        """Pieces that might have a parsed expression. The parser keeps the one that does.

        By default these are all ways to fill the fields with the expression's columns and numbers.
        A piece that holds levels or a table overrides this.
        """
        found = list(nodes(expression, in_quantities=False))
        if len(found) > MAX_NODES or any(isinstance(node, Switch | Bands) for node in found):
            return
        outline = _outline(found)
        types = {each.name: each.type for each in fields(cls) if each.compare}
        numeric = [name for name in types if types[name] in (float, int)]
        others = [name for name in types if name not in numeric]
        for values in product(*(_choices(types[name], found) for name in others)):
            with_numbers = partial(cls, **dict(zip(others, values, strict=True)))
            probe = with_numbers(**{name: 2 + at for at, name in enumerate(numeric)})
            if _outline(nodes(probe.expression, in_quantities=False)) == outline:
                for numbers in product(*(_choices(types[name], found) for name in numeric)):
                    yield with_numbers(**dict(zip(numeric, numbers, strict=True)))


def plain_name(node: Input | Label | Missing | Defined) -> str:
    """A column or a quantity as a piece's `name` shows it."""
    return node.piece.name if isinstance(node, Defined) else node.column


def _outline(found: Iterable[Expression]) -> list[Any]:
    """An expression's columns and functions, but for those that a 0 or a 1 would take out of it."""
    parts = (node.function if isinstance(node, Call) else node for node in found)
    return [part for part in parts if isinstance(part, str | Node) and part not in ELIDED]


def _choices(annotation: Any, found: list[Expression]) -> list[Any]:
    """What a field of some type might be, in a piece whose expression has these nodes."""
    if annotation is bool:
        return [False, True]
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    if annotation in (float, int):
        numbers = [node for node in found if isinstance(node, int | float)]
        numbers += [0, 1, *(-number for number in numbers)]
        return list(dict.fromkeys(map(annotation, numbers)))
    columns = [node.column for node in found if isinstance(node, Input | Missing)]
    quantities = [node.piece for node in found if isinstance(node, Defined)]
    if annotation is str:
        return list(dict.fromkeys(columns))
    return list(dict.fromkeys(columns + quantities)) if annotation == Source else []


Source = str | Piece  # a numeric column, or a quantity that is derived from columns


def read(source: Source) -> Node:
    """The expression by which a piece reads a source."""
    return Input(source) if isinstance(source, str) else Defined(source, source.expression)


def source_name(source: Source) -> str:
    return source if isinstance(source, str) else source.name


@dataclass(frozen=True)
class NumberPiece(Piece):
    """A function of one number, which is a column or a derived quantity such as a ratio."""

    source: Source

    @property
    @abstractmethod
    def slope(self) -> Direction:
        """How it moves as its number rises."""

    @property
    def own_knots(self) -> tuple[float, ...]:
        """The values of its number at which it bends or jumps. Each counts as a fitted number."""
        return ()

    @property
    def x(self) -> Node:
        """The expression of its number."""
        return read(self.source)

    def direction(self, column: str) -> Direction:
        inner = 1 if isinstance(self.source, str) else self.source.direction(column)
        if inner is None or self.slope is None:
            return None
        return self.slope * inner

    def knots(self, column: str) -> tuple[float, ...]:
        source = self.source.source if isinstance(self.source, Clipped) else self.source
        return self.own_knots if source == column else ()

    @property
    def fitted_numbers(self) -> int:
        inner = 0 if isinstance(self.source, str) else self.source.fitted_numbers
        return len(self.own_knots) + inner

    def clipped(self, low: float, high: float) -> Self:
        """The same piece, with its number clipped to a range first."""
        return replace(self, source=Clipped(self.source, float(low), float(high)))


@dataclass(frozen=True)
class Clipped(NumberPiece):
    """A number within a range, so that the pieces that read it do not extrapolate."""

    tag = "Clipped"
    slope = 1

    low: float
    high: float

    def build(self) -> Node:
        number = self.x if isinstance(self.source, str) else self.source.expression
        return call("clip", number, self.low, self.high)

    @property
    def name(self) -> str:
        return source_name(self.source)

    @property
    def identifier(self) -> str:
        return f"{self.source}_held" if isinstance(self.source, str) else self.source.identifier

    @classmethod
    def guesses(cls, expression: Node, columns: Mapping[str, Column]) -> Iterable[Self]:
        return ()  # within a term, such an expression is a ramp
