"""The sparsity-ranked lasso, with sparseR's defaults."""

from typing import ClassVar, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt

from bakeoff.data.dataset import Task
from bakeoff.fitting.contract import Fitted, ModelSettings, Share, Training
from bakeoff.fitting.transparent import fit_transparent, toy_training


class Settings(ModelSettings):
    SOURCES: ClassVar[tuple[str, ...]] = ("srl/**/*.py", "fitting/transparent.py")
    TRANSPARENT = True

    interactions: NonNegativeInt = 1
    poly: PositiveInt = 2
    gamma: NonNegativeFloat = 0.5
    cumulative_interactions: bool = False
    cumulative_poly: bool = True
    pool: bool = False
    filter: Literal["nzv", "zv"] = "nzv"
    penalty: Literal["lasso", "mcp", "scad"] = "lasso"
    l1_ratio: Share = 1.0
    select: Literal["min", "1se"] = "min"
    n_lambdas: int = Field(100, ge=2)
    lambda_min_ratio: float = Field(0.005, gt=0, lt=1)

    def warm_up(self, task: Task) -> None:
        fit(toy_training(task), self)


def fit(training: Training, settings: Settings) -> Fitted:
    from bakeoff.srl import SparsityRankedClassifier, SparsityRankedRegressor

    estimator = SparsityRankedClassifier if training.task == "binary" else SparsityRankedRegressor
    return fit_transparent(estimator(**settings.model_dump()), training)
