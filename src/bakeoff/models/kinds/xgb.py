"""XGBoost with the defaults of version 1.7, which the paper used."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from pydantic import PositiveInt

from bakeoff.models.contract import Fitted, Share, Training, Values
from bakeoff.models.encoding import Encoder, Scaler
from bakeoff.models.tuning import Candidate, Trained, Tuned, combinations
from bakeoff.options import Options
from bakeoff.outcomes import Binary, Outcome, Regression

OBJECTIVES = {Regression: "reg:squarederror", Binary: "binary:logistic"}


class Grid(Options):
    rounds: Values[PositiveInt] = [100]
    depth: Values[PositiveInt] = [6]
    eta: Values[Share] = [0.3]
    colsample_bytree: Values[Share] = [1.0]
    subsample: Values[Share] = [1.0]


class Kind(Tuned):
    LABEL, IN_FULL = "XGB", "extreme gradient boosting"
    REVISION = 1
    MODULES = ("xgboost",)
    COST = 0.08

    grid: Grid = Grid()
    scale: bool = True  # xgboost works in float32, which loses a small spread about a large value

    def fit(self, training: Training) -> Fitted:
        outcome = training.outcome
        scaler = Scaler(outcome.values, self.scale and isinstance(outcome, Regression))

        def learner(
            x: np.ndarray, y: np.ndarray, tried: list[Candidate], seed: int
        ) -> Iterator[Trained]:
            """Settings that differ only in their rounds share one booster."""
            data, most_rounds = matrix(x, scaler(y)), max(each["rounds"] for each in tried)
            boosters: dict[tuple[float, ...], Any] = {}
            for candidate in tried:
                key = tuple(value for name, value in candidate.items() if name != "rounds")
                if key not in boosters:
                    parameters = candidate | {"tree_method": "exact", "base_score": 0.5}
                    boosters[key] = new_booster(data, outcome, seed, parameters)
                    boost(boosters[key], data, range(most_rounds))
                # Counting is slow, and only the final fit's size is kept.
                size = count_nodes(boosters[key]) if len(tried) == 1 else None
                yield Trained(partial(respond, boosters[key], candidate["rounds"], scaler), size)

        encoder = Encoder(training.predictors, ranks=self.scale)
        return self.tune(training, encoder, combinations(self.grid.model_dump()), learner)


def matrix(x: np.ndarray, y: np.ndarray | None = None) -> Any:
    import xgboost

    return xgboost.DMatrix(x, y, nthread=1)


def new_booster(data: Any, outcome: Outcome, seed: int, parameters: dict[str, Any]) -> Any:
    import xgboost

    renamed = {"max_depth" if key == "depth" else key: value for key, value in parameters.items()}
    renamed.pop("rounds", None)
    common = {"objective": OBJECTIVES[type(outcome)], "seed": seed, "nthread": 1}
    return xgboost.Booster(common | renamed, [data])


def boost(booster: Any, data: Any, rounds: range) -> None:
    for number in rounds:
        booster.update(data, number)


def respond(booster: Any, rounds: int, scaler: Scaler, x: np.ndarray) -> np.ndarray:
    return scaler.undo(booster.inplace_predict(x, iteration_range=(0, rounds)).astype(float))


def count_nodes(booster: Any) -> int:
    return sum(tree.count("\n") for tree in booster.get_dump())
