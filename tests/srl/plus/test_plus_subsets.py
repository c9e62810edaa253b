"""The compiled searches of a pool, against plain linear algebra."""

from itertools import combinations

import numpy as np
import pytest

from bakeoff.srl.plus.kernels.least_squares import Terms
from bakeoff.srl.plus.pool import Pool, best_subsets


def pool_of(gram, scores, ridge, required=0, sign=0):
    ones = np.ones(len(gram))
    terms = Terms(gram, sign * ones, required, 0.02, ones, 1e-7)
    clashes = np.zeros(gram.shape, np.float32)
    return Pool([], terms, np.atleast_2d(scores), ones, ridge, ones, ones, ones, ones > 0, clashes)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("sign", [0, 1])
def test_the_best_subset_of_each_size_is_that_of_an_exhaustive_search(seed, sign):
    rng, size = np.random.default_rng(seed), 8
    X = rng.normal(size=(60, size)) + rng.normal(size=(60, 1)) / 2
    gram, scores = X.T @ X, X.T @ (X @ rng.normal(0.5, 1, size) + rng.normal(size=60))
    ridge = np.full(size, 0.5)
    charges = rng.uniform(0, 5, size)
    pool = pool_of(gram, scores, ridge, sign=sign)

    def merit(subset):
        beta = np.linalg.solve((gram + np.diag(ridge))[np.ix_(subset, subset)], scores[subset])
        return beta @ scores[subset] - charges[subset].sum() if (sign * beta >= 0).all() else -1e9

    best = best_subsets(pool, charges, range(4), [(), (0, 1, 2)])
    for count in (1, 2, 3):
        expected = max(map(list, combinations(range(size), count)), key=merit)
        assert best[count] == (pytest.approx(merit(expected)), tuple(expected))


@pytest.mark.parametrize("seed", range(4))
def test_with_several_classes_the_gains_are_summed(seed):
    rng, size = np.random.default_rng(seed), 8
    X = rng.normal(size=(60, size)) + rng.normal(size=(60, 1)) / 2
    gram, scores = X.T @ X, (rng.normal(size=(3, size)) @ X.T + rng.normal(size=(3, 60))) @ X
    ridge = np.full(size, 0.5)
    charges = rng.uniform(0, 5, size)
    pool = pool_of(gram, scores, ridge, required=1)

    def merit(subset):
        beta = np.linalg.solve((gram + np.diag(ridge))[np.ix_(subset, subset)], scores.T[subset])
        return (beta * scores.T[subset]).sum() - charges[subset].sum()

    best = best_subsets(pool, charges, range(4), [(0,), (0, 1, 2)])
    for count in (1, 2, 3):
        expected = max(([0, *rest] for rest in combinations(range(1, size), count - 1)), key=merit)
        assert best[count] == (pytest.approx(merit(expected)), tuple(expected))
