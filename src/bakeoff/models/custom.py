"""A user's own scikit-learn estimator, named by its import path."""

import inspect
import os
import pkgutil
import sys
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from bakeoff.data.dataset import Task
from bakeoff.fitting.contract import Fitted, Training, Values
from bakeoff.fitting.encoding import Encoder, Scaler
from bakeoff.fitting.tuning import Candidate, GridSettings, Trained, combinations, tune
from bakeoff.study.validation import nearest


class Settings(GridSettings):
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
        for path in self._paths():
            known = _build(path).get_params()
            for key in [*self.parameters, *self.grid]:
                if key not in known:
                    raise ValueError(f"{path} has no parameter '{key}'. {nearest(key, known)}")
        return self

    def is_transparent(self) -> bool:
        return self.transparent

    def source_files(self) -> list[Path]:
        own = [Path(inspect.getfile(_resolve(path))) for path in self._paths()]
        return super().source_files() + own

    def path_for(self, task: Task) -> str:
        role = "classifier" if task == "binary" else "regressor"
        if getattr(self, role) is None:
            raise ValueError(f"this model's settings name no {role}")
        return str(getattr(self, role))

    def _paths(self) -> list[str]:
        return [path for path in (self.regressor, self.classifier) if path]


def fit(training: Training, settings: Settings) -> Fitted:
    path, binary = settings.path_for(training.task), training.task == "binary"
    has_probabilities = hasattr(_build(path).set_params(**settings.parameters), "predict_proba")

    def train(x: np.ndarray, y: np.ndarray, candidate: Candidate, seed: int) -> Trained:
        model, scale = _build(path), Scaler(x, settings.scale)
        seeds = {key: seed for key in model.get_params() if key.endswith("random_state")}
        model.set_params(**seeds | settings.parameters | candidate)
        model.fit(scale(x), y.astype(int) if binary else y)
        if binary and has_probabilities:
            return Trained(lambda new: model.predict_proba(scale(new))[:, 1], None)
        respond = model.decision_function if binary else model.predict
        return Trained(lambda new: respond(scale(new)), None)

    return tune(
        training,
        settings,
        Encoder(training.predictors),
        combinations(settings.grid),
        lambda x, y, tried, seed: (train(x, y, candidate, seed) for candidate in tried),
        decision_values=not has_probabilities,
    )


def _resolve(path: str) -> Any:
    # A module in the working folder is found, however bakeoff was started.
    if (folder := os.fspath(Path.cwd())) not in sys.path:
        sys.path.append(folder)
    try:
        return pkgutil.resolve_name(path)
    except (ImportError, AttributeError) as error:
        raise ValueError(f"{path} cannot be imported ({error})") from error


def _build(path: str) -> Any:
    try:
        estimator = _resolve(path)()
        estimator.get_params()
    except (TypeError, AttributeError) as error:
        raise ValueError(f"calling {path} gives no scikit-learn estimator ({error})") from error
    return estimator
