import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

from bakeoff.engine.steps import score as scoring
from bakeoff.outcomes import OUTCOMES, Regression


def scored(frame, task, **options):
    rows = frame.assign(part="test", row=range(len(frame)))
    return scoring.test_scores(OUTCOMES[task](frame["y"].to_numpy(float)), rows, **options)


def binary(y, probability):
    probability = np.asarray(probability, dtype=float)
    return pd.DataFrame(
        {
            "y": y,
            "score": probability,
            "probability": probability,
            "label": 1.0 * (probability > 0.5),
        }
    )


@pytest.mark.parametrize("seed", range(5))
def test_binary_metrics_agree_with_scikit_learn_when_scores_tie(seed):
    rng = np.random.default_rng(seed)
    p = rng.uniform(0.1, 0.9, 80).round(1)
    y, label = rng.binomial(1, p), p > 0.5
    assert scored(binary(y, p), "binary") == pytest.approx(
        {
            "test_auc": sk.roc_auc_score(y, p),
            "test_precision": sk.precision_score(y, label),
            "test_recall": sk.recall_score(y, label),
            "test_f1": sk.f1_score(y, label),
            "test_balanced_accuracy": sk.balanced_accuracy_score(y, label),
            "test_mcc": sk.matthews_corrcoef(y, label),
            "test_average_precision": sk.average_precision_score(y, p),
            "test_log_loss": sk.log_loss(y, p),
            "test_brier": sk.brier_score_loss(y, p),
            "test_accuracy": sk.accuracy_score(y, label),
            "majority_accuracy": np.bincount(y).max() / 80,
        }
    )


def test_regression_metrics_agree_with_scikit_learn():
    y, score = np.random.default_rng(0).normal(size=(2, 30))
    assert scored(pd.DataFrame({"y": y, "score": score}), "regression") == pytest.approx(
        {
            "test_r2": sk.r2_score(y, score),
            "test_rmse": sk.root_mean_squared_error(y, score),
            "test_mae": sk.mean_absolute_error(y, score),
        }
    )


def test_auc_from_labels_is_balanced_accuracy():
    frame = binary([0, 0, 0, 1, 1], [0.1, 0.2, 0.6, 0.7, 0.9])
    scores = scored(frame, "binary", by_labels=True)
    assert scores["test_auc"] == pytest.approx(5 / 6) == scores["test_balanced_accuracy"]


def test_undefined_scores_are_nan():
    one_class = scored(binary([0, 0], [0.2, 0.7]), "binary")
    assert np.isnan(
        [one_class.get(f"test_{name}", np.nan) for name in ("auc", "recall", "mcc")]
    ).all()
    assert one_class["test_accuracy"] == 0.5
    assert np.isnan(Regression(np.full(3, 0.1)).headline_score({"score": np.zeros(3)}))
    for task in ("binary", "regression"):
        assert scored(binary([], []), task) == {}


def test_the_accuracy_paradox():
    counts = [9700, 150, 50, 100]
    y = np.repeat([0, 0, 1, 1], counts)
    useful = scored(binary(y, np.repeat([0, 1, 0, 1], counts)), "binary")
    never = scored(binary(y, np.zeros(10_000)), "binary")
    assert useful["test_accuracy"] == 0.98
    assert never["test_accuracy"] == never["majority_accuracy"] == 0.985
    names = ["test_recall", "test_f1", "test_balanced_accuracy", "test_mcc"]
    assert [useful[name] for name in names] == pytest.approx([0.667, 0.5, 0.826, 0.507], abs=5e-4)
    assert [never[name] for name in names] == [0, 0, 0.5, 0]
    assert useful["test_precision"] == 0.4
    assert np.isnan(never["test_precision"])


def test_r2_can_rest_on_the_variance_of_all_rows():
    part = pd.DataFrame({"y": [0.0, 0.1], "score": [1.0, 1.1]})
    whole = Regression(np.array([-10.0, 10.0]))
    assert Regression(part["y"].to_numpy()).headline_score(part, whole) == pytest.approx(0.99)
