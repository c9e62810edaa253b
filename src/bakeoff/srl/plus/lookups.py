"""Shrunken effects of a factor's levels, beside the draft's other terms."""

from dataclasses import replace

import numpy as np

from bakeoff.srl.plus.draft import Draft
from bakeoff.srl.plus.offers import FEW_LEVELS
from bakeoff.srl.plus.problem import FittedLookup, Problem
from bakeoff.srl.plus.regression import curvature
from bakeoff.srl.terms.columns import Factor
from bakeoff.srl.terms.pieces.levels import Levels, Lookup

PRECISIONS = np.geomspace(1, 3000, 25)  # of the levels' effects, in units of the outcome's spread


def _level_effects(
    problem: Problem, draft: Draft, column: int, others: list[int]
) -> tuple[np.ndarray, float, float]:
    """Random effects, with the variance that makes the data likeliest; their penalty and cost."""
    factor = problem.vocabulary.columns[column]
    assert isinstance(factor, Factor)
    cells, size = problem.table[factor.name].astype(int), len(factor.levels) + 1
    matrix, weight = draft.design.only(others).matrix, draft.weight
    inverse = np.linalg.inv(curvature(matrix, weight))
    working = draft.working - draft.working.mean()
    residual = working - (inverse @ (matrix @ (weight * working))) @ matrix
    shared = np.array([np.bincount(cells, values, size) for values in matrix * weight])
    information = np.diag(np.bincount(cells, weight, size)) - shared.T @ inverse @ shared
    if len(factor.levels) > FEW_LEVELS:  # rare levels share no effect, and a new one must get none
        information[-1] = information[:, -1] = 0
        residual[cells == size - 1] = 0
    strengths, axes = np.linalg.eigh(information)
    strengths, scores = np.maximum(strengths, 0), np.bincount(cells, weight * residual, size) @ axes

    precisions = PRECISIONS[:, None] / problem.spread
    costs = np.log1p(strengths / precisions).sum(axis=1)
    best = ((scores**2 / (strengths + precisions)).sum(axis=1) - costs).argmax()
    effects = axes @ (scores / (strengths + precisions[best]))
    return effects, float(precisions[best, 0] * effects @ effects), float(costs[best])


def refit_lookups(problem: Problem, draft: Draft) -> None:
    vocabulary = problem.vocabulary
    for at in vocabulary.lookups:
        others = [j for j, product in enumerate(draft.products) if product != (at,)]
        effects, penalty, cost = _level_effects(problem, draft, vocabulary.column_of[at], others)
        empty = vocabulary.offers[at].piece
        assert isinstance(empty, Lookup)
        piece = replace(empty, entries=(*effects[:-1].tolist(), 0.0))
        problem.lookups[at] = FittedLookup(piece, penalty, cost)


def ordered_sets(problem: Problem, draft: Draft) -> list[int]:
    """The sets that cut a factor's levels into the lower and the higher, by their effects.

    Such sets nest, so several of them read as a ladder. Overlapping sets are a puzzle.
    """
    vocabulary, found = problem.vocabulary, []
    cuts: dict[int, set[frozenset[int]]] = {}
    for at in vocabulary.sets:
        column, piece = vocabulary.column_of[at], vocabulary.offers[at].piece
        assert isinstance(piece, Levels)
        if column not in cuts:
            others = [
                j
                for j, product in enumerate(draft.products)
                if all(vocabulary.column_of[part] != column for part in product)
            ]
            effects = _level_effects(problem, draft, column, others)[0]
            seen = np.unique(problem.table[piece.column]).astype(int)
            order = seen[np.argsort(effects[seen])].tolist()
            cuts[column] = {frozenset(s) for k in range(len(order)) for s in (order[:k], order[k:])}
        if frozenset(piece.positions) in cuts[column]:
            found.append(at)
    return found
