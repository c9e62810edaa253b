"""The coefficients of a few given terms."""

from dataclasses import dataclass

import numpy as np

from bakeoff.srl.plus.problem import Problem

MAX_STEPS, MAX_HALVINGS = 12, 20
SLIGHT_RIDGE = 0.01  # only keeps coefficients finite when the classes are separable
JITTER = 1e-9  # lets a term be constant, or a copy of another, on a fold's rows


@dataclass(frozen=True)
class Design:
    """Terms by rows: the intercept, then each term standardised."""

    matrix: np.ndarray
    means: np.ndarray
    sds: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray) -> "Design":
        matrix = np.ones((len(values) + 1, values.shape[1]))
        means = values.mean(axis=1)
        centred = np.subtract(values, means[:, None], out=matrix[1:])
        sds = np.sqrt(np.einsum("ij,ij->i", centred, centred) / values.shape[1])
        sds[sds <= 1e-12 * np.abs(means)] = np.inf
        centred /= sds[:, None]
        return cls(matrix, means, sds)

    def only(self, terms: list[int]) -> "Design":
        return Design(self.matrix[[0, *(j + 1 for j in terms)]], self.means[terms], self.sds[terms])

    def unscaled(self, beta: np.ndarray) -> tuple[np.ndarray, float]:
        """The coefficients of the terms as they are, and the intercept."""
        coefs = beta[1:] / self.sds
        return coefs, float(beta[0] - coefs @ self.means)


def curvature(
    matrix: np.ndarray, weight: np.ndarray, ridge: np.ndarray | float = 0.0
) -> np.ndarray:
    hessian = (matrix * weight) @ matrix.T
    hessian.flat[:: len(matrix) + 1] += ridge + JITTER * hessian[0, 0]
    return hessian


def regress(
    problem: Problem,
    matrix: np.ndarray,
    target: np.ndarray,
    ridge: np.ndarray,
    near: np.ndarray,
    dispersion: float,
    offset: np.ndarray | float = 0.0,
) -> np.ndarray:
    """Damped Newton steps, from the best imitation of the linear predictor `near`.

    `ridge` is each term's prior precision. The intercept comes first, and has none.
    """
    ridge = np.append(0, ridge * dispersion)
    gaussian = problem.family == "gaussian"
    _, weight = problem.mean_and_weight(near)
    start = (target if gaussian else near) - offset
    level = np.average(start, weights=weight)
    beta = np.linalg.solve(curvature(matrix, weight, ridge), matrix @ (weight * (start - level)))
    beta[0] += level
    if gaussian:
        return beta

    def objective(beta: np.ndarray) -> tuple[np.ndarray, float]:
        eta = beta @ matrix + offset
        return eta, problem.loss(eta, target) + ridge @ beta**2 / 2

    eta, value = objective(beta)
    for _ in range(MAX_STEPS):
        mean, weight = problem.mean_and_weight(eta)
        gradient = matrix @ (target - mean) - ridge * beta
        step = np.linalg.solve(curvature(matrix, weight, ridge), gradient)
        if gradient @ step < 0.01 * dispersion:
            return beta + step
        for _ in range(MAX_HALVINGS):
            eta, new_value = objective(beta + step)
            if new_value <= value:
                break
            step /= 2
        beta, value = beta + step, new_value
    return beta
