"""The losses: gaussian, binomial and Poisson, each with its canonical link."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, xlogy

from bakeoff.srl.solver.kernels import internal

GAUSSIAN, BINOMIAL, POISSON = range(3)
# A path ends once its deviance is under this share of the null deviance: the classes are all but
# separated, and the coefficients would only grow.
SATURATED = 0.02
LEAST_PROBABILITY = 1e-5
LARGEST_EXPONENT = 300.0


def _clamped(probability: np.ndarray) -> np.ndarray:
    return np.clip(probability, LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)


@dataclass(frozen=True)
class Family:
    code: int  # what compiled code knows it by
    link: Callable[[np.ndarray], np.ndarray]
    mean: Callable[[np.ndarray], np.ndarray]
    variance: Callable[[np.ndarray], np.ndarray]
    deviance: Callable[[np.ndarray, np.ndarray], np.ndarray]  # of each y, given its mean


LINKS = {"gaussian": "identity", "binomial": "logit", "poisson": "log"}
FAMILIES = {
    "gaussian": Family(
        GAUSSIAN,
        link=np.asarray,
        mean=np.asarray,
        variance=np.ones_like,
        deviance=lambda y, mean: (y - mean) ** 2,
    ),
    "binomial": Family(
        BINOMIAL,
        link=lambda mean: logit(np.clip(mean, 1e-12, 1 - 1e-12)),
        mean=expit,
        variance=lambda mean: mean * (1 - mean),
        deviance=lambda y, mean: -2 * np.log(_clamped(np.abs(1 - y - mean))),
    ),
    "poisson": Family(
        POISSON,
        link=lambda mean: np.log(np.maximum(mean, 1e-12)),
        mean=lambda eta: np.exp(np.clip(eta, -LARGEST_EXPONENT, LARGEST_EXPONENT)),
        variance=np.asarray,
        deviance=lambda y, mean: 2 * (xlogy(y, y / mean) - y + mean),
    ),
}


@internal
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
    for i in range(y.size):
        if share[i] == 0:
            residual[i] = variance[i] = 0.0
            continue
        if family == GAUSSIAN:
            mean, variance[i] = eta[i], 1.0
            loss += share[i] * (y[i] - mean) ** 2 / 2
        elif family == BINOMIAL:
            odds = np.exp(-abs(eta[i]))
            likelier = 1 / (1 + odds)
            mean = likelier if eta[i] > 0 else odds * likelier
            variance[i] = odds * likelier * likelier
            loss += share[i] * (max(eta[i], 0.0) - y[i] * eta[i] - np.log(likelier))
        else:
            mean = variance[i] = np.exp(min(eta[i], LARGEST_EXPONENT))
            loss += share[i] * (mean - y[i] + y[i] * (np.log(max(y[i], 1e-300)) - eta[i]))
        residual[i] = share[i] * (y[i] - mean)
    return loss
