"""The reference model's functions: the equation's terms, and the likeliest of those it missed."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bakeoff.srl.inference.extras import BLANK, LINE, numbers_of, values_of
from bakeoff.srl.inference.records import Extra
from bakeoff.srl.terms.columns import Column, Encoded, Numeric
from bakeoff.srl.terms.term import Term

# The classes of functions. Each has a prior of its own.
PLAIN, CURVE, PRODUCT, CURVED_PRODUCT = range(4)
PLAIN_KINDS = ("main", "levels", "rare_level", "lookup")
MOST = np.array([400, 40, 25, 10])  # extra functions of each class, over all the scores
MOST_FACTORS = 50, 20  # plain functions and waves, whose products are screened
GENTLE_WAVE = 2


@dataclass(frozen=True)
class Design:
    """Functions by rows: the constant, the terms, and then the extras, all standardised."""

    matrix: np.ndarray
    centres: np.ndarray
    scales: np.ndarray
    extras: dict[int, Extra]  # by position; a product has no entry, since it is never stored
    classes: np.ndarray
    reads: np.ndarray  # functions by columns
    unlisted: np.ndarray  # by class, how many functions the screening left out

    @classmethod
    def of_terms(
        cls, terms: list[Term], columns: list[Column], table: Encoded, shares: np.ndarray
    ) -> Self:
        """The constant and some terms. `shares` are the rows' weights, which add up to 1."""
        matrix = np.array([np.ones(len(shares)), *(term.values(table) for term in terms)])
        centres, scales = _standardise(matrix[1:], shares)
        place = {column.name: at for at, column in enumerate(columns)}
        reads = np.zeros((len(matrix), len(columns)), bool)
        for row, term in zip(reads[1:], terms, strict=True):
            row[[place[name] for name in term.columns]] = True
        classes = np.array([PLAIN, *map(_class_of, terms)])
        return cls(matrix, np.r_[0, centres], np.r_[1, scales], {}, classes, reads, np.zeros(4))

    def widened(
        self, columns: list[Column], table: Encoded, shares: np.ndarray, residuals: np.ndarray
    ) -> Self:
        """With the extras and their products that best follow some residuals (scores by rows)."""
        numbers = list(map(numbers_of, columns))
        owners = np.repeat(np.arange(len(columns)), list(map(len, numbers)))
        extras = [(c.name, each) for c, its in zip(columns, numbers, strict=True) for each in its]
        values = np.vstack([values_of(*pair, table) for pair in zip(columns, numbers, strict=True)])
        centres, scales = _standardise(values, shares)
        number = np.concatenate(numbers)
        is_numeric = np.array([isinstance(column, Numeric) for column in columns])[owners]
        is_wave = is_numeric & (number > LINE)
        is_used = self.reads.any(axis=0)[owners]
        gains = _gains(values, np.ones((1, len(shares))), residuals)[:, 0]

        plain = _best(gains + 1e9 * is_used, ~is_wave & (number != BLANK), MOST_FACTORS[0])
        waves = _best(gains, is_wave & is_used & (number <= GENTLE_WAVE), MOST_FACTORS[1])
        factors = np.r_[plain, waves]
        pairs = np.nonzero(owners[factors, None] < owners[factors])
        first, second = factors[pairs[0]], factors[pairs[1]]
        lines = values[factors].astype(np.float32)
        gains = np.r_[gains + 2 * is_used, _gains(lines, lines, residuals)[pairs]]
        is_curved = is_wave[first] | is_wave[second]
        classes = np.r_[np.where(is_wave, CURVE, PLAIN), PRODUCT + is_curved]

        most = np.maximum(MOST // len(residuals), 5)
        best = np.sort(np.concatenate([_best(gains, classes == k, most[k]) for k in range(4)]))
        alone = best[best < len(values)]
        paired = best[best >= len(values)] - len(values)
        products = values[first[paired]] * values[second[paired]]
        product_centres, product_scales = _standardise(products, shares)
        one_hot = owners[:, None] == np.arange(len(columns))
        reads = [self.reads, one_hot[alone], one_hot[first[paired]] | one_hot[second[paired]]]
        return type(self)(
            matrix=np.vstack([self.matrix, values[alone], products]),
            centres=np.r_[self.centres, centres[alone], product_centres],
            scales=np.r_[self.scales, scales[alone], product_scales],
            extras={len(self.matrix) + at: extras[j] for at, j in enumerate(alone.tolist())},
            classes=np.r_[self.classes, classes[best]],
            reads=np.vstack(reads),
            unlisted=np.bincount(np.delete(classes, best), minlength=4),
        )


def _class_of(term: Term) -> int:
    if len(term.columns) > 1:
        return PRODUCT
    return PLAIN if term.kind in PLAIN_KINDS else CURVE


def _standardise(values: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Centre and scale each function in place, and return by how much. A constant becomes 0."""
    centres = values @ shares
    values -= centres[:, None]
    scales = np.sqrt(np.einsum("ij,ij,j->i", values, values, shares))
    is_constant = scales <= 1e-12 * np.abs(centres)
    scales[is_constant] = 1
    values *= (~is_constant / scales)[:, None]
    return centres, scales


def _gains(left: np.ndarray, right: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """For each product of two functions, the chi-square of its score test, by score."""
    residuals = (residuals / (np.abs(residuals).max() or 1)).astype(left.dtype)
    squares = sum((left @ (right * each).T) ** 2 for each in residuals)
    return squares / (left**2 @ (right**2 * (residuals**2).sum(axis=0)).T + 1e-30)


def _best(gains: np.ndarray, allowed: np.ndarray, count: int) -> np.ndarray:
    places = np.flatnonzero(allowed)
    return places[np.argsort(-gains[places], kind="stable")[:count]]
