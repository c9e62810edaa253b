"""Support vector machine with a radial kernel, on standardised columns."""

import numpy as np
import pandas as pd
from pydantic import Field, PositiveFloat

from bakeoff.models.contract import Adaptation, Fitted, Shape, Training, Values
from bakeoff.models.encoding import MatrixEncoder, Scaler
from bakeoff.models.kinds import svm
from bakeoff.models.tuning import Candidate, Trained, Tuned, combinations, unchecked
from bakeoff.options import Options
from bakeoff.outcomes import Binary, Multiclass, Outcome, Regression

MOST_ROWS = 5_000  # its time grows faster than the square of the rows


class Grid(Options):
    C: Values[PositiveFloat] = [1.0]
    gamma: Values[PositiveFloat] = [1.0]  # in units of one over the columns' total variance


class Kind(Tuned):
    LABEL = "SVM (RBF)"
    IN_FULL = "support vector machine with a radial kernel"
    METHOD = "a support vector machine [@Cortes1995] with a radial kernel"
    REVISION = 1
    OUTCOMES = (Regression, Binary, Multiclass)
    MODULES = svm.Kind.MODULES
    COST = 0.1

    grid: Grid = Grid()
    max_tuning_rows: int | None = Field(3000, ge=100)

    def for_table(self, predictors: pd.DataFrame, shape: Shape) -> Adaptation:
        if len(predictors) > MOST_ROWS:
            return None, "The support vector machine was left out: the table is too long for it."
        return {}, ""

    def fit(self, training: Training) -> Fitted:
        def learner(x: np.ndarray, y: Outcome, tried: list[Candidate], _: int) -> list[Trained]:
            scaler = Scaler(x)
            # Standardised, a rare level's indicator would swamp every distance.
            scaler.sd = np.where(np.isin(x, (0, 1)).all(axis=0), 0.5, scaler.sd)
            unit = 1 / (scaler(x).var(axis=0).sum() or 1)
            return [
                svm.train_machine(x, y, scaler, True, C=c["C"], gamma=c["gamma"] * unit)
                for c in tried
            ]

        encoder = MatrixEncoder(training.predictors, all_levels=True)
        candidates = combinations(self.grid.model_dump())
        with unchecked():
            return self.tune(training, encoder, candidates, learner, decision_values=True)
