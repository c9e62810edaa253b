"""Which few terms stand in for the average, when a reader's effort counts too."""

from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np

from bakeoff.srl.plus.draft import Draft
from bakeoff.srl.plus.growth import USUAL_BUDGET
from bakeoff.srl.plus.irls import SLIGHT_RIDGE, Design, information
from bakeoff.srl.plus.pool import Pool, Subset, best_subsets, rest_on_few
from bakeoff.srl.plus.problem import Problem
from bakeoff.srl.plus.products import Product
from bakeoff.srl.plus.reversals import straighten

# What a term must bring to be worth reading, as shares of what the average explains.
TERM_PRICE = 2e-4
COST_PRICE = 1e-4  # for each unit of its cost beyond a line's
COMPLEXITY_PRICE = 1e-3  # for a cliff, and for each further piece
ENTRY_PRICE = 2e-5  # for each entry of a table, up to a hundred
MAX_SIGNAL = 3000.0  # as a chi-square: beyond it, prices rise no further
STRAIGHTENINGS = 5  # at most
NEGLIGIBLE = 0.0005  # of what the longest equation explains


def _price(problem: Problem, product: Product) -> float:
    beyond_a_line = max(product.cost - problem.vocabulary.cost((), further=1), 0)
    complexity = any(part.is_cliff for part in product.parts) + len(product.parts) - 1
    entries = min(len(product.table.values), 100) if product.table else 0
    return (
        TERM_PRICE
        + COST_PRICE * beyond_a_line
        + COMPLEXITY_PRICE * complexity
        + ENTRY_PRICE * entries
    )


def _without_frail_terms(problem: Problem, pool: Pool, subsets: list[Subset]) -> Pool:
    """Bar each subset's costliest term that differs from the others in only a few rows."""
    union = sorted({at for subset in subsets for at in subset})
    design = Design.of(problem.matrix([pool.products[at] for at in union])).matrix
    gram = information(design, np.ones(problem.n_rows))
    usable = pool.usable.copy()
    for subset in subsets:
        places = [0, *(1 + union.index(at) for at in subset)]
        squares = (np.linalg.inv(gram[np.ix_(places, places)])[1:] @ design[places]) ** 2
        fourths = np.einsum("ij,ij->i", squares, squares)
        are_frail = rest_on_few(squares.sum(axis=1), fourths, problem.n_rows)
        frail = [
            at
            for at, is_frail in zip(subset, are_frail, strict=True)
            if is_frail and not pool.products[at].is_plain
        ]
        if frail:
            usable[max(frail, key=pool.costs.__getitem__)] = False
    return pool if (usable == pool.usable).all() else replace(pool, usable=usable)


class Shortlists(NamedTuple):
    """The terms of each size, from the required ones on."""

    lists: list[list[Product]]
    enough: int  # the position of the shortest that loses next to nothing against the longest
    reversals: np.ndarray  # by row, the doubtful turns that were taken out of the average


def prices(problem: Problem, signal: float, max_terms: int, pool: Pool) -> np.ndarray:
    """What each term must gain, as a chi-square, where the average explains `signal`."""
    # With very little noise, or with many rows, even a small share of the signal matters.
    signal = min(signal, 3 * problem.n_rows, MAX_SIGNAL) * _thrift(max_terms)
    return signal * np.array([_price(problem, product) for product in pool.products]) + 1e-6


def _thrift(max_terms: int) -> float:
    """A user who allows more terms is taken to mind each less."""
    return min(USUAL_BUDGET / max_terms, 1) ** 2


def shortlists(
    problem: Problem,
    draft: Draft,
    pool: Pool,
    charges: np.ndarray,
    start: list[Product],
    max_terms: int,
) -> Shortlists:
    """Find the terms that best imitate the average at each size, while one more is worth its price.

    The pool's scores are the average's, and the draft has the real outcome.
    """
    scores = pool.scores
    ridge = np.full(len(pool.products), SLIGHT_RIDGE / problem.spread)
    reversals = np.zeros(problem.n_rows)
    for attempt in count():
        imitation = replace(pool, scores=scores, ridge=ridge)
        starts = map(pool.subset, (problem.vocabulary.always, start))
        best = best_subsets(imitation, charges, range(max_terms + 1), starts)
        sizes = range(pool.terms.required, len(max(best.values()).subset) + 1)
        records = [best[max(k for k in best if k <= size)] for size in sizes]
        gains = np.array([merit + charges[list(subset)].sum() for merit, subset in records])
        enough = int(np.argmax(gains >= (1 - NEGLIGIBLE * _thrift(max_terms)) * gains[-1]))
        chosen = records[enough].subset
        start = [pool.products[at] for at in chosen]
        if len(scores) == 1 and attempt < STRAIGHTENINGS:  # with several classes, no way is up
            coefs, _ = imitation.coefficients(chosen)
            pool, excess = straighten(problem, draft, pool, chosen, coefs[0])
            if excess.any():
                reversals += excess
                weighted = draft.weight * (excess - np.average(excess, weights=draft.weight))
                scores = scores - problem.matrix(pool.products) @ weighted / pool.sds
                continue
        sturdy = _without_frail_terms(problem, pool, [record.subset for record in records])
        if sturdy is pool:
            break
        pool = sturdy
    return Shortlists([[pool.products[at] for at in r.subset] for r in records], enough, reversals)
