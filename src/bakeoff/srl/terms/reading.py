"""The terms that some lines of text spell, on one table."""

import ast
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from itertools import product
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.srl.terms.columns import Column, Encoded, Numeric, is_factor, learn_columns, level_name
from bakeoff.srl.terms.encoding import Encoder
from bakeoff.srl.terms.lines import MAX_TERMS, TOO_MANY, Line, syntax_tree, term_lines_of
from bakeoff.srl.terms.notation import COMPARISONS, variable
from bakeoff.srl.terms.parsing import Parser
from bakeoff.srl.terms.pieces.base import Clipped, NumberPiece, Piece
from bakeoff.srl.terms.pieces.cycle import Cycle
from bakeoff.srl.terms.pieces.numbers import Power
from bakeoff.srl.terms.pieces.operation import Operation
from bakeoff.srl.terms.pieces.table import Table
from bakeoff.srl.terms.recognition import pieces_by_factor
from bakeoff.srl.terms.rounding import round_quantiles
from bakeoff.srl.terms.term import Term

MAX_COLUMNS = 8  # in a term, since a row's reasons look at every subset of them
UNDEFINED = (
    "it has no finite value somewhere in its columns' range. A logarithm, a root or a divisor "
    "must stay above 0, as in log(x + 1) or y / max(x, 1)"
)


def columns_for(
    terms: str | Iterable[str], frame: pd.DataFrame, strict: bool = True
) -> list[Column]:
    """The frame's columns as a search learns them, with the rare levels and blanks that are named.

    A table may name a level that no row has. So may any term, unless `strict`.
    """
    levels: dict[str, set[str]] = defaultdict(set)
    with_blanks = set()

    def present(name: str) -> set[str]:
        return set(map(level_name, frame[name].dropna().unique())) if name in frame else set()

    for line in term_lines_of(terms):
        with line.named_in_errors():
            tree = syntax_tree(line.text, frame.columns)
        for name in _bare_names(tree):
            if name in frame and is_factor(frame[name]):
                levels[name] |= present(name)
        for node in ast.walk(tree):
            match node:
                case ast.Call(ast.Name("missing"), [ast.Name(name)]):
                    with_blanks.add(name)
                case ast.Call(ast.Attribute(ast.Dict(keys)), [ast.Name(name), _]):
                    levels[name] |= _constants(keys)
                case ast.Compare(ast.Name(name), [ast.Eq() | ast.NotEq() | ast.In() | ast.NotIn()]):
                    named = _constants(ast.walk(node))
                    levels[name] |= named & present(name) if strict else named
    columns = learn_columns(frame, "zv", rare_share=None, blanks=True, kept_levels=levels)
    return [replace(c, has_blanks=True) if c.name in with_blanks else c for c in columns]


def _bare_names(tree: ast.expr) -> list[str]:
    """The columns that are themselves factors of a product."""
    if isinstance(tree, ast.BinOp) and isinstance(tree.op, ast.Mult):
        return _bare_names(tree.left) + _bare_names(tree.right)
    return [tree.id] if isinstance(tree, ast.Name) else []


def _constants(nodes: Iterable[Any]) -> set[str]:
    return {level_name(node.value) for node in nodes if isinstance(node, ast.Constant)}


def read_terms(
    terms: str | Iterable[str],
    columns: Mapping[str, Column],
    table: Encoded,
    constant: Collection[str] = (),
    strict: bool = True,
) -> list[tuple[Line, Term]]:
    """Each term, after the line that spells it. Its inputs are clipped to their range in `table`.

    `constant` are the further columns, which do not vary. A line that reads one is refused if
    `strict`, and else passed over. A ValueError names the line at fault.
    """
    found: list[tuple[Line, Term]] = []
    for line in term_lines_of(terms):
        with line.named_in_errors(), np.errstate(all="ignore"):
            tree = syntax_tree(line.text, {*columns, *constant})
            names = [node.id for node in ast.walk(tree) if isinstance(node, ast.Name)]
            unusable = [variable(name) for name in names if name in constant]
            if unusable and strict:
                raise ValueError(f"the values of {unusable[0]} are all alike, or all rare")
            if not unusable:
                its_terms = _terms(tree, columns, table, MAX_TERMS - len(found))
                found += [(line, term) for term in its_terms]
    return found


def _terms(tree: ast.expr, columns: Mapping[str, Column], table: Encoded, most: int) -> list[Term]:
    """One term, or one for each level but the first of a column of labels."""
    match tree:
        case ast.BinOp(left, ast.Add(), right, col_offset=0) if not _constants([left, right]):
            raise ValueError("write one term a line, or put a sum in brackets to make it one term")
    factors = pieces_by_factor(Parser(columns).expression(tree), columns)
    if prod(map(len, factors)) > most:
        raise ValueError(TOO_MANY)
    terms = []
    for pieces in product(*factors):
        clipped = [_within_range(piece, columns, table) for piece in pieces]
        pieces = tuple(Power(each, 0.0) if isinstance(each, Clipped) else each for each in clipped)
        terms.append(Term(_kind(pieces), pieces))
        _check_values(terms[-1], columns, table)
    return terms


def _kind(pieces: tuple[Piece, ...]) -> str:
    match pieces:
        case [Power(degree=degree)] if degree != 1:
            return f"power{degree}"
        case [piece]:
            return piece.kind
    return f"interaction{len(pieces) - 1}"


def _within_range(source: Any, columns: Mapping[str, Column], table: Encoded) -> Any:
    """A column, piece or constant, with each number that it could extrapolate along clipped."""

    def clipped(part: Any) -> Any:
        return _within_range(part, columns, table)

    match source:
        case str():
            column = columns[source]
            assert isinstance(column, Numeric)
            return Clipped(source, column.low, column.high)
        case Clipped(inner, low, high):
            inner = clipped(inner)
            if not isinstance(inner, Clipped):
                return Clipped(inner, low, high)
            return Clipped(inner.source, *np.clip([inner.low, inner.high], low, high).tolist())
        case Operation(function, first, second) if function not in COMPARISONS:
            return Operation(function, clipped(first), clipped(second))
        case Operation() | Cycle() | Table() | Piece(bounded=True):
            return source
        case NumberPiece():
            return replace(source, source=clipped(source.source))
        case Piece() if len(source.columns) > 1:  # a ratio, a difference or a distance
            values = source.evaluate(table)
            if not np.isfinite(values).all():
                raise ValueError(UNDEFINED)
            ends = round_quantiles(values, np.array([0, 1])) if np.ptp(values) else values[:2]
            return Clipped(source, *map(float, ends))
    return source


def _check_values(term: Term, columns: Mapping[str, Column], table: Encoded) -> None:
    """A term must have a value in each row, and wherever its numbers are at their ends or at 0."""
    if not 0 < len(term.columns) <= MAX_COLUMNS:
        raise ValueError(f"a term must read between 1 and {MAX_COLUMNS} columns")
    encoder = Encoder([columns[name] for name in term.columns])
    numbers = [column for column in encoder.columns if isinstance(column, Numeric)]
    corners = np.array(
        list(product(*((c.low, c.high, min(max(0, c.low), c.high)) for c in numbers)))
    )
    extremes = encoder.typical_rows(len(corners))
    extremes |= {column.name: cells for column, cells in zip(numbers, corners.T, strict=True)}
    if not all(np.isfinite(term.values(rows) ** 2).all() for rows in (table, extremes)):
        raise ValueError(UNDEFINED)
