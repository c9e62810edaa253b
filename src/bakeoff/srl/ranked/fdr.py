"""Marginal and local false discovery rates (Breheny 2019; Miller and Breheny 2023)."""

import numpy as np
from scipy.special import chdtrc, ndtr, ndtri

from bakeoff.srl.solver.cox import Cox
from bakeoff.srl.solver.families import Gaussian
from bakeoff.srl.solver.path import LEAST_SD, Path, PathProblem

# How much of a large array to work on at a time: enough for a matrix product, or what stays cached.
PRODUCT_CELLS = 2_000_000
CACHED_CELLS = 15_000
UNREACHABLE_Z = 9  # noise passes it too seldom to count


def _blocks(length: int, width: int, cells: int) -> list[slice]:
    size = max(1, cells // max(width, 1))
    return [slice(start, start + size) for start in range(0, length, size)]


def term_statistics(
    problem: PathProblem, path: Path, lambdas: np.ndarray, index: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each term's z at lambdas[index], and the expected number of false selections at each lambda.

    A term's z tests its coefficient with the other terms held at their penalised values. With
    several classes it has no sign, and is the z with the p-value of the term's chi-square.
    """
    family = problem.family
    n = family.weights.sum()
    predictions = family.prediction(path.on(problem.matrix[path.terms])[: len(lambdas)])
    selected = path.sizes()[: len(lambdas)]
    sds = np.where(problem.sds > LEAST_SD, problem.sds, np.inf)

    if isinstance(family, Gaussian):
        curvature = np.ones(1)
        rss = (family.weights * family.deviance(predictions)).sum(axis=1)
        noise = np.sqrt(rss / np.maximum(n - selected - 1, 1))[:, None]
        z_noise = np.sqrt(rss[index] / max(n - selected[index] + 1, 1))
    else:
        by_lambda = _curvatures(problem, predictions) / (n * sds**2)
        curvature = by_lambda[index]
        noise = np.sqrt(by_lambda)
        z_noise = noise[index]

    residual = family.residual(predictions[index])
    gradient = residual @ problem.matrix.T - np.multiply.outer(residual.sum(-1), problem.means)
    coefs = np.zeros(gradient.shape)
    coefs[..., path.terms] = path.coefs[index]
    score = gradient / (n * sds) + curvature * coefs * problem.sds
    z = np.sqrt(n) * score / np.maximum(z_noise, 1e-100)

    thresholds = np.outer(np.sqrt(n) * problem.penalty.l1_ratio * lambdas, problem.weights)
    needed = thresholds / np.maximum(noise, 1e-100)
    chance = np.zeros(needed.shape)
    within_reach = needed < UNREACHABLE_Z * family.freedom
    if z.ndim == 1:
        chance[within_reach] = 2 * ndtr(-needed[within_reach])
    else:
        chance[within_reach] = chdtrc(family.freedom, needed[within_reach] ** 2)
        z = z_of_chi_square((z**2).sum(axis=0), family.freedom)
    return z, np.minimum(selected, chance.sum(axis=1))


def _curvatures(problem: PathProblem, predictions: np.ndarray) -> np.ndarray:
    """By lambda and term, the loss's second derivative along the centred term."""
    family = problem.family
    if isinstance(family, Cox):
        by_row = np.array([family.curvature(prediction) for prediction in predictions])
    else:
        by_row = family.curvature(predictions)
    curvatures = np.empty((len(predictions), len(problem.matrix)))
    for block in _blocks(len(problem.matrix), len(family), PRODUCT_CELLS):
        centred = problem.matrix[block] - problem.means[block, None]
        curvatures[:, block] = by_row @ np.square(centred, out=centred).T
    return curvatures


def z_of_chi_square(chi_square: np.ndarray, freedom: float) -> np.ndarray:
    """The z with the same two-sided p-value, or nearly so where that is too small for a float."""
    chance = chdtrc(freedom, chi_square)
    rest = chi_square - (freedom - 1) * np.log(np.maximum(np.e * chi_square / freedom, 1))
    return np.where(chance > 1e-300, -ndtri(chance / 2), np.sqrt(np.abs(rest)))


def local_fdr(z: np.ndarray, signed: bool = True) -> np.ndarray:
    """The null density of each z over a kernel estimate of the density of all; NaN for one z."""
    if not signed and len(z) > 1:
        return local_fdr(np.append(z, -z))[: len(z)]
    if len(z) < 2 or np.ptp(z) == 0:
        return np.full(len(z), np.nan)
    sd = z.std(ddof=1)
    iqr = np.ptp(np.quantile(z, [0.25, 0.75]))
    bandwidth = 0.9 * (min(sd, iqr / 1.34) if iqr > 0 else sd) * len(z) ** -0.2
    places = z / (np.sqrt(2) * bandwidth)
    density = np.empty(len(z))
    for block in _blocks(len(z), len(z), CACHED_CELLS):
        squares = np.minimum((places[block, None] - places) ** 2, 450)
        density[block] = np.exp(-squares).mean(axis=1) / bandwidth
    return np.minimum(1, np.exp(-(z**2) / 2) / density)
