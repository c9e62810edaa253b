"""Acting on a probability: calling a row positive from some threshold on."""

from collections.abc import Mapping

import numpy as np

from bakeoff.comparison.charts import Curve, Panel
from bakeoff.comparison.evidence.estimates import Estimates, ratio, share
from bakeoff.outcomes import Binary

RANKING_POINTS = 100
FEWEST_THRESHOLDS = 20  # of a decision curve


def of_calls(outcome: Binary, called: np.ndarray) -> Estimates:
    """Sensitivity, specificity and the predictive values of calling these rows positive."""
    weights = outcome.row_weights()
    is_event = outcome.values == 1
    return {
        "sensitivity": share(weights, called, among=is_event),
        "specificity": share(weights, ~called, among=~is_event),
        "ppv": share(weights, is_event, among=called),
        "npv": share(weights, ~is_event, among=~called),
    }


def at_threshold(outcome: Binary, probability: np.ndarray, threshold: float) -> Estimates:
    """The same at a threshold, with the net benefit."""
    called = probability >= threshold
    gains = called * np.where(outcome.values == 1, 1, -threshold / (1 - threshold))
    return of_calls(outcome, called) | {"net_benefit": ratio(outcome.row_weights(), gains)}


def _positives(outcome: Binary, probability: np.ndarray, thresholds: np.ndarray) -> Curve:
    """At each threshold, the false and the true positives as shares of all rows."""
    order = np.argsort(-probability)
    counts = np.searchsorted(-probability[order], -thresholds, "right")
    shares = outcome.row_weights() / outcome.row_weights().sum()
    false, true = (np.append(0, np.cumsum((shares * rows)[order])) for rows in outcome.class_rows())
    return false[counts], true[counts]


def decision_curve(outcome: Binary, probabilities: Mapping[str, np.ndarray]) -> Panel:
    """Vickers and Elkin's (2006) curve, over the thresholds that some rows reach."""
    first = next(iter(probabilities.values()))
    highest = np.clip(np.quantile(first, 0.99), 1e-4, 0.95)
    digits = int(np.ceil(np.log10(FEWEST_THRESHOLDS / highest)))
    thresholds = np.arange(1, np.ceil(highest * 10**digits) + 1) / 10**digits
    lines = {}
    for name, probability in {**probabilities, "act on all": np.ones(len(first))}.items():
        false, true = _positives(outcome, probability, thresholds)
        lines[name] = thresholds, true - false * thresholds / (1 - thresholds)
    caption = (
        "What is gained by acting on the rows above a threshold, in true positives a row. A "
        "model helps where it lies above both “act on all” and the dashed “act on none”."
    )
    floor = -0.2 * outcome.baseline()
    return Panel("Decision curve", "Threshold", "Net benefit", lines, caption, guide=0, floor=floor)


def ranking_curves(outcome: Binary, probabilities: Mapping[str, np.ndarray]) -> list[Panel]:
    """The ROC and precision-recall curves, at a fixed number of thresholds and not by row."""
    roc = {}
    precision = {}
    for name, probability in probabilities.items():
        # Half of the thresholds lie among the events, however rare they are.
        shares = np.linspace(0, 1, RANKING_POINTS)
        cuts = [np.quantile(own, shares) for own in (probability, probability[outcome.values == 1])]
        false, true = _positives(outcome, probability, np.unique(cuts)[::-1])
        roc[name] = np.append(0, false / false[-1]), np.append(0, true / true[-1])
        precision[name] = true / true[-1], true / (true + false)
    caption = "Dashed: chance."
    axes = "Sensitivity (recall)", "Positive predictive value"
    steps = {"drawstyle": "steps-pre"}
    rate = outcome.baseline()
    return [
        Panel("ROC", "1 − specificity", "Sensitivity", roc, caption),
        Panel("Precision and recall", *axes, precision, caption, steps, guide=rate, floor=0),
    ]
