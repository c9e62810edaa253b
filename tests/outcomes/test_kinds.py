"""What holds for every kind of outcome, and each one's scores against outside answers."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from bakeoff.datasets.dataset import Dataset
from bakeoff.datasets.splits import make_split
from bakeoff.engine.config.loading import load_config
from bakeoff.outcomes import OUTCOMES, Count, Multiclass, Survival


@pytest.mark.parametrize("task", OUTCOMES)
def test_whole_weights_equal_repeated_rows(simulate, task):
    outcome = simulate(task).outcome
    times = np.random.default_rng(0).integers(1, 4, len(outcome))
    rows = np.repeat(np.arange(len(outcome)), times)
    noise = np.random.default_rng(1).uniform(0.5, 1.5, outcome.no_responses().shape)
    response = noise * (np.asarray(outcome.baseline()) + (task == "survival"))

    def scores(own, responses):
        prediction = own.interpreter(responses)(responses)
        found = own.other_scores(prediction) | {"loss": own.loss(prediction)}
        return [*found.values(), own.headline_score(prediction), *np.ravel(own.baseline())]

    weighted = replace(outcome, weights=1.0 * times)
    close = 1e-3 if task == "survival" else 1e-9  # repeated rows are ties, to Efron's rule
    repeated = scores(outcome.take(rows), response[rows])
    assert scores(weighted, response) == pytest.approx(repeated, rel=close)


@pytest.mark.parametrize("task", OUTCOMES)
def test_a_dataset_reads_back_whole(simulate, tmp_path, task):
    dataset = simulate(task, weighted=True)
    (tmp_path / "table").write_bytes(dataset.to_parquet())
    again = Dataset.from_parquet(tmp_path / "table").outcome
    assert type(again) is type(dataset.outcome)
    np.testing.assert_equal(vars(again), vars(dataset.outcome))


@pytest.mark.parametrize("task", ["multiclass", "count", "survival"])
@pytest.mark.parametrize("scheme", ["holdout", "cross_validation"])
def test_every_test_part_has_its_share_of_each_stratum(simulate, task, scheme):
    dataset = simulate(task)
    split = make_split(dataset, "a", 0, load_config([], {"splits": {"scheme": scheme}}).splits)
    strata = pd.Series(dataset.outcome.strata())
    for _, rows in split[split["test"] == 1].groupby("repeat")["row"]:
        assert (strata[rows].value_counts() - strata.value_counts() / 5).abs().max() <= 1


def test_c_and_the_brier_score_are_those_of_scikit_survival():
    """Its version 0.28.0 gave these two numbers, the first with tied times and scores."""
    random = np.random.default_rng(0)
    score = random.normal(size=200).round(1)
    time, censored = random.exponential(np.exp(-score)), random.exponential(2, 200)
    outcome = Survival(np.minimum(time, censored), event=1.0 * (time <= censored), horizon=0.7)
    tied = replace(outcome, values=outcome.values.round(1))
    assert tied.headline_score({"score": score}) == pytest.approx(0.7248916454939471)
    brier = outcome.other_scores({"risk": 1 - np.exp(-0.7 * np.exp(score))})["test_brier"]
    assert brier == pytest.approx(0.1795311663281145)


def test_the_true_hazard_gives_the_true_risk_and_the_least_loss():
    random = np.random.default_rng(0)
    score = random.normal(size=20_000)
    time, censored = random.exponential(np.exp(-score)), random.exponential(2, len(score))
    outcome = Survival(np.minimum(time, censored), event=1.0 * (time <= censored), horizon=0.7)
    risk = outcome.interpreter(score)(score)["risk"]
    assert risk == pytest.approx(1 - np.exp(-0.7 * np.exp(score)), abs=0.01)
    losses = [outcome.loss({"score": slope * score}) for slope in (0, 0.8, 1, 1.2)]
    assert losses[0] == pytest.approx(1) and np.argmin(losses) == 2


@pytest.mark.parametrize(("horizon", "risk"), [(364, 0.2), (365, 0.7)])
def test_the_risk_is_right_when_many_events_share_a_day(horizon, risk):
    days = np.r_[np.linspace(1, 360, 200), np.full(500, 365), np.full(300, 400)]
    outcome = Survival(days, event=1.0 * (days < 400), horizon=horizon)
    score = np.zeros(len(days))
    assert outcome.interpreter(score)(score)["risk"] == pytest.approx(risk, abs=0.001)


@pytest.mark.parametrize("task", ["regression", "count"])
def test_the_quick_share_of_the_loss_is_scikit_learns_score(simulate, task):
    outcome = simulate(task, weighted=True).outcome
    prediction = {"score": (outcome.as_means()[0] + outcome.baseline()) / 2}
    score = outcome.headline.score(outcome, prediction)
    assert outcome.loss_explained(prediction) == pytest.approx(score, abs=1e-12)


def test_auc_is_averaged_over_the_classes_that_the_rows_hold():
    random = np.random.default_rng(0)
    y, chances = random.integers(3, size=60), random.dirichlet(np.ones(4), 60)
    outcome = Multiclass(1.0 * y, classes=4)
    expected = np.mean([metrics.roc_auc_score(y == code, chances[:, code]) for code in range(3)])
    assert outcome.headline_score(outcome.prediction(chances)) == pytest.approx(expected)
    log_loss = metrics.log_loss(y, chances, labels=range(4))
    assert outcome.loss(outcome.prediction(chances)) == pytest.approx(log_loss)


def test_the_exposure_alone_explains_no_deviance():
    random = np.random.default_rng(0)
    exposure, rate = random.uniform(1, 100, 80), random.uniform(0.05, 0.2, 80)
    outcome = Count(1.0 * random.poisson(rate * exposure), exposure=exposure)
    assert outcome.headline_score({"score": outcome.baseline()}) == pytest.approx(0)
    d2 = metrics.d2_tweedie_score(outcome.values / exposure, rate, sample_weight=exposure, power=1)
    assert outcome.headline_score({"score": rate}) == pytest.approx(d2)
