"""Neural network with one hidden layer of logistic units, as near to R's nnet as MLP* comes."""

import warnings
from functools import partial
from typing import ClassVar

import numpy as np
from pydantic import NonNegativeFloat, PositiveInt

from bakeoff.models.contract import Fitted, Training, Values
from bakeoff.models.encoding import Encoder, Scaler
from bakeoff.models.transparent import response
from bakeoff.models.tuning import Candidate, Trained, Tuned, combinations, one_by_one
from bakeoff.options import Options
from bakeoff.outcomes import Binary


class Grid(Options):
    size: Values[PositiveInt] = [5]
    decay: Values[NonNegativeFloat] = [0.1]


class Kind(Tuned):
    LABEL, IN_FULL = "NN", "neural network"
    REVISION = 1
    MODULES: ClassVar[tuple[str, ...]] = ("sklearn.neural_network",)
    COST = 0.02

    grid: Grid = Grid()
    scale: bool = True
    iterations: PositiveInt = 100

    def fit(self, training: Training) -> Fitted:
        binary = isinstance(training.outcome, Binary)

        def train(x: np.ndarray, y: np.ndarray, candidate: Candidate, seed: int) -> Trained:
            inputs, outcome = Scaler(x, self.scale), Scaler(y, self.scale and not binary)
            predict, size = self._network(inputs(x), outcome(y), binary, candidate, seed)
            return Trained(lambda new: outcome.undo(predict(inputs(new))), size)

        candidates = combinations(self.grid.model_dump())
        return self.tune(training, Encoder(training.predictors), candidates, one_by_one(train))

    def _network(
        self, x: np.ndarray, y: np.ndarray, binary: bool, candidate: Candidate, seed: int
    ) -> Trained:
        import sklearn
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.neural_network import MLPClassifier, MLPRegressor

        model = (MLPClassifier if binary else MLPRegressor)(
            hidden_layer_sizes=(candidate["size"],),
            activation="logistic",
            solver="lbfgs",
            # MLP* halves both the penalty and the squared error, but not the log loss.
            alpha=candidate["decay"] * (2 if binary else 1),
            max_iter=self.iterations,
            random_state=seed,
        )
        with warnings.catch_warnings(), sklearn.config_context(skip_parameter_validation=True):
            warnings.simplefilter("ignore", ConvergenceWarning)  # stopping early is the method
            model.fit(x, y)
        size = sum(weights.size for weights in model.coefs_ + model.intercepts_)
        return Trained(partial(response, model), size)
