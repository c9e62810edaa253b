"""One file a kind of outcome."""

from bakeoff.outcomes.base import Metric, Outcome, Prediction, metric_key
from bakeoff.outcomes.binary import Binary
from bakeoff.outcomes.count import Count
from bakeoff.outcomes.multiclass import Multiclass
from bakeoff.outcomes.regression import Regression
from bakeoff.outcomes.survival import Survival

KINDS: list[type[Outcome]] = [Regression, Binary, Multiclass, Count, Survival]
OUTCOMES = {kind.task: kind for kind in KINDS}
METRICS = {metric.name: metric for kind in KINDS for metric in kind.metrics}

__all__ = [
    "METRICS",
    "OUTCOMES",
    "Binary",
    "Count",
    "Metric",
    "Multiclass",
    "Outcome",
    "Prediction",
    "Regression",
    "Survival",
    "metric_key",
]
