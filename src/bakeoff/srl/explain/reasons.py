"""How much each predictor moves a row away from the typical row."""

from itertools import combinations
from math import comb

import numpy as np

from bakeoff.srl.equation import Equation
from bakeoff.srl.terms.columns import Encoded
from bakeoff.srl.terms.expressions import blank_key
from bakeoff.srl.terms.term import Term


def shares(term: Term, table: Encoded, typical: Encoded) -> dict[str, np.ndarray]:
    """Shapley's division, among its columns, of the term's difference from its typical value."""
    names = term.columns
    values = {}  # by the columns that have the row's own values, and not the typical ones
    for size in range(len(names) + 1):
        for chosen in combinations(names, size):
            keys = [key for name in chosen for key in (name, blank_key(name)) if key in table]
            values[frozenset(chosen)] = term.values(typical | {key: table[key] for key in keys})
    found = {}
    for name in names:
        gains = [
            (values[others | {name}] - without) / comb(len(names) - 1, len(others))
            for others, without in values.items()
            if name not in others
        ]
        found[name] = np.sum(np.broadcast_arrays(*gains), axis=0) / len(names)
    return found


def effects_by_row(
    equation: Equation, table: Encoded, typical: Encoded, contrast: np.ndarray | None = None
) -> dict[str, np.ndarray]:
    """By predictor. They add up to a row's sum of terms less that of the `typical` row.

    With several classes, `contrast` (classes by rows) says which sum of scores is meant.
    """
    found: dict[str, np.ndarray] = {}
    for term, coef in zip(equation.terms, equation.coefs, strict=True):
        size = coef if contrast is None else coef @ contrast
        for name, share in shares(term, table, typical).items():
            found[name] = found.get(name, 0) + size * share
    return found
