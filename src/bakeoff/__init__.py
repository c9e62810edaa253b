"""Does a black box predict better than a model that a person can read?"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bakeoff.api.comparing import compare
    from bakeoff.api.comparison import Comparison, FitsFailed, load
    from bakeoff.errors import Refused

__all__ = ["Comparison", "FitsFailed", "Refused", "compare", "load"]
_HOMES = {"compare": "api.comparing", "Refused": "errors"}


def __getattr__(name: str) -> Any:
    """Import a public name on first use, so that the command and the estimators start quickly."""
    if name not in __all__:
        raise AttributeError(f"module 'bakeoff' has no attribute {name!r}")
    return getattr(importlib.import_module(f"bakeoff.{_HOMES.get(name, 'api.comparison')}"), name)
