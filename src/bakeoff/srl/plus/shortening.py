"""Which few terms stand in for the average, when a reader's effort counts too."""

from dataclasses import replace

import numpy as np

from bakeoff.srl.plus.pool import Pool, rest_on_few
from bakeoff.srl.plus.problem import Problem
from bakeoff.srl.plus.regression import SLIGHT_RIDGE, Design, curvature
from bakeoff.srl.plus.subsets import Subset, best_subsets
from bakeoff.srl.plus.vocabulary import Product, Vocabulary

# What a term must bring to be worth reading, as shares of what the average explains.
TERM_PRICE = 2e-4
COST_PRICE = 1e-4  # for each unit of its cost beyond a line's
PUZZLE_PRICE = 2e-3  # for a cliff, and for each further piece


def _price(vocabulary: Vocabulary, product: Product) -> float:
    beyond_a_line = max(vocabulary.cost(product) - vocabulary.cost((), more_pieces=1), 0)
    puzzles = vocabulary.has_cliff(product) + len(product) - 1
    return TERM_PRICE + COST_PRICE * beyond_a_line + PUZZLE_PRICE * puzzles


def _frail(problem: Problem, pool: Pool, subsets: list[Subset]) -> list[int]:
    """Of each subset, the costliest term that differs from the others in only a few rows."""
    union = sorted({at for subset in subsets for at in subset})
    whole, frail = Design.of(problem.matrix([pool.products[at] for at in union])), []
    for subset in subsets:
        matrix = whole.only([union.index(at) for at in subset]).matrix
        unique = np.linalg.inv(curvature(matrix, np.ones(problem.n_rows)))[1:] @ matrix
        found = [
            at
            for at, few in zip(subset, rest_on_few(unique**2), strict=True)
            if few and not problem.vocabulary.is_plain(pool.products[at])
        ]
        frail += sorted(found, key=pool.costs.__getitem__)[-1:]
    return frail


def shortlists(
    problem: Problem, pool: Pool, beta: np.ndarray, drafted: int, max_terms: int
) -> tuple[list[list[Product]], np.ndarray]:
    """The terms that best imitate `beta` at each size, while one more is worth its price.

    Also how much of `beta` each size captures, as a chi-square.
    """
    scores = (pool.gram @ beta.T).T
    # With very little noise, even a small share of the signal matters.
    signal = min(float(np.vdot(beta, scores)), 3 * problem.n_rows)
    charges = signal * np.array([_price(problem.vocabulary, p) for p in pool.products]) + 1e-6
    ridge = np.full(len(charges), SLIGHT_RIDGE / problem.spread)
    while True:
        start = tuple(np.flatnonzero(pool.usable[:drafted]).tolist()[:max_terms])
        best = best_subsets(pool, scores, ridge, charges, max_terms, [start])
        sizes = range(pool.required, max(best, key=lambda size: best[size][0]) + 1)
        records = [best[max(k for k in best if k <= size)] for size in sizes]
        if not (frail := _frail(problem, pool, [subset for _, subset in records])):
            break
        pool = replace(pool, usable=pool.usable & ~np.isin(np.arange(len(charges)), frail))
    gains = np.array([merit + charges[list(subset)].sum() for merit, subset in records])
    return [[pool.products[at] for at in subset] for _, subset in records], gains
