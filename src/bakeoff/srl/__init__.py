"""The sparsity-ranked lasso. It imports nothing else of bakeoff, so it can be used alone."""

from typing import Any

from bakeoff.srl import storage
from bakeoff.srl.plus.estimators import SRLPlusClassifier, SRLPlusRegressor, SRLPlusSurvival
from bakeoff.srl.ranked.estimators import (
    SparsityRankedClassifier,
    SparsityRankedRegressor,
    SparsityRankedSurvival,
)

__all__ = [
    "SRLPlusClassifier",
    "SRLPlusRegressor",
    "SRLPlusSurvival",
    "SparsityRankedClassifier",
    "SparsityRankedRegressor",
    "SparsityRankedSurvival",
    "from_json",
]


def from_json(text: str) -> Any:
    """The fitted estimator whose `to_json()` gave this text, or that a `model.json` holds."""
    ranked: list[Any] = [SparsityRankedClassifier, SparsityRankedRegressor, SparsityRankedSurvival]
    return storage.load(text, [*ranked, SRLPlusClassifier, SRLPlusRegressor, SRLPlusSurvival])
