"""What every kind of outcome provides: its values, strata, loss and metrics."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from math import inf
from typing import Any, ClassVar, Self

import numpy as np

from bakeoff.errors import Refused

# Named columns with a value a row; NaN means no prediction. `score` is always among them.
Prediction = Mapping[str, Any]
# Turns what a model puts out, its response, into a prediction.
Interpreter = Callable[[np.ndarray], Prediction]


def metric_key(typed: str) -> str:
    """Normalise a metric's name, so that `log_loss`, `Log-loss` and `test_log_loss` agree."""
    return "_".join(typed.lower().replace("-", " ").split()).removeprefix("test_")


def sklearn_metric(name: str, *arrays: Any, **options: Any) -> Any:
    """Call a function of `sklearn.metrics`, which commands that score nothing never load."""
    from sklearn import metrics

    return getattr(metrics, name)(*arrays, **options)


@dataclass(frozen=True)
class Metric:
    """A score of predictions. To add one, list it in its outcome's `metrics`."""

    name: str  # its column in scores.csv
    label: str
    function: Callable[[Any, Prediction], float]  # of an outcome and its rows' prediction
    higher_is_better: bool = True
    digits: int | None = None  # None for a proportion, which readers see in points
    bounds: tuple[float, float] = (-inf, inf)
    floored: bool = False  # at 0, in means over datasets, as in the paper
    chance: float | None = None  # the score of a model that knows nothing
    is_loss_explained: bool = False  # whether it equals `Outcome.loss_explained`, as R² does
    misleads: str = ""  # why no verdict may rest on it

    @property
    def key(self) -> str:
        return self.name.removeprefix("test_")

    @property
    def short(self) -> str:
        return self.label.removeprefix("Test ")

    def score(self, outcome: "Outcome", prediction: Prediction) -> float:
        """The metric of these rows, or NaN if they do not define it."""
        return float(self.function(outcome, prediction))


@dataclass(frozen=True)
class Outcome(ABC):
    """The outcome of some rows.

    A new kind sets `task`, `label`, `headline` and `metrics`, and defines `loss`. The other
    methods suit a number whose mean is predicted. A kind may add fields: arrays with a value a row,
    and plain constants.
    """

    values: np.ndarray  # floats; a class is its position, so the positive one of two is 1
    weights: np.ndarray | None = None

    task: ClassVar[str]
    label: ClassVar[str]
    headline: ClassVar[Metric]
    metrics: ClassVar[tuple[Metric, ...]]
    tuning_score: ClassVar[Metric | None] = None  # of the out-of-fold predictions
    tuned_by: ClassVar[str] = "loss"  # which of `fold_scores` tuning minimises
    role: ClassVar[str] = "Regressor"  # how the names of its estimators end
    has_classes: ClassVar[bool] = False  # whether its values are the codes of labels
    position: ClassVar[float] = inf  # among the kinds, in tables
    bounds: ClassVar[tuple[float, float]] = (-inf, inf)  # of a response

    @classmethod
    def of(cls, y: Any) -> Self:
        """The outcome that a series of plain values amounts to, as a simulation draws them."""
        return cls(y.to_numpy(float))

    # Rows and splits

    def __len__(self) -> int:
        return len(self.values)

    def arrays(self) -> dict[str, np.ndarray]:
        """The fields that have a value a row."""
        return {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}

    def constants(self) -> dict[str, float]:
        """The fields that hold for all rows."""
        return {name: value for name, value in vars(self).items() if isinstance(value, int | float)}

    def take(self, rows: np.ndarray) -> Self:
        """The outcome of some of the rows."""
        return replace(self, **{name: array[rows] for name, array in self.arrays().items()})

    def average(self, by_row: Any) -> Any:
        """The weighted mean over the rows."""
        return np.average(np.asarray(by_row), axis=0, weights=self.weights)

    def row_weights(self) -> np.ndarray:
        """The weights, which are all 1 if the rows have none."""
        return np.ones(len(self)) if self.weights is None else self.weights

    def class_rows(self) -> list[np.ndarray]:
        """For each class in order, which rows have it. A number has no classes."""
        return []

    def events(self) -> np.ndarray:
        """1 in the rows that every part of a split needs its share of."""
        return np.zeros(len(self))

    def event_count(self) -> int | None:
        """How many events the rows hold, if this kind has events."""
        return None

    def strata(self, by_size: bool = False) -> np.ndarray:
        """The groups that every fold gets its share of. The paper also grouped numbers by size."""
        return self.events()

    def sample(self, shuffled: np.ndarray, count: int) -> np.ndarray:
        """Pick `count` of the shuffled rows, keeping the shares of the strata."""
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
        """A fitted estimator's responses for the rows of `x`."""
        return estimator.predict(x)

    def widened(self, estimator: Any, own: np.ndarray) -> np.ndarray:
        """An estimator's predictions as responses, though its rows may have lacked a class."""
        return own

    def as_means(self) -> tuple[np.ndarray, np.ndarray | None]:
        """Targets and weights such that a group's weighted mean gives its best response."""
        return self.values, self.weights

    def from_means(self, means: np.ndarray) -> np.ndarray:
        """The responses for weighted means of the targets of `as_means`."""
        return means

    def baseline(self) -> Any:
        """The response of a model with no predictors."""
        targets, weights = self.as_means()
        return self.from_means(np.average(targets, axis=0, weights=weights))

    def no_responses(self) -> np.ndarray:
        """An array of NaN in the shape of these rows' responses."""
        return np.full((len(self), *np.shape(self.baseline())), np.nan)

    def prediction(self, response: np.ndarray) -> Prediction:
        """The prediction that these responses amount to."""
        return {"score": response}

    def response(self, prediction: Prediction) -> np.ndarray:
        """The responses that a prediction holds."""
        return np.asarray(prediction["score"])

    def expected(self, prediction: Prediction) -> np.ndarray:
        """What a prediction expects of each row, as a user's metric gets it."""
        return self.response(prediction)

    def interpreter(self, out_of_fold: np.ndarray, are_decisions: bool = False) -> Interpreter:
        """Like `prediction`, but it may learn from a model's responses for these rows."""
        return self.prediction

    # Scores

    @abstractmethod
    def loss(self, prediction: Prediction) -> float:
        """The mean loss, by which models are tuned. It runs in loops, so it must be quick."""

    def baseline_loss(self) -> float:
        """The loss of a model with no predictors."""
        guess = self.baseline()
        return self.loss(self.prediction(np.full((len(self), *np.shape(guess)), guess)))

    def loss_explained(self, prediction: Prediction, whole: Self | None = None) -> float:
        """The share of the baseline's loss that a prediction removes.

        The baseline is that of these rows, or of `whole`.
        """
        whole = whole or self
        baseline = whole.baseline_loss()
        return 1 - self.loss(prediction) / baseline if whole.varies() and baseline > 0 else np.nan

    def fold_scores(self, prediction: Prediction) -> dict[str, float]:
        """What tuning keeps of one fold."""
        return {self.tuned_by: self.loss(prediction)}

    def headline_score(self, prediction: Prediction, whole: Self | None = None) -> float:
        """The headline metric. Given `whole`, R² and its like are measured against all rows."""
        if whole is not None and self.headline.is_loss_explained:
            return self.loss_explained(prediction, whole)
        return self.headline.score(self, prediction)

    def other_scores(self, prediction: Prediction) -> dict[str, float]:
        """The further metrics of test rows, by name."""
        others = [each for each in self.metrics if each not in (self.headline, self.tuning_score)]
        return {metric.name: metric.score(self, prediction) for metric in others}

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
