"""The losses. A family holds some rows' outcomes and weights, and knows how to score them.

Rows are the last axis of every array. With several classes, the classes come just before it.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import logit, xlogy

from bakeoff.srl.solver.elementary import exp, log
from bakeoff.srl.solver.kernels import compiled
from bakeoff.srl.terms.links import LINKS

GAUSSIAN, BINOMIAL, POISSON = range(3)
# A path ends once its deviance is under this share of the null deviance: the classes are all but
# separated, and the coefficients would only grow.
SATURATED = 0.02
LEAST_PROBABILITY = 1e-5
LARGEST_EXPONENT = 300.0


def _class_deviance(probability: np.ndarray) -> np.ndarray:
    """The deviance of rows whose own class was given this probability."""
    return -2 * np.log(probability.clip(LEAST_PROBABILITY, 1 - LEAST_PROBABILITY))


def weighted_mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The mean over the last axis, which is kept with a length of 1."""
    return (values * weights).sum(axis=-1, keepdims=True) / weights.sum()


class Family(ABC):
    """A loss on some rows. `y` is per unit of exposure, so it is a rate where there is any.

    A Poisson count with the offset log(exposure) has the likelihood of its rate, weighted by the
    exposure. So a row's `mass` in the loss is its weight times its exposure.
    """

    link: ClassVar[str]
    freedom = 1.0  # the degrees of freedom of one term's score

    def __init__(
        self, y: np.ndarray, weights: np.ndarray | None = None, exposure: np.ndarray | None = None
    ) -> None:
        self.y = y
        self.weights = np.ones(y.shape[-1]) if weights is None else weights
        self.exposure = np.ones(y.shape[-1]) if exposure is None else exposure
        self.mass = self.weights * self.exposure

    def __len__(self) -> int:
        return len(self.weights)

    def take(self, rows: np.ndarray, weights: np.ndarray | None = None) -> Self:
        """Some of the rows, with their own weights or with new ones."""
        weights = self.weights[rows] if weights is None else weights
        return type(self)(self.y.take(rows, axis=-1), weights, self.exposure[rows])

    @classmethod
    def mean(cls, eta: np.ndarray) -> np.ndarray:
        """The inverse of the link."""
        return LINKS[cls.link].mean(eta)

    @staticmethod
    @abstractmethod
    def variance(mean: np.ndarray) -> np.ndarray:
        """The variance of a row with this mean and a mass of 1."""

    @abstractmethod
    def constant(self) -> Any:
        """The intercept of the model with no terms."""

    @abstractmethod
    def deviance(self, prediction: np.ndarray) -> np.ndarray:
        """Each row's deviance, before its weight. Leading axes hold several models."""

    def prediction(self, eta: np.ndarray) -> np.ndarray:
        return self.mean(eta)

    def varies(self) -> bool:
        """Whether there is anything to predict."""
        return bool(np.count_nonzero(self.y != self.y[..., :1]))

    def average(self) -> np.ndarray:
        """The prediction of the model with no terms, as for one row."""
        return weighted_mean(self.y, self.mass)

    def residual(self, prediction: np.ndarray) -> np.ndarray:
        """The downhill gradient of half the total deviance, in the linear predictor."""
        return self.mass * (self.y - prediction)

    def curvature(self, prediction: np.ndarray) -> np.ndarray:
        """Each row's second derivative of half the deviance: its weight in IRLS."""
        return self.mass * self.variance(prediction)


class RowFamily(Family):
    """A row's loss depends on one number, so that `evaluate` can compile it."""

    code: ClassVar[int]


class Gaussian(RowFamily):
    link = "identity"
    code = GAUSSIAN

    @staticmethod
    def variance(mean: np.ndarray) -> np.ndarray:
        return np.ones_like(mean)

    def constant(self) -> float:
        return float(self.average()[0])

    def deviance(self, prediction: np.ndarray) -> np.ndarray:
        return (self.y - prediction) ** 2


class Binomial(RowFamily):
    link = "logit"
    code = BINOMIAL

    @staticmethod
    def variance(mean: np.ndarray) -> np.ndarray:
        return mean * (1 - mean)

    def constant(self) -> float:
        return float(logit(min(max(self.average()[0], 1e-12), 1 - 1e-12)))

    def deviance(self, prediction: np.ndarray) -> np.ndarray:
        return _class_deviance(np.abs(1 - self.y - prediction))


class Poisson(RowFamily):
    link = "log"
    code = POISSON

    @staticmethod
    def variance(mean: np.ndarray) -> np.ndarray:
        return np.asarray(mean)

    def constant(self) -> float:
        return float(np.log(np.maximum(self.average()[0], 1e-12 / self.exposure.mean())))

    def deviance(self, prediction: np.ndarray) -> np.ndarray:
        return 2 * self.exposure * (xlogy(self.y, self.y / prediction) - self.y + prediction)


class JointFamily(Family):
    """The loss ties classes, or rows, together. Its linear predictor is scores by rows."""

    @abstractmethod
    def evaluate(self, eta: np.ndarray) -> tuple[float, np.ndarray]:
        """Half the total deviance, and `residual`."""

    @abstractmethod
    def metric(self, eta: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """A function that multiplies terms by the Hessian, or by one that serves all classes."""


class Multinomial(JointFamily):
    """`y` is classes by rows: 1 for a row's own class, or else probabilities."""

    link = "multinomial"

    def __init__(
        self, y: np.ndarray, weights: np.ndarray | None = None, exposure: np.ndarray | None = None
    ) -> None:
        super().__init__(y, weights, exposure)
        self._observed = self.mass * y
        # Satterthwaite's: one fewer than the classes if they are equally common, and less if not.
        shares = self._observed.sum(axis=1) / (self.mass.sum() + 1e-300)
        covariance = np.diag(shares) - np.outer(shares, shares)
        self.freedom = max(covariance.trace() ** 2 / ((covariance**2).sum() + 1e-300), 1.0)

    @staticmethod
    def variance(mean: np.ndarray) -> np.ndarray:
        """The sum of the classes' variances."""
        return (mean * (1 - mean)).sum(axis=-2)

    def constant(self) -> np.ndarray:
        """A class that these rows lack starts out so unlikely that no fit moves it."""
        return np.log(np.maximum(self.average()[:, 0], 1e-12))

    def deviance(self, prediction: np.ndarray) -> np.ndarray:
        return _class_deviance(np.einsum("...ki,ki->...i", prediction, self.y))

    def curvature(self, prediction: np.ndarray) -> np.ndarray:
        """The curvature along a typical contrast of the classes."""
        return super().curvature(prediction) / self.freedom

    def evaluate(self, eta: np.ndarray) -> tuple[float, np.ndarray]:
        shifted = eta - eta.max(axis=0)
        odds = np.exp(shifted)
        totals = odds.sum(axis=0)
        loss = self.mass @ np.log(totals) - np.vdot(self._observed, shifted)
        odds *= self.mass / totals
        return loss, np.subtract(self._observed, odds, out=odds)

    def metric(self, eta: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        curvature = self.curvature(self.mean(eta)) + 1e-6 * self.mass
        return lambda terms: terms * curvature


@compiled
def evaluate(
    family: int,
    y: np.ndarray,
    share: np.ndarray,
    eta: np.ndarray,
    residual: np.ndarray,
    variance: np.ndarray,
) -> float:
    """Half the deviance at the linear predictor `eta`, with rows weighted by `share`.

    Fills in share * (y - mean) and each row's variance.
    """
    loss = 0.0
    if family == GAUSSIAN:
        for i in range(y.size):
            residual[i] = share[i] * (y[i] - eta[i])
            variance[i] = 1.0
            loss += residual[i] * (y[i] - eta[i]) / 2
    elif family == BINOMIAL:
        for i in range(y.size):
            odds = exp(-abs(eta[i]))
            likelier = 1 / (1 + odds)
            mean = likelier if eta[i] > 0 else odds * likelier
            residual[i] = share[i] * (y[i] - mean)
            variance[i] = odds * likelier * likelier
            loss += share[i] * (max(eta[i], 0.0) - y[i] * eta[i] + log(1 + odds))
    else:
        for i in range(y.size):
            mean = np.exp(min(eta[i], LARGEST_EXPONENT))
            residual[i] = share[i] * (y[i] - mean)
            variance[i] = mean
            loss += share[i] * (mean - y[i] + y[i] * (np.log(max(y[i], 1e-300)) - eta[i]))
    return loss
