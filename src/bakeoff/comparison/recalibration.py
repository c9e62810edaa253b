"""Updating an equation for a new cohort: its linear predictor is shifted, and perhaps scaled."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.optimize import brentq, root

from bakeoff.comparison.evidence.calibration import cox_slope
from bakeoff.errors import Refused
from bakeoff.outcomes import Outcome, Survival
from bakeoff.srl.baseline import Baseline
from bakeoff.srl.equation import Equation

LARGEST = 30  # on a logarithmic scale; a larger shift or slope is running away


def recalibrated(
    equation: Equation, eta: np.ndarray, outcome: Any, with_slope: bool
) -> tuple[Equation, Any, float]:
    """Give the new equation, with the shift and the slope that fit these rows best.

    Several classes get a shift each. A time to an event gets a new baseline hazard in its place.
    """
    if equation.baseline:
        slope = _checked(cox_slope(outcome, eta).value) if with_slope else 1.0
        baseline = _baseline(outcome, slope * eta)
        return replace(_changed(equation, 0.0, slope), baseline=baseline), None, slope
    shift, slope = _fitted(equation, eta, outcome, with_slope)
    return _changed(equation, shift, _checked(slope)), shift, slope


def _checked(slope: float) -> float:
    if not slope > 0:
        raise Refused(
            "--update: these rows do not settle a calibration, as when a class is absent, or the "
            "model orders the outcomes perfectly or not at all. Nothing was written."
        )
    return slope


def _changed(equation: Equation, shift: Any, slope: float) -> Equation:
    bounds: Any = equation.bounds
    return replace(
        equation,
        coefs=slope * equation.coefs,
        intercept=shift + slope * equation.intercept,
        bounds=bounds and tuple(None if end is None else shift + slope * end for end in bounds),
        importance=None if equation.importance is None else slope * equation.importance,
    )


def _fitted(
    equation: Equation, eta: np.ndarray, outcome: Outcome, with_slope: bool
) -> tuple[Any, float]:
    """Solve the likelihood equations. The slope is NaN if they have no finite solution."""
    targets, weights = outcome.as_means()
    scores = np.atleast_2d(eta)
    centres = scores.mean(axis=1, keepdims=True)
    reference = [0.0] if equation.link.has_scores else []  # the first class keeps its intercept

    def unpacked(free: np.ndarray) -> tuple[np.ndarray, float]:
        slope = 1 + free[-1] if with_slope else 1.0
        shifts = np.r_[reference, free[: len(free) - with_slope]]
        return shifts[:, None] + (1 - slope) * centres, slope

    def equations(free: np.ndarray) -> np.ndarray:
        shifts, slope = unpacked(free)
        residuals = targets.T - equation.link.mean(shifts + slope * scores)
        along = [(residuals * (scores - centres)).sum(axis=0)] if with_slope else []
        return np.average([*residuals[len(reference) :], *along], axis=1, weights=weights)

    start = np.zeros(len(scores) - len(reference) + with_slope)
    found = root(equations, start, method="lm", tol=1e-12)
    shifts, slope = unpacked(found.x)
    runs_away = equation.link.name != "identity" and np.abs(found.x).max() > LARGEST
    is_settled = found.success and not runs_away
    return shifts.reshape(np.shape(equation.intercept))[()], slope if is_settled else np.nan


def _baseline(outcome: Survival, eta: np.ndarray) -> Baseline:
    """The hazard at which the mean risk, by each time, is that of the Kaplan–Meier curve."""
    if outcome.values.max() < outcome.horizon:
        raise Refused(
            f"--update: no row was followed to the horizon, {outcome.horizon:g}. Pass a shorter "
            "--horizon."
        )

    def hazard(free: float) -> float:
        return brentq(lambda h: outcome.average(np.exp(-h * relative)) - free, 0, 1e12, maxiter=500)

    def hazards(times: np.ndarray) -> np.ndarray:
        free = outcome.kaplan_meier(times).clip(0.5 / len(outcome))
        return np.maximum.accumulate([hazard(each) if each < 1 else 0.0 for each in free])

    relative = np.exp(eta.clip(-LARGEST / 2, LARGEST))
    horizons = np.array([outcome.horizon])
    return Baseline.of(hazards, outcome.event, outcome.values, outcome.row_weights(), horizons)
