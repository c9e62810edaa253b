"""A penalised regression on a design matrix, solved along a path of lambdas on any of its rows."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from bakeoff.srl.solver.descent import descent_path
from bakeoff.srl.solver.families import Family, Gaussian, JointFamily, RowFamily, weighted_mean
from bakeoff.srl.solver.kernels import weighted_moments
from bakeoff.srl.solver.newton import gram_path, likelihood_path
from bakeoff.srl.solver.penalties import SHAPES, Penalty
from bakeoff.srl.solver.proximal import proximal_path

LEAST_SD = 1e-6  # a term that varies less is left out
NEVER = 1e150  # the weight of such a term
MAX_NEWTON_STEPS = 1_000  # at each lambda
MAX_SWEEPS = 20_000  # or proximal steps
MAX_GRAM_TERMS = 2_000
LASSO = Penalty()


@dataclass(frozen=True)
class Path:
    """The solutions at the first lambdas: a path ends early where the fit saturates."""

    intercepts: np.ndarray  # by lambda, and by class if there are several
    terms: np.ndarray  # the terms that are ever in the model
    coefs: np.ndarray  # by lambda, any class, and those terms

    def __len__(self) -> int:
        return len(self.intercepts)

    def linear_predictor(self, matrix: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The linear predictor of some rows of the design: by lambda, any class, and row."""
        return self.on(matrix[self.terms[:, None], rows])

    def on(self, values: np.ndarray) -> np.ndarray:
        """The linear predictor, from the values of `terms`."""
        return self.intercepts[..., None] + self.coefs @ values

    def sizes(self) -> np.ndarray:
        """The number of terms at each lambda."""
        return np.count_nonzero(self.coefs.any(axis=1) if self.coefs.ndim > 2 else self.coefs, 1)

    def steps_within(self, max_terms: int) -> int:
        """How many solutions come before the first with more than `max_terms` terms."""
        over = self.sizes() > max_terms
        return int(over.argmax()) if over.any() else len(self)

    def stopped(self, steps: int, length: int, null_intercept: Any) -> "Path":
        """`length` solutions: the first `steps`, and then the last of those, or the null model."""
        at = np.minimum(np.arange(1, length + 1), steps)
        coefs = np.concatenate([np.zeros((1, *self.coefs.shape[1:])), self.coefs])
        return Path(np.concatenate([[null_intercept], self.intercepts])[at], self.terms, coefs[at])

    def all_coefs(self, n_terms: int) -> np.ndarray:
        """`coefs`, with zeros for the terms that are never in the model."""
        coefs = np.zeros((*self.intercepts.shape, n_terms))
        coefs[..., self.terms] = self.coefs
        return coefs


class PathProblem:
    """A loss and a penalty on a design. `matrix` is terms by rows.

    Term j's penalty is lambda * weights[j] on its standardised scale. With several classes it is on
    the norm of the term's coefficients, so that they share their terms.

    For a lasso of a `RowFamily` a fold copies nothing: its rows get a weight, and standardising a
    term is the same as multiplying its penalty by its sd.
    """

    def __init__(
        self,
        matrix: np.ndarray,
        family: Family,
        weights: np.ndarray,
        penalty: Penalty = LASSO,
        tol: float = 1e-4,
    ) -> None:
        if isinstance(family, JointFamily) and not penalty.is_plain_lasso:
            raise ValueError(
                'Several classes, and times to an event, need penalty="lasso" and l1_ratio=1.'
            )
        self.matrix = matrix
        self.family = family
        self.weights = weights
        self.penalty = penalty
        self.tol = tol
        self.means, self.sds = weighted_moments(matrix, family.weights / family.weights.sum())
        self._kept = np.flatnonzero(self.sds > LEAST_SD)
        if penalty.is_plain_lasso:
            self._kept = _without_duplicates(matrix, self._kept, self.sds, weights)
        self._kept_weights = np.append(0, weights[self._kept])  # the intercept's comes first

        # Any centre will do beside a free intercept. Unlike the mean, a rough median keeps the
        # terms apart from the intercept in a fold that lacks a huge outlier.
        n = len(family)
        sample = np.sort(matrix[:, :: max(1, n // 9)][self._kept])
        self._centre = sample[:, sample.shape[1] // 2]
        self._design = np.empty((1 + len(self._kept), n))
        self._design[0] = 1
        np.take(matrix, self._kept, axis=0, out=self._design[1:], mode="clip")
        self._design[1:] -= self._centre[:, None]

        is_small = len(self._kept) <= min(MAX_GRAM_TERMS, 4 * n)
        is_least_squares = isinstance(family, Gaussian) and (family.weights == 1).all()
        use_gram = is_small and is_least_squares and penalty.is_plain_lasso
        self._gram = self._design @ self._design.T if use_gram else None

    def lambdas(self, count: int, min_ratio: float) -> np.ndarray:
        """Log-spaced, down from the least lambda that selects nothing; [0] if none selects any."""
        family = self.family
        scores = np.abs(self._design[1:] @ family.residual(family.average()).T)
        if scores.ndim > 1:
            scores = np.linalg.norm(scores, axis=1)
        scores = scores / family.weights.sum() / self.sds[self._kept]
        rounding = 1e-12 * (family.exposure * family.y).std()
        if not family.varies() or scores.max(initial=0) <= rounding:
            return np.zeros(1)
        largest = (scores / self.weights[self._kept]).max() / self.penalty.l1_ratio
        return largest * min_ratio ** np.linspace(0, 1, count)

    def solve(
        self, lambdas: np.ndarray, rows: np.ndarray | None = None, max_terms: int | None = None
    ) -> Path:
        """Fit on `rows` (default: all). A lasso's path ends once it passes `max_terms` terms."""
        rows = np.arange(len(self.family)) if rows is None else rows
        max_terms = max_terms or len(self._design)
        fold = self.family.take(rows)
        # The solvers fill it in, with each intercept less that of the model with no terms.
        path = np.zeros((len(lambdas), *np.shape(fold.constant()), len(self._design)))
        if not fold.varies() or lambdas[0] == 0:
            reached, converged = len(lambdas), True
        elif isinstance(fold, JointFamily):
            reached, converged = self._proximal(lambdas, rows, fold, max_terms, path)
        elif self.penalty.is_plain_lasso:
            reached, converged = self._newton(lambdas, rows, fold, max_terms, path)
        else:
            reached, converged = self._descent(lambdas, rows, fold, path)
        if not converged:
            warnings.warn(
                f"The fit did not converge at lambda {reached} of {len(lambdas)}, so the path ends "
                "there. Raise tol or lambda_min_ratio.",
                ConvergenceWarning,
                stacklevel=2,
            )
        path = path[:reached]
        used = np.flatnonzero(path.reshape(-1, len(self._design))[:, 1:].any(axis=0))
        coefs = path[..., 1 + used]
        intercepts = fold.constant() + path[..., 0] - coefs @ self._centre[used]
        return Path(intercepts, self._kept[used], coefs)

    def _null_model(self, fold: Family) -> tuple[np.ndarray, np.ndarray, float, float]:
        """The outcome to fit, the starting coefficients, their loss and the absolute tolerance."""
        coef = np.zeros(len(self._design))
        mean = fold.average()
        loss = weighted_mean(fold.deviance(mean), fold.weights)[0] / 2
        if isinstance(fold, Gaussian):
            return self.family.y - mean, coef, loss, self.tol * np.sqrt(2 * loss)
        coef[0] = fold.constant()
        return self.family.y, coef, loss, self.tol * min(1.0, np.sqrt(2 * loss))

    def _newton(
        self, lambdas: np.ndarray, rows: np.ndarray, fold: Family, max_terms: int, path: np.ndarray
    ) -> tuple[int, bool]:
        assert isinstance(fold, RowFamily)
        y, coef, null_loss, tol = self._null_model(fold)
        null_intercept = coef[0]
        counts = np.bincount(rows, minlength=len(y))
        share = counts * self.family.weights / fold.weights.sum()
        means, sds = weighted_moments(self._design, share)
        weights = np.where(sds > LEAST_SD, sds * self._kept_weights, NEVER)
        weights[0] = 0
        settings = (weights, lambdas, tol, MAX_NEWTON_STEPS, max_terms, coef, path)
        if self._gram is None:
            # With an exposure these are upper bounds, which is all that the solver needs.
            norms = np.hypot(means, sds) * np.sqrt(fold.exposure.max())
            share *= self.family.exposure
            ending = likelihood_path(fold.code, self._design, norms, y, share, null_loss, *settings)
        else:
            gram = self._gram_of(rows, counts, sds)
            ending = gram_path(gram, self._design @ (share * y), *settings)
        path[:, 0] -= null_intercept
        return ending

    def _gram_of(self, rows: np.ndarray, counts: np.ndarray, sds: np.ndarray) -> np.ndarray:
        """A fold's Gram matrix: the total less the rows left out, if that is quick and exact."""
        assert self._gram is not None
        cancels = (sds > LEAST_SD) & (len(rows) * sds**2 < 1e-5 * self._gram.diagonal())
        if counts.max() > 1 or 2 * len(rows) < len(counts) or cancels.any():
            part = self._design.take(rows, axis=1)
            gram = part @ part.T
        else:
            part = self._design.take(np.flatnonzero(counts == 0), axis=1)
            gram = part @ part.T
            np.subtract(self._gram, gram, out=gram)
        gram *= 1 / len(rows)
        return gram

    def _standardised(
        self, rows: np.ndarray, weights: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A standardised copy of the design on some rows, with its former means and sds."""
        design = self._design.take(rows, axis=1)
        means, sds = weighted_moments(design, weights / weights.sum())
        sds[sds <= LEAST_SD] = np.inf
        means[0] = 0
        sds[0] = 1
        design -= means[:, None]
        design /= sds[:, None]
        return design, means, sds

    def _proximal(
        self,
        lambdas: np.ndarray,
        rows: np.ndarray,
        fold: JointFamily,
        max_terms: int,
        path: np.ndarray,
    ) -> tuple[int, bool]:
        design, means, sds = self._standardised(rows, fold.weights)
        by_class = path.reshape(len(path), -1, len(design))
        ending = proximal_path(
            fold, design, self._kept_weights, lambdas, self.tol, MAX_SWEEPS, max_terms, by_class
        )
        path /= sds
        path[..., 0] -= fold.constant() + path @ means
        return ending

    def _descent(
        self, lambdas: np.ndarray, rows: np.ndarray, fold: Family, path: np.ndarray
    ) -> tuple[int, bool]:
        assert isinstance(fold, RowFamily)
        y, coef, null_loss, tol = self._null_model(fold)
        null_intercept = coef[0]
        design, means, sds = self._standardised(rows, fold.weights)
        ending = descent_path(
            fold.code,
            design,
            y[rows],
            fold.mass / fold.weights.sum(),
            null_loss,
            SHAPES[self.penalty.shape],
            float(self.penalty.l1_ratio),
            float(self.penalty.concavity),
            self._kept_weights,
            lambdas,
            tol,
            MAX_SWEEPS,
            coef,
            path,
        )
        path /= sds
        path[:, 0] -= null_intercept + path @ means
        return ending


def _without_duplicates(
    matrix: np.ndarray, terms: np.ndarray, sds: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Of terms that are equal once standardised, up to sign, the first with the least weight.

    The lasso needs no other. They are found by their equal projections on random directions.
    """
    directions = np.random.default_rng(0).standard_normal((2, matrix.shape[1]))
    directions -= directions.mean(axis=1, keepdims=True)
    projections = np.abs(directions @ matrix.T)[:, terms] / (sds[terms] * np.sqrt(matrix.shape[1]))
    order = np.argsort(projections[0])
    starts_group = (np.abs(np.diff(projections[:, order], prepend=-1)) > 1e-10).any(axis=0)
    terms = terms[order]
    by_preference = np.lexsort((terms, weights[terms], np.cumsum(starts_group)))
    return np.sort(terms[by_preference][starts_group])
