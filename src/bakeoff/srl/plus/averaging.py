"""The average of many plausible equations: too long to read, but steadier than the outcome.

An equation has some slots, each empty or holding a term with a normal prior on its coefficient. A
Gibbs sampler redraws one slot at a time. How common each class of term is, and how large effects
are, are learned from the other slots: so a table with many weak main effects keeps them, shrunken,
and a table with a few strong products keeps those whole.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bakeoff.srl.plus.draft import Draft
from bakeoff.srl.plus.kernels.least_squares import IMPOSSIBLE, Prior, posterior_mean
from bakeoff.srl.plus.pool import Pool
from bakeoff.srl.plus.problem import Problem
from bakeoff.srl.plus.products import Product

SLOTS = 50  # at least
# The prior's counts of plain terms, curves, and terms of two and of more columns.
CLASS_COUNTS = np.array([20, 3, 1, 0.25])
# The sizes that an effect may have, in units of the outcome's spread, and the prior's counts.
SCALES = np.array([16, 2, 0.5, 0.125])
SCALE_COUNTS = np.array([0.1, 1, 1, 1])


class Average(NamedTuple):
    """The posterior mean."""

    pool: Pool  # whose scores are the average's, and not the outcome's
    terms: list[Product]  # those that were ever drawn, the weightiest first
    eta: np.ndarray  # without an intercept
    signal: float  # the chi-square that it explains


def average(problem: Problem, draft: Draft, pool: Pool, draws: int) -> Average:
    """Run the sampler. With several classes, each contrast is averaged alone."""
    uniforms = np.random.default_rng(0).random((draws, 3))  # so that no seed changes an equation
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
        means.append(posterior_mean(pool.terms, scores[None], prior, start, slots, uniforms))
    beta = np.array(means)
    drawn = np.argsort(-np.abs(beta).sum(axis=0))[: np.count_nonzero(beta.any(axis=0))]
    terms = [pool.products[at] for at in drawn]
    eta = ((beta / pool.sds)[:, drawn] @ problem.matrix(terms)).reshape(draft.eta.shape)
    pool = replace(pool, scores=beta @ pool.terms.gram)
    return Average(pool, terms, eta, float(np.vdot(beta, pool.scores)))
