"""Support vector machine with a radial kernel, on standardised columns."""

import numpy as np
from pydantic import Field, PositiveFloat

from bakeoff.fitting.contract import Fitted, Options, Training, Values
from bakeoff.fitting.encoding import Encoder, Scaler
from bakeoff.fitting.tuning import Candidate, GridSettings, Trained, combinations, tune
from bakeoff.models.svm import train_machine


class Grid(Options):
    C: Values[PositiveFloat] = [1.0]
    gamma: Values[PositiveFloat] = [1.0]  # in units of one over the columns' total variance


class Settings(GridSettings):
    SOURCES = (*GridSettings.SOURCES, "models/svm.py")  # type: ignore[assignment]
    COST = 0.05

    grid: Grid = Grid()
    max_tuning_rows: int | None = Field(3000, ge=100)


def fit(training: Training, settings: Settings) -> Fitted:
    def learner(x: np.ndarray, y: np.ndarray, tried: list[Candidate], _: int) -> list[Trained]:
        scaler = Scaler(x)
        # Standardised, a rare level's indicator would swamp every distance.
        scaler.sd = np.where(np.isin(x, (0, 1)).all(axis=0), 0.5, scaler.sd)
        unit = 1 / (scaler(x).var(axis=0).sum() or 1)
        return [
            train_machine(x, y, training.task, scaler, True, C=c["C"], gamma=c["gamma"] * unit)
            for c in tried
        ]

    candidates = combinations(settings.grid.model_dump())
    encoder = Encoder(training.predictors, all_levels=True)
    return tune(training, settings, encoder, candidates, learner, decision_values=True)
