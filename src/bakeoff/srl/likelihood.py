"""The unshrunk coefficients of some terms, for any family, by Newton's method."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag, solve_triangular

from bakeoff.srl.solver.cox import Cox
from bakeoff.srl.solver.families import Family, Gaussian, Multinomial

COLLINEAR = 1e-7  # the share of a term's spread that earlier terms must leave unexplained
TOLERANCE = 1e-11  # of a step's gain in the likelihood, as a share of the rows' curvature
MAX_STEPS = 100
MAX_HALVINGS = 30
# Under separation the gains vanish, but each step still moves some row's linear predictor by 1.
STILL_MOVING = 0.1
RIDGE = 0.003  # on a separating term, as a share of its information: a ratio stops near 75


@dataclass(frozen=True)
class Fit:
    """Coefficients by term and any class. The first class is the reference, and has 0s."""

    coefs: np.ndarray
    intercept: np.ndarray  # a Cox model's centres its linear predictor
    collinear: dict[int, list[int]]  # each term that got 0, and the earlier ones that make it up
    separating: list[int]  # the terms that only a slight penalty keeps finite


def information(family: Family, matrix: np.ndarray, eta: np.ndarray) -> np.ndarray:
    """Minus the log likelihood's Hessian in some terms' coefficients, class after class."""
    if isinstance(family, Cox):
        return family.metric(eta)(matrix) @ matrix.T
    if not isinstance(family, Multinomial):
        return (matrix * family.curvature(family.mean(eta))) @ matrix.T
    chances = family.mean(eta)
    shared = (chances[:, None] * (matrix * np.sqrt(family.mass))).reshape(-1, len(family))
    blocks = [(matrix * (family.mass * chance)) @ matrix.T for chance in chances]
    return block_diag(*blocks) - shared @ shared.T


def fit_terms(family: Family, values: np.ndarray) -> Fit:
    """Maximise the likelihood of an intercept and some terms' values (terms by rows)."""
    means = np.average(values, axis=1, weights=family.weights)
    ranges = np.ptp(values, axis=1)
    centred = values - means[:, None]
    to_basis, collinear = _orthonormal(centred, ranges > 1e-12 * np.abs(means))
    matrix = np.vstack([np.ones(len(family)), to_basis @ centred])

    beta, step = _newton(family, matrix, ridge=np.zeros((len(matrix), len(matrix))))
    moves = np.abs(np.atleast_2d(step[..., 1:] @ to_basis)).max(axis=0) * ranges
    is_separating = moves > max(moves.max(initial=0) / 100, STILL_MOVING / 10)
    if np.abs(step @ matrix).max() < STILL_MOVING:
        is_separating[:] = False
    if is_separating.any():
        variances = np.average(centred**2, axis=1, weights=family.weights)
        ridge = (to_basis * (RIDGE * is_separating * variances)) @ to_basis.T
        beta, _ = _newton(family, matrix, block_diag(0, ridge))

    coefs = beta[..., 1:] @ to_basis
    intercept = beta[..., 0] - coefs @ means
    return Fit(coefs.T, intercept, collinear, np.flatnonzero(is_separating).tolist())


def _orthonormal(
    centred: np.ndarray, varies: np.ndarray
) -> tuple[np.ndarray, dict[int, list[int]]]:
    """The matrix that makes uncorrelated unit terms of some terms; and those that it leaves out."""
    count, n_rows = centred.shape
    lengths = np.where(varies, np.linalg.norm(centred, axis=1), np.inf)
    whole = np.zeros((count, count))
    whole[:n_rows] = np.linalg.qr(centred.T / lengths, mode="r")
    kept = list(range(count))
    collinear = {}
    while True:
        triangle = np.asarray(np.linalg.qr(whole[:, kept], mode="r"))
        is_spanned = np.abs(triangle.diagonal()) < COLLINEAR
        if not is_spanned.any():
            break
        at = is_spanned.argmax()
        shares = solve_triangular(triangle[:at, :at], triangle[:at, at])
        collinear[kept.pop(at)] = [kept[j] for j in np.flatnonzero(np.abs(shares) > 1e-5)]
    scaling = np.diag(np.sqrt(n_rows) / lengths)[kept]
    return solve_triangular(triangle, scaling, trans="T"), collinear


def _newton(family: Family, matrix: np.ndarray, ridge: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The coefficients and the last step. `ridge` is per unit of curvature."""
    beta = np.multiply.outer(family.constant(), np.eye(len(matrix))[0])
    is_free = np.ones(beta.shape, bool)
    if isinstance(family, Multinomial):
        beta -= beta[0]
    is_free[0] = not isinstance(family, Multinomial | Cox)  # the first class, or the intercept
    is_free_pair = np.outer(is_free, is_free)
    curvature = family.curvature(family.prediction(beta @ matrix)).sum()
    penalty = curvature * ridge
    penalties = np.kron(np.eye(beta[..., 0].size), penalty)

    def score(beta: np.ndarray) -> np.ndarray:
        return family.residual(family.prediction(beta @ matrix)) @ matrix.T - beta @ penalty

    for _ in range(MAX_STEPS):
        hessian = (information(family, matrix, beta @ matrix) + penalties) * is_free_pair
        gradient = score(beta)
        step = np.linalg.lstsq(hessian, gradient.ravel())[0].reshape(beta.shape) * is_free
        if isinstance(family, Gaussian):
            return beta + step, 0 * step
        if np.vdot(gradient, step) <= TOLERANCE * curvature:
            return beta + step, step
        for length in 0.5 ** np.arange(MAX_HALVINGS):
            # The likelihood is concave, so it rises if its slopes halfway and at the end add up so.
            if np.vdot(score(beta + length / 2 * step) + score(beta + length * step), step) >= 0:
                break
        beta = beta + length * step
    return beta, step
