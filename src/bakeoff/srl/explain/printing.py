"""An equation as Python arithmetic in the columns' own units."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from bakeoff.srl.equation import INTERCEPT, Equation, group_name
from bakeoff.srl.terms.columns import Column, Factor
from bakeoff.srl.terms.expressions import Defined, Leaf, Missing, nodes
from bakeoff.srl.terms.notation import (
    DEFINITIONS,
    Notation,
    identifier,
    in_full,
    quoted,
    rounded,
    variable,
)
from bakeoff.srl.terms.pieces.base import Clipped, NumberPiece, Piece, Source
from bakeoff.srl.terms.pieces.numbers import Blank, Power
from bakeoff.srl.terms.term import Term

COMMENT_COLUMN = 64  # comments line up, unless a term reaches past this
FARTHEST_CENTRE = 100  # in sds; a column that is further from 0 would dwarf the intercept


def as_printed(term: Term) -> tuple[Term, float]:
    """A plain line loses its centre, which moves into the intercept. Returns that centre too.

    Products and powers stay centred: multiplied out, a few terms would become many.
    """
    match term.pieces:
        case [Power(degree=1) as line] if abs(line.mean) < FARTHEST_CENTRE * line.sd:
            return Term(term.kind, (replace(line, mean=0.0),)), line.mean
    return term, 0.0


def equation_table(equation: Equation, digits: int = 6) -> pd.DataFrame:
    """The intercept and each term's text, with their coefficients: a column, or one a class."""
    printer = _Printer(equation, digits)
    centres = [as_printed(term)[1] for term in equation.terms]
    coefs = equation.coefs_in_units
    headings = list(equation.classes) if equation.link.has_scores else ["coefficient"]
    table = pd.DataFrame([equation.intercept - centres @ coefs, *coefs], columns=headings)
    table.insert(0, "term", [INTERCEPT, *printer.texts], allow_duplicates=True)
    return table


def rounded_sum(equation: Equation, of_class: int, digits: int) -> tuple[float, list[float]]:
    """The intercept and the coefficients of one linear predictor, as they are printed."""
    exact = [np.ravel(coef)[of_class] for coef in equation.coefs_in_units]
    coefs = [float(rounded(coef, digits)) for coef in exact]
    intercept = np.ravel(equation.intercept)[of_class]
    for coef, term in zip(coefs, equation.terms, strict=True):
        intercept -= coef * as_printed(term)[1]  # so that its rounding shifts no prediction
    sizes = equation.coefs if equation.importance is None else equation.importance
    return float(rounded(intercept, digits, np.abs(sizes).max(initial=0) or 1.0)), coefs


def equation_text(equation: Equation, digits: int = 6) -> str:
    """Python that computes one row's linear predictor, with levels as text."""
    printer = _Printer(equation, digits)
    left_side = equation.link.left_side
    notes = printer.fill_notes()
    if equation.link.has_scores:
        lines = []
        for position, label in enumerate(equation.classes):
            lines += [f"{quoted(str(label))}: (", *printer.sum_lines(position), "),"]
        lines = [f"{left_side} = {{", *(f"    {line}" for line in lines), "}"]
        notes.insert(0, "A class's probability is exp(its score), over the sum of those.")
    else:
        lines = [f"{left_side} = (", *printer.sum_lines(0), ")"]
        if equation.classes:
            notes.insert(0, f"The odds are those of class {quoted(str(equation.classes[1]))}.")
    for function, bound in zip(("max", "min"), equation.bounds or (), strict=False):
        if bound is not None:
            lines.append(f"{left_side} = {function}({left_side}, {in_full(bound)})")
    comments = [f"# {' '.join(note.splitlines())}" for note in notes]
    return "\n".join([*printer.definitions, *lines, *comments])


class _Printer:
    """The text of each term, and the lines above the sum that define its variables."""

    def __init__(self, equation: Equation, digits: int) -> None:
        self.equation = equation
        self.digits = digits
        found = [node for term in equation.terms for node in nodes(term.expression)]
        node_types = set(map(type, found))
        self.definitions = [line for cls, line in DEFINITIONS.items() if cls in node_types]
        self._names: dict[Source, str] = {}
        self._uses = Counter(node.piece for node in found if isinstance(node, Defined))
        self._with_blanks = {node.column for node in found if isinstance(node, Missing)}
        self._notation = Notation(self._name_of, digits)
        self.texts = list(map(self._text, equation.terms))

    def sum_lines(self, of_class: int) -> list[str]:
        """The indented lines of one linear predictor."""
        equation = self.equation
        intercept, coefs = rounded_sum(equation, of_class, self.digits)
        if not any(coefs):  # as for a reference class
            return [f"    {in_full(intercept)}"]
        is_first = not np.reshape(equation.coefs, (len(coefs), -1))[:, :of_class].any()
        body: list[tuple[str, str]] = []  # code, and a comment on it
        for columns, members in equation.members().items():
            body.append((f"# {group_name(tuple(map(variable, columns)))}", ""))
            for j in members:
                code = f"{'-' if coefs[j] < 0 else '+'} {in_full(abs(coefs[j]))} * {self.texts[j]}"
                body.append((code, self._support(j) if is_first else ""))
        width = max((len(code) for code, _ in body if len(code) <= COMMENT_COLUMN), default=0)
        return [
            f"    {in_full(intercept)}",
            *(f"    {code:{width}}  {comment}".rstrip() for code, comment in body),
        ]

    def fill_notes(self) -> list[str]:
        """How to fill the columns whose blanks have no term."""
        encoder = self.equation.encoder
        filled = self.equation.columns.keys() - self._with_blanks
        notes = []
        for column in encoder.columns:
            if column.name in filled:
                by_neighbours = encoder.donors is not None
                value = "from the nearest training rows" if by_neighbours else _typical(column)
                notes.append(f"{variable(column.name)}: if missing, {value}.")
        return notes

    def _support(self, j: int) -> str:
        if self.equation.rows is None:
            return ""
        rows = self.equation.rows[j]
        return f"# {rows:,} {'row' if rows == 1 else 'rows'}"

    def _text(self, term: Term) -> str:
        pieces = as_printed(term)[0].pieces
        return " * ".join(self._notation.factor(piece.expression) for piece in pieces)

    def _name_of(self, node: Leaf | Defined) -> str:
        if isinstance(node, Defined):
            return self._quantity(node.piece)
        return variable(node.column if isinstance(node, Missing) else self._filled(node.column))

    def _filled(self, column: str) -> str:
        if column not in self._with_blanks:
            return column
        if column not in self._names:
            typical = _typical(self.equation.encoder.by_name[column])
            text = f"{typical} if missing({variable(column)}) else {variable(column)}"
            self._define(column, self._unused(f"{column}_filled"), text)
        return self._names[column]

    def _quantity(self, piece: Piece) -> str:
        """Its name; or its text if it would share a name, as two clips of one column would."""
        if piece not in self._names:
            name = self._in_place(piece)
            if name is None and piece != self._most_used(piece.identifier):
                return self._notation.factor(piece.expression)
            text = self._notation.text(piece.expression)
            self._define(piece, name or self._unused(piece.identifier), text)
        return variable(self._names[piece])

    def _most_used(self, name: str) -> Piece | None:
        rivals = (each for each, _ in self._uses.most_common() if each.identifier == name)
        return next((each for each in rivals if not self._in_place(each)), None)

    def _in_place(self, quantity: Piece) -> str | None:
        """A clipped column keeps its name, if that is plain and no piece reads beyond the clip."""
        if not (isinstance(quantity, Clipped) and isinstance(quantity.source, str)):
            return None
        pieces = (piece for term in self.equation.terms for piece in term.pieces)
        readers = (piece for piece in pieces if quantity.source in piece.columns)
        name = self._filled(quantity.source)
        if name == variable(name) and all(_is_level_beyond(each, quantity) for each in readers):
            return name
        return None

    def _define(self, source: Source, name: str, text: str) -> None:
        self._names[source] = name
        self.definitions.append(f"{variable(name)} = {text}")

    def _unused(self, wish: str) -> str:
        name = identifier(wish)
        while name in self._names.values() or name in self.equation.encoder.by_name:
            name += "_"
        return name


def _typical(column: Column) -> str:
    if isinstance(column, Factor):
        return quoted(column.labels[column.typical])
    return in_full(column.typical)


def _is_level_beyond(piece: Piece, clip: Clipped) -> bool:
    """Whether a piece would be the same if its column were clipped first."""
    if not isinstance(piece, NumberPiece):
        return isinstance(piece, Blank)
    source = piece.source
    if isinstance(source, Clipped) and source.source == clip.source:
        return clip.low <= source.low and source.high <= clip.high
    if not (piece.bounded and isinstance(source, str)):
        return False
    marks = [clip.low, clip.high, *piece.own_knots]
    margin = np.ptp(marks) + 1
    cells = np.array([min(marks) - margin, *piece.own_knots, max(marks) + margin])
    clipped = clip.evaluate({source: cells})
    return np.array_equal(piece.evaluate({source: cells}), piece.evaluate({source: clipped}))
