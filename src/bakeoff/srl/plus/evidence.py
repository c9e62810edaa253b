"""How sure one can be of each term that survived screening and selection."""

import numpy as np

from bakeoff.srl.plus.rung import Data, Rung
from bakeoff.srl.ranked.fdr import term_statistics
from bakeoff.srl.solver.families import FAMILIES
from bakeoff.srl.solver.path import Path, Problem


def selected_z(data: Data, rung: Rung) -> np.ndarray:
    """The z of each term of the rung's best model, in the order of its candidates."""
    fit, index, family = rung.fits[0], rung.best, FAMILIES[rung.family]
    products, coefs = list(fit.effects(index)), fit.path.coefs[[index]]
    path = Path(fit.path.intercepts[[index]], np.arange(len(products)), coefs[:, coefs[0] != 0])
    y = data.y / data.unit(rung.family)
    matrix = data.vocabulary.matrix(products, data.table, len(y))
    problem = Problem(matrix, y, family, np.ones(len(products)))
    z, _ = term_statistics(problem, path, rung.lambdas[[index]], 0)
    if rung.family == "poisson":  # the outcome need not be a count, so its variance is estimated
        mean = family.mean(path.linear_predictor(matrix, np.arange(len(y)))[0])
        z /= np.sqrt(((y - mean) ** 2 / mean).sum() / max(len(y) - len(z) - 1, 1))
    return z


def screened_fdr(z: np.ndarray, examined: np.ndarray) -> np.ndarray:
    """A cautious local FDR: the null terms expected near each z, over the selected terms there.

    `examined` counts, for each term, the candidates of its kind. All are taken to be null.
    """
    near = np.exp(-((z[:, None] - z) ** 2) / 2).sum(axis=1)
    return np.minimum(1, examined * np.exp(-(z**2) / 2) / near)
