"""The likelihood near some coefficients, which are by contrast of the scores and by function."""

import numpy as np
from scipy.linalg import helmert, lapack
from scipy.sparse import csr_array

from bakeoff.srl.likelihood import information
from bakeoff.srl.sample import Sample
from bakeoff.srl.solver.cox import Cox
from bakeoff.srl.solver.families import Family, Gaussian, Multinomial, Poisson

FLAT = 1e-10  # a flat prior's precision, as a share of the data's
MOST_LEVERAGE = 0.9


def score_axes(family: Family) -> np.ndarray:
    """Orthonormal contrasts of the scores, since only the classes' differences matter."""
    return helmert(len(family.y)) if isinstance(family, Multinomial) else np.ones((1, 1))


def linear_predictor(family: Family, beta: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return (score_axes(family).T @ beta @ matrix).reshape(family.y.shape)


def residuals(family: Family, eta: np.ndarray) -> np.ndarray:
    """By contrast and row."""
    return score_axes(family) @ np.atleast_2d(family.residual(family.prediction(eta)))


def has_dispersion(family: Family) -> bool:
    return isinstance(family, Gaussian | Poisson)


def follows_model(sample: Sample) -> bool:
    """Whether the rows are independent and count equally, so that no sandwich is needed."""
    return sample.groups is None and bool((sample.family.weights == 1).all())


def inverse(matrix: np.ndarray) -> np.ndarray:
    """Of a matrix that is positive definite, but perhaps for rounding."""
    root, failed = lapack.dpotrf(matrix, lower=True)
    if failed:
        return np.linalg.pinv(matrix, hermitian=True)
    half = lapack.dtrtri(root, lower=True)[0]
    return half.T @ half


def flat_inverse(matrix: np.ndarray) -> np.ndarray:
    """The inverse under a flat prior, which lets some functions be constant or collinear."""
    return inverse(matrix + FLAT * matrix.diagonal().max() * np.eye(len(matrix)))


def hessian_at(family: Family, matrix: np.ndarray, eta: np.ndarray) -> np.ndarray:
    """The information. A Cox model's constant stands for the level of its baseline hazard."""
    hessian = information(family, matrix, eta)
    if isinstance(family, Cox):
        expected = matrix @ family.curvature(eta)
        return hessian + np.outer(expected, expected) / expected[0]
    if isinstance(family, Multinomial):
        axes = score_axes(family)
        blocks = hessian.reshape(len(eta), len(matrix), len(eta), len(matrix))
        contrasted = np.einsum("ak,kilj,bl->aibj", axes, blocks, axes, optimize=True)
        return contrasted.reshape(len(axes) * len(matrix), -1)
    return hessian


def meat_at(sample: Sample, matrix: np.ndarray, eta: np.ndarray, fitted: int) -> np.ndarray:
    """The middle of the sandwich, corrected for the leverage of the first, `fitted` functions."""
    family = sample.family
    rows = np.arange(len(family))

    def totals(values: np.ndarray) -> np.ndarray:
        if sample.groups is None:
            return values
        return values @ csr_array((np.ones(len(rows)), (rows, sample.groups)))

    weighted = matrix[:fitted] * family.curvature(family.prediction(eta))
    sums = totals(weighted)
    reach = flat_inverse(weighted @ matrix[:fitted].T) @ sums
    leverage = (sums * reach).sum(axis=0) / np.maximum(sums[0], 1e-300)
    scores = totals((residuals(family, eta)[:, None] * matrix).reshape(-1, len(rows)))
    scores /= np.sqrt(1 - leverage.clip(max=MOST_LEVERAGE))
    return scores @ scores.T


def ordinary_covariance(sample: Sample, matrix: np.ndarray, beta: np.ndarray) -> np.ndarray:
    """Of coefficients that maximise the likelihood."""
    family = sample.family
    eta = linear_predictor(family, beta, matrix)
    bread = flat_inverse(hessian_at(family, matrix, eta))
    if not follows_model(sample):
        return bread @ meat_at(sample, matrix, eta, len(matrix)) @ bread
    if not has_dispersion(family):
        return bread
    pearson = residuals(family, eta) ** 2 / family.curvature(family.prediction(eta))
    return bread * pearson.sum() / max(len(family) - len(matrix), 1)
