"""The lines above an equation that fill its inputs and hold them within their range."""

import re
from collections.abc import Sequence
from math import inf

from bakeoff.srl.bare import BareModel
from bakeoff.srl.terms.columns import Column, Factor, Numeric
from bakeoff.srl.terms.pieces import Blank, Piece, Term, in_full, quoted, variable

Bounds = tuple[float, float]

MISSING = "missing = lambda cell: cell is None or cell != cell"


def _typical(column: Column) -> str:
    if isinstance(column, Factor):
        return quoted(column.labels[column.typical])
    return in_full(column.typical)


def _range(term: Term, name: str) -> Bounds | None:
    return next(((low, high) for held, low, high in term.ranges if held == name), None)


def _widest_ranges(terms: Sequence[Term]) -> dict[str, Bounds]:
    """For each column, the least range that leaves all of its pieces as they are."""
    widest: dict[str, Bounds] = {}
    for term in terms:
        for name in (p.column for p in term.pieces if not p.bounded and not isinstance(p, Blank)):
            low, high = _range(term, name) or (-inf, inf)
            lowest, highest = widest.get(name, (low, high))
            widest[name] = min(low, lowest), max(high, highest)
    return widest


class Inputs:
    """Names the variable that each piece reads, and collects the lines that define those."""

    def __init__(self, model: BareModel) -> None:
        pieces = [piece for term in model._selected().terms for piece in term.pieces]
        self._columns = {column.name: column for column in model.encoder_.columns}
        self._by_neighbours = model.encoder_.donors is not None
        self._blank = {piece.column for piece in pieces if isinstance(piece, Blank)}
        self._only_filled = {piece.column for piece in pieces} - self._blank
        self._widest = _widest_ranges(model._selected().terms)
        self._taken = set(model.column_names_)
        self._names: dict[str, str] = {}  # by the expression that defines them

    def name(self, term: Term, piece: Piece) -> str:
        name = source = piece.column
        if isinstance(piece, Blank):
            return name
        column = self._columns[name]
        if name in self._blank:
            filled = f"{_typical(column)} if missing({variable(name)}) else {variable(name)}"
            source = self._define(filled, f"{name}_filled")
        clipped = isinstance(column, Numeric) and column.clipped
        bounds = (
            (column.low, column.high)
            if isinstance(column, Numeric) and clipped
            else _range(term, name)
        )
        if bounds is None:
            return source
        held = self._held(source, *bounds)
        # If no term reads the free value, a plain name can stay as it is.
        if (clipped or bounds == self._widest.get(name)) and variable(source) == source:
            return self._names.setdefault(held, source)
        return self._define(held, f"{name}_held")

    def lines(self) -> list[str]:
        definitions = [f"{name} = {expression}" for expression, name in self._names.items()]
        return [MISSING, *definitions] if self._blank else definitions

    def notes(self) -> list[str]:
        """How to fill the columns whose blanks have no term."""
        return [
            f"{variable(name)}: if missing, "
            f"{'from the nearest training rows' if self._by_neighbours else _typical(column)}."
            for name, column in self._columns.items()
            if name in self._only_filled
        ]

    def _held(self, source: str, low: float, high: float) -> str:
        return f"min(max({variable(source)}, {in_full(low)}), {in_full(high)})"

    def _define(self, expression: str, wish: str) -> str:
        if expression not in self._names:
            name = wish if variable(wish) == wish else re.sub(r"\W|^(?=\d)", "_", wish, flags=re.A)
            while name in self._taken:
                name += "_"
            self._taken.add(name)
            self._names[expression] = name
        return self._names[expression]
