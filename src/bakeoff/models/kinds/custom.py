"""A user's own scikit-learn estimator, named by its import path."""

from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from bakeoff.invalid_settings import require_known
from bakeoff.models import KINDS, kind_of
from bakeoff.models.building import build
from bakeoff.models.contract import Fitted, Needs, Training, Values, added
from bakeoff.models.encoding import MatrixEncoder, Scaler
from bakeoff.models.imports import Imports, imports_of
from bakeoff.models.tuning import Candidate, Inputs, Trained, Tuned, combinations, one_by_one
from bakeoff.options import resolve
from bakeoff.outcomes import OUTCOMES, Binary, Multiclass, Outcome, Regression

PROBED_ROWS = 2000


class Kind(Tuned):
    REVISION = 1
    OUTCOMES = (Regression, Binary, Multiclass)
    MODULES = ("sklearn",)

    regressor: str | None = None
    classifier: str | None = None
    input: Literal["matrix", "frame"] = "matrix"
    # Each of these two may instead hold one such mapping for each task.
    parameters: dict[str, Any] = {}
    grid: dict[str, Values[Any] | dict[str, Values[Any]]] = {}
    scale: bool = False
    transparent: bool = False
    size: str | None = None  # the fitted estimator's attribute, or the path of a function of it
    in_words: str | None = added(None)  # the path of a function of it and of `feature_names`
    threads: PositiveInt = Field(1, exclude=True)
    gpus: NonNegativeInt = Field(0, exclude=True)

    @model_validator(mode="after")
    def _estimators_take_these_parameters(self) -> Self:
        if not self._paths():
            raise ValueError("give the import path of a `regressor`, a `classifier` or both")
        if self.scale and self.input == "frame":
            raise ValueError("`scale` is for `input: matrix`; put a scaler in your pipeline")
        tasks = [kind.task for kind in self.OUTCOMES]
        if any(isinstance(values, dict) for values in self.grid.values()):
            require_known("grid", self.grid, tasks, "a task")
            if not all(isinstance(values, dict) for values in self.grid.values()):
                raise ValueError("a task's grid names parameters, as in {binary: {C: [1, 10]}}")
        for kind in self.OUTCOMES:
            if kind.role in self._paths():
                self._estimator(kind, self._candidates(kind)[0])
        for path in self._functions():
            resolve(path)
        return self

    def fit(self, training: Training) -> Fitted:
        kind = type(training.outcome)
        has_classes = bool(training.outcome.class_rows())
        candidates = self._candidates(kind)
        has_probabilities = hasattr(self._estimator(kind, candidates[0]), "predict_proba")
        encoder = MatrixEncoder(training.predictors) if self.input == "matrix" else None
        names = encoder.names if encoder else list(training.predictors)
        respond = _probabilities if has_classes and has_probabilities else kind.respond

        def train(x: Inputs, outcome: Outcome, candidate: Candidate, seed: int) -> Trained:
            model = self._estimator(kind, candidate, seed)
            y, keywords = outcome.for_estimator()
            # A frame is copied, since an estimator may change what it is given.
            prepared = Scaler(x, self.scale) if self.input == "matrix" else _copied
            model.fit(prepared(x), y.astype(int) if has_classes else y, **keywords)
            words = resolve(self.in_words)(model, feature_names=names) if self.in_words else ""
            return Trained(
                lambda new: respond(outcome, model, prepared(new)),
                self._size(model),
                in_words=str(words),
            )

        return self.tune(
            training,
            encoder or _copied,
            candidates,
            one_by_one(train),
            decision_values=has_classes and not has_probabilities,
        )

    def predictors_used(self, fitted: Fitted, training: Training) -> list[str] | None:
        """For a transparent model, those whose shuffling changes a prediction."""
        if not self.transparent:
            return super().predictors_used(fitted, training)
        rows = _copied(training.predictors.sample(frac=1, random_state=0)[:PROBED_ROWS])
        shuffled = _copied(rows.sample(frac=1, random_state=1))
        scores = fitted.predict(rows)["score"]

        def used(names: list[str]) -> list[str]:
            changed = pd.concat([rows.drop(columns=names), shuffled[names]], axis=1)
            if np.array_equal(fitted.predict(changed[rows.columns])["score"], scores):
                return []
            half = len(names) // 2  # so that a sparse model of a wide table takes few predictions
            return used(names[:half]) + used(names[half:]) if half else names

        return used(list(rows))

    def is_transparent(self) -> bool:
        return self.transparent

    def needs(self) -> Needs:
        return Needs(self.threads, self.gpus)

    def lacks(self, outcome: Outcome) -> str | None:
        from sklearn.utils.validation import has_fit_parameter

        reason = super().lacks(outcome)
        if reason:
            return reason
        if outcome.role not in self._paths():
            return f"its settings name no {outcome.role.lower()}"
        estimator = self._estimator(type(outcome), self._candidates(type(outcome))[0])
        if outcome.weights is not None and not has_fit_parameter(estimator, "sample_weight"):
            return "it does not take weights"
        return None

    def libraries(self) -> set[str]:
        return super().libraries() | self._imports.libraries

    def behaviour(self) -> Any:
        ours = KINDS if "bakeoff" in self._imports.libraries else []
        return [super().behaviour(), self._imports.own, [kind_of(kind).REVISION for kind in ours]]

    @classmethod
    def warm_up(cls, settings: dict[str, Any]) -> None:
        cls(**settings)  # which imports the user's modules

    @cached_property
    def _imports(self) -> Imports:
        return imports_of([*self._paths().values(), *self._functions()])

    def _functions(self) -> list[str]:
        sizing = [self.size] if self.size and not self.size.isidentifier() else []
        return sizing + ([self.in_words] if self.in_words else [])

    def _paths(self) -> dict[str, str]:
        paths = {"Regressor": self.regressor, "Classifier": self.classifier}
        return {role: path for role, path in paths.items() if path}

    def _candidates(self, kind: type[Outcome]) -> list[Candidate]:
        return combinations(_for_task(self.grid, kind))

    def _estimator(self, kind: type[Outcome], candidate: Candidate, seed: int = 0) -> Any:
        return build(self._paths()[kind.role], _for_task(self.parameters, kind) | candidate, seed)

    def _size(self, fitted: Any) -> int | None:
        if self.size is None:
            return None
        is_attribute = self.size.isidentifier()
        return int(getattr(fitted, self.size) if is_attribute else resolve(self.size)(fitted))


def _for_task(values: dict[str, Any], kind: type[Outcome]) -> dict[str, Any]:
    """The values for one kind of outcome. Several classes have those of two by default."""
    if not all(key in OUTCOMES and isinstance(each, dict) for key, each in values.items()):
        return values
    stand_in = values.get(Binary.task, {}) if kind.role == Binary.role else {}
    return values.get(kind.task, stand_in)


def _probabilities(outcome: Any, model: Any, x: Inputs) -> np.ndarray:
    """The responses by `predict_proba`. A single column, as in pyGAM, is that of class 1."""
    own = np.asarray(model.predict_proba(x)).reshape(len(x), -1)
    seen = np.unique(getattr(model, "classes_", []))
    if isinstance(outcome, Binary):
        return np.full(len(x), float(seen[0])) if len(seen) == 1 else own[:, -1]
    if own.shape[1] == 1 and len(seen) != 1:
        raise ValueError(f"predict_proba gives one column, but there are {outcome.classes} classes")
    return outcome.widened(model, own) if len(seen) else own


def _copied(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.reset_index(drop=True)
