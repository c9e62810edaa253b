"""Do the predictions mean what they say? The outcome is regressed on the linear predictor.

The intercept is fitted with the slope held at 1, so it says how far off predictions are on the
whole. The slope is fitted with a free intercept; under 1, predictions are too extreme.
"""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Literal

import numpy as np

from bakeoff.comparison.evidence.estimates import Estimate, Estimates, rarer
from bakeoff.comparison.evidence.hazards import PartialLikelihood
from bakeoff.outcomes import Survival

LARGEST = 30.0  # beyond this coefficient, the predictions as good as separate the outcomes
Family = Literal["Binomial", "Poisson"]


def is_flat(x: np.ndarray) -> bool:
    """Whether the values differ only by rounding."""
    return bool(np.ptp(x) <= 1e-12 * np.abs(x).max())


def of_means(observed: Estimate, predicted: Estimate) -> Estimates:
    """The observed and the predicted mean, and their ratio."""
    ratio = observed.over(predicted)
    return {"observed": observed, "predicted": predicted, "observed_to_expected": ratio}


def by_regression(family: Family, weights: np.ndarray, y: np.ndarray, eta: np.ndarray) -> Estimates:
    """Calibrate by logistic or Poisson regression."""
    events = y > 0
    others = ~events if family == "Binomial" else np.ones_like(events)
    intercept = slope = Estimate.undefined(len(y))
    if events.any() and others.any():
        ones = np.ones((len(y), 1))
        intercept = _last_coefficient(family, weights, y, ones, offset=eta)
        overlap = eta[events].min() < eta[others].max() and eta[others].min() < eta[events].max()
        if overlap and not is_flat(eta):
            slope = _last_coefficient(family, weights, y, np.c_[ones, eta - eta.mean()])
    support = rarer(events) if family == "Binomial" else events
    return {
        "calibration_intercept": replace(intercept, support=support),
        "calibration_slope": replace(slope, support=support),
    }


def _last_coefficient(
    family: Family,
    weights: np.ndarray,
    y: np.ndarray,
    design: np.ndarray,
    offset: np.ndarray | None = None,
) -> Estimate:
    from statsmodels.genmod import families
    from statsmodels.genmod.generalized_linear_model import GLM

    # statsmodels' tolerance is absolute, so the weights' unit must not matter.
    weights = weights / weights.mean()
    model = GLM(y, design, getattr(families, family)(), offset=offset, var_weights=weights)
    try:
        with warnings.catch_warnings(action="ignore"):
            fit = model.fit(tol_criterion="params", tol=1e-8, maxiter=50)
    except ValueError:  # the iterations overflowed
        return Estimate.undefined(len(y))
    if not fit.converged or abs(fit.params[-1]) > LARGEST:
        return Estimate.undefined(len(y))
    return Estimate(float(fit.params[-1]), model.score_obs(fit.params) @ fit.cov_params()[-1])


def _root(equation: Callable[[float], tuple[np.ndarray, float]], rows: int) -> Estimate:
    """Solve an estimating equation. It gives the score by row, and the information."""
    from scipy.optimize import brentq

    def score(coefficient: float) -> float:
        return equation(coefficient)[0].sum()

    noise = 1e-9 * np.abs(equation(0)[0]).sum()
    if not (score(-LARGEST) > noise and score(LARGEST) < -noise):
        return Estimate.undefined(rows)
    root = brentq(score, -LARGEST, LARGEST)
    parts, information = equation(root)
    return Estimate(root, parts / information)


def cox_slope(outcome: Survival, eta: np.ndarray) -> Estimate:
    """The slope by Cox regression."""
    if is_flat(eta) or not outcome.event.any():
        return Estimate.undefined(len(eta))
    sets = outcome.risk_sets()
    x = np.array([eta - eta.mean()])

    def equation(slope: float) -> tuple[np.ndarray, float]:
        likelihood = PartialLikelihood(sets, x, [slope])
        return likelihood.scores()[0], likelihood.information().item()

    return replace(_root(equation, len(eta)), support=outcome.event == 1)


def hazard_intercept(weights: np.ndarray, risk: np.ndarray, observed: Estimate) -> Estimate:
    """What must be added to every log hazard for the mean risk to be the observed one."""
    hazard = -np.log1p(-np.minimum(risk, 1 - 1e-15))
    shares = weights / weights.sum()

    def equation(shift: float) -> tuple[np.ndarray, float]:
        shifted = hazard * np.exp(shift)
        parts = observed.influence + shares * (observed.value + np.expm1(-shifted))
        return parts, shares @ (shifted * np.exp(-shifted))

    return _root(equation, len(risk)) if 0 < observed.value < 1 else Estimate.undefined(len(risk))
