"""Acting on a probability: calling a row positive from some threshold on."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from bakeoff.outcomes.estimates import ratio, share
from bakeoff.outcomes.evidence import Curve, Panel, Statistic

POINTS, FEWEST_THRESHOLDS = 100, 20  # of a ranking curve, and of a decision curve


@dataclass(frozen=True)
class Decisions:
    is_event: np.ndarray
    weights: np.ndarray

    def statistics(self, called: np.ndarray) -> list[Statistic]:
        event, weights = self.is_event, self.weights
        return [
            Statistic("sensitivity", "Sensitivity", share(weights, called, event), "percent", True),
            Statistic(
                "specificity", "Specificity", share(weights, ~called, ~event), "percent", True
            ),
            Statistic("ppv", "Positive predictive value", share(weights, event, called), "percent"),
            Statistic(
                "npv", "Negative predictive value", share(weights, ~event, ~called), "percent"
            ),
        ]

    def at(self, chance: np.ndarray, threshold: float) -> list[Statistic]:
        called = chance >= threshold
        gains = called * np.where(self.is_event, 1, -threshold / (1 - threshold))
        benefit = Statistic("net_benefit", "Net benefit", ratio(self.weights, gains))
        return [each.at(threshold) for each in [*self.statistics(called), benefit]]

    def called(self, chance: np.ndarray, thresholds: np.ndarray) -> Curve:
        """At each threshold, the false and the true positives as shares of all rows."""
        order = np.argsort(-chance)
        counts = np.searchsorted(-chance[order], -thresholds, "right")
        false, true = (
            np.append(0, np.cumsum((self.weights * rows)[order]))[counts] / self.weights.sum()
            for rows in (~self.is_event, self.is_event)
        )
        return false, true

    def decision_curve(self, chances: Mapping[str, np.ndarray]) -> Panel:
        """Vickers and Elkin's (2006), over the thresholds that some rows reach."""
        first = next(iter(chances.values()))
        highest = np.clip(np.quantile(first, 0.99), 1e-4, 0.95)
        digits = int(np.ceil(np.log10(FEWEST_THRESHOLDS / highest)))
        thresholds, lines = np.arange(1, np.ceil(highest * 10**digits) + 1) / 10**digits, {}
        for name, chance in {**chances, "act on all": np.ones(len(first))}.items():
            false, true = self.called(chance, thresholds)
            lines[name] = thresholds, true - false * thresholds / (1 - thresholds)
        caption = (
            "What is gained by acting on the rows above a threshold, in true positives a row. A "
            "model helps where it lies above both “act on all” and the dashed “act on none”."
        )
        floor = -0.2 * np.average(self.is_event, weights=self.weights)
        return Panel(
            "Decision curve", "Threshold", "Net benefit", lines, caption, guide=0.0, floor=floor
        )

    def ranking(self, score: np.ndarray, thresholds: np.ndarray) -> dict[str, Curve]:
        """From the highest threshold down to the lowest, which must call every row positive."""
        false, true = self.called(score, np.unique(thresholds)[::-1])
        return {
            "roc": (np.append(0, false / false[-1]), np.append(0, true / true[-1])),
            "precision_recall": (true / true[-1], true / (true + false)),
        }

    def ranking_curves(self, chances: Mapping[str, np.ndarray]) -> list[Panel]:
        roc, precise = {}, {}
        for name, chance in chances.items():
            # Half of the thresholds lie among the events, however rare they are.
            steps = np.linspace(0, 1, POINTS)
            cuts = [np.quantile(own, steps) for own in (chance, chance[self.is_event])]
            roc[name], precise[name] = self.ranking(chance, np.concatenate(cuts)).values()
        rate, caption = np.average(self.is_event, weights=self.weights), "Dashed: chance."
        return [
            Panel("ROC", "1 − specificity", "Sensitivity", roc, caption),
            Panel(
                "Precision and recall",
                "Sensitivity (recall)",
                "Positive predictive value",
                precise,
                caption,
                "steps",
                rate,
                floor=0.0,
            ),
        ]
