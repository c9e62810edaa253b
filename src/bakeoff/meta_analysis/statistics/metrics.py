"""The metric by which a study's models are compared."""

import numpy as np
import pandas as pd

from bakeoff.invalid_settings import require_known
from bakeoff.outcomes import METRICS, OUTCOMES, Metric
from bakeoff.outcomes.base import metric_key

# An RMSE is in its dataset's own units, so over datasets it is a share of the outcome's SD.
RMSE, RELATIVE_RMSE = "test_rmse", Metric("test_rmse", "Test RMSE ÷ SD", higher_is_better=False)
# These describe the data or a model's calibration: more, or less, is not better.
NO_VERDICT = {"test_observed_to_expected", "test_dispersion"}
CHOICES = {
    name: metric
    for name, metric in METRICS.items()
    if name.startswith("test_") and name not in NO_VERDICT
} | {RMSE: RELATIVE_RMSE}


def column_of(typed: str, where: str) -> str:
    """The column of scores.csv that a user means."""
    known = {metric.key: name for name, metric in CHOICES.items()}
    what = f"among the metrics to compare by ({', '.join(known)})"
    require_known(where, [metric_key(typed)], known, what)
    return known[metric_key(typed)]


def judged_by(task: str, chosen: str | None = None) -> Metric:
    """The chosen metric if this kind of outcome has it, and otherwise its headline."""
    kind = OUTCOMES[task]
    return CHOICES[chosen] if chosen in {m.name for m in kind.metrics} else kind.headline


def comparable(fits: pd.DataFrame, metric: str) -> pd.Series:
    """A column of scores.csv, on a scale that is the same for every dataset."""
    return np.sqrt((1 - fits["test_r2"]).clip(lower=0)) if metric == RMSE else fits[metric]


def direction(metric: Metric) -> int:
    return 1 if metric.higher_is_better else -1
