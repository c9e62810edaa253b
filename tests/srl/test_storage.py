import gzip
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import KFold

from bakeoff.srl import SparsityRankedClassifier, SparsityRankedRegressor, from_json, storage

# Models that the first release fitted to simulated data, new rows, and its predictions for them.
FIXTURE = Path(__file__).parent / "fixtures" / "format-1-models.json.gz"
FORMAT_1 = json.loads(gzip.decompress(FIXTURE.read_bytes()))


@pytest.mark.filterwarnings("ignore:The effect of")
def test_a_loaded_model_predicts_and_explains_as_before(mixed):
    X, y = mixed
    model = SparsityRankedClassifier().fit(X, np.where(y > 13, "yes", "no"))
    loaded = from_json(model.to_json())
    assert (loaded.predict_proba(X) == model.predict_proba(X)).all()
    assert (loaded.predict(X) == model.predict(X)).all()
    assert str(loaded.summary()) == str(model.summary())
    assert loaded.equation() == model.equation()
    assert loaded.to_json() == model.to_json()
    pd.testing.assert_frame_equal(loaded.effect_curves("age"), model.effect_curves("age"))


def test_nothing_is_saved_per_row(mixed):
    X, y = mixed
    saved = SparsityRankedRegressor(cv=list(KFold(60).split(X)), n_lambdas=20).fit(X, y).to_json()

    def longest(part):
        parts = part.values() if isinstance(part, dict) else part if isinstance(part, list) else []
        return max([len(parts), *map(longest, parts)])

    assert longest(json.loads(saved)) < 50


def test_training_rows_are_saved_only_on_request(mixed):
    X, y = mixed
    model = SparsityRankedRegressor(impute="knn").fit(X, y)
    with pytest.raises(ValueError, match="training_rows=True"):
        model.to_json()
    assert (from_json(model.to_json(training_rows=True)).predict(X) == model.predict(X)).all()


@pytest.mark.parametrize(
    ("change", "message"),
    [({"version": 99}, "version 99"), ({"format": 1}, "not a saved"), ({"terms": [{}]}, "damaged")],
)
def test_other_json_is_refused(mixed, change, message):
    saved = json.loads(SparsityRankedRegressor().fit(*mixed).to_json())
    with pytest.raises(ValueError, match=message):
        from_json(json.dumps(saved | change))


@pytest.mark.filterwarnings("ignore:The effect of")
@pytest.mark.parametrize("name", FORMAT_1["models"])
def test_a_model_in_format_1_predicts_as_it_did(name, by_hand):
    saved, expected = FORMAT_1["models"][name].values()
    X = pd.DataFrame(FORMAT_1["rows"])
    X = X[["age", "income"]].set_axis(["x0", "x1"], axis=1) if name == "array" else X
    old = from_json(json.dumps(saved))
    for model in old, from_json(old.to_json(training_rows=True)):
        predictions = model.predict_proba(X)[:, 1] if model.link_ == "logit" else model.predict(X)
        np.testing.assert_allclose(predictions, expected, rtol=1e-13)
        assert len(model.summary().terms) == len(saved["terms"])
        assert "rows" not in str(model.summary())
        assert "low" not in model.effect_curves(X.columns[0])
    complete = X.notna().all(axis=1)
    np.testing.assert_allclose(by_hand(old.equation(14), X[complete]), predictions[complete])


def test_every_released_model_json_becomes_one_envelope():
    saved, further = FORMAT_1["models"]["regressor"]["saved"], {"table": {}, "threshold": 0.4}
    envelope = storage.upgraded(further | {"estimator": saved})
    assert envelope == storage.upgraded(saved) | further == storage.upgraded(envelope)
    for form in envelope, further | {"estimator": saved}:
        model = from_json(json.dumps(form))
        assert (model.rare_share, model.clip) == (0.05, False)
        assert model.coef_.tolist() == saved["coef_"]


def test_nothing_personal_is_saved_or_printed():
    rng = np.random.default_rng(0)
    salary = np.append(rng.integers(30_001, 99_999, 120), 187_654)
    X = pd.DataFrame(
        {
            "salary": salary,
            "referrer": ["loner", *rng.choice(["clinic", "self"], 120)],
            "unused": rng.choice(["secret1", "secret2"], 121),
        }
    )
    model = SparsityRankedRegressor(select="1se").fit(
        X, (salary / 3e4) ** 2 + 3 * (X["referrer"] == "self") + rng.normal(0, 0.3, 121)
    )
    text = model.to_json() + model.equation()
    assert "self" in text and "loner" not in text and "secret" not in text
    assert not set(map(float, re.findall(r"\d+\.?\d*", text))) & set(salary)
    assert (from_json(model.to_json()).predict(X) == model.predict(X)).all()
