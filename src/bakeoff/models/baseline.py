"""The training mean, or the share of the positive class: what any model has to beat."""

import numpy as np

from bakeoff.fitting.contract import Fitted, ModelSettings, Prediction, Training


class Settings(ModelSettings):
    TRANSPARENT = True
    COST = 0.0


def fit(training: Training, settings: Settings) -> Fitted:
    y, task = training.outcome, training.task
    out_of_fold = np.full(len(y), np.nan)
    for train, held_out in training.folds:
        out_of_fold[held_out] = y[train].mean()
    return Fitted(
        predict=lambda predictors: Prediction.of(np.full(len(predictors), y.mean()), task),
        out_of_fold=Prediction.of(out_of_fold, task),
        size=0,
    )
