"""The generators of the shipped study `simulation`. They are also examples of how to write one.

Each draws ten independent standard normal predictors, of which the first few matter, and a mean
with a variance of 1. `noise` is the standard deviation of the normal error that is added to it.

To change one, copy it into a module of your own: a study does not notice an edit of this file.
"""

from typing import Any

import numpy as np

PREDICTORS = 10
Drawn = tuple[np.ndarray, np.ndarray, dict[str, Any]]


def linear(rows: int, rng: np.random.Generator, noise: float) -> Drawn:
    """A weighted sum of five predictors."""
    x = rng.normal(size=(rows, PREDICTORS))
    return _with_noise(x, x[:, :5] @ _coefficients(rng), rng, noise)


def additive(rows: int, rng: np.random.Generator, noise: float) -> Drawn:
    """A sum of five curves: a wave, a plateau, a bump, a V and a step."""
    x = rng.normal(size=(rows, PREDICTORS))
    curves = np.column_stack(
        [np.sin(2 * x[:, 0]), np.tanh(x[:, 1]), np.exp(-(x[:, 2] ** 2)), abs(x[:, 3]), x[:, 4] > 0]
    )
    return _with_noise(x, curves / curves.std(axis=0) @ _coefficients(rng), rng, noise)


def products(rows: int, rng: np.random.Generator, noise: float) -> Drawn:
    """Two main effects and three products, one of them of predictors with no main effect."""
    x = rng.normal(size=(rows, PREDICTORS))
    terms = np.column_stack([x[:, :2], x[:, [0, 1, 3]] * x[:, [1, 2, 4]]])
    return _with_noise(x, terms @ _coefficients(rng), rng, noise)


def surface(rows: int, rng: np.random.Generator, noise: float) -> Drawn:
    """A smooth surface in which eight predictors all interact: a sum of 50 random waves."""
    x = rng.normal(size=(rows, PREDICTORS))
    directions = rng.normal(scale=0.4, size=(8, 50))
    waves = np.cos(x[:, :8] @ directions + rng.uniform(0, 2 * np.pi, 50))
    return _with_noise(x, waves.sum(axis=1), rng, noise, true=8)


def _coefficients(rng: np.random.Generator) -> np.ndarray:
    return rng.uniform(0.5, 1, 5) * rng.choice([-1, 1], 5)


def _with_noise(
    x: np.ndarray, signal: np.ndarray, rng: np.random.Generator, noise: float, true: int = 5
) -> Drawn:
    mean = signal / signal.std()
    y = mean + rng.normal(scale=noise, size=len(mean))
    return x, y, {"mean": mean, "predictors": range(true)}
