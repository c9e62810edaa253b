import numpy as np
import pandas as pd
import pytest

from bakeoff.meta_analysis.statistics.scores import NUMBERS
from bakeoff.meta_analysis.statistics.uncertainty import auc_interval, score_intervals
from bakeoff.outcomes import OUTCOMES, Binary


def interval(outcome, predicted, copies=1):
    columns = outcome.arrays() | {"score": predicted, "row": np.arange(len(outcome))}
    rows = pd.DataFrame(columns).rename(columns={"values": "y"}).assign(dataset="d", model="m")
    predictions = pd.concat([rows.assign(repeat=number) for number in range(copies)])
    score = outcome.headline_score({"score": predicted}) if outcome.task != "multiclass" else 0.8
    fit = {"task": outcome.task, "dataset": "d", "model": "m", "status": "ok"}
    fit |= dict.fromkeys(NUMBERS, np.nan) | {outcome.headline.name: score}
    return score_intervals(pd.DataFrame([fit]), predictions).iloc[0]


def test_the_ends_of_an_aucs_interval_are_1_96_standard_errors_from_it():
    ends = np.array(auc_interval(0.8, Binary(np.repeat([0.0, 1.0], [20, 10]))))
    # Hanley and McNeil's variance at each end, with both classes at their mean size.
    q1, q2 = ends / (2 - ends), 2 * ends**2 / (1 + ends)
    variance = (ends * (1 - ends) + 14 * (q1 - ends**2) + 14 * (q2 - ends**2)) / 200
    assert (ends - 0.8) / np.sqrt(variance) == pytest.approx([-1.96, 1.96], abs=1e-3)


def test_a_perfect_score_on_six_rows_is_far_from_sure():
    low, high = auc_interval(1.0, Binary(np.repeat([0.0, 1.0], 3)))
    assert low < 0.6 and high == pytest.approx(1)


def test_the_interval_of_r2_covers():
    random, covered = np.random.default_rng(0), []
    for _ in range(100):
        signal, noise = random.normal(size=(2, 25))
        found = interval(OUTCOMES["regression"](signal + noise), signal)
        covered.append(found.ci_low < 0.5 < found.ci_high)
    assert 0.9 <= np.mean(covered) < 1


@pytest.mark.parametrize("task", OUTCOMES)
def test_each_outcome_gets_an_interval_that_the_same_rows_again_do_not_narrow(simulate, task):
    dataset = simulate(task, weighted=True)
    x = dataset.predictors["x"].to_numpy() / 1000
    predicted = {"regression": 5000 + 300 * x, "count": np.exp(0.75 * x - 1)}.get(task, x)
    once, thrice = (interval(dataset.outcome, predicted, copies) for copies in (1, 3))
    assert once.ci_low < once.score < once.ci_high < once.ci_low + 0.5
    assert (thrice.ci_low, thrice.test_rows) == (pytest.approx(once.ci_low), 160)
