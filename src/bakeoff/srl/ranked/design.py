"""The sparsity-ranked lasso's candidate terms, and their values on the training rows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, reduce
from itertools import combinations
from math import comb

import numpy as np
import pandas as pd

from bakeoff.srl.terms.columns import (
    COMMON_SHARE,
    Column,
    Encoded,
    Factor,
    Numeric,
    is_uninformative,
)
from bakeoff.srl.terms.pieces.base import Piece
from bakeoff.srl.terms.pieces.levels import Level
from bakeoff.srl.terms.pieces.numbers import Blank, Power
from bakeoff.srl.terms.term import Term

RARE_LEVEL = "rare_level"  # a kind of term
MAX_TERMS = 50_000
MAX_BYTES = 4e9
BYTES_A_CELL = 16  # the design, and the solver's centred copy


def _is_continuous(column: Column) -> bool:
    return isinstance(column, Numeric) and not column.is_flag


def _levels(factor: Factor) -> list[Level]:
    """An indicator for every level."""
    return [Level.of(factor, at) for at in range(len(factor.labels))] if factor.levels else []


def rare_levels(columns: list[Column], frame: pd.DataFrame) -> list[Piece]:
    """The levels too rare to be multiplied: a hundred towns would make thousands of products."""
    rare: list[Piece] = []
    for column in columns:
        if isinstance(column, Factor):
            codes = column.encode(frame[column.name])
            counts = np.bincount(codes[~np.isnan(codes)].astype(int), minlength=len(column.labels))
            is_rare = counts < COMMON_SHARE * counts.sum()
            rare += [piece for at, piece in enumerate(_levels(column)) if is_rare[at]]
    return rare


def count_terms(
    columns: list[Column], n_rows: int, interactions: int, poly: int, rare: Sequence[Piece]
) -> int:
    """The number of candidates before filtering. Refuses a design that is too large."""
    mains = sum(len(_levels(column)) if isinstance(column, Factor) else 1 for column in columns)
    bases = mains - len(rare)
    products = sum(comb(bases, size) for size in range(2, min(interactions + 1, bases) + 1))
    powers = (poly - 1) * sum(map(_is_continuous, columns))
    count = mains + products + powers + sum(column.has_blanks for column in columns)
    needed = count * n_rows * BYTES_A_CELL
    if count > MAX_TERMS or needed > MAX_BYTES:
        if products > powers:
            remedy = f"Lower interactions (now {interactions})"
        else:
            remedy = f"Lower poly (now {poly})" if powers else "Use fewer rows"
        raise ValueError(
            f"{count:,} candidate terms on {n_rows:,} rows would need {-(-needed // 10**6):,} MB. "
            f"The limits are {MAX_TERMS:,} terms and {MAX_BYTES / 1e6:,.0f} MB. "
            f"{remedy}, or use fewer columns."
        )
    return count


def _candidates(
    columns: list[Column], interactions: int, poly: int, rare: set[Piece]
) -> Iterator[Term]:
    """In sparseR's order."""
    numbers = [column for column in columns if isinstance(column, Numeric)]
    continuous = [Power(c.name, c.mean, c.sd) for c in numbers if not c.is_flag]
    flags = [Power(c.name, c.mean, c.sd) for c in numbers if c.is_flag]
    levels = [piece for c in columns if isinstance(c, Factor) for piece in _levels(c)]
    levels = [piece for piece in levels if piece not in rare]

    unpowered = flags if poly > 1 else [Power(c.name, c.mean, c.sd) for c in numbers]
    for piece in [*unpowered, *levels]:
        yield Term("main", (piece,))
    bases = [*continuous, *flags, *levels]
    for order in range(1, min(interactions, len(bases)) + 1):
        for pieces in combinations(bases, order + 1):
            yield Term(f"interaction{order}", pieces)
    for number in continuous if poly > 1 else []:
        yield Term("main", (number,))
        for degree in range(2, poly + 1):
            yield Term(f"power{degree}", (replace(number, degree=degree),))


def build_design(
    columns: list[Column],
    table: Encoded,
    n_rows: int,
    interactions: int,
    poly: int,
    rule: str,
    rare: Sequence[Piece] = (),
) -> tuple[list[Term], np.ndarray]:
    """The terms that pass the filter, and their values (terms by rows).

    Blanks and `rare` levels enter alone. Their rows have been counted, so "nzv" spares them.
    """
    matrix = np.empty((count_terms(columns, n_rows, interactions, poly, rare), n_rows))
    alone = [Term(RARE_LEVEL, (piece,)) for piece in rare]
    alone += [Term("main", (Blank(column.name),)) for column in columns if column.has_blanks]
    terms: list[Term] = []
    values_of = cache(lambda piece: piece.evaluate(table))
    for candidates, test in (
        (_candidates(columns, interactions, poly, set(rare)), rule),
        (alone, "zv"),
    ):
        for term in candidates:
            values = reduce(np.multiply, map(values_of, term.pieces))
            if not is_uninformative(values, n_rows, test):
                matrix[len(terms)] = values
                terms.append(term)
    return terms, matrix[: len(terms)]
