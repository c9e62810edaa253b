"""What each release saved opens and predicts the same, and a damaged file is refused."""

import copy
import gzip
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bakeoff.srl import from_json
from bakeoff.srl.storage import load_equation
from bakeoff.srl.upgrade import upgraded

pytestmark = pytest.mark.filterwarnings("ignore:The effect of", "ignore:Column 'town'")


def fixture(version):
    """Models that a release fitted to simulated data, new rows, and its predictions for them."""
    path = Path(__file__).parent / "fixtures" / f"format-{version}-models.json.gz"
    return json.loads(gzip.decompress(path.read_bytes()))


FORMAT_1, FORMAT_2 = fixture(1), fixture(2)
ROWS = pd.DataFrame(FORMAT_2["rows"])


def predictions(model, X):
    return getattr(model, "predict_proba", model.predict)(X)


def todays(name):
    return from_json(json.dumps(FORMAT_2["models"][name]["saved"])).to_dict(training_rows=True)


@pytest.mark.parametrize("name", FORMAT_1["models"])
def test_a_model_in_format_1_predicts_as_it_did(name, by_hand):
    saved, expected = FORMAT_1["models"][name].values()
    X = pd.DataFrame(FORMAT_1["rows"])
    X = X[["age", "income"]].set_axis(["x0", "x1"], axis=1) if name == "array" else X
    old = from_json(json.dumps(saved))
    for model in old, from_json(old.to_json(training_rows=True)):
        found = model.predict_proba(X)[:, 1] if model.link_ == "logit" else model.predict(X)
        np.testing.assert_allclose(found, expected, rtol=1e-12)
        assert len(model.summary().terms) == len(saved["terms"])
        assert "rows" not in str(model.summary())
        assert "low" not in model.effect_curves(X.columns[0])
    complete = X.notna().all(axis=1)
    np.testing.assert_allclose(by_hand(old.equation(14), X[complete]), found[complete])


def test_every_released_model_json_becomes_one_envelope():
    saved, further = FORMAT_1["models"]["regressor"]["saved"], {"table": {}, "threshold": 0.4}
    envelope = upgraded(further | {"estimator": saved})
    assert envelope == upgraded(saved) | further == upgraded(envelope)
    for form in envelope, further | {"estimator": saved}:
        model = from_json(json.dumps(form))
        assert (model.rare_share, model.clip) == (0.05, False)
        assert model.coef_.tolist() == saved["coef_"]


def test_the_models_in_format_2_have_every_piece_of_that_release():
    terms = [term for model in FORMAT_2["models"].values() for term in model["saved"]["terms"]]
    assert {piece["type"] for term in terms for piece in term["pieces"]} == {
        *("Power", "Root", "RelativeLog", "Hinge", "Ramp", "Step", "StepSign", "Code", "Blank"),
        *("Level", "NotLevel", "Levels", "LevelSign", "Lookup"),
    }


@pytest.mark.parametrize("name", FORMAT_2["models"])
def test_a_model_in_format_2_predicts_and_explains_as_it_did(name):
    then = FORMAT_2["models"][name]
    untouched = copy.deepcopy(then["saved"])
    equation = load_equation(then["saved"])
    assert then["saved"] == untouched
    assert [term.name for term in equation.terms] == then["terms"]
    for saved in then["saved"], todays(name):
        model = from_json(json.dumps(saved))
        np.testing.assert_allclose(predictions(model, ROWS), then["predictions"], 1e-12, 1e-14)
        np.testing.assert_allclose(model.effect_curves("age")["low"][::20], then["band"], 1e-10)
        assert len(model.fold_models_) == len(then["saved"]["folds"]["models"])
        assert "stored by an earlier release" in str(model.summary())
        with pytest.raises(ValueError, match="fit it again"):
            model.predict_interval(ROWS)
        for horizon, risks in zip(FORMAT_2["horizons"], then["risks"], strict=False):
            np.testing.assert_allclose(model.predict_risk(ROWS, horizon), risks, rtol=1e-12)


def piece(saved, tag):
    return next(p for term in saved["terms"] for p in term["pieces"] if p["type"] == tag)


def column(saved, name):
    return next(each for each in saved["columns"] if each["name"] == name)


@pytest.mark.parametrize(
    ("name", "edit", "message"),
    [
        ("bends", lambda s: s.update(version=99), "version 99"),
        ("bends", lambda s: s.update(format=1), "not a saved"),
        ("bends", lambda s: s.update(estimator="Forest"), "no estimator 'Forest'"),
        ("bends", lambda s: s.update(estimator="SRLPlusSurvival"), "has no identity link"),
        ("bends", lambda s: s["parameters"].update(depth=3), "depth"),
        ("bends", lambda s: s.pop("coef_"), "coef_: field required"),
        ("bends", lambda s: s["coef_"].pop(), "coefficients do not match"),
        ("bends", lambda s: s["terms"].pop(), "one a term"),
        ("bends", lambda s: s["coef_"].__setitem__(0, "1.5"), "coef_.*valid number"),
        ("bends", lambda s: s["coef_"].__setitem__(0, float("nan")), "coef_.*finite"),
        ("bends", lambda s: s.update(intercept_=[1.0, 2.0]), "intercept does not fit"),
        ("bends", lambda s: s.update(link_="logit"), "needs 2 different classes"),
        ("bends", lambda s: s.update(link_="probit"), "no link 'probit'"),
        ("bends", lambda s: s.update(bounds=[2, 1]), "bounds are no range"),
        ("bends", lambda s: piece(s, "Step").update(source="height"), "unknown column 'height'"),
        ("bends", lambda s: piece(s, "Step").update(source="site"), "does not agree"),
        ("bends", lambda s: piece(s, "Step").update(label="=>"), "label: input should be"),
        ("bends", lambda s: piece(s, "Step").update(type="Spline"), "no piece of type 'Spline'"),
        ("bends", lambda s: piece(s, "Ramp").update(low=99), "runs backwards"),
        ("bends", lambda s: piece(s, "Ramp").update(sd=0), "has no value"),
        ("bends", lambda s: piece(s, "Lookup")["entries"].pop(), "entry for each level"),
        ("bends", lambda s: column(s, "town")["levels"].reverse(), "does not agree"),
        ("bends", lambda s: column(s, "town").update(typical=99), "'town' disagree"),
        ("bends", lambda s: column(s, "age").update(typical=999), "'age' disagree"),
        ("bends", lambda s: s["columns"].remove(column(s, "area")), "unknown column 'area'"),
        ("curves", lambda s: piece(s, "RelativeLog").update(typical=-1), "has no value"),
        ("curves", lambda s: column(s, "age").update(has_blanks=False), "does not agree"),
        ("levels", lambda s: piece(s, "Levels")["levels"].__setitem__(0, "z"), "does not agree"),
        ("binary", lambda s: s.update(classes_=["no", "no"]), "different classes"),
        ("classes", lambda s: s["coef_"][1].pop(), "coefficients do not match"),
        ("survival", lambda s: s.pop("baseline_"), "baseline_"),
        ("survival", lambda s: s["baseline_"]["data"]["time"].reverse(), "must rise"),
    ],
)
def test_an_edited_model_is_refused_with_the_cause(name, edit, message):
    saved = todays(f"SRLPlus {name}")
    edit(saved)
    with pytest.raises(ValueError, match=message):
        from_json(json.dumps(saved))


def places(part):
    """Each container in some JSON with each of its keys; of a long list, the first two."""
    keys = list(part) if isinstance(part, dict) else range(min(len(part), 2))
    for key in keys:
        yield part, key
        if isinstance(part[key], dict | list):
            yield from places(part[key])


@pytest.mark.parametrize("version", [1, 2, 3])
def test_any_damage_is_refused_or_leaves_a_working_model(version):
    rng = np.random.default_rng(version)
    rows = pd.DataFrame(FORMAT_1["rows"]) if version == 1 else ROWS
    models = {
        1: [FORMAT_1["models"][name]["saved"] for name in ("knn", "plus_classifier")],
        2: [FORMAT_2["models"][name]["saved"] for name in ("SRLPlus survival", "pooled")],
        3: [todays("SRLPlus bends"), todays("SparsityRanked classes")],
    }[version]
    odd = [None, "x", -1, 0, 1e308, float("inf"), True, [], {}, [[1]], {"type": "Power"}]
    refused = 0
    for _ in range(150):
        saved = json.loads(json.dumps(models[rng.integers(2)]))
        found = list(places(saved))
        container, key = found[rng.integers(len(found))]
        if rng.random() < 0.3:
            del container[key]
        else:
            container[key] = odd[rng.integers(len(odd))]
        try:
            model = from_json(json.dumps(saved))
        except ValueError as error:
            assert "saved" in str(error)
            refused += 1
            continue
        with np.errstate(over="ignore"):
            assert not np.isnan(predictions(model, rows)).any()
            assert model.equation() and str(model.summary())
    assert refused > 75


def test_text_that_is_not_json_is_refused():
    with pytest.raises(ValueError, match="not JSON"):
        from_json(json.dumps(todays("pooled"))[:-9])
