import io

import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure

from bakeoff.srl import SparsityRankedRegressor, from_json

pytestmark = pytest.mark.filterwarnings("ignore:The effect of")


def test_a_curve_is_the_prediction_at_typical_values(mixed):
    X, y = mixed
    model = SparsityRankedRegressor().fit(X, y)
    curves = model.effect_curves("dose", by="smoker")
    typical = dict.fromkeys(X, np.nan) | {"age": 49, "site": "north"}  # the rounded median
    rows = pd.DataFrame(typical | {"dose": curves["value"], "smoker": curves["by"]})
    assert len(curves) == 2 * 101
    assert curves["value"].iloc[[0, -1]].tolist() == [0.3, 22]
    np.testing.assert_allclose(curves["effect"], model.predict(rows))


def test_a_numeric_by_defaults_to_three_quantiles(mixed):
    X, y = mixed
    model = SparsityRankedRegressor().fit(X, y)
    curves = model.effect_curves("site", by="dose")
    np.testing.assert_allclose(curves["by"].unique(), X["dose"].quantile([0.1, 0.5, 0.9]), 0.02)
    assert curves["value"].unique().tolist() == ["north", "rare", "south", "other", "(missing)"]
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
    ax = model.plot_effect("dose", data=(X, y), ax=Figure().subplots())
    [points] = (each.get_offsets() for each in ax.collections if isinstance(each, PathCollection))
    np.testing.assert_allclose(points[:, 1], y[X["dose"].isin(points[:, 0])])
    assert len(points) > 0.95 * len(y)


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
    scatters = [part for part in axes[2].collections if isinstance(part, PathCollection)]
    assert sum(len(points.get_offsets()) for points in scatters) == X[name].notna().sum()


def test_the_band_holds_the_curve_and_survives_saving(mixed):
    X, y = mixed
    X["noise"] = np.random.default_rng(1).choice(list("abc"), len(X))
    model = SparsityRankedRegressor(max_terms=8).fit(X, y)
    curves = model.effect_curves("age", by="site")
    assert (curves["low"] < curves["high"]).all()
    assert curves["effect"].between(curves["low"], curves["high"]).all()
    pd.testing.assert_frame_equal(from_json(model.to_json()).effect_curves("age", "site"), curves)


def test_without_intervals_the_band_is_the_span_of_the_folds_and_says_so(mixed):
    model = SparsityRankedRegressor(max_terms=8, intervals=False).fit(*mixed)
    loaded = from_json(model.to_json())
    pd.testing.assert_frame_equal(loaded.effect_curves("age"), model.effect_curves("age"))
    assert "span of the folds" in loaded.plot_effect("age", ax=Figure().subplots()).get_ylabel()
    with pytest.raises(ValueError, match="intervals=False"):
        model.predict_interval(mixed[0])


def test_a_wild_value_does_not_stretch_the_plot_which_has_a_rug(mixed):
    X, y = mixed
    model = SparsityRankedRegressor().fit(X := X.assign(dose=[900, *X["dose"][1:]]), y)
    ax = model.plot_effect("dose", data=(X, y), ax=Figure().subplots())
    assert 15 < ax.get_xlim()[1] < 25
    marks = ax.lines[-1].get_xdata()
    np.testing.assert_allclose(marks, X["dose"].quantile(np.linspace(0.01, 0.99, 25)), atol=0.5)
