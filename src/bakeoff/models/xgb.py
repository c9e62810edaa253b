"""XGBoost with the defaults of version 1.7, which the paper used."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import xgboost
from pydantic import PositiveInt
from xgboost.core import _LIB, _check_call

from bakeoff.data.dataset import Task
from bakeoff.fitting.contract import Fitted, Options, Share, Training, Values
from bakeoff.fitting.encoding import Encoder
from bakeoff.fitting.tuning import Candidate, GridSettings, Trained, combinations, tune

OBJECTIVES = {"regression": "reg:squarederror", "binary": "binary:logistic"}


class Grid(Options):
    rounds: Values[PositiveInt] = [100]
    depth: Values[PositiveInt] = [6]
    eta: Values[Share] = [0.3]
    colsample_bytree: Values[Share] = [1.0]
    subsample: Values[Share] = [1.0]


class Settings(GridSettings):
    COST = 0.08

    grid: Grid = Grid()


def fit(training: Training, settings: Settings) -> Fitted:
    candidates = combinations(settings.grid.model_dump())
    learner = partial(_boosters, training.task)
    return tune(training, settings, Encoder(training.predictors), candidates, learner)


def new_booster(
    data: xgboost.DMatrix, task: Task, seed: int, parameters: dict[str, Any]
) -> xgboost.Booster:
    renamed = {"max_depth" if key == "depth" else key: value for key, value in parameters.items()}
    common = {"objective": OBJECTIVES[task], "seed": seed, "nthread": 1}
    return xgboost.Booster(common | renamed, [data])


def boost(booster: xgboost.Booster, data: xgboost.DMatrix, rounds: range) -> None:
    """`xgboost.train` without its checks in every round, a third of its time on small data."""
    for number in rounds:
        _check_call(_LIB.XGBoosterUpdateOneIter(booster.handle, number, data.handle))


def count_nodes(booster: xgboost.Booster) -> int:
    return sum(tree.count("\n") for tree in booster.get_dump())


def _boosters(
    task: Task, x: np.ndarray, y: np.ndarray, candidates: list[Candidate], seed: int
) -> Iterator[Trained]:
    """Settings that differ only in their rounds share one booster."""
    data = xgboost.DMatrix(x, y, nthread=1)
    most_rounds = max(candidate["rounds"] for candidate in candidates)
    boosters: dict[tuple[float, ...], xgboost.Booster] = {}
    for candidate in candidates:
        parameters = {key: value for key, value in candidate.items() if key != "rounds"}
        key = tuple(parameters.values())
        if key not in boosters:
            parameters |= {"tree_method": "exact", "base_score": 0.5}
            boosters[key] = new_booster(data, task, seed, parameters)
            boost(boosters[key], data, range(most_rounds))
        predict = partial(boosters[key].inplace_predict, iteration_range=(0, candidate["rounds"]))
        # Counting is slow, and only the final fit's size is kept.
        yield Trained(predict, count_nodes(boosters[key]) if len(candidates) == 1 else None)
