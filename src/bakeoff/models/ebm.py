"""Explainable boosting machine, untuned. It needs the `ebm` extra.

Its hundreds of steps a term can be plotted but not written down, so it counts as a black box.
"""

import importlib.util
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import PositiveInt, model_validator

from bakeoff.data.dataset import Task
from bakeoff.fitting.contract import Fitted, ModelSettings, Prediction, Training


class Settings(ModelSettings):
    COST = 0.1

    outer_bags: PositiveInt = 2
    # Nothing is tuned, so the folds serve only the stack, which reads the first split alone.
    out_of_fold: bool = True

    @model_validator(mode="after")
    def _is_installed(self) -> Self:
        if importlib.util.find_spec("interpret") is None:
            raise ValueError("ebm needs interpret-core: install bakeoff with its `ebm` extra")
        return self

    def warm_up(self, task: Task) -> None:
        importlib.import_module("interpret.glassbox")


def fit(training: Training, settings: Settings) -> Fitted:
    from interpret.glassbox import ExplainableBoostingClassifier, ExplainableBoostingRegressor

    x, y, binary = training.predictors, training.outcome, training.task == "binary"
    types = ["nominal" if dtype == "category" else "continuous" for dtype in x.dtypes]

    def train(rows: np.ndarray) -> Any:
        machine = (ExplainableBoostingClassifier if binary else ExplainableBoostingRegressor)(
            feature_types=types,
            outer_bags=settings.outer_bags,
            n_jobs=1,
            random_state=training.seed,
        )
        return machine.fit(x.iloc[rows], y[rows])

    def respond(machine: Any, new: pd.DataFrame) -> np.ndarray:
        return np.asarray(machine.predict_proba(new)[:, 1] if binary else machine.predict(new))

    out_of_fold = np.full(len(y), np.nan)
    for rows, held_out in training.folds if settings.out_of_fold and training.repeat == 0 else []:
        out_of_fold[held_out] = respond(train(rows), x.iloc[held_out])
    final = train(np.arange(len(y)))
    return Fitted(
        predict=lambda new: Prediction.of(respond(final, new), training.task),
        out_of_fold=Prediction.of(out_of_fold, training.task),
        size=sum(scores.size for scores in final.term_scores_),
    )
