"""The lasso's path for a `JointFamily`, by proximal steps on the terms that may matter.

A step minimises the penalty plus a quadratic model of the loss, by coordinate descent on a Gram
matrix, and so never touches the rows. One matrix serves all the classes. It is scaled to match the
curvature along the last step (Barzilai and Borwein), and made anew once that would save time.
"""

import numpy as np

from bakeoff.srl.solver.active_set import SLACK
from bakeoff.srl.solver.families import SATURATED, JointFamily
from bakeoff.srl.solver.kernels import add_multiple, compiled

MAX_SWEEPS = 200
SETTLED = 1e-2  # sweeps end once they move this share of the first, in squares
NEARLY = 0.6  # terms come in batches, which costs far less than one by one
ROUNDING = 1e-15
MEMORY = 20  # a step may rise above the last objective, but not above all of so many


@compiled
def _step(
    gram: np.ndarray, scale: float, gradient: np.ndarray, penalty: np.ndarray, coef: np.ndarray
) -> None:
    """Move `coef` (scores by terms), and keep the model's downhill `gradient` up to date."""
    scores, terms = coef.shape
    first = 0.0
    for _ in range(MAX_SWEEPS):
        moved = 0.0
        for j in range(terms):
            if gram[j, j] < 1e-13 * len(gram):  # as is the intercept of a Cox model
                continue
            curvature = scale * gram[j, j]
            squares = 0.0
            for k in range(scores):
                squares += (gradient[k, j] + curvature * coef[k, j]) ** 2
            length = np.sqrt(squares)
            kept = 1 - penalty[j] / length if length > penalty[j] * (1 + SLACK) else 0.0
            for k in range(scores):
                new = kept * (gradient[k, j] / curvature + coef[k, j])
                move = new - coef[k, j]
                coef[k, j] = new
                if move != 0:
                    add_multiple(-scale * move, gram[j], gradient[k])
                    moved += curvature * move**2
        first = max(first, moved)
        if moved <= SETTLED * first:
            break


@compiled
def _extrapolate(coef: np.ndarray, before: np.ndarray, terms: np.ndarray, ahead: float) -> None:
    """Carry on in the path's direction, but not through zero. `terms` are places in `before`."""
    for j in range(coef.shape[1]):
        agreement = 0.0
        for k in range(len(coef)):
            guess = coef[k, j] + ahead * (coef[k, j] - before[k, terms[j]])
            agreement += guess * coef[k, j]
            coef[k, j] = guess
        if j > 0 and agreement <= 0:
            for k in range(len(coef)):
                coef[k, j] = 0.0


def _norms(coef: np.ndarray) -> np.ndarray:
    """Each term's Euclidean norm over the classes."""
    return np.abs(coef[0]) if len(coef) == 1 else np.sqrt((coef * coef).sum(axis=0))


class _WorkingSet:
    """The terms that have been let in are moved to the top of the design, the intercept first."""

    def __init__(self, family: JointFamily, design: np.ndarray, weights: np.ndarray) -> None:
        self.family = family
        self.design = design
        self.weights = weights.copy()
        self.total = family.weights.sum()
        self.terms = np.arange(len(design))
        self.size = 1
        self.coef = np.reshape(family.constant(), (-1, 1))
        self.scale = 1.0
        self.move_to(self.coef)
        self._renew_gram()

    def move_to(self, coef: np.ndarray) -> None:
        """Take these coefficients, and evaluate the loss and its gradient there."""
        inside = self.design[: self.size]
        self.coef = coef
        self.eta = coef @ inside
        loss, self.residual = self.family.evaluate(self.eta)
        self.loss = loss / self.total
        self.gradient = self.residual @ inside.T / self.total

    def _renew_gram(self) -> None:
        inside = self.design[: self.size]
        self.metric = self.family.metric(self.eta)
        self.gram = self.metric(inside) @ inside.T / self.total
        self.extra_steps = 0

    def entry_lambdas(self) -> np.ndarray:
        """For each term outside, the lambda under which it would enter."""
        outside = self.residual @ self.design[self.size :].T
        return _norms(outside) / (self.total * self.weights[self.size :])

    def admit(self, entry_lambdas: np.ndarray, threshold: float) -> bool:
        """If a term passes the threshold, let in the strongest of those that nearly do."""
        if entry_lambdas.max(initial=-np.inf) <= threshold * (1 + SLACK):
            return False
        old = self.size
        near = np.flatnonzero(entry_lambdas > NEARLY * threshold)
        chosen = old + near[np.argsort(-entry_lambdas[near], kind="stable")[: 8 + old // 4]]
        self.size += len(chosen)
        places = np.arange(old, self.size)
        sources = np.append(chosen[chosen >= self.size], places[(places != chosen[:, None]).all(0)])
        for array in (self.design, self.weights, self.terms):
            array[sources] = array[sources[::-1]]
        new = self.design[old : self.size]
        gram = np.empty((self.size, self.size))
        gram[old:] = self.metric(new) @ self.design[: self.size].T / self.total
        gram[:old, :old] = self.gram
        gram[:old, old:] = gram[old:, :old].T
        self.gram = gram
        self.coef = np.hstack([self.coef, np.zeros((len(self.coef), len(new)))])
        self.gradient = np.hstack([self.gradient, self.residual @ new.T / self.total])
        return True

    def minimise(self, strength: float, tol: float, max_steps: int) -> bool:
        """Step towards the optimum at one lambda, and return whether it was reached."""
        penalty = strength * self.weights[: self.size]
        cost = penalty @ _norms(self.coef)
        objectives = [self.loss + cost]
        for step in range(max_steps):
            if step >= 2:
                self.extra_steps += 1
            if self.extra_steps > 4 + self.size // (4 * len(self.coef)):
                self._renew_gram()
            start = self.coef
            gradient = self.gradient
            coef = start.copy()
            expected = gradient.copy()
            _step(self.gram, self.scale, expected, penalty, coef)
            move = coef - start
            new_cost = penalty @ _norms(coef)
            # Among collinear terms, a step can lower the penalty and leave the fit as it is.
            decrease = np.vdot(move, gradient) + cost - new_cost
            if decrease < tol**2 + ROUNDING * cost:
                self.coef = coef  # too short a step to be worth evaluating
                return True
            self.move_to(coef)
            modelled = np.vdot(move, gradient - expected)
            ratio = np.vdot(move, gradient - self.gradient) / modelled if modelled > tol**2 else 1
            if self.loss + new_cost <= max(objectives[-MEMORY:]) + 100 * ROUNDING:
                objectives.append(self.loss + new_cost)
                self.scale *= min(max(ratio, 0.01), 100)
                cost = new_cost
            else:
                self.move_to(start)
                self.scale *= min(max(ratio, 2), 10)
        return False


def proximal_path(
    family: JointFamily,
    design: np.ndarray,
    weights: np.ndarray,
    lambdas: np.ndarray,
    tol: float,
    max_steps: int,
    max_terms: int,
    path: np.ndarray,
) -> tuple[int, bool]:
    """Fill `path` (lambdas by scores by terms) as the Newton solvers do.

    Term 0 is the intercept, and the rest are standardised. It shuffles the terms of `design`.
    """
    fit = _WorkingSet(family, design, weights)
    null_loss = fit.loss
    entry_lambdas = fit.entry_lambdas()
    tol *= min(1.0, np.sqrt(2 * max(null_loss, 1e-12)))
    for at, strength in enumerate(lambdas):
        fit.admit(entry_lambdas, strength * strength / lambdas[max(at - 1, 0)])  # the strong rule
        guess = fit.coef.copy()
        if at >= 2:
            ahead = (strength - lambdas[at - 1]) / (lambdas[at - 1] - lambdas[at - 2])
            _extrapolate(guess, path[at - 2], fit.terms, ahead)
        fit.move_to(guess)
        converged = fit.minimise(strength, tol, max_steps)
        while converged:
            entry_lambdas = fit.entry_lambdas()
            if not fit.admit(entry_lambdas, strength):
                break
            fit.move_to(fit.coef)
            converged = fit.minimise(strength, tol, max_steps)
        if at > 0 and fit.loss < SATURATED * null_loss:
            return at, True
        path[at][:, fit.terms[: fit.size]] = fit.coef
        too_long = fit.size > max_terms + 1 and fit.coef[:, 1:].any(axis=0).sum() > max_terms
        if too_long or not converged:
            return at + 1, converged
    return len(lambdas), True
