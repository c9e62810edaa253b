"""A term from its text. Python's parser gives a syntax tree, and nothing in it is ever run."""

import ast
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from math import isfinite
from operator import add, mul, sub, truediv
from typing import Any

from bakeoff.srl.terms.columns import Column, Factor, Numeric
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
    with_parts,
)
from bakeoff.srl.terms.notation import FUNCTION_NAMES, Notation, identifier, variable
from bakeoff.srl.terms.pieces.base import (
    PIECES,
    Clipped,
    NumberPiece,
    Piece,
    Source,
    plain_name,
    read,
)
from bakeoff.srl.terms.pieces.levels import positions_of
from bakeoff.srl.terms.term import Term

OPERATORS: dict[type, Any] = {
    ast.Add: add,
    ast.Sub: sub,
    ast.Mult: mul,
    ast.Div: truediv,
    ast.Pow: pow,
}
COMPARISONS = {
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Eq: "==",
    ast.NotEq: "!=",
}
QUOTED = re.compile(r"""  "(?:\\.|[^"\\])*"  |  '(?:\\.|[^'\\])*'  |  `([^`]*)`  """, re.VERBOSE)


def parse_term(
    text: str, columns: Mapping[str, Column], variables: Mapping[str, Source] | None = None
) -> Term:
    """The term that a text spells, in the notation of a printed equation.

    Parameters
    ----------
    text : str
        A product of pieces, without a coefficient. If it is no term, a ValueError names any
        unknown column, level or function.
    columns : mapping
        What was learned of each column, by name.
    variables : mapping, optional
        What the names that an equation defines stand for. Without it, `x_filled` is the column
        `x`, and `x_held` is that column within its training range.

    Examples
    --------
    >>> parse_term("max(age - 60, 0) * bmi", model.encoder_.by_name).name
    'max(age - 60, 0) × bmi'
    """
    try:
        expression = _Reader(columns, variables or {}).read(text)
        pieces = _pieces(_factors(expression), columns)
    except (SyntaxError, RecursionError, MemoryError, ArithmeticError, TypeError):
        raise ValueError(f"Cannot read the term {text!r}: it is not valid arithmetic.") from None
    except ValueError as error:
        raise ValueError(f"Cannot read the term {text!r}: {error}.") from None
    return Term(f"interaction{len(pieces) - 1}" if len(pieces) > 1 else pieces[0].kind, pieces)


class _Reader:
    """Turns a text into an expression. Its methods are the grammar."""

    def __init__(self, columns: Mapping[str, Column], variables: Mapping[str, Source]) -> None:
        self.columns = columns
        self.variables = variables
        self.in_backticks: dict[str, str] = {}  # by the identifier that stands in for each

    def read(self, text: str) -> Expression:
        prefix = "_" * (1 + max(map(len, re.findall("_+", text)), default=0))

        def stand_in(match: re.Match[str]) -> str:
            if match[1] is None:
                return match[0]
            plain = f"{prefix}{len(self.in_backticks)}"
            escaped = match[1].encode("ascii", "backslashreplace")
            self.in_backticks[plain] = escaped.decode("unicode_escape")
            return plain

        return self._expression(ast.parse(QUOTED.sub(stand_in, text).strip(), mode="eval").body)

    def _expression(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(int(number) | float(number)) if isfinite(number):
                return float(number)
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float()) as operand):
                return -self._expression(operand)
            case ast.Name():
                return self._number(node)
            case ast.BinOp(left, ast.Div(), ast.Name() as right):
                return self._expression(left) / self._divisor(right)
            case ast.BinOp(left, operator, right) if type(operator) in OPERATORS:
                return OPERATORS[type(operator)](self._expression(left), self._expression(right))
            case ast.Compare(left, [operator], [right]):
                return self._comparison(left, operator, right)
            case ast.IfExp(test, body, orelse):
                return _conditional(*map(self._expression, (test, body, orelse)))
            case ast.Call(ast.Name("missing"), [ast.Name() as column], []):
                return self._missing(column)
            case ast.Call(ast.Name(function), arguments, []):
                return self._function(self.in_backticks.get(function, function), arguments)
            case ast.Call(ast.Attribute(ast.Dict(keys, values), "get"), [column, otherwise], []):
                label = self._label(column)
                levels = [self._level(label, key) for key in keys]
                entries = dict(zip(levels, map(self._expression, values), strict=True))
                return Switch(label, entries, self._expression(otherwise))
            case ast.List(entries):
                return tuple(map(self._expression, entries))
            case ast.Subscript(table, ast.Call(ast.Name("band"), [number, ast.List() as edges])):
                return _banded(*map(self._expression, (table, number, edges)))
        raise ValueError(f"{self._shown(node)} is not allowed in a term")

    def _shown(self, node: ast.expr) -> str:
        return re.sub(r"\w+", lambda m: self.in_backticks.get(m[0], m[0]), ast.unparse(node))

    def _source(self, node: ast.Name) -> Source:
        name = self.in_backticks.get(node.id, node.id)
        if name in self.variables:
            return self.variables[name]
        if name in self.columns:
            return name
        for column in self.columns.values():
            if name.rstrip("_") == identifier(f"{column.name}_filled"):
                return column.name
            is_clipped = name.rstrip("_") == identifier(f"{column.name}_held")
            if is_clipped and isinstance(column, Numeric):
                return Clipped(column.name, column.low, column.high)
        raise ValueError(f"there is no column {name!r}")

    def _number(self, node: ast.Name) -> Node:
        source = self._source(node)
        if isinstance(source, str) and isinstance(self.columns[source], Factor):
            raise ValueError(f"{source!r} has levels, so compare it with a level in quotes")
        return read(source)

    def _divisor(self, node: ast.Name) -> Node:
        """A column that divides is clipped at its least training value, so that it is never 0."""
        number = self._number(node)
        column = self.columns[number.column] if isinstance(number, Input) else None
        if not isinstance(column, Numeric):
            return number
        if column.low <= 0:
            name = variable(column.name)
            raise ValueError(f"{name} is not always positive, so divide by max({name}, a number)")
        return call("max", number, column.low)

    def _label(self, node: ast.expr) -> Label:
        source = self._source(node) if isinstance(node, ast.Name) else None
        factor = self.columns[source] if isinstance(source, str) else None
        if not isinstance(factor, Factor):
            raise ValueError(f"{self._shown(node)} has no levels")
        return Label(factor.name, positions_of(factor.levels))

    def _level(self, label: Label, node: ast.expr | None) -> str:
        if not (isinstance(node, ast.Constant) and isinstance(node.value, str)):
            raise ValueError(f"a level of {label.column!r} must be in quotes")
        if node.value not in label.positions:
            known = list(label.positions)
            raise ValueError(f"{label.column!r} has no level {node.value!r}; it has {known}")
        return node.value

    def _missing(self, node: ast.Name) -> Missing:
        source = self._source(node)
        name = source if isinstance(source, str) else source.columns[0]
        if not self.columns[name].has_blanks:
            raise ValueError(f"{name!r} had too few blank cells for a term of its own")
        return Missing(name)

    def _comparison(self, left: ast.expr, operator: ast.cmpop, right: ast.expr) -> Node:
        match operator, right:
            case ast.In() | ast.NotIn(), ast.List(levels) | ast.Tuple(levels) | ast.Set(levels):
                pass
            case ast.Eq() | ast.NotEq(), ast.Constant(str()):
                levels = [right]
            case _ if type(operator) in COMPARISONS:
                sides = map(self._expression, (left, right))
                return call(COMPARISONS[type(operator)], *sides)
            case _:
                raise ValueError(f"{self._shown(left)} must be compared with a number or a level")
        label = self._label(left)
        mark = float(isinstance(operator, ast.In | ast.Eq))
        return Switch(label, {self._level(label, level): mark for level in levels}, 1 - mark)

    def _function(self, name: str, arguments: list[ast.expr]) -> Node:
        if name not in FUNCTION_NAMES:
            raise ValueError(f"there is no function {name!r}, only {sorted(FUNCTION_NAMES)}")
        values = [self._expression(argument) for argument in arguments]
        if name in ("max", "min"):
            values.sort(key=lambda value: not isinstance(value, Node))  # max(0, x) is max(x, 0)
        match name, values:
            case "min", [Call("max", (x, float(low))), float(high)] if low < high:
                return call("clip", x, low, high)
        return call(name, *values)


def _banded(table: Any, number: Expression, edges: tuple[float, ...]) -> Expression:
    """The entry of a list, or of each row of a two-way table, for the band that a number is in."""
    if isinstance(table, tuple):
        return Bands(number, edges, table)
    if not isinstance(table, Switch | Bands):
        raise ValueError("band() must choose from a list")
    return with_parts(table, lambda row: Bands(number, edges, row) if type(row) is tuple else row)


def _conditional(test: Expression, if_true: Expression, if_false: Expression) -> Node:
    if isinstance(test, Switch) and test.otherwise == 0 and set(test.table.values()) == {1}:
        return Switch(test.text, dict.fromkeys(test.table, if_true), if_false)
    return call("if", test, if_true, if_false)


def _factors(expression: Expression) -> list[Expression]:
    if isinstance(expression, Call) and expression.function == "*":
        return [*_factors(expression.arguments[0]), *expression.arguments[1:]]
    return [expression]


def _pieces(factors: list[Any], columns: Mapping[str, Column]) -> tuple[Piece, ...]:
    """The pieces of a product. A piece that is itself a product takes up several factors."""
    if not factors:
        return ()
    for count in range(1, len(factors) + 1):
        expression = reduce(mul, factors[:count])
        piece = _piece(expression, columns)
        if piece is None:
            piece = _piece(_with_quantities(expression, columns), columns)
        if piece is not None:
            return piece, *_pieces(factors[count:], columns)
    if not isinstance(factors[0], Node):
        raise ValueError("leave out its coefficient")
    shown = Notation(plain_name).text(factors[0])
    raise ValueError(f"{shown} is none of the pieces that a term may have")


def _piece(expression: Expression, columns: Mapping[str, Column]) -> Piece | None:
    """The first piece that has this very expression."""
    if not isinstance(expression, Node):
        return None
    for cls in PIECES.values():
        for piece in cls.guesses(expression, columns):
            with suppress(ArithmeticError):  # a guess may divide by 0
                if piece.expression == expression:
                    return _unclipped(piece) if piece.bounded else piece
    return None


def _unclipped(piece: Piece) -> Piece:
    """A printed equation may clip a column under its own name, which bounded pieces then share."""
    if isinstance(piece, NumberPiece) and isinstance(piece.source, Clipped):
        source = piece.source.source
        return replace(piece, source=source) if isinstance(source, str) else piece
    return piece


def _with_quantities(expression: Expression, columns: Mapping[str, Column]) -> Expression:
    """The expression with each part that is a piece of several columns marked as a quantity."""

    def marked(part: Expression) -> Expression:
        piece = None if isinstance(part, Defined) else _piece(part, columns)
        if piece is not None and len(piece.columns) > 1:
            return read(piece)
        return with_parts(part, marked)

    return with_parts(expression, marked)
