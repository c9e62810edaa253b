"""The statistics of a report and of a validation, against outside implementations."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit, softmax
from sklearn import metrics
from statsmodels.stats.proportion import proportion_confint

from bakeoff.comparison.checks import hazard_items
from bakeoff.comparison.evidence.estimates import share
from bakeoff.comparison.evidence.general import Evidence, rows_of
from bakeoff.comparison.evidence.hazards import hazard_tests
from bakeoff.comparison.evidence.performance import evidence_of, measure, performance_of
from bakeoff.comparison.evidence.sections import calibration_in_words
from bakeoff.errors import Refused
from bakeoff.outcomes import OUTCOMES, Binary, Count, Multiclass, Regression, Survival
from bakeoff.reading.outcome.rule import OutcomeRule
from bakeoff.srl import EquationSurvival

FIXTURES = Path(__file__).parents[1] / "fixtures"
# Both files are written by benchmarks/comparison/validation_reference.py.
COHORT = pd.read_csv(FIXTURES / "validation_cohort.csv")
OUTSIDE = json.loads((FIXTURES / "validation_reference.json").read_text())
ETA, WEIGHTS, SUBJECTS = (COHORT[name].to_numpy() for name in ("eta", "weight", "subject"))
ROWS, MANY = len(COHORT), COHORT["subject"].nunique()
# We multiply a variance by subjects / (subjects - 1).
ROBUST = {"cov_type": "cluster", "cov_kwds": {"groups": SUBJECTS, "use_correction": False}}
CORRECTION = (MANY / (MANY - 1)) ** 0.5


def case(task, weights=WEIGHTS):
    y = COHORT[task].to_numpy(float)
    chances = softmax(np.outer(ETA, [-1, 0, 1]), axis=1)
    return {
        "regression": (Regression(y, weights), {"score": ETA}),
        "binary": (Binary(y, weights), {"score": expit(ETA), "probability": expit(ETA)}),
        "multiclass": (Multiclass(y, weights, classes=3), Multiclass.prediction(chances)),
        "count": (Count(y, weights, exposure=COHORT["years"].to_numpy()), {"score": np.exp(ETA)}),
        "survival": (
            Survival(y, weights, event=COHORT["event"].to_numpy(float), horizon=8.5),
            {"score": ETA, "risk": COHORT["risk"].to_numpy()},
        ),
    }[task]


def evidence(outcome, subjects=None):
    classes = tuple("abcde"[: len(outcome.class_rows())])
    rule = OutcomeRule(target="y", task=outcome.task, classes=classes)
    return evidence_of(outcome, rule, 0.3, subjects)


def performance(task, weights=WEIGHTS):
    outcome, prediction = case(task, weights)
    return performance_of(evidence(outcome, SUBJECTS), prediction, {})


def assert_calibration(found, y, family, offset=0):
    options = {"family": family, "var_weights": WEIGHTS}
    slope = sm.GLM(y, sm.add_constant(ETA), offset=offset + 0 * ETA, **options).fit(**ROBUST)
    intercept = sm.GLM(y, np.ones(ROWS), offset=offset + ETA, **options).fit(**ROBUST)
    for name, fit in {"calibration_slope": slope, "calibration_intercept": intercept}.items():
        assert found[name].value == pytest.approx(fit.params[-1], abs=1e-7)
        assert found[name].se == pytest.approx(CORRECTION * fit.bse[-1], rel=1e-5)


def assert_values(found, expected):
    assert {name: found[name].value for name in expected} == pytest.approx(expected, abs=1e-7)


@pytest.mark.filterwarnings("ignore:cov_type not fully supported")
class TestAgainstStatsmodelsAndScikitLearn:
    weighted = {"sample_weight": WEIGHTS}

    def test_a_number(self):
        found, y = performance("regression").statistics, COHORT["regression"].to_numpy()
        assert_calibration(found, y, sm.families.Gaussian())
        scores = {"r2": metrics.r2_score, "mae": metrics.mean_absolute_error}
        scores["rmse"] = metrics.root_mean_squared_error
        assert_values(found, {n: score(y, ETA, **self.weighted) for n, score in scores.items()})

    def test_two_classes(self):
        found, y = performance("binary").statistics, COHORT["binary"].to_numpy()
        assert_calibration(found, y, sm.families.Binomial())
        scores = {"auc": metrics.roc_auc_score, "log_loss": metrics.log_loss}
        scores["brier"] = metrics.brier_score_loss
        assert_values(found, {n: f(y, expit(ETA), **self.weighted) for n, f in scores.items()})
        (npv, ppv), (specificity, sensitivity), *_ = metrics.precision_recall_fscore_support(
            y, expit(ETA) >= 0.3, **self.weighted
        )
        assert_values(
            found, {"sensitivity": sensitivity, "specificity": specificity, "ppv": ppv, "npv": npv}
        )

    def test_several_classes(self):
        found, y = performance("multiclass"), COHORT["multiclass"].to_numpy()
        chances = softmax(np.outer(ETA, [-1, 0, 1]), axis=1)
        auc = metrics.roc_auc_score(y, chances, multi_class="ovr", **self.weighted)
        assert_values(found.statistics, {"auc": auc})
        recalls = metrics.recall_score(y, chances.argmax(axis=1), average=None, **self.weighted)
        for code, own in enumerate(found.classes.values()):
            x, family = sm.add_constant(logit(chances[:, code])), sm.families.Binomial()
            slope = sm.GLM(y == code, x, family, var_weights=WEIGHTS).fit().params[1]
            assert_values(own, {"calibration_slope": slope, "sensitivity": recalls[code]})

    def test_counts(self):
        found, y, years = performance("count").statistics, *COHORT[["count", "years"]].to_numpy().T
        assert_calibration(found, y, sm.families.Poisson(), np.log(years))
        d2 = metrics.d2_tweedie_score(
            y / years, np.exp(ETA), sample_weight=WEIGHTS * years, power=1
        )
        assert_values(found, {"d2": d2})

    @pytest.mark.parametrize("events", [0, 3, 1000, 2000])
    def test_a_share_of_independent_rows_has_wilsons_interval(self, events):
        rows = np.arange(2000)
        ours = share(np.ones(2000), rows < events).interval(rows)
        assert ours == pytest.approx(proportion_confint(events, 2000, method="wilson"), abs=3e-5)


@pytest.mark.parametrize("name", [name for name in OUTSIDE["R"] if "hazards" not in name])
def test_against_rs_survival(name):
    task, statistic = name.split()
    found, expected = performance(task).statistics[statistic], OUTSIDE["R"][name]
    assert found.value == pytest.approx(expected[0], abs=1e-7)
    if expected[1:]:
        assert found.se == pytest.approx(CORRECTION * expected[1], rel=1e-5)


@pytest.fixture(scope="module")
def cox():
    y, _ = case("survival", None)[0].for_estimator()
    return EquationSurvival(terms=["eta", "eta^2", "years"], cv=None).fit(COHORT, y).equation_


def test_proportional_hazards_against_rs_cox_zph(cox):
    tests = hazard_tests(case("survival", None)[0], np.arange(ROWS), cox, cox.encode(COHORT))
    assert [test.predictor for test in tests] == ["eta", "years", None]
    for name in ("chi_squared", "df", "p"):
        expected = OUTSIDE["R"][f"hazards {name}"]
        assert [getattr(test, name) for test in tests] == pytest.approx(expected, rel=1e-5)


def test_a_fading_effect_is_named_and_copies_of_rows_are_no_further_evidence(cox):
    random = np.random.default_rng(0)
    early = random.exponential(np.exp(-2 * ETA))
    time = np.where(early < 0.5, early, 0.5 + random.exponential(size=ROWS))
    outcome = Survival(time, WEIGHTS, event=np.ones(ROWS), horizon=1)
    once = hazard_tests(outcome, np.arange(ROWS), cox, cox.encode(COHORT))
    assert "With time, the effect of eta fades." in hazard_items(once)[0].items[0]
    rows = np.tile(np.arange(ROWS), 3)
    thrice = hazard_tests(outcome.take(rows), rows, cox, cox.encode(COHORT.iloc[rows]))
    assert thrice[0].chi_squared == pytest.approx(once[0].chi_squared, rel=0.05)


@pytest.mark.parametrize(("task", "tolerance"), [("binary", 1e-9), ("survival", 0.02)])
def test_the_decision_curve_against_dcurves(task, tolerance):
    """For times to an event it runs Kaplan and Meier's estimate among the rows called positive."""
    outcome, prediction = case(task, None)
    panel = evidence(outcome).exhibits({"model": prediction}).panels[1]
    thresholds, expected = OUTSIDE["dcurves"][task]
    assert np.interp(thresholds, *panel.lines["model"]) == pytest.approx(expected, abs=tolerance)


@pytest.mark.parametrize("task", OUTCOMES)
def test_an_influence_is_the_slope_in_a_rows_weight(task):
    """So each standard error is right if its statistic is. Censoring's weights count as known."""
    outcome, prediction = case(task)
    outcome = replace(outcome, event=np.ones(ROWS)) if task == "survival" else outcome
    push = np.random.default_rng(0).normal(size=ROWS)
    pushed = replace(outcome, weights=WEIGHTS * (1 + 1e-6 * push))
    before, after = (evidence(each).estimates(prediction) for each in (outcome, pushed))
    for name, estimate in before.items():
        slope = (after[name].value - estimate.value) / 1e-6
        assert estimate.influence @ push == pytest.approx(slope, abs=1e-5), name


@pytest.mark.parametrize("task", OUTCOMES)
def test_rows_that_were_predicted_thrice_count_once_and_the_scores_are_the_studys(task):
    outcome, prediction = case(task)
    once = measure(evidence(outcome), prediction)
    rows = np.tile(np.arange(ROWS), 3)
    thrice = measure(evidence(outcome).take(rows), rows_of(prediction, rows))
    for name, each in once.items():  # repeats are ties, to Efron's rule
        close = 0.02 if (task, name) == ("survival", "calibration_slope") else 1e-9
        assert thrice[name].interval == pytest.approx(each.interval, rel=close)
    assert once[outcome.headline.key].value == pytest.approx(outcome.headline_score(prediction))


@pytest.mark.parametrize("task", OUTCOMES)
def test_what_a_small_or_uniform_group_does_not_define_is_none(task):
    outcome, prediction = case(task)

    outcome = replace(outcome, values=np.where(np.arange(ROWS) < 12, 0, outcome.values))
    groups = {
        "few": np.arange(ROWS) >= ROWS - 9,
        "uniform": np.arange(ROWS) < 12,
        "none": np.zeros(ROWS, bool),
    }
    found = performance_of(evidence(outcome, SUBJECTS), prediction, {"g": groups}).subgroups["g"]
    assert (found["few"].rows, found["few"].statistics, found["none"].rows) == (9, {}, 0)
    if task != "survival":  # its censored rows outlive the events of their time
        assert found["uniform"].statistics[outcome.headline.key].value is None
    json.dumps(found["uniform"].model_dump(), allow_nan=False)


def test_predictions_that_separate_the_classes_have_no_slope_and_no_sure_auc():
    outcome, chance = Binary(1.0 * (ETA > 0)), {"probability": expit(ETA)}
    found = measure(evidence(outcome), chance)
    assert found["calibration_slope"].value is None
    assert found["auc"].value == 1 and found["auc"].interval[0] < 0.99


@pytest.mark.parametrize("task", OUTCOMES)
def test_the_general_jackknife_is_near_the_influence_function(task):
    outcome, prediction = case(task)
    particular = evidence(outcome, SUBJECTS)
    general = Evidence(outcome, particular.rule, 0.3, particular.rows, SUBJECTS)
    if task == "binary":
        prediction = outcome.prediction(prediction["score"])
    ours, jackknifed = (
        measure(each, prediction)[outcome.headline.key] for each in (particular, general)
    )
    assert jackknifed.value == ours.value
    assert jackknifed.se == pytest.approx(ours.se, rel=0.4)


def test_no_point_of_a_calibration_plot_is_one_row():
    y = np.r_[np.ones(99), 4321]
    _, observed, *_ = evidence(Regression(y)).calibration_curve(np.r_[np.ones(99), 0])
    assert observed.min() >= 1 and observed.max() < 4321 / 5


@pytest.mark.parametrize("task", ["regression", "binary", "count", "survival"])
def test_a_calibration_curves_band_holds_the_diagonal_only_for_a_calibrated_model(task):
    random = np.random.default_rng(0)

    def share_held(truth, predicted):
        time = random.exponential(-1 / np.log1p(-truth))
        end = random.exponential(2, len(truth))
        outcome = {
            "regression": Regression(random.normal(truth, 0.3)),
            "binary": Binary(1.0 * (time < 1)),
            "count": Count(1.0 * random.poisson(3 * truth), exposure=np.full(len(truth), 3.0)),
            "survival": Survival(np.minimum(time, end), event=1.0 * (time < end), horizon=1),
        }[task]
        x, _, low, high = evidence(outcome).calibration_curve(predicted)
        return np.mean((low <= x) & (x <= high))

    etas = random.normal(size=(16, 400))
    assert 0.9 < np.mean([share_held(expit(eta), expit(eta)) for eta in etas]) < 0.99
    assert np.mean([share_held(expit(eta / 3), expit(eta)) for eta in etas[:5]]) < 0.6


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("task", ["regression", "count", "survival"])
def test_a_few_rows_with_one_prediction_can_be_drawn(task):
    outcome, prediction = case(task)
    few = evidence(outcome.take(np.arange(4)))
    for panel in few.exhibits({"model": rows_of(prediction, np.zeros(4, int))}).panels:
        assert panel.x in panel.chart().svg


def test_the_numbers_at_risk_count_a_row_once():
    outcome, prediction = case("survival")
    rows = np.tile(np.arange(ROWS), 3)
    panel = evidence(outcome).take(rows).exhibits({"model": rows_of(prediction, rows)}).panels[-1]
    expected = [np.sum(outcome.values >= time) for time in panel.times]
    assert np.sum(panel.at_risk, axis=0).tolist() == expected


@pytest.mark.parametrize("events", [1, 2, 4])
def test_a_few_events_give_no_false_certainty(events):
    random, y, apart = np.random.default_rng(0), 1.0 * (np.arange(150) < events), 1.19  # AUC 0.8
    scores = apart * (random.normal(size=(50, 150)) + apart * y)
    found = [measure(evidence(Binary(y)), {"probability": expit(s - 4)}) for s in scores]
    for name, truth in {"auc": 0.8, "calibration_slope": 1}.items():
        ends = [each[name].interval for each in found if each[name].interval]
        assert len(ends) == 0 if events == 1 else np.mean([a < truth < b for a, b in ends]) > 0.9


def test_many_classes_do_not_make_a_calibrated_model_look_off():
    random = np.random.default_rng(0)

    def words(sharpened):
        eta = random.normal(size=(300, 5))
        y = 1.0 * np.argmax(eta + random.gumbel(size=eta.shape), axis=1)
        rows = evidence(Multiclass(y, classes=5))
        prediction = Multiclass.prediction(softmax(sharpened * eta, axis=1))
        return calibration_in_words(performance_of(rows, prediction, {}))

    assert sum("none is clearly off" in words(1) for _ in range(30)) >= 27
    assert words(3).count("are too extreme: the calibration slope, ideally 1, is 0.") >= 2


@pytest.mark.parametrize("name", ["accuracy", "test_recall", "r2", "nonsense"])
def test_a_metric_that_must_not_judge_is_refused(name):
    with pytest.raises(Refused, match="Take one of: auc, .*log_loss"):
        Binary.metric_named(name)
    assert Binary.metric_named("log_loss") is Binary.metric_named("test_log_loss")
