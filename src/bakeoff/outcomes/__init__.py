"""The kinds of outcome, one file each. A new file here adds a kind."""

from importlib import import_module
from pkgutil import iter_modules

from bakeoff.outcomes.base import Metric, Outcome, Prediction, metric_key
from bakeoff.outcomes.binary import Binary
from bakeoff.outcomes.count import Count
from bakeoff.outcomes.multiclass import Multiclass
from bakeoff.outcomes.regression import Regression
from bakeoff.outcomes.survival import Survival

for module in iter_modules(__path__):
    import_module(f"{__name__}.{module.name}")

KINDS = sorted(Outcome.__subclasses__(), key=lambda kind: kind.position)
OUTCOMES = {kind.task: kind for kind in KINDS}
# For labels and formats. Kinds may share a metric's name, and each has its own function.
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
