"""A user's own scikit-learn estimator, named by its import path."""

import os
import pkgutil
import sys
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from bakeoff.models import KINDS, kind_of
from bakeoff.models.contract import Fitted, Training, Values
from bakeoff.models.encoding import Encoder, Scaler
from bakeoff.models.imports import Imports, imports_of
from bakeoff.models.tuning import Candidate, Trained, Tuned, combinations, one_by_one
from bakeoff.outcomes import Outcome
from bakeoff.validation import nearest


class Kind(Tuned):
    REVISION = 1
    MODULES = ("sklearn",)

    regressor: str | None = None
    classifier: str | None = None
    parameters: dict[str, Any] = {}
    grid: dict[str, Values[Any]] = {}
    scale: bool = False
    transparent: bool = False

    @model_validator(mode="after")
    def _estimators_take_these_parameters(self) -> Self:
        if not self._paths():
            raise ValueError("give the import path of a `regressor`, a `classifier` or both")
        for path in self._paths().values():
            known = _build(path).get_params()
            for key in [*self.parameters, *self.grid]:
                if key not in known:
                    raise ValueError(f"{path} has no parameter '{key}'. {nearest(key, known)}")
        return self

    def fit(self, training: Training) -> Fitted:
        path, has_classes = self._paths()[training.outcome.role], training.outcome.class_rows()
        has_probabilities = hasattr(_build(path).set_params(**self.parameters), "predict_proba")
        decides = bool(has_classes) and not has_probabilities

        def train(x: np.ndarray, outcome: Outcome, candidate: Candidate, seed: int) -> Trained:
            model, scale, (y, keywords) = (
                _build(path),
                Scaler(x, self.scale),
                outcome.for_estimator(),
            )
            seeds = {key: seed for key in model.get_params() if key.endswith("random_state")}
            model.set_params(**seeds | self.parameters | candidate)
            model.fit(scale(x), y.astype(int) if has_classes else y, **keywords)
            return Trained(lambda new: outcome.respond(model, scale(new)), None)

        encoder, candidates = Encoder(training.predictors), combinations(self.grid)
        return self.tune(training, encoder, candidates, one_by_one(train), decision_values=decides)

    def is_transparent(self) -> bool:
        return self.transparent

    def lacks(self, outcome: Outcome) -> str | None:
        from sklearn.utils.validation import has_fit_parameter

        if why := super().lacks(outcome):
            return why
        if not (path := self._paths().get(outcome.role)):
            return f"its settings name no {outcome.role.lower()}"
        takes_weights = has_fit_parameter(_build(path), "sample_weight")
        return None if outcome.weights is None or takes_weights else "it does not take weights"

    def libraries(self) -> set[str]:
        return super().libraries() | self._imports.libraries

    def behaviour(self) -> Any:
        ours = KINDS if "bakeoff" in self._imports.libraries else []
        return [super().behaviour(), self._imports.own, [kind_of(kind).REVISION for kind in ours]]

    @cached_property
    def _imports(self) -> Imports:
        return imports_of(self._paths().values())

    def _paths(self) -> dict[str, str]:
        paths = {"Regressor": self.regressor, "Classifier": self.classifier}
        return {role: path for role, path in paths.items() if path}


def _build(path: str) -> Any:
    # A module in the working folder is found, however bakeoff was started.
    if (folder := os.fspath(Path.cwd())) not in sys.path:
        sys.path.append(folder)
    try:
        make = pkgutil.resolve_name(path)
    except (ImportError, AttributeError, SyntaxError) as error:
        raise ValueError(f"{path} cannot be imported ({error})") from error
    try:
        estimator = make()
        estimator.get_params()
    except (TypeError, AttributeError) as error:
        raise ValueError(f"calling {path} gives no scikit-learn estimator ({error})") from error
    return estimator
