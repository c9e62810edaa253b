"""Acting on a probability: calling a row positive from some threshold on."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from bakeoff.comparison.evidence.estimates import ratio, share
from bakeoff.comparison.evidence.general import Curve, Panel, Statistic

RANKING_POINTS = 100
FEWEST_THRESHOLDS = 20  # of a decision curve


@dataclass(frozen=True)
class Decisions:
    """Which rows had the event, and how much each counts."""

    is_event: np.ndarray
    weights: np.ndarray

    @property
    def event_rate(self) -> float:
        return float(np.average(self.is_event, weights=self.weights))

    def statistics(self, called: np.ndarray) -> list[Statistic]:
        """Sensitivity, specificity and the predictive values of calling these rows positive."""
        sensitivity = share(self.weights, called, among=self.is_event)
        specificity = share(self.weights, ~called, among=~self.is_event)
        ppv = share(self.weights, self.is_event, among=called)
        npv = share(self.weights, ~self.is_event, among=~called)
        return [
            Statistic("sensitivity", "Sensitivity", sensitivity, "percent", is_main=True),
            Statistic("specificity", "Specificity", specificity, "percent", is_main=True),
            Statistic("ppv", "Positive predictive value", ppv, "percent"),
            Statistic("npv", "Negative predictive value", npv, "percent"),
        ]

    def at(self, probability: np.ndarray, threshold: float) -> list[Statistic]:
        """The statistics at a threshold, with the net benefit."""
        called = probability >= threshold
        gains = called * np.where(self.is_event, 1, -threshold / (1 - threshold))
        benefit = Statistic("net_benefit", "Net benefit", ratio(self.weights, gains))
        return [
            replace(each, label=f"{each.label} at {threshold:g}")
            for each in [*self.statistics(called), benefit]
        ]

    def _positives(self, probability: np.ndarray, thresholds: np.ndarray) -> Curve:
        """At each threshold, the false and the true positives as shares of all rows."""
        order = np.argsort(-probability)
        counts = np.searchsorted(-probability[order], -thresholds, "right")
        shares = self.weights[order] / self.weights.sum()
        false = np.append(0, np.cumsum(shares * ~self.is_event[order]))
        true = np.append(0, np.cumsum(shares * self.is_event[order]))
        return false[counts], true[counts]

    def decision_curve(self, probabilities: Mapping[str, np.ndarray]) -> Panel:
        """Vickers and Elkin's (2006) curve, over the thresholds that some rows reach."""
        first = next(iter(probabilities.values()))
        highest = np.clip(np.quantile(first, 0.99), 1e-4, 0.95)
        digits = int(np.ceil(np.log10(FEWEST_THRESHOLDS / highest)))
        thresholds = np.arange(1, np.ceil(highest * 10**digits) + 1) / 10**digits
        lines = {}
        for name, probability in {**probabilities, "act on all": np.ones(len(first))}.items():
            false, true = self._positives(probability, thresholds)
            lines[name] = thresholds, true - false * thresholds / (1 - thresholds)
        caption = (
            "What is gained by acting on the rows above a threshold, in true positives a row. A "
            "model helps where it lies above both “act on all” and the dashed “act on none”."
        )
        floor = -0.2 * self.event_rate
        return Panel(
            "Decision curve", "Threshold", "Net benefit", lines, caption, guide=0.0, floor=floor
        )

    def ranking_curves(self, probabilities: Mapping[str, np.ndarray]) -> list[Panel]:
        """The ROC and precision-recall curves, at a fixed number of thresholds and not by row."""
        roc = {}
        precision = {}
        for name, probability in probabilities.items():
            # Half of the thresholds lie among the events, however rare they are.
            shares = np.linspace(0, 1, RANKING_POINTS)
            cuts = [np.quantile(own, shares) for own in (probability, probability[self.is_event])]
            false, true = self._positives(probability, np.unique(cuts)[::-1])
            roc[name] = np.append(0, false / false[-1]), np.append(0, true / true[-1])
            precision[name] = true / true[-1], true / (true + false)
        caption = "Dashed: chance."
        return [
            Panel("ROC", "1 − specificity", "Sensitivity", roc, caption),
            Panel(
                "Precision and recall",
                "Sensitivity (recall)",
                "Positive predictive value",
                precision,
                caption,
                style="steps",
                guide=self.event_rate,
                floor=0.0,
            ),
        ]
