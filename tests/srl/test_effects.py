import io

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from bakeoff.srl import SparsityRankedRegressor
from bakeoff.srl.explain.effects import partial_residuals

pytestmark = pytest.mark.filterwarnings("ignore:The effect of")


def test_a_curve_is_the_prediction_at_typical_values(mixed):
    X, y = mixed
    model = SparsityRankedRegressor().fit(X, y)
    curves = model.effect_curves("dose", by="smoker")
    typical = {c: X[c].median() if X[c].dtype.kind in "if" else X[c].mode()[0] for c in X}
    rows = pd.DataFrame(typical | {"dose": curves["value"], "smoker": curves["by"]})
    assert len(curves) == 2 * 101
    assert curves["value"].iloc[[0, -1]].tolist() == [X["dose"].min(), X["dose"].max()]
    np.testing.assert_allclose(curves["effect"], model.predict(rows))


def test_a_numeric_by_defaults_to_three_quantiles(mixed):
    X, y = mixed
    model = SparsityRankedRegressor().fit(X, y)
    curves = model.effect_curves("site", by="dose")
    np.testing.assert_allclose(curves["by"].unique(), X["dose"].quantile([0.1, 0.5, 0.9]))
    assert curves["value"].unique().tolist() == ["north", "south", "other"]
    assert model.effect_curves("site", "dose", [1, 2])["by"].unique().tolist() == [1, 2]


def test_hidden_products_and_unknown_names_are_reported(mixed):
    model = SparsityRankedRegressor().fit(*mixed)
    with pytest.warns(UserWarning, match="dose × smoker"):
        model.effect_curves("dose")
    with pytest.raises(ValueError, match="no predictor 'dosage'"):
        model.effect_curves("dosage")
    with pytest.raises(ValueError, match="not among the levels"):
        model.effect_curves("dose", "site", ["west"])


def test_with_one_predictor_partial_residuals_are_the_outcome(mixed):
    X, y = mixed
    model = SparsityRankedRegressor().fit(X[["dose"]], y)
    np.testing.assert_allclose(partial_residuals(model, "dose", None, None, X, y)["effect"], y)


def test_plots_show_names_as_text(mixed):
    X, y = mixed
    name, by = "$\\bad{$", "_$\\site$"
    X = X.rename(columns={"age": name, "site": by}).replace({"north": "$\\north$"})
    model, figure = SparsityRankedRegressor().fit(X, y), Figure()
    axes = figure.subplots(4)
    model.plot_cv(axes[0])
    model.plot_path(axes[1])
    model.plot_effect(name, by=by, data=(X, y), ax=axes[2])
    model.plot_effect(by, by=name, data=(X, y), ax=axes[3])
    figure.savefig(io.BytesIO(), format="png")  # raises on bad mathtext
    assert name in [text.get_text() for text in axes[1].get_legend().get_texts()]
    assert sum(len(points.get_offsets()) for points in axes[2].collections) == len(X)
