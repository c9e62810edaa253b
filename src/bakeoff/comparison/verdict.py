"""The verdict on one table, from the lines of its scores.csv. verdict.json holds the same."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from pydantic import BaseModel

from bakeoff.comparison.evidence.performance import Measured, Performance
from bakeoff.comparison.judging import ALPHA, Answer, Judgement, Parts, choose, judge
from bakeoff.datasets.dataset import Dataset
from bakeoff.outcomes import OUTCOMES, Metric, Outcome
from bakeoff.outcomes.estimates import LEVEL

FEWEST_PARTS = 3  # that have a score


class NoVerdict(Exception):
    """Too many fits failed."""


class Difference(BaseModel):
    difference: float
    interval: tuple[float, float]


class ModelScore(BaseModel):
    score: float | None
    n_terms: int | None
    status: str
    transparent: bool
    times_chosen: int


class Verdict(BaseModel):
    """docs/your-own-table.md explains the fields. Scores are proportions, or losses."""

    verdict: Answer
    recommended: str | None
    transparent: str
    transparent_score: float
    black_box: str
    difference: float
    interval: tuple[float, float]
    interval_level: float
    margin: float
    smallest_margin: float
    beats_baseline: bool
    against: dict[str, Difference]
    models: dict[str, ModelScore]
    baseline: str = "baseline"
    test_parts: int
    task: str
    rows_used: int
    events: int | None
    target: str
    positive_class: str | None
    negative_class: str | None
    dropped_rows: dict[str, int]
    dropped_columns: dict[str, str]
    notes: list[str]
    metric: str
    n_terms: int
    score_interval: tuple[float, float] | None = None  # of `transparent_score`
    scale: float = 1.0  # the difference in the metric that counts as a lead of 100 points
    performance: Performance | None = None
    outcome_in_words: str = ""
    in_words: list[str] = []

    @property
    def outcome(self) -> type[Outcome]:
        return OUTCOMES[self.task]

    @property
    def judge(self) -> Metric:
        return self.outcome.metric_named(self.metric)

    def lead_over(self, box: str) -> tuple[float, float, float]:
        """The transparent choice's lead and its interval, as proportions: above 0 is better."""
        gap = self.against[box]
        low, high = sorted(end / self.scale for end in gap.interval)
        return gap.difference / self.scale, low, high


@dataclass(frozen=True)
class PartScores:
    """Test scores, one a part; NaN for a failed fit."""

    models: pd.DataFrame
    chosen: pd.Series  # the transparent model that each part's training rows prefer
    transparent: pd.Series  # its score
    black_boxes: pd.DataFrame
    baseline: pd.Series
    metric: Metric

    @classmethod
    def of(cls, lines: pd.DataFrame, metric: Metric, baseline: str) -> "PartScores":
        scores = lines.pivot(index="repeat", columns="model", values=metric.name)
        scores = scores[scores[baseline].notna()]  # a test part with one outcome has no score
        chosen = pd.Series(
            {n: preferred(lines[lines["repeat"] == n], baseline) for n in scores.index}
        )
        boxes = scores[lines["model"][~lines["transparent"]].unique()]
        if chosen.isna().any() or boxes.dropna(axis="columns").columns.empty:
            raise NoVerdict("every transparent model, or every black box, failed in some part")
        transparent = pd.Series({part: scores.at[part, name] for part, name in chosen.items()})
        return cls(scores, chosen, transparent, boxes, scores[baseline], metric)

    def by(self, lines: pd.DataFrame, metric: Metric) -> "PartScores":
        """The same parts and choices, scored by another metric."""
        if metric == self.metric:
            return self
        own = lines[lines["repeat"].isin(self.models.index)]
        of_baseline = own[own["model"] == self.baseline.name].reindex(columns=[metric.name])
        if of_baseline[metric.name].count() < FEWEST_PARTS:
            raise NoVerdict(f"too few test parts have a value of --metric {metric.key}")
        return self.of(own, metric, str(self.baseline.name))

    @property
    def scale(self) -> float:
        """A loss has no points of its own, so it is measured against the baseline's."""
        return 1.0 if self.metric.higher_is_better else -float(self.baseline.mean())

    def judged(self, parts: Parts, margin: float) -> Judgement:
        """A loss is judged as the share of the baseline's that a model removes."""
        start = 0 if self.metric.higher_is_better else 1
        transparent, boxes, baseline = (
            start + each / self.scale
            for each in (self.transparent, self.black_boxes, self.baseline)
        )
        chance = baseline.mean() if self.metric.chance is None else self.metric.chance
        return judge(transparent, boxes, baseline, parts, margin, chance)

    def measured(self, own: pd.Series, parts: Parts, pooled: Measured | None = None) -> Measured:
        """One model's mean score.

        A few parts may agree by luck, so its interval is no narrower than that of the pooled rows.
        """
        mean, (least, most) = parts.lead(own), self.metric.bounds
        reach = np.full(2, mean.upper((1 - LEVEL) / 2) - mean.mean)
        if pooled and pooled.interval:
            reach = np.maximum(reach, np.abs(np.array(pooled.interval) - pooled.value))
        if not self.metric.higher_is_better:
            least = 0
        elif self.metric.digits is None:
            most = 1
        ends = np.clip(mean.mean + reach * [-1, 1], least, most).tolist()
        se = max(mean.se, (pooled and pooled.se) or 0)
        found = {"value": mean.mean, "interval": tuple(ends), "se": se}
        return pooled.model_copy(update=found) if pooled else Measured.model_validate(found)


def preferred(lines: pd.DataFrame, baseline: str) -> str | None:
    """The transparent model that one set of training rows prefers. No test score plays a part."""
    is_baseline = lines["model"] == baseline
    return choose(lines[lines["transparent"] & ~is_baseline], lines["cv_loss"][is_baseline].max())


def verdict_on(
    dataset: Dataset,
    lines: pd.DataFrame,
    scores: PartScores,
    headline: PartScores,
    parts: Parts,
    margin: float,
    final: pd.Series,
) -> Verdict:
    """`final` is the line of the transparent model that all rows prefer."""
    found, outcome = scores.judged(parts, margin), dataset.outcome
    if found.answer == "nothing_predicts" != headline.judged(parts, margin).answer:
        # A metric such as F1 can be blind to a model that ranks the rows well.
        found = replace(found, answer="cannot_tell")
    models = {}
    for name, own in lines.groupby("model", sort=False):
        unfinished, terms = own["status"][own["status"] != "ok"], own["n_terms"].dropna()
        models[name] = ModelScore(
            score=None if len(unfinished) else scores.models[name].mean(),
            n_terms=round(terms.median()) if len(terms) else None,
            status=next(iter(unfinished), "ok"),
            transparent=own["transparent"].iloc[0],
            times_chosen=(scores.chosen == name).sum(),
        )
    against = {}
    for name, lead in found.leads.items():
        low, high = sorted(scores.scale * end for end in (lead.lower(), lead.upper()))
        against[name] = Difference(difference=scores.scale * lead.mean, interval=(low, high))
    recommended = {
        "transparent_better": final["model"],
        "transparent_suffices": final["model"],
        "black_box_better": found.black_box,
    }
    facts = (
        "target",
        "positive_class",
        "negative_class",
        "dropped_rows",
        "dropped_columns",
        "notes",
    )
    return Verdict(
        verdict=found.answer,
        recommended=recommended.get(found.answer),
        transparent=final["model"],
        transparent_score=scores.transparent.mean(),
        black_box=found.black_box,
        **dict(against[found.black_box]),
        interval_level=1 - 2 * ALPHA,
        margin=margin,
        smallest_margin=found.smallest_margin,
        beats_baseline=found.beats_baseline,
        against=against,
        models=models,
        baseline=str(scores.baseline.name),
        test_parts=len(scores.models),
        task=outcome.task,
        rows_used=len(outcome),
        events=outcome.event_count(),
        outcome_in_words=outcome.in_words(dataset.about),
        metric=scores.metric.key,
        score_interval=scores.measured(scores.transparent, parts).interval,
        scale=scores.scale,
        n_terms=int(final["n_terms"]),
        **{key: dataset.about[key] for key in facts},
    )
