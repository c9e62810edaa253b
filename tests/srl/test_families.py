"""The solver's losses against statsmodels, R's survival 3.8 and glmnet 5.0.

benchmarks/estimators/families_reference.R wrote R's answers.
"""

import json
from pathlib import Path

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.exceptions import ConvergenceWarning

from bakeoff.srl.concordance import concordance
from bakeoff.srl.solver import path as path_module
from bakeoff.srl.solver.cox import Cox
from bakeoff.srl.solver.families import Binomial, Gaussian, Multinomial, Poisson
from bakeoff.srl.solver.path import PathProblem
from bakeoff.srl.solver.penalties import Penalty

pytestmark = pytest.mark.filterwarnings("error")
FIXTURE = Path(__file__).parent / "fixtures" / "r-families.json"
R = {name: np.array(values, float) for name, values in json.loads(FIXTURE.read_text()).items()}
MATRIX, WEIGHTS, EXPOSURE = R["x"].reshape(6, -1), R["weights"], R["exposure"]
DESIGN = sm.add_constant(MATRIX.T)
FAMILIES = {
    "gaussian": Gaussian(np.log(R["times"]), WEIGHTS),
    "binomial": Binomial(R["events"], WEIGHTS),
    "poisson": Poisson(R["counts"] / EXPOSURE, WEIGHTS, EXPOSURE),
    "multinomial": Multinomial(np.eye(3)[:, R["classes"].astype(int)], WEIGHTS),
    "efron": Cox(R["events"], R["times"], WEIGHTS),
    "breslow": Cox(R["events"], R["times"], WEIGHTS, efron=False),
}


def solved(family, lambdas, rows=None, **options):
    """The intercept and then the coefficients, by lambda and any class."""
    path = PathProblem(MATRIX, family, np.ones(6), **options).solve(np.array(lambdas), rows)
    return np.concatenate([path.intercepts[..., None], path.all_coefs(6)], axis=-1)


def unpenalised(family):
    return solved(family, [1, 1e-12], tol=1e-8)[-1]


def unweighted(name):
    return FAMILIES[name].take(np.arange(len(WEIGHTS)), np.ones(len(WEIGHTS)))


@pytest.mark.parametrize(
    ("name", "y", "options"),
    [
        ("gaussian", np.log(R["times"]), {}),
        ("binomial", R["events"], {"family": sm.families.Binomial()}),
        ("poisson", R["counts"], {"family": sm.families.Poisson(), "offset": np.log(EXPOSURE)}),
    ],
)
def test_weights_and_an_offset_agree_with_statsmodels(name, y, options):
    expected = sm.GLM(y, DESIGN, var_weights=WEIGHTS, **options).fit().params
    np.testing.assert_allclose(unpenalised(FAMILIES[name]), expected, atol=1e-6, rtol=0)


def test_several_classes_agree_with_statsmodels():
    coefs = unpenalised(unweighted("multinomial"))
    expected = sm.MNLogit(R["classes"], DESIGN).fit(disp=False).params.T
    np.testing.assert_allclose(coefs[1:] - coefs[0], expected, atol=1e-6, rtol=0)


@pytest.mark.parametrize("case", ["efron", "breslow", "weighted"])
def test_cox_agrees_with_coxph(case):
    family = FAMILIES["efron"] if case == "weighted" else unweighted(case)
    np.testing.assert_allclose(unpenalised(family)[1:], R[f"coxph_{case}"], atol=1e-6, rtol=0)


def test_the_baseline_hazard_agrees_with_basehaz():
    eta = R["coxph_efron"] @ (MATRIX - MATRIX.mean(axis=1, keepdims=True))
    hazard = unweighted("efron").cumulative_hazard(eta, R["hazard_times"])
    np.testing.assert_allclose(hazard, R["hazard"], rtol=1e-6)


def test_harrells_c_agrees_with_r():
    found = concordance(R["events"], R["times"], MATRIX[0].round(), WEIGHTS)
    assert found == pytest.approx(R["concordance"][0], abs=1e-9)


@pytest.mark.parametrize("name", ["efron", "breslow", "multinomial", "poisson"])
def test_the_path_agrees_with_glmnet_in_objective(name):
    family, lambdas = FAMILIES[name], R["lambdas"]
    sds = np.sqrt(np.cov(MATRIX, aweights=WEIGHTS, ddof=0).diagonal())

    def objective(coefs, strength):
        loss = WEIGHTS @ family.deviance(family.prediction(coefs @ DESIGN.T)) / WEIGHTS.sum() / 2
        return loss + strength * np.linalg.norm(np.atleast_2d(coefs)[:, 1:], axis=0) @ sds

    ours = solved(family, lambdas)
    theirs = R[f"glmnet_{name}"].reshape(len(ours[0].reshape(-1, 7)), len(lambdas), -1)
    theirs = np.pad(theirs, [(0, 0), (0, 0), (7 - theirs.shape[2], 0)])  # Cox has no intercept
    theirs = theirs.swapaxes(0, 1).reshape(ours.shape)
    objectives = [list(map(objective, coefs, lambdas)) for coefs in (ours, theirs)]
    np.testing.assert_allclose(*objectives, rtol=1e-6)


@pytest.mark.parametrize(
    ("name", "penalty"),
    [(name, Penalty()) for name in FAMILIES if name != "efron"] + [("poisson", Penalty("mcp"))],
)
def test_whole_weights_equal_repeated_rows(name, penalty):
    everyone, copies = np.arange(len(WEIGHTS)), np.ceil(WEIGHTS).astype(int)
    options = {"lambdas": R["lambdas"], "penalty": penalty, "tol": 1e-9}
    weighted = solved(FAMILIES[name].take(everyone, 1.0 * copies), **options)
    repeated = solved(unweighted(name), rows=np.repeat(everyone, copies), **options)
    np.testing.assert_allclose(weighted, repeated, atol=1e-7)


def test_coxs_deviances_and_hessian_are_those_of_its_loss():
    family, eta = FAMILIES["efron"], MATRIX[0]
    assert WEIGHTS @ family.deviance(eta) == pytest.approx(2 * family.evaluate(eta)[0])
    slope = (
        family.residual(eta - 1e-6 * MATRIX[1]) - family.residual(eta + 1e-6 * MATRIX[1])
    ) / 2e-6
    np.testing.assert_allclose(family.metric(eta)(MATRIX[1:2])[0], slope, atol=1e-6)


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(
    seed=st.integers(0, 2**32 - 1),
    classes=st.sampled_from([1, 3, 6]),
    n=st.integers(15, 120),
    numbers=st.integers(1, 60),
    n_lambdas=st.sampled_from([2, 20]),
)
def test_joint_lassos_are_optimal_on_collinear_and_wide_designs(
    seed, classes, n, numbers, n_lambdas
):
    rng = np.random.default_rng(seed)
    continuous = rng.normal(size=(numbers, n)) + rng.normal(size=n) * rng.uniform(0, 3)
    levels = np.eye(3)[:, rng.integers(0, 3, n)]
    matrix, weights = np.vstack([continuous, levels, levels * continuous[0]]), rng.uniform(1, 3, n)
    noisy = rng.normal(size=(classes, 2)) @ [continuous[0], levels[0]] + rng.gumbel(
        size=(classes, n)
    )
    if classes == 1:
        family = Cox(1.0 * (rng.random(n) < 0.7), np.exp(-noisy[0]).round(1), weights)
    else:
        family = Multinomial(np.eye(classes)[:, noisy.argmax(axis=0)], weights)
    matrix *= 10.0 ** rng.integers(-2, 4, (len(matrix), 1))
    problem = PathProblem(matrix, family, rng.choice([1.0, 2.0, 3.5], len(matrix)), tol=1e-6)
    lambdas, rows = problem.lambdas(n_lambdas, 0.01), np.arange(3, n)
    path, own = problem.solve(lambdas, rows), family.take(rows)
    sds = np.sqrt(np.cov(matrix[:, rows], aweights=own.weights, ddof=0).diagonal()) + 1e-9
    fits = zip(lambdas, path.linear_predictor(matrix, rows), path.all_coefs(len(sds)), strict=False)
    for strength, eta, coefs in fits:
        residual = np.atleast_2d(own.evaluate(eta)[1]) / own.weights.sum()
        scores, penalty = residual @ matrix[:, rows].T / sds, strength * problem.weights
        lengths = np.linalg.norm(np.atleast_2d(coefs), axis=0)
        assert (np.linalg.norm(scores, axis=0) <= penalty + 1e-4).all()
        pull = penalty * coefs / np.maximum(lengths, 1e-300)
        assert np.abs(scores - pull)[:, lengths > 0].max(initial=0) <= 1e-4


@pytest.mark.parametrize("name", list(FAMILIES))
def test_the_first_lambda_is_the_least_that_selects_nothing(name):
    problem = PathProblem(MATRIX, FAMILIES[name], np.ones(6))
    assert problem.solve(problem.lambdas(2, 0.999)).sizes().tolist() == [0, 1]


def test_a_joint_path_that_does_not_converge_warns_and_ends(monkeypatch):
    monkeypatch.setattr(path_module, "MAX_SWEEPS", 1)
    with pytest.warns(ConvergenceWarning):
        assert len(solved(FAMILIES["multinomial"], R["lambdas"])) <= 2
