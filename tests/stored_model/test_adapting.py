"""Models that were fitted in Python, other options for a stored model, and recalibration."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import logit
from typer.testing import CliRunner

import bakeoff
from bakeoff import srl
from bakeoff.cli.app import app
from bakeoff.comparison.model import StoredModel
from bakeoff.comparison.predict import score_frame
from bakeoff.comparison.validate import validate
from bakeoff.render.page import Page

from .conftest import OPTIONS, patients
from .running import assert_equal, in_python

COLUMNS = ["age", "smoker", "_score", "is_old"]


def call(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


@pytest.fixture(autouse=True)
def without_drawing(monkeypatch):
    monkeypatch.setattr("bakeoff.comparison.validate.page", lambda *_: Page("", [""], []))


@pytest.fixture(scope="module")
def table(cohort):
    return cohort.assign(is_old=cohort["age"] > 70, ill=cohort["y"] > 0)


@pytest.mark.parametrize("case", ["regression", "binary", "multiclass", "count", "survival"])
def test_an_estimators_json_is_predicted_validated_and_exported(table, tmp_path, case):
    x = table[COLUMNS]
    names = {"binary": {"target": "ill"}, "regression": {"target": "y"}}.get(case, OPTIONS[case])
    y = table[names["target"]].to_numpy()
    settings = {"cv": 2, "n_lambdas": 10}
    if case == "survival":
        model = srl.SparsityRankedSurvival(**settings).fit(x, np.c_[table["dead"], y])
        names = names | {"horizon": 1.5}
        expected = {"risk": model.predict_risk(x, 1.5)}
    elif case == "count":
        model = srl.SparsityRankedRegressor(**settings).fit(
            x, y, exposure=table["years"].to_numpy()
        )
        expected = {"prediction": model.predict(x, table["years"])}
    elif case == "regression":
        model = srl.SparsityRankedRegressor(**settings).fit(x, y)
        expected = {"prediction": model.predict(x)}
    else:
        model = srl.SparsityRankedClassifier(**settings).fit(x, y)
        last = "probability" if case == "binary" else f"probability_{model.classes_[-1]}"
        expected = {last: model.predict_proba(x)[:, -1]}
    path = tmp_path / "fitted.json"
    path.write_text(model.to_json())
    table.to_csv(tmp_path / "rows.csv", index=False)
    flags = [f"--{name}={value}" for name, value in names.items()]

    call("predict", path, tmp_path / "rows.csv", "--out", tmp_path / "scored.csv", *flags)
    assert_equal(pd.read_csv(tmp_path / "scored.csv"), pd.DataFrame(expected))
    loaded = bakeoff.load(path)
    assert loaded.model.equation() == model.equation()
    assert loaded.validate(table, **names).validation.score > 0.1
    stored = loaded._adapted(names)
    assert_equal(in_python(stored, table, tmp_path), pd.DataFrame(expected))


def test_neighbours_fill_the_blanks_of_predict_but_not_of_an_export(table, tmp_path):
    x = table[["age", "years", "y"]].mask(np.eye(len(table), 3, dtype=bool))
    model = srl.SparsityRankedRegressor(cv=2, n_lambdas=5, impute="knn").fit(x, table["age"])
    (tmp_path / "m.json").write_text(model.to_json(training_rows=True))
    loaded = bakeoff.load(tmp_path / "m.json")
    assert loaded.predict(x)["prediction"].to_numpy() == pytest.approx(model.predict(x))
    with pytest.raises(bakeoff.Refused, match="cannot fill blanks"):
        loaded.export(tmp_path / "m.py")


@pytest.mark.parametrize(
    ("case", "options", "message"),
    [
        ("regression", {"threshold": 0.3}, "no meaning for a continuous"),
        ("binary", {"horizon": 3}, "no meaning for a binary"),
        ("binary", {"threshold": 30}, "between 0 and 1"),
        ("binary", {"size": 3}, "without other sizes"),
        ("survival", {"horizon": 4}, "only up to 3"),
    ],
)
def test_options_that_cannot_apply_are_refused(stored, cohort, tmp_path, case, options, message):
    (tmp_path / "model.json").write_text(stored(case).to_json())
    with pytest.raises(bakeoff.Refused, match=message):
        bakeoff.load(tmp_path).predict(cohort, **options)


def test_validate_takes_a_horizon_and_a_threshold(stored, cohort, tmp_path):
    (tmp_path / "model.json").write_text(stored("survival").to_json())
    model = bakeoff.load(tmp_path)
    found = model.validate(cohort, horizon=2, threshold=0.7).validation.statistics
    had_event = cohort["time"] <= 2  # nobody is censored so early
    assert found["observed"].value == pytest.approx(had_event.mean())
    is_called = model.predict(cohort, horizon=2)["risk"] >= 0.7
    assert found["sensitivity"].value == pytest.approx(is_called[had_event].mean())


@pytest.fixture(scope="module")
def elsewhere():
    """A cohort in which the model is off, and too sure: a third have another row's outcome."""
    rows = patients(300, 5)
    outcomes = ["y", "size", "yes", "kind", "visits", "years", "time", "dead"]
    rows.loc[:99, outcomes] = rows.nlargest(100, "y")[outcomes].set_axis(range(100))
    return rows


@pytest.mark.parametrize("case", OPTIONS)
@pytest.mark.parametrize("update", ["intercept", "slope"])
def test_an_update_is_the_regression_on_the_old_predictor(
    stored, elsewhere, tmp_path, case, update
):
    old = stored(case)
    found = validate(old, elsewhere, tmp_path, update=update).validation
    new = StoredModel.read(tmp_path)
    table = old.encoded(old.rows(elsewhere).predictors)
    eta, updated = (each.equation.linear_predictor(table) for each in (old, new))
    shift = np.reshape(found.update.intercept or 0, (-1, 1))
    np.testing.assert_allclose(np.atleast_2d(updated), shift + found.update.slope * eta, atol=1e-9)
    assert found.update.slope < 0.9 if update == "slope" else found.update.slope == 1
    assert json.loads((tmp_path / "model.json").read_text())["training"].get("statistics") is None

    added = score_frame(new, elsewhere, reasons=0)
    y = elsewhere[OPTIONS[case]["target"]]
    if case == "multiclass":
        for label, share in y.value_counts(normalize=True).items():
            assert added[f"probability_{label}"].mean() == pytest.approx(share)
    elif case == "survival":
        assert added["risk"].mean() == pytest.approx((y <= new.schema.outcome.horizon).mean())
        slope = sm.PHReg(y, eta[:, None], elsewhere["dead"], ties="efron").fit().params[0]
        assert update == "intercept" or found.update.slope == pytest.approx(slope)
    elif case == "binary":
        y = y == old.schema.outcome.positive_class
        assert added["probability"].mean() == pytest.approx(y.mean())
        slope = sm.Logit(y, sm.add_constant(logit(added["probability"]))).fit(disp=0).params.iloc[1]
        assert update == "intercept" or slope == pytest.approx(1)
    else:
        assert added["prediction"].mean() == pytest.approx(y.mean())
        assert update == "intercept" or (y - added["prediction"]) @ eta == pytest.approx(
            0, abs=1e-5
        )
    answers = added.filter(regex="^(probability|risk|prediction)$").head()
    assert_equal(in_python(new, elsewhere.head(), tmp_path), answers)


def test_rows_that_settle_no_update_store_nothing(stored, cohort, tmp_path):
    model = stored("binary")
    separated = cohort.assign(yes=score_frame(model, cohort)["prediction"])
    with pytest.raises(bakeoff.Refused, match="do not settle"):
        validate(model, separated, tmp_path, update="slope")
    with pytest.raises(bakeoff.Refused, match="do not settle"):
        validate(stored("multiclass"), cohort[cohort["kind"] != "=c"], tmp_path, update="intercept")
    assert not any(tmp_path.iterdir())
