"""The sparsity-ranked lasso."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.models.contract import Adaptation, Fitted, Shape, Training, added
from bakeoff.models.transparent import settings_from
from bakeoff.outcomes import Binary, Prediction, Regression
from bakeoff.srl.parameters import RankedParameters

# Past either limit, `bakeoff compare` offers it no products.
MOST_PRODUCTS = 5_000
MOST_PRODUCT_CELLS = 50_000_000

Settings: Any = settings_from(RankedParameters, without={"concavity", "impute", "tol"})


class Kind(Settings):
    LABEL = "SRL"
    IN_FULL = "sparsity-ranked lasso"
    METHOD = "the sparsity-ranked lasso [@Peterson2022]"
    REVISION = 1
    ESTIMATORS = "SparsityRanked"

    least_squares: bool = added(False)  # two classes as numbers, as in the paper's Figure 5

    def fit(self, training: Training) -> Fitted:
        outcome = training.outcome
        if not (self.least_squares and isinstance(outcome, Binary)):
            return super().fit(training)

        def as_probabilities(numbers: Prediction) -> Prediction:
            return outcome.prediction(np.clip(numbers["score"], 0, 1))

        fitted = super().fit(replace(training, outcome=Regression(outcome.values, outcome.weights)))
        return replace(
            fitted,
            predict=lambda new: as_probabilities(fitted.predict(new)),
            out_of_fold=as_probabilities(fitted.out_of_fold),
        )

    def _parameters(self) -> dict[str, Any]:
        return self.model_dump(exclude={"least_squares"})

    def for_table(self, predictors: pd.DataFrame, shape: Shape) -> Adaptation:
        if shape.always or shape.monotone:
            return None, f"{self.LABEL} was left out: it cannot force a term or its direction."
        changes = {"max_terms": shape.max_terms}
        mains = sum(
            1 + (column.value_counts(normalize=True) >= 0.01).sum()
            if column.dtype == "category"
            else 1
            for _, column in predictors.items()
        )
        too_wide = mains**2 // 2 > min(MOST_PRODUCTS, MOST_PRODUCT_CELLS // len(predictors))
        if not self.interactions or (shape.products and not too_wide):
            return changes, ""
        note = f"The table is too wide for all products, so the {self.LABEL} had none to choose."
        return changes | {"interactions": 0}, note if shape.products else ""

    def _tuned(self, estimator: Any) -> tuple[dict[str, Any], pd.DataFrame]:
        curve = {
            "lambda": estimator.lambdas_,
            "cv_error": estimator.cv_error_,
            "cv_se": estimator.cv_se_,
        }
        return {"lambda": float(estimator.lambda_)}, pd.DataFrame(curve)
