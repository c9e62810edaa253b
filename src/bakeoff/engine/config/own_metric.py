"""A user's own metric, which is computed from stored predictions."""

from functools import partial

import numpy as np

from bakeoff.datasets.design import Task
from bakeoff.errors import Refused
from bakeoff.options import Options, resolve
from bakeoff.outcomes import Metric, Outcome, Prediction, metric_key


class OwnMetric(Options):
    function: str
    """The import path of a function `(y_true, y_pred)` that returns one number."""
    higher_is_better: bool
    """Whether a larger value means better predictions."""
    tasks: list[Task] | None = None
    """The kinds of outcome that it scores; by default, all of them."""

    def metric(self, name: str) -> Metric:
        score = partial(self._score, name)
        return Metric(f"test_{metric_key(name)}", name, score, self.higher_is_better, digits=3)

    def _score(self, name: str, outcome: Outcome, prediction: Prediction) -> float:
        # Copies, since the function may change what it is given.
        observed = np.array(outcome.for_estimator()[0])
        predicted = np.array(outcome.expected(prediction))
        weights = {} if outcome.weights is None else {"sample_weight": np.array(outcome.weights)}
        try:
            value = float(resolve(self.function)(observed, predicted, **weights))
        except Exception as error:
            raise Refused(
                f"metrics.{name}: {self.function} gave no number for a {outcome.label.lower()} "
                f"outcome ({error!r}). Mend it, or list the outcomes that it suits under `tasks`. "
                "The fits are kept."
            ) from error
        return value if np.isfinite(value) else np.nan
