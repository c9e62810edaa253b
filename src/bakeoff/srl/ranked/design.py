"""The sparsity-ranked lasso's candidate terms, and their values on the training rows."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from math import comb

import numpy as np

from bakeoff.srl.terms.columns import Column, Encoded, Factor, Numeric, is_uninformative
from bakeoff.srl.terms.pieces import Power, Term, main_pieces

MAX_TERMS = 50_000
MAX_BYTES = 4e9
BYTES_A_CELL = 16  # the design, and the solver's centred copy


def _is_continuous(column: Column) -> bool:
    return isinstance(column, Numeric) and not column.is_flag


def count_terms(columns: list[Column], n_rows: int, interactions: int, poly: int) -> int:
    """The number of candidates before filtering. Refuses a design that is too large."""
    mains = sum(len(main_pieces(column)) for column in columns)
    products = sum(comb(mains, size) for size in range(2, min(interactions + 1, mains) + 1))
    powers = (poly - 1) * sum(map(_is_continuous, columns))
    count = mains + products + powers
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


def _candidates(columns: list[Column], interactions: int, poly: int) -> Iterator[Term]:
    """In sparseR's order."""
    numbers = [column for column in columns if isinstance(column, Numeric)]
    continuous = [Power(c.name, c.mean, c.sd) for c in numbers if not c.is_flag]
    flags = [Power(c.name, c.mean, c.sd) for c in numbers if c.is_flag]
    levels = [piece for c in columns if isinstance(c, Factor) for piece in main_pieces(c)]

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
    columns: list[Column], table: Encoded, n_rows: int, interactions: int, poly: int, rule: str
) -> tuple[list[Term], np.ndarray]:
    """The terms that pass the filter, and their values (terms by rows)."""
    matrix = np.empty((count_terms(columns, n_rows, interactions, poly), n_rows))
    terms: list[Term] = []
    for term in _candidates(columns, interactions, poly):
        values = term.values(table)
        if not is_uninformative(values, n_rows, rule):
            matrix[len(terms)] = values
            terms.append(term)
    return terms, matrix[: len(terms)]
