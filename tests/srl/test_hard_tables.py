"""Tables on which an estimator could give a confident, wrong answer."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.model_selection import TimeSeriesSplit

from bakeoff.srl import SparsityRankedClassifier as Classifier
from bakeoff.srl import SparsityRankedRegressor as Regressor
from bakeoff.srl import from_json
from bakeoff.srl.terms import columns


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("rule", ["zv", "nzv"])
def test_levels_with_enough_rows_are_kept_but_not_multiplied(rng, rule):
    town = rng.integers(0, 100, 2000)
    X = pd.DataFrame({"x": rng.normal(size=2000), "town": pd.Categorical(town)})
    y = X["x"] + 2 * rng.normal(size=100)[town] + rng.normal(size=2000)
    model = Regressor(filter=rule).fit(X, y)
    assert model.candidate_counts_ == {"main": 1, "power2": 1, "rare_level": 100}
    assert model.cv_r2_ > 0.78
    assert Regressor(filter=rule, rare_share=0.05).fit(X, y).cv_r2_ < 0.3


def test_a_long_factor_keeps_its_commonest_levels_and_an_id_none():
    X = pd.DataFrame({"code": [f"c{row % 400}" for row in range(2300)]})
    (code,) = columns.learn_columns(X.assign(id=X.index.astype(str)), "zv", None)
    assert set(code.levels) == {f"c{number}" for number in range(columns.MAX_LEVELS)}


@pytest.mark.parametrize("width", [1, 5])
def test_one_wild_cell_does_not_empty_the_model(rng, width):
    X = rng.normal(size=(1300, width))
    y = 3 * X[:, 0] + rng.normal(0, 0.6, 1300)
    X[0, 0] = 30
    assert Regressor().fit(X[:300], y[:300]).score(X[300:], y[300:]) > 0.9
    assert Regressor(clip=False).fit(X[:300], y[:300]).score(X[300:], y[300:]) < 0.1


def test_skewed_predictors_do_not_explode():
    for seed in range(12):
        rng = np.random.default_rng(seed)
        X = rng.lognormal(size=(2300, 5))
        y = np.log(X) @ [3, 2, 1, 0, 0] + rng.normal(0, 2, 2300)
        assert Regressor().fit(X[:300], y[:300]).score(X[300:], y[300:]) > 0.2


def test_a_trend_is_followed_but_a_square_is_held(rng):
    day = np.arange(400.0)[:, None]
    y = day[:, 0] + rng.normal(0, 5, 400)
    model = Regressor(cv=TimeSeriesSplit(3)).fit(day[:300], y[:300])
    assert model.score(day[300:], y[300:]) > 0.9 and model.cv_r2_ > 0.9
    model = Regressor().fit(day, (day[:, 0] - 199.5) ** 2)
    np.testing.assert_allclose(model.predict([[400], [4000]]), 200**2, rtol=0.02)


@pytest.mark.parametrize("values", [["a", "b", "c"], np.arange(50.0), ["x"], [1.0], [True]])
def test_blankness_is_a_term(rng, by_hand, values):
    blank = rng.random(1000) < 0.3
    X = pd.DataFrame({"cell": pd.Series(rng.choice(values, 1000)).mask(blank)})
    y = rng.random(1000) < np.where(blank, 0.85, 0.2)
    model = from_json(Classifier().fit(X, y).to_json())
    risk = model.predict_proba(X)[:, 1]
    np.testing.assert_allclose(risk[blank], 0.85, atol=0.05)
    np.testing.assert_allclose(by_hand(model.equation(), X), risk, atol=1e-5)
    assert "missing(cell)" in model.equation_table()["term"].tolist()
    assert "missing(cell)" not in [t.name for t in Classifier(impute="knn").fit(X, y).terms_]


@pytest.mark.parametrize(
    "convert",
    [pl.from_pandas, pa.Table.from_pandas, lambda X: X.rename(columns={"age": 2019, "dose": 2020})],
    ids=["polars", "pyarrow", "years"],
)
def test_any_frame_is_matched_by_name(mixed, convert):
    X, y = mixed
    X = X.astype({"grade": str})
    model = Regressor().fit(convert(X), y)
    expected = Regressor().fit(X, y).predict(X)
    for each in model, from_json(model.to_json()):
        np.testing.assert_allclose(each.predict(convert(X.iloc[:, ::-1])), expected)
    with pytest.raises(ValueError, match="lacks.*site"):
        model.predict(convert(X.drop(columns="site")))


@pytest.mark.parametrize("dtype", [str, object])
def test_stray_text_among_numbers_is_refused(mixed, dtype):
    X, y = mixed
    X["dose"] = pd.Series(["?", *X["dose"][1:].round()], dtype=dtype)
    with pytest.raises(ValueError, match=r"'dose' holds numbers, but also text such as \['\?'\]"):
        Regressor().fit(X, y)
    assert Regressor().fit(X.astype({"dose": "category"}), y).cv_r2_ > 0.5


def test_rounding_noise_is_constant(rng):
    noise = rng.integers(-1, 2, 100)
    X = pd.DataFrame({"one": 1 + 2e-16 * noise, "tiny": 1e-20 * noise, "far": 1e12 + noise})
    assert [c.name for c in Regressor().fit(X, noise).encoder_.columns] == ["tiny", "far"]


def test_a_recoded_column_agrees_or_is_refused(mixed):
    X, y = mixed
    model = Regressor().fit(X, y)
    for spelled in X["smoker"].astype(int), X["smoker"].astype(str).str.upper():
        assert (model.predict(X.assign(smoker=spelled)) == model.predict(X)).all()
    for name, cells in ("smoker", np.where(X["smoker"], "Y", "N")), ("site", 1):
        with pytest.raises(ValueError, match=f"'{name}' has none of the levels"):
            model.predict(X.assign(**{name: cells}))
    with pytest.warns(UserWarning, match="'site' has none of the levels"):
        model.predict(X[:2].assign(site=["new", "newer"]))
