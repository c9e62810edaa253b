"""Passes over the rows: histograms that score many pieces at once, and the moments of terms."""

import numpy as np

from bakeoff.srl.solver.kernels import compiled

PRECISION = 1e-4  # of a variance from sums in single precision


@compiled
def _histogram(
    parent: np.ndarray, rows: np.ndarray, codes: np.ndarray, basis: np.ndarray, bins: int
) -> tuple[np.ndarray, np.ndarray]:
    """By bin, the sums of the parent times each direction of the basis, and of its square."""
    sums = np.zeros((bins, basis.shape[1]), np.float32)
    squares = np.zeros(bins, np.float32)
    for row in rows:
        code = codes[row]
        value = parent[row]
        squares[code] += value * value
        for k in range(basis.shape[1]):
            sums[code, k] += value * basis[row, k]
    return sums, squares


@compiled
def best_pieces(
    jobs: np.ndarray,
    parents: np.ndarray,
    codes: np.ndarray,
    shapes: np.ndarray,
    costs: np.ndarray,
    basis: np.ndarray,
    unique: np.ndarray,
    explained: np.ndarray,
    merits: np.ndarray,
    best: np.ndarray,
) -> None:
    """Fill in each job's two best pieces, and their merits: the chi-square gained, less the cost.

    A job multiplies a row of `parents` by a run of `shapes`, which are pieces by bins. Its five
    numbers are the parent, the row of `codes`, the term that it replaces, and the run's two ends.

    `basis` is rows by the equation's orthonormal directions, with the residual last. For each term,
    `unique` is the direction that it alone spans, and `explained` the outcome's coordinate there.
    """
    n_rows, width = basis.shape
    bins = shapes.shape[1]
    rows = np.empty(n_rows, np.uint32)
    count = 0
    for job in range(len(jobs)):
        parent = parents[jobs[job, 0]]
        replaced = jobs[job, 2]
        start = jobs[job, 3]
        if job == 0 or jobs[job, 0] != jobs[job - 1, 0]:
            count = 0
            for row in range(n_rows):
                rows[count] = row
                count += parent[row] != 0
        sums, squares = _histogram(parent, rows[:count], codes[jobs[job, 1]], basis, bins)
        coordinates = np.dot(shapes[start : jobs[job, 4]], sums)
        for piece in range(len(coordinates)):
            total = spanned = freed = np.float32(0)
            for code in range(bins):
                total += shapes[start + piece, code] ** 2 * squares[code]
            for k in range(width):
                spanned += coordinates[piece, k] ** 2
                freed += coordinates[piece, k] * unique[replaced, k]
            score = coordinates[piece, width - 1]
            variance = total - spanned + score**2 + freed**2
            if variance <= PRECISION * total:
                continue
            gain = (score + freed * explained[replaced]) ** 2 / (variance + PRECISION * total)
            merit = gain - costs[start + piece]
            if merit > merits[job, 0]:
                merits[job, 1] = merits[job, 0]
                best[job, 1] = best[job, 0]
                merits[job, 0] = merit
                best[job, 0] = start + piece
            elif merit > merits[job, 1]:
                merits[job, 1] = merit
                best[job, 1] = start + piece


@compiled
def centre_and_weigh(
    matrix: np.ndarray, weight: np.ndarray, root: np.ndarray, noise: np.ndarray
) -> np.ndarray:
    """Centre terms by rows at their weighted means, and multiply them by the weights' `root`.

    Return a row for each of these, by term: how many of its values were not 0; its mean; the sum
    of its centred squares; and of the weighted squares, their sum, their squares' sum, and their
    sum times each row's `noise`. The weights' mean must be 1.
    """
    size, n_rows = matrix.shape
    moments = np.zeros((6, size))
    zero = weight[0] - weight[0]  # of the matrix's own precision
    for j in range(size):
        values = matrix[j]
        nonzero = 0
        total = zero
        for i in range(n_rows):
            nonzero += values[i] != 0
            total += values[i] * weight[i]
        mean = values.dtype.type(total / n_rows)
        plain = weighted = fourths = noisy = zero
        for i in range(n_rows):
            centred = values[i] - mean
            values[i] = centred * root[i]
            square = centred * centred * weight[i]
            plain += centred * centred
            weighted += square
            fourths += square * square
            noisy += square * noise[i]
        moments[0, j] = nonzero
        moments[1, j] = mean
        moments[2, j] = plain
        moments[3, j] = weighted
        moments[4, j] = fourths
        moments[5, j] = noisy
    return moments
