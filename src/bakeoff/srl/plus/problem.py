"""The rows that one search may see, and the values of terms on them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import fsum

import numpy as np

from bakeoff.srl.plus.irls import residual_and_weight
from bakeoff.srl.plus.products import Candidate, Product
from bakeoff.srl.plus.vocabulary import Vocabulary
from bakeoff.srl.solver.cox import Cox
from bakeoff.srl.solver.families import Family, Gaussian, JointFamily, Poisson
from bakeoff.srl.terms.columns import Column, Encoded
from bakeoff.srl.terms.expressions import blank_key

# By link, the variance of a linear predictor that would explain the outcome.
SPREADS = {"logit": 4.0, "multinomial": 2.0, "hazard": 1.6, "log": 1.0}


def class_codes(family: Family) -> np.ndarray:
    """Each row's outcome as one number."""
    return family.y if family.y.ndim == 1 else family.y.argmax(axis=0).astype(float)


def content_order(
    columns: list[Column], table: Encoded, family: Family
) -> tuple[list[Column], np.ndarray]:
    """Sort the columns and the rows by what they hold.

    A search breaks ties by position, and rounding depends on the order of a sum. In this order,
    neither depends on how the table happened to be arranged.
    """
    outcome = class_codes(family)

    def contents(column: Column) -> tuple[bytes, float, str]:
        cells = table[column.name] + 0.0  # -0.0 becomes 0.0
        return np.sort(cells).tobytes(), fsum(cells * outcome), column.name

    columns = sorted(columns, key=contents)
    keys = [table[column.name] for column in columns]
    keys += [table[blank_key(column.name)] for column in columns if column.has_blanks]
    keys += [outcome, family.weights, family.exposure]
    if isinstance(family, Cox):
        keys.append(family.times)
    return columns, np.lexsort(keys[::-1])


@dataclass
class Problem:
    """Some rows of a vocabulary's table, with their outcomes."""

    vocabulary: Vocabulary
    rows: np.ndarray
    family: Family
    is_logged: bool = False  # whether the family is Poisson only to give a number a log link
    values: dict[Candidate, np.ndarray] = field(default_factory=dict, init=False)  # a cache

    def take(self, rows: np.ndarray) -> "Problem":
        """The same problem on some of its rows."""
        return replace(self, rows=self.rows[rows], family=self.family.take(rows))

    def logged(self) -> "Problem":
        """The same problem with a log link."""
        return replace(self, family=Poisson(self.family.y, self.family.weights), is_logged=True)

    @property
    def n_rows(self) -> int:
        return len(self.rows)

    @cached_property
    def table(self) -> Encoded:
        return {key: cells[self.rows] for key, cells in self.vocabulary.table.items()}

    @cached_property
    def variance(self) -> float:
        """The outcome's variance, at one unit of exposure."""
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
    def null_dispersion(self) -> float:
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
        is_exact = self.is_logged and mean > 0  # however small the outcome's unit
        level = np.log(mean) if is_exact else self.family.constant()
        return np.multiply.outer(level, np.ones(self.n_rows))

    def piece(self, candidate: Candidate) -> np.ndarray:
        """A candidate's value in each row."""
        if candidate not in self.values:
            self.values[candidate] = candidate.piece.evaluate(self.table)
        return self.values[candidate]

    def multiplied(
        self, products: Sequence[Sequence[Candidate]], dtype: type = float
    ) -> np.ndarray:
        """Products of candidates, by rows. The empty product is 1."""
        matrix: np.ndarray = np.empty((len(products), self.n_rows), dtype)
        for values, parts in zip(matrix, products, strict=True):
            if len(parts) < 2:
                values[:] = self.piece(parts[0]) if parts else 1
            else:
                np.multiply(self.piece(parts[0]), self.piece(parts[1]), out=values)
                for part in parts[2:]:
                    values *= self.piece(part)
        return matrix

    def matrix(self, products: Sequence[Product], dtype: type = float) -> np.ndarray:
        """Terms by rows."""
        return self.multiplied([product.parts for product in products], dtype)
