"""A whole comparison for each outcome, and with weights, groups and time, to its right answers.

The rows are simulated, so each has a true value. The model is tried on 2,000 further ones.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn import metrics

import bakeoff
from bakeoff.comparison.model import StoredModel

from .running import (
    assert_equal,
    in_database,
    in_python,
    in_workbooks,
    needs_libreoffice,
    predicted,
)

HORIZON = 1.0
OPTIONS = {
    "number over time": {"time": "day"},
    "two classes with weights": {"weights": "weight", "positive": "ill"},
    "three classes in groups": {"group": "patient"},
    "count": {"exposure": "years"},
    "time to an event": {"event": "status=died", "horizon": HORIZON},
}


def simulated(case, rows, seed):
    """Give a table, the column of `predict` to look at, and that column's true values."""
    random = np.random.default_rng(seed)
    dose = random.uniform(0, 4, rows).round(2)
    ward = random.choice(["east", "west", "north"], rows)
    table = pd.DataFrame({"dose": dose, "ward": ward})
    signal = dose - 2 + (ward == "west") - 1.0 * (ward == "north")
    if case == "number over time":
        days = random.integers(0, 700, rows)
        truth = 10 + signal + days / 200
        day = pd.Timestamp("2023-01-01") + pd.to_timedelta(days, "D")
        return table.assign(day=day, y=truth + random.normal(size=rows) / 2), "prediction", truth
    if case == "two classes with weights":  # the well were sampled at 1 in 3.5
        is_ill = random.random(rows) < expit(1.5 * signal)
        table = table.assign(weight=np.where(is_ill, 1, 3.5), y=np.where(is_ill, "ill", "well"))
        return table, "probability", expit(1.5 * signal - np.log(3.5))
    if case == "three classes in groups":
        scores = np.outer(signal, [-1.5, 0, 1.5])
        drawn = (scores + random.gumbel(size=scores.shape)).argmax(axis=1)
        table["patient"] = [f"p{row // 3}" for row in range(rows)]
        table["y"] = np.array(["low", "mid", "high"])[drawn]
        return table, "probability_high", softmax(scores, axis=1)[:, 2]
    if case == "count":
        years = random.uniform(1, 5, rows).round(1)
        truth = years * np.exp(signal / 2)
        return table.assign(years=years, y=random.poisson(truth)), "prediction", truth
    time = random.exponential(np.exp(-signal))
    end = random.uniform(0.5, 4, rows)
    table = table.assign(y=np.minimum(time, end), status=np.where(time < end, "died", "alive"))
    return table, "risk", 1 - np.exp(-HORIZON * np.exp(signal))


def headline(case, new, added):
    """Score the predictions with no code of bakeoff's."""
    if case == "number over time":
        return metrics.r2_score(new["y"], added["prediction"])
    if case == "two classes with weights":
        is_ill = new["y"] == "ill"
        return metrics.roc_auc_score(is_ill, added["probability"], sample_weight=new["weight"])
    if case == "three classes in groups":
        probabilities = added[[f"probability_{label}" for label in sorted(set(new["y"]))]]
        return metrics.roc_auc_score(new["y"], probabilities, multi_class="ovr")
    if case == "count":
        rates = new["y"] / new["years"], added["prediction"] / new["years"]
        return metrics.d2_tweedie_score(*rates, power=1, sample_weight=new["years"])
    time, hazard = new["y"].to_numpy(), added["relative_hazard"].to_numpy()
    is_earlier = (time[:, None] < time) & (new["status"] == "died").to_numpy()[:, None]
    return (np.sign(hazard[:, None] - hazard)[is_earlier].mean() + 1) / 2


@dataclass
class Run:
    case: str
    result: bakeoff.Comparison
    new: pd.DataFrame
    added: pd.DataFrame
    column: str
    truth: np.ndarray

    @property
    def stored(self):
        return StoredModel.read(self.result.folder)

    @property
    def some_answers(self):
        return predicted(self.stored, self.new.head(20))


@pytest.fixture(scope="session")
def runs():
    found = {}
    for case, options in OPTIONS.items():
        result = bakeoff.compare(simulated(case, 300, 0)[0], "y", cores=1, **options)
        new, column, truth = simulated(case, 2000, 1)
        found[case] = Run(case, result, new, result.predict(new, reasons=0), column, truth)
    return found


@pytest.fixture(params=OPTIONS)
def run(request, runs):
    return runs[request.param]


def test_no_black_box_beats_the_true_form(run):
    verdict = run.result.verdict
    assert verdict.verdict in ("transparent_better", "transparent_suffices", "cannot_tell")
    assert verdict.beats_baseline and verdict.difference > -0.02


def test_predict_finds_the_true_values(run):
    errors = run.added[run.column] - run.truth
    assert abs(errors.mean()) < 0.12 * run.truth.std()
    assert errors.std() < 0.25 * run.truth.std()


def test_validate_scores_what_predict_gives_and_confirms_the_verdict(run):
    validation = run.result.validate(run.new).validation
    assert validation.rows_used == len(run.new)
    assert validation.score == pytest.approx(headline(run.case, run.new, run.added))
    assert validation.score == pytest.approx(run.result.verdict.transparent_score, abs=0.06)


def test_a_numbers_intervals_hold_nine_in_ten(runs):
    run = runs["number over time"]
    inside = run.new["y"].between(run.added["prediction_low"], run.added["prediction_high"])
    assert 0.86 < inside.mean() < 0.97


def test_python(run, tmp_path):
    assert_equal(in_python(run.stored, run.new.head(20), tmp_path), run.some_answers)


def test_sql(runs, database, tmp_path):
    for run in runs.values():
        results = in_database(run.stored, run.new.head(20), tmp_path, database)
        assert_equal(results, run.some_answers)


@needs_libreoffice
def test_the_workbook(runs, tmp_path):
    cases = [(run.stored, run.new.head(20)) for run in runs.values()]
    for run, results in zip(runs.values(), in_workbooks(cases, tmp_path), strict=True):
        assert_equal(results, run.some_answers)
