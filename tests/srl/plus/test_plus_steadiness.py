"""The same table gives the same equation, and an odd shape needs evidence."""

import numpy as np
import pandas as pd
import pytest

from bakeoff.srl import SRLPlusClassifier as Classifier
from bakeoff.srl import SRLPlusRegressor as Regressor
from bakeoff.srl import SRLPlusSurvival as Survival

pytestmark = pytest.mark.filterwarnings("error")


def outcomes(y):
    times = np.round(np.exp(-y / y.std()), 1)
    return {
        "number": (Regressor, y),
        "two classes": (Classifier, y > np.median(y)),
        "three classes": (Classifier, np.digitize(y, np.quantile(y, [0.3, 0.7]))),
        "time": (Survival, np.column_stack([times < 2, times.clip(max=2)])),
    }


@pytest.mark.parametrize("outcome", outcomes(np.arange(2.0)))
def test_the_order_of_rows_and_columns_changes_nothing(tangled, outcome):
    X, y = tangled(1, n_rows=300)
    estimator, y = outcomes(y)[outcome]
    rng = np.random.default_rng(0)
    weights = rng.integers(1, 4, len(X))
    rows = rng.permutation(len(X))
    first = estimator(cv=2).fit(X, y, sample_weight=weights)
    second = estimator(cv=2).fit(X.iloc[rows, ::-1], y[rows], sample_weight=weights[rows])
    assert first.terms_ and first.equation() == second.equation()
    np.testing.assert_allclose(first.cv_predictions_[rows], second.cv_predictions_)


def test_nor_does_it_for_an_array_whose_columns_hold_the_same_values():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.permutation(np.arange(300) % 7) for _ in range(5)]).astype(float)
    y = X[:, 0] * X[:, 3] / 6 + np.sqrt(X[:, 1]) + rng.normal(size=300)
    first = Regressor(cv=2).fit(X, y).predict(X)
    np.testing.assert_allclose(
        Regressor(cv=2).fit(X[::-1, ::-1], y[::-1]).predict(X[:, ::-1]), first
    )


def test_the_seed_deals_the_folds_and_leaves_the_equation_alone(tangled):
    first, second = (Regressor(cv=2, random_state=seed).fit(*tangled(2)) for seed in (0, 1))
    assert first.equation() == second.equation()
    assert first.cv_r2_ != second.cv_r2_


def test_noise_seldom_gets_a_term(numbers):
    sizes = []
    for seed in range(20):
        X, noise = numbers(120, 6, seed)
        estimator, y = list(outcomes(noise).values())[seed % 4]
        sizes.append(len(estimator(cv=2).fit(X, y).terms_))
    assert np.count_nonzero(sizes) <= 2


def test_many_weak_effects_are_kept_though_none_is_sure(numbers):
    X, noise = numbers(400, 20)
    model = Regressor(cv=2).fit(X, X.sum(axis=1) / 12 + noise)
    assert np.corrcoef(model.predict(X), X.sum(axis=1))[0, 1] > 0.6


def dip(model, X, name):
    """How far the effect of a column goes against its main direction, as a share of its range."""
    grid = np.linspace(X[name].min(), X[name].max(), 200)
    curve = model.predict(pd.DataFrame(X.median().to_dict() | {name: grid}))
    return min((np.maximum.accumulate(up) - up).max() for up in (curve, -curve)) / np.ptp(curve)


@pytest.mark.parametrize("seed", range(4))
def test_a_curve_that_levels_off_does_not_turn_on_its_last_few_rows(numbers, seed):
    X, noise = numbers(800, 2, seed)
    X["nodes"] = np.round(np.exp(1 + X.pop("x0")))
    y = 2 * (1 - np.exp(-X["nodes"] / 5)) + X["x1"] / 2 + noise
    y[X["nodes"].nlargest(12).index] -= noise[X["nodes"].nlargest(12).index].mean() + 0.5
    assert dip(Regressor(cv=2).fit(X, y), X, "nodes") < 0.1


def test_a_true_valley_is_found(numbers):
    X, noise = numbers(400, 2)
    assert dip(Regressor(cv=2).fit(X, X["x0"] ** 2 / 2 + X["x1"] + noise), X, "x0") > 0.5


def test_a_steep_curve_is_seldom_taken_for_a_cliff(numbers):
    cliffs = 0
    for seed in range(12):
        X, noise = numbers(600, 2, seed)
        model = Classifier(cv=2).fit(X, np.tanh(3 * X["x0"]) + X["x1"] / 2 > noise)
        assert "x0" in model.equation_.columns
        cliffs += any(piece.kind == "step" for term in model.terms_ for piece in term.pieces)
    assert cliffs <= 1
