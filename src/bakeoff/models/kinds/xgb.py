"""XGBoost with the defaults of version 1.7, which the paper used."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from pydantic import PositiveInt

from bakeoff.models.contract import Fitted, Share, Training, Values
from bakeoff.models.encoding import MatrixEncoder, Scaler
from bakeoff.models.tuning import Candidate, Trained, Tuned, combinations
from bakeoff.options import Options
from bakeoff.outcomes import Binary, Count, Multiclass, Outcome, Regression, Survival

OBJECTIVES: dict[type[Outcome], str] = {
    Regression: "reg:squarederror",
    Binary: "binary:logistic",
    Multiclass: "multi:softprob",
    Count: "count:poisson",
    Survival: "count:poisson",
}


class Grid(Options):
    rounds: Values[PositiveInt] = [100]
    depth: Values[PositiveInt] = [6]
    eta: Values[Share] = [0.3]
    colsample_bytree: Values[Share] = [1.0]
    subsample: Values[Share] = [1.0]


class Kind(Tuned):
    LABEL = "XGB"
    IN_FULL = "extreme gradient boosting"
    METHOD = "gradient boosting of trees by XGBoost [@Chen2016]"
    REVISION = 1
    OUTCOMES = tuple(OBJECTIVES)
    FIXED = {"tree_method": "exact", "base_score": 0.5}
    MODULES = ("xgboost",)
    COST = 0.08

    grid: Grid = Grid()
    scale: bool = True  # xgboost works in float32, which loses a small spread about a large value

    def fit(self, training: Training) -> Fitted:
        target = BoosterTarget(training.outcome, self.scale)

        def learner(
            x: np.ndarray, y: Outcome, tried: list[Candidate], seed: int
        ) -> Iterator[Trained]:
            """Train the candidates. Those that differ only in their rounds share one booster."""
            data = target.data(x, y)
            most_rounds = max(candidate["rounds"] for candidate in tried)
            boosters: dict[tuple[float, ...], Any] = {}
            for candidate in tried:
                key = tuple(value for name, value in candidate.items() if name != "rounds")
                if key not in boosters:
                    boosters[key] = target.booster(data, seed, candidate | self.FIXED)
                    boost(boosters[key], data, range(most_rounds))
                # Counting is slow, and only the final fit's size is kept.
                size = count_nodes(boosters[key]) if len(tried) == 1 else None
                yield Trained(partial(target.respond, boosters[key], candidate["rounds"]), size)

        encoder = MatrixEncoder(training.predictors, ranks=self.scale)
        return self.tune(training, encoder, combinations(self.grid.model_dump()), learner)


class BoosterTarget:
    """An outcome as xgboost takes it. Rates weighted by exposure are counts with an offset."""

    def __init__(self, outcome: Outcome, scale: bool) -> None:
        self.outcome = outcome
        self.objective = {"objective": OBJECTIVES[type(outcome)]}
        self.scaler = Scaler(outcome.values, scale and isinstance(outcome, Regression))
        if isinstance(outcome, Count):
            self.scaler.sd = outcome.baseline()
        if isinstance(outcome, Multiclass):
            self.objective["num_class"] = str(outcome.classes)

    def data(self, x: np.ndarray, y: Outcome | None = None) -> Any:
        import xgboost

        if y is None:
            return xgboost.DMatrix(x, nthread=1)
        targets, weights = (y.values, y.weights) if y.class_rows() else y.as_means()
        weights = None if weights is None else weights / weights.mean()
        return xgboost.DMatrix(x, self.scaler(targets), weight=weights, nthread=1)

    def booster(self, data: Any, seed: int, parameters: dict[str, Any]) -> Any:
        import xgboost

        renamed = {"max_depth" if key == "depth" else key: v for key, v in parameters.items()}
        renamed.pop("rounds", None)
        return xgboost.Booster(self.objective | {"seed": seed, "nthread": 1} | renamed, [data])

    def responses(self, predicted: np.ndarray) -> np.ndarray:
        return self.outcome.from_means(self.scaler.undo(predicted.astype(float)))

    def respond(self, booster: Any, rounds: int, x: np.ndarray) -> np.ndarray:
        return self.responses(booster.inplace_predict(x, iteration_range=(0, rounds)))


def boost(booster: Any, data: Any, rounds: range) -> None:
    for number in rounds:
        booster.update(data, number)


def count_nodes(booster: Any) -> int:
    return sum(tree.count("\n") for tree in booster.get_dump())
