import json
import re
import subprocess
import sys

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
    saved = SparsityRankedRegressor(cv=list(KFold(60).split(X)), n_lambdas=20).fit(X, y).to_json()

    def longest(part):
        parts = part.values() if isinstance(part, dict) else part if isinstance(part, list) else []
        return max([len(parts), *map(longest, parts)])

    assert longest(json.loads(saved)) < 100


def test_training_rows_are_saved_only_on_request(mixed):
    X, y = mixed
    model = SparsityRankedRegressor(impute="knn").fit(X, y)
    with pytest.raises(ValueError, match="training_rows=True"):
        model.to_json()
    assert (from_json(model.to_json(training_rows=True)).predict(X) == model.predict(X)).all()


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


def test_a_saved_equation_needs_neither_scikit_learn_nor_numba(mixed, tmp_path):
    X, y = mixed
    model = SparsityRankedRegressor().fit(X, y)
    (tmp_path / "model.json").write_text(model.to_json())
    X.to_csv(tmp_path / "rows.csv")
    code = """
import json, sys, pandas
sys.modules.update(sklearn=None, numba=None, scipy=None, matplotlib=None)
from bakeoff.srl.explain import effects, printing, reasons
from bakeoff.srl.storage import load_equation
equation = load_equation(json.load(open("model.json")))
print(equation.predict(pandas.read_csv("rows.csv")).sum())
"""
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path)
    assert float(printed) == pytest.approx(model.predict(X).sum())
