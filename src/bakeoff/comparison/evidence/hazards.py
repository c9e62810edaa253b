"""Cox's partial likelihood, and the test of whether hazard ratios stay the same over time.

The test is Grambsch and Therneau's (1994), as in R's `cox.zph`. statsmodels has no such test, and
its Cox regression takes no weights.
"""

from typing import Any

import numpy as np
from pydantic import BaseModel
from scipy.special import chdtrc

from bakeoff.outcomes import Survival
from bakeoff.outcomes.survival import RiskSets
from bakeoff.srl.equation import Equation
from bakeoff.srl.terms.columns import Encoded

LARGEST_EXPONENT = 200.0
COLLINEAR = 1e-8  # a variance this small, as a share of the largest, is taken to be none


class PartialLikelihood:
    """Its derivatives at some coefficients, with Efron's rule for ties. `x` has a row a term.

    With `factor`, which has a value for each distinct time, they are those of the terms times it.
    """

    def __init__(self, sets: RiskSets, x: np.ndarray, coefs: Any) -> None:
        self.sets = sets
        self.x = x
        self.size = sets.weights * np.exp(np.clip(coefs @ x, -LARGEST_EXPONENT, LARGEST_EXPONENT))
        total = sets.at_risk_in_draws(self.size)
        self.means = np.array([sets.at_risk_in_draws(self.size * term) / total for term in x])
        self.hazard = sets.draw_weights / total

    def _faced(self, by_draw: np.ndarray) -> np.ndarray:
        """For each row, the sum over the draws in which it was at risk."""
        sets = self.sets
        gone = sets.over_draws(sets.share_gone * by_draw)[sets.place]
        return sets.over_draws(by_draw).cumsum()[sets.place] - sets.event * gone

    def scores(self, factor: Any = 1.0) -> np.ndarray:
        """Each row's part in the first derivative, for each term."""
        sets = self.sets
        factor = np.broadcast_to(factor, len(sets.times))
        hazard = self.hazard * factor[sets.draws]
        expected = np.array([sets.over_draws(mean / sets.tied)[sets.place] for mean in self.means])
        as_event = sets.weights * sets.event * factor[sets.place] * (self.x - expected)
        faced_means = np.array([self._faced(hazard * mean) for mean in self.means])
        return as_event - self.size * (self.x * self._faced(hazard) - faced_means)

    def information(self, factor: Any = 1.0) -> np.ndarray:
        """The negative of the second derivative."""
        by_draw = np.broadcast_to(factor, len(self.sets.times))[self.sets.draws]
        squares = self.x * self.size * self._faced(self.hazard * by_draw) @ self.x.T
        return squares - self.means * self.sets.draw_weights * by_draw @ self.means.T


class HazardTest(BaseModel):
    """Whether the effect of a predictor's terms, or of all terms, changes over time."""

    predictor: str | None
    chi_squared: float
    df: int
    p: float
    fades: bool  # whether the effect is weaker at later times


def hazard_tests(
    outcome: Any, subjects: np.ndarray, equation: Equation, table: Encoded
) -> list[HazardTest]:
    """Test each predictor and then all together, if the equation is of a hazard."""
    if equation.baseline is None:
        return []
    terms = [term for term in equation.terms if np.ptp(term.values(table))]
    if not 0 < len(terms) < outcome.event_count():
        return []
    x = np.array([term.values(table) for term in terms])
    x = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)
    coefs, scores, variance = _scores_of_trends(outcome, subjects, x)
    least = COLLINEAR * outcome.event_count()
    tests = []
    for name in [*equation.columns, None]:
        own = [j for j, term in enumerate(terms) if name is None or name in term.columns]
        sizes, directions = np.linalg.eigh(variance[np.ix_(own, own)])
        parts = (scores[own] @ directions)[sizes > least] ** 2 / sizes[sizes > least]
        if len(parts):
            test = HazardTest(
                predictor=name,
                chi_squared=parts.sum(),
                df=len(parts),
                p=chdtrc(len(parts), parts.sum()),
                fades=bool(coefs[own] @ scores[own] < 0),
            )
            tests.append(test)
    return tests


def _scores_of_trends(
    outcome: Survival, subjects: np.ndarray, x: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Refit the terms. Give their coefficients, and their trends' scores with their variance.

    A trend is a term times the share of rows that have had the event by then.
    """
    from scipy.optimize import root

    weights = outcome.row_weights()
    sets = RiskSets(outcome.values, outcome.event, weights / weights.mean())

    def equations(coefs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        likelihood = PartialLikelihood(sets, x, coefs)
        return likelihood.scores().sum(axis=1), -likelihood.information()

    coefs = root(equations, np.zeros(len(x)), jac=True, method="lm", options={"maxiter": 30}).x
    fit = PartialLikelihood(sets, x, coefs)
    time = 1 - np.append(1, outcome.kaplan_meier(sets.times)[:-1])
    # The part of a trend that the terms themselves explain is no evidence.
    explained = fit.information(time) @ np.linalg.pinv(fit.information(), COLLINEAR)
    scores = fit.scores(time) - explained @ fit.scores()
    variance = fit.information(time**2) - explained @ fit.information(time)
    if outcome.weights is not None or subjects.max() + 1 < len(subjects):
        by_subject = np.array([np.bincount(subjects, each) for each in scores])
        variance = by_subject @ by_subject.T
    return coefs, scores.sum(axis=1), variance
