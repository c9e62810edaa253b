"""What holds for any table: checked on random ones."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import KFold

from bakeoff.srl import SRLPlusClassifier as Classifier
from bakeoff.srl import SRLPlusRegressor as Regressor
from bakeoff.srl import from_json
from bakeoff.srl.explain.printing import equation_text
from bakeoff.srl.plus.pool import least_rows

pytestmark = pytest.mark.filterwarnings("error")
SEEDS = range(6)


def fitted(X, y, seed, **settings):
    """In turn a numeric outcome, two classes and a skewed outcome."""
    if seed % 3 == 1:
        return Classifier(cv=2, **settings).fit(X, y > np.median(y))
    return Regressor(cv=2, **settings).fit(X, np.exp(y / y.std()) if seed % 3 else y)


def wild(X, seed):
    """New rows, with numbers far outside the training range and a new level."""
    rng = np.random.default_rng(seed)
    stretched = {name: X[name] * rng.uniform(-3, 5, len(X)) for name in ("age", "income", "race")}
    return X.assign(**stretched, town=X["town"].replace("t3", "new"))


@pytest.mark.parametrize("seed", SEEDS)
def test_the_budget_holds_at_every_size_and_in_every_fold(tangled, seed):
    X, y = tangled(seed)
    budget = 1 + 3 * seed
    model = fitted(X, y, seed, max_terms=budget)
    assert model.frontier_["terms"].tolist() == list(range(len(model.frontier_)))
    assert model.frontier_.query("chosen")["terms"].item() == len(model.coef_) > 0
    for size in range(budget + 2):
        shorter = model.with_terms(size)
        for equation in (shorter.equation_, *shorter.fold_models_):
            assert len(equation.terms) <= min(size, budget)
            assert all(len(term.pieces) <= 3 for term in equation.terms)
        curved = np.array([term.kind != "main" for term in shorter.terms_], bool)
        assert (shorter.rows_[curved] >= least_rows(len(y))).all()


@pytest.mark.parametrize("seed", SEEDS)
def test_monotone_holds_whatever_the_other_columns_are(tangled, seed):
    X, y = tangled(seed)
    signs = {"age": (-1) ** seed, "income": (-1) ** (seed // 2), "race": 1, "flag": -1}
    y = y + signs["age"] * X["age"].to_numpy() / 8
    model = fitted(X, y, seed, monotone=signs, always=["age"] if seed > 3 else None)
    assert model.equation_.columns.keys() & set(signs)
    rows = wild(X, seed)[:40]
    for name, sign in signs.items():
        grid = np.linspace(X[name].min() - X[name].std(), X[name].max() + X[name].std(), 80)
        grid = np.sort([*grid, 1, 2, 3])
        swept = rows.loc[rows.index.repeat(len(grid))].assign(**{name: np.tile(grid, len(rows))})
        for equation in (model, model.with_terms(4)):
            eta = equation._linear_predictor(swept).reshape(len(rows), -1)
            assert (sign * np.diff(eta) >= -1e-12).all()


@pytest.mark.parametrize("seed", SEEDS)
def test_contributions_the_printed_equation_and_json_all_give_the_prediction(
    tangled, by_hand, seed
):
    X, y = tangled(seed)
    model, rows = fitted(X, y, seed), pd.concat([X[:15], wild(X, seed)[15:45]])
    eta = model._linear_predictor(rows)
    np.testing.assert_allclose(model.contributions(rows).sum(axis=1), eta, atol=1e-10)
    np.testing.assert_allclose(
        by_hand(model.equation(14), rows), model.equation_.link.mean(eta), atol=1e-9
    )
    loaded = from_json(model.to_json())
    assert (loaded._linear_predictor(rows) == eta).all()
    assert (loaded.equation(), str(loaded.summary())) == (model.equation(), str(model.summary()))
    pd.testing.assert_frame_equal(loaded.frontier_, model.frontier_)


def test_held_out_outcomes_do_not_shape_their_own_fold(tangled):
    X, y = tangled(0)
    folds = list(KFold(3).split(X))
    changed = y.copy()
    changed[folds[0][1]] += 3 * X["flag"][folds[0][1]]
    before, after = (Regressor(cv=folds).fit(X, outcome).with_terms(6) for outcome in (y, changed))
    assert equation_text(before.fold_models_[0], 17) == equation_text(after.fold_models_[0], 17)
    assert equation_text(before.fold_models_[1], 17) != equation_text(after.fold_models_[1], 17)


def test_names_units_and_threads_change_nothing(mixed):
    X, y = mixed
    expected = Regressor().fit(X, y).predict(X)
    odd = X.set_axis(["z", "a:b", "max(x)", "b", "a", "$"], axis=1)
    predictions = Regressor(n_jobs=2).fit(odd, y * 2.0**-30).predict(odd)
    np.testing.assert_allclose(predictions * 2.0**30, expected)
