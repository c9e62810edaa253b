import numpy as np
import pytest

from bakeoff.srl import SparsityRankedClassifier, SparsityRankedRegressor


@pytest.mark.parametrize("family", ["gaussian", "poisson", "binomial"])
def test_the_printed_equation_gives_the_predictions(mixed, by_hand, family):
    X, y = mixed
    X["dose"] += 1.7e9  # such as a time in seconds, which needs many digits
    new = X.dropna().copy()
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


def test_the_summary_lists_the_selected_terms_surest_first(mixed):
    model = SparsityRankedRegressor(select="1se").fit(*mixed)
    summary = model.summary()
    assert len(summary.terms) == summary.counts["selected"].sum() == np.count_nonzero(model.coef_)
    assert summary.counts["candidates"].sum() == len(model.terms_)
    assert summary.terms["local_fdr"].is_monotonic_increasing
    assert summary.terms.set_index("term").loc["age^2", "kind"] == "power2"
    assert "age^2" in str(summary)
