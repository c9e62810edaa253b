from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xgboost

from bakeoff.datasets.splits import make_split
from bakeoff.engine.config.loading import load_config
from bakeoff.engine.plan.planning import make_plan
from bakeoff.engine.steps.fitting import fit_repeats
from bakeoff.engine.steps.score import test_scores as metrics_of
from bakeoff.models import KINDS, configured, kind_of
from bakeoff.models.contract import Training
from bakeoff.models.kinds import xgb
from bakeoff.models.scripts import InR, r_has
from bakeoff.outcomes import Regression

QUICK = {
    "rf": {"trees": 30, "grid": {"mtry": ["half"], "min_leaf": [1, 5]}},
    "xgb": {"grid": {"rounds": [10, 30], "depth": [2], "subsample": [0.75]}},
    "xgb_tuned": {"grid": {"depth": [2], "eta": [0.2]}},
    "svm_rbf": {"max_tuning_rows": 100, "grid": {"C": [1, 4], "gamma": [0.25]}},
    "nn": {"grid": {"size": [2], "decay": [0.1, 1]}},
    "ebm": {"outer_bags": 1, "out_of_fold": False},
    "catboost": {"max_rounds": 60, "grid": {"depth": [2, 3], "learning_rate": [0.3]}},
    "figs": {"grid": {"max_rules": [2, 6]}},
    "aplr": {"max_rounds": 50},
    "script": {"script": str(Path(__file__).parents[1] / "fixtures" / "smoother.py")},
    "custom": {
        "regressor": "sklearn.linear_model.Ridge",
        "classifier": "sklearn.linear_model.RidgeClassifier",
        "grid": {"alpha": [0.1, 1000]},
        "scale": True,
    },
}


def planned(kind, settings=QUICK):
    if issubclass(kind_of(kind), InR) and not r_has(kind_of(kind).PACKAGE):
        pytest.skip("it needs R with the packages in envs/r.yaml")
    keys = {"source": "bundled", "datasets": ["wine"], "models": [kind], "splits": {"folds": 3}}
    [fit] = make_plan(load_config([], keys | {"settings": settings})).fits
    return fit


CASES = [
    (
        kind,
        outcome.task,
        outcome.task not in ("regression", "binary") and kind_of(kind).TAKES_WEIGHTS,
    )
    for kind in KINDS
    for outcome in kind_of(kind).OUTCOMES
]
GOOD = {"test_r2": 0.6, "test_auc": 0.85, "test_d2": 0.3, "test_c": 0.8}


@pytest.mark.parametrize(("kind", "task", "weighted"), CASES)
def test_a_model_finds_the_signal_and_test_rows_do_not_shape_it(simulate, kind, task, weighted):
    fit, dataset = planned(kind), simulate(task, weighted)
    split = make_split(dataset, "a", 0, fit.split.design)
    test_rows = split["row"][split["test"] == 1].to_numpy()
    changed_rows = test_rows[5:]
    table, outcome = dataset.predictors.copy(), dataset.outcome.values.copy()
    table.loc[changed_rows, ["x", "level", "other"]] = [1e7, "c", -50.0]
    outcome[test_rows] = outcome[test_rows][::-1]

    [before] = fit_repeats(fit, dataset, split)
    [after] = fit_repeats(
        fit,
        replace(dataset, predictors=table, outcome=replace(dataset.outcome, values=outcome)),
        split,
    )

    def kept(result):
        predictions = result.tables["predictions"]
        return predictions[~predictions["row"].isin(changed_rows)].drop(columns="y")

    pd.testing.assert_frame_equal(kept(before), kept(after), check_exact=True)
    pd.testing.assert_frame_equal(before.tables["tuning"], after.tables["tuning"])
    assert (before.summary["chosen"], before.model) == (after.summary["chosen"], after.model)
    headline = dataset.outcome.headline
    score = metrics_of(dataset.outcome, before.tables["predictions"])[headline.name]
    if kind == "baseline":
        assert score <= headline.chance
    else:
        assert score > GOOD[headline.name]


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind_of(kind).TAKES_WEIGHTS])
def test_a_model_follows_the_rows_that_weigh_most(simulate, kind):
    dataset = simulate("regression")
    heavy = np.arange(160) % 2 == 0
    outcome = Regression(
        np.where(heavy, 1.0, -1.0) + dataset.outcome.values / 1e4, 1 + 99.0 * heavy
    )
    fit, dataset = planned(kind), replace(dataset, outcome=outcome)
    [result] = fit_repeats(fit, dataset, make_split(dataset, "a", 0, fit.split.design))
    assert result.tables["predictions"].query("part == 'test'")["score"].mean() > 0.9


def test_the_svm_ranks_by_decision_values_and_gives_probabilities(simulate):
    fit, dataset = planned("svm"), simulate("binary")
    [result] = fit_repeats(fit, dataset, make_split(dataset, "a", 0, fit.split.design))
    test = result.tables["predictions"].query("part == 'test'").sort_values("score")
    assert test["score"].is_unique and test["probability"].is_monotonic_increasing
    assert list(test["label"]) == list(test["score"] > 0)
    assert metrics_of(dataset.outcome, test)["test_log_loss"] < 0.45


def test_a_model_that_raises_is_recorded_as_failed_with_its_reason(simulate):
    fit, dataset = planned("rf"), simulate("binary")
    constant = replace(dataset, predictors=dataset.predictors[["x"]] * 0)
    [result] = fit_repeats(fit, constant, make_split(dataset, "a", 0, fit.split.design))
    assert result.summary["status"] == "failed" and not result.tables
    assert "no predictor varies" in result.summary["reason"]


def test_xgboost_tries_108_settings_with_36_boosters_and_predicts_as_its_own_trainer(monkeypatch):
    random, built, build = np.random.default_rng(0), [], xgb.BoosterTarget.booster
    monkeypatch.setattr(
        xgb.BoosterTarget, "booster", lambda *given: built.append(1) or build(*given)
    )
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


def test_an_outcome_that_a_model_does_not_take_is_not_a_failure(simulate):
    fit = planned("custom", {"custom": {"regressor": "sklearn.linear_model.Ridge"}})
    dataset = simulate("binary")
    [result] = fit_repeats(fit, dataset, make_split(dataset, "a", 0, fit.split.design))
    assert result.summary["status"] == "not applicable"
