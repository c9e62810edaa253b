"""What an equation's linear predictor should not pass, and a loss that knows it."""

from functools import cached_property

import numpy as np

from bakeoff.srl.plus import knots
from bakeoff.srl.solver.families import Family, Gaussian, Poisson

CAP = 1.2, 1.5  # a log link stops between these multiples of the largest outcome
# An outcome has a floor or a ceiling if this share of the rows, and this many, are exactly at it.
PILED_SHARE = 0.03
PILED_ROWS = 20

Limits = tuple[float | None, float | None]


class Bounded(Gaussian):
    """Squared error, but a row at a floor or a ceiling loses nothing by a prediction beyond it.

    Predictions are clipped there, so the equation need not spend terms on levelling off.
    """

    @cached_property
    def sides(self) -> np.ndarray:
        """-1 for a row at a floor, 1 for a row at a ceiling, and 0 for any other."""
        sides = np.zeros(len(self))
        for side, end in ((-1, self.y.min()), (1, self.y.max())):
            if np.count_nonzero(self.y == end) >= max(PILED_SHARE * len(self), PILED_ROWS):
                sides += side * (self.y == end)
        return sides

    def residual(self, prediction: np.ndarray) -> np.ndarray:
        return self.curvature(prediction) * (self.y - prediction)

    def curvature(self, prediction: np.ndarray) -> np.ndarray:
        return self.mass * (self.sides * (prediction - self.y) <= 0)


def unbounded(family: Family, eta: np.ndarray) -> Family:
    """Rows for plain least squares: those that `eta` rightly puts beyond a bound hardly count."""
    is_beyond = Bounded(family.y).curvature(eta) == 0
    weights = family.weights * np.where(is_beyond, 0.01, 1)
    return Gaussian(np.where(is_beyond, eta, family.y), weights)


def limits_of(family: Family) -> Limits:
    """A number's floor and ceiling, or a floor of 0 if it is never negative.

    Under a log link, a few terms that are all at their extremes would multiply out of all reason.
    """
    if isinstance(family, Poisson) and family.y.any():
        low, high = np.log(np.multiply(CAP, family.y.max())).tolist()
        return None, knots.roundest(low, high, (low + high) / 2)
    if not isinstance(family, Bounded):
        return None, None
    floor = 0.0 if family.y.min() >= 0 else None
    if family.sides.min() < 0:
        floor = float(family.y.min())
    return floor, float(family.y.max()) if family.sides.max() > 0 else None


def within_reach(limits: Limits, lowest: float, highest: float) -> Limits | None:
    """Those limits that an equation could pass, if any."""
    low, high = limits
    low = None if low is None or lowest >= low else low
    high = None if high is None or highest <= high else high
    return None if low is None and high is None else (low, high)
