import pandas as pd
import pytest

from bakeoff.meta_analysis.statistics.sensitivity import Counting, families


def test_families_are_closed_under_chains():
    pairs = [("c", "d", True), ("a", "b", True), ("b", "d", True), ("a", "z", False)]
    found = families(pd.DataFrame(pairs, columns=["first", "second", "duplicate"]))
    assert found == dict.fromkeys("abcd", "a")


def test_each_view_counts_the_right_datasets():
    scores = pd.DataFrame({"dataset": list("abcd"), "test_r2": [0.2, 0.4, -1, 0.8]}).assign(
        task="regression", model="m", status="ok"
    )
    origin = {"a": "real", "b": "real", "c": "simulated", "d": "unknown"}
    subsets = {"held": ["b", "d"], "absent": ["z"]}
    found = Counting({"a": "a", "b": "a"}, (), ["d"], origin, subsets).views(scores)
    assert {name: means["regression"]["m"].tolist() for name, means in found.items()} == {
        "All datasets": [0.2, 0.4, 0, 0.8],
        "Duplicates counted once": pytest.approx([0.3, 0, 0.8]),
        "Real datasets, duplicates once": pytest.approx([0.3]),
        "Simulated datasets, duplicates once": [0],
        "Subset: held, duplicates once": [0.4, 0.8],
        "Datasets with over 30 test rows, duplicates once": pytest.approx([0.3, 0]),
        "R² not floored": pytest.approx([0.3, -1, 0.8]),
    }
    assert next(iter(found)) == "Duplicates counted once"

    found = Counting(seen=["c", "d"], origin=origin).views(scores)
    assert [(name, means["regression"]["m"].tolist()) for name, means in found.items()] == [
        ("Unseen datasets", [0.2, 0.4]),
        ("Development datasets", [0, 0.8]),
        ("All datasets", [0.2, 0.4, 0, 0.8]),
        ("Real unseen datasets", [0.2, 0.4]),
        ("R² not floored", [0.2, 0.4]),
    ]
