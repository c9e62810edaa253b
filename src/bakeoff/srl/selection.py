"""Cross-validation of a path or a frontier of models, and the choice among them."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from numbers import Integral
from typing import Any, TypeVar

import numpy as np
from joblib import effective_n_jobs
from sklearn.model_selection import GroupKFold, StratifiedGroupKFold, check_cv
from sklearn.utils import check_random_state

from bakeoff.srl.solver.families import Family
from bakeoff.srl.solver.path import Path, PathProblem

Fold = tuple[np.ndarray, np.ndarray]  # training rows, held-out rows
Job = TypeVar("Job")
Result = TypeVar("Result")


def make_folds(
    cv: Any, y: np.ndarray, groups: Any, stratify: bool, random_state: Any
) -> list[Fold]:
    """Folds from a number, a splitter or index pairs."""
    rows = np.arange(len(y))
    if isinstance(cv, Integral) and int(cv) < 2:
        raise ValueError(f"cv must be at least 2 folds, but is {cv}.")
    if isinstance(cv, Integral) and groups is None:
        order = check_random_state(random_state).permutation(rows)
        if stratify:
            order = order[np.argsort(-y[order], kind="stable")]
        fold = np.empty(len(y), int)
        fold[order] = rows % int(cv)
        return [(rows[fold != k], rows[fold == k]) for k in range(fold.max() + 1)]
    if isinstance(cv, Integral):
        splitter = StratifiedGroupKFold if stratify else GroupKFold
        cv = splitter(min(int(cv), len(set(groups))), shuffle=True, random_state=random_state)
    try:
        pairs = check_cv(cv).split(rows[:, None], y, groups)
        folds = [(rows[train], rows[test]) for train, test in pairs if len(test)]
    except IndexError as error:
        raise ValueError(f"cv must hold positions among the {len(y)} rows: {error}") from None
    if not folds or not all(len(train) for train, _ in folds):
        raise ValueError("cv must give at least one fold, with rows to train on and to hold out.")
    return folds


def map_folds(work: Callable[[Job], Result], folds: Sequence[Job], n_jobs: Any) -> list[Result]:
    """Do the work for each fold, on `n_jobs` threads."""
    threads = effective_n_jobs(n_jobs)
    if threads == 1:
        return [work(fold) for fold in folds]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, folds))


@dataclass(frozen=True)
class CrossValidation:
    """What the folds predicted at each setting that all of them reached, the simplest first."""

    rows: np.ndarray  # the held-out rows, fold after fold
    predictions: np.ndarray  # by setting, any class, and those rows
    error: np.ndarray
    se: np.ndarray  # over rows, not over folds

    @classmethod
    def of(
        cls, folds: Sequence[Fold], predictions: Sequence[np.ndarray], family: Family
    ) -> "CrossValidation":
        """Score the folds together, so that a Cox model's risk sets hold all of their rows."""
        rows = np.concatenate([test for _, test in folds])
        reached = min(map(len, predictions))
        joined = np.concatenate([part[:reached] for part in predictions], axis=-1)
        losses = family.take(rows).deviance(joined)
        weights = family.weights[rows] / family.weights[rows].mean()
        error = (losses * weights).mean(axis=1)
        losses -= error[:, None]
        losses *= weights
        variance = np.einsum("ij,ij->i", losses, losses) / max(len(rows) - 1, 1)
        return cls(rows, joined, error, np.sqrt(variance / len(rows)))

    def choose(self, rule: str) -> int:
        """The index of the best setting ("min"), or of the simplest within a standard error."""
        within = np.flatnonzero(self.error < (self.error + self.se).min())
        return int(within[0] if rule == "1se" and len(within) else self.error.argmin())

    def by_row(self, index: int, n_rows: int) -> np.ndarray:
        """Each row's mean held-out prediction at one setting; NaN if it was never held out."""
        chosen = self.predictions[index]
        totals = np.array([np.bincount(self.rows, each, n_rows) for each in np.atleast_2d(chosen)])
        totals = totals.reshape(*chosen.shape[:-1], n_rows)
        counts = np.bincount(self.rows, minlength=n_rows)
        return np.divide(totals, counts, out=np.full(totals.shape, np.nan), where=counts > 0)


def cross_validate(
    problem: PathProblem,
    lambdas: np.ndarray,
    folds: Sequence[Fold],
    n_jobs: Any = None,
    max_terms: int | None = None,
    held_out: Callable[[Fold, np.ndarray], np.ndarray] | None = None,
) -> tuple[Path, list[Path], CrossValidation]:
    """The path on all rows, each fold's path at the same lambdas, and their validation.

    The path ends before it passes `max_terms`, and a fold that gets there sooner stays there.
    `held_out` gives some terms' values on a fold's held-out rows, if not those of the design.
    """

    def solve(rows: np.ndarray, length: int | None = None) -> Path:
        path = problem.solve(lambdas[:length], rows, max_terms)
        if max_terms is None:
            return path
        steps = path.steps_within(max_terms)
        null_intercept = problem.family.take(rows).constant()
        return path.stopped(steps, length or max(steps, 1), null_intercept)

    full = solve(np.arange(len(problem.family)))

    def run(fold: Fold) -> tuple[Path, np.ndarray]:
        path = solve(fold[0], len(full))
        if held_out is None:
            eta = path.linear_predictor(problem.matrix, fold[1])
        else:
            eta = path.on(held_out(fold, path.terms))
        return path, problem.family.prediction(eta)

    paths, predictions = zip(*map_folds(run, folds, n_jobs), strict=True)
    return full, list(paths), CrossValidation.of(folds, predictions, problem.family)
