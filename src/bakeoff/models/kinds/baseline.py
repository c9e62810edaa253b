"""The training mean, rate or shares of the classes: what any model has to beat."""

import numpy as np

from bakeoff.models.contract import Fitted, Model, Training
from bakeoff.outcomes import Binary, Count, Multiclass, Regression, Survival


class Kind(Model):
    LABEL = "Baseline"
    IN_FULL = "one prediction for every row"
    METHOD = "one prediction for every row, which is the training mean, rate or class shares"
    REVISION = 1
    OUTCOMES = (Regression, Binary, Multiclass, Count, Survival)
    TRANSPARENT = True
    USES_PREDICTORS = False
    COST = 0.0

    def fit(self, training: Training) -> Fitted:
        outcome = training.outcome
        guess = outcome.baseline()
        out_of_fold = outcome.no_responses()
        for train, held_out in training.folds:
            out_of_fold[held_out] = outcome.take(train).baseline()
        interpret = outcome.interpreter(out_of_fold)
        return Fitted(
            predict=lambda new: interpret(np.full((len(new), *np.shape(guess)), guess)),
            out_of_fold=interpret(out_of_fold),
            size=0,
            predictors=[],
        )
