"""An equation's terms as the text of terms.txt, in which each line stands alone."""

import re
import textwrap
from dataclasses import replace
from math import inf

import numpy as np

from bakeoff.srl.equation import Equation
from bakeoff.srl.terms.columns import Column, Numeric
from bakeoff.srl.terms.encoding import Encoder
from bakeoff.srl.terms.expressions import Defined, Expression, Leaf, with_parts
from bakeoff.srl.terms.notation import Notation, in_full, quoted, variable
from bakeoff.srl.terms.pieces.base import Clipped, NumberPiece, Piece
from bakeoff.srl.terms.pieces.numbers import Power
from bakeoff.srl.terms.term import Term

HELP = """\
# The terms of an equation, one a line. Delete, change or add lines, and fit them with
# `bakeoff compare --terms FILE` or, in Python, an Equation estimator. Each gets a coefficient.
#
#   age    log(income + 1)    age^2    debt / income    age * (sex == "m")
#   max(age - 60, 0)          a slope that starts at 60
#   site                      a term for each level but the first
#   site in ["a", "b"]        one term for two levels
#   clip(income, 0, 400)      level beyond 0 and 400; write income to remove the cap
#   missing(income)           1 for a blank; other terms read the median or commonest level there
#
# A table, in {} or [], keeps its entries and gets one coefficient.
"""
LOG_LINK = "# link: log"
REDUNDANT = "# {}    adds nothing to the other lines, unless you delete one"
LISTED_LEVELS = 30


def terms_text(equation: Equation) -> str:
    """The whole file, with comments on how to edit it and on the columns."""
    lines = [HELP]
    if equation.link.name == "log":
        lines += [f"{LOG_LINK} (with this line, the terms add up to the log of the prediction)", ""]
    for term, line in zip(equation.terms, term_lines(equation), strict=True):
        lines.append(REDUNDANT.format(line) if term in equation.redundant else line)
    lines += ["", "# The columns:"]
    for column in equation.encoder.columns:
        described = f"{variable(column.name)}: {_values(column)}"
        lines += textwrap.wrap(described, 100, initial_indent="#   ", subsequent_indent="#       ")
    return "\n".join(lines) + "\n"


def has_log_link(text: str) -> bool:
    return bool(re.search(rf"^\W*{LOG_LINK}\b", text, re.MULTILINE))


def _values(column: Column) -> str:
    if isinstance(column, Numeric):
        values = f"{in_full(column.low)} to {in_full(column.high)}"
    else:
        values = ", ".join(map(quoted, column.levels[:LISTED_LEVELS])) or "labels"
        if column.levels and len(column.labels) > min(len(column.levels), LISTED_LEVELS):
            values += " and others"
    return f"{values}, with blanks" if column.has_blanks else values


def term_lines(equation: Equation) -> list[str]:
    """The text of each term, on the raw columns. It shows only the caps within their range."""

    def name_of(node: Leaf | Defined) -> str:
        if not isinstance(node, Defined):
            return variable(node.column)
        cap = node.piece
        low, high = training_range(cap, equation.encoder)
        number = written_out(cap.x, equation.encoder)
        arguments = number, max(low, cap.low), min(high, cap.high)
        return f"clip({', '.join(map(notation.text, arguments))})"

    notation = Notation(name_of, on_one_line=True)
    lines = []
    for term in equation.terms:
        factors = factors_of(_uncentred(term), equation.encoder)
        line = " * ".join(map(notation.factor, factors))
        is_ambiguous = line in equation.encoder.by_name and line != variable(line)
        lines.append(f"({line})" if is_ambiguous else line)
    return lines


def _uncentred(term: Term) -> Term:
    match term.pieces:
        case [Power(degree=1) as line]:
            return Term(term.kind, (replace(line, mean=0.0),))
    return term


def factors_of(term: Term, encoder: Encoder) -> list[Expression]:
    """Each piece's expression, in which only the caps that matter are still `Defined`."""
    return [written_out(_without_idle_cap(p, encoder).expression, encoder) for p in term.pieces]


def written_out(expression: Expression, encoder: Encoder) -> Expression:
    """The expression with each quantity spelled out, unless it is a cap within the range."""
    if not isinstance(expression, Defined):
        return with_parts(expression, lambda part: written_out(part, encoder))
    piece = expression.piece
    if not isinstance(piece, Clipped):
        return written_out(piece.expression, encoder)
    low, high = training_range(piece, encoder)
    return piece.x if piece.low <= low and high <= piece.high else expression


def _without_idle_cap(piece: Piece, encoder: Encoder) -> Piece:
    """A cap is idle where the piece is level anyway, as on the flat side of a hinge."""
    if not (isinstance(piece, NumberPiece) and isinstance(piece.source, Clipped)):
        return piece
    cap = piece.source
    ends = np.array(training_range(cap, encoder))
    with np.errstate(all="ignore"):
        shape = replace(piece, source="x").evaluate
        is_idle = np.array_equal(shape({"x": ends}), shape({"x": ends.clip(cap.low, cap.high)}))
    return replace(piece, source=cap.source) if is_idle else piece


def training_range(cap: Clipped, encoder: Encoder) -> tuple[float, float]:
    """The training range of what is capped. That of a derived quantity is not known."""
    column = encoder.by_name[cap.source] if isinstance(cap.source, str) else None
    return (column.low, column.high) if isinstance(column, Numeric) else (-inf, inf)
