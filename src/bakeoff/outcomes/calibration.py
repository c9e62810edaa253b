"""Do the predictions mean what they say? The outcome is regressed on the linear predictor.

The intercept is fitted with the slope held at 1, so it says how far off predictions are on the
whole. The slope is fitted with a free intercept; under 1, predictions are too extreme.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from bakeoff.outcomes.estimates import Estimate, rarer
from bakeoff.srl.terms.links import MEANS

# At some coefficients: each row's part in the score (rows by coefficients), and the information.
Equations = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]
LONGEST_STEP, MOST_STEPS = 4.0, 60  # a step is measured in the linear predictor
STEEPEST = 30.0  # beyond it, the predictions separate the outcomes and there is no slope


def _last_coefficient(equations: Equations, design: np.ndarray, start: float = 0.0) -> Estimate:
    """Newton's method. `start` is the part of the coefficient that is in the offset."""
    coefficients = np.zeros(design.shape[1])
    for _ in range(MOST_STEPS):
        scores, information = equations(coefficients)
        if not np.linalg.det(information) > 1e-100 or abs(coefficients[-1]) > STEEPEST:
            break
        inverse = np.linalg.inv(information)
        step = inverse @ scores.sum(axis=0)
        length = np.abs(design @ step).max()
        if length < 1e-8:
            return Estimate(float(start + coefficients[-1] + step[-1]), scores @ inverse[-1])
        coefficients += step / max(1, length / LONGEST_STEP)
    return Estimate.undefined(len(design))


def is_flat(x: np.ndarray) -> bool:
    return bool(np.ptp(x) <= 1e-12 * np.abs(x).max())


def intercept_and_slope(
    link: str, weights: np.ndarray, y: np.ndarray, eta: np.ndarray
) -> tuple[Estimate, Estimate]:
    """By logistic ("logit") or Poisson ("log") regression."""

    def fitted(design: np.ndarray, start: float) -> Estimate:
        def equations(coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            mean = MEANS[link](eta + design @ coefficients)
            curvature = weights * (mean * (1 - mean) if link == "logit" else mean)
            return (weights * (y - mean))[:, None] * design, design.T * curvature @ design

        support = rarer(y == 1) if link == "logit" else y > 0
        return replace(_last_coefficient(equations, design, start), support=support)

    ones, nothing = np.ones((len(y), 1)), Estimate.undefined(len(y))
    if not y.any() or (link == "logit" and y.all()):
        return nothing, nothing
    return fitted(ones, 0), nothing if is_flat(eta) else fitted(np.c_[ones, eta - eta.mean()], 1)


def cox_slope(
    weights: np.ndarray, times: np.ndarray, events: np.ndarray, eta: np.ndarray
) -> Estimate:
    """With Efron's rule for ties, as the models are fitted."""
    if is_flat(eta) or not events.any():
        return Estimate.undefined(len(eta))
    x, at = eta - eta.mean(), np.unique(times, return_inverse=True)[1]
    tied, length = np.bincount(at, events), at.max() + 1
    # Each event is a draw from the rows at risk, less a share of those that fail at its time.
    draws = np.sort(at[events == 1])
    gone = (np.arange(len(draws)) - np.searchsorted(draws, draws)) / tied[draws]
    draw_weights = np.bincount(at, weights * events)[draws] / tied[draws]

    def at_risk(by_row: np.ndarray) -> np.ndarray:
        remaining = np.bincount(at, by_row)[::-1].cumsum()[::-1]
        return remaining[draws] - gone * np.bincount(at, by_row * events)[draws]

    def faced(by_draw: np.ndarray) -> np.ndarray:
        so_far = np.bincount(draws, by_draw, length).cumsum()
        return so_far[at] - events * np.bincount(draws, gone * by_draw, length)[at]

    def equations(coefficient: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        size = weights * MEANS["hazard"]((1 + coefficient[0]) * x)
        total = at_risk(size)
        mean, hazard = at_risk(size * x) / total, draw_weights / total
        expected = np.bincount(draws, mean, length)[at] / np.maximum(tied[at], 1)
        own = weights * events * (x - expected) - size * (x * faced(hazard) - faced(hazard * mean))
        information = draw_weights @ (at_risk(size * x**2) / total - mean**2)
        return own[:, None], np.array([[information]])

    return replace(_last_coefficient(equations, x[:, None], 1), support=events == 1)


def hazard_intercept(weights: np.ndarray, risk: np.ndarray, observed: Estimate) -> Estimate:
    """What must be added to every log hazard for the mean risk to be the observed one."""
    if not 0 < observed.value < 1:
        return Estimate.undefined(len(risk))
    hazard, shares = -np.log1p(-np.minimum(risk, 1 - 1e-15)), weights / weights.sum()

    def equations(shift: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        shifted = hazard * np.exp(shift[0])
        own = observed.influence + shares * (observed.value + np.expm1(-shifted))
        return own[:, None], np.array([[shares @ (shifted * np.exp(-shifted))]])

    return _last_coefficient(equations, np.full((len(risk), 1), LONGEST_STEP))  # short steps
