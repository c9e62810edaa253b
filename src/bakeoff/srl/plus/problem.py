"""The rows that one search may see, and the values of terms on them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from bakeoff.srl.plus.knots import ends_abruptly
from bakeoff.srl.plus.quadratic import residual_and_weight
from bakeoff.srl.plus.vocabulary import Product, Vocabulary
from bakeoff.srl.solver.families import Family, Gaussian, JointFamily, Poisson
from bakeoff.srl.terms.columns import Encoded
from bakeoff.srl.terms.pieces.levels import Lookup
from bakeoff.srl.terms.term import Term

# By link, the variance of a linear predictor that would explain the outcome.
SPREADS = {"logit": 4.0, "multinomial": 2.0, "hazard": 1.6, "log": 1.0}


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
    family: Family
    is_logged: bool = False  # whether the family is Poisson only to give a number a log link
    lookups: dict[int, FittedLookup] = field(default_factory=dict, init=False)
    _pieces: dict[int, np.ndarray] = field(default_factory=dict, init=False)

    def take(self, rows: np.ndarray) -> "Problem":
        table = {key: cells[rows] for key, cells in self.table.items()}
        codes, family = self.codes.take(rows, axis=1), self.family.take(rows)
        return replace(self, table=table, codes=codes, family=family)

    def logged(self) -> "Problem":
        return replace(self, family=Poisson(self.family.y, self.family.weights), is_logged=True)

    @property
    def n_rows(self) -> int:
        return len(self.family)

    @cached_property
    def variance(self) -> float:
        """Of the outcome, at one unit of exposure."""
        family = self.family
        squares = family.exposure * (family.y - family.average()) ** 2
        return float(np.average(squares, weights=family.weights))

    @cached_property
    def spread(self) -> float:
        """The variance of a linear predictor that would explain the outcome. It scales priors."""
        if self.is_logged:
            return float(self.variance / self.family.average()[0] ** 2)
        return self.variance if isinstance(self.family, Gaussian) else SPREADS[self.family.link]

    @cached_property
    def noise(self) -> float:
        """The dispersion with no terms. It is about 1 for two classes."""
        if isinstance(self.family, JointFamily):
            return 1.0
        weight = residual_and_weight(self.family, self.constant())[1]
        return self.variance / (weight[0] / self.family.mass[0])

    @property
    def has_dispersion(self) -> bool:
        """Whether the noise is estimated. It is for counts too: they often exceed Poisson's."""
        return isinstance(self.family, Gaussian | Poisson)

    def constant(self) -> np.ndarray:
        """The linear predictor with no terms."""
        mean = self.family.average()[0]
        exact = self.is_logged and mean > 0  # however small the outcome's unit
        level = np.log(mean) if exact else self.family.constant()
        return np.multiply.outer(level, np.ones(self.n_rows))

    def term(self, product: Product) -> Term:
        if lookup := self.lookups.get(product[0]):
            return Term("lookup", (lookup.piece,))
        term = self.vocabulary.term(product)
        if isinstance(self.family, Poisson) and product[0] in self.vocabulary.trends:
            column = self.vocabulary.columns[self.vocabulary.column_of[product[0]]]
            # Exponential growth is followed only along something like time.
            if not ends_abruptly(column):
                line = self.vocabulary.offers[product[0]].piece
                return Term(term.kind, (line.held(column.low, column.high),))
        return term

    def _piece(self, at: int) -> np.ndarray:
        if at in self.lookups:
            return self.term((at,)).values(self.table)
        if at not in self._pieces:
            offer = self.vocabulary.offers[at]
            piece = offer.piece.held(*offer.bounds) if offer.bounds else offer.piece
            self._pieces[at] = piece.evaluate(self.table)
        return self._pieces[at]

    def matrix(self, products: Sequence[Product]) -> np.ndarray:
        """The products' values, terms by rows. The empty product is the intercept."""
        matrix = np.empty((len(products), self.n_rows))
        for values, product in zip(matrix, products, strict=True):
            values[:] = self._piece(product[0]) if product else 1
            for at in product[1:]:
                values *= self._piece(at)
        return matrix
