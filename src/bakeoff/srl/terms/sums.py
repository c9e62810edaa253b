"""A linear predictor: an intercept plus a sum of terms."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bakeoff.srl.terms.columns import Encoded
from bakeoff.srl.terms.pieces import Term


@dataclass(frozen=True)
class TermSum:
    terms: tuple[Term, ...]
    coefs: tuple[float, ...]
    intercept: float

    @classmethod
    def of(cls, terms: Sequence[Term], coefs: np.ndarray, intercept: float) -> "TermSum":
        """The terms whose coefficient is not 0."""
        chosen = np.flatnonzero(coefs).tolist()
        return cls(tuple(terms[j] for j in chosen), tuple(coefs[chosen].tolist()), float(intercept))

    @property
    def columns(self) -> set[str]:
        return {piece.column for term in self.terms for piece in term.pieces}

    def values(self, table: Encoded, n_rows: int) -> np.ndarray:
        eta = np.full(n_rows, self.intercept)
        for term, coef in zip(self.terms, self.coefs, strict=True):
            eta += coef * term.values(table)
        return eta

    def only(self, names: set[str], row: Encoded) -> "TermSum":
        """The sum as a function of the named columns, with the others fixed as in one row."""
        intercept, merged = self.intercept, dict[Term, float]()
        for term, coef in zip(self.terms, self.coefs, strict=True):
            if fixed := tuple(piece for piece in term.pieces if piece.column not in names):
                coef *= float(Term(term.kind, fixed, term.ranges).values(row)[0])
            if free := tuple(piece for piece in term.pieces if piece.column in names):
                rest = Term(term.kind, free, tuple(r for r in term.ranges if r[0] in names))
                merged[rest] = merged.get(rest, 0.0) + coef
            else:
                intercept += coef
        return TermSum.of(list(merged), np.array(list(merged.values())), intercept)
