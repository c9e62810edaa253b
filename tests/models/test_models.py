from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import xgboost

from bakeoff.analysis.scoring import test_scores as metrics_of
from bakeoff.data.dataset import Dataset
from bakeoff.data.splits import make_split
from bakeoff.models import KINDS, configured
from bakeoff.models.contract import Training
from bakeoff.models.kinds import xgb
from bakeoff.outcomes import Binary, Regression
from bakeoff.study.fitting import fit_repeats
from bakeoff.study.loading import load_config
from bakeoff.study.planning import make_plan

QUICK = {
    "rf": {"trees": 30},
    "xgb": {"grid": {"rounds": [10, 30], "depth": [2], "subsample": [0.75]}},
    "xgb_tuned": {"grid": {"depth": [2], "eta": [0.2]}},
    "svm_rbf": {"max_tuning_rows": 100, "grid": {"C": [1, 4], "gamma": [0.25]}},
    "nn": {"grid": {"size": [2], "decay": [0.1, 1]}},
    "ebm": {"outer_bags": 1, "out_of_fold": False},
    "custom": {
        "regressor": "sklearn.linear_model.Ridge",
        "classifier": "sklearn.linear_model.RidgeClassifier",
        "grid": {"alpha": [0.1, 1000]},
        "scale": True,
    },
}


def simulated(task):
    random = np.random.default_rng(1)
    x, level = random.normal(size=160), random.choice(list("abcd"), 160, p=[0.5, 0.36, 0.07, 0.07])
    y = 3 * x + 2 * (level == "b") + random.normal(size=160)
    other = np.where(random.random(160) < 0.1, np.nan, random.normal(size=160))
    table = pd.DataFrame({"x": 1000 * x, "level": pd.Categorical(level), "other": other})
    return Dataset(table, Binary((y > 1) * 1.0) if task == "binary" else Regression(5000 + 100 * y))


def planned(kind, settings=QUICK):
    keys = {"source": "bundled", "datasets": ["wine"], "models": [kind], "splits": {"folds": 3}}
    [fit] = make_plan(load_config([], keys | {"settings": settings})).fits
    return fit


@pytest.mark.parametrize("task", ["regression", "binary"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_model_finds_the_signal_and_test_rows_do_not_shape_it(kind, task):
    fit, dataset = planned(kind), simulated(task)
    split = make_split(dataset, "a", 0, fit.split.design)
    test_rows = split["row"][split["test"] == 1].to_numpy()
    changed_rows = test_rows[5:]
    table, outcome = dataset.predictors.copy(), dataset.outcome.values.copy()
    table.loc[changed_rows, ["x", "level", "other"]] = [1e7, "c", -50.0]
    outcome[test_rows] = 1 - outcome[test_rows]

    [before] = fit_repeats(fit, dataset, split)
    [after] = fit_repeats(
        fit, replace(dataset, predictors=table, outcome=type(dataset.outcome)(outcome)), split
    )

    def kept(result):
        predictions = result.tables["predictions"]
        return predictions[~predictions["row"].isin(changed_rows)].drop(columns="y")

    pd.testing.assert_frame_equal(kept(before), kept(after), check_exact=True)
    pd.testing.assert_frame_equal(before.tables["tuning"], after.tables["tuning"])
    assert (before.summary["chosen"], before.model) == (after.summary["chosen"], after.model)
    metrics = metrics_of(type(dataset.outcome), before.tables["predictions"])
    if kind == "baseline":
        assert metrics["test_auc"] == 0.5 if task == "binary" else metrics["test_r2"] <= 0
    else:
        assert metrics["test_auc"] > 0.85 if task == "binary" else metrics["test_r2"] > 0.6


def test_the_svm_ranks_by_decision_values_and_gives_probabilities():
    fit, dataset = planned("svm"), simulated("binary")
    [result] = fit_repeats(fit, dataset, make_split(dataset, "a", 0, fit.split.design))
    test = result.tables["predictions"].query("part == 'test'").sort_values("score")
    assert test["score"].is_unique and test["probability"].is_monotonic_increasing
    assert list(test["label"]) == list(test["score"] > 0)
    assert metrics_of(Binary, test)["test_log_loss"] < 0.45


def test_a_model_that_raises_is_recorded_as_failed_with_its_reason():
    fit, dataset = planned("rf"), simulated("binary")
    constant = replace(dataset, predictors=dataset.predictors[["x"]] * 0)
    [result] = fit_repeats(fit, constant, make_split(dataset, "a", 0, fit.split.design))
    assert result.summary["status"] == "failed" and not result.tables
    assert "no predictor varies" in result.summary["reason"]


def test_xgboost_tries_108_settings_with_36_boosters_and_predicts_as_its_own_trainer(monkeypatch):
    random, built, build = np.random.default_rng(0), [], xgb.new_booster
    monkeypatch.setattr(xgb, "new_booster", lambda *given: built.append(1) or build(*given))
    table = pd.DataFrame(random.normal(size=(60, 4)), columns=list("abcd"))
    y = (table["a"] * table["b"]).to_numpy()
    training = Training(table, Regression(y), [(np.arange(40), np.arange(40, 60))], seed=3)

    fitted = configured("xgb", load_config().settings).fit(training)

    assert (len(fitted.tuning), len(built)) == (108, 36 + 1)
    chosen = dict(fitted.chosen)
    rounds, depth = chosen.pop("rounds"), chosen.pop("depth")
    parameters = chosen | {"max_depth": depth, "tree_method": "exact", "base_score": 0.5, "seed": 3}
    plain = xgboost.train(parameters | {"nthread": 1}, xgboost.DMatrix(table.to_numpy(), y), rounds)
    assert fitted.predict(table)["score"] == pytest.approx(plain.inplace_predict(table.to_numpy()))


def test_an_outcome_that_a_model_does_not_take_is_not_a_failure():
    fit = planned("custom", {"custom": {"regressor": "sklearn.linear_model.Ridge"}})
    dataset = simulated("binary")
    [result] = fit_repeats(fit, dataset, make_split(dataset, "a", 0, fit.split.design))
    assert result.summary["status"] == "not applicable"
