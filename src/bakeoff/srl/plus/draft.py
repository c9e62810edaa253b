"""A working equation, fitted with little shrinkage: the point from which other terms are judged."""

from dataclasses import dataclass, replace

import numpy as np

from bakeoff.srl.plus import irls
from bakeoff.srl.plus.irls import SLIGHT_RIDGE, Design
from bakeoff.srl.plus.problem import Problem
from bakeoff.srl.plus.products import Product

RIDGE = 4.0  # a term's effect is expected to be about half the outcome's spread
MAX_LEVERAGE = 0.9
LEAST_DISPERSION = 1e-8  # as a share of that with no terms


@dataclass(frozen=True)
class Draft:
    """An equation with its IRLS weights. With several classes, eta is contrasts by rows."""

    products: list[Product]
    design: Design
    eta: np.ndarray
    weight: np.ndarray  # each row's precision, with the dispersion in it
    working: np.ndarray  # the outcome on the scale of eta
    dispersion: float
    pearson_squares: np.ndarray  # squared leave-one-out residuals, over what the weights expect
    error: float  # the mean of those squared residuals, in the outcome's units
    to_scores: np.ndarray | None  # classes by contrasts

    def by_contrast(self) -> list["Draft"]:
        """A draft for each contrast, the strongest first; or itself, if there are none."""
        if self.to_scores is None:
            return [self]
        pairs = zip(self.eta, self.working, strict=True)
        return [replace(self, eta=eta, working=working, to_scores=None) for eta, working in pairs]

    def scores(self, eta: np.ndarray) -> np.ndarray:
        """The family's linear predictor, from one like the draft's own."""
        return eta if self.to_scores is None else self.to_scores @ eta


def imitation(problem: Problem, products: list[Product], last: Draft) -> Draft:
    """Fit some terms to another draft's working outcome, at its weights."""
    design = Design.of(problem.matrix(products))
    beta = irls.least_squares(design.matrix, last.weight, last.working)
    return replace(last, products=products, design=design, eta=beta @ design.matrix)


def precisions(problem: Problem, products: list[Product], sds: np.ndarray) -> np.ndarray:
    """The prior precision of each standardised term's coefficient."""
    ridge = np.full(len(products), RIDGE / problem.spread)
    for j, product in enumerate(products):
        if product.table:
            ridge[j] = product.table.penalty / sds[j] ** 2
        elif product.is_trend and problem.has_dispersion:
            # The signal may be the small difference of two large lines, such as start and end.
            ridge[j] = SLIGHT_RIDGE / problem.spread
    ridge[: len(problem.vocabulary.always)] = 0
    return ridge


def fit_draft(problem: Problem, products: list[Product], last: Draft | None = None) -> Draft:
    """Fit some terms, starting from an earlier draft if there is one."""
    family = problem.family
    near = problem.constant() if last is None else last.scores(last.eta)
    dispersion = problem.null_dispersion if last is None else last.dispersion
    design = Design.of(problem.matrix(products))
    ridge = precisions(problem, products, design.sds)
    eta = irls.fit_coefficients(family, design.matrix, ridge, near, dispersion) @ design.matrix

    residual, weight = irls.residual_and_weight(family, eta)
    to_scores = None
    if eta.ndim > 1:
        to_contrasts, to_scores = irls.contrasts(family, eta)
        eta = to_contrasts @ eta
        residual = to_scores.T @ residual
    solved = np.linalg.inv(irls.information(design.matrix, weight)) @ design.matrix
    leverage = weight * np.einsum("ij,ij->j", solved, design.matrix)
    left_out = residual / (1 - np.minimum(leverage, MAX_LEVERAGE))
    squares = np.atleast_2d(left_out**2).mean(axis=0)
    total = family.weights.sum()
    if problem.has_dispersion:
        least = LEAST_DISPERSION * problem.null_dispersion
        dispersion = max((squares / weight).sum() / total, least)
    return Draft(
        products=products,
        design=design,
        eta=eta,
        weight=weight / dispersion,
        working=eta + residual / weight,
        dispersion=dispersion,
        pearson_squares=squares / weight / dispersion,
        error=(squares / family.weights).sum() / total,
        to_scores=to_scores,
    )
