"""TRANSITIONAL."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bakeoff.srl.equation import nonzero_terms


@dataclass(frozen=True)
class TermSum:
    terms: Any
    coefs: Any
    intercept: Any

    @classmethod
    def of(cls, terms: Any, coefs: np.ndarray, intercept: Any) -> "TermSum":
        chosen = nonzero_terms(coefs).tolist()
        shape = (-1, *np.shape(intercept))
        return cls(tuple(terms[j] for j in chosen), coefs[chosen].reshape(shape), intercept)

    def values(self, table: Any, n_rows: int) -> np.ndarray:
        eta = np.multiply.outer(self.intercept, np.ones(n_rows))
        for term, coef in zip(self.terms, self.coefs, strict=True):
            eta += np.multiply.outer(coef, term.values(table))
        return eta
