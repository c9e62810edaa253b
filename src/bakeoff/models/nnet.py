"""The paper's neural network, trained as R's nnet trains it. It serves to replay the paper.

On unscaled columns the optimiser decides the result: scikit-learn's L-BFGS often stalls where
full BFGS goes on, so `nn` would make the paper's network look worse than it was.
"""

import numpy as np
from numba import njit
from scipy.special import expit

from bakeoff.data.dataset import Task
from bakeoff.fitting.contract import Fitted, Training
from bakeoff.fitting.encoding import Encoder, Scaler
from bakeoff.fitting.tuning import Candidate, Trained, combinations, tune
from bakeoff.models import nn

STARTING_RANGE = 0.7
SMALL_OBJECTIVE, SMALL_GAIN = 1e-4, 1e-8
BACKTRACK, ENOUGH_DESCENT = 0.2, 1e-4


class Settings(nn.Settings):
    SOURCES = (*nn.Settings.SOURCES, "models/nn.py")  # type: ignore[assignment]

    def warm_up(self, task: Task) -> None:
        _minimise(np.zeros(4), np.ones((1, 2)), np.ones(1), 0.0, True, 1)


def fit(training: Training, settings: Settings) -> Fitted:
    binary = training.task == "binary"

    def network(x: np.ndarray, y: np.ndarray, candidate: Candidate, seed: int) -> Trained:
        inputs, outcome = Scaler(x, settings.scale), Scaler(y, settings.scale and not binary)

        def with_bias(rows: np.ndarray) -> np.ndarray:
            return np.ascontiguousarray(np.column_stack([np.ones(len(rows)), inputs(rows)]))

        count = candidate["size"] * (x.shape[1] + 2) + 1
        # Each setting starts afresh, as in R: one bad start then cannot spoil a whole grid.
        random = np.random.default_rng([seed, candidate["size"], round(candidate["decay"] * 1e9)])
        start = random.uniform(-STARTING_RANGE, STARTING_RANGE, count)
        decay, iterations = float(candidate["decay"]), settings.iterations
        weights = _minimise(start, with_bias(x), outcome(y), decay, binary, iterations)

        def predict(new: np.ndarray) -> np.ndarray:
            output = _forward(weights, with_bias(new))[1]
            return expit(output) if binary else outcome.undo(output)

        return Trained(predict, count)

    return tune(
        training,
        settings,
        Encoder(training.predictors),
        combinations(settings.grid.model_dump()),
        lambda x, y, tried, seed: [network(x, y, candidate, seed) for candidate in tried],
    )


@njit(cache=True)
def _forward(weights: np.ndarray, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weights are those into the hidden units, those out of them, and the output's bias."""
    size = (len(weights) - 1) // (x.shape[1] + 1)
    inner = weights[: size * x.shape[1]].reshape(x.shape[1], size)
    hidden = 1 / (1 + np.exp(-(x @ inner)))
    return hidden, hidden @ weights[-size - 1 : -1] + weights[-1]


@njit(cache=True)
def objective(
    weights: np.ndarray, x: np.ndarray, y: np.ndarray, decay: float, binary: bool
) -> tuple[float, np.ndarray]:
    """The penalised loss, summed over the rows, and its gradient."""
    hidden, output = _forward(weights, x)
    if binary:
        loss, slope = np.sum(np.logaddexp(0.0, output) - y * output), 1 / (1 + np.exp(-output)) - y
    else:
        loss, slope = np.sum((output - y) ** 2), 2 * (output - y)
    outer = weights[-hidden.shape[1] - 1 : -1]
    inner = x.T @ (np.outer(slope, outer) * hidden * (1 - hidden))
    gradient = np.concatenate((inner.ravel(), slope @ hidden, np.array([slope.sum()])))
    return loss + decay * (weights @ weights), gradient + 2 * decay * weights


@njit(cache=True)
def _minimise(
    weights: np.ndarray, x: np.ndarray, y: np.ndarray, decay: float, binary: bool, iterations: int
) -> np.ndarray:
    """BFGS with backtracking. When it makes no headway, it starts again once, downhill."""
    value, gradient = objective(weights, x, y, decay, binary)
    inverse, fresh = np.eye(len(weights)), True
    for _ in range(iterations):
        step = -(inverse @ gradient)
        new_value, new_gradient = value, gradient
        while step @ gradient < 0 and np.any(weights + step != weights):
            tried, tried_gradient = objective(weights + step, x, y, decay, binary)
            if tried <= value + ENOUGH_DESCENT * (step @ gradient):
                new_value, new_gradient, weights = tried, tried_gradient, weights + step
                break
            step *= BACKTRACK
        stalled = value - new_value <= SMALL_GAIN * value
        if new_value < SMALL_OBJECTIVE or (stalled and fresh):
            break
        change = new_gradient - gradient
        value, gradient, curvature = new_value, new_gradient, step @ change
        fresh = stalled or curvature <= 0
        if fresh:
            inverse = np.eye(len(weights))
        else:
            pushed = inverse @ change
            half = (1 + change @ pushed / curvature) / 2 * step - pushed
            inverse += (np.outer(half, step) + np.outer(step, half)) / curvature
    return weights
