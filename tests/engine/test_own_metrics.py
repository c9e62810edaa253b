import numpy as np
import pytest

from bakeoff.engine.config.own_metric import OwnMetric
from bakeoff.errors import Refused
from bakeoff.outcomes import OUTCOMES

STUDY = {"source": "bundled", "datasets": ["ccard", "wine"], "splits": {"folds": 3, "repeats": 2}}
SQUARED = "def error(y, predicted):\n    return {} * np.mean((y - predicted) ** 2)"


def metrics(name="MSE", **keys):
    return {"metrics": {name: {"function": "mine.error", "higher_is_better": False} | keys}}


def test_adding_or_editing_a_metric_scores_again_and_refits_nothing(module, planned, scored):
    plans = [planned(**STUDY)]
    for factor in (1, 2):
        module(SQUARED.format(factor))
        plans.append(planned(**STUDY, **metrics()))
        scores = scored(plans[-1])
        expected = factor * scores["test_brier"].fillna(scores["test_rmse"] ** 2)
        assert scores["test_mse"].tolist() == pytest.approx(expected.tolist())
    assert plans[0].fits == plans[1].fits == plans[2].fits
    assert plans[1].metrics != plans[2].metrics


def test_inherited_models_are_scored_from_their_predictions(module, planned, scored):
    module(SQUARED.format(1))
    first = scored(planned(**STUDY, **metrics(tasks=["binary"])))["test_mse"]
    assert first.isna().tolist() == [True, True, False, False]

    def extension(name):
        return planned(name=name, extends="results/trial", models=[])

    module(SQUARED.format(3))
    plan = extension("edited")
    assert not plan.fits and not plan.inheritance.unscored
    np.testing.assert_allclose(scored(plan)["test_mse"], 3 * first)

    (plan.inheritance.folder / "predictions.parquet").unlink()
    plan = extension("without_predictions")
    assert "lasso stay without test_mse" in plan.inheritance.unscored
    assert "test_mse" not in scored(plan)
    module(SQUARED.format(1))
    np.testing.assert_allclose(scored(extension("unchanged"))["test_mse"], first)


@pytest.mark.parametrize("task", OUTCOMES)
def test_a_function_gets_each_kind_of_outcome_as_the_guide_says(module, simulate, task):
    module(
        "def error(*given, sample_weight):\n    error.given = *given, sample_weight\n    return 1"
    )
    outcome = simulate(task, weighted=True).outcome
    response = np.full(outcome.no_responses().shape, 0.25)
    metric = OwnMetric(function="mine.error", higher_is_better=True).metric("a")
    assert metric.score(outcome, outcome.prediction(response)) == 1
    y, predicted, weights = __import__("mine").error.given
    np.testing.assert_equal(y["time"] if task == "survival" else y, outcome.values)
    np.testing.assert_equal(predicted, response * getattr(outcome, "exposure", 1))
    np.testing.assert_equal(weights, outcome.weights)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (metrics("RMSE"), "not taken"),
        (metrics("a.b"), "letters and digits"),
        (metrics(function="mine.absent"), "cannot be imported"),
        (metrics(), "metrics.MSE: mine.error gave no number for a continuous outcome"),
    ],
)
def test_a_bad_metric_is_refused(module, planned, scored, keys, message):
    module("def error(y, predicted):\n    return y - predicted")
    with pytest.raises(Refused, match=message):
        scored(planned(**STUDY | {"datasets": ["ccard"]}, **keys))
