"""Which pieces a parsed expression is made of."""

from collections.abc import Mapping
from contextlib import suppress
from math import isfinite
from typing import Any

from bakeoff.srl.terms.columns import Column, Factor
from bakeoff.srl.terms.expressions import Call, Defined, Expression, Input, Label, Node, with_parts
from bakeoff.srl.terms.notation import variable
from bakeoff.srl.terms.parsing import CAP
from bakeoff.srl.terms.pieces.base import PIECES, Clipped, Piece, read
from bakeoff.srl.terms.pieces.levels import Level
from bakeoff.srl.terms.pieces.operation import Operation

Columns = Mapping[str, Column]


def pieces_by_factor(expression: Expression, columns: Columns) -> list[list[Piece]]:
    """For each factor of a product, its one piece; or for a column of labels, one a level."""
    match expression:
        case Call("*", (Node() as first, second)):
            return pieces_by_factor(first, columns) + pieces_by_factor(second, columns)
        case Label(name):
            factor = columns[name]
            assert isinstance(factor, Factor)
            return [[Level.of(factor, at) for at in range(1, len(factor.labels))]]
        case float() | Call("*") if _known(expression, columns) is None:
            raise ValueError("leave out the coefficient, and the intercept, which is always fitted")
    return [[_piece(expression, columns)]]


def _piece(expression: Expression, columns: Columns) -> Piece:
    piece = _known(expression, columns)
    if piece is not None:
        return piece
    expression = _with_quantities(expression, columns)
    match _known(expression, columns) or expression:
        case Piece() as piece:
            return piece
        case Call("clip", (number, float(low), float(high))):
            return Clipped(_operand(number, columns), low, high)
        case Call(function, arguments) if len(arguments) in (1, 2):
            return Operation(function, *(_operand(each, columns) for each in arguments))
        case Label(name):
            raise ValueError(f"{variable(name)} has levels, so compare it with a level in quotes")
    raise ValueError("it is none of the functions, comparisons and tables that a term may have")


def _operand(expression: Expression, columns: Columns) -> Any:
    match expression:
        case float() if isfinite(expression):
            return expression
        case Input(name):
            return name
        case Defined(piece):
            return piece
    return _piece(expression, columns)


def _known(expression: Expression, columns: Columns) -> Piece | None:
    """The first piece that has this very expression."""
    if not isinstance(expression, Node):
        return None
    for cls in PIECES.values():
        for piece in cls.guesses(expression, columns):
            with suppress(ArithmeticError):  # a guess may divide by 0
                if piece.expression == expression:
                    return piece
    return None


def _with_quantities(expression: Expression, columns: Columns) -> Expression:
    """The expression with its caps, and its pieces of several columns, marked as quantities."""
    match expression:
        case Call(function, (Node() as number, float(low), float(high))) if function == CAP:
            return read(Clipped(_operand(number, columns), low, high))

    def marked(part: Expression) -> Expression:
        piece = _known(part, columns) if isinstance(part, Call) else None
        if piece is not None and len(piece.columns) > 1:
            return read(piece)
        return _with_quantities(part, columns)

    return with_parts(expression, marked)
