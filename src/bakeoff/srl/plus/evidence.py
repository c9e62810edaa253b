"""How sure one can be that the predictors say anything, and of each term that was selected."""

from dataclasses import replace

import numpy as np
from scipy.special import chdtrc, chdtri

from bakeoff.srl.equation import Equation
from bakeoff.srl.plus import irls
from bakeoff.srl.plus.draft import fit_draft
from bakeoff.srl.plus.pool import Pool, best_subsets, gather
from bakeoff.srl.plus.problem import Problem
from bakeoff.srl.plus.products import TABLE_KINDS, Product
from bakeoff.srl.ranked.fdr import z_of_chi_square

# The chi-square beyond its cost by which a term shows that there is a signal: a plain one, or any
# other. As in the BIC, a plain one needs less in a short table, where no effect can show much.
PLAIN_MARGIN = 5.0
OTHER_MARGIN = 11.0
JOINT_LEVEL = 0.015


def has_signal(problem: Problem, products: list[Product]) -> bool:
    """Whether some of the terms, or all the plain ones together, beat luck beside `always`."""
    pool = gather(problem, fit_draft(problem, problem.vocabulary.always), products)
    required = pool.terms.required
    is_plain = np.array([product.is_plain for product in pool.products])
    margins = np.where(is_plain, min(np.log(problem.n_rows) - 1, PLAIN_MARGIN), OTHER_MARGIN)
    pool = replace(pool, ridge=np.where(pool.table_costs > 0, pool.ridge, 0))
    # With several classes a gain has more degrees of freedom, and must be as unlikely.
    tails = chdtrc(1, np.minimum(pool.costs + margins, 500))
    charges = chdtri(len(pool.scores), tails) + pool.table_costs
    records = best_subsets(pool, charges, range(len(pool.products) + 1), [tuple(range(required))])
    if len(max(records.values()).subset) > required:
        return True

    lines = [j for j, p in enumerate(pool.products) if p.kind == "main" and pool.usable[j]]
    gain, freedom = np.subtract(_joint_test(pool, lines), _joint_test(pool, lines[:required]))
    return bool(freedom > 0 and chdtrc(freedom, gain) < JOINT_LEVEL)


def _joint_test(pool: Pool, terms: list[int]) -> tuple[float, int]:
    """The chi-square of some terms together, and its degrees of freedom."""
    strengths, axes = np.linalg.eigh(pool.terms.gram[np.ix_(terms, terms)])
    kept = strengths > 1e-8 * strengths.max(initial=0)
    scores = (pool.scores[:, terms] @ axes)[:, kept]
    return float((scores**2 / strengths[kept]).sum()), scores.size


def term_z(problem: Problem, equation: Equation) -> np.ndarray:
    """Each coefficient, one Newton step from its shrunken value, over its standard error.

    With several classes it has no sign, and is the z with the p-value of the term's chi-square.
    """
    if not equation.terms:
        return np.empty(0)
    family = problem.family
    coefs = equation.coefs.T
    values = np.array([term.values(problem.table) for term in equation.terms])
    design = irls.Design.of(values)
    eta = np.array(equation.intercept)[..., None] + coefs @ values
    residual, weight = irls.residual_and_weight(family, eta)
    if eta.ndim > 1:
        to_contrasts, to_scores = irls.contrasts(family, eta)
        coefs = to_contrasts @ coefs
        residual = to_scores.T @ residual
    covariance = np.linalg.inv(irls.information(design.matrix, weight))
    step = covariance @ (design.matrix @ residual.T)
    dispersion = 1.0
    if problem.has_dispersion:
        dispersion = (residual**2 / weight).sum() / max(family.weights.sum() - len(step), 1)
    errors = np.sqrt(dispersion * covariance.diagonal()[1:])
    z = (coefs * design.sds + step[1:].T) / np.maximum(errors, 1e-100)
    if z.ndim > 1:
        z = z_of_chi_square((z**2).sum(axis=0), len(z))
    # A table's entries were fitted to these rows, so one z would flatter it.
    return np.where([term.kind in TABLE_KINDS for term in equation.terms], np.nan, z)


def screened_fdr(z: np.ndarray, examined: np.ndarray) -> np.ndarray:
    """A cautious local FDR: the null terms expected near each z, over the selected terms there.

    `examined` counts, for each term, the candidates of its kind. All are taken to be null.
    """
    near = np.maximum(np.nansum(np.exp(-((z[:, None] - z) ** 2) / 2), axis=1), 1)
    return np.minimum(1, examined * np.exp(-(z**2) / 2) / near)
