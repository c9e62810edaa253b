"""The test parts of a comparison: each model's scores and predictions in them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from bakeoff.comparison.evidence.estimates import LEVEL, Measured, t_quantile
from bakeoff.comparison.evidence.general import Evidence
from bakeoff.comparison.judging import FEWEST_PARTS, Judgement, Parts, association, choose, judge
from bakeoff.outcomes import Metric, Prediction

# The tests of a signal are strict, since the scores too can show that something predicts.
PREDICTIONS_ALPHA = 0.025
PREDICTORS_ALPHA = 0.001
GIVEN = "equation"  # the model of a user's own terms, which is always the transparent choice
MOST_LEVELS = 10  # of a factor, to test for a signal


class NoVerdict(Exception):
    """Too many fits failed."""


def preferred(lines: pd.DataFrame, baseline: str) -> str | None:
    """The transparent model that one set of training rows prefers. No test score plays a part."""
    if (lines["model"] == GIVEN).any():
        return GIVEN
    is_baseline = lines["model"] == baseline
    return choose(lines[lines["transparent"] & ~is_baseline], lines["cv_loss"][is_baseline].max())


@dataclass(frozen=True)
class PartScores:
    """One metric's test scores, a row for each part; NaN for a failed fit."""

    metric: Metric
    parts: Parts
    models: pd.DataFrame
    chosen: pd.Series  # the transparent model that each part's training rows prefer
    transparent: pd.Series  # its score
    black_boxes: pd.DataFrame
    baseline: pd.Series

    @classmethod
    def of(cls, lines: pd.DataFrame, metric: Metric, baseline: str, parts: Parts) -> "PartScores":
        """From the lines of scores.csv."""
        scores = lines.pivot(index="repeat", columns="model", values=metric.name)
        scores = scores[scores[baseline].notna()]  # a test part with one outcome has no score
        if len(scores) < FEWEST_PARTS:
            raise NoVerdict(f"too few test parts have a value of --metric {metric.key}")
        by_part = lines[["model", "transparent", "cv_loss", "size"]].groupby(lines["repeat"])
        chosen = pd.Series({n: preferred(by_part.get_group(n), baseline) for n in scores.index})
        boxes = scores[lines["model"][~lines["transparent"]].unique()]
        if chosen.isna().any() or boxes.dropna(axis="columns").columns.empty:
            raise NoVerdict("every transparent model, or every black box, failed in some part")
        transparent = pd.Series({part: scores.at[part, name] for part, name in chosen.items()})
        return cls(metric, parts, scores, chosen, transparent, boxes, scores[baseline])

    @property
    def scale(self) -> float:
        """A loss has no points of its own, so it is measured against the baseline's."""
        return 1.0 if self.metric.higher_is_better else -float(self.baseline.mean())

    def judged(self, margin: float, has_signal: bool = False) -> Judgement:
        """A loss is judged as the share of the baseline's that a model removes."""
        start = 0 if self.metric.higher_is_better else 1
        transparent = start + self.transparent / self.scale
        boxes = start + self.black_boxes / self.scale
        baseline = start + self.baseline / self.scale
        chance = baseline.mean() if self.metric.chance is None else self.metric.chance
        return judge(transparent, boxes, baseline, self.parts, margin, chance, has_signal)

    def measured(self, by_part: pd.Series, pooled: Measured | None = None) -> Measured:
        """One model's mean score.

        A few parts may agree by luck, so its interval is no narrower than that of the pooled rows.
        """
        pooled = pooled or Measured()
        mean = self.parts.mean(by_part)
        reach = np.full(2, mean.upper((1 - LEVEL) / 2) - mean.value)
        if pooled.interval:
            reach = np.maximum(reach, np.abs(np.array(pooled.interval) - pooled.value))
        least, most = self.metric.bounds
        if not self.metric.higher_is_better:
            least = 0
        elif self.metric.digits is None:
            most = 1
        low, high = np.clip(mean.value + reach * [-1, 1], least, most)
        return Measured(value=mean.value, interval=(low, high), se=max(mean.se, pooled.se or 0))


@dataclass(frozen=True)
class CrossValidation:
    """All that a verdict rests on. `baseline` names the model with no predictors."""

    table: Evidence  # of every row, once
    predictors: pd.DataFrame
    lines: pd.DataFrame  # of scores.csv
    predictions: dict[str, pd.DataFrame]  # by model, those of its test rows
    baseline: str
    parts: Parts

    @cached_property
    def headline(self) -> PartScores:
        return PartScores.of(self.lines, self.table.outcome.headline, self.baseline, self.parts)

    def scores(self, metric: Metric) -> PartScores:
        """Any metric's scores, in the parts that have a headline score."""
        if metric == self.headline.metric:
            return self.headline
        lines = self.lines[self.lines["repeat"].isin(self.headline.models.index)]
        return PartScores.of(lines, metric, self.baseline, self.parts)

    def pooled(self, model: str | None = None) -> tuple[Evidence, Prediction]:
        """The rows of all test parts, as predicted by a model or by the transparent choice."""
        models = self.headline.chosen
        if model:
            models = pd.Series(model, models.index)
        frames = [
            self.predictions[name][self.predictions[name]["repeat"].isin(parts.index)]
            for name, parts in models.groupby(models)
        ]
        pooled = pd.concat(frames).sort_values(["repeat", "row"]).select_dtypes("number")
        prediction = {name: column.to_numpy() for name, column in pooled.items()}
        return self.table.take(prediction["row"]), prediction

    @cached_property
    def has_signal(self) -> bool:
        """Whether anything is surely associated with the outcome, by Bonferroni's rule."""
        return self._predictions_go_with_outcome() or self._predictors_go_with_outcome()

    def _predictions_go_with_outcome(self) -> bool:
        evidence, choice = self.pooled()
        parts = choice["repeat"]
        residuals = np.vstack([evidence.take(parts == n).residuals() for n in np.unique(parts)])
        boxes = self.headline.black_boxes.dropna(axis="columns")
        predictions = [choice, *(self.pooled(box)[1] for box in boxes)]
        responses = np.array([evidence.outcome.response(each) for each in predictions])
        by_class = responses.reshape(len(predictions), *residuals.shape).T
        z = pd.concat(
            association(of_class, pd.DataFrame(models), parts, evidence.subjects)
            for of_class, models in zip(residuals.T, by_class, strict=True)
        )
        # Subjects help to predict each other, which at most doubles the variance.
        return z.max() / np.sqrt(2) > t_quantile(
            PREDICTIONS_ALPHA / len(z), evidence.subjects.max()
        )

    def _predictors_go_with_outcome(self) -> bool:
        """A few extreme outcomes can hide from every model what a single column shows plainly."""
        frames = [self.predictors.select_dtypes("number")]
        for _, factor in self.predictors.select_dtypes("category").items():
            commonest = factor.value_counts().index[:MOST_LEVELS]
            frames.append(
                pd.DataFrame({level: factor == level for level in commonest}, dtype=float)
            )
        columns = pd.concat(frames, axis="columns", ignore_index=True)
        subjects = self.table.subjects
        z = pd.concat(
            association(of_class, columns, np.zeros(len(subjects)), subjects)
            for of_class in self.table.residuals().T
        )
        return z.abs().max() > t_quantile(PREDICTORS_ALPHA / 2 / len(z), subjects.max())

    def judged(self, scores: PartScores, margin: float) -> Judgement:
        """A metric such as F1 can be blind to a model that ranks the rows well.

        So only the headline metric can show that nothing predicts.
        """
        found = scores.judged(margin, self.has_signal)
        by_headline = self.headline.judged(margin, self.has_signal)
        if found.answer == "nothing_predicts" and by_headline.answer != "nothing_predicts":
            return replace(found, answer="cannot_tell")
        return found
