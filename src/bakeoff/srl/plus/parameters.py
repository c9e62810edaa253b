"""The parameters of srl_plus. Only pydantic is imported, so a study can check them cheaply."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from pydantic import NonNegativeInt, PositiveInt


@dataclass(kw_only=True, eq=False, repr=False)
class PlusParameters:
    """Of srl_plus. `SRLPlusRegressor` describes them."""

    max_terms: PositiveInt = 20
    always: Iterable[Any] | None = None
    monotone: dict[Any, Any] | None = None
    interactions: bool | NonNegativeInt = True
    steps: bool = True
    intervals: bool = True
    cv: Any = 5
    n_jobs: int | None = None
    random_state: Any = 0
