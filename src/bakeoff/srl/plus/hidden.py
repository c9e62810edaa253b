"""Products whose parts show no effect alone, which growing a term piece by piece would miss."""

from itertools import combinations
from math import comb

import numpy as np

from bakeoff.srl.plus.draft import Draft
from bakeoff.srl.plus.offers import FEW_LEVELS
from bakeoff.srl.plus.problem import Problem
from bakeoff.srl.plus.rules import MAX_PIECES
from bakeoff.srl.plus.vocabulary import Product, Vocabulary
from bakeoff.srl.terms.pieces.levels import Level

MAX_CELLS = 4_000_000  # of the products of one piece fewer
LEAST_ROWS = 1000
KEPT = 10  # of each order


def _parts(vocabulary: Vocabulary, columns: list[int]) -> tuple[list[int], list[int]]:
    """The signs of two-valued columns; and those with the lines and levels of the others."""
    signs: list[int] = []
    others = []
    for column in columns:
        span = vocabulary.spans[column]
        own = {
            at: vocabulary.offers[at].piece for at in range(span.start, span.start + span.coarse)
        }
        levels = [at for at, piece in own.items() if isinstance(piece, Level)]
        if sign := vocabulary.signs.intersection(own):
            signs += sign
        elif span.start in vocabulary.trends:
            others.append(span.start + 1)
        elif len(levels) <= FEW_LEVELS:
            others += levels
    return sorted(signs), sorted(signs + others)


def _best(problem: Problem, draft: Draft, parts: list[int], order: int) -> list[Product]:
    """Every product of `order` parts is scored, on as many rows as can be afforded."""
    n_rows, n_stems = problem.n_rows, comb(len(parts), order - 1)
    if len(parts) < order or n_stems * max(min(n_rows, LEAST_ROWS), len(parts)) > MAX_CELLS:
        return []
    rows = np.linspace(0, n_rows - 1, min(n_rows, MAX_CELLS // n_stems)).astype(int)
    values = problem.matrix([(at,) for at in parts]).take(rows, axis=1)
    centred = np.array([at not in problem.vocabulary.signs for at in parts])
    values = (values - (centred * values.mean(axis=1))[:, None]).astype(np.float32)
    columns = np.array([problem.vocabulary.column_of[at] for at in parts])
    stems = np.array(list(combinations(range(len(parts)), order - 1)))
    stems = stems[(np.diff(columns[stems]) > 0).all(axis=1)]
    products = values[stems[:, 0]]
    for part in stems.T[1:]:
        products *= values[part]

    weight = draft.weight / draft.weight.mean()
    residual = weight * (draft.working - draft.eta) * np.sqrt(draft.weight.mean())
    scores = products @ (values * residual[rows].astype(np.float32)).T
    variances = np.square(products, out=products) @ (values**2 * weight[rows].astype(np.float32)).T
    gains = (scores**2 / (variances + 1e-9) * (columns[stems[:, -1:]] < columns)).ravel()
    best = np.argpartition(-gains, KEPT)[:KEPT] if len(gains) > KEPT else np.arange(len(gains))
    return [
        problem.vocabulary.product(
            tuple(parts[part] for part in (*stems[at // len(parts)], at % len(parts)))
        )
        for at in np.sort(best[gains[best] > 0])
    ]


def hidden_products(problem: Problem, draft: Draft, columns: list[int]) -> list[Product]:
    signs, parts = _parts(problem.vocabulary, columns)
    found = []
    for order in range(2, problem.vocabulary.rules.max_pieces + 1):
        of_any = _best(problem, draft, parts, order) if order <= MAX_PIECES else []
        found += of_any or _best(problem, draft, signs, order)
    return found
