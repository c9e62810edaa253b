"""The sparsity-ranked lasso."""

from typing import Any, Literal

import pandas as pd
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt

from bakeoff.models.contract import Adaptation, Shape, Share
from bakeoff.models.transparent import Equation

MOST_PRODUCTS, MOST_PRODUCT_CELLS = 5_000, 50_000_000


class Kind(Equation):
    LABEL, IN_FULL = "SRL", "sparsity-ranked lasso"
    REVISION = 1
    ESTIMATORS = "SparsityRanked"

    interactions: NonNegativeInt = 1
    poly: PositiveInt = 2
    gamma: NonNegativeFloat = 0.5
    cumulative_interactions: bool = False
    cumulative_poly: bool = True
    pool: bool = False
    filter: Literal["nzv", "zv"] = "zv"
    rare_share: float | None = Field(None, ge=0, lt=1)
    clip: bool = True
    max_terms: PositiveInt | None = None
    penalty: Literal["lasso", "mcp", "scad"] = "lasso"
    l1_ratio: Share = 1.0
    select: Literal["min", "1se"] = "min"
    n_lambdas: int = Field(100, ge=2)
    lambda_min_ratio: float = Field(0.005, gt=0, lt=1)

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
