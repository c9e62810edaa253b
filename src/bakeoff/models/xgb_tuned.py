"""XGBoost as it is used today: small steps, deeper trees, and early stopping by the folds."""

import numpy as np
import pandas as pd
import xgboost
from pydantic import NonNegativeFloat, PositiveInt

from bakeoff.fitting.contract import (
    Fitted,
    ModelSettings,
    Options,
    Prediction,
    Share,
    Training,
    Values,
)
from bakeoff.fitting.encoding import Encoder, Scaler
from bakeoff.fitting.losses import mean_loss
from bakeoff.fitting.tuning import (
    Candidate,
    GridSettings,
    best_candidate,
    combinations,
    tuning_rows,
)
from bakeoff.models.xgb import boost, count_nodes, new_booster

ROUNDS_A_CHECK = 20


class Grid(Options):
    depth: Values[PositiveInt] = [6]
    min_child_weight: Values[NonNegativeFloat] = [1.0]
    eta: Values[Share] = [0.05]
    colsample_bynode: Values[Share] = [0.7]
    subsample: Values[Share] = [0.8]


class Settings(ModelSettings):
    SOURCES = (*GridSettings.SOURCES, "models/xgb.py")
    COST = 0.05

    grid: Grid = Grid()
    max_rounds: PositiveInt = 2000
    patience: PositiveInt = 60  # rounds without a better cross-validated loss


def fit(training: Training, settings: Settings) -> Fitted:
    task, encoder = training.task, Encoder(training.predictors, all_levels=True)
    scaler = Scaler(training.outcome, active=task == "regression")
    x, y = encoder(training.predictors), scaler(training.outcome)
    folds = [
        (xgboost.DMatrix(x[train], y[train], nthread=1), xgboost.DMatrix(x[rows], nthread=1), rows)
        for train, rows in training.folds
    ]
    held_out = np.concatenate([rows for _, rows in training.folds])

    def stop_early(candidate: Candidate) -> tuple[Candidate, Prediction]:
        """Grow all folds in step, until their pooled loss has stopped falling."""
        boosters = [new_booster(train, task, training.seed, candidate) for train, _, _ in folds]
        best_loss, best_rounds, best = np.inf, 0, np.full(len(y), np.nan)
        for done in range(0, settings.max_rounds, ROUNDS_A_CHECK):
            response = np.full(len(y), np.nan)
            for booster, (train, test, rows) in zip(boosters, folds, strict=True):
                boost(booster, train, range(done, done + ROUNDS_A_CHECK))
                response[rows] = booster.predict(test, validate_features=False)
            loss = mean_loss(y[held_out], response[held_out], task)
            if loss < best_loss * (1 - 1e-4):
                best_loss, best_rounds, best = loss, done + ROUNDS_A_CHECK, response
            elif done + ROUNDS_A_CHECK - best_rounds >= settings.patience:
                break
        return candidate | {"rounds": best_rounds}, Prediction.of(scaler.undo(best), task)

    candidates = combinations(settings.grid.model_dump())
    tried = [stop_early(candidate) for candidate in candidates]
    tuning = pd.concat(
        tuning_rows(training, training.folds, number, *result)
        for number, result in enumerate(tried)
    )
    winner = best_candidate(tuning, "rmse" if task == "regression" else "log_loss")
    chosen, out_of_fold = tried[winner]
    data = xgboost.DMatrix(x, y, nthread=1)
    final = new_booster(data, task, training.seed, candidates[winner])
    boost(final, data, range(chosen["rounds"]))

    def predict(predictors: pd.DataFrame) -> Prediction:
        response = final.inplace_predict(encoder(predictors)).astype(float)
        return Prediction.of(scaler.undo(response), task)

    return Fitted(predict, out_of_fold, count_nodes(final), chosen, tuning)
