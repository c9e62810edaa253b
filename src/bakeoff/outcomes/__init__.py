"""One file a kind of outcome."""

from bakeoff.outcomes.base import Metric, Outcome, Prediction
from bakeoff.outcomes.binary import Binary
from bakeoff.outcomes.regression import Regression

OUTCOMES: dict[str, type[Outcome]] = {kind.task: kind for kind in (Regression, Binary)}
METRICS = {metric.name: metric for kind in OUTCOMES.values() for metric in kind.metrics}

__all__ = ["METRICS", "OUTCOMES", "Binary", "Metric", "Outcome", "Prediction", "Regression"]
