"""The optimality conditions, on random problems that are collinear, wide and badly scaled."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.exceptions import ConvergenceWarning

from bakeoff.srl.solver import path as path_module
from bakeoff.srl.solver.families import Binomial, Gaussian, Poisson
from bakeoff.srl.solver.path import PathProblem
from bakeoff.srl.solver.penalties import Penalty

FAMILIES = {"gaussian": Gaussian, "binomial": Binomial, "poisson": Poisson}
pytestmark = pytest.mark.filterwarnings("error")
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)
seeds = st.integers(0, 2**32 - 1)


def random_problem(seed, family, n, numbers, **options):
    rng = np.random.default_rng(seed)
    common = rng.normal(size=n) * rng.uniform(0, 3)
    continuous = rng.normal(size=(numbers, n)) + common
    first, second = (np.eye(3)[:, rng.integers(0, 3, n)] for _ in range(2))
    products = (first[:, None] * second).reshape(-1, n)
    matrix = np.vstack([continuous, first, second, products, first * continuous[0], 1 - first[0]])
    eta = continuous[0] / continuous[0].std() + 2 * products[0] - first[1]
    y = {
        "gaussian": (eta + rng.normal(size=n)) * 10.0 ** rng.integers(-4, 5),
        "binomial": rng.random(n) < Binomial.mean(eta),
        "poisson": rng.poisson(np.exp(eta)),
    }[family].astype(float)
    matrix *= 10.0 ** rng.integers(-2, 4, (len(matrix), 1))
    weights = rng.choice([1.0, 2.0, 3.5], len(matrix))
    return PathProblem(matrix, FAMILIES[family](y), weights, **options)


def standardised(problem, path, rows):
    """At each lambda: the residuals, and each varying term's coefficient and score."""
    matrix = problem.matrix[:, rows]
    sd = matrix.std(axis=1)
    varies = sd > 1e-6
    means = problem.family.mean(path.linear_predictor(problem.matrix, rows))
    residuals = problem.family.y[rows] - means
    terms = (matrix - matrix.mean(axis=1, keepdims=True))[varies] / sd[varies, None]
    coefs = (path.all_coefs(len(matrix)) * sd)[:, varies]
    curvature = problem.family.variance(means) @ (terms**2).T / len(rows)
    return residuals, coefs, residuals @ terms.T / len(rows), curvature, problem.weights[varies]


@seeded
@given(
    seed=seeds,
    family=st.sampled_from(list(FAMILIES)),
    n=st.integers(12, 150),
    numbers=st.integers(1, 90),
    n_lambdas=st.sampled_from([2, 5, 40]),
    rows=st.sampled_from(["all", "most", "few", "repeated"]),
)
def test_lasso_is_optimal(seed, family, n, numbers, n_lambdas, rows):
    problem = random_problem(seed, family, n, numbers, tol=1e-9)
    rows = {
        "all": np.arange(n),
        "most": np.arange(2, n),
        "few": np.arange(n // 3),
        "repeated": np.random.default_rng(seed).integers(0, n, n),
    }[rows]
    lambdas = problem.lambdas(n_lambdas, 0.005)
    path = problem.solve(lambdas, rows)
    residuals, coefs, scores, _, weights = standardised(problem, path, rows)
    penalties, slack = (
        np.outer(lambdas[: len(path)], weights),
        1e-6 * problem.family.y.std() + 1e-11,
    )
    assert np.abs(residuals.mean(axis=1)).max() <= slack
    assert (np.abs(scores) <= penalties + slack).all()
    assert (np.abs(scores - np.sign(coefs) * penalties)[coefs != 0] <= slack).all()


@settings(seeded, max_examples=40)
@given(
    seed=seeds,
    shape=st.sampled_from(["lasso", "mcp", "scad"]),
    family=st.sampled_from(list(FAMILIES)),
    l1_ratio=st.sampled_from([0.3, 0.9, 1.0]),
)
def test_other_penalties_are_stationary(seed, shape, family, l1_ratio):
    problem = random_problem(seed, family, 200, 5, penalty=Penalty(shape, l1_ratio, 3.7), tol=1e-8)
    lambdas = problem.lambdas(10, 0.2)
    path = problem.solve(lambdas)
    _, coefs, scores, curvature, weights = standardised(problem, path, np.arange(200))
    strength = np.outer(lambdas[: len(path)], weights)
    threshold, ridge = strength * l1_ratio, strength * (1 - l1_ratio)
    size = curvature * np.abs(coefs)
    slope = {
        "lasso": threshold,
        "mcp": np.maximum(threshold - size / 3.7, 0),
        "scad": np.clip((3.7 * threshold - size) / 2.7, 0, threshold),
    }[shape]
    slack = 1e-4 * problem.family.y.std()
    assert (np.abs(scores)[coefs == 0] <= threshold[coefs == 0] + slack).all()
    assert (np.abs(scores - np.sign(coefs) * (slope + ridge * size))[coefs != 0] <= slack).all()


@pytest.mark.parametrize("family", list(FAMILIES))
def test_the_first_lambda_is_the_least_that_selects_nothing(family):
    problem = random_problem(1, family, 80, 5)
    path = problem.solve(problem.lambdas(2, 0.999))
    assert np.count_nonzero(path.coefs, axis=1).tolist() == [0, 1]


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_a_huge_outlier_among_the_held_out_rows_changes_nothing(family):
    plain = random_problem(2, family, 80, 5, tol=1e-9)
    matrix, rows = plain.matrix.copy(), np.arange(1, 80)
    matrix[0, 0] = 1e12
    wild = PathProblem(matrix, plain.family, plain.weights, tol=1e-9)
    lambdas = plain.lambdas(20, 0.02)
    fits = [p.solve(lambdas, rows).linear_predictor(matrix, rows) for p in (plain, wild)]
    np.testing.assert_allclose(*fits, atol=1e-6 * plain.family.y.std())


def test_of_twin_terms_only_the_least_penalised_is_selected():
    x = np.random.default_rng(0).normal(size=50)
    matrix = np.array([x, 3 - 2 * x, 5 * x])
    problem = PathProblem(matrix, Gaussian(x), np.array([2.0, 1.0, 1.0]))
    assert problem.solve(problem.lambdas(10, 0.01)).terms.tolist() == [1]


def test_a_path_ends_once_it_passes_max_terms():
    problem = random_problem(3, "gaussian", 100, 40)
    sizes = np.count_nonzero(problem.solve(problem.lambdas(50, 0.005), max_terms=5).coefs, axis=1)
    assert sizes[-1] > 5 >= sizes[:-1].max()


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
@pytest.mark.parametrize("penalty", [Penalty(), Penalty("mcp")])
def test_a_path_that_does_not_converge_warns_and_ends(monkeypatch, family, penalty):
    monkeypatch.setattr(path_module, "MAX_NEWTON_STEPS", 1)
    monkeypatch.setattr(path_module, "MAX_SWEEPS", 1)
    problem = random_problem(4, family, 80, 5, penalty=penalty)
    with pytest.warns(ConvergenceWarning):
        assert len(problem.solve(problem.lambdas(20, 0.01))) <= 2
