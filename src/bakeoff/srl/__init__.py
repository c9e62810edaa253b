"""The sparsity-ranked lasso. It imports nothing else of bakeoff, so it can be used alone."""

from typing import Any

from bakeoff.srl import storage
from bakeoff.srl.estimators import SparsityRankedClassifier, SparsityRankedRegressor

__all__ = ["SparsityRankedClassifier", "SparsityRankedRegressor", "from_json"]


def from_json(text: str) -> Any:
    """The fitted estimator whose `to_json()` gave this text."""
    return storage.load(text, [SparsityRankedClassifier, SparsityRankedRegressor])
