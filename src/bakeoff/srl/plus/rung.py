"""One cross-validated lasso path, in which every fold brings its own candidate terms."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bakeoff.srl.plus.vocabulary import Product, Vocabulary
from bakeoff.srl.selection import Fold, Validation, map_folds
from bakeoff.srl.solver.families import FAMILIES
from bakeoff.srl.solver.path import Path, Problem
from bakeoff.srl.terms.columns import Encoded

N_LAMBDAS = 30
TOL = 1e-3
MAX_TERMS = 60  # in a model that can be chosen
MAX_PATH_TERMS = 90  # in one that a refit can still prune
# A term must lower the error by this share, so that large tables get short equations too.
TERM_COST = 1e-4


@dataclass(frozen=True)
class Data:
    vocabulary: Vocabulary
    table: Encoded
    numeric: frozenset[str]  # the table's columns that are not factors
    y: np.ndarray
    folds: list[Fold]
    binary: bool
    n_jobs: Any

    @property
    def parts(self) -> list[Fold]:
        """All rows with none held out, then the folds."""
        return [(np.arange(len(self.y)), np.arange(0)), *self.folds]

    @property
    def scoring(self) -> str:
        """The family whose deviance compares the models, whichever family fitted them."""
        return "binomial" if self.binary else "gaussian"

    def unit(self, family: str) -> float:
        """The outcome is divided by this. A Poisson fit then does not depend on its units."""
        return float(self.y.mean()) if family == "poisson" else 1.0

    def held_out(self, fold: Fold) -> Encoded:
        """A fold's test rows, with numbers clipped to its training range as new rows will be."""
        train, test = fold
        return {
            name: cells[test].clip(cells[train].min(), cells[train].max())
            if name in self.numeric
            else cells[test]
            for name, cells in self.table.items()
        }


@dataclass(frozen=True)
class Candidates:
    products: list[Product]
    weights: np.ndarray


@dataclass(frozen=True)
class PartFit:
    """A path on one part's training rows. Past its end, its last solution stands."""

    candidates: Candidates
    path: Path
    sd: np.ndarray  # of the path's terms

    @property
    def products(self) -> list[Product]:
        """Those that are ever in the model."""
        return [self.candidates.products[j] for j in self.path.terms]

    def effects(self, index: int) -> dict[Product, float]:
        """The size of each selected term's standardised coefficient."""
        sizes = np.abs(self.path.coefs[min(index, len(self.path) - 1)]) * self.sd
        return {product: size for product, size in zip(self.products, sizes, strict=True) if size}

    def linear_predictor(self, vocabulary: Vocabulary, table: Encoded, n_rows: int) -> np.ndarray:
        matrix = vocabulary.matrix(self.products, table, n_rows)
        return self.path.intercepts[:, None] + self.path.coefs @ matrix


@dataclass(frozen=True)
class Rung:
    name: str
    family: str
    lambdas: np.ndarray
    fits: list[PartFit]  # in the order of Data.parts
    validation: Validation

    @property
    def sizes(self) -> np.ndarray:
        return np.count_nonzero(self.fits[0].path.coefs, axis=1)

    @property
    def costs(self) -> np.ndarray:
        """At each lambda, the CV error with a small charge for each term."""
        costs = self.validation.error * (1 + TERM_COST * self.sizes)
        return np.where(self.sizes <= MAX_TERMS, costs, np.inf)

    @property
    def best(self) -> int:
        return int(self.costs.argmin())


def fit_rung(
    data: Data, name: str, family: str, candidates: list[Candidates], min_ratio: float
) -> Rung:
    """`candidates` has an entry for each of `data.parts`. All share the first one's lambdas."""
    unit, n = data.unit(family), len(data.y)

    def problem_of(own: Candidates) -> Problem:
        matrix = data.vocabulary.matrix(own.products, data.table, n)
        return Problem(matrix, data.y / unit, FAMILIES[family], own.weights, tol=TOL)

    def solve(problem: Problem, own: Candidates, rows: np.ndarray) -> PartFit:
        path = problem.solve(lambdas, rows, max_terms=min(MAX_PATH_TERMS, len(rows) // 2 + 1))
        return PartFit(own, path, np.array([problem.matrix[j, rows].std() for j in path.terms]))

    whole = problem_of(candidates[0])
    lambdas = whole.lambdas(N_LAMBDAS, min_ratio)
    full = solve(whole, candidates[0], np.arange(n))
    lambdas = lambdas[: len(full.path)]
    del whole

    def run(job: tuple[Fold, Candidates]) -> tuple[PartFit, np.ndarray]:
        fold, own = job
        fit = solve(problem_of(own), own, fold[0])
        eta = fit.linear_predictor(data.vocabulary, data.held_out(fold), len(fold[1]))
        eta = eta[np.minimum(np.arange(len(lambdas)), len(eta) - 1)]
        return fit, unit * FAMILIES[family].mean(eta)

    jobs = list(zip(data.folds, candidates[1:], strict=True))
    fits, predictions = zip(*map_folds(run, jobs, data.n_jobs), strict=True)
    validation = Validation.of(data.folds, predictions, data.y, FAMILIES[data.scoring].deviance)
    return Rung(name, family, lambdas, [full, *fits], validation)
