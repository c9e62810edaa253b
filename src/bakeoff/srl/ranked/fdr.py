"""Marginal and local false discovery rates (Breheny 2019; Miller and Breheny 2023)."""

import numpy as np
from scipy.special import chdtrc, ndtr, ndtri

from bakeoff.srl.solver.cox import Cox
from bakeoff.srl.solver.families import Gaussian
from bakeoff.srl.solver.path import LEAST_SD, Path, PathProblem
from bakeoff.srl.terms.rounding import QUARTILES, quantiles

# How much of a large array to work on at a time: enough for a matrix product, or what stays cached.
PRODUCT_CELLS, CACHED_CELLS = 2_000_000, 15_000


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
    family, (n_terms, n_rows) = problem.family, problem.matrix.shape
    n = family.weights.sum()
    etas = path.on(problem.matrix[path.terms])[: len(lambdas)]
    means, selected = family.prediction(etas), path.sizes()[: len(lambdas)]
    coefs = path.all_coefs(n_terms)[index]
    gaussian = isinstance(family, Gaussian)
    variances = None
    if isinstance(family, Cox):
        variances = np.array([family.curvature(mean) for mean in means])
    elif not gaussian:
        variances = family.curvature(means)
    residual = family.residual(means[index])

    curvature, score = np.ones((len(lambdas), n_terms)), np.empty(coefs.shape)
    for block in _blocks(n_terms, n_rows, PRODUCT_CELLS):
        terms = problem.matrix[block]
        terms = terms - (terms @ family.weights / n)[:, None]
        products = (terms @ residual.T).T / n
        squares = np.square(terms, out=terms)
        sd = np.sqrt(squares @ family.weights / n)
        scale = 1 / np.where(sd > LEAST_SD, sd, np.inf)
        if variances is not None:
            curvature[:, block] = variances @ squares.T / n * scale**2
        score[..., block] = products * scale + curvature[index, block] * coefs[..., block] * sd

    if gaussian:
        rss = (family.weights * family.deviance(means)).sum(axis=1)
        noise = np.sqrt(rss / np.maximum(n - selected - 1, 1))[:, None]
        z_noise = np.sqrt(rss[index] / max(n - selected[index] + 1, 1))
    else:
        noise = np.sqrt(curvature)
        z_noise = noise[index]
    thresholds = np.outer(lambdas, problem.weights) * problem.penalty.l1_ratio
    needed = np.sqrt(n) * thresholds / np.maximum(noise, 1e-100)
    z = np.sqrt(n) * score / np.maximum(z_noise, 1e-100)
    if z.ndim == 1:
        chance = 2 * ndtr(-needed)
    else:
        chance = chdtrc(family.freedom, needed**2)
        z = z_of_chi_square((z**2).sum(axis=0), family.freedom)
    return z, np.minimum(selected, chance.sum(axis=1))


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
    sd, iqr = z.std(ddof=1), np.ptp(quantiles(np.sort(z), QUARTILES))
    bandwidth = 0.9 * (min(sd, iqr / 1.34) if iqr > 0 else sd) * len(z) ** -0.2
    density, places = np.empty(len(z)), z / (np.sqrt(2) * bandwidth)
    for block in _blocks(len(z), len(z), CACHED_CELLS):
        squares = np.minimum((places[block, None] - places) ** 2, 450)
        density[block] = np.exp(-squares).mean(axis=1) / bandwidth
    return np.minimum(1, np.exp(-(z**2) / 2) / density)
