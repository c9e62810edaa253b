"""The reference model's functions: the equation's terms, and the likeliest of those it missed."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bakeoff.srl.inference.extras import LINE, numbers_of, values_of
from bakeoff.srl.inference.records import Extra
from bakeoff.srl.terms.columns import Column, Encoded, Numeric
from bakeoff.srl.terms.term import Term

# The classes of functions. Each has a prior of its own.
PLAIN, CURVE, PRODUCT, CURVED_PRODUCT = range(4)
PLAIN_KINDS = ("main", "levels", "rare_level", "lookup")
MOST = np.array([400, 36, 20, 16])  # extra functions of each class, over all the scores
MOST_FACTORS = 50, 20  # plain functions and waves, whose products are screened
GENTLE_WAVE = 3
SCREENED_ROWS = 3000
BONUS = 4.0  # a chi-square, for the curves and the pairs of columns that the equation has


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
        extras = [(column.name, number) for column in columns for number in numbers_of(column)]
        by_name = {column.name: column for column in columns}
        place = {name: at for at, name in enumerate(by_name)}
        owners = np.array([place[name] for name, _ in extras])
        rows = spread_rows(len(shares), SCREENED_ROWS)
        values = np.array(
            values_of(by_name, extras, {key: each[rows] for key, each in table.items()})
        )
        centres, scales = _standardise(values, shares[rows] / shares[rows].sum())
        is_numeric = np.array([isinstance(column, Numeric) for column in columns])[owners]
        waves = is_numeric * np.array([number * (number > LINE) for _, number in extras])
        factors, classes, gains = self._screened(values, owners, waves, residuals[:, rows])

        most = np.maximum(MOST // len(residuals), 5)
        best = np.sort(np.concatenate([_best(gains, classes == k, most[k]) for k in range(4)]))
        first, second = factors[:, best]
        if len(rows) < len(shares):
            needed, (first, second) = np.unique([first, second], return_inverse=True)
            extras = [extras[j] for j in needed]
            owners = owners[needed]
            values = np.array(values_of(by_name, extras, table))
            centres, scales = _standardise(values, shares)
        is_alone = first == second
        alone = first[is_alone]
        products = values[first[~is_alone]] * values[second[~is_alone]]
        product_centres, product_scales = _standardise(products, shares)
        one_hot = np.eye(len(columns), dtype=bool)
        return type(self)(
            matrix=np.vstack([self.matrix, values[alone], products]),
            centres=np.r_[self.centres, centres[alone], product_centres],
            scales=np.r_[self.scales, scales[alone], product_scales],
            extras={len(self.matrix) + at: extras[j] for at, j in enumerate(alone.tolist())},
            classes=np.r_[self.classes, classes[best]],
            reads=np.vstack([self.reads, one_hot[owners[first]] | one_hot[owners[second]]]),
            unlisted=np.bincount(np.delete(classes, best), minlength=4),
        )

    def _screened(
        self, values: np.ndarray, owners: np.ndarray, waves: np.ndarray, residuals: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each candidate's two extras (or the same one twice), its class and its chi-square."""
        values = values.astype(np.float32)
        reads = self.reads[self.classes > PLAIN].astype(float)
        bonus = BONUS * (reads.T @ reads > 0)
        gains = _gains(values, np.ones_like(values[:1]), residuals)[:, 0] + bonus[owners, owners]
        is_used = self.reads[:, owners].sum(axis=0) > 0
        plain = _best(gains + 1e6 * is_used, waves == 0, MOST_FACTORS[0])
        gentle = _best(gains, is_used & (waves > 0) & (waves <= GENTLE_WAVE), MOST_FACTORS[1])
        factors = np.r_[plain, gentle]
        pairs = np.nonzero(owners[factors, None] < owners[factors])
        first, second = factors[np.array(pairs)]
        paired = _gains(values[factors], values[factors], residuals)[pairs]
        is_curved = waves[first] + waves[second] > 0
        return (
            np.hstack([np.tile(np.arange(len(values)), (2, 1)), [first, second]]),
            np.r_[np.where(waves, CURVE, PLAIN), np.where(is_curved, CURVED_PRODUCT, PRODUCT)],
            np.r_[gains, paired + bonus[owners[first], owners[second]]],
        )


def spread_rows(n_rows: int, most: int) -> np.ndarray:
    """All the rows, or a random sample of them."""
    if n_rows <= most:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(0).choice(n_rows, most, replace=False))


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
