"""The sparsity-ranked lasso. It imports nothing else of bakeoff, so it can be used alone.

The estimators are loaded on first use: an `Equation` needs neither scikit-learn nor numba.
"""

import json
from importlib import import_module
from typing import TYPE_CHECKING, Any

from bakeoff.srl.upgrade import damaged, upgraded

if TYPE_CHECKING:
    from bakeoff.srl.given import EquationClassifier, EquationRegressor, EquationSurvival
    from bakeoff.srl.plus.estimators import SRLPlusClassifier, SRLPlusRegressor, SRLPlusSurvival
    from bakeoff.srl.ranked.estimators import (
        SparsityRankedClassifier,
        SparsityRankedRegressor,
        SparsityRankedSurvival,
    )

__all__ = [
    "EquationClassifier",
    "EquationRegressor",
    "EquationSurvival",
    "SRLPlusClassifier",
    "SRLPlusRegressor",
    "SRLPlusSurvival",
    "SparsityRankedClassifier",
    "SparsityRankedRegressor",
    "SparsityRankedSurvival",
    "from_json",
]
# By how an estimator's name begins.
MODULES = {"Equation": "given", "SRLPlus": "plus.estimators", "Sparsity": "ranked.estimators"}


def from_json(text: str) -> Any:
    """The fitted estimator that some JSON describes. It predicts, explains and plots, with no path.

    Parameters
    ----------
    text : str
        What an estimator's `to_json()` gave, or a comparison's `model.json`, from any release. If
        it is damaged, a ValueError says where.

    Examples
    --------
    >>> from_json(model.to_json()).equation() == model.equation()
    True
    """
    try:
        saved = upgraded(json.loads(text))
    except json.JSONDecodeError as error:
        raise damaged(f"it is not JSON ({error})") from None
    name = saved.get("estimator")
    if name not in __all__ or name == "from_json":
        raise damaged(f"there is no estimator {name!r}")
    return __getattr__(name)._from_dict(saved)


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    [module] = (module for start, module in MODULES.items() if name.startswith(start))
    return getattr(import_module(f"{__name__}.{module}"), name)


def __dir__() -> list[str]:
    return __all__
