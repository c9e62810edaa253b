"""The training mean, or the share of the positive class: what any model has to beat."""

import numpy as np

from bakeoff.models.contract import Fitted, Model, Training


class Kind(Model):
    LABEL, IN_FULL = "Baseline", "the mean or the class share"
    REVISION = 1
    TRANSPARENT = True
    USES_PREDICTORS = False
    COST = 0.0

    def fit(self, training: Training) -> Fitted:
        outcome = training.outcome
        out_of_fold = np.full(len(outcome), np.nan)
        for train, held_out in training.folds:
            out_of_fold[held_out] = outcome.take(train).baseline()
        return Fitted(
            predict=lambda new: outcome.prediction(np.full(len(new), outcome.baseline())),
            out_of_fold=outcome.prediction(out_of_fold),
            size=0,
        )
