"""Neural network with one hidden layer of logistic units, as near to R's nnet as MLP* comes."""

import warnings
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

import numpy as np
from pydantic import NonNegativeFloat, PositiveInt

from bakeoff.models.contract import Fitted, Training, Values
from bakeoff.models.encoding import MatrixEncoder, Scaler
from bakeoff.models.tuning import Candidate, Trained, Tuned, combinations, one_by_one, unchecked
from bakeoff.options import Options
from bakeoff.outcomes import Binary, Multiclass, Outcome, Regression


class Grid(Options):
    size: Values[PositiveInt] = [5]
    decay: Values[NonNegativeFloat] = [0.1]


class Kind(Tuned):
    LABEL = "NN"
    IN_FULL = "neural network"
    METHOD = "a neural network with one hidden layer [@Venables2002]"
    REVISION = 1
    OUTCOMES: ClassVar[tuple[type[Outcome], ...]] = (Regression, Binary, Multiclass)
    MODULES: ClassVar[tuple[str, ...]] = ("sklearn.neural_network",)
    FIXED: ClassVar[dict[str, Any]] = {"activation": "logistic", "solver": "lbfgs"}
    COST = 0.02

    grid: Grid = Grid()
    scale: bool = True
    iterations: PositiveInt = 100

    def fit(self, training: Training) -> Fitted:
        def train(x: np.ndarray, y: Outcome, candidate: Candidate, seed: int) -> Trained:
            inputs = Scaler(x, self.scale)
            outcome = Scaler(y.values, self.scale and not y.class_rows())
            scaled = replace(y, values=outcome(y.values))
            network = self._network(inputs(x), scaled, candidate, seed)
            return Trained(lambda new: outcome.undo(network.predict(inputs(new))), network.size)

        candidates = combinations(self.grid.model_dump())
        return self.tune(
            training, MatrixEncoder(training.predictors), candidates, one_by_one(train)
        )

    def _network(self, x: np.ndarray, outcome: Outcome, candidate: Candidate, seed: int) -> Trained:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.neural_network import MLPClassifier, MLPRegressor

        y, keywords = outcome.for_estimator()
        classes = outcome.class_rows()
        model = (MLPClassifier if classes else MLPRegressor)(
            hidden_layer_sizes=(candidate["size"],),
            # MLP* halves both the penalty and the squared error, but not the log loss.
            alpha=candidate["decay"] * (2 if classes else 1),
            max_iter=self.iterations,
            random_state=seed,
            **self.FIXED,
        )
        with warnings.catch_warnings(), unchecked():
            warnings.simplefilter("ignore", ConvergenceWarning)  # stopping early is the method
            model.fit(x, y, **keywords)
        size = sum(weights.size for weights in model.coefs_ + model.intercepts_)
        return Trained(partial(outcome.respond, model), size)
