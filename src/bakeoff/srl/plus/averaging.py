"""The average of many plausible equations: too long to read, but steadier than the outcome.

An equation has some slots, each empty or holding a term with a normal prior on its coefficient. A
Gibbs sampler redraws one slot at a time. How common each class of term is, and how large effects
are, are learned from the other slots: so a table with many weak main effects keeps them, shrunken,
and a table with a few strong products keeps those whole.
"""

import numpy as np

from bakeoff.srl.plus.draft import Draft
from bakeoff.srl.plus.irls import SLIGHT_RIDGE, fit_coefficients
from bakeoff.srl.plus.kernels.least_squares import IMPOSSIBLE, Prior, posterior_mean
from bakeoff.srl.plus.pool import Pool
from bakeoff.srl.plus.problem import Problem

SLOTS = 50  # at least
# The sampler always takes the same numbers, so that no seed can change an equation.
UNIFORMS = np.random.default_rng(0).random((3000, 3))
# The prior's counts of plain terms, curves, and terms of two and of more columns.
CLASS_COUNTS = np.array([20, 3, 1, 0.25])
# The sizes that an effect may have, in units of the outcome's spread, and the prior's counts.
SCALES = np.array([16, 2, 0.5, 0.125])
SCALE_COUNTS = np.array([0.1, 1, 1, 1])


def average(problem: Problem, draft: Draft, pool: Pool) -> np.ndarray:
    """The standardised terms' mean coefficients, by outcome. Each contrast is averaged alone."""
    last_class = len(CLASS_COUNTS) - 1
    classes = [0 if p.is_plain else min(len(p.positions), last_class) for p in pool.products]
    has_fixed_ridge = np.array([product.table is not None for product in pool.products])
    has_fixed_ridge[: pool.terms.required] = True
    start = np.array(pool.subset(draft.products), np.int64)
    slots = max(min(max(SLOTS, 3 * len(start) // 2), problem.n_rows // 3), len(start) + 2)
    means = []
    for scores in pool.scores:
        prior = Prior(
            costs=np.where(pool.usable, pool.costs + pool.table_costs, -IMPOSSIBLE),
            inflation=pool.inflation,
            fixed_ridge=np.where(has_fixed_ridge, pool.ridge, -1.0),
            classes=np.array(classes, np.int64),
            class_counts=CLASS_COUNTS.copy(),
            ridges=1 / (problem.spread * SCALES**2),
            scale_counts=SCALE_COUNTS.copy(),
        )
        means.append(posterior_mean(pool.terms, scores[None], prior, start, slots, UNIFORMS))
    return np.array(means)


def linear_predictor(
    problem: Problem, draft: Draft, pool: Pool, beta: np.ndarray, offset: np.ndarray
) -> np.ndarray:
    """The average's linear predictor. The intercept and the required terms are fitted exactly."""
    required = pool.terms.required
    used = required + np.flatnonzero(beta[:, required:].any(axis=0))
    values = problem.matrix([pool.products[at] for at in used])
    rest = offset + draft.scores(((beta / pool.sds)[:, used] @ values).reshape(draft.eta.shape))
    free = draft.design.matrix[: 1 + required]
    ridge = np.full(required, SLIGHT_RIDGE / problem.spread)
    near = draft.scores(draft.eta)
    return rest + fit_coefficients(problem.family, free, ridge, near, draft.dispersion, rest) @ free
