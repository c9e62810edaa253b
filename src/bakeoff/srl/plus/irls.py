"""Any loss as weighted least squares near a linear predictor, and a few terms' coefficients."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.linalg import helmert

from bakeoff.srl import likelihood
from bakeoff.srl.plus.bounds import Bounded
from bakeoff.srl.solver.families import (
    Binomial,
    Family,
    JointFamily,
    Multinomial,
    Poisson,
    weighted_mean,
)

MAX_STEPS = 12
MAX_HALVINGS = 20
SLIGHT_RIDGE = 0.01  # only keeps coefficients finite when the classes are separable
JITTER = 1e-9  # lets a term be constant, or a copy of another, on a fold's rows
# As a share of the mean weight. Without it, rows that look certain would make a quadratic view of
# the loss blind to the very terms that made them so.
LEAST_WEIGHT = 0.05
LEAST_CONTRAST = 0.15  # the same, for the variance of a contrast of the classes


@dataclass(frozen=True)
class Design:
    """Terms by rows: the intercept, then each term standardised."""

    matrix: np.ndarray
    means: np.ndarray
    sds: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray) -> "Design":
        """Standardise terms by rows. A constant term becomes 0."""
        matrix = np.ones((len(values) + 1, values.shape[1]))
        means = values.mean(axis=1)
        centred = np.subtract(values, means[:, None], out=matrix[1:])
        sds = np.sqrt(np.einsum("ij,ij->i", centred, centred) / values.shape[1])
        sds[sds <= 1e-12 * np.abs(means)] = np.inf
        centred /= sds[:, None]
        return cls(matrix, means, sds)

    def only(self, terms: list[int]) -> "Design":
        """The intercept and some of the terms."""
        return Design(self.matrix[[0, *(j + 1 for j in terms)]], self.means[terms], self.sds[terms])

    def unscaled(self, beta: np.ndarray) -> tuple[np.ndarray, Any]:
        """The coefficients of the terms as they are, and the intercept."""
        coefs = beta[..., 1:] / self.sds
        return coefs.T, beta[..., 0] - coefs @ self.means


def residual_and_weight(family: Family, eta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The downhill gradient of half the deviance, and each row's working weight."""
    prediction = family.prediction(eta)
    variance = family.curvature(prediction) / family.mass
    least = LEAST_WEIGHT * weighted_mean(variance, family.mass)[0]
    if isinstance(family, Binomial | Multinomial):
        least += 1e-4
    return family.residual(prediction), family.mass * np.maximum(variance, least)


def contrasts(family: Family, eta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The matrices from the classes' scores to contrasts of them, and back.

    The contrasts' residuals are uncorrelated and equally noisy, so each is a least-squares problem
    with the same weights, and a term's gains add up. The first is the one in which eta varies most.
    """
    chances = family.mean(eta)
    basis = helmert(len(eta))
    covariance = np.diag(chances @ family.mass) - (chances * family.mass) @ chances.T
    variances, axes = np.linalg.eigh(basis @ covariance @ basis.T)
    variances /= family.curvature(chances).sum() + 1e-100
    roots = np.sqrt(np.maximum(variances, LEAST_CONTRAST))
    to_contrasts = roots[:, None] * axes.T @ basis
    rotation = np.linalg.eigh(np.cov(to_contrasts @ eta))[1].T[::-1]
    to_contrasts = rotation @ to_contrasts
    return to_contrasts, np.linalg.pinv(to_contrasts)


def information(
    matrix: np.ndarray, weight: np.ndarray, ridge: np.ndarray | float = 0.0
) -> np.ndarray:
    """The weighted cross-products of a design's terms, made safe to invert."""
    products = (matrix * weight) @ matrix.T
    products.flat[:: len(matrix) + 1] += ridge + JITTER * products[0, 0]
    return products


def least_squares(
    matrix: np.ndarray, weight: np.ndarray, outcome: np.ndarray, ridge: Any = 0.0
) -> np.ndarray:
    """The weighted fit of a design's terms to an outcome, or to each of several."""
    level = weighted_mean(outcome, weight)  # a large one would be shrunk by the jitter
    moments = matrix @ (weight * (outcome - level)).T
    beta = np.linalg.solve(information(matrix, weight, ridge), moments).T
    beta[..., :1] += level
    return beta


def _loss(family: Family, eta: np.ndarray) -> float:
    """Half the deviance, up to a constant. The outcome may be probabilities."""
    if isinstance(family, JointFamily):
        return family.evaluate(eta)[0]
    if isinstance(family, Bounded):
        return float(family.residual(eta) @ (family.y - eta)) / 2
    if isinstance(family, Poisson):
        cumulants = family.mean(eta)
    else:
        cumulants = np.maximum(eta, 0) + np.log(1 + np.exp(-np.abs(eta)))
    return float((family.mass * cumulants).sum() - (family.mass * family.y) @ eta)


def fit_coefficients(
    family: Family,
    matrix: np.ndarray,
    ridge: np.ndarray,
    near: np.ndarray,
    dispersion: float,
    offset: np.ndarray | float = 0.0,
) -> np.ndarray:
    """Take damped Newton steps, from the best imitation of the linear predictor `near`.

    `ridge` is each term's prior precision. The intercept comes first, and has none.
    """
    ridge = np.concatenate([[0], ridge * dispersion])
    is_linear = isinstance(family, Bounded) and not family.sides.any()
    _, weight = residual_and_weight(family, near)
    start = (family.y if is_linear else near) - offset
    beta = least_squares(matrix, weight, start, ridge)
    if is_linear:
        return beta

    def objective(beta: np.ndarray) -> tuple[np.ndarray, float]:
        eta = beta @ matrix + offset
        return eta, _loss(family, eta) + np.sum(beta**2 @ ridge) / 2

    eta, value = objective(beta)
    prior = np.diag(np.resize(ridge, beta.size) + JITTER * weight.sum())
    for _ in range(MAX_STEPS):
        gradient = family.residual(family.prediction(eta)) @ matrix.T - ridge * beta
        hessian = likelihood.information(family, matrix, eta) + prior
        step = np.linalg.solve(hessian, gradient.ravel()).reshape(beta.shape)
        if np.vdot(gradient, step) < 0.01 * dispersion:
            return beta + step
        for _ in range(MAX_HALVINGS):
            eta, new_value = objective(beta + step)
            if new_value <= value:
                break
            step /= 2
        beta = beta + step
        value = new_value
    return beta
