"""The lasso's path by active-set Newton steps.

Term 0 is the intercept. Term j's penalty is lambda * weights[j]. Both solvers start from `coef`,
write one row of `path` a lambda, and return how many they wrote and whether the last converged.
"""

from typing import Any

import numpy as np

from bakeoff.srl.solver.active_set import (
    SLACK,
    ActiveSet,
    admit,
    descend,
    dot_first,
    factorise,
    intercept_alone,
)
from bakeoff.srl.solver.families import GAUSSIAN, SATURATED, evaluate
from bakeoff.srl.solver.kernels import combine_rows, compiled, dot_rows

LEAST_VARIANCE = 1e-8
BLOCK = 64
ONE: Any = np.int64(1)  # given a literal 1, numba would compile each function it is passed to twice


@compiled
def gram_path(
    gram: np.ndarray,
    target: np.ndarray,
    weights: np.ndarray,
    lambdas: np.ndarray,
    tol: float,
    max_steps: int,
    max_terms: int,
    coef: np.ndarray,
    path: np.ndarray,
) -> tuple[int, bool]:
    """Least squares, from the terms' mean products with each other and with the outcome."""
    terms = weights.size
    state = intercept_alone(terms, terms, terms)
    state.factor[0, 0] = 1.0
    k = ONE
    no_curvature = np.empty(0)
    every_term = np.arange(terms)
    penalty = np.empty(terms)
    gradient = np.empty(terms)
    for j in range(terms):
        gradient[j] = target[j] - coef[0] * gram[0, j]

    for at in range(lambdas.size):
        for j in range(terms):
            penalty[j] = lambdas[at] * weights[j]
        converged = False
        for _ in range(max_steps):
            k = admit(gram, no_curvature, every_term, gradient, penalty, state, k)
            distance = np.sqrt(dot_first(state.whitened, state.whitened, k))
            k = descend(state, k, coef)
            if distance > 1e-6 * tol:
                combine_rows(gram, state.active[:k], coef, gradient)
                for j in range(terms):
                    gradient[j] = target[j] - gradient[j]
            converged = distance < tol
            if converged:
                break
        for j in state.active[:k]:
            path[at, j] = coef[j]
        if not converged or k > max_terms + 1:
            return at + 1, converged
    return lambdas.size, True


@compiled
def likelihood_path(
    family: int,
    design: np.ndarray,
    norms: np.ndarray,
    y: np.ndarray,
    share: np.ndarray,
    null_loss: float,
    weights: np.ndarray,
    lambdas: np.ndarray,
    tol: float,
    max_steps: int,
    max_terms: int,
    coef: np.ndarray,
    path: np.ndarray,
) -> tuple[int, bool]:
    """Any family, from the design (terms by rows), its terms' norms and each row's share of loss.

    A new Hessian costs as much as many steps, so an old one serves until the extra steps that it
    causes have cost about as much. Steps look only at the strong set (Tibshirani et al., 2012).
    """
    terms, rows = design.shape
    state = intercept_alone(terms, min(terms, rows + 2), rows)
    k = ONE
    eta = np.empty(rows)
    residual = np.empty(rows)
    checked_residual = np.zeros(rows)
    variance = np.empty(rows)
    curvature = np.empty(rows)
    gradient = np.zeros(terms)
    penalty = np.empty(terms)
    previous = np.empty(terms)
    order = np.empty(terms, np.int64)  # the strong set, and then the other terms
    is_stale = True
    extra_steps = 0

    for at in range(lambdas.size):
        for j in range(terms):
            penalty[j] = lambdas[at] * weights[j]
        strong = _screen(gradient, weights, _strong_rule(lambdas, at), state.sign, order)
        if at >= 2:
            _extrapolate(lambdas, at, path, state, k, coef)

        converged = False
        best = 1e300
        loss = null_loss
        for step in range(max_steps):
            combine_rows(design, state.active[:k], coef, eta)
            loss = evaluate(family, y, share, eta, residual, variance)
            objective = loss
            for j in state.active[:k]:
                objective += penalty[j] * abs(coef[j])
            if objective > best + 1e-11 * null_loss:
                k = _halve_step(state, coef, previous)
                is_stale = True
                continue
            best = objective

            if step >= 2 and family != GAUSSIAN:
                extra_steps += 1
            if is_stale or extra_steps > k // 16:
                for i in range(rows):
                    curvature[i] = share[i] * max(variance[i], LEAST_VARIANCE)
                _refactor(design, curvature, state.active[:k], state.factor)
                is_stale = False
                extra_steps = 0

            dot_rows(design, order[:strong], residual, gradient)
            k = admit(design, curvature, order[:strong], gradient, penalty, state, k)
            converged = dot_first(state.whitened, state.whitened, k) < tol**2
            for j in range(terms):
                previous[j] = coef[j]
            k = descend(state, k, coef)
            if converged:
                moved = _distance_moved(residual, checked_residual, share)
                cutoff = _strong_rule(lambdas, min(at + 1, lambdas.size - 1))
                others = order[strong:]
                _bound_gradients(design, others, norms, moved, residual, weights, cutoff, gradient)
                violators = _violators_first(others, gradient, penalty)
                strong += violators
                converged = violators == 0
            if converged:
                break

        if family != GAUSSIAN and at > 0 and loss < SATURATED * null_loss:
            return at, True
        for j in state.active[:k]:
            path[at, j] = coef[j]
        if not converged or k > max_terms + 1:
            return at + 1, converged
    return lambdas.size, True


@compiled
def _strong_rule(lambdas: np.ndarray, at: int) -> float:
    """A term is unlikely to enter at this lambda if its gradient over its weight is under this."""
    return 2 * lambdas[at] - lambdas[at - 1] if at > 0 else -1.0


@compiled
def _screen(
    gradient: np.ndarray, weights: np.ndarray, cutoff: float, sign: np.ndarray, order: np.ndarray
) -> int:
    """Fill `order` with the strong set and then the other terms, and return that set's size."""
    strong = 0
    last = order.size - 1
    for j in range(order.size):
        if sign[j] != 0 or abs(gradient[j]) > cutoff * weights[j]:
            order[strong] = j
            strong += 1
        else:
            order[last] = j
            last -= 1
    return strong


@compiled
def _extrapolate(
    lambdas: np.ndarray, at: int, path: np.ndarray, state: ActiveSet, k: int, coef: np.ndarray
) -> None:
    """Carry the coefficients on in the path's direction, but not through zero."""
    ahead = (lambdas[at] - lambdas[at - 1]) / (lambdas[at - 1] - lambdas[at - 2])
    for j in state.active[:k]:
        guess = coef[j] + ahead * (coef[j] - path[at - 2, j])
        coef[j] = guess if j == 0 or guess * state.sign[j] > 0 else 0.0


@compiled
def _halve_step(state: ActiveSet, coef: np.ndarray, previous: np.ndarray) -> int:
    """Go back half way after a step that overshot, list the active terms again, and return k."""
    coef[0] = (coef[0] + previous[0]) / 2
    k = 1
    for j in range(1, coef.size):
        coef[j] = (coef[j] + previous[j]) / 2 if k < state.active.size else 0.0
        state.sign[j] = np.sign(coef[j])
        if coef[j] != 0:
            state.active[k] = j
            k += 1
    return k


@compiled
def _refactor(
    design: np.ndarray, curvature: np.ndarray, active: np.ndarray, factor: np.ndarray
) -> None:
    """Set `factor` to the Cholesky factor of the active terms' Hessian."""
    k = active.size
    root = np.sqrt(curvature)
    scaled = np.empty((k, root.size))
    for a in range(k):
        for i in range(root.size):
            scaled[a, i] = root[i] * design[active[a], i]
    for first in range(0, k, BLOCK):  # in strips, to skip most of the lower triangle
        strip = np.dot(scaled[first : first + BLOCK], scaled[first:].T)
        for a in range(strip.shape[0]):
            for b in range(strip.shape[1]):
                factor[first + a, first + b] = strip[a, b]
    factorise(factor, k)


@compiled
def _distance_moved(residual: np.ndarray, last: np.ndarray, share: np.ndarray) -> float:
    """The most that the gradient of a term of norm 1 has changed since `last`, which it updates."""
    total = 0.0
    for i in range(residual.size):
        total += (residual[i] - last[i]) ** 2 / (share[i] + 1e-100)
        last[i] = residual[i]
    return np.sqrt(total)


@compiled
def _bound_gradients(
    design: np.ndarray,
    terms: np.ndarray,
    norms: np.ndarray,
    moved: float,
    residual: np.ndarray,
    weights: np.ndarray,
    cutoff: float,
    gradient: np.ndarray,
) -> None:
    """Raise each term's `gradient` to a bound on its size; compute it if that nears its penalty."""
    for j in terms:
        gradient[j] = abs(gradient[j]) + norms[j] * moved
        if gradient[j] > cutoff * weights[j]:
            total = 0.0
            for i in range(residual.size):
                total += design[j, i] * residual[i]
            gradient[j] = total


@compiled
def _violators_first(terms: np.ndarray, gradient: np.ndarray, penalty: np.ndarray) -> int:
    """Move the terms whose gradient passes their penalty to the front, and count them."""
    count = 0
    for place in range(terms.size):
        j = terms[place]
        if abs(gradient[j]) > penalty[j] * (1 + SLACK):
            terms[place] = terms[count]
            terms[count] = j
            count += 1
    return count
