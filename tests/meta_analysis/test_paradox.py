import pandas as pd

from bakeoff.meta_analysis.sections.paradox import accuracy_misleads


def test_it_lists_only_the_datasets_where_accuracy_misleads():
    fits = [
        ("fraud", "useful", 0.83, 0.98, 0.985),
        ("fraud", "never", 0.5, 0.985, 0.985),
        ("agreed", "a", 0.9, 0.8, 0.6),
        ("agreed", "b", 0.8, 0.7, 0.6),
        ("tied", "a", 0.9, 0.8, 0.6),
        ("tied", "b", 0.8, 0.8, 0.6),
        ("noise", "a", 0.52, 0.6, 0.6),
        ("swapped", "a", 0.9, 0.7, 0.6),
        ("swapped", "b", 0.8, 0.8, 0.6),
    ]
    scores = pd.DataFrame(
        fits, columns=["dataset", "model", "test_auc", "test_accuracy", "majority_accuracy"]
    )
    found = accuracy_misleads(scores.assign(task="binary", status="ok"))
    assert found[
        ["dataset", "by_auc", "by_accuracy", "hides_useful_model"]
    ].to_numpy().tolist() == [
        ["fraud", "useful", "never", True],
        ["swapped", "a", "b", False],
    ]
