import doctest
import importlib

import numpy as np
import pytest
from sklearn.datasets import load_diabetes

from bakeoff import srl
from bakeoff.engine.resources import PACKAGE

WITH_EXAMPLES = [
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(PACKAGE.rglob("*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
    and path.parent.name not in ("api", "comparison")  # test_manual.py has their comparison
]


@pytest.fixture(scope="module")
def estimator_examples():
    """What the examples in bakeoff.srl go on from, as the estimators' own examples define it."""
    X, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    outcome = np.column_stack([y < 300, y.clip(upper=300)])
    return {name: getattr(srl, name) for name in srl.__all__} | {
        "X": X,
        "y": y,
        "outcome": outcome,
        "model": srl.SparsityRankedRegressor(max_terms=3).fit(X, y),
        "classifier": srl.SparsityRankedClassifier(max_terms=3).fit(X, y > 140),
        "survival": srl.SparsityRankedSurvival(max_terms=3).fit(X, outcome),
    }


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_the_examples_in_docstrings_give_what_they_show(module, tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    names = request.getfixturevalue("estimator_examples") if "bakeoff.srl" in module else {}
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    result = doctest.testmod(importlib.import_module(module), extraglobs=names, optionflags=flags)
    assert result.failed == 0
