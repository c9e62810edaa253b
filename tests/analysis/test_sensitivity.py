import pandas as pd
import pytest

from bakeoff.analysis.sensitivity import families, views


def test_families_are_closed_under_chains():
    pairs = [("c", "d", True), ("a", "b", True), ("b", "d", True), ("a", "z", False)]
    found = families(pd.DataFrame(pairs, columns=["first", "second", "duplicate"]))
    assert found == dict.fromkeys("abcd", "a")


def test_each_view_counts_the_right_datasets():
    scores = pd.DataFrame({"dataset": list("abcd"), "test_r2": [0.2, 0.4, -1, 0.8]}).assign(
        task="regression", model="m", status="ok"
    )
    origin = {"a": "real", "b": "real", "c": "simulated", "d": "unknown"}
    found = views(scores, {"a": "a", "b": "a"}, origin, {"held": ["b", "d"], "absent": ["z"]})
    assert {name: means["regression"]["m"].tolist() for name, means in found.items()} == {
        "All datasets": [0.2, 0.4, 0, 0.8],
        "Duplicates counted once": pytest.approx([0.3, 0, 0.8]),
        "Real datasets, duplicates once": pytest.approx([0.3]),
        "Simulated datasets, duplicates once": [0],
        "Subset: held, duplicates once": [0.4, 0.8],
        "R² not floored": [0.2, 0.4, -1, 0.8],
    }
