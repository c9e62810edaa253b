"""Automatic piecewise linear regression. It needs the `aplr` extra."""

from typing import Any

import numpy as np
import pandas as pd
from pydantic import NonNegativeInt, PositiveInt

from bakeoff.models.contract import Fitted, Model, Training, Values
from bakeoff.models.encoding import MatrixEncoder
from bakeoff.models.tuning import Candidate, combinations
from bakeoff.options import Options
from bakeoff.outcomes import Binary, Count, Multiclass, Outcome, Regression, Survival

LOSSES: dict[type[Outcome], dict[str, str]] = {
    Regression: {"loss_function": "mse", "link_function": "identity"},
    Binary: {"loss_function": "binomial", "link_function": "logit"},
    Multiclass: {"loss_function": "binomial", "link_function": "logit"},
    Count: {"loss_function": "poisson", "link_function": "log"},
    Survival: {"loss_function": "poisson", "link_function": "log"},
}


class Grid(Options):
    max_interaction_level: Values[NonNegativeInt] = [0, 1]
    max_terms: Values[NonNegativeInt] = [20]  # in each fold; 0 for no limit


class Kind(Model):
    LABEL = "APLR"
    IN_FULL = "automatic piecewise linear regression"
    METHOD = (
        "automatic piecewise linear regression [@VonOttenbreit2024], boosted and stopped on the "
        "folds, whose size is its number of terms"
    )
    REVISION = 1
    OUTCOMES = tuple(LOSSES)
    TRANSPARENT = True
    MODULES = ("aplr",)
    EXTRA = "aplr"
    COST = 0.1

    grid: Grid = Grid()
    max_rounds: PositiveInt = 3000

    def fit(self, training: Training) -> Fitted:
        from aplr import APLRRegressor

        outcome = training.outcome
        encoder = MatrixEncoder(training.predictors, all_levels=True)
        x = encoder(training.predictors)
        targets, weights = outcome.as_means()
        weights = np.ones(len(x)) if weights is None else weights / weights.mean()
        # It boosts a model in each fold, stops it on the held-out rows, and merges them all.
        roles = np.zeros((len(x), len(training.folds)), dtype=int)
        for fold, (train, held_out) in enumerate(training.folds):
            roles[train, fold] = 1
            roles[held_out, fold] = -1

        def boost(candidate: Candidate) -> list[Any]:
            """One model; or with more than two classes, one for each against the rest."""
            fixed = LOSSES[type(outcome)] | {"m": self.max_rounds, "n_jobs": 1, "preprocess": False}
            models = []
            for y in np.atleast_2d(targets.T):
                models.append(APLRRegressor(**fixed, **candidate))
                models[-1].fit(x, y, weights, X_names=encoder.names, cv_observations=roles)
            return models

        candidates = combinations(self.grid.model_dump())
        tried = [boost(candidate) for candidate in candidates]
        errors = [sum(model.get_cv_error() for model in models) for models in tried]
        best = int(np.argmin(errors))
        models = tried[best]

        def respond(new: pd.DataFrame) -> np.ndarray:
            means = np.column_stack([model.predict(encoder(new)) for model in models])
            if len(models) > 1:
                return means / means.sum(axis=1, keepdims=True)
            return outcome.from_means(means[:, 0])

        interpret = outcome.interpreter(respond(training.predictors))
        groups = (m.get_base_predictors_in_each_unique_term_affiliation() for m in models)
        return Fitted(
            predict=lambda new: interpret(respond(new)),
            out_of_fold=interpret(outcome.no_responses()),
            size=sum(len(model.get_term_names()) - 1 for model in models),
            chosen=candidates[best],
            tuning=pd.DataFrame(candidates).assign(cv_error=errors),
            predictors=encoder.predictors_of(j for each in groups for group in each for j in group),
            in_words="\n\n".join(map(_in_words, models)),
        )


def _in_words(model: Any) -> str:
    terms = zip(model.get_term_coefficients(), model.get_term_names(), strict=True)
    return "\n".join(f"{coefficient:+.4g} * {name}" for coefficient, name in terms)
