"""Linear support vector machine, on standardised columns."""

from typing import Any

import numpy as np
from pydantic import PositiveFloat

from bakeoff.models.contract import Fitted, Training, Values
from bakeoff.models.encoding import MatrixEncoder, Scaler
from bakeoff.models.tuning import Candidate, Trained, Tuned, combinations, one_by_one, unchecked
from bakeoff.options import Options
from bakeoff.outcomes import Binary, Multiclass, Outcome, Regression


class Grid(Options):
    C: Values[PositiveFloat] = [1.0]


class Kind(Tuned):
    LABEL = "SVM"
    IN_FULL = "linear support vector machine"
    METHOD = "a linear support vector machine [@Cortes1995]"
    REVISION = 1
    OUTCOMES = (Regression, Binary, Multiclass)
    FIXED = {"kernel": "linear"}
    MODULES = ("sklearn.svm", "sklearn.linear_model")
    COST = 0.02

    grid: Grid = Grid()
    constant_column_stops_scaling: bool = False

    def fit(self, training: Training) -> Fitted:
        def train(x: np.ndarray, y: Outcome, candidate: Candidate, _: int) -> Trained:
            scale = not (self.constant_column_stops_scaling and (np.ptp(x, axis=0) == 0).any())
            return train_machine(x, y, Scaler(x, scale), scale, **self.FIXED, **candidate)

        encoder = MatrixEncoder(training.predictors)
        candidates = combinations(self.grid.model_dump())
        with unchecked():
            return self.tune(training, encoder, candidates, one_by_one(train), decision_values=True)


def train_machine(
    x: np.ndarray, y: Outcome, scale_x: Scaler, scale_y: bool, **parameters: Any
) -> Trained:
    """Fit libsvm's classifier or regressor, whichever the outcome calls for."""
    from sklearn.svm import SVC, SVR

    # libsvm's own programs stop at this many steps; scikit-learn would go on without end.
    parameters["max_iter"] = max(10_000_000, 100 * len(y))
    values, keywords = y.for_estimator()
    if y.class_rows():
        machine = SVC(**parameters).fit(scale_x(x), values, **keywords)
        return Trained(lambda new: y.respond(machine, scale_x(new)), len(machine.support_))
    outcome = Scaler(values, scale_y)
    machine = SVR(**parameters).fit(scale_x(x), outcome(values), **keywords)
    return Trained(lambda new: outcome.undo(machine.predict(scale_x(new))), len(machine.support_))
