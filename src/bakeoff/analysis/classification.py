"""How usable a model's probabilities are. Predictions have the columns `y` and `probability`."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bakeoff.outcomes import Binary
from bakeoff.outcomes.base import Curve

ROWS_A_BIN = 30


@dataclass(frozen=True)
class Probabilities:
    """How one model's probabilities did on test rows."""

    curves: dict[str, Curve]
    calibration: pd.DataFrame  # mean `probability` and event rate `y`, in bins of equal size
    by_threshold: dict[float, dict[str, float]]
    event_rate: float

    @classmethod
    def of(cls, predictions: pd.DataFrame, thresholds: list[float]) -> "Probabilities":
        outcome, probability = Binary(predictions["y"].to_numpy()), predictions["probability"]
        # Repeats predict each row several times.
        bins = int(np.clip(predictions["row"].nunique() // ROWS_A_BIN, 3, 10))
        bin_of = pd.qcut(probability.rank(method="first"), bins, labels=False)
        calls = {cut: predictions.assign(label=1.0 * (probability >= cut)) for cut in thresholds}
        return cls(
            outcome.curves({"score": probability}),
            predictions.groupby(bin_of)[["probability", "y"]].mean(),
            {t: {"called": c["label"].mean()} | outcome.other_scores(c) for t, c in calls.items()},
            outcome.baseline(),
        )
