"""A sure but weak signal is never called "nothing predicts", and noise nearly always is.

Least squares stands in for the models, so that many tables can be judged.
"""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from bakeoff.comparison.cross_validation import CrossValidation
from bakeoff.comparison.evidence.performance import evidence_of
from bakeoff.comparison.judging import Parts, association
from bakeoff.outcomes import Binary, Count, Multiclass, Regression, Survival
from bakeoff.reading.outcome.rule import OutcomeRule

ROWS = 400


def outcome_of(kind, signal, x, random):
    """Exposure and censoring depend on a predictor, which must not pass for a signal."""
    noisy = signal + random.normal(size=ROWS)
    time = random.exponential(np.exp(-1.2 * signal))
    end = random.exponential(3 * np.exp(x[:, 1]))
    exposure = np.exp(x[:, 1] / 2)
    spends = random.random(ROWS) < expit(3 * signal - 1.5)
    return {
        "number": Regression(noisy),
        "weights": Regression(noisy, random.lognormal(0, 0.4, ROWS)),
        "mostly zero": Regression(spends * random.lognormal(0, 1.5, ROWS)),
        "binary": Binary(1.0 * (noisy + 0.3 * signal > 0.3)),
        "classes": Multiclass(1.0 * np.digitize(noisy + 0.3 * signal, [-0.4, 0.4]), classes=3),
        "count": Count(1.0 * random.poisson(exposure * np.exp(signal)), exposure=exposure),
        "survival": Survival(np.minimum(time, end), event=1.0 * (time < end), horizon=1),
    }[kind]


def answer(kind, strength, seed, rows_a_subject=1):
    random = np.random.default_rng(seed)
    subjects = np.arange(ROWS) // rows_a_subject
    x = random.normal(size=(ROWS, 4))[subjects]
    outcome = outcome_of(kind, strength * x[:, 0], x, random).take(subjects)
    targets, weights = outcome.as_means()
    weights = np.ones(ROWS) if weights is None else weights
    fold = random.permutation(subjects.max() + 1)[subjects] % 5
    designs = {"line": np.c_[np.ones(ROWS), x], "box": np.c_[np.ones(ROWS), x, x**2]}
    designs["baseline"] = np.ones((ROWS, 1))
    lines = []
    predictions = {name: [] for name in designs}
    for part in range(5):
        test = np.flatnonzero(fold == part)
        for name, design in designs.items():
            weighted = design.T * weights * (fold != part)
            means = design[test] @ np.linalg.solve(weighted @ design, weighted @ targets)
            prediction = outcome.prediction(outcome.from_means(means))
            score = outcome.take(test).headline_score(prediction, outcome)
            lines.append({"model": name, "repeat": part, outcome.headline.name: score})
            predictions[name].append(pd.DataFrame({"repeat": part, "row": test, **prediction}))
    lines = pd.DataFrame(lines)
    tested = CrossValidation(
        evidence_of(outcome, OutcomeRule(target="y", task=outcome.task), groups=subjects),
        pd.DataFrame(x).assign(side=pd.Categorical(x[:, 1] > 0)),
        lines.assign(transparent=lines["model"] != "box", cv_loss=1.0, size=4),
        {name: pd.concat(parts) for name, parts in predictions.items()},
        "baseline",
        Parts(0.25),
    )
    return tested.judged(tested.headline, 0.02).answer


KINDS = ["number", "weights", "mostly zero", "binary", "classes", "count", "survival"]


@pytest.mark.parametrize("kind", KINDS)
def test_a_weak_signal_is_found(kind):
    assert "nothing_predicts" not in {answer(kind, 0.35, seed) for seed in range(5)}


def test_noise_is_nearly_always_called_noise():
    answers = [answer(kind, 0, seed) for kind in KINDS for seed in range(6)]
    assert answers.count("nothing_predicts") >= 40


def test_a_subjects_rows_are_no_further_evidence():
    answers = [answer("number", 0, seed, rows_a_subject=8) for seed in range(12)]
    assert answers.count("nothing_predicts") >= 11


def test_a_small_group_without_a_rare_event_is_no_signal():
    """Of groups of 30 rows, one in five has no event at a rate of 5%."""
    rows = np.arange(1000)
    events = 1.0 * ((rows >= 30) & (rows % 20 == 0))
    [z] = association(events - events.mean(), pd.DataFrame(1.0 * (rows >= 30)), rows % 3, rows)
    assert 1 < z < 1.5
