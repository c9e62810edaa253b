import json

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import KFold

from bakeoff.srl import SparsityRankedClassifier, SparsityRankedRegressor, from_json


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
    saved = SparsityRankedRegressor(cv=list(KFold().split(X)), n_lambdas=20).fit(X, y).to_json()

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
