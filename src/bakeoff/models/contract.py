"""What a model declares, what it is given and what it returns."""

import importlib.util
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, TypeVar

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from bakeoff.errors import Refused
from bakeoff.options import Options
from bakeoff.outcomes import Outcome, Prediction

T = TypeVar("T")
Values = Annotated[list[T], Field(min_length=1)]
Share = Annotated[float, Field(gt=0, le=1)]
Folds = list[tuple[np.ndarray, np.ndarray]]
# The settings to change, or None to leave the model out; and what a reader must be told of it.
Adaptation = tuple[dict[str, Any] | None, str]
LONG_TABLE = 10_000  # rows
IN_EVERY_FIT = {"numpy", "pandas", "scipy"}
FOR_READERS = ("label", "description", "cite")  # settings that tell of one model, and fit nothing


class Shape(Options):
    """What a user asks of an equation."""

    max_terms: PositiveInt = 20
    always: list[str] = []
    monotone: dict[str, Literal[1, -1] | list[str]] = {}
    products: bool = True
    steps: bool = True


@dataclass(frozen=True)
class Training:
    """All that a model may learn from. Test rows are not in it."""

    predictors: pd.DataFrame
    outcome: Outcome
    folds: Folds
    seed: int
    repeat: int = 0
    finished_search: pd.DataFrame | None = None  # the `tuning` of a fit with the same `search()`
    groups: np.ndarray | None = None  # the group of each row, if rows are not independent
    is_final: bool = False  # whether there are no test rows, so that this is the model that is kept


@dataclass(frozen=True)
class Explanation:
    """What a transparent model tells of itself."""

    model: dict[str, Any]  # the estimator's JSON
    coefficients: pd.DataFrame
    equation: str
    # What the best equation of at most so many terms predicts, if the model knows it.
    by_size: Callable[[pd.DataFrame], Mapping[int, Prediction]]


@dataclass(frozen=True)
class Fitted:
    """What a fit returns."""

    predict: Callable[[pd.DataFrame], Prediction]
    out_of_fold: Prediction  # at the chosen setting, one a training row
    size: int | None  # terms, tree nodes, support vectors or weights
    chosen: dict[str, Any] = field(default_factory=dict)
    tuning: pd.DataFrame = field(default_factory=pd.DataFrame)
    explanation: Explanation | None = None
    predictors: list[str] | None = None  # those that it uses, if it knows them
    in_words: str = ""  # the fitted model, for a person to read
    versions: dict[str, str] = field(default_factory=dict)  # of libraries outside this Python


def added(default: Any, **checks: Any) -> Any:
    """A setting that stays out of a fit's key at its default, so that earlier results stand."""
    return Field(default=default, exclude_if=lambda value: value == default, **checks)


class Needs(NamedTuple):
    """What one fit asks of the machine. It is no part of the fit's key."""

    threads: int = 1
    gpus: int = 0
    conda: str | None = None  # the file of its own environment


class Model(Options, ABC):
    """A kind of model. Its fields are its settings.

    Its file imports libraries only inside functions, so that making a plan stays quick.
    """

    LABEL: ClassVar[str] = ""  # in reports
    IN_FULL: ClassVar[str] = ""  # where the label needs explaining
    METHOD: ClassVar[str] = ""  # completes "RF is ..." in the methods; [@Key] cites references.bib
    # Part of a fit's key. Raise it when the same settings would predict otherwise.
    REVISION: ClassVar[int]
    # It is "not applicable" to any other kind of outcome.
    OUTCOMES: ClassVar[tuple[type[Outcome], ...]]
    TAKES_WEIGHTS: ClassVar[bool] = True
    TRANSPARENT: ClassVar[bool] = False
    USES_PREDICTORS: ClassVar[bool] = True
    # What it always passes to its library, where that differs from the library's defaults.
    FIXED: ClassVar[dict[str, Any]] = {}
    # Imported once for all fits. Each fit records their versions.
    MODULES: ClassVar[tuple[str, ...]] = ()
    EXTRA: ClassVar[str] = ""  # the extra of ours that installs them, if they are optional
    # Rough seconds for a thousand cells of data and one fold: it orders jobs and sizes requests.
    COST: ClassVar[float] = 0.01

    label: str | None = Field(default=None, min_length=1, exclude=True)  # in place of LABEL
    description: str | None = Field(default=None, exclude=True)  # in place of METHOD
    cite: str | None = Field(default=None, exclude=True)  # BibTeX entries

    @abstractmethod
    def fit(self, training: Training) -> Fitted:
        """Tune on the training rows' folds, and fit to all of those rows."""

    def fit_for(self, training: Training, new: pd.DataFrame) -> Fitted:
        """Like `fit`, for a model that must be told at once which rows it will predict."""
        return self.fit(training)

    def predictors_used(self, fitted: Fitted, training: Training) -> list[str] | None:
        """The predictors that a fit uses. A black box counts as using all that it was given."""
        return fitted.predictors if self.is_transparent() else list(training.predictors)

    def method(self) -> str:
        """What the methods say that it is."""
        return self.description or self.METHOD

    @property
    def kind(self) -> str:
        return type(self).__module__.rpartition(".")[2]

    def is_transparent(self) -> bool:
        return self.TRANSPARENT

    def needs(self) -> Needs:
        return Needs()

    def lacks(self, outcome: Outcome) -> str | None:
        """The reason why it is not applicable to this outcome, or None if it is."""
        if type(outcome) not in self.OUTCOMES:
            return f"it does not take a {outcome.label.lower()} outcome"
        if outcome.weights is not None and not self.TAKES_WEIGHTS:
            return "it does not take weights"
        return None

    def libraries(self) -> set[str]:
        """The top-level modules whose versions a fit records."""
        return IN_EVERY_FIT | {module.partition(".")[0] for module in self.MODULES}

    def require_installed(self) -> None:
        if self.EXTRA and not all(map(importlib.util.find_spec, self.libraries())):
            raise Refused(f"{self.kind} needs a library: install bakeoff's `{self.EXTRA}` extra.")

    def behaviour(self) -> Any:
        """What decides its predictions besides its settings, as JSON."""
        return [self.kind, self.REVISION]

    def settings(self, outcome: type[Outcome] | None = None) -> dict[str, Any]:
        """The settings that matter for this kind of outcome, as JSON."""
        return self.model_dump(mode="json")

    def keyed_settings(self, outcome: type[Outcome] | None) -> dict[str, Any]:
        """The settings that a fit's key holds."""
        return self.settings(outcome)

    def search(self) -> dict[str, Any] | None:
        """The settings that decide its `tuning`, if others only choose from it."""
        return None

    def for_table(self, predictors: pd.DataFrame, shape: Shape) -> Adaptation:
        """How `bakeoff compare` adapts it to a table, and to the equation that the user wants."""
        return {}, ""

    @classmethod  # noqa: B027
    def warm_up(cls, settings: dict[str, Any]) -> None:
        """Load compiled code, so that a fit's run time is the fitting alone."""
