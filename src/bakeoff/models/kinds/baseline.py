"""The training mean, rate or shares of the classes: what any model has to beat."""

import numpy as np

from bakeoff.models.contract import Fitted, Model, Training
from bakeoff.outcomes import OUTCOMES


class Kind(Model):
    LABEL, IN_FULL = "Baseline", "one prediction for every row"
    REVISION = 1
    OUTCOMES = tuple(OUTCOMES.values())
    TRANSPARENT = True
    USES_PREDICTORS = False
    COST = 0.0

    def fit(self, training: Training) -> Fitted:
        outcome = training.outcome
        out_of_fold, guess = outcome.no_responses(), outcome.baseline()
        for train, held_out in training.folds:
            out_of_fold[held_out] = outcome.take(train).baseline()
        interpret = outcome.interpreter(out_of_fold)
        return Fitted(
            predict=lambda new: interpret(np.full((len(new), *np.shape(guess)), guess)),
            out_of_fold=interpret(out_of_fold),
            size=0,
        )
