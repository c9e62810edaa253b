"""A working equation, fitted with little shrinkage: the point from which other terms are judged."""

from dataclasses import dataclass

import numpy as np

from bakeoff.srl.plus.problem import Problem
from bakeoff.srl.plus.regression import SLIGHT_RIDGE, Design, curvature, regress
from bakeoff.srl.plus.vocabulary import Product

RIDGE = 4.0  # a term's effect is expected to be about half the outcome's spread
MAX_LEVERAGE = 0.9
LEAST_NOISE = 1e-8  # as a share of the outcome's variance


@dataclass(frozen=True)
class Draft:
    products: list[Product]
    design: Design
    eta: np.ndarray
    weight: np.ndarray  # each row's precision, with the dispersion in it
    working: np.ndarray  # the outcome on the scale of eta
    dispersion: float
    surprise: np.ndarray  # squared leave-one-out residuals, over what the weights expect
    error: float  # their mean, in the outcome's units


def precisions(problem: Problem, products: list[Product], sds: np.ndarray) -> np.ndarray:
    """The prior precision of each standardised term's coefficient."""
    ridge = np.full(len(products), RIDGE / problem.spread)
    for j, product in enumerate(products):
        if product[0] in problem.lookups:
            ridge[j] = problem.lookups[product[0]].penalty / sds[j] ** 2
        elif product[0] in problem.vocabulary.trends and problem.family != "binomial":
            # The signal may be the small difference of two large lines, such as start and end.
            ridge[j] = SLIGHT_RIDGE / problem.spread
    ridge[: len(problem.vocabulary.always)] = 0
    return ridge


def fit_draft(problem: Problem, products: list[Product], last: Draft | None = None) -> Draft:
    near = problem.constant() if last is None else last.eta
    outcome_noise = problem.y.var() / problem.mean_and_weight(problem.constant())[1][0]
    dispersion = outcome_noise if last is None else last.dispersion  # 1 for two classes
    design = Design.of(problem.matrix(products))
    ridge = precisions(problem, products, design.sds)
    eta = regress(problem, design.matrix, problem.y, ridge, near, dispersion) @ design.matrix

    mean, weight = problem.mean_and_weight(eta)
    solved = np.linalg.inv(curvature(design.matrix, weight)) @ design.matrix
    leverage = weight * np.einsum("ij,ij->j", solved, design.matrix)
    squares = ((problem.y - mean) / (1 - np.minimum(leverage, MAX_LEVERAGE))) ** 2
    if problem.family != "binomial":
        dispersion = max((squares / weight).mean(), LEAST_NOISE * outcome_noise)
    working = eta + (problem.y - mean) / weight
    surprise = squares / weight / dispersion
    return Draft(
        products, design, eta, weight / dispersion, working, dispersion, surprise, squares.mean()
    )
