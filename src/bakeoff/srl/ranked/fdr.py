"""Marginal and local false discovery rates (Breheny 2019; Miller and Breheny 2023)."""

import numpy as np
from scipy.special import ndtr

from bakeoff.srl.solver.families import GAUSSIAN
from bakeoff.srl.solver.path import LEAST_SD, Path, Problem

BLOCK_CELLS = 2_000_000  # work on this much of a large array at a time


def _blocks(length: int, width: int) -> list[slice]:
    size = max(1, BLOCK_CELLS // max(width, 1))
    return [slice(start, start + size) for start in range(0, length, size)]


def term_statistics(
    problem: Problem, path: Path, lambdas: np.ndarray, index: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each term's z at lambdas[index], and the expected number of false selections at each lambda.

    A term's z tests its coefficient with the other terms held at their penalised values.
    """
    n_terms, n = problem.matrix.shape
    means = problem.family.mean(path.linear_predictor(problem.matrix, np.arange(n))[: len(lambdas)])
    coefs = path.all_coefs(n_terms)[: len(lambdas)]
    selected = np.count_nonzero(coefs, axis=1)
    gaussian = problem.family.code == GAUSSIAN
    variances = None if gaussian else problem.family.variance(means)
    residual = problem.y - means[index]

    curvature, score = np.ones((len(lambdas), n_terms)), np.empty(n_terms)
    for block in _blocks(n_terms, n):
        terms = problem.matrix[block] - problem.matrix[block].mean(axis=1, keepdims=True)
        sd = np.sqrt(np.einsum("ij,ij->i", terms, terms) / n)
        terms /= np.where(sd > LEAST_SD, sd, np.inf)[:, None]
        if variances is not None:
            curvature[:, block] = variances @ (terms**2).T / n
        score[block] = terms @ residual / n + curvature[index, block] * coefs[index, block] * sd

    if gaussian:
        rss = ((problem.y - means) ** 2).sum(axis=1)
        noise = np.sqrt(rss / np.maximum(n - selected - 1, 1))[:, None]
        z_noise = np.sqrt(rss[index] / max(n - selected[index] + 1, 1))
    else:
        noise = np.sqrt(curvature)
        z_noise = noise[index]
    thresholds = np.outer(lambdas, problem.weights) * problem.penalty.l1_ratio
    chance = 2 * ndtr(-np.sqrt(n) * thresholds / np.maximum(noise, 1e-100))
    z = np.sqrt(n) * score / np.maximum(z_noise, 1e-100)
    return z, np.minimum(selected, chance.sum(axis=1))


def local_fdr(z: np.ndarray) -> np.ndarray:
    """The null density of each z over a kernel estimate of the density of all; NaN for one z."""
    if len(z) < 2 or np.ptp(z) == 0:
        return np.full(len(z), np.nan)
    sd, iqr = z.std(ddof=1), np.subtract(*np.quantile(z, [0.75, 0.25]))
    bandwidth = 0.9 * (min(sd, iqr / 1.34) if iqr > 0 else sd) * len(z) ** -0.2
    density = np.empty(len(z))
    for block in _blocks(len(z), len(z)):
        distances = np.minimum(np.abs(z[block, None] - z) / bandwidth, 30)
        density[block] = np.exp(-(distances**2) / 2).mean(axis=1) / bandwidth
    return np.minimum(1, np.exp(-(z**2) / 2) / density)
