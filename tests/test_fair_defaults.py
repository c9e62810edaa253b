"""`compare`'s own models, splits and verdict on simulated tables, fitted in this process."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bakeoff.comparison.cross_validation import PartScores
from bakeoff.comparison.judging import Parts
from bakeoff.comparison.study import TABLE, study_for
from bakeoff.datasets.dataset import Dataset
from bakeoff.datasets.splits import make_split
from bakeoff.engine.config.loading import config_of
from bakeoff.engine.plan.planning import make_plan
from bakeoff.engine.steps.fitting import fit_repeats
from bakeoff.engine.steps.score import test_scores as scores_of
from bakeoff.models.contract import Shape
from bakeoff.reading.user_file import UserFile

FIXTURES = Path(__file__).parent / "fixtures"


def compared(path, target, models, repeats=1, **options):
    file = UserFile(path=FIXTURES / path, target=target, **options)
    dataset = Dataset.of_file(file)
    own = {"models": [*models, "baseline"], "splits": {"repeats": repeats}}
    own["settings"] = {"xgb": {"grid": {"rounds": [30], "depth": [2]}}}
    config = config_of([study_for(file, dataset, Shape()), own])
    outcome, split = dataset.outcome, make_split(dataset, TABLE, config.seed, config.splits)
    one_scale = config.scoring.r2_variance == "all_rows"
    lines = pd.DataFrame(
        {"model": fit.model, "transparent": fit.transparent}
        | repeat.summary
        | scores_of(outcome, repeat.tables["predictions"], one_scale)
        for fit in make_plan(config).fits
        for repeat in fit_repeats(fit, dataset, split)
    )
    scores = PartScores.of(lines, outcome.headline, "baseline", Parts.of(split, dataset.groups))
    return scores.models.mean(), scores.judged(0.02)


def test_the_forest_ranks_a_rare_outcome_as_boosting_does():
    auc, _ = compared("few_cells_rare_event.csv", "lapsed", ["lasso", "rf", "xgb_tuned"])
    assert auc["rf"] > auc["xgb_tuned"] - 0.03 > 0.6


def test_an_equation_sees_blanks_as_a_black_box_does():
    auc, found = compared("informative_blanks.csv", "default", ["lasso", "xgb_tuned"])
    assert auc["lasso"] > auc["xgb_tuned"] - 0.03 and found.answer != "black_box_better"


def test_a_heavy_tail_does_not_hide_that_the_models_predict():
    r2, found = compared("heavy_tail_small.csv", "claims", ["lasso", "svm_rbf"], repeats=3)
    assert found.beats_baseline and r2["lasso"] > 0.8


def test_an_equation_follows_a_trend_in_time():
    r2, found = compared("trend.csv", "sales", ["lasso", "svm_rbf"], time="day")
    assert r2["lasso"] > 0.9 and found.answer != "nothing_predicts"


@pytest.mark.parametrize("model", ["xgb_tuned", "xgb"])
def test_boosting_keeps_a_small_spread_about_a_large_value(tmp_path, model):
    random = np.random.default_rng(0)
    x = random.uniform(0, 50, 150).round(2)
    table = pd.DataFrame({"x": 1e9 + x, "y": 1e9 + x + random.normal(0, 3, 150).round(2)})
    table.to_csv(tmp_path / "large.csv", index=False)
    r2, _ = compared(tmp_path / "large.csv", "y", ["lasso", model], keep=["x"])
    assert r2[model] > 0.85
