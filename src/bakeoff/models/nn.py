"""Neural network with one hidden layer of logistic units, as near to R's nnet as MLP* comes."""

import warnings

import numpy as np
import sklearn
from pydantic import NonNegativeFloat, PositiveInt
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier, MLPRegressor

from bakeoff.fitting.contract import Fitted, Options, Training, Values
from bakeoff.fitting.encoding import Encoder, Scaler
from bakeoff.fitting.tuning import Candidate, GridSettings, Trained, combinations, tune


class Grid(Options):
    size: Values[PositiveInt] = [5]
    decay: Values[NonNegativeFloat] = [0.1]


class Settings(GridSettings):
    COST = 0.02

    grid: Grid = Grid()
    scale: bool = True
    iterations: PositiveInt = 100


def fit(training: Training, settings: Settings) -> Fitted:
    binary = training.task == "binary"

    def network(x: np.ndarray, y: np.ndarray, candidate: Candidate, seed: int) -> Trained:
        inputs, outcome = Scaler(x, settings.scale), Scaler(y, settings.scale and not binary)
        model = (MLPClassifier if binary else MLPRegressor)(
            hidden_layer_sizes=(candidate["size"],),
            activation="logistic",
            solver="lbfgs",
            # MLP* halves both the penalty and the squared error, but not the log loss.
            alpha=candidate["decay"] * (2 if binary else 1),
            max_iter=settings.iterations,
            random_state=seed,
        )
        with warnings.catch_warnings(), sklearn.config_context(skip_parameter_validation=True):
            warnings.simplefilter("ignore", ConvergenceWarning)  # stopping early is the method
            model.fit(inputs(x), outcome(y))

        def predict(new: np.ndarray) -> np.ndarray:
            if binary:
                return model.predict_proba(inputs(new))[:, 1]
            return outcome.undo(model.predict(inputs(new)))

        return Trained(predict, sum(weights.size for weights in model.coefs_ + model.intercepts_))

    return tune(
        training,
        settings,
        Encoder(training.predictors),
        combinations(settings.grid.model_dump()),
        lambda x, y, tried, seed: [network(x, y, candidate, seed) for candidate in tried],
    )
