"""One file a kind of outcome."""

from bakeoff.outcomes.base import Outcome
from bakeoff.outcomes.binary import Binary
from bakeoff.outcomes.regression import Regression

OUTCOMES: dict[str, type[Outcome]] = {kind.task: kind for kind in (Regression, Binary)}

__all__ = ["OUTCOMES", "Binary", "Outcome", "Regression"]
