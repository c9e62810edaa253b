"""The path of MCP, SCAD and the elastic net, by coordinate descent.

As in ncvreg, a term's curvature multiplies the ridge and concave parts of its penalty. For
binomial and Poisson outcomes the solution is therefore a fixed point of the updates, and not
the optimum of glmnet's objective.
"""

import numpy as np

from bakeoff.srl.solver.families import BINOMIAL, GAUSSIAN, SATURATED, evaluate
from bakeoff.srl.solver.kernels import add_multiple, compiled, dot
from bakeoff.srl.solver.penalties import LASSO, shrink


@compiled
def descent_path(
    family: int,
    design: np.ndarray,
    y: np.ndarray,
    share: np.ndarray,
    null_loss: float,
    shape: int,
    l1_ratio: float,
    concavity: float,
    weights: np.ndarray,
    lambdas: np.ndarray,
    tol: float,
    max_sweeps: int,
    coef: np.ndarray,
    path: np.ndarray,
) -> tuple[int, bool]:
    """Fill `path` as the Newton solvers do. Term 0 is the intercept; the rest are standardised."""
    terms, rows = design.shape
    eta = np.full(rows, coef[0])
    residual = np.empty(rows)
    variance = np.empty(rows)
    active = np.full(terms, False)
    active[0] = True
    least_variance = 1e-4 if family == BINOMIAL else 1e-300

    curvatures = np.zeros(terms)
    for at in range(lambdas.size):
        if shape == LASSO and at >= 2:  # the optimum is the only one, so any start will do
            ahead = (lambdas[at] - lambdas[at - 1]) / (lambdas[at - 1] - lambdas[at - 2])
            for j in range(terms):
                move = ahead * (coef[j] - path[at - 2, j])
                if move != 0 and (coef[j] + move) * coef[j] > 0:
                    coef[j] += move
                    add_multiple(move, design[j], eta)
        converged = False
        for _ in range(max_sweeps):
            loss = evaluate(family, y, share, eta, residual, variance)
            if family != GAUSSIAN and at > 0 and loss < SATURATED * null_loss:
                return at, True
            for i in range(rows):
                variance[i] = max(variance[i], least_variance) * share[i]
            largest_move = 0.0
            for j in range(terms):
                if not active[j]:
                    continue
                curvature = curvatures[j]
                if family != GAUSSIAN or curvature == 0:
                    curvature = 0.0
                    for i in range(rows):
                        curvature += variance[i] * design[j, i] ** 2
                    curvatures[j] = curvature
                score = dot(design[j], residual) + curvature * coef[j]
                threshold = lambdas[at] * weights[j] * l1_ratio
                ridge = lambdas[at] * weights[j] * (1 - l1_ratio)
                new = shrink(shape, score, threshold, ridge, concavity) / curvature
                move = new - coef[j]
                coef[j] = new
                if move != 0:
                    for i in range(rows):
                        eta[i] += move * design[j, i]
                        residual[i] -= move * design[j, i] * variance[i]
                    largest_move = max(largest_move, abs(move) * np.sqrt(curvature))
            converged = largest_move < tol
            if converged:
                for j in range(terms):
                    threshold = lambdas[at] * weights[j] * l1_ratio
                    if not active[j] and abs(dot(design[j], residual)) > threshold:
                        active[j] = True
                        converged = False
            if converged:
                break
        for j in range(terms):
            path[at, j] = coef[j]
        if not converged:
            return at + 1, False
    return lambdas.size, True
