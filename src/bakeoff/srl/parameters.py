"""The estimators' parameters, declared once. Their annotations say which values are allowed.

Only pydantic is imported, so a study can check its settings without loading an estimator.
"""

from dataclasses import dataclass, fields
from functools import cache
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import (
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    TypeAdapter,
    ValidationError,
)

FamilyName = Literal["gaussian", "poisson"]


@dataclass(kw_only=True, eq=False, repr=False)
class RankedParameters:
    """Of the sparsity-ranked lasso. `SparsityRankedRegressor` describes them."""

    interactions: NonNegativeInt = 1
    poly: PositiveInt = 2
    gamma: NonNegativeFloat = 0.5
    cumulative_interactions: bool = False
    cumulative_poly: bool = True
    pool: bool = False
    filter: Literal["zv", "nzv"] = "zv"
    rare_share: Annotated[float, Field(ge=0, le=1)] | None = None
    clip: bool = True
    max_terms: PositiveInt | None = None
    penalty: Literal["lasso", "mcp", "scad"] = "lasso"
    l1_ratio: Annotated[float, Field(gt=0, le=1)] = 1.0
    concavity: Annotated[float, Field(gt=1)] = 3.0
    cv: Any = 10
    select: Literal["min", "1se"] = "min"
    impute: Literal["simple", "knn"] = "simple"
    n_lambdas: PositiveInt = 100
    lambda_min_ratio: Annotated[float, Field(gt=0, lt=1)] = 0.005
    tol: PositiveFloat = 1e-4
    intervals: bool = True
    n_jobs: int | None = None
    random_state: Any = 0


@cache
def _adapter(annotation: Any) -> TypeAdapter[Any]:
    return TypeAdapter(annotation, config=ConfigDict(strict=True, allow_inf_nan=False))


def check_parameters(estimator: Any) -> None:
    """Raise a ValueError if a field of a dataclass is not as its annotation says."""
    for field in fields(estimator):
        annotation: Any = field.type
        value = getattr(estimator, field.name)
        plain = value.item() if isinstance(value, np.generic) else value
        if isinstance(plain, bool) and annotation is not bool:
            plain = int(plain)  # interactions=False is 0
        try:
            _adapter(annotation).validate_python(plain)
        except ValidationError as error:
            allowed = ", or ".join(each["msg"].removeprefix("Input ") for each in error.errors())
            subject = f"The {field.name!r} parameter of {type(estimator).__name__}"
            raise ValueError(f"{subject} {allowed}. Got {value!r}.") from None
