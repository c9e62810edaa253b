"""A network's objective and its optimiser as R's nnet has them, compiled."""

import numpy as np

from bakeoff.srl.solver.kernels import jit

SMALL_OBJECTIVE = 1e-4
SMALL_GAIN = 1e-8
BACKTRACK = 0.2
ENOUGH_DESCENT = 1e-4
exact = jit()


@exact
def forward(weights: np.ndarray, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The hidden units' values and the output.

    The weights are those into the hidden units, those out of them, and the output's bias.
    """
    size = (len(weights) - 1) // (x.shape[1] + 1)
    inner = weights[: size * x.shape[1]].reshape(x.shape[1], size)
    hidden = 1 / (1 + np.exp(-(x @ inner)))
    return hidden, hidden @ weights[-size - 1 : -1] + weights[-1]


@exact
def objective(
    weights: np.ndarray, x: np.ndarray, y: np.ndarray, decay: float, binary: bool
) -> tuple[float, np.ndarray]:
    """The penalised loss, summed over the rows, and its gradient."""
    hidden, output = forward(weights, x)
    if binary:
        loss = np.sum(np.logaddexp(0.0, output) - y * output)
        slope = 1 / (1 + np.exp(-output)) - y
    else:
        loss = np.sum((output - y) ** 2)
        slope = 2 * (output - y)
    outer = weights[-hidden.shape[1] - 1 : -1]
    inner = x.T @ (np.outer(slope, outer) * hidden * (1 - hidden))
    gradient = np.concatenate((inner.ravel(), slope @ hidden, np.array([slope.sum()])))
    return loss + decay * (weights @ weights), gradient + 2 * decay * weights


@exact
def minimise(
    weights: np.ndarray, x: np.ndarray, y: np.ndarray, decay: float, binary: bool, iterations: int
) -> np.ndarray:
    """BFGS with backtracking. When it makes no headway, it starts again once, downhill."""
    value, gradient = objective(weights, x, y, decay, binary)
    inverse = np.eye(len(weights))
    fresh = True
    for _ in range(iterations):
        step = -(inverse @ gradient)
        new_value, new_gradient = value, gradient
        while step @ gradient < 0 and np.any(weights + step != weights):
            tried, tried_gradient = objective(weights + step, x, y, decay, binary)
            if tried <= value + ENOUGH_DESCENT * (step @ gradient):
                new_value, new_gradient = tried, tried_gradient
                weights = weights + step
                break
            step *= BACKTRACK
        stalled = value - new_value <= SMALL_GAIN * value
        if new_value < SMALL_OBJECTIVE or (stalled and fresh):
            break
        change = new_gradient - gradient
        curvature = step @ change
        value, gradient = new_value, new_gradient
        fresh = stalled or curvature <= 0
        if fresh:
            inverse = np.eye(len(weights))
        else:
            pushed = inverse @ change
            half = (1 + change @ pushed / curvature) / 2 * step - pushed
            inverse += (np.outer(half, step) + np.outer(step, half)) / curvature
    return weights
