"""How functions are compiled, and the loops over vectors that the solvers share."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numba import njit


@cache
def _digest(folder: Path) -> str:
    files = sorted({*folder.glob("*.py"), *Path(__file__).parent.glob("*.py")})
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]


def jit(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """numba's `njit`, with a cache that is never stale, or none if no folder is writable.

    numba notices a change only in a function's own file. So a function is cached under a name that
    holds a digest of its own folder and of this one. It may use code and constants from those two.
    """

    def decorate(function: Callable[..., Any]) -> Any:
        function.__qualname__ += f"_{_digest(Path(function.__code__.co_filename).parent)}"
        try:
            return njit(cache=True, **options)(function)
        except RuntimeError:  # numba found nowhere to write
            return njit(**options)(function)

    return decorate


compiled = jit(fastmath=True, error_model="numpy", nogil=True)


@compiled
def dot(a: np.ndarray, b: np.ndarray) -> float:
    """The dot product. On short vectors, a loop is faster than a call of BLAS."""
    total = 0.0
    for i in range(a.size):
        total += a[i] * b[i]
    return total


@compiled
def add_multiple(factor: float, source: np.ndarray, target: np.ndarray) -> None:
    """Add factor * source to target."""
    for i in range(source.size):
        target[i] += factor * source[i]


@compiled
def dot_rows(matrix: np.ndarray, rows: np.ndarray, vector: np.ndarray, out: np.ndarray) -> None:
    """Set out[j] to matrix[j] @ vector, for each j in rows."""
    for j in rows:
        total = 0.0
        for i in range(vector.size):
            total += matrix[j, i] * vector[i]
        out[j] = total


@compiled
def combine_rows(matrix: np.ndarray, rows: np.ndarray, coef: np.ndarray, out: np.ndarray) -> None:
    """Set out to the sum of coef[j] * matrix[j], over j in rows."""
    for i in range(out.size):
        out[i] = 0.0
    for j in rows:
        factor = coef[j]
        for i in range(out.size):
            out[i] += factor * matrix[j, i]


@compiled
def weighted_moments(matrix: np.ndarray, share: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and standard deviation of each row of the matrix, under weights that sum to 1."""
    means = np.empty(len(matrix))
    sds = np.empty(len(matrix))
    for j in range(len(matrix)):
        mean = dot(matrix[j], share)
        variance = 0.0
        for i in range(share.size):
            variance += share[i] * (matrix[j, i] - mean) ** 2
        means[j] = mean
        sds[j] = np.sqrt(variance)
    return means, sds
