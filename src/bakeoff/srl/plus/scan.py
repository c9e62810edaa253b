"""The terms that would most improve a draft, among far more than a pool could hold."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from math import comb
from typing import NamedTuple

import numpy as np

from bakeoff.srl.plus.candidates import FEW_LEVELS
from bakeoff.srl.plus.constraints import MAX_COLUMNS
from bakeoff.srl.plus.draft import Draft
from bakeoff.srl.plus.irls import information
from bakeoff.srl.plus.kernels.rows import best_pieces
from bakeoff.srl.plus.problem import Problem
from bakeoff.srl.plus.products import BARRED, Binned, Candidate, Product, Variable
from bakeoff.srl.plus.vocabulary import as_part
from bakeoff.srl.terms.pieces.levels import Level

PROPOSALS = 100
RESCANNED = 80  # of the products that an earlier round scored
LANES = 8  # the basis is padded to a multiple of this, for vector instructions
MAX_CELLS = 4_000_000  # of the products that are listed outright, less their last piece
LEAST_ROWS = 1000  # on which such a list is scored
HIDDEN_PROPOSALS = 10  # of each order

Parent = tuple[Candidate, ...]


class Job(NamedTuple):
    """Multiply a parent by each piece of a variable."""

    parent: Parent
    variable: Variable
    replaced: int = 0  # the place in the draft of the term that makes way, from 1


class Scanner:
    """Scores pieces by histograms, with a draft's own terms projected out."""

    def __init__(self, problem: Problem, draft: Draft) -> None:
        self.problem = problem
        self.draft = draft
        matrix = draft.design.matrix
        size = len(matrix)
        root = np.sqrt(draft.weight)
        whitening = np.linalg.inv(np.linalg.cholesky(information(matrix, draft.weight)))
        directions = whitening @ (matrix * root)
        outcome = root * (draft.working - draft.working.mean())
        coordinates = directions @ outcome
        self._basis = np.zeros((len(root), (size // LANES + 1) * LANES), np.float32)
        self._basis[:, :size] = directions.T
        self._basis[:, -1] = outcome - coordinates @ directions
        # The intercept's place is left at 0, and stands for replacing nothing.
        self._unique = np.zeros((size, self._basis.shape[1]), np.float32)
        self._unique[1:, :size] = (whitening / np.linalg.norm(whitening, axis=0)).T[1:]
        self._explained = (self._unique[:, :size] @ coordinates).astype(np.float32)

    def _run(
        self, jobs: np.ndarray, parents: Sequence[Parent], binned: Sequence[Binned]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each job's two best merits, and their pieces' indices or -1.

        A job is the positions of its parent and its variable, the replaced term's place, and how
        many of the variable's pieces to try.
        """
        weight = self.draft.weight
        root = np.sqrt(weight / weight.mean(), dtype=np.float32)  # free of units
        starts = np.cumsum([0, *(len(each.costs) for each in binned)])[jobs[:, 1]]
        merits = np.full((len(jobs), 2), -BARRED / 2)
        best = np.full((len(jobs), 2), -1)
        best_pieces(
            np.column_stack([jobs[:, :3], starts, starts + jobs[:, 3]]),
            self.problem.multiplied(parents, np.float32) * root,
            np.array([each.codes.take(self.problem.rows) for each in binned]),
            np.concatenate([each.shapes for each in binned]),
            np.concatenate([each.costs for each in binned]),
            self._basis,
            self._unique,
            self._explained,
            merits,
            best,
        )
        return merits, np.where(best < 0, -1, best - starts[:, None])

    def merits_alone(self, binned: Sequence[Binned]) -> np.ndarray:
        """The merit of each variable's best piece, as a term of its own."""
        jobs = np.array([(0, at, 0, len(each.costs)) for at, each in enumerate(binned)])
        return self._run(jobs, [()], binned)[0][:, 0]

    def neighbours(
        self,
        binned: Mapping[Variable, Binned],
        partners: Sequence[Variable],
        known: dict[Job, float],
    ) -> tuple[list[Product], list[Product]]:
        """The best new terms that are one piece away from the draft; and variants of its own."""
        vocabulary = self.problem.vocabulary
        jobs = [job for job in self._jobs(list(binned), partners) if job.variable.n_coarse]
        # A product that gained little seldom gains more beside a longer draft.
        stale = sorted(filter(known.__contains__, jobs), key=known.__getitem__)
        passed_over = set(stale[:-RESCANNED])
        jobs = [job for job in jobs if job not in passed_over]
        parents = {parent: at for at, parent in enumerate(dict.fromkeys(j.parent for j in jobs))}
        places = {variable: at for at, variable in enumerate(binned)}
        jobs.sort(key=lambda job: parents[job.parent])
        table = []
        for parent, variable, replaced in jobs:
            count = variable.n_coarse if parent and not replaced else len(variable.candidates)
            table.append((parents[parent], places[variable], replaced, count))
        merits, best = self._run(np.array(table), list(parents), list(binned.values()))

        costs = {parent: vocabulary.cost(parent, further=1) + 2 * len(parent) for parent in parents}
        variants = [vocabulary.product(parent) for parent in parents if parent]
        new = []
        for job, merit, indices in zip(jobs, merits[:, 0].tolist(), best.tolist(), strict=True):
            found = [(*job.parent, job.variable.candidates[at]) for at in indices if at >= 0]
            if job.replaced:
                variants += map(vocabulary.product, found)
            elif found:
                new.append((merit - costs[job.parent] - job.variable.cost, found[0]))
            if job.parent and not job.replaced:
                known[job] = merit - costs[job.parent] - job.variable.cost
        new.sort(key=lambda pair: -pair[0])
        return [vocabulary.product(parts) for _, parts in new[:PROPOSALS]], variants

    def _jobs(self, variables: list[Variable], partners: Sequence[Variable]) -> list[Job]:
        """A new piece alone, in place of another, or on top of a term or of a part of one."""
        jobs = [Job((), variable) for variable in variables]
        parents: list[Parent] = []
        for place, product in enumerate(self.draft.products, 1):
            if product.table or not product.parts[0].variable.n_coarse:  # or it is the user's
                continue
            parents.append(tuple(map(as_part, product.parts)))
            for part in product.parts:
                rest = tuple(other for other in product.parts if other is not part)
                jobs.append(Job(rest, part.variable, place))
                parents.append(rest)
        max_columns = min(self.problem.vocabulary.constraints.max_columns, MAX_COLUMNS)
        for parent in filter(None, dict.fromkeys(parents)):
            used = {at for part in parent for at in part.variable.positions}
            jobs += [
                Job(parent, partner)
                for partner in partners
                if len(used) + len(partner.positions) <= max_columns
                and used.isdisjoint(partner.positions)
            ]
        return jobs


def hidden_products(problem: Problem, draft: Draft, variables: list[Variable]) -> list[Product]:
    """Products whose parts show no effect alone, which growing a term by pieces would miss."""
    signs = []
    simple = []
    for variable in sorted(variables, key=lambda variable: variable.positions):
        levels = [
            each for each in variable.candidates[: variable.n_coarse] if type(each.piece) is Level
        ]
        if variable.sign:
            signs.append(variable.sign)
            simple.append(variable.sign)
        elif variable.line:
            simple.append(variable.line)
        elif len(levels) <= FEW_LEVELS:
            simple += levels
    found = []
    for order in range(2, problem.vocabulary.constraints.max_columns + 1):
        of_any = _best_products(problem, draft, simple, order) if order <= MAX_COLUMNS else []
        found += of_any or _best_products(problem, draft, signs, order)
    return found


def _best_products(
    problem: Problem, draft: Draft, parts: list[Candidate], order: int
) -> list[Product]:
    """Score every product of `order` parts, on as many rows as can be afforded."""
    n_rows = problem.n_rows
    n_stems = comb(len(parts), order - 1)
    if len(parts) < order or n_stems * max(min(n_rows, LEAST_ROWS), len(parts)) > MAX_CELLS:
        return []
    rows = np.linspace(0, n_rows - 1, min(n_rows, MAX_CELLS // n_stems)).astype(int)
    values = np.array([problem.piece(part)[rows] for part in parts])
    is_sign = np.array([part is part.variable.sign for part in parts])
    values = (values - np.where(is_sign, 0, values.mean(axis=1))[:, None]).astype(np.float32)
    columns = np.array([part.variable.positions[0] for part in parts])
    stems = np.array(list(combinations(range(len(parts)), order - 1)))
    stems = stems[(np.diff(columns[stems]) > 0).all(axis=1)]
    products = values[stems[:, 0]]
    for part in stems.T[1:]:
        products *= values[part]

    weight = draft.weight / draft.weight.mean()
    residual = weight * (draft.working - draft.eta) * np.sqrt(draft.weight.mean())
    scores = products @ (values * residual[rows].astype(np.float32)).T
    variances = np.square(products, out=products) @ (values**2 * weight[rows].astype(np.float32)).T
    gains = np.where(columns[stems[:, -1:]] < columns, scores**2 / (variances + 1e-9), 0).ravel()
    best = np.argpartition(-gains, min(HIDDEN_PROPOSALS, len(gains) - 1))[:HIDDEN_PROPOSALS]
    found = []
    for at in np.sort(best[gains[best] > 0]).tolist():
        stem, last = divmod(at, len(parts))
        found.append(problem.vocabulary.product(tuple(parts[j] for j in (*stems[stem], last))))
    return found
