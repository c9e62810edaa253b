"""Linear support vector machine, on standardised columns."""

from functools import partial
from typing import Any

import numpy as np
from pydantic import PositiveFloat
from sklearn.svm import SVC, SVR

from bakeoff.data.dataset import Task
from bakeoff.fitting.contract import Fitted, Options, Training, Values
from bakeoff.fitting.encoding import Encoder, Scaler
from bakeoff.fitting.tuning import Candidate, GridSettings, Trained, combinations, tune


class Grid(Options):
    C: Values[PositiveFloat] = [1.0]


class Settings(GridSettings):
    COST = 0.02

    grid: Grid = Grid()
    constant_column_stops_scaling: bool = False


def fit(training: Training, settings: Settings) -> Fitted:
    def learner(x: np.ndarray, y: np.ndarray, tried: list[Candidate], _: int) -> list[Trained]:
        scale = not (settings.constant_column_stops_scaling and (np.ptp(x, axis=0) == 0).any())
        machine = partial(train_machine, x, y, training.task, Scaler(x, scale), scale)
        return [machine(kernel="linear", **candidate) for candidate in tried]

    candidates = combinations(settings.grid.model_dump())
    encoder = Encoder(training.predictors)
    return tune(training, settings, encoder, candidates, learner, decision_values=True)


def train_machine(
    x: np.ndarray, y: np.ndarray, task: Task, scale_x: Scaler, scale_y: bool, **parameters: Any
) -> Trained:
    # libsvm's own programs stop at this many steps; scikit-learn would go on without end.
    parameters["max_iter"] = max(10_000_000, 100 * len(y))
    if task == "binary":
        machine = SVC(**parameters).fit(scale_x(x), y)
        return Trained(lambda new: machine.decision_function(scale_x(new)), len(machine.support_))
    outcome = Scaler(y, scale_y)
    machine = SVR(epsilon=0.1, **parameters).fit(scale_x(x), outcome(y))
    return Trained(lambda new: outcome.undo(machine.predict(scale_x(new))), len(machine.support_))
