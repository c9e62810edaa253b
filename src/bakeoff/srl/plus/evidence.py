"""How sure one can be of each term that survived the search."""

import numpy as np

from bakeoff.srl.plus.problem import Problem
from bakeoff.srl.plus.regression import Design, curvature
from bakeoff.srl.terms.sums import TermSum


def term_z(problem: Problem, equation: TermSum) -> np.ndarray:
    """Each coefficient, one Newton step from its shrunken value, over its standard error."""
    y, coefs = problem.y, np.array(equation.coefs)
    values = np.array([term.values(problem.table) for term in equation.terms]).reshape(-1, len(y))
    design = Design.of(values)
    mean, weight = problem.mean_and_weight(equation.intercept + coefs @ values)
    covariance = np.linalg.inv(curvature(design.matrix, weight))
    step = covariance @ (design.matrix @ (y - mean))
    dispersion = 1.0
    if problem.family != "binomial":
        dispersion = ((y - mean) ** 2 / weight).sum() / max(len(y) - len(step), 1)
    errors = np.sqrt(dispersion * covariance.diagonal()[1:])
    z = (coefs * design.sds + step[1:]) / np.maximum(errors, 1e-100)
    # A lookup table's entries were fitted to these rows, so one z would flatter it.
    return np.where([term.kind == "lookup" for term in equation.terms], np.nan, z)


def screened_fdr(z: np.ndarray, examined: np.ndarray) -> np.ndarray:
    """A cautious local FDR: the null terms expected near each z, over the selected terms there.

    `examined` counts, for each term, the candidates of its kind. All are taken to be null.
    """
    near = np.maximum(np.nansum(np.exp(-((z[:, None] - z) ** 2) / 2), axis=1), 1)
    return np.minimum(1, examined * np.exp(-(z**2) / 2) / near)
