"""Curves that turn round without evidence of their own against a one-way shape."""

from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from bakeoff.srl.plus.constraints import direction_of
from bakeoff.srl.plus.draft import Draft
from bakeoff.srl.plus.pool import Pool, Subset
from bakeoff.srl.plus.problem import Problem
from bakeoff.srl.plus.products import BINS, Product, Variable

POINTS = 16  # at which a curve is looked at
SLIGHT = 0.06  # of an effect's range: a smaller dip is let be
FEW_ROWS = 0.05  # so is one that only this share of the rows have, by their other columns
EVIDENCE = 6.0  # the chi-square by which a curve that turns must beat itself made one-way
SURE = 15.0  # a product that gains this chi-square is never barred for a dip


class Reversal(NamedTuple):
    """A turn that the data do not vouch for."""

    direction: int  # the one way that the curve might as well go
    excess: np.ndarray  # in each row, the curve less the one-way curve


def straighten(
    problem: Problem, draft: Draft, pool: Pool, subset: Subset, beta: np.ndarray
) -> tuple[Pool, np.ndarray]:
    """Find a subset's doubtful reversals, given its standardised coefficients.

    Return a pool in which they cannot recur, and what they add to each row's linear predictor. A
    variable's own terms must from then on go one way. If they already do, its weakest product is
    barred.
    """
    unscaled = beta / pool.sds[list(subset)]
    coefs = dict(zip(subset, unscaled.tolist(), strict=True))
    residual = draft.working - unscaled @ problem.matrix([pool.products[j] for j in subset])
    residual -= np.average(residual, weights=draft.weight)
    gains = dict(zip(subset, pool.coefficients(subset)[1], strict=True))
    signs = pool.terms.signs.copy()
    usable = pool.usable.copy()
    excess = np.zeros(problem.n_rows)
    for variable, terms in _terms_by_variable(pool, subset).items():
        curves = Curves(problem, draft, variable, residual)
        reversal = curves.reversal({pool.products[j]: coefs[j] for j in terms})
        if reversal is None:
            continue
        alone = [j for j in terms if len(pool.products[j].parts) == 1]
        products = [j for j in terms if j not in alone and gains[j] < SURE]
        wanted = {j: reversal.direction * np.sign(coefs[j]) for j in alone if not signs[j]}
        if any(curves.slope(pool.products[j]) != slope for j, slope in wanted.items()):
            for j in _own_terms(pool, variable):
                slope = curves.slope(pool.products[j])
                usable[j] &= slope is not None
                signs[j] = signs[j] or reversal.direction * (slope or 0)
        elif products:
            usable[min(products, key=gains.__getitem__)] = False
        else:
            continue
        excess += reversal.excess
    return replace(pool, usable=usable, terms=pool.terms._replace(signs=signs)), excess


def _own_terms(pool: Pool, variable: Variable) -> list[int]:
    """The places of the terms that are one piece of a variable, but for any required one."""
    return [
        j
        for j, product in enumerate(pool.products)
        if len(product.parts) == 1 and product.parts[0].variable is variable
        if not product.table and j >= pool.terms.required
    ]


def _terms_by_variable(pool: Pool, subset: Subset) -> dict[Variable, list[int]]:
    """The terms of each number whose effect might turn. That of a cycle is meant to."""
    terms: dict[Variable, list[int]] = {}
    for j in subset:
        for part in () if pool.products[j].table else pool.products[j].parts:
            if part.variable.line:
                terms.setdefault(part.variable, []).append(j)

    def might_turn(its_terms: list[int]) -> bool:
        kinds = [part.kind for j in its_terms for part in pool.products[j].parts]
        return "cycle" not in kinds and (len(kinds) > 1 or kinds == ["power2"])

    return {variable: its_terms for variable, its_terms in terms.items() if might_turn(its_terms)}


def _running_max(values: np.ndarray) -> np.ndarray:
    """As `np.maximum.accumulate`, which is slow along the first axis."""
    return np.array(list(accumulate(values, np.maximum)))


class Curves:
    """The effect of one number along its bins, for each row's values of the other columns."""

    def __init__(
        self, problem: Problem, draft: Draft, variable: Variable, residual: np.ndarray
    ) -> None:
        self.problem = problem
        self.variable = variable
        codes = variable.binned.codes[problem.rows]
        self.rows = np.flatnonzero(codes <= len(variable.edges))  # those that are not blank
        self.weight = draft.weight[self.rows]
        self.noise = draft.pearson_squares[self.rows]
        self.residual = residual[self.rows]
        self.bins = np.flatnonzero(np.bincount(codes[self.rows]))
        self.points = self.bins
        if len(self.bins) > POINTS:  # some of the bins, closer in the tails
            shares = (1 - np.cos(np.linspace(0, np.pi, POINTS))) / 2
            self.points = np.unique(self.bins[np.round(shares * (len(self.bins) - 1)).astype(int)])
        nearest = np.abs(np.arange(BINS)[:, None] - self.points).argmin(axis=1)
        self.nearest_point = nearest[codes[self.rows]]

    def slope(self, product: Product) -> int | None:
        """Whether a term of this number alone rises (1), falls (-1), stays (0) or turns (None)."""
        return direction_of(self.variable.binned.shapes[product.parts[0].index, self.bins])

    def _of(self, coefs: dict[Product, float]) -> np.ndarray:
        """Some terms' sum: points by rows, or by one column if it is the same in all rows."""
        shapes = []
        factors = []
        for product, coef in coefs.items():
            factor = np.array([coef])
            for part in product.parts:
                if part.variable is self.variable:
                    shapes.append(part.variable.binned.shapes[part.index, self.points])
                else:
                    factor = factor * self.problem.piece(part)[self.rows]
            factors.append(factor)
        return np.array(shapes).T @ np.array(np.broadcast_arrays(*factors), np.float32)

    def reversal(self, coefs: dict[Product, float]) -> Reversal | None:
        """The doubtful turn in some terms' sum, if there is one."""
        curves = self._of(coefs)
        own_places = self.nearest_point, np.arange(curves.shape[1])
        slight = SLIGHT * np.ptp(curves, axis=0).mean()
        options = []
        for direction in (1, -1):
            rising = direction * curves
            filled = _running_max(rising)
            if ((filled - rising).max(axis=0) > slight).mean() <= FEW_ROWS:
                return None
            shaved = -_running_max(-rising[::-1])[::-1]
            ends = filled[own_places], shaved[own_places]
            for one_way in (*ends, (ends[0] + ends[1]) / 2):
                excess = curves[own_places] - direction * one_way
                options.append((self._evidence(excess), direction, excess))
        evidence, direction, excess = min(options, key=lambda option: option[0])
        if evidence > EVIDENCE:
            return None
        by_row = np.zeros(self.problem.n_rows)
        by_row[self.rows] = excess
        return Reversal(direction, by_row)

    def _evidence(self, excess: np.ndarray) -> float:
        """The chi-square that is lost if `excess` is taken from the fit."""
        excess = excess - self.weight @ excess / self.weight.sum()
        squares = self.weight * excess**2
        inflation = max(squares @ self.noise / (squares.sum() + 1e-300), 1)
        return float((squares.sum() + 2 * (self.weight * excess) @ self.residual) / inflation)
