"""Newton steps for the lasso on the terms that are in the model.

With the signs of its k nonzero coefficients fixed, the lasso is smooth. Let R be the Cholesky
factor of their Hessian, and g their downhill gradient. The `whitened` gradient w solves R'w = g.
The Newton step then solves R step = w, and lowers the objective by |w|^2 / 2. A term enters or
leaves in O(k^2).
"""

from typing import NamedTuple

import numpy as np

from bakeoff.srl.solver.kernels import compiled, dot_rows

# One-hot columns are collinear. A pivot is floored at this share of its diagonal, which turns the
# step into a long one along the null direction; it ends where a redundant term reaches zero.
PIVOT_FLOOR = 1e-11
# A gradient must pass its penalty by this share, so that rounding breaks no tie.
SLACK = 1e-9


class ActiveSet(NamedTuple):
    active: np.ndarray  # the terms in the model are the first k of these, the intercept first
    sign: np.ndarray  # by term
    factor: np.ndarray  # R, which is upper triangular
    whitened: np.ndarray
    # Work space: making it anew would cost more than a small step.
    violators: np.ndarray
    scratch: np.ndarray


@compiled
def intercept_alone(terms: int, capacity: int, rows: int) -> ActiveSet:
    """An active set that holds the intercept, and has room for `capacity` terms."""
    state = ActiveSet(
        np.empty(capacity, np.int64),
        np.zeros(terms),
        np.empty((capacity, capacity)),
        np.empty(capacity),
        np.empty(terms, np.int64),
        np.empty((4, max(terms, rows))),
    )
    state.active[0] = 0
    state.sign[0] = 1.0
    return state


@compiled
def _subtract(multiple: float, factor: np.ndarray, row: int, start: int, out: np.ndarray) -> None:
    """Subtract from `out` a multiple of one row of the factor, from column `start` on."""
    source = factor[row, start:]
    for j in range(out.size):
        out[j] -= multiple * source[j]


@compiled
def factorise(factor: np.ndarray, k: int) -> None:
    """Replace the Hessian in the upper triangle by its Cholesky factor."""
    for i in range(k):
        row = factor[i, i:k]
        floor = PIVOT_FLOOR * row[0]
        for above in range(i):
            _subtract(factor[above, i], factor, above, i, row)
        row[0] = max(row[0], floor)
        scale = 1 / np.sqrt(row[0])
        for j in range(row.size):
            row[j] *= scale


@compiled
def _solve_transposed(factor: np.ndarray, k: int, vector: np.ndarray) -> None:
    """Replace v by the solution of R'x = v."""
    for i in range(k):
        vector[i] /= factor[i, i]
        _subtract(vector[i], factor, i, i + 1, vector[i + 1 : k])


@compiled
def _solve(factor: np.ndarray, k: int, vector: np.ndarray, out: np.ndarray) -> None:
    """Set `out` to the solution of Rx = v."""
    for i in range(k - 1, -1, -1):
        row = factor[i, i + 1 : k]
        known = out[i + 1 : k]
        total = 0.0
        for j in range(row.size):
            total += row[j] * known[j]
        out[i] = (vector[i] - total) / factor[i, i]


@compiled
def dot_first(a: np.ndarray, b: np.ndarray, k: int) -> float:
    """The dot product of the first k entries."""
    total = 0.0
    for i in range(k):
        total += a[i] * b[i]
    return total


@compiled
def admit(
    matrix: np.ndarray,
    curvature: np.ndarray,
    candidates: np.ndarray,
    gradient: np.ndarray,
    penalty: np.ndarray,
    state: ActiveSet,
    k: int,
) -> int:
    """Whiten the gradient, let in the candidates whose gradient passes their penalty; return k.

    `matrix` is the design, with each row's `curvature`; or, if that is empty, the Hessian itself.
    """
    active, sign, factor, whitened, violators, scratch = state
    for i in range(k):
        whitened[i] = gradient[active[i]] - sign[active[i]] * penalty[active[i]]
    _solve_transposed(factor, k, whitened)

    excess = scratch[0]
    count = 0
    for j in candidates:
        if sign[j] == 0 and abs(gradient[j]) > penalty[j] * (1 + SLACK):
            violators[count] = j
            excess[count] = abs(gradient[j]) / penalty[j]
            count += 1

    # After a long step in lambda many terms pass, and the strongest few make the rest needless.
    for _ in range(min(count, 8 + k // 4)):
        if k == active.size:
            break
        strongest = 0
        for at in range(count):
            if excess[at] > excess[strongest]:
                strongest = at
        excess[strongest] = 0.0
        j = violators[strongest]
        active[k] = j
        hessian_row = _hessian_row(matrix, curvature, active[: k + 1], scratch)
        column = scratch[2]
        for i in range(k):
            column[i] = hessian_row[active[i]]
        _solve_transposed(factor, k, column)

        direction = 1.0 if gradient[j] > 0 else -1.0
        left_after_step = gradient[j] - direction * penalty[j] - dot_first(column, whitened, k)
        if direction * left_after_step <= SLACK * penalty[j]:
            continue
        pivot = hessian_row[j] - dot_first(column, column, k)
        floor = PIVOT_FLOOR * hessian_row[j]
        column[k] = np.sqrt(max(pivot, floor))
        for i in range(k + 1):
            factor[i, k] = column[i]
        whitened[k] = left_after_step / column[k]
        sign[j] = direction
        k += 1
        if pivot < floor:
            break
    return k


@compiled
def _hessian_row(
    matrix: np.ndarray, curvature: np.ndarray, terms: np.ndarray, scratch: np.ndarray
) -> np.ndarray:
    """The Hessian's row for the last of these terms. Only its entries for these terms are set."""
    j = terms[-1]
    if curvature.size == 0:
        return matrix[j]
    weighted = scratch[3, : curvature.size]
    for i in range(curvature.size):
        weighted[i] = curvature[i] * matrix[j, i]
    dot_rows(matrix, terms, weighted, scratch[1])
    return scratch[1]


@compiled
def _remove(state: ActiveSet, k: int, gone: int) -> None:
    """Delete a column of the factor, and make it triangular again by Givens rotations."""
    active, _, factor, whitened, _, _ = state
    for i in range(k):
        row = factor[i, max(gone, i - 1) : k]
        for j in range(row.size - 1):
            row[j] = row[j + 1]
    for i in range(gone, k - 1):
        active[i] = active[i + 1]
        upper = factor[i, i : k - 1]
        lower = factor[i + 1, i : k - 1]
        length = np.sqrt(upper[0] ** 2 + lower[0] ** 2)
        cos = upper[0] / length
        sin = lower[0] / length
        for j in range(upper.size):
            upper[j], lower[j] = _rotated(cos, sin, upper[j], lower[j])
        whitened[i], whitened[i + 1] = _rotated(cos, sin, whitened[i], whitened[i + 1])


@compiled
def _rotated(cos: float, sin: float, x: float, y: float) -> tuple[float, float]:
    return cos * x + sin * y, cos * y - sin * x


@compiled
def descend(state: ActiveSet, k: int, coef: np.ndarray) -> int:
    """Take the Newton step, dropping each term that reaches zero on the way. Return k."""
    active, sign, factor, whitened, _, scratch = state
    step = scratch[0]
    while True:
        _solve(factor, k, whitened, step)
        length = 1.0
        blocking = -1
        for i in range(1, k):
            j = active[i]
            if sign[j] * step[i] < 0 and abs(coef[j]) < length * abs(step[i]):
                length = abs(coef[j] / step[i])
                blocking = i
        for i in range(k):
            coef[active[i]] += length * step[i]
            whitened[i] *= 1 - length
        if blocking < 0:
            return k
        coef[active[blocking]] = 0.0
        sign[active[blocking]] = 0.0
        _remove(state, k, blocking)
        k -= 1
