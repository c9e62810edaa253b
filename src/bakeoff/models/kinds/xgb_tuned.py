"""XGBoost as it is used today: small steps, deeper trees, and early stopping by the folds."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from pydantic import NonNegativeFloat, PositiveInt

from bakeoff.models.contract import LONG_TABLE, Adaptation, Fitted, Shape, Share, Training, Values
from bakeoff.models.encoding import Encoder
from bakeoff.models.kinds import xgb
from bakeoff.models.tuning import Candidate, Growing, Trained, Tuned, combinations, one_by_one
from bakeoff.options import Options
from bakeoff.outcomes import Outcome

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
    OUTCOMES, MODULES = xgb.Kind.OUTCOMES, xgb.Kind.MODULES
    COST = 0.05

    grid: Grid = Grid()
    max_rounds: PositiveInt = 2000
    patience: PositiveInt = 60  # rounds without a better cross-validated loss

    def for_table(self, predictors: pd.DataFrame, shape: Shape) -> Adaptation:
        lighter = {"grid": self.grid.model_dump() | {"depth": [4, 8], "eta": [0.1]}}
        return lighter if len(predictors) > LONG_TABLE else {}, ""

    def fit(self, training: Training) -> Fitted:
        target = xgb.Target(training.outcome, scale=True)

        def stages(data: Any, candidate: Candidate, x: np.ndarray) -> Iterator[tuple[int, Any]]:
            booster, held_out = target.booster(data, training.seed, candidate), target.data(x)
            for done in range(0, self.max_rounds, ROUNDS_A_CHECK):
                xgb.boost(booster, data, range(done, done + ROUNDS_A_CHECK))
                predicted = booster.predict(held_out, validate_features=False)
                yield done + ROUNDS_A_CHECK, target.responses(predicted)

        def learner(x: np.ndarray, y: Outcome, tried: list[Candidate], _: int) -> list[Growing]:
            data = target.data(x, y)
            return [Growing(partial(stages, data, each), self.patience) for each in tried]

        def refit(x: np.ndarray, y: Outcome, chosen: Candidate, seed: int) -> Trained:
            data, rounds = target.data(x, y), chosen["rounds"]
            booster = target.booster(data, seed, chosen)
            xgb.boost(booster, data, range(rounds))
            return Trained(partial(target.respond, booster, rounds), xgb.count_nodes(booster))

        encoder = Encoder(training.predictors, all_levels=True, ranks=True)
        candidates = combinations(self.grid.model_dump())
        return self.tune(training, encoder, candidates, learner, final_learner=one_by_one(refit))
