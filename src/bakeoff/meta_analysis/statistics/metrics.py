"""The metric by which a study's models are compared."""

from dataclasses import replace

from bakeoff.invalid_settings import require_known
from bakeoff.outcomes import METRICS, OUTCOMES, Metric, metric_key

RMSE = "test_rmse"
# These describe the data or a model's calibration: more, or less, is not better.
NO_VERDICT = {"test_observed_to_expected", "test_dispersion"}
# The metrics that a study can compare by.
CHOICES = {
    name: metric
    for name, metric in METRICS.items()
    if name.startswith("test_") and name not in NO_VERDICT
}
# An RMSE is in its dataset's own units, so over datasets it is a share of the outcome's SD.
CHOICES[RMSE] = replace(METRICS[RMSE], label="Test RMSE ÷ SD", digits=None)


def column_of(typed: str, where: str) -> str:
    """The column of scores.csv that a user means by a metric's name."""
    known = {metric.key: name for name, metric in CHOICES.items()}
    what = f"among the metrics to compare by ({', '.join(known)})"
    require_known(where, [metric_key(typed)], known, what)
    return known[metric_key(typed)]


def judged_by(task: str, chosen: str | None = None) -> Metric:
    """The chosen metric if this kind of outcome has it, and otherwise its headline."""
    kind = OUTCOMES[task]
    if chosen and chosen in [metric.name for metric in kind.metrics]:
        return CHOICES[chosen]
    return kind.headline
