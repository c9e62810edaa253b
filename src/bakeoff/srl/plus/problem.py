"""The rows that one search may see, and the values of terms on them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import expit

from bakeoff.srl.plus.knots import ends_abruptly
from bakeoff.srl.plus.pieces import Lookup
from bakeoff.srl.plus.vocabulary import Product, Vocabulary
from bakeoff.srl.solver.families import FAMILIES, LARGEST_EXPONENT
from bakeoff.srl.terms.columns import Encoded
from bakeoff.srl.terms.pieces import Term

# As a share of the mean weight. Without it, rows that look certain would make a quadratic view of
# the loss blind to the very terms that made them so.
LEAST_WEIGHT = 0.15


@dataclass(frozen=True)
class FittedLookup:
    piece: Lookup
    penalty: float  # of its shrunken entries, at a coefficient of 1
    cost: float  # of their freedom, as a chi-square


@dataclass
class Problem:
    vocabulary: Vocabulary
    table: Encoded
    codes: np.ndarray  # columns by rows: the bins
    y: np.ndarray
    family: str  # a key of FAMILIES
    lookups: dict[int, FittedLookup] = field(default_factory=dict, init=False)
    _pieces: dict[int, np.ndarray] = field(default_factory=dict, init=False)

    def take(self, rows: np.ndarray) -> "Problem":
        table = {key: cells[rows] for key, cells in self.table.items()}
        return replace(self, table=table, codes=self.codes.take(rows, axis=1), y=self.y[rows])

    @property
    def spread(self) -> float:
        """The variance of a linear predictor that would explain the outcome. It scales priors."""
        if self.family == "binomial":
            return 4.0
        return float(self.y.var() / (self.y.mean() ** 2 if self.family == "poisson" else 1))

    def constant(self) -> np.ndarray:
        """The linear predictor with no terms."""
        mean = self.y.mean()
        positive = self.family == "poisson" and mean > 0  # exact, however small the outcome's unit
        return np.full(len(self.y), np.log(mean) if positive else FAMILIES[self.family].link(mean))

    def mean_and_weight(self, eta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        family = FAMILIES[self.family]
        mean = family.mean(eta)
        weight = family.variance(mean)
        return mean, np.maximum(
            weight, LEAST_WEIGHT * weight.mean() + 1e-4 * (self.family == "binomial")
        )

    def loss(self, eta: np.ndarray, target: np.ndarray) -> float:
        """Half the deviance, up to a constant. `target` may hold probabilities."""
        if self.family == "gaussian":
            return float(((target - eta) ** 2).sum() / 2)
        if self.family == "poisson":
            return float(np.exp(np.minimum(eta, LARGEST_EXPONENT)).sum() - target @ eta)
        return float((np.maximum(eta, 0) - np.log(expit(np.abs(eta)))).sum() - target @ eta)

    def term(self, product: Product) -> Term:
        if lookup := self.lookups.get(product[0]):
            return Term("lookup", (lookup.piece,))
        term = self.vocabulary.term(product)
        if self.family == "poisson" and product[0] in self.vocabulary.trends:
            column = self.vocabulary.columns[self.vocabulary.column_of[product[0]]]
            # Exponential growth is followed only along something like time.
            return term if ends_abruptly(column) else term.held({column.name: column})
        return term

    def _piece(self, at: int) -> np.ndarray:
        if at in self.lookups:
            return self.term((at,)).values(self.table)
        if at not in self._pieces:
            offer = self.vocabulary.offers[at]
            cells = self.table[offer.piece.key]
            self._pieces[at] = offer.piece.values(
                cells.clip(*offer.bounds) if offer.bounds else cells
            )
        return self._pieces[at]

    def matrix(self, products: Sequence[Product]) -> np.ndarray:
        """The products' values, terms by rows. The empty product is the intercept."""
        matrix = np.empty((len(products), len(self.y)))
        for values, product in zip(matrix, products, strict=True):
            values[:] = self._piece(product[0]) if product else 1
            for at in product[1:]:
                values *= self._piece(at)
        return matrix
