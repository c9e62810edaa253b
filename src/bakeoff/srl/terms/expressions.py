"""Arithmetic as a small tree. A piece or a link is computed, printed and exported from its tree."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import numpy as np

LARGEST_EXPONENT = 300.0


def _variadic(function: np.ufunc) -> Callable[..., Any]:
    return lambda *arguments: reduce(function, arguments)


def _indicator(comparison: np.ufunc) -> Callable[..., Any]:
    return lambda left, right: comparison(left, right).astype(float)


# Every function that a `Call` may name. A comparison gives 1 or 0.
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "+": _variadic(np.add),
    "-": np.subtract,
    "*": _variadic(np.multiply),
    "/": np.divide,
    "power": lambda base, exponent: base**exponent,
    "sqrt": np.sqrt,
    "log": np.log,
    "exp": np.exp,
    "abs": np.abs,
    "sin": np.sin,
    "cos": np.cos,
    "max": _variadic(np.maximum),
    "min": _variadic(np.minimum),
    "clip": lambda x, low, high: np.minimum(np.maximum(x, low), high),
    "if": np.where,
    ">": _indicator(np.greater),
    ">=": _indicator(np.greater_equal),
    "<": _indicator(np.less),
    "<=": _indicator(np.less_equal),
    "==": _indicator(np.equal),
    "!=": _indicator(np.not_equal),
}


class Estimate(float):
    """A number that is rounded when it is printed. Any other, such as a knot, is printed in full.

    It keeps further digits where it is far larger than `scale`, as a mean year is.
    """

    scale: float

    def __new__(cls, value: float, scale: float = np.inf) -> "Estimate":
        estimate = super().__new__(cls, value)
        estimate.scale = scale
        return estimate

    def __neg__(self) -> "Estimate":
        return Estimate(-float(self), self.scale)


def _is_number(value: Any) -> bool:
    return isinstance(value, (int, float))


class Node:
    """An expression that is no constant. Its operators leave out `+ 0`, `/ 1` and `** 1`."""

    __array_ufunc__ = None  # NumPy's numbers then defer to these operators

    def __add__(self, other: Any) -> "Node":
        return self - -other if _is_number(other) else call("+", self, other)

    def __sub__(self, other: Any) -> "Node":
        if _is_number(other) and other <= 0:
            return self if other == 0 else call("+", self, -other)
        return call("-", self, other)

    def __mul__(self, other: Any) -> "Node":
        return call("*", self, other)

    def __truediv__(self, other: Any) -> "Node":
        return self if _is_number(other) and other == 1 else call("/", self, other)

    def __pow__(self, other: Any) -> "Node":
        if other == 0.5:
            return call("sqrt", self)
        return self if other == 1 else call("power", self, other)

    def __radd__(self, other: Any) -> "Node":
        return self + other

    def __rsub__(self, other: Any) -> "Node":
        return call("-", other, self)

    def __rmul__(self, other: Any) -> "Node":
        return call("*", other, self)

    def __rtruediv__(self, other: Any) -> "Node":
        return call("/", other, self)


Expression = Node | float | str | None  # None is "no value"


@dataclass(frozen=True)
class Name(Node):
    """The value of an earlier step."""

    name: str


@dataclass(frozen=True)
class Input(Node):
    """A numeric column, with its blanks filled."""

    column: str


@dataclass(frozen=True)
class Label(Node):
    """A factor's level, with its blanks filled. Only a `Switch` reads it."""

    column: str
    positions: Mapping[str, int] = field(compare=False)  # how the levels that it names are encoded


@dataclass(frozen=True)
class Missing(Node):
    """1 where a column's cell was blank, and 0 elsewhere."""

    column: str


@dataclass(frozen=True)
class Defined(Node):
    """A quantity that the printed equation defines above its sum, such as a clipped column."""

    piece: Any
    expression: Expression


@dataclass(frozen=True)
class Call(Node):
    """One of `FUNCTIONS`, applied to its arguments."""

    function: str
    arguments: tuple[Expression, ...]


@dataclass(frozen=True)
class Switch(Node):
    """The entry for a text or a whole number, which must match exactly."""

    text: Expression
    table: Mapping[Any, Expression]
    otherwise: Expression


@dataclass(frozen=True)
class Bands(Node):
    """The entry for the band that a number is in. A band includes its upper edge."""

    number: Expression
    edges: tuple[float, ...]  # rising
    entries: tuple[Expression, ...]  # one more than the edges


Leaf = Input | Label | Missing


def call(function: str, *arguments: Any) -> Call:
    return Call(function, arguments)


def exponential(x: Expression) -> Node:
    """exp(x), kept from overflowing."""
    return call("exp", call("clip", x, -LARGEST_EXPONENT, LARGEST_EXPONENT))


def blank_key(column: str) -> tuple[str, str]:
    """Where an encoded table marks a column's blank cells."""
    return column, "blank"


def evaluate(expression: Any, table: Mapping[Any, Any]) -> Any:
    """The expression's value in each row of an encoded table. Arrays may serve as constants."""
    if not isinstance(expression, Node):
        return np.nan if expression is None else expression
    match expression:
        case Call():
            arguments = [evaluate(argument, table) for argument in expression.arguments]
            return FUNCTIONS[expression.function](*arguments)
        case Input() | Label():
            return table[expression.column]
        case Defined():
            return evaluate(expression.expression, table)
        case Switch():
            return _switch(expression, table)
        case Missing():
            return table[blank_key(expression.column)]
        case Bands():
            return evaluate(_as_conditions(expression), table)
        case Name():
            return table[expression.name]
    raise TypeError(f"{expression!r} is no expression.")


def _switch(switch: Switch, table: Mapping[Any, Any]) -> np.ndarray:
    cells = evaluate(switch.text, table)
    entries: dict[int | str, Any] = {}
    for level, entry in switch.table.items():
        key = switch.text.positions[level] if isinstance(switch.text, Label) else level
        entries[key] = evaluate(entry, table)
    values = evaluate(switch.otherwise, table)
    is_lookup = len(entries) > 2 and all(map(_is_number, [values, *entries.values()]))
    if is_lookup and isinstance(switch.text, Label):  # one pass, however many levels there are
        by_position = np.full(max(switch.text.positions.values()) + 2, values, float)
        by_position[np.array(list(entries))] = list(entries.values())
        return by_position[np.minimum(cells.astype(int), len(by_position) - 1)]
    for key, entry in entries.items():
        values = np.where(cells == key, entry, values)
    return values if entries else np.full(np.shape(cells), values)


def _as_conditions(bands: Bands) -> Expression:
    expression = bands.entries[-1]
    for edge, entry in zip(bands.edges[::-1], bands.entries[-2::-1], strict=True):
        expression = call("if", call("<=", bands.number, edge), entry, expression)
    return expression


def with_parts(expression: Expression, change: Callable[[Expression], Expression]) -> Expression:
    """The expression with `change` applied to each of its direct parts. A quantity has none."""
    match expression:
        case Call(function, arguments):
            return Call(function, tuple(map(change, arguments)))
        case Switch(text, table, otherwise):
            entries = {level: change(entry) for level, entry in table.items()}
            return Switch(change(text), entries, change(otherwise))
        case Bands(number, edges, entries):
            return Bands(change(number), edges, tuple(map(change, entries)))
    return expression


def nodes(expression: Expression, in_quantities: bool = True) -> Iterator[Expression]:
    """The expression and all that it is made of, constants included, from left to right."""
    yield expression
    match expression:
        case Call():
            parts = expression.arguments
        case Switch():
            parts = (expression.text, *expression.table.values(), expression.otherwise)
        case Bands():
            parts = (expression.number, *expression.edges, *expression.entries)
        case Defined() if in_quantities:
            parts = (expression.expression,)
        case _:
            return
    for part in parts:
        yield from nodes(part, in_quantities)


def substituted(expression: Expression, replace_leaf: Callable[[Leaf], Expression]) -> Expression:
    """The expression for an export: calls, switches, constants and whatever replaces its leaves."""
    match expression:
        case Input() | Label() | Missing():
            return replace_leaf(expression)
        case Defined():
            return substituted(expression.expression, replace_leaf)
        case Bands():
            return substituted(_as_conditions(expression), replace_leaf)
        case Estimate():
            return float(expression)
    return with_parts(expression, lambda part: substituted(part, replace_leaf))
