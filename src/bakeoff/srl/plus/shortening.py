"""Which few terms stand in for the average, when a reader's effort counts too."""

import numpy as np

from bakeoff.srl.plus.pool import Pool
from bakeoff.srl.plus.problem import Problem
from bakeoff.srl.plus.regression import SLIGHT_RIDGE
from bakeoff.srl.plus.subsets import best_subsets
from bakeoff.srl.plus.vocabulary import Product, Vocabulary

# What a term must bring to be worth reading, as shares of what the average explains.
TERM_PRICE = 2e-4
COST_PRICE = 1e-4  # for each unit of its cost beyond a line's
PUZZLE_PRICE = 2e-3  # for a cliff, and for each further piece


def _price(vocabulary: Vocabulary, product: Product) -> float:
    beyond_a_line = max(vocabulary.cost(product) - vocabulary.cost((), more_pieces=1), 0)
    puzzles = vocabulary.has_cliff(product) + len(product) - 1
    return TERM_PRICE + COST_PRICE * beyond_a_line + PUZZLE_PRICE * puzzles


def shortlists(
    problem: Problem, pool: Pool, beta: np.ndarray, drafted: int, max_terms: int
) -> tuple[list[list[Product]], np.ndarray]:
    """The terms that best imitate `beta` at each size, while one more is worth its price.

    Also how much of `beta` each size captures, as a chi-square.
    """
    scores = pool.gram @ beta
    # With very little noise, even a small share of the signal matters.
    signal = min(float(beta @ scores), 3 * len(problem.y))
    charges = signal * np.array([_price(problem.vocabulary, p) for p in pool.products]) + 1e-6
    ridge = np.full(len(beta), SLIGHT_RIDGE / problem.spread)
    start = tuple(np.flatnonzero(pool.usable[:drafted]).tolist()[:max_terms])
    best = best_subsets(pool, scores, ridge, charges, max_terms, [start])
    last = max(best, key=lambda size: best[size][0])
    records = [best[max(k for k in best if k <= size)] for size in range(pool.required, last + 1)]
    gains = np.array([merit + charges[list(subset)].sum() for merit, subset in records])
    return [[pool.products[at] for at in subset] for _, subset in records], gains
