"""How usable a model's probabilities are. Predictions have the columns `y` and `probability`."""

import numpy as np
import pandas as pd

from bakeoff.analysis.metrics import label_metrics

ROWS_A_BIN = 30


def calibration(predictions: pd.DataFrame, rows: int) -> pd.DataFrame:
    """Mean `probability` and event rate `y` in bins of equal size.

    `rows` is the number of different rows, since repeats predict each row several times.
    """
    bins = int(np.clip(rows // ROWS_A_BIN, 3, 10))
    bin_of = pd.qcut(predictions["probability"].rank(method="first"), bins, labels=False)
    return predictions.groupby(bin_of)[["probability", "y"]].mean()


def at_threshold(predictions: pd.DataFrame, threshold: float) -> dict[str, float]:
    called = (predictions["probability"] >= threshold).to_numpy(dtype=float)
    return {"called": called.mean()} | label_metrics(predictions["y"].to_numpy(), called)
