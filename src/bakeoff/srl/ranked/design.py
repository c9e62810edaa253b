"""The sparsity-ranked lasso's candidate terms, and their values on the training rows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import combinations, compress
from math import comb

import numpy as np
import pandas as pd
from scipy.linalg import qr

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
COLLINEAR = 1e-6  # the share of a term's spread that the others must leave unexplained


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
    columns: list[Column], table: Encoded, interactions: int, poly: int, rare: set[Piece]
) -> Iterator[tuple[list[Term], np.ndarray]]:
    """Blocks of terms with their values, in sparseR's order."""
    numbers = {c.name: Power(c.name, c.mean, c.sd) for c in columns if isinstance(c, Numeric)}
    continuous = [numbers[column.name] for column in columns if _is_continuous(column)]
    flags = [piece for piece in numbers.values() if piece not in continuous]
    levels = [piece for c in columns if isinstance(c, Factor) for piece in _levels(c)]
    levels = [piece for piece in levels if piece not in rare]
    bases: list[Piece] = [*continuous, *flags, *levels]
    if not bases:
        return
    values = np.array([piece.evaluate(table) for piece in bases])

    unpowered = [*(flags if poly > 1 else numbers.values()), *levels]
    place = {piece: at for at, piece in enumerate(bases)}
    yield [Term("main", (p,)) for p in unpowered], values[[place[p] for p in unpowered]]
    for order in range(1, min(interactions, len(bases)) + 1):
        kind = f"interaction{order}"
        for firsts in combinations(range(len(bases) - 1), order):
            pieces = [bases[at] for at in firsts]
            rest = slice(firsts[-1] + 1, None)
            terms = [Term(kind, (*pieces, last)) for last in bases[rest]]
            yield terms, reduce(np.multiply, (values[at] for at in firsts)) * values[rest]
    if poly > 1:
        powers = [replace(x, degree=degree) for x in continuous for degree in range(1, poly + 1)]
        terms = [Term("main" if p.degree == 1 else f"power{p.degree}", (p,)) for p in powers]
        yield terms, np.array([power.evaluate(table) for power in powers])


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
    kept: list[Term] = []

    def keep(terms: list[Term], values: np.ndarray, rule: str) -> None:
        if not terms:
            return
        passes = (values != values[:, :1]).any(axis=1)
        if rule != "zv":
            passes = np.array([not is_uninformative(each, n_rows, rule) for each in values])
        passed = values if passes.all() else values[passes]
        matrix[len(kept) : len(kept) + len(passed)] = passed
        kept.extend(compress(terms, passes))

    for terms, values in _candidates(columns, table, interactions, poly, set(rare)):
        keep(terms, values, rule)
    alone = [Term(RARE_LEVEL, (piece,)) for piece in rare]
    alone += [Term("main", (Blank(column.name),)) for column in columns if column.has_blanks]
    keep(alone, np.array([term.values(table) for term in alone]), "zv")
    return kept, matrix[: len(kept)]


def redundant_terms(terms: list[Term], matrix: np.ndarray, chosen: np.ndarray) -> frozenset[Term]:
    """Some of the chosen terms, without which the others are not collinear and span the same."""
    if len(chosen) < 2:
        return frozenset()
    values = matrix[chosen]
    values -= values.mean(axis=1, keepdims=True)
    values /= np.linalg.norm(values, axis=1, keepdims=True)
    triangle, order = qr(values.T, overwrite_a=True, mode="raw", pivoting=True)[1:]
    rank = np.count_nonzero(np.abs(triangle.diagonal()) > COLLINEAR)
    return frozenset(terms[j] for j in chosen[order[rank:]])
