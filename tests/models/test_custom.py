import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyRegressor

from bakeoff.engine.config.loading import load_config
from bakeoff.errors import Refused
from bakeoff.models import configured
from bakeoff.models.contract import Training
from bakeoff.outcomes import Binary, Multiclass, Regression
from bakeoff.store.keys import fit_key

RIDGES = {
    "regressor": "sklearn.linear_model.Ridge",
    "classifier": "sklearn.linear_model.LogisticRegression",
}
FOLDS = [(np.arange(30), np.arange(30, 60)), (np.arange(30, 60), np.arange(30))]


def custom(**settings):
    return configured("mine", {"mine": {"kind": "custom"} | settings})


class Spy(DummyRegressor):
    seen = []

    def __init__(self, **anything):
        super().__init__()
        self.anything = anything

    def get_params(self, deep=True):
        return {}

    def fit(self, X, y):
        self.seen.append((X.copy(), self.anything))
        X["x"] = 0.0
        self.leaves_ = 3
        return super().fit(X, y)


def test_it_gets_the_frame_and_its_keywords_and_cannot_spoil_the_next_fold(monkeypatch):
    monkeypatch.setitem(sys.modules, "spy", SimpleNamespace(Spy=Spy))
    x = np.r_[np.nan, np.arange(59.0)]
    table = pd.DataFrame({"x": x, "g": pd.Categorical(["a", None, "b"] * 20)})
    model = custom(regressor="spy.Spy", input="frame", parameters={"verbose": -1}, size="leaves_")
    fitted = model.fit(Training(table, Regression(np.arange(60.0)), FOLDS, seed=0))
    frame, keywords = Spy.seen[-1]
    pd.testing.assert_frame_equal(frame, table.assign(x=x))
    assert keywords == {"verbose": -1} and fitted.size == 3


def test_each_task_has_its_own_grid_and_several_classes_borrow_that_of_two():
    model = custom(
        **RIDGES, grid={"regression": {"alpha": [1e-3, 1e6]}, "binary": {"C": [1e-6, 9]}}
    )
    x = np.tile([0.0, 1, 2], 20)
    outcomes = Regression(x), Binary((x > 0) * 1.0), Multiclass(x, classes=3)
    chosen = [model.fit(Training(pd.DataFrame({"x": x}), y, FOLDS, 0)).chosen for y in outcomes]
    assert chosen == [{"alpha": 1e-3}, {"C": 9}, {"C": 9}]


def test_a_label_and_resources_refit_nothing():
    cleaning = load_config().cleaning
    models = custom(**RIDGES), custom(**RIDGES, label="Mine", threads=4, gpus=1)
    assert len({fit_key("split", cleaning, "mine", model, None) for model in models}) == 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"grid": {"alpha": [1]}}, "LogisticRegression has no parameter 'alpha'"),
        ({"grid": {"regresion": {"alpha": [1]}}}, "nearest valid one is 'regression'"),
        ({"grid": {"regression": {"alpha": [1]}, "binary": [1]}}, "names parameters"),
        ({"parameters": {"binary": {"alfa": 1}}}, "no parameter 'alfa'"),
        ({"input": "frame", "scale": True}, "put a scaler"),
        ({"size": "nowhere.size"}, "cannot be imported"),
    ],
)
def test_a_slip_is_refused_before_any_fit(settings, message):
    with pytest.raises(Refused, match=message):
        custom(**RIDGES, **settings)


class OneColumn(DummyRegressor):
    """Like pyGAM's classifier, it gives only the probability of class 1, and has no `classes_`."""

    def predict_proba(self, X):
        return X[:, 0] / 2


def test_one_column_of_probabilities_is_read_for_two_classes_and_explained_for_more(monkeypatch):
    monkeypatch.setitem(sys.modules, "gams", SimpleNamespace(OneColumn=OneColumn))
    model = custom(classifier="gams.OneColumn")
    table = pd.DataFrame({"x": np.tile([0.0, 1, 2], 20)})
    x = table["x"].to_numpy()
    fitted = model.fit(Training(table, Binary(1.0 * (x > 0)), FOLDS, 0))
    assert list(fitted.predict(table[:3])["probability"]) == [0, 0.5, 1]
    with pytest.raises(ValueError, match="one column, but there are 3 classes"):
        model.fit(Training(table, Multiclass(x, classes=3), FOLDS, 0))


def test_a_transparent_estimator_tells_its_predictors_and_its_model_in_words():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(60, 4)), columns=list("abcd"))
    table["g"] = pd.Categorical(random.choice(["low", "high"], 60))
    y = 1.0 * (table["b"] > 0) + 2 * (table["g"] == "low")
    tree = {"regressor": "sklearn.tree.DecisionTreeRegressor", "parameters": {"max_depth": 2}}
    model = custom(**tree, transparent=True, in_words="sklearn.tree.export_text")
    training = Training(table, Regression(y.to_numpy()), FOLDS, 0)
    fitted = model.fit(training)
    assert model.predictors_used(fitted, training) == ["b", "g"]
    assert fitted.in_words.startswith("|--- g=low <= 0.50")
    assert custom(**tree).predictors_used(fitted, training) == list(table)
