"""What an equation keeps of its training rows, so that it can say how sure it is."""

from dataclasses import dataclass

import numpy as np

from bakeoff.srl.terms.term import Term

Extra = tuple[str, int]  # a column, and the number of one of its functions


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """A normal distribution of the equation's error, which is the truth less its linear predictor.

    The error is a sum of a constant, the `terms` and some `extras`, each less its centre and over
    its scale. Their coefficients are given by score and function: first the mean, and then a
    square root of the covariance.
    """

    terms: tuple[Term, ...]
    extras: tuple[Extra, ...]
    centres: np.ndarray
    scales: np.ndarray
    of_predictions: np.ndarray  # the predictors that the equation omits vary as they do in training
    of_effects: np.ndarray  # they are held fixed
    leftover: float  # the variance of what those functions cannot express
    leftovers: dict[str, float]  # the same within each predictor's effect
    of_terms: np.ndarray  # by term, the mean and the standard deviation of its coefficient's error
    hazards: np.ndarray | None  # at the baseline's times, the cumulative hazard and its variance
    freedom: float | None  # of Student's t, or None for the normal distribution
    events: int  # or the rows of the rarest class, or all rows


@dataclass(frozen=True)
class Caution:
    """A reversal, a cliff or a cap, from `start` to `end` of a predictor. None is an open end."""

    kind: str
    predictor: str
    start: float | None
    end: float | None
    rows: int
    events: int | None
    edit: str
