"""Products and powers do not extrapolate: their inputs are clipped to the training range."""

from functools import cache, reduce

import numpy as np

from bakeoff.srl.selection import Fold
from bakeoff.srl.terms.columns import Column, Encoded, Numeric
from bakeoff.srl.terms.pieces.base import NumberPiece, Piece
from bakeoff.srl.terms.term import Term


def clip_products(terms: list[Term], columns: list[Column]) -> list[Term]:
    """Clip the inputs of products and powers. Main effects stay free, to follow a trend."""
    ranges = {c.name: (c.low, c.high) for c in columns if isinstance(c, Numeric)}

    @cache
    def clipped(piece: Piece) -> Piece:
        return piece.clipped(*ranges[piece.columns[0]]) if isinstance(piece, NumberPiece) else piece

    return [
        term if term.kind == "main" else Term(term.kind, tuple(map(clipped, term.pieces)))
        for term in terms
    ]


def held_out_cells(
    columns: list[Column], table: Encoded, fold: Fold
) -> tuple[Encoded, Encoded, set[str]]:
    """A fold's held-out rows, for products and for main effects; and the columns with a stray cell.

    For products, numbers are clipped to the fold's training range. For main effects the range is
    wider by its own width on each side. A trend gets that far, and one wild cell cannot choose the
    model for all the rows.
    """
    train, test = fold
    clipped = {key: cells[test] for key, cells in table.items()}
    nearly_free = dict(clipped)
    strays = set()
    names = [column.name for column in columns if isinstance(column, Numeric)]
    seen = np.array([table[name][train] for name in names]).reshape(len(names), len(train))
    new = np.array([clipped[name] for name in names]).reshape(len(names), len(test))
    low = seen.min(axis=1)
    high = seen.max(axis=1)
    for at in np.flatnonzero((new.min(axis=1) < low) | (new.max(axis=1) > high)):
        strays.add(names[at])
        width = high[at] - low[at]
        clipped[names[at]] = new[at].clip(low[at], high[at])
        nearly_free[names[at]] = new[at].clip(low[at] - width, high[at] + width)
    return clipped, nearly_free, strays


def held_out_values(
    columns: list[Column],
    table: Encoded,
    terms: list[Term],
    matrix: np.ndarray,
    fold: Fold,
    wanted: np.ndarray,
) -> np.ndarray:
    """The wanted terms' values on a fold's `held_out_cells`."""
    clipped, nearly_free, strays = held_out_cells(columns, table, fold)
    values = matrix[wanted[:, None], fold[1]]
    if not strays:
        return values
    in_product = cache(lambda piece: piece.evaluate(clipped))
    for at, j in enumerate(wanted.tolist()):
        term = terms[j]
        if all(strays.isdisjoint(piece.columns) for piece in term.pieces):
            continue
        if term.kind == "main":
            values[at] = term.values(nearly_free)
        else:
            values[at] = reduce(np.multiply, map(in_product, term.pieces))
    return values
