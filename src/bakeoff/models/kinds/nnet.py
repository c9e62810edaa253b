"""The paper's neural network, trained as R's nnet trains it. It serves to replay the paper.

On unscaled columns the optimiser decides the result: scikit-learn's L-BFGS often stalls where
full BFGS goes on, so `nn` would make the paper's network look worse than it was.
"""

from typing import Any

import numpy as np

from bakeoff.models.kinds import nn
from bakeoff.models.tuning import Candidate, Trained
from bakeoff.outcomes import Binary, Outcome, Regression

STARTING_RANGE = 0.7


class Kind(nn.Kind):
    LABEL = ""
    IN_FULL = ""
    METHOD = "a neural network with one hidden layer, fitted as by R's nnet [@Venables2002]"
    REVISION = 1
    OUTCOMES = (Regression, Binary)
    TAKES_WEIGHTS = False
    FIXED = {}
    MODULES = ("bakeoff.models.bfgs", "numba")

    @classmethod
    def warm_up(cls, settings: dict[str, Any]) -> None:
        cls()._network(np.ones((1, 1)), Binary(np.ones(1)), {"size": 1, "decay": 0}, 0)

    def _network(self, x: np.ndarray, outcome: Outcome, candidate: Candidate, seed: int) -> Trained:
        from scipy.special import expit

        from bakeoff.models.bfgs import forward, minimise

        def with_bias(rows: np.ndarray) -> np.ndarray:
            return np.ascontiguousarray(np.column_stack([np.ones(len(rows)), rows]))

        binary = isinstance(outcome, Binary)
        count = candidate["size"] * (x.shape[1] + 2) + 1
        # Each setting starts afresh, as in R: one bad start then cannot spoil a whole grid.
        random = np.random.default_rng([seed, candidate["size"], round(candidate["decay"] * 1e9)])
        start = random.uniform(-STARTING_RANGE, STARTING_RANGE, count)
        decay = float(candidate["decay"])
        weights = minimise(start, with_bias(x), outcome.values, decay, binary, self.iterations)

        def predict(new: np.ndarray) -> np.ndarray:
            output = forward(weights, with_bias(new))[1]
            return expit(output) if binary else output

        return Trained(predict, count)
