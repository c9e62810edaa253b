"""The compiled searches of a pool, against plain linear algebra."""

from itertools import combinations

import numpy as np
import pytest

from bakeoff.srl.plus.pool import Pool
from bakeoff.srl.plus.subsets import best_subsets


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("sign", [0, 1])
def test_the_best_subset_of_each_size_is_that_of_an_exhaustive_search(seed, sign):
    rng, size = np.random.default_rng(seed), 8
    X = rng.normal(size=(60, size)) + rng.normal(size=(60, 1)) / 2
    gram, scores = X.T @ X, X.T @ (X @ rng.normal(0.5, 1, size) + rng.normal(size=60))
    ridge, charges, ones = np.full(size, 0.5), rng.uniform(0, 5, size), np.ones(size)
    usable, clashes = ones > 0, np.zeros((size, size), bool)
    pool = Pool([], 0, gram, scores, ones, ridge, sign * ones, *[ones] * 3, usable, clashes, ones)

    def merit(subset):
        beta = np.linalg.solve((gram + np.diag(ridge))[np.ix_(subset, subset)], scores[subset])
        return beta @ scores[subset] - charges[subset].sum() if (sign * beta >= 0).all() else -1e9

    best = best_subsets(pool, scores, ridge, charges, 3, [(0, 1, 2)])
    for count in (1, 2, 3):
        expected = max(map(list, combinations(range(size), count)), key=merit)
        assert best[count] == (pytest.approx(merit(expected)), tuple(expected))


@pytest.mark.parametrize("seed", range(4))
def test_with_several_classes_the_gains_are_summed(seed):
    rng, size = np.random.default_rng(seed), 8
    X = rng.normal(size=(60, size)) + rng.normal(size=(60, 1)) / 2
    gram, scores = X.T @ X, (rng.normal(size=(3, size)) @ X.T + rng.normal(size=(3, 60))) @ X
    ridge, charges, ones = np.full(size, 0.5), rng.uniform(0, 5, size), np.ones(size)
    usable, clashes = ones > 0, np.zeros((size, size), bool)
    pool = Pool([], 1, gram, scores, ones, ridge, 0 * ones, *[ones] * 3, usable, clashes, ones)

    def merit(subset):
        beta = np.linalg.solve((gram + np.diag(ridge))[np.ix_(subset, subset)], scores.T[subset])
        return (beta * scores.T[subset]).sum() - charges[subset].sum()

    best = best_subsets(pool, scores, ridge, charges, 3, [(0, 1, 2)])
    for count in (1, 2, 3):
        expected = max(([0, *rest] for rest in combinations(range(1, size), count - 1)), key=merit)
        assert best[count] == (pytest.approx(merit(expected)), tuple(expected))
