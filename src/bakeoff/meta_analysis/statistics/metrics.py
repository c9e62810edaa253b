"""The metric by which a study's models are compared."""

from collections.abc import Iterable
from dataclasses import replace

from bakeoff.invalid_settings import require_known
from bakeoff.outcomes import METRICS, Metric, metric_key

# These are in their dataset's own units, so over datasets they are shares of the outcome's SD.
ERRORS = ["test_rmse", "test_mae"]
# These describe the data or a model's calibration: more, or less, is not better.
NO_VERDICT = ["test_observed_to_expected", "test_dispersion"]


def choices(metrics: Iterable[Metric]) -> dict[str, Metric]:
    """Those of the metrics that a study can compare by, by their columns in scores.csv."""
    found = {}
    for metric in metrics:
        if metric.name in ERRORS:
            found[metric.name] = replace(metric, label=f"{metric.label} ÷ SD", digits=None)
        elif metric.name.startswith("test_") and metric.name not in NO_VERDICT:
            found[metric.name] = metric
    return found


def column_of(typed: str, where: str, own: Iterable[Metric] = ()) -> str:
    """The column of scores.csv that a user means by a metric's name, ours or their own."""
    known = {metric.key: name for name, metric in choices([*METRICS.values(), *own]).items()}
    what = f"among the metrics to compare by ({', '.join(known)})"
    require_known(where, [metric_key(typed)], known, what)
    return known[metric_key(typed)]
