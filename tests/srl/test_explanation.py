import numpy as np
import pandas as pd
import pytest

from bakeoff.srl import SparsityRankedClassifier, SparsityRankedRegressor


@pytest.mark.parametrize("family", ["gaussian", "poisson", "binomial"])
def test_the_printed_equation_gives_the_predictions(mixed, by_hand, family):
    X, y = mixed
    X["dose"] += 1.7e9  # such as a time in seconds, which needs many digits
    new = X.dropna().copy()
    new.loc[new.index[5:8], "age"] = [-40, 95, 200]
    new.loc[new.index[:5], "site"] = "unseen"
    if family == "binomial":
        model = SparsityRankedClassifier().fit(X, y > 13)
        predictions = model.predict_proba(new)[:, 1]
    else:
        model = SparsityRankedRegressor(family=family, interactions=2, poly=3).fit(X, np.abs(y))
        predictions = model.predict(new)
    np.testing.assert_allclose(by_hand(model.equation(), new), predictions, rtol=1e-3)
    np.testing.assert_allclose(by_hand(model.equation(digits=14), new), predictions, rtol=1e-6)


def test_the_equation_table_is_in_original_units():
    x = np.linspace(100, 300, 50)[:, None]
    model = SparsityRankedRegressor(lambda_min_ratio=1e-7).fit(x, 7 + 0.5 * x[:, 0])
    table = model.equation_table()
    assert table["term"].tolist() == ["(intercept)", "x0"]
    np.testing.assert_allclose(table["coefficient"], [7, 0.5], rtol=1e-4)


def test_the_summary_lists_the_selected_terms(mixed):
    model = SparsityRankedRegressor(select="1se").fit(*mixed)
    summary = model.summary()
    assert len(summary.terms) == summary.counts["selected"].sum() == np.count_nonzero(model.coef_)
    assert summary.counts["candidates"].sum() == len(model.terms_)
    assert summary.terms.set_index("term").loc["age^2", "kind"] == "power2"
    assert "age^2" in str(summary)


def test_terms_are_grouped_by_predictor_in_order_of_importance(mixed):
    X, y = mixed
    model = SparsityRankedRegressor().fit(X, y)
    terms, parts = model.summary().terms, model.contributions(X).iloc[:, 1:]
    predictors = terms["predictor"]
    assert predictors[predictors != predictors.shift()].tolist() == parts.columns.tolist()
    assert parts.std().is_monotonic_decreasing
    assert terms["term"][:2].tolist() == ["age", "age^2"]
    rows = terms.set_index("term")["rows"]
    assert (rows["age"], rows["site=north"]) == (290, (X["site"] == "north").sum())

    lines = [line for line in model.equation().splitlines() if line.endswith(" rows")]
    formulas = model.equation_table()["term"][1:]
    for line, formula, count in zip(lines, formulas, terms["rows"], strict=True):
        assert f" * {formula} " in line and line.endswith(f"# {count} rows")


@pytest.mark.parametrize("seed", range(8))
def test_contributions_sum_to_the_linear_predictor(mixed, seed):
    X, y = mixed
    rng = np.random.default_rng(seed)
    model = SparsityRankedClassifier(interactions=seed % 3, clip=seed < 4, n_lambdas=20, cv=3)
    model.fit(X, y + rng.normal(size=len(y)) > 13)
    new = X.sample(40, random_state=seed).assign(dose=rng.normal(0, 30, 40))
    parts = model.contributions(new)
    assert parts.index.equals(new.index)
    assert (parts["(intercept)"] == model.intercept_).all()
    np.testing.assert_allclose(parts.sum(axis=1), model.decision_function(new), atol=1e-10)


@pytest.mark.parametrize(
    "names", [["max", "min"], ["log", "missing"], ["a`b", "a\nb"], ["a", "a_held"], ["µ", "μ"]]
)
def test_no_column_name_breaks_the_equation(by_hand, names):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 2)), columns=names)
    y = X.sum(axis=1) + X.prod(axis=1) + 9 * (X.index < 10)
    X.iloc[:10, 0] = np.nan
    model = SparsityRankedRegressor().fit(X, y)
    np.testing.assert_allclose(by_hand(model.equation(), 2 * X), model.predict(2 * X), atol=1e-3)


def test_a_large_offset_costs_the_equation_no_accuracy(by_hand):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(95, 1, (200, 8))).add_prefix("x")
    y = 5412345.678 + 1.0000049 * X["x0"] + rng.normal(0, 0.3, 200)
    model = SparsityRankedRegressor().fit(X, y)
    assert np.abs(by_hand(model.equation(), X) - model.predict(X)).max() < 1e-4 * y.std()
