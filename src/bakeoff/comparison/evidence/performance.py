"""How well one model predicts some rows: statistics with intervals, in all and by subgroup."""

from collections.abc import Iterable, Mapping

import numpy as np
from pydantic import BaseModel, Field

from bakeoff.comparison.evidence.classes import BinaryEvidence, MulticlassEvidence
from bakeoff.comparison.evidence.general import Evidence, Form, Statistic, rows_of
from bakeoff.comparison.evidence.numbers import CountEvidence, RegressionEvidence
from bakeoff.comparison.evidence.time_to_event import SurvivalEvidence
from bakeoff.outcomes import Binary, Count, Multiclass, Outcome, Prediction, Regression, Survival
from bakeoff.reading.limits import FEWEST_IN_SUBGROUP
from bakeoff.reading.outcome.rule import OutcomeRule

Subgroups = Mapping[str, Mapping[str, np.ndarray]]  # by column and group, which rows it has

EVIDENCE: dict[type[Outcome], type[Evidence]] = {
    Regression: RegressionEvidence,
    Binary: BinaryEvidence,
    Multiclass: MulticlassEvidence,
    Count: CountEvidence,
    Survival: SurvivalEvidence,
}


def evidence_kind(kind: type[Outcome]) -> type[Evidence]:
    """The class for this kind of outcome, or else the general one."""
    return EVIDENCE.get(kind, Evidence)


def evidence_of(
    outcome: Outcome, rule: OutcomeRule, threshold: float = 0.5, groups: np.ndarray | None = None
) -> Evidence:
    """The evidence of a table's rows, each once. Without `groups`, each is a subject of its own."""
    rows = np.arange(len(outcome))
    subjects = rows if groups is None else groups
    return evidence_kind(type(outcome))(outcome, rule, threshold, rows, subjects)


class Measured(BaseModel):
    """A statistic; None where the rows do not define it. What only a page needs is not in JSON."""

    value: float | None
    interval: tuple[float, float] | None
    se: float | None
    label: str = Field(default="", exclude=True)
    form: Form = Field(default="number", exclude=True)
    is_main: bool = Field(default=False, exclude=True)
    ideal: str = Field(default="", exclude=True)


Measures = dict[str, Measured]


class Group(BaseModel):
    """A subgroup. A small one has no statistics."""

    rows: int
    events: int | None
    statistics: Measures


class Performance(BaseModel):
    """The statistics of all rows, of each class by its label, and of subgroups by their column."""

    statistics: Measures
    classes: dict[str, Measures] = {}
    subgroups: dict[str, dict[str, Group]] = {}


def performance_of(evidence: Evidence, prediction: Prediction, subgroups: Subgroups) -> Performance:
    """Measure a prediction in all rows, in each class and in each subgroup."""
    with np.errstate(all="ignore"):
        by_class = evidence.by_class(prediction).items()
        classes = {label: _measured(statistics, evidence) for label, statistics in by_class}
    by_column = {
        column: {name: _group(evidence, prediction, rows) for name, rows in groups.items()}
        for column, groups in subgroups.items()
    }
    return Performance(
        statistics=measure(evidence, prediction), classes=classes, subgroups=by_column
    )


def measure(evidence: Evidence, prediction: Prediction) -> Measures:
    """The statistics of a prediction, with their intervals."""
    with np.errstate(all="ignore"):  # what is undefined is reported as such
        return _measured(evidence.statistics(prediction), evidence)


def _measured(statistics: Iterable[Statistic], evidence: Evidence) -> Measures:
    found = {}
    for statistic in statistics:
        estimate = statistic.estimate
        is_known = bool(np.isfinite(estimate.value))
        interval = estimate.interval(evidence.subjects)
        has_interval = is_known and np.isfinite(interval).all()
        found[statistic.name] = Measured(
            value=estimate.value if is_known else None,
            interval=interval if has_interval else None,
            se=estimate.se(evidence.subjects) if has_interval else None,
            label=statistic.label,
            form=statistic.form,
            is_main=statistic.is_main,
            ideal=statistic.ideal,
        )
    return found


def _group(evidence: Evidence, prediction: Prediction, members: np.ndarray) -> Group:
    inside = members[evidence.rows]
    group = evidence.take(inside)
    _, each_once = np.unique(group.rows, return_index=True)
    if len(each_once) < FEWEST_IN_SUBGROUP:
        return Group(rows=len(each_once), events=None, statistics={})
    return Group(
        rows=len(each_once),
        events=group.outcome.take(each_once).event_count(),
        statistics=measure(group, rows_of(prediction, inside)),
    )
