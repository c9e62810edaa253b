"""Terms with many fitted entries: lookups, slopes by level, and tables.

The entries are random effects, fitted beside a draft's other terms. The pool then sees such a term
as one column, with a cost for the freedom of its entries.
"""

from collections.abc import Callable, Sequence
from math import comb

import numpy as np

from bakeoff.srl.plus.candidates import FEW_LEVELS, cost_of
from bakeoff.srl.plus.draft import Draft
from bakeoff.srl.plus.irls import information
from bakeoff.srl.plus.problem import Problem
from bakeoff.srl.plus.products import Candidate, Entries, Layout, Product, Variable
from bakeoff.srl.terms.columns import Factor
from bakeoff.srl.terms.pieces.base import Piece
from bakeoff.srl.terms.pieces.levels import Levels, Lookup

PRECISIONS = np.geomspace(1, 3000, 25)  # of the entries, in units of the outcome's spread
NEAR_COPY = 0.98  # the correlation of two columns' bins


def _fit_entries(problem: Problem, draft: Draft, layout: Layout, others: list[int]) -> Entries:
    """Fit the entries beside some of a draft's terms, with the likeliest prior variance."""
    cells, root = layout.cells, layout.prior_root
    slope = problem.piece(layout.slope_of) if layout.slope_of else 1.0
    weight = draft.weight * slope
    matrix = draft.design.only(others).matrix
    shared = np.array([np.bincount(cells, values, len(root)) for values in matrix * weight])
    projections = np.linalg.solve(information(matrix, draft.weight), shared)
    by_cell = np.diag(np.bincount(cells, weight * slope, len(root))) - shared.T @ projections
    strengths, axes = np.linalg.eigh(root.T @ by_cell @ root)
    strengths = np.maximum(strengths, 0)
    working = draft.working - draft.working.mean()
    spanned = matrix @ (draft.weight * working) @ projections
    scores = (np.bincount(cells, weight * working, len(root)) - spanned) @ root @ axes

    precisions = PRECISIONS[:, None] / problem.spread
    costs = np.log1p(strengths / precisions).sum(axis=1)
    best = ((scores**2 / (strengths + precisions)).sum(axis=1) - costs).argmax()
    effects = scores / (strengths + precisions[best])
    penalty = float(precisions[best, 0] * effects @ effects)
    return Entries(layout, root @ (axes @ effects), penalty, float(costs[best]) + layout.cost)


def fit_table(problem: Problem, draft: Draft, layout: Layout, others: list[int]) -> Product:
    """A table as a term, with its entries fitted beside some of a draft's terms."""
    entries = _fit_entries(problem, draft, layout, others)
    candidate = Candidate(layout.with_entries(entries.values), layout.kind)
    candidate.variable = layout.variables[0]
    problem.values[candidate] = entries.values[layout.cells]
    parts = (candidate, layout.slope_of) if layout.slope_of else (candidate,)
    positions = _positions(layout.variables)
    cost = cost_of(comb(len(problem.vocabulary.columns), len(positions)))
    return Product(parts, layout.kind, positions, cost, table=entries)


def _positions(variables: Sequence[Variable]) -> frozenset[int]:
    return frozenset(at for variable in variables for at in variable.positions)


def beside(draft: Draft, variables: Sequence[Variable]) -> list[int]:
    """The places of a draft's terms, but for any table of just these variables."""
    positions = _positions(variables)
    return [j for j, p in enumerate(draft.products) if not (p.table and p.positions == positions)]


def apart_from(problem: Problem, draft: Draft, variables: Sequence[Variable]) -> list[int]:
    """The places of a draft's terms, but for those that a table of these variables may replace.

    Those read only its columns. For a table of one column, they read that column at all, or a near
    copy of it, as the month is of the day of the year.
    """
    positions = _positions(variables)

    def is_replaced(product: Product) -> bool:
        if len(variables) > 1:
            return product.positions <= positions
        pairs = ([variables[0].binned.codes, part.variable.binned.codes] for part in product.parts)
        return positions <= product.positions or any(
            np.corrcoef(p)[0, 1] > NEAR_COPY for p in pairs
        )

    required = len(problem.vocabulary.always)
    return [j for j, each in enumerate(draft.products) if j < required or not is_replaced(each)]


def by_level(problem: Problem, factor: Factor) -> tuple[np.ndarray, Callable[[np.ndarray], Piece]]:
    """Each row's cell in a factor's lookup, and what makes the lookup from its entries."""

    def with_entries(entries: np.ndarray) -> Piece:
        return Lookup(factor.name, tuple(factor.levels), tuple(entries.tolist()))

    return problem.table[factor.name].astype(int), with_entries


def lookups(problem: Problem) -> list[Layout]:
    """A lookup for each factor of many levels. A rare or a new level gets 0."""
    constraints = problem.vocabulary.constraints
    layouts = []
    for variable in problem.vocabulary.variables:
        factor = variable.source
        is_free = factor.name not in (*constraints.always, *constraints.monotone)
        if isinstance(factor, Factor) and is_free and len(factor.levels) > FEW_LEVELS:
            cells, with_entries = by_level(problem, factor)
            root = np.eye(len(factor.levels) + 1)[:, :-1]
            layouts.append(Layout("lookup", (variable,), cells, root, with_entries))
    return layouts


def ordered_sets(problem: Problem, draft: Draft, variable: Variable) -> list[Candidate]:
    """The sets that cut a factor's levels into the lower and the higher, by their effects.

    Such sets nest, so several of them read as a ladder. Overlapping sets are hard to read.
    """
    factor = variable.source
    if not isinstance(factor, Factor) or all(c.kind != "levels" for c in variable.candidates):
        return []
    cells, with_entries = by_level(problem, factor)
    layout = Layout("lookup", (variable,), cells, np.eye(len(factor.levels) + 1), with_entries)
    others = [j for j, p in enumerate(draft.products) if variable.positions[0] not in p.positions]
    effects = _fit_entries(problem, draft, layout, others).values
    seen = np.unique(cells)
    order = seen[np.argsort(effects[seen])].tolist()
    cuts = {frozenset(side) for k in range(len(order)) for side in (order[:k], order[k:])}
    return [
        candidate
        for candidate in variable.candidates
        if isinstance(candidate.piece, Levels) and frozenset(candidate.piece.positions) in cuts
    ]
