"""How well one model predicts some rows: statistics with intervals, in all and by subgroup."""

from collections.abc import Mapping

import numpy as np
from pydantic import BaseModel

from bakeoff.comparison.evidence.classes import BinaryEvidence, MulticlassEvidence
from bakeoff.comparison.evidence.estimates import Estimates, Measures
from bakeoff.comparison.evidence.general import Evidence, rows_of
from bakeoff.comparison.evidence.hazards import HazardTest
from bakeoff.comparison.evidence.numbers import CountEvidence, RegressionEvidence
from bakeoff.comparison.evidence.time_to_event import SurvivalEvidence
from bakeoff.outcomes import Outcome, Prediction
from bakeoff.reading.limits import FEWEST_IN_SUBGROUP
from bakeoff.reading.outcome.rule import OutcomeRule

Subgroups = Mapping[str, Mapping[str, np.ndarray]]  # by column and group, which rows it has

EVIDENCE: dict[str, type[Evidence]] = {
    "regression": RegressionEvidence,
    "binary": BinaryEvidence,
    "multiclass": MulticlassEvidence,
    "count": CountEvidence,
    "survival": SurvivalEvidence,
}


def evidence_kind(task: str) -> type[Evidence]:
    """The class for this kind of outcome, or else the general one."""
    return EVIDENCE.get(task, Evidence)


def evidence_of(
    outcome: Outcome, rule: OutcomeRule, threshold: float = 0.5, groups: np.ndarray | None = None
) -> Evidence:
    """The evidence of a table's rows, each once. Without `groups`, each is a subject of its own."""
    rows = np.arange(len(outcome))
    subjects = rows if groups is None else groups
    return evidence_kind(outcome.task)(outcome, rule, threshold, rows, subjects)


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
    hazards: list[HazardTest] = []  # of the stored equation, if it is Cox's


@np.errstate(all="ignore")  # what is undefined is reported as such
def performance_of(evidence: Evidence, prediction: Prediction, subgroups: Subgroups) -> Performance:
    """Measure a prediction in all rows, in each class and in each subgroup."""
    by_class = evidence.by_class(prediction)
    return Performance(
        statistics=measure(evidence, prediction),
        classes={label: _measured(estimates, evidence) for label, estimates in by_class.items()},
        subgroups={
            column: {name: _group(evidence, prediction, rows) for name, rows in groups.items()}
            for column, groups in subgroups.items()
        },
    )


@np.errstate(all="ignore")
def measure(evidence: Evidence, prediction: Prediction) -> Measures:
    """The statistics of a prediction, with their intervals."""
    return _measured(evidence.estimates(prediction), evidence)


def _measured(estimates: Estimates, evidence: Evidence) -> Measures:
    return {name: estimate.measured(evidence.subjects) for name, estimate in estimates.items()}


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
