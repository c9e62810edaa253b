"""What a model file receives and what it returns.

A file in `bakeoff.models` defines `Settings`, a subclass of `ModelSettings`, and
`fit(training, settings) -> Fitted`.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, ClassVar, TypeVar

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field

from bakeoff.data.dataset import Task

T = TypeVar("T")
Values = Annotated[list[T], Field(min_length=1)]
Share = Annotated[float, Field(gt=0, le=1)]
Folds = list[tuple[np.ndarray, np.ndarray]]


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class ModelSettings(Options):
    # Besides the model's own file, the code whose change calls for a refit, as globs in bakeoff/.
    SOURCES: ClassVar[tuple[str, ...]] = ()
    TRANSPARENT: ClassVar[bool] = False
    # Rough seconds for a thousand cells of data and one fold: it orders jobs and sizes requests.
    COST: ClassVar[float] = 0.01

    def is_transparent(self) -> bool:
        return self.TRANSPARENT

    def warm_up(self, task: Task) -> None:
        """Import and compile what the fit needs, so that its run time is the fitting alone."""

    def source_files(self) -> list[Path]:
        package = Path(__file__).parents[1]
        return [path for pattern in self.SOURCES for path in sorted(package.glob(pattern))]


@dataclass(frozen=True)
class Training:
    """All that a model may learn from. Test rows are not in it."""

    predictors: pd.DataFrame
    outcome: np.ndarray
    task: Task
    folds: Folds
    seed: int
    repeat: int = 0


@dataclass(frozen=True)
class Prediction:
    score: np.ndarray  # the predicted number; in a binary task, what AUC ranks by
    probability: np.ndarray
    label: np.ndarray

    @classmethod
    def of(cls, response: np.ndarray, task: Task) -> "Prediction":
        """From predicted numbers or probabilities, in which NaN means no prediction."""
        if task == "regression":
            blank = np.full(len(response), np.nan)
            return cls(response, blank, blank)
        return cls(response, response, np.where(np.isnan(response), np.nan, response > 0.5))


@dataclass(frozen=True)
class Explanation:
    model: str  # the estimator's JSON
    coefficients: pd.DataFrame
    equation: str
    fold_terms: list[list[str]]
    candidates: int


@dataclass(frozen=True)
class Fitted:
    predict: Callable[[pd.DataFrame], Prediction]
    out_of_fold: Prediction  # at the chosen setting, one a training row
    size: int | None  # terms, tree nodes, support vectors or weights
    chosen: dict[str, Any] = field(default_factory=dict)
    tuning: pd.DataFrame = field(default_factory=pd.DataFrame)
    explanation: Explanation | None = None
