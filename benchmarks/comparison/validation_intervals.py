"""How often the 95% intervals of `bakeoff validate` hold the truth, on simulated cohorts.

    python benchmarks/comparison/validation_intervals.py

The truth is the statistic on 400,000 rows. Rows have unequal weights, and come in pairs from one
subject, who has an effect that the predictions do not know.
"""

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from bakeoff.comparison.evidence.performance import Measures, evidence_of, measure
from bakeoff.outcomes import OUTCOMES, Binary, Count, Multiclass, Regression, Survival
from bakeoff.reading.outcome.rule import OutcomeRule

COHORTS = 500
ROWS = 300
THRESHOLD = 0.4


def statistics(task: str, rows: int, random: np.random.Generator) -> Measures:
    subjects = np.arange(rows) // 2
    eta = random.normal(size=rows)
    weights = random.uniform(1, 3, rows)
    truth = 0.2 + 0.8 * eta + random.normal(0, 0.5, rows)[subjects]
    noisy = truth + random.logistic(size=rows)
    years = random.uniform(1, 3, rows)
    time = random.exponential(np.exp(-truth))
    end = random.exponential(2, rows)
    outcome, prediction = {
        "regression": (Regression(noisy, weights), {"score": eta}),
        "binary": (Binary(1.0 * (noisy > 0), weights), {"probability": expit(eta)}),
        "multiclass": (
            Multiclass(1.0 * np.digitize(noisy, [-0.7, 0.7]), weights, classes=3),
            Multiclass.prediction(softmax(np.outer(eta, [-1, 0, 1]), axis=1)),
        ),
        "count": (
            Count(1.0 * random.poisson(years * np.exp(truth)), weights, exposure=years),
            {"score": np.exp(eta)},
        ),
        "survival": (
            Survival(np.minimum(time, end), weights, event=1.0 * (time < end), horizon=0.6),
            {"score": eta, "risk": -np.expm1(-0.6 * np.exp(eta))},
        ),
    }[task]
    rule = OutcomeRule(target="y", task=task)
    return measure(evidence_of(outcome, rule, THRESHOLD, subjects), prediction)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    held = {}
    for task in OUTCOMES:
        truth = statistics(task, 400_000, random)
        cohorts = [statistics(task, ROWS, random) for _ in range(COHORTS)]
        ends = {name: np.array([each[name].interval for each in cohorts]).T for name in truth}
        held[task] = {
            name: 100 * np.mean((low <= truth[name].value) & (truth[name].value <= high))
            for name, (low, high) in ends.items()
        }
    print(pd.DataFrame(held).round(1).to_string(na_rep=""))
