"""XGBoost as it is used today: small steps, deeper trees, and early stopping by the folds."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from pydantic import NonNegativeFloat, PositiveInt

from bakeoff.models.contract import (
    LONG_TABLE,
    Adaptation,
    Fitted,
    Shape,
    Share,
    Training,
    Values,
    added,
)
from bakeoff.models.encoding import MatrixEncoder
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
    IN_FULL = "gradient-boosted trees"
    METHOD = "gradient boosting of trees by XGBoost [@Chen2016], stopped early on the folds"
    REVISION = 1
    OUTCOMES = xgb.Kind.OUTCOMES
    MODULES = xgb.Kind.MODULES
    COST = 0.12

    grid: Grid = Grid()
    max_rounds: PositiveInt = 2000
    patience: PositiveInt = 60  # rounds without a better cross-validated loss
    bins: int = added(256, ge=2)  # into which a column's values are cut
    average: bool = added(False)  # the folds' boosters, in place of one more on all rows

    def for_table(self, predictors: pd.DataFrame, shape: Shape) -> Adaptation:
        """Give a long table finer and deeper trees. It has too few folds to average."""
        if len(predictors) <= LONG_TABLE:
            return {}, ""
        grid = self.grid.model_dump() | {"depth": [4, 8], "eta": [0.1]}
        return {"grid": grid, "average": False, "bins": 256, "patience": 40}, ""

    def fit(self, training: Training) -> Fitted:
        target = xgb.BoosterTarget(training.outcome, scale=True)
        # Folds in the order of time never train on the latest rows.
        learned = np.unique(np.concatenate([rows for rows, _ in training.folds]))
        average = self.average and len(learned) == len(training.outcome)

        def growing(data: Any, candidate: Candidate, seed: int) -> Growing:
            booster = target.booster(data, seed, candidate | {"max_bin": self.bins})

            def stages(x: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
                held_out = target.data(x)
                step = min(ROUNDS_A_CHECK, max(self.patience // 2, 1))
                for done in range(0, self.max_rounds, step):
                    xgb.boost(booster, data, range(done, done + step))
                    predicted = booster.predict(held_out, validate_features=False)
                    yield done + step, target.responses(predicted)

            return Growing(stages, self.patience, partial(stopped, booster))

        def stopped(booster: Any, rounds: int, size: int | None = None) -> Trained:
            return Trained(partial(target.respond, booster, rounds), size)

        def learner(x: np.ndarray, y: Outcome, tried: list[Candidate], seed: int) -> list[Growing]:
            data = target.data(x, y)
            return [growing(data, each, seed if average else training.seed) for each in tried]

        def refit(x: np.ndarray, y: Outcome, chosen: Candidate, seed: int) -> Trained:
            data = target.data(x, y)
            rounds = chosen["rounds"]
            booster = target.booster(data, seed, chosen | {"max_bin": self.bins})
            xgb.boost(booster, data, range(rounds))
            return stopped(booster, rounds, xgb.count_nodes(booster))

        encoder = MatrixEncoder(training.predictors, all_levels=True, ranks=True)
        candidates = combinations(self.grid.model_dump())
        return self.tune(
            training, encoder, candidates, learner, final_learner=one_by_one(refit), average=average
        )
