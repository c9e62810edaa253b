"""Where accuracy would have misled."""

import pandas as pd

from bakeoff.meta_analysis.statistics.scores import TIE_DECIMALS
from bakeoff.meta_analysis.statistics.summaries import per_dataset
from bakeoff.outcomes import Binary

BINARY_METRICS = [metric.name for metric in Binary.metrics if metric != Binary.headline]
USEFUL_AUC = 0.7
COLUMNS = [
    *("dataset", "by_auc", "auc", "accuracy", "majority_accuracy"),
    *("by_accuracy", "its_auc", "its_accuracy", "other_pick", "hides_useful_model"),
]


def accuracy_misleads(scores: pd.DataFrame) -> pd.DataFrame:
    """Binary datasets where accuracy does one of two things.

    It picks another model: none of the most accurate models has the best AUC. Or it hides a useful
    one: the model with the best AUC reaches USEFUL_AUC, yet is no more accurate than the majority
    guess. Ties go in accuracy's favour.
    """
    metrics = ["test_auc", "test_accuracy", "majority_accuracy"]
    means = per_dataset(scores, metrics).dropna().round(TIE_DECIMALS)
    rows = []
    for dataset, fits in means.groupby("dataset"):
        best = fits.sort_values(["test_auc", "test_accuracy"]).iloc[-1]
        accurate = fits.sort_values(["test_accuracy", "test_auc"]).iloc[-1]
        other_pick = accurate.test_auc < best.test_auc
        hidden = best.test_auc >= USEFUL_AUC and best.test_accuracy <= best.majority_accuracy
        if other_pick or hidden:
            picks = [*best[["model", *metrics]], *accurate[["model", *metrics[:2]]]]
            rows.append([dataset, *picks, other_pick, hidden])
    return pd.DataFrame(rows, columns=COLUMNS)
