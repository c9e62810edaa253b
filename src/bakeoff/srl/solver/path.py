"""A penalised regression on a design matrix, solved along a path of lambdas on any of its rows."""

import warnings
from dataclasses import dataclass

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from bakeoff.srl.solver.descent import descent_path
from bakeoff.srl.solver.families import GAUSSIAN, Family
from bakeoff.srl.solver.kernels import weighted_sd
from bakeoff.srl.solver.newton import gram_path, likelihood_path
from bakeoff.srl.solver.penalties import SHAPES, Penalty

LEAST_SD = 1e-6  # a term that varies less is left out
NEVER = 1e150  # the weight of such a term
MAX_NEWTON_STEPS = 1_000  # at each lambda
MAX_SWEEPS = 20_000
MAX_GRAM_TERMS = 2_000
LASSO = Penalty()


@dataclass(frozen=True)
class Path:
    """The solutions at the first lambdas: a path ends early where the fit saturates."""

    intercepts: np.ndarray
    terms: np.ndarray  # the terms that are ever in the model
    coefs: np.ndarray  # lambdas by those terms

    def __len__(self) -> int:
        return len(self.intercepts)

    def linear_predictor(self, matrix: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Lambdas by rows."""
        return self.intercepts[:, None] + self.coefs @ matrix[self.terms[:, None], rows]

    def steps_within(self, max_terms: int) -> int:
        """How many solutions come before the first with more than `max_terms` terms."""
        over = np.count_nonzero(self.coefs, axis=1) > max_terms
        return int(over.argmax()) if over.any() else len(self)

    def stopped(self, steps: int, length: int, null_intercept: float) -> "Path":
        """`length` solutions: the first `steps`, and then the last of those, or the null model."""
        at = np.minimum(np.arange(1, length + 1), steps)
        coefs = np.vstack([np.zeros(len(self.terms)), self.coefs])
        return Path(np.append(null_intercept, self.intercepts)[at], self.terms, coefs[at])

    def all_coefs(self, n_terms: int) -> np.ndarray:
        coefs = np.zeros((len(self), n_terms))
        coefs[:, self.terms] = self.coefs
        return coefs


class Problem:
    """`matrix` is terms by rows. Term j's penalty is lambda * weights[j] on its standardised scale.

    A fold copies nothing: its rows get a weight, and standardising a term is the same as
    multiplying its penalty by its sd.
    """

    def __init__(
        self,
        matrix: np.ndarray,
        y: np.ndarray,
        family: Family,
        weights: np.ndarray,
        penalty: Penalty = LASSO,
        tol: float = 1e-4,
    ) -> None:
        self.matrix, self.y, self.family = matrix, y, family
        self.weights, self.penalty, self.tol = weights, penalty, tol
        n = len(y)
        self._sd = _sd(matrix, np.full(n, 1 / n))
        self._kept = np.flatnonzero(self._sd > LEAST_SD)
        if penalty.is_plain_lasso:
            self._kept = _without_twins(matrix, self._kept, self._sd, weights)

        # Any centre will do beside a free intercept. Unlike the mean, a rough median keeps the
        # terms apart from the intercept in a fold that lacks a huge outlier.
        sample = np.sort(matrix[:, :: max(1, n // 9)][self._kept])
        self._centre = sample[:, sample.shape[1] // 2]
        self._design = np.empty((1 + len(self._kept), n))
        self._design[0] = 1
        np.take(matrix, self._kept, axis=0, out=self._design[1:], mode="clip")
        self._design[1:] -= self._centre[:, None]

        small = len(self._kept) <= min(MAX_GRAM_TERMS, 4 * n)
        use_gram = small and penalty.is_plain_lasso and family.code == GAUSSIAN
        self._gram = self._design @ self._design.T if use_gram else None

    def lambdas(self, count: int, min_ratio: float) -> np.ndarray:
        """Log-spaced, down from the least lambda that selects nothing; [0] if none selects any."""
        scores = np.abs(self._design[1:] @ (self.y - self.y.mean())) / len(self.y)
        scores /= self._sd[self._kept]
        if np.ptp(self.y) == 0 or scores.max(initial=0) <= 1e-12 * self.y.std():
            return np.zeros(1)
        largest = (scores / self.weights[self._kept]).max() / self.penalty.l1_ratio
        return largest * min_ratio ** np.linspace(0, 1, count)

    def solve(
        self, lambdas: np.ndarray, rows: np.ndarray | None = None, max_terms: int | None = None
    ) -> Path:
        """Fit on `rows` (default: all). A lasso's path ends once it passes `max_terms` terms."""
        rows = np.arange(len(self.y)) if rows is None else rows
        y = self.y[rows]
        start = float(self.family.link(y.mean()))
        if np.ptp(y) == 0 or lambdas[0] == 0:
            return Path(np.full(len(lambdas), start), np.empty(0, int), np.empty((len(lambdas), 0)))

        path = np.zeros((len(lambdas), len(self._design)))
        if self.penalty.is_plain_lasso:
            reached, converged = self._newton(lambdas, rows, max_terms or len(self._design), path)
        else:
            reached, converged = self._descent(lambdas, rows, path)
        if not converged:
            warnings.warn(
                f"The fit did not converge at lambda {reached} of {len(lambdas)}, so the path ends "
                "there. Raise tol or lambda_min_ratio.",
                ConvergenceWarning,
                stacklevel=2,
            )
        used = np.flatnonzero(path[:reached, 1:].any(axis=0))
        coefs = path[:reached, 1 + used]
        return Path(start + path[:reached, 0] - coefs @ self._centre[used], self._kept[used], coefs)

    def _null_model(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, float, float]:
        """The outcome to fit, the starting coefficients, their loss and the absolute tolerance."""
        y, coef = self.y, np.zeros(len(self._design))
        mean = y[rows].mean()
        loss = float(self.family.deviance(y[rows], mean).mean() / 2)
        if self.family.code == GAUSSIAN:
            return y - mean, coef, loss, self.tol * np.sqrt(2 * loss)
        coef[0] = self.family.link(mean)
        return y, coef, loss, self.tol * min(1.0, np.sqrt(2 * loss))

    def _newton(
        self, lambdas: np.ndarray, rows: np.ndarray, max_terms: int, path: np.ndarray
    ) -> tuple[int, bool]:
        y, coef, null_loss, tol = self._null_model(rows)
        start = coef[0]
        counts = np.bincount(rows, minlength=len(y))
        share = counts / len(rows)
        sd = _sd(self._design, share)
        weights = np.where(sd > LEAST_SD, sd * np.append(0, self.weights[self._kept]), NEVER)
        weights[0] = 0
        settings = (weights, lambdas, tol, MAX_NEWTON_STEPS, max_terms, coef, path)
        if self._gram is None:
            ending = likelihood_path(self.family.code, self._design, y, share, null_loss, *settings)
        else:
            gram = self._gram_of(rows, counts, sd)
            ending = gram_path(gram, self._design @ (share * y), *settings)
        path[:, 0] -= start
        return ending

    def _gram_of(self, rows: np.ndarray, counts: np.ndarray, sd: np.ndarray) -> np.ndarray:
        """The total less the part of the rows left out, unless that would be slower or inexact."""
        assert self._gram is not None
        cancels = (sd > LEAST_SD) & (len(rows) * sd**2 < 1e-5 * self._gram.diagonal())
        if counts.max() > 1 or 2 * len(rows) < len(counts) or cancels.any():
            part = self._design.take(rows, axis=1)
            gram = part @ part.T
        else:
            part = self._design.take(np.flatnonzero(counts == 0), axis=1)
            gram = part @ part.T
            np.subtract(self._gram, gram, out=gram)
        gram *= 1 / len(rows)
        return gram

    def _descent(self, lambdas: np.ndarray, rows: np.ndarray, path: np.ndarray) -> tuple[int, bool]:
        y, coef, null_loss, tol = self._null_model(rows)
        start = coef[0]
        design = self._design.take(rows, axis=1)
        mean, sd = design.mean(axis=1), _sd(design, np.full(len(rows), 1 / len(rows)))
        sd[sd <= LEAST_SD] = np.inf
        mean[0], sd[0] = 0, 1
        design -= mean[:, None]
        design /= sd[:, None]
        ending = descent_path(
            self.family.code,
            design,
            y[rows],
            null_loss,
            SHAPES[self.penalty.shape],
            float(self.penalty.l1_ratio),
            float(self.penalty.concavity),
            np.append(0, self.weights[self._kept]),
            lambdas,
            tol,
            MAX_SWEEPS,
            coef,
            path,
        )
        path /= sd
        path[:, 0] -= start + path @ mean
        return ending


def _sd(matrix: np.ndarray, share: np.ndarray) -> np.ndarray:
    sd = np.empty(len(matrix))
    weighted_sd(matrix, share, sd)
    return sd


def _without_twins(
    matrix: np.ndarray, terms: np.ndarray, sd: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Of terms that are equal once standardised, up to sign, the first with the least weight.

    The lasso needs no other. Twins are found by their equal projections on random directions.
    """
    probes = np.random.default_rng(0).standard_normal((2, matrix.shape[1]))
    probes -= probes.mean(axis=1, keepdims=True)
    marks = np.abs(probes @ matrix.T)[:, terms] / (sd[terms] * np.sqrt(matrix.shape[1]))
    order = np.argsort(marks[0])
    differs = (np.abs(np.diff(marks[:, order], prepend=-1)) > 1e-10).any(axis=0)
    group, terms = np.cumsum(differs), terms[order]
    return np.sort(terms[np.lexsort((terms, weights[terms], group))][differs])
