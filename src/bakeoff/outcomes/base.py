"""What every kind of outcome provides."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import inf
from typing import Any, ClassVar, Self

import numpy as np

# Named columns with a value a row; NaN means no prediction. `score` is always among them.
Prediction = Mapping[str, Any]
Curve = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Metric:
    name: str  # its column in scores.csv
    label: str
    digits: int | None = None  # None for a proportion, which readers see in points
    bounds: tuple[float, float] = (-inf, inf)
    higher_is_better: bool = True
    floored: bool = False  # at 0, in means over datasets, as in the paper
    chance: float | None = None  # the score of a model that knows nothing

    @property
    def short(self) -> str:
        return self.label.removeprefix("Test ")


@dataclass(frozen=True)
class Outcome(ABC):
    values: np.ndarray  # floats; a class is its position, so the positive one of two is 1

    task: ClassVar[str]
    label: ClassVar[str]
    endpoint: ClassVar[str]  # its name in the paper's Table 1
    guess: ClassVar[str]  # what the baseline amounts to, in words
    metrics: ClassVar[tuple[Metric, ...]]
    headline: ClassVar[Metric]
    tuning_score: ClassVar[Metric | None] = None  # of the out-of-fold predictions
    tuned_by: ClassVar[str]  # which of `fold_scores` tuning minimises
    response: ClassVar[str]  # the column of a prediction that holds the expected value

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, values=self.values[rows])

    def class_rows(self) -> list[np.ndarray]:
        """For each class in order, which rows have it. A number has no classes."""
        return []

    def events(self) -> np.ndarray:
        """1 in the rows that every part of a split needs its share of."""
        return np.zeros(len(self))

    def strata(self) -> np.ndarray:
        """The groups within which the paper's black boxes drew their folds."""
        return self.events()

    def sample(self, shuffled: np.ndarray, count: int) -> np.ndarray:
        """The first `count` of these rows that keep the shares of any classes."""
        return shuffled[:count]

    def baseline(self) -> float:
        """The response of a model with no predictors."""
        return float(self.values.mean())

    @classmethod
    @abstractmethod
    def prediction(cls, response: np.ndarray) -> Prediction:
        """The prediction that these expected values amount to."""

    @classmethod
    @abstractmethod
    def answers(
        cls, response: np.ndarray, about: Mapping[str, Any], threshold: float
    ) -> dict[str, np.ndarray]:
        """The columns that `bakeoff predict` adds. `about` describes the training table."""

    @abstractmethod
    def loss(self, prediction: Prediction) -> float:
        """The mean loss, by which a model is tuned and a transparent one is chosen."""

    @abstractmethod
    def fold_scores(self, prediction: Prediction) -> dict[str, float]:
        """What tuning keeps of one fold."""

    @abstractmethod
    def headline_score(self, prediction: Prediction, whole: "Outcome | None" = None) -> float:
        """NaN if undefined. Given `whole`, all rows, every test part is scored on its scale."""

    @abstractmethod
    def other_scores(self, prediction: Prediction) -> dict[str, float]:
        """The further metrics of test rows, by name."""

    @abstractmethod
    def curves(self, prediction: Prediction) -> dict[str, Curve]:
        """What a report plots of test predictions, by the name of the plot."""
