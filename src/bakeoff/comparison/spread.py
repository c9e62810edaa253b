"""Prediction intervals for a number, from the errors of predictions for held-out rows.

An error is a multiple of a scale, which is a broken line in the prediction. The interval's ends are
quantiles of those multiples, so it follows skew too.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np

from bakeoff.srl.terms.expressions import Expression, call, evaluate
from bakeoff.srl.terms.links import Define

COVERAGE = 0.9
ROWS_A_KNOT = 40
MOST_KNOTS = 8
LEAST_SCALE = 0.02  # as a share of the mean error


@dataclass(frozen=True)
class Spread:
    knots: list[float]  # predictions, rising
    scales: list[float]  # the mean absolute error at each
    low: float = -1.0  # in scales from the prediction
    high: float = 1.0
    stops_at_zero: bool = False  # whether no outcome was negative

    @classmethod
    def learn(
        cls, observed: np.ndarray, predicted: np.ndarray, weights: np.ndarray, rows: int
    ) -> Self:
        """`rows` counts the different rows: repeated cross-validation predicts each many times."""
        errors = observed - predicted
        knots, scales = _scale_line(predicted, np.abs(errors), weights, rows)
        multiples = errors / evaluate(cls(knots, scales).scale(predicted), {})
        # As in conformal prediction, the new row is one more among those that were seen.
        tail = max(1 - (1 + COVERAGE) / 2 * (rows + 1) / rows, 0)
        low, high = np.quantile(multiples, [tail, 1 - tail], weights=weights, method="inverted_cdf")
        is_never_negative = bool(observed.min() >= 0)
        return cls(knots, scales, _rounded(min(low, 0)), _rounded(max(high, 0)), is_never_negative)

    def scale(self, predicted: Any) -> Expression:
        """Beyond the outer knots the line grows on, or else stays level."""
        slopes = (np.diff(self.scales) / np.diff(self.knots)).tolist()
        parts = [
            slope * (call("clip", predicted, start, end) - start)
            for slope, (start, end) in zip(slopes, pairwise(self.knots), strict=True)
        ]
        if slopes and slopes[0] < 0:
            parts.append(slopes[0] * (call("min", predicted, self.knots[0]) - self.knots[0]))
        if slopes and slopes[-1] > 0:
            parts.append(slopes[-1] * (call("max", predicted, self.knots[-1]) - self.knots[-1]))
        return call("+", self.scales[0], *parts)

    def interval(self, predicted: Any, define: Define) -> dict[str, Expression]:
        """Give the ends of the interval around a prediction."""
        scale = define("usual error", self.scale(predicted))
        low = predicted + self.low * scale
        if self.stops_at_zero:
            low = call("max", low, call("min", predicted, 0))
        return {"prediction_low": low, "prediction_high": predicted + self.high * scale}


def _rounded(value: float) -> float:
    return float(f"{value:.4g}")


def _scale_line(
    predicted: np.ndarray, sizes: np.ndarray, weights: np.ndarray, rows: int
) -> tuple[list[float], list[float]]:
    """Give the mean error in bands of the prediction, shrunk as far as chance explains them."""
    overall = float(np.average(sizes, weights=weights))
    count = int(np.clip(rows // ROWS_A_KNOT, 2, MOST_KNOTS))
    cuts = np.quantile(predicted, np.arange(1, count) / count)
    bands = np.unique(np.searchsorted(cuts, predicted), return_inverse=True)[1]
    totals = np.bincount(bands, weights)
    knots = np.bincount(bands, weights * predicted) / totals
    if len(knots) < 2 or overall == 0 or np.diff(knots).min() <= 1e-9 * np.abs(knots).max():
        return [0.0], [_rounded(overall) or 1.0]
    means = np.maximum(np.bincount(bands, weights * sizes) / totals, LEAST_SCALE * overall)
    # The sampling variance of each band's log mean, against their variance among themselves.
    deviations = weights * (sizes / means[bands] - 1)
    noise = np.mean(np.bincount(bands, deviations**2) / totals**2) * len(sizes) / rows
    logs = np.log(means / overall)
    kept = max(1 - noise / max(logs.var(ddof=1), 1e-12), 0)
    if not kept:
        return [0.0], [_rounded(overall)]
    return knots.tolist(), [_rounded(overall * np.exp(kept * each)) for each in logs]
