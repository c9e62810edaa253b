"""The verdict on one table. verdict.json holds the same."""

import pandas as pd
from pydantic import BaseModel

from bakeoff.comparison.cross_validation import CrossValidation, PartScores
from bakeoff.comparison.evidence.performance import Performance
from bakeoff.comparison.judging import ALPHA, Answer
from bakeoff.outcomes import OUTCOMES, Metric, Outcome
from bakeoff.reading.schema import Schema


class Difference(BaseModel):
    """The transparent choice's mean score less a black box's, with its interval."""

    difference: float
    interval: tuple[float, float]


class ModelScore(BaseModel):
    """One model's mean test score and median size. It has no score if a fit failed."""

    score: float | None
    n_terms: int | None
    fitted_numbers: int | None = None
    status: str
    transparent: bool
    times_chosen: int


class Edit(BaseModel):
    """How given terms differ from those that the search found on the same rows.

    `difference` is their score less the search's, in the units of the verdict's own.
    """

    searched: str  # the model
    searched_score: float
    difference: float
    interval: tuple[float, float]
    added: list[str]
    removed: list[str]
    share: float  # of the search's flattery that the terms keep, and that was taken off
    uncorrected_score: float  # it holds if the terms were written without seeing these rows


class Verdict(BaseModel):
    """Whether a transparent model suffices for a table, and the numbers that say so.

    Scores are proportions, or losses. The manual's page on files explains every field.

    Attributes
    ----------
    verdict : str
        "transparent_better", "transparent_suffices", "black_box_better", "cannot_tell" or
        "nothing_predicts".
    recommended : str or None
        The model to use, if the verdict names a winner.
    transparent, black_box : str
        The transparent model that all rows prefer, and the black box with the best score.
    difference, interval : float, tuple of float
        `transparent_score` less that black box's score, and its 90% interval.
    in_words : list of str
        The paragraphs that `bakeoff compare` prints.

    Examples
    --------
    >>> result.verdict.verdict, result.verdict.margin
    ('cannot_tell', 0.02)
    """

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
    fitted_numbers: int | None = None
    edit: Edit | None = None
    score_interval: tuple[float, float] | None = None  # of `transparent_score`
    scale: float = 1.0  # the difference in the metric that counts as a lead of 100 points
    performance: Performance | None = None
    outcome_in_words: str = ""
    in_words: list[str] = []

    @property
    def kind(self) -> type[Outcome]:
        return OUTCOMES[self.task]

    @property
    def judged_by(self) -> Metric:
        return self.kind.metric_named(self.metric)

    def lead_over(self, box: str) -> tuple[float, float, float]:
        """The transparent choice's lead and its interval, as proportions: above 0 is better."""
        gap = self.against[box]
        low, high = sorted(end / self.scale for end in gap.interval)
        return gap.difference / self.scale, low, high


def verdict_on(
    tested: CrossValidation, scores: PartScores, margin: float, schema: Schema, final: pd.Series
) -> Verdict:
    """`final` is the line of the transparent model that all rows prefer."""
    judgement = tested.judged(scores, margin)
    against = {}
    for name, lead in judgement.leads.items():
        low, high = sorted([scores.scale * lead.lower(), scores.scale * lead.upper()])
        against[name] = Difference(difference=scores.scale * lead.value, interval=(low, high))
    recommended = {
        "transparent_better": final["model"],
        "transparent_suffices": final["model"],
        "black_box_better": judgement.black_box,
    }
    outcome = tested.table.outcome
    return Verdict(
        verdict=judgement.answer,
        recommended=recommended.get(judgement.answer),
        transparent=final["model"],
        transparent_score=scores.transparent.mean(),
        black_box=judgement.black_box,
        difference=against[judgement.black_box].difference,
        interval=against[judgement.black_box].interval,
        interval_level=1 - 2 * ALPHA,
        margin=margin,
        smallest_margin=judgement.smallest_margin,
        beats_baseline=judgement.beats_baseline,
        against=against,
        models={
            name: _model_score(name, lines, scores)
            for name, lines in tested.lines.groupby("model", sort=False)
        },
        baseline=tested.baseline,
        test_parts=len(scores.models),
        task=outcome.task,
        rows_used=len(outcome),
        events=outcome.event_count(),
        target=schema.outcome.target,
        positive_class=schema.outcome.positive_class,
        negative_class=schema.outcome.negative_class,
        dropped_rows=schema.dropped_rows,
        dropped_columns=schema.dropped_columns,
        notes=list(schema.notes),
        metric=scores.metric.key,
        n_terms=int(final["n_terms"]),
        score_interval=scores.measured(scores.transparent).interval,
        scale=scores.scale,
        outcome_in_words=tested.table.description(),
    )


def _model_score(name: str, lines: pd.DataFrame, scores: PartScores) -> ModelScore:
    failures = lines["status"][lines["status"] != "ok"]
    terms = lines["n_terms"].dropna()
    return ModelScore(
        score=None if len(failures) else scores.models[name].mean(),
        n_terms=round(terms.median()) if len(terms) else None,
        status=next(iter(failures), "ok"),
        transparent=lines["transparent"].iloc[0],
        times_chosen=(scores.chosen == name).sum(),
    )
