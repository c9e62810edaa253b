"""How sure one can be of each term that survived the search."""

import numpy as np

from bakeoff.srl.equation import Equation
from bakeoff.srl.plus.problem import Problem
from bakeoff.srl.plus.quadratic import contrasts, residual_and_weight
from bakeoff.srl.plus.regression import Design, curvature
from bakeoff.srl.ranked.fdr import z_of_chi_square


def term_z(problem: Problem, equation: Equation) -> np.ndarray:
    """Each coefficient, one Newton step from its shrunken value, over its standard error.

    With several classes it has no sign, and is the z with the p-value of the term's chi-square.
    """
    if not equation.terms:
        return np.empty(0)
    family, coefs = problem.family, np.array(equation.coefs).T
    values = np.array([term.values(problem.table) for term in equation.terms])
    design, eta = Design.of(values), np.array(equation.intercept)[..., None] + coefs @ values
    residual, weight = residual_and_weight(family, eta)
    if eta.ndim > 1:
        to_contrasts, to_scores = contrasts(family, eta)
        coefs, residual = to_contrasts @ coefs, to_scores.T @ residual
    covariance = np.linalg.inv(curvature(design.matrix, weight))
    step = covariance @ (design.matrix @ residual.T)
    dispersion = 1.0
    if problem.has_dispersion:
        dispersion = (residual**2 / weight).sum() / max(family.weights.sum() - len(step), 1)
    errors = np.sqrt(dispersion * covariance.diagonal()[1:])
    z = (coefs * design.sds + step[1:].T) / np.maximum(errors, 1e-100)
    if z.ndim > 1:
        z = z_of_chi_square((z**2).sum(axis=0), len(z))
    # A lookup table's entries were fitted to these rows, so one z would flatter it.
    return np.where([term.kind == "lookup" for term in equation.terms], np.nan, z)


def screened_fdr(z: np.ndarray, examined: np.ndarray) -> np.ndarray:
    """A cautious local FDR: the null terms expected near each z, over the selected terms there.

    `examined` counts, for each term, the candidates of its kind. All are taken to be null.
    """
    near = np.maximum(np.nansum(np.exp(-((z[:, None] - z) ** 2) / 2), axis=1), 1)
    return np.minimum(1, examined * np.exp(-(z**2) / 2) / near)
