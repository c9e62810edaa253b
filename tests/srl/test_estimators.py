import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV, GroupKFold, RepeatedKFold, TimeSeriesSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import parametrize_with_checks
from threadpoolctl import threadpool_info, threadpool_limits

from bakeoff.srl import SparsityRankedClassifier as Classifier
from bakeoff.srl import SparsityRankedRegressor as Regressor
from bakeoff.srl import SRLPlusRegressor, from_json
from bakeoff.srl.selection import make_folds


@parametrize_with_checks([Regressor(), Classifier()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_pipeline_grid_search_and_pickle(mixed):
    X, y = mixed
    pipeline = make_pipeline(FunctionTransformer(), Regressor())
    search = GridSearchCV(pipeline, {"sparsityrankedregressor__poly": [1, 2]}, cv=3).fit(X, y)
    assert search.best_params_ == {"sparsityrankedregressor__poly": 2}
    assert (pickle.loads(pickle.dumps(search)).predict(X) == search.predict(X)).all()


@pytest.mark.parametrize(
    ("given", "plain"),
    [
        ({"interactions": False, "poly": True}, {"interactions": 0, "poly": 1}),
        ({"interactions": np.True_, "clip": np.False_}, {"interactions": 1, "clip": False}),
        ({"max_terms": np.int8(3), "cv": np.int64(4)}, {"max_terms": 3, "cv": 4}),
        ({"gamma": 1, "l1_ratio": np.float32(0.5)}, {"gamma": 1.0, "l1_ratio": 0.5}),
    ],
)
def test_a_parameter_may_be_any_kind_of_its_number(mixed, given, plain):
    model = from_json(Regressor(**given).fit(*mixed).to_json())
    assert model.equation() == Regressor(**plain).fit(*mixed).equation()


def test_a_changed_intercept_or_coefficient_is_used_everywhere(mixed):
    X, y = mixed
    model = Regressor().fit(X, y)
    before = model.predict(X)
    model.intercept_ += 2
    np.testing.assert_allclose(model.predict(X), before + 2)
    model.coef_[["age" in term.columns for term in model.terms_]] = 0
    assert "age" not in model.equation() + str(model.summary().terms)
    np.testing.assert_allclose(from_json(model.to_json()).predict(X), model.predict(X))


def test_it_imports_neither_matplotlib_nor_the_rest_of_bakeoff():
    code = "import sys, bakeoff.srl; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "matplotlib" not in modules
    assert {m.split(".")[1] for m in modules if m.startswith("bakeoff.")} == {"srl"}


def test_column_names_change_nothing(mixed):
    X, y = mixed
    odd = X.set_axis(["a:b", "a", "b", "a_poly_2", "a × b", "$\\x"], axis=1)
    assert (Regressor().fit(odd, y).predict(odd) == Regressor().fit(X, y).predict(X)).all()


def test_threads_change_nothing(mixed):
    X, y = mixed
    for estimator, outcome in [(Regressor, y), (Classifier, y > 13)]:
        one, two = (estimator(n_jobs=jobs).fit(X, outcome) for jobs in (1, 2))
        assert (one.cv_error_ == two.cv_error_).all()
        assert (one.coef_ == two.coef_).all()


@pytest.mark.parametrize("labels", [["no", "yes"], [False, True], [-1, 7], [0.5, 1.5]])
def test_any_two_labels(mixed, labels):
    X, y = mixed
    outcome = np.array(labels)[(y > 13).astype(int)]
    model = Classifier().fit(X, outcome)
    assert model.classes_.tolist() == labels
    assert (model.predict(X) == outcome).mean() > 0.85


def test_new_columns_are_found_by_name(mixed):
    X, y = mixed
    model = Regressor().fit(X, y)
    assert (model.predict(X.iloc[:, ::-1].assign(id="a")) == model.predict(X)).all()
    with pytest.raises(ValueError, match="lacks.*age"):
        model.predict(X.drop(columns="age"))


def test_unseen_levels_and_missing_cells(mixed):
    X, y = mixed
    model = Regressor(rare_share=0.05).fit(X, y)

    def predict(**cells):
        return model.predict(X.iloc[[20]].assign(**cells))[0]

    assert predict(site="unseen") == predict(site="rare") != predict(site="south")
    assert predict(smoker=None) == predict(smoker=X["smoker"].mode()[0])
    assert predict(dose=None) == predict(dose=pd.NA) == predict(dose=round(X["dose"].median()))
    assert predict(grade=2.0) == predict(grade="2") == predict(grade=2)


def test_nullable_and_object_dtypes_give_the_same_model(mixed):
    X, y = mixed
    expected = Regressor().fit(X, y).predict(X)
    for other in (X.convert_dtypes(), X.astype({"age": object, "smoker": object, "site": object})):
        np.testing.assert_allclose(Regressor().fit(other, y).predict(other), expected)


def test_the_default_filter_keeps_a_rare_product_that_matters():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.choice(list("abcdef"), (600, 2)), columns=["g", "h"])
    y = 10.0 * ((X["g"] == "a") & (X["h"] == "b")) + rng.normal(0, 0.3, 600)
    assert Regressor().fit(X, y).cv_r2_ > 0.9
    assert Regressor(filter="nzv").fit(X, y).cv_r2_ < 0.5


def test_groups_stay_in_one_fold():
    groups, y = np.arange(60) // 4, np.arange(60) % 2.0
    for cv, stratify in [(10, False), (5, True), (GroupKFold(3), False)]:
        for train, test in make_folds(cv, y, groups, stratify, 0):
            assert not set(groups[train]) & set(groups[test])


def test_folds_are_even_in_size_and_in_events():
    y = (np.arange(103) < 17).astype(float)
    folds = make_folds(10, y, None, True, 0)
    assert {len(test) for _, test in folds} == {10, 11}
    assert {y[test].sum() for _, test in folds} == {1, 2}


def test_held_out_predictions_give_the_cv_error(mixed):
    X, y = mixed
    folds = list(TimeSeriesSplit(4).split(X))
    model = Regressor(cv=folds).fit(X, y)
    assert np.isnan(model.cv_predictions_).tolist() == [row < 60 for row in range(300)]
    assert np.nanmean((model.cv_predictions_ - y) ** 2) == pytest.approx(model.cv_error_.min())
    assert model.fold_support_.shape == (4, len(model.terms_))
    assert model.fold_support_[:, [term.name for term in model.terms_].index("age^2")].all()
    assert Regressor(cv=RepeatedKFold(n_repeats=2)).fit(X, y).cv_predictions_.shape == (300,)


@pytest.mark.parametrize("penalty", ["lasso", "mcp"])
@pytest.mark.parametrize("budget", [1, 4, 9])
def test_the_budget_holds_in_every_fold(mixed, budget, penalty):
    X, y = mixed
    for estimator, outcome in [(Regressor, y), (Classifier, y > 13)]:
        model = estimator(max_terms=budget, penalty=penalty, lambda_min_ratio=0.06).fit(X, outcome)
        assert budget // 2 <= np.count_nonzero(model.coef_) <= budget
        assert 0 < model.fold_support_.sum(axis=1).max() <= budget


@pytest.mark.filterwarnings("error")
class TestEdges:
    x = np.linspace(-1, 1, 40)[:, None]

    def test_separable_classes(self):
        y = np.arange(40) >= 20
        model = Classifier(lambda_min_ratio=1e-6).fit(self.x + y[:, None], y)
        assert len(model.lambdas_) < 100
        assert (model.predict(self.x + y[:, None]) == y).all()

    def test_a_single_event(self):
        model = Classifier().fit(self.x, np.arange(40) == 7)
        assert model.predict_proba(self.x)[:, 1].mean() == pytest.approx(1 / 40, rel=1e-3)

    def test_constant_outcome(self):
        model = Regressor().fit(self.x, np.full(40, 0.1))
        np.testing.assert_allclose(model.predict(self.x), 0.1)
        assert "0 of 2 terms" in str(model.summary())

    def test_no_surviving_term(self):
        X = pd.DataFrame({"same": ["a"] * 40, "empty": np.nan})
        model = Regressor().fit(X, np.arange(40))
        assert (model.predict(X) == 19.5).all()
        assert model.equation() == "prediction = (\n    19.5\n)"
        assert "0 of 0 terms" in str(model.summary())

    def test_one_predictor(self):
        y = 3 * self.x[:, 0] ** 2
        np.testing.assert_allclose(Regressor().fit(self.x, y).predict(self.x), y, atol=0.02)

    def test_more_terms_than_rows(self):
        X = np.random.default_rng(0).normal(size=(30, 40))
        model = Regressor().fit(X, 5 * X[:, 3])
        assert model.summary().terms["term"].tolist() == ["x3"]


@pytest.mark.parametrize(
    ("model", "change", "message"),
    [
        (Regressor(), lambda X, y: (X.assign(dose=np.inf), y), "'dose' holds infinity"),
        (Regressor(), lambda X, y: (X, y * np.inf), "infinity"),
        (Regressor(), lambda X, y: (X.assign(day=pd.Timestamp(0)), y), "'day' has dtype"),
        (Regressor(), lambda X, y: (X[["age", "age"]], y), "repeat"),
        (Regressor(family="poisson"), lambda X, y: (X, -y), "at least 0"),
        (Regressor(poly=False), lambda X, y: (X, y), "'poly' parameter.*Got False"),
        (SRLPlusRegressor(always=3), lambda X, y: (X, y), "'always' parameter.*Got 3"),
        (Regressor(penalty="ridge"), lambda X, y: (X, y), "'penalty' parameter"),
        (Regressor(penalty="scad", concavity=2), lambda X, y: (X, y), "above 2"),
        (Regressor(cv=[([0, 999], [1])]), lambda X, y: (X, y), "positions among"),
        (Classifier(), lambda X, y: (X, y > -99), "one class"),
        (Classifier(), lambda X, y: (X, y), "continuous"),
        (Classifier(), lambda X, y: (X, X["site"]), "outcome is missing"),
    ],
)
def test_bad_input_gets_a_clear_error(mixed, model, change, message):
    with pytest.raises(ValueError, match=message):
        model.fit(*change(*mixed))


def test_too_many_terms_are_refused_before_they_are_built():
    X = np.random.default_rng(0).normal(size=(100, 200))
    with pytest.raises(ValueError, match=r"66,018,650 candidate terms.*105,630 MB.*interactions"):
        Regressor(interactions=3).fit(X, X[:, 0])


def test_a_fit_has_one_blas_thread_and_leaves_the_callers_number(mixed):
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    class Watched(Regressor):
        def _fit(self, sample):
            self.threads_ = threads()
            super()._fit(sample)

    with threadpool_limits(2, "blas"):
        assert Watched().fit(*mixed).threads_ == {1}
        assert threads() == {2}
