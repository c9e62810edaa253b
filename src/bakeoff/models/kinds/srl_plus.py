"""The search for the best short equation. It has one set of defaults for all data."""

from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import NonNegativeInt, PositiveInt

from bakeoff.models.contract import Adaptation, Shape
from bakeoff.models.transparent import Equation


class Kind(Equation):
    LABEL = "SRL+"
    IN_FULL = "a short equation with curves, sets of levels and products"
    REVISION = 2
    ESTIMATORS = "SRLPlus"
    COST = 0.06

    max_terms: PositiveInt = 20
    always: list[str] = []
    monotone: dict[str, Literal[1, -1]] = {}
    interactions: bool | NonNegativeInt = True
    steps: bool = True

    def for_table(self, predictors: pd.DataFrame, shape: Shape) -> Adaptation:
        return shape.model_dump(exclude={"products"}) | {"interactions": shape.products}, ""

    def _tuned(self, estimator: Any) -> tuple[dict[str, Any], pd.DataFrame]:
        return {"terms": len(estimator.terms_)}, estimator.frontier_

    def _by_size(self, estimator: Any, new: pd.DataFrame) -> dict[int, np.ndarray]:
        terms, predicted = estimator.frontier_["terms"].to_numpy(), estimator.predict_by_size(new)
        caps = range(max(1, terms.min()), self.max_terms + 1)
        return {cap: predicted[np.flatnonzero(terms <= cap)[-1]] for cap in caps}
