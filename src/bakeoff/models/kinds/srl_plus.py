"""The search for the best short equation. It has one set of defaults for all data."""

from typing import Any, Literal

import numpy as np
import pandas as pd

from bakeoff.models.contract import Adaptation, Shape, added
from bakeoff.models.transparent import settings_from
from bakeoff.srl.plus.parameters import PlusParameters

Settings: Any = settings_from(PlusParameters, without={"always", "monotone"})


class Kind(Settings):
    LABEL = "SRL+"
    IN_FULL = "a short equation with curves, sets of levels and products"
    REVISION = 3
    ESTIMATORS = "SRLPlus"
    COST = 0.15

    always: list[str] = []
    monotone: dict[str, Literal[1, -1] | list[str]] = {}
    keep_sizes: bool = added(False)  # store the equation of every size, and not only the chosen one

    def for_table(self, predictors: pd.DataFrame, shape: Shape) -> Adaptation:
        return shape.model_dump(exclude={"products"}) | {"interactions": shape.products}, ""

    def _parameters(self) -> dict[str, Any]:
        return self.model_dump(exclude={"keep_sizes"})

    def _saved(self, estimator: Any) -> dict[str, Any]:
        saved = estimator.to_dict()
        if self.keep_sizes:
            sizes = estimator.frontier_["terms"]
            saved["sizes"] = [estimator.with_terms(size).to_dict() for size in sizes]
        return saved

    def _tuned(self, estimator: Any) -> tuple[dict[str, Any], pd.DataFrame]:
        return {"terms": len(estimator.terms_)}, estimator.frontier_

    def _by_size(self, estimator: Any, new: pd.DataFrame) -> dict[int, np.ndarray]:
        terms = estimator.frontier_["terms"].to_numpy()
        predicted = estimator.predict_by_size(new)
        caps = range(max(1, terms.min()), self.max_terms + 1)
        return {cap: predicted[np.flatnonzero(terms <= cap)[-1]] for cap in caps}
