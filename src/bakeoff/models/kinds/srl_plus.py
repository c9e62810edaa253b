"""The search for the best short equation. It has one set of defaults for all data."""

from typing import Any

import pandas as pd

from bakeoff.models.transparent import Equation
from bakeoff.outcomes import Binary, Regression


class Kind(Equation):
    LABEL, IN_FULL = "SRL+", "a short equation with curves, sets of levels and products"
    REVISION = 1
    ESTIMATORS = {Regression: "SRLPlusRegressor", Binary: "SRLPlusClassifier"}
    COST = 0.03

    def _tuned(self, estimator: Any) -> tuple[dict[str, Any], pd.DataFrame]:
        return {}, estimator.designs_
