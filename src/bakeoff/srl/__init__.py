"""The sparsity-ranked lasso. It imports nothing else of bakeoff, so it can be used alone.

The estimators are loaded on first use: an `Equation` needs neither scikit-learn nor numba.
"""

import json
from importlib import import_module
from typing import TYPE_CHECKING, Any

from bakeoff.srl.upgrade import upgraded

if TYPE_CHECKING:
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
    """The fitted estimator that some JSON describes.

    Parameters
    ----------
    text : str
        What an estimator's `to_json()` gave, or a comparison's `model.json`, from any release.

    Returns
    -------
    estimator
        It predicts, explains and plots, but for its path.

    Raises
    ------
    ValueError
        If the text is no saved model, or is damaged. The message says where.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from bakeoff.srl import SparsityRankedRegressor
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> model = SparsityRankedRegressor().fit(X, y)
    >>> bool((from_json(model.to_json()).predict(X) == model.predict(X)).all())
    True
    """
    from bakeoff.srl.base import restored

    try:
        saved = upgraded(json.loads(text))
    except json.JSONDecodeError as error:
        raise ValueError(f"The saved model is damaged: it is not JSON ({error}).") from None
    name = saved.get("estimator")
    if name not in __all__ or name == "from_json":
        raise ValueError(f"The saved model is damaged: there is no estimator {name!r}.")
    return restored(__getattr__(name), saved)


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    search = "plus" if name.startswith("SRLPlus") else "ranked"
    return getattr(import_module(f"{__name__}.{search}.estimators"), name)


def __dir__() -> list[str]:
    return __all__
