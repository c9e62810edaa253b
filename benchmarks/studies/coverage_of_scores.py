"""Do the 95% intervals of one dataset's test score cover? Seeded; it takes about a minute.

A fixed model is scored on fresh test rows. The truth is its score on a great many.
"""

import argparse

import numpy as np
import pandas as pd
from scipy.special import softmax

from bakeoff.meta_analysis.statistics.uncertainty import auc_interval, jackknife_interval
from bakeoff.outcomes import Binary, Multiclass, Outcome, Prediction, Regression

ROWS = (10, 30, 200)
CASES = {
    "R², normal, weak": ("normal", 0.5),
    "R², normal, strong": ("normal", 3),
    "R², skewed": ("skewed", 1),
    "AUC, weak": (2, 0.5),
    "AUC, strong": (2, 2.5),
    "AUC, five classes": (5, 1.5),
}


def draw(
    random: np.random.Generator, rows: int, shape: str | int, signal: float
) -> tuple[Outcome, Prediction]:
    if isinstance(shape, str):
        x, noise = getattr(random, "normal" if shape == "normal" else "exponential")(size=(2, rows))
        return Regression(signal * x + noise), {"score": signal * x + (shape == "skewed")}
    y = 1.0 * (np.arange(rows) % shape)  # test rows are stratified
    scores = random.normal(size=(rows, shape)) + signal * np.eye(shape)[y.astype(int)]
    if shape == 2:
        return Binary(y), {"score": scores[:, 1]}
    outcome = Multiclass(y, classes=shape)
    return outcome, outcome.prediction(softmax(scores, axis=1))


def covers(outcome: Outcome, prediction: Prediction, truth: float) -> bool:
    score, rows = outcome.headline_score(prediction), np.arange(len(outcome))
    if outcome.class_rows():
        low, high = auc_interval(score, outcome)
    else:
        low, high = jackknife_interval(score, outcome, prediction["score"], 0 * rows, rows)
    return low <= truth <= high


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    runs, random, table = parser.parse_args().runs, np.random.default_rng(0), {}
    for name, case in CASES.items():
        outcome, prediction = draw(random, 200_000, *case)
        truth = outcome.headline_score(prediction)
        table[f"{name} ({truth:.2f})"] = [
            100 * np.mean([covers(*draw(random, rows, *case), truth) for _ in range(runs)])
            for rows in ROWS
        ]
    print(pd.DataFrame(table, [f"{rows} rows" for rows in ROWS]).T.round(1))


if __name__ == "__main__":
    main()
