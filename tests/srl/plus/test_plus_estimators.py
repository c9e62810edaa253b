from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import TimeSeriesSplit
from sklearn.utils.estimator_checks import parametrize_with_checks

from bakeoff.srl import SRLPlusClassifier as Classifier
from bakeoff.srl import SRLPlusRegressor as Regressor
from bakeoff.srl import from_json
from bakeoff.srl.plus import estimators
from bakeoff.srl.plus.vocabulary import Vocabulary, learn_clipped_columns
from bakeoff.srl.terms.encoding import Encoder

strict = pytest.mark.filterwarnings("error")


def numbers(n, p, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(rng.normal(size=(n, p))).add_prefix("x"), rng.normal(size=n)


@parametrize_with_checks([Regressor(cv=3), Classifier(cv=3)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_every_piece_is_its_printed_formula(mixed, by_hand):
    X, _ = mixed
    X = X.dropna().assign(code=lambda X: X["flag"] + 1, debt=lambda X: (X["dose"] - 5).clip(0))
    X["age"] -= 50
    columns = learn_clipped_columns(X)
    table = Encoder(columns).encode(X)
    pieces = [entry.piece for entry in Vocabulary(columns, table, len(X)).entries]
    assert len({type(piece) for piece in pieces}) == 8
    assert len({piece.name for piece in pieces}) == len(pieces)
    for piece in pieces:
        printed = by_hand(f"prediction = 1.0 * {piece.formula(14)}", X[:20])
        expected = piece.values(table[piece.column][:20]) * piece.unit
        np.testing.assert_allclose(printed, expected, atol=1e-10)


@strict
def test_a_skewed_outcome_gets_a_log_link_that_prints_and_saves(mixed, by_hand):
    X, y = mixed
    y = 1000 * np.exp(y / y.std())
    model = Regressor(cv=5).fit(X, y)
    assert model.link_ == "log"
    assert model.predict(X).mean() == pytest.approx(y.mean(), rel=1e-3)
    complete = X.dropna()
    np.testing.assert_allclose(by_hand(model.equation(12), complete), model.predict(complete))
    loaded = from_json(model.to_json())
    assert (loaded.predict(X) == model.predict(X)).all()
    assert str(loaded.summary()) == str(model.summary())
    assert loaded.equation() == model.equation()


@strict
def test_names_units_and_threads_change_nothing(mixed):
    X, y = mixed
    expected = Regressor(cv=5).fit(X, y).predict(X)
    odd = X.set_axis(["z", "a:b", "max(x)", "b", "a", "$"], axis=1)
    predictions = Regressor(cv=5, n_jobs=2).fit(odd, y * 2.0**-30).predict(odd)
    np.testing.assert_allclose(predictions * 2.0**30, expected)


def test_a_linear_truth_gets_a_linear_model():
    X, noise = numbers(300, 6)
    model = Regressor().fit(X, 2 * X["x0"] - X["x1"] + noise)
    assert set(model.summary().terms["kind"]) == {"main"}


def test_it_finds_a_threshold_rule_and_does_not_extrapolate():
    X, noise = numbers(600, 4)
    X = X.round()
    model = Regressor(cv=5).fit(X, 5.0 * (X["x0"] > 0) * (X["x1"] <= 0) + X["x2"] + noise / 5)
    assert model.summary().terms["term"][:2].isin(["(x0 > 0.5) × (x1 <= 0.5)", "x2"]).all()
    assert (model.predict(X.assign(x2=1e9)) == model.predict(X.assign(x2=X["x2"].max()))).all()


def test_it_finds_a_parity_that_no_part_betrays():
    X = pd.DataFrame(product([False, True], repeat=8)).add_prefix("bit")
    model = Classifier().fit(X, X.iloc[:, :4].sum(axis=1) % 2)
    terms = [model.terms_[j].columns for j in np.flatnonzero(model.coef_)]
    assert terms == [("bit0", "bit1", "bit2", "bit3")]


def test_screening_thousands_of_terms_finds_nothing_in_noise():
    for seed in range(3):
        model = Regressor(cv=5).fit(*numbers(150, 12, seed))
        assert model.cv_r2_ < 0.08
        assert (model.summary().terms["local_fdr"] > 0.05).all()


@strict
def test_time_ordered_folds_on_a_sample_of_a_long_table(monkeypatch):
    monkeypatch.setattr(estimators, "MAX_SEARCH_ROWS", 400)
    X, noise = numbers(3000, 3)
    y = X["x0"] * X["x1"] + noise / 2 > 2.5  # about 2% are events
    model = Classifier(cv=list(TimeSeriesSplit(3).split(X))).fit(X, y)
    assert "x0 × x1" in model.summary().terms["term"].tolist()
    assert model.predict_proba(X)[:, 1].mean() == pytest.approx(y.mean(), rel=0.01)
    assert np.isnan(model.cv_predictions_).tolist() == [row < 750 for row in range(3000)]
    assert model.fold_support_.shape == (3, len(model.terms_))


@strict
def test_a_wide_table_with_many_levels():
    X, noise = numbers(120, 400)
    X["id"], X["town"] = [f"id{row}" for row in range(120)], [f"t{row % 30}" for row in range(120)]
    model = Regressor(cv=3).fit(X, 3 * X["x377"] + noise)
    assert model.summary().terms["term"][0] == "x377"
    assert np.isfinite(model.predict(X.assign(id="new", town="new", x377=np.nan))).all()


@strict
@pytest.mark.parametrize(
    ("estimator", "X", "y"),
    [
        (Regressor, pd.DataFrame({"x": np.arange(30.0)}), np.full(30, 2.5)),
        (Regressor, pd.DataFrame({"same": ["a"] * 30}), np.arange(30.0)),
        (Regressor, pd.DataFrame({"x": [1.0, 2.0]}), np.array([0.0, 1.0])),
        (Regressor, pd.DataFrame({"x": np.arange(30.0)}), 9.0 * (np.arange(30) == 4)),
        (Classifier, pd.DataFrame({"x": np.arange(30.0)}), np.arange(30) == 4),
        (Classifier, pd.DataFrame({"x": np.arange(30.0)}), np.arange(30) > 14),
    ],
    ids=["constant", "no term", "two rows", "one nonzero", "one event", "separable"],
)
def test_degenerate_tables_get_the_right_mean(estimator, X, y):
    model = from_json(estimator().fit(X, y).to_json())
    predictions = model.predict(X) if estimator is Regressor else model.predict_proba(X)[:, 1]
    assert predictions.mean() == pytest.approx(y.mean(), rel=0.01)
    assert " terms at lambda" in str(model.summary())
