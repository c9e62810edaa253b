"""What every kind of outcome provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from math import inf
from typing import Any, ClassVar, Self

import numpy as np

from bakeoff.errors import Refused
from bakeoff.outcomes.evidence import Curve, Evidence, Statistic, bins
from bakeoff.srl.terms.expressions import Expression

# Named columns with a value a row; NaN means no prediction. `score` is always among them.
Prediction = Mapping[str, Any]
# From what a model puts out, its response, to a prediction.
Interpreter = Callable[[np.ndarray], Prediction]
About = Mapping[str, Any]  # the description of a user's table, and what model.json adds to it
Answers = tuple[dict[str, np.ndarray], str]  # the columns that `predict` adds, and what they mean


def metric_key(typed: str) -> str:
    """`log_loss`, `Log-loss` and `test_log_loss` are the same."""
    return "_".join(typed.lower().replace("-", " ").split()).removeprefix("test_")


@dataclass(frozen=True)
class Metric:
    name: str  # its column in scores.csv
    label: str
    digits: int | None = None  # None for a proportion, which readers see in points
    bounds: tuple[float, float] = (-inf, inf)
    higher_is_better: bool = True
    floored: bool = False  # at 0, in means over datasets, as in the paper
    chance: float | None = None  # the score of a model that knows nothing
    misleads: str = ""  # why no verdict may rest on it

    @property
    def key(self) -> str:
        return self.name.removeprefix("test_")

    @property
    def short(self) -> str:
        return self.label.removeprefix("Test ")


@dataclass(frozen=True)
class Outcome(ABC):
    """A subclass may add fields: arrays with a value a row, and plain constants."""

    values: np.ndarray  # floats; a class is its position, so the positive one of two is 1
    weights: np.ndarray | None = None

    task: ClassVar[str]
    label: ClassVar[str]
    endpoint: ClassVar[str]  # its name in the paper's Table 1
    guess: ClassVar[str]  # what the baseline amounts to, in words
    role: ClassVar[str]  # how the names of its estimators end
    ratio: ClassVar[str] = ""  # what the exponential of a coefficient is called
    metrics: ClassVar[tuple[Metric, ...]]
    headline: ClassVar[Metric]
    tuning_score: ClassVar[Metric | None] = None  # of the out-of-fold predictions
    tuned_by: ClassVar[str]  # which of `fold_scores` tuning minimises
    blended_by: ClassVar[str] = ""  # the column of predictions that a stack can average

    # Rows and splits

    def __len__(self) -> int:
        return len(self.values)

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}

    def constants(self) -> dict[str, float]:
        return {name: value for name, value in vars(self).items() if isinstance(value, int | float)}

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, **{name: array[rows] for name, array in self.arrays().items()})

    def average(self, by_row: Any) -> Any:
        return np.average(np.asarray(by_row), axis=0, weights=self.weights)

    def row_weights(self) -> np.ndarray:
        return np.ones(len(self)) if self.weights is None else self.weights

    def class_rows(self) -> list[np.ndarray]:
        """For each class in order, which rows have it. A number has no classes."""
        return []

    def events(self) -> np.ndarray:
        """1 in the rows that every part of a split needs its share of."""
        return np.zeros(len(self))

    def event_count(self) -> int | None:
        return None

    def strata(self, by_size: bool = False) -> np.ndarray:
        """The groups that every fold gets its share of. The paper also grouped numbers by size."""
        return self.events()

    def sample(self, shuffled: np.ndarray, count: int) -> np.ndarray:
        """`count` of these rows, which keep the shares of the strata."""
        ordered = shuffled[np.argsort(self.strata()[shuffled], kind="stable")]
        return ordered[((np.arange(count) + 0.5) * len(ordered) / max(count, 1)).astype(int)]

    def varies(self) -> bool:
        """Whether a model can be trained or scored on these rows."""
        return bool(np.ptp(self.values))

    # Models

    def for_estimator(self) -> tuple[Any, dict[str, Any]]:
        """The `y` and the keywords of an estimator's `fit`."""
        return self.values, {} if self.weights is None else {"sample_weight": self.weights}

    def respond(self, estimator: Any, x: Any) -> np.ndarray:
        return estimator.predict(x)

    def widened(self, estimator: Any, own: np.ndarray) -> np.ndarray:
        """An estimator's predictions as responses, though its rows may have lacked a class."""
        return own

    def as_means(self) -> tuple[np.ndarray, np.ndarray | None]:
        """Targets and weights such that a group's weighted mean gives its best response."""
        return self.values, self.weights

    def from_means(self, means: np.ndarray) -> np.ndarray:
        return means

    def baseline(self) -> Any:
        """The response of a model with no predictors."""
        targets, weights = self.as_means()
        return self.from_means(np.average(targets, axis=0, weights=weights))

    def no_responses(self) -> np.ndarray:
        return np.full((len(self), *np.shape(self.baseline())), np.nan)

    def prediction(self, response: np.ndarray) -> Prediction:
        return {"score": response}

    def interpreter(self, out_of_fold: np.ndarray, are_decisions: bool = False) -> Interpreter:
        """It may learn from a model's responses for these rows, which may be decision values."""
        return self.prediction

    # Scores

    @abstractmethod
    def loss(self, prediction: Prediction) -> float:
        """The mean loss, by which a model is tuned and a transparent one is chosen."""

    def baseline_loss(self) -> float:
        """The loss of a model with no predictors."""
        guess = self.baseline()
        return self.loss(self.prediction(np.full((len(self), *np.shape(guess)), guess)))

    def loss_explained(self, prediction: Prediction, whole: Self | None = None) -> float:
        """The share of the baseline's loss that a prediction removes."""
        whole = whole or self
        baseline = whole.baseline_loss()
        return 1 - self.loss(prediction) / baseline if whole.varies() and baseline > 0 else np.nan

    def fold_scores(self, prediction: Prediction) -> dict[str, float]:
        """What tuning keeps of one fold."""
        return {self.tuned_by: self.loss(prediction)}

    @abstractmethod
    def headline_score(self, prediction: Prediction, whole: Self | None = None) -> float:
        """NaN if undefined. Given `whole`, all rows, every test part is scored on its scale."""

    @abstractmethod
    def other_scores(self, prediction: Prediction) -> dict[str, float]:
        """The further metrics of test rows, by name."""

    @classmethod
    def metric_named(cls, name: str | None) -> Metric:
        """The metric that a user named for a verdict; by default, the headline."""
        key = metric_key(name or cls.headline.key)
        metric = next((each for each in cls.metrics if each.key == key), None)
        if metric and not metric.misleads:
            return metric
        why = metric.misleads if metric else "it is no score of this kind of outcome"
        usable = ", ".join(each.key for each in cls.metrics if not each.misleads)
        raise Refused(
            f"--metric: {name!r} cannot judge the models, as {why}. Take one of: {usable}."
        )

    # Reports

    def curves(self, prediction: Prediction) -> dict[str, Curve]:
        """What a study's report plots of test predictions, by the name of the plot."""
        return {}

    def in_words(self, about: About) -> str:
        """What a reader should know of these rows' outcomes."""
        return ""

    @classmethod
    def predicted(cls, about: About) -> str:
        """What an effect plot has on its vertical axis."""
        return f"Predicted {about['target']}"

    @abstractmethod
    def statistics(self, prediction: Prediction, about: About) -> list[Statistic]:
        """How well one model predicts these rows. The headline metric comes first."""

    def by_class(self, prediction: Prediction, about: About) -> dict[str, list[Statistic]]:
        return {}

    @abstractmethod
    def evidence(self, predictions: Mapping[str, Prediction], rows: int, about: About) -> Evidence:
        """Some models' predictions for these outcomes, of so many different rows."""

    def observed(self) -> float:
        """What these rows' predictions should average."""
        return self.baseline()

    def calibration(self, predicted: np.ndarray, rows: int) -> Curve:
        """The mean prediction, and the observed value, in groups of rows."""
        groups = [(self.take(each), predicted[each]) for each in bins(predicted, rows)]
        means = [group.mean_prediction(own) for group, own in groups]
        return np.array(means), np.array([group.observed() for group, _ in groups])

    def mean_prediction(self, predicted: np.ndarray) -> float:
        return self.average(predicted)

    # The model to take away

    def learned(self, prediction: Prediction, rows: int) -> dict[str, Any]:
        """What model.json keeps of the predictions for test rows."""
        return {}

    @classmethod
    def use_in_words(cls, about: About) -> str:
        """What a reader needs besides the equation, to get what `predict` gives."""
        return ""

    @classmethod
    def from_equation(cls, eta: np.ndarray, mean: np.ndarray, about: About) -> Prediction:
        """From the linear predictor and its inverse link: by any class, and by row."""
        return {"score": mean}

    @classmethod
    @abstractmethod
    def answers(cls, prediction: Prediction, new: Any, about: About) -> Answers:
        """What `bakeoff predict` adds for the `new` rows."""

    @classmethod
    @abstractmethod
    def formulas(
        cls, means: list[Expression], exposure: Expression, about: About
    ) -> dict[str, Expression]:
        """`answers`, for an export. There is one mean, or one for each class."""
