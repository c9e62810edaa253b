"""XGBoost as it is used today: small steps, deeper trees, and early stopping by the folds."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from pydantic import NonNegativeFloat, PositiveInt

from bakeoff.models.contract import LONG_TABLE, Adaptation, Fitted, Shape, Share, Training, Values
from bakeoff.models.encoding import Encoder, Scaler
from bakeoff.models.kinds.xgb import boost, count_nodes, matrix, new_booster, respond
from bakeoff.models.tuning import Candidate, Growing, Trained, Tuned, combinations, one_by_one
from bakeoff.options import Options
from bakeoff.outcomes import Regression

ROUNDS_A_CHECK = 20


class Grid(Options):
    depth: Values[PositiveInt] = [6]
    min_child_weight: Values[NonNegativeFloat] = [1.0]
    eta: Values[Share] = [0.05]
    colsample_bynode: Values[Share] = [0.7]
    subsample: Values[Share] = [0.8]


class Kind(Tuned):
    LABEL = "XGB (tuned)"
    REVISION = 1
    MODULES = ("xgboost",)
    COST = 0.05

    grid: Grid = Grid()
    max_rounds: PositiveInt = 2000
    patience: PositiveInt = 60  # rounds without a better cross-validated loss

    def for_table(self, predictors: pd.DataFrame, shape: Shape) -> Adaptation:
        lighter = {"grid": self.grid.model_dump() | {"depth": [4, 8], "eta": [0.1]}}
        return lighter if len(predictors) > LONG_TABLE else {}, ""

    def fit(self, training: Training) -> Fitted:
        outcome = training.outcome
        scaler = Scaler(outcome.values, active=isinstance(outcome, Regression))

        def stages(data: Any, candidate: Candidate, x: np.ndarray) -> Iterator[tuple[int, Any]]:
            booster, held_out = new_booster(data, outcome, training.seed, candidate), matrix(x)
            for done in range(0, self.max_rounds, ROUNDS_A_CHECK):
                boost(booster, data, range(done, done + ROUNDS_A_CHECK))
                response = booster.predict(held_out, validate_features=False).astype(float)
                yield done + ROUNDS_A_CHECK, scaler.undo(response)

        def learner(x: np.ndarray, y: np.ndarray, tried: list[Candidate], _: int) -> list[Growing]:
            data = matrix(x, scaler(y))
            return [Growing(partial(stages, data, each), self.patience) for each in tried]

        def refit(x: np.ndarray, y: np.ndarray, chosen: Candidate, seed: int) -> Trained:
            data = matrix(x, scaler(y))
            booster = new_booster(data, outcome, seed, chosen)
            boost(booster, data, range(chosen["rounds"]))
            predict = partial(respond, booster, chosen["rounds"], scaler)
            return Trained(predict, count_nodes(booster))

        encoder = Encoder(training.predictors, all_levels=True, ranks=True)
        candidates = combinations(self.grid.model_dump())
        return self.tune(training, encoder, candidates, learner, final_learner=one_by_one(refit))
