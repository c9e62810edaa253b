import pandas as pd
import pytest

from bakeoff.meta_analysis.sections.sensitivity import views
from bakeoff.meta_analysis.statistics.views import families

SCORES = pd.DataFrame({"dataset": list("abcd"), "test_r2": [0.2, 0.4, -1, 0.8]})
ORIGIN = {"a": "real", "b": "real", "c": "simulated", "d": "unknown"}


def counted(findings):
    """The model's scores in each view that has any."""
    found = {}
    for name, view in views(findings).items():
        for scores in view.scores(findings.scores).values():
            found[name] = scores.means(scores.fair)["m"].dropna().tolist()
    return found


def test_families_are_closed_under_chains():
    pairs = [("c", "d", True), ("a", "b", True), ("b", "d", True), ("a", "z", False)]
    found = families(pd.DataFrame(pairs, columns=["first", "second", "duplicate"]))
    assert found == dict.fromkeys("abcd", "a")


def test_each_view_counts_the_right_datasets(analyse):
    known = {
        "origin": ORIGIN,
        "duplicates": pd.DataFrame({"first": ["a"], "second": ["b"], "duplicate": True}),
        "intervals": pd.DataFrame({"dataset": list("abcd"), "test_rows": [99, 99, 31, 30]}),
    }
    scores = SCORES.assign(task="regression", model="m")
    found = counted(analyse(scores, known, subsets={"held": ["b", "d"], "absent": ["z"]}))
    assert found == {
        "All datasets": [0.2, 0.4, 0, 0.8],
        "Duplicates counted once": pytest.approx([0.3, 0, 0.8]),
        "Real datasets, duplicates once": pytest.approx([0.3]),
        "Simulated datasets, duplicates once": [0],
        "Subset: held, duplicates once": [0.4, 0.8],
        "Datasets with over 30 test rows, duplicates once": pytest.approx([0.3, 0]),
        "R² not floored": pytest.approx([0.3, -1, 0.8]),
    }
    assert next(iter(found)) == "Duplicates counted once"


def test_development_data_has_a_view_of_its_own(analyse):
    scores = SCORES.assign(task="regression", model="m")
    found = counted(analyse(scores, {"origin": ORIGIN}, development={"m": ["c", "d"]}))
    assert list(found.items()) == [
        ("Unseen datasets", [0.2, 0.4]),
        ("Development datasets", [0, 0.8]),
        ("All datasets", [0.2, 0.4, 0, 0.8]),
        ("Real unseen datasets", [0.2, 0.4]),
        ("Simulated unseen datasets", []),
        ("R² not floored", [0.2, 0.4]),
    ]
